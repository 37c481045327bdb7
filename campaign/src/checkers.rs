//! Finds and starts the checkers that a campaign and the environment ask for.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tlafuzz_oracles::{Apalache, Cache, Checker, ClassPath, CommandChecker, CommandSettings, Java, Tlc, sha256};
use tlafuzz_triage::{Signature, StandingCache, Triager};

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
            return Ok(
                match (self.baseline.as_deref().map(OtherBuild::at).transpose()?, self.locate_apalache(cache)?) {
                    (Some(OtherBuild::Jvm(family, _)), _) => vec![family.into()],
                    (_, None) => vec!["tlc".into()],
                    _ if self.names_tlc() || self.locate_tlc(cache).is_ok() => vec!["tlc".into(), "apalache".into()],
                    _ => vec!["apalache".into()],
                },
            );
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
    pub fn start_checkers(&self) -> Result<Vec<Triager>> {
        let (cache, in_process) = (Cache::from_env()?, self.in_process.map(|make| make()));
        let mut names = self.known_checkers();
        names.extend(in_process.as_ref().map(|checker| checker.build().name.clone()));
        let signatures = self.signatures(&names)?;
        if let Some(checker) = in_process {
            return Ok(vec![Triager::new(checker, &signatures)]);
        }
        let names = self.checker_names(&cache)?;
        let start =
            |name: &String, build| Ok(self.triager(self.start_checker(name, build, &cache)?, &signatures, &cache));
        let baseline = self.baseline.as_deref().map(OtherBuild::at).transpose()?;
        let commands = names.iter().filter(|name| !BUILT_IN.contains(&name.as_str())).count();
        if let Some(baseline) = &baseline {
            ensure!(names.iter().any(|name| baseline.is_of(name)), "the baseline is no build of a checker that is run");
            let is_clear = commands == 1 || !matches!(baseline, OtherBuild::Program(_));
            ensure!(is_clear, "the baseline is a program, and several commands are run: name one in TLAFUZZ_CHECKERS");
        }
        let with_baseline = |name: &String| -> Result<Triager> {
            let mut triager: Result<Triager> = start(name, None);
            if let (Ok(triager), Some(baseline)) = (&mut triager, baseline.clone().filter(|build| build.is_of(name))) {
                triager.set_baseline(start(name, Some(baseline))?);
            }
            triager
        };
        names.iter().map(with_baseline).collect()
    }

    fn triager(&self, checker: Box<dyn Checker>, signatures: &[Signature], cache: &Cache) -> Triager {
        let setup = self.setup_of([checker.as_ref()].into_iter());
        let mut triager = Triager::new(checker, signatures);
        setup.into_iter().for_each(|setup| triager.set_cache(StandingCache::new(cache, &setup)));
        triager
    }

    /// A hash of all that decides what these checkers make of a case. A command has none, since its own hash does
    /// not cover the programs that it starts.
    pub(crate) fn setup_of<'c>(&self, checkers: impl Iterator<Item = &'c dyn Checker>) -> Option<String> {
        let identity = |checker: &'c dyn Checker| {
            (checker.edges() > 0).then(|| (&checker.build().name, &checker.build().sha256, checker.classes()))
        };
        let builds = checkers.map(identity).collect::<Option<Vec<_>>>()?;
        Some(sha256(format!("{:?}", (env!("CARGO_PKG_VERSION"), &self.config.workflow, builds))))
    }

    /// TLC alone, whichever checkers are configured.
    pub fn start_tlc(&self) -> Result<Box<dyn Checker>> {
        self.start_checker("tlc", None, &Cache::from_env()?)
    }

    fn start_checker(&self, name: &str, other: Option<OtherBuild>, cache: &Cache) -> Result<Box<dyn Checker>> {
        let workflow = &self.config.workflow;
        let (build, program) = match other {
            Some(OtherBuild::Jvm(_, class_path)) => (Some(class_path), None),
            Some(OtherBuild::Program(program)) => (None, Some(program)),
            None => (None, None),
        };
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

/// A build to run in the place of the configured one.
#[derive(Clone)]
pub(crate) enum OtherBuild {
    /// Of `tlc` or `apalache`.
    Jvm(&'static str, ClassPath),
    /// Of a command checker.
    Program(PathBuf),
}

impl OtherBuild {
    pub(crate) fn at(path: &Path) -> Result<OtherBuild> {
        // Apalache's jar holds a whole TLC too.
        let apalache = Apalache::at(path, Path::new("")).map(|class_path| OtherBuild::Jvm("apalache", class_path));
        let found =
            apalache.or_else(|_| Tlc::at(path, Path::new("")).map(|class_path| OtherBuild::Jvm("tlc", class_path)));
        let is_program = path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        match found {
            Err(_) if is_program => Ok(OtherBuild::Program(std::path::absolute(path)?)),
            _ => found.map_err(|cause| anyhow!("the baseline is neither Apalache nor TLC, nor a program: {cause:#}")),
        }
    }

    fn is_of(&self, checker: &str) -> bool {
        match self {
            OtherBuild::Jvm(family, _) => checker == *family || (checker, *family) == ("tlcn", "tlc"),
            OtherBuild::Program(_) => !BUILT_IN.contains(&checker),
        }
    }
}
