//! Keeps triage from taking all of a fuzzing run: that of a frequent defect, each of whose findings costs a new
//! process, and that of cases which are probably just too costly for the checker.

use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;
use tlafuzz_oracles::{Disagreement, Location, Symptom};

/// How many findings of one kind are confirmed before some of their like are left alone.
const ENOUGH: u64 = 4;

/// The triage of costly cases may take one part in this many of the checker's time.
const COSTLY_SHARE: u32 = 4;

/// How many words of an error tell its kind. The later ones tend to name the types or values of the case.
const WORDS: usize = 6;

/// An error's place and first words, or a wrong output's subject. A wrong answer tells too little of its cause.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Kind(String);

impl Kind {
    pub(super) fn of(wrong: &Disagreement) -> Option<Kind> {
        let error = || {
            let (place, words) = (
                wrong.raised_at.as_ref().map(Location::place)?,
                wrong.observed.gist().into_iter().take(WORDS).join(" "),
            );
            matches!(wrong.symptom(), Symptom::Crash | Symptom::Refusal).then(|| format!("{place} {words}"))
        };
        wrong.output_words().or_else(error).map(Kind)
    }
}

#[derive(Default)]
pub(crate) struct Repeats {
    /// For each kind, its findings, and its hits since there were enough of those.
    kinds: HashMap<Kind, (u64, u64)>,
    /// The time that the triage of costly cases has taken.
    pub(super) on_costly_cases: Duration,
}

impl Repeats {
    /// Whether one more costly case may be given a `budget`, now that all runs have taken `waited`.
    pub(super) fn has_time(&self, budget: Duration, waited: Duration) -> bool {
        COSTLY_SHARE * (self.on_costly_cases + budget) <= waited
    }

    pub(super) fn count_finding(&mut self, kind: Kind) {
        self.kinds.entry(kind).or_default().0 += 1;
    }

    /// Counts a hit, and says whether to leave it alone. Past enough findings, the 2nd, 4th, 8th and so on are not.
    pub(super) fn skips(&mut self, kind: &Kind) -> bool {
        let Some((_, hits)) = self.kinds.get_mut(kind).filter(|(findings, _)| *findings >= ENOUGH) else {
            return false;
        };
        *hits += 1;
        *hits == 1 || !hits.is_power_of_two()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_thinned_out_only_after_enough_findings_of_its_own() {
        let (mut repeats, [often, other]) = (Repeats::default(), ["often", "other"].map(|words| Kind(words.into())));
        let mut is_looked_into = |kind: &Kind| {
            let is_skipped = repeats.skips(kind);
            (!is_skipped).then(|| repeats.count_finding(kind.clone())).is_some()
        };
        let looked: Vec<u64> = (1..=20).filter(|_| is_looked_into(&often)).collect();
        assert_eq!(looked, [1, 2, 3, 4, 6, 8, 12, 20]);
        assert!(is_looked_into(&other));
    }

    #[test]
    fn costly_cases_are_looked_into_for_a_quarter_of_the_time_at_most() {
        let minutes = |count: u64| Duration::from_secs(60 * count);
        let mut repeats = Repeats::default();
        assert_eq!([3, 4].map(|waited| repeats.has_time(minutes(1), minutes(waited))), [false, true]);
        repeats.on_costly_cases += minutes(2);
        assert_eq!([11, 12].map(|waited| repeats.has_time(minutes(1), minutes(waited))), [false, true]);
    }
}
