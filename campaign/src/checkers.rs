//! Finds and starts the checkers that a campaign and the environment ask for.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use tlafuzz_oracles::{
    Apalache, Cache, Checker, ClassPath, CommandChecker, CommandSettings, Java, Tlc, load_toml, sha256,
};
use tlafuzz_triage::{Signature, StandingCache, Triager};

use crate::config::BUILT_IN;
use crate::{Campaign, or_skip};

impl Campaign {
    /// Sets an older build, which tells a regression from a defect that was already there.
    pub fn with_baseline(self, baseline: Option<PathBuf>) -> Result<Campaign> {
        baseline.as_deref().map(Baseline::at).transpose()?;
        Ok(Campaign { baseline, ..self })
    }
    /// The class path of the TLC that the campaign runs.
    pub fn locate_tlc(&self, cache: &Cache) -> Result<ClassPath> {
        Tlc::locate(cache, self.config.workflow.tlc.classpath.as_deref().map(|named| (named, &*self.base)))
    }

    /// The class path of the Apalache that the campaign runs, if one is found.
    pub fn locate_apalache(&self, cache: &Cache) -> Result<Option<ClassPath>> {
        Apalache::locate(cache, self.config.workflow.apalache.classpath.as_deref().map(|named| (named, &*self.base)))
    }

    /// The checkers to run: from `TLAFUZZ_CHECKERS`, else the configuration, else TLC and Apalache where found.
    pub(crate) fn checker_names(&self, cache: &Cache) -> Result<Vec<String>> {
        if let Some(names) = self.named_checkers() {
            ensure!(!names.is_empty(), "[workflow] checkers is empty: name at least one, such as \"tlc\"");
            return Ok(names.into_iter().unique().collect());
        }
        Ok(match (self.baseline.as_deref().map(Baseline::at).transpose()?, self.locate_apalache(cache)?) {
            (Some(Baseline::Jvm(family, _)), _) => vec![family.into()],
            (_, None) => vec!["tlc".into()],
            _ if self.names_tlc() || self.locate_tlc(cache).is_ok() => vec!["tlc".into(), "apalache".into()],
            _ => vec!["apalache".into()],
        })
    }

    fn named_checkers(&self) -> Option<Vec<String>> {
        let from_env = env::var("TLAFUZZ_CHECKERS").ok().filter(|names| !names.trim().is_empty());
        let from_env = from_env.map(|names| names.split(',').map(|name| name.trim().to_owned()).collect_vec());
        from_env.or(self.config.workflow.checkers.clone())
    }

    /// Whether the user has asked for Apalache, which is otherwise run beside TLC only because it was found.
    fn names_apalache(&self) -> bool {
        env::var_os("TLAFUZZ_APALACHE").is_some_and(|named| !named.is_empty())
            || self.config.workflow.apalache.classpath.is_some()
            || self.named_checkers().is_some()
    }

    fn names_tlc(&self) -> bool {
        env::var_os("TLAFUZZ_TLC").is_some_and(|named| !named.is_empty())
            || self.config.workflow.tlc.classpath.is_some()
    }

    /// Loads the signatures that `TLAFUZZ_SIGNATURES` or the configuration names, else the shipped ones, and then the
    /// campaign's. A signature for none of `checkers` would silently never match, so it is an error.
    fn signatures(&self, checkers: &[String]) -> Result<Vec<Signature>> {
        let configured = self.config.workflow.inputs.known_defects.as_ref();
        let named: Option<Vec<PathBuf>> = match env::var_os("TLAFUZZ_SIGNATURES").filter(|named| !named.is_empty()) {
            Some(named) if named == "none" => return Ok(Vec::new()),
            Some(named) if Path::new(&named).exists() => Some(vec![named.into()]),
            Some(named) => Some(named.to_string_lossy().split([':', ',']).map(PathBuf::from).collect()),
            None => configured.map(|files| files.iter().map(|file| self.base.join(file)).collect()),
        };
        let mut signatures = if named.is_none() { Signature::shipped() } else { Vec::new() };
        let accepted = Some(self.signatures_file()).filter(|file| self.has_directory() && file.exists());
        for file in named.into_iter().flatten().chain(accepted) {
            let newer = load_toml(&file, Signature::parse)?;
            if let Some(stray) = newer.iter().find(|new| !checkers.iter().any(|name| name == new.checker())) {
                let (id, checker, checkers) = (stray.id(), stray.checker(), checkers.join(", "));
                bail!("{}: signature `{id}`: there is no checker `{checker}`: choose from {checkers}", file.display());
            }
            signatures.retain(|old| newer.iter().all(|new| new.id() != old.id()));
            signatures.extend(newer);
        }
        Ok(signatures)
    }

    /// Starts each checker, with its signatures.
    pub fn start_checkers(&self) -> Result<Vec<Triager>> {
        let (cache, in_process) = (Cache::from_env()?, self.in_process.map(|make| make()));
        let mut names = self.known_checkers();
        names.extend(in_process.as_ref().map(|checker| checker.build().name.clone()));
        let signatures = self.signatures(&names)?;
        if let Some(checker) = in_process {
            return Ok(vec![Triager::new(checker, &signatures)]);
        }
        let names = self.checker_names(&cache)?;
        let start = |name: &String, build| -> Result<Triager> {
            let checker = self.start_checker(name, build, &cache)?;
            // On a machine for continuous fuzzing, the cache is part of the build and must stay as it is.
            let setup = self.setup_hash([checker.as_ref()].into_iter()).filter(|_| !self.is_temporary);
            let mut triager = Triager::new(checker, &signatures);
            setup.into_iter().for_each(|setup| triager.set_cache(StandingCache::new(&cache, &setup)));
            Ok(triager)
        };
        let baseline = self.baseline.as_deref().map(Baseline::at).transpose()?;
        let commands = names.iter().filter(|name| !BUILT_IN.contains(&name.as_str())).count();
        if let Some(baseline) = &baseline {
            ensure!(names.iter().any(|name| baseline.is_of(name)), "the baseline is no build of a checker that is run");
            let is_clear = commands == 1 || !matches!(baseline, Baseline::Program(_));
            ensure!(is_clear, "the baseline is a program, and several commands are run: name one in TLAFUZZ_CHECKERS");
        }
        let with_baseline = |name: &String| -> Result<Triager> {
            let mut triager = start(name, None)?;
            if let Some(baseline) = baseline.clone().filter(|build| build.is_of(name)) {
                triager.set_baseline(start(name, Some(baseline))?);
            }
            Ok(triager)
        };
        let is_optional = |name: &str| name == "apalache" && names.len() > 1 && !self.names_apalache();
        let started = names.iter().filter_map(|name| match with_baseline(name) {
            Err(cause) if is_optional(name) => or_skip(Err(format!("Apalache, and going on with TLC: {cause:#}"))),
            started => Some(started),
        });
        started.collect()
    }

    /// A hash of everything that decides how these checkers answer. `None` if one has no coverage, as a command has
    /// not: the hash of a command does not cover the programs that it starts.
    pub(crate) fn setup_hash<'c>(&self, checkers: impl Iterator<Item = &'c dyn Checker>) -> Option<String> {
        let identity = |checker: &'c dyn Checker| {
            (checker.edges() > 0).then(|| (&checker.build().name, &checker.build().sha256, checker.classes()))
        };
        let builds = checkers.map(identity).collect::<Option<Vec<_>>>()?;
        Some(sha256(format!("{:?}", (env!("CARGO_PKG_VERSION"), &self.config.workflow, builds))))
    }

    /// The signature of a known defect, and its checker without any signature, so that the defect is a finding.
    pub fn start_checker_of(&self, id: &str) -> Result<(Signature, Triager)> {
        let signature = self.signatures(&self.known_checkers())?.into_iter().find(|signature| signature.id() == id);
        let signature =
            signature.with_context(|| format!("there is no signature `{id}`: `tlafuzz doctor` lists them"))?;
        let checker = self.start_checker(signature.checker(), None, &Cache::from_env()?)?;
        Ok((signature, Triager::new(checker, &[])))
    }

    /// Starts TLC alone, whichever checkers are configured.
    pub fn start_tlc(&self) -> Result<Box<dyn Checker>> {
        self.start_checker("tlc", None, &Cache::from_env()?)
    }

    fn start_checker(&self, name: &str, baseline: Option<Baseline>, cache: &Cache) -> Result<Box<dyn Checker>> {
        let workflow = &self.config.workflow;
        let (build, program) = match baseline {
            Some(Baseline::Jvm(_, class_path)) => (Some(class_path), None),
            Some(Baseline::Program(program)) => (None, Some(program)),
            None => (None, None),
        };
        Ok(match name {
            "tlc" | "tlcn" => {
                let mut settings = workflow.tlc_settings(name == "tlcn", self.default_timeout);
                settings.is_long_lived = self.is_long_lived && build.is_none();
                let tested = self.locate_tlc(cache)?;
                let class_path = build.map(|baseline| Tlc::with_libraries_of(&baseline, &tested)).unwrap_or(tested);
                Box::new(Tlc::start(&Java::find(cache)?, cache, class_path, &settings)?)
            }
            "apalache" => {
                let missing =
                    "Apalache was not found: run `tlafuzz install apalache`, or set TLAFUZZ_APALACHE to a release";
                let class_path = build.map_or_else(|| self.locate_apalache(cache)?.context(missing), Ok)?;
                let settings = workflow.apalache.settings(self.default_timeout);
                Box::new(Apalache::start(&Java::find(cache)?, cache, class_path, &settings)?)
            }
            _ if let Some(settings) = CommandSettings::named(name, workflow.commands.get(name)) => {
                Box::new(CommandChecker::start(name, settings.with_program(program), &self.base)?)
            }
            _ => {
                let known = self.known_checkers().join(", ");
                bail!("there is no checker `{name}`: choose from {known}, or describe it in [workflow.commands.{name}]")
            }
        })
    }

    /// The names of the built-in checkers and the configured commands.
    fn known_checkers(&self) -> Vec<String> {
        let built_in = BUILT_IN.into_iter().chain(CommandSettings::shipped_names()).map(String::from);
        built_in.chain(self.config.workflow.commands.keys().cloned()).unique().collect()
    }

    /// The longest that one run of any checker may take.
    pub(crate) fn longest_run(&self) -> Duration {
        let workflow = &self.config.workflow;
        let of_jvms = [false, true].map(|has_workers| workflow.tlc_settings(has_workers, self.default_timeout).timeout);
        let others = workflow.commands.values().map(CommandSettings::timeout);
        of_jvms.into_iter().chain(others).fold(workflow.apalache.settings(self.default_timeout).timeout, Duration::max)
    }
}

/// An older build of a checker, with which the configured build is compared.
#[derive(Clone)]
enum Baseline {
    /// The name `tlc` or `apalache`, and that checker's class path.
    Jvm(&'static str, ClassPath),
    /// The program of a command checker.
    Program(PathBuf),
}

impl Baseline {
    fn at(path: &Path) -> Result<Baseline> {
        // Apalache's jar holds a whole TLC too.
        let apalache = Apalache::at(path, Path::new("")).map(|class_path| Baseline::Jvm("apalache", class_path));
        let found =
            apalache.or_else(|_| Tlc::at(path, Path::new("")).map(|class_path| Baseline::Jvm("tlc", class_path)));
        let is_program = path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        match found {
            Err(_) if is_program => Ok(Baseline::Program(std::path::absolute(path)?)),
            _ => found.map_err(|cause| anyhow!("the baseline is neither Apalache nor TLC, nor a program: {cause:#}")),
        }
    }

    fn is_of(&self, checker: &str) -> bool {
        match self {
            Baseline::Jvm(family, _) => checker == *family || (checker, *family) == ("tlcn", "tlc"),
            Baseline::Program(_) => !BUILT_IN.contains(&checker),
        }
    }
}
