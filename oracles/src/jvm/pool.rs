//! Keeps a warm worker at hand, and replaces one that is dead, stuck or spoilt.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;

use super::worker::{MAIN_CLASS, Worker};
use super::{Exit, Launcher};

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

/// For the run that shows whether a build works. A campaign starts many JVMs at once, and has nothing to gain by haste.
pub(crate) const GREETING_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Pool {
    class_path: OsString,
    checker_class: &'static str,
    flags: Vec<String>,
    /// Added to the first run of a worker, which also starts the JVM and loads the classes.
    start_up: Duration,
    idle: Option<Worker>,
}

impl Pool {
    pub(crate) fn new(class_path: OsString, checker_class: &'static str, flags: &[String], start_up: Duration) -> Pool {
        let flags = FLAGS.map(String::from).into_iter().chain(flags.iter().cloned()).collect();
        Pool { class_path, checker_class, flags, start_up, idle: None }
    }

    /// A worker may have been killed through no fault of the case, so the case gets a second one.
    pub(crate) fn run(
        &mut self,
        launcher: &Launcher,
        files: &[(String, String)],
        args: &[String],
        timeout: Duration,
    ) -> Result<Exit> {
        let mut attempt = || -> Result<Exit> {
            launcher.prepare(files)?;
            let (mut worker, timeout) = match self.idle.take() {
                Some(worker) => (worker, timeout),
                None => (self.start(launcher)?, timeout + self.start_up),
            };
            let exit = worker.run(args, timeout);
            self.idle = worker.is_reusable().then_some(worker);
            Ok(exit)
        };
        match attempt()? {
            Exit::Died(_) => attempt(),
            exit => Ok(exit),
        }
    }

    /// Makes the next run start a new worker.
    pub(crate) fn retire(&mut self) {
        self.idle = None;
    }

    fn start(&self, launcher: &Launcher) -> Result<Worker> {
        let mut command = launcher.command(&self.flags, &self.class_path, MAIN_CLASS);
        command.arg(self.checker_class);
        Worker::start(command, launcher.log("worker.log"))
    }
}
