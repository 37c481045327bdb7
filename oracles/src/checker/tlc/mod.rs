//! Runs TLC, the explicit-state model checker.

mod export;
mod failure;
mod junit;
mod message;
pub(crate) mod modes;
mod output;
pub(crate) mod witness;

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use modes::{Features, Plan};
use tlafuzz_core::Need;
use tlafuzz_core::{Case, Technique};

use crate::job::Job;
use crate::jvm::{Exit, Installation, Pool, QUICK_COMPILER};
use crate::{
    Build, Cache, Capabilities, Checker, ClassPath, EdgeMap, Ending, Evidence, Failure, HOW_TO_INSTALL, Java, Patience,
    Report, Stop,
};

const MAIN_CLASS: &str = "tlc2.TLC";
const REWRITER: &str = "tlafuzz.rewrite.RewriteTlc";
const JAR: &str = "tla2tools.jar";
/// A module by which a class path is seen to have CommunityModules.
const COMMUNITY_MODULE: &str = "SequencesExt";

const JVM_FLAGS: [&str; 2] = ["-Xmx512m", "-ea"];

/// Huge pages help because a worker fills its whole young generation every few runs. Only Linux has this flag.
const HUGE_PAGES: Option<&str> = if cfg!(target_os = "linux") { Some("-XX:+UseTransparentHugePages") } else { None };

/// The optimising compiler takes a quarter of a core for minutes. With less inlining it takes far less, for code that
/// is nearly as fast.
const MODEST_COMPILER: [&str; 5] = [
    "-XX:MaxInlineLevel=4",
    "-XX:FreqInlineSize=60",
    "-XX:InlineSmallCode=600",
    "-XX:-DoEscapeAnalysis",
    "-XX:LoopOptsCount=5",
];

/// The time that a new process gets on top of the timeout.
const START_UP: Duration = Duration::from_secs(10);

/// The module of a worker's first run, which loads TLC and shows its version.
const WARM_UP: &[u8] = b"---- MODULE M ----\n====";

/// The package that builds and searches the liveness tableau.
const LIVENESS: &str = "tlc2.tool.liveness.";

/// The method that compares each fingerprint with every other, after a depth-first search.
const COMPARING: &str = "tlc2.tool.fp.dfid.MemFPIntSet.checkFPs";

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
        let tuning =
            if is_long_lived { [&MODEST_COMPILER, HUGE_PAGES.as_slice()].concat() } else { vec![QUICK_COMPILER] };
        JVM_FLAGS.into_iter().chain(tuning).map(String::from).chain(self.jvm_args.iter().cloned()).collect()
    }
}

/// One build of TLC, with a warm, instrumented copy for speed.
pub struct Tlc {
    build: Build,
    settings: TlcSettings,
    patience: Patience,
    features: Features,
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

    fn locate_build(cache: &Cache, configured: Option<(&str, &Path)>) -> Result<ClassPath> {
        let checked = |class_path: Result<ClassPath>, source: &str| {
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
        let (features, empty) = (Features::of(&class_path), Case::read(WARM_UP, None, &|_| None)?);
        let installation = Installation::new(java, cache, class_path, REWRITER)?;
        let warm_up = Plan::new(&empty, settings, &features).job(&empty);
        let mut pool = Pool::new(installation, MAIN_CLASS, &settings.jvm_flags(settings.is_long_lived), warm_up)?;
        let version = (pool.start(str::to_owned).and_then(|output| output::version(&output)))
            .with_context(|| format!("the TLC in {location} does not start (try `tlafuzz doctor`)"))?;
        Ok(Tlc {
            build: Build { sha256: pool.installation.sha256.clone(), location, ..Build::new(name, &version) },
            settings: settings.clone(),
            patience: Patience::Usual,
            features,
            is_spoilt: false,
            classes: pool.installation.classes(),
            pool,
        })
    }

    fn plan(&self, case: &Case) -> Plan {
        Plan::new(case, &self.settings, &self.features)
    }

    fn execute(&mut self, main_class: &str, plan: &Plan, job: &Job, is_fresh: bool) -> Result<Exit> {
        if is_fresh {
            let flags = [self.settings.jvm_flags(false), plan.jvm_flags()].concat();
            return self.pool.run_fresh(
                main_class,
                &flags,
                job,
                self.patience.timeout(self.settings.timeout, START_UP),
            );
        }
        // Shrinking a case that stops keeps a spoilt worker for speed, since a new process confirms the result.
        if !matches!(self.patience, Patience::AtMost(_)) && std::mem::take(&mut self.is_spoilt) {
            self.pool.retire();
        }
        self.pool.run_class(
            main_class,
            &plan.jvm_flags(),
            job,
            self.patience.timeout(self.settings.timeout, Duration::ZERO),
        )
    }

    /// Runs a plan, which may take a second run on what the first has written.
    fn report(&mut self, case: &Case, plan: &Plan, is_fresh: bool) -> Result<Report> {
        let (exit, folder) = (self.execute(MAIN_CLASS, plan, &plan.job(case), is_fresh)?, self.pool.launcher.file(""));
        let mut report = exit.into_report(|status, output| plan.read(case, status, output, &folder));
        // A build that reads Unicode must read all that tlafuzz prints.
        if let Ending::Failed(failure @ Failure::Limit(Need::Unicode), _) = &mut report.ending
            && self.features.has("unicode")
            && !case.is_written()
        {
            *failure = Failure::FrontEnd;
        }
        if let Some(job) = plan.second_job(case, &report, &folder) {
            let exit = self.execute(MAIN_CLASS, plan, &job, is_fresh)?;
            plan.add_second(&mut report, exit.into_report(|status, output| plan.read_second(case, status, output)));
        }
        if let Some(job) = plan.export_job(case, &report, &self.features) {
            let exit = self.execute(export::MAIN_CLASS, plan, &job, is_fresh)?;
            export::add(&mut report, exit.into_report(|status, output| export::read(case, status, output)));
        }
        let may_be_in_tableau = match report.ending {
            // Only a warm worker lists the methods that it was in when time ran out.
            Ending::Stopped(Stop::Timeout) => report.output.contains(LIVENESS),
            Ending::Stopped(Stop::OutOfMemory) => true,
            _ => false,
        };
        report.is_racy = plan.is_racy();
        let is_comparing = report.ending == Ending::Stopped(Stop::Timeout) && report.output.contains(COMPARING);
        report.cost = (may_be_in_tableau && case.has_large_formula())
            .then_some("the tableau of a large formula")
            .or(is_comparing.then_some("comparing all pairs of fingerprints"));
        Ok(report)
    }
}

impl Checker for Tlc {
    fn build(&self) -> &Build {
        &self.build
    }

    fn capabilities(&self) -> Capabilities {
        let refuses = Vec::from_iter((!self.features.has("unicode")).then_some(Need::Unicode));
        Capabilities { checks_properties: true, reports_undefined: true, refuses, ..Capabilities::default() }
    }

    fn has_libraries_of(&self, case: &Case) -> bool {
        case.spec().libraries.iter().all(|library| self.pool.installation.class_path.has_library(&library.name))
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        let plan = self.plan(case);
        if plan.is_stock() {
            return self.run_fresh(case);
        }
        let mut report = self.report(case, &plan, false)?;
        if plan.is_simulated() || plan.workers > 1 {
            // How often several threads take an edge depends on the scheduler. So does whether the simulator's thread
            // takes one, as it goes on until it is told to stop: only the target that is after those edges counts them.
            report.coverage.iter_mut().for_each(|count| *count = (*count).min(1));
            report.is_coverage_steady &= !plan.is_simulated() || case.is_made_by(Technique::MODES);
        }
        self.is_spoilt |= !report.ending.is_answer() && report.ending != Ending::Stopped(Stop::Timeout);
        Ok(report)
    }

    fn run_fresh(&mut self, case: &Case) -> Result<Report> {
        self.report(case, &self.plan(case), true)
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
