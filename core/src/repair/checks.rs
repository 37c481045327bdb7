//! Checks a specification's invariants and properties, replays counterexamples, and lists its steps.

use rustc_hash::FxHashSet;
use tlafuzz_interpreter::{Budget, Model, NoPrediction, Prediction, Showing, State, Verdict, ending_in, path_to};
use tlafuzz_tla::syntax::{Config, Name, Spec};

/// The budget for a mutant. It may have infinitely many states, so it gets a few times what its original took.
pub(super) fn budget_for(original: Option<&Prediction>) -> Budget {
    const LEAST_STATES: usize = 5_000;
    let (states, effort) = original.map_or((0, 0), |found| (found.states().len(), found.effort.0));
    let (states, steps) = ((10 * states).clamp(LEAST_STATES, Budget::GENERAL.states), 20 * effort + 5_000_000);
    Budget { states, steps, steps_per_state: steps, states_after_verdict: 0, ..Budget::GENERAL }
}

/// Predicts the outcome. Properties take a whole search, so if that fails, a failure without them is the answer.
pub(super) fn predicted(spec: &Spec, budget: Budget) -> Result<Prediction, NoPrediction> {
    Prediction::of(spec, budget).or_else(|cause| {
        if cause.is_contradiction() {
            return Err(cause);
        }
        let mut safety = spec.clone();
        let had_properties = !std::mem::take(&mut safety.config.properties).is_empty();
        let found = had_properties.then(|| Prediction::of(&safety, budget).ok()).flatten();
        found.filter(|found| found.verdict() != Verdict::Pass).ok_or(cause)
    })
}

/// Each invariant, each property and the check for deadlock by its name, in a configuration of its own.
fn checks(config: &Config) -> Vec<(String, Config)> {
    let none = Config { invariants: Vec::new(), properties: Vec::new(), check_deadlock: false, ..config.clone() };
    let invariant = |name: &Name| (name.to_string(), Config { invariants: vec![name.clone()], ..none.clone() });
    let property = |name: &Name| (name.to_string(), Config { properties: vec![name.clone()], ..none.clone() });
    let deadlock =
        config.check_deadlock.then(|| ("deadlock".to_owned(), Config { check_deadlock: true, ..none.clone() }));
    config.invariants.iter().map(invariant).chain(config.properties.iter().map(property)).chain(deadlock).collect()
}

/// The checks that fail, each with its own prediction.
pub(super) fn failures(spec: &Spec, budget: Budget) -> Vec<(String, Spec, Prediction)> {
    let alone = checks(&spec.config).into_iter().map(|(name, config)| (name, Spec { config, ..spec.clone() }));
    let predicted =
        alone.filter_map(|(name, spec)| Prediction::of(&spec, budget).ok().map(|found| (name, spec, found)));
    predicted.filter(|(_, _, found)| found.verdict() != Verdict::Pass).collect()
}

/// A behaviour that shows a verdict.
pub(super) struct Counterexample {
    verdict: Verdict,
    states: Vec<State>,
    /// The index of the state to which a lasso returns.
    back: usize,
}

impl Counterexample {
    /// The lasso of a violated property, or else a shortest behaviour that shows the predicted verdict, if any does.
    pub(super) fn of(spec: &Spec, prediction: &Prediction) -> Option<Counterexample> {
        let (model, verdict) = (Model::new(spec, Budget::GENERAL).ok()?, prediction.verdict());
        let (states, back) = match prediction.lasso().filter(|_| verdict == Verdict::Temporal) {
            Some((states, back)) => (states.to_vec(), back),
            None => (path_to(&model, prediction, &ending_in(&model, prediction)?)?, 0),
        };
        Some(Counterexample { verdict, states, back })
    }

    /// Whether it is also a behaviour of another model, and shows the same verdict there.
    pub(super) fn refutes(&self, model: &Model<'_>) -> bool {
        self.replay(model).unwrap_or_default()
    }

    fn replay(&self, model: &Model<'_>) -> Result<bool, NoPrediction> {
        let (is_lasso, mut last) = (self.verdict == Verdict::Temporal, None);
        for state in self.states.iter().chain(is_lasso.then(|| &self.states[self.back])) {
            let is_step = |(next, is_kept): &(State, bool)| next == state && *is_kept;
            if !((is_lasso && last == Some(state)) || model.reached(last)?.iter().any(is_step)) {
                return Ok(false);
            }
            last = Some(state);
        }
        Ok(match (self.verdict, last) {
            (Verdict::Temporal, _) => model.shown_by_lasso(&self.states, self.back)? == Showing::Violation,
            (Verdict::Deadlock, _) => model.reached(last)?.is_empty(),
            (_, Some(last)) => !model.violated_by(last)?.is_empty(),
            (_, None) => false,
        })
    }
}

/// A state and its successor, or `None` and an initial state.
pub(super) type Step = (Option<State>, State);

/// The steps of `spec` from the start and from each state of a prediction, without stuttering.
pub(super) fn steps(spec: &Spec, found: &Prediction) -> FxHashSet<Step> {
    let Ok(model) = Model::new(spec, Budget::GENERAL) else { return FxHashSet::default() };
    let from = |from: Option<&State>| {
        let reached = model.reached(from).unwrap_or_default().into_iter().filter(|(to, _)| Some(to) != from);
        reached.map(|(to, _)| (from.cloned(), to)).collect::<Vec<_>>()
    };
    [None].into_iter().chain(found.states().map(|(state, _)| Some(state))).flat_map(from).collect()
}
