//! The libraries whose operators are called: their text, and what has been learned of each operator.

mod laws;
mod learn;
pub(crate) mod operands;
pub(crate) mod representation;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

pub use laws::law_modules;
pub(crate) use learn::{LibraryModule, Operator};
use serde::{Deserialize, Serialize};
use tlafuzz_tla::parse::pure_libraries;
pub(crate) use trial::Trial;

/// All that is read from the checkers about their libraries. A campaign records it, since decoding depends on it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LibrarySources {
    /// The modules whose operators are called.
    pub called: Vec<String>,
    /// The text of those modules and of all that they use, by file name.
    pub files: BTreeMap<String, String>,
    /// The definitions that seem to have an override, each as `Module!Name`.
    pub overridden: BTreeSet<String>,
    /// The type of each operator that a symbolic checker has too, by `Module!Name`.
    pub portable: BTreeMap<String, String>,
}

/// The libraries from which calls are generated. Each module is studied when it is first needed.
#[derive(Clone, Default)]
pub struct Library(Arc<Contents>);

#[derive(Default)]
struct Contents {
    sources: LibrarySources,
    /// An entry for each module that is called.
    modules: Vec<OnceLock<LibraryModule>>,
}

/// What a report says of one operator.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OperatorAccount {
    /// `Module!Name`, or the module alone if it cannot be read.
    pub name: String,
    /// Whether it, or a local definition that it uses, seems to have an override.
    pub is_overridden: bool,
    /// Why no call of it is generated, if none is.
    pub obstacle: Option<String>,
}

impl Library {
    /// The libraries with these sources.
    pub fn new(sources: LibrarySources) -> Library {
        Library(Arc::new(Contents { modules: sources.called.iter().map(|_| OnceLock::new()).collect(), sources }))
    }

    /// What was read.
    pub fn sources(&self) -> &LibrarySources {
        &self.0.sources
    }

    /// The module at an index of [`LibrarySources::called`].
    pub(crate) fn module(&self, index: usize) -> &LibraryModule {
        self.0.modules[index].get_or_init(|| {
            let LibrarySources { called, files, overridden, portable } = self.sources();
            LibraryModule::learn(&called[index], files, overridden, portable)
        })
    }

    /// How often to choose each module that is called: more often the more overrides or laws it has.
    pub(crate) fn weights(&self, is_portable: bool) -> Vec<(usize, usize)> {
        let sources = self.sources();
        let weight = |name: &String| {
            let is_its = |operator: &&String| operator.split_once('!').is_some_and(|(module, _)| module == name);
            match is_portable {
                true => sources.portable.keys().filter(is_its).count(),
                false if let Some(text) = laws::text_of(name) => 1 + text.matches("@type").count(),
                // A module that the user has named is what the campaign is for.
                false if !pure_libraries().any(|pure| pure == name) => 60,
                false => 1 + sources.overridden.iter().filter(is_its).count(),
            }
        };
        sources.called.iter().map(weight).enumerate().collect()
    }

    /// An account of every operator of the modules that are called.
    pub fn accounts(&self) -> Vec<OperatorAccount> {
        let of_module = |index| {
            let module = self.module(index);
            let account = |name: &str, is_overridden, obstacle| {
                let name =
                    [&module.name, name].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("!");
                OperatorAccount { name, is_overridden, obstacle }
            };
            let called = module.operators.iter().map(|operator| account(&operator.name, operator.is_overridden, None));
            let others = module
                .left_out
                .iter()
                .map(|(name, is_overridden, cause)| account(name, *is_overridden, Some(cause.clone())));
            called.chain(others).collect::<Vec<_>>()
        };
        (0..self.0.modules.len()).flat_map(of_module).collect()
    }
}

impl PartialEq for Library {
    fn eq(&self, other: &Library) -> bool {
        self.sources() == other.sources()
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.sources().called.fmt(out)
    }
}
