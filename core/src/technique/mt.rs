//! Metamorphic testing: a module, and a rewrite of it that means the same.

use std::ops::Range;

use fastrand::Rng;
use tlafuzz_interpreter::Prediction;
use tlafuzz_tla::syntax::{Behaviour, Declaration, Expr, Op, Spec, Type, Unit};

use super::{Decoded, Method, edit, number, pbt, temporal};
use crate::case::{Case, EquivalentVariant};
use crate::generate::{Choices, Sections};
use crate::settings::Settings;

/// The section that says whether `temporal` or `pbt` makes the module. That technique reads the earlier sections.
const ORIGIN: usize = if temporal::SECTIONS > pbt::MODULE_SECTIONS { temporal::SECTIONS } else { pbt::MODULE_SECTIONS };
const REWRITES: usize = ORIGIN + 1;
/// One module in this many is made too large for the interpreter. A hash decides, so mutants do not inherit it.
const WIDE_ONE_IN: u32 = 32;

pub(super) struct Mt;

/// Adds a variable that never changes, with enough initial values to take the states past the interpreter's budget.
fn widen(spec: &mut Spec, states: usize) {
    let Behaviour::InitNext(init, next) = spec.config.behaviour.clone() else { return };
    let (name, count) = (spec.fresh_name("copy"), EquivalentVariant::BUDGET.states / states.max(1) + 1);
    let copies = Op::Range.of([1, count].map(number));
    edit(spec, &init, |body| Op::And.of([body, Op::In.of([Expr::name(name.clone()), copies])]));
    edit(spec, &next, |body| Op::And.of([body, Op::Unchanged.of([Expr::name(name.clone())])]));
    spec.modules[0].units.insert(0, Unit::Variable(Declaration::typed(name, Type::Int)));
}

impl Method for Mt {
    fn name(&self) -> &'static str {
        "mt"
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, REWRITES, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..REWRITES + 1
    }

    /// The rewrites are what is tested, so half of the mutants get new ones.
    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, _: &Settings) {
        if rng.bool() {
            sections.renew(REWRITES, rng);
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        if Choices::new(sections.get(ORIGIN)).chance(1, 4) {
            return temporal::decode(sections, settings);
        }
        let mut decoded = pbt::decode_module(sections, settings);
        let is_wide =
            sections.hash() % WIDE_ONE_IN == 1 && !decoded.swarm.is_portable() && decoded.spec.config.view.is_none();
        if let Some(narrow) = decoded.prediction.take_if(|_| is_wide) {
            widen(&mut decoded.spec, narrow.states().len());
        }
        decoded
    }

    fn variant(&self, decoded: &Decoded, sections: &Sections, settings: &Settings) -> Option<EquivalentVariant> {
        Some(EquivalentVariant::draw(&decoded.spec, decoded.prediction.as_ref(), sections.get(REWRITES), settings))
    }

    fn adopt(&self, case: &mut Case, seed: u64, settings: &Settings) {
        let expected = Prediction::of(&case.spec, EquivalentVariant::BUDGET).ok();
        let mut sections = self.split(&[], settings);
        sections.renew(REWRITES, &mut Rng::with_seed(seed));
        let variant = EquivalentVariant::draw(&case.spec, expected.as_ref(), sections.get(REWRITES), settings);
        case.variant = Some(Box::new(variant));
    }
}
