//! The run options of a case: which there are, and which an input gets.

mod dice;
pub(crate) mod keys;
mod modes;

pub(crate) use dice::LASSO_SLACK;
pub use dice::{Dice, Pace, sufficient_length};
pub use keys::{
    COVERAGE, ENCODING, FINGERPRINTS, Fingerprints, GENERATE, LENGTH, QUEUE, Queue, SIMULATE, STOCK, check_option,
    check_options, is_mode, is_run_option,
};
