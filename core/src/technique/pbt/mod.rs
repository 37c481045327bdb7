//! Property-based testing, with cases of no fixed shape: a free-form module, or a batch of expressions.

mod aim;
mod batch;
mod frame;
mod module;

use std::ops::Range;
use std::sync::Arc;

pub(super) use aim::aimed;
pub(super) use batch::{Batch, read_claim as read_batch_claim};
use fastrand::Rng;
pub(super) use frame::MODELS;
pub(super) use module::{SECTIONS as MODULE_SECTIONS, decode as decode_module};
use tlafuzz_interpreter::Budget;

use super::gbt::Gbt;
use super::{Decoded, Header, Method, restated_now_and_then, spoil};
use crate::case::Claim;
use crate::generate::{Choices, Sections, Swarm};
use crate::settings::{CaseKind, Settings};

// The sections that both kinds have.
const KIND: usize = 0;
pub(super) const SWARM: usize = 1;
const FIRST_OF_KIND: usize = 2;

const GRAPHS: Gbt = Gbt { is_guarded: false };

pub(super) struct Pbt;

fn kind_of(sections: &Sections, settings: &Settings) -> CaseKind {
    settings.kind.unwrap_or_else(|| *Choices::new(sections.get(KIND)).pick(&[CaseKind::Module, CaseKind::Expr]))
}

impl Method for Pbt {
    fn name(&self) -> &'static str {
        "pbt"
    }

    fn kinds(&self) -> &'static [CaseKind] {
        &[CaseKind::Module, CaseKind::Expr, CaseKind::Graph]
    }

    fn split(&self, input: &[u8], settings: &Settings) -> Sections {
        match settings.kind {
            Some(CaseKind::Graph) => GRAPHS.split(input, settings),
            _ => Sections::parse(input, batch::FIRST_EXPRESSION, batch::MAX_EXPRESSIONS),
        }
    }

    fn sections_in_use(&self, sections: &Sections, settings: &Settings) -> Range<usize> {
        match kind_of(sections, settings) {
            CaseKind::Graph => GRAPHS.sections_in_use(sections, settings),
            CaseKind::Module => SWARM..module::SECTIONS,
            CaseKind::Expr => SWARM..batch::FIRST_EXPRESSION + batch::MAX_EXPRESSIONS,
        }
    }

    fn parts(&self, sections: &Sections, settings: &Settings) -> Vec<usize> {
        match kind_of(sections, settings) {
            CaseKind::Graph => GRAPHS.parts(sections, settings),
            CaseKind::Module => Vec::new(),
            CaseKind::Expr => (batch::FIRST_EXPRESSION..).take(batch::MAX_EXPRESSIONS).collect(),
        }
    }

    fn lenders(&self, settings: &Settings) -> usize {
        if settings.kind == Some(CaseKind::Graph) { 0 } else { batch::LENDERS }
    }

    fn part_defining(&self, stem: &str, number: usize, settings: &Settings) -> Option<usize> {
        match settings.kind {
            Some(CaseKind::Graph) => GRAPHS.part_defining(stem, number, settings),
            _ => (batch::STEMS.contains(&stem) && number < batch::MAX_EXPRESSIONS)
                .then_some(batch::FIRST_EXPRESSION + number),
        }
    }

    fn dialect_section(&self, settings: &Settings) -> Option<usize> {
        if settings.kind == Some(CaseKind::Graph) { GRAPHS.dialect_section(settings) } else { Some(SWARM) }
    }

    /// Renews most expressions of a batch. With only one new expression, the run would be spent on the old ones.
    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, settings: &Settings) {
        // The kind is redrawn now and then. Otherwise the kind that adds more coverage would starve the other.
        if settings.kind.is_none() && rng.u8(..3) == 0 {
            sections.renew(KIND, rng);
        }
        let in_use = self.sections_in_use(sections, settings);
        match kind_of(sections, settings) {
            CaseKind::Expr => {
                let stale = (batch::FIRST_EXPRESSION..in_use.end).filter(|_| rng.u8(..4) > 0).collect::<Vec<_>>();
                stale.into_iter().for_each(|index| sections.renew(index, rng));
            }
            CaseKind::Module => sections.truncate(in_use.end),
            CaseKind::Graph => {}
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let swarm = || Swarm::draw_with_library(sections.get(SWARM), settings);
        match kind_of(sections, settings) {
            CaseKind::Graph => GRAPHS.decode(sections, settings),
            CaseKind::Module => {
                let decoded = module::decode_with(sections, swarm(), settings);
                let decoded = restated_now_and_then(decoded, sections, Budget::generated(settings.max_states));
                spoil::now_and_then(decoded, sections)
            }
            CaseKind::Expr => batch::decode(sections, swarm()),
        }
    }

    fn read_claim(&self, header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
        Ok(batch::read_claim(header)?.or(GRAPHS.read_claim(header)?))
    }
}
