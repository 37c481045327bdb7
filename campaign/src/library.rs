//! The libraries of a campaign: those that its checkers have now, and those that it has recorded.

use std::fs;

use anyhow::{Context, Result};
use tlafuzz_core::{Library, LibrarySources};
use tlafuzz_oracles::{Cache, ClassPath, library_sources};

use crate::campaign::Campaign;
use crate::store::files::write_atomically;

/// The file that records the libraries by which the inputs decode.
const RECORD: &str = ".library.json";

impl Campaign {
    /// Takes the libraries that the campaign has recorded, or without a record those that the checkers have now.
    pub fn with_libraries(mut self) -> Result<Campaign> {
        let sources = self.recorded_libraries()?.map_or_else(|| self.current_libraries(), Ok)?;
        self.settings.library = Library::new(sources);
        Ok(self)
    }

    /// Takes the libraries that the checkers have now, since an override is held to the definition beside it.
    pub fn with_current_libraries(mut self) -> Result<Campaign> {
        self.settings.library = Library::new(self.current_libraries()?);
        Ok(self)
    }

    /// Records the libraries in use, and says so if they replace others.
    pub fn record_libraries(&self) -> Result<()> {
        let (recorded, sources) = (self.recorded_libraries()?, self.settings.library.sources());
        if recorded.as_ref() == Some(sources) {
            return Ok(());
        } else if recorded.is_some() {
            eprintln!(
                "tlafuzz: the checkers' libraries have changed, so some raw inputs of the corpus now stand for other cases"
            );
        }
        write_atomically(&self.directory.join(RECORD), &serde_json::to_vec_pretty(sources)?)
    }

    /// A module's file from TLC's class path.
    pub(crate) fn library_file(&self, name: &str) -> Option<Vec<u8>> {
        self.tlc_class_path()?.module(name)
    }

    fn tlc_class_path(&self) -> Option<ClassPath> {
        self.locate_tlc(&Cache::from_env().ok()?).ok()
    }

    fn recorded_libraries(&self) -> Result<Option<LibrarySources>> {
        let file = self.directory.join(RECORD);
        let bytes = fs::read(&file).ok().filter(|_| self.has_directory());
        bytes
            .map(|bytes| {
                serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged: remove it", file.display()))
            })
            .transpose()
    }

    /// A checker that is missing or misnamed is reported when it is started, and has no libraries until then.
    fn current_libraries(&self) -> Result<LibrarySources> {
        let Some(tlc) = self.tlc_class_path().filter(|_| self.in_process.is_none()) else {
            return Ok(LibrarySources::default());
        };
        let apalache = self.locate_apalache(&Cache::from_env()?).ok().flatten();
        library_sources(&tlc, apalache.as_ref(), &self.config.library.modules)
    }
}
