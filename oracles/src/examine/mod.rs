//! Takes a checker through a case: the fast run, and if that disagrees, the signatures and the slow proof.

mod confirm;
mod conform;
mod draft;
mod excuse;
mod explain;
mod limits;
mod locate;
mod narrow;
mod rewriting;
mod shrink;
mod stops;
mod trial;
mod twins;
mod written;

use std::time::{Duration, Instant};

use anyhow::Result;
use tlafuzz_core::internal::Probe;
use tlafuzz_core::{Case, Need, Prediction};

use crate::judge::{Judged, assess};
use crate::{Build, Checker, Disagreement, Ending, Expected, Patience, Report, Signature};
pub use confirm::Stored;
pub use conform::conform;
use excuse::Known;
pub use explain::Explanation;
pub use shrink::Defect;
pub use trial::{Outcome, OutcomeKind, Trial};

/// Is told of a run that looks wrong before that is looked into, which the process may not live to finish.
type Watcher = Box<dyn FnMut(&Build, &Case, Expected<'_>, &Trial) -> Result<()>>;

/// A checker, and what is known of its defects.
pub struct Examiner {
    checker: Box<dyn Checker>,
    known: Vec<Known>,
    watcher: Option<Watcher>,
    /// For the further runs that a disagreement has taken.
    waited: Duration,
    /// For warm runs.
    patience: Patience,
    /// When the search in hand for a smaller case, or for a workaround, gives up.
    deadline: Option<Instant>,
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
        let mut examiner = Examiner {
            checker,
            known: Vec::new(),
            watcher: None,
            waited: Duration::ZERO,
            patience: Patience::Usual,
            deadline: None,
        };
        signatures.iter().for_each(|signature| examiner.learn(signature.clone()));
        examiner
    }

    /// The reason in the unverified trial that a watcher is given.
    pub const CUT_SHORT: &str = "the run ended while it was being looked into";

    /// From now on each run that looks wrong goes to the watcher first, as an unverified trial.
    pub fn watch(&mut self, watcher: Watcher) {
        self.watcher = Some(watcher);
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
            let trial = self.hold(&plainer, plainer.predict().as_ref())?;
            return Ok(trial.leaving_out(|| "it was not given the properties, which it does not check".into()));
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
        let not_run =
            |outcome| Trial::new(outcome, Report::new(Ending::Inconclusive("it was not run".into()), String::new()));
        if let Some(need) = self.ignored_in(case, expected) {
            return Ok(not_run(Outcome::Inconclusive(format!("it ignores {need}, and so was not run"))));
        } else if !self.checker.capabilities().can_refuse(case) {
            return Ok(not_run(Outcome::Inconclusive("it checks no types, and so was not run".into())));
        } else if let Some(id) = self.reason_to_skip(case, expected)? {
            return Ok(not_run(Outcome::Skipped(id)));
        }
        self.waited = Duration::ZERO;
        let (mut trial, coverage) = if case.is_written() {
            (self.hold_written(case, expected)?, Vec::new())
        } else {
            let mut report = self.run(case)?;
            let (coverage, left_out) = (std::mem::take(&mut report.coverage), case.left_out());
            let trial = self.triage(case, expected, report)?;
            let gap = || format!("it was not given {}", left_out.join(", "));
            (if left_out.is_empty() { trial } else { trial.leaving_out(gap) }, coverage)
        };
        (trial.report.coverage, trial.report.waited) = (coverage, self.waited);
        Ok(trial)
    }

    /// Takes the report of a warm run to its outcome.
    fn triage(&mut self, case: &Case, expected: Expected<'_>, report: Report) -> Result<Trial> {
        let judged = assess(case, expected, &report);
        if let (Judged::Wrong(wrong) | Judged::Stopped(wrong), Some(watcher)) = (&judged, &mut self.watcher) {
            let outcome = Outcome::Unverified(Examiner::CUT_SHORT.into(), Some(wrong.clone()));
            watcher(self.checker.build(), case, expected, &Trial::new(outcome, report.clone()))?;
        }
        let outcome = match judged {
            Judged::Agree => Outcome::Agree,
            Judged::Partial(gap) => Outcome::Partial(gap),
            Judged::Inconclusive(reason) => Outcome::Inconclusive(reason),
            Judged::Stopped(stop) => return self.triage_stop(case, expected, stop, report),
            Judged::Limit(need) => match self.part_within_limit(case, need, &report)? {
                Some((part, report)) => return Ok(self.triage(&part, part.predict().as_ref(), report)?.of_part(&part)),
                None => Outcome::Limit(need),
            },
            Judged::Wrong(wrong) => match self.review(case, expected, wrong, &report, Blame::Term)? {
                Review::Known(id) => Outcome::Known(id),
                Review::New(wrong, rest) => return self.confirm(rest.as_deref().unwrap_or(case), wrong, report),
            },
        };
        Ok(Trial::new(outcome, report))
    }

    /// Whether this build has the mistake that another build made on a case.
    pub fn shares(&mut self, case: &Case, wrong: &Disagreement) -> Result<bool> {
        // The case may hold an old defect beside the new one.
        let alone = wrong.culprit.as_ref().map(|culprit| Probe::asserting(std::slice::from_ref(&culprit.probe), case));
        let case = alone.as_ref().unwrap_or(case);
        let report = self.run(case)?;
        Ok(assess(case, case.predict().as_ref(), &report).wrong_like(Some(&wrong.way)).is_some())
    }

    fn ignored_in(&self, case: &Case, expected: Expected<'_>) -> Option<Need> {
        self.checker.capabilities().ignores.into_iter().find(|need| case.needs(*need, expected.ok()))
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        self.checker.run(case).inspect(|report| self.waited += report.waited)
    }

    fn run_fresh(&mut self, case: &Case, patience: Patience) -> Result<Report> {
        let report = self.with_patience(patience, |examiner| examiner.checker.run_fresh(case));
        report.inspect(|report| self.waited += report.waited)
    }

    /// One fast run, and what is wrong with its answer.
    fn try_case(&mut self, case: &Case, expected: Expected<'_>) -> Result<Option<(Box<Disagreement>, Report)>> {
        let report = self.run(case)?;
        Ok(assess(case, expected, &report).wrong_like(None).map(|wrong| (wrong, report)))
    }

    fn with_patience<T>(&mut self, patience: Patience, work: impl FnOnce(&mut Examiner) -> T) -> T {
        let earlier = std::mem::replace(&mut self.patience, patience);
        self.checker.set_patience(patience);
        let result = work(self);
        self.patience = earlier;
        self.checker.set_patience(earlier);
        result
    }

    /// Does work that stops early, with the best that it has, once it [is out of time](Examiner::is_out_of_time).
    fn with_budget<T>(&mut self, budget: Duration, work: impl FnOnce(&mut Examiner) -> T) -> T {
        let earlier = self.deadline.replace(Instant::now() + budget);
        let result = work(self);
        self.deadline = earlier;
        result
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}
