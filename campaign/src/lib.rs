//! A fuzzing campaign: its configuration, its stored results, and the libFuzzer harness.
//!
//! A fuzz target is one use of [`fuzz_technique!`]. The hidden rest serves the `tlafuzz` binary, and may change in any release.

mod campaign;
mod checkers;
mod config;
mod entry;
#[doc(hidden)]
pub mod findings;
#[doc(hidden)]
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

pub use tlafuzz_core::Technique;
#[doc(hidden)]
pub use {
    campaign::Campaign,
    entry::{Answer, Entry, Expectation},
    health::{Probed, probe, self_test},
    how::How,
    input::{Input, load_draft, load_trace},
    session::{Finding, examine},
    store::files::{or_skip, write as write_whole},
    survey::{BuildSurvey, ClassCoverage, Survey},
    tally::{CheckerTally, Outcomes, Tally},
};
