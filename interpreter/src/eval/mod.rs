//! Evaluates terms and actions in one pair of states.

pub(crate) mod action;
mod binders;
mod description;
pub(crate) mod env;
mod expression;
mod functions;
pub(crate) mod machine;
mod membership;
pub(crate) mod memory;
pub(crate) mod observe;
mod overrides;
mod unfolded;

pub use observe::Observation;
