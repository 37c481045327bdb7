//! A campaign directory, with its settings and signatures.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use tlafuzz_core::{Case, Settings, Technique};
use tlafuzz_oracles::{Checker, Pace, load_toml};
use tlafuzz_triage::Signature;

use crate::How;
use crate::config::Config;
use crate::store::layout::{CONFIG_FILE, DROPPED, TECHNIQUE};

/// A directory's settings. The directory need not exist until something is stored in it.
#[derive(Debug, Default)]
pub struct Campaign {
    pub(crate) directory: PathBuf,
    /// Where the paths of the configuration start.
    pub(crate) base: PathBuf,
    pub(crate) config: Config,
    pub(crate) settings: Settings,
    /// For a checker whose own is not configured.
    pub(crate) default_timeout: Option<Duration>,
    pub(crate) baseline: Option<PathBuf>,
    /// Whether its checkers will get thousands of inputs.
    pub(crate) is_long: bool,
    /// Whether the directory goes when the process ends.
    pub(crate) is_passing: bool,
    /// Makes the one checker of a target that has its own.
    pub(crate) in_process: Option<fn() -> Box<dyn Checker>>,
}

impl Campaign {
    /// Reads the directory's `config.toml`, if it has one.
    pub fn open(directory: &Path) -> Result<Campaign> {
        Campaign::configured_by(&directory.join(CONFIG_FILE), directory)
    }

    /// With the settings of a file that may be elsewhere.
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

    /// The campaign directory that holds a file, if one does.
    pub fn directory_holding(file: &Path) -> Option<PathBuf> {
        let file = std::path::absolute(file).ok()?;
        // A campaign keeps its files at most three levels down.
        file.ancestors().skip(1).take(3).find(|folder| Campaign::is_at(folder)).map(Path::to_owned)
    }

    /// Whether `tlafuzz init` or a run has been in a folder.
    pub fn is_at(folder: &Path) -> bool {
        folder.join(TECHNIQUE).is_file() || folder.join(DROPPED).is_dir()
    }

    /// The technique of the campaign, else that which names the file's folder, as for a corpus or artifacts.
    pub fn technique_of(&self, file: &Path) -> Option<Technique> {
        match self.how().filter(|_| self.has_directory()) {
            Some(How::One(technique)) => Some(technique),
            _ => std::path::absolute(file).ok()?.parent()?.file_name()?.to_str()?.parse().ok(),
        }
    }

    /// With the longer default deadlines that suit people's own modules.
    pub fn patient(self) -> Campaign {
        Campaign { default_timeout: Some(Duration::from_secs(60)), ..self }
    }

    /// The same, unless tlafuzz made the case.
    pub fn suited_to(self, case: &Case) -> Campaign {
        if case.is_generated() { self } else { self.patient() }
    }

    /// For fuzzing that stops after this many inputs, if it has such a limit.
    pub fn for_fuzzing(self, runs: Option<u64>) -> Campaign {
        Campaign { is_long: runs.is_none_or(|runs| runs >= 1_000), ..self }
    }

    /// With an older build, which tells a regression from a defect that was already there.
    pub fn with_baseline(self, baseline: Option<PathBuf>) -> Result<Campaign> {
        baseline.as_deref().map(crate::checkers::OtherBuild::at).transpose()?;
        Ok(Campaign { baseline, ..self })
    }

    /// Whether it is more than the default settings.
    pub fn has_directory(&self) -> bool {
        !self.directory.as_os_str().is_empty()
    }

    /// The file that `tlafuzz accept` adds to.
    pub fn own_signatures(&self) -> PathBuf {
        self.directory.join("signatures.toml")
    }

    /// Those of `TLAFUZZ_SIGNATURES`, else of the configuration, else the shipped ones. Then the campaign's own.
    /// One for none of these checkers would silently never match, so that is an error.
    pub(crate) fn signatures(&self, checkers: &[String]) -> Result<Vec<Signature>> {
        let configured = self.config.workflow.inputs.known_defects.as_ref();
        let named: Option<Vec<PathBuf>> = match env::var_os("TLAFUZZ_SIGNATURES").filter(|named| !named.is_empty()) {
            Some(named) if named == "none" => return Ok(Vec::new()),
            Some(named) if Path::new(&named).exists() => Some(vec![named.into()]),
            Some(named) => Some(named.to_string_lossy().split([':', ',']).map(PathBuf::from).collect()),
            None => configured.map(|files| files.iter().map(|file| self.base.join(file)).collect()),
        };
        let mut signatures = if named.is_none() { Signature::shipped() } else { Vec::new() };
        let own = Some(self.own_signatures()).filter(|file| self.has_directory() && file.exists());
        for file in named.into_iter().flatten().chain(own) {
            let newer = load_toml(&file, Signature::parse)?;
            if let Some(stray) = newer.iter().find(|signature| !checkers.iter().any(|name| name == signature.checker()))
            {
                let (id, checker, checkers) = (stray.id(), stray.checker(), checkers.join(", "));
                bail!("{}: signature `{id}`: there is no checker `{checker}`: choose from {checkers}", file.display());
            }
            signatures.retain(|old| newer.iter().all(|new| new.id() != old.id()));
            signatures.extend(newer);
        }
        Ok(signatures)
    }

    /// Where its results go.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// How its inputs decode.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How its inputs are run.
    pub fn pace(&self) -> Pace {
        self.config.pace()
    }
}
