//! Finds the smallest change to a finding that makes the checker right again.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::internal::{Probe, Remedy};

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
    pub(crate) remedy: Option<Remedy>,
}

/// `None` if no term is wrong on its own, and no change that was tried helps.
pub(crate) fn explain(reviewer: &mut Reviewer, hit: &Hit) -> Result<Option<Explanation>> {
    reviewer.near(hit, BUDGET, |reviewer| {
        let Hit { case, wrong, .. } = hit;
        if let Some(probe) = wrong.culprit.as_ref().map(|culprit| &culprit.probe) {
            let alone = Probe::asserting(std::slice::from_ref(probe), case);
            let remedy = first_that_helps(reviewer, Remedy::of_probe(probe, &alone).into_iter())?;
            let (term, place) =
                probe.source(case).map_or((probe.to_string(), None), |(term, place)| (term, Some(place)));
            return Ok(Some(Explanation {
                operator: probe.operator(),
                term,
                place,
                mistake: Some(wrong.headline()),
                remedy,
            }));
        }
        // In a broken module, or a pair that only differs, no answer is known to be right.
        let is_plain = case.breach().is_none() && case.twin().is_none();
        let Some(prediction) = hit.expected().ok().filter(|_| is_plain) else { return Ok(None) };
        Ok(first_that_helps(reviewer, Remedy::all(case, prediction))?.map(|remedy| Explanation {
            operator: remedy.operator.clone(),
            term: remedy.old.clone(),
            place: remedy.place.clone(),
            mistake: None,
            remedy: Some(remedy),
        }))
    })
}

fn first_that_helps(reviewer: &mut Reviewer, remedies: impl Iterator<Item = Remedy>) -> Result<Option<Remedy>> {
    for remedy in remedies.take(MAX_RUNS) {
        let (case, expected) = (&remedy.case, Ok(&remedy.prediction));
        if reviewer.runner.is_out_of_time() {
            break;
        } else if reviewer.may_run(case, expected)? && reviewer.runner.is_right_about(case, expected)? {
            return Ok(Some(remedy));
        }
    }
    Ok(None)
}

impl Explanation {
    /// Whether the term is known to be at fault. A change of meaning may only have taken the case elsewhere.
    pub fn is_sure(&self) -> bool {
        self.mistake.is_some() || self.remedy.as_ref().is_some_and(|own| own.is_equal)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", if self.is_sure() { "at fault" } else { "suspect" }, self.term)?;
        self.place.iter().try_for_each(|place| write!(out, "\nplace: {place}"))?;
        write!(out, "\noperator: {}", self.operator)?;
        self.mistake.iter().try_for_each(|mistake| write!(out, "\nwith its operands' values: {mistake}"))?;
        let Some(remedy) = &self.remedy else { return write!(out, "\nno equal expression that was tried works") };
        remedy.operands.iter().try_for_each(|(operand, value)| write!(out, "\noperand: {operand} is {value}"))?;
        let label = if remedy.is_equal { "an equal expression that works" } else { "an unequal expression that works" };
        write!(out, "\n{label}: {}", remedy.new)?;
        match remedy.rule.as_ref().map(|rule| rule.texts()) {
            Some((pattern, Some(rewrite))) => write!(out, "\nin general: {rewrite} for {pattern}"),
            _ => Ok(()),
        }
    }
}
