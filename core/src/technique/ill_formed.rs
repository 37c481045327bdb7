//! Generates a valid module, and the options that say which rule of the language to violate in it, and where.

use std::ops::Range;

use strum::VariantArray;
use tlafuzz_tla::syntax::Unit;

use super::{Decoded, Method, pbt};
use crate::case::violation::{BROKEN_RULE, Broken, DEFINITION, LanguageRule, PLACE, WAY, WAYS};
use crate::generate::{Choices, Sections};
use crate::settings::Settings;

/// The section that chooses the rule violation. The others are those of a `pbt` module, which does not read this one.
const VIOLATION: usize = 0;

pub(super) struct IllFormed;

impl Method for IllFormed {
    fn name(&self) -> &'static str {
        "ill_formed"
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, pbt::MODULE_SECTIONS - 1, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..pbt::MODULE_SECTIONS
    }

    /// The rule violation is what is tested, so most mutants get a new one.
    fn refresh(&self, sections: &mut Sections, rng: &mut fastrand::Rng, _: &Settings) {
        if rng.u8(..4) > 0 {
            sections.renew(VIOLATION, rng);
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let mut decoded = pbt::decode_module(sections, settings);
        let choices = &mut Choices::new(sections.get(VIOLATION));
        let defs = decoded.spec.root().units.iter().filter(|unit| matches!(unit, Unit::Def(_)));
        let names: Vec<_> = defs.filter_map(Unit::name).collect();
        let first = choices.below(LanguageRule::VARIANTS.len());
        let (is_portable, options) = (decoded.swarm.is_portable(), &mut decoded.swarm.options);
        DEFINITION.set(options, choices.pick(&names).to_string());
        PLACE.set(options, choices.below(32));
        WAY.set(options, choices.below(WAYS));
        // The rule about the configuration can be violated in every module, so the search ends.
        for rule in LanguageRule::VARIANTS.iter().cycle().skip(first) {
            BROKEN_RULE.set(options, *rule);
            // A checker that has types takes the portable cases, and reports no undefined term.
            let unenforced = if is_portable { LanguageRule::UndefinedTerm } else { LanguageRule::TypeError };
            if *rule != unenforced && Broken::of(&decoded.spec, options).is_some() {
                break;
            }
        }
        decoded
    }
}
