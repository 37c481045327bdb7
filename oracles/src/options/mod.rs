//! The run options of a case: which there are, and which an input gets.

mod dice;
mod equivalent;
mod errors;
pub(crate) mod keys;
mod modes;

pub(crate) use dice::LASSO_SLACK;
pub use dice::{Dice, Pace, sufficient_length};
pub use keys::{
    APALACHE_MODE, ApalacheMode, COVERAGE, DUMP_TRACE, ENCODING, FINGERPRINTS, Fingerprints, GENERATE, LENGTH,
    POSTCONDITION, QUEUE, Queue, SCHEDULE, SIMULATE, STOCK, TraceFormat, WORKERS, check_option, check_options, is_mode,
    is_run_option, is_stock_option, waits_for_checkpoint,
};
