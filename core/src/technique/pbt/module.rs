//! A free-form module: several initial states, actions that branch and block, and an invariant on the data.

use std::ops::Range;

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Cause, Fault, Model, Prediction, Value, Verdict};
use tlafuzz_tla::syntax::{Binder, Category, Def, Expr, Kind, Module, Name, Op, Spec, Type, Unit};

use super::frame::Frame;
use super::{FIRST_OF_KIND, SWARM, aim, fan};
use crate::generate::{Choices, Definitions, Known, Manner, Sections, Swarm, Terms};
use crate::settings::Settings;
use crate::technique::{Decoded, assemble, draw_variables, edit, layers};
use crate::transform::define::make_defined;

// The sections after the common ones.
const FRAME: usize = FIRST_OF_KIND;
const TYPES: usize = FRAME + 1;
const INIT: usize = TYPES + 1;
const INVARIANT: usize = INIT + 1;
const CONDITIONS: usize = INVARIANT + 1;
const FIRST_ACTION: usize = CONDITIONS + 1;
pub(in crate::technique) const SECTIONS: usize = FIRST_ACTION + MAX_ACTIONS;
pub(super) const OF_FAN: Range<usize> = fan::sections(FIRST_ACTION);

const MAX_ACTIONS: usize = 5;

/// How the name of an action starts. Its number follows.
pub(super) const ACTION: &str = "Action";
const ASSUMED: Name = Name::new_inline("Assumed");
const HOLDS: Name = Name::new_inline("Holds");
const ARGUMENT: Name = Name::new_inline("id");
const PARENT: &str = "Parent";

/// The features that are given up, one at a time, until the module can be made defined and small.
#[derive(Clone, Copy)]
struct Attempt {
    frame: Frame,
    actions: usize,
    init: Manner,
}

impl Attempt {
    /// The manner of a fan's further initial predicates, each of which may have no state.
    fn start(self) -> Manner {
        Manner { may_block: self.init.may_branch, depth: self.init.depth + 1, ..self.init }
    }
}

pub(in crate::technique) fn decode(sections: &Sections, settings: &Settings) -> Decoded {
    decode_with(sections, Swarm::draw(sections.get(SWARM), settings), false, settings)
}

pub(super) fn decode_with(sections: &Sections, mut swarm: Swarm, is_fan: bool, settings: &Settings) -> Decoded {
    let mut choices = Choices::new(sections.get(FRAME));
    let (actions, frame) = (choices.within(1..=MAX_ACTIONS), Frame::draw(&mut choices, &swarm));
    let (actions, frame) = if is_fan { (fan::ACTIONS, frame.for_fan()) } else { (actions, frame) };
    if frame.has_model_values {
        swarm.has_many_strings = true;
        // The text of a model value would tell it from the others.
        swarm.forbid(Op::ToString);
    }
    let budget = Budget { steps_per_state: 12_000, ..Budget::generated(settings.max_states) };
    let variables = draw_variables(&mut Choices::new(sections.get(TYPES)), &swarm, settings);
    let mut attempt = Attempt { frame, actions, init: Manner { is_initial: true, depth: 2, ..Manner::FREE } };
    loop {
        let mut spec = swarm.with_its_library(build(sections, &swarm, &variables, attempt));
        let outcome = make_defined(&mut spec, budget).and_then(|found| prolong(&mut spec, found, &variables, budget));
        let Attempt { frame, actions, init } = &mut attempt;
        match outcome {
            // A module with no initial state stays only if it has one action, without an argument. TLC would still
            // enumerate the arguments, which the interpreter has not evaluated.
            Ok(found) if frame.is_stuck(&found) && init.may_block && (*actions > 1 || frame.argument.is_some()) => {
                init.may_block = false
            }
            Ok(prediction) => {
                // Only a symbolic checker needs an aim, since it lists no states. A term cannot name a model value.
                let may_aim = swarm.is_portable() && !frame.has_model_values && choices.chance(1, 2);
                let aimed = may_aim.then(|| aim::aimed(&spec, &prediction, &mut choices, &swarm, budget)).flatten();
                let (spec, prediction) = aimed.unwrap_or((spec, prediction));
                let decoded =
                    Decoded { spec: with_parent(spec, frame), claim: None, prediction: Some(prediction), swarm };
                return layers::now_and_then(decoded, &mut choices, budget);
            }
            Err(fault) if matches!(fault.cause, Cause::TooManyStates(_)) && frame.bound != Some(1) => {
                frame.bound = Some(frame.bound.map_or(4, |bound| bound.div_ceil(2)));
            }
            Err(_) if frame.argument.is_some() => frame.argument = None,
            Err(_) if *actions > 1 => *actions /= 2,
            Err(_) if init.may_branch => *init = Manner { is_initial: true, depth: 0, ..Manner::TOTAL },
            Err(fault) => {
                let plain = Sections::parse(&[], SECTIONS, 0);
                assert!(*sections != plain, "tlafuzz cannot make its plainest module defined: {}", fault.cause);
                return decode_with(&plain, Swarm::draw(&[], &Settings::default()), false, settings);
            }
        }
    }
}

fn build(sections: &Sections, swarm: &Swarm, variables: &[Known], attempt: Attempt) -> Spec {
    let (frame, mut definitions) = (attempt.frame, Definitions::default());
    definitions.units = frame.declarations();
    let (constants, readable) = (frame.constants(), [&frame.constants()[..], variables].concat());
    let mut formula = |section: usize, binder, scope: &[Known], make: &dyn Fn(&mut Terms<'_>) -> Expr| {
        frame.for_models(binder, |bound| {
            let terms = Terms::new(sections.get(section), swarm, &[&bound[..], scope].concat());
            let is_initial = section == INIT || section >= FIRST_ACTION + fan::ACTIONS;
            terms.in_state(if is_initial { &[] } else { variables }).defining(section, &mut definitions, make)
        })
    };
    let init = formula(INIT, Binder::Exists, &constants, &|terms| terms.action(variables, attempt.init));
    let mut start = |index| {
        let data = formula(OF_FAN.end - 1 - index, Binder::Exists, &constants, &|terms| {
            terms.action(variables, attempt.start())
        });
        Def::new(format!("Start{index}"), frame.init(data, fan::FIRST_START + index))
    };
    let starts =
        (0..if frame.is_fan { attempt.actions * fan::STARTS / fan::ACTIONS } else { 0 }).map(&mut start).collect_vec();
    let inits = [frame.init(init, 0)].into_iter().chain(starts.iter().map(|def| Expr::name(def.name.clone())));
    let mut defs = vec![Def::new("Init", Expr::junction(Op::Or, inits.collect()))];
    let params = frame.argument.iter().map(|_| (ARGUMENT, Type::Int)).collect_vec();
    for index in 0..attempt.actions {
        let action = |terms: &mut Terms<'_>| terms.within(&params, |terms| terms.action(variables, Manner::FREE));
        let mut body = frame.action(index, formula(FIRST_ACTION + index, Binder::Exists, &readable, &action));
        if swarm.has(Category::Operators) && index == 1 {
            body = Kind::Label("second".into(), Vec::new(), Box::new(body)).into();
        }
        defs.push(match frame.argument {
            Some(_) => Def::typed(format!("{ACTION}{index}"), &params, &Type::Bool, body),
            None => Def::new(format!("{ACTION}{index}"), body),
        });
    }
    let holds = formula(INVARIANT, Binder::Forall, &readable, &|terms| terms.test());
    let picked = |manner| Terms::new(sections.get(CONDITIONS), swarm, &constants).options(&Type::Int, false, manner);
    let mut steps = steps(&defs[1..], frame.argument.map(picked));
    if frame.is_fan && swarm.allows(Op::Enabled) {
        let kept = [variables, &frame.counters()[1..]].concat();
        steps.extend(fan::enabled_tests(&steps, variables, &kept, &mut Choices::new(sections.get(INVARIANT))));
    }
    let (closing, mut config) = frame.close(steps, variables);
    defs.extend(closing);
    defs.extend([Def::new(HOLDS, holds), Def::new("Inv", frame.invariant(Expr::name(HOLDS)))]);
    if frame.has_action_constraint {
        let scope = [readable, variables.iter().map(Known::primed).collect()].concat();
        let is_idle = Op::Eq.of([variables[0].primed().term, variables[0].term.clone()]);
        let test = Terms::new(sections.get(CONDITIONS), swarm, &scope).test();
        defs.push(Def::new("Allowed", Op::Or.of([test, is_idle])));
        config.action_constraints.push("Allowed".into());
    }
    let assumption = frame.has_assumption.then(|| {
        let condition = Terms::new(sections.get(CONDITIONS), swarm, &constants).expression(&Type::Bool, swarm.depth);
        [Unit::Def(Def::new(ASSUMED, condition)), Unit::Assume(Expr::name(ASSUMED))]
    });
    let units = assumption.into_iter().flatten().chain(starts.into_iter().chain(defs).map(Unit::Def));
    assemble(&[variables, &frame.counters()].concat(), definitions, units, config)
}

/// The disjuncts of `Next`. TLC splits a quantifier over a constant set into an action for each element.
fn steps(actions: &[Def], arguments: Option<Expr>) -> Vec<Expr> {
    let call = |def: &Def| Expr::call(def.name.clone(), def.params.iter().map(|param| Expr::name(param.name.clone())));
    let calls = actions.iter().map(call).collect();
    match arguments {
        Some(set) => vec![Expr::bind(Binder::Exists, ARGUMENT, set, Expr::junction(Op::Or, calls))],
        None => calls,
    }
}

/// Negates a false assumption, and an invariant that fails at once. Either would end the run before it shows anything.
fn prolong(
    spec: &mut Spec,
    mut prediction: Prediction,
    variables: &[Known],
    budget: Budget,
) -> Result<Prediction, Box<Fault>> {
    if prediction.verdict() == Verdict::FalseAssumption {
        edit(spec, &ASSUMED, |body| Op::Not.of([body]));
        prediction = make_defined(spec, budget)?;
    }
    let holds_in = |state| Model::new(spec, budget).and_then(|model| model.value_in(&HOLDS, state));
    if prediction.states().next().is_some_and(|(state, _)| matches!(holds_in(state), Ok(Value::Bool(false)))) {
        edit(spec, &HOLDS, |body| Op::Not.of([body]));
        prediction = make_defined(spec, budget)?;
    }
    // A checker may refuse an invariant that mentions no variable.
    if !spec.mentions_variable(&Expr::name(HOLDS)) || spec.modules.len() > 1 {
        edit(spec, &HOLDS, |body| Op::And.of([body, Op::Eq.of([0, 1].map(|_| variables[0].term.clone()))]));
    }
    Ok(prediction)
}

/// If the frame has a parent, moves all that comes before `Init` into a module that the root extends.
fn with_parent(mut spec: Spec, frame: &Frame) -> Spec {
    let root = &mut spec.modules[0];
    let is_init = |unit: &Unit| unit.name().is_some_and(|name| name == "Init");
    if let Some(init) = root.units.iter().position(is_init).filter(|_| frame.has_parent) {
        let parent =
            Module { extends: root.extends.clone(), ..Module::new(PARENT, root.units.drain(..init).collect_vec()) };
        root.extends.push(PARENT.into());
        spec.modules.insert(1, parent);
    }
    spec
}
