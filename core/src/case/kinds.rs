//! Whether values of different kinds meet while a case is evaluated, which an untyped checker may refuse to compare.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tlafuzz_interpreter::{Model, Prediction, State, Value};
use tlafuzz_tla::syntax::{Category, Expr, Kind, NodeId, Op, Spec};

/// A model with more states than this is assumed to compare different kinds.
const MAX_STATES: usize = 300;

/// The most elements of a set to compare. They come from its two ends, since values sort by kind.
const MAX_ELEMENTS: usize = 64;

/// Whether evaluation may compare values of different kinds. The answer is yes wherever the values cannot be seen.
/// `counts_states` says whether the values of a variable in two states count as compared.
pub(super) fn may_meet(spec: &Spec, prediction: &Prediction, counts_states: bool) -> bool {
    let states: Vec<&State> = prediction.states().map(|(state, _)| state).collect();
    if states.len() > MAX_STATES || !spec.config.constraints.is_empty() || !spec.config.action_constraints.is_empty() {
        return true;
    }
    let states_clash = |(left, right): (&&State, &&State)| left.iter().zip(right.iter()).any(|(a, b)| clash(a, b));
    let are_states_mixed = states.iter().flat_map(|state| state.iter()).any(is_mixed)
        || (counts_states && states.iter().tuple_combinations().any(states_clash));
    let terms: FxHashMap<NodeId, &Expr> = spec.nodes().into_iter().map(|(_, term)| (term.id(), term)).collect();
    let mut latest: FxHashMap<NodeId, Value> = FxHashMap::default();
    are_states_mixed
        || Model::observe(spec, states.into_iter(), true, false).into_iter().any(|seen| {
            let operands = |term: &&Expr| term.children().iter().map(|child| latest.get(&child.id())).collect_vec();
            let compares = terms.get(&seen.node).is_some_and(|term| compares_kinds(term, &operands(term)));
            let is_emptied = terms.get(&seen.node).is_some_and(|term| hides_kind(term, &operands(term), &seen.value));
            let is_met = compares || is_emptied || is_mixed(&seen.value);
            latest.insert(seen.node, seen.value);
            is_met
        })
}

/// Whether a term may compare values of different kinds. In doubt, as for any operator of Bags, the answer is yes.
/// An operand is `None` if it was never computed in full, as a set that is only tested or a function only applied.
fn compares_kinds(term: &Expr, operands: &[Option<&Value>]) -> bool {
    let is_of_integers = |set: &Expr| matches!(set.operator(), Some(Op::Range | Op::Nat | Op::Int));
    match (&term.kind, operands) {
        (Kind::Op(Op::In | Op::NotIn, _), [Some(element), Some(Value::Set(members))]) => {
            sample(members).any(|member| clash(element, member))
        }
        (Kind::Op(Op::In | Op::NotIn, terms), [Some(Value::Int(_)), None]) => !is_of_integers(&terms[1]),
        (Kind::Op(Op::Eq | Op::Neq | Op::SubsetEq | Op::Intersect | Op::SetMinus, _), [Some(left), Some(right)]) => {
            clash(left, right)
        }
        (Kind::Op(Op::In | Op::NotIn | Op::SubsetEq | Op::Intersect | Op::SetMinus, _), _) => true,
        (Kind::Op(op, _), _) => op.category() == Category::Bags,
        // The index need not be in the domain, nor of its kind.
        (Kind::Except(..), _) => operands.iter().any(|operand| matches!(operand, Some(Value::Model(_)))),
        _ => false,
    }
}

/// Whether a set is empty though the set that it is taken from is not. A checker that leaves it unevaluated compares a
/// would-be member with the elements of that other set, whose kind the value does not show.
fn hides_kind(term: &Expr, operands: &[Option<&Value>], value: &Value) -> bool {
    let is_empty = |value: &Value| matches!(value, Value::Set(members) if members.is_empty());
    matches!(term.operator(), Some(Op::SetMinus | Op::Intersect | Op::Filter))
        && is_empty(value)
        && !operands[0].is_some_and(is_empty)
}

fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> + Clone {
    let skipped = items.len().saturating_sub(MAX_ELEMENTS);
    items[..(items.len() - skipped) / 2].iter().chain(&items[(items.len() + skipped) / 2..])
}

/// Whether a set in the value, or a function's domain, holds values that clash.
fn is_mixed(value: &Value) -> bool {
    match value {
        Value::Set(members) => {
            sample(members).tuple_combinations().any(|(a, b)| clash(a, b)) || members.iter().any(is_mixed)
        }
        Value::Function(pairs) => {
            sample(pairs).tuple_combinations().any(|(a, b)| clash(&a.0, &b.0))
                || pairs.iter().any(|(argument, result)| is_mixed(argument) || is_mixed(result))
        }
        _ => false,
    }
}

/// Whether comparing two values may come to parts of different kinds. A model value compares with anything.
fn clash(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Model(_), _) | (_, Value::Model(_)) => false,
        (Value::Set(left), Value::Set(right)) => {
            sample(left).cartesian_product(sample(right)).any(|(a, b)| clash(a, b))
        }
        (Value::Function(left), Value::Function(right)) => {
            // Functions with different domains differ whatever their results are.
            let has_one_domain = left.iter().map(|pair| &pair.0).eq(right.iter().map(|pair| &pair.0));
            let mut pairs = sample(left).cartesian_product(sample(right));
            pairs.any(|(a, b)| clash(&a.0, &b.0) || (has_one_domain && a.0 == b.0 && clash(&a.1, &b.1)))
        }
        _ => std::mem::discriminant(left) != std::mem::discriminant(right),
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_interpreter::Need;

    use crate::case::Case;

    fn compares_kinds(definitions: &str) -> bool {
        let text = format!("---- MODULE M ---- EXTENDS Naturals VARIABLE x Next == UNCHANGED x {definitions} ====");
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        assert!(case.needs(Need::MixedKinds, None), "{definitions}");
        case.needs(Need::ComparedKinds, case.predict().ok().as_ref())
    }

    #[test]
    fn only_values_that_meet_count() {
        for apart in [
            r#"Unused == {1, "a"}  Init == x = 1"#,
            r#"Init == x = IF TRUE THEN 1 ELSE "a""#,
            r#"Init == x = ([a |-> 1] = [b |-> "b"])"#,
            r#"Init == x = {[k \in {2} |-> 1], <<"a">>}"#,
        ] {
            assert!(!compares_kinds(apart), "{apart}");
        }
        for met in [
            r#"Init == x = {1, "a"}"#,
            r#"Init == x = 1 \/ x = "a""#,
            r#"Init == x = (<<1, 1>> = <<"a", 2>>)"#,
            r#"Init == x = ([a |-> 1] = <<1, 2>>)"#,
            r#"Init == x = {"a"} \ ({0} \ {0})"#,
        ] {
            assert!(compares_kinds(met), "{met}");
        }
    }
}
