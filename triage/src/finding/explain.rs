//! Finds the smallest change to a finding that makes the checker right again.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::transform::{Probe, WorkaroundCandidate};

use crate::review::Reviewer;
use crate::search::{HasRunner, Hit};

/// For explaining a finding, and again for drafting its signature.
pub(super) const BUDGET: Duration = Duration::from_secs(45);

/// Fast runs for one finding.
const MAX_RUNS: usize = 150;

/// The term at fault in a finding, and what works in its place. It displays as a few lines.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The outermost operator of the term, as a word.
    pub operator: String,
    term: String,
    place: Option<String>,
    /// What the checker makes of it on its own, if it is wrong on its own.
    mistake: Option<String>,
    pub(crate) candidate: Option<WorkaroundCandidate>,
}

/// `None` if no term is wrong on its own, and no change that was tried helps.
pub(crate) fn explain(reviewer: &mut Reviewer, hit: &Hit) -> Result<Option<Explanation>> {
    reviewer.near(hit, BUDGET, |reviewer| {
        let Hit { case, wrong, .. } = hit;
        if let Some(probe) = wrong.culprit.as_ref().map(|culprit| &culprit.probe) {
            let alone = Probe::asserting(std::slice::from_ref(probe), case);
            let candidate = first_that_helps(reviewer, WorkaroundCandidate::of_probe(probe, &alone).into_iter())?;
            let (term, place) =
                probe.source(case).map_or((probe.to_string(), None), |(term, place)| (term, Some(place)));
            return Ok(Some(Explanation {
                operator: probe.operator(),
                term,
                place,
                mistake: Some(wrong.headline()),
                candidate,
            }));
        }
        // In a broken module, or a pair that only differs, no answer is known to be right.
        let is_plain = case.rule_violation().is_none() && case.variant().is_none();
        let Some(prediction) = hit.expected().ok().filter(|_| is_plain) else { return Ok(None) };
        Ok(first_that_helps(reviewer, WorkaroundCandidate::all(case, prediction))?.map(|candidate| Explanation {
            operator: candidate.operator.clone(),
            term: candidate.old.clone(),
            place: candidate.place.clone(),
            mistake: None,
            candidate: Some(candidate),
        }))
    })
}

fn first_that_helps(
    reviewer: &mut Reviewer,
    candidates: impl Iterator<Item = WorkaroundCandidate>,
) -> Result<Option<WorkaroundCandidate>> {
    for candidate in candidates.take(MAX_RUNS) {
        let (case, expected) = (&candidate.case, Ok(&candidate.prediction));
        if reviewer.runner.is_out_of_time() {
            break;
        } else if reviewer.may_run(case, expected)? && reviewer.runner.is_right_about(case, expected)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

impl Explanation {
    /// Whether the term is known to be at fault. A change of meaning may only have taken the case elsewhere.
    pub fn is_sure(&self) -> bool {
        self.mistake.is_some() || self.candidate.as_ref().is_some_and(|candidate| candidate.is_equal)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", if self.is_sure() { "at fault" } else { "suspect" }, self.term)?;
        self.place.iter().try_for_each(|place| write!(out, "\nplace: {place}"))?;
        write!(out, "\noperator: {}", self.operator)?;
        self.mistake.iter().try_for_each(|mistake| write!(out, "\nwith its operands' values: {mistake}"))?;
        let Some(candidate) = &self.candidate else { return write!(out, "\nno equal expression that was tried works") };
        candidate.operands.iter().try_for_each(|(operand, value)| write!(out, "\noperand: {operand} is {value}"))?;
        let label =
            if candidate.is_equal { "an equal expression that works" } else { "an unequal expression that works" };
        write!(out, "\n{label}: {}", candidate.new)?;
        match candidate.rule.as_ref().map(|rule| rule.texts()) {
            Some((pattern, Some(rewrite))) => write!(out, "\nin general: {rewrite} for {pattern}"),
            _ => Ok(()),
        }
    }
}
