//! The options that several commands share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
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

    /// The campaign that a command works on. Without a name, the working folder if it is one, or the only one in it.
    pub(crate) fn existing(&self) -> Result<Campaign> {
        let only_one = || {
            let inner = fs::read_dir(".").ok()?.flatten().map(|own| PathBuf::from(own.file_name()));
            let found: Vec<_> = inner.filter(|folder| Campaign::is_at(folder)).collect();
            <[PathBuf; 1]>::try_from(found).ok().map(|[folder]| folder)
        };
        let directory = self.named().or_else(|| Campaign::is_at(".".as_ref()).then(|| ".".into())).or_else(only_one);
        let directory = directory.context("name the campaign with --corpus, such as fuzz/campaigns/gbt")?;
        ensure!(Campaign::is_at(&directory), "there is no campaign in {}", directory.display());
        Campaign::open(&directory)
    }

    /// The campaign whose settings apply, for a command that only reads them.
    pub(crate) fn settings_for(&self, input: Option<&Path>) -> Result<Campaign> {
        if let Some(directory) = &self.corpus {
            ensure!(directory.exists(), "there is no campaign directory {}", directory.display());
        }
        match self.named().or_else(|| Campaign::directory_holding(input?)) {
            Some(directory) => Campaign::open(&directory),
            None => Ok(Campaign::default()),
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

    /// The files that a case may have been read from: the one that was named, its configuration, and its other modules.
    pub(crate) fn files_of(&self, file: &Path, case: &Case) -> Vec<PathBuf> {
        let beside = case.file_bytes().into_iter().map(|(name, _)| file.with_file_name(name));
        [file.to_owned(), file.with_extension("cfg")].into_iter().chain(self.config.clone()).chain(beside).collect()
    }
}

/// A person's module, to be mutated.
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
    /// `None`, after saying why, if it is outside the language that tlafuzz reads.
    pub(crate) fn open(&self) -> Result<Option<MarkedModule>> {
        match load_marked_module(&self.file, self.config.as_deref()) {
            Err(error) if matches!(error.downcast_ref(), Some(ReadError::Unsupported(_))) => {
                eprintln!("tlafuzz: {error:#}");
                Ok(None)
            }
            other => {
                other.iter().flat_map(|own| own.case.remarks()).for_each(|own| eprintln!("tlafuzz: note: {own}"));
                other.map(Some)
            }
        }
    }
}

/// For a folder that a command is to fill.
pub(crate) fn ensure_empty(folder: &Path) -> Result<()> {
    let is_empty = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none());
    ensure!(is_empty, "{} is not an empty folder, and nothing is overwritten", folder.display());
    Ok(())
}
