//! A known defect of a checker: where it shows, how to step round it, and a case that has it.

mod file;

use std::fmt;

use tlafuzz_core::internal::{BROKEN_RULE, Rule};
use tlafuzz_core::{Case, Need, Prediction, Verdict};

use crate::options::is_mode;
use crate::{Expected, Symptom};

const SHIPPED: &str = include_str!("../../signatures/all-defects.toml");

/// One entry of a signature file. It displays as that entry.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(crate) id: String,
    pub(crate) checker: String,
    pub(crate) description: String,
    pub(crate) link: Option<String>,
    /// `None` for a hang whose cases are skipped.
    pub(crate) symptom: Option<Symptom>,
    /// A part of the checker's error message.
    pub(crate) message: Option<String>,
    /// What a case must need as well, which tells values apart where a pattern cannot.
    pub(crate) need: Option<Need>,
    /// What must be predicted for a case, which tells a bad trace from a false one where the checker shows neither.
    /// The inner `None` is for a case without a prediction, of which an error may be the right answer.
    pub(crate) verdict: Option<Option<Verdict>>,
    /// Whether the first difference must lie in sets alone.
    pub(crate) in_sets: bool,
    /// At least one. All have a rewrite, or none has.
    pub(crate) rules: Vec<Rule>,
    pub(crate) reproducer: Case,
}

impl Signature {
    /// Those that come with tlafuzz.
    pub fn shipped() -> Vec<Signature> {
        Signature::parse(SHIPPED).expect("a test reads the shipped signatures")
    }

    /// Reads a signature file. An error names the line.
    pub fn parse(text: &str) -> Result<Vec<Signature>, String> {
        file::parse(text)
    }

    /// Its name, which is safe as a file's.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name of the checker that it is for.
    pub fn checker(&self) -> &str {
        &self.checker
    }

    pub(crate) fn has_rewrite(&self) -> bool {
        self.rules[0].has_rewrite()
    }

    /// Whether the checker's message is all that tells the defect.
    pub(crate) fn is_by_message(&self) -> bool {
        self.message.is_some() && self.rules.iter().all(Rule::matches_anything)
    }

    pub(crate) fn occurs_in(&self, case: &Case, expected: Expected<'_>) -> bool {
        // A defect of one mode or encoding excuses nothing in another.
        let mut modes = self.reproducer.options().iter().filter(|(key, _)| is_mode(key));
        // A message tells the rules apart better than the one that the reproducer happens to break.
        let is_any = |key: &str| key == BROKEN_RULE && self.message.is_some();
        // Apalache's `arrays` encodes functions as `funArrays` does.
        let is_like = |own: &str, value: &str| own == value || (own, value) == ("arrays", "funArrays");
        modes.all(|(key, value)| case.options().get(key).is_some_and(|own| is_like(own, value) || is_any(key)))
            && self.need.is_none_or(|need| case.needs(need, expected.ok()))
            && self.verdict.is_none_or(|verdict| expected.ok().map(Prediction::verdict) == verdict)
            && self.rules.iter().any(|rule| rule.occurs_in(case))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&file::write(self).map_err(|_| fmt::Error)?)
    }
}
