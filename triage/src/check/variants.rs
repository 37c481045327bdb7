//! Checks that a checker gives the same answer for a case and for its equivalent variant.

use std::collections::HashSet;

use anyhow::Result;
use tlafuzz_core::{Case, NoPrediction, Verdict};
use tlafuzz_oracles::{Disagreement, Ending, Patience, Report, Search, Symptom};

use super::conform::is_determined;
use crate::review::Reviewer;
use crate::search::Hit;
use crate::{Outcome, RunResult};

pub(super) const ORIGINAL: &str = "its run on the original";

/// How the second of two reports differs from the first. `Err` if they cannot be compared.
fn difference(case: &Case, cause: &NoPrediction, first: &Report, second: &Report) -> Result<Option<Symptom>, ()> {
    // In states that the interpreter has not explored, a rewrite may have made a term undefined.
    let (Ending::Verdict(left), Ending::Verdict(right)) = (&first.ending, &second.ending) else { return Err(()) };
    if !is_determined(case, cause)
        || first.search == Search::Sampled
        || (first.search != second.search && left == right)
    {
        return Err(());
    }
    let states = |report: &Report| report.states.as_ref().map(|found| found.iter().cloned().collect::<HashSet<_>>());
    let length = |report: &Report| report.trace.as_ref().filter(|_| report.is_breadth_first).map(Vec::len);
    Ok(match (*left, *right) {
        (Verdict::Pass, Verdict::Pass) if first.distinct_states != second.distinct_states => Some(Symptom::WrongStates),
        (Verdict::Pass, Verdict::Pass) => (states(first) != states(second)).then_some(Symptom::WrongValue),
        (Verdict::Pass, _) => Some(Symptom::FalseViolation),
        (_, Verdict::Pass) => Some(Symptom::MissedViolation),
        (Verdict::Counterexample, Verdict::Counterexample) => {
            (length(first) != length(second)).then_some(Symptom::WrongTrace)
        }
        // A checker stops at whichever violation or deadlock it meets first.
        _ => None,
    })
}

/// A case and its equivalent variant, for which the interpreter has no prediction.
pub(super) struct Pair<'p> {
    pub(super) case: &'p Case,
    pub(super) variant: &'p Case,
    pub(super) cause: &'p NoPrediction,
}

impl Pair<'_> {
    /// The disagreement between the two runs, if any. `Err` if their reports cannot be compared.
    pub(super) fn compare(&self, first: &Report, second: &Report) -> Result<Option<Box<Disagreement>>, ()> {
        let symptom = difference(self.case, self.cause, first, second)?;
        Ok(symptom.map(|symptom| Disagreement::between(symptom, (&ORIGINAL, first), second).into()))
    }

    /// A difference is known if a workaround in either case ends it. Otherwise new processes must differ too.
    pub(super) fn settle(
        &self,
        reviewer: &mut Reviewer,
        suspicion: Box<Disagreement>,
        warm: [&Report; 2],
    ) -> Result<Outcome> {
        for (case, report, other) in
            [(&self.case.without_variant(), warm[0], warm[1]), (self.variant, warm[1], warm[0])]
        {
            let hit = Hit::new(case, Err(self.cause), suspicion.clone(), report.clone());
            let agrees = |rewritten: &Report| matches!(self.compare(other, rewritten), Ok(None));
            if let Some(id) = reviewer.catalogue.reconciles(&mut reviewer.runner, &hit, agrees)? {
                return Ok(RunResult::known(vec![id], hit).outcome);
            }
        }
        let runner = &mut reviewer.runner;
        let (first, second) =
            (runner.run_fresh(self.case, Patience::Usual)?, runner.run_fresh(self.variant, Patience::Usual)?);
        Ok(match self.compare(&first, &second) {
            Ok(Some(proof)) => Outcome::Disagree(proof),
            _ if !first.ending.is_answer() || !second.ending.is_answer() => {
                Outcome::Unverified("a new process gives no answer".into(), Some(suspicion))
            }
            _ => Outcome::Flaky(suspicion),
        })
    }
}
