//! The options that several commands share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use tlafuzz_campaign::{Campaign, Input, Technique, load_marked_module};
use tlafuzz_core::repair::MarkedModule;
use tlafuzz_core::{Case, ReadError};

#[derive(clap::Args)]
pub(crate) struct Corpus {
    /// The campaign directory [default: TLAFUZZ_CORPUS, else the one that holds the input]
    #[arg(long, global = true, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

impl Corpus {
    /// The directory that the user named, if any.
    pub(crate) fn named(&self) -> Option<PathBuf> {
        self.corpus.clone().or_else(Campaign::directory_from_env)
    }

    /// Opens the campaign to work on: the named one, else the working folder, else the only campaign in that folder.
    pub(crate) fn existing(&self) -> Result<Campaign> {
        let only_one = || {
            let inner = fs::read_dir(".").ok()?.flatten().map(|entry| PathBuf::from(entry.file_name()));
            inner.filter(|folder| Campaign::exists_at(folder)).exactly_one().ok()
        };
        let directory =
            self.named().or_else(|| Campaign::exists_at(".".as_ref()).then(|| ".".into())).or_else(only_one);
        let directory = directory.context("name the campaign with --corpus, such as fuzz/campaigns/gbt")?;
        ensure!(Campaign::exists_at(&directory), "there is no campaign in {}", directory.display());
        Campaign::open(&directory)?.with_libraries()
    }

    /// The campaign whose settings apply, for a command that only reads them.
    pub(crate) fn settings_for(&self, input: Option<&Path>) -> Result<Campaign> {
        if let Some(directory) = &self.corpus {
            ensure!(directory.exists(), "there is no campaign directory {}", directory.display());
        }
        match self.named().or_else(|| Campaign::directory_holding(input?)) {
            Some(directory) => Campaign::open(&directory)?.with_libraries(),
            // Text names its libraries itself, and most files are text.
            None if input.is_none_or(|file| file.extension().is_some_and(|extension| extension == "tla")) => {
                Ok(Campaign::default())
            }
            None => Campaign::default().with_libraries(),
        }
    }
}

/// How a file becomes a case.
#[derive(clap::Args)]
pub(crate) struct Reading {
    /// The technique that decodes raw bytes [default: the campaign's, else gbt]
    #[arg(long, value_name = "T")]
    how: Option<Technique>,
    /// The TLC configuration of a module [default: the .cfg file beside it]
    #[arg(long, value_name = "M.cfg")]
    config: Option<PathBuf>,
}

impl Reading {
    pub(crate) fn open(&self, file: &Path, campaign: &Campaign) -> Result<Input> {
        let how = self.how.or_else(|| campaign.technique_of(file)).unwrap_or(Technique::GBT);
        Input::open(file, self.config.as_deref(), how, campaign)
    }
}

/// The file in which a command looks for a finding.
#[derive(clap::Args)]
pub(crate) struct FindingFile {
    #[command(flatten)]
    reading: Reading,
    /// An artifact, an entry, a case file or a module
    pub(crate) input: PathBuf,
}

impl FindingFile {
    /// Reads the case, and opens its campaign with timeouts that suit the case.
    pub(crate) fn open(&self, corpus: &Corpus) -> Result<(Campaign, Case)> {
        let campaign = corpus.settings_for(Some(&self.input))?;
        let case = self.reading.open(&self.input, &campaign)?.case;
        Ok((campaign.suited_to(&case), case))
    }

    /// The files that the case may have been read from: the named one, its configuration, and its other modules.
    pub(crate) fn sources(&self, case: &Case) -> Vec<PathBuf> {
        let (file, config) = (&self.input, self.reading.config.clone());
        let beside = case.file_bytes().into_iter().map(|(name, _)| file.with_file_name(name));
        [file.clone(), file.with_extension("cfg")].into_iter().chain(config).chain(beside).collect()
    }

    /// The error for a case about which no checker is wrong. `accounts` lists each checker's outcome.
    pub(crate) fn no_finding(&self, accounts: &str) -> anyhow::Error {
        let hint =
            if accounts.contains("known defect") { " (TLAFUZZ_SIGNATURES=none turns the signatures off)" } else { "" };
        anyhow!("{} is no finding: {accounts}{hint}", self.input.display())
    }
}

/// A user's module, to be mutated or repaired.
#[derive(clap::Args)]
pub(crate) struct Module {
    /// Its TLC configuration [default: the .cfg file beside it]
    #[arg(long, value_name = "M.cfg")]
    pub(crate) config: Option<PathBuf>,
    /// The module
    #[arg(value_name = "M.tla")]
    pub(crate) file: PathBuf,
}

impl Module {
    /// Reads the module. Returns `None`, after saying why, if it is outside the language that tlafuzz reads.
    pub(crate) fn open(&self) -> Result<Option<MarkedModule>> {
        match load_marked_module(&self.file, self.config.as_deref(), &Campaign::default()) {
            Err(error) if matches!(error.downcast_ref(), Some(ReadError::Unsupported(_))) => {
                eprintln!("tlafuzz: {error:#}");
                Ok(None)
            }
            loaded => {
                let module = loaded?;
                module.case.remarks().iter().for_each(|remark| eprintln!("tlafuzz: note: {remark}"));
                Ok(Some(module))
            }
        }
    }
}

/// Fails unless an output folder is empty or missing, so that nothing is overwritten.
pub(crate) fn ensure_empty(folder: &Path) -> Result<()> {
    let is_empty = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none());
    ensure!(is_empty, "{} is not an empty folder, and nothing is overwritten", folder.display());
    Ok(())
}

/// The first of `inputs` that writing to `output` would replace.
pub(crate) fn replaced_input(output: &Path, inputs: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let output = output.canonicalize().ok()?;
    inputs.into_iter().find(|input| input.canonicalize().is_ok_and(|input| input == output))
}
