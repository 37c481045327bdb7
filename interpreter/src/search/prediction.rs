//! What a correct checker must report for a case.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use tlafuzz_tla::syntax::Spec;

use super::{Model, Search};
use crate::budget::Budget;
use crate::capability::Need;
use crate::fault::Fault;
use crate::value::State;

/// How a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing is wrong.
    Pass,
    /// A reachable state violates an invariant.
    Counterexample,
    /// A reachable state has no successor.
    Deadlock,
    /// An `ASSUME` is false.
    FalseAssumption,
    /// A behaviour violates a `PROPERTY`.
    Temporal,
}

/// The reachable states of a case, and the nearest violation and deadlock among them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// By [`Model::class_of`], in breadth-first order.
    pub visits: IndexMap<State, Visit, FxBuildHasher>,
    pub is_complete: bool,
    pub violation_depth: Option<usize>,
    pub deadlock_depth: Option<usize>,
    pub has_false_assumption: bool,
    pub violation: Option<Violation>,
    pub needs: BTreeSet<Need>,
    pub effort: Effort,
}

/// A fair behaviour that violates a property.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub states: Vec<State>,
    /// The place of the state that follows the last.
    pub back: usize,
    /// Of some lasso that does so by steps of `Next` alone, if there is one.
    pub steps_without_stuttering: Option<usize>,
}

/// The evaluation steps that a prediction took. They are no part of what it says, so all are equal.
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

/// Why the interpreter predicts nothing: the cause, and the line where there is one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{text}")]
pub struct NoPrediction {
    text: String,
    is_past_budget: bool,
    is_contradiction: bool,
    /// Whether a variable is left without a value, or read before it has one.
    pub is_unassigned: bool,
}

impl NoPrediction {
    pub fn new(spec: &Spec, fault: &Fault) -> NoPrediction {
        let term = || fault.node.and_then(|node| spec.path_of(node)).map(|path| format!("`{}`", spec.at(&path)));
        let text = spec.place(fault.origin).or_else(term).into_iter().chain([fault.cause.to_string()]).join(": ");
        NoPrediction {
            text,
            is_past_budget: fault.cause.is_past_budget(),
            is_contradiction: fault.cause.is_contradiction(),
            is_unassigned: fault.cause.is_unassigned(),
        }
    }

    /// Whether the case was only too large, as far as the interpreter got.
    pub fn is_past_budget(&self) -> bool {
        self.is_past_budget
    }

    /// Whether a self-check failed. Then tlafuzz is wrong, and none of its predictions can be trusted.
    pub fn is_contradiction(&self) -> bool {
        self.is_contradiction
    }
}

impl Prediction {
    pub fn of(spec: &Spec, budget: Budget) -> Result<Prediction, NoPrediction> {
        let mut search = Search::default();
        match Model::new(spec, budget).and_then(|model| search.run(&model)) {
            // A checker evaluates a property as it goes, so it may fail on one before it has a verdict.
            Err(fault)
                if !search.has_verdict() || !spec.config.properties.is_empty() || fault.cause.is_contradiction() =>
            {
                Err(NoPrediction::new(spec, &fault))
            }
            _ => Ok(search.finish()),
        }
    }

    /// Whether two predictions have the same states and verdicts, and this one needs no more of a checker.
    pub fn is_like(&self, other: &Prediction) -> bool {
        let summary = |own: &Prediction| {
            (own.verdict(), own.violation_depth, own.deadlock_depth, own.is_complete, own.violation.is_some())
        };
        summary(self) == summary(other)
            && self.needs.is_subset(&other.needs)
            && (!self.is_complete || self.visits == other.visits)
    }

    /// The nearest thing that is wrong. Where there are two, a checker may report either.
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

    /// A fair behaviour that violates a property: its states, and the place of the one that follows the last.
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

    /// The place among [`Prediction::states`] of the state with this [class](Model::class_of).
    pub fn position(&self, class: &State) -> Option<usize> {
        self.visits.get_index_of(class)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Verdict::Pass => "pass",
            Verdict::Counterexample => "counterexample",
            Verdict::Deadlock => "deadlock",
            Verdict::FalseAssumption => "false assumption",
            Verdict::Temporal => "temporal violation",
        })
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
    /// For an edit of a case, which may have taken away what kept it finite or quick.
    pub fn near(original: Option<&Prediction>) -> Budget {
        let steps = original.map_or(50_000_000, |own| 20 * own.effort.0 + 1_000_000).min(Budget::GENERAL.steps);
        Budget {
            states: original.map_or(2_000, |own| 2 * own.states().len() + 50),
            steps_per_state: steps.min(Budget::GENERAL.steps_per_state),
            steps,
            ..Budget::GENERAL
        }
    }

    /// For a signature's rewrite, which may list a set that was only tested. Nested in itself, it can take any time.
    pub fn rewritten(original: &Prediction) -> Budget {
        let near = Budget::near(Some(original));
        Budget { steps: near.steps.max(10_000_000), steps_per_state: near.steps_per_state.max(10_000_000), ..near }
    }
}
