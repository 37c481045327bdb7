//! Modules that extend a case with what is known of it, so that a checker can show its own mistake.

use tlafuzz_interpreter::{State, declare_model_values_in, equations};
use tlafuzz_tla::syntax::{
    Behaviour, Declaration, Def, Expr, Fresh, Module, Name, Names, Op, Spec, Standard, Type, Unit,
};

use crate::case::Case;
use crate::transform::reduce::with_init_and_next;

/// Adds a new, empty root module that extends the old one.
fn extend(mut spec: Spec, stem: &str) -> Spec {
    let mut names = (0..).map(|count| Name::from(format!("{stem}{}", "_".repeat(count))));
    let name = names.find(|name| spec.modules.iter().all(|module| module.name != *name));
    let extends = vec![spec.root().name.clone()];
    spec.modules.insert(0, Module { name: name.unwrap_or_default(), extends, units: Vec::new() });
    spec
}

fn finish(mut spec: Spec, states: &[State], origin: &Case) -> Case {
    declare_model_values_in(&mut spec, states.iter().flat_map(|state| state.iter()));
    spec.complete(origin.uses_module(Standard::Integers.name()));
    origin.derive(spec)
}

/// A case that can only follow this behaviour, and whose invariant is violated if it gets to the end.
pub fn replay_module(case: &Case, behaviour: &[State]) -> Option<Case> {
    let mut spec = extend(case.spec.clone(), "Pinned");
    let (names, mut fresh) = (Names::new(&case.spec), Fresh::new(&spec));
    spec = with_init_and_next(&spec)?;
    let Behaviour::InitNext(init, next) = spec.config.behaviour.clone() else { return None };
    let [at, start, step, unfinished] = ["at", "PinnedInit", "PinnedNext", "NotAtEnd"].map(|stem| fresh.name(stem));
    let is_at = |index: usize| Op::Eq.of([Expr::name(at.clone()), Expr::int(index as i64)]);
    let values = |state: &State, is_primed| equations(names.variables(), state, is_primed);
    let steps = behaviour.iter().enumerate().skip(1).map(|(index, state)| {
        let moves = [is_at(index - 1), Expr::assign(at.clone(), Expr::int(index as i64))];
        Op::And.of(moves.into_iter().chain(values(state, true)))
    });
    let stays = Op::And.of([is_at(behaviour.len()), Op::Unchanged.of([Expr::name(at.clone())])]);
    let steps = if behaviour.len() > 1 { Expr::junction(Op::Or, steps.collect()) } else { stays };
    let definitions = [
        (&start, Op::And.of([Expr::name(init), is_at(0)].into_iter().chain(values(behaviour.first()?, false)))),
        (&step, Op::And.of([Expr::name(next), steps])),
        (&unfinished, Op::Neq.of([Expr::name(at.clone()), Expr::int(behaviour.len() as i64 - 1)])),
    ];
    let units = &mut spec.modules[0].units;
    units.push(Unit::Variable(Declaration::typed(at.clone(), Type::Int)));
    units.extend(definitions.map(|(name, body)| Unit::Def(Def::new(name.clone(), body))));
    let config = &mut spec.config;
    (config.behaviour, config.invariants) = (Behaviour::InitNext(start, step), vec![unfinished]);
    config.properties.clear();
    (config.symmetry, config.view, config.check_deadlock) = (None, None, false);
    Some(finish(spec, behaviour, case))
}

/// The case with one invariant in the place of its own: that each state is one of these.
pub fn confined(case: &Case, states: &[State]) -> Case {
    let (names, mut spec) = (Names::new(&case.spec), extend(case.spec.clone(), "Reachable"));
    let listed = states.iter().map(|state| Expr::junction(Op::And, equations(names.variables(), state, false)));
    let name = Fresh::new(&spec).name("IsReachable");
    spec.modules[0].units.push(Unit::Def(Def::new(name.clone(), Expr::junction(Op::Or, listed.collect()))));
    spec.config.properties.clear();
    (spec.config.invariants, spec.config.check_deadlock) = (vec![name], false);
    finish(spec, states, case)
}
