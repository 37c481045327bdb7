//! Apalache's variants and conversions. A variant is the function from its one tag to its payload.

use itertools::Itertools;
use tlafuzz_tla::syntax::Op;

use super::{Answer, Machine, elements, function_of, integer, items, look_up, misapplied, pairs, set_of, undefined};
use crate::fault::Cause;
use crate::operand::not_a;
use crate::value::Value;

impl Machine<'_> {
    pub(crate) fn variants(&self, op: Op, operands: &[Value]) -> Answer {
        match (op, operands) {
            (Op::Unit, []) => Ok(Value::Str("U_OF_UNIT".into())),
            (Op::Variant, [tag @ Value::Str(_), payload]) => Ok(Value::function([(tag.clone(), payload.clone())])),
            (Op::VariantTag, [variant]) => Ok(parts(variant)?.0.clone()),
            (Op::VariantGetOr, [tag, variant, default]) => Ok(payload(tag, variant)?.unwrap_or(default).clone()),
            (Op::VariantGet, [tag, variant]) => {
                payload(tag, variant)?.cloned().map_or_else(|| undefined(format!("{variant} is not tagged {tag}")), Ok)
            }
            (Op::VariantFilter, [tag, variants]) => {
                let payloads: Vec<_> = elements(variants)?.iter().map(|variant| payload(tag, variant)).try_collect()?;
                set_of(payloads.into_iter().flatten().cloned())
            }
            (Op::Expand, [set]) => elements(set).map(|_| set.clone()),
            (Op::SetAsFun, [relation]) => {
                let mapping = |pair| items(pair)?.collect_tuple().map_or_else(|| not_a("a pair", pair), Ok);
                let function = function_of(elements(relation)?.iter().map(mapping).collect::<Answer<Vec<_>>>()?)?;
                match pairs(&function)?.len() == elements(relation)?.len() {
                    true => Ok(function),
                    false => Err(Cause::Unspecified("SetAsFun of two pairs with one argument")),
                }
            }
            (Op::FunAsSeq, [function, length, capacity]) => {
                let (mappings, length, capacity) = (pairs(function)?, integer(length)?, integer(capacity)?);
                let item = |index| match look_up(mappings, &Value::Int(index))? {
                    Ok(found) if length <= capacity => Ok(mappings[found].1.clone()),
                    _ => {
                        undefined("FunAsSeq of a function that lacks an index up to the capacity, or past the capacity")
                    }
                };
                let all: Vec<Value> = (1..=capacity.max(length)).map(item).try_collect()?;
                Ok(Value::tuple(all.into_iter().take(length.max(0) as usize)))
            }
            _ => misapplied(op),
        }
    }
}

fn parts(variant: &Value) -> Answer<&(Value, Value)> {
    match pairs(variant)? {
        [only @ (Value::Str(_), _)] => Ok(only),
        _ => not_a("a variant", variant),
    }
}

fn payload<'v>(tag: &Value, variant: &'v Value) -> Answer<Option<&'v Value>> {
    parts(variant).map(|(found, payload)| (found == tag).then_some(payload))
}
