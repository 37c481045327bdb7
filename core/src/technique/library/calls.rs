//! Makes one call of a library's operator, and a term that uses its result.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tlafuzz_interpreter::{Value, literal};
use tlafuzz_tla::syntax::{Binder, Def, Expr, Kind, Module, Name, Op, Selector, Type, Update, annotated, name_lambda};

use crate::generate::{Swarm, Terms, without_annotations};
use crate::library::operands::{around, element_type, lambda, near, operand};
use crate::library::representation::Writer;
use crate::library::{Operator, Trial};

/// How many calls are drawn for one that has a value.
const ATTEMPTS: usize = 4;

/// How many levels of an operand may be more than written out.
const DEPTH: usize = 2;

/// A term that has one value, whichever legal answer each operator in it gives.
pub(super) struct Call {
    pub(super) term: Expr,
    /// Its type, in the portable dialect.
    pub(super) ty: Option<Type>,
    /// A variable that stands for one operand: its name, its type in the portable dialect, and its value.
    pub(super) input: Option<(Name, Option<Type>, Expr)>,
    /// Whether it stands in a definition without parameters.
    pub(super) is_precomputed: bool,
}

impl Call {
    /// The term of a case in which no call had a value.
    pub(super) fn of_nothing() -> Call {
        Call { term: Expr::int(0), ty: Some(Type::Int), input: None, is_precomputed: true }
    }
}

pub(super) struct Caller<'c> {
    operators: &'c [Operator],
    swarm: &'c Swarm,
    trial: Trial,
    writer: Writer,
}

impl<'c> Caller<'c> {
    pub(super) fn new(libraries: &[Arc<Module>], operators: &'c [Operator], swarm: &'c Swarm) -> Caller<'c> {
        let trial = Trial::new(libraries, operators.iter().map(|operator| &operator.name).collect());
        Caller { operators, swarm, trial, writer: Writer::new(0) }
    }

    pub(super) fn steps(&self) -> u64 {
        self.trial.steps
    }

    /// The call that a section stands for, if it has a value. `number` keeps its variable apart from those of others.
    pub(super) fn call(&mut self, bytes: &[u8], number: usize) -> Option<Call> {
        self.writer = Writer::new(crc32fast::hash(bytes).into());
        let operator = self.writer.rng.choice(self.operators)?;
        (0..ATTEMPTS).find_map(|_| self.attempt(operator, number))
    }

    fn attempt(&mut self, operator: &Operator, number: usize) -> Option<Call> {
        let is_portable = self.swarm.is_portable();
        let (types, result) = self.types(operator)?;
        let mut args = self.arguments(&types, true);
        let values = self.trial.values(&operator.call(args.clone()), operator.is_overridden)?;
        let closed = operator.call(args.clone());
        let place = self.writer.rng.usize(..2 * types.len().max(1));
        let is_value = |ty: &&Type| !matches!(ty, Type::Operator(..));
        let input = types.get(place).filter(is_value).filter(|_| self.has_one_value(&args[place], false)).map(|ty| {
            let name = Name::from(format!("in{number}_"));
            (name.clone(), is_portable.then(|| ty.clone()), std::mem::replace(&mut args[place], Expr::name(name)))
        });
        // An override may sort or change its operand in place, which shows if that is read after the call.
        let is_reread = input.is_none() && values.len() == 1 && !is_portable && self.writer.rng.u8(..3) == 0;
        let place = place % types.len().max(1);
        if is_reread && types.get(place).is_some_and(|ty| is_value(&ty)) && self.has_one_value(&args[place], false) {
            let name = self.writer.fresh();
            let operand = std::mem::replace(&mut args[place], Expr::name(name.clone()));
            let both = Op::Tuple.of([operator.call(args), Expr::name(name.clone())]);
            let term = Expr::define(Def::new(name, operand), both);
            return Some(Call { term, ty: None, input: None, is_precomputed: self.writer.rng.bool() });
        }
        let mut call = operator.call(args);
        let term = match &values[..] {
            [_] if is_portable => {
                // Naming one operator argument wraps the call, so a second keeps its place.
                if let Some(index) = types.iter().position(|ty| !is_value(&ty)) {
                    name_lambda(&mut call, index, self.writer.fresh(), types[index].clone());
                }
                call
            }
            _ if is_portable => return None,
            [value] if self.writer.rng.bool() => {
                let hole = Expr::name("result_");
                let (context, mut fresh) = (self.use_of(&hole, value, operator, &types), Default::default());
                let mut filled =
                    |call: &Expr| context.applied(&["result_".into()], std::slice::from_ref(call), &mut fresh);
                if self.has_one_value(&filled(&closed), operator.is_overridden) { filled(&call) } else { call }
            }
            // A value that is wrongly taken for sorted prints rightly, and differs only from an equal one.
            [value @ (Value::Set(_) | Value::Function(_))] if self.writer.rng.bool() => {
                Op::Tuple.of([call.clone(), Op::Eq.of([call, literal(value, None)])])
            }
            [_] => call,
            legal => Op::In.of([call, Op::Enumerate.of(legal.iter().map(|value| self.writer.term(value, 0)))]),
        };
        let is_precomputed = is_portable || self.writer.rng.bool();
        Some(Call { term, ty: result.filter(|_| is_portable), input, is_precomputed })
    }

    fn has_one_value(&mut self, term: &Expr, is_overridden: bool) -> bool {
        self.trial.values(term, is_overridden).is_some_and(|values| values.len() == 1)
    }

    /// The types of the operands and the result, with a type for each type variable.
    fn types(&mut self, operator: &Operator) -> Option<(Vec<Type>, Option<Type>)> {
        let rng = &mut self.writer.rng;
        let signature =
            if self.swarm.is_portable() { operator.portable.as_ref()? } else { rng.choice(&operator.signatures)? };
        let (is_plain, mut chosen) = (rng.bool(), FxHashMap::default());
        let mut choose =
            |id| chosen.entry(id).or_insert_with(|| if is_plain { Type::Int } else { element_type(rng) }).clone();
        let operands = signature.operands.iter().map(|ty| ty.substitute(&mut choose)).collect();
        Some((operands, signature.result.as_ref().map(|ty| ty.substitute(&mut choose))))
    }

    fn arguments(&mut self, types: &[Type], may_nest: bool) -> Vec<Expr> {
        let mut earlier: Vec<(&Type, Value)> = Vec::new();
        let argument = |index: usize| {
            let ty = &types[index];
            let mut rng = self.writer.rng.fork();
            if let Type::Operator(operands, result) = ty {
                return lambda(operands, result, &mut || self.writer.fresh(), &mut rng);
            } else if let Some(computed) = (may_nest && rng.u8(..5) == 0).then(|| self.computed(ty)).flatten() {
                return computed;
            }
            // Operands of one type are often equal, nearly so or part and whole, where an operator has its special cases.
            let value = match (earlier.iter().rfind(|(other, _)| *other == ty), rng.u8(..6)) {
                (Some((_, other)), 0) => other.clone(),
                (Some((_, other)), 1) => near(other, &mut rng),
                (Some((_, other)), 2 | 3) if let Some(whole) = around(other, ty, &mut rng) => whole,
                _ => operand(ty, &mut rng),
            };
            earlier.push((ty, value.clone()));
            match self.swarm.is_portable() {
                true if ty.parts().is_empty() => literal(&value, None),
                true => annotated(self.writer.fresh(), ty, literal(&value, Some(ty))),
                false => self.writer.term(&value, DEPTH),
            }
        };
        (0..types.len()).map(argument).collect()
    }

    /// An operand that is another call, or a term of the language.
    fn computed(&mut self, ty: &Type) -> Option<Expr> {
        let inner = self.writer.rng.choice(self.operators).filter(|_| !self.swarm.is_portable())?;
        if let Some((types, _)) = self.types(inner).filter(|(_, result)| result.as_ref() == Some(ty)) {
            let call = inner.call(self.arguments(&types, false));
            return self.has_one_value(&call, inner.is_overridden).then_some(call);
        }
        let bytes: Vec<u8> = (0..48).map(|_| self.writer.rng.u8(..)).collect();
        let mut term = Terms::new(&bytes, self.swarm, &[]).expression(ty, 1);
        without_annotations(&mut term);
        self.has_one_value(&term, false).then_some(term)
    }

    /// A term that compares, searches or changes a result, since an override may return a value of a class of its own.
    fn use_of(&mut self, result: &Expr, value: &Value, operator: &Operator, types: &[Type]) -> Expr {
        let mut rng = self.writer.rng.fork();
        let other = match rng.u8(..4) {
            0 => operator.call(self.arguments(types, false)),
            1 => self.writer.term(&near(value, &mut rng), DEPTH),
            _ => self.writer.term(value, DEPTH),
        };
        let mut both = [result.clone(), other];
        rng.shuffle(&mut both);
        match (value, rng.u8(..12)) {
            (_, 0 | 1) => Op::Eq.of(both),
            (_, 2) => Op::Enumerate.of(both),
            (Value::Set(members), 3..=6) if let Some(member) = rng.choice(&members[..]) => {
                let element = if rng.u8(..3) == 0 { member.clone() } else { near(member, &mut rng) };
                Op::In.of([self.writer.term(&element, 1), result.clone()])
            }
            (Value::Set(_), 7) => Op::Cardinality.of([result.clone()]),
            (Value::Set(_), 8) => Expr::bind(Binder::Function, self.writer.fresh(), result.clone(), Expr::int(0)),
            (Value::Set(_), _) => [Op::SubsetEq, Op::Union, Op::Intersect, Op::SetMinus][rng.usize(..4)].of(both),
            (Value::Function(_), 3 | 4) => Op::Domain.of([result.clone()]),
            (Value::Function(pairs), form @ 5..=8) if let Some((argument, old)) = rng.choice(&pairs[..]) => {
                let index = self.writer.term(argument, 1);
                if form < 7 {
                    return Op::Apply.of([result.clone(), index]);
                }
                let update =
                    Update { path: vec![Selector::Index(index)], value: self.writer.term(&near(old, &mut rng), 0) };
                Kind::Except(result.clone().into(), vec![update]).into()
            }
            (Value::Function(_), _) => if value.as_sequence().is_some() { Op::Concat } else { Op::Merge }.of(both),
            _ => result.clone(),
        }
    }
}
