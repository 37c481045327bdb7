//! Makes one case from another: equal, smaller, mutated, or with every term defined.

pub(crate) mod define;
mod diagnose;
pub(crate) mod guard;
pub(crate) mod mutate;
pub(crate) mod reduce;
pub(crate) mod rewrite;
pub(crate) mod variant;

pub use diagnose::probe::Probe;
pub use diagnose::replay::{confined, replay_module};
pub use diagnose::workaround::WorkaroundCandidate;
pub use reduce::{Reduced, Reductions, checked_parts, shape, slice, slice_item};
pub use rewrite::Rule;
