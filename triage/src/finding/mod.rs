//! Makes a report of a confirmed hit: a small case, an explanation, a witness and a draft signature.

mod defect;
mod draft;
mod explain;
mod report;
mod shrink;
mod witness;

pub use defect::Defect;
pub(crate) use draft::{draft, draft_for_hit};
pub use explain::Explanation;
pub(crate) use explain::explain;
pub(crate) use shrink::Shrinker;
pub(crate) use witness::write_witness;
