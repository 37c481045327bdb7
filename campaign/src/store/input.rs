//! Turns bytes, text or a file into a case and its prediction.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tlafuzz_core::repair::MarkedModule;
use tlafuzz_core::{Case, Files, NoPrediction, Prediction, ReadError, Technique};
use tlafuzz_oracles::{Dice, Expected, Trace, check_options};

use super::entry::{Entry, is_entry};
use crate::Campaign;

/// The most that is loaded of a file. It is above the parser's limit, so a file that is cut here is still refused.
const MAX_BYTES: u64 = 64 << 20;

/// A case, and the interpreter's prediction for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// The case.
    pub case: Case,
    /// The prediction, or why there is none.
    pub expected: Result<Prediction, NoPrediction>,
}

impl Input {
    /// Reads text, with the files beside `path` if it came from one, or else decodes bytes.
    pub fn new(bytes: &[u8], path: Option<&Path>, how: Technique, campaign: &Campaign) -> Result<Input, ReadError> {
        if Case::is_text(bytes) || path.is_some_and(|path| path.extension() == Some("tla".as_ref())) {
            return Input::read(bytes, path, None, how, campaign);
        }
        how.accepts(campaign.settings()).map_err(ReadError::Invalid)?;
        let (mut case, expected) = how.decode(bytes, campaign.settings());
        Dice::of(bytes).choose_options(&mut case, expected.as_ref(), &campaign.pace());
        Ok(Input { case, expected })
    }

    /// Loads a module, a case file, an entry or raw bytes. The error is a [`ReadError`] if the file could be loaded.
    pub fn open(path: &Path, config: Option<&Path>, how: Technique, campaign: &Campaign) -> Result<Input> {
        let mut bytes = load(path)?;
        if is_entry(path) {
            bytes = Entry::from_bytes(&bytes).with_context(|| path.display().to_string())?.case.into_bytes();
        }
        let input = match config.map(load).transpose()? {
            Some(config) => Input::read(&bytes, Some(path), Some(&config), how, campaign),
            None => Input::new(&bytes, Some(path), how, campaign),
        };
        input.with_context(|| path.display().to_string())
    }

    fn read(
        text: &[u8],
        path: Option<&Path>,
        config: Option<&[u8]>,
        how: Technique,
        campaign: &Campaign,
    ) -> Result<Input, ReadError> {
        let library = &|name: &str| campaign.library_file(name);
        let mut case = match path {
            Some(path) => Case::read_written(text, config, Files { beside: &|name| beside(path, name), library })?,
            None => Case::read_with(text, config, Files { beside: &|_| None, library })?,
        };
        if case.is_plain() {
            how.adopt(&mut case, text.len() as u64, campaign.settings());
        }
        check_options(&case).map_err(ReadError::Invalid)?;
        Ok(Input { expected: case.predict(), case })
    }

    /// The case, and what is expected of it.
    pub fn parts(&self) -> (&Case, Expected<'_>) {
        (&self.case, self.expected.as_ref())
    }

    /// Fails if a rule that was to guard the case is unsound.
    pub fn check_rules(&self) -> Result<()> {
        self.case.unsound_rule().map_or(Ok(()), |account| bail!("{account}"))
    }

    /// Fails if the technique's claim contradicts the interpreter. That is a bug in tlafuzz, and the message says so.
    pub fn check_claim(&self) -> Result<(), String> {
        let contradiction = match &self.expected {
            Ok(prediction) => self.case.check_claim(prediction).err(),
            Err(cause) => cause.is_contradiction().then(|| cause.to_string()),
        };
        contradiction.map_or(Ok(()), |contradiction| {
            Err(format!("tlafuzz contradicts itself, so tlafuzz is wrong and no checker is to blame: {contradiction}"))
        })
    }

    /// The claim, the expected outcome and the modules, for a person to read.
    pub fn describe(&self) -> String {
        self.case.describe(self.expected.as_ref())
    }
}

/// Loads a file from a module's folder. For a configuration, the one with the module's name comes first.
fn beside(module: &Path, name: &str) -> Option<Vec<u8>> {
    let config = name.ends_with(".cfg").then(|| module.with_extension("cfg"));
    config.into_iter().chain([module.with_file_name(name)]).find_map(|file| load(&file).ok())
}

/// Reads a module to be mutated or repaired. The error is a [`ReadError`] if its files could be loaded.
pub fn load_marked_module(path: &Path, config: Option<&Path>, campaign: &Campaign) -> Result<MarkedModule> {
    let (name, config) = (path.file_name().unwrap_or_default().to_string_lossy(), config.map(load).transpose()?);
    let files = Files { beside: &|name| beside(path, name), library: &|name| campaign.library_file(name) };
    let module = MarkedModule::read(&name, &load(path)?, config.as_deref(), files);
    module.with_context(|| path.display().to_string())
}

/// Reads the trace in an entry, in ITF JSON, or in TLC's output.
pub fn load_trace(path: &Path) -> Result<Trace> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let trace = match is_entry(path) {
        true => Entry::from_bytes(&bytes).and_then(|entry| entry.trace()),
        false => Trace::read(&tlafuzz_tla::text_of(&bytes)).map_err(anyhow::Error::msg),
    };
    trace.with_context(|| path.display().to_string())
}

pub(crate) fn load(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let loaded = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    loaded.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
}
