//! The permutations of model values under which states count as one.

use std::collections::{BTreeMap, BTreeSet};

use crate::fault::{Answer, Cause, undefined};
use crate::operand::{elements, pairs};
use crate::value::Value;

const MAX_PERMUTATIONS: usize = 50_000;

/// Maps model values to their images. One that is not listed stays as it is.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Permutation(BTreeMap<Value, Value>);

impl Permutation {
    /// The group that a set of permutations generates, including the identity.
    pub(super) fn group(generators: &Value) -> Answer<Vec<Permutation>> {
        let generators = elements(generators)?.iter().map(Permutation::new).collect::<Answer<Vec<_>>>()?;
        let mut group = BTreeSet::from([Permutation::default()]);
        let mut pending = vec![Permutation::default()];
        while let Some(known) = pending.pop() {
            for composed in generators.iter().map(|generator| known.then(generator)) {
                if group.insert(composed.clone()) {
                    pending.push(composed);
                }
            }
            if group.len() > MAX_PERMUTATIONS {
                return Err(Cause::TooWide);
            }
        }
        Ok(group.into_iter().collect())
    }

    fn new(function: &Value) -> Answer<Permutation> {
        let pairs = pairs(function)?;
        let is_onto =
            Value::set(pairs.iter().map(|pair| pair.0.clone())) == Value::set(pairs.iter().map(|pair| pair.1.clone()));
        match is_onto && pairs.iter().all(|pair| matches!(pair.0, Value::Model(_))) {
            true => Ok(Permutation(pairs.iter().cloned().collect())),
            false => undefined(format!("SYMMETRY holds {function}, which is no permutation of model values")),
        }
    }

    fn then(&self, second: &Permutation) -> Permutation {
        let images = self.0.keys().chain(second.0.keys()).map(|from| (from.clone(), second.apply(&self.apply(from))));
        Permutation(images.filter(|(from, to)| from != to).collect())
    }

    pub(super) fn apply(&self, value: &Value) -> Value {
        match value {
            Value::Model(_) => self.0.get(value).unwrap_or(value).clone(),
            Value::Set(members) => Value::set(members.iter().map(|member| self.apply(member))),
            Value::Endless(function) => Value::Endless(function.map(|result| self.apply(result)).into()),
            Value::Function(pairs) => Value::function(pairs.iter().map(|(a, b)| (self.apply(a), self.apply(b)))),
            _ => value.clone(),
        }
    }
}
