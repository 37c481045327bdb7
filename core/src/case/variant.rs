//! A second specification that means the same as a case's first.

use tlafuzz_interpreter::{Budget, Prediction, Verdict};
use tlafuzz_tla::syntax::Spec;

use super::Case;

#[derive(Clone, Debug)]
pub(crate) struct EquivalentVariant {
    pub(crate) spec: Spec,
    /// The rewrites that made it from the original, in words.
    pub(crate) rewrites: Vec<String>,
    pub(crate) unsound_rule: Option<String>,
}

impl EquivalentVariant {
    /// A small budget: a checker's runs on the two specifications can be compared even without a prediction.
    pub(crate) const BUDGET: Budget = Budget { states: 2_000, steps: 20_000_000, ..Budget::GENERAL };

    /// Fails, and says how, if the interpreter tells the variant from the original.
    pub(crate) fn check(&self, original: &Spec, prediction: &Prediction) -> Result<(), String> {
        let difference = match Prediction::of(&self.spec, EquivalentVariant::BUDGET) {
            Ok(found) => difference(original, prediction, &found),
            Err(cause) => cause.is_contradiction().then(|| cause.to_string()),
        };
        difference.map_or(Ok(()), |how| Err(format!("after {}, {how}", self.rewrites.join(", "))))
    }
}

/// How the predictions for a specification (`left`) and for its variant (`right`) differ, if they do.
pub(crate) fn difference(original: &Spec, left: &Prediction, right: &Prediction) -> Option<String> {
    // Which state stands for a class depends on the order of the search.
    let is_reduced = original.config.is_reduced();
    let summary = |found: &Prediction| (found.verdict(), found.steps_to(Verdict::Counterexample));
    let are_whole = left.is_complete && right.is_complete;
    let has_same_states =
        left.visits.len() == right.visits.len() && left.visits.keys().all(|state| right.visits.contains_key(state));
    (!is_reduced && (summary(left) != summary(right) || (are_whole && !has_same_states)))
        .then(|| format!("the interpreter gives a {right} in the place of a {left}"))
}

impl Case {
    /// The equivalent variant as a case of its own, if there is one. It must get the same answer.
    pub fn variant(&self) -> Option<Case> {
        self.variant.as_ref().map(|variant| self.derive(variant.spec.clone()))
    }

    /// The case without its equivalent variant.
    pub fn without_variant(&self) -> Case {
        Case { variant: None, ..self.clone() }
    }
}
