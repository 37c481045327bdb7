//! The set operators that enumerate their operands or their result.

use itertools::Itertools;
use tlafuzz_tla::syntax::Op;

use super::{Answer, Machine, elements, misapplied, set_of};
use crate::value::Value;

impl Machine<'_> {
    pub(crate) fn sets(&self, op: Op, operands: &[Value]) -> Answer {
        match (op, operands) {
            (Op::Enumerate, members) => set_of(members.iter().cloned()),
            (Op::Cardinality, [set]) => Ok(Value::Int(elements(set)?.len() as i64)),
            (Op::Union, sets) => self.union(sets),
            (Op::BigUnion, [sets]) => self.union(elements(sets)?),
            (Op::Powerset, [set]) => {
                let (weight, set) = (self.weigh(set)?, elements(set)?);
                self.allow_width(u32::try_from(set.len()).ok().and_then(|size| 1_usize.checked_shl(size)))?;
                // Each element is in half of the subsets.
                self.hold((weight / 2 + 1).checked_mul(1 << set.len()))?;
                Ok(Value::set(set.iter().cloned().powerset().map(|subset| Value::Set(subset.into()))))
            }
            (Op::Product, sets) => self.record_set(&(1..).map(Value::Int).zip(sets.iter().cloned()).collect_vec()),
            (Op::FunctionSet, [domain, range]) => {
                elements(range)?;
                let ranges = elements(domain)?.iter().map(|argument| (argument.clone(), range.clone()));
                self.record_set(&ranges.collect_vec())
            }
            (Op::Permutations, [set]) => {
                let (weight, set) = (self.weigh(set)?, elements(set)?);
                let count = (1..=set.len()).try_fold(1_usize, usize::checked_mul);
                self.allow_width(count)?;
                self.hold(count.and_then(|count| count.checked_mul(2 * weight)))?;
                let orders = set.iter().cloned().permutations(set.len());
                Ok(Value::set(orders.map(|order| Value::function(set.iter().cloned().zip(order)))))
            }
            _ => misapplied(op),
        }
    }

    /// The set of all functions that map each given argument into the set that is paired with it.
    pub(crate) fn record_set(&self, sets: &[(Value, Value)]) -> Answer {
        let ranges: Vec<&[Value]> = sets.iter().map(|(_, set)| elements(set)).try_collect()?;
        if ranges.iter().any(|range| range.is_empty()) {
            return Ok(Value::set([]));
        }
        let count = ranges.iter().try_fold(1_usize, |count, range| count.checked_mul(range.len()));
        self.allow_width(count)?;
        self.spend(count.unwrap_or_default() * sets.len())?;
        for ((argument, set), range) in sets.iter().zip(&ranges) {
            let pair_weight = self.weigh(argument)? + self.weigh(set)? / range.len();
            self.hold(count.and_then(|count| count.checked_mul(pair_weight)))?;
        }
        let choices = ranges.into_iter().map(|range| range.iter().cloned()).multi_cartesian_product();
        Ok(Value::set(choices.map(|results| Value::function(sets.iter().map(|pair| pair.0.clone()).zip(results)))))
    }

    fn union(&self, sets: &[Value]) -> Answer {
        let members: Vec<&[Value]> = sets.iter().map(elements).try_collect()?;
        self.spend(members.iter().map(|set| set.len()).sum())?;
        sets.iter().try_for_each(|set| self.weigh(set).map(drop))?;
        let union = set_of(members.into_iter().flatten().cloned())?;
        self.allow_width(Some(elements(&union)?.len()))?;
        Ok(union)
    }
}
