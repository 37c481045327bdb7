//! Mutation of a person's specification: to repair it, and to test how strong its properties are.

mod checks;
mod marked;
mod mutants;
mod patch;
mod search;

pub use marked::MarkedModule;
pub use mutants::{Fate, Mutant, mutants};
pub use patch::Changed;
pub use search::{Effect, Repair, RepairSearch};
