//! Metamorphic testing: a module, and a rewrite of it that means the same.

use std::ops::Range;

use fastrand::Rng;
use tlafuzz_interpreter::Prediction;
use tlafuzz_tla::syntax::{Behaviour, Declaration, Expr, Op, Spec, Type, Unit};

use super::{Decoded, Method, pbt, temporal};
use crate::case::{Case, EquivalentVariant};
use crate::generate::{Choices, Sections, Swarm};
use crate::settings::{CaseKind, Settings};

/// The sections before these are those of the module.
const ORIGIN: usize = if temporal::SECTIONS > pbt::MODULE_SECTIONS { temporal::SECTIONS } else { pbt::MODULE_SECTIONS };
const REWRITES: usize = ORIGIN + 1;
/// One module in this many is made too large for the interpreter. Its hash decides, since it is slow.
const WIDE_ONE_IN: u32 = 32;

pub(super) struct Mt;

/// Multiplies the states by a variable that never changes.
fn widen(spec: &mut Spec, states: usize) {
    let Behaviour::InitNext(init, next) = spec.config.behaviour.clone() else { return };
    let (name, count) = (spec.fresh_name("copy"), EquivalentVariant::BUDGET.states / states.max(1) + 1);
    let copies = Op::Range.of([1, count as i64].map(Expr::int));
    let (start, kept) = (Op::In.of([Expr::name(name.clone()), copies]), Op::Unchanged.of([Expr::name(name.clone())]));
    for unit in &mut spec.modules[0].units {
        match unit {
            Unit::Def(def) if def.name == init => def.body = Op::And.of([def.body.clone(), start.clone()]),
            Unit::Def(def) if def.name == next => def.body = Op::And.of([def.body.clone(), kept.clone()]),
            _ => {}
        }
    }
    spec.modules[0].units.insert(0, Unit::Variable(Declaration::typed(name, Type::Int)));
}

impl Method for Mt {
    fn name(&self) -> &'static str {
        "mt"
    }

    fn kinds(&self) -> &'static [CaseKind] {
        &[CaseKind::Module]
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, REWRITES, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..REWRITES + 1
    }

    /// The rewrites are what is tested, so most mutants get new ones.
    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, _: &Settings) {
        if rng.bool() {
            sections.renew(REWRITES, rng);
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        if Choices::new(sections.get(ORIGIN)).chance(1, 4) {
            return temporal::decode(sections, settings);
        }
        let mut decoded = pbt::decode_module(sections, Swarm::draw(sections.get(pbt::SWARM), settings), settings);
        let is_wide =
            sections.hash() % WIDE_ONE_IN == 1 && !decoded.swarm.is_portable() && decoded.spec.config.view.is_none();
        if let Some(narrow) = decoded.prediction.take_if(|_| is_wide) {
            widen(&mut decoded.spec, narrow.states().len());
        }
        decoded
    }

    fn variant(
        &self,
        spec: &Spec,
        expected: Option<&Prediction>,
        sections: &Sections,
        settings: &Settings,
    ) -> Option<EquivalentVariant> {
        Some(EquivalentVariant::draw(spec, expected, sections.get(REWRITES), settings))
    }

    fn adopt(&self, case: &mut Case, seed: u64, settings: &Settings) {
        let (mut sections, expected) =
            (self.split(&[], settings), Prediction::of(&case.spec, EquivalentVariant::BUDGET));
        sections.renew(REWRITES, &mut Rng::with_seed(seed));
        case.variant = self.variant(&case.spec, expected.as_ref().ok(), &sections, settings).map(Box::new);
    }
}
