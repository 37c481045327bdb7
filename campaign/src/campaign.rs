//! A campaign's directory and settings. Other modules add the methods that store results and start checkers.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use tlafuzz_core::{Case, Settings, Technique};
use tlafuzz_oracles::{Checker, Pace};

use crate::config::{CONFIG_FILE, Config};

/// A campaign directory and its settings. The directory need not exist until something is stored in it.
#[derive(Debug, Default)]
pub struct Campaign {
    pub(crate) directory: PathBuf,
    /// The folder to which the paths in the configuration are relative.
    pub(crate) base: PathBuf,
    pub(crate) config: Config,
    pub(crate) settings: Settings,
    /// The timeout of each checker for which none is configured.
    pub(crate) default_timeout: Option<Duration>,
    pub(crate) baseline: Option<PathBuf>,
    /// Whether the checkers will get thousands of inputs.
    pub(crate) is_long_run: bool,
    /// Whether the run ends after a number of inputs, and so must not depend on the clock.
    pub(crate) is_by_count: bool,
    /// Whether a JVM will work for long enough to pay for the optimising compiler.
    pub(crate) is_long_lived: bool,
    /// Whether the directory is deleted when the process ends.
    pub(crate) is_temporary: bool,
    /// Makes the checker of a fuzz target that runs one in process, in the place of the configured ones.
    pub(crate) in_process: Option<fn() -> Box<dyn Checker>>,
}

impl Campaign {
    /// Reads the directory's `config.toml`, if it has one.
    pub fn open(directory: &Path) -> Result<Campaign> {
        Campaign::configured_by(&directory.join(CONFIG_FILE), directory)
    }

    /// Opens a directory with a configuration file that may be outside it.
    pub(crate) fn configured_by(file: &Path, directory: &Path) -> Result<Campaign> {
        ensure!(!directory.is_file(), "{} is a file, not a campaign directory", directory.display());
        let (config, base) = (Config::load(file)?, file.parent().unwrap_or(directory).to_owned());
        let mut settings = config.settings();
        settings.rules = config.graph.rules.as_ref().map(|named| named.load(&base)).transpose()?;
        settings.validate().map_err(|cause| anyhow!("{}: {cause}", file.display()))?;
        Ok(Campaign { config, settings, base, directory: directory.to_owned(), ..Campaign::default() })
    }

    /// The directory that `TLAFUZZ_CORPUS` names.
    pub fn directory_from_env() -> Option<PathBuf> {
        env::var_os("TLAFUZZ_CORPUS").filter(|directory| !directory.is_empty()).map(PathBuf::from)
    }

    /// Lengthens the default timeouts, for a user's module.
    pub fn with_long_timeouts(self) -> Campaign {
        Campaign { default_timeout: Some(Duration::from_secs(60)), ..self }
    }

    /// Lengthens the default timeouts unless tlafuzz generated the case.
    pub fn suited_to(self, case: &Case) -> Campaign {
        if case.is_generated() { self } else { self.with_long_timeouts() }
    }

    /// Prepares for fuzzing in one of `jobs` processes, with the limits on the inputs and seconds, if there are any.
    pub fn for_fuzzing(self, runs: Option<u64>, seconds: Option<u64>, jobs: usize) -> Campaign {
        let is_long_run = runs.is_none_or(|runs| runs >= 1_000);
        // Without a core of its own, the optimising compiler halves the inputs of the first minute, and is slow to repay.
        let has_spare_core = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > jobs);
        let is_long_lived =
            is_long_run && seconds.is_none_or(|seconds| seconds >= if has_spare_core { 300 } else { 1_800 });
        Campaign { is_long_run, is_long_lived, is_by_count: runs.is_some(), ..self }
    }

    /// The techniques to run. `all` means those that make the configured kind of case. If rules are configured it
    /// leaves out `gbt`, which is then the same as `guarded_gbt`.
    pub fn techniques_of(&self, how: How) -> Vec<Technique> {
        let is_wanted = |technique: &Technique| {
            technique.accepts(&self.settings).is_ok() && (*technique != Technique::GBT || self.settings.rules.is_none())
        };
        match how {
            How::One(technique) => vec![technique],
            How::All => Technique::ALL.iter().copied().filter(is_wanted).collect(),
        }
    }

    /// Whether the campaign has a directory. `Campaign::default()` has none.
    pub fn has_directory(&self) -> bool {
        !self.directory.as_os_str().is_empty()
    }

    /// The file of the campaign's signatures, to which `tlafuzz accept` adds.
    pub fn signatures_file(&self) -> PathBuf {
        self.directory.join("signatures.toml")
    }

    /// The directory in which results are stored.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The settings by which inputs are decoded.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Which checkers get which inputs, and how deep they search.
    pub fn pace(&self) -> Pace {
        self.config.pace()
    }
}

/// The techniques that a campaign runs, as `--how` and the file `.technique` name them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum How {
    /// One technique.
    One(Technique),
    /// Every technique, each with its own corpus.
    All,
}

impl How {
    /// The name that `--how` takes.
    pub fn name(self) -> &'static str {
        match self {
            How::One(technique) => technique.name(),
            How::All => "all",
        }
    }
}

impl FromStr for How {
    type Err = String;

    fn from_str(name: &str) -> Result<How, String> {
        match name {
            "all" => Ok(How::All),
            _ => name.parse().map(How::One).map_err(|cause| format!("{cause}, all")),
        }
    }
}
