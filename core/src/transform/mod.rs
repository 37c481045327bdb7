//! Makes one case from another: equal, smaller, mutated, or with every term defined.

pub(crate) mod define;
pub(crate) mod guard;
pub(crate) mod mutate;
mod probe;
pub(crate) mod reduce;
mod replay;
pub(crate) mod rewrite;
pub(crate) mod variant;
mod workaround;

pub use probe::Probe;
pub use reduce::{Reduced, Reductions, checked_parts, shape, slice};
pub use replay::{confined, replay_module};
pub use rewrite::Rule;
pub use workaround::WorkaroundCandidate;
