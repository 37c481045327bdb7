//! What a correct checker must report for a case.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::budget::Budget;
use crate::capability::Need;
use crate::value::State;

/// How a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing is wrong.
    Pass,
    /// A reachable state violates an invariant.
    Counterexample,
    /// A reachable state has no successor.
    Deadlock,
    /// An `ASSUME` is false.
    #[strum(to_string = "false assumption")]
    FalseAssumption,
    /// A behaviour violates a `PROPERTY`.
    #[strum(to_string = "temporal violation")]
    Temporal,
}

/// The reachable states of a case, and the nearest violation and deadlock among them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The states found, keyed by their [class](super::Model::class_of), in breadth-first order.
    pub visits: IndexMap<State, Visit, FxBuildHasher>,
    /// Whether every state that was found was also expanded.
    pub is_complete: bool,
    /// The depth of the nearest state that violates an invariant.
    pub violation_depth: Option<usize>,
    /// The depth of the nearest deadlock, if the configuration checks for one.
    pub deadlock_depth: Option<usize>,
    /// Whether an `ASSUME` is false, in which case no state is explored.
    pub has_false_assumption: bool,
    /// A behaviour that violates a temporal property.
    pub violation: Option<Violation>,
    /// The capabilities that the search required.
    pub needs: BTreeSet<Need>,
    /// The evaluation steps that the search took.
    pub effort: Effort,
}

/// A fair behaviour that violates a property.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub states: Vec<State>,
    /// The index of the state that follows the last.
    pub back: usize,
    /// The length of some violating lasso that takes only steps of `Next`, if there is one.
    pub steps_without_stuttering: Option<usize>,
}

/// The evaluation steps that a prediction took. All efforts compare equal, so they never make predictions differ.
#[derive(Clone, Debug, Default)]
pub struct Effort(pub u64);

impl PartialEq for Effort {
    fn eq(&self, _: &Effort) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub state: State,
    pub depth: usize,
}

impl Prediction {
    /// Whether two predictions have the same states and verdicts, and this one requires no further capability.
    pub fn is_like(&self, other: &Prediction) -> bool {
        let summary = |prediction: &Prediction| {
            (
                prediction.verdict(),
                prediction.violation_depth,
                prediction.deadlock_depth,
                prediction.is_complete,
                prediction.violation.is_some(),
            )
        };
        summary(self) == summary(other)
            && self.needs.is_subset(&other.needs)
            && (!self.is_complete || self.visits == other.visits)
    }

    /// The verdict for the nearest error. Where there are two, a checker may report either.
    pub fn verdict(&self) -> Verdict {
        match (self.violation_depth, self.deadlock_depth) {
            _ if self.has_false_assumption => Verdict::FalseAssumption,
            (Some(violation), deadlock) if deadlock.is_none_or(|deadlock| violation <= deadlock) => {
                Verdict::Counterexample
            }
            (_, Some(_)) => Verdict::Deadlock,
            _ if self.violation.is_some() => Verdict::Temporal,
            _ => Verdict::Pass,
        }
    }

    /// The length of the shortest trace that shows this verdict, if one does.
    pub fn steps_to(&self, verdict: Verdict) -> Option<usize> {
        match verdict {
            Verdict::Counterexample => self.violation_depth,
            Verdict::Deadlock => self.deadlock_depth,
            Verdict::Pass | Verdict::FalseAssumption | Verdict::Temporal => None,
        }
    }

    /// A fair behaviour that violates a property: its states, and the index of the one that follows the last.
    pub fn lasso(&self) -> Option<(&[State], usize)> {
        self.violation.as_ref().map(|violation| (&violation.states[..], violation.back))
    }

    /// The steps of some lasso that violates a property by steps of `Next` alone, if there is one.
    pub fn steps_without_stuttering(&self) -> Option<usize> {
        self.violation.as_ref()?.steps_without_stuttering
    }

    /// The number of reachable states, unless the search stopped some way past a violation or deadlock.
    pub fn distinct_states(&self) -> Option<usize> {
        self.is_complete.then_some(self.visits.len())
    }

    /// Each state that was found, with its distance from an initial state, nearest first.
    pub fn states(&self) -> impl ExactSizeIterator<Item = (&State, usize)> {
        self.visits.values().map(|visit| (&visit.state, visit.depth))
    }

    /// The index among [`Prediction::states`] of the state with this [class](super::Model::class_of).
    pub fn position(&self, class: &State) -> Option<usize> {
        self.visits.get_index_of(class)
    }
}

/// One line, such as "counterexample after 12 steps, 140 distinct states".
impl fmt::Display for Prediction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count| if count == 1 { "" } else { "s" };
        write!(out, "{}", self.verdict())?;
        if let Some(steps) = self.steps_to(self.verdict()) {
            write!(out, " after {steps} step{}", plural(steps))?;
        }
        match self.distinct_states() {
            Some(count) if !self.has_false_assumption => write!(out, ", {count} distinct state{}", plural(count)),
            _ => Ok(()),
        }
    }
}

impl Budget {
    /// The budget for an edit of a case, scaled to the original, since the edit may have made it infinite or slow.
    pub fn near(original: Option<&Prediction>) -> Budget {
        let steps =
            original.map_or(50_000_000, |original| 20 * original.effort.0 + 1_000_000).min(Budget::GENERAL.steps);
        Budget {
            states: original.map_or(2_000, |original| 2 * original.states().len() + 50),
            steps_per_state: steps.min(Budget::GENERAL.steps_per_state),
            steps,
            ..Budget::GENERAL
        }
    }

    /// The budget for a signature's rewrite of a case. It has more steps, since it may list a set that was only tested.
    pub fn rewritten(original: &Prediction) -> Budget {
        let near = Budget::near(Some(original));
        Budget { steps: near.steps.max(10_000_000), steps_per_state: near.steps_per_state.max(10_000_000), ..near }
    }
}
