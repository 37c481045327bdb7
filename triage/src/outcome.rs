//! The result of checking one case on one checker.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Disagreement, Ending, Report};

use crate::search::Hit;

/// What a case showed about a checker. Each is of one [`OutcomeKind`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// All that the checker said was compared, and is right.
    Agree,
    /// The checker is wrong, unmodified and in a new process too.
    Disagree(Box<Disagreement>),
    /// The checker is wrong because of known defects.
    Known(KnownHit),
    /// The case was not run, because the known defect with this id would hang the checker.
    Skipped(String),
    /// The checker stopped at one of its limits, and the case does exceed that limit.
    Limit(Need),
    /// The checker looked wrong, but that could be neither confirmed nor cleared. The text says why.
    Unverified(String, Option<Box<Disagreement>>),
    /// All that was compared is right. The text says what was not compared.
    Partial(String),
    /// Only the fast path was ever wrong: the checker is flaky, or our instrumentation is at fault.
    Flaky(Box<Disagreement>),
    /// There is no prediction, and the checker agrees with the named checker, or with itself on the equivalent variant.
    Conforms(String),
    /// There is no prediction, and the checker differs from the named checker only in ways that are allowed.
    DiffersLegally(String),
    /// There was nothing to compare, for this reason.
    Inconclusive(String),
}

/// A wrong run that known defects explain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KnownHit {
    /// The ids of a minimal set of signatures.
    pub ids: Vec<String>,
    /// What is wrong.
    pub wrong: Box<Disagreement>,
    /// The time that it took to show that these defects are the cause.
    pub time: Duration,
}

impl KnownHit {
    /// The ids, with `+` between them.
    pub fn id(&self) -> String {
        self.ids.join("+")
    }
}

/// The six ways in which a run of a checker can end.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum OutcomeKind {
    /// All that the checker said was compared and is right, and nothing was left out of the case.
    Agree,
    /// A wrong answer, hang or crash that the unmodified checker repeats.
    Finding,
    /// The checker is wrong because of known defects.
    Known,
    /// The checker stopped at one of its limits.
    Limit,
    /// The checker looked wrong, and that could be neither confirmed nor cleared.
    Unverified,
    /// Not all of the checker's answer was compared with a prediction.
    #[strum(to_string = "not judged")]
    NotJudged,
}

/// An outcome, and the report on which it rests.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunResult {
    /// What the case showed.
    pub outcome: Outcome,
    /// The checker's report. Its coverage is the first run's, and its time includes the runs that matched known
    /// defects.
    pub report: Report,
    /// The case that the outcome is about, if that is only a part of the one that was given.
    pub part: Option<Box<Case>>,
    /// Whether the baseline is free of the finding. `None` without a finding or a baseline.
    pub is_regression: Option<bool>,
}

impl RunResult {
    /// A result about the whole case that was given.
    pub fn new(outcome: Outcome, report: Report) -> RunResult {
        RunResult { outcome, report, part: None, is_regression: None }
    }

    pub(crate) fn known(ids: Vec<String>, hit: Hit) -> RunResult {
        RunResult::new(Outcome::Known(KnownHit { ids, wrong: hit.wrong, time: Duration::ZERO }), hit.report)
    }

    /// Records that a finding or an unverified result is about `case`, which is a part of the case that was given.
    pub(crate) fn of_part(self, case: &Case) -> RunResult {
        let is_in_doubt = matches!(self.outcome, Outcome::Disagree(_) | Outcome::Unverified(..));
        RunResult { part: self.part.or_else(|| is_in_doubt.then(|| case.clone().into())), ..self }
    }

    /// Makes an agreement partial, since it says nothing of what was left out of the case.
    pub(crate) fn leaving_out(self, what: impl FnOnce() -> String) -> RunResult {
        match self.outcome {
            Outcome::Agree => RunResult { outcome: Outcome::Partial(what()), ..self },
            _ => self,
        }
    }

    /// Whether the checker answered, and nothing is known against its answer.
    pub(crate) fn has_plain_answer(&self) -> bool {
        matches!(self.outcome, Outcome::Agree | Outcome::Partial(_) | Outcome::Limit(_) | Outcome::Inconclusive(_))
            && self.report.ending.is_answer()
    }

    /// Whether an answer of the checker was compared with the right one, or with another run's. An error is an answer
    /// only where it is the right one.
    pub fn is_compared(&self) -> bool {
        match self.outcome {
            Outcome::Agree | Outcome::Partial(_) => true,
            Outcome::Disagree(_) | Outcome::Known(_) | Outcome::Conforms(_) => {
                matches!(self.report.ending, Ending::Verdict(_))
            }
            _ => false,
        }
    }
}

impl Outcome {
    /// The ids of the known defects that explain the outcome.
    pub fn known_ids(&self) -> &[String] {
        match self {
            Outcome::Known(known) => &known.ids,
            Outcome::Skipped(id) => std::slice::from_ref(id),
            _ => &[],
        }
    }

    /// The kind under which the outcome is counted.
    pub fn kind(&self) -> OutcomeKind {
        match self {
            Outcome::Agree => OutcomeKind::Agree,
            Outcome::Disagree(_) => OutcomeKind::Finding,
            Outcome::Known(_) | Outcome::Skipped(_) => OutcomeKind::Known,
            Outcome::Limit(_) => OutcomeKind::Limit,
            Outcome::Unverified(..) => OutcomeKind::Unverified,
            Outcome::Partial(_)
            | Outcome::Flaky(_)
            | Outcome::Conforms(_)
            | Outcome::DiffersLegally(_)
            | Outcome::Inconclusive(_) => OutcomeKind::NotJudged,
        }
    }
}

/// An outcome displays as the rest of a sentence that starts with the checker's name.
impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outcome::Agree => out.write_str("agrees"),
            Outcome::Disagree(wrong) => write!(out, "is wrong: {}\n{wrong}", wrong.symptom()),
            Outcome::Known(known) => write!(out, "is wrong, by the known defect {}\n{}", known.id(), known.wrong),
            Outcome::Skipped(id) => write!(out, "was not run, because of the known defect {id}"),
            Outcome::Limit(need) => write!(out, "stopped at a limit: it lacks the capability {need}"),
            Outcome::Unverified(doubt, None) => write!(out, "looked wrong, which is unverified: {doubt}"),
            Outcome::Unverified(doubt, Some(wrong)) => {
                write!(out, "looked wrong, which is unverified: {doubt}\n{wrong}")
            }
            Outcome::Partial(gap) => write!(out, "is right as far as it was judged, but {gap}"),
            Outcome::Flaky(wrong) => write!(out, "was wrong warm, but never in a new process\n{wrong}"),
            Outcome::Conforms(other) => write!(out, "says the same as {other}"),
            Outcome::DiffersLegally(other) => write!(out, "differs from {other}, as it may"),
            Outcome::Inconclusive(reason) => write!(out, "gave nothing to compare: {reason}"),
        }
    }
}
