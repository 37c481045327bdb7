//! Calls of a library's operators, which a checker may override with code of its own.

use tlafuzz_tla::syntax::{Expr, Kind, Op};

use super::env::{Env, Meaning, Term};
use super::{Machine, Step};
use crate::fault::{Answer, Cause, Outcome};
use crate::operand::elements;
use crate::{Need, Value};

/// The libraries that quantify over all paths of a graph. A longer path shows nothing that one with at most one
/// repeated node does not, so their operators can be evaluated on short paths alone.
const ABOUT_PATHS: [&str; 2] = ["Graphs", "UndirectedGraphs"];

/// Whether a call that stands outside the libraries leads into one.
pub(crate) fn enters_library(call: &Expr, callee: &Term<'_>) -> bool {
    callee.expr.origin.is_of_library() && !call.origin.is_of_library()
}

impl<'a> Machine<'a> {
    /// Evaluates a call that [enters a library](enters_library).
    pub(crate) fn library_call(
        &self,
        call: &'a Expr,
        callee: &Term<'a>,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        self.evaluate_arguments(call, env, step, false)?;
        let evaluate = || self.value_of(call, Meaning::Term(callee.clone()), step);
        let is_about_paths =
            || self.names.library_name(callee.env.module()).is_some_and(|name| ABOUT_PATHS.contains(&name.as_str()));
        match evaluate() {
            Err(fault) if fault.cause == Cause::Infinite && !self.budget.is_strict && is_about_paths() => {
                let [shorter, longer] = [0, 1].map(|slack| {
                    let earlier = self.path_slack.replace(Some(slack));
                    let value = evaluate();
                    self.path_slack.set(earlier);
                    value
                });
                // Without its override, a checker cannot evaluate such a definition.
                self.require(Need::InfiniteSets);
                // A value that still grows with the bound, such as the set of all paths, is infinite.
                Some(longer?).filter(|longer| shorter.is_ok_and(|shorter| shorter == *longer)).ok_or(fault)
            }
            value => value,
        }
    }

    /// Fails if an argument has no value. An override passes values only, also to an operator that it was given. In
    /// a call that `may_assign`, an argument that reads an unassigned variable may be there to assign it.
    pub(crate) fn evaluate_arguments(
        &self,
        call: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
        may_assign: bool,
    ) -> Outcome<()> {
        let mut values = call.children().into_iter().filter(|argument| !self.is_operator(argument, env));
        values.try_for_each(|argument| match self.evaluate_unless_infinite(argument, env, step) {
            Err(fault) if may_assign && matches!(fault.cause, Cause::Unassigned(_)) => Ok(()),
            outcome => outcome,
        })
    }

    fn is_operator(&self, argument: &'a Expr, env: &Env<'a>) -> bool {
        match &argument.kind {
            Kind::Lambda(..) => true,
            Kind::Call(..) | Kind::Member(..) => match self.unfold(argument, env) {
                Ok(Some(Meaning::Term(term))) => {
                    let is_passed_on = argument.children().is_empty() && term.is_argument();
                    is_passed_on
                        && self.nested(argument, || Ok(self.is_operator(term.expr, &term.env))).unwrap_or_default()
                }
                meaning => meaning.is_err(),
            },
            _ => false,
        }
    }

    /// The sequences over a set that are at most `slack` longer than the set is large.
    pub(crate) fn short_sequences(&self, set: &Value, slack: usize) -> Answer {
        // A value that rests on the bound must not be remembered.
        self.guesses.set(self.guesses.get() + 1);
        let lengths = 0..=elements(set)?.len() + slack;
        let by_length = lengths.map(|length| self.library(Op::Product, &vec![set.clone(); length]));
        self.library(Op::Union, &by_length.collect::<Answer<Vec<_>>>()?)
    }
}
