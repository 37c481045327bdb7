//! What a campaign keeps on disk. This file puts each entry in its folder, and reads entries back.

pub(crate) mod entry;
pub(crate) mod files;
pub mod findings;
pub(crate) mod input;
pub(crate) mod journal;
pub(crate) mod layout;
pub(crate) mod survey;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use entry::is_entry;
use files::{Durability, cannot_write, files_in, write_through};
use layout::{
    AGGREGATOR_FAIL, FLAKY, KNOWN, PARSER_CRASH, PARSER_FAIL, QUALITY_FAIL, QUALITY_PASS, UNVERIFIED, WORK,
    crash_folder,
};
use tempfile::TempDir;
use tlafuzz_oracles::{Build, Ending, Failure, Symptom, sha256};
use tlafuzz_triage::{Outcome, RunResult};

use crate::{Campaign, Entry, or_skip};

/// The hits kept for each known defect, or set of defects: enough to notice if one in fifty is matched wrongly.
const MAX_SAMPLES: usize = 200;

/// The folder for a checker's result, and the extension of the file that gets its output.
fn destination(build: &Build, result: &RunResult) -> (String, &'static str) {
    match (&result.outcome, &result.report.ending) {
        (Outcome::Known(_) | Outcome::Skipped(_), _) => {
            (format!("{KNOWN}/{}", folder_of_known(result.outcome.known_ids())), "txt")
        }
        (Outcome::Flaky(_), _) => (FLAKY.into(), "txt"),
        (Outcome::Unverified(..), _) => (UNVERIFIED.into(), "txt"),
        _ if result.report.has_parser_crashed() => (PARSER_CRASH.into(), "stacktrace"),
        (Outcome::Disagree(wrong), Ending::Failed(Failure::FrontEnd, _)) if wrong.symptom() == Symptom::Refusal => {
            (PARSER_FAIL.into(), "txt")
        }
        (_, Ending::Failed(Failure::Crash, _) | Ending::Stopped(_))
        | (Outcome::Inconclusive(_) | Outcome::Limit(_), _) => (crash_folder(&build.name), "stacktrace"),
        _ => (AGGREGATOR_FAIL.into(), "txt"),
    }
}

/// Joins as many signature ids as a folder's name has room for.
fn folder_of_known(ids: &[String]) -> String {
    const MAX_NAME: usize = 240;
    let names = (1..=ids.len()).map(|count| ids[..count].join("+"));
    names.take_while(|name| name.len() <= MAX_NAME).last().unwrap_or_default()
}

impl Campaign {
    /// Stores an entry with its case file and the checker's output. Returns the entry's path.
    pub(crate) fn keep(&self, entry: &Entry, build: &Build, result: &RunResult) -> Result<PathBuf> {
        let (folder, extension) = destination(build, result);
        let (is_sampled, folder) = (folder.starts_with(KNOWN), self.directory.join(folder));
        let mut entry = entry.clone();
        loop {
            let file = entry_file(&folder, &entry.input);
            if !file.exists() {
                if !is_sampled || entries_in(&folder).count() < MAX_SAMPLES {
                    let stack = result.report.origin().map(|origin| format!("{origin}\n\n")).unwrap_or_default();
                    let account = format!("{build} {}\n\n{stack}{}", result.outcome, result.report.output);
                    self.write(&file.with_extension(extension), account.as_bytes(), Durability::Synced)?;
                    self.write(&file.with_extension("tla"), entry.case.as_bytes(), Durability::Synced)?;
                    self.write(&file, &entry.to_bytes()?, Durability::Synced)?;
                }
                return Ok(file);
            } else if Entry::load(&file).is_ok_and(|old| old.case == entry.case) {
                return Ok(file);
            }
            // The name is taken by a damaged entry, or by another case of the same bytes. A case file is an input too.
            let is_text = entry.input.starts_with(entry.case.as_bytes());
            let input = if is_text { [&entry.input[..], b"\n"].concat() } else { entry.case.clone().into_bytes() };
            entry = entry.with_input(input);
        }
    }

    /// Stores an entry about which no checker is wrong. It replaces the input's earlier entry, unless that is damaged.
    pub(crate) fn keep_agreeing(&self, mut entry: Entry, adds_coverage: bool) -> Result<()> {
        let file =
            entry_file(&self.directory.join(if adds_coverage { QUALITY_PASS } else { QUALITY_FAIL }), &entry.input);
        if file.exists() {
            let Some(old) = or_skip(Entry::load(&file)) else { return Ok(()) };
            entry.made = old.made;
        }
        self.write(&file, &entry.to_bytes()?, Durability::Unsynced)
    }

    /// The entries of runs that looked wrong, and are neither confirmed nor cleared.
    pub fn unverified(&self) -> impl Iterator<Item = (PathBuf, Entry)> + use<> {
        load_all(vec![self.directory.join(UNVERIFIED)])
    }

    /// Stores the entry of a run that looks wrong before its triage, so that it outlasts a process that is stopped
    /// meanwhile. Most are removed within a second. `None` if the entry exists already.
    pub(crate) fn note_unverified(&self, entry: &Entry) -> Result<Option<PathBuf>> {
        let file = entry_file(&self.directory.join(UNVERIFIED), &entry.input);
        (!file.exists()).then(|| self.write(&file, &entry.to_bytes()?, Durability::Unsynced).map(|()| file)).transpose()
    }

    /// The entry that says what coverage an input added.
    pub(crate) fn covering_entry(&self, input: &[u8]) -> Option<Entry> {
        Entry::load(&entry_file(&self.directory.join(QUALITY_PASS), input)).ok()
    }

    pub(crate) fn write(&self, file: &Path, contents: &[u8], durability: Durability) -> Result<()> {
        write_through(&self.directory.join(WORK), file, contents, durability)
    }

    /// A folder in which to make something that is then moved into the campaign.
    pub fn staging_folder(&self) -> Result<TempDir> {
        let work = self.directory.join(WORK);
        fs::create_dir_all(&work).and_then(|()| tempfile::tempdir_in(&work)).map_err(|error| cannot_write(&work, error))
    }

    /// The path of an entry of this input, in any folder.
    pub fn entry_of(&self, input: &[u8]) -> Option<PathBuf> {
        self.leaf_folders().iter().map(|folder| entry_file(folder, input)).find(|file| file.is_file())
    }

    /// Loads every entry lazily. A damaged entry is skipped with a warning.
    pub fn entries(&self) -> impl Iterator<Item = (PathBuf, Entry)> {
        load_all(self.leaf_folders())
    }

    /// The entries that were findings when they were stored.
    pub fn disagreements(&self) -> impl Iterator<Item = (PathBuf, Entry)> + use<> {
        let mut folders = self.entry_folders();
        folders.retain(|folder| {
            [KNOWN, FLAKY, UNVERIFIED, QUALITY_PASS, QUALITY_FAIL].iter().all(|name| !folder.ends_with(name))
        });
        load_all(folders).filter(|(_, entry)| entry.finding().is_some())
    }

    fn leaf_folders(&self) -> Vec<PathBuf> {
        let leaves = |folder: PathBuf| if folder.ends_with(KNOWN) { files_in(&folder) } else { vec![folder] };
        self.entry_folders().into_iter().flat_map(leaves).collect()
    }
}

fn entry_file(folder: &Path, input: &[u8]) -> PathBuf {
    folder.join(sha256(input)).with_extension("cbor")
}

fn entries_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files_in(folder).into_iter().filter(|file| is_entry(file))
}

/// Removes an entry that has been confirmed or cleared, with its case file and the checker's output.
pub(crate) fn remove_entry(entry: &Path) -> Result<()> {
    for file in ["cbor", "tla", "txt"].map(|extension| entry.with_extension(extension)) {
        match fs::remove_file(&file) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(cannot_write(&file, error)),
            _ => {}
        }
    }
    Ok(())
}

fn load_all(folders: Vec<PathBuf>) -> impl Iterator<Item = (PathBuf, Entry)> {
    let files = folders.into_iter().flat_map(|folder| entries_in(&folder));
    files.filter_map(|file| or_skip(Entry::load(&file)).map(|entry| (file, entry)))
}
