//! Writes a witness: a folder that shows a defect with nothing but the stock checker.

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::transform::{confined, replay_module};
use tlafuzz_core::{Case, Prediction, State, Verdict};
use tlafuzz_interpreter::{ending_in, path_to};
use tlafuzz_oracles::{Checker, Evidence, Symptom, Trace, files_with_library, write_files};

use super::defect::Defect;
use super::report;
use crate::search::Hit;

/// The most states that a module lists.
const MAX_LISTED_STATES: usize = 1_000;

/// The behaviour that the checker should have found.
fn right_behaviour(hit: &Hit) -> Option<Vec<State>> {
    let (model, prediction) = (hit.case.model().ok()?, hit.expected().ok()?);
    let is_missed = hit.wrong.symptom() == Symptom::MissedViolation;
    if let Some((states, _)) = prediction.lasso().filter(|_| is_missed && prediction.verdict() == Verdict::Temporal) {
        return Some(states.to_vec());
    }
    let right = hit.wrong.difference.right.clone().filter(|_| !is_missed);
    path_to(&model, prediction, &right.or_else(|| ending_in(&model, prediction))?)
}

/// Further cases in which the defect may change the verdict, each with its purpose and its right answer.
fn checks(hit: &Hit, behaviour: Option<&Vec<State>>) -> Vec<(&'static str, Case, Prediction)> {
    let Hit { case, wrong, .. } = hit;
    if case.rule_violation().is_some() || case.variant().is_some() || wrong.observed.is_stop() || wrong.output.is_some()
    {
        return Vec::new();
    }
    let is_listable = |prediction: &&Prediction| {
        let is_few = prediction.distinct_states().is_some_and(|count| (1..=MAX_LISTED_STATES).contains(&count));
        is_few && !case.is_reduced() && wrong.symptom().is_wrong_answer()
    };
    let states =
        hit.expected().ok().filter(is_listable).map(|prediction| prediction.states().map(|(state, _)| state.clone()));
    let checks = [
        ("every state is one of the right ones", states.map(|states| confined(case, &states.collect::<Vec<_>>()))),
        ("the model, pinned to one behaviour", behaviour.and_then(|behaviour| replay_module(case, behaviour))),
    ];
    checks.into_iter().filter_map(|(purpose, case)| Some((purpose, case.clone()?, case?.predict().ok()?))).collect()
}

/// Writes a defect's witness. With `has_transcript`, its script is run, and the output goes into the report.
pub(crate) fn write_witness(
    checker: &mut dyn Checker,
    defect: &Defect,
    folder: &Path,
    has_transcript: bool,
) -> Result<()> {
    let (hit @ Hit { case, wrong, report, .. }, id) = (&defect.hit, defect.id());
    let (expected, reported) = (right_behaviour(hit), report.trace.clone().filter(|trace| !trace.is_empty()));
    let telling = if wrong.difference.after.is_some() { &reported } else { &expected };
    let checks = checks(hit, telling.as_ref().or(reported.as_ref()));
    let evidence = Evidence { id: &id, case, prediction: hit.expected().ok(), wrong, report, checks, has_transcript };

    let mut files = vec![("case.tla".to_owned(), case.to_string()), ("output.txt".into(), report.output.clone())];
    files.push(("suspects.json".into(), serde_json::to_string_pretty(defect.place.shown())? + "\n"));
    for (name, behaviour) in [("expected.itf.json", expected), ("reported.itf.json", reported)] {
        files.extend(behaviour.map(|states| (name.to_owned(), Trace::new(case, &states).to_itf())));
    }
    write_files(&folder.join("twin"), case.variant().iter().flat_map(files_with_library))?;
    write_files(folder, files)?;
    let transcript = checker.write_witness(&evidence, folder)?;
    write_files(folder, [("report.md".into(), report::markdown(defect, transcript.as_deref()))])
}
