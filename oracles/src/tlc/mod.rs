//! TLC, the explicit-state model checker.

mod failure;
mod junit;
mod output;
mod values;
mod witness;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use tlafuzz_core::{Case, Need, Verdict};

use crate::jvm::{Exit, GREETING_TIMEOUT, Launcher, Pool, QUICK_COMPILER, Tools};
use crate::modules::files_with_library;
use crate::options::{COVERAGE, SIMULATE, STOCK};
use crate::process::read_text;
use crate::{
    Build, Cache, Capabilities, Checker, ClassPath, Diagnosis, Ending, Evidence, HOW_TO_INSTALL, Java, Report, Search,
};
pub(crate) use output::read_trace;

const MAIN_CLASS: &str = "tlc2.TLC";
const REWRITER: &str = "tlafuzz.rewrite.RewriteTlc";
const JAR: &str = "tla2tools.jar";
const DUMP: &str = "states.dump";

/// The fingerprint polynomial and the seed are random unless given.
const ARGS: &str = "-tool -fp 0 -seed 0 -metadir meta";

/// The fingerprint set's share of the heap is cleared on every run, and spills to disk when it is full.
const SMALL_SET: &str = "-fpbits 0 -fpmem 0.01";

/// Each behaviour is written to a file whose name starts with `SAMPLE`.
const SIMULATION: &str = "-simulate file=sample,num=8 -depth 40";
const SAMPLE: &str = "sample";

const JVM_FLAGS: [&str; 2] = ["-Xmx512m", "-ea"];

/// A worker goes round its whole young generation every few runs. Only Linux has this flag.
const HUGE_PAGES: Option<&str> = if cfg!(target_os = "linux") { Some("-XX:+UseTransparentHugePages") } else { None };

/// Added to the deadline of a new process.
const START_UP: Duration = Duration::from_secs(10);

/// How to run TLC. Start from `TlcSettings::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TlcSettings {
    /// For one run.
    pub timeout: Duration,
    /// With more than one, the checker's name is `tlcn`.
    pub workers: u32,
    /// Whether its worker will make enough runs to pay for the optimising compiler.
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
}

/// One build of TLC, with a warm, instrumented copy for speed.
pub struct Tlc {
    build: Build,
    class_path: ClassPath,
    settings: TlcSettings,
    edges: usize,
    classes: String,
    // Declared before the launcher, so that the worker is gone before its folder.
    pool: Pool,
    launcher: Launcher,
}

impl Tlc {
    /// Where `tlafuzz install` puts TLC.
    pub fn cached_jar(cache: &Cache) -> PathBuf {
        cache.path("tlc").join(JAR)
    }

    /// A jar or a class path, if it is TLC.
    pub fn at(named: impl AsRef<OsStr>, base: &Path) -> Result<ClassPath> {
        let class_path = ClassPath::parse(named, base)?;
        ensure!(class_path.holds("tlc2/TLC.class")?, "{class_path} has no class {MAIN_CLASS}");
        Ok(class_path)
    }

    /// The TLC that `TLAFUZZ_TLC` names, else the configured one (relative to a folder), else that in the cache or on `PATH`.
    pub fn locate(cache: &Cache, configured: Option<(&str, &Path)>) -> Result<ClassPath> {
        let checked = |class_path: Result<ClassPath>, source: &str| {
            class_path.map_err(|cause| {
                anyhow::anyhow!("{source} is not TLC ({cause:#}): name a {JAR}, or remove it and {HOW_TO_INSTALL}")
            })
        };
        if let Some(named) = env::var_os("TLAFUZZ_TLC").filter(|named| !named.is_empty()) {
            return checked(Tlc::at(named, Path::new("")), "TLAFUZZ_TLC");
        }
        if let Some((named, base)) = configured {
            return checked(Tlc::at(named, base), "the classpath of [workflow.tlc]");
        }
        let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(JAR))
            .collect::<Vec<_>>();
        match [Tlc::cached_jar(cache)].into_iter().chain(on_path).find(|jar| jar.is_file()) {
            Some(jar) => checked(Tlc::at(&jar, Path::new("")), &jar.display().to_string()),
            None => bail!("TLC was not found: {HOW_TO_INSTALL}, or set TLAFUZZ_TLC to a {JAR}"),
        }
    }

    /// Instruments the build unless the cache has that done, and starts its worker.
    pub fn start(java: &Java, cache: &Cache, class_path: ClassPath, settings: &TlcSettings) -> Result<Tlc> {
        let sha256 = class_path.sha256()?;
        let (worker_class_path, classes) = Tools::compile(java, cache)?.rewritten(REWRITER, &class_path, &sha256)?;
        let mut tlc = Tlc {
            build: Build {
                sha256,
                location: class_path.to_string(),
                ..Build::new(if settings.workers > 1 { "tlcn" } else { "tlc" }, "")
            },
            class_path,
            settings: settings.clone(),
            edges: 0,
            classes,
            pool: Pool::new(worker_class_path, MAIN_CLASS, &settings.jvm_flags(settings.is_long_lived), START_UP),
            launcher: Launcher::new(java.clone())?,
        };
        tlc.greet().with_context(|| format!("the TLC in {} does not start (try `tlafuzz doctor`)", tlc.class_path))?;
        Ok(tlc)
    }

    /// Learns the version and the number of edges from a run on an empty module.
    fn greet(&mut self) -> Result<()> {
        let case = Case::read(b"---- MODULE M ----\n====", None, &|_| None)?;
        match self.pool.run(&self.launcher, &case.files(), &self.args(&case), GREETING_TIMEOUT)? {
            Exit::Finished { output, coverage, .. } => {
                let complaint =
                    || output.lines().find(|line| !line.starts_with("@!@!@")).unwrap_or("it prints nothing").to_owned();
                self.build.version = output::version(&output).with_context(complaint)?.to_owned();
                self.edges = coverage.len();
                Ok(())
            }
            Exit::TimedOut => bail!("it does not answer"),
            Exit::Died(last_words) => bail!("{last_words}"),
        }
    }

    /// The options are for one worker.
    fn has_option(&self, case: &Case, key: &str) -> bool {
        self.settings.workers == 1 && case.options().contains_key(key)
    }

    fn args(&self, case: &Case) -> Vec<String> {
        let (workers, dump) = (format!("-workers {}", self.settings.workers), format!("-dump {DUMP}"));
        let parts = [
            (true, ARGS),
            (true, &workers),
            (!self.has_option(case, STOCK), SMALL_SET),
            (true, if self.has_option(case, SIMULATE) { SIMULATION } else { &dump }),
            (self.has_option(case, COVERAGE), "-coverage 1"),
            (!case.checks_deadlock(), "-deadlock"),
        ];
        let flags =
            parts.into_iter().filter(|(is_on, _)| *is_on).flat_map(|(_, part)| part.split(' ')).map(String::from);
        flags.chain(self.settings.args.iter().cloned()).chain([format!("{}.tla", case.name())]).collect()
    }

    fn report(&self, case: &Case, exit: Exit) -> Report {
        exit.into_report(self.settings.timeout, |status, output| {
            let mut report = output::read(status, output, &read_text(&self.launcher.file(DUMP)), &case.variables());
            if self.has_option(case, SIMULATE) {
                let files = fs::read_dir(self.launcher.file("")).into_iter().flatten().flatten();
                let files = files.filter(|file| file.file_name().to_string_lossy().starts_with(SAMPLE));
                report.samples =
                    files.map(|file| output::sampled(&read_text(&file.path()), &case.variables())).collect();
                report.search = Search::Sampled;
            }
            // It takes a property of the form `[]P` for an invariant.
            if report
                .invariant
                .take_if(|name| case.needs(Need::Properties, None) && !case.has_invariant(name))
                .is_some()
            {
                report.ending = Ending::Verdict(Verdict::Temporal);
            }
            match report.ending {
                // It stops wherever it finds the violation, with states that are written but not yet counted.
                Ending::Verdict(Verdict::Temporal) => (report.is_breadth_first, report.distinct_states) = (false, None),
                Ending::Failed(..) => {
                    report.diagnosis = Some(Diagnosis::read(&report.output, case.name(), &failure::SIGNS))
                }
                _ => {}
            }
            if report.search == Search::Sampled || self.settings.workers > 1 {
                report.is_breadth_first = false;
                // The other workers go on for a while after an error, so the dump and the count need not agree.
                if report.search == Search::Sampled || report.ending != Ending::Verdict(Verdict::Pass) {
                    (report.states, report.distinct_states) = (None, None);
                }
            }
            report
        })
    }
}

impl Checker for Tlc {
    fn build(&self) -> &Build {
        &self.build
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { checks_properties: true, ..Capabilities::default() }
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        if self.has_option(case, STOCK) {
            return self.run_fresh(case);
        }
        let exit = self.pool.run(&self.launcher, &files_with_library(case), &self.args(case), self.settings.timeout)?;
        let mut report = self.report(case, exit);
        if report.search == Search::Sampled {
            // The simulator's thread goes on until it is told to stop, so its edges depend on the scheduler.
            report.coverage.fill(0);
        } else if self.settings.workers > 1 {
            // How often several workers take an edge depends on the scheduler.
            report.coverage.iter_mut().for_each(|count| *count = (*count).min(1));
        }
        if matches!(report.ending, Ending::Inconclusive(_)) {
            // Running out of memory or stack can leave any class half initialised.
            self.pool.retire();
        }
        Ok(report)
    }

    fn run_fresh(&mut self, case: &Case) -> Result<Report> {
        let flags = self.settings.jvm_flags(false);
        self.launcher.prepare(&files_with_library(case))?;
        let exit = self.launcher.run(
            &flags,
            &self.class_path.joined(),
            MAIN_CLASS,
            &self.args(case),
            self.settings.timeout + START_UP,
        )?;
        Ok(self.report(case, exit))
    }

    fn edges(&self) -> usize {
        self.edges
    }

    fn classes(&self) -> &str {
        &self.classes
    }

    fn write_witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        self.witness(evidence, folder).map(Some)
    }
}
