//! Triages a stop: a run out of time, stack or memory. A stop is a defect if a small case stops too, and otherwise just
//! the cost of the checker's method.

use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::Case;
use tlafuzz_oracles::{Assessment, Disagreement, Ending, Expected, FINGERPRINTS, Patience, Report, Stop, assess};

use super::confirm::{self, confirm};
use crate::known::{Depth, Match};
use crate::review::Reviewer;
use crate::search::{HasRunner, Hit, MORE_PATIENCE, Reducer, Runner};
use crate::{Outcome, RunResult};

/// The time for finding a small case that stops in the same way.
pub(super) const BUDGET: Duration = Duration::from_secs(60);

/// The timeout for a small case in a new process, whatever the timeout for a user's module is.
pub(super) const FOR_SMALL_CASE: Patience = Patience::AtMost(Duration::from_secs(10));

/// A timeout on a small case is a hang only if it is this many times what the simplest module takes just then.
const SAFETY_FACTOR: u32 = 3;

/// The result of the search for a small case that stops.
enum Reduction {
    /// The case did not stop again, and gave this report.
    Answered(Box<Report>),
    Known(Vec<String>),
    /// A small case that stops, or a case of any size that shows the wrong value or the fingerprint set behind the stop.
    Found(Box<Hit>),
    /// The case is merely costly, for this reason.
    Costly(&'static str),
    /// The search ran out of time, and this is its smallest case.
    OutOfTime(Box<Hit>),
}

/// Triages a warm or fresh run that stopped on a case with a prediction. The inner `Err` is the report of a second run
/// that did not stop.
pub(super) fn triage(reviewer: &mut Reviewer, stop: Hit) -> Result<Result<RunResult, Report>> {
    let (is_written, is_small) = (stop.case.is_written(), stop.case.is_small());
    let reduction =
        reviewer.near(&stop, BUDGET, |reviewer| reduce(reviewer, &stop.case.reprinted(), stop.expected()))?;
    Ok(Ok(match reduction {
        Reduction::Known(ids) => RunResult::known(ids, stop),
        Reduction::Costly(cause) => {
            let reason = format!("{}, which {cause} accounts for", stop.wrong.observed);
            RunResult::new(Outcome::Inconclusive(reason), stop.report)
        }
        Reduction::OutOfTime(best) => {
            let doubt = "there was no time to find out whether a small case does the same".into();
            RunResult::new(Outcome::Unverified(doubt, Some(best.wrong)), stop.report).of_part(&best.case)
        }
        Reduction::Found(small) if !small.wrong.observed.is_stop() => {
            confirm(reviewer, (*small).clone())?.of_part(&small.case)
        }
        // The user's module is small enough to be the evidence, and has already been run in a new process.
        Reduction::Found(small) if is_written && is_small => {
            confirm_whole(reviewer, Hit { wrong: small.wrong, ..stop })?
        }
        Reduction::Found(small) => match confirm_small(reviewer, &small.case, &small.wrong, None)? {
            Some(result) => result.of_part(&small.case),
            None => confirm_whole(reviewer, stop)?,
        },
        Reduction::Answered(_) if is_written => confirm_whole(reviewer, stop)?,
        Reduction::Answered(report) => return Ok(Err(*report)),
    }))
}

fn reduce(reviewer: &mut Reviewer, case: &Case, expected: Expected<'_>) -> Result<Reduction> {
    let report = reviewer.runner.run(case)?;
    let stop = match (assess(case, expected, &report), &report.ending) {
        (Assessment::Stopped(stop), _) => Hit::new(case, expected, stop, report),
        (_, Ending::Inconclusive(_)) => return Ok(Reduction::Costly("its solver")),
        _ => return Ok(Reduction::Answered(report.into())),
    };
    let mut best = match reviewer.review(&stop, Depth::Term)? {
        Match::Known(ids) => return Ok(Reduction::Known(ids)),
        Match::New(new) | Match::Behind(new) => *new,
        Match::Undecided(_) => stop,
    };
    if is_due_to_fingerprint_set(&mut reviewer.runner, &best)? {
        return Ok(Reduction::Found(best.into()));
    }
    if let Some(lifted) = best.lifted()
        && let Some(alone) = reviewer.new_hit((lifted.clone(), lifted.predict()), &best.wrong.cause, Depth::Term)?
    {
        best = alone;
    }
    let mut reducer = Reducer::default();
    while best.wrong.observed.is_stop() && !best.case.is_small() {
        if let Some(cause) = best.report.cost.filter(|_| best.wrong.culprit.is_none()) {
            return Ok(Reduction::Costly(cause));
        }
        let depth = if best.wrong.culprit.is_some() { Depth::Term } else { Depth::Case };
        let test = |reviewer: &mut Reviewer, reduced| {
            Ok(reviewer.new_hit(reduced, &best.wrong.observed, depth)?.filter(|smaller| smaller.is_like(&best)))
        };
        best = match reducer.improve(reviewer, &best, test)? {
            Some(smaller) => smaller,
            None if reviewer.runner.is_out_of_time() => return Ok(Reduction::OutOfTime(best.into())),
            None => return Ok(Reduction::Costly("the size of the model or the depth of its recursion")),
        };
    }
    Ok(Reduction::Found(best.into()))
}

/// Whether a case that stops is checked quickly with the usual fingerprint set. It need not be small then, since
/// another set may go wrong only once it is full.
fn is_due_to_fingerprint_set(runner: &mut Runner, stop: &Hit) -> Result<bool> {
    if !FINGERPRINTS.is_in(stop.case.options()) {
        return Ok(false);
    }
    let mut usual = stop.case.clone();
    FINGERPRINTS.clear(usual.options_mut());
    let report = runner.run_fresh(&usual, Patience::Usual)?;
    let is_quick =
        stop.report.ending != Ending::Stopped(Stop::Timeout) || report.waited * SAFETY_FACTOR <= stop.report.waited;
    Ok(is_quick && assess(&usual, stop.expected(), &report).is_right())
}

/// Confirms a stop on a small case in a new process, or gives `None`. `first` is an earlier fresh run on it, if any.
fn confirm_small(
    reviewer: &mut Reviewer,
    small: &Case,
    suspicion: &Disagreement,
    mut first: Option<Report>,
) -> Result<Option<RunResult>> {
    let (expected, mut last) = (small.predict(), None);
    for patience in [FOR_SMALL_CASE, MORE_PATIENCE] {
        let report = first.take().map_or_else(|| reviewer.runner.run_fresh(small, patience), Ok)?;
        let mut proof = match assess(small, expected.as_ref(), &report) {
            Assessment::Stopped(proof) => proof,
            Assessment::Wrong(wrong) => {
                return confirm::fresh(reviewer, Hit::new(small, expected.as_ref(), wrong, report)).map(Some);
            }
            _ => return Ok(None),
        };
        if report.ending != Ending::Stopped(Stop::Timeout) || is_quick_beside(&mut reviewer.runner, &report, patience)?
        {
            proof.culprit = suspicion.culprit.clone().filter(|_| proof.observed.is_like(&suspicion.observed));
            proof.remark.clone_from(&suspicion.remark);
            return Ok(Some(RunResult::new(Outcome::Disagree(proof), report)));
        }
        last = Some(report);
    }
    let doubt = "the simplest module takes it nearly as long, so the timeout is too short or the machine too busy";
    Ok(last.map(|report| RunResult::new(Outcome::Unverified(doubt.into(), Some(suspicion.clone().into())), report)))
}

/// Whether a new process checks the simplest module in a fraction of the time that a run was given.
fn is_quick_beside(runner: &mut Runner, stopped: &Report, patience: Patience) -> Result<bool> {
    let control = runner.run_fresh(&Runner::simplest()?, patience)?;
    Ok(control.ending.is_answer() && control.waited * SAFETY_FACTOR <= stopped.waited)
}

/// Confirms a stop on the whole case in a new process, when no reduced case has confirmed it.
fn confirm_whole(reviewer: &mut Reviewer, stop: Hit) -> Result<RunResult> {
    if stop.case.is_small() {
        let first = stop.case.is_written().then(|| stop.report.clone());
        let confirmed = confirm_small(reviewer, &stop.case, &stop.wrong, first)?;
        return Ok(confirmed.unwrap_or_else(|| RunResult::new(Outcome::Flaky(stop.wrong), stop.report)));
    }
    let report = reviewer.runner.run_fresh(&stop.case, Patience::Usual)?;
    Ok(match assess(&stop.case, stop.expected(), &report) {
        Assessment::Wrong(wrong) => confirm::fresh(reviewer, Hit { wrong, report, ..stop })?,
        _ if report.ending.is_answer() => RunResult::new(Outcome::Flaky(stop.wrong), stop.report),
        _ => {
            let doubt = "a new process stops too, but on no small case".into();
            RunResult::new(Outcome::Unverified(doubt, Some(stop.wrong)), report)
        }
    })
}

/// Makes a finding of a stop that was put down to cost, if the baseline answers far sooner and a new process stops too.
pub(super) fn against_baseline(
    reviewer: &mut Reviewer,
    case: &Case,
    expected: Expected<'_>,
    stopped: &Report,
) -> Result<Option<RunResult>> {
    let Some(baseline) = reviewer.baseline.as_mut().filter(|_| expected.is_ok()) else { return Ok(None) };
    if !baseline.does_better(case, expected, stopped)? {
        return Ok(None);
    }
    let report = reviewer.runner.run_fresh(case, Patience::Usual)?;
    let mut wrong = Disagreement::of_failure(expected, &report);
    wrong.remark = Some("the baseline answers at once".into());
    Ok((!report.ending.is_answer()).then(|| RunResult::new(Outcome::Disagree(wrong.into()), report)))
}
