//! Makes a term of the language on two named operands, each in one of the many forms that a checker keeps apart.
//!
//! A checker evaluates a name once, and sorts or lists that value in place. So one use can change what another holds.

use tlafuzz_interpreter::Value;
use tlafuzz_tla::syntax::{Def, Expr, Kind, Name, Op, Type};

use super::calls::Call;
use super::constructed;
use crate::generate::{Choices, Known, Swarm, Terms, without_annotations};
use crate::library::Trial;
use crate::library::operands::{element_type, near, operand};
use crate::library::representation::Writer;

/// How many terms are drawn for one that reads an operand and has a value.
const ATTEMPTS: usize = 6;

/// The term that a section stands for, if one of its attempts has a single value.
pub(super) fn call(bytes: &[u8], swarm: &Swarm, trial: &mut Trial) -> Option<Call> {
    let writer = &mut Writer::new(crc32fast::hash(bytes).into());
    let is_constructed = writer.rng.u8(..4) == 0;
    let mut drawn =
        (0..ATTEMPTS).filter_map(|_| if is_constructed { Some(of_constructed(writer)) } else { draw(writer, swarm) });
    let term = drawn.find(|term| trial.values(term, false).is_some_and(|values| values.len() == 1))?;
    Some(Call { term, ty: None, input: None, is_precomputed: writer.rng.bool() })
}

fn of_constructed(writer: &mut Writer) -> Expr {
    let (sets, names) =
        (constructed::pair(&constructed::member_type(1, &mut writer.rng), writer), [writer.fresh(), writer.fresh()]);
    let body = constructed::relating(names.clone().map(Expr::name), writer);
    names.into_iter().zip(sets).fold(body, |body, (name, set)| Expr::define(Def::new(name, set), body))
}

fn draw(writer: &mut Writer, swarm: &Swarm) -> Option<Expr> {
    let (mut rng, names) = (writer.rng.fork(), [writer.fresh(), writer.fresh()]);
    let (element, bytes): (Type, Vec<u8>) = (element_type(&mut rng), (0..96).map(|_| rng.u8(..)).collect());
    let ty = match rng.u8(..10) {
        0..=3 => Type::set(element.clone()),
        4 | 5 => swarm.draw_lazy_set(&mut Choices::new(&bytes[90..])),
        6 => Type::seq(element.clone()),
        7 => Type::function(element.clone(), Type::Int),
        8 => Type::function(Type::Int, element.clone()),
        _ => Type::record([("a".into(), Type::set(Type::Int)), ("b".into(), element.clone())]),
    };
    let first = operand(&ty, &mut rng);
    let second = match rng.u8(..3) {
        0 => first.clone(),
        1 => near(&first, &mut rng),
        _ => operand(&ty, &mut rng),
    };
    let scope = names.each_ref().map(|name| Known::local(Expr::name(name.clone()), ty.clone()));
    let result = [&Type::Bool, &Type::Bool, &Type::Int, &ty, &ty, &ty, &element][rng.usize(..7)];
    let mut body = Terms::new(&bytes, swarm, &scope).expression(result, 2);
    without_annotations(&mut body);
    body.for_each_mut(&mut |expr| {
        if rng.bool() {
            compare_within(expr, &names);
        }
    });
    let is_read = |name: &Name| body.free_names().contains(&name);
    let read: Vec<(&Name, Value)> = names.iter().zip([first, second]).filter(|(name, _)| is_read(name)).collect();
    let define =
        |body, (name, value): &(&Name, Value)| Expr::define(Def::new((*name).clone(), writer.term(value, 2)), body);
    (!read.is_empty()).then(|| read.iter().fold(body.clone(), define))
}

/// Makes the body of a binder over an operand compare the operands, which lists them while one is being listed.
fn compare_within(expr: &mut Expr, names: &[Name; 2]) {
    if let Kind::Bind(_, bounds, body) = &mut expr.kind
        && bounds.iter().flat_map(|bound| &bound.set).flat_map(Expr::free_names).any(|name| names.contains(name))
    {
        let both = Op::Tuple.of([Op::Eq.of(names.clone().map(Expr::name)), (**body).clone()]);
        **body = Op::Apply.of([both, Expr::int(2)]);
    }
}
