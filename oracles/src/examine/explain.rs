//! Finds the smallest change to a finding that makes the checker right again.

use std::fmt;

use anyhow::Result;
use tlafuzz_core::internal::{Probe, Remedy};

use super::{Defect, Examiner};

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

impl Examiner {
    /// `None` if no term is wrong on its own, and no change that was tried helps.
    pub fn explain(&mut self, defect: &Defect) -> Result<Option<Explanation>> {
        self.briefly(defect, |examiner| examiner.find_explanation(defect))
    }

    fn find_explanation(&mut self, defect: &Defect) -> Result<Option<Explanation>> {
        if let Some(culprit) = &defect.wrong.culprit {
            let (probe, case) = (&culprit.probe, &defect.case);
            let alone = Probe::asserting(std::slice::from_ref(probe), case);
            let remedy = self.first_that_helps(Remedy::of_probe(probe, &alone).into_iter())?;
            let (term, place) = probe.source(case).map_or((probe.to_string(), None), |own| (own.0, Some(own.1)));
            let mistake = Some(defect.wrong.headline());
            return Ok(Some(Explanation { operator: probe.operator(), term, place, mistake, remedy }));
        }
        // In a broken module, or a pair that only differs, no answer is known to be right.
        let is_plain = defect.case.breach().is_none() && defect.case.twin().is_none();
        let Some(prediction) = defect.expected.as_ref().ok().filter(|_| is_plain) else { return Ok(None) };
        Ok(self.first_that_helps(Remedy::all(&defect.case, prediction))?.map(|remedy| Explanation {
            operator: remedy.operator.clone(),
            term: remedy.old.clone(),
            place: remedy.place.clone(),
            mistake: None,
            remedy: Some(remedy),
        }))
    }

    fn first_that_helps(&mut self, remedies: impl Iterator<Item = Remedy>) -> Result<Option<Remedy>> {
        for remedy in remedies.take(MAX_RUNS) {
            let (case, expected) = (&remedy.case, Ok(&remedy.prediction));
            let may_run = self.ignored_in(case, expected).is_none() && self.reason_to_skip(case, expected)?.is_none();
            if self.is_out_of_time() {
                break;
            } else if may_run && self.is_right_about(case, expected)? {
                return Ok(Some(remedy));
            }
        }
        Ok(None)
    }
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
