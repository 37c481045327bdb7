//! Gives a case other run options. They come from the hash of an input, so the bytes are chosen to suit.

use tlafuzz_core::{Options, Technique};
use tlafuzz_oracles::{Checker, Dice, is_run_option, is_stock_option};

use super::recent;
use crate::{Campaign, Input};

/// How many inputs with one case are tried. Most of the rare modes come up once in so many.
const TRIES: usize = 64;

/// The prefixes of the run options that the running checkers take.
pub(crate) struct Families(Vec<String>);

impl Families {
    pub(crate) fn of<'c>(checkers: impl Iterator<Item = &'c dyn Checker>) -> Families {
        Families(checkers.map(|checker| format!("{}.", checker.build().family())).collect())
    }

    #[cfg(test)]
    pub(super) fn tlc() -> Families {
        Families(vec!["tlc.".into()])
    }

    /// The options that steer these checkers. `None` if they make a run that has no probes.
    pub(crate) fn steering(&self, options: &Options) -> Option<Options> {
        let mut own = options.clone();
        own.retain(|key, _| is_run_option(key) && self.0.iter().any(|prefix| key.starts_with(prefix)));
        (!own.iter().any(|(key, value)| is_stock_option(key, value))).then_some(own)
    }
}

/// A decoded case whose run options are still open.
#[derive(Clone)]
pub(super) struct Redraw {
    technique: Technique,
    campaign: &'static Campaign,
    bytes: Vec<u8>,
    pub(super) input: Input,
}

impl Redraw {
    pub(super) fn of(bytes: Vec<u8>, technique: Technique, campaign: &'static Campaign) -> Redraw {
        let (case, expected) = technique.decode(&bytes, campaign.settings());
        Redraw { technique, campaign, bytes, input: Input { case, expected } }
    }

    /// The modes that an input with this case gets.
    pub(super) fn modes_of(&self, bytes: &[u8]) -> Options {
        Dice::of(bytes).modes(&self.input.case, self.input.expected.as_ref(), None)
    }

    /// Of some new inputs with this case, the one whose options score best, with its score. Each `round` tries others.
    pub(super) fn best(&self, families: &Families, round: usize, score: impl Fn(&Options) -> f64) -> (Vec<u8>, f64) {
        let scored = |bytes: Vec<u8>| {
            let options = families.steering(&self.modes_of(&bytes))?;
            Some((bytes, score(&options)))
        };
        let inputs = self.technique.synonyms(&self.bytes, self.campaign.settings()).skip(round * TRIES).take(TRIES);
        let best = inputs.filter_map(scored).max_by(|left, right| left.1.total_cmp(&right.1));
        best.unwrap_or_else(|| (self.bytes.clone(), 0.0))
    }

    /// Takes an input with this case as the next one, which then need not be decoded again.
    pub(super) fn into_next(mut self, bytes: Vec<u8>) -> Vec<u8> {
        let Input { case, expected } = &mut self.input;
        Dice::of(&bytes).choose_options(case, expected.as_ref(), &self.campaign.pace());
        recent::remember((self.technique, &bytes), self.input);
        bytes
    }
}
