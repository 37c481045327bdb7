//! The reference interpreter: a plain explicit-state reading of a specification. It knows no generator and no checker.
//!
//! It gives a value, or a [`Fault`] that says why it predicts nothing. Where a checker may evaluate more than the
//! language requires, the interpreter evaluates that too, so a correct checker must find any value that it gives.
//!
//! Of this crate, only what `tlafuzz-core` re-exports is kept stable.

#![forbid(unsafe_code)]

mod budget;
mod capability;
mod eval;
mod fault;
mod liveness;
mod modules;
mod operand;
#[cfg(feature = "planted-faults")]
pub mod planted;
mod search;
mod value;

pub use budget::Budget;
pub use capability::{Need, Operator};
pub use eval::observe::Observation;
pub use fault::{Cause, Fault, NoPrediction};
pub use search::{Model, Prediction, Search, Showing, Verdict, ending_in, path_to};
pub use value::{Endless, State, Value, declare_model_values_in, equations, literal};
