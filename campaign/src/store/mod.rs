//! Puts each entry in its folder, and reads them back.

pub(crate) mod files;
pub(crate) mod layout;
pub(crate) mod unverified;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use files::{Care, cannot_write, files_in, write_through};
use layout::{
    AGGREGATOR_FAIL, FLAKY, KNOWN, PARSER_CRASH, PARSER_FAIL, QUALITY_FAIL, QUALITY_PASS, UNVERIFIED, WORK,
    crash_folder,
};
use tempfile::TempDir;
use tlafuzz_oracles::{Build, Ending, Failure, Symptom, sha256};
use tlafuzz_triage::{Outcome, RunResult};

use crate::input::is_entry;
use crate::{Campaign, Entry, or_skip};

/// Of the hits of each known defect, and of each set of several: enough to find one in fifty that is named wrongly.
const MAX_SAMPLES: usize = 200;

/// The folder for what one checker did, and the extension for its output.
fn place_of(build: &Build, result: &RunResult) -> (String, &'static str) {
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

/// As many of the ids as a file's name has room for.
fn folder_of_known(ids: &[String]) -> String {
    const MAX_NAME: usize = 240;
    let names = (1..=ids.len()).map(|count| ids[..count].join("+"));
    names.take_while(|name| name.len() <= MAX_NAME).last().unwrap_or_default()
}

impl Campaign {
    /// Keeps an entry for what one checker did, with its case file and the checker's output. Returns the entry's path.
    pub(crate) fn keep(&self, entry: &Entry, build: &Build, result: &RunResult) -> Result<PathBuf> {
        let (folder, extension) = place_of(build, result);
        let (is_sampled, folder) = (folder.starts_with(KNOWN), self.directory.join(folder));
        let mut entry = entry.clone();
        loop {
            let file = entry_file(&folder, &entry.input);
            if !file.exists() {
                if !is_sampled || entries_in(&folder).count() < MAX_SAMPLES {
                    let account = format!("{build} {}\n\n{}", result.outcome, result.report.output);
                    self.write(&file.with_extension(extension), account.as_bytes(), Care::Durable)?;
                    self.write(&file.with_extension("tla"), entry.case.as_bytes(), Care::Durable)?;
                    self.write(&file, &entry.to_bytes()?, Care::Durable)?;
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

    /// Keeps an entry about which no checker is wrong. It replaces an earlier one of its input, unless that is damaged.
    pub(crate) fn keep_agreeing(&self, mut entry: Entry, adds_coverage: bool) -> Result<()> {
        let file =
            entry_file(&self.directory.join(if adds_coverage { QUALITY_PASS } else { QUALITY_FAIL }), &entry.input);
        if file.exists() {
            let Some(old) = load_or_name(&file) else { return Ok(()) };
            entry.made = old.made;
        }
        self.write(&file, &entry.to_bytes()?, Care::Quick)
    }

    /// The entry that says what coverage an input added.
    pub(crate) fn covering_entry(&self, input: &[u8]) -> Option<Entry> {
        Entry::load(&entry_file(&self.directory.join(QUALITY_PASS), input)).ok()
    }

    pub(crate) fn write(&self, file: &Path, contents: &[u8], care: Care) -> Result<()> {
        write_through(&self.directory.join(WORK), file, contents, care)
    }

    /// A folder in which to make something that is then moved into the campaign.
    pub fn staging_folder(&self) -> Result<TempDir> {
        let work = self.directory.join(WORK);
        fs::create_dir_all(&work).and_then(|()| tempfile::tempdir_in(&work)).map_err(|error| cannot_write(&work, error))
    }

    /// An entry of this input.
    pub fn entry_of(&self, input: &[u8]) -> Option<PathBuf> {
        self.leaf_folders().iter().map(|folder| entry_file(folder, input)).find(|file| file.is_file())
    }

    /// Every entry, one at a time. A damaged one is named and skipped.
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

fn load_or_name(file: &Path) -> Option<Entry> {
    or_skip(Entry::load(file))
}

fn load_all(folders: Vec<PathBuf>) -> impl Iterator<Item = (PathBuf, Entry)> {
    folders
        .into_iter()
        .flat_map(|folder| entries_in(&folder))
        .filter_map(|file| load_or_name(&file).map(|entry| (file, entry)))
}
