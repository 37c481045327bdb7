//! A small module in an unusual but legal spelling. A checker must accept it, and compute what its tree means.

mod shapes;

use std::ops::Range;

use fastrand::Rng;
use tlafuzz_interpreter::{Budget, Prediction};
use tlafuzz_tla::print::Spelling;
use tlafuzz_tla::syntax::Unit;

use super::{Decoded, Method, pbt, temporal};
use crate::Settings;
use crate::generate::{Choices, Sections, Swarm};

/// The section that chooses the spellings and the kind of module. That kind reads the earlier ones.
const SPELLINGS: usize =
    if temporal::SECTIONS > pbt::MODULE_SECTIONS { temporal::SECTIONS } else { pbt::MODULE_SECTIONS };

/// The search is not what is tested, so it is kept short.
const MAX_STATES: usize = 12;

pub(super) struct Syntax;

fn of_shapes(sections: &Sections, settings: &Settings) -> Option<Decoded> {
    let mut swarm = Swarm::draw(&[], settings);
    swarm.dialect = crate::Dialect::Full;
    let spec = shapes::module(sections.hash().into());
    let prediction = Prediction::of(&spec, Budget::generated(MAX_STATES)).ok()?;
    swarm.options.insert("print.parentheses".into(), "minimal".into());
    Some(Decoded { spec, claim: None, prediction: Some(prediction), swarm })
}

impl Method for Syntax {
    fn name(&self) -> &'static str {
        "syntax"
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, SPELLINGS, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..SPELLINGS + 1
    }

    /// The spelling is what is tested, so most mutants get a new one.
    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, _: &Settings) {
        if rng.u8(..4) > 0 {
            sections.renew(SPELLINGS, rng);
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let choices = &mut Choices::new(sections.get(SPELLINGS));
        let kind = choices.below(8);
        let shapes = (kind >= 4).then(|| of_shapes(sections, settings)).flatten();
        let is_of_shapes = shapes.is_some();
        let mut decoded = shapes.unwrap_or_else(|| match kind {
            0 => temporal::decode(sections, settings),
            _ => pbt::decode_module(
                sections,
                &Settings { max_states: settings.max_states.min(MAX_STATES), ..settings.clone() },
            ),
        });
        if choices.chance(1, 2) {
            decoded.swarm.options.insert("print.junctions".into(), "bullets".into());
        }
        let has_assumption = decoded.spec.units().iter().any(|unit| matches!(unit, Unit::Assume(_)));
        for spelling in Spelling::ALL {
            // A refusal of one of these hides all else in its module, and some builds are known to refuse them.
            let is_rare = matches!(spelling, Spelling::BareMinus | Spelling::BareArms | Spelling::Unicode);
            let is_apt = match spelling {
                Spelling::Named => has_assumption,
                // A definition in the middle of an action or a property is past the limits of some checkers.
                Spelling::References => is_of_shapes,
                Spelling::Qualified => !is_of_shapes,
                Spelling::InPlace => decoded.spec.modules.len() > 1,
                _ => true,
            };
            if choices.chance(1, if is_rare { 8 } else { 3 }) && is_apt {
                decoded.swarm.options.insert(spelling.key().into(), choices.within(1..=9).to_string());
            }
        }
        decoded
    }
}
