//! Explores all reachable states of a model, and predicts the verdict on them.

mod assignments;
mod breadth_first;
mod formulas;
mod model;
mod prediction;
mod properties;
mod quotient;
mod shortest;
mod symmetry;

pub use breadth_first::Search;
pub use model::Model;
pub use prediction::{Prediction, Verdict};
pub use properties::Showing;
pub use shortest::{ending_in, path_to};
