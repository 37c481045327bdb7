//! Judges a bounded search. Such a search adds no stuttering, and sees a deadlock only where every behaviour ends.

use std::collections::HashSet;

use tlafuzz_core::{Model, NoPrediction, Prediction, State, Verdict};

use super::{Flaw, Symptom};
use crate::Report;
use crate::options::LASSO_SLACK;

/// Returns the symptom of the verdict if that is wrong, and any other flaw in the report.
pub(super) fn compare(
    model: &Model<'_>,
    prediction: &Prediction,
    depth: usize,
    ends_early: bool,
    verdict: Verdict,
    report: &Report,
) -> Result<(Option<Symptom>, Option<Flaw>), NoPrediction> {
    let is_violated = prediction.steps_to(Verdict::Counterexample).is_some_and(|steps| steps <= depth);
    Ok(match verdict {
        // A search that stopped past a deadlock may not have got as far as a violation that is real.
        Verdict::Counterexample if prediction.distinct_states().is_none() && !is_violated => (None, None),
        Verdict::Counterexample => {
            ((!is_violated).then_some(Symptom::FalseViolation), super::trace::check_length(prediction, verdict, report))
        }
        Verdict::Temporal => (prediction.lasso().is_none().then_some(Symptom::FalseViolation), None),
        _ if is_violated || prediction.steps_without_stuttering().is_some_and(|steps| steps + LASSO_SLACK <= depth) => {
            (Some(Symptom::MissedViolation), None)
        }
        _ => {
            let can_go_on = has_behaviour(model, prediction, depth)?;
            let (claim, truth) = if ends_early { ("no", "one has") } else { ("some", "none has") };
            let detail = format!("it finds that {claim} behaviour has {depth} steps, but {truth}");
            let flaw = (can_go_on == ends_early).then(|| Flaw::new(Symptom::WrongStates, detail));
            ((flaw.is_some() && verdict == Verdict::Deadlock).then_some(Symptom::FalseViolation), flaw)
        }
    })
}

/// Whether some behaviour has this many steps. The search is depth-first, which in most models finds one at once.
pub(crate) fn has_behaviour(model: &Model<'_>, prediction: &Prediction, steps: usize) -> Result<bool, NoPrediction> {
    if prediction.verdict() == Verdict::FalseAssumption {
        return Ok(false);
    }
    let (mut pending, mut seen): (Vec<(Option<State>, usize)>, _) = (vec![(None, 0)], HashSet::new());
    while let Some((from, step)) = pending.pop() {
        for (state, _) in model.reached(from.as_ref())? {
            if step == steps {
                return Ok(true);
            } else if seen.insert((state.clone(), step)) {
                pending.push((Some(state), step + 1));
            }
        }
    }
    Ok(false)
}
