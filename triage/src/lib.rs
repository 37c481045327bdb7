//! Takes a disagreement to a report: matches known defects, confirms it on the unmodified checker, and shrinks it.
//!
//! A [`Triager`] takes one build of a checker through cases. This crate serves the `tlafuzz` binary and the fuzz
//! targets, and may change in any release.

mod baseline;
mod check;
mod finding;
mod known;
mod localise;
mod outcome;
mod review;
mod search;
#[cfg(test)]
mod testing;
mod triager;

pub use check::Stored;
pub use finding::{Defect, Explanation};
pub use known::{Presence, Signature, StandingCache};
pub use localise::DefectPlace;
pub use outcome::{KnownHit, Outcome, OutcomeKind, RunResult};
pub use search::Hit;
pub use triager::Triager;
