//! Makes the next input: a fresh one, a child of a parent that has earned it, or a mutant of one term of a case.

use fastrand::Rng;
use tlafuzz_core::{Case, Contexts, Options, Technique};
use tlafuzz_oracles::{Dice, sha256};

use super::pairwise::Pairwise;
use super::parents::{Model, Parents};
use super::redraw::Families;
use super::{heir, recent};
use crate::{Campaign, Input};

/// The share of the fresh inputs of `modes` that get the least tried pairs of options.
const PAIRWISE_SHARE: f64 = 0.6;

/// How the mutator made an input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lineage {
    /// The SHA-256 of the input that it descends from. `None` for a fresh input.
    pub(crate) parent: Option<String>,
    pub(crate) operator: &'static str,
}

/// What libFuzzer offers. It serves while no input has earned more, as where the coverage is the compiler's.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'o> {
    pub(crate) parent: &'o [u8],
    pub(crate) donor: Option<&'o [u8]>,
}

/// An input, how it was made, and the run options that it is to inherit.
type Draft = (Vec<u8>, Lineage, Options);

pub(crate) struct Mutator {
    pub(crate) campaign: &'static Campaign,
    pub(crate) parents: Parents,
    pub(crate) pairwise: Pairwise,
    pub(crate) contexts: Contexts,
    pub(crate) families: Families,
    /// Whether some checker needs the portable dialect.
    pub(crate) wants_portable: bool,
}

impl Mutator {
    /// A new input of at most `max_size` bytes, unless it is raw bytes, of which any prefix is an input too.
    pub(crate) fn make(
        &mut self,
        technique: Technique,
        offer: Option<Offer<'_>>,
        max_size: usize,
        rng: &mut Rng,
    ) -> (Vec<u8>, Lineage) {
        let (campaign, wants_portable) = (self.campaign, self.wants_portable);
        let is_guided = rng.f64() < campaign.config.mutator.feedback_ratio;
        let mut draw = || {
            let child = is_guided.then(|| self.child(technique, offer, rng)).flatten();
            child.filter(|(bytes, ..)| bytes.len() <= max_size || !Case::is_text(bytes)).unwrap_or_else(|| {
                let lineage = Lineage { parent: None, operator: "fresh" };
                (technique.random_input(rng.u64(..), campaign.settings()), lineage, Options::new())
            })
        };
        // If no checker needs the portable dialect, such an input is drawn again, twice at most, since some shapes
        // occur only in that dialect.
        let is_wanted = |(bytes, ..): &Draft| {
            wants_portable || Case::is_text(bytes) || !technique.is_needlessly_portable(bytes, campaign.settings())
        };
        let (bytes, lineage, options) = std::iter::repeat_with(&mut draw).take(2).find(is_wanted).unwrap_or_else(draw);
        let is_steered = is_guided && !Case::is_text(&bytes);
        let bytes = if is_steered {
            technique.with_rare_contexts(bytes, &mut self.contexts, rng.u64(..), campaign.settings())
        } else {
            bytes
        };
        // The rest keep the odds of their options, which favour the modes where defects have lain.
        if technique == Technique::MODES && is_guided && lineage.parent.is_none() && rng.f64() < PAIRWISE_SHARE {
            return (self.pairwise.choose(bytes, campaign, &self.families), lineage);
        }
        (heir::inheriting(options, bytes, (technique, campaign, &self.families), rng), lineage)
    }

    fn child(&mut self, technique: Technique, offer: Option<Offer<'_>>, rng: &mut Rng) -> Option<Draft> {
        let (campaign, seed) = (self.campaign, rng.u64(..));
        let offered =
            |offer: Offer<'_>| Model { bytes: offer.parent.into(), credited: Vec::new(), options: Options::new() };
        let Model { bytes: parent, credited, options } =
            if self.parents.has(technique) { self.parents.draw(technique, rng) } else { offer.map(offered) }?;
        let donor = offer.and_then(|offer| offer.donor);
        let ((bytes, operator), options) = if Case::is_text(&parent) || rng.f64() < campaign.config.mutator.typed_ratio
        {
            (by_term((technique, campaign), &parent, donor, seed)?, Options::new())
        } else {
            ((technique.offspring(&parent, &credited, seed, campaign.settings()), "section"), options)
        };
        Some((bytes, Lineage { parent: Some(sha256(parent)), operator }, options))
    }
}

/// Mutates one term of the case, and draws new run options. The mutant is the text of a case file.
fn by_term(
    (technique, campaign): (Technique, &Campaign),
    parent: &[u8],
    donor: Option<&[u8]>,
    seed: u64,
) -> Option<(Vec<u8>, &'static str)> {
    let read = |bytes| recent::get_or((technique, bytes), || Input::new(bytes, None, technique, campaign)).ok();
    let (input, donor) = (read(parent)?, donor.and_then(read));
    let donor = donor.as_ref().map(|donor| &donor.case);
    let (mut case, prediction, name) =
        input.case.random_mutant(input.expected.as_ref().ok(), donor, seed, campaign.settings())?;
    case.options_mut().retain(|key, _| key.starts_with("print."));
    Dice::of(&seed.to_le_bytes()).choose_options(&mut case, Ok(&prediction), &campaign.pace());
    let text = case.to_string().into_bytes();
    // The text would parse to this very case, so caching the case saves the parsing.
    recent::remember((technique, &text), Input { case, expected: Ok(prediction) });
    Some((text, name))
}
