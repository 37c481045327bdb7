//! Checks the states that a checker found, and its count of them.

use std::collections::HashSet;

use tlafuzz_core::{Case, Model, NoPrediction, Prediction, State, Verdict};

use super::disagreement::describe;
use super::{Flaw, Reference, Symptom};
use crate::Report;

/// Compares the checker's states with the predicted ones. They must be equal, or a subset if the checker stopped early.
pub(super) fn compare(
    reference: &Reference<'_>,
    prediction: &Prediction,
    verdict: Verdict,
    report: &Report,
) -> Result<Option<Flaw>, NoPrediction> {
    let variables = &reference.variables;
    let Some(states) = &report.states else {
        let total = prediction.distinct_states().filter(|_| verdict == Verdict::Pass);
        return Ok(total.and_then(|total| miscount(report, total)));
    };
    let mut is_found = vec![false; prediction.states().len()];
    let mut stray = None;
    for state in states {
        match prediction.position(&reference.model.class_of(state)?) {
            Some(position) => is_found[position] = true,
            None => stray = stray.or(Some(state)),
        }
    }
    let mut missing =
        prediction.states().zip(&is_found).filter(|(_, is_found)| !**is_found).map(|(state, _)| state).peekable();
    if let Some(stray) = stray {
        // The first wrong state took the place of one of the nearest missing ones, or of one a step further.
        let horizon = missing.peek().map(|(_, depth)| depth + 1);
        let is_certain =
            prediction.distinct_states().is_some() || (report.is_breadth_first && verdict == prediction.verdict());
        let candidates = missing.take_while(|(_, depth)| Some(*depth) <= horizon);
        return Ok(is_certain.then(|| Flaw::wrong_state(variables, None, stray, candidates)));
    }
    let required_below = match verdict {
        Verdict::Pass => usize::MAX,
        _ if report.is_breadth_first => report.trace.as_ref().map_or(0, |trace| trace.len().saturating_sub(1)),
        _ => 0,
    };
    Ok(match missing.next().filter(|(_, depth)| *depth < required_below) {
        Some((state, depth)) => Some(left_out(&format!("at step {depth}, "), variables, state)),
        None => miscount(report, is_found.iter().filter(|is_found| **is_found).count()),
    })
}

/// Whether some of the checker's answer lies past where the interpreter stopped, and so has not been compared.
pub(super) fn goes_past_prediction(case: &Case, prediction: &Prediction, verdict: Verdict, report: &Report) -> bool {
    let is_listed =
        |model: &Model<'_>, state| model.class_of(state).is_ok_and(|class| prediction.position(&class).is_some());
    let is_verdict_unseen = !matches!(verdict, Verdict::Pass | Verdict::Temporal | Verdict::FalseAssumption)
        && prediction.steps_to(verdict).is_none()
        && report.trace.is_none();
    prediction.distinct_states().is_none()
        && (is_verdict_unseen
            || !case.model().is_ok_and(|model| report.states.iter().flatten().all(|state| is_listed(&model, state))))
}

/// Whether a `VIEW` or `SYMMETRY` may leave a checker any choice. It does not if the interpreter kept every state.
pub(super) fn may_merge(reference: &Reference<'_>, prediction: &Prediction) -> bool {
    let kept: HashSet<&State> = prediction.states().map(|(state, _)| state).collect();
    for from in [None].into_iter().chain(prediction.states().map(|(state, _)| Some(state))) {
        // A state past the verdict may have a step that is undefined.
        if !reference.model.reached(from).is_ok_and(|next| next.iter().all(|(state, _)| kept.contains(state))) {
            return true;
        }
    }
    false
}

/// Checks a search under `VIEW` or `SYMMETRY`, whichever state the checker kept for each class. Each state must follow
/// from an earlier one. After a pass, each must also satisfy the invariants and have its successors' classes kept.
pub(super) fn check_closure(
    reference: &Reference<'_>,
    verdict: Verdict,
    report: &Report,
) -> Result<Option<Flaw>, NoPrediction> {
    let (model, Some(states)) = (&reference.model, &report.states) else { return Ok(None) };
    let kept: HashSet<State> = states.iter().map(|state| model.class_of(state)).collect::<Result<_, _>>()?;
    let mut reached = HashSet::new();
    for from in [None].into_iter().chain(states.iter().map(Some)) {
        if let Some(state) = from.filter(|state| !reached.contains(*state)) {
            return Ok(Some(Flaw::wrong_state(&reference.variables, None, state, std::iter::empty())));
        }
        if let Some(state) = from.filter(|_| verdict == Verdict::Pass)
            && !model.violated_by(state)?.is_empty()
        {
            let detail = format!("{} violates an invariant", describe(&reference.variables, state));
            return Ok(Some(Flaw::new(Symptom::MissedViolation, detail)));
        }
        for (state, _) in model.reached(from)?.into_iter().filter(|(_, keeps_constraints)| *keeps_constraints) {
            if verdict == Verdict::Pass && !kept.contains(&model.class_of(&state)?) {
                return Ok(Some(left_out("", &reference.variables, &state)));
            }
            reached.insert(state);
        }
    }
    Ok(None)
}

fn left_out(place: &str, variables: &[&str], state: &State) -> Flaw {
    let detail = format!("{place}{} is reachable but was not found", describe(variables, state));
    let mut flaw = Flaw::new(Symptom::WrongStates, detail);
    flaw.difference.right = Some(state.clone());
    flaw
}

fn miscount(report: &Report, distinct: usize) -> Option<Flaw> {
    let count = report.distinct_states.filter(|count| *count != distinct)?;
    Some(Flaw::new(Symptom::WrongStates, format!("it counts {count} distinct states where there are {distinct}")))
}
