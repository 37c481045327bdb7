//! Makes two sets from nested constructors, such as `(SUBSET S) \X T`, and a term that relates them.
//!
//! A checker compares such sets part by part without listing them, with a rule for each pair of constructors.

use fastrand::Rng;
use tlafuzz_interpreter::Value;
use tlafuzz_tla::syntax::{Binder, Expr, Kind, Name, Op, Type};

use crate::library::representation::Writer;

/// The type of a member of a constructed set, with at most `depth` constructors below the first.
pub(super) fn member_type(depth: usize, rng: &mut Rng) -> Type {
    let mut part = || if depth > 0 && rng.bool() { member_type(depth - 1, rng) } else { Type::Int };
    let [first, second] = [part(), part()];
    match rng.u8(..7) {
        0 | 1 => Type::Tuple([first, second].into()),
        2 | 3 => Type::record([("a".into(), first), ("b".into(), second)]),
        4 | 5 => Type::function(Type::Int, second),
        _ => Type::set(first),
    }
}

/// Two sets of members of this type. Their parts are mostly equal, but are written in different ways.
pub(super) fn pair(member: &Type, writer: &mut Writer) -> [Expr; 2] {
    let of_two = |op: Op, [first, second]: [[Expr; 2]; 2]| {
        [0, 1].map(|at| op.of([&first, &second].map(|sets| sets[at].clone())))
    };
    let sets = match member {
        Type::Tuple(items) => of_two(Op::Product, [0, 1].map(|at| pair(&items[at], writer))),
        Type::Function(domain, range) => of_two(Op::FunctionSet, [domain, range].map(|ty| pair(ty, writer))),
        Type::Set(element) => pair(element, writer).map(|set| Op::Powerset.of([set])),
        Type::Record(row) => {
            let fields: Vec<(&Name, [Expr; 2])> =
                row.entries.iter().map(|(name, ty)| (name, pair(ty, writer))).collect();
            [0, 1].map(|at| {
                let mut fields: Vec<_> =
                    fields.iter().map(|(name, sets)| ((*name).clone(), sets[at].clone())).collect();
                writer.rng.shuffle(&mut fields);
                Kind::RecordSet(fields).into()
            })
        }
        _ => {
            let first = numbers(&mut writer.rng);
            let second = if writer.rng.u8(..4) == 0 { numbers(&mut writer.rng) } else { first.clone() };
            return [first, second].map(|set| writer.term(&set, 1));
        }
    };
    sets.map(|set| disguised(set, writer))
}

fn numbers(rng: &mut Rng) -> Value {
    let members: [&[i64]; 8] = [&[], &[1], &[1], &[2], &[1, 2], &[1, 2], &[0, 2], &[2, 3]];
    Value::set(members[rng.usize(..members.len())].iter().copied().map(Value::Int))
}

/// The set as it is, or now and then the same set in another class of a checker, or an empty one.
fn disguised(set: Expr, writer: &mut Writer) -> Expr {
    match writer.rng.u8(..24) {
        0 => Op::Union.of([set.clone(), set]),
        1 => Op::Intersect.of([set.clone(), set]),
        2 => Op::SetMinus.of([set.clone(), set]),
        3 => Op::SetMinus.of([set, Op::Enumerate.of([])]),
        4 => Op::BigUnion.of([Op::Enumerate.of([set])]),
        5 => Expr::bind(Binder::Filter, writer.fresh(), set, Expr::bool(writer.rng.u8(..4) > 0)),
        _ => set,
    }
}

/// A test of two sets of one type.
pub(super) fn relating([left, right]: [Expr; 2], writer: &mut Writer) -> Expr {
    let both = |op: Op| op.of([left.clone(), right.clone()]);
    let size = |set: &Expr| Op::Cardinality.of([set.clone()]);
    match writer.rng.u8(..9) {
        0 | 1 => both(Op::Eq),
        2 => both(Op::SubsetEq),
        3 => Op::Eq.of([size(&both(Op::Enumerate)), Expr::int(1)]),
        4 => Op::In.of([left, Op::Enumerate.of([right])]),
        5 => Op::In.of([left, Op::Powerset.of([right])]),
        6 => Op::Eq.of([size(&both([Op::Union, Op::Intersect, Op::SetMinus][writer.rng.usize(..3)])), size(&left)]),
        7 => Op::And.of([Op::IsFiniteSet.of([right.clone()]), Op::Eq.of([&left, &right].map(size)), both(Op::Eq)]),
        _ => {
            let member = writer.fresh();
            Expr::bind(Binder::Forall, member.clone(), left, Op::In.of([Expr::name(member), right]))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::Trial;

    #[test]
    fn products_of_powersets_are_compared_and_come_out_both_ways() {
        let (mut trial, mut answers) = (Trial::new(&[], Vec::new()), Vec::new());
        let member = Type::Tuple([Type::set(Type::Int), Type::Int].into());
        assert!((0..1_000).any(|seed| member_type(1, &mut Rng::with_seed(seed)) == member));
        for seed in 0..300 {
            let writer = &mut Writer::new(seed);
            let term = relating(pair(&member, writer), writer);
            let has_powerset = |set: &Expr| {
                set.operands_of(Op::Product)
                    .is_some_and(|sets| sets.iter().any(|set| set.operator() == Some(Op::Powerset)))
            };
            if term.operands_of(Op::Eq).is_some_and(|sets| sets.iter().all(has_powerset)) {
                answers.extend(trial.values(&term, false).into_iter().flatten());
            }
        }
        assert!([true, false].iter().all(|answer| answers.contains(&Value::Bool(*answer))), "{answers:?}");
    }
}
