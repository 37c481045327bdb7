//! Builds a witness's `run.sh` from the common part, the checker's part, and one line for each check.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use tlafuzz_core::{Case, Prediction};

use super::Evidence;
use crate::host::files::write_files;
use crate::host::process::STALLS;
use crate::job::Job;
use crate::{Ending, Symptom};

const COMMON: &str = include_str!("../../witness/run.sh");

/// Joins arguments into a shell command line, and quotes those that need it.
pub(crate) fn shell_words(args: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let is_plain = |text: &str| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=./:+".contains(&byte))
    };
    let quoted =
        |text: &str| if is_plain(text) { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) };
    args.into_iter().map(|arg| quoted(arg.as_ref())).join(" ")
}

/// The seconds after which the script counts a run as a hang.
const HANG_SECONDS: u32 = 20;

/// A `run.sh` that is being put together.
pub(crate) struct Script {
    /// The time limit of a run in seconds, if the defect is a hang.
    limit: Option<u32>,
    /// The checks. The first is that of the finding's case.
    lines: Vec<String>,
    /// How often the checks must pass, which is more than once if the defect may be a race.
    rounds: usize,
}

impl Script {
    /// Writes the files of each case of the evidence into `folder`, and makes a check for each.
    ///
    /// `plan` gives the run of a case and, if the case has a prediction, its right answers in the script's words.
    pub(crate) fn new(
        evidence: &Evidence<'_>,
        folder: &Path,
        plan: impl Fn(&Case, Option<&Prediction>) -> (Job, Option<String>),
    ) -> Result<Script> {
        let Evidence { case, wrong, report, .. } = evidence;
        let mut lines = Vec::new();
        // The finding's case is written last, so that its files replace any of the same name.
        for (index, (purpose, case, prediction)) in evidence.cases().into_iter().enumerate().rev() {
            let (job, answers) = plan(case, prediction);
            let must_refuse = case.rule_violation().is_some();
            let answers = if must_refuse { "an error" } else { answers.as_deref().unwrap_or("no crash") };
            // Where the finding is a wrong verdict, an error on its case more likely means a broken build.
            let error_is_defect = must_refuse || index > 0 || !matches!(report.ending, Ending::Verdict(_));
            let purpose = format!("{}.tla: {purpose}", case.name());
            let head = ["check", &purpose, answers, if error_is_defect { "defect" } else { "unusable" }];
            lines.insert(0, shell_words(head.into_iter().chain(job.args.iter().map(String::as_str))));
            write_files(folder, job.files)?;
        }
        // A verdict alone shows neither a difference from the equivalent variant nor a wrong diagnosis.
        if let Some(variant) = case.variant() {
            lines.push(shell_words(["check_twin".to_owned()].into_iter().chain(plan(&variant, None).0.args)));
        } else if let (Symptom::WrongDiagnosis, Ending::Failed(_, message)) = (wrong.symptom(), &report.ending) {
            let said = message.split(' ').filter(|word| report.output.contains(word) && word.len() > 3);
            lines.push(shell_words(["forbid_words"].into_iter().chain(said)));
        }
        Ok(Script {
            limit: (wrong.symptom() == Symptom::Hang || report.output.contains(STALLS)).then_some(HANG_SECONDS),
            lines,
            rounds: report.tries(1),
        })
    }

    /// Adds a line straight after the check of the finding's case, where it sees the output of that run.
    pub(crate) fn after_first_check(&mut self, line: &[&str]) {
        self.lines.insert(1, shell_words(line));
    }

    /// Makes the first check fail if its run writes this wrong text to a file. An empty one stands for no file.
    /// If the text only contradicts another in the output, either may be the wrong one, and `beside` is that other.
    pub(crate) fn forbid_written(&mut self, file: &str, text: &str, beside: Option<&str>, folder: &Path) -> Result<()> {
        match text.split_whitespace().join("") {
            text if text.is_empty() => self.after_first_check(&["require_file", file]),
            text => {
                write_files(folder, [("wrong.txt".to_owned(), text + "\n")])?;
                let other = beside.map(|other| ("beside.txt".to_owned(), other.split_whitespace().join("") + "\n"));
                write_files(folder, other)?;
                let command = ["forbid_text", file, "wrong.txt"].into_iter().chain(beside.map(|_| "beside.txt"));
                self.after_first_check(&command.collect_vec());
            }
        }
        Ok(())
    }

    /// Writes the script into `folder`, and returns its absolute path. `build` is the checker that it runs by default.
    pub(crate) fn write(&self, checker_part: &str, build: &str, folder: &Path) -> Result<PathBuf> {
        let checker_part = checker_part.split_once('\n').map_or("", |(_, after_directive)| after_directive).trim_end();
        let checks = match self.rounds {
            1 => self.lines.join("\n"),
            rounds => format!("for _ in {}; do\n  {}\ndone", (1..=rounds).join(" "), self.lines.join("\n  ")),
        };
        // The last placeholder is filled first, so that no inserted text is taken for a placeholder.
        let text = COMMON
            .replacen("@CHECKS@", &checks, 1)
            .replacen("@CHECKER@", checker_part, 1)
            .replacen("@LIMIT@", &self.limit.map(|seconds| seconds.to_string()).unwrap_or_default(), 1)
            .replacen("@BUILD@", &shell_words([build]), 1);
        write_files(folder, [("run.sh".to_owned(), text)])?;
        let file = std::path::absolute(folder.join("run.sh"))?;
        Ok(fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).map(|()| file)?)
    }
}
