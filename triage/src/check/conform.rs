//! Compares checkers with each other, where the interpreter predicts nothing.

use anyhow::Result;
use tlafuzz_core::{Case, Need, NoPrediction, Verdict};
use tlafuzz_oracles::{Disagreement, Ending, Patience, Report, Search, Symptom, replays};

use crate::review::Reviewer;
use crate::search::Hit;
use crate::{Outcome, RunResult};

/// Operators whose result a checker may choose.
const OPEN: [&str; 5] = ["choose", "case", "fold-set", "sort-seq", "to-string"];

/// Operators whose result depends on the run.
const UNSTEADY: [&str; 4] = ["tlc-get", "tlc-set", "java-time", "random-element"];

fn uses(case: &Case, operators: &[&str]) -> bool {
    operators.iter().flat_map(|name| name.parse()).any(|need| case.needs(need, None))
}

/// Whether a case without a prediction still has exactly one right answer: it has no choice, `SYMMETRY` or `VIEW`.
pub(super) fn is_determined(case: &Case, cause: &NoPrediction) -> bool {
    cause.is_past_budget() && !uses(case, &OPEN) && !uses(case, &UNSTEADY) && !case.is_reduced()
}

enum Difference {
    None,
    Legal,
    /// The second checker is the one that is blamed.
    Wrong(Symptom),
}

/// Settles the inconclusive results of a case by comparing each pair. `None` is a checker that was not asked.
pub(crate) fn conform(
    reviewers: &mut [&mut Reviewer],
    results: &mut [Option<RunResult>],
    case: &Case,
    cause: &NoPrediction,
) -> Result<()> {
    // Checkers differ in the properties that they are given, and a rule violation is judged without a prediction.
    if case.needs(Need::Properties, None) || case.rule_violation().is_some() {
        return Ok(());
    }
    let has_answer =
        |result: &RunResult| matches!(result.outcome, Outcome::Inconclusive(_)) && result.report.ending.is_answer();
    let answered: Vec<usize> =
        (0..results.len()).filter(|index| results[*index].as_ref().is_some_and(has_answer)).collect();
    for indices in answered.iter().flat_map(|first| answered.iter().map(move |second| [*first, *second])) {
        let (Ok([Some(witness), Some(accused)]), Ok([first, second])) =
            (results.get_disjoint_mut(indices), reviewers.get_disjoint_mut(indices))
        else {
            continue;
        };
        let (build, other) = (first.runner.checker.build().clone(), second.runner.checker.build());
        let pair =
            Pair { case, cause, is_one_program: build.sha256 == other.sha256, is_later: indices[1] > indices[0] };
        let outcome = match pair.compare(&witness.report, &accused.report) {
            Difference::None => Outcome::Conforms(build.to_string()),
            Difference::Legal => Outcome::DiffersLegally(build.to_string()),
            Difference::Wrong(symptom) => pair.settle([first, second], symptom, [&witness.report, &accused.report])?,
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
    /// Whether both checkers are one build, such as TLC with one worker and with several, and so must choose alike.
    is_one_program: bool,
    /// Whether the second checker is configured later. That one is blamed if nothing shows which is wrong.
    is_later: bool,
}

impl Pair<'_> {
    /// A difference is known if a workaround for either checker ends it. Otherwise new processes must differ too.
    fn settle(&self, reviewers: [&mut Reviewer; 2], symptom: Symptom, warm: [&Report; 2]) -> Result<Outcome> {
        let [first, second] = reviewers;
        let build = first.runner.checker.build().clone();
        let wrong = |symptom, [witness, accused]: [&Report; 2]| {
            Box::new(Disagreement::between(symptom, (&build, witness), accused))
        };
        for (reviewer, report, other) in [(&mut *second, warm[1], warm[0]), (&mut *first, warm[0], warm[1])] {
            let hit = Hit::new(self.case, Err(self.cause), wrong(symptom, warm), report.clone());
            let agrees = |rewritten: &Report| matches!(self.compare(other, rewritten), Difference::None);
            if let Some(id) = reviewer.catalogue.reconciles(&mut reviewer.runner, &hit, agrees)? {
                return Ok(RunResult::known(vec![id], hit).outcome);
            }
        }
        let witness = first.runner.run_fresh(self.case, Patience::Usual)?;
        let accused = second.runner.run_fresh(self.case, Patience::Usual)?;
        Ok(match self.compare(&witness, &accused) {
            _ if !witness.ending.is_answer() || !accused.ending.is_answer() => {
                Outcome::Unverified("a new process gives no answer".into(), Some(wrong(symptom, warm)))
            }
            Difference::Wrong(symptom) => Outcome::Disagree(wrong(symptom, [&witness, &accused])),
            _ => Outcome::Flaky(wrong(symptom, warm)),
        })
    }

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
            _ => false,
        };
        report.ending == Ending::Verdict(Verdict::Counterexample)
            && report.trace.as_ref().is_some_and(reaches)
            && replays(self.case, report)
    }
}
