//! Cases that show where a checker goes wrong: single terms, replayed behaviours and workaround candidates.

pub(super) mod probe;
pub(super) mod replay;
pub(super) mod workaround;
