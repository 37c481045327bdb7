//! The entries of runs that looked wrong and are neither confirmed nor cleared. One is written before such a run is
//! looked into, so that it outlasts a process that is stopped meanwhile.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{Care, cannot_write};
use super::layout::UNVERIFIED;
use super::{entry_file, load_all};
use crate::{Campaign, Entry};

impl Campaign {
    /// The entries that are still unverified.
    pub fn unverified(&self) -> impl Iterator<Item = (PathBuf, Entry)> + use<> {
        load_all(vec![self.directory.join(UNVERIFIED)])
    }

    /// Stores an entry that will mostly be cleared within a second. `None` if its case is there already.
    pub(crate) fn note_unverified(&self, entry: &Entry) -> Result<Option<PathBuf>> {
        let file = entry_file(&self.directory.join(UNVERIFIED), &entry.input);
        (!file.exists()).then(|| self.write(&file, &entry.to_bytes()?, Care::Quick).map(|()| file)).transpose()
    }
}

/// Removes an entry that has been confirmed or cleared, with its case file and the checker's output.
pub(crate) fn settle(entry: &Path) -> Result<()> {
    for file in ["cbor", "tla", "txt"].map(|extension| entry.with_extension(extension)) {
        match fs::remove_file(&file) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(cannot_write(&file, error)),
            _ => {}
        }
    }
    Ok(())
}
