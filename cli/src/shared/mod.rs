//! What several commands share.

pub(crate) mod interrupt;
pub(crate) mod options;
