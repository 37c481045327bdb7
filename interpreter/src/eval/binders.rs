//! Quantifiers, `CHOOSE`, and the constructors of sets and functions.

use std::collections::BTreeSet;

use itertools::{Either, Itertools};
use tlafuzz_tla::syntax::{Binder, Bound, Expr, Pattern};

use super::env::Env;
use super::{Machine, Step};
use crate::capability::Need;
use crate::fault::{Answer, Blame, Cause, Outcome, undefined};
use crate::operand::{elements, set_of};
use crate::value::Value;

/// The weight of one bound name in a scope.
const BOUND_WEIGHT: usize = 4;

/// One way to give a binder's names values: the scope, and the element or tuple of elements.
pub(crate) type Binding<'a> = (Env<'a>, Value);

impl<'a> Machine<'a> {
    /// Evaluates a binder. Its body is evaluated for every element, because a checker may take them in any order.
    pub(crate) fn binder(
        &self,
        expr: &'a Expr,
        binder: Binder,
        bounds: &'a [Bound],
        body: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        if matches!(binder, Binder::TemporalForall | Binder::TemporalExists) {
            return Err(Cause::Unsupported("a temporal quantifier".into()).at(expr));
        }
        let (sets, count) = match self.bound_sets(expr, bounds, env, step) {
            Err(fault) if fault.cause == Cause::Infinite && binder == Binder::Function && !self.budget.is_strict => {
                return self.endless_function(bounds, body, env, step).unwrap_or(Err(fault));
            }
            Err(fault)
                if fault.cause == Cause::TooWide
                    && !self.budget.is_strict
                    && let (Binder::Forall | Binder::Exists, [Bound { pattern, set: Some(set) }]) =
                        (binder, bounds)
                    && let Some(interval) = self.interval(set, env, step) =>
            {
                // A checker counts through an interval without building it.
                let (wanted, mut is_met) = (binder == Binder::Exists, false);
                for number in interval {
                    is_met |= self.holds(body, &bind(pattern, &Value::Int(number), env).at(expr)?, step)? == wanted;
                }
                return Ok(Value::Bool(is_met == wanted));
            }
            sets => sets?,
        };
        let (bindings, element_weight) = (each_binding(bounds, &sets, env).at(expr)?, 2 * bounds.len());
        if matches!(binder, Binder::Map | Binder::Function) {
            self.allow_width(Some(count)).and_then(|()| self.hold(Some(count * element_weight))).at(expr)?;
            let pairs = bindings.map(|binding| {
                let (env, element) = binding.at(expr)?;
                Ok((element, self.keeping(expr, || self.eval(body, &env, step))?))
            });
            let pairs: Vec<_> = pairs.collect::<Outcome<_>>()?;
            return match binder {
                Binder::Map => set_of(pairs.into_iter().map(|(_, image)| image)).at(expr),
                _ => Ok(Value::function(pairs)),
            };
        }
        let (mut witnesses, mut witness_count) = (Vec::new(), 0);
        for binding in bindings {
            let (env, element) = binding.at(expr)?;
            if self.holds(body, &env, step)? {
                witness_count += 1;
                if matches!(binder, Binder::Filter | Binder::Choose) {
                    self.hold(Some(element_weight)).at(expr)?;
                    witnesses.push(element);
                }
            }
        }
        match binder {
            Binder::Forall => Ok(Value::Bool(witness_count == count)),
            Binder::Exists => Ok(Value::Bool(witness_count > 0)),
            Binder::Filter => Ok(Value::Set(witnesses.into())),
            _ => self.choose(witnesses).at(expr),
        }
    }

    pub(crate) fn bindings(
        &self,
        expr: &Expr,
        bounds: &'a [Bound],
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Vec<Binding<'a>>> {
        let (sets, count) = self.bound_sets(expr, bounds, env, step)?;
        self.hold(Some(count * (2 + BOUND_WEIGHT * bounds.len()))).at(expr)?;
        each_binding(bounds, &sets, env).and_then(Iterator::collect).at(expr)
    }

    /// The set of each bound, and the number of bindings. Charges one step for each binding.
    fn bound_sets(
        &self,
        expr: &Expr,
        bounds: &'a [Bound],
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<(Vec<Value>, usize)> {
        let mut sets = Vec::new();
        for bound in bounds {
            let unbounded = || Cause::Unsupported("a quantifier or CHOOSE without a set".into()).at(expr);
            sets.push(self.eval(bound.set.as_ref().ok_or_else(unbounded)?, env, step)?);
        }
        let mut count = Some(1_usize);
        for set in &sets {
            let width = elements(set).at(expr)?.len();
            count = count.and_then(|count| count.checked_mul(width));
        }
        let count = count.filter(|count| *count <= self.budget.width.max(1 << 12)).ok_or(Cause::TooWide).at(expr)?;
        self.spend(count).at(expr)?;
        Ok((sets, count))
    }

    pub(crate) fn choose(&self, mut witnesses: Vec<Value>) -> Answer {
        match witnesses.len() {
            0 => undefined("CHOOSE has no witness"),
            1 => Ok(witnesses.remove(0)),
            count if let Some(index) = self.budget.witness => Ok(witnesses.swap_remove(index % count)),
            _ => match self.choices.borrow().iter().find(|(options, _)| *options == witnesses) {
                Some((_, assumed)) => {
                    self.guesses.set(self.guesses.get() + 1);
                    Ok(assumed.clone())
                }
                None => Err(Cause::Choice(witnesses)),
            },
        }
    }

    /// The value of a term, provided that it is the same whichever witness each `CHOOSE` in it picks.
    pub(crate) fn eval_for_all_choices(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Value> {
        let open = match self.eval(expr, env, step) {
            Err(fault) if !self.budget.is_strict => fault,
            settled => return settled,
        };
        let Cause::Choice(options) = &open.cause else { return Err(open) };
        let (mut common, guesses) = (None, self.guesses.get());
        for option in options {
            self.choices.borrow_mut().push((options.clone(), option.clone()));
            let result = self.eval_for_all_choices(expr, env, step);
            self.choices.borrow_mut().pop();
            match result {
                Ok(value) if common.as_ref().is_none_or(|common| *common == value) => common = Some(value),
                _ => return Err(open),
            }
        }
        // Within a library, only the result is the checker's, and that is the same for every choice.
        if !expr.origin.is_of_library() {
            self.require(Need::RepeatableChoice);
        }
        if self.choices.borrow().is_empty() {
            // The result rests on no assumption, so it may be remembered.
            self.guesses.set(guesses);
        }
        common.ok_or(open)
    }

    /// Adds the values that a term may have, for all the witnesses that its `CHOOSE`s may pick.
    pub(crate) fn possible_values(
        &self,
        expr: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
        values: &mut BTreeSet<Value>,
    ) -> Outcome<()> {
        match self.eval(expr, env, step) {
            Err(ref fault) if let Cause::Choice(options) = &fault.cause => options.iter().try_for_each(|option| {
                self.choices.borrow_mut().push((options.clone(), option.clone()));
                let result = self.nested(expr, || self.possible_values(expr, env, step, values));
                self.choices.borrow_mut().pop();
                result
            }),
            value => value.map(|value| _ = values.insert(value)),
        }
    }
}

/// Yields the bindings lazily, since all at once take many times the memory of the sets.
fn each_binding<'a>(
    bounds: &'a [Bound],
    sets: &[Value],
    env: &Env<'a>,
) -> Answer<impl Iterator<Item = Answer<Binding<'a>>>> {
    let chosen = match sets {
        [set] => Either::Left(elements(set)?.iter().cloned()),
        _ => {
            let sets: Vec<&[Value]> = sets.iter().map(elements).try_collect()?;
            Either::Right(sets.into_iter().map(|set| set.iter().cloned()).multi_cartesian_product().map(Value::tuple))
        }
    };
    Ok(chosen.map(move |element| Ok((bind_all(bounds, &element, env)?, element))))
}

/// Binds one bound to an element, or several to the items of a tuple.
pub(crate) fn bind_all<'a>(bounds: &'a [Bound], element: &Value, env: &Env<'a>) -> Answer<Env<'a>> {
    match bounds {
        [bound] => bind(&bound.pattern, element, env),
        _ => (bounds.iter().zip(items(element, bounds.len())?))
            .try_fold(env.clone(), |env, (bound, (_, item))| bind(&bound.pattern, item, &env)),
    }
}

fn bind<'a>(pattern: &'a Pattern, value: &Value, env: &Env<'a>) -> Answer<Env<'a>> {
    Ok(match pattern {
        Pattern::Name(name) => env.bind(name, value.clone()),
        Pattern::Tuple(names) => (names.iter().zip(items(value, names.len())?))
            .fold(env.clone(), |env, (name, (_, item))| env.bind(name, item.clone())),
    })
}

fn items(tuple: &Value, count: usize) -> Answer<&[(Value, Value)]> {
    match tuple.as_sequence() {
        Some(items) if items.len() == count => Ok(items),
        _ => undefined(format!("{tuple} is not a tuple of {count}")),
    }
}
