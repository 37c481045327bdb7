//! Temporal logic over a finite graph of steps. It knows atoms only by their numbers.

mod decide;
mod formula;
mod graph;
mod naive;

pub(crate) use decide::{TooLarge, find_behaviour};
pub(crate) use formula::{Fairness, Formula};
pub(crate) use graph::{Graph, Lasso, Letter, Step};
pub(crate) use naive::{holds_on, short_lassos};
