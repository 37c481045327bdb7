//! Runs a checker on one case, and decides the outcome.

mod confirm;
mod conform;
mod limits;
mod repeats;
mod run;
mod stops;
mod variants;
mod written;

pub(crate) use conform::conform;
pub(crate) use repeats::Repeats;
pub use run::Stored;
pub(crate) use run::{CUT_SHORT, Check, Watcher};
