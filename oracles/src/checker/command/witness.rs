//! A command's part of a witness: the modules and `run.sh`.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use tlafuzz_core::{Prediction, Verdict};

use super::{COUNT, CommandChecker};
use crate::checker::tlc::modes::Plan;
use crate::checker::tlc::{self};
use crate::host::process::run_script;
use crate::witness::{Evidence, Script, shell_words};
use crate::{Ending, Failure};

const RUN: &str = include_str!("../../../witness/command.sh");

impl CommandChecker {
    /// Writes the witness, and returns what its script prints on this build if the evidence asks for a transcript.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let is_like_tlc = self.settings.format.is_some();
        let mut script = Script::new(evidence, folder, |case, prediction| {
            let answers = |prediction| match is_like_tlc {
                true => tlc::witness::right_answers(&Plan::for_command(case), prediction),
                false => self.right_answers(prediction),
            };
            (self.job(case), prediction.map(answers))
        })?;
        if is_like_tlc {
            tlc::witness::forbid_wrong_output(&mut script, evidence, &Plan::for_command(evidence.case), folder)?;
            let part = tlc::witness::checker_part("launch env HOME=\"$work\" \"$build\"", evidence);
            let simplest = shell_words(self.args("Simplest", true).into_iter().chain(["-tool".into()]));
            let file = script.write(
                &part.replacen("run -tool Simplest", &format!("run {simplest} Simplest"), 1),
                &self.build.location,
                folder,
            )?;
            return evidence.transcript(|| run_script(&file, None, 4 * self.settings.timeout()));
        }
        let mut rules = self.settings.verdicts.iter().flatten().map(|rule| {
            let verdict = match rule.verdict.ending(String::new()) {
                Ending::Verdict(verdict) => verdict.to_string(),
                Ending::Failed(Failure::Crash, _) => "crash".into(),
                _ => "fail".into(),
            };
            let exit = rule.exit.map(|exit| exit.to_string());
            shell_words(["rule".into(), verdict, exit.unwrap_or_default(), rule.output.clone().unwrap_or_default()])
        });
        let count = self.settings.states.as_ref().and_then(|template| template.split_once(COUNT));
        let run = RUN
            .replacen("@SIMPLEST@", &shell_words(self.args("Simplest", true)), 1)
            .replacen("@COUNT@", &count.map_or(":".into(), |(before, after)| shell_words(["count", before, after])), 1)
            .replacen("@RULES@", &rules.join("\n  "), 1);
        let file = script.write(&run, &self.build.location, folder)?;
        evidence.transcript(|| run_script(&file, None, 4 * self.settings.timeout()))
    }

    /// The answers that the script accepts, in its words.
    fn right_answers(&self, prediction: &Prediction) -> String {
        let is_reachable = |verdict: &&Verdict| prediction.steps_to(**verdict).is_some();
        match (prediction.verdict(), prediction.distinct_states().filter(|_| self.settings.states.is_some())) {
            (Verdict::Pass, Some(count)) => format!("pass, {count} distinct states"),
            (verdict @ (Verdict::Pass | Verdict::FalseAssumption), _) => verdict.to_string(),
            (Verdict::Temporal, _) => format!("{} or {}", Verdict::Temporal, Verdict::Counterexample),
            _ => [Verdict::Counterexample, Verdict::Deadlock].iter().filter(is_reachable).join(" or "),
        }
    }
}
