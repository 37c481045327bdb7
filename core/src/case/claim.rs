//! The oracle that checks the interpreter.

use std::fmt;

use tlafuzz_interpreter::Prediction;

/// What a technique knows of its case without the interpreter, so that each checks the other.
pub(crate) trait Claim: fmt::Debug + Send + Sync {
    /// The claim as keys and values, for a case file's header.
    fn fields(&self) -> Vec<(&'static str, String)>;

    /// Says how the interpreter's prediction contradicts the claim, if it does.
    fn check(&self, prediction: &Prediction) -> Result<(), String>;

    /// See [`Case::unsound_rule`](super::Case::unsound_rule).
    fn unsound_rule(&self) -> Option<&str> {
        None
    }

    /// How many of the last variables are control variables. The first of those holds the current node of the graph.
    fn control_variables(&self) -> usize {
        0
    }

    /// Whether the case was made small on purpose, for slow checkers.
    fn is_light(&self) -> bool {
        false
    }

    /// How many expressions the case holds if it is a batch, and otherwise 0.
    fn expressions(&self) -> usize {
        0
    }
}
