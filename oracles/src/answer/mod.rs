//! What a checker says, in terms that are the same for every checker.

pub(crate) mod build;
pub(crate) mod code;
pub(crate) mod diagnosis;
pub(crate) mod feature;
pub(crate) mod output;
pub(crate) mod report;

use tlafuzz_core::{NoPrediction, Prediction};

/// The answer that a checker should give, or why the interpreter has none.
pub type Expected<'e> = Result<&'e Prediction, &'e NoPrediction>;
