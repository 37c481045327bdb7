//! Tells a checker that hangs, or runs out of stack or memory, from one whose method is costly: the first does so on a
//! small case too.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::Case;

use super::confirm::MORE_PATIENCE;
use super::{Blame, Defect, Examiner, Outcome, Review, Trial};
use crate::judge::{Judged, assess};
use crate::{Disagreement, Ending, Expected, Patience, Report, Stop};

/// For finding a small case that stops in the same way.
const BUDGET: Duration = Duration::from_secs(60);

/// For a small case in a new process, however long a person's own module may take.
const FOR_SMALL_CASE: Patience = Patience::AtMost(Duration::from_secs(10));

/// A small case hangs only if it got this many times what the simplest module takes just then.
const SAFETY_FACTOR: u32 = 3;

const SIMPLEST: &str =
    "---- MODULE M ----\nVARIABLE\n\\* @type: Int;\nx\nInit == x = 0\nNext == UNCHANGED x\nInv == x = 0\n====";

fn simplest() -> Result<Case> {
    Ok(Case::read(SIMPLEST.as_bytes(), None, &|_| None)?)
}

/// Where the search for a small case ends.
enum Reduction {
    /// The case did not stop again, and this is what the checker said.
    Answered(Box<Report>),
    Known(String),
    /// With a small case that stops, or with any case that shows the wrong value from which the stop follows.
    Found(Box<Defect>),
    /// With what makes it costly.
    Costly(&'static str),
    /// With the smallest case so far.
    OutOfTime(Box<Defect>),
}

impl Examiner {
    /// Takes up a run, warm or not, that stopped on a case that has a prediction.
    pub(super) fn triage_stop(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        stop: Box<Disagreement>,
        report: Report,
    ) -> Result<Trial> {
        let (patience, reprint) = (self.short_patience()?, case.reprinted());
        let reduce =
            |examiner: &mut Examiner| examiner.with_budget(BUDGET, |examiner| examiner.reduce_stop(&reprint, expected));
        let outcome = match self.with_patience(patience, reduce)? {
            Reduction::Known(id) => Outcome::Known(id),
            Reduction::Costly(cause) => Outcome::Inconclusive(format!("{}, which {cause} accounts for", stop.shown)),
            Reduction::OutOfTime(best) => {
                let doubt = "there was no time to find out whether a small case does the same".into();
                return Ok(Trial::new(Outcome::Unverified(doubt, Some(best.wrong)), report).of_part(&best.case));
            }
            Reduction::Found(small) if !small.wrong.shown.is_stop() => {
                return Ok(self.confirm(&small.case, small.wrong, small.report)?.of_part(&small.case));
            }
            // The person's own module is proof enough, and a new process has been run on it.
            Reduction::Found(small) if case.is_written() && case.is_small() => {
                return self.confirm_written_stop(case, small.wrong, report);
            }
            Reduction::Found(small) => match self.confirm_stop(&small.case, small.wrong, None)? {
                Some(trial) => return Ok(trial.of_part(&small.case)),
                None => return self.retry_stop(case, expected, stop, report),
            },
            Reduction::Answered(_) if case.is_written() && case.is_small() => {
                return self.confirm_written_stop(case, stop, report);
            }
            Reduction::Answered(_) if case.is_written() => return self.retry_stop(case, expected, stop, report),
            Reduction::Answered(report) => return self.triage(case, expected, *report),
        };
        Ok(Trial::new(outcome, report))
    }

    /// A timeout that a warm checker has no need of on a small case.
    pub(super) fn short_patience(&mut self) -> Result<Patience> {
        const LEAST: Duration = Duration::from_millis(750);
        let simplest = simplest()?;
        let usual = self.with_patience(Patience::Usual, |examiner| examiner.run(&simplest))?.waited;
        let factor = if self.checker.capabilities().slowness > 1 { 5 } else { 1 };
        Ok(Patience::AtMost((LEAST + 5 * usual) * factor))
    }

    /// For the first run of a person's module.
    pub(super) fn patience_for(case: &Case) -> Patience {
        if case.is_small() { FOR_SMALL_CASE } else { Patience::Usual }
    }

    fn reduce_stop(&mut self, case: &Case, expected: Expected<'_>) -> Result<Reduction> {
        let report = self.run(case)?;
        let stop = match (assess(case, expected, &report), &report.ending) {
            (Judged::Stopped(stop), _) => stop,
            (_, Ending::Inconclusive(_)) => return Ok(Reduction::Costly("its solver")),
            _ => return Ok(Reduction::Answered(report.into())),
        };
        let (wrong, case) = match self.review(case, expected, stop, &report, Blame::Term)? {
            Review::Known(id) => return Ok(Reduction::Known(id)),
            Review::New(wrong, rest) => (wrong, rest.map_or_else(|| case.clone(), |rest| *rest)),
        };
        let mut best = Defect::new(self.checker.build(), case, wrong, report);
        if let Some(lifted) = best.lifted()
            && let Some(alone) =
                self.diagnose((lifted.clone(), lifted.predict()), Some(&best.wrong.way), Blame::Term)?
        {
            best = alone;
        }
        let (mut next, mut tried) = (0, HashSet::new());
        while best.wrong.shown.is_stop() && !best.case.is_small() {
            if let Some(cause) = best.report.cost.filter(|_| best.wrong.culprit.is_none()) {
                return Ok(Reduction::Costly(cause));
            }
            let blame = if best.wrong.culprit.is_some() { Blame::Term } else { Blame::Case };
            best = match self.improve(&best, blame, &mut next, &mut tried)? {
                Some(smaller) => smaller,
                None if self.is_out_of_time() => return Ok(Reduction::OutOfTime(best.into())),
                None => return Ok(Reduction::Costly("the size of the model or the depth of its recursion")),
            };
        }
        Ok(Reduction::Found(best.into()))
    }

    fn confirm_written_stop(&mut self, case: &Case, suspicion: Box<Disagreement>, fresh: Report) -> Result<Trial> {
        let confirmed = self.confirm_stop(case, suspicion.clone(), Some(fresh.clone()))?;
        Ok(confirmed.unwrap_or_else(|| Trial::new(Outcome::Flaky(suspicion), fresh)))
    }

    /// `None` if the unmodified checker gets the small case right. `first` is its run on that, if it has had one.
    fn confirm_stop(
        &mut self,
        small: &Case,
        suspicion: Box<Disagreement>,
        mut first: Option<Report>,
    ) -> Result<Option<Trial>> {
        let (expected, mut last) = (small.predict(), None);
        for patience in [FOR_SMALL_CASE, MORE_PATIENCE] {
            let fresh = first.take().map_or_else(|| self.run_fresh(small, patience), Ok)?;
            let mut proof = match assess(small, expected.as_ref(), &fresh) {
                Judged::Stopped(proof) => proof,
                Judged::Wrong(proof) => return self.triage_fresh(small, expected.as_ref(), proof, fresh).map(Some),
                _ => return Ok(None),
            };
            if fresh.ending != Ending::Stopped(Stop::Timeout) || self.is_quick_beside(&fresh, patience)? {
                proof.culprit = suspicion.culprit.filter(|_| proof.shown.is_like(&suspicion.shown));
                return Ok(Some(Trial::new(Outcome::Disagree(proof), fresh)));
            }
            last = Some(fresh);
        }
        let doubt = "the simplest module takes it nearly as long, so the timeout is too short or the machine too busy";
        Ok(last.map(|fresh| Trial::new(Outcome::Unverified(doubt.into(), Some(suspicion)), fresh)))
    }

    /// Whether a new process checks the simplest module in a fraction of the time that a run was given.
    fn is_quick_beside(&mut self, stopped: &Report, patience: Patience) -> Result<bool> {
        let control = self.run_fresh(&simplest()?, patience)?;
        Ok(control.ending.is_answer() && control.waited * SAFETY_FACTOR <= stopped.waited)
    }

    /// For a stop that warm runs led nowhere with: the unmodified checker gets the case itself.
    fn retry_stop(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        stop: Box<Disagreement>,
        report: Report,
    ) -> Result<Trial> {
        if case.is_small() {
            let confirmed = self.confirm_stop(case, stop.clone(), None)?;
            return Ok(confirmed.unwrap_or_else(|| Trial::new(Outcome::Flaky(stop), report)));
        }
        let fresh = self.run_fresh(case, Patience::Usual)?;
        Ok(match assess(case, expected, &fresh) {
            Judged::Wrong(proof) => self.triage_fresh(case, expected, proof, fresh)?,
            _ if fresh.ending.is_answer() => Trial::new(Outcome::Flaky(stop), report),
            _ => Trial::new(
                Outcome::Unverified("a new process stops too, but on no small case".into(), Some(stop)),
                fresh,
            ),
        })
    }
}
