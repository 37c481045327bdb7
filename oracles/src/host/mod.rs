//! The machine that checkers run on: its processes, temporary folders, cache and settings files.

pub(crate) mod cache;
pub(crate) mod files;
pub(crate) mod process;
pub(crate) mod scratch;
pub(crate) mod toml_file;
