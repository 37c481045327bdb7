//! A small system with cycles and fairness, and a temporal property.

pub(super) mod history;
mod property;
mod refinement;
mod system;

use std::ops::Range;

use property::Property;
use system::{System, VARIABLES};
use tlafuzz_interpreter::{Budget, Prediction, Verdict};
use tlafuzz_tla::syntax::{Behaviour, Binder, Config, Def, Expr, Op, Spec, Unit};

use super::{Decoded, Method, assemble, layers, spoil, tuple_definition, unchanged};
use crate::generate::{Choices, Definitions, Sections, Swarm, Terms};
use crate::settings::Settings;
use crate::transform::define::make_defined;

// The sections of an input.
const SWARM: usize = 0;
const SYSTEM: usize = 1;
const INIT: usize = 2;
const FAIRNESS: usize = 3;
const FIRST_ACTION: usize = 4;
const FIRST_PROPERTY: usize = FIRST_ACTION + MAX_ACTIONS;
pub(super) const SECTIONS: usize = FIRST_PROPERTY + CANDIDATES;

const MAX_ACTIONS: usize = 4;
/// How many properties are drawn. The first with the wanted verdict is taken, since most random ones are violated.
const CANDIDATES: usize = 4;
const MAX_STATES: usize = 60;

/// One system in this many is multiplied by [`LAPS`], so that a checker's tables and buffers for its graph must grow.
const LARGE_ONE_IN: u32 = 40;
const LAPS: usize = 70;

/// The verdict that the property should have. `HoldsIfFair` means that it fails without the fairness conditions.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Any,
    Holds,
    HoldsIfFair,
}

pub(super) struct Temporal;

fn build(sections: &Sections, swarm: &Swarm, system: &System, property: usize) -> Spec {
    let (variables, choices) = (&system.variables, &mut Choices::new(sections.get(FAIRNESS)));
    let terms = |section| Terms::new(sections.get(section), swarm, variables);
    let mut defs = vec![Def::new("Init", system.init(&mut Terms::new(sections.get(INIT), swarm, &[])))];
    defs.extend((0..system.actions.len()).map(|index| system.action(index, &mut terms(FIRST_ACTION + index))));

    // A symbolic checker adds no stuttering of its own, and takes no fairness.
    let stutter = choices.chance(if swarm.is_portable() { 4 } else { 1 }, 8);
    let mut declared = system.declared();
    let stutter = stutter.then(|| unchanged(&declared));
    let mut fairness = if swarm.is_portable() || choices.chance(1, 10) { Vec::new() } else { system.fairness(choices) };
    // A checker may refuse a conjunct `[]P`, but must not ignore it.
    if !swarm.is_portable() && choices.chance(1, 24) {
        fairness.push(Op::Always.of([Op::LessEq.of([Expr::name(system::PLACE), system.place(choices)])]));
    }
    let actions = (0..system.actions.len()).map(|index| system.about(index, Binder::Exists, |action| action));
    let steps = Op::Always.of([Op::OrStutter.of([Expr::name("Next"), Expr::name(VARIABLES)])]);
    defs.extend([
        Def::new("Next", Op::Or.of(actions.chain(stutter))),
        tuple_definition(VARIABLES, &declared),
        Def::new("Spec", Op::And.of([Expr::name("Init"), steps].into_iter().chain(fairness))),
    ]);
    let mut config = Config { properties: vec!["Prop".into()], ..Config::default() };
    if !swarm.is_portable() && choices.chance(1, 8) {
        let is_of_steps = choices.chance(1, 2);
        defs.push(Def::new("Within", system.constraint(is_of_steps, choices)));
        if is_of_steps { &mut config.action_constraints } else { &mut config.constraints }.push("Within".into());
    }
    let units = defs.into_iter().map(Unit::Def).chain(Property::draw(system, swarm, terms(property)));
    config.behaviour = Behaviour::Specification("Spec".into());
    // A checker that compares two states may go through their variables in either order.
    let moved = (declared.len() - variables.len()) * choices.below(2);
    declared.rotate_right(moved);
    assemble(&declared, Definitions::default(), units, config)
}

/// The specification without its fairness conditions.
fn unfair(spec: &Spec) -> Spec {
    let behaviour = Behaviour::InitNext("Init".into(), "Next".into());
    Spec { config: Config { behaviour, ..spec.config.clone() }, ..spec.clone() }
}

/// Draws a system and a property. Returns `None` if they cannot be made defined and small.
///
/// A specification on which a self-check fails is taken at once. It has no prediction, so it is interpreted again, and
/// the contradiction stops the run.
fn attempt(sections: &Sections, swarm: &Swarm, may_have_data: bool, laps: usize) -> Option<(Spec, Option<Prediction>)> {
    let (choices, budget) = (&mut Choices::new(sections.get(SYSTEM)), Budget::generated(MAX_STATES.max(8 * laps)));
    let if_fair = if swarm.is_portable() { Wanted::Holds } else { Wanted::HoldsIfFair };
    let wanted = *choices.pick(&[Wanted::Any, if_fair, Wanted::Holds, if_fair, Wanted::Any]);
    let system = System::draw(choices, swarm, may_have_data, MAX_ACTIONS);
    let (system, mut first) = (system.with_kinds(choices, swarm).with_laps(laps), None);
    for property in FIRST_PROPERTY..SECTIONS {
        let mut spec = build(sections, swarm, &system, property);
        let prediction = match make_defined(&mut spec, budget) {
            Ok(prediction) => prediction,
            Err(fault) => return fault.cause.is_contradiction().then_some((spec, None)),
        };
        let is_wanted = match (wanted, prediction.verdict()) {
            (Wanted::Any, _) | (Wanted::Holds, Verdict::Pass) => true,
            (Wanted::HoldsIfFair, Verdict::Pass) => match Prediction::of(&unfair(&spec), budget) {
                Err(cause) if cause.is_contradiction() => return Some((unfair(&spec), None)),
                if_unfair => if_unfair.is_ok_and(|if_unfair| if_unfair.verdict() != Verdict::Pass),
            },
            _ => false,
        };
        if is_wanted {
            return Some((spec, Some(prediction)));
        }
        first.get_or_insert((spec, Some(prediction)));
    }
    first
}

/// Decodes a system and its property, and never spoils them.
pub(super) fn decode(sections: &Sections, settings: &Settings) -> Decoded {
    decode_within(sections, settings, false)
}

fn decode_within(sections: &Sections, settings: &Settings, may_be_large: bool) -> Decoded {
    let swarm = Swarm::draw(sections.get(SWARM), settings);
    let large = (may_be_large && !swarm.is_portable()).then(|| attempt(sections, &swarm, false, LAPS)).flatten();
    let made = large.or_else(|| attempt(sections, &swarm, true, 0)).or_else(|| attempt(sections, &swarm, false, 0));
    let plainest = || attempt(&Temporal.split(&[], settings), &Swarm::draw(&[], &Settings::default()), false, 0);
    let (spec, prediction) = made.or_else(plainest).expect("the plainest system is defined");
    let (decoded, last) = (Decoded { spec, claim: None, prediction, swarm }, sections.get(SYSTEM).last_chunk::<8>());
    layers::now_and_then(decoded, &mut Choices::new(last.map_or(&[], |bytes| bytes)), Budget::generated(MAX_STATES))
}

impl Method for Temporal {
    fn name(&self) -> &'static str {
        "temporal"
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, FIRST_PROPERTY, CANDIDATES)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..SECTIONS
    }

    /// Few other cases are without fairness, for which a checker may have a search of its own.
    fn dialect_section(&self, _: &Settings) -> Option<usize> {
        None
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        // The hash decides, so that mutants do not inherit the size.
        let may_be_large = sections.hash() % LARGE_ONE_IN == 1;
        history::now_and_then(spoil::now_and_then(decode_within(sections, settings, may_be_large), sections), sections)
    }
}
