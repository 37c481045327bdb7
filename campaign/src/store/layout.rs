//! The folders of a campaign, and the two files that fix how its inputs decode.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tlafuzz_core::{Rules, Technique};
use tlafuzz_oracles::sha256;

use super::files::{cannot_write, files_in, write_atomically};
use crate::config::{CONFIG_FILE, TEMPLATE};
use crate::{Campaign, How};

/// The file that holds the name of the technique, or `all`.
pub(crate) const TECHNIQUE: &str = ".technique";

/// The file that holds the name and hash of the rules that `[graph]` names.
const REWRITE_LIBRARY: &str = ".rewrite-library";

/// The folder for files that are still being written.
pub(crate) const WORK: &str = ".work";

pub(crate) const CORPUS: &str = "corpus";
pub(crate) const FINDINGS: &str = "findings";
pub(crate) const RUNS: &str = "runs";
pub(crate) const DROPPED: &str = "00-inputs";
pub(crate) const KNOWN: &str = "00-known-defects";
pub(crate) const PARSER_FAIL: &str = "01parser-fail";
pub(crate) const PARSER_CRASH: &str = "01parser-crash";
pub(crate) const AGGREGATOR_FAIL: &str = "03aggregator-fail";
pub(crate) const FLAKY: &str = "03aggregator-flaky";
pub(crate) const UNVERIFIED: &str = "03aggregator-unverified";
pub(crate) const QUALITY_PASS: &str = "04quality-pass";
pub(crate) const QUALITY_FAIL: &str = "04quality-fail";

/// A temporary file of this age was left by a process that died.
const STALE: Duration = Duration::from_secs(60 * 60);

pub(crate) fn crash_folder(checker: &str) -> String {
    format!("02{}-crash", if checker == "apalache" { "apa" } else { checker })
}

impl Campaign {
    /// The campaign directory that holds a file, if one does.
    pub fn directory_holding(file: &Path) -> Option<PathBuf> {
        let file = std::path::absolute(file).ok()?;
        // A campaign keeps its files at most three levels down.
        file.ancestors().skip(1).take(3).find(|folder| Campaign::exists_at(folder)).map(Path::to_owned)
    }

    /// Whether `tlafuzz init` or a run has been in a folder.
    pub fn exists_at(folder: &Path) -> bool {
        folder.join(TECHNIQUE).is_file() || folder.join(DROPPED).is_dir()
    }

    /// The technique that decodes a file: the campaign's, else the one after which the file's folder is named.
    pub fn technique_of(&self, file: &Path) -> Option<Technique> {
        match self.how().filter(|_| self.has_directory()) {
            Some(How::One(technique)) => Some(technique),
            _ => std::path::absolute(file).ok()?.parent()?.file_name()?.to_str()?.parse().ok(),
        }
    }
    /// Creates the missing folders and files. Returns whether it wrote the configuration.
    pub fn init(&self, how: Option<How>) -> Result<bool> {
        if let Some(how) = how {
            self.ensure_technique(how)?;
            self.record(TECHNIQUE, how.name())?;
        }
        let usual =
            [CORPUS, FINDINGS, DROPPED, KNOWN, PARSER_FAIL, PARSER_CRASH, AGGREGATOR_FAIL, QUALITY_PASS, QUALITY_FAIL];
        for name in usual.map(String::from).into_iter().chain(["tlc", "apalache", "tlcn"].map(crash_folder)) {
            let folder = self.directory.join(name);
            fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, error))?;
        }
        let file = self.directory.join(CONFIG_FILE);
        let is_missing = file.symlink_metadata().is_err();
        is_missing.then(|| write_atomically(&file, TEMPLATE.as_bytes())).transpose().map(|_| is_missing)
    }

    /// The techniques with which the campaign was first run.
    pub fn how(&self) -> Option<How> {
        self.recorded(TECHNIQUE)?.parse().ok()
    }

    /// Records how the inputs decode, or checks that they still decode that way. Removes stale temporary files.
    pub fn claim(&self, how: How) -> Result<()> {
        self.ensure_same_decoding(how)?;
        self.record(TECHNIQUE, how.name())?;
        self.record(REWRITE_LIBRARY, &self.library())?;
        for leftover in fs::read_dir(self.directory.join(WORK)).into_iter().flatten().flatten() {
            let age = leftover.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(STALE) && leftover.file_name().as_encoded_bytes().starts_with(b".tmp") {
                // Another process may be doing the same.
                fs::remove_file(leftover.path()).or_else(|_| fs::remove_dir_all(leftover.path())).ok();
            }
        }
        Ok(())
    }

    /// If the inputs no longer decode as they did, moves them and their results to a new directory. Settings stay.
    pub(crate) fn set_aside_if_contradicted(&self, how: How) -> Result<()> {
        let Err(cause) = self.ensure_same_decoding(how) else { return Ok(()) };
        let names = (1..).map(|number| self.directory.with_added_extension(format!("old-{number}")));
        let aside = names.into_iter().find(|folder| !folder.exists()).context("no name is free")?;
        // The markers go last, so that the next start finishes an interrupted move.
        let rest = [CORPUS, FINDINGS, RUNS, TECHNIQUE, REWRITE_LIBRARY].map(|name| self.directory.join(name));
        fs::create_dir(&aside).map_err(|error| cannot_write(&aside, error))?;
        for path in self.entry_folders().into_iter().chain(rest).filter(|path| path.exists()) {
            let moved = aside.join(path.file_name().unwrap_or_default());
            fs::rename(&path, &moved).map_err(|error| cannot_write(&moved, error))?;
        }
        let cause = cause.to_string();
        let cause = cause.rsplit_once(": give ").map_or(&*cause, |(cause, _)| cause);
        eprintln!("tlafuzz: {cause}, so its results are now in {}", aside.display());
        Ok(())
    }

    /// The top-level folders that hold the entries which tlafuzz wrote.
    pub(crate) fn entry_folders(&self) -> Vec<PathBuf> {
        let holds_entries = |name: &str| {
            [KNOWN, PARSER_FAIL, PARSER_CRASH, AGGREGATOR_FAIL, FLAKY, UNVERIFIED, QUALITY_PASS, QUALITY_FAIL]
                .contains(&name)
                || (name.starts_with("02") && name.ends_with("-crash"))
        };
        let mut folders = files_in(&self.directory);
        folders.retain(|folder| folder.file_name().and_then(OsStr::to_str).is_some_and(holds_entries));
        folders
    }

    fn ensure_technique(&self, how: How) -> Result<()> {
        let (directory, name) = (self.directory.display(), how.name());
        match self.recorded(TECHNIQUE).filter(|recorded| recorded != name) {
            Some(recorded) => bail!("{directory} is a campaign of {recorded}: give {name} a directory of its own"),
            None => Ok(()),
        }
    }

    fn ensure_same_decoding(&self, how: How) -> Result<()> {
        self.ensure_technique(how)?;
        if self.recorded(REWRITE_LIBRARY).is_some_and(|recorded| recorded != self.library()) {
            bail!(
                "the inputs in {} were made with other rules than [graph] now names: give those a directory of their own",
                self.directory.display()
            );
        }
        Ok(())
    }

    /// Identifies the rewrite rules. The built-in rules have no hash, since they grow from one release to the next.
    fn library(&self) -> String {
        match &self.settings.rules {
            None => "none".into(),
            Some(rules) if rules == Rules::built_in() => format!("{} built-in", rules.module()),
            Some(rules) => format!("{} {}", rules.module(), sha256(rules.canonical_text())),
        }
    }

    fn recorded(&self, name: &str) -> Option<String> {
        let bytes = fs::read(self.directory.join(name)).ok()?;
        Some(tlafuzz_tla::text_of(&bytes).trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn record(&self, name: &str, value: &str) -> Result<()> {
        match self.recorded(name) {
            Some(_) => Ok(()),
            None => write_atomically(&self.directory.join(name), format!("{value}\n").as_bytes()),
        }
    }
}
