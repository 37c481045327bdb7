//! A confirmed mistake, and its name.

use tlafuzz_core::transform::shape;
use tlafuzz_oracles::{Build, sha256};

use super::explain::Explanation;
use crate::search::Hit;

/// Of the operators in an id. A hash stands for the rest.
const MAX_WORDS: usize = 4;

/// A confirmed mistake of one build, on one case.
#[derive(Debug)]
#[non_exhaustive]
pub struct Defect {
    /// The checker.
    pub build: Build,
    /// The case, and what is wrong.
    pub hit: Hit,
    /// What is at fault, if the case is a shrunk one and that was found.
    pub explanation: Option<Explanation>,
}

impl Defect {
    /// Of a hit as it stands.
    pub fn new(build: &Build, hit: Hit) -> Defect {
        Defect { build: build.clone(), hit, explanation: None }
    }

    /// From the checker, the symptom and the operators of the case, which should be a shrunk one.
    pub fn id(&self) -> String {
        let Hit { case, wrong, .. } = &self.hit;
        let mut words = case.rule_violation().map_or_else(|| shape(case), |violation| vec![violation.rule.to_string()]);
        words.retain(|word| Some(word) != wrong.operator().as_ref());
        // Where no term is wrong on its own, the one that an equal term can stand in for leads.
        let leader = self.explanation.as_ref().filter(|explanation| explanation.is_sure());
        words.sort_by_key(|word| Some(word) != leader.map(|explanation| &explanation.operator));
        let rest = words.split_off(words.len().min(MAX_WORDS));
        // Where no term is at fault, only the message tells two errors apart.
        let gist = if wrong.culprit.is_none() { wrong.cause.gist() } else { Vec::new() };
        let hashed = [rest.join(" "), gist.join(" ")].concat();
        words.extend((!hashed.is_empty()).then(|| sha256(hashed).replace(char::is_numeric, "")[..6].to_owned()));
        [wrong.id(&self.build)].into_iter().chain(words).collect::<Vec<_>>().join("-")
    }
}
