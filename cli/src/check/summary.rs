//! What `check` says of one input, as text or as JSON.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use tlafuzz_campaign::{Answer, Expectation, Input};
use tlafuzz_oracles::Build;
use tlafuzz_triage::{OutcomeKind, RunResult};

use crate::Status;

/// Least grave first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Overall {
    Agree,
    Known,
    Limit,
    /// Not judged.
    Inconclusive,
    Unverified,
    Disagree,
}

#[derive(Serialize)]
pub(super) struct Summary {
    input: String,
    outcome: Overall,
    expected: Expectation,
    checkers: Vec<Answer>,
    remarks: Vec<String>,
}

impl Summary {
    pub(super) fn unread(file: &Path, cause: &str) -> Summary {
        Summary {
            input: file.display().to_string(),
            outcome: Overall::Inconclusive,
            expected: Expectation::none(cause),
            checkers: Vec::new(),
            remarks: Vec::new(),
        }
    }

    pub(super) fn new(file: &Path, input: &Input) -> Summary {
        let (expected, remarks) =
            (Expectation::new(&input.case, input.expected.as_ref()), input.case.remarks().to_vec());
        Summary { expected, remarks, ..Summary::unread(file, "") }
    }

    pub(super) fn add(&mut self, input: &Input, build: &Build, result: &RunResult) {
        let outcome = match result.outcome.kind() {
            OutcomeKind::Agree => Overall::Agree,
            OutcomeKind::Finding => Overall::Disagree,
            OutcomeKind::Known => Overall::Known,
            OutcomeKind::Limit => Overall::Limit,
            OutcomeKind::Unverified => Overall::Unverified,
            OutcomeKind::NotJudged => Overall::Inconclusive,
        };
        // One checker's agreement says nothing of another.
        self.outcome = if self.checkers.is_empty() { outcome } else { self.outcome.max(outcome) };
        self.checkers.push(Answer::new(&input.case, build, result));
    }

    pub(super) fn status(&self) -> Status {
        match self.outcome {
            Overall::Limit | Overall::Inconclusive | Overall::Unverified => Status::Inconclusive,
            Overall::Agree | Overall::Known => Status::Clean,
            Overall::Disagree => Status::Finding,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = serde_json::to_value(self.outcome).map_err(|_| fmt::Error)?;
        write!(out, "{}: {}\n  expected: {}", self.input, outcome.as_str().unwrap_or_default(), self.expected.account)?;
        self.checkers.iter().try_for_each(|own| write!(out, "\n  {}", own.account.replace('\n', "\n  ")))?;
        self.remarks.iter().try_for_each(|remark| write!(out, "\n  note: {remark}"))
    }
}
