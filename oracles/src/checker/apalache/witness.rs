//! Apalache's part of a witness: the modules and `run.sh`.

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Case, Prediction, Verdict};

use super::{Apalache, MAIN_CLASS, START_UP};
use crate::Ending;
use crate::options::LASSO_SLACK;
use crate::witness::{Evidence, Script, words, write_files};

const RUN: &str = include_str!("../../../witness/apalache.sh");

impl Apalache {
    /// Returns what the script prints on this build, if the evidence is to show that.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let is_error = !matches!(evidence.report.ending, Ending::Verdict(_));
        let mut script = Script::for_symptom(evidence.wrong.symptom());
        // The model comes last, so that its files are those that stay.
        for (index, (purpose, case, prediction)) in evidence.cases().into_iter().enumerate().rev() {
            let (job, length) = self.settings.job(case);
            script.check_first(
                purpose,
                case,
                &right_answer(case, prediction, length),
                is_error || index > 0,
                &job.args,
            );
            write_files(folder, job.files)?;
        }
        script.finish(evidence, |variant| self.settings.job(variant).0.args);
        let java = format!("{} -cp \"$build\" {MAIN_CLASS}", words(&self.settings.jvm_flags()));
        let file = script.write(&RUN.replace("@JAVA_ARGS@", &java), &self.build.location, folder)?;
        evidence.transcript(|| self.pool.launcher.run_script(&file, 4 * (self.settings.timeout + START_UP)))
    }
}

/// In the script's words.
fn right_answer(case: &Case, prediction: Option<&Prediction>, length: usize) -> String {
    let Some(prediction) = prediction else { return "no crash".into() };
    if prediction.verdict() == Verdict::Temporal {
        let is_found = prediction.steps_without_stuttering().is_some_and(|steps| steps + LASSO_SLACK <= length);
        return if is_found { "counterexample" } else { "no crash" }.into();
    }
    match prediction.steps_to(Verdict::Counterexample).filter(|steps| *steps <= length) {
        Some(steps) => format!("counterexample after {steps} steps"),
        None if crate::judge::lasts(case, prediction, length) => "pass".into(),
        None => "all behaviours end early".into(),
    }
}
