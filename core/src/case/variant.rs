//! A second specification that means the same as a case's first.

use tlafuzz_interpreter::{Budget, Prediction, Verdict};
use tlafuzz_tla::syntax::Spec;

use super::Case;

#[derive(Clone, Debug)]
pub(crate) struct EquivalentVariant {
    pub(crate) spec: Spec,
    /// In words.
    pub(crate) rewrites: Vec<String>,
    pub(crate) unsound_rule: Option<String>,
}

impl EquivalentVariant {
    /// The header's key for the rewrites.
    pub(crate) const KEY: &str = "rewrites";
    /// The line of a case file after which the twin stands.
    pub(crate) const MARK: &str = "\\* The same, rewritten:\n";
    /// The two runs check each other, so the interpreter soon gives up.
    pub(crate) const BUDGET: Budget = Budget { states: 2_000, steps: 20_000_000, ..Budget::GENERAL };

    /// Says how the interpreter tells the two apart, if it does.
    pub(crate) fn check(&self, original: &Spec, prediction: &Prediction) -> Result<(), String> {
        let difference = match Prediction::of(&self.spec, EquivalentVariant::BUDGET) {
            Ok(found) => difference(original, prediction, &found),
            Err(cause) => cause.is_contradiction().then(|| cause.to_string()),
        };
        difference.map_or(Ok(()), |own| Err(format!("after {}, {own}", self.rewrites.join(", "))))
    }
}

pub(crate) fn difference(original: &Spec, left: &Prediction, right: &Prediction) -> Option<String> {
    // Which state stands for a class depends on the order of the search.
    let is_reduced = original.config.view.is_some() || original.config.symmetry.is_some();
    let summary = |own: &Prediction| (own.verdict(), own.steps_to(Verdict::Counterexample));
    let are_whole = left.is_complete && right.is_complete;
    let has_same_states =
        left.visits.len() == right.visits.len() && left.visits.keys().all(|own| right.visits.contains_key(own));
    (!is_reduced && (summary(left) != summary(right) || (are_whole && !has_same_states)))
        .then(|| format!("the interpreter gives a {right} in the place of a {left}"))
}

impl Case {
    /// The rewrite of it that must get the same answer, if it has one, as a case of its own.
    pub fn variant(&self) -> Option<Case> {
        self.variant.as_ref().map(|variant| self.derive(variant.spec.clone()))
    }

    /// The case without its twin.
    pub fn alone(&self) -> Case {
        Case { variant: None, ..self.clone() }
    }
}
