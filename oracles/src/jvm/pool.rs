//! Runs one checker: on a warm worker, which is replaced when it is dead, stuck or spoilt, or in a new process.

use std::time::Duration;

use anyhow::Result;

use super::worker::{MAIN_CLASS, Worker};
use super::{Exit, Installation, Launcher};
use crate::library::Files;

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

/// A campaign starts many JVMs at once, and has nothing to gain by haste.
const GREETING_TIMEOUT: Duration = Duration::from_secs(120);

/// What one run is given.
pub(crate) struct Job {
    pub(crate) files: Files,
    pub(crate) args: Vec<String>,
}

pub(crate) struct Pool {
    pub(crate) installation: Installation,
    /// The main class that a worker calls.
    checker_class: &'static str,
    flags: Vec<String>,
    /// Each worker's first run, so that starting the JVM and loading classes take nothing of a case's time.
    greeting: Job,
    // Declared before the launcher, so that the worker is gone before its folder.
    idle: Option<Worker>,
    pub(crate) launcher: Launcher,
}

impl Pool {
    pub(crate) fn new(
        installation: Installation,
        checker_class: &'static str,
        flags: &[String],
        greeting: Job,
    ) -> Result<Pool> {
        let flags = FLAGS.map(String::from).into_iter().chain(flags.iter().cloned()).collect();
        let launcher = Launcher::new(installation.java.clone())?;
        Ok(Pool { installation, checker_class, flags, greeting, idle: None, launcher })
    }

    /// Starts a new worker, and says how its first run ended.
    pub(crate) fn greet(&mut self) -> Result<Exit> {
        self.retire();
        self.launcher.prepare(&self.greeting.files)?;
        let mut command = self.launcher.command(&self.flags, &self.installation.worker_class_path()?, MAIN_CLASS);
        command.arg(self.checker_class);
        let mut worker = Worker::start(command, self.launcher.log("worker.log"))?;
        let exit = worker.run(&self.greeting.args, GREETING_TIMEOUT);
        self.idle = worker.is_reusable().then_some(worker);
        Ok(exit)
    }

    /// A worker may have been killed through no fault of the case, so the case gets a second one.
    pub(crate) fn run(&mut self, job: &Job, timeout: Duration) -> Result<Exit> {
        self.with_all_files(|pool| match pool.run_once(job, timeout)? {
            Exit::Died { .. } => pool.run_once(job, timeout),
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
        self.with_all_files(|pool| {
            pool.launcher.prepare(&job.files)?;
            pool.launcher.run(flags, &pool.installation.class_path.joined(), main_class, &job.args, timeout)
        })
    }

    /// Makes the next run start a new worker.
    pub(crate) fn retire(&mut self) {
        self.idle = None;
    }

    /// Repeats a run during which the cache was deleted.
    fn with_all_files(&mut self, run: impl Fn(&mut Pool) -> Result<Exit>) -> Result<Exit> {
        loop {
            let exit = run(self);
            if !self.installation.restore()? {
                return exit;
            }
            self.retire();
        }
    }

    fn run_once(&mut self, job: &Job, timeout: Duration) -> Result<Exit> {
        let greeted = self.idle.is_none().then(|| self.greet()).transpose()?;
        let Some(mut worker) = self.idle.take() else {
            let status = "no worker starts".into();
            return Ok(greeted
                .filter(|exit| matches!(exit, Exit::Died { .. }))
                .unwrap_or(Exit::Died { status, output: String::new() }));
        };
        self.launcher.prepare(&job.files)?;
        let exit = worker.run(&job.args, timeout);
        self.idle = worker.is_reusable().then_some(worker);
        Ok(exit)
    }
}
