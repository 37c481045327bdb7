//! Membership in sets that are too large, or infinite, to list.

use tlafuzz_tla::syntax::{Binder, Expr, Kind, Op};

use super::binders::bind_all;
use super::description::{Description, Extent};
use super::env::{Env, Meaning, Term};
use super::machine::{Machine, Step};
use crate::capability::Need;
use crate::fault::{Blame, Cause, Outcome, undefined};
use crate::operand::{elements, integer, is_element};
use crate::value::Value;

impl<'a> Machine<'a> {
    /// The operators that only ask whether something is in their right operand.
    pub(crate) fn by_membership(
        &self,
        expr: &Expr,
        op: Op,
        operands: &'a [Expr],
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let (left, right) = match (op, operands, self.eval(&operands[0], env, step)) {
            (Op::IsFiniteSet, [_], Ok(set)) => return elements(&set).map(|_| Value::Bool(true)).at(expr),
            (Op::IsFiniteSet, [set], Err(fault)) => {
                let described = (fault.cause == Cause::Infinite).then(|| self.describe(set, env, step).ok()).flatten();
                let extent = described.and_then(|own| own.extent()).ok_or(fault)?;
                self.need(Need::InfiniteSets);
                return Ok(Value::Bool(extent != Extent::Infinite));
            }
            (Op::Intersect, [left, right], Err(fault)) if fault.cause == Cause::Infinite => {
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
        if matches!(op, Op::In | Op::NotIn) {
            return Ok(Value::Bool(self.contains(expr, &right, &left, step)? == (op == Op::In)));
        }
        let all = elements(&left).at(expr)?;
        self.spend(all.len()).at(expr)?;
        let mut kept = Vec::new();
        for element in all {
            if self.contains(expr, &right, element, step)? == (op != Op::SetMinus) {
                kept.push(element.clone());
            }
        }
        Ok(if op == Op::SubsetEq { Value::Bool(kept.len() == all.len()) } else { Value::Set(kept.into()) })
    }

    pub(crate) fn describe(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Description<'a>> {
        let listed = |set: Value| elements(&set).map(drop).map(|()| Description::Listed(set)).at(expr);
        let is_listed_if_possible =
            matches!(expr.row(), Some(Op::Intersect | Op::SetMinus | Op::Filter | Op::BigUnion));
        if self.budget.is_strict || is_listed_if_possible {
            match self.eval(expr, env, step) {
                Err(fault) if fault.cause == Cause::Infinite => {}
                Err(fault)
                    if matches!(fault.cause, Cause::TooWide | Cause::TooMuchMemory) && !self.budget.is_strict => {}
                set => return listed(set?),
            }
        }
        if let Some(meaning) = self.unfold(expr, env)? {
            return match meaning {
                Meaning::Term(term) if !self.is_known(&term, step) => {
                    match self.nested(expr, || self.describe(term.expr, &term.env, step))? {
                        // Listed again, so that it is remembered.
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
                    // A strict budget lists this set, and both must come to the same needs.
                    if items.extent() == Some(Extent::Empty) {
                        self.need(Need::InfiniteSets);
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
                    self.need(Need::InfiniteSets);
                    Description::Restricted([describe(left)?, describe(right)?].into(), *op == Op::Intersect)
                }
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
                self.need(Need::InfiniteSets);
                Description::Filter(describe(set)?.into(), bounds, Term::new(test, env.clone()))
            }
            _ => listed(self.eval(expr, env, step)?)?,
        })
    }

    /// The members of a set of sets that is written out or mapped.
    fn describe_each(&self, sets: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Vec<Description<'a>>> {
        self.need(Need::InfiniteSets);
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
                self.allow_meeting(elements(set).at(expr)?.iter().chain([value])).at(expr)?;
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
            (Description::Subsets(set), Value::Set(members)) => all_pass(members.iter().map(|m| contains(set, m))),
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
                self.need(Need::MixedKinds);
                Ok(false)
            }
            _ => undefined(format!("{value} is tested for membership in a set of another kind of value")).at(expr),
        }
    }
}

fn all_pass(mut tests: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    tests.find(|test| !matches!(test, Ok(true))).unwrap_or(Ok(true))
}
