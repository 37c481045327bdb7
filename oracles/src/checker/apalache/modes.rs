//! Reads a run of Apalache with the files that it has written, as an answer about the case itself.

use std::path::{Path, PathBuf};

use tlafuzz_core::{Case, ReadError, Verdict};
use tlafuzz_interpreter::State;
use walkdir::WalkDir;

use super::plan::{MAX_ERRORS, OUT, Plan};
use super::{output, printed};
use crate::answer::output::{Output, Statement};
use crate::host::process::read_text;
use crate::options::keys::{APALACHE_MODE, ApalacheMode};
use crate::{Ending, Report, Search, Unreadable};

fn written(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut files = WalkDir::new(folder.join(OUT)).into_iter().flatten();
    files.find(|file| file.file_name() == name).map(walkdir::DirEntry::into_path)
}

/// The states before `last` on a shortest behaviour, if the case reaches it in `steps` steps.
fn path_to(case: &Case, last: &State, steps: usize) -> Option<Vec<State>> {
    let (prediction, model, mut path) = (case.predict().ok()?, case.model().ok()?, vec![last.clone()]);
    for level in (0..steps).rev() {
        let leads_there =
            |from: &State| model.reached(Some(from)).is_ok_and(|next| next.iter().any(|(to, _)| *to == path[0]));
        let (from, _) = prediction.states().find(|(from, depth)| *depth == level && leads_there(from))?;
        path.insert(0, from.clone());
    }
    path.pop();
    Some(path)
}

/// The states of a counterexample in TLA+. A witness looks for this text, so it ends before the time of writing.
fn states_in(counterexample: &str) -> &str {
    let states = &counterexample[counterexample.find("\nState").unwrap_or_default()..];
    states.rsplit_once("\n====").map_or(states, |(states, _)| states)
}

/// How the counterexample in TLA+ differs from `trace`, which was read from ITF. Each `State` must allow just its
/// state.
fn compare_with_tla(case: &Case, trace: &[State], text: &str) -> Option<String> {
    // A model value is written as a string.
    case.spec().model_values().is_empty().then_some(())?;
    let definitions = text.split("\nState").skip(1).filter_map(|part| part.split_once("==")?.1.split("\n\n").next());
    // A state gives the constants their values too, so they are read as further variables.
    let constants = case
        .constants()
        .into_iter()
        .filter(|name| text.contains(&format!(" {name} =")) || text.contains(&format!(" {name}\n")));
    let (definitions, variables): (Vec<&str>, Vec<&str>) =
        (definitions.collect(), case.variables().into_iter().chain(constants).collect());
    if definitions.len() != trace.len() {
        return Some(format!(
            "has another length than the ITF trace: {} states, and not {}",
            definitions.len(),
            trace.len()
        ));
    }
    definitions.iter().zip(trace).enumerate().find_map(|(step, (definition, state))| {
        let module = format!(
            "---- MODULE M ----\nEXTENDS Integers, Apalache, Variants\nVARIABLES {}\nInit ==\n{definition}\nNext == FALSE\n====",
            variables.join(", ")
        );
        let allowed = match Case::read(module.as_bytes(), None, &|_| None) {
            Ok(read) => read.model().ok()?.reached(None).ok()?,
            Err(ReadError::Unsupported(_)) => return None,
            Err(cause) => return Some(format!("cannot be read: {cause}")),
        };
        let is_same = allowed.iter().map(|(allowed, _)| &allowed[..state.len()]).eq([&state[..]]);
        (!is_same).then(|| format!("has another state than the ITF trace: at step {step}"))
    })
}

impl Plan {
    /// Reads a run that has ended, and the files that it has left in `folder`.
    pub(super) fn read(&self, case: &Case, status: i32, output: String, folder: &Path) -> Report {
        if self.mode == Some(ApalacheMode::Printed) && status == 0 {
            return printed::report(case, output, &read_text(&folder.join(printed::FILE)));
        }
        let text = |name: &str| written(folder, name).map(|file| read_text(&file));
        let read =
            |output: String, itf: Option<String>| output::read(case, self.length, status, output, itf.as_deref());
        let mut report = read(output, text("violation.itf.json").or_else(|| text("example.itf.json")));
        let Some(wanted) = APALACHE_MODE.get(case.options()) else { return report };

        let is_violated = report.ending == Ending::Verdict(Verdict::Counterexample);
        let has_property = !case.spec().config.properties.is_empty() || self.mode == Some(ApalacheMode::TrueProperty);
        if let Some((trace, tla)) =
            report.trace.as_ref().zip(text("violation.tla")).filter(|_| is_violated && !has_property)
        {
            let objection = compare_with_tla(case, trace, &tla).map(Statement::Contradiction);
            let states = states_in(&tla);
            report.outputs.extend(
                objection.map(|what| Output::written("its counterexample in TLA+", what, "violation.tla", states)),
            );
        }
        match self.mode {
            Some(ApalacheMode::Simulate) => (report.search, report.is_breadth_first) = (Search::Sampled, false),
            Some(ApalacheMode::MaxError) if is_violated => {
                let traces = (1..=MAX_ERRORS).filter_map(|number| text(&format!("violation{number}.itf.json")));
                report.further = traces.map(|itf| read(report.output.clone(), Some(itf))).collect();
                if report.further.len() < MAX_ERRORS {
                    report.outputs.push(Output::printed(
                        "its search for more errors",
                        Statement::AllViolations(self.length),
                        "",
                    ));
                }
            }
            Some(ApalacheMode::Inductive) => {
                if let Some(trace) = report.trace.as_mut() {
                    let before = trace.first().and_then(|first| path_to(case, first, self.length - 1));
                    trace.splice(..0, before.unwrap_or_default());
                }
                if !is_violated {
                    report.search = Search::Sampled;
                    report.outputs.push(Output::printed("its inductive step", Statement::SearchedTo(self.length), ""));
                }
            }
            None if !case.is_generated() => {
                report.unreadable.get_or_insert(Unreadable::Legal(format!("it cannot be run in the mode {wanted}")));
            }
            _ => {}
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_states_of_a_counterexample_are_the_same_in_every_run() {
        let written = |time| {
            format!("---- MODULE C ----\nState0 == x = 1\n\nState1 == x = 2\n=====\n(* {time} *)\n(* a link *)\n")
        };
        for text in ["09:00", "09:01"].map(written) {
            assert_eq!(states_in(&text), "\nState0 == x = 1\n\nState1 == x = 2");
        }
    }
}
