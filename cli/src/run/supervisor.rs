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

/// A run stops if this many jobs end within this time.
const TOO_MANY_ENDS: (usize, Duration) = (5, Duration::from_secs(600));

/// As the kernel ends a process when memory is short. That is no sign of a fault in the process.
const SIGKILL: i32 = 9;

pub(super) struct Supervisor<'r> {
    args: &'r Args,
    directory: &'r Path,
    sender: Sender<Message>,
    /// By number, those that have ended too.
    jobs: Vec<Job>,
    /// The seconds that each technique has had, and when each job's turn began.
    used: Vec<(Technique, f64)>,
    turns: Vec<Instant>,
    edges: Vec<HashSet<u32>>,
    crashes: Vec<Instant>,
    scratch: Scratch,
}

impl<'r> Supervisor<'r> {
    /// Each technique gets as many jobs, of which only `--jobs` in all work at a time.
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
            turns: Vec::new(),
            edges: Vec::new(),
            crashes: Vec::new(),
            scratch: Scratch::new()?,
        };
        let count = args.jobs.get().next_multiple_of(techniques.len());
        for (index, technique) in techniques.iter().cycle().take(count).enumerate() {
            supervisor.hire(*technique, index == 0)?;
        }
        Ok(supervisor)
    }

    fn hire(&mut self, technique: Technique, replays: bool) -> Result<()> {
        let (args, number) = (self.args, self.jobs.len());
        let mut command = self.scratch.command(env::current_exe()?);
        command.current_dir(env::current_dir()?).arg("job").arg("--corpus").arg(self.directory);
        command.args(args.baseline.iter().flat_map(|jar| ["--baseline".as_ref(), jar.as_os_str()]));
        command.args(args.runs.map(|runs| format!("--runs={runs}")));
        command.args(replays.then_some("--replays")).args([technique.name(), "--"]);
        let mut artifacts = OsString::from("-artifact_prefix=");
        artifacts.push(self.directory.join(""));
        // A shorter input that does the same would have no entry from which to resume.
        command.arg(artifacts).args(["-verbosity=0", "-reduce_inputs=0"]);
        // When the corpus is read again depends on the clock, and only another job can have added to it.
        command.args((args.jobs.get() <= self.used.len()).then_some("-reload=0"));
        // To libFuzzer, 0 means any seed.
        command.args(
            args.seed.map(|seed| format!("-seed={}", (u64::from(seed) + number as u64) % u64::from(u32::MAX) + 1)),
        );
        self.jobs.push(Job::start(command, technique, replays, (number, self.sender.clone()))?);
        self.turns.push(Instant::now());
        Ok(())
    }

    fn count(&self, state: State) -> usize {
        self.jobs.iter().filter(|job| job.state == state).count()
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.jobs.iter().any(|job| job.is_replaying && job.state != State::Ended)
    }

    /// Whether some job has an input in hand or its record to save. One that is still starting has neither.
    pub(super) fn is_busy(&self) -> bool {
        self.is_replaying() || self.count(State::Waiting) + self.count(State::Working) > 0
    }

    /// Lets waiting jobs go on, those of the technique that has had least first.
    pub(super) fn give_turns(&mut self) {
        // A run by count must not depend on which job is ready first.
        let is_by_count = self.args.runs.is_some();
        if self.is_replaying() || (is_by_count && self.count(State::Starting) > 0) {
            return;
        }
        let inputs_of = |jobs: &[Job], technique: Option<Technique>| -> u64 {
            jobs.iter().filter(|job| technique.is_none_or(|own| job.technique == own)).map(|job| job.tally.inputs).sum()
        };
        let left = self.args.runs.map_or(u64::MAX, |runs| runs.get().saturating_sub(inputs_of(&self.jobs, None)));
        for _ in self.count(State::Working)..self.args.jobs.get().min(left.try_into().unwrap_or(usize::MAX)) {
            let share = |job: &Job| match is_by_count {
                true => inputs_of(&self.jobs, Some(job.technique)) as f64,
                false => self.used.iter().find(|own| own.0 == job.technique).map_or(0.0, |own| own.1),
            };
            let waiting = self.jobs.iter().enumerate().filter(|(_, job)| job.state == State::Waiting);
            let Some((next, _)) = waiting.min_by(|left, right| share(left.1).total_cmp(&share(right.1))) else {
                return;
            };
            self.turns[next] = Instant::now();
            self.jobs[next].permit();
        }
    }

    pub(super) fn hear(&mut self, number: usize, event: Event) {
        let job = &mut self.jobs[number];
        if let Some(used) = self.used.iter_mut().find(|own| own.0 == job.technique && job.state == State::Working) {
            used.1 += self.turns[number].elapsed().as_secs_f64();
        }
        job.tally = event.tally;
        if event.is_waiting {
            (job.state, job.is_replaying) = (State::Waiting, false);
        }
        self.edges.resize_with(self.edges.len().max(event.new_edges.len()), HashSet::new);
        self.edges.iter_mut().zip(event.new_edges).for_each(|(all, new)| all.extend(new));
    }

    /// Fails if the job said that the run cannot go on. Otherwise, if it `is_needed`, starts another and says why.
    pub(super) fn bury(&mut self, number: usize, last_words: &str, is_needed: bool) -> Result<Option<String>> {
        let status = self.jobs[number].wait()?;
        let cause = last_words.lines().next_back().and_then(|line| line.strip_prefix("tlafuzz: "));
        if let Some(cause) = cause.filter(|_| status.code() == Some(Status::Broken as i32)) {
            bail!("{cause}");
        } else if !is_needed {
            return Ok(None);
        }
        let mut account = format!("a fuzzing process ended unexpectedly ({status})");
        if status.signal() != Some(SIGKILL) || self.jobs[number].tally.generated == 0 {
            account = format!("{account}:\n{last_words}");
            self.crashes.retain(|time| time.elapsed() < TOO_MANY_ENDS.1);
            self.crashes.push(Instant::now());
            if self.crashes.len() >= TOO_MANY_ENDS.0 {
                bail!("again and again, {account}");
            }
        }
        self.hire(self.jobs[number].technique, self.jobs[number].is_replaying)?;
        Ok(Some(format!("tlafuzz: starting anew, since {account}")))
    }

    pub(super) fn dismiss(&mut self) {
        self.jobs.iter_mut().for_each(Job::dismiss);
    }

    pub(super) fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.jobs.iter().for_each(|job| total.merge(&job.tally));
        total.checkers.iter_mut().zip(&self.edges).for_each(|(checker, edges)| checker.edges = edges.len());
        total
    }
}
