//! A fuzzing campaign: its configuration, its stored results, and the libFuzzer harness.
//!
//! A fuzz target is one use of [`fuzz_technique!`]. The rest serves the `tlafuzz` binary, and may change in any release.

mod campaign;
mod checkers;
mod config;
mod entry;
pub mod findings;
pub mod harness;
mod health;
mod how;
mod input;
mod journal;
mod rules;
mod session;
mod store;
mod survey;
mod tally;
mod versioned;

pub use campaign::Campaign;
pub use entry::{Answer, Entry, Expectation};
pub use health::{Probed, probe, self_test};
pub use how::How;
pub use input::{Input, load_marked_module, load_trace};
pub use session::{Finding, check_all};
pub use store::files::{or_skip, write as write_whole};
pub use survey::{BuildSurvey, ClassCoverage, Survey};
pub use tally::{CheckerTally, Outcomes, Tally};
pub use tlafuzz_core::Technique;
