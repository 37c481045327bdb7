//! A hit: one run in which the checker is wrong.

use tlafuzz_core::transform::Probe;
use tlafuzz_core::{Case, NoPrediction, Prediction, Verdict};
use tlafuzz_oracles::{Assessment, Disagreement, Expected, Location, Report, Symptom};

/// A case, the right answer, what a checker said, and what is wrong with that.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The case.
    pub case: Case,
    pub(crate) expected: Result<Prediction, NoPrediction>,
    /// What is wrong.
    pub wrong: Box<Disagreement>,
    pub(crate) report: Report,
}

impl Hit {
    /// Makes a hit, with copies of the case and its prediction.
    pub fn new(case: &Case, expected: Expected<'_>, wrong: Box<Disagreement>, report: Report) -> Hit {
        Hit { case: case.clone(), expected: expected.cloned().map_err(Clone::clone), wrong, report }
    }

    pub(crate) fn expected(&self) -> Expected<'_> {
        self.expected.as_ref()
    }

    /// Whether the checker gave a verdict, and no error of its own, as far as the cause is known.
    pub(crate) fn is_wrong_answer(&self) -> bool {
        self.wrong.cause.symptom.is_wrong_answer()
    }

    /// Whether two runs are wrong in the very same words.
    pub(crate) fn says_the_same(&self, other: &Hit) -> bool {
        (self.wrong.symptom(), self.wrong.headline()) == (other.wrong.symptom(), other.wrong.headline())
    }

    /// Whether two runs have the same kind of mistake, with the same operator at fault.
    pub(crate) fn is_like(&self, other: &Hit) -> bool {
        self.wrong.cause.is_like(&other.wrong.cause)
            && self.wrong.operator() == other.wrong.operator()
            && self.wrong.output_words() == other.wrong.output_words()
    }

    /// Whether an edit of another hit's case has left the mistake as it was. An error's message has lines that move.
    pub(crate) fn is_unchanged_from(&self, other: &Hit) -> bool {
        self.wrong.observed.is_like(&other.wrong.observed)
            && (self.wrong.symptom(), &self.wrong.detail) == (other.wrong.symptom(), &other.wrong.detail)
    }

    /// The class and method that raised the checker's error, if it ended with one and that is known.
    pub(crate) fn error_site(&self) -> Option<String> {
        self.wrong.raised_at.as_ref().map(Location::place)
    }

    /// A case that has only the term at fault, built to show the same symptom.
    pub(crate) fn lifted(&self) -> Option<Case> {
        let probe = &self.wrong.culprit.as_ref()?.probe;
        Some(match self.wrong.cause.symptom {
            Symptom::MissedViolation => probe.deciding(Verdict::Counterexample, &self.case),
            Symptom::FalseViolation => probe.deciding(Verdict::Pass, &self.case),
            _ => Probe::batch(std::slice::from_ref(probe), &self.case),
        })
    }
}

/// Whether a run counts as right. Without a prediction, any answer that is not wrong does.
pub(crate) fn is_right(assessment: &Assessment, expected: Expected<'_>, report: &Report) -> bool {
    match assessment {
        Assessment::Inconclusive(_) => expected.is_err() && report.ending.is_answer(),
        other => other.is_right(),
    }
}
