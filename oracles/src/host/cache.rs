//! The folder that holds installed checkers and what is derived from them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::Scratch;

/// The SHA-256 of some bytes, in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A file or folder that is shipped with this program, if it is there.
pub(crate) fn beside_binary(name: &str) -> Option<PathBuf> {
    Some(env::current_exe().ok()?.with_file_name(name)).filter(|path| path.exists())
}

/// The cache folder: `TLAFUZZ_CACHE`, else `tlafuzz-cache` beside the binary, else `tlafuzz` in the user's cache
/// directory. Several processes may share it.
#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    /// The cache that the environment names.
    pub fn from_env() -> Result<Cache> {
        let chosen = env::var_os("TLAFUZZ_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root =
            chosen.or_else(|| beside_binary("tlafuzz-cache")).or_else(|| Some(dirs::cache_dir()?.join("tlafuzz")));
        Ok(Cache(std::path::absolute(root.context("there is no cache directory: set TLAFUZZ_CACHE")?)?))
    }

    /// The cache in a folder, whose path must be absolute.
    pub fn at(folder: PathBuf) -> Cache {
        Cache(folder)
    }

    /// Where an entry is, or would be.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Whether a path lies in the cache.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.0)
    }

    /// The folder of an entry. If it is missing, `make` fills a new one, which appears whole or not at all.
    pub fn entry(&self, name: &str, make: impl FnOnce(&Scratch, &Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.path(name);
        if !entry.exists() {
            let scratch = self.scratch()?;
            let staged = scratch.folder("entry")?;
            make(&scratch, &staged)?;
            // Another process may have been first, with an entry just as good.
            fs::rename(&staged, &entry).or_else(|error| if entry.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(entry)
    }

    /// Writes or replaces a file of the cache in one step.
    pub fn store(&self, file: &Path, contents: &[u8]) -> Result<()> {
        let scratch = self.scratch()?;
        let staged = scratch.path().join("file");
        fs::write(&staged, contents)?;
        file.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::rename(staged, file)?)
    }

    /// A staging folder. It is inside the cache, since a rename cannot cross file systems.
    fn scratch(&self) -> Result<Scratch> {
        let scratch = fs::create_dir_all(&self.0).map_err(anyhow::Error::from).and_then(|()| Scratch::within(&self.0));
        scratch.with_context(|| {
            format!("cannot write to the cache {}: set TLAFUZZ_CACHE to another folder", self.0.display())
        })
    }
}
