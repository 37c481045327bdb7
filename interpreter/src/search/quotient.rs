//! Whether a `VIEW` or `SYMMETRY` keeps the properties. Only then is a search of its classes right about them.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;

use super::formulas::Formulas;
use super::model::Model;
use super::prediction::Prediction;
use crate::fault::{Cause, Outcome};
use crate::liveness::Letter;
use crate::value::State;

/// The most states that are compared for each class, on average. A hidden variable often grows without end.
const STATES_PER_CLASS: usize = 24;

const LOSES: &str = "the SYMMETRY or VIEW merges states that the model or a property tells apart";
const HIDES_TOO_MANY: &str = "the SYMMETRY or VIEW merges too many states to compare them";

/// All that a search and the properties can tell about a state.
#[derive(PartialEq)]
struct Outlook {
    is_stuck: bool,
    /// For the class of each successor and whether it keeps the constraints: the step's atoms, and whether the
    /// invariants hold after it. Stuttering is among these.
    steps: BTreeMap<(State, bool), (Letter, bool)>,
}

impl<'a> Model<'a> {
    /// Fails unless all reachable states of a class have the same outlook, so that any may stand for it.
    pub(super) fn ensure_classes_keep(&self, formulas: &Formulas<'a>, found: &Prediction) -> Outcome<()> {
        if !self.spec.config.is_reduced() {
            return Ok(());
        }
        let kept = |reached: Vec<(State, bool)>| reached.into_iter().filter(|(_, is_in)| *is_in).map(|(to, _)| to);
        let (mut states, mut outlooks) = (kept(self.initial_states()?).collect::<IndexSet<_>>(), HashMap::new());
        let mut done = 0;
        while let Some(state) = states.get_index(done).cloned() {
            self.machine.refuel();
            let successors = self.successors(&state)?;
            let outlook = self.outlook(formulas, &state, &successors)?;
            let class = self.class(&state)?;
            if outlooks.get(&class).is_some_and(|known| *known != outlook) {
                return Err(Cause::Unspecified(LOSES).overall());
            }
            outlooks.insert(class, outlook);
            states.extend(kept(successors));
            if states.len() > STATES_PER_CLASS * found.states().len() {
                return Err(Cause::Unspecified(HIDES_TOO_MANY).overall());
            }
            done += 1;
        }
        Ok(())
    }

    fn outlook(&self, formulas: &Formulas<'a>, from: &State, successors: &[(State, bool)]) -> Outcome<Outlook> {
        let mut steps = BTreeMap::new();
        for (to, is_in) in successors.iter().chain([&(from.clone(), true)]) {
            let step = (self.letter(formulas, from, to, None)?, self.violations(to)?.is_empty());
            // A checker keeps only one step between two classes.
            if steps.insert((self.class(to)?, *is_in), step.clone()).is_some_and(|other| other != step) {
                return Err(Cause::Unspecified(LOSES).overall());
            }
        }
        Ok(Outlook { is_stuck: successors.is_empty(), steps })
    }

    /// A state of the class of `to` that follows `from`, by a step or by stuttering. It is `to` if there is none.
    pub(super) fn following(&self, from: &State, to: &State) -> Outcome<State> {
        if self.spec.config.is_reduced() {
            self.machine.refuel();
            let class = self.class(to)?;
            for (next, is_in) in self.successors(from)?.into_iter().chain([(from.clone(), true)]) {
                if is_in && self.class(&next)? == class {
                    return Ok(next);
                }
            }
        }
        Ok(to.clone())
    }
}
