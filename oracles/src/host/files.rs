//! Writes the files of a run or of a witness.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Writes files by their paths within a folder, and makes the folders that they need.
pub fn write_files<T: AsRef<[u8]>>(folder: &Path, files: impl IntoIterator<Item = (String, T)>) -> Result<()> {
    let write = |(name, text): (String, T)| {
        let file = folder.join(name);
        file.parent().map(fs::create_dir_all).transpose().and_then(|_| fs::write(&file, text))
    };
    files.into_iter().try_for_each(write).with_context(|| format!("cannot write to {}", folder.display()))
}
