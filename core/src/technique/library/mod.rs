//! Calls of a library's operators. The interpreter evaluates their definitions, and the checker runs its overrides.

mod calls;
mod table;

use std::ops::Range;
use std::sync::Arc;

use calls::{Call, Caller};
use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_tla::syntax::{Config, Declaration, Def, Expr, Module, Name, Op, Param, Spec, Standard, Unit};

use super::{Decoded, Header, Method, pbt};
use crate::case::{Claim, ROOT_MODULE};
use crate::generate::{Choices, Dialect, Sections, Swarm};
use crate::library::Operator;
use crate::settings::{CaseKind, Settings};

// The sections of an input.
const FOCUS: usize = 0;
const SWARM: usize = 1;
const FIRST_CALL: usize = 2;

const MAX_CALLS: usize = 48;

/// The most calls for a symbolic checker, which is slow on each.
const MAX_PORTABLE: usize = 8;

/// The evaluation steps after which no further call is added.
const MAX_STEPS: u64 = 250_000;

/// How often the standard modules are chosen. A library weighs about as much as it has overrides.
const STANDARD_WEIGHT: usize = 10;

pub(super) struct LibraryCalls;

/// The operators of the standard modules whose signatures say what they take.
fn standard_operators(settings: &Settings) -> Vec<Operator> {
    let is_overridden = |op: &&Op| {
        matches!(op.module(), Some(Standard::Sequences | Standard::FiniteSets | Standard::Bags | Standard::Tlc))
    };
    let is_plain =
        |op: &&Op| settings.weight_of(**op) > 0 && !matches!(op, Op::Assert | Op::Print | Op::PrintT | Op::Seq);
    Op::ALL.iter().filter(is_overridden).filter(is_plain).copied().map(Operator::of_row).collect()
}

/// Chooses a library, and a few of its operators. With many, most runs would meet one that has a known defect.
fn draw_focus<'s>(
    choices: &mut Choices<'_>,
    swarm: &mut Swarm,
    settings: &'s Settings,
) -> (&'s [Arc<Module>], Vec<Operator>) {
    let library = &settings.library;
    let portable = swarm.is_portable().then(|| choices.weighted(&library.weights(true))).flatten();
    let portable =
        portable.filter(|index| library.module(*index).operators.iter().any(|operator| operator.portable.is_some()));
    swarm.dialect = if portable.is_some() { Dialect::Portable } else { Dialect::Full };
    let any = library
        .weights(false)
        .into_iter()
        .map(|(index, weight)| (Some(index), weight))
        .chain([(None, STANDARD_WEIGHT)]);
    let module = portable.or_else(|| choices.weighted(&any.collect_vec())?).map(|index| library.module(index));
    let (modules, mut operators) = match module.filter(|module| !module.operators.is_empty()) {
        Some(module) => (&module.modules[..], module.operators.clone()),
        None => (&[][..], standard_operators(settings)),
    };
    operators.retain(|operator| portable.is_none() || operator.portable.is_some());
    let weight = |operator: &Operator| if operator.is_overridden && portable.is_none() { 6 } else { 1 };
    let weights = operators.iter().map(weight).enumerate().collect_vec();
    let chosen = (0..choices.within(2..=4)).filter_map(|_| choices.weighted(&weights));
    (modules, chosen.map(|index| operators[index].clone()).collect())
}

/// A module in which each call gives a variable its value, in `Init` and again in `Next`.
fn build(calls: Vec<Call>, libraries: &[Arc<Module>], has_invariant: bool) -> Spec {
    let (mut variables, mut defs, mut init, mut next, mut holds) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, Call { term, ty, input, is_precomputed }) in calls.into_iter().enumerate() {
        let [name, result] = ["Call", "out"].map(|stem| Name::from(format!("{stem}{index}_")));
        let mut declare =
            |name: &Name, annotation| variables.push(Declaration { param: Param::plain(name.clone()), annotation });
        if let Some((name, ty, value)) = input {
            declare(&name, ty);
            init.push(Op::Eq.of([Expr::name(name.clone()), value]));
            next.push(Expr::unchanged(&[name]));
        }
        // A checker works out and normalises a constant definition before it starts, unless it has a parameter.
        let params = Vec::from_iter((!is_precomputed).then(|| Param::plain("unused_")));
        let call = Expr::call(name.clone(), params.iter().map(|_| Expr::int(0)));
        defs.push(match &ty {
            Some(ty) => Def::typed(name, &[], ty, term),
            None => Def { params, ..Def::new(name, term) },
        });
        declare(&result, ty);
        init.push(Op::Eq.of([Expr::name(result.clone()), call.clone()]));
        holds.extend((has_invariant && index % 4 == 0).then(|| Op::Eq.of([call.clone(), Expr::name(result.clone())])));
        next.push(Expr::assign(result, call));
    }
    defs.extend([Def::new("Init", Expr::junction(Op::And, init)), Def::new("Next", Expr::junction(Op::And, next))]);
    defs.extend(has_invariant.then(|| Def::new("Inv", Expr::junction(Op::And, holds))));
    let units = variables.into_iter().map(Unit::Variable).chain(defs.into_iter().map(Unit::Def)).collect();
    let root = Module {
        extends: libraries.last().map(|library| library.name.clone()).into_iter().collect(),
        ..Module::new(ROOT_MODULE, units)
    };
    let mut config = Config::init_next_inv();
    config.invariants.truncate(has_invariant.into());
    Spec { libraries: libraries.to_vec(), ..Spec::new(vec![root], config) }
}

impl Method for LibraryCalls {
    fn name(&self) -> &'static str {
        "library"
    }

    fn kinds(&self) -> &'static [CaseKind] {
        &[CaseKind::Expr]
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, FIRST_CALL, MAX_CALLS)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..FIRST_CALL + MAX_CALLS
    }

    /// Renews most calls, and often the operators too, since those that add no coverage still have new operands to try.
    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, _: &Settings) {
        for index in (FIRST_CALL..FIRST_CALL + MAX_CALLS).chain(rng.bool().then_some(FOCUS)) {
            if rng.u8(..8) > 0 {
                sections.renew(index, rng);
            }
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let (choices, mut swarm) = (&mut Choices::new(sections.get(FOCUS)), Swarm::draw(sections.get(SWARM), settings));
        let is_drawn_portable = swarm.is_portable();
        let (libraries, operators) = draw_focus(choices, &mut swarm, settings);
        let (has_invariant, is_table) = (choices.chance(1, 4), choices.chance(2, 5) && !is_drawn_portable);
        let parts = (FIRST_CALL..FIRST_CALL + MAX_CALLS).map(|index| sections.get(index)).unique();
        let batch = |spec, count, swarm| Decoded {
            spec,
            claim: Some(Arc::new(pbt::Batch(count)) as Arc<dyn Claim>),
            prediction: None,
            swarm,
        };
        if let Some((spec, count)) = is_table.then(|| table::decode(parts.clone(), &swarm)).flatten() {
            return batch(spec, count, swarm);
        }
        let (mut caller, mut calls) = (Caller::new(libraries, &operators, &swarm), Vec::new());
        let most = if swarm.is_portable() { MAX_PORTABLE } else { MAX_CALLS };
        for bytes in parts {
            if calls.len() < most && caller.steps() < MAX_STEPS {
                calls.extend(caller.call(bytes, calls.len()));
            }
        }
        calls.extend(calls.is_empty().then(Call::of_nothing));
        let count = calls.len();
        batch(build(calls, libraries, has_invariant), count, swarm)
    }

    fn read_claim(&self, header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
        pbt::read_batch_claim(header)
    }
}
