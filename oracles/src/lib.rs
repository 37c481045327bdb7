//! Runs model checkers on a case, and judges their answers against the interpreter's.

mod apalache;
mod cache;
mod checker;
mod code;
mod command;
mod diagnosis;
mod judge;
mod jvm;
mod modules;
mod options;
mod process;
mod quoted;
mod scratch;
mod tlc;
mod toml_file;
mod trace;
mod witness;

pub use checker::{Build, Capabilities, Checker, Ending, Failure, Report, Search, Stop};
pub use code::{EdgeMap, Location, Raised};
pub use judge::{
    Assessment, Culprit, Disagreement, Expected, FirstDifference, Judgement, Mistake, Symptom, assess, judge, replays,
};
#[doc(hidden)]
pub use {
    apalache::{Apalache, ApalacheSettings},
    cache::{Cache, sha256},
    checker::{Patience, Unreadable},
    command::{CommandChecker, CommandSettings},
    diagnosis::Diagnosis,
    jvm::{ClassPath, Java},
    modules::files_with_library,
    options::{COVERAGE, Dice, ENCODING, LENGTH, Pace, SIMULATE, STOCK, check_options, is_mode, sufficient_length},
    scratch::Scratch,
    tlc::{Tlc, TlcSettings},
    toml_file::{from_toml, line_at, load_toml},
    trace::Trace,
    witness::{Evidence, write_files},
};

/// The end of a message about a missing tool.
const HOW_TO_INSTALL: &str = "run `tlafuzz install` (in a checkout, `scripts/fuzz gbt` does that)";
