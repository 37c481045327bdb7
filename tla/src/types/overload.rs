//! Resolves the overloaded forms, whose meaning depends on a type that may not be known yet.

use super::unify::Solution;
use crate::syntax::{Expr, Kind, Row, Type};

pub(super) enum Overload<'a> {
    /// `<<a, b>>` is a tuple or a sequence.
    Tuple { whole: Type, items: Vec<Type> },
    /// `f[x]` applies a function or a sequence, or with a literal index a tuple or a record.
    Apply { whole: Type, index: &'a Expr, index_type: Type, result: Type },
    /// `DOMAIN f` takes a function, a sequence, a tuple or a record.
    Domain { whole: Type, element: Type },
}

impl Overload<'_> {
    /// The type whose kind decides the meaning.
    pub(super) fn subject(&self) -> &Type {
        match self {
            Overload::Tuple { whole, .. } | Overload::Apply { whole, .. } | Overload::Domain { whole, .. } => whole,
        }
    }

    pub(super) fn types(&self) -> Vec<&Type> {
        match self {
            Overload::Tuple { whole, items } => items.iter().chain([whole]).collect(),
            Overload::Apply { whole, index_type, result, .. } => vec![whole, index_type, result],
            Overload::Domain { whole, element } => vec![whole, element],
        }
    }

    /// Whether the form fits its subject's type, or `None` while that is unknown.
    pub(super) fn solve(&self, solution: &mut Solution) -> Option<bool> {
        let subject = solution.resolve(self.subject());
        if matches!(subject, Type::Variable(_)) {
            return None;
        }
        Some(match (self, &subject) {
            (Overload::Tuple { items, .. }, Type::Seq(element)) => {
                items.iter().all(|item| solution.unify(item, element))
            }
            (Overload::Tuple { items, .. }, _) => solution.unify(&subject, &Type::Tuple(items.as_slice().into())),
            (Overload::Apply { index, index_type, result, .. }, _) => match (&subject, &index.kind) {
                (Type::Function(domain, range), _) => {
                    solution.unify(domain, index_type) && solution.unify(range, result)
                }
                (Type::Seq(element), _) => solution.unify(&Type::Int, index_type) && solution.unify(element, result),
                (Type::Tuple(items), Kind::Int(position @ 1..)) => {
                    items.get(*position as usize - 1).is_some_and(|item| solution.unify(item, result))
                }
                (Type::Record(_), Kind::Str(field)) => {
                    let rest = Some(solution.fresh_variable());
                    solution.unify(&subject, &Type::Record(Row::new([(field.clone(), result.clone())], rest)))
                }
                _ => false,
            },
            (Overload::Domain { element, .. }, Type::Function(domain, _)) => solution.unify(domain, element),
            (Overload::Domain { element, .. }, Type::Seq(_) | Type::Tuple(_)) => solution.unify(&Type::Int, element),
            (Overload::Domain { element, .. }, Type::Record(_)) => solution.unify(&Type::Str, element),
            (Overload::Domain { .. }, _) => false,
        })
    }

    /// The likeliest type for the subject, given the other forms that wait on it.
    pub(super) fn guess(&self, siblings: &[&Overload<'_>], solution: &mut Solution) -> Type {
        match self {
            Overload::Tuple { items, .. } => {
                let needs_sequence = siblings.iter().any(|sibling| match sibling {
                    Overload::Tuple { items: others, .. } => others.len() != items.len(),
                    Overload::Apply { index, .. } => {
                        !matches!(index.kind, Kind::Int(position) if (1..=items.len() as i64).contains(&position))
                    }
                    Overload::Domain { .. } => false,
                });
                match needs_sequence || items.is_empty() {
                    true => Type::seq(solution.fresh()),
                    false => Type::Tuple(items.as_slice().into()),
                }
            }
            Overload::Apply { .. } | Overload::Domain { .. } => Type::function(solution.fresh(), solution.fresh()),
        }
    }
}
