//! Apalache's part of a witness: the modules and `run.sh`.

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Case, Prediction, Verdict};

use super::plan::Plan;
use super::{Apalache, MAIN_CLASS, START_UP};
use crate::answer::output::Output;
use crate::job::Job;
use crate::options::LASSO_SLACK;
use crate::options::keys::ApalacheMode;
use crate::witness::{Evidence, Script, shell_words};

const RUN: &str = include_str!("../../../witness/apalache.sh");

/// The word between the arguments of two runs.
const THEN: &str = "then";

impl Apalache {
    /// Writes the witness, and returns what its script prints on this build if the evidence asks for a transcript.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let mut script = Script::new(evidence, folder, |case, prediction| {
            let plan = Plan::new(case, &self.settings);
            let answer = prediction.map(|prediction| right_answer(case, prediction, &plan));
            let conversion = plan.conversion.into_iter().flat_map(|args| [args, vec![THEN.into()]]).flatten();
            (Job { args: conversion.chain(plan.job.args).collect(), ..plan.job }, answer)
        })?;
        if let Some(Output { file: Some(file), text, .. }) = &evidence.wrong.output {
            script.forbid_written(file, text, None, folder)?;
        }
        let java = format!("{} -cp \"$build\" {MAIN_CLASS}", shell_words(self.settings.jvm_flags()));
        let file = script.write(&RUN.replace("@JAVA_ARGS@", &java), &self.build.location, folder)?;
        evidence.transcript(|| self.pool.launcher.run_script(&file, 4 * (self.settings.timeout + START_UP)))
    }
}

/// The right answer of a search of `length` steps, in the script's words.
fn right_answer(case: &Case, prediction: &Prediction, plan: &Plan) -> String {
    let length = plan.length;
    let is_violated = prediction.steps_to(Verdict::Counterexample).is_some_and(|steps| steps <= length);
    match plan.mode {
        Some(ApalacheMode::Printed) => return "parsed".into(),
        Some(ApalacheMode::Inductive) if is_violated => return "counterexample after 1 steps".into(),
        Some(ApalacheMode::Simulate) if is_violated => return "no crash".into(),
        Some(ApalacheMode::Inductive | ApalacheMode::Simulate) => return "pass or all behaviours end early".into(),
        _ => {}
    }
    if prediction.verdict() == Verdict::Temporal {
        let is_found = prediction.steps_without_stuttering().is_some_and(|steps| steps + LASSO_SLACK <= length);
        return if is_found { "counterexample" } else { "no crash" }.into();
    }
    match prediction.steps_to(Verdict::Counterexample).filter(|steps| *steps <= length) {
        Some(steps) => format!("counterexample after {steps} steps"),
        None if crate::judge::has_behaviour_of_length(case, prediction, length) => "pass".into(),
        None => "all behaviours end early".into(),
    }
}
