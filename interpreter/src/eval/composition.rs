//! `A \cdot B`: a step of `A` to some state, and a step of `B` from there.

use tlafuzz_tla::syntax::Expr;

use super::action::{Goal, Then};
use super::env::Env;
use super::{Machine, Step};
use crate::fault::{Cause, Outcome};

impl<'a> Machine<'a> {
    /// Calls `then` for each way in which the actions, one after another, lead to the next state as far as it is known.
    pub(super) fn compose(&self, actions: &'a [Expr], env: &Env<'a>, step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        let (first, rest) = match actions {
            // The state in between would have the instance's own variables, before they are substituted.
            [first, ..] if env.depth() > 0 && !self.only_renames(actions, env) => {
                return Err(Cause::Unsupported("\\cdot in an instance that does more than rename".into()).at(first));
            }
            [last] => return self.satisfy(Goal::Successor, last, env, step, then),
            _ => actions.split_first().expect("a composition has operands"),
        };
        let unassigned = vec![None; step.now.len()];
        self.satisfy(Goal::Successor, first, env, self.step(step.now, &unassigned), &mut |between| {
            let from_there = self.step(between.next, step.next);
            self.compose(rest, env, from_there, &mut |after| then(self.step(step.now, after.next)))
        })
    }

    /// Whether a step is one of the composed actions.
    pub(super) fn is_composed(&self, expr: &Expr, actions: &'a [Expr], env: &Env<'a>, step: Step<'_>) -> Outcome<bool> {
        if step.next.is_empty() || step.next.contains(&None) {
            return Err(Cause::Unsupported("\\cdot as a test, before the next state is known".into()).at(expr));
        }
        let mut holds = false;
        self.reads.set(self.reads.get() + 1);
        self.compose(actions, env, step, &mut |_| {
            holds = true;
            Ok(())
        })?;
        Ok(holds)
    }
}
