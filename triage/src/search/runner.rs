//! Runs one build of a checker, within a timeout and a budget, and counts what that costs.

use std::time::{Duration, Instant};

use anyhow::Result;
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Checker, Expected, Mistake, Patience, Report, assess};

use super::Hit;

/// For a run after one that ran out of time, perhaps only because the machine is busy.
pub(crate) const MORE_PATIENCE: Patience = Patience::Times(3);

const SIMPLEST: &str =
    "---- MODULE M ----\nVARIABLE\n\\* @type: Int;\nx\nInit == x = 0\nNext == UNCHANGED x\nInv == x = 0\n====";

pub(crate) struct Runner {
    pub(crate) checker: Box<dyn Checker>,
    /// For all runs so far.
    pub(crate) waited: Duration,
    /// So far.
    pub(crate) runs: u64,
    pub(crate) patience: Patience,
    /// When the search in hand gives up.
    deadline: Option<Instant>,
}

impl Runner {
    pub(crate) fn new(checker: Box<dyn Checker>) -> Runner {
        Runner { checker, waited: Duration::ZERO, runs: 0, patience: Patience::Usual, deadline: None }
    }

    /// By the fastest means.
    pub(crate) fn run(&mut self, case: &Case) -> Result<Report> {
        self.checker.run(case).inspect(|report| self.count(report))
    }

    /// On the unmodified checker, in a new process.
    pub(crate) fn run_fresh(&mut self, case: &Case, patience: Patience) -> Result<Report> {
        self.with_patience(patience, |runner| runner.checker.run_fresh(case)).inspect(|report| self.count(report))
    }

    fn count(&mut self, report: &Report) {
        self.waited += report.waited;
        self.runs += 1;
    }

    /// One fast run, if it is wrong. A stop is wrong only if a stop is what is `sought`.
    pub(crate) fn hit(&mut self, case: &Case, expected: Expected<'_>, sought: Option<&Mistake>) -> Result<Option<Hit>> {
        let report = self.run(case)?;
        Ok(assess(case, expected, &report).wrong_like(sought).map(|wrong| Hit::new(case, expected, wrong, report)))
    }

    /// Without a prediction, any answer that is not wrong will do.
    pub(crate) fn is_right_about(&mut self, case: &Case, expected: Expected<'_>) -> Result<bool> {
        let report = self.run(case)?;
        Ok(super::hit::is_right(&assess(case, expected, &report), expected, &report))
    }

    /// A capability that the case needs and the checker would silently ignore.
    pub(crate) fn ignored_in(&self, case: &Case, expected: Expected<'_>) -> Option<Need> {
        self.checker.capabilities().ignores.into_iter().find(|need| case.needs(*need, expected.ok()))
    }

    /// A timeout that a warm checker has no need of on a small case.
    pub(crate) fn short_patience(&mut self) -> Result<Patience> {
        const LEAST: Duration = Duration::from_millis(750);
        let simplest = Runner::simplest()?;
        let usual = self.with_patience(Patience::Usual, |runner| runner.run(&simplest))?.waited;
        let factor = if self.checker.capabilities().slowness > 1 { 5 } else { 1 };
        Ok(Patience::AtMost((LEAST + 5 * usual) * factor))
    }

    /// The timeout for cases near a wrong one. Many of those near one that stops do so too.
    pub(crate) fn patience_near(&mut self, hit: &Hit) -> Result<Patience> {
        if hit.wrong.observed.is_stop() { self.short_patience() } else { Ok(self.patience) }
    }

    /// A module whose time is all start-up.
    pub(crate) fn simplest() -> Result<Case> {
        Ok(Case::read(SIMPLEST.as_bytes(), None, &|_| None)?)
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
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

    /// Does work that tries cases near a wrong one, with a timeout that suits those.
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
