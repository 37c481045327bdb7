//! The feedback loop: what counts as new coverage, and how the next input is made from the corpus.

pub(crate) mod counters;
pub(crate) mod coverage;
mod factors;
mod heir;
pub(crate) mod mutator;
pub(crate) mod pairwise;
pub(crate) mod parents;
mod payoff;
pub(crate) mod recent;
pub(crate) mod redraw;
pub(crate) mod rotation;
