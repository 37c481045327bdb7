//! Cuts a case of one state, such as a batch, down to the variables that the checker got wrong.

use anyhow::Result;
use tlafuzz_core::internal::slice;
use tlafuzz_core::{Case, Prediction, State, Value, Verdict};

use super::Examiner;
use crate::judge::{Judged, assess};
use crate::{Disagreement, Ending, Expected, Report};

/// A smaller case that shows every wrong value of a larger one.
pub(super) struct Part {
    pub(super) case: Case,
    pub(super) prediction: Prediction,
    pub(super) wrong: Box<Disagreement>,
}

impl Examiner {
    /// What is left out has been compared, and was right. `None` unless the checker says just the same of the part.
    pub(super) fn narrow(&mut self, case: &Case, expected: Expected<'_>, report: &Report) -> Result<Option<Part>> {
        let wrong_ones = expected.ok().and_then(|prediction| wrong_variables(case, prediction, report));
        let Some(part) = wrong_ones.and_then(|names| slice(case, &names)) else { return Ok(None) };
        let Ok(prediction) = part.predict() else { return Ok(None) };
        let (again, names) = (self.run(&part)?, part.variables());
        let is_same = (&again.ending, again.distinct_states) == (&report.ending, report.distinct_states)
            && values_of(&names, &part, &again) == values_of(&names, case, report);
        Ok(match assess(&part, Ok(&prediction), &again) {
            Judged::Wrong(wrong) if is_same => Some(Part { case: part, prediction, wrong }),
            _ => None,
        })
    }
}

fn shown(report: &Report) -> impl Iterator<Item = &State> + Clone {
    report.states.iter().chain(&report.trace).chain(&report.samples).flatten()
}

/// Those that have a wrong value in some state, if the case has one state and the checker passes it.
fn wrong_variables<'c>(case: &'c Case, prediction: &Prediction, report: &Report) -> Option<Vec<&'c str>> {
    let is_plain =
        (prediction.verdict(), prediction.distinct_states()) == (Verdict::Pass, Some(1)) && case.breach().is_none();
    let (right, _) =
        prediction.states().next().filter(|_| is_plain && report.ending == Ending::Verdict(Verdict::Pass))?;
    let is_wrong = |slot: usize| shown(report).any(|state| state[slot] != right[slot]);
    let wrong = case.variables().into_iter().enumerate().filter(|(slot, _)| is_wrong(*slot)).map(|(_, name)| name);
    Some(wrong.collect::<Vec<_>>()).filter(|names| !names.is_empty())
}

/// Of some variables, in each state that the checker has shown.
fn values_of<'r>(names: &[&str], case: &Case, report: &'r Report) -> Vec<Vec<&'r Value>> {
    let variables = case.variables();
    let chosen = |state: &'r State| variables.iter().zip(state.iter()).filter(|(name, _)| names.contains(name));
    shown(report).map(|state| chosen(state).map(|(_, value)| value).collect()).collect()
}
