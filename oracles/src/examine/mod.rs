//! Takes a checker through a case: the fast run, and if that disagrees, the signatures and the slow proof.

mod conform;
mod draft;
mod excuse;
mod explain;
mod locate;
mod narrow;
mod rewriting;
mod shrink;
mod trial;
mod twins;

use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::internal::Probe;
use tlafuzz_core::{Case, Need, Prediction};

use crate::{Checker, Disagreement, Ending, Expected, Judgement, Report, Signature, judge};
pub use conform::conform;
use excuse::Known;
pub use explain::Explanation;
pub use shrink::Defect;
pub use trial::{Outcome, Trial};

/// Runs of each kind that a disagreement gets if the first new process does not repeat it.
const REPEATS: usize = 3;

/// A checker, and what is known of its defects.
pub struct Examiner {
    checker: Box<dyn Checker>,
    known: Vec<Known>,
    /// For the further runs that a disagreement has taken.
    waited: Duration,
}

/// What a disagreement of the fast path comes to.
enum Review {
    Known(String),
    /// With the case to go on from, if known defects had to be taken out of it.
    New(Box<Disagreement>, Option<Box<Case>>),
}

/// How closely a review looks for what is at fault.
#[derive(Clone, Copy)]
enum Blame {
    Case,
    Term,
}

impl Examiner {
    /// Of the signatures, it keeps those for this checker.
    pub fn new(checker: Box<dyn Checker>, signatures: &[Signature]) -> Examiner {
        let mut examiner = Examiner { checker, known: Vec::new(), waited: Duration::ZERO };
        signatures.iter().for_each(|signature| examiner.learn(signature.clone()));
        examiner
    }

    /// The checker.
    pub fn checker(&self) -> &dyn Checker {
        self.checker.as_ref()
    }

    /// The checker, to run it.
    pub fn checker_mut(&mut self) -> &mut dyn Checker {
        self.checker.as_mut()
    }

    /// Runs and judges a case, and then its twin if it has one.
    pub fn hold(&mut self, case: &Case, expected: Expected<'_>) -> Result<Trial> {
        if let Some(plainer) = self.without_unchecked_properties(case, expected) {
            return self.hold(&plainer, plainer.predict().as_ref());
        }
        let (trial, is_whole) = (self.hold_alone(case, expected)?, |own: &Prediction| own.distinct_states().is_some());
        match case.twin() {
            Some(twin) if trial.has_plain_answer() => self.hold_twin(case, &twin, expected, trial),
            // A pair gets a short search, and only a whole one can vouch for a signature's rewrite.
            Some(_) if matches!(trial.outcome, Outcome::Disagree(_)) && !expected.is_ok_and(is_whole) => {
                let alone = case.alone();
                self.hold_alone(&alone, alone.predict().as_ref())
            }
            _ => Ok(trial),
        }
    }

    /// The states of a model can be judged even where its properties cannot.
    fn without_unchecked_properties(&self, case: &Case, expected: Expected<'_>) -> Option<Case> {
        let is_checked = || self.checker.capabilities().checks_properties && self.ignored_in(case, expected).is_none();
        (case.needs(Need::Properties, None) && !is_checked()).then(|| case.without_properties())?
    }

    fn hold_alone(&mut self, case: &Case, expected: Expected<'_>) -> Result<Trial> {
        let not_run = |outcome| Trial {
            outcome,
            report: Report::new(Ending::Inconclusive("it was not run".into()), String::new()),
        };
        if let Some(need) = self.ignored_in(case, expected) {
            return Ok(not_run(Outcome::Inconclusive(format!("it ignores {need}, and so was not run"))));
        } else if !self.checker.capabilities().can_refuse(case) {
            return Ok(not_run(Outcome::Inconclusive("it checks no types, and so was not run".into())));
        } else if let Some(id) = self.reason_to_skip(case, expected)? {
            return Ok(not_run(Outcome::Skipped(id)));
        }
        let mut report = self.checker.run(case)?;
        self.waited = Duration::ZERO;
        let outcome = match judge(case, expected, &report) {
            Judgement::Agree => Outcome::Agree,
            Judgement::Inconclusive(reason) => Outcome::Inconclusive(reason),
            Judgement::Disagree(wrong) => match self.review(case, expected, wrong, &report, Blame::Term)? {
                Review::Known(id) => Outcome::Known(id),
                Review::New(suspicion, _) => return self.confirm(case, suspicion, report),
            },
        };
        report.waited += self.waited;
        Ok(Trial { outcome, report })
    }

    /// Whether this build has the mistake that another build made on a case.
    pub fn shares(&mut self, case: &Case, wrong: &Disagreement) -> Result<bool> {
        // The case may hold an old defect beside the new one.
        let alone = wrong.culprit.as_ref().map(|culprit| Probe::asserting(std::slice::from_ref(&culprit.probe), case));
        let case = alone.as_ref().unwrap_or(case);
        Ok(self.try_case(case, case.predict().as_ref())?.is_some())
    }

    fn ignored_in(&self, case: &Case, expected: Expected<'_>) -> Option<Need> {
        self.checker.capabilities().ignores.into_iter().find(|need| case.needs(*need, expected.ok()))
    }

    /// Nothing of the fast path is trusted here, not even a prediction that was made while generating.
    fn confirm(&mut self, case: &Case, mut suspicion: Box<Disagreement>, fast: Report) -> Result<Trial> {
        let expected = case.predict();
        for run in 1..=REPEATS {
            let fresh = self.checker.run_fresh(case)?;
            match judge(case, expected.as_ref(), &fresh) {
                Judgement::Disagree(mut proof) => {
                    (proof.way, proof.culprit) = (suspicion.way, suspicion.culprit);
                    proof.frequency = (run > 1).then(|| format!("1 of {run} new processes"));
                    let report = Report { coverage: fast.coverage, waited: fast.waited, ..fresh };
                    return Ok(Trial { outcome: Outcome::Disagree(proof), report });
                }
                Judgement::Inconclusive(reason) if run == 1 => {
                    return Ok(Trial { outcome: Outcome::Inconclusive(reason), report: fast });
                }
                _ => {}
            }
        }
        let mut shown = 1;
        for _ in 0..REPEATS {
            shown += usize::from(self.try_case(case, expected.as_ref())?.is_some());
        }
        suspicion.frequency = Some(format!("{shown} of {} warm runs and 0 of {REPEATS} new processes", REPEATS + 1));
        Ok(Trial { outcome: Outcome::Flaky(suspicion), report: fast })
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        self.checker.run(case).inspect(|report| self.waited += report.waited)
    }

    /// One fast run, and what is wrong with it.
    fn try_case(&mut self, case: &Case, expected: Expected<'_>) -> Result<Option<(Box<Disagreement>, Report)>> {
        let report = self.run(case)?;
        Ok(if let Judgement::Disagree(wrong) = judge(case, expected, &report) { Some((wrong, report)) } else { None })
    }
}
