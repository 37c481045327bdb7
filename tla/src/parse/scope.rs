//! The symbol tables that are used while a module is read.

use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ReadError;
use super::annotation::Aliases;
use crate::syntax::{Def, Name, Op};

#[derive(Clone)]
pub(super) enum Symbol {
    /// A constant or a variable of a module.
    Declared {
        arity: usize,
        is_variable: bool,
    },
    /// A definition, a parameter or a bound name, with the arity of each parameter that it takes.
    Defined(Vec<usize>),
    Standard(Op),
    Instance {
        arity: usize,
        inside: Rc<Exports>,
    },
    /// A definition that was left out, and why. That matters only if something uses it.
    LeftOut(ReadError),
}

/// What a module gives to those that extend it.
#[derive(Clone, Default)]
pub(super) struct Exports {
    pub(super) symbols: IndexMap<Name, Symbol, FxBuildHasher>,
    /// The definitions, for references to their parts.
    pub(super) definitions: FxHashMap<Name, Rc<Def>>,
    pub(super) aliases: Aliases,
    /// A library in scope whose operators we do not know, so that an unknown name may be no mistake.
    pub(super) unknown_library: Option<Name>,
    /// The operators of standard modules in scope that we do not read.
    pub(super) unread: Vec<&'static str>,
}

impl Exports {
    /// Adds the exports of another module, keeping the names that are here already.
    /// Its constants and variables come only if `has_parameters`: `EXTENDS` brings them, and `INSTANCE` does not.
    pub(super) fn include(&mut self, other: &Exports, has_parameters: bool) {
        let is_given = |(_, symbol): &(&Name, &Symbol)| has_parameters || !matches!(symbol, Symbol::Declared { .. });
        for (name, symbol) in other.symbols.iter().filter(is_given) {
            self.symbols.entry(name.clone()).or_insert_with(|| symbol.clone());
        }
        // An instance's definitions mean something else once its substitutions are made.
        let definitions = other.definitions.iter().filter(|_| has_parameters);
        self.definitions.extend(definitions.map(|(name, def)| (name.clone(), def.clone())));
        self.aliases.include(&other.aliases);
        self.unknown_library = self.unknown_library.take().or_else(|| other.unknown_library.clone());
        self.unread = self.unread.iter().chain(&other.unread).copied().unique().collect();
    }

    /// The error for a name that is not here.
    pub(super) fn lacks(&self, name: &str, place: &str) -> ReadError {
        match &self.unknown_library {
            _ if self.unread.contains(&name) => unsupported(place, name),
            Some(library) => unsupported(place, &format!("{name}, perhaps of the module {library}")),
            None => ReadError::Invalid(format!("{place}: the name {name} is unknown")),
        }
    }
}

pub(super) fn unsupported(place: &str, what: &str) -> ReadError {
    ReadError::Unsupported(format!("{place}: outside the language that tlafuzz reads: {what}"))
}
