//! What `check` says of one input, as text or as JSON.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use tlafuzz_campaign::{Answer, Expectation, Input};
use tlafuzz_oracles::Build;
use tlafuzz_triage::{OutcomeKind, RunResult};

use crate::Status;

/// The outcome of an input over all checkers, least grave first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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
        let expected = Expectation::new(&input.case, input.expected.as_ref());
        Summary { expected, remarks: input.case.remarks().to_vec(), ..Summary::unread(file, "") }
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
        write!(out, "{}: {}\n  expected: {}", self.input, self.outcome, self.expected.account)?;
        self.checkers.iter().try_for_each(|answer| write!(out, "\n  {}", answer.account.replace('\n', "\n  ")))?;
        self.remarks.iter().try_for_each(|remark| write!(out, "\n  note: {remark}"))
    }
}
