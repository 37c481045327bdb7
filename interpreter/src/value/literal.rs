//! Values and states written as terms.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Binder, Declaration, Expr, Kind, Op, Spec, Type, simplest};

use super::Value;

/// Writes a value as a term, with a model value as its name. The type decides whether a function is written as a
/// tuple, a record or a variant.
pub fn literal(value: &Value, ty: Option<&Type>) -> Expr {
    let part = |index: usize| ty.and_then(|ty| ty.parts().get(index).or(ty.parts().first()).copied());
    let pairs = match value {
        Value::Bool(value) => return Expr::bool(*value),
        Value::Int(value) => return Expr::int(*value),
        Value::Str(text) => return Expr::string(text.clone()),
        Value::Model(name) => return Expr::name(name.clone()),
        Value::Set(members) => return Op::Enumerate.of(members.iter().map(|member| literal(member, part(0)))),
        Value::Endless(function) => return function.term(),
        Value::Function(pairs) => pairs,
    };
    let results = pairs.iter().enumerate().map(|(index, (_, result))| literal(result, part(index)));
    let fields: Option<Vec<_>> = pairs.iter().map(|(key, _)| key.as_field().cloned()).collect();
    let is_function = matches!(ty, Some(Type::Function(..)));
    match fields {
        _ if let (Some(Type::Variant(row)), [(Value::Str(tag), payload)]) = (ty, &pairs[..]) => {
            Op::Variant.of([Expr::string(tag.clone()), literal(payload, row.get(tag))])
        }
        _ if !is_function && value.as_sequence().is_some() => Op::Tuple.of(results),
        Some(fields) if !is_function => Kind::Record(fields.into_iter().zip(results).collect()).into(),
        _ => {
            let part = |index| part(index).filter(|_| is_function);
            let mapping = |(a, b): &(Value, Value)| Op::MapsTo.of([literal(a, part(0)), literal(b, part(1))]);
            let empty = || {
                Expr::bind(
                    Binder::Function,
                    "none".into(),
                    Op::Enumerate.of([]),
                    part(1).map_or(Expr::int(0), |range| simplest(range, "some")),
                )
            };
            pairs.iter().map(mapping).reduce(|left, right| Op::Merge.of([left, right])).unwrap_or_else(empty)
        }
    }
}

/// Writes a state as one equation for each variable, such as `x = 1`, or `x' = 1` if primed.
pub fn equations(variables: &[&Declaration], state: &[Value], is_primed: bool) -> Vec<Expr> {
    let equation = |(declared, value): (&&Declaration, &Value)| {
        let (name, value) = (declared.param.name.clone(), literal(value, declared.annotation.as_ref()));
        if is_primed { Expr::assign(name, value) } else { Op::Eq.of([Expr::name(name), value]) }
    };
    variables.iter().zip(state).map(equation).collect_vec()
}

/// Declares each model value inside `values` as a constant of the root module, unless its name is taken there.
pub fn declare_model_values_in<'v>(spec: &mut Spec, values: impl IntoIterator<Item = &'v Value>) {
    let names = |value| literal(value, None).free_names().into_iter().cloned().collect_vec();
    spec.declare_model_values(values.into_iter().flat_map(names));
}
