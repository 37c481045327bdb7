//! The reference interpreter: a plain explicit-state reading of `Init` and `Next`.
//!
//! It gives a value, or a [`Fault`] that says why it predicts nothing. Where a checker may evaluate
//! more than the language requires, it evaluates that too, so a value is one that a checker has no
//! excuse to miss.

mod action;
mod assignments;
mod binders;
mod budget;
mod description;
mod env;
mod eval;
mod fault;
mod formulas;
mod functions;
mod library;
mod machine;
mod membership;
mod memory;
mod model;
mod observe;
mod overrides;
#[cfg(test)]
pub(crate) mod planted;
mod properties;
mod search;
mod shortest;
mod symmetry;
mod unfolded;

pub(crate) use budget::Budget;
pub(crate) use fault::{Cause, Fault};
pub use model::Model;
pub use properties::Showing;
pub(crate) use search::Search;
pub use shortest::{ending_in, path_to};
