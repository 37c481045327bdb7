//! The record of one case before one checker.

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
    /// The checker stopped at one of its limits, and the case does go past it there.
    Limit(Need),
    /// The checker looked wrong, and for this reason that could be neither confirmed nor cleared.
    Unverified(String, Option<Box<Disagreement>>),
    /// What was compared is right, but this was not compared.
    Partial(String),
    /// Only the fast path was ever wrong: the checker is flaky, or our instrumentation is at fault.
    Flaky(Box<Disagreement>),
    /// There is no prediction, and the checker says the same as this other one, or as on the equivalent variant.
    Conforms(String),
    /// There is no prediction, and the checker differs from this other one only as it may.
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
    /// What it took to show that these defects are the cause.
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
    /// All that it said was compared and is right, and nothing was left out of the case.
    Agree,
    /// Wrong, hung or dead, and repeated on the unmodified checker.
    Finding,
    /// Wrong, by known defects.
    Known,
    /// It stopped at one of its limits.
    Limit,
    /// It looked wrong, and that could be neither confirmed nor cleared.
    Unverified,
    /// Not all of its answer was compared with a prediction.
    #[strum(to_string = "not judged")]
    NotJudged,
}

/// An outcome, and the report on which it rests.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunResult {
    /// What the case showed.
    pub outcome: Outcome,
    /// With the coverage of the first run, and the time of those too that showed a defect to be known.
    pub report: Report,
    /// The case that the outcome is about, if that is only a part of the one that was given.
    pub part: Option<Box<Case>>,
    /// Of a finding, whether the baseline is free of it, if there is one.
    pub is_regression: Option<bool>,
}

impl RunResult {
    /// About the case that was given.
    pub fn new(outcome: Outcome, report: Report) -> RunResult {
        RunResult { outcome, report, part: None, is_regression: None }
    }

    pub(crate) fn known(ids: Vec<String>, hit: Hit) -> RunResult {
        RunResult::new(Outcome::Known(KnownHit { ids, wrong: hit.wrong, time: Duration::ZERO }), hit.report)
    }

    /// The same, as the result of a larger case of which this one is a part.
    pub(crate) fn of_part(self, case: &Case) -> RunResult {
        let is_in_doubt = matches!(self.outcome, Outcome::Disagree(_) | Outcome::Unverified(..));
        RunResult { part: self.part.or_else(|| is_in_doubt.then(|| case.clone().into())), ..self }
    }

    /// An agreement on the rest of a case says nothing of what was left out.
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
    /// The ids of the known defects that it is put down to.
    pub fn known_ids(&self) -> &[String] {
        match self {
            Outcome::Known(known) => &known.ids,
            Outcome::Skipped(id) => std::slice::from_ref(id),
            _ => &[],
        }
    }

    /// Which of the six it is.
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

/// What follows the checker's name in a sentence.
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
