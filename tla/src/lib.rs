//! The TLA+ language: one syntax tree, its parser and printer, and type inference. It knows nothing of fuzzing.
//!
//! This crate serves the others of tlafuzz, and may change in any release.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "most items are named after the TLA+ construct that they stand for")]

mod encoding;
pub mod parse;
pub mod print;
pub mod syntax;
pub mod types;

pub use encoding::text_of;
