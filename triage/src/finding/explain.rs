//! Names the term at fault in a finding, and an equal term that the checker gets right.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::transform::{Probe, WorkaroundCandidate};
use tlafuzz_oracles::Symptom;

use crate::review::Reviewer;
use crate::search::{HasRunner, Hit};

/// The time for explaining a finding, and again for drafting its signature.
pub(super) const BUDGET: Duration = Duration::from_secs(45);

/// The most workaround candidates to try for one finding.
const MAX_RUNS: usize = 150;

/// The term at fault in a finding, and what works in its place. It displays as a few lines.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The outermost operator of the term, as a word.
    pub operator: String,
    term: String,
    place: Option<String>,
    /// What the checker gets wrong about the term alone, if anything.
    mistake: Option<String>,
    /// Whether the checker is right once the libraries are copied under other names, so that no override applies.
    is_in_override: bool,
    pub(crate) candidate: Option<WorkaroundCandidate>,
}

/// Explains a hit. `None` if no term is wrong on its own, and no equal term that was tried helps.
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
                is_in_override: match alone.with_libraries_copied() {
                    Some(copy) => reviewer.runner.is_right_about(&copy, copy.predict().as_ref())?,
                    None => false,
                },
                candidate,
            }));
        }
        // With a rule violation, or a pair of variants that merely differ, no answer is known to be right.
        let is_plain = case.rule_violation().is_none() && case.variant().is_none();
        // Many rewrites avoid the line that throws an exception, so none of them shows that its term is at fault.
        let is_plain = is_plain && wrong.symptom() != Symptom::Crash && wrong.output.is_none();
        let Some(prediction) = hit.expected().ok().filter(|_| is_plain) else { return Ok(None) };
        let equal = WorkaroundCandidate::all(case, prediction).take_while(|candidate| candidate.is_equal);
        Ok(first_that_helps(reviewer, equal)?.map(|candidate| Explanation {
            operator: candidate.operator.clone(),
            term: candidate.old.clone(),
            place: candidate.place.clone(),
            mistake: None,
            is_in_override: false,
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
    /// Forgets the line of the term, for a case that is shown in another layout than it was read in.
    pub(crate) fn without_line(self) -> Explanation {
        Explanation { place: None, ..self }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "at fault: {}", self.term)?;
        self.place.iter().try_for_each(|place| write!(out, "\nplace: {place}"))?;
        write!(out, "\noperator: {}", self.operator)?;
        self.mistake.iter().try_for_each(|mistake| write!(out, "\nwith its operands' values: {mistake}"))?;
        if self.is_in_override {
            return write!(
                out,
                "\nthe checker is right about a renamed copy of the library, so its override is at fault"
            );
        }
        let Some(candidate) = &self.candidate else { return write!(out, "\nno equal expression that was tried works") };
        candidate.operands.iter().try_for_each(|(operand, value)| write!(out, "\noperand: {operand} is {value}"))?;
        write!(out, "\nan equal expression that works: {}", candidate.new)?;
        match candidate.rule.as_ref().map(|rule| rule.texts()) {
            Some((pattern, Some(rewrite))) => write!(out, "\nin general: {rewrite} for {pattern}"),
            _ => Ok(()),
        }
    }
}
