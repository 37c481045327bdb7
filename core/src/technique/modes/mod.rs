//! A small model for a checker's other modes. The options that choose the mode are drawn when the case is run.
//!
//! Most of what those modes write is about a trace, so most models have one, and many end where a constraint does.

mod large;

use std::ops::Range;

use fastrand::Rng;
use tlafuzz_interpreter::{Budget, Prediction, Verdict};
use tlafuzz_tla::syntax::{Config, Def, Expr, Module, Op, Spec, Unit};

use super::{Decoded, Method, edit, pbt, restate, temporal};
use crate::case::ROOT_MODULE;
use crate::generate::{Choices, Sections, Swarm};
use crate::settings::Settings;

/// The section that says which technique makes the model, and how it is changed. That technique reads the earlier ones.
const SHAPE: usize = if temporal::SECTIONS > pbt::MODULE_SECTIONS { temporal::SECTIONS } else { pbt::MODULE_SECTIONS };

/// The most states. A mode may print a trace for each.
const MAX_STATES: usize = 150;

/// One model in this many is [`large`].
const LARGE_ONE_IN: u32 = 96;

pub(super) struct Modes;

/// Whether a campaign asks for neither smaller models nor fewer operators than usual.
fn allows_large(settings: &Settings) -> bool {
    settings.max_states >= Settings::default().max_states && settings.ignore.is_empty()
}

/// Adds a constraint that rules out just the states that violate the invariant, or the steps to them.
fn constrain_at_violation(spec: &mut Spec, is_of_steps: bool) {
    let (name, holds) = (spec.fresh_name("Within"), Expr::name("Inv"));
    spec.modules[0]
        .units
        .push(Unit::Def(Def::new(name.clone(), if is_of_steps { Op::Prime.of([holds]) } else { holds })));
    if is_of_steps { &mut spec.config.action_constraints } else { &mut spec.config.constraints }.push(name);
}

/// The model with a search that ends at its very start: there is no initial state or no step, a constraint rules them all
/// out, an initial state violates the invariant, an assumption is false, or the module has nothing but an assumption.
fn cut_short(spec: &Spec, way: usize) -> Spec {
    if way == 7 {
        let assumption = Unit::Assume(Op::Eq.of([Expr::int(0), Expr::int(0)]));
        return Spec::new(vec![Module::new(ROOT_MODULE, vec![assumption])], Config::default());
    }
    let (name, is_later) = (spec.fresh_name("Within"), Op::Greater.of([Expr::name(pbt::STEP), Expr::int(0)]));
    let mut spec = spec.clone();
    let mut conjoin = |name, condition| edit(&mut spec, name, |body| Op::And.of([body, condition]));
    match way {
        0 => conjoin("Init", is_later),
        1 => conjoin("Next", is_later),
        2 | 3 => conjoin("Inv", is_later),
        6 => spec.modules[0].units.push(Unit::Assume(Op::Eq.of([Expr::int(0), Expr::int(1)]))),
        _ => {
            let config = &mut spec.config;
            if way == 4 { &mut config.action_constraints } else { &mut config.constraints }.push(name.clone());
            spec.modules[0].units.push(Unit::Def(Def::new(name, is_later)));
        }
    }
    spec
}

impl Method for Modes {
    fn name(&self) -> &'static str {
        "modes"
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, SHAPE, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..SHAPE + 1
    }

    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, _: &Settings) {
        if rng.bool() {
            sections.renew(SHAPE, rng);
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        // The hash decides, so that mutants do not inherit the size.
        if sections.hash() % LARGE_ONE_IN == 1
            && allows_large(settings)
            && let swarm = Swarm::draw(sections.get(pbt::SWARM), settings)
            && !swarm.is_portable()
        {
            let spec = large::draw(&mut Rng::with_seed(sections.hash().into()));
            return Decoded { spec, claim: None, prediction: None, swarm };
        }
        let choices = &mut Choices::new(sections.get(SHAPE));
        if choices.chance(2, 5) {
            return temporal::history::now_and_then(temporal::decode(sections, settings), sections);
        }
        let max_states = settings.max_states.min(MAX_STATES);
        let (mut decoded, budget) =
            (pbt::decode_module(sections, &Settings { max_states, ..settings.clone() }), Budget::generated(max_states));
        // An aim cannot name a model value, and tells apart the states that a view merges.
        let config = &decoded.spec.config;
        let may_aim = config.view.is_none()
            && config.overrides.iter().all(|entry| entry.name != pbt::MODELS)
            && choices.chance(2, 3);
        let is_at_step = choices.chance(1, 4) && !decoded.swarm.is_portable() && !config.has_constraints();
        let aimed = decoded.prediction.as_ref().filter(|_| may_aim).and_then(|found| match is_at_step {
            true => pbt::aimed_at_step(&decoded.spec, found, choices, budget),
            false => pbt::aimed(&decoded.spec, found, choices, &decoded.swarm, budget),
        });
        if let Some((spec, prediction)) = aimed {
            (decoded.spec, decoded.prediction) = (spec, Some(prediction));
        }
        let is_violated = decoded
            .prediction
            .as_ref()
            .and_then(|found| found.steps_to(Verdict::Counterexample))
            .is_some_and(|steps| steps > 0);
        if is_violated && !decoded.swarm.is_portable() && choices.chance(1, 3) {
            let mut spec = decoded.spec.clone();
            let has_enabled = spec.reaches(&Expr::name("Inv"), &|expr| expr.operator() == Some(Op::Enabled));
            constrain_at_violation(&mut spec, choices.chance(1, 3) && !has_enabled);
            if let Ok(prediction) = Prediction::of(&spec, budget) {
                (decoded.spec, decoded.prediction) = (spec, Some(prediction));
            }
        }
        let has_step = decoded.spec.root().units.iter().any(|unit| unit.name().is_some_and(|name| name == pbt::STEP));
        let short = (choices.chance(1, 6) && has_step && !decoded.swarm.is_portable())
            .then(|| cut_short(&decoded.spec, choices.below(8)));
        restate::now_and_then(decoded.restated(short, budget), sections, budget)
    }
}
