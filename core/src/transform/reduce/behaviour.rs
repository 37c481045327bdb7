//! Edits of the transition system: a later start, fewer steps and fewer variables.

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Model, Prediction, State, declare_model_values_in, equations, literal};
use tlafuzz_tla::syntax::{
    Behaviour, Config, Declaration, Def, Expr, Fresh, Kind, Module, Name, Names, Op, Param, Spec, Unit,
};

use super::Edit;

const MAX_LISTED_STATES: usize = 1_000;
const MAX_STARTS: usize = 4;

/// A specification with these variables and this initial predicate, in which nothing ever changes.
pub(crate) fn standing_still(origin: &Spec, variables: &[Name], init: Expr) -> Spec {
    let declared = variables.iter().map(|name| Declaration { param: Param::plain(name.clone()), annotation: None });
    let definitions = [Def::new("Init", init), Def::new("Next", Expr::unchanged(variables))];
    let units = declared.map(Unit::Variable).chain(definitions.map(Unit::Def)).collect();
    let config = Config { invariants: Vec::new(), ..Config::init_next_inv() };
    let mut spec = Spec::new(vec![Module::new(origin.root().name.clone(), units)], config);
    spec.extend_libraries_of(origin);
    spec
}

/// The same model, configured by `INIT` and `NEXT`.
pub(crate) fn with_init_and_next(spec: &Spec) -> Option<Spec> {
    let (mut plain, mut fresh) = (spec.clone(), Fresh::new(spec));
    if !matches!(spec.config.behaviour, Behaviour::InitNext(..)) {
        let (init, next) = Model::new(spec, Budget::GENERAL).ok()?.formulas()?;
        let mut name_of = |stem, formula: Expr| match &formula.kind {
            Kind::Call(name, args) if args.is_empty() => name.clone(),
            _ => {
                let name = fresh.name(stem);
                plain.modules[0].units.push(Unit::Def(Def::new(name.clone(), formula)));
                name
            }
        };
        plain.config.behaviour = Behaviour::InitNext(name_of("Start", init), name_of("Step", next));
    }
    Some(plain)
}

fn variables_of(spec: &Spec) -> Vec<Name> {
    Names::new(spec).variables().iter().map(|declared| declared.param.name.clone()).collect()
}

fn describing(spec: &Spec, state: &State) -> Expr {
    Expr::junction(Op::And, equations(Names::new(spec).variables(), state, false))
}

pub(super) fn edits<'s>(spec: &'s Spec, prediction: Option<&'s Prediction>, suspects: &'s [State]) -> Vec<Edit<'s>> {
    let mut edits: Vec<Edit<'s>> = vec![Box::new(move |edited| {
        let prediction = prediction.filter(|prediction| prediction.states().len() <= MAX_LISTED_STATES)?;
        let states = prediction.states().map(|(state, _)| state).collect_vec();
        let init = Expr::junction(Op::Or, states.iter().map(|state| describing(spec, state)).collect());
        *edited = standing_still(spec, &Some(variables_of(spec)).filter(|names| !names.is_empty())?, init);
        declare_model_values_in(edited, states.iter().flat_map(|state| state.iter()));
        edited.annotate();
        Some(())
    })];
    edits.push(Box::new(|edited| with_init_and_next(edited).map(|plain| *edited = plain)));
    for state in suspects.iter().take(MAX_STARTS) {
        edits.push(Box::new(move |edited| {
            declare_model_values_in(edited, state.iter());
            redefine(edited, true, describing(spec, state))
        }));
    }
    edits.push(Box::new(|edited| redefine(edited, false, Expr::unchanged(&variables_of(spec)))));
    for unit in spec.units() {
        if let Unit::Def(def) = unit {
            edits.extend(
                transition(&def.body).map(|edge| -> Edit<'s> { Box::new(move |spec| bypass(spec, def, edge)) }),
            );
        }
    }
    edits
}

fn definition<'s>(spec: &'s mut Spec, name: &Name) -> Option<&'s mut Def> {
    spec.modules.iter_mut().flat_map(|module| &mut module.units).find_map(|unit| match unit {
        Unit::Def(def) if def.name == *name => Some(def),
        _ => None,
    })
}

/// Replaces the body of the configuration's `INIT` or `NEXT`. `None` if it has none.
fn redefine(spec: &mut Spec, is_init: bool, body: Expr) -> Option<()> {
    let Behaviour::InitNext(init, next) = spec.config.behaviour.clone() else { return None };
    definition(spec, if is_init { &init } else { &next }).map(|def| def.body = body)
}

/// A control variable, and the literals that an action takes it from and to.
type Transition<'s> = (&'s Expr, &'s Expr, &'s Expr);

fn transition(action: &Expr) -> Option<Transition<'_>> {
    let equations = action.operands_of(Op::And)?.iter().filter_map(|conjunct| conjunct.operands_of(Op::Eq));
    let equations = equations.filter(|sides| sides[1].is_literal()).collect_vec();
    equations.iter().cartesian_product(&equations).find_map(|(guard, update)| {
        (update[0].operands_of(Op::Prime)?[0] == guard[0]).then_some((&guard[0], &guard[1], &update[1]))
    })
}

/// Drops an edge of a control graph, and sends whatever led to its source on to its target.
fn bypass(spec: &mut Spec, edge: &Def, (variable, from, to): Transition<'_>) -> Option<()> {
    let redirect = |expr: &mut Expr, subject: &Expr| {
        if expr.operands_of(Op::Eq).is_some_and(|sides| sides[0] == *subject && sides[1] == *from) {
            *expr = Op::Eq.of([subject.clone(), to.clone()]);
        }
    };
    let (call, primed) = (Expr::name(edge.name.clone()), Op::Prime.of([variable.clone()]));
    spec.for_each_mut(&mut |expr| {
        redirect(expr, &primed);
        if let Some(branches) = expr.operands_of(Op::Or).filter(|branches| branches.contains(&call)) {
            *expr = Expr::junction(Op::Or, branches.iter().filter(|branch| **branch != call).cloned().collect());
        }
    });
    let Behaviour::InitNext(init, _) = spec.config.behaviour.clone() else { return None };
    definition(spec, &init)?.body.children_mut().into_iter().for_each(|conjunct| redirect(conjunct, variable));
    Some(())
}

/// Drops variables and their assignments. Where one was read, its initial value stands.
///
/// Returns two lists. The first drops halves, then quarters, of very many variables. The second drops one each.
pub(super) fn fewer_variables<'s>(
    spec: &'s Spec,
    prediction: Option<&'s Prediction>,
) -> (Vec<Edit<'s>>, Vec<Edit<'s>>) {
    const MANY: usize = 6;
    let count = variables_of(spec).len();
    let without = |slots: Vec<usize>| -> Edit<'s> {
        Box::new(move |edited| {
            slots.iter().for_each(|slot| drop_variable(edited, spec, *slot, prediction));
            (slots.len() < count).then_some(())
        })
    };
    let sizes =
        std::iter::successors(Some(count.div_ceil(2)), |size| (*size > 1).then(|| size / 2)).filter(|_| count > MANY);
    let groups = sizes.flat_map(|size| (0..count).collect_vec().rchunks(size).map(<[_]>::to_vec).collect_vec());
    (groups.map(without).collect(), (0..count).rev().map(|slot| without(vec![slot])).collect())
}

fn drop_variable(edited: &mut Spec, original: &Spec, slot: usize, prediction: Option<&Prediction>) {
    let all = variables_of(original).into_iter().map(Expr::name).collect_vec();
    let Declaration { param: Param { name, .. }, annotation } = Names::new(original).variables()[slot];
    let first = prediction.and_then(|prediction| prediction.states().next()).map(|(state, _)| &state[slot]);
    let value = first.map_or_else(|| Expr::int(0), |value| literal(value, annotation.as_ref()));
    edited.for_each_mut(&mut |expr| forget(expr, &all[slot], &all));
    for root in edited.roots_mut() {
        root.substitute(&mut |used, _| (used == name).then(|| value.clone()));
    }
    for module in &mut edited.modules {
        module.units.retain(|unit| !matches!(unit, Unit::Variable(_)) || unit.name() != Some(name));
    }
    declare_model_values_in(edited, first);
}

/// Takes a variable's assignments out of a node, and the variable out of a tuple of variables.
fn forget(expr: &mut Expr, variable: &Expr, all: &[Expr]) {
    let Kind::Op(op, operands) = &mut expr.kind else { return };
    let is_it = |subject: &Expr| subject.operands_of(Op::Prime).map_or(subject, |inner| &inner[0]) == variable;
    match op {
        Op::Eq | Op::In | Op::Unchanged if is_it(&operands[0]) => *expr = Expr::bool(true),
        Op::Tuple if operands.iter().all(|item| all.contains(item)) => operands.retain(|item| item != variable),
        Op::And => {
            operands.retain(|conjunct| *conjunct != Expr::bool(true));
            *expr = Expr::junction(Op::And, std::mem::take(operands));
        }
        _ => {}
    }
}
