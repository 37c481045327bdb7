//! The jobs of a run: starts them, takes turns among the techniques, and replaces one that dies.

use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tlafuzz_campaign::harness::Event;
use tlafuzz_campaign::{Tally, Technique};
use tlafuzz_oracles::Scratch;

use super::job::{Job, State};
use super::{Args, Message};
use crate::Status;

/// A run stops if this many jobs crash within this time.
const TOO_MANY_CRASHES: (usize, Duration) = (5, Duration::from_secs(600));

/// The signal by which the kernel ends a process when memory is short, which is no sign of a fault in the process.
const SIGKILL: i32 = 9;

/// How many times its usual share a technique gets while it has reached the most of a change.
const AHEAD: f64 = 4.0;

pub(super) struct Supervisor<'r> {
    args: &'r Args,
    directory: &'r Path,
    sender: Sender<Message>,
    /// All jobs by number, including those that have ended.
    jobs: Vec<Job>,
    /// The seconds that each technique has had, for each of its shares.
    used: Vec<(Technique, f64)>,
    edges: Vec<HashSet<u32>>,
    crashes: Vec<Instant>,
    scratch: Scratch,
}

impl<'r> Supervisor<'r> {
    /// Starts the same number of jobs for each technique. Only `--jobs` of them work at a time.
    pub(super) fn start(
        args: &'r Args,
        directory: &'r Path,
        techniques: &[Technique],
        sender: Sender<Message>,
    ) -> Result<Supervisor<'r>> {
        let mut supervisor = Supervisor {
            args,
            directory,
            sender,
            jobs: Vec::new(),
            used: techniques.iter().map(|technique| (*technique, 0.0)).collect(),

            edges: Vec::new(),
            crashes: Vec::new(),
            scratch: Scratch::new()?,
        };
        let count = args.jobs.get().next_multiple_of(techniques.len());
        for (index, technique) in techniques.iter().cycle().take(count).enumerate() {
            supervisor.start_job(*technique, index == 0)?;
        }
        Ok(supervisor)
    }

    fn start_job(&mut self, technique: Technique, replays: bool) -> Result<()> {
        let (args, number) = (self.args, self.jobs.len());
        let mut command = self.scratch.command(env::current_exe()?);
        command.current_dir(env::current_dir()?).arg("job").arg("--corpus").arg(self.directory);
        command.args(args.baseline.iter().flat_map(|jar| ["--baseline".as_ref(), jar.as_os_str()]));
        command.args(args.runs.map(|runs| format!("--runs={runs}")));
        let shares: u32 = self.used.iter().map(|(other, _)| other.share()).sum();
        let share = (args.jobs.get() as f64 / args.jobs.get().div_ceil(self.used.len()) as f64
            * f64::from(technique.share())
            / f64::from(shares))
        .min(1.0);
        command.args(args.time.map(|time| format!("--seconds={}", (time.as_secs_f64() * share) as u64)));
        command.args(replays.then_some("--replays")).args([technique.name(), "--"]);
        let mut artifacts = OsString::from("-artifact_prefix=");
        artifacts.push(self.directory.join(""));
        // A reduced input would replace a corpus file, but have no stored entry from which to resume.
        command.arg(artifacts).args(["-verbosity=0", "-reduce_inputs=0"]);
        // Reloading the corpus depends on the clock, and helps only if several jobs share a technique.
        command.args((args.jobs.get() <= self.used.len()).then_some("-reload=0"));
        // To libFuzzer, 0 means any seed.
        let seed = args.seed.map(|seed| (u64::from(seed) + number as u64) % u64::from(u32::MAX) + 1);
        command.args(seed.map(|seed| format!("-seed={seed}")));
        self.jobs.push(Job::start(command, technique, replays, (number, self.sender.clone()))?);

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

    /// Lets waiting jobs take an input, starting with the technique that has had the least time or the fewest inputs.
    pub(super) fn give_turns(&mut self) {
        // A run by count must not depend on which job is ready first.
        let is_by_count = self.args.runs.is_some();
        if self.is_replaying() || (is_by_count && self.count(State::Starting) > 0) {
            return;
        }
        let inputs_of = |jobs: &[Job], technique: Option<Technique>| -> u64 {
            let jobs = jobs.iter().filter(|job| technique.is_none_or(|wanted| job.technique == wanted));
            jobs.map(|job| job.tally.inputs).sum()
        };
        let left = self.args.runs.map_or(u64::MAX, |runs| runs.get().saturating_sub(inputs_of(&self.jobs, None)));
        for _ in self.count(State::Working)..self.args.jobs.get().min(left.try_into().unwrap_or(usize::MAX)) {
            let share = |job: &Job| match is_by_count {
                true => inputs_of(&self.jobs, Some(job.technique)) as f64,
                false => self.used.iter().find(|used| used.0 == job.technique).map_or(0.0, |used| used.1),
            };
            let waiting = self.jobs.iter().enumerate().filter(|(_, job)| job.state == State::Waiting);
            let Some((next, _)) = waiting.min_by(|left, right| share(left.1).total_cmp(&share(right.1))) else {
                return;
            };

            self.jobs[next].permit();
        }
    }

    /// The share of a job's technique. It is larger if no other has reached more of the difference from the baseline.
    fn share_of(&self, job: &Job) -> f64 {
        let reached = |job: &Job| job.tally.checkers.iter().map(|checker| checker.change.reached()).sum::<usize>();
        let is_ahead = self.jobs.iter().all(|other| reached(other) <= reached(job)) && reached(job) > 0;
        f64::from(job.technique.share()) * if is_ahead { AHEAD } else { 1.0 }
    }

    pub(super) fn on_event(&mut self, number: usize, event: Event) {
        let share = self.share_of(&self.jobs[number]);
        let job = &mut self.jobs[number];
        if let Some(used) = self.used.iter_mut().find(|used| used.0 == job.technique && job.state == State::Working) {
            used.1 += job.turn_started.elapsed().as_secs_f64() / share;
        }
        job.tally = event.tally;
        if event.is_waiting {
            (job.state, job.is_replaying) = (State::Waiting, false);
        }
        self.edges.resize_with(self.edges.len().max(event.new_edges.len()), HashSet::new);
        self.edges.iter_mut().zip(event.new_edges).for_each(|(all, new)| all.extend(new));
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
        self.start_job(self.jobs[number].technique, self.jobs[number].is_replaying)?;
        Ok(Some(format!("tlafuzz: starting anew, since {account}")))
    }

    pub(super) fn stop(&mut self) {
        self.jobs.iter_mut().for_each(Job::stop);
    }

    pub(super) fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.jobs.iter().for_each(|job| total.merge(&job.tally));
        total.checkers.iter_mut().zip(&self.edges).for_each(|(checker, edges)| checker.edges = edges.len());
        total
    }
}
