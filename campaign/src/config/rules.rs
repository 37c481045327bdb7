//! Finds and reads the module of rewrite rules that `[graph]` names.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tlafuzz_core::Rules;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleModule {
    pub(crate) module: String,
    /// The folders to search, relative to the configuration file.
    #[serde(default)]
    pub(crate) classpath: Vec<PathBuf>,
}

impl RuleModule {
    pub(crate) fn load(&self, directory: &Path) -> Result<Rules> {
        let Some(file) = self.find(directory, &format!("{}.tla", self.module)) else {
            let folders: Vec<_> =
                self.classpath.iter().map(|folder| directory.join(folder).display().to_string()).collect();
            let missing = format!("the rule module {}.tla is in none of the folders {folders:?}", self.module);
            ensure!(self.module == Rules::built_in().module(), "{missing}");
            return Ok(Rules::built_in().clone());
        };
        let text = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        Rules::read(&text, &|name| fs::read(self.find(directory, name)?).ok())
            .with_context(|| file.display().to_string())
    }

    pub(crate) fn find(&self, directory: &Path, name: &str) -> Option<PathBuf> {
        self.classpath.iter().map(|folder| directory.join(folder).join(name)).find(|file| file.is_file())
    }
}
