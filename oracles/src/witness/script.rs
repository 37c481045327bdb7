//! `run.sh`: the common part, a checker's own, and one line for each check.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tlafuzz_core::Case;

use super::Evidence;
use crate::{Ending, Symptom};

const COMMON: &str = include_str!("../../witness/run.sh");

/// Arguments for a shell, quoted where they need it.
pub(crate) fn words(args: &[impl AsRef<str>]) -> String {
    let is_plain = |text: &str| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=./:+".contains(&byte))
    };
    let quoted =
        |text: &str| if is_plain(text) { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) };
    args.iter().map(|arg| quoted(arg.as_ref())).collect::<Vec<_>>().join(" ")
}

/// After which the script takes a run on a small case for a hang.
const HANG_SECONDS: u32 = 20;

pub(crate) struct Script {
    /// In seconds, if the defect is a hang.
    limit: Option<u32>,
    lines: Vec<String>,
}

impl Script {
    pub(crate) fn for_symptom(symptom: Symptom) -> Script {
        Script { limit: (symptom == Symptom::Hang).then_some(HANG_SECONDS), lines: Vec::new() }
    }

    /// Puts a line before the others.
    pub(crate) fn line_first(&mut self, line: &[&str]) {
        self.lines.insert(0, words(line));
    }

    /// An error on a case that had a verdict is more likely a broken build than the defect.
    pub(crate) fn check_first(
        &mut self,
        purpose: &str,
        case: &Case,
        answers: &str,
        error_is_defect: bool,
        args: &[String],
    ) {
        let purpose = format!("{}.tla: {purpose}", case.name());
        let (answers, error_is_defect) =
            if case.rule_violation().is_some() { ("an error", true) } else { (answers, error_is_defect) };
        let head = ["check", &purpose, answers, if error_is_defect { "defect" } else { "unusable" }];
        self.line_first(&head.into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>());
    }

    /// Ends it with what the verdict of the model cannot show.
    pub(crate) fn finish(&mut self, evidence: &Evidence<'_>, variant_args: impl FnOnce(&Case) -> Vec<String>) {
        let Evidence { case, wrong, report, .. } = evidence;
        if let Some(variant) = case.variant() {
            self.lines.push(words(&[vec!["check_twin".to_owned()], variant_args(&variant)].concat()));
        } else if let (Symptom::WrongDiagnosis, Ending::Failed(_, message)) = (wrong.symptom(), &report.ending) {
            let said = message.split(' ').filter(|word| report.output.contains(word) && word.len() > 3);
            self.lines.push(words(&["forbid_words"].into_iter().chain(said).collect::<Vec<_>>()));
        }
    }

    pub(crate) fn write(&self, checker_part: &str, build: &str, folder: &Path) -> Result<PathBuf> {
        let checker_part = checker_part.split_once('\n').map_or("", |(_, after_directive)| after_directive).trim_end();
        let mut text = COMMON.to_owned();
        // Last place first, so that nothing that is put in is taken for a place.
        let (checks, limit) =
            (self.lines.join("\n"), self.limit.map(|seconds| seconds.to_string()).unwrap_or_default());
        for (place, part) in
            [("@CHECKS@", &*checks), ("@CHECKER@", checker_part), ("@LIMIT@", &limit), ("@BUILD@", &words(&[build]))]
        {
            text = text.replacen(place, part, 1);
        }
        super::write_files(folder, [("run.sh".to_owned(), text)])?;
        let file = std::path::absolute(folder.join("run.sh"))?;
        Ok(fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).map(|()| file)?)
    }
}
