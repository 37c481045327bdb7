//! Pairwise testing of a checker's modes: each option should meet each other one, and each trait of a case.
//!
//! Edges cannot show that a pair is untried, since each half has taken its edges alone.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tlafuzz_core::{Options, Technique};

use super::factors::{self, Factor};
use super::redraw::{Families, Redraw};
use crate::{Campaign, Input};

/// The most runs of one case, each with other options.
const MAX_USES: usize = 6;

/// How many times as much a case that has been run must promise as a new one.
const MARGIN: f64 = 2.0;

#[derive(Default)]
pub(crate) struct Pairwise {
    /// What the runs with each pair have cost, so that a slow pair gets no more time than another.
    spent: FxHashMap<[Factor; 2], f64>,
    /// The last case. One with a rare trait is run again.
    last: Option<Candidate>,
}

/// A case that may be run with other options.
struct Candidate {
    case: Redraw,
    traits: Vec<Factor>,
    uses: usize,
}

fn pairs(options: &Options, traits: &[Factor]) -> Vec<[Factor; 2]> {
    let options = factors::of_options(options);
    let with_traits = options.iter().cartesian_product(traits);
    options.iter().tuple_combinations().chain(with_traits).map(|(one, other)| [*one, *other]).collect()
}

impl Pairwise {
    /// Counts an input of `modes` with its options, and returns how many of its pairs are new. A usual input costs 1.
    pub(crate) fn count(&mut self, input: &Input, options: &Options, cost: f64) -> usize {
        let before = self.spent.len();
        for pair in pairs(options, &factors::of_case(input)) {
            *self.spent.entry(pair).or_default() += cost;
        }
        self.spent.len() - before
    }

    fn best_of(&self, Candidate { case, traits, uses }: &Candidate, families: &Families) -> (Vec<u8>, f64) {
        let rarity = |pair| (1.0 + self.spent.get(&pair).unwrap_or(&0.0)).powi(-2);
        case.best(families, *uses, |options| pairs(options, traits).into_iter().map(rarity).sum())
    }

    /// The input with the least tried pairs, of those with the case of `fresh` or with the last case.
    pub(super) fn choose(&mut self, fresh: Vec<u8>, campaign: &'static Campaign, families: &Families) -> Vec<u8> {
        let case = Redraw::of(fresh.clone(), Technique::MODES, campaign);
        // A run in a new process is slow, and keeps the share that chance gives it.
        if families.steering(&case.modes_of(&fresh)).is_none() {
            return case.into_next(fresh);
        }
        let new = Candidate { traits: factors::of_case(&case.input), case, uses: 0 };
        let (bytes, score) = self.best_of(&new, families);
        let again =
            self.last.take().filter(|last| last.uses < MAX_USES).map(|last| (self.best_of(&last, families), last));
        let again = again.filter(|((_, promise), _)| *promise > MARGIN * score);
        let (bytes, chosen) = again.map_or((bytes, new), |((bytes, _), last)| (bytes, last));
        self.last.insert(Candidate { uses: chosen.uses + 1, ..chosen }).case.clone().into_next(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The pairs that some inputs try, and how many distinct inputs those are.
    fn tried(is_steered: bool) -> (usize, usize) {
        let (campaign, families): (&Campaign, _) = (Box::leak(Box::default()), Families::tlc());
        let (mut pairwise, mut inputs) = (Pairwise::default(), HashSet::new());
        for seed in 0..100 {
            let fresh = Technique::MODES.random_input(seed, campaign.settings());
            let bytes = if is_steered { pairwise.choose(fresh, campaign, &families) } else { fresh };
            let input = Input::new(&bytes, None, Technique::MODES, campaign).unwrap();
            pairwise.count(&input, &families.steering(input.case.options()).unwrap_or_default(), 1.0);
            inputs.insert(bytes);
        }
        (pairwise.spent.len(), inputs.len())
    }

    #[test]
    fn steered_inputs_try_far_more_pairs_and_none_is_repeated() {
        let [(steered, distinct), (by_chance, _)] = [true, false].map(tried);
        assert!(2 * steered > 3 * by_chance && distinct == 100, "{steered} {by_chance} {distinct}");
    }
}
