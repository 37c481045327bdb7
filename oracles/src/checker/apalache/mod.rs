//! Runs Apalache, the symbolic model checker.

mod limits;
mod modes;
mod output;
mod plan;
mod printed;
mod witness;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use tlafuzz_core::{Case, Verdict};

use self::plan::Plan;
use crate::job::Job;
use crate::jvm::{Exit, Installation, Pool, QUICK_COMPILER};
use crate::{Build, Cache, Capabilities, Checker, ClassPath, EdgeMap, Ending, Evidence, Java, Patience, Report, Stop};

const MAIN_CLASS: &str = "at.forsyte.apalache.tla.Tool";
const WARM_MAIN_CLASS: &str = "tlafuzz.worker.ApalacheMain";
const REWRITER: &str = "tlafuzz.rewrite.RewriteApalache";
const JAR: &str = "lib/apalache.jar";

const JVM_FLAGS: [&str; 4] =
    ["-Xmx1g", "-ea", "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"];

/// The time that a new process gets on top of the timeout.
const START_UP: Duration = Duration::from_secs(20);

/// The calls in which the solver works on its own. The others only build terms, as an endless translation does too.
const SOLVING: [&str; 2] = ["com.microsoft.z3.Solver.check", "com.microsoft.z3.Solver.push"];

/// The module of a worker's first run, which makes Apalache do its one-time set-up.
const WARM_UP: &str = "---- MODULE M ----\nEXTENDS Integers, Sequences\nVARIABLE\n\\* @type: Seq(Set(Int));\nx\n\
    Init == x = <<>>\nNext == Len(x) < 3 /\\ x' = Append(x, {Len(x)})\nInv == Len(x) < 2\n====";

/// How to run Apalache. Start from `ApalacheSettings::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ApalacheSettings {
    /// The timeout of one run.
    pub timeout: Duration,
    /// Whether Apalache gets typed IR rather than TLA+, for a case that can be written as IR.
    pub takes_ir: bool,
    /// Further options of `check`.
    pub args: Vec<String>,
    /// Further options of the JVM.
    pub jvm_args: Vec<String>,
}

impl Default for ApalacheSettings {
    fn default() -> ApalacheSettings {
        ApalacheSettings { timeout: Duration::from_secs(30), takes_ir: false, args: Vec::new(), jvm_args: Vec::new() }
    }
}

/// One build of Apalache, with a warm, instrumented copy for speed.
pub struct Apalache {
    build: Build,
    capabilities: Capabilities,
    settings: ApalacheSettings,
    patience: Patience,
    classes: String,
    /// The types of the operators in its versions of the community's modules.
    library_operators: OnceCell<BTreeMap<String, String>>,
    pool: Pool,
}

impl ApalacheSettings {
    fn jvm_flags(&self) -> Vec<String> {
        JVM_FLAGS.map(String::from).into_iter().chain(self.jvm_args.iter().cloned()).collect()
    }
}

impl Apalache {
    /// The name of the cache entry for the release.
    pub const CACHE_ENTRY: &str = "apalache";

    /// Where `tlafuzz install` puts the release.
    pub fn cached_release(cache: &Cache) -> PathBuf {
        cache.path(Apalache::CACHE_ENTRY)
    }

    /// The class path of a jar, a class path or a release folder, relative to `base`. Fails unless it holds Apalache.
    pub fn at(named: impl AsRef<OsStr>, base: &Path) -> Result<ClassPath> {
        let in_release = base.join(named.as_ref()).join(JAR);
        let class_path =
            ClassPath::parse(if in_release.is_file() { in_release.as_os_str() } else { named.as_ref() }, base)?;
        class_path.ensure_class(MAIN_CLASS)?;
        Ok(class_path)
    }

    /// The Apalache that `TLAFUZZ_APALACHE` names, else the configured one, else any in the cache or on `PATH`.
    pub fn locate(cache: &Cache, configured: Option<(&str, &Path)>) -> Result<Option<ClassPath>> {
        let checked = |source: &str, found: Result<ClassPath>| {
            let hint = "name a release folder or its jar";
            found.map(Some).map_err(|cause| anyhow!("{source} is not Apalache ({cause:#}): {hint}"))
        };
        if let Some(named) = env::var_os("TLAFUZZ_APALACHE").filter(|named| !named.is_empty()) {
            return checked("TLAFUZZ_APALACHE", Apalache::at(named, Path::new("")));
        } else if let Some((named, base)) = configured {
            return checked("the classpath of [workflow.apalache]", Apalache::at(named, base));
        }
        let program = which::which("apalache-mc").ok().and_then(|program| program.canonicalize().ok());
        let on_path = program.and_then(|program| Some(program.parent()?.parent()?.to_owned()));
        match [Apalache::cached_release(cache)].into_iter().chain(on_path).find(|folder| folder.join(JAR).is_file()) {
            Some(folder) => checked(&folder.display().to_string(), Apalache::at(&folder, Path::new(""))),
            None => Ok(None),
        }
    }

    /// Instruments the build, unless the cache has an instrumented copy, and starts its worker.
    pub fn start(java: &Java, cache: &Cache, class_path: ClassPath, settings: &ApalacheSettings) -> Result<Apalache> {
        let location = class_path.to_string();
        let installation = Installation::new(java, cache, class_path, REWRITER)?;
        let warm_up = Plan::new(&Case::read(WARM_UP.as_bytes(), None, &|_| None)?, settings).job;
        // The optimising compiler takes a core for thousands of Apalache's runs, which a small machine cannot spare.
        let is_small = std::thread::available_parallelism().is_ok_and(|cores| cores.get() < 4);
        let compiler = Vec::from_iter(is_small.then(|| QUICK_COMPILER.to_owned()));
        let mut pool = Pool::new(installation, WARM_MAIN_CLASS, &[compiler, settings.jvm_flags()].concat(), warm_up)?;
        let output = pool.start(|line| format!("it exits, as it does on an unknown option in `args` ({line})"));
        let version = output
            .and_then(|output| output::version(&output))
            .with_context(|| format!("the Apalache in {location} does not start"))?;
        Ok(Apalache {
            build: Build { sha256: pool.installation.sha256.clone(), location, ..Build::new("apalache", &version) },
            capabilities: limits::capabilities(),
            settings: settings.clone(),
            patience: Patience::Usual,
            classes: pool.installation.classes(),
            library_operators: OnceCell::new(),
            pool,
        })
    }

    fn execute(&mut self, job: &Job, is_fresh: bool) -> Result<Exit> {
        if is_fresh {
            let flags = [vec![QUICK_COMPILER.into()], self.settings.jvm_flags()].concat();
            return self.pool.run_fresh(
                MAIN_CLASS,
                &flags,
                job,
                self.patience.timeout(self.settings.timeout, START_UP),
            );
        }
        let exit = self.pool.run(job, self.patience.timeout(self.settings.timeout, Duration::ZERO))?;
        // Running out of time, memory or stack can leave any class half initialised.
        if matches!(exit, Exit::TimedOut { .. }) {
            self.pool.retire();
        }
        Ok(exit)
    }

    fn report(&mut self, case: &Case, is_fresh: bool) -> Result<Report> {
        let (mut plan, folder) = (Plan::new(case, &self.settings), self.pool.launcher.file(""));
        let (mut unconverted, mut conversion) = (None, None);
        if let Some((args, file)) = plan.conversion.take().zip(plan.job.args.last().cloned()) {
            let exit = self.execute(&Job { files: plan.job.files.clone(), args }, is_fresh)?;
            match fs::read(folder.join(&file)) {
                Ok(converted) => {
                    plan.job.files.push((file, converted));
                    conversion =
                        Some(exit.into_report(|_, output| Report::new(Ending::Verdict(Verdict::Pass), output)));
                }
                Err(_) => unconverted = Some(exit),
            }
        }
        let exit = unconverted.map_or_else(|| self.execute(&plan.job, is_fresh), Ok)?;
        let mut report = exit.into_report(|status, output| plan.read(case, status, output, &folder));
        // The conversion has got over its errors, so none of those is the cause of the check's.
        conversion.into_iter().for_each(|conversion| report.count_in(Report { errors: Vec::new(), ..conversion }));
        if !is_fresh && matches!(report.ending, Ending::Stopped(Stop::StackOverflow | Stop::OutOfMemory)) {
            self.pool.retire();
        }
        if report.ending == Ending::Stopped(Stop::Timeout) && SOLVING.iter().any(|call| report.output.contains(call)) {
            report.ending = Ending::Inconclusive("timed out in the solver".into());
        }
        Ok(Report { cost: Some("translating the whole model for the solver"), ..report })
    }
}

impl Checker for Apalache {
    fn build(&self) -> &Build {
        &self.build
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities.clone()
    }

    fn has_libraries_of(&self, case: &Case) -> bool {
        let operators = || self.library_operators.get_or_init(|| self.pool.installation.class_path.rewired_operators());
        let has_module = |name: &str| operators().keys().any(|operator| operator.starts_with(&format!("{name}!")));
        let mut named = case.spec().libraries.iter().filter(|library| case.uses_module(&library.name));
        // Apalache's version of a module does not pass on the operators of those that the original extends.
        let has_operator = |call: &String| {
            operators().contains_key(call) && call.split('!').next().is_some_and(|module| case.uses_module(module))
        };
        named.all(|library| has_module(&library.name)) && case.library_calls().iter().all(has_operator)
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        self.report(case, false)
    }

    fn run_fresh(&mut self, case: &Case) -> Result<Report> {
        self.report(case, true)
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
