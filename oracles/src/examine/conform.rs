//! Compares checkers with each other, where the interpreter predicts nothing.

use anyhow::Result;
use tlafuzz_core::{Case, Need, NoPrediction, Verdict};

use super::{Examiner, Outcome, Trial};
use crate::{Disagreement, Ending, Patience, Report, Search, Symptom};

/// Operators whose result a checker may choose.
const OPEN: [&str; 5] = ["choose", "case", "fold-set", "sort-seq", "to-string"];

/// Operators whose result depends on the run.
const UNSTEADY: [&str; 4] = ["tlc-get", "tlc-set", "java-time", "random-element"];

fn uses(case: &Case, operators: &[&str]) -> bool {
    operators.iter().flat_map(|name| name.parse()).any(|need| case.needs(need, None))
}

/// Whether a case without a prediction has one right answer all the same.
pub(super) fn is_determined(case: &Case, cause: &NoPrediction) -> bool {
    cause.is_past_budget() && !uses(case, &OPEN) && !uses(case, &UNSTEADY) && !case.is_reduced()
}

enum Difference {
    None,
    Legal,
    /// The second checker is the one that is blamed.
    Wrong(Symptom),
}

/// Settles the inconclusive trials of a case by comparing each pair. `None` is a checker that was not asked.
pub fn conform(
    examiners: &mut [Examiner],
    trials: &mut [Option<Trial>],
    case: &Case,
    cause: &NoPrediction,
) -> Result<()> {
    // Checkers differ in the properties that they are given, and a broken rule is judged without a prediction.
    if case.needs(Need::Properties, None) || case.breach().is_some() {
        return Ok(());
    }
    let has_answer = |own: &Trial| matches!(own.outcome, Outcome::Inconclusive(_)) && own.report.ending.is_answer();
    let answered: Vec<usize> =
        (0..trials.len()).filter(|index| trials[*index].as_ref().is_some_and(has_answer)).collect();
    for (first, second) in answered.iter().flat_map(|first| answered.iter().map(move |second| (*first, *second))) {
        let Ok([Some(witness), Some(accused)]) = trials.get_disjoint_mut([first, second]) else { continue };
        let builds = [first, second].map(|index| examiners[index].checker().build().clone());
        let pair = Pair { case, cause, is_one_program: builds[0].sha256 == builds[1].sha256, is_later: second > first };
        let outcome = match pair.compare(&witness.report, &accused.report) {
            Difference::None => Outcome::Conforms(builds[0].to_string()),
            Difference::Legal => Outcome::DiffersLegally(builds[0].to_string()),
            Difference::Wrong(_) if let Some(id) = examiners[second].any_match(case, Err(cause))? => Outcome::Known(id),
            Difference::Wrong(_) if let Some(id) = examiners[first].any_match(case, Err(cause))? => Outcome::Known(id),
            Difference::Wrong(_) => {
                let fresh = (
                    examiners[first].run_fresh(case, Patience::Usual)?,
                    examiners[second].run_fresh(case, Patience::Usual)?,
                );
                let wrong = |symptom, reports: (&Report, &Report)| {
                    Disagreement::between(symptom, (&builds[0], reports.0), reports.1).into()
                };
                match (pair.compare(&fresh.0, &fresh.1), pair.compare(&witness.report, &accused.report)) {
                    (_, Difference::Wrong(symptom)) if !fresh.0.ending.is_answer() || !fresh.1.ending.is_answer() => {
                        let suspicion = wrong(symptom, (&witness.report, &accused.report));
                        Outcome::Unverified("a new process gives no answer".into(), Some(suspicion))
                    }
                    (Difference::Wrong(symptom), _) => Outcome::Disagree(wrong(symptom, (&fresh.0, &fresh.1))),
                    (_, Difference::Wrong(symptom)) => {
                        Outcome::Flaky(wrong(symptom, (&witness.report, &accused.report)))
                    }
                    _ => continue,
                }
            }
        };
        if gravity(&outcome) > gravity(&accused.outcome) {
            accused.outcome = outcome;
        }
    }
    Ok(())
}

fn gravity(outcome: &Outcome) -> u8 {
    match outcome {
        Outcome::Inconclusive(_) => 0,
        Outcome::DiffersLegally(_) => 1,
        Outcome::Conforms(_) => 2,
        Outcome::Unverified(..) => 4,
        Outcome::Disagree(_) => 5,
        _ => 3,
    }
}

struct Pair<'p> {
    case: &'p Case,
    cause: &'p NoPrediction,
    /// Such as TLC with one worker and with several, which must make the same choices.
    is_one_program: bool,
    /// Where nothing shows which of two is wrong, the one that is configured later is named.
    is_later: bool,
}

impl Pair<'_> {
    fn compare(&self, witness: &Report, accused: &Report) -> Difference {
        let passes = |report: &Report| report.ending == Ending::Verdict(Verdict::Pass);
        let are_whole = [witness, accused].iter().all(|report| report.search == Search::Exhaustive);
        let is_steady = self.is_one_program && !uses(self.case, &UNSTEADY) && !self.case.is_reduced();
        let is_comparable = are_whole && (is_steady || is_determined(self.case, self.cause));
        match (passes(witness), passes(accused)) {
            (false, true) if !self.case.is_reduced() && self.is_proof(witness, accused) => {
                Difference::Wrong(Symptom::MissedViolation)
            }
            (true, false) if self.is_proof(accused, witness) => Difference::Legal,
            (true, true) => match witness.distinct_states.zip(accused.distinct_states) {
                Some((left, right)) if left != right && is_comparable && self.is_later => {
                    Difference::Wrong(Symptom::WrongStates)
                }
                Some((left, right)) if left != right => Difference::Legal,
                _ => Difference::None,
            },
            // A checker stops at whichever error, deadlock or violation it meets first.
            (false, false) if std::mem::discriminant(&witness.ending) == std::mem::discriminant(&accused.ending) => {
                Difference::None
            }
            (false, false) => Difference::Legal,
            // A term that is undefined beyond the interpreter's budget is an error to one checker and not to another.
            _ if !is_comparable || !self.is_later => Difference::Legal,
            _ => match (&witness.ending, &accused.ending) {
                (Ending::Verdict(Verdict::Pass), Ending::Verdict(_)) => Difference::Wrong(Symptom::FalseViolation),
                (Ending::Verdict(_), Ending::Verdict(_)) => Difference::Wrong(Symptom::MissedViolation),
                _ if self.is_one_program => Difference::Wrong(Symptom::Refusal),
                _ => Difference::Legal,
            },
        }
    }

    /// Whether one report has a counterexample that replays, within the reach of the other's search.
    fn is_proof(&self, report: &Report, other: &Report) -> bool {
        let reaches = |trace: &Vec<_>| match other.search {
            Search::Exhaustive => true,
            Search::Bounded { depth, .. } => trace.len() <= depth + 1,
            Search::Sampled => false,
        };
        report.ending == Ending::Verdict(Verdict::Counterexample)
            && report.trace.as_ref().is_some_and(reaches)
            && crate::judge::replays(self.case, report)
    }
}
