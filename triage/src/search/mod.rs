//! Asks one build about cases near a wrong one, to find the term at fault or a smaller case. Knows no signature.

mod hit;
pub(crate) mod locate;
pub(crate) mod narrow;
mod reducer;
mod runner;

pub use hit::Hit;
pub(crate) use hit::is_right;
pub(crate) use reducer::Reducer;
pub(crate) use runner::{HasRunner, MORE_PATIENCE, Runner};
