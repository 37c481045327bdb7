//! One libFuzzer process, which is this binary again, and the supervisor's end of it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};
use tlafuzz_campaign::{Campaign, Tally, Technique, harness};

use super::Message;
use crate::{Corpus, Status};

/// Of what a job prints, which is shown only if it fails.
const LINES_KEPT: usize = 60;

/// The lines of a job's own that the user hears at once.
const NEWS: [&str; 3] = ["tlafuzz: skipping ", "tlafuzz: findings/", "/00-inputs/"];

#[derive(clap::Args)]
pub(crate) struct Args {
    how: Technique,
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// Of the whole run
    #[arg(long)]
    runs: Option<u64>,
    #[arg(long)]
    replays: bool,
    #[arg(last = true)]
    flags: Vec<OsString>,
}

pub(crate) fn run(args: Args, corpus: &Corpus) -> Result<Status> {
    let campaign = Campaign::open(&corpus.named().context("a job needs --corpus")?)?.with_baseline(args.baseline)?;
    harness::drive(campaign.for_fuzzing(args.runs), args.how, args.replays, args.flags)?;
    Ok(Status::Clean)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Starting,
    /// For leave to take an input.
    Waiting,
    Working,
    Ended,
}

pub(super) struct Job {
    process: Child,
    pub(super) technique: Technique,
    pub(super) state: State,
    /// Whether it has yet to finish with the stored findings.
    pub(super) is_replaying: bool,
    pub(super) tally: Tally,
}

impl Job {
    /// What it says goes to the sender, under this number.
    pub(super) fn start(
        mut command: Command,
        technique: Technique,
        is_replaying: bool,
        (number, sender): (usize, Sender<Message>),
    ) -> Result<Job> {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = started.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let (events, log) = process.stdout.take().zip(process.stderr.take()).context("the job has no output")?;
        let on_news = sender.clone();
        let last_words = thread::spawn(move || {
            let mut kept = VecDeque::new();
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).into_owned();
                if NEWS.iter().any(|sign| line.contains(sign)) {
                    on_news.send(Message::News(line)).ok();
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
            sender.send(Message::Ended(number, last_words.join().unwrap_or_default())).ok();
        });
        Ok(Job { process, technique, state: State::Starting, is_replaying, tally: Tally::default() })
    }

    /// Lets it take one input. If it has died, its end is on the way.
    pub(super) fn permit(&mut self) {
        self.state = State::Working;
        self.process.stdin.as_mut().and_then(|input| input.write_all(b"\n").ok());
    }

    /// It ends once it is done with the input in hand.
    pub(super) fn dismiss(&mut self) {
        self.process.stdin = None;
    }

    pub(super) fn wait(&mut self) -> Result<ExitStatus> {
        self.state = State::Ended;
        Ok(self.process.wait()?)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // It may be dead already.
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
