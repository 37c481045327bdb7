//! libFuzzer's command line: what it asks of this process, and the defaults that slow checkers need.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tlafuzz_core::Technique;

use super::seeds;
use crate::store::files::cannot_write;
use crate::store::layout::CORPUS;
use crate::{Campaign, How};

/// Marks a command line that has our defaults. libFuzzer ignores it, and passes it on to the processes that it starts.
const MARK: &str = "--tlafuzz-defaults";

/// The longest input: far more than any needs, because libFuzzer silently cuts longer corpus files.
const MAX_LENGTH: usize = 1 << 20;

/// What the command line asks this process to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// `cargo fuzz fmt`.
    Formatter,
    /// `cargo fuzz tmin`.
    Minimiser,
    /// `cargo fuzz run -j`, with this many processes.
    Forker(u64),
    /// Leaves it to libFuzzer to start other processes.
    Supervisor,
    /// Runs inputs.
    Runner,
}

pub(super) struct Flags(pub(super) Vec<OsString>);

impl Flags {
    pub(super) fn of_this_process() -> Flags {
        Flags(env::args_os().skip(1).collect())
    }

    /// The value of a flag. If the flag is repeated, the last value counts.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|arg| arg.to_str()?.strip_prefix('-')?.strip_prefix(name)?.strip_prefix('='))
    }

    pub(super) fn number(&self, name: &str) -> Option<u64> {
        self.value(name)?.parse().ok()
    }

    fn is_on(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| value != "0")
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|arg| !arg.as_encoded_bytes().starts_with(b"-")).map(Path::new)
    }

    /// The file on the command line that holds these bytes.
    pub(super) fn replayed_file(&self, bytes: &[u8]) -> Option<PathBuf> {
        self.paths().find(|path| std::fs::read(path).is_ok_and(|contents| contents == bytes)).map(Path::to_owned)
    }

    pub(super) fn role(&self) -> Role {
        let is_inner = self.is_on("merge_inner");
        let supervises = ["fork", "jobs", "merge", "set_cover_merge", "cleanse_crash", "help"];
        if env::var_os("RUST_LIBFUZZER_DEBUG_PATH").is_some() {
            Role::Formatter
        } else if self.is_on("minimize_crash") {
            Role::Minimiser
        } else if let Some(count @ 1..) = self.number("fork").filter(|_| self.is_fuzzing()) {
            Role::Forker(count)
        } else if !is_inner && supervises.iter().any(|name| self.is_on(name)) {
            Role::Supervisor
        } else {
            Role::Runner
        }
    }

    /// Whether the process mutates inputs, rather than replay, merge or minimise them.
    pub(super) fn is_fuzzing(&self) -> bool {
        let others = ["merge", "set_cover_merge", "cleanse_crash", "help", "merge_inner"];
        !others.iter().any(|name| self.is_on(name)) && self.paths().all(Path::is_dir)
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.paths().any(Path::is_file)
    }

    /// Whether this process has been restarted with our default flags, or started by one that has.
    pub(super) fn has_defaults(&self) -> bool {
        self.0.iter().any(|arg| arg == MARK)
    }

    /// Restarts this process with our default flags, since a target has no other way to set libFuzzer's defaults.
    pub(super) fn restart_with_defaults(&self, campaign: &Campaign, technique: Technique) -> Result<()> {
        if self.has_defaults() {
            return Ok(());
        }
        let mut command = Command::new(env::current_exe()?);
        command.arg0(env::args_os().next().unwrap_or_default());
        command.args(self.with_defaults(campaign, Some(technique))?).arg(MARK);
        Err(command.exec()).context("cannot restart with libFuzzer's default flags")
    }

    /// Our default flags, then the user's, which override them, then the corpus folders of the technique, if there is one.
    pub(super) fn with_defaults(&self, campaign: &Campaign, technique: Option<Technique>) -> Result<Vec<OsString>> {
        // An input may take several warm runs, some on a new worker, fresh runs and a check of the checker's health.
        let deadline = 20 * campaign.longest_run().as_secs() + 120;
        let mut args: Vec<OsString> = [
            format!("-timeout={deadline}"),
            format!("-report_slow_units={deadline}"),
            // Otherwise inputs stay tiny for thousands of runs.
            "-len_control=0".into(),
            // Otherwise an input that grows a cache runs twice.
            "-detect_leaks=0".into(),
            // The mutator chooses the parents, so libFuzzer need not search its rare features after each run.
            "-entropic=0".into(),
            // The counters' addresses are made up.
            "-print_funcs=0".into(),
        ]
        .map(OsString::from)
        .into();
        let mut corpora: Vec<PathBuf> = Vec::new();
        if self.is_fuzzing() {
            // When replaying or merging, this flag would cut the input.
            args.push(format!("-max_len={MAX_LENGTH}").into());
        }
        // A service for continuous fuzzing brings the corpus and the seeds itself.
        if let Some(technique) = technique.filter(|_| self.is_fuzzing() && !campaign.is_temporary) {
            if self.paths().next().is_none() {
                // libFuzzer writes to the first folder, which must not be the seeds'.
                let mut corpus = campaign.directory().join(CORPUS);
                corpus.extend((campaign.how() == Some(How::All)).then(|| technique.name()));
                std::fs::create_dir_all(&corpus).map_err(|error| cannot_write(&corpus, error))?;
                corpora.push(corpus);
            }
            corpora.push(seeds::folder(technique)?);
        }
        Ok(args.into_iter().chain(self.0.iter().cloned()).chain(corpora.into_iter().map(OsString::from)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(line: &str) -> Flags {
        Flags(line.split_whitespace().map(OsString::from).collect())
    }

    #[test]
    fn only_a_process_that_runs_inputs_starts_checkers() {
        for line in ["-runs=3 corpus", "-fork=2 -fork=0", "-merge=1 -merge_inner=1", "crash-1"] {
            assert_eq!(flags(line).role(), Role::Runner, "{line}");
        }
        assert_eq!(flags("-fork=2").role(), Role::Forker(2));
        for line in ["-jobs=2", "-merge=1 a b"] {
            assert_eq!(flags(line).role(), Role::Supervisor, "{line}");
        }
    }

    #[test]
    fn a_replayed_file_gets_no_length_limit_and_no_seeds() {
        let args = flags("-timeout=5 Cargo.toml").with_defaults(&Campaign::default(), Some(Technique::GBT)).unwrap();
        assert_eq!(args.last().unwrap(), "Cargo.toml");
        assert_eq!((Flags(args.clone()).value("timeout"), Flags(args).value("max_len")), (Some("5"), None));
    }
}
