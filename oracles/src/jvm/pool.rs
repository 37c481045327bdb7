//! Runs one checker: on a warm worker, which is replaced when it is dead, stuck or spoilt, or in a new process.

use std::time::Duration;

use anyhow::{Result, bail};

use super::worker::{MAIN_CLASS, Worker};
use super::{Exit, Installation, Launcher};
use crate::host::process::run_to_end;
use crate::job::Job;

const FLAGS: [&str; 5] = [
    // Nearly nothing outlives a run, so the fewer collections fall within one, the less is copied.
    "-XX:NewRatio=1",
    "-XX:InitialRAMPercentage=25",
    // Probes push the evaluator's methods past the size at which the JIT gives up.
    "-XX:-DontCompileHugeMethods",
    // A finaliser would add its edges to a later run.
    "--finalization=disabled",
    "-XX:+DisableExplicitGC",
];

/// The timeout of a worker's first run. It is long, because a campaign starts many JVMs at once.
const WARM_UP_TIMEOUT: Duration = Duration::from_secs(120);

/// The JVMs of one checker: at most one warm worker, and the means to start others.
pub(crate) struct Pool {
    pub(crate) installation: Installation,
    /// The checker's main class.
    checker_class: &'static str,
    flags: Vec<String>,
    /// Each worker's first run, so that starting the JVM and loading classes take nothing of a case's time.
    warm_up: Job,
    /// The number of edges in the instrumented checker, once the first worker has run.
    pub(crate) edges: usize,
    // Declared before the launcher, so that the worker is gone before its folder.
    idle: Option<Worker>,
    pub(crate) launcher: Launcher,
}

impl Pool {
    pub(crate) fn new(
        installation: Installation,
        checker_class: &'static str,
        flags: &[String],
        warm_up: Job,
    ) -> Result<Pool> {
        let flags = FLAGS.map(String::from).into_iter().chain(flags.iter().cloned()).collect();
        let launcher = Launcher::new(installation.java.clone())?;
        Ok(Pool { installation, checker_class, flags, warm_up, edges: 0, idle: None, launcher })
    }

    /// Starts the first worker, and returns the output of its warm-up run. `explain_death` words the error for a worker
    /// that dies, given the first line of its log.
    pub(crate) fn start(&mut self, explain_death: fn(&str) -> String) -> Result<String> {
        match self.start_worker()? {
            Exit::Finished { output, probed, .. } => {
                self.edges = probed.coverage.len();
                Ok(output)
            }
            Exit::TimedOut { .. } => bail!("it does not answer"),
            Exit::Died { status, output } => bail!(explain_death(output.lines().next().unwrap_or(&status))),
        }
    }

    /// Starts a new worker, and says how its warm-up run ended.
    fn start_worker(&mut self) -> Result<Exit> {
        self.retire();
        self.launcher.prepare(&self.warm_up.files)?;
        let command = self.launcher.command(&self.flags, &self.installation.worker_class_path()?, MAIN_CLASS);
        let mut worker = Worker::start(command, self.launcher.log("worker.log"))?;
        let exit = worker.run(&[&[self.checker_class.into()], &self.warm_up.args[..]].concat(), WARM_UP_TIMEOUT);
        self.idle = worker.is_reusable().then_some(worker);
        Ok(exit)
    }

    /// Runs a job on the warm worker. If that dies, perhaps through no fault of the case, a new one tries once more.
    pub(crate) fn run(&mut self, job: &Job, timeout: Duration) -> Result<Exit> {
        self.run_class(self.checker_class, &[], job, timeout)
    }

    /// Like [`Pool::run`], with any main class of the checker and with flags that set system properties.
    pub(crate) fn run_class(
        &mut self,
        main_class: &str,
        properties: &[String],
        job: &Job,
        timeout: Duration,
    ) -> Result<Exit> {
        let command_line = [properties, &[main_class.into()], &job.args].concat();
        self.with_intact_cache(|pool| match pool.run_once(&command_line, job, timeout)? {
            Exit::Died { .. } => pool.run_once(&command_line, job, timeout),
            exit => Ok(exit),
        })
    }

    /// Runs the unmodified checker in a JVM of its own.
    pub(crate) fn run_fresh(
        &mut self,
        main_class: &str,
        flags: &[String],
        job: &Job,
        timeout: Duration,
    ) -> Result<Exit> {
        self.with_intact_cache(|pool| {
            pool.launcher.prepare(&job.files)?;
            let mut command = pool.launcher.command(flags, &pool.installation.class_path.joined(), main_class);
            command.args(&job.args);
            run_to_end(command, &pool.launcher.log("fresh.log"), timeout)
        })
    }

    /// Makes the next run start a new worker.
    pub(crate) fn retire(&mut self) {
        self.idle = None;
    }

    /// Makes a run, and repeats it if the cache was deleted meanwhile.
    fn with_intact_cache(&mut self, run: impl Fn(&mut Pool) -> Result<Exit>) -> Result<Exit> {
        loop {
            let exit = run(self);
            if !self.installation.restore()? {
                return exit;
            }
            self.retire();
        }
    }

    fn run_once(&mut self, command_line: &[String], job: &Job, timeout: Duration) -> Result<Exit> {
        let warmed_up = self.idle.is_none().then(|| self.start_worker()).transpose()?;
        let Some(mut worker) = self.idle.take() else {
            let death = warmed_up.filter(|exit| matches!(exit, Exit::Died { .. }));
            return Ok(death.unwrap_or(Exit::Died { status: "no worker starts".into(), output: String::new() }));
        };
        self.launcher.prepare(&job.files)?;
        let exit = worker.run(command_line, timeout);
        self.idle = worker.is_reusable().then_some(worker);
        Ok(exit)
    }
}
