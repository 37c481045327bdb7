//! Reads a value as an operand of the expected kind, or says why that is undefined.

use crate::fault::{Answer, Cause, undefined};
use crate::value::Value;

pub(crate) fn not_a<T>(kind: &str, value: &Value) -> Answer<T> {
    undefined(format!("{value} is used as {kind}"))
}

pub(crate) fn boolean(value: &Value) -> Answer<bool> {
    if let Value::Bool(value) = value { Ok(*value) } else { not_a("a Boolean", value) }
}

pub(crate) fn integer(value: &Value) -> Answer<i64> {
    if let Value::Int(value) = value { Ok(*value) } else { not_a("an integer", value) }
}

pub(crate) fn elements(value: &Value) -> Answer<&[Value]> {
    if let Value::Set(elements) = value { Ok(elements) } else { not_a("a set", value) }
}

pub(crate) fn pairs(value: &Value) -> Answer<&[(Value, Value)]> {
    match value {
        Value::Function(pairs) => Ok(pairs),
        Value::Endless(_) => Err(Cause::Infinite),
        _ => not_a("a function", value),
    }
}

pub(crate) fn items(value: &Value) -> Answer<impl DoubleEndedIterator<Item = Value> + ExactSizeIterator> {
    let pairs = value.as_sequence().map_or_else(|| not_a("a sequence", value), Ok)?;
    Ok(pairs.iter().map(|(_, item)| item.clone()))
}

pub(crate) fn equal(left: &Value, right: &Value) -> Answer<bool> {
    match left == right {
        false if !left.is_distinct_from(right) => undefined(format!("whether {left} = {right}")),
        is_equal => Ok(is_equal),
    }
}

/// A binary search that fails on an undefined comparison. Values sort by kind first, so it is enough to compare
/// with the neighbours and the two ends.
fn search<T>(sorted: &[T], key: impl Fn(&T) -> &Value, wanted: &Value) -> Answer<Result<usize, usize>> {
    let found = sorted.binary_search_by(|candidate| key(candidate).cmp(wanted));
    if let Err(gap) = found {
        for index in [0, gap.wrapping_sub(1), gap, sorted.len().wrapping_sub(1)] {
            sorted.get(index).map(|near| equal(wanted, key(near))).transpose()?;
        }
    }
    Ok(found)
}

pub(crate) fn is_element(value: &Value, set: &[Value]) -> Answer<bool> {
    Ok(search(set, |element| element, value)?.is_ok())
}

pub(crate) fn look_up(pairs: &[(Value, Value)], argument: &Value) -> Answer<Result<usize, usize>> {
    search(pairs, |pair| &pair.0, argument)
}

/// Builds a set. Fails if TLA+ does not say which of its elements are equal.
pub(crate) fn set_of(members: impl IntoIterator<Item = Value>) -> Answer {
    let set = Value::set(members);
    elements(&set)?.windows(2).try_for_each(|near| equal(&near[0], &near[1]).map(drop))?;
    Ok(set)
}

pub(crate) fn function_of(mappings: impl IntoIterator<Item = (Value, Value)>) -> Answer {
    let function = Value::function(mappings);
    pairs(&function)?.windows(2).try_for_each(|near| equal(&near[0].0, &near[1].0).map(drop))?;
    Ok(function)
}
