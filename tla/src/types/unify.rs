//! Unification of types, with rows.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::syntax::{Row, Type};

// Definitions that each use the previous one twice have types of exponential size. These constants limit the parts
// of one type, its depth, and the parts of all the copies that an inference makes.
const MAX_PARTS: usize = 100_000;
const MAX_DEPTH: usize = 400;
const MAX_COPIED: usize = 20_000_000;

/// What is known so far about each type variable.
#[derive(Default)]
pub(super) struct Solution {
    bindings: Vec<Option<Type>>,
    copied: Cell<usize>,
}

impl Solution {
    pub(super) fn fresh_variable(&mut self) -> u32 {
        self.bindings.push(None);
        self.bindings.len() as u32 - 1
    }

    pub(super) fn fresh(&mut self) -> Type {
        Type::Variable(self.fresh_variable())
    }

    /// A copy of a type with new variables in place of those that `is_generic` picks.
    pub(super) fn instantiate(&mut self, generic: &Type, is_generic: impl Fn(u32) -> bool) -> Type {
        if !self.may_copy(generic, false) {
            return Type::Bool;
        }
        let mut renamed = FxHashMap::default();
        generic.substitute(&mut |variable| match is_generic(variable) {
            true => renamed.entry(variable).or_insert_with(|| self.fresh()).clone(),
            false => Type::Variable(variable),
        })
    }

    /// A type with all that is known filled in.
    pub(super) fn resolve(&self, partial: &Type) -> Type {
        if self.may_copy(partial, true) { self.filled_in(partial) } else { Type::Bool }
    }

    /// Whether a type was too large. From then on all types are placeholders, and the inference has no result.
    pub(super) fn has_given_up(&self) -> bool {
        self.copied.get() > MAX_COPIED
    }

    /// Charges a copy of a type to the budget, and returns whether it fits.
    fn may_copy(&self, partial: &Type, is_filled_in: bool) -> bool {
        let (bindings, mut parts) = (if is_filled_in { &self.bindings[..] } else { &[] }, 0);
        let fits = !self.has_given_up() && count_parts(partial, bindings, 0, &mut parts).is_some();
        self.copied.set(if fits { self.copied.get() + parts } else { usize::MAX });
        !self.has_given_up()
    }

    fn filled_in(&self, partial: &Type) -> Type {
        partial.substitute(&mut |variable| match &self.bindings[variable as usize] {
            Some(bound) => self.filled_in(bound),
            None => Type::Variable(variable),
        })
    }

    /// Makes two types equal, or returns false.
    pub(super) fn unify(&mut self, left: &Type, right: &Type) -> bool {
        match (&self.resolve(left), &self.resolve(right)) {
            (left, right) if left == right => true,
            (Type::Variable(variable), other) | (other, Type::Variable(variable)) => self.bind(*variable, other),
            (Type::Record(left), Type::Record(right)) | (Type::Variant(left), Type::Variant(right)) => {
                self.unify_rows(left, right)
            }
            (left, right) => {
                let (left_parts, right_parts) = (left.parts(), right.parts());
                std::mem::discriminant(left) == std::mem::discriminant(right)
                    && !left_parts.is_empty()
                    && left_parts.len() == right_parts.len()
                    && left_parts.into_iter().zip(right_parts).all(|(left, right)| self.unify(left, right))
            }
        }
    }

    fn bind(&mut self, variable: u32, to: &Type) -> bool {
        let is_finite = !to.variables().contains(&variable);
        if is_finite {
            self.bindings[variable as usize] = Some(to.clone());
        }
        is_finite
    }

    fn unify_rows(&mut self, left: &Row, right: &Row) -> bool {
        let rest = left.rest.and(right.rest).map(|_| self.fresh_variable());
        let mut complete = |row: &Row, from: &Row| {
            let missing = Row::new(from.entries.iter().filter(|(name, _)| row.get(name).is_none()).cloned(), rest);
            match row.rest {
                Some(variable) if row.rest != from.rest => {
                    self.unify(&Type::Variable(variable), &Type::Record(missing))
                }
                _ => missing.entries.is_empty(),
            }
        };
        complete(left, right)
            && complete(right, left)
            && left.entries.iter().all(|(name, entry)| right.get(name).is_none_or(|other| self.unify(entry, other)))
    }
}

/// Counts the parts of a type with some variables filled in, and stops as soon as there are too many.
fn count_parts<'t>(mut partial: &'t Type, bindings: &'t [Option<Type>], depth: usize, parts: &mut usize) -> Option<()> {
    let binding = |variable: u32| bindings.get(variable as usize)?.as_ref();
    while let Type::Variable(variable) = partial
        && let Some(bound) = binding(*variable)
    {
        partial = bound;
    }
    *parts += 1;
    (*parts <= MAX_PARTS && depth <= MAX_DEPTH).then_some(())?;
    let mut count = |part: &Type| count_parts(part, bindings, depth + 1, parts);
    match partial {
        Type::Bool | Type::Int | Type::Str | Type::Named(_) | Type::Variable(_) => Some(()),
        Type::Set(element) | Type::Seq(element) => count(element),
        Type::Function(domain, range) => count(domain).and_then(|()| count(range)),
        Type::Tuple(items) => items.iter().try_for_each(count),
        Type::Operator(operands, result) => operands.iter().chain([&**result]).try_for_each(count),
        Type::Record(row) | Type::Variant(row) => {
            let rest = row.rest.and_then(binding);
            row.entries.iter().map(|(_, entry)| entry).chain(rest).try_for_each(count)
        }
    }
}
