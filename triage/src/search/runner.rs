//! Runs one build of a checker, within a timeout and a budget, and counts what that costs.

use std::time::{Duration, Instant};

use anyhow::Result;
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Checker, Expected, Mistake, Patience, Report, assess};

use super::Hit;

/// The timeout for a retry, since the first run may have timed out only because the machine is busy.
pub(crate) const MORE_PATIENCE: Patience = Patience::Times(3);

const SIMPLEST: &str =
    "---- MODULE M ----\nVARIABLE\n\\* @type: Int;\nx\nInit == x = 0\nNext == UNCHANGED x\nInv == x = 0\n====";

pub(crate) struct Runner {
    pub(crate) checker: Box<dyn Checker>,
    /// The total time of all runs so far.
    pub(crate) waited: Duration,
    /// The number of runs so far.
    pub(crate) runs: u64,
    pub(crate) patience: Patience,
    /// When the current search gives up.
    pub(super) deadline: Option<Instant>,
}

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}

impl Runner {
    pub(crate) fn new(checker: Box<dyn Checker>) -> Runner {
        Runner { checker, waited: Duration::ZERO, runs: 0, patience: Patience::Usual, deadline: None }
    }

    /// Runs a case by the fastest means, which is usually a warm process.
    pub(crate) fn run(&mut self, case: &Case) -> Result<Report> {
        self.checker.run(case).inspect(|report| self.count(report))
    }

    /// Runs a case up to `tries` times, for as long as the report passes a test. Returns the last report.
    pub(crate) fn run_while(&mut self, case: &Case, tries: usize, passes: impl Fn(&Report) -> bool) -> Result<Report> {
        let report = self.run(case)?;
        if tries > 1 && passes(&report) { self.run_while(case, tries - 1, passes) } else { Ok(report) }
    }

    /// Runs a case on the unmodified checker, in a new process.
    pub(crate) fn run_fresh(&mut self, case: &Case, patience: Patience) -> Result<Report> {
        self.with_patience(patience, |runner| runner.checker.run_fresh(case)).inspect(|report| self.count(report))
    }

    fn count(&mut self, report: &Report) {
        self.waited += report.waited;
        self.runs += 1;
    }

    /// Runs a case warm, and returns the hit if the checker is wrong. A stop counts only if a stop is `sought`.
    pub(crate) fn hit(&mut self, case: &Case, expected: Expected<'_>, sought: Option<&Mistake>) -> Result<Option<Hit>> {
        let report = self.run(case)?;
        Ok(assess(case, expected, &report).wrong_like(sought).map(|wrong| Hit::new(case, expected, wrong, report)))
    }

    /// Whether a warm run is right about a case. Without a prediction, any answer that is not wrong counts.
    pub(crate) fn is_right_about(&mut self, case: &Case, expected: Expected<'_>) -> Result<bool> {
        let report = self.run(case)?;
        Ok(super::hit::is_right(&assess(case, expected, &report), expected, &report))
    }

    /// A capability that the case needs and the checker would silently ignore, or the libraries that it lacks.
    pub(crate) fn ignored_in(&self, case: &Case, expected: Expected<'_>) -> Option<Need> {
        let ignored = self.checker.capabilities().ignores.into_iter().find(|need| case.needs(*need, expected.ok()));
        ignored.or_else(|| (!self.checker.has_libraries_of(case)).then_some(Need::Libraries))
    }

    /// A short timeout that is still ample for a warm checker on a small case.
    pub(crate) fn short_patience(&mut self) -> Result<Patience> {
        const LEAST: Duration = Duration::from_millis(750);
        let simplest = Runner::simplest()?;
        let usual = self.with_patience(Patience::Usual, |runner| runner.run(&simplest))?.waited;
        let factor = if self.checker.capabilities().slowness > 1 { 5 } else { 1 };
        Ok(Patience::AtMost((LEAST + 5 * usual) * factor))
    }

    /// The timeout for cases similar to a hit's. It is short if the hit is a stop, since many of them will stop too.
    pub(crate) fn patience_near(&mut self, hit: &Hit) -> Result<Patience> {
        if hit.wrong.observed.is_stop() { self.short_patience() } else { Ok(self.patience) }
    }

    /// A trivial module, whose run time is all start-up.
    pub(crate) fn simplest() -> Result<Case> {
        Ok(Case::read(SIMPLEST.as_bytes(), None, &|_| None)?)
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        has_passed(self.deadline)
    }
}

/// Something that works with a runner, whose timeout and budget can be changed for a while.
pub(crate) trait HasRunner: Sized {
    fn runner(&mut self) -> &mut Runner;

    fn with_patience<T>(&mut self, patience: Patience, work: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = std::mem::replace(&mut self.runner().patience, patience);
        self.runner().checker.set_patience(patience);
        let result = work(self);
        self.runner().patience = earlier;
        self.runner().checker.set_patience(earlier);
        result
    }

    /// Does work that stops early, with the best that it has, once it [is out of time](Runner::is_out_of_time).
    fn with_budget<T>(&mut self, budget: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.runner().deadline.replace(Instant::now() + budget);
        let result = work(self);
        self.runner().deadline = earlier;
        result
    }

    /// Does work that tries cases similar to a hit's, within a budget and with a timeout that suits them.
    fn near<T>(&mut self, hit: &Hit, budget: Duration, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let patience = self.runner().patience_near(hit)?;
        self.with_patience(patience, |this| this.with_budget(budget, work))
    }
}

impl HasRunner for Runner {
    fn runner(&mut self) -> &mut Runner {
        self
    }
}
