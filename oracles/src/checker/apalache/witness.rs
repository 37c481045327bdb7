//! Apalache's part of a witness: the modules and `run.sh`.

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Case, Prediction, Verdict};

use super::{Apalache, MAIN_CLASS, START_UP};
use crate::options::LASSO_SLACK;
use crate::witness::{Evidence, Script, shell_words};

const RUN: &str = include_str!("../../../witness/apalache.sh");

impl Apalache {
    /// Writes the witness, and returns what its script prints on this build if the evidence asks for a transcript.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let script = Script::new(evidence, folder, |case, prediction| {
            let (job, length) = self.settings.job(case);
            (job, prediction.map(|prediction| right_answer(case, prediction, length)))
        })?;
        let java = format!("{} -cp \"$build\" {MAIN_CLASS}", shell_words(self.settings.jvm_flags()));
        let file = script.write(&RUN.replace("@JAVA_ARGS@", &java), &self.build.location, folder)?;
        evidence.transcript(|| self.pool.launcher.run_script(&file, 4 * (self.settings.timeout + START_UP)))
    }
}

/// The right answer of a search of `length` steps, in the script's words.
fn right_answer(case: &Case, prediction: &Prediction, length: usize) -> String {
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
