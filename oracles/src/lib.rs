//! Runs model checkers on a case, and judges their answers against the interpreter's.
//!
//! To test a checker of your own, implement [`Checker`]. That trait, the types that it names and [`judge`] are kept
//! stable. The other items serve the crates above this one, and may change in any release.

mod answer;
mod checker;
mod host;
mod job;
mod judge;
mod jvm;
mod library;
mod options;
mod quoted;
mod trace;
mod witness;

pub use answer::Expected;
pub use answer::build::{Build, Capabilities, Patience};
pub use answer::code::{EdgeMap, Location, Raised};
pub use answer::diagnosis::Diagnosis;
pub use answer::feature::Feature;
pub use answer::output::{NamedStep, Output, Statement};
pub use answer::report::{Ending, Failure, Report, Search, Stop, Unreadable};
pub use checker::Checker;
pub use checker::apalache::{Apalache, ApalacheSettings};
pub use checker::command::{CommandChecker, CommandSettings};
pub use checker::tlc::{Tlc, TlcSettings};
pub use host::cache::{Cache, sha256};
pub use host::files::write_files;
pub use host::scratch::Scratch;
pub use host::toml_file::{from_toml, line_at, load_toml};
pub use job::files_with_library;
pub use judge::{
    Assessment, Culprit, Disagreement, FirstDifference, Judgement, Mistake, Symptom, assess, judge, replays,
};
pub use jvm::{ClassPath, Java};
pub use library::library_sources;
pub use options::{
    APALACHE_MODE, ApalacheMode, COVERAGE, DUMP_TRACE, Dice, ENCODING, FINGERPRINTS, Fingerprints, GENERATE, LENGTH,
    POSTCONDITION, Pace, QUEUE, Queue, SCHEDULE, SIMULATE, STOCK, TraceFormat, WORKERS, check_option, check_options,
    is_mode, is_run_option, is_stock_option, sufficient_length, waits_for_checkpoint,
};
pub use trace::Trace;
pub use witness::Evidence;

/// The end of a message about a missing tool.
const HOW_TO_INSTALL: &str = "run `tlafuzz install` (in a checkout, `scripts/fuzz gbt` does that)";
