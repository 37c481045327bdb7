//! Answers questions about a specification without changing it.

mod level;
mod names;
mod sites;

pub use level::Level;
pub use names::{Entry, ModuleId, Names};
