//! A fuzzing campaign: its configuration, its stored results, and the libFuzzer harness.
//!
//! A fuzz target is one use of [`fuzz_technique!`]. The rest serves the `tlafuzz` binary, and may change in any
//! release.

mod campaign;
mod change;
mod checkers;
mod config;
mod feedback;
pub mod harness;
mod health;
mod install;
mod library;
mod session;
mod store;
mod tally;

pub use campaign::{Campaign, How};
pub use change::Change;
pub use health::{Probed, probe, self_test};
pub use install::Installable;
pub use session::{Finding, check_all};
pub use store::entry::{Answer, Entry, Expectation};
pub use store::files::{or_skip, write_atomically};
pub use store::findings;
pub use store::input::{Input, load_marked_module, load_trace};
pub use store::survey::{BuildSurvey, ClassCoverage, Survey};
pub use tally::{CheckerTally, Outcomes, Tally};
pub use tlafuzz_core::Technique;
