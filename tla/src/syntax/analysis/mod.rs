//! Answers questions about a specification without changing it.

mod level;
mod level_rules;
mod names;
mod sites;

pub use level::Level;
pub use names::{Entry, ModuleId, Names};
