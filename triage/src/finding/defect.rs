//! A confirmed defect, and how its id is made.

use tlafuzz_core::transform::shape;
use tlafuzz_oracles::{Build, is_mode, sha256};

use super::explain::Explanation;
use crate::DefectPlace;
use crate::search::Hit;

/// The most operators in an id. A hash stands for the rest.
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
    /// Where to look in the checker. It is empty until the defect is localised.
    pub place: DefectPlace,
    /// Whether the baseline is free of the defect. `None` if no baseline has been asked.
    pub is_regression: Option<bool>,
}

impl Defect {
    /// The defect of a hit that has not been shrunk, explained or localised.
    pub fn new(build: &Build, hit: Hit) -> Defect {
        Defect { build: build.clone(), hit, explanation: None, place: DefectPlace::default(), is_regression: None }
    }

    /// A name made of the checker, the symptom and the operators of the case, which should be a shrunk one.
    pub fn id(&self) -> String {
        let Hit { case, wrong, .. } = &self.hit;
        if let Some(output) = wrong.output_words() {
            let modes = case
                .options()
                .keys()
                .filter(|key| is_mode(key))
                .filter_map(|key| key.split('.').nth(1))
                .map(String::from);
            return wrong.named(&self.build, [output].into_iter().chain(modes));
        }
        let mut words = case.rule_violation().map_or_else(|| shape(case), |violation| vec![violation.rule.to_string()]);
        words.retain(|word| Some(word) != wrong.operator().as_ref());
        // If no term is wrong on its own, the operator that the explanation replaces comes first.
        words.sort_by_key(|word| Some(word) != self.explanation.as_ref().map(|explanation| &explanation.operator));
        let rest = words.split_off(words.len().min(MAX_WORDS));
        // Where no term is at fault, only the message tells two errors apart.
        let gist = if wrong.culprit.is_none() { wrong.cause.gist() } else { Vec::new() };
        let hashed = [rest.join(" "), gist.join(" ")].concat();
        words.extend((!hashed.is_empty()).then(|| sha256(hashed).replace(char::is_numeric, "")[..6].to_owned()));
        wrong.named(&self.build, wrong.operator().into_iter().chain(words))
    }
}
