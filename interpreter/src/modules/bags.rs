//! The operators of Bags. A bag is a function from elements to positive counts.

use std::collections::BTreeMap;

use itertools::Itertools;
use tlafuzz_tla::syntax::Op;

use super::{Answer, Machine, elements, function_of, integer, look_up, misapplied, pairs, undefined};
use crate::fault::Cause;
use crate::value::Value;

impl Machine<'_> {
    pub(crate) fn bags(&self, op: Op, operands: &[Value]) -> Answer {
        // Each of these operators goes through all of its operands.
        let weight = operands.iter().map(|operand| self.weigh(operand)).sum::<Answer<usize>>()?;
        match (op, operands) {
            (Op::EmptyBag, []) => Ok(Value::tuple([])),
            (Op::IsABag, [bag]) => {
                let counts: Vec<i64> = pairs(bag)?.iter().map(|(_, count)| integer(count)).try_collect()?;
                Ok(Value::Bool(counts.iter().all(|count| *count > 0)))
            }
            (Op::BagToSet, [bag]) => Ok(Value::set(counts(bag)?.into_iter().map(|(element, _)| element))),
            (Op::SetToBag, [set]) => self.bag(elements(set)?.iter().map(|element| (element.clone(), 1))),
            (Op::BagIn, [element, bag]) => Ok(Value::Bool(copies(element, bag)? > 0)),
            (Op::CopiesIn, [element, bag]) => Ok(Value::Int(copies(element, bag)?)),
            (Op::BagCardinality, [bag]) => {
                self.integer(counts(bag)?.iter().try_fold(0_i64, |sum, (_, count)| sum.checked_add(*count)))
            }
            (Op::BagAdd, bags) => self.sum(bags),
            (Op::BagUnion, [bags]) => self.sum(elements(bags)?),
            (Op::BagSubtract, [left, right]) => {
                let taken = counts(right)?.into_iter().map(|(element, count)| (element, -count));
                self.bag(counts(left)?.into_iter().chain(taken))
            }
            (Op::SubBagEq, [left, right]) => {
                let fits = counts(left)?.into_iter().map(|(element, count)| Ok(count <= copies(&element, right)?));
                Ok(Value::Bool(fits.collect::<Answer<Vec<_>>>()?.into_iter().all(|fits| fits)))
            }
            (Op::SubBag, [bag]) => {
                let counts = counts(bag)?;
                let bags = counts.iter().try_fold(1_usize, |all, (_, count)| all.checked_mul(*count as usize + 1));
                self.allow_width(bags)?;
                self.hold(bags.and_then(|bags| bags.checked_mul(weight / 2)))?;
                let choices = counts.iter().map(|(element, count)| (0..=*count).map(|kept| (element.clone(), kept)));
                let sub_bags = choices.multi_cartesian_product().map(|kept| self.bag(kept));
                Ok(Value::set(sub_bags.collect::<Answer<Vec<_>>>()?))
            }
            _ => misapplied(op),
        }
    }

    /// The bag with the sum of the counts given for each element.
    pub(crate) fn bag(&self, counts: impl IntoIterator<Item = (Value, i64)>) -> Answer {
        let mut sums = BTreeMap::<Value, i64>::new();
        for (element, count) in counts {
            let sum = sums.entry(element).or_default();
            *sum = sum.checked_add(count).ok_or(Cause::IntegerTooLarge)?;
        }
        self.allow_width(Some(sums.len()))?;
        let present = sums.into_iter().filter(|(_, sum)| *sum > 0);
        function_of(present.map(|(element, sum)| Ok((element, self.integer(Some(sum))?))).collect::<Answer<Vec<_>>>()?)
    }

    fn sum(&self, bags: &[Value]) -> Answer {
        self.bag(bags.iter().map(counts).flatten_ok().collect::<Answer<Vec<_>>>()?)
    }
}

pub(crate) fn counts(bag: &Value) -> Answer<Vec<(Value, i64)>> {
    let count = |(element, count): &(Value, Value)| match integer(count)? {
        count @ 1.. => Ok((element.clone(), count)),
        _ => undefined(format!("{bag} is used as a bag")),
    };
    pairs(bag)?.iter().map(count).collect()
}

fn copies(element: &Value, bag: &Value) -> Answer<i64> {
    Ok(match look_up(pairs(bag)?, element)? {
        Ok(index) => counts(bag)?[index].1,
        Err(_) => counts(bag).map(|_| 0)?,
    })
}
