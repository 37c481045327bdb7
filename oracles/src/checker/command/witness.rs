//! A command's part of a witness: the modules and `run.sh`.

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Prediction, Verdict};

use super::{COUNT, CommandChecker};
use crate::host::process::run_script;
use crate::library::files_with_library;
use crate::witness::{Evidence, Script, words, write_files};
use crate::{Ending, Failure};

const RUN: &str = include_str!("../../../witness/command.sh");

impl CommandChecker {
    /// Returns what the script prints on this build, if the evidence is to show that.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let is_error = !matches!(evidence.report.ending, Ending::Verdict(_));
        let mut script = Script::for_symptom(evidence.wrong.symptom());
        for (index, (purpose, case, prediction)) in evidence.cases().into_iter().enumerate().rev() {
            let answers = prediction.map_or("no crash".into(), |own| self.right_answers(own));
            script.check_first(
                purpose,
                case,
                &answers,
                is_error || index > 0,
                &self.args(case.name(), case.checks_deadlock()),
            );
            write_files(folder, files_with_library(case))?;
        }
        script.finish(evidence, |variant| self.args(variant.name(), variant.checks_deadlock()));
        let rules = self.settings.verdicts.iter().flatten().map(|rule| {
            let verdict = match rule.verdict.ending(String::new()) {
                Ending::Verdict(verdict) => verdict.to_string(),
                Ending::Failed(Failure::Crash, _) => "crash".into(),
                _ => "fail".into(),
            };
            let exit = rule.exit.map(|exit| exit.to_string());
            words(&["rule".into(), verdict, exit.unwrap_or_default(), rule.output.clone().unwrap_or_default()])
        });
        let count = self.settings.states.as_ref().and_then(|template| template.split_once(COUNT));
        let run = RUN
            .replacen("@SIMPLEST@", &words(&self.args("Simplest", true)), 1)
            .replacen("@COUNT@", &count.map_or(":".into(), |(before, after)| words(&["count", before, after])), 1)
            .replacen("@RULES@", &rules.collect::<Vec<_>>().join("\n  "), 1);
        let file = script.write(&run, &self.build.location, folder)?;
        evidence.transcript(|| run_script(&file, None, 4 * self.settings.timeout()))
    }

    fn right_answers(&self, prediction: &Prediction) -> String {
        let shown =
            [Verdict::Counterexample, Verdict::Deadlock].into_iter().filter(|own| prediction.steps_to(*own).is_some());
        match (prediction.verdict(), prediction.distinct_states().filter(|_| self.settings.states.is_some())) {
            (Verdict::Pass, Some(count)) => format!("pass, {count} distinct states"),
            (verdict @ (Verdict::Pass | Verdict::FalseAssumption), _) => verdict.to_string(),
            (Verdict::Temporal, _) => format!("{} or {}", Verdict::Temporal, Verdict::Counterexample),
            _ => shown.map(|verdict| verdict.to_string()).collect::<Vec<_>>().join(" or "),
        }
    }
}
