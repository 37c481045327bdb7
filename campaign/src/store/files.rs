//! File helpers: atomic writes, sorted listings, and CBOR that states the version of its format.

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Whether a file must outlast a power cut, at the price of waiting for the disk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    Synced,
    Unsynced,
}

/// Writes a file, and the folders above it, so that no reader ever sees part of it.
pub fn write_atomically(file: &Path, contents: &[u8]) -> Result<()> {
    if file.exists() && !file.is_file() {
        // A device such as /dev/stdout must not be replaced.
        return fs::write(file, contents).map_err(|error| cannot_write(file, error));
    }
    write_through(folder_of(file), file, contents, Durability::Synced)
}

/// Writes a temporary file in `staging`, which must be on the same file system, and renames it to `file`.
pub(super) fn write_through(staging: &Path, file: &Path, contents: &[u8], durability: Durability) -> Result<()> {
    let attempt = || -> io::Result<()> {
        [staging, folder_of(file)].into_iter().try_for_each(fs::create_dir_all)?;
        let mut staged =
            tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(staging)?;
        staged.as_file_mut().write_all(contents)?;
        if durability == Durability::Synced {
            staged.as_file().sync_data()?;
        }
        Ok(staged.persist(file).map(drop)?)
    };
    attempt().map_err(|error| cannot_write(file, error))
}

pub(crate) fn cannot_write(file: &Path, error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => anyhow::anyhow!(
            "cannot write {}: the disk is full. What was stored is intact: make room, and run again",
            file.display()
        ),
        _ => anyhow::Error::from(error).context(format!("cannot write {}", file.display())),
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The sorted paths in a folder, without hidden ones. Empty if there is no such folder.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut names: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.file_name()).collect();
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort_unstable();
    names.into_iter().map(|name| folder.join(name)).collect()
}

/// Returns what was read, or warns that it is skipped.
pub fn or_skip<T>(read: Result<T, impl Display>) -> Option<T> {
    read.inspect_err(|cause| eprintln!("tlafuzz: skipping {cause:#}")).ok()
}

pub(crate) fn encode_cbor(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Ok(ciborium::into_writer(value, &mut bytes).map(|()| bytes)?)
}

/// Decodes a CBOR map with a `format` key. The error tells a format after `newest` from a damaged file.
pub(crate) fn decode_cbor<T: DeserializeOwned>(bytes: &[u8], newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let Version { format } = ciborium::from_reader(bytes).ok().context("it is damaged, or no file of a campaign")?;
    ensure!(format <= newest, "it has format {format}, and this release reads up to {newest}: upgrade tlafuzz");
    ciborium::from_reader(bytes).ok().context("it is damaged")
}

/// Reads and decodes a file. Any error names the file.
pub(crate) fn load<T>(file: &Path, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    fs::read(file)
        .map_err(anyhow::Error::from)
        .and_then(|bytes| decode(&bytes))
        .with_context(|| file.display().to_string())
}

/// Seconds since 1970.
pub(crate) fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}
