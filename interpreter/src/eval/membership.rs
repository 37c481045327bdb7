//! Membership in sets that are too large, or infinite, to list.

use std::ops::RangeInclusive;

use tlafuzz_tla::syntax::{Binder, Bound, Expr, Kind, Op};

use super::binders::bind_all;
use super::env::{Env, Meaning, Term};
use super::library::enters_library;
use super::{Machine, Step};
use crate::capability::Need;
use crate::fault::{Blame, Cause, Outcome, undefined};
use crate::operand::{elements, integer, is_element};
use crate::value::Value;

/// A set that is described by its form rather than listed. Its operands are all evaluated, as a checker would do.
pub(crate) enum Description<'a> {
    Listed(Value),
    Integers {
        low: Option<i64>,
        high: Option<i64>,
    },
    Strings,
    Sequences(Box<Description<'a>>),
    Subsets(Box<Description<'a>>),
    Functions(Value, Box<Description<'a>>),
    /// Records or tuples: the set for each argument, sorted by argument.
    Structures(Vec<(Value, Description<'a>)>),
    Union(Vec<Description<'a>>),
    /// The intersection of two sets if the flag is true, and otherwise their difference.
    Restricted(Box<[Description<'a>; 2]>, bool),
    Filter(Box<Description<'a>>, &'a [Bound], Term<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Empty,
    Finite,
    Infinite,
}

impl Description<'_> {
    /// Whether the set is empty, finite or infinite. `None` if its form does not settle that.
    fn extent(&self) -> Option<Extent> {
        use Extent::{Empty, Finite, Infinite};
        let is_empty = |set: &Value| *set == Value::set([]);
        Some(match self {
            Description::Listed(set) if is_empty(set) => Empty,
            Description::Integers { low: Some(low), high: Some(high) } if low > high => Empty,
            Description::Listed(_) | Description::Integers { low: Some(_), high: Some(_) } => Finite,
            Description::Sequences(items) if items.extent()? == Empty => Finite,
            Description::Integers { .. } | Description::Strings | Description::Sequences(_) => Infinite,
            Description::Subsets(set) => set.extent()?.max(Finite),
            Description::Functions(domain, _) if is_empty(domain) => Finite,
            Description::Functions(_, range) => range.extent()?,
            Description::Structures(parts) => {
                let extents: Vec<Extent> = parts.iter().map(|(_, set)| set.extent()).collect::<Option<_>>()?;
                if extents.contains(&Empty) { Empty } else { extents.into_iter().max()? }
            }
            Description::Union(sets) => sets.iter().try_fold(Empty, |most, set| Some(most.max(set.extent()?)))?,
            Description::Restricted(sets, false) if sets[0].extent()? == Infinite && sets[1].extent()? < Infinite => {
                Infinite
            }
            Description::Restricted(..) | Description::Filter(..) => return None,
        })
    }
}

impl<'a> Machine<'a> {
    /// Evaluates `IsFiniteSet`, and the operators that only test membership in their right operand.
    pub(crate) fn by_membership(
        &self,
        expr: &Expr,
        op: Op,
        operands: &'a [Expr],
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let mut tested = operands.last();
        let (left, right) = match (op, operands, self.eval(&operands[0], env, step)) {
            (Op::IsFiniteSet, [_], Ok(set)) => return elements(&set).map(|_| Value::Bool(true)).at(expr),
            (Op::IsFiniteSet, [set], Err(fault)) => {
                let described = (fault.cause == Cause::Infinite).then(|| self.describe(set, env, step).ok()).flatten();
                let extent = described.and_then(|description| description.extent()).ok_or(fault)?;
                self.require(Need::InfiniteSets);
                return Ok(Value::Bool(extent != Extent::Infinite));
            }
            (Op::Intersect, [left, right], Err(fault)) if fault.cause == Cause::Infinite => {
                tested = None;
                (self.eval(right, env, step)?, self.describe(left, env, step)?)
            }
            // Any checker tests a number against an interval without listing that.
            (Op::In | Op::NotIn, [_, set], left) if let Some([low, high]) = set.operands_of(Op::Range) => {
                let bound = |operand| integer(&self.eval(operand, env, step)?).map(Some).at(set);
                match self.overrides.of_operator.is_empty() {
                    true => (left?, Description::Integers { low: bound(low)?, high: bound(high)? }),
                    false => (left?, self.describe(set, env, step)?),
                }
            }
            (_, _, left) => (left?, self.describe(&operands[1], env, step)?),
        };
        // A test part by part stops at a part of another kind, though a later part may tell the value from every member.
        let contains = |value: &Value| {
            self.contains(expr, &right, value, step).or_else(|fault| {
                let is_open = matches!(fault.cause, Cause::Undefined(_)) && !matches!(right, Description::Listed(_));
                match tested.filter(|_| is_open).and_then(|set| self.list_if_cheap(set, env, step)) {
                    Some(Ok(set)) => self.contains(expr, &Description::Listed(set), value, step),
                    _ => Err(fault),
                }
            })
        };
        if matches!(op, Op::In | Op::NotIn) {
            return Ok(Value::Bool(contains(&left)? == (op == Op::In)));
        }
        let all = elements(&left).at(expr)?;
        self.spend(all.len()).at(expr)?;
        let mut kept = Vec::new();
        for element in all {
            if contains(element)? == (op != Op::SetMinus) {
                kept.push(element.clone());
            }
        }
        Ok(if op == Op::SubsetEq { Value::Bool(kept.len() == all.len()) } else { Value::Set(kept.into()) })
    }

    /// The numbers of a set, if it is a finite interval of any width.
    pub(super) fn interval(&self, set: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Option<RangeInclusive<i64>> {
        match self.describe(set, env, step) {
            Ok(Description::Integers { low, high }) => Some(low?..=high?),
            _ => None,
        }
    }

    pub(crate) fn describe(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Description<'a>> {
        let listed = |set: Value| elements(&set).map(drop).map(|()| Description::Listed(set)).at(expr);
        let is_listed_if_possible =
            matches!(expr.operator(), Some(Op::Intersect | Op::SetMinus | Op::Filter | Op::BigUnion));
        if self.budget.is_strict || is_listed_if_possible {
            match self.list_if_cheap(expr, env, step) {
                None => {}
                Some(Err(fault)) if fault.cause == Cause::Infinite => {}
                Some(Err(fault))
                    if matches!(fault.cause, Cause::TooWide | Cause::TooMuchMemory) && !self.budget.is_strict => {}
                Some(set) => return listed(set?),
            }
        }
        if let Some(meaning) = self.unfold(expr, env)? {
            return match meaning {
                Meaning::Term(term)
                    if enters_library(expr, &term)
                        && let Ok(set) = self.eval(expr, env, step) =>
                {
                    listed(set)
                }
                Meaning::Term(term) if !self.is_known(&term, step) => {
                    match self.nested(expr, || self.describe(term.expr, &term.env, step))? {
                        // Evaluate it through its name, so that the value is cached.
                        Description::Listed(_) if self.memo(&term).is_some() => {
                            listed(self.value_of(expr, Meaning::Term(term), step)?)
                        }
                        description => Ok(description),
                    }
                }
                known => listed(self.value_of(expr, known, step)?),
            };
        }
        let describe = |operand| self.describe(operand, env, step);
        let all = |operands: &'a [Expr]| operands.iter().map(describe).collect::<Outcome<Vec<_>>>();
        let bound = |operand| integer(&self.eval(operand, env, step)?).map(Some).at(expr);
        Ok(match &expr.kind {
            Kind::Op(op, operands) => match (op, &operands[..]) {
                (Op::Nat, _) => Description::Integers { low: Some(0), high: None },
                (Op::Int, _) => Description::Integers { low: None, high: None },
                (Op::Range, [low, high]) => {
                    let (low, high) = (bound(low)?, bound(high)?);
                    low.zip(high).into_iter().for_each(|(low, high)| self.note_interval(low, high));
                    Description::Integers { low, high }
                }
                (Op::Strings, _) => Description::Strings,
                (Op::Seq, [set]) => {
                    let items = describe(set)?;
                    // A strict budget lists this set, and both ways must require the same capabilities.
                    if items.extent() == Some(Extent::Empty) {
                        self.require(Need::InfiniteSets);
                    }
                    Description::Sequences(items.into())
                }
                (Op::Powerset, [set]) => Description::Subsets(describe(set)?.into()),
                (Op::FunctionSet, [domain, range]) => {
                    Description::Functions(self.eval(domain, env, step)?, describe(range)?.into())
                }
                (Op::Product, sets) => Description::Structures((1..).map(Value::Int).zip(all(sets)?).collect()),
                (Op::Union, sets) => Description::Union(all(sets)?),
                (Op::Intersect | Op::SetMinus, [left, right]) => {
                    self.require(Need::InfiniteSets);
                    Description::Restricted([describe(left)?, describe(right)?].into(), *op == Op::Intersect)
                }
                (Op::Domain, [function]) if !self.budget.is_strict => match self.eval(expr, env, step) {
                    Err(fault) if fault.cause == Cause::Infinite => {
                        self.require(Need::InfiniteSets);
                        let set = self.domain_term(&Term::new(function, env.clone()), step)?;
                        self.describe(set.expr, &set.env, step)?
                    }
                    domain => listed(domain?)?,
                },
                (Op::BigUnion, [sets]) => Description::Union(self.describe_each(sets, env, step)?),
                (Op::If, [condition, yes, no]) => describe(if self.holds(condition, env, step)? { yes } else { no })?,
                _ => listed(self.eval(expr, env, step)?)?,
            },
            Kind::RecordSet(fields) => {
                let fields = fields.iter().map(|(name, set)| Ok((Value::Str(name.clone()), describe(set)?)));
                let mut fields: Vec<_> = fields.collect::<Outcome<_>>()?;
                fields.sort_by(|left, right| left.0.cmp(&right.0));
                Description::Structures(fields)
            }
            Kind::Bind(Binder::Filter, bounds, test) if let Some(set) = &bounds[0].set => {
                self.require(Need::InfiniteSets);
                Description::Filter(describe(set)?.into(), bounds, Term::new(test, env.clone()))
            }
            _ => listed(self.eval(expr, env, step)?)?,
        })
    }

    /// Evaluates a set. `None` if that takes long and is not worth it, since it would be done again in each state.
    fn list_if_cheap(&self, set: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Option<Outcome<Value>> {
        const CHEAP: u64 = 20_000;
        if self.budget.is_strict || self.steps_left.get() <= CHEAP {
            return Some(self.eval(set, env, step));
        }
        let (reads, later) = (self.reads.get(), self.steps_left.replace(CHEAP) - CHEAP);
        let result = self.eval(set, env, step);
        self.steps_left.update(|left| left + later);
        match result {
            Err(fault) if fault.cause == Cause::TooManySteps => {
                let is_constant = reads == self.reads.get() && set.operator() != Some(Op::BigUnion);
                is_constant.then(|| self.eval(set, env, step))
            }
            // A search among the witnesses that runs out of steps says only that there is a choice.
            Err(fault) if matches!(fault.cause, Cause::Choice(_)) => Some(self.eval(set, env, step)),
            result => Some(result),
        }
    }

    /// Describes each member of the operand of `UNION`. One that is written out or mapped may have infinite members.
    fn describe_each(&self, sets: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Vec<Description<'a>>> {
        self.require(Need::InfiniteSets);
        match &sets.kind {
            Kind::Op(Op::Enumerate, members) => members.iter().map(|set| self.describe(set, env, step)).collect(),
            Kind::Bind(Binder::Map, bounds, set) => {
                self.bindings(sets, bounds, env, step)?.iter().map(|(env, _)| self.describe(set, env, step)).collect()
            }
            _ => {
                Ok(elements(&self.eval(sets, env, step)?).at(sets)?.iter().cloned().map(Description::Listed).collect())
            }
        }
    }

    pub(crate) fn contains(&self, expr: &Expr, set: &Description<'a>, value: &Value, step: Step<'_>) -> Outcome<bool> {
        self.spend(1).at(expr)?;
        let contains = |set, value| self.contains(expr, set, value, step);
        match (set, value) {
            (Description::Listed(set), _) => {
                self.weigh(value).at(expr)?;
                self.check_comparable(elements(set).at(expr)?.iter().chain([value])).at(expr)?;
                is_element(value, elements(set).at(expr)?).at(expr)
            }
            (Description::Union(sets), _) => {
                Ok(!all_pass(sets.iter().map(|set| contains(set, value).map(|is_in| !is_in)))?)
            }
            (Description::Restricted(sets, wanted), _) => {
                Ok(contains(&sets[0], value)? && contains(&sets[1], value)? == *wanted)
            }
            (Description::Filter(set, bounds, test), _) => {
                Ok(contains(set, value)?
                    && self.holds(test.expr, &bind_all(bounds, value, &test.env).at(expr)?, step)?)
            }
            (Description::Integers { low, high }, Value::Int(number)) => {
                Ok(low.is_none_or(|low| low <= *number) && high.is_none_or(|high| *number <= high))
            }
            (Description::Strings, Value::Str(_)) => Ok(true),
            (Description::Subsets(set), Value::Set(items)) => all_pass(items.iter().map(|item| contains(set, item))),
            (Description::Sequences(set), Value::Function(items)) => {
                Ok(value.as_sequence().is_some() && all_pass(items.iter().map(|(_, item)| contains(set, item)))?)
            }
            (Description::Functions(domain, range), Value::Function(pairs)) => {
                Ok(pairs.iter().map(|(argument, _)| argument).eq(elements(domain).at(expr)?)
                    && all_pass(pairs.iter().map(|(_, result)| contains(range, result)))?)
            }
            (Description::Structures(sets), Value::Function(pairs)) => {
                Ok(pairs.iter().map(|pair| &pair.0).eq(sets.iter().map(|pair| &pair.0))
                    && all_pass(sets.iter().zip(pairs.iter()).map(|((_, set), (_, part))| contains(set, part)))?)
            }
            (_, Value::Model(_)) if value.model_type().is_none() => {
                self.require(Need::MixedKinds);
                Ok(false)
            }
            _ => undefined(format!("{value} is tested for membership in a set of another kind of value")).at(expr),
        }
    }
}

fn all_pass(mut tests: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    tests.find(|test| !matches!(test, Ok(true))).unwrap_or(Ok(true))
}
