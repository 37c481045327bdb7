//! Runs TLC, the explicit-state model checker.

mod failure;
mod junit;
mod message;
mod output;
mod witness;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use tlafuzz_core::{Case, Need, OptionKey, Switch, Verdict};

use crate::host::process::read_text;
use crate::job::{Job, files_with_library};
use crate::jvm::{Exit, Installation, Pool, QUICK_COMPILER};
use crate::options::{COVERAGE, SIMULATE, STOCK};
use crate::{
    Build, Cache, Capabilities, Checker, ClassPath, Diagnosis, EdgeMap, Ending, Evidence, HOW_TO_INSTALL, Java,
    Patience, Report, Search, Stop,
};

const MAIN_CLASS: &str = "tlc2.TLC";
const REWRITER: &str = "tlafuzz.rewrite.RewriteTlc";
const JAR: &str = "tla2tools.jar";
/// A module by which a class path is seen to have CommunityModules.
const COMMUNITY_MODULE: &str = "SequencesExt";
const DUMP: &str = "states.dump";

/// The arguments of every run. They fix the fingerprint polynomial and the seed, which would otherwise be random.
const ARGS: &str = "-tool -fp 0 -seed 0 -metadir meta";

/// Keeps the fingerprint set small, since every run clears it. A full set spills to disk.
const SMALL_SET: &str = "-fpbits 0 -fpmem 0.01";

/// The arguments of a simulation. Each behaviour is written to a file whose name starts with `SAMPLE`.
const SIMULATION: &str = "-simulate file=sample,num=8 -depth 40";
const SAMPLE: &str = "sample";

const JVM_FLAGS: [&str; 2] = ["-Xmx512m", "-ea"];

/// Huge pages help because a worker fills its whole young generation every few runs. Only Linux has this flag.
const HUGE_PAGES: Option<&str> = if cfg!(target_os = "linux") { Some("-XX:+UseTransparentHugePages") } else { None };

/// The time that a new process gets on top of the timeout.
const START_UP: Duration = Duration::from_secs(10);

/// The module of a worker's first run, which loads TLC and shows its version.
const WARM_UP: &[u8] = b"---- MODULE M ----\n====";

/// The package that builds and searches the liveness tableau.
const LIVENESS: &str = "tlc2.tool.liveness.";

/// How to run TLC. Start from `TlcSettings::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TlcSettings {
    /// The timeout of one run.
    pub timeout: Duration,
    /// The number of TLC's worker threads. With more than one, the checker's name is `tlcn`.
    pub workers: u32,
    /// Whether the warm JVM will make enough runs to pay for the optimising compiler.
    pub is_long_lived: bool,
    /// Further options of TLC.
    pub args: Vec<String>,
    /// Further options of the JVM.
    pub jvm_args: Vec<String>,
}

impl Default for TlcSettings {
    fn default() -> TlcSettings {
        TlcSettings {
            timeout: Duration::from_secs(10),
            workers: 1,
            is_long_lived: false,
            args: Vec::new(),
            jvm_args: Vec::new(),
        }
    }
}

impl TlcSettings {
    fn jvm_flags(&self, is_long_lived: bool) -> Vec<String> {
        let flags = JVM_FLAGS.into_iter().chain(if is_long_lived { HUGE_PAGES } else { Some(QUICK_COMPILER) });
        flags.map(String::from).chain(self.jvm_args.iter().cloned()).collect()
    }

    /// Whether a switch of the case is on. Switches apply only to TLC with one worker thread.
    fn has_option(&self, case: &Case, key: OptionKey<Switch>) -> bool {
        self.workers == 1 && key.is_in(case.options())
    }

    /// Whether a case needs TLC's stock queue and fingerprint set, which a warm worker does not have.
    fn is_stock(&self, case: &Case) -> bool {
        case.is_written() || self.has_option(case, STOCK)
    }

    fn job(&self, case: &Case) -> Job {
        let (workers, dump) = (format!("-workers {}", self.workers), format!("-dump {DUMP}"));
        let parts = [
            (true, ARGS),
            (true, &workers),
            (!self.is_stock(case), SMALL_SET),
            (true, if self.has_option(case, SIMULATE) { SIMULATION } else { &dump }),
            (self.has_option(case, COVERAGE), "-coverage 1"),
            (!case.checks_deadlock(), "-deadlock"),
        ];
        let flags =
            parts.into_iter().filter(|(is_on, _)| *is_on).flat_map(|(_, part)| part.split(' ')).map(String::from);
        let args = flags.chain(self.args.iter().cloned()).chain([format!("{}.tla", case.name())]).collect();
        Job { files: files_with_library(case), args }
    }
}

/// One build of TLC, with a warm, instrumented copy for speed.
pub struct Tlc {
    build: Build,
    settings: TlcSettings,
    patience: Patience,
    /// Whether the worker has run out of memory or stack, which can leave any class half initialised.
    is_spoilt: bool,
    classes: String,
    pool: Pool,
}

impl Tlc {
    /// Where `tlafuzz install` puts TLC.
    pub fn cached_jar(cache: &Cache) -> PathBuf {
        cache.path("tlc").join(JAR)
    }

    /// The class path of a jar or a class path, relative to `base`. Fails unless it holds TLC.
    pub fn at(named: impl AsRef<OsStr>, base: &Path) -> Result<ClassPath> {
        let class_path = ClassPath::parse(named, base)?;
        class_path.ensure_class(MAIN_CLASS)?;
        Ok(class_path)
    }

    /// Where `tlafuzz install` puts CommunityModules.
    pub fn cached_community_modules(cache: &Cache) -> PathBuf {
        cache.path("community-modules").join("CommunityModules-deps.jar")
    }

    /// Whether a build is new enough for the release of CommunityModules, which no TLC up to 2.19 can load.
    pub fn can_load_community_modules(class_path: &ClassPath) -> bool {
        class_path.ensure_class("tlc2.value.impl.KSubsetValue").is_ok()
    }

    /// The class path of one build, followed by the libraries that another has beside it.
    pub fn with_libraries_of(build: &ClassPath, other: &ClassPath) -> ClassPath {
        let libraries = other.without_class(MAIN_CLASS);
        let is_too_old = libraries.has_library(COMMUNITY_MODULE) && !Tlc::can_load_community_modules(build);
        if is_too_old { build.clone() } else { build.followed_by(&libraries) }
    }

    /// The TLC that `TLAFUZZ_TLC` names, else the configured one, else any in the cache or on `PATH`. It gets the
    /// CommunityModules in the cache, unless it has its own or is too old.
    pub fn locate(cache: &Cache, configured: Option<(&str, &Path)>) -> Result<ClassPath> {
        let build = Tlc::locate_build(cache, configured)?;
        Ok(match ClassPath::parse(Tlc::cached_community_modules(cache), Path::new("")) {
            Ok(installed) if !build.has_library(COMMUNITY_MODULE) => Tlc::with_libraries_of(&build, &installed),
            _ => build,
        })
    }

    fn locate_build(cache: &Cache, configured: Option<(&str, &Path)>) -> Result<ClassPath> { let checked = |class_path: Result<ClassPath>, source: &str| {
            class_path.map_err(|cause| {
                anyhow!("{source} is not TLC ({cause:#}): name a {JAR}, or remove it and {HOW_TO_INSTALL}")
            })
        };
        if let Some(named) = env::var_os("TLAFUZZ_TLC").filter(|named| !named.is_empty()) {
            return checked(Tlc::at(named, Path::new("")), "TLAFUZZ_TLC");
        }
        if let Some((named, base)) = configured {
            return checked(Tlc::at(named, base), "the classpath of [workflow.tlc]");
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&path).map(|folder| folder.join(JAR));
        match [Tlc::cached_jar(cache)].into_iter().chain(on_path).find(|jar| jar.is_file()) {
            Some(jar) => checked(Tlc::at(&jar, Path::new("")), &jar.display().to_string()),
            None => bail!("TLC was not found: {HOW_TO_INSTALL}, or set TLAFUZZ_TLC to a {JAR}"),
        }
    }

    /// Instruments the build, unless the cache has an instrumented copy, and starts its worker.
    pub fn start(java: &Java, cache: &Cache, class_path: ClassPath, settings: &TlcSettings) -> Result<Tlc> {
        let (location, name) = (class_path.to_string(), if settings.workers > 1 { "tlcn" } else { "tlc" });
        let installation = Installation::new(java, cache, class_path, REWRITER)?;
        let warm_up = settings.job(&Case::read(WARM_UP, None, &|_| None)?);
        let mut pool = Pool::new(installation, MAIN_CLASS, &settings.jvm_flags(settings.is_long_lived), warm_up)?;
        let version = (pool.start(str::to_owned).and_then(|output| output::version(&output)))
            .with_context(|| format!("the TLC in {location} does not start (try `tlafuzz doctor`)"))?;
        Ok(Tlc {
            build: Build { sha256: pool.installation.sha256.clone(), location, ..Build::new(name, &version) },
            settings: settings.clone(),
            patience: Patience::Usual,
            is_spoilt: false,
            classes: pool.installation.classes(),
            pool,
        })
    }

    fn report(&self, case: &Case, exit: Exit) -> Report {
        let mut report = exit.into_report(|status, output| self.read(case, status, output));
        let may_be_in_tableau = match report.ending {
            // Only a warm worker lists the methods that it was in when time ran out.
            Ending::Stopped(Stop::Timeout) => report.output.contains(LIVENESS),
            Ending::Stopped(Stop::OutOfMemory) => true,
            _ => false,
        };
        report.cost = (may_be_in_tableau && case.has_large_formula()).then_some("the tableau of a large formula");
        report
    }

    fn read(&self, case: &Case, status: i32, output: String) -> Report {
        let (variables, is_sampled) = (case.variables(), self.settings.has_option(case, SIMULATE));
        let mut report = output::read(status, output, &variables);
        // The other workers go on for a while after an error, so the dump and the count need not agree.
        let is_steady = !is_sampled && (self.settings.workers == 1 || report.ending == Ending::Verdict(Verdict::Pass));
        if is_steady {
            output::read_search(&mut report, &read_text(&self.pool.launcher.file(DUMP)), &variables);
        } else {
            report.distinct_states = None;
        }
        if is_sampled {
            let files = fs::read_dir(self.pool.launcher.file("")).into_iter().flatten().flatten();
            for file in files.filter(|file| file.file_name().to_string_lossy().starts_with(SAMPLE)) {
                output::read_sample(&mut report, &read_text(&file.path()), &variables);
            }
            report.search = Search::Sampled;
        }
        report.is_breadth_first = !is_sampled && self.settings.workers == 1;
        // TLC reports a property of the form `[]P` as an invariant.
        if report.invariant.take_if(|name| case.needs(Need::Properties, None) && !case.has_invariant(name)).is_some() {
            report.ending = Ending::Verdict(Verdict::Temporal);
        }
        match report.ending {
            // TLC stops wherever it finds the violation, with states that are dumped but not yet counted.
            Ending::Verdict(Verdict::Temporal) => (report.is_breadth_first, report.distinct_states) = (false, None),
            Ending::Failed(..) => {
                report.diagnosis = Some(Diagnosis::read(&report.output, case.name(), &failure::SIGNS))
            }
            _ => {}
        }
        report
    }
}

impl Checker for Tlc {
    fn build(&self) -> &Build {
        &self.build
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { checks_properties: true, ..Capabilities::default() }
    }

    fn has_libraries_of(&self, case: &Case) -> bool {
        case.spec().libraries.iter().all(|library| self.pool.installation.class_path.has_library(&library.name))
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        if self.settings.is_stock(case) {
            return self.run_fresh(case);
        }
        // Shrinking a case that stops keeps a spoilt worker for speed, since a new process confirms the result.
        if !matches!(self.patience, Patience::AtMost(_)) && std::mem::take(&mut self.is_spoilt) {
            self.pool.retire();
        }
        let exit =
            self.pool.run(&self.settings.job(case), self.patience.timeout(self.settings.timeout, Duration::ZERO))?;
        let mut report = self.report(case, exit);
        if report.search == Search::Sampled {
            // The simulator's thread goes on until it is told to stop, so its edges depend on the scheduler.
            report.is_coverage_steady = false;
        } else if self.settings.workers > 1 {
            // How often several workers take an edge depends on the scheduler.
            report.coverage.iter_mut().for_each(|count| *count = (*count).min(1));
        }
        self.is_spoilt |= !report.ending.is_answer() && report.ending != Ending::Stopped(Stop::Timeout);
        Ok(report)
    }

    fn run_fresh(&mut self, case: &Case) -> Result<Report> {
        let (flags, timeout) = (self.settings.jvm_flags(false), self.patience.timeout(self.settings.timeout, START_UP));
        let exit = self.pool.run_fresh(MAIN_CLASS, &flags, &self.settings.job(case), timeout)?;
        Ok(self.report(case, exit))
    }

    fn set_patience(&mut self, patience: Patience) {
        self.patience = patience;
    }

    fn edges(&self) -> usize {
        self.pool.edges
    }

    fn classes(&self) -> &str {
        &self.classes
    }

    fn edge_map(&self) -> Option<&EdgeMap> {
        Some(self.pool.installation.edge_map())
    }

    fn write_witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        self.witness(evidence, folder)
    }
}
