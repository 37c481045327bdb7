//! Runs model checkers on a case, and judges their answers against the interpreter's.

mod apalache;
mod cache;
mod checker;
mod command;
mod diagnosis;
mod examine;
mod judge;
mod jvm;
mod modules;
mod options;
mod process;
mod quoted;
mod scratch;
mod signature;
mod tlc;
mod toml_file;
mod trace;
mod witness;

pub use checker::{Build, Capabilities, Checker, Ending, Failure, Report, Search, Stop};
pub use judge::{Disagreement, Expected, Judgement, Symptom, judge};
#[doc(hidden)]
pub use {
    apalache::{Apalache, ApalacheSettings},
    cache::{Cache, sha256},
    checker::{Patience, Unreadable},
    command::{CommandChecker, CommandSettings},
    diagnosis::Diagnosis,
    examine::{Defect, Examiner, Explanation, Outcome, OutcomeKind, Stored, Trial, conform},
    jvm::{ClassPath, Java},
    options::{Dice, ENCODING, LENGTH, Pace, check_options},
    scratch::Scratch,
    signature::Signature,
    tlc::{Tlc, TlcSettings},
    toml_file::{from_toml, load_toml},
    trace::Trace,
    witness::Evidence,
};

/// The end of a message about a missing tool.
const HOW_TO_INSTALL: &str = "run `tlafuzz install` (in a checkout, `scripts/fuzz gbt` does that)";
