//! Writes a value as one of the many terms that have it. A checker keeps each form in a class of its own.

use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_interpreter::{Value, literal};
use tlafuzz_tla::syntax::{Binder, Expr, Kind, Name, Op, Selector, Update};

use super::operands::near;

/// Writes values. Every name that it binds is new.
pub(crate) struct Writer {
    pub(crate) rng: Rng,
    names: usize,
}

/// The bounds of an interval that has just these members.
fn interval_of(members: &[Value]) -> Option<[i64; 2]> {
    match (members.first()?, members.last()?) {
        (Value::Int(low), Value::Int(high)) if high - low + 1 == members.len() as i64 => Some([*low, *high]),
        _ => None,
    }
}

/// The set of each argument's results, if the members are all the functions that those sets allow.
fn factors_of(members: &[Value]) -> Option<Vec<(Value, Value)>> {
    let all = members.iter().map(|member| if let Value::Function(pairs) = member { Some(pairs) } else { None });
    let all: Vec<_> = all.collect::<Option<_>>()?;
    let has_one_domain = all.iter().map(|pairs| pairs.iter().map(|pair| &pair.0).collect_vec()).all_equal();
    let first = all.first().filter(|_| has_one_domain)?;
    let results = |index: usize| all.iter().map(move |pairs| pairs[index].1.clone());
    let count = (0..first.len()).try_fold(1_usize, |count, index| count.checked_mul(results(index).unique().count()));
    let factors = first.iter().enumerate().map(|(index, pair)| (pair.0.clone(), Value::set(results(index))));
    (count == Some(members.len())).then(|| factors.collect())
}

impl Writer {
    pub(crate) fn new(seed: u64) -> Writer {
        Writer { rng: Rng::with_seed(seed), names: 0 }
    }

    pub(crate) fn fresh(&mut self) -> Name {
        self.names += 1;
        smol_str::format_smolstr!("y{}_", self.names)
    }

    /// A term with this value, in which at most `depth` levels are more than written out.
    pub(crate) fn term(&mut self, value: &Value, depth: usize) -> Expr {
        match value {
            Value::Set(members) => self.set(members, depth),
            Value::Function(pairs) => self.function(value, pairs, depth),
            _ => literal(value, None),
        }
    }

    fn part(&mut self, value: &Value, depth: usize) -> Expr {
        let depth = if self.rng.bool() { depth.saturating_sub(1) } else { 0 };
        self.term(value, depth)
    }

    fn set(&mut self, members: &[Value], depth: usize) -> Expr {
        let less = depth.saturating_sub(1);
        let (front, back) = members.split_at(self.rng.usize(..=members.len()));
        match if depth == 0 { 0 } else { self.rng.u8(..18) } {
            1..=4 | 15.. if let Some(lazy) = self.lazy_set(members, less) => lazy,
            5 => Op::Union.of([self.operand(back, less), self.operand(front, less)]),
            6 => Op::BigUnion.of([Op::Enumerate.of([self.set(back, less), self.set(members, 0)])]),
            7 | 8
                if let Some(stranger) = members
                    .first()
                    .map(|first| near(first, &mut self.rng))
                    .filter(|other| !members.contains(other)) =>
            {
                let larger =
                    self.operand(&members.iter().cloned().chain([stranger.clone()]).sorted().collect_vec(), less);
                match self.rng.bool() {
                    true => Op::SetMinus.of([larger, self.set(&[stranger], 0)]),
                    false => Op::Intersect.of([larger, self.operand(members, less)]),
                }
            }
            9 => Expr::bind(Binder::Filter, self.fresh(), self.operand(members, less), Expr::bool(true)),
            10 => {
                let name = self.fresh();
                Expr::bind(Binder::Map, name.clone(), self.set(members, less), Expr::name(name))
            }
            11 => Op::Domain.of([Expr::bind(Binder::Function, self.fresh(), self.set(members, less), Expr::int(0))]),
            12 => self.operand(members, less),
            _ => {
                // A checker sorts a set, and drops its repeats, only when it has to.
                let repeat = members.first().filter(|_| self.rng.u8(..4) == 0);
                let mut items = members.iter().chain(repeat).map(|member| self.part(member, depth)).collect_vec();
                self.rng.shuffle(&mut items);
                Op::Enumerate.of(items)
            }
        }
    }

    /// A set, often as `UNION SUBSET S`. TLC leaves an operation on sets for later only if an operand is not listed.
    fn operand(&mut self, members: &[Value], depth: usize) -> Expr {
        let set = self.set(members, depth);
        if members.len() <= 3 && self.rng.bool() { Op::BigUnion.of([Op::Powerset.of([set])]) } else { set }
    }

    /// An interval, a powerset, a product, or a set of records or functions, if the members make one.
    fn lazy_set(&mut self, members: &[Value], depth: usize) -> Option<Expr> {
        if members.is_empty() {
            return Some(Op::Range.of([[3, 1], [0, -1]].get(self.rng.usize(..16)).unwrap_or(&[1, 0]).map(Expr::int)));
        } else if let Some(bounds) = interval_of(members).filter(|[_, high]| *high < i32::MAX.into()) {
            return Some(Op::Range.of(bounds.map(Expr::int)));
        }
        let sets = members.iter().map(|member| if let Value::Set(inner) = member { Some(inner) } else { None });
        if let Some(sets) = sets.collect::<Option<Vec<_>>>() {
            let all = sets.iter().flat_map(|set| set.iter().cloned()).sorted().dedup().collect_vec();
            return (all.len() < 8 && 1 << all.len() == members.len())
                .then(|| Op::Powerset.of([self.set(&all, depth)]));
        }
        let factors = factors_of(members)?;
        let fields: Option<Vec<Name>> = factors.iter().map(|(argument, _)| argument.as_field().cloned()).collect();
        let (domain, sets): (Vec<Value>, Vec<Value>) = factors.into_iter().unzip();
        if let Some(range) = sets.iter().all_equal_value().ok().filter(|_| self.rng.bool()) {
            return Some(Op::FunctionSet.of([self.set(&domain, depth), self.term(range, depth)]));
        }
        let sets = sets.iter().map(|set| self.term(set, depth)).collect_vec();
        match fields {
            Some(fields) if !fields.is_empty() => Some(Kind::RecordSet(fields.into_iter().zip(sets).collect()).into()),
            _ => (members[0].as_sequence().is_some() && sets.len() > 1).then(|| Op::Product.of(sets)),
        }
    }

    fn function(&mut self, value: &Value, pairs: &[(Value, Value)], depth: usize) -> Expr {
        let (less, items) = (
            depth.saturating_sub(1),
            value.as_sequence().map(|items| items.iter().map(|pair| pair.1.clone()).collect_vec()),
        );
        let fields: Option<Vec<Name>> = pairs.iter().map(|(argument, _)| argument.as_field().cloned()).collect();
        match (if depth == 0 { 0 } else { self.rng.u8(..12) }, &items) {
            (1..=3, _) => {
                let (name, domain) = (self.fresh(), pairs.iter().map(|pair| pair.0.clone()).collect_vec());
                let set =
                    interval_of(&domain).filter(|_| self.rng.bool()).map(|bounds| Op::Range.of(bounds.map(Expr::int)));
                let result = Op::Apply.of([self.term(value, 0), Expr::name(name.clone())]);
                Expr::bind(Binder::Function, name, set.unwrap_or_else(|| self.set(&domain, less)), result)
            }
            (4 | 5, _) if !pairs.is_empty() => {
                let (mut other, at) = (pairs.to_vec(), self.rng.usize(..pairs.len()));
                other[at].1 = near(&pairs[at].1, &mut self.rng);
                let update = Update {
                    path: vec![Selector::Index(self.term(&pairs[at].0, 0))],
                    value: self.part(&pairs[at].1, depth),
                };
                Kind::Except(self.term(&Value::function(other), less).into(), vec![update]).into()
            }
            (6, _) if !pairs.is_empty() => self.mappings(pairs, depth),
            (7, Some(items)) => {
                let (front, back) = items.split_at(self.rng.usize(..=items.len()));
                Op::Concat.of([front, back].map(|part| self.term(&Value::tuple(part.to_vec()), less)))
            }
            (8, Some(items)) if let Some((last, front)) = items.split_last() => {
                Op::Append.of([self.term(&Value::tuple(front.to_vec()), less), self.part(last, depth)])
            }
            (_, Some(items)) => Op::Tuple.of(items.iter().map(|item| self.part(item, depth))),
            _ if let Some(fields) = fields => {
                let mut fields =
                    fields.into_iter().zip(pairs).map(|(name, pair)| (name, self.part(&pair.1, depth))).collect_vec();
                self.rng.shuffle(&mut fields);
                Kind::Record(fields).into()
            }
            _ => self.mappings(pairs, depth),
        }
    }

    /// `a :> b @@ c :> d`, in any order. There must be a pair.
    fn mappings(&mut self, pairs: &[(Value, Value)], depth: usize) -> Expr {
        let mut all = pairs
            .iter()
            .map(|(argument, result)| Op::MapsTo.of([self.part(argument, depth), self.part(result, depth)]))
            .collect_vec();
        self.rng.shuffle(&mut all);
        all.into_iter().reduce(|left, right| Op::Merge.of([left, right])).expect("there is a pair")
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_tla::syntax::Type;

    use super::super::Trial;
    use super::super::operands::{element_type, operand};
    use super::*;

    #[test]
    fn every_term_has_the_value_that_it_was_written_for() {
        let (mut trial, mut forms) = (Trial::new(&[], Vec::new()), Vec::new());
        for seed in 0..4_000 {
            let mut writer = Writer::new(seed);
            let element = element_type(&mut writer.rng);
            let ty = [Type::set(element.clone()), Type::seq(element.clone()), Type::function(element, Type::Int)];
            let value = operand(&ty[seed as usize % 3], &mut writer.rng);
            let term = writer.term(&value, 3);
            term.for_each(&mut |part| forms.extend(part.operator()));
            assert_eq!(trial.values(&term, false), Some(vec![value]), "{term}");
        }
        for op in
            [Op::Range, Op::Powerset, Op::Product, Op::RecordSet, Op::FunctionSet, Op::Except, Op::Concat, Op::Merge]
        {
            assert!(forms.contains(&op), "{op:?}");
        }
    }
}
