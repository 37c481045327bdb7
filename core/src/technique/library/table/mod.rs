//! A table: some terms of the language, each applied to every pair of a few operands.
//!
//! A checker has a class for each way of making a value, and its defects lie where two of those meet in an operator.
//! A table has a thousand such meetings in the text of a few hundred random terms.

mod constructed;
mod pool;

use itertools::Itertools;
use pool::{Operand, Pool};
use tlafuzz_interpreter::literal;
use tlafuzz_tla::syntax::{Binder, Config, Def, Expr, Fresh, Kind, Name, Op, Param, Spec, Type, Unit};

use crate::generate::{Definitions, Known, Swarm, Terms, without_annotations};
use crate::library::Trial;
use crate::library::representation::Writer;
use crate::technique::assemble;

const MAX_TERMS: usize = 20;

/// How many terms are drawn for one that reads its operands.
const ATTEMPTS: usize = 12;

/// The evaluation steps after which no further term is added. Each is spent on four pairs of forms.
const MAX_STEPS: u64 = 40_000;

const PARAMS: [Name; 2] = [Name::new_inline("left"), Name::new_inline("right")];
const RESULT: Name = Name::new_inline("result");

/// A variable that is true. An operand reads it, since a checker works out and normalises a constant before it starts.
const ANEW: Name = Name::new_inline("anew");

/// A term, its type, and the operands for which it has a value.
struct Row<'p> {
    term: Expr,
    ty: Type,
    calls: Vec<Vec<&'p Operand>>,
}

/// The table that some sections stand for, and its number of calls. The first makes the operands, and each other a term.
pub(super) fn decode<'s>(mut sections: impl Iterator<Item = &'s [u8]>, swarm: &Swarm) -> Option<(Spec, usize)> {
    let writer_of = |bytes| Writer::new(crc32fast::hash(bytes).into());
    let (writer, trial) = (&mut writer_of(sections.next()?), &mut Trial::new(&[], Vec::new()));
    let wholes = Pool::of_wholes(swarm, writer, trial);
    let pools = [&wholes, &wholes.of_parts(writer)];
    let (mut rows, mut drawn) = (Vec::new(), Vec::new());
    for section in sections {
        let writer = &mut writer_of(section);
        let operands = &match writer.rng.u8(..6) {
            0 => vec![&wholes],
            1..=3 => vec![&wholes, &wholes],
            _ => pools.to_vec(),
        };
        let drafts = (0..ATTEMPTS).map(|_| draft(operands, pools[1], swarm, writer));
        let Some((term, ty)) = drafts.flatten().find(|(term, _)| !drawn.contains(term)) else { continue };
        drawn.push(term.clone());
        let mut calls = operands.iter().map(|pool| &pool.operands).multi_cartesian_product().collect_vec();
        calls.retain(|call| {
            let values = call.iter().map(|operand| literal(&operand.value, None)).collect_vec();
            let closed = term.applied(&PARAMS[..call.len()], &values, &mut Fresh::default());
            trial.values(&closed, false).is_some_and(|values| values.len() == 1)
        });
        let (term, ty) = observed(term, ty, operands, writer);
        rows.extend((!calls.is_empty()).then_some(Row { term, ty, calls }));
        if rows.len() == MAX_TERMS || trial.steps > MAX_STEPS {
            break;
        }
    }
    let count = rows.iter().map(|row| row.calls.len() * row.calls[0].len()).sum();
    (count > 0).then(|| (build(pools, rows), count))
}

/// A term and its type, if it reads an operand from each of these pools.
fn draft(operands: &[&Pool], parts: &Pool, swarm: &Swarm, writer: &mut Writer) -> Option<(Expr, Type)> {
    let (rng, whole) = (&mut writer.rng.fork(), &operands[0].ty);
    if operands.len() == 2 && operands[1].ty == *whole && matches!(whole, Type::Set(_)) && rng.u8(..4) == 0 {
        return Some((constructed::relating(PARAMS.map(Expr::name), writer), Type::Bool));
    }
    let ty = match rng.u8(..12) {
        0..=2 => Type::Bool,
        3 => Type::Int,
        4 => parts.ty.clone(),
        5 => Type::set(parts.ty.clone()),
        6 => Type::set(whole.clone()),
        _ => whole.clone(),
    };
    let bytes = (0..96).map(|_| rng.u8(..)).collect_vec();
    let known = |(name, pool): (Name, &&Pool)| Known::local(Expr::name(name), pool.ty.clone());
    let scope = PARAMS.into_iter().zip(operands).map(known).collect_vec();
    let mut term = Terms::new(&bytes, swarm, &scope).expression(&ty, rng.usize(1..=2));
    without_annotations(&mut term);
    if operands.len() == 2 && operands[1].ty == *whole && rng.u8(..8) == 0 {
        term.for_each_mut(&mut compare_within);
    }
    (term.free_names().len() == operands.len()).then_some((term, ty))
}

/// Makes the body of a binder over an operand compare the operands, which lists them while one is being listed.
fn compare_within(expr: &mut Expr) {
    if let Kind::Bind(_, bounds, body) = &mut expr.kind
        && bounds.iter().flat_map(|bound| &bound.set).flat_map(Expr::free_names).any(|name| PARAMS.contains(name))
    {
        let both = Op::Tuple.of([Op::Eq.of(PARAMS.map(Expr::name)), (**body).clone()]);
        **body = Op::Apply.of([both, Expr::int(2)]);
    }
}

/// The term, at times with what its value alone does not show: whether that is wrongly taken for sorted, and so differs
/// from a copy, or whether the term has changed its operands in place.
fn observed(term: Expr, ty: Type, operands: &[&Pool], writer: &mut Writer) -> (Expr, Type) {
    let copy_of = |set| Expr::bind(Binder::Map, "member".into(), set, Expr::name("member"));
    let result = Expr::name(RESULT);
    let copy = match (&ty, writer.rng.u8(..3)) {
        (Type::Set(_), 0) => copy_of(result.clone()),
        (Type::Function(..) | Type::Record(_), 0) => {
            let item = Op::Apply.of([result.clone(), Expr::name("key")]);
            Expr::bind(Binder::Function, "key".into(), copy_of(Op::Domain.of([result.clone()])), item)
        }
        (Type::Bool | Type::Int, 0) | (_, 2) => return (term, ty),
        _ => {
            let items = [term].into_iter().chain(PARAMS.map(Expr::name)).take(1 + operands.len());
            let types = [ty].into_iter().chain(operands.iter().map(|pool| pool.ty.clone()));
            return (Op::Tuple.of(items), Type::Tuple(types.collect()));
        }
    };
    let both = Op::Tuple.of([Op::Eq.of([result.clone(), copy]), result]);
    (Expr::define(Def::new(RESULT, term), both), Type::Tuple([Type::Bool, ty].into()))
}

/// A variable for each row. `Init` gives it half of the pairs of forms, and `Next` the other half, which have the same
/// values. So there is one state, unless a checker tells equal values apart.
fn build(pools: [&Pool; 2], rows: Vec<Row<'_>>) -> Spec {
    let anew = |(name, term): &(Name, Expr)| {
        let is_simple = term.children().is_empty();
        Def::new(
            name.clone(),
            if is_simple { term.clone() } else { Kind::Case(vec![(Expr::name(ANEW), term.clone())], None).into() },
        )
    };
    let operands = pools.into_iter().flat_map(|pool| &pool.operands);
    let mut defs = operands.flat_map(|operand| &operand.forms).map(anew).collect_vec();
    let mut variables = vec![Known::global(ANEW, Type::Bool)];
    let (mut init, mut next) = (vec![Op::Eq.of([Expr::name(ANEW), Expr::bool(true)])], vec![Expr::unchanged(&[ANEW])]);
    for (number, Row { term, ty, calls }) in rows.into_iter().enumerate() {
        let (name, arity) = (Name::from(format!("E{number}")), calls[0].len());
        let results = |side: usize| {
            let call = |(operands, turn): (&Vec<&Operand>, usize)| {
                let forms = operands.iter().enumerate().map(|(at, operand)| &operand.forms[(side + at * turn) % 2]);
                Expr::call(name.clone(), forms.map(|(form, _)| Expr::name(form.clone())))
            };
            Op::Tuple.of(calls.iter().cartesian_product(0..arity).map(call))
        };
        let variable = Known::global(format!("out{number}"), Type::Tuple(vec![ty; calls.len() * arity].into()));
        init.push(Op::Eq.of([variable.term.clone(), results(0)]));
        // TLC leaves every function unevaluated in a term that is about to be applied.
        let applied = || Op::Apply.of([Op::Tuple.of([results(1)]), Expr::int(1)]);
        next.push(Expr::assign(variable.name(), if number % 2 == 1 { applied() } else { results(1) }));
        defs.push(Def { params: PARAMS.into_iter().take(arity).map(Param::plain).collect(), ..Def::new(name, term) });
        variables.push(variable);
    }
    defs.extend([Def::new("Init", Op::And.of(init)), Def::new("Next", Op::And.of(next))]);
    let config = Config { invariants: Vec::new(), ..Config::init_next_inv() };
    assemble(&variables, Definitions::default(), defs.into_iter().map(Unit::Def), config)
}

#[cfg(test)]
mod tests {
    use tlafuzz_tla::syntax::Op;

    use crate::transform::{slice, slice_item};
    use crate::{Case, Settings, Technique};

    fn tables(inputs: u64) -> impl Iterator<Item = Case> {
        let (technique, settings) = (Technique::LIBRARY, Settings::default());
        let cases = (0..inputs).map(move |seed| technique.decode(&technique.random_input(seed, &settings), &settings));
        cases.filter(|(case, _)| case.variables().contains(&"anew")).map(|(case, prediction)| {
            assert_eq!(case.check_claim(&prediction.unwrap_or_else(|cause| panic!("{cause}\n{case}"))), Ok(()));
            case
        })
    }

    #[test]
    fn a_table_has_one_state_and_hundreds_of_calls_on_operands_of_many_forms() {
        let (mut calls, mut forms) = (Vec::new(), Vec::new());
        for case in tables(300) {
            calls.push(case.expressions());
            let operands = case.spec.definitions().into_iter().filter(|def| def.name.starts_with('A'));
            forms.extend(operands.filter_map(|def| def.body.children().last()?.operator()));
        }
        calls.sort_unstable();
        assert!(calls.len() > 15 && calls[calls.len() / 2] > 250, "{calls:?}");
        for op in [Op::Range, Op::Enumerate, Op::Union, Op::Function, Op::Except, Op::Merge, Op::Tuple, Op::Product] {
            assert!(forms.contains(&op), "{op:?}");
        }
    }

    #[test]
    fn one_call_of_a_table_can_be_cut_out() {
        let table = tables(120).next().unwrap();
        let call = slice_item(&slice(&table, &["out1"]).unwrap(), "out1", 0).unwrap();
        // The definition, and one call each in `Init` and `Next`.
        let mentions = |case: &Case| case.to_string().matches("E1(").count();
        assert!(call.predict().is_ok() && mentions(&call) == 3 && mentions(&table) > 30, "{call}");
    }
}
