//! Finds the smallest term that a checker gets wrong on its own, in a few fast runs.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::internal::Probe;
use tlafuzz_core::{Case, State, Verdict};

use super::Examiner;
use super::rewriting::Rewritten;
use crate::judge::{Culprit, Way, assess};
use crate::{Disagreement, Ending, Expected, Failure, Report, Symptom};
use tlafuzz_core::internal::{ending_in, path_to};

/// In one run.
pub(super) const BATCH: usize = 100;

/// For the probes of one state.
const MAX_RUNS: usize = 50;

/// For one disagreement.
const MAX_PROBES: usize = 2_500;
const MAX_STATES: usize = 60;
/// A slow checker would need hours for as many runs, and the whole campaign would wait.
const MAX_WAIT: Duration = Duration::from_secs(60);

/// The states from which the checker may first have gone wrong, likeliest first. `None` is the start.
pub(super) fn suspects(
    case: &Case,
    expected: Expected<'_>,
    wrong: &Disagreement,
    report: &Report,
) -> Vec<Option<State>> {
    let mut suspects: Vec<Option<State>> = wrong.place.after.iter().cloned().collect();
    if let (Ok(prediction), Ok(model)) = (expected, case.model()) {
        let unseen = (wrong.symptom() == Symptom::MissedViolation).then(|| ending_in(&model, prediction)).flatten();
        for path in wrong.place.right.iter().chain(&unseen).filter_map(|state| path_to(&model, prediction, state)) {
            suspects.push(path.len().checked_sub(2).map(|before| path[before].clone()));
        }
        suspects.extend(unseen.map(Some));
    }
    if let (Some(stray), Some(found)) = (&wrong.place.stray, &report.states) {
        let before = &found[..found.iter().position(|state| state == stray).unwrap_or_default()];
        suspects.extend(before.iter().rev().take(MAX_STATES).cloned().map(Some));
    }
    suspects.extend(report.trace.iter().flatten().next_back().cloned().map(Some));
    suspects.push(None);
    if wrong.way.message.is_some() && report.trace.is_none() {
        suspects.extend(expected.iter().flat_map(|own| own.states().take(MAX_STATES)).map(|own| Some(own.0.clone())));
    }
    let mut seen = HashSet::new();
    suspects.retain(|state| seen.insert(state.clone()));
    suspects
}

impl Examiner {
    /// Adds the term at fault, if there is one. An error or a bad trace that only follows from a wrong value counts as that.
    pub(super) fn locate(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        mut wrong: Box<Disagreement>,
        report: &Report,
    ) -> Result<Box<Disagreement>> {
        if case.breach().is_some() {
            return Ok(wrong);
        }
        let (mut seen, error) = (HashSet::new(), wrong.way.message.is_some().then(|| wrong.way.clone()));
        let until = self.waited + MAX_WAIT;
        for state in suspects(case, expected, &wrong, report) {
            if self.waited > until {
                break;
            }
            let mut probes = Probe::all_at(case, state.as_ref());
            probes.retain(|probe| seen.len() < MAX_PROBES && seen.insert(probe.to_string()));
            probes.extend(probes.iter().filter_map(Probe::opened).collect::<Vec<_>>());
            let found = match self.first_wrong(probes.clone(), case, error.as_ref(), until)? {
                Some(failing) if error.is_some() => {
                    let parts = Probe::all_at(&Probe::batch(std::slice::from_ref(&failing.0.probe), case), None);
                    self.first_wrong(parts, case, None, until)?.or(Some(failing))
                }
                // A guard that is wrongly true leads to a term that the interpreter never evaluates.
                None if error.is_some() => {
                    self.first_wrong(probes, case, None, until)?.filter(|own| own.1.message.is_none())
                }
                found => found,
            };
            let Some(found) = found else { continue };
            if !matches!(wrong.way.symptom, Symptom::MissedViolation | Symptom::FalseViolation) {
                wrong.way = found.1;
            }
            wrong.culprit = Some(found.0);
            break;
        }
        Ok(wrong)
    }

    /// The first that is wrong, in this way if one is given, and not by a known defect.
    fn first_wrong(
        &mut self,
        mut probes: Vec<Probe>,
        origin: &Case,
        way: Option<&Way>,
        until: Duration,
    ) -> Result<Option<(Culprit, Way)>> {
        let mut size = BATCH;
        // A term that the checker would refuse or misread shows nothing, and would hide the others.
        let capabilities = self.checker.capabilities();
        let tells_values = !capabilities.tells_only_verdicts;
        let limits = [capabilities.refuses, capabilities.ignores].concat();
        probes.retain(|probe| limits.is_empty() || !probe.needs_any(&limits, origin));
        for _ in 0..MAX_RUNS {
            size = size.min(probes.len());
            if size == 0 || self.waited > until {
                break;
            }
            let batch = if tells_values {
                Probe::batch(&probes[..size], origin)
            } else {
                Probe::asserting(&probes[..size], origin)
            };
            let (expected, report) = (batch.predict(), self.run(&batch)?);
            let is_wanted = |wrong: &Disagreement| match way {
                Some(way) => way.is_like(&wrong.way),
                // Out of its place, a term may lack a type annotation that it needs.
                None => !matches!(report.ending, Ending::Failed(Failure::FrontEnd | Failure::Limit(_), _)),
            };
            let judged = assess(&batch, expected.as_ref(), &report);
            let is_right = judged.is_right();
            let wrong = match judged.wrong_like(way) {
                Some(wrong) if size == 1 && is_wanted(&wrong) => wrong,
                _ if size == 1 || is_right => {
                    probes.drain(..size);
                    size = if is_right { size.max(2) } else { BATCH };
                    continue;
                }
                _ => {
                    size = size.div_ceil(2);
                    continue;
                }
            };
            let probe = probes.remove(0);
            if self.known_by_message(&batch, expected.as_ref(), &wrong)?.is_none()
                && let Rewritten::Stays(_) = self.rewrite_away(&batch, expected.as_ref(), &wrong, &report)?
            {
                let passed = report.ending == Ending::Verdict(Verdict::Pass);
                let reported = report
                    .states
                    .or(report.trace)
                    .filter(|_| passed)
                    .and_then(|states| states.first()?.first().cloned());
                return Ok(Some((Culprit { probe, reported }, wrong.way)));
            }
            probes.retain(|larger| !larger.holds(&probe));
            size = BATCH;
        }
        Ok(None)
    }
}
