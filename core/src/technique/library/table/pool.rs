//! The operands of a table: a few values of one type and some of their parts, each written in two forms.

use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_interpreter::Value;
use tlafuzz_tla::syntax::{Category, Expr, Name, Type};

use super::constructed;
use crate::generate::Swarm;
use crate::library::Trial;
use crate::library::operands::{element_type, near, operand};
use crate::library::representation::Writer;

/// How many values there are of each of the two types, at most.
const VALUES: usize = 4;

/// How many levels of a form may be more than written out.
const DEPTH: usize = 2;

pub(super) struct Operand {
    pub(super) value: Value,
    /// The name and the term of each form.
    pub(super) forms: [(Name, Expr); 2],
}

/// Operands of one type.
pub(super) struct Pool {
    pub(super) ty: Type,
    pub(super) operands: Vec<Operand>,
}

impl Pool {
    /// Each value may come with its first form. `stem` starts the names.
    fn new(stem: char, ty: Type, values: Vec<(Value, Option<Expr>)>, writer: &mut Writer) -> Pool {
        let written = |(index, (value, first)): (usize, (Value, Option<Expr>))| {
            let terms = [first.unwrap_or_else(|| writer.term(&value, DEPTH)), writer.term(&value, DEPTH)];
            let mut numbers = 2 * index..;
            let forms = terms.map(|term| (format!("{stem}{}", numbers.next().unwrap_or_default()).into(), term));
            Operand { value, forms }
        };
        Pool { ty, operands: values.into_iter().enumerate().map(written).collect() }
    }

    /// Collections that are equal, nearly so or unrelated.
    pub(super) fn of_wholes(swarm: &Swarm, writer: &mut Writer, trial: &mut Trial) -> Pool {
        let rng = &mut writer.rng.fork();
        if swarm.has(Category::SetsOfSets) && rng.bool() {
            let member = constructed::member_type(usize::from(rng.bool()), rng);
            let sets = (0..VALUES / 2).flat_map(|_| constructed::pair(&member, writer));
            let values = sets.filter_map(|set| Some((trial.values(&set, false)?.pop()?, Some(set)))).collect();
            return Pool::new('A', Type::set(member), values, writer);
        }
        let (ty, mut values) = (whole_type(swarm, rng), Vec::<(Value, _)>::new());
        for _ in 0..VALUES {
            let value = match rng.choice(&values).filter(|_| rng.u8(..3) == 0) {
                Some((earlier, _)) => near(earlier, rng),
                None => operand(&ty, rng),
            };
            values.push((value, None));
        }
        Pool::new('A', ty, values, writer)
    }

    /// Members, arguments or results of these collections, and values that just miss being one.
    pub(super) fn of_parts(&self, writer: &mut Writer) -> Pool {
        let rng = &mut writer.rng.fork();
        let is_of_arguments = matches!(self.ty, Type::Function(..) | Type::Seq(_)) && rng.bool();
        let ty = match &self.ty {
            Type::Function(domain, _) if is_of_arguments => (**domain).clone(),
            _ if is_of_arguments => Type::Int,
            whole => whole.parts().last().map_or(Type::Int, |part| (*part).clone()),
        };
        let parts = |whole: &Operand| match &whole.value {
            Value::Set(members) => members.to_vec(),
            Value::Function(pairs) if is_of_arguments => pairs.iter().map(|pair| pair.0.clone()).collect(),
            Value::Function(pairs) => pairs.last().map(|pair| pair.1.clone()).into_iter().collect(),
            _ => Vec::new(),
        };
        let parts = self.operands.iter().flat_map(parts).collect_vec();
        let draw = |index| match (rng.choice(&parts), index) {
            (Some(part), 0 | 1) => part.clone(),
            (Some(part), 2) if let Some(shifted) = shifted(part, &ty) => shifted,
            (Some(part), _) => near(part, rng),
            (None, _) => operand(&ty, rng),
        };
        let values = (0..VALUES).map(draw).unique().map(|value| (value, None)).collect();
        Pool::new('B', ty, values, writer)
    }
}

fn whole_type(swarm: &Swarm, rng: &mut Rng) -> Type {
    let element = element_type(rng);
    let types = [
        (Type::set(Type::Int), 2, true),
        (Type::set(element.clone()), 3, swarm.has(Category::Sets)),
        (Type::seq(element.clone()), 3, swarm.has(Category::Sequences)),
        (Type::function(Type::Int, element.clone()), 2, swarm.has(Category::Functions)),
        (Type::function(element.clone(), Type::Int), 1, swarm.has(Category::Functions)),
        (Type::function(element.clone(), Type::Int), 12, swarm.has(Category::Bags)),
        (Type::record([("a".into(), Type::set(Type::Int)), ("b".into(), element)]), 2, swarm.has(Category::Records)),
    ];
    let weighted = types.iter().flat_map(|(ty, weight, is_on)| std::iter::repeat_n(ty, weight * usize::from(*is_on)));
    rng.choice(weighted.collect_vec()).expect("sets of numbers are always there").clone()
}

/// A function on numbers, with the same results one place further on.
fn shifted(value: &Value, ty: &Type) -> Option<Value> {
    let (Value::Function(pairs), Type::Function(..)) = (value, ty) else { return None };
    let moved = |(argument, result): &(Value, Value)| match argument {
        Value::Int(number) => Some((Value::Int(number + 1), result.clone())),
        _ => None,
    };
    Some(Value::function(pairs.iter().map(moved).collect::<Option<Vec<_>>>()?))
}
