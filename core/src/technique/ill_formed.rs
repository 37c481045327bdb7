//! A valid module in which one rule of the language is to be broken.

use std::ops::Range;

use strum::VariantArray;
use tlafuzz_tla::syntax::Unit;

use super::{Decoded, Method, pbt};
use crate::case::violation::{BROKEN_RULE, Broken, DEFINITION, LanguageRule, PLACE, WAY};
use crate::generate::{Choices, Sections, Swarm};
use crate::settings::{CaseKind, Settings};

/// The section in which `pbt` has its kind. The others are those of its modules.
const BREAK: usize = 0;

pub(super) struct IllFormed;

impl Method for IllFormed {
    fn name(&self) -> &'static str {
        "ill_formed"
    }

    fn kinds(&self) -> &'static [CaseKind] {
        &[CaseKind::Module]
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, pbt::MODULE_SECTIONS - 1, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..pbt::MODULE_SECTIONS
    }

    /// The break is what is tested, so most mutants get a new one.
    fn refresh(&self, sections: &mut Sections, rng: &mut fastrand::Rng, _: &Settings) {
        if rng.u8(..4) > 0 {
            sections.renew(BREAK, rng);
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let mut decoded = pbt::decode_module(sections, Swarm::draw(sections.get(pbt::SWARM), settings), settings);
        let choices = &mut Choices::new(sections.get(BREAK));
        let defs = decoded.spec.root().units.iter().filter(|unit| matches!(unit, Unit::Def(_)));
        let (first, names) =
            (choices.below(LanguageRule::VARIANTS.len()), defs.filter_map(Unit::name).collect::<Vec<_>>());
        let (is_portable, options) = (decoded.swarm.is_portable(), &mut decoded.swarm.options);
        DEFINITION.set(options, choices.pick(&names).to_string());
        PLACE.set(options, choices.below(32));
        WAY.set(options, choices.below(12));
        // Every module has a configuration to break, so the search ends.
        for rule in LanguageRule::VARIANTS.iter().cycle().skip(first) {
            BROKEN_RULE.set(options, *rule);
            if (is_portable || *rule != LanguageRule::TypeError) && Broken::of(&decoded.spec, options).is_some() {
                break;
            }
        }
        decoded
    }
}
