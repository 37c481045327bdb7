//! Reconstructs shortest traces from a prediction.

use super::{Model, Prediction, Verdict};
use crate::value::State;

/// A nearest state that shows the predicted verdict.
pub fn ending_in(model: &Model<'_>, prediction: &Prediction) -> Option<State> {
    let verdict = prediction.verdict();
    let shows = |state: &State| match verdict {
        Verdict::Deadlock => model.reached(Some(state)).is_ok_and(|next| next.is_empty()),
        _ => model.violated_by(state).is_ok_and(|violated| !violated.is_empty()),
    };
    // Start from the level before, since a state that violates a constraint is checked but not kept.
    let mut next = sources(prediction, prediction.steps_to(verdict)?).flat_map(|from| model.reached(from)).flatten();
    next.find(|(state, is_kept)| (*is_kept || verdict != Verdict::Deadlock) && shows(state)).map(|(state, _)| state)
}

/// A shortest behaviour that ends in a state.
pub fn path_to(model: &Model<'_>, prediction: &Prediction, end: &State) -> Option<Vec<State>> {
    let known = prediction.states().find(|(state, _)| *state == end).map(|(_, depth)| depth);
    let mut path = vec![end.clone()];
    for depth in (1..=known.or(prediction.steps_to(prediction.verdict()))?).rev() {
        let leads_on =
            |from: &&State| model.reached(Some(from)).is_ok_and(|next| next.iter().any(|(to, _)| *to == path[0]));
        path.insert(0, sources(prediction, depth).flatten().find(leads_on)?.clone());
    }
    Some(path)
}

/// The states from which those at some depth are reached. `None` stands for the initial predicate.
fn sources(prediction: &Prediction, depth: usize) -> impl Iterator<Item = Option<&State>> {
    let parents = prediction.states().filter(move |(_, level)| level + 1 == depth).map(|(state, _)| Some(state));
    (depth == 0).then_some(None).into_iter().chain(parents)
}
