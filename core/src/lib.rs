//! Turns any bytes into a TLA+ module, and works out what a model checker must say of it.
//!
//! The crate is pure and deterministic: it uses no files, processes or clock, and knows no checker.
//!
//! ```
//! use tlafuzz_core::{Settings, Technique};
//!
//! let (case, prediction) = Technique::GBT.decode(b"any bytes", &Settings::default());
//! assert!(case.to_string().contains("---- MODULE FuzzInput ----"));
//! assert_eq!(case.check_claim(&prediction.unwrap()), Ok(()));
//! ```

#![forbid(unsafe_code)]

mod breach;
mod case;
mod features;
mod generate;
mod interpret;
mod mend;
mod mutate;
mod need;
mod pin;
mod prediction;
mod print;
mod probe;
mod read;
mod reduce;
mod remedy;
mod rewrite;
mod safe;
mod settings;
mod syntax;
mod technique;
mod temporal;
mod twin;
mod types;
mod value;
mod written;

pub use case::Case;
pub use interpret::Model;
pub use need::{Need, Operator};
pub use prediction::{NoPrediction, Prediction, Verdict};
pub use read::{Beside, ReadError};
pub use rewrite::Rules;
pub use settings::{CaseKind, Settings};
pub use technique::Technique;
pub use value::{State, Value};

/// What the other crates of tlafuzz need to work on a finding. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::breach::{BROKEN_RULE, Breach, Law};
    pub use crate::features::{OPERATOR_PAIRS, OperatorCounts, data_measures, operator_pairs};
    pub use crate::interpret::{Showing, ending_in, path_to};
    pub use crate::mend::{Changed, Draft, Effect, Fate, Mutant, Repair, RepairSearch, mutants};
    pub use crate::pin::{confined, pinned};
    pub use crate::probe::Probe;
    pub use crate::read::is_term;
    pub use crate::reduce::{Reduced, Reductions, checked_parts, shape, slice};
    pub use crate::remedy::Remedy;
    pub use crate::rewrite::Rule;
    pub use crate::syntax::Inlining;
    pub use crate::types::open_type;
}
