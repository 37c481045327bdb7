//! A job is one libFuzzer process, which is this binary again. This file has its entry point and the supervisor's
//! handle on it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};
use tlafuzz_campaign::{Campaign, How, Tally, harness};

use super::Message;
use crate::{Corpus, Status};

/// How much of the end of a job's standard error is kept. It is shown only if the job fails.
const LINES_KEPT: usize = 60;

/// A line of a job's standard error that contains one of these is shown to the user at once.
const NOTICES: [&str; 3] = ["tlafuzz: skipping ", "tlafuzz: findings/", "/00-inputs/"];

#[derive(clap::Args)]
pub(crate) struct Args {
    how: How,
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// The limit on the inputs of the whole run, over all jobs
    #[arg(long)]
    runs: Option<u64>,
    /// The limit on the seconds of the run
    #[arg(long)]
    seconds: Option<u64>,
    /// The number of jobs in the run
    #[arg(long)]
    jobs: usize,
    #[arg(long)]
    replays: bool,
    #[arg(last = true)]
    flags: Vec<OsString>,
}

pub(crate) fn run(args: Args, corpus: &Corpus) -> Result<Status> {
    let campaign = Campaign::open(&corpus.named().context("a job needs --corpus")?)?
        .with_baseline(args.baseline)?
        .with_libraries()?;
    harness::drive(campaign.for_fuzzing(args.runs, args.seconds, args.jobs), args.how, args.replays, args.flags)?;
    Ok(Status::Clean)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Starting,
    /// Waiting for permission to take an input.
    Waiting,
    Working,
    Ended,
}

pub(super) struct Job {
    process: Child,
    pub(super) state: State,
    /// Whether the job has yet to finish with the stored findings.
    pub(super) is_replaying: bool,
    pub(super) tally: Tally,
}

impl Job {
    /// Starts the process. Its events and its end are sent to `sender`, tagged with `number`.
    pub(super) fn start(
        mut command: Command,
        is_replaying: bool,
        (number, sender): (usize, Sender<Message>),
    ) -> Result<Job> {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = started.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let (events, log) = process.stdout.take().zip(process.stderr.take()).context("the job has no output")?;
        let notices = sender.clone();
        let log_tail = thread::spawn(move || {
            let mut kept = VecDeque::new();
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).into_owned();
                if NOTICES.iter().any(|sign| line.contains(sign)) {
                    notices.send(Message::Notice(line)).ok();
                } else {
                    kept.drain(..kept.len().saturating_sub(LINES_KEPT));
                    kept.push_back(line);
                }
            }
            Vec::from(kept).join("\n")
        });
        thread::spawn(move || {
            for line in BufReader::new(events).lines().map_while(Result::ok) {
                serde_json::from_str(&line).ok().and_then(|event| sender.send(Message::Event(number, event)).ok());
            }
            sender.send(Message::Ended(number, log_tail.join().unwrap_or_default())).ok();
        });
        Ok(Job { process, state: State::Starting, is_replaying, tally: Tally::default() })
    }

    /// Lets the job take one input. A failed write is ignored, since a dead job sends `Ended`.
    pub(super) fn permit(&mut self) {
        self.state = State::Working;
        self.process.stdin.as_mut().and_then(|input| input.write_all(b"\n").ok());
    }

    /// Closes the job's standard input, so that it ends after its current input.
    pub(super) fn stop(&mut self) {
        self.process.stdin = None;
    }

    pub(super) fn wait(&mut self) -> Result<ExitStatus> {
        self.state = State::Ended;
        Ok(self.process.wait()?)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // The process may have ended already.
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
