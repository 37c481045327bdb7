//! Checks what a checker prints or writes besides its verdict, its trace and its states.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tlafuzz_core::{Case, Model, NoPrediction, Prediction, State, Verdict};

use super::Symptom;
use super::disagreement::{Flaw, describe};
use crate::Report;
use crate::answer::output::{CLAIMS_SUCCESS, NamedStep, Output, Statement};

/// What is wrong with a statement, as the rest of a sentence.
type Objection = Result<Option<String>, NoPrediction>;

struct Judge<'j> {
    model: Model<'j>,
    case: &'j Case,
    prediction: &'j Prediction,
    verdict: Verdict,
}

/// The first output that is wrong, and how.
pub(super) fn check<'r>(
    case: &Case,
    prediction: &Prediction,
    verdict: Verdict,
    report: &'r Report,
) -> Result<Option<(Flaw, &'r Output)>, NoPrediction> {
    if report.outputs.is_empty() {
        return Ok(None);
    }
    let judge = Judge { model: case.model()?, case, prediction, verdict };
    for output in report.outputs.iter().sorted_by_key(|output| output.is_last) {
        let (symptom, objection) = match &output.statement {
            Statement::Contradiction(what) | Statement::Unlike(what) => (Symptom::WrongOutput, Some(what.clone())),
            Statement::Unprinted(what) => (Symptom::WrongValue, Some(what.clone())),
            Statement::Repeated => (Symptom::WrongOutput, Some("is evaluated twice".into())),
            Statement::Missing => (Symptom::WrongOutput, Some("is not printed".into())),
            Statement::ZeroStatus => (Symptom::WrongOutput, Some(CLAIMS_SUCCESS.into())),
            // Which state stands for a class is the checker's choice, and so are the steps between them.
            _ if case.is_reduced() => continue,
            Statement::Steps(steps) => (Symptom::WrongOutput, judge.steps(steps)),
            Statement::Edges { edges, initial, has_disabled } => {
                (Symptom::WrongOutput, judge.edges(edges, initial, *has_disabled)?)
            }
            Statement::Initial(count) => (Symptom::WrongOutput, judge.initial(*count)),
            Statement::Depth(levels) => (Symptom::WrongOutput, judge.depth(*levels)),
            Statement::Generated(count) => (Symptom::WrongOutput, judge.generated(*count)),
            Statement::AllViolations(steps) => (Symptom::WrongOutput, judge.all_violations(report, *steps)?),
            Statement::SearchedTo(steps) => (Symptom::MissedViolation, judge.searched_to(*steps)),
            Statement::Ended(behaviour) => (Symptom::WrongOutput, judge.ended(behaviour)?),
            Statement::SimulatedTo(steps) => (Symptom::MissedViolation, judge.simulated_to(*steps)?),
        };
        if let Some(objection) = objection {
            return Ok(Some((Flaw::new(symptom, format!("{} {objection}", output.subject)), output)));
        }
    }
    Ok(None)
}

impl Judge<'_> {
    fn show(&self, state: &State) -> String {
        describe(&self.case.variables(), state)
    }

    fn steps(&self, steps: &[NamedStep]) -> Option<String> {
        let is_misnamed =
            |step: &&NamedStep| self.model.takes_step(&step.action, &step.args, &step.from, &step.to) == Some(false);
        let NamedStep { from, to, action, args } = steps.iter().find(is_misnamed)?;
        let args = if args.is_empty() { String::new() } else { format!("({})", args.iter().join(", ")) };
        Some(format!(
            "names an action that does not take its step: {action}{args} from {} to {}",
            self.show(from),
            self.show(to)
        ))
    }

    fn edges(&self, edges: &[(State, State)], initial: &[State], has_disabled: bool) -> Objection {
        let step = |from: &State, to: &State| format!("from {} to {}", self.show(from), self.show(to));
        let drawn: HashMap<&State, Vec<&State>> = edges.iter().map(|(from, to)| (from, to)).into_group_map();
        let is_whole = self.verdict == Verdict::Pass;
        for (from, depth) in self.prediction.states().filter(|(from, _)| is_whole || drawn.contains_key(from)) {
            let (reached, targets) = (self.model.reached(Some(from))?, drawn.get(from).map_or(&[][..], Vec::as_slice));
            if let Some(stray) =
                targets.iter().find(|to| !has_disabled && !reached.iter().any(|(next, _)| next == **to))
            {
                return Ok(Some(format!("has an edge that is no step: {}", step(from, stray))));
            } else if let Some((lost, _)) =
                reached.iter().find(|(to, is_kept)| is_whole && *is_kept && !targets.contains(&to))
            {
                return Ok(Some(format!("lacks the edge of a step: {}", step(from, lost))));
            } else if (depth == 0) != initial.contains(from) {
                return Ok(Some(format!("is wrong about whether a state is initial: {}", self.show(from))));
            }
        }
        Ok(None)
    }

    fn initial(&self, count: usize) -> Option<String> {
        let right = self.prediction.states().take_while(|(_, depth)| *depth == 0).count();
        (count != right).then(|| format!("is {count} in the place of {right}"))
    }

    fn depth(&self, levels: usize) -> Option<String> {
        let right = self.prediction.states().last().map_or(0, |(_, depth)| depth + 1);
        (levels != right).then(|| format!("is {levels}, but the states lie on {right} levels"))
    }

    /// A checker may generate a successor once for each way to satisfy the action, so only a lower bound is certain.
    fn generated(&self, count: usize) -> Option<String> {
        let distinct = self.prediction.distinct_states()?;
        (count < distinct).then(|| format!("is {count}, which is fewer than the {distinct} distinct states"))
    }

    fn all_violations(&self, report: &Report, steps: usize) -> Objection {
        let reports = || [report].into_iter().chain(&report.further);
        let ends: HashSet<&State> = reports().filter_map(|report| report.trace.as_ref()?.last()).collect();
        let found: HashSet<&State> = report.states.iter().flatten().collect();
        for (state, _) in self.prediction.states().take_while(|(_, depth)| *depth <= steps) {
            if report.states.is_some() && !found.contains(state) {
                return Ok(Some(format!("leaves out the reachable state {}", self.show(state))));
            } else if !ends.contains(state) && !self.model.violated_by(state)?.is_empty() {
                return Ok(Some(format!("reports no violation in {}", self.show(state))));
            }
        }
        Ok(None)
    }

    fn searched_to(&self, steps: usize) -> Option<String> {
        let is_within = |verdict, slack| self.prediction.steps_to(verdict).is_some_and(|found| found + slack <= steps);
        let is_missed = is_within(Verdict::Counterexample, 0)
            || is_within(Verdict::Deadlock, 1)
            || self.prediction.has_false_assumption;
        (self.verdict == Verdict::Pass && is_missed).then(|| format!("passes, though it reaches {steps} steps"))
    }

    /// A behaviour that cannot stutter ends early only where the model has no step within its constraints.
    fn ended(&self, behaviour: &[State]) -> Objection {
        let (mut from, mut way_on) = (None, None);
        for state in behaviour {
            if !self.model.reached(from)?.contains(&(state.clone(), true)) {
                break;
            }
            let mut kept = self.model.reached(Some(state))?;
            kept.retain(|(_, is_kept)| *is_kept);
            if kept.iter().any(|(next, _)| next == state) {
                return Ok(None);
            }
            (from, way_on) = (Some(state), kept.pop());
        }
        let objection = |(from, (to, _))| {
            format!("ends a behaviour early, though a step leads from {} to {}", self.show(from), self.show(&to))
        };
        Ok(from.zip(way_on).map(objection))
    }

    /// A simulation is certain to meet only what lies on every behaviour.
    fn simulated_to(&self, steps: usize) -> Objection {
        if self.verdict != Verdict::Pass {
            return Ok(None);
        } else if self.prediction.has_false_assumption || self.prediction.steps_to(Verdict::Counterexample) == Some(0) {
            return Ok(Some("passes, though it is wrong before the first step".into()));
        }
        let mut level: Vec<Option<State>> = vec![None];
        for step in 0..steps {
            let mut next = HashSet::new();
            for from in &level {
                let reached = self.model.reached(from.as_ref())?;
                if reached.is_empty() || reached.iter().any(|(_, is_kept)| !is_kept) {
                    return Ok(None);
                }
                for (state, _) in reached {
                    next.extend(self.model.violated_by(&state)?.is_empty().then_some(Some(state)));
                }
            }
            if next.is_empty() {
                return Ok(Some(format!("passes, though every behaviour has a violation within {step} steps")));
            } else if next == level.into_iter().collect() {
                break;
            }
            level = next.into_iter().collect();
        }
        Ok(None)
    }
}
