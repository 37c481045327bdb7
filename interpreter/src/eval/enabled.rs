//! `ENABLED`: whether some next state satisfies an action.
//!
//! The action is run as a program. A test that reads a variable which has no value yet waits for the end of the
//! action, and then values are tried for it. A value that passes proves the action enabled. If none does, the answer is
//! open, since the values cannot be listed.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Entry, Expr, Name};

use super::action::{Goal, Postponed, Then};
use super::env::Env;
use super::{Machine, Step};
use crate::fault::{Blame, Cause, Fault, Outcome};
use crate::{Need, Value};

/// The most next states that are tried for the variables that an action leaves open.
const MAX_TRIALS: usize = 4_000;

/// How far from its value an integer is tried.
const REACH: i64 = 12;

/// A variable of an instance that an `ENABLED` binds, before the instance's substitution is made.
pub(crate) struct BoundVariable<'a> {
    pub(super) scope: Env<'a>,
    pub(super) name: &'a Name,
    /// Its place in a step, after the variables of the root.
    pub(super) slot: usize,
}

/// Values of the same kind, the value itself first.
fn values_near(value: &Value) -> Vec<Value> {
    let others = match value {
        Value::Bool(truth) => vec![Value::Bool(!truth)],
        Value::Int(number) => {
            (1..=REACH).flat_map(|gap| [gap, -gap]).flat_map(|gap| number.checked_add(gap)).map(Value::Int).collect()
        }
        Value::Str(text) => vec![Value::Str(format!("{text}'").into())],
        Value::Set(members) if members.is_empty() => vec![Value::set([value.clone()])],
        Value::Set(_) => vec![Value::set([])],
        Value::Function(pairs) if pairs.is_empty() => vec![Value::tuple([value.clone()])],
        _ => vec![Value::tuple([])],
    };
    [vec![value.clone()], others].concat()
}

impl<'a> Machine<'a> {
    /// Whether a fault is only that a variable has no next value yet. The generator repairs such a term instead.
    pub(super) fn is_open(&self, fault: &Fault) -> bool {
        !self.budget.is_strict && matches!(&fault.cause, Cause::Unassigned(name) if name.ends_with('\''))
    }

    pub(super) fn test_later(&self, test: &'a Expr, env: &Env<'a>, step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        self.require(Need::OpenActions);
        self.postpone(Postponed::Holds(test, env.clone()), step, then)
    }

    pub(super) fn postpone(&self, test: Postponed<'a>, step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        self.postponed.borrow_mut().push(test);
        let result = then(step);
        self.postponed.borrow_mut().pop();
        result
    }

    /// Evaluates `ENABLED action`. If a subscript `view` is given, only a step that changes it counts.
    pub(crate) fn is_enabled(
        &self,
        action: &'a Expr,
        view: Option<&'a Expr>,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<bool> {
        let outer = self.bound_variables.borrow().len();
        let mut now = step.now.to_vec();
        now.resize(self.names.variables().len() + outer, None);
        if env.depth() > 0 && !self.only_renames([action].into_iter().chain(view), env) {
            self.bind_variables_of(env, step, &mut now).at(action)?;
        }
        let (mut is_enabled, mut doubt, unassigned) = (false, None, vec![None; now.len()]);
        let earlier = self.postponed.borrow().len();
        self.reads.set(self.reads.get() + 1);
        let result = self.satisfy(Goal::Enabled, action, env, self.step(&now, &unassigned), &mut |step| {
            let changed = view.map(|view| Postponed::Changed(view, env.clone()));
            let tests = self.postponed.borrow()[earlier..].iter().cloned().chain(changed).collect_vec();
            match self.can_pass(&tests, step) {
                Ok(passes) => is_enabled |= passes,
                Err(fault) if self.is_open(&fault) => doubt = Some(fault),
                Err(fault) => return Err(fault),
            }
            Ok(())
        });
        self.bound_variables.borrow_mut().truncate(outer);
        result?;
        doubt.filter(|_| !is_enabled).map_or(Ok(is_enabled), Err)
    }

    /// Gives each variable of a scope's module a slot of its own, which starts with the value of its substitution.
    fn bind_variables_of(&self, env: &Env<'a>, step: Step<'_>, now: &mut Vec<Option<Value>>) -> Result<(), Cause> {
        let (instance, site) = env.instance().expect("the scope is in an instance");
        if site.depth() > 0 && self.names.is_nested(instance) {
            return Err(Cause::Unsupported("ENABLED in a module that is nested in an instantiated one".into()));
        }
        self.require(Need::MappedEnabled);
        let module = self.names.module_named(&instance.module).expect("the instance was entered");
        let variables =
            self.names.all(module).filter(|(_, entry)| matches!(entry, Entry::Parameter { is_variable: true, .. }));
        let (scope, unnamed) = (env.top(module), Expr::bool(true));
        let value = |name| self.value_of(&unnamed, self.meaning(name, &[], &scope).ok()?, step).ok();
        for (name, value) in variables.map(|(name, _)| name).sorted().map(|name| (name, value(name))).collect_vec() {
            self.bound_variables.borrow_mut().push(BoundVariable { scope: scope.clone(), name, slot: now.len() });
            now.push(value);
        }
        Ok(())
    }

    fn passes(&self, test: &Postponed<'a>, step: Step<'_>) -> Outcome<bool> {
        match test {
            Postponed::Holds(expr, env) => self.holds(expr, env, step),
            Postponed::Unchanged(expr, env) => self.is_unchanged(expr, env, step),
            Postponed::Changed(expr, env) => self.is_unchanged(expr, env, step).map(|is_same| !is_same),
        }
    }

    /// Whether the variables that have no next value can be given ones for which all the tests pass.
    fn can_pass(&self, tests: &[Postponed<'a>], step: Step<'_>) -> Outcome<bool> {
        let (mut open, mut is_kept_enough) = (None, true);
        for test in tests {
            match self.passes(test, step) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(fault) if matches!(fault.cause, Cause::Unassigned(_)) => {
                    is_kept_enough &= matches!(test, Postponed::Unchanged(..));
                    open = Some(fault);
                }
                Err(fault) => return Err(fault),
            }
        }
        let Some(fault) = open else { return Ok(true) };
        let passes_with = |next: &[Option<Value>]| {
            let step = self.step(step.now, next);
            tests.iter().all(|test| self.passes(test, step).unwrap_or(false))
        };
        let kept = step.next.iter().zip(step.now).map(|(next, now)| next.clone().or(now.clone())).collect_vec();
        if is_kept_enough && passes_with(&kept) {
            return Ok(true);
        } else if !self.is_open(&fault) {
            return Err(fault);
        }
        self.require(Need::OpenActions);
        let free = step.next.iter().positions(Option::is_none).filter(|slot| kept[*slot].is_some()).collect_vec();
        let changes = (0..=free.len()).flat_map(|count| free.iter().copied().combinations(count)).flat_map(|slots| {
            let others = |slot: usize| {
                kept[slot].iter().flat_map(values_near).skip(1).map(move |value| (slot, value)).collect_vec()
            };
            slots.into_iter().map(others).multi_cartesian_product()
        });
        for change in changes.take(MAX_TRIALS) {
            self.spend(kept.len()).map_err(Cause::overall)?;
            let mut next = kept.clone();
            change.into_iter().for_each(|(slot, value)| next[slot] = Some(value));
            if passes_with(&next) {
                return Ok(true);
            }
        }
        Err(fault)
    }
}
