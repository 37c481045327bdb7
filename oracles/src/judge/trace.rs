//! Checks a checker's trace: each step, its end, and its length.

use tlafuzz_core::{Model, NoPrediction, Prediction, State, Verdict};

use super::disagreement::describe;
use super::{Flaw, Reference, Symptom};
use crate::Report;
use crate::answer::output::LACKS_CHANGE_BACK;

/// Replays the trace on the interpreter. It needs no search, and so no prediction.
pub(super) fn replay(
    reference: &Reference<'_>,
    verdict: Verdict,
    trace: Option<&[State]>,
    invariant: Option<&str>,
) -> Result<Option<Flaw>, NoPrediction> {
    let (model, Some(trace)) = (&reference.model, trace) else { return Ok(None) };
    let wrong = |detail: String| Ok(Some(Flaw::new(Symptom::WrongTrace, detail)));
    let mut previous = None;
    for (step, state) in trace.iter().enumerate() {
        let (mut options, class) = (model.reached(previous)?, model.class_of(state)?);
        options.extend(previous.filter(|_| verdict == Verdict::Temporal).map(|same| (same.clone(), true)));
        let mut is_allowed = None;
        for (option, keeps_constraints) in &options {
            if model.class_of(option)? == class {
                *is_allowed.get_or_insert(false) |= keeps_constraints;
            }
        }
        match is_allowed {
            None => {
                let right = options.iter().map(|(option, _)| (option, step));
                let mut flaw = Flaw::wrong_state(&reference.variables, Some(step), state, right);
                flaw.difference.after = Some(previous.cloned());
                if step + 2 >= trace.len() && !with_change_back(model, trace)?.is_empty() {
                    flaw.detail += LACKS_CHANGE_BACK;
                }
                return Ok(Some(flaw));
            }
            Some(false) if step + 1 < trace.len() => {
                return wrong(format!("step {step} breaks a constraint, yet the trace goes on"));
            }
            Some(_) => previous = Some(state),
        }
    }
    let last = previous.map(|last| (last, describe(&reference.variables, last)));
    match (verdict, last) {
        (Verdict::Counterexample | Verdict::Deadlock, None) => wrong("the trace is empty".into()),
        (Verdict::Counterexample, Some((last, text))) => match (model.violated_by(last)?, invariant) {
            (violated, _) if violated.is_empty() && model.reached(Some(last)).is_err() => {
                wrong(format!("the trace stops short, at a state in which some step has no value: {text}"))
            }
            (violated, _) if violated.is_empty() => {
                let violates = |(next, _): &(State, bool)| model.violated_by(next).is_ok_and(|names| !names.is_empty());
                let is_near = model.reached(Some(last))?.iter().any(violates);
                let remark = if is_near { ", though a successor does" } else { "" };
                wrong(format!("the last state violates no invariant: {text}{remark}"))
            }
            (violated, Some(named)) if !violated.contains(&named) => {
                wrong(format!("the last state does not violate {named}: {text}"))
            }
            _ => Ok(None),
        },
        (Verdict::Deadlock, Some((last, text))) if !model.reached(Some(last))?.is_empty() => {
            let is_constrained = model.reached(Some(last))?.iter().all(|(_, keeps_constraints)| !keeps_constraints);
            let remark = if is_constrained { ", though only outside the constraints" } else { "" };
            wrong(format!("the last state has a successor: {text}{remark}"))
        }
        _ => Ok(None),
    }
}

/// The traces that end rightly once some variables of the last state but one go back to their values of two steps before.
pub(super) fn with_change_back(model: &Model<'_>, trace: &[State]) -> Result<Vec<Vec<State>>, NoPrediction> {
    let [.., earlier, before, shown, last] = trace else { return Ok(Vec::new()) };
    let mut traces = Vec::new();
    for (meant, _) in model.reached(Some(before))? {
        let fits =
            |slot: usize| meant[slot] == shown[slot] || (shown[slot] == before[slot] && meant[slot] == earlier[slot]);
        if (0..meant.len()).all(fits) && model.reached(Some(&meant))?.iter().any(|(next, _)| next == last) {
            traces.push([&trace[..trace.len() - 2], &[meant, last.clone()]].concat());
        }
    }
    Ok(traces)
}

/// Checks that a breadth-first search gave a shortest trace. Other searches may give a longer one.
pub(super) fn check_length(prediction: &Prediction, verdict: Verdict, report: &Report) -> Option<Flaw> {
    let (steps, shortest) = (report.trace.as_ref()?.len().checked_sub(1)?, prediction.steps_to(verdict)?);
    let detail = || format!("the trace has {steps} steps, but the shortest has {shortest}");
    (report.is_breadth_first && steps != shortest).then(|| Flaw::new(Symptom::WrongTrace, detail()))
}
