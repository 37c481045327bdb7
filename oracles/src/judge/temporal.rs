//! Checks the behaviour, or the start of one, that a checker gives for a violated property.

use tlafuzz_core::{NoPrediction, Prediction, State};
use tlafuzz_interpreter::Showing;

use super::trace::with_change_back;
use super::{Flaw, Reference, Symptom};
use crate::answer::output::LACKS_CHANGE_BACK;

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
        if model.shown_by_start(trace, prediction)? == Showing::Violation {
            return Ok(None);
        }
        let violates =
            |meant: &Vec<State>| model.shown_by_start(meant, prediction).is_ok_and(|shown| shown == Showing::Violation);
        let remark = if with_change_back(model, trace)?.iter().any(violates) { LACKS_CHANGE_BACK } else { "" };
        return wrong(&format!("the trace can go on so that the property holds{remark}"));
    };
    // Under a `VIEW` or `SYMMETRY`, the loop only has to come back to the class of its start.
    let is_alike = |one: &State, other: &State| matches!((model.class_of(one), model.class_of(other)), (Ok(one), Ok(other)) if one == other);
    match trace.get(back) {
        Some(again) if is_alike(last, again) => {}
        Some(again) if model.reached(Some(last))?.iter().any(|(next, is_in)| *is_in && is_alike(next, again)) => {}
        _ => return wrong("no step leads from the last state back to the start of the loop"),
    }
    let is_cut_short = || {
        let earlier = (0..back).filter(|place| back + 1 == trace.len() && is_alike(&trace[*place], last));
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

#[cfg(test)]
mod tests {
    use tlafuzz_core::{Case, Value, Verdict};

    use super::*;
    use crate::{Ending, Judgement, Report, judge};

    #[test]
    fn a_trace_that_misses_its_violation_for_lack_of_a_change_back_says_so() {
        let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLES n, x\nInit == n = 0 /\\ x \\in {0, 1}\n\
                    Next == n < 3 /\\ n' = n + 1 /\\ x' \\in {0, 1}\nProp == [][n = 2 => x = 1]_n\n====";
        let case = Case::read(text.as_bytes(), Some(b"INIT Init NEXT Next PROPERTY Prop"), &|_| None).unwrap();
        for (first, is_said) in [(0, true), (1, false)] {
            let mut report = Report::new(Ending::Verdict(Verdict::Temporal), String::new());
            let states = (0..).zip([first, 1, 1, 1]).map(|(n, x)| State::from([n, x].map(Value::Int)));
            report.trace = Some(states.collect());
            let judgement = judge(&case, case.predict().as_ref(), &report);
            assert!(
                matches!(&judgement, Judgement::Disagree(wrong) if wrong.says(LACKS_CHANGE_BACK) == is_said),
                "{judgement:?}"
            );
        }
    }
}
