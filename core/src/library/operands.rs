//! Random operands of a given type. They come from a universe of three atoms, so that those of one call meet.

use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_interpreter::{Value, literal};
use tlafuzz_tla::syntax::{Binder, Expr, Kind, Name, Op, Type};

/// The numbers at which a shift, a product or an index is likely to go wrong.
const EDGES: [i64; 20] =
    [-1, -1, -2, -7, 4, 5, 6, 8, 12, 13, 16, 30, 31, 32, 33, 64, 255, 65_536, (1 << 30) - 1, i32::MAX as i64];
const STRINGS: [&str; 3] = ["a", "b", "ab"];

/// Strings that a checker must escape or encode. The first differs from `"a"` only in its high byte.
pub(crate) const ODD_STRINGS: [&str; 7] = ["š", "é", "日本", "a\"b", "a\\b", "a\n\t", "%s"];

/// A type for a type variable.
pub(crate) fn element_type(rng: &mut Rng) -> Type {
    match rng.u8(..12) {
        0 | 1 => Type::Str,
        2 | 3 => Type::set(Type::Int),
        4 => Type::seq(Type::Int),
        5 => Type::Tuple([Type::Int, Type::Bool].into()),
        6 => Type::record([("a".into(), Type::Int)]),
        7 => Type::function(Type::Int, Type::Int),
        _ => Type::Int,
    }
}

/// The value of an operand. A number that stands alone is a count or an index, and so has a wider range.
pub(crate) fn operand(ty: &Type, rng: &mut Rng) -> Value {
    match ty {
        Type::Int if rng.u8(..4) == 0 => Value::Int(EDGES[rng.usize(..EDGES.len())]),
        Type::Int => Value::Int(rng.i64(0..=4)),
        // Two orders of a set's subsets may agree for up to three elements.
        Type::Set(element) if **element == Type::Int && rng.u8(..8) == 0 => {
            Value::set((1..=rng.i64(4..=5)).map(Value::Int))
        }
        Type::Str if rng.u8(..4) > 0 => {
            // An override may hand a string to a regular expression, as its pattern or as its replacement.
            let pieces = if rng.u8(..4) == 0 { &["a", "", ".", "$0"][..] } else { &["a", "b"] };
            Value::Str((0..rng.usize(1..=4)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>().into())
        }
        _ => value(ty, rng),
    }
}

fn value(ty: &Type, rng: &mut Rng) -> Value {
    let is_flat = ty.parts().iter().all(|part| part.parts().is_empty());
    let length = [0, 1, 2, 2, 3, 3, if is_flat { 4 } else { 2 }, if is_flat { 5 } else { 3 }][rng.usize(..8)];
    let members = |element: &Type, rng: &mut Rng| match universe(element).filter(|_| rng.u8(..3) == 0) {
        Some(all) => all,
        // Members that are nearly the same have parts in common, such as a prefix.
        None if !element.parts().is_empty() && rng.u8(..3) == 0 => {
            let base = value(element, rng);
            (0..length + 1).map(|_| near(&base, rng)).collect()
        }
        None => (0..length).map(|_| value(element, rng)).collect(),
    };
    match ty {
        Type::Bool => Value::Bool(rng.bool()),
        Type::Str if rng.u8(..16) == 0 => Value::Str(ODD_STRINGS[rng.usize(..ODD_STRINGS.len())].into()),
        Type::Str => Value::Str(STRINGS[rng.usize(..STRINGS.len())].into()),
        Type::Set(element) => Value::set(members(element, rng)),
        Type::Seq(item) => Value::tuple((0..length).map(|_| value(item, rng))),
        Type::Function(domain, range) => {
            Value::function(members(domain, rng).into_iter().map(|at| (at, value(range, rng))))
        }
        Type::Tuple(items) => Value::tuple(items.iter().map(|item| value(item, rng))),
        Type::Record(row) => {
            Value::function(row.entries.iter().map(|(name, field)| (Value::Str(name.clone()), value(field, rng))))
        }
        _ if rng.u8(..10) == 0 => Value::Int([0, 0, 4, 8, -1, -3][rng.usize(..6)]),
        _ => Value::Int(rng.i64(1..=3)),
    }
}

/// All the usual values of a type, if they are few.
fn universe(ty: &Type) -> Option<Vec<Value>> {
    match ty {
        Type::Int => Some((1..=3).map(Value::Int).collect()),
        Type::Str => Some(STRINGS.map(|text| Value::Str(text.into())).into()),
        Type::Tuple(items) if items.len() == 2 => {
            let pairs = universe(&items[0])?.into_iter().cartesian_product(universe(&items[1])?);
            Some(pairs.map(|(first, second)| Value::tuple([first, second])).collect())
        }
        _ => None,
    }
}

/// A value of the same kind that differs in one place, if it has a place to differ in.
pub(crate) fn near(value: &Value, rng: &mut Rng) -> Value {
    match value {
        Value::Bool(truth) => Value::Bool(!truth),
        Value::Int(number) => Value::Int(if *number > 0 && rng.bool() { number - 1 } else { number + 1 }),
        Value::Str(text) => Value::Str(format!("{text}a").into()),
        Value::Set(members) if !members.is_empty() => {
            let (mut members, at) = (members.to_vec(), rng.usize(..members.len()));
            let other = near(&members[at], rng);
            if rng.bool() {
                members.push(other)
            } else {
                drop(members.remove(at))
            }
            Value::set(members)
        }
        Value::Function(pairs) if !pairs.is_empty() => {
            let (mut pairs, at) = (pairs.to_vec(), rng.usize(..pairs.len()));
            pairs[at].1 = near(&pairs[at].1, rng);
            Value::function(pairs)
        }
        _ => value.clone(),
    }
}

/// A sequence of this type that has another as a part, at its start, at its end or between.
pub(crate) fn around(part: &Value, ty: &Type, rng: &mut Rng) -> Option<Value> {
    let Type::Seq(item) = ty else { return None };
    let [before, after] = [(); 2].map(|()| (0..rng.usize(..3)).map(|_| value(item, rng)).collect_vec());
    Some(Value::tuple(before.into_iter().chain(part.as_sequence()?.iter().map(|(_, item)| item.clone())).chain(after)))
}

/// A `LAMBDA` of a type. Some depend on the order of their operands, so that a fold in the wrong order shows.
pub(crate) fn lambda(operands: &[Type], result: &Type, fresh: &mut dyn FnMut() -> Name, rng: &mut Rng) -> Expr {
    let names: Vec<Name> = operands.iter().map(|_| fresh()).collect();
    let params = || names.iter().cloned().map(Expr::name).zip(operands);
    let constant = |ty: &Type, rng: &mut Rng| literal(&value(ty, rng), Some(ty));
    let mut bodies = Vec::new();
    for (param, ty) in params() {
        match (ty, result) {
            (_, Type::Bool) => bodies.extend([Op::Eq, Op::Neq].map(|op| op.of([param.clone(), constant(ty, rng)]))),
            (Type::Int, Type::Int) if operands.len() == 1 => bodies.push(Op::Mod.of([param.clone(), Expr::int(2)])),
            (Type::Set(element), _) if **element == *result && operands.len() == 1 => {
                let (picked, other) = (fresh(), fresh());
                let is_least = Op::LessEq.of([picked.clone(), other.clone()].map(Expr::name));
                let test = if *result == Type::Int {
                    Expr::bind(Binder::Forall, other, param.clone(), is_least)
                } else {
                    Expr::bool(true)
                };
                bodies.push(Expr::bind(Binder::Choose, picked, param.clone(), test));
            }
            _ => {}
        }
        bodies.extend((ty == result).then_some(param));
    }
    for ((left, left_type), (right, right_type)) in
        params().tuple_combinations().flat_map(|(a, b)| [(a.clone(), b.clone()), (b, a)])
    {
        let both = |op: Op| op.of([left.clone(), right.clone()]);
        match (left_type, right_type, result) {
            (Type::Int, Type::Int, Type::Bool) => bodies.extend([Op::Less, Op::Less, Op::LessEq].map(both)),
            (Type::Int, Type::Int, Type::Int) => bodies.extend([Op::Plus, Op::Plus, Op::Times, Op::Minus].map(both)),
            (Type::Set(_), ..) if [left_type, right_type] == [result; 2] => {
                bodies.extend([Op::Union, Op::Union, Op::SetMinus].map(both))
            }
            (Type::Seq(_), ..) if [left_type, right_type] == [result; 2] => bodies.extend([Op::Concat; 2].map(both)),
            (Type::Set(element), ..) if left_type == result && **element == *right_type => {
                bodies.extend(vec![Op::Union.of([left.clone(), Op::Enumerate.of([right.clone()])]); 3]);
            }
            (Type::Seq(item), ..) if left_type == result && **item == *right_type => {
                bodies.extend([Op::Append; 3].map(both))
            }
            _ => {}
        }
    }
    let body = rng.choice(bodies).filter(|_| rng.u8(..12) > 0).unwrap_or_else(|| match constant(result, rng) {
        // TLC takes an operator that ignores its parameters for a value, and one such call would end a whole batch.
        body if rng.u8(..12) == 0 => body,
        body => Op::If.of([Op::Eq.of([0, 0].map(|_| Expr::name(names[0].clone()))), body.clone(), body]),
    });
    Kind::Lambda(names, body.into()).into()
}
