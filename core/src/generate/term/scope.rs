//! What a term may read, and the names that it binds.

use tlafuzz_tla::syntax::{Expr, Name, Op, Type};

use super::Terms;

/// Something in scope: a name, a variable's next value, or a recursive call.
#[derive(Clone, PartialEq)]
pub(crate) struct Known {
    pub(crate) term: Expr,
    pub(crate) ty: Type,
    /// Whether a definition at the top of the module can see it.
    pub(super) is_global: bool,
    /// Whether it may hold a prime, and so cannot take another.
    pub(super) is_action: bool,
    /// Whether it is a model value.
    pub(crate) is_model: bool,
}

impl Known {
    pub(crate) fn global(name: impl Into<Name>, ty: Type) -> Known {
        Known { term: Expr::name(name), ty, is_global: true, is_action: false, is_model: false }
    }

    pub(crate) fn local(term: Expr, ty: Type) -> Known {
        Known { term, ty, is_global: false, is_action: false, is_model: false }
    }

    pub(crate) fn holding_model_value(self) -> Known {
        Known { is_model: true, ..self }
    }

    /// The name of the variable or constant that this stands for.
    pub(crate) fn name(&self) -> Name {
        self.term.free_names().into_iter().next().cloned().unwrap_or_default()
    }

    pub(crate) fn primed(&self) -> Known {
        Known { term: Op::Prime.of([self.term.clone()]), is_action: true, ..self.clone() }
    }
}

impl Terms<'_> {
    /// A new name. TLA+ lets no name hide another, so each gets a different number.
    pub(crate) fn fresh(&mut self, stem: &str) -> Name {
        self.names_made += 1;
        smol_str::format_smolstr!("{stem}{}", self.names_made)
    }

    /// Runs `make` with `names` bound.
    pub(crate) fn within<T>(&mut self, names: &[(Name, Type)], make: impl FnOnce(&mut Self) -> T) -> T {
        let bound = names.iter().map(|(name, ty)| self.derived(Expr::name(name.clone()), ty)).collect::<Vec<_>>();
        self.also_knowing(bound, make)
    }

    /// A local whose value may come from anything in scope, and so may hold a prime if anything in scope does.
    pub(super) fn derived(&self, term: Expr, ty: &Type) -> Known {
        Known { is_action: self.scope.iter().any(|known| known.is_action), ..Known::local(term, ty.clone()) }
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

    /// Runs `make` with `preferred` moved to the end of the scope, where a leaf picks it most often.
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

    /// Runs `make` with only `variables` in scope, and without `ENABLED`.
    pub(super) fn only_reading<T>(&mut self, variables: Vec<Known>, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.variables);
        let made = self.only_knowing(variables, make);
        self.variables = outer;
        made
    }
}
