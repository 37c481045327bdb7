//! Finds and starts the checkers that a campaign and the environment ask for.

use std::env;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tlafuzz_oracles::{Apalache, Cache, Checker, ClassPath, CommandChecker, CommandSettings, Examiner, Java, Tlc};

use crate::Campaign;

const BUILT_IN: [&str; 3] = ["tlc", "tlcn", "apalache"];

impl Campaign {
    /// The TLC that it would run.
    pub fn locate_tlc(&self, cache: &Cache) -> Result<ClassPath> {
        Tlc::locate(cache, self.config.workflow.tlc.classpath.as_deref().map(|named| (named, &*self.base)))
    }

    /// The Apalache that it would run, if there is one.
    pub fn locate_apalache(&self, cache: &Cache) -> Result<Option<ClassPath>> {
        Apalache::locate(cache, self.config.workflow.apalache.classpath.as_deref().map(|named| (named, &*self.base)))
    }

    /// Those of `TLAFUZZ_CHECKERS`, else of the configuration, else those of TLC and Apalache that are found.
    fn checker_names(&self, cache: &Cache) -> Result<Vec<String>> {
        let from_env = env::var("TLAFUZZ_CHECKERS").ok().filter(|names| !names.trim().is_empty());
        let from_env = from_env.map(|names| names.split(',').map(|name| name.trim().to_owned()).collect());
        let Some(mut names): Option<Vec<String>> = from_env.or(self.config.workflow.checkers.clone()) else {
            return Ok(match (&self.baseline, self.locate_apalache(cache)?) {
                (Some(baseline), _) => vec![family_of(baseline)?.0.into()],
                (_, None) => vec!["tlc".into()],
                _ if self.names_tlc() || self.locate_tlc(cache).is_ok() => vec!["tlc".into(), "apalache".into()],
                _ => vec!["apalache".into()],
            });
        };
        ensure!(!names.is_empty(), "[workflow] checkers is empty: name at least one, such as \"tlc\"");
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names)
    }

    fn names_tlc(&self) -> bool {
        env::var_os("TLAFUZZ_TLC").is_some_and(|named| !named.is_empty())
            || self.config.workflow.tlc.classpath.is_some()
    }

    /// Starts each checker, with its signatures.
    pub fn start_checkers(&self) -> Result<Vec<Examiner>> {
        let (cache, in_process) = (Cache::from_env()?, self.in_process.map(|make| make()));
        let mut names = self.known_checkers();
        names.extend(in_process.as_ref().map(|checker| checker.build().name.clone()));
        let signatures = self.signatures(&names)?;
        if let Some(checker) = in_process {
            return Ok(vec![Examiner::new(checker, &signatures)]);
        }
        let start = |name: &String| Ok(Examiner::new(self.start_checker(name, None, &cache)?, &signatures));
        self.checker_names(&cache)?.iter().map(start).collect()
    }

    /// TLC alone, whichever checkers are configured.
    pub fn start_tlc(&self) -> Result<Box<dyn Checker>> {
        self.start_checker("tlc", None, &Cache::from_env()?)
    }

    /// The baseline's build, run as this checker is, if it is a build of the same program.
    pub(crate) fn start_baseline_for(&self, checker: &dyn Checker) -> Result<Option<Examiner>> {
        let found =
            self.baseline.as_deref().map(family_of).transpose()?.filter(|own| own.0 == checker.build().family());
        let start = |(_, class_path)| self.start_checker(&checker.build().name, Some(class_path), &Cache::from_env()?);
        Ok(found.map(start).transpose()?.map(|baseline| Examiner::new(baseline, &[])))
    }

    fn start_checker(&self, name: &str, build: Option<ClassPath>, cache: &Cache) -> Result<Box<dyn Checker>> {
        let workflow = &self.config.workflow;
        Ok(match name {
            "tlc" | "tlcn" => {
                let mut settings = workflow.tlc_settings(name == "tlcn", self.default_timeout);
                settings.is_long_lived = self.is_long && build.is_none();
                let class_path = build.map_or_else(|| self.locate_tlc(cache), Ok)?;
                Box::new(Tlc::start(&Java::find(cache)?, cache, class_path, &settings)?)
            }
            "apalache" => {
                let missing =
                    "Apalache was not found: run `tlafuzz install apalache`, or set TLAFUZZ_APALACHE to a release";
                let class_path = build.map_or_else(|| self.locate_apalache(cache)?.context(missing), Ok)?;
                Box::new(Apalache::start(
                    &Java::find(cache)?,
                    cache,
                    class_path,
                    &workflow.apalache.settings(self.default_timeout),
                )?)
            }
            _ if let Some(settings) = CommandSettings::named(name, workflow.commands.get(name)) => {
                Box::new(CommandChecker::start(name, settings, &self.base)?)
            }
            _ => {
                let known = self.known_checkers().join(", ");
                bail!("there is no checker `{name}`: choose from {known}, or describe it in [workflow.commands.{name}]")
            }
        })
    }

    /// The names of the built-in checkers and the configured commands.
    fn known_checkers(&self) -> Vec<String> {
        let mut known: Vec<String> =
            BUILT_IN.into_iter().chain(CommandSettings::shipped_names()).map(String::from).collect();
        known.extend(
            self.config.workflow.commands.keys().filter(|name| !known.contains(name)).cloned().collect::<Vec<_>>(),
        );
        known
    }

    /// The longest that one run of any checker may take.
    pub(crate) fn longest_run(&self) -> Duration {
        let workflow = &self.config.workflow;
        let of_jvms = [false, true].map(|has_workers| workflow.tlc_settings(has_workers, self.default_timeout).timeout);
        let others = workflow.commands.values().map(CommandSettings::timeout);
        of_jvms.into_iter().chain(others).fold(workflow.apalache.settings(self.default_timeout).timeout, Duration::max)
    }
}

/// Which checker a baseline is a build of.
pub(crate) fn family_of(baseline: &Path) -> Result<(&'static str, ClassPath)> {
    // Apalache's jar holds a whole TLC too.
    let apalache = Apalache::at(baseline, Path::new("")).map(|class_path| ("apalache", class_path));
    let found = apalache.or_else(|_| Tlc::at(baseline, Path::new("")).map(|class_path| ("tlc", class_path)));
    found.map_err(|cause| anyhow!("the baseline is neither Apalache nor TLC: {cause:#}"))
}
