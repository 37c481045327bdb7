//! Terms about a step: a prime on an expression, `UNCHANGED` as a test, and `ENABLED`.

use tlafuzz_tla::syntax::{Expr, Op, Type};

use crate::generate::term::{Known, Manner, Terms, Want};

impl Terms<'_> {
    pub(super) fn about_steps(&mut self, op: Op, want: Want<'_>) -> Expr {
        match op {
            Op::Prime => op.of([self.only_reading(self.assigned(), |terms| terms.term(want.part(want.ty, false)))]),
            Op::Unchanged => op.of([self.state_function(self.assigned())]),
            Op::OrStutter | Op::NoStutter => {
                op.of([self.body(want.part(&Type::Bool, true)), self.state_function(self.assigned())])
            }
            _ => {
                let (first, count) = (self.choices.below(self.variables.len()), self.choices.within(1..=2));
                let targets: Vec<Known> = self.variables[first..].iter().take(count).cloned().collect();
                let manner = Manner { depth: want.depth.min(2), is_enabled: true, ..Manner::FREE };
                // ENABLED binds the primed variables anew, so the outer ones are hidden. It holds no other ENABLED.
                let scope = self.known_that(|known| !known.is_action);
                op.of([self.only_reading(scope, |terms| terms.action(&targets, manner))])
            }
        }
    }

    /// A state function that reads nothing but `variables`.
    pub(in crate::generate) fn state_function(&mut self, variables: Vec<Known>) -> Expr {
        self.only_reading(variables, |terms| {
            let ty = terms.known_type(|_| true).unwrap_or(Type::Int);
            terms.argument(&ty, 1)
        })
    }
}
