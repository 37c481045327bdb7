//! What a session knows of one checker: its coverage, and whether it still answers.

use std::collections::HashSet;

use tlafuzz_oracles::{Ending, Search};
use tlafuzz_triage::{Outcome, OutcomeKind, RunResult};

use crate::CheckerTally;
use crate::entry::verdict_of;

/// A run stops if a checker's answer shows something for under a tenth of this many inputs in a row.
const WINDOW: u64 = 40;

/// The bit of an edge's count, in the eight classes by which libFuzzer tells counts apart.
const fn class_of(count: u8) -> u8 {
    match count {
        0..=2 => count,
        3 => 4,
        4..=7 => 8,
        8..=15 => 16,
        16..=31 => 32,
        32..=127 => 64,
        128.. => 128,
    }
}

/// Edge counts: those of the last input, and the classes of all so far.
pub(super) struct Coverage {
    pub(super) last: Vec<u8>,
    seen: Vec<u8>,
    /// The edges that the last input was the first to take.
    pub(super) new_edges: Vec<u32>,
}

impl Coverage {
    pub(super) fn new(edges: usize) -> Coverage {
        Coverage { last: vec![0; edges], seen: vec![0; edges], new_edges: Vec::new() }
    }

    /// Says whether libFuzzer will find something new in these counts. None stands for all zero.
    pub(super) fn take(&mut self, counts: &[u8]) -> bool {
        const CHUNK: usize = 32;
        self.last.clear();
        self.last.extend(counts);
        self.last.resize(self.seen.len(), 0);
        self.new_edges.clear();
        let mut is_new = false;
        let chunks = self.last.chunks(CHUNK).zip(self.seen.chunks_mut(CHUNK)).enumerate();
        for (index, (counts, seen)) in chunks.filter(|(_, (counts, _))| **counts != [0; CHUNK]) {
            for (offset, (count, seen)) in counts.iter().zip(seen).enumerate() {
                if class_of(*count) & !*seen != 0 {
                    self.new_edges.extend((*seen == 0).then_some((index * CHUNK + offset) as u32));
                    (*seen, is_new) = (*seen | class_of(*count), true);
                }
            }
        }
        is_new
    }
}

/// As a summary words it.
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
    /// Of its findings so far.
    pub(super) ids: HashSet<String>,
    runs_in_window: u64,
    telling_in_window: u64,
}

impl CheckerSlot {
    pub(super) fn new(edges: usize) -> CheckerSlot {
        CheckerSlot { coverage: Coverage::new(edges), ids: HashSet::new(), runs_in_window: 0, telling_in_window: 0 }
    }

    pub(super) fn count(&mut self, result: &RunResult, has_prediction: bool, counts: &mut CheckerTally) {
        if self.runs_in_window == WINDOW {
            (self.runs_in_window, self.telling_in_window) = (0, 0);
        }
        self.runs_in_window += 1;
        let kind = result.outcome.kind();
        self.telling_in_window +=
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
        self.runs_in_window == WINDOW && self.telling_in_window * 10 < WINDOW
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_edge_or_a_new_class_of_count_is_new() {
        let mut coverage = Coverage::new(40);
        let steps = [(35, 4), (35, 7), (35, 8), (1, 1)].map(|(edge, count)| {
            let counts = [vec![0; edge], vec![count]].concat();
            (coverage.take(&counts), coverage.new_edges.clone())
        });
        assert_eq!(steps, [(true, vec![35]), (false, vec![]), (true, vec![]), (true, vec![1])]);
    }
}
