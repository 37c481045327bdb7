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

mod case;
mod case_file;
mod generate;
mod library;
pub mod measure;
pub mod repair;
mod rules;
pub mod samples;
mod settings;
mod technique;
pub mod transform;
mod typed_ir;

pub use case::{BROKEN_RULE, Case, LanguageRule, OptionKey, Options, RuleViolation, Switch};
pub use generate::Dialect;
pub use library::{Library, LibrarySources, OperatorAccount, law_modules};
pub use rules::Rules;
pub use settings::{CaseKind, Settings};
pub use technique::{Contexts, Technique};
pub use tlafuzz_interpreter::{Model, Need, NoPrediction, Operator, Prediction, State, Value, Verdict};
pub use tlafuzz_tla::parse::{Beside, Files, ReadError};
