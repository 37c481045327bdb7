//! Breadth-first search of a model's states.

use std::collections::BTreeSet;

use tlafuzz_tla::syntax::Spec;

use super::model::{Model, Reached};
use super::prediction::{Prediction, Visit};
use crate::budget::Budget;
use crate::eval::observe::Observer;
use crate::fault::{Cause, NoPrediction, Outcome};

/// The most values to store after a verdict, since states may grow without end.
const VALUES_AFTER_VERDICT: usize = 2_000_000;

/// A search that can resume after a fault, provided that the model still means the same in the states so far.
#[derive(Default)]
pub struct Search {
    found: Prediction,
    has_started: bool,
    expanded: usize,
    /// The weight of all states so far.
    values: usize,
    /// The numbers of states and values when the verdict was settled.
    at_verdict: Option<(usize, usize)>,
}

impl Search {
    /// Runs until all states are found or a fault occurs, and checks the properties if all were found.
    pub fn run(&mut self, model: &Model<'_>) -> Outcome<()> {
        let mut result = self.explore(model);
        if result.is_ok() && !model.spec.config.properties.is_empty() {
            result = model.decide(&self.found).map(|violation| self.found.violation = violation);
        }
        self.found.effort.0 += model.machine.refuel();
        self.found.needs.extend(model.take_needs());
        result
    }

    /// Whether a breadth-first checker would have stopped with a verdict before it got as far as this search.
    pub fn has_verdict(&self) -> bool {
        let depth = self.found.visits.get_index(self.expanded).map_or(usize::MAX, |(_, visit)| visit.depth);
        self.has_started
            && (self.found.violation_depth.is_some_and(|violation| violation <= depth)
                || self.found.deadlock_depth.is_some_and(|deadlock| deadlock < depth))
    }

    /// The evaluation steps so far.
    pub fn effort(&self) -> u64 {
        self.found.effort.0
    }

    /// The prediction from the states found so far.
    pub fn finish(mut self) -> Prediction {
        self.found.is_complete = self.expanded == self.found.visits.len();
        self.found
    }

    fn explore(&mut self, model: &Model<'_>) -> Outcome<()> {
        if !self.has_started {
            model.spec.check_levels().map_err(|(term, rule)| Cause::Level(rule).at(term))?;
            model.refuse_invalid_formulas()?;
            model.try_unused_fairness()?;
            self.found.has_false_assumption = !model.assumptions_hold()?;
            if !self.found.has_false_assumption {
                self.add(model, model.initial_states()?, None)?;
            }
            self.has_started = true;
        }
        while let Some((_, visit)) = self.found.visits.get_index(self.expanded) {
            self.found.effort.0 += model.machine.refuel();
            if self.found.effort.0 > model.budget().steps {
                return Err(Cause::TooManySteps.overall());
            }
            model.has_ruled_out.set(false);
            let (depth, successors) = (visit.depth, model.successors(&visit.state)?);
            // A deadlock is a state in which `Next` is disabled, whatever else the specification says.
            if successors.is_empty() && model.spec.config.check_deadlock && !model.has_ruled_out.get() {
                self.found.deadlock_depth.get_or_insert(depth);
            }
            self.add(model, successors, Some(depth))?;
            self.expanded += 1;
            if self.has_verdict() {
                let count = self.found.visits.len();
                let (states, values) = *self.at_verdict.get_or_insert((count, self.values));
                if count > states + model.budget().states_after_verdict || self.values > values + VALUES_AFTER_VERDICT {
                    return Err(Cause::TooManyStates(count).overall());
                }
            }
        }
        Ok(())
    }

    /// Records new states. Invariants are checked even on a state that a constraint keeps out of the search.
    fn add(&mut self, model: &Model<'_>, states: Vec<Reached>, parent_depth: Option<usize>) -> Outcome<()> {
        let depth = parent_depth.map_or(0, |depth| depth + 1);
        for (state, is_allowed) in states {
            let class = if is_allowed { Some(model.class(&state)?) } else { None };
            if class.as_ref().is_some_and(|class| self.found.visits.contains_key(class)) {
                continue;
            }
            if !model.violations(&state)?.is_empty() {
                self.found.violation_depth.get_or_insert(depth);
            }
            if let Some(class) = class {
                if self.found.visits.len() >= model.budget().states {
                    return Err(Cause::TooManyStates(model.budget().states).overall());
                }
                self.values += model.weight_of(&state, &class)?;
                model.machine.memory.stored.set(self.values);
                if self.values > Budget::VALUES {
                    return Err(Cause::ValueTooLarge.overall());
                }
                self.found.visits.insert(class, Visit { state, depth });
            }
        }
        Ok(())
    }
}

impl Prediction {
    /// Predicts a checker's report. A fault past the verdict is ignored if a checker would have stopped before it.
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
}

impl Model<'_> {
    /// The numbers of the [marked](tlafuzz_tla::syntax::Origin::of_condition) conditions that a search finds true.
    pub fn conditions_met(spec: &Spec, budget: Budget) -> BTreeSet<usize> {
        let Ok(mut model) = Model::new(spec, budget) else { return BTreeSet::new() };
        model.machine.observer = Some(Observer { met: Some(Default::default()), ..Observer::default() });
        // What was seen before a fault counts all the same.
        Search::default().run(&model).ok();
        model.machine.observer.take().and_then(|observer| observer.met).unwrap_or_default().into_inner()
    }
}
