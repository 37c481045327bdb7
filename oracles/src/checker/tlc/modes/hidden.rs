//! A variable that a trace need not show, since its value follows from those of the others.

use itertools::Itertools;
use tlafuzz_core::{Case, Prediction, State, Value};

fn without(state: &State, hidden: usize) -> Vec<&Value> {
    state[..hidden].iter().chain(&state[hidden + 1..]).collect()
}

/// The index of a variable that an alias can leave out, since the others tell its value in every state of a trace.
pub(super) fn redundant_variable<'p>(case: &Case, predict: impl FnOnce() -> Option<&'p Prediction>) -> Option<usize> {
    // A trace may end outside a constraint, and a reduced search may keep other states than the interpreter.
    let has_all = case.variables().len() > 1 && !case.is_reduced() && !case.spec().config.has_constraints();
    let prediction = has_all.then(predict)?.filter(|found| found.distinct_states().is_some())?;
    (0..case.variables().len())
        .find(|hidden| prediction.states().map(|(state, _)| without(state, *hidden)).all_unique())
}

/// Puts the hidden variable back. If no state fits, it gets its first value, and the judge then finds the state wrong.
pub(super) fn complete(trace: &mut [State], hidden: usize, prediction: &Prediction) {
    for shown in trace {
        let fits = prediction.states().find(|(state, _)| without(state, hidden).into_iter().eq(shown.iter()));
        let value = fits.or(prediction.states().next()).map_or(Value::Bool(false), |(state, _)| state[hidden].clone());
        *shown = [&shown[..hidden], &[value], &shown[hidden..]].concat().into();
    }
}
