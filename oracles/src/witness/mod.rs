//! Writes a checker's part of a witness: its input files, and a script that runs it on them.

mod script;

use anyhow::Result;
pub(crate) use script::{Script, shell_words};
use tlafuzz_core::{Case, Prediction};

use crate::{Disagreement, Report};

/// The facts of a finding from which a checker writes its part of a witness.
pub struct Evidence<'e> {
    /// The id of the finding.
    pub id: &'e str,
    /// The case that the checker is wrong about.
    pub case: &'e Case,
    /// The right answer for that case, if the interpreter has one.
    pub prediction: Option<&'e Prediction>,
    /// What is wrong.
    pub wrong: &'e Disagreement,
    /// What the checker said.
    pub report: &'e Report,
    /// Further cases that the defect may show in, each with its purpose and its right answer.
    pub checks: Vec<(&'static str, Case, Prediction)>,
    /// Whether to run the script once it is written, which is slow.
    pub has_transcript: bool,
}

impl Evidence<'_> {
    /// Runs the witness's script and returns what it prints, if a transcript is wanted.
    pub(crate) fn transcript(&self, run_script: impl FnOnce() -> Result<String>) -> Result<Option<String>> {
        self.has_transcript.then(run_script).transpose()
    }

    /// The finding's case and then the further ones, each with its purpose and its prediction.
    pub(crate) fn cases(&self) -> Vec<(&'static str, &Case, Option<&Prediction>)> {
        let others = self.checks.iter().map(|(purpose, case, prediction)| (*purpose, case, Some(prediction)));
        [("the model", self.case, self.prediction)].into_iter().chain(others).collect()
    }
}
