//! The states that satisfy an initial predicate or an action, found by reading it as a program.
//!
//! `x' = e`, `x' \in S` and `UNCHANGED x` assign a variable that has no value yet. Everything else is a test.

use tlafuzz_tla::syntax::{Binder, Expr, Kind, Op};

use super::binders::Binding;
use super::env::{Env, Meaning};
use super::library::enters_library;
use super::{Machine, Step, Valuation};
use crate::budget::Budget;
use crate::capability::Need;
use crate::fault::{Blame, Cause, Outcome};
use crate::operand::elements;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Initial,
    Successor,
    /// A successor under `ENABLED`, which may leave variables unassigned.
    Enabled,
}

/// The continuation that is called for each way of satisfying a formula.
pub(crate) type Then<'k> = &'k mut dyn FnMut(Step<'_>) -> Outcome<()>;

/// A test under `ENABLED` that waits for its variables to be assigned.
#[derive(Clone)]
pub(crate) enum Postponed<'a> {
    Holds(&'a Expr, Env<'a>),
    Unchanged(&'a Expr, Env<'a>),
    Changed(&'a Expr, Env<'a>),
}

impl Goal {
    /// The state that is being built.
    pub(crate) fn target<'s>(self, step: Step<'s>) -> &'s Valuation {
        if self == Goal::Initial { step.now } else { step.next }
    }
}

impl<'a> Machine<'a> {
    /// Calls `then` for each way of satisfying a formula. While a variable is unassigned, every branch of a
    /// disjunction is run, as in TLC.
    #[inline]
    pub(crate) fn satisfy(
        &self,
        goal: Goal,
        expr: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
        then: Then<'_>,
    ) -> Outcome<()> {
        let held = self.memory.held();
        let result = self.satisfy_by_form(goal, expr, env, step, then);
        self.memory.release_to(held);
        result
    }

    fn satisfy_by_form(
        &self,
        goal: Goal,
        expr: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
        then: Then<'_>,
    ) -> Outcome<()> {
        let test = |then: Then<'_>| match self.holds(expr, env, step) {
            Ok(true) => then(step),
            Ok(false) => Ok(()),
            Err(fault) if goal == Goal::Enabled && self.is_open(&fault) => self.test_later(expr, env, step, then),
            Err(fault) => Err(fault),
        };
        if goal != Goal::Enabled && goal.target(step).iter().all(Option::is_some) {
            return test(then);
        }
        match &expr.kind {
            Kind::Op(op, operands) => match (op, &operands[..]) {
                (Op::And, _) => self.satisfy_all(goal, operands, env, step, then),
                (Op::Or, _) => operands.iter().try_for_each(|branch| self.satisfy(goal, branch, env, step, then)),
                (Op::Implies, [premise, conclusion]) => match self.holds(premise, env, step)? {
                    true => self.satisfy(goal, conclusion, env, step, then),
                    false => then(step),
                },
                (Op::If, [condition, yes, no]) => {
                    self.satisfy(goal, if self.holds(condition, env, step)? { yes } else { no }, env, step, then)
                }
                (Op::Eq | Op::In | Op::SubsetEq, [left, right]) => match self.open_variable(goal, left, env, step)? {
                    Some(_)
                        if goal == Goal::Enabled
                            && self.eval(right, env, step).is_err_and(|fault| self.is_open(&fault)) =>
                    {
                        test(then)
                    }
                    Some(slot) => self.assign_from(goal, *op, slot, right, env, step, then),
                    None => test(then),
                },
                (Op::Prime, _)
                    if goal == Goal::Enabled
                        && !self.budget.is_strict
                        && let Some(slot) = self.open_variable(goal, expr, env, step)? =>
                {
                    self.require(Need::OpenActions);
                    self.assign(goal, slot, &Value::Bool(true), step, then)
                }
                (Op::Unchanged, [kept]) if goal != Goal::Initial => self.keep(goal, kept, env, step, then),
                (Op::Compose, _) if goal != Goal::Initial => self.compose(operands, env, step, then),
                (Op::OrStutter, [action, view]) => {
                    self.satisfy(goal, action, env, step, then)?;
                    self.keep(goal, view, env, step, then)
                }
                (Op::NoStutter, [action, view]) => {
                    self.satisfy(goal, action, env, step, &mut |step| match self.is_unchanged(view, env, step) {
                        Ok(true) => Ok(()),
                        Ok(false) => then(step),
                        Err(fault) if goal == Goal::Enabled && self.is_open(&fault) => {
                            self.test_later(expr, env, step, then)
                        }
                        Err(fault) => Err(fault),
                    })
                }
                _ => test(then),
            },
            #[cfg(feature = "planted-faults")]
            Kind::Bind(Binder::Exists, ..)
                if crate::planted::current() == Some(crate::planted::Fault::ExistsIsDisabled) =>
            {
                Ok(())
            }
            Kind::Bind(Binder::Exists, bounds, body) => (self.bindings(expr, bounds, env, step)?.iter())
                .try_for_each(|(env, _)| self.satisfy(goal, body, env, step, then)),
            Kind::Bind(Binder::Forall, bounds, body) => {
                self.satisfy_each(goal, body, &self.bindings(expr, bounds, env, step)?, step, then)
            }
            Kind::Case(arms, other) => match self.arms_taken(expr, arms, other.as_deref(), env, step)?[..] {
                [arm] => self.satisfy(goal, arm, env, step, then),
                _ => Err(Cause::Unspecified("CASE in an action has several true arms").at(expr)),
            },
            _ => match self.unfold(expr, env)? {
                Some(Meaning::Term(term)) if enters_library(expr, &term) && !self.is_action(expr, env) => test(then),
                Some(Meaning::Term(term)) => {
                    if enters_library(expr, &term) {
                        self.evaluate_arguments(expr, env, step, true)?;
                    }
                    self.nested(expr, || self.satisfy(goal, term.expr, &term.env, step, then))
                }
                _ => test(then),
            },
        }
    }

    fn satisfy_all(
        &self,
        goal: Goal,
        conjuncts: &'a [Expr],
        env: &Env<'a>,
        step: Step<'_>,
        then: Then<'_>,
    ) -> Outcome<()> {
        match conjuncts {
            [] => then(step),
            [first, rest @ ..] if let Some(holds) = self.plain_guard(first, env, step) => match holds {
                true => self.satisfy_all(goal, rest, env, step, then),
                false => Ok(()),
            },
            [first, rest @ ..] => self.satisfy(goal, first, env, step, &mut |step| {
                self.nested(first, || self.satisfy_all(goal, rest, env, step, then))
            }),
        }
    }

    /// The value of `x = 3` or `x < 3`, if `x` is an integer. Most of a search is spent on guards such as these.
    #[inline]
    fn plain_guard(&self, expr: &Expr, env: &Env<'a>, step: Step<'_>) -> Option<bool> {
        let Kind::Op(op @ (Op::Eq | Op::Less), operands) = &expr.kind else { return None };
        let [variable, Expr { kind: Kind::Int(bound @ 0..=0x7fff_ffff), .. }] = &operands[..] else { return None };
        let Some(Value::Int(value)) = step.now.get(self.plain_variable(variable, env)?)? else { return None };
        self.reads.set(self.reads.get() + 1);
        let is_plain = self.overrides.of_operator.is_empty() && self.observer.is_none();
        is_plain.then_some(if *op == Op::Eq { value == bound } else { value < bound })
    }

    /// Satisfies a universal quantifier as the conjunction of its instances.
    fn satisfy_each(
        &self,
        goal: Goal,
        body: &'a Expr,
        mut rest: &[Binding<'a>],
        step: Step<'_>,
        then: Then<'_>,
    ) -> Outcome<()> {
        // Every instance that only tests is run, even after a false one, since a checker may take them in any order.
        let mut all_hold = true;
        while let [(env, _), later @ ..] = rest {
            let (mut holds, mut assigns) = (false, false);
            self.satisfy(goal, body, env, step, &mut |after| {
                holds = true;
                assigns |= after.stamp != step.stamp;
                Ok(())
            })?;
            if assigns && all_hold {
                return self.satisfy(goal, body, env, step, &mut |step| {
                    self.nested(body, || self.satisfy_each(goal, body, later, step, then))
                });
            }
            all_hold &= holds;
            rest = later;
        }
        if all_hold { then(step) } else { Ok(()) }
    }

    /// The slot of the variable that `x` or `x'` names, if the goal assigns it and it has no value yet.
    fn open_variable(&self, goal: Goal, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Option<usize>> {
        let slot = self.variable(expr, env, goal != Goal::Initial)?;
        Ok(slot.filter(|slot| goal.target(step)[*slot].is_none()))
    }

    pub(crate) fn variable(&self, expr: &'a Expr, env: &Env<'a>, wants_prime: bool) -> Outcome<Option<usize>> {
        if let Some([inner]) = expr.operands_of(Op::Prime).filter(|_| wants_prime) {
            return self.variable(inner, env, false);
        }
        if let Some(slot) = self.plain_variable(expr, env) {
            return Ok(Some(slot).filter(|_| !wants_prime));
        }
        // TLC sees through parameters and definitions that have none.
        if !matches!(&expr.kind, Kind::Call(_, args) | Kind::Member(_, args, _) if args.is_empty()) {
            return Ok(None);
        }
        match self.unfold(expr, env)? {
            Some(Meaning::Variable(slot)) if !wants_prime => Ok(Some(slot)),
            Some(Meaning::Term(term)) => self.nested(expr, || self.variable(term.expr, &term.env, wants_prime)),
            _ => Ok(None),
        }
    }

    #[expect(clippy::too_many_arguments, reason = "the parts of one formula, and where it is evaluated")]
    fn assign_from(
        &self,
        goal: Goal,
        op: Op,
        slot: usize,
        source: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
        then: Then<'_>,
    ) -> Outcome<()> {
        let mut value = self.eval_for_all_choices(source, env, step)?;
        if op == Op::SubsetEq {
            self.require(Need::SubsetAssignment);
            value = self.library(Op::Powerset, &[value]).at(source)?;
        }
        let options = if op == Op::Eq { std::slice::from_ref(&value) } else { elements(&value).at(source)? };
        options.iter().try_for_each(|option| {
            self.weigh(option).at(source)?;
            let (size, depth) = option.measure();
            if size > self.budget.size || depth > Budget::VALUE_DEPTH {
                return Err(Cause::ValueTooLarge.at(source));
            }
            self.spend(1).at(source)?;
            self.assign(goal, slot, option, step, then)
        })
    }

    pub(super) fn assign(&self, goal: Goal, slot: usize, value: &Value, step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        let mut target = goal.target(step).to_vec();
        target[slot] = Some(value.clone());
        then(if goal == Goal::Initial { self.step(&target, step.next) } else { self.step(step.now, &target) })
    }

    /// Satisfies `UNCHANGED kept`, looking through tuples and definitions for the variables to assign.
    fn keep(&self, goal: Goal, kept: &'a Expr, env: &Env<'a>, step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        if let Some(items) = kept.operands_of(Op::Tuple) {
            return self.keep_all(goal, items, env, step, then);
        }
        match self.unfold(kept, env)? {
            Some(Meaning::Variable(slot)) if step.next[slot].is_none() => {
                self.assign(goal, slot, &self.eval(kept, env, step)?, step, then)
            }
            Some(Meaning::Term(term)) => self.nested(kept, || self.keep(goal, term.expr, &term.env, step, then)),
            _ => match self.is_unchanged(kept, env, step) {
                Ok(true) => then(step),
                Ok(false) => Ok(()),
                Err(fault) if goal == Goal::Enabled && matches!(fault.cause, Cause::Unassigned(_)) => {
                    // A checker may read the present value at once.
                    self.eval(kept, env, step)?;
                    self.postpone(Postponed::Unchanged(kept, env.clone()), step, then)
                }
                Err(fault) => Err(fault),
            },
        }
    }

    fn keep_all(&self, goal: Goal, items: &'a [Expr], env: &Env<'a>, step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        match items {
            [] => then(step),
            [first, rest @ ..] => self.keep(goal, first, env, step, &mut |step| {
                self.nested(first, || self.keep_all(goal, rest, env, step, then))
            }),
        }
    }
}
