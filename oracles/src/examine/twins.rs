//! Holds a checker to giving one answer for a case and for its twin.

use std::collections::HashSet;

use anyhow::Result;
use tlafuzz_core::{Case, NoPrediction, Verdict};

use super::conform::is_determined;
use super::{Defect, Examiner, Outcome, Trial};
use crate::{Disagreement, Ending, Expected, Patience, Report, Search, Symptom};

const ORIGINAL: &str = "its run on the original";

/// How the second of two reports differs from the first. `Err` if they cannot be compared.
fn difference(case: &Case, cause: &NoPrediction, first: &Report, second: &Report) -> Result<Option<Symptom>, ()> {
    // Past what the interpreter has seen, a rewrite may have left a term without a value.
    let (Ending::Verdict(left), Ending::Verdict(right)) = (&first.ending, &second.ending) else { return Err(()) };
    if !is_determined(case, cause)
        || first.search == Search::Sampled
        || (first.search != second.search && left == right)
    {
        return Err(());
    }
    let states = |report: &Report| report.states.as_ref().map(|own| own.iter().cloned().collect::<HashSet<_>>());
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

impl Examiner {
    /// With a prediction each run is judged on its own, which shows more than comparing them would.
    pub(super) fn hold_twin(
        &mut self,
        case: &Case,
        twin: &Case,
        expected: Expected<'_>,
        first: Trial,
    ) -> Result<Trial> {
        let mut second = match expected {
            Ok(_) => self.hold_alone(twin, twin.predict().as_ref())?,
            Err(_) => self.hold_alone(twin, expected)?,
        };
        if let Some(cause) = expected.err().filter(|_| second.has_plain_answer()) {
            second.outcome = match difference(case, cause, &first.report, &second.report) {
                Err(()) => second.outcome,
                Ok(None) => Outcome::Conforms(ORIGINAL.into()),
                Ok(Some(symptom)) => self.settle(
                    case,
                    twin,
                    cause,
                    Disagreement::between(symptom, (&ORIGINAL, &first.report), &second.report),
                )?,
            };
        }
        let counts = first.report.coverage.iter().zip(second.report.coverage.iter().chain(std::iter::repeat(&0)));
        let (coverage, waited) =
            (counts.map(|(own, other)| *own.max(other)).collect(), first.report.waited + second.report.waited);
        // The pair agrees only if both runs do.
        let shown = if matches!(second.outcome, Outcome::Agree) { first } else { second };
        Ok(Trial { report: Report { coverage, waited, ..shown.report }, ..shown })
    }

    /// The interpreter's whole budget may yet say which run is wrong. If not, new processes must differ too.
    fn settle(&mut self, case: &Case, twin: &Case, cause: &NoPrediction, suspicion: Disagreement) -> Result<Outcome> {
        for one in [&case.alone(), twin] {
            match one.predict() {
                Ok(prediction) => match self.hold_alone(one, Ok(&prediction))?.outcome {
                    Outcome::Agree => {}
                    other => return Ok(other),
                },
                Err(_) if let Some(id) = self.any_match(one, Err(cause))? => return Ok(Outcome::Known(id)),
                Err(_) => {}
            }
        }
        let (first, second) = (self.run_fresh(case, Patience::Usual)?, self.run_fresh(twin, Patience::Usual)?);
        Ok(match difference(case, cause, &first, &second) {
            Ok(Some(symptom)) => Outcome::Disagree(Disagreement::between(symptom, (&ORIGINAL, &first), &second).into()),
            _ if !first.ending.is_answer() || !second.ending.is_answer() => {
                Outcome::Unverified("a new process gives no answer".into(), Some(suspicion.into()))
            }
            _ => Outcome::Flaky(suspicion.into()),
        })
    }

    /// Undoes rewrites for as long as the two runs differ.
    pub(super) fn shrink_pair(
        &mut self,
        mut best: Defect,
        keep: &mut dyn FnMut(&Case) -> Result<()>,
    ) -> Result<Defect> {
        let mut place = 0;
        while let Some(closer) = best.case.closer_pairs().into_iter().nth(place).filter(|_| !self.is_out_of_time()) {
            match self.defect_as_it_stands(&closer)? {
                Ok(defect) if defect.wrong.symptom() == best.wrong.symptom() => {
                    best = keep(&closer).map(|()| defect)?
                }
                _ => place += 1,
            }
        }
        Ok(best)
    }
}
