//! Checks the behaviour, or the start of one, that a checker gives for a violated property.

use tlafuzz_core::{NoPrediction, Prediction, State};
use tlafuzz_interpreter::Showing;

use super::{Flaw, Reference, Symptom};

/// Checks that a trace, whose steps have been replayed, violates a property. `back` is where its loop starts, if any.
pub(super) fn check_trace(
    reference: &Reference<'_>,
    trace: &[State],
    back: Option<usize>,
    prediction: Option<&Prediction>,
) -> Result<Option<Flaw>, NoPrediction> {
    let (model, wrong) = (&reference.model, |detail: &str| Ok(Some(Flaw::new(Symptom::WrongTrace, detail))));
    let Some(last) = trace.last() else { return wrong("the trace is empty") };
    let Some(back) = back else {
        return match model.shown_by_start(trace, prediction)? {
            Showing::Violation => Ok(None),
            _ => wrong("the trace can go on so that the property holds"),
        };
    };
    match trace.get(back) {
        Some(again) if again == last || model.reached(Some(last))?.contains(&(again.clone(), true)) => {}
        _ => return wrong("no step leads from the last state back to the start of the loop"),
    }
    let is_cut_short = || {
        let earlier = (0..back).filter(|place| back + 1 == trace.len() && trace[*place] == *last);
        let showings = earlier.map(|place| model.shown_by_lasso(trace, place)).collect::<Result<Vec<_>, _>>();
        showings.map(|showings| showings.contains(&Showing::Violation))
    };
    match model.shown_by_lasso(trace, back)? {
        Showing::Violation => Ok(None),
        _ if is_cut_short()? => {
            wrong("the trace ends in stuttering, and shows the violation only by going back to an earlier state")
        }
        Showing::Unfair => wrong("the lasso is not fair"),
        Showing::Nothing => wrong("the lasso has the property"),
    }
}
