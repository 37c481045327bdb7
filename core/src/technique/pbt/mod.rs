//! Property-based testing, with cases of no fixed shape: a free-form module, or a batch of expressions.

mod aim;
mod batch;
mod contexts;
mod fan;
mod frame;
mod held;
mod lending;
mod maker;
mod module;

use std::ops::Range;
use std::sync::Arc;

pub(super) use aim::{aimed, aimed_at_step};
pub(super) use batch::{Batch, read_claim as read_batch_claim};
pub use contexts::Contexts;
use fastrand::Rng;
pub(super) use frame::{MODELS, STEP};
use maker::{FIRST_EXPRESSION, MAX_EXPRESSIONS};
pub(super) use module::{SECTIONS as MODULE_SECTIONS, decode as decode_module};
use tlafuzz_interpreter::Budget;

use super::gbt::Gbt;
use super::{Decoded, Header, Method, renewal, restate, spoil};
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

/// Whether a module is a fan. A bounded search shows no set of states, and so would make little of one.
fn is_fan(sections: &Sections, settings: &Settings) -> bool {
    sections.get(KIND).get(1).is_some_and(|byte| byte % 2 == 1)
        && !Swarm::draw(sections.get(SWARM), settings).is_portable()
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
            _ => Sections::parse(input, FIRST_EXPRESSION, MAX_EXPRESSIONS),
        }
    }

    fn sections_in_use(&self, sections: &Sections, settings: &Settings) -> Range<usize> {
        match kind_of(sections, settings) {
            CaseKind::Graph => GRAPHS.sections_in_use(sections, settings),
            CaseKind::Module if is_fan(sections, settings) => SWARM..module::OF_FAN.end,
            CaseKind::Module => SWARM..module::SECTIONS,
            CaseKind::Expr => SWARM..FIRST_EXPRESSION + MAX_EXPRESSIONS,
        }
    }

    fn parts(&self, sections: &Sections, settings: &Settings) -> Vec<usize> {
        match kind_of(sections, settings) {
            CaseKind::Graph => GRAPHS.parts(sections, settings),
            CaseKind::Module if is_fan(sections, settings) => module::OF_FAN.collect(),
            CaseKind::Module => Vec::new(),
            CaseKind::Expr => (FIRST_EXPRESSION..).take(MAX_EXPRESSIONS).collect(),
        }
    }

    fn renew_parts(&self, sections: &mut Sections, credited: &[usize], rng: &mut Rng, settings: &Settings) {
        match kind_of(sections, settings) {
            CaseKind::Expr => {
                lending::pass_on(sections, &self.parts(sections, settings), credited, rng);
                // With other categories or operands, the sections that are passed on stand for other terms.
                sections.mutate_some(SWARM..FIRST_EXPRESSION, 16, rng);
            }
            _ => {
                let (parts, in_use) = (self.parts(sections, settings), self.sections_in_use(sections, settings));
                renewal::renew_each(sections, (parts, in_use), credited, rng);
            }
        }
    }

    fn with_rare_contexts(
        &self,
        input: &[u8],
        contexts: &mut Contexts,
        rng: &mut Rng,
        settings: &Settings,
    ) -> Option<Vec<u8>> {
        let mut sections = Some(self.split(input, settings)).filter(|all| kind_of(all, settings) == CaseKind::Expr)?;
        let swarm = Swarm::draw_with_library(sections.get(SWARM), settings);
        contexts.steer(&mut sections, swarm, rng);
        Some(sections.to_bytes())
    }

    fn part_defining(&self, stem: &str, number: usize, settings: &Settings) -> Option<usize> {
        match settings.kind {
            Some(CaseKind::Graph) => GRAPHS.part_defining(stem, number, settings),
            _ if stem == module::ACTION => module::OF_FAN.clone().nth(number),
            _ => (batch::STEMS.contains(&stem) && number < MAX_EXPRESSIONS).then_some(FIRST_EXPRESSION + number),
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
                let stale = (FIRST_EXPRESSION..in_use.end).filter(|_| rng.u8(..4) > 0).collect::<Vec<_>>();
                stale.into_iter().for_each(|index| sections.renew(index, rng));
            }
            CaseKind::Module => sections.truncate(module::OF_FAN.end),
            CaseKind::Graph => {}
        }
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let swarm = || Swarm::draw_with_library(sections.get(SWARM), settings);
        match kind_of(sections, settings) {
            CaseKind::Graph => GRAPHS.decode(sections, settings),
            CaseKind::Module => {
                let decoded = module::decode_with(sections, swarm(), is_fan(sections, settings), settings);
                let decoded = restate::now_and_then(decoded, sections, Budget::generated(settings.max_states));
                spoil::now_and_then(decoded, sections)
            }
            CaseKind::Expr => batch::decode(sections, swarm()),
        }
    }

    fn read_claim(&self, header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
        Ok(batch::read_claim(header)?.or(GRAPHS.read_claim(header)?))
    }
}
