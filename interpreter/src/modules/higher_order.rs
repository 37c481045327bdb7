//! The standard operators that take an operator.

use std::collections::BTreeSet;

use tlafuzz_tla::syntax::{Expr, Op};

use super::bags::counts;
use super::{Machine, boolean, elements, integer, items, misapplied};
use crate::eval::Step;
use crate::eval::env::{Env, Meaning};
use crate::fault::{Blame, Cause, Outcome};
use crate::value::Value;

/// An operator argument, ready to be applied to values.
type Operator<'o> = &'o dyn Fn(&[&Value]) -> Outcome<Value>;

impl<'a> Machine<'a> {
    pub(crate) fn higher_order(
        &self,
        expr: &Expr,
        op: Op,
        operands: &'a [Expr],
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let eval = |operand| self.eval(operand, env, step);
        let apply = |operator: &'a Expr, values: &[&Value]| {
            let args: Vec<Meaning<'a>> = values.iter().map(|value| Meaning::Value((*value).clone())).collect();
            self.keeping(expr, || self.value_of(expr, self.apply_operator(operator, env, &args).at(operator)?, step))
        };
        match (op, operands) {
            (Op::SelectSeq, [sequence, test]) => {
                let mut kept = Vec::new();
                for item in items(&eval(sequence)?).at(expr)? {
                    if boolean(&apply(test, &[&item])?).at(test)? {
                        kept.push(item);
                    }
                }
                Ok(Value::tuple(kept))
            }
            (Op::SortSeq, [sequence, precedes]) => {
                let (sequence, held) = (eval(sequence)?, self.memory.held());
                let precedes = |values: &[&Value]| apply(precedes, values).inspect(|_| self.memory.release_to(held));
                sort(expr, items(&sequence).at(expr)?.collect(), &precedes)
            }
            (Op::BagOfAll, [image, bag]) => {
                let counts = counts(&eval(bag)?).at(expr)?;
                let images = counts.iter().map(|(element, count)| Ok((apply(image, &[element])?, *count)));
                self.bag(images.collect::<Outcome<Vec<_>>>()?).at(expr)
            }
            (Op::MkSeq, [length, item]) => {
                let length = integer(&eval(length)?).at(expr)?;
                self.allow_width(usize::try_from(length.max(0)).ok()).at(expr)?;
                let made = (1..=length).map(|index| apply(item, &[&Value::Int(index)]));
                Ok(Value::tuple(made.collect::<Outcome<Vec<_>>>()?))
            }
            (Op::FoldSeq, [combine, start, sequence]) => {
                let start = eval(start)?;
                let (sequence, held) = (eval(sequence)?, self.memory.held());
                items(&sequence).at(expr)?.try_fold(start, |so_far, item| {
                    self.memory.release_to(held);
                    apply(combine, &[&so_far, &item])
                })
            }
            (Op::FoldSet, [combine, start, set]) => {
                fold_set(self, expr, eval(start)?, elements(&eval(set)?).at(expr)?, &|values| apply(combine, values))
            }
            _ => misapplied(op).at(expr),
        }
    }
}

/// `SortSeq`. Its result is determined only if `precedes` orders the distinct items totally.
fn sort(expr: &Expr, items: Vec<Value>, precedes: Operator<'_>) -> Outcome<Value> {
    let distinct: BTreeSet<&Value> = items.iter().collect();
    let mut ranks = Vec::new();
    for item in &distinct {
        let mut rank = 0;
        for other in &distinct {
            let is_before = boolean(&precedes(&[other, item])?).at(expr)?;
            if other != item && is_before == boolean(&precedes(&[item, other])?).at(expr)? {
                return Err(Cause::Unspecified("SortSeq by an order with ties").at(expr));
            }
            rank += usize::from(other != item && is_before);
        }
        ranks.push((rank, *item));
    }
    ranks.sort();
    if ranks.iter().enumerate().any(|(position, (rank, _))| position != *rank) {
        return Err(Cause::Undefined("SortSeq by an order that is not transitive".into()).at(expr));
    }
    Ok(Value::tuple(ranks.iter().flat_map(|(_, ranked)| items.iter().filter(move |item| item == ranked)).cloned()))
}

/// Folds a set in every order at once, and fails unless all orders agree. A partial fold is a bit mask of the
/// elements used, with the value so far.
fn fold_set(machine: &Machine<'_>, expr: &Expr, start: Value, set: &[Value], combine: Operator<'_>) -> Outcome<Value> {
    const MAX_ELEMENTS: usize = 16;
    if set.len() > MAX_ELEMENTS {
        return Err(Cause::Unspecified("whether a fold over more than 16 elements depends on their order").at(expr));
    }
    let mut folds = BTreeSet::from([(0_u32, start)]);
    for _ in set {
        let mut longer = BTreeSet::new();
        for (used, so_far) in &folds {
            for (index, element) in set.iter().enumerate().filter(|(index, _)| used & (1 << index) == 0) {
                let held = machine.memory.held();
                match longer.insert((used | 1 << index, combine(&[so_far, element])?)) {
                    true => machine.hold(Some(2)).at(expr)?,
                    false => machine.memory.release_to(held),
                }
            }
        }
        folds = longer;
    }
    match folds.pop_first() {
        Some((_, result)) if folds.is_empty() => Ok(result),
        _ => Err(Cause::Unspecified("a fold over a set depends on the order of its elements").at(expr)),
    }
}
