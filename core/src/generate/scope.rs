//! What a term may read, and the names that it binds.

use tlafuzz_tla::syntax::{Expr, Name, Op, Type};

use super::Terms;

/// Something in scope: a name, a variable's next value, or a recursive call.
#[derive(Clone, PartialEq)]
pub(crate) struct Known {
    pub(crate) term: Expr,
    pub(crate) own: Type,
    /// Whether a definition at the top of the module can see it.
    pub(super) is_global: bool,
    /// Whether it may hold a prime, and so cannot take another.
    pub(super) is_action: bool,
    /// Whether it is a model value.
    pub(super) is_model: bool,
}

impl Known {
    pub(crate) fn global(name: impl Into<Name>, own: Type) -> Known {
        Known { term: Expr::name(name), own, is_global: true, is_action: false, is_model: false }
    }

    pub(crate) fn local(term: Expr, own: Type) -> Known {
        Known { term, own, is_global: false, is_action: false, is_model: false }
    }

    pub(crate) fn holding_model_value(self) -> Known {
        Known { is_model: true, ..self }
    }

    /// Of a variable or a constant.
    pub(crate) fn name(&self) -> Name {
        self.term.free_names().into_iter().next().cloned().unwrap_or_default()
    }

    pub(crate) fn primed(&self) -> Known {
        Known { term: Op::Prime.of([self.term.clone()]), is_action: true, ..self.clone() }
    }
}

impl Terms<'_> {
    /// TLA+ lets no name hide another, so each gets a number of its own.
    pub(crate) fn fresh(&mut self, stem: &str) -> Name {
        self.names_made += 1;
        smol_str::format_smolstr!("{stem}{}", self.names_made)
    }

    /// With some names bound. Whatever is in scope may have gone into their values.
    pub(crate) fn within<T>(&mut self, names: &[(Name, Type)], make: impl FnOnce(&mut Self) -> T) -> T {
        let bound = names.iter().map(|(name, own)| self.derived(Expr::name(name.clone()), own)).collect::<Vec<_>>();
        self.also_knowing(bound, make)
    }

    pub(super) fn derived(&self, term: Expr, own: &Type) -> Known {
        Known { is_action: self.scope.iter().any(|known| known.is_action), ..Known::local(term, own.clone()) }
    }

    pub(crate) fn also_knowing<T>(&mut self, more: Vec<Known>, make: impl FnOnce(&mut Self) -> T) -> T {
        self.only_knowing([self.scope.clone(), more].concat(), make)
    }

    pub(super) fn only_knowing<T>(&mut self, scope: Vec<Known>, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let made = make(self);
        self.scope = outer;
        made
    }

    /// Last in scope is what a leaf prefers.
    pub(super) fn preferring<T>(&mut self, preferred: &Known, make: impl FnOnce(&mut Self) -> T) -> T {
        let (last, others): (Vec<_>, _) = self.scope.iter().cloned().partition(|known| known == preferred);
        self.only_knowing([others, last].concat(), make)
    }

    pub(super) fn known_that(&self, test: impl Fn(&Known) -> bool) -> Vec<Known> {
        self.scope.iter().filter(|known| test(known)).cloned().collect()
    }

    /// The variables whose next value may be read.
    pub(super) fn assigned(&self) -> Vec<Known> {
        let unprimed = |known: &Known| {
            Some(Known { term: known.term.operands_of(Op::Prime)?[0].clone(), is_action: false, ..known.clone() })
        };
        self.scope.iter().filter_map(unprimed).collect()
    }

    /// A state function of these variables and no others.
    pub(super) fn only_reading<T>(&mut self, variables: Vec<Known>, make: impl FnOnce(&mut Self) -> T) -> T {
        self.with_variables(Vec::new(), |terms| terms.only_knowing(variables, make))
    }

    pub(super) fn with_variables<T>(&mut self, variables: Vec<Known>, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.variables, variables);
        let made = make(self);
        self.variables = outer;
        made
    }
}
