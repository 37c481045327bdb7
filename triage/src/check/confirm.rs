//! Confirms a disagreement: it is a finding only if the unmodified checker repeats it in a new process.

use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::Need;
use tlafuzz_oracles::{Assessment, Patience};

use crate::known::{Depth, Match};
use crate::review::Reviewer;
use crate::search::{HasRunner, Hit, MORE_PATIENCE, Reducer};
use crate::{Outcome, RunResult};

/// How many fresh runs, and then warm runs, may be spent on repeating a disagreement.
const REPEATS: usize = 3;

/// The time that a run with a workaround gets at first: this long, or this many times the hit's own run if that is more.
const SHORT_RUN: (Duration, u32) = (Duration::from_secs(1), 4);

/// The time for taking a third off a case.
const BUDGET: Duration = Duration::from_secs(20);

/// Triages the hit of a warm run: matches it against known defects, and confirms it if it is new.
pub(super) fn warm(reviewer: &mut Reviewer, hit: Hit, depth: Depth) -> Result<RunResult> {
    if let Some(patience) = short_patience(reviewer, &hit) {
        // An error may hide more, which only the whole depth looks for.
        let first = if hit.is_wrong_answer() { Depth::Case } else { depth };
        match reviewer.with_patience(patience, |reviewer| reviewer.review(&hit, first))? {
            Match::Known(ids) => return Ok(RunResult::known(ids, hit)),
            Match::Undecided(_) if let Some(result) = on_smaller_case(reviewer, &hit, depth)? => return Ok(result),
            _ => {}
        }
    }
    match reviewer.review(&hit, depth)? {
        Match::Known(ids) => Ok(RunResult::known(ids, hit)),
        Match::New(new) => confirm(reviewer, *new),
        Match::Behind(new) => confirm(reviewer, (*new).clone()).map(|result| result.of_part(&new.case)),
        Match::Undecided(id) => undecided(reviewer, hit, &id, depth),
    }
}

/// The patience with which to try workarounds first, if the case has a property. A workaround can make the tableau grow
/// exponentially, and then a smaller case is far quicker than the full timeout.
fn short_patience(reviewer: &Reviewer, hit: &Hit) -> Option<Patience> {
    let is_fast = reviewer.runner.checker.capabilities().slowness <= 1;
    (is_fast && hit.case.needs(Need::Properties, None))
        .then(|| Patience::AtMost(SHORT_RUN.0.max(hit.report.waited * SHORT_RUN.1)))
}

/// Triages a case that is smaller, by a third if time allows, in the place of the hit's. `None` if there is none.
fn on_smaller_case(reviewer: &mut Reviewer, hit: &Hit, depth: Depth) -> Result<Option<RunResult>> {
    let is_small_enough = |smaller: &Hit| 3 * smaller.case.size() <= 2 * hit.case.size();
    let best = reviewer.runner.near(hit, BUDGET, |runner| Reducer::until(runner, hit, is_small_enough))?;
    let is_smaller = best.case.size() < hit.case.size();
    is_smaller.then(|| Ok(warm(reviewer, best.clone(), depth)?.of_part(&best.case))).transpose()
}

/// Triages a hit that is too costly to check with the workaround of the defect `id`.
fn undecided(reviewer: &mut Reviewer, hit: Hit, id: &str, depth: Depth) -> Result<RunResult> {
    let doubt = format!("the known defect {id} may be the cause, but with its workaround there is no answer");
    let result = on_smaller_case(reviewer, &hit, depth)?;
    Ok(result.unwrap_or_else(|| RunResult::new(Outcome::Unverified(doubt, Some(hit.wrong)), hit.report)))
}

/// Tries to repeat a hit in a new process. The prediction is made anew, so that nothing of the fast path is trusted.
pub(super) fn confirm(reviewer: &mut Reviewer, suspicion: Hit) -> Result<RunResult> {
    let tries = suspicion.report.tries(REPEATS);
    let Hit { case, mut wrong, report: warm, .. } = suspicion;
    let (expected, mut patience) = (case.predict(), Patience::Usual);
    let expected = expected.as_ref();
    for run in 1..=tries {
        let mut report = reviewer.runner.run_fresh(&case, patience)?;
        if !report.ending.is_answer() && matches!(patience, Patience::Usual) && run < tries {
            patience = MORE_PATIENCE;
            continue;
        } else if !report.ending.is_answer() {
            let doubt = format!("a new process gives {}", report.ending);
            return Ok(RunResult::new(Outcome::Unverified(doubt, Some(wrong)), warm));
        }
        let Assessment::Wrong(mut proof) = reviewer.assess(&case, expected, &report)? else { continue };
        if proof.observed.is_like(&wrong.observed) {
            proof.learn_from(*wrong);
            report.errors = warm.errors;
        } else {
            // The fresh run is wrong in another way than the warm one, so it needs its own review.
            match reviewer.review(&Hit::new(&case, expected, proof.clone(), report.clone()), Depth::Term)? {
                Match::Known(_) | Match::Undecided(_) => continue,
                Match::New(located) => proof = located.wrong,
                Match::Behind(_) => {}
            }
        }
        proof.frequency = (run > 1).then(|| format!("1 of {run} new processes"));
        return Ok(RunResult::new(Outcome::Disagree(proof), report));
    }
    let mut shown = 1;
    for _ in 0..REPEATS {
        shown += usize::from(reviewer.hit(&case, expected, None)?.is_some());
    }
    wrong.frequency = Some(format!("{shown} of {} warm runs and 0 of {tries} new processes", REPEATS + 1));
    Ok(RunResult::new(Outcome::Flaky(wrong), warm))
}

/// Triages the hit of a new process. A signature can match only if a warm run of the reprinted case is wrong in the
/// same way: otherwise any rewrite would seem to help, and nothing shows where an error is raised.
pub(super) fn fresh(reviewer: &mut Reviewer, mut proof: Hit) -> Result<RunResult> {
    let warm = reviewer.repeat(&proof.case.reprinted(), proof.expected(), &proof)?;
    let Some(warm) = warm.filter(|warm| warm.wrong.observed.is_like(&proof.wrong.observed)) else {
        proof.wrong.frequency = Some("a new process alone".into());
        return Ok(RunResult::new(Outcome::Disagree(proof.wrong), proof.report));
    };
    proof.report.errors.clone_from(&warm.report.errors);
    match reviewer.review(&warm, Depth::Rest)? {
        Match::Known(ids) => return Ok(RunResult::known(ids, proof)),
        Match::New(new) => proof.wrong.learn_from(*new.wrong),
        Match::Undecided(id) => return undecided(reviewer, warm, &id, Depth::Rest),
        Match::Behind(rest) => {
            let result = confirm(reviewer, (*rest).clone())?;
            if matches!(result.outcome, Outcome::Disagree(_)) {
                return Ok(result.of_part(&rest.case));
            }
        }
    }
    Ok(RunResult::new(Outcome::Disagree(proof.wrong), proof.report))
}
