//! The jobs of a run: starts them, lets them take inputs, and replaces one that dies.

use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tlafuzz_campaign::harness::Event;
use tlafuzz_campaign::{How, Tally};
use tlafuzz_oracles::Scratch;

use super::job::{Job, State};
use super::{Args, Message};
use crate::Status;

/// A run stops if this many jobs crash within this time.
const TOO_MANY_CRASHES: (usize, Duration) = (5, Duration::from_secs(600));

/// The signal by which the kernel ends a process when memory is short, which is no sign of a fault in the process.
const SIGKILL: i32 = 9;

pub(super) struct Supervisor<'r> {
    args: &'r Args,
    directory: &'r Path,
    how: How,
    sender: Sender<Message>,
    /// All jobs by number, including those that have ended.
    jobs: Vec<Job>,
    /// The edges and the features that any job has hit, for each checker.
    hit: Vec<[HashSet<u32>; 2]>,
    crashes: Vec<Instant>,
    scratch: Scratch,
}

impl<'r> Supervisor<'r> {
    pub(super) fn start(
        args: &'r Args,
        directory: &'r Path,
        how: How,
        sender: Sender<Message>,
    ) -> Result<Supervisor<'r>> {
        let (jobs, hit, crashes, scratch) = (Vec::new(), Vec::new(), Vec::new(), Scratch::new()?);
        let mut supervisor = Supervisor { args, directory, how, sender, jobs, hit, crashes, scratch };
        (0..args.jobs.get()).try_for_each(|index| supervisor.start_job(index == 0))?;
        Ok(supervisor)
    }

    fn start_job(&mut self, replays: bool) -> Result<()> {
        let (args, number) = (self.args, self.jobs.len());
        let mut command = self.scratch.command(env::current_exe()?);
        command.current_dir(env::current_dir()?).arg("job").arg("--corpus").arg(self.directory);
        command.args(args.baseline.iter().flat_map(|jar| ["--baseline".as_ref(), jar.as_os_str()]));
        command.arg(format!("--jobs={}", args.jobs)).args(args.runs.map(|runs| format!("--runs={runs}")));
        command.args(args.time.map(|time| format!("--seconds={}", time.as_secs())));
        command.args(replays.then_some("--replays")).args([self.how.name(), "--"]);
        let mut artifacts = OsString::from("-artifact_prefix=");
        artifacts.push(self.directory.join(""));
        // A reduced input would replace a corpus file, but have no stored entry from which to resume.
        command.arg(artifacts).args(["-verbosity=0", "-reduce_inputs=0"]);
        // Reloading the corpus depends on the clock, and helps only if there are several jobs.
        command.args((args.jobs.get() == 1).then_some("-reload=0"));
        // To libFuzzer, 0 means any seed.
        let seed = args.seed.map(|seed| (u64::from(seed) + number as u64) % u64::from(u32::MAX) + 1);
        command.args(seed.map(|seed| format!("-seed={seed}")));
        self.jobs.push(Job::start(command, replays, (number, self.sender.clone()))?);
        Ok(())
    }

    fn count(&self, state: State) -> usize {
        self.jobs.iter().filter(|job| job.state == state).count()
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.jobs.iter().any(|job| job.is_replaying && job.state != State::Ended)
    }

    /// Whether some job has an input to finish or its record to save. A job that is only starting has neither.
    pub(super) fn is_busy(&self) -> bool {
        self.is_replaying() || self.count(State::Waiting) + self.count(State::Working) > 0
    }

    /// Lets the waiting jobs take an input each, as far as `--runs` allows.
    pub(super) fn give_turns(&mut self) {
        if self.is_replaying() {
            return;
        }
        let taken = self.jobs.iter().map(|job| job.tally.inputs).sum::<u64>() + self.count(State::Working) as u64;
        let left = self.args.runs.map_or(u64::MAX, |runs| runs.get().saturating_sub(taken));
        let waiting = self.jobs.iter_mut().filter(|job| job.state == State::Waiting);
        waiting.take(left.try_into().unwrap_or(usize::MAX)).for_each(Job::permit);
    }

    pub(super) fn on_event(&mut self, number: usize, event: Event) {
        let job = &mut self.jobs[number];
        job.tally = event.tally;
        if event.is_waiting {
            (job.state, job.is_replaying) = (State::Waiting, false);
        }
        self.hit.resize_with(self.hit.len().max(event.new_edges.len()), Default::default);
        self.hit.iter_mut().flatten().zip(event.new_edges.into_iter().flatten()).for_each(|(all, new)| all.extend(new));
    }

    /// Handles the end of a job. Fails if the job said that the run cannot go on. Otherwise, if `is_needed`, starts a
    /// replacement and returns a notice that says why.
    pub(super) fn on_exit(&mut self, number: usize, log_tail: &str, is_needed: bool) -> Result<Option<String>> {
        let status = self.jobs[number].wait()?;
        let cause = log_tail.lines().next_back().and_then(|line| line.strip_prefix("tlafuzz: "));
        if let Some(cause) = cause.filter(|_| status.code() == Some(Status::Broken as i32)) {
            bail!("{cause}");
        } else if !is_needed {
            return Ok(None);
        }
        let mut account = format!("a fuzzing process ended unexpectedly ({status})");
        if status.signal() != Some(SIGKILL) || self.jobs[number].tally.generated == 0 {
            account = format!("{account}:\n{log_tail}");
            self.crashes.retain(|time| time.elapsed() < TOO_MANY_CRASHES.1);
            self.crashes.push(Instant::now());
            if self.crashes.len() >= TOO_MANY_CRASHES.0 {
                bail!("again and again, {account}");
            }
        }
        self.start_job(self.jobs[number].is_replaying)?;
        Ok(Some(format!("tlafuzz: starting anew, since {account}")))
    }

    pub(super) fn stop(&mut self) {
        self.jobs.iter_mut().for_each(Job::stop);
    }

    pub(super) fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.jobs.iter().for_each(|job| total.merge(&job.tally));
        for (checker, [edges, features]) in total.checkers.iter_mut().zip(&self.hit) {
            (checker.edges, checker.features) = (edges.len(), features.len());
        }
        total
    }
}
