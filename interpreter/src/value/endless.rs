//! Functions on infinite sets, such as `[n \in Int |-> 0]` with some results changed.

use tlafuzz_tla::syntax::{Binder, Expr, Kind, Op, Selector, Update};

use super::{Value, literal};

/// A function on `Nat`, `Int` or `STRING` that has one result for all but a few arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Endless {
    domain: Op,
    pub(super) usual: Value,
    /// The arguments that have another result, in order.
    pub(super) exceptions: Vec<(Value, Value)>,
}

impl Endless {
    /// The constant function on a set, if that is `Nat`, `Int` or `STRING`.
    pub(crate) fn constant(domain: Op, usual: Value) -> Option<Endless> {
        matches!(domain, Op::Nat | Op::Int | Op::Strings).then(|| Endless { domain, usual, exceptions: Vec::new() })
    }

    /// The result for an argument. The inner `None` is outside the domain, and the outer an argument of another kind.
    pub(crate) fn get(&self, argument: &Value) -> Option<Option<&Value>> {
        let is_inside = match (self.domain, argument) {
            (Op::Nat, Value::Int(number)) => *number >= 0,
            (Op::Int, Value::Int(_)) | (Op::Strings, Value::Str(_)) => true,
            // A model value without a type differs from every number and string, as in a test of membership.
            (_, Value::Model(_)) if argument.model_type().is_none() => false,
            _ => return None,
        };
        let exception = self.exceptions.iter().find(|(at, _)| at == argument);
        Some(is_inside.then(|| exception.map_or(&self.usual, |(_, result)| result)))
    }

    /// The function with another result for one argument of its domain.
    pub(crate) fn with(&self, argument: &Value, result: Value) -> Endless {
        let mut changed = self.clone();
        changed.exceptions.retain(|(at, _)| at != argument);
        changed.exceptions.extend((result != self.usual).then(|| (argument.clone(), result)));
        changed.exceptions.sort();
        changed
    }

    /// The function with each result changed in a way that keeps different ones apart.
    pub(crate) fn map(&self, change: impl Fn(&Value) -> Value) -> Endless {
        let exceptions = self.exceptions.iter().map(|(at, result)| (at.clone(), change(result))).collect();
        Endless { domain: self.domain, usual: change(&self.usual), exceptions }
    }

    pub(super) fn is_distinct_from(&self, other: &Endless) -> bool {
        let differs = |(at, _): &(Value, Value)| match (self.get(at), other.get(at)) {
            (Some(Some(left)), Some(Some(right))) => left.is_distinct_from(right),
            _ => false,
        };
        let has_other_numbers =
            [self.domain, other.domain] == [Op::Nat, Op::Int] || [self.domain, other.domain] == [Op::Int, Op::Nat];
        has_other_numbers
            || (self.domain == other.domain
                && (self.usual.is_distinct_from(&other.usual)
                    || self.exceptions.iter().chain(&other.exceptions).any(differs)))
    }

    pub(super) fn term(&self) -> Expr {
        // A function inside the result binds a name of its own.
        let name = format!("any{}", self.usual.measure().1).into();
        let constant = Expr::bind(Binder::Function, name, self.domain.of([]), literal(&self.usual, None));
        let update = |(at, result): &(Value, Value)| Update {
            path: vec![Selector::Index(literal(at, None))],
            value: literal(result, None),
        };
        match &self.exceptions[..] {
            [] => constant,
            exceptions => Kind::Except(constant.into(), exceptions.iter().map(update).collect()).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_value_is_outside_the_domain_unless_it_has_a_type() {
        let function = Endless::constant(Op::Nat, Value::Int(0)).unwrap();
        assert_eq!(function.get(&Value::Model("Nil".into())), Some(None));
        assert_eq!([Value::Bool(true), Value::Model("T_a".into())].map(|other| function.get(&other)), [None; 2]);
    }
}
