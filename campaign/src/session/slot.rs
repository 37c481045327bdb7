//! What a session tracks for one checker: its coverage, its counts, and whether it still gives useful answers.

use std::collections::HashSet;

use tlafuzz_oracles::{Ending, Feature, Location, Report, Search};
use tlafuzz_triage::{Outcome, OutcomeKind, RunResult};

use crate::CheckerTally;
use crate::feedback::coverage::Coverage;
use crate::feedback::parents::Sighting;
use crate::store::entry::verdict_of;

/// A run stops if under a tenth of a checker's answers are useful in a window of this many inputs.
const WINDOW: u64 = 40;

/// Why a run was not judged, in the words of the summary.
fn reason_not_judged(result: &RunResult, has_prediction: bool) -> &'static str {
    match result.outcome {
        Outcome::Flaky(_) => "wrong only when warm",
        Outcome::Partial(_) => "compared in part",
        _ if !has_prediction => "no prediction",
        _ if !result.report.ending.is_answer() => "no answer",
        Outcome::Inconclusive(_) if matches!(result.report.ending, Ending::Failed(..)) => "a refusal that may be right",
        _ => "a legal difference",
    }
}

pub(super) struct CheckerSlot {
    /// The counters of its edges, and after them those of its features.
    pub(super) coverage: Coverage,
    pub(super) edges: usize,
    /// The features of the last run.
    features: Vec<Feature>,
    /// The new edges and features that no supervisor has been told of yet.
    pub(super) untold: [Vec<u32>; 2],
    /// The edges of the methods that differ from the baseline's, in order.
    changed: Vec<(usize, Location)>,
    /// The ids of the checker's findings so far.
    pub(super) ids: HashSet<String>,
    runs_in_window: u64,
    useful_in_window: u64,
}

impl CheckerSlot {
    pub(super) fn new(edges: usize, changed: Vec<(usize, Location)>) -> CheckerSlot {
        CheckerSlot {
            coverage: Coverage::new(if edges > 0 { edges + Feature::COUNT } else { 0 }),
            edges,
            features: Vec::new(),
            untold: Default::default(),
            changed,
            ids: HashSet::new(),
            runs_in_window: 0,
            useful_in_window: 0,
        }
    }

    /// The counters of a run, or of none. It keeps the run's features for [`CheckerSlot::sightings`].
    pub(super) fn counters_of(&mut self, report: Option<&Report>) -> Vec<u8> {
        let mut counts = report.map(|report| report.coverage.clone()).unwrap_or_default();
        counts.resize(self.coverage.last.len(), 0);
        self.features = report.filter(|_| self.edges > 0).map(|report| report.features.clone()).unwrap_or_default();
        self.features.sort_by_key(|feature| feature.id);
        self.features.iter().for_each(|feature| counts[self.edges + feature.id as usize] = 1);
        counts
    }

    /// Where an edge lies, if that is in a method that differs from the baseline's.
    pub(super) fn change_at(&self, edge: usize) -> Option<&Location> {
        self.changed.binary_search_by_key(&edge, |(edge, _)| *edge).ok().map(|found| &self.changed[found].1)
    }

    /// What the last input hit, with the counters numbered from `first`.
    pub(super) fn sightings(&self, first: usize) -> impl Iterator<Item = Sighting> {
        self.coverage.hit().map(move |index| {
            let id = index.checked_sub(self.edges);
            let found = id.and_then(|id| self.features.binary_search_by_key(&id, |feature| feature.id as usize).ok());
            let feature = found.map(|found| self.features[found]);
            Sighting {
                counter: first + index,
                is_edge: id.is_none(),
                is_changed: self.change_at(feature.map_or(index, |feature| feature.method as usize)).is_some(),
                lines: feature.map_or([0; 2], |feature| feature.lines),
            }
        })
    }

    pub(super) fn count(&mut self, result: &RunResult, has_prediction: bool, counts: &mut CheckerTally) {
        if self.runs_in_window == WINDOW {
            (self.runs_in_window, self.useful_in_window) = (0, 0);
        }
        self.runs_in_window += 1;
        let kind = result.outcome.kind();
        self.useful_in_window +=
            u64::from(result.is_compared() || matches!(kind, OutcomeKind::Finding | OutcomeKind::Known));
        counts.outcomes.add(kind, 1);
        if kind == OutcomeKind::NotJudged {
            *counts.not_judged.entry(reason_not_judged(result, has_prediction).into()).or_default() += 1;
        } else if let Outcome::Limit(need) = result.outcome {
            *counts.limits.entry(need.to_string()).or_default() += 1;
        }
        let ids = result.outcome.known_ids();
        for id in ids {
            let known = counts.known_defects.entry(id.clone()).or_default();
            known.hits += 1;
            if let Outcome::Known(hit) = &result.outcome {
                known.seconds += hit.time.as_secs_f64() / ids.len() as f64;
            }
        }
        counts.runs += 1;
        counts.compared += u64::from(result.is_compared());
        *counts.verdicts.entry(verdict_of(&result.report.ending).into()).or_default() += 1;
        counts.seconds += result.report.waited.as_secs_f64();
        if let (Search::Bounded { depth, .. }, true) = (result.report.search, result.is_compared()) {
            counts.deepest = counts.deepest.max(Some(depth));
        }
    }

    pub(super) fn is_useless(&self) -> bool {
        self.runs_in_window == WINDOW && self.useful_in_window * 10 < WINDOW
    }
}
