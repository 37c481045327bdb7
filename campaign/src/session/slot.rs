//! What a session tracks for one checker: its coverage, its counts, and whether it still gives useful answers.

use std::collections::HashSet;

use tlafuzz_oracles::Location;
use tlafuzz_oracles::{Ending, Search};
use tlafuzz_triage::{Outcome, OutcomeKind, RunResult};

use crate::CheckerTally;
use crate::feedback::coverage::Coverage;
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
    pub(super) coverage: Coverage,
    /// The new edges that no supervisor has been told of yet.
    pub(super) untold_edges: Vec<u32>,
    /// The edges of the methods that differ from the baseline's, in order.
    pub(super) changed: Vec<(usize, Location)>,
    /// The ids of the checker's findings so far.
    pub(super) ids: HashSet<String>,
    runs_in_window: u64,
    useful_in_window: u64,
}

impl CheckerSlot {
    pub(super) fn new(edges: usize, changed: Vec<(usize, Location)>) -> CheckerSlot {
        CheckerSlot {
            coverage: Coverage::new(edges),
            untold_edges: Vec::new(),
            changed,
            ids: HashSet::new(),
            runs_in_window: 0,
            useful_in_window: 0,
        }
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
