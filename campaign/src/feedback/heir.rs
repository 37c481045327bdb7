//! Passes a parent's run options on to its child. They come from the hash of an input, so the bytes are chosen to suit.

use fastrand::Rng;
use tlafuzz_core::{Case, Options, Technique};
use tlafuzz_oracles::{Checker, Dice, is_run_option, is_stock_option};

use super::recent;
use crate::{Campaign, Input};

/// How many inputs with the child's case are tried. Most of the rare modes come up once in so many.
const TRIES: usize = 64;

/// The options of a case that may have earned its coverage: those of these checkers, unless the run had no probes.
pub(crate) fn heritable<'c>(case: &Case, checkers: impl Iterator<Item = &'c dyn Checker>) -> Options {
    let prefixes: Vec<String> = checkers.map(|checker| format!("{}.", checker.build().family())).collect();
    let is_stock = case.options().iter().any(|(key, value)| is_stock_option(key, value));
    let mut options = case.options().clone();
    options.retain(|key, _| !is_stock && is_run_option(key) && prefixes.iter().any(|prefix| key.starts_with(prefix)));
    options
}

/// An input with the same case, and with as many as can be found of a random part of `options`.
pub(crate) fn inheriting(
    mut options: Options,
    bytes: Vec<u8>,
    (technique, campaign): (Technique, &Campaign),
    rng: &mut Rng,
) -> Vec<u8> {
    options.retain(|_, _| rng.u8(..4) > 0);
    if options.is_empty() {
        return bytes;
    }
    let (mut case, expected) = technique.decode(&bytes, campaign.settings());
    let likeness = |bytes: &Vec<u8>| {
        let drawn = Dice::of(bytes).modes(&case, expected.as_ref(), None);
        let of_one = |(key, value)| drawn.get(key).map_or(0, |other| 2 + usize::from(other == value));
        let is_stock = drawn.iter().any(|(key, value)| is_stock_option(key, value));
        (!is_stock, options.iter().map(of_one).sum::<usize>())
    };
    let heir = technique.synonyms(&bytes, campaign.settings()).take(TRIES).max_by_key(likeness).unwrap_or(bytes);
    Dice::of(&heir).choose_options(&mut case, expected.as_ref(), &campaign.pace());
    recent::remember((technique, &heir), Input { case, expected });
    heir
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_mostly_gets_a_rare_option_of_its_parent() {
        let (campaign, technique, mut rng) = (Campaign::default(), Technique::TEMPORAL, Rng::with_seed(1));
        let mut with_option = |options: &[(&str, &str)]| {
            let options: Options = options.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect();
            let has_it = |seed: &u64| {
                let bytes = technique.random_input(*seed, campaign.settings());
                let heir = inheriting(options.clone(), bytes, (technique, &campaign), &mut rng);
                Input::new(&heir, None, technique, &campaign).unwrap().case.options().contains_key("tlc.coverage")
            };
            (0..40).filter(has_it).count()
        };
        let [inherited, by_chance] = [with_option(&[("tlc.coverage", "on")]), with_option(&[])];
        assert!(inherited > 18 && by_chance < 6, "{inherited} {by_chance}");
    }
}
