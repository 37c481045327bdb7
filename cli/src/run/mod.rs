//! `tlafuzz run`: a campaign, from its start to its summary.

pub(crate) mod job;
mod progress;
mod reporter;
mod supervisor;

use std::io::{Write, stdout};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use progress::Progress;
use reporter::Reporter;
use supervisor::Supervisor;
use tlafuzz_campaign::harness::Event;
use tlafuzz_campaign::{Campaign, Finding, How, Tally};
use tlafuzz_triage::Triager;

use crate::shared::interrupt::on_interrupt;
use crate::{Corpus, Status};

const TICK: Duration = Duration::from_millis(250);

/// How long after `--time` the current inputs, the stored findings and the shrinking may take to finish.
const GRACE: Duration = Duration::from_secs(22);

/// How long after Ctrl-C the current inputs may take to finish.
const INTERRUPT_GRACE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The technique, or `all` [default: the campaign's]
    #[arg(long, value_name = "T")]
    how: Option<How>,
    /// Stops after this long, such as 90s or 10m
    #[arg(long, value_parser = parse_time)]
    time: Option<Duration>,
    /// Stops after this many inputs
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU64>,
    /// How many inputs to judge in parallel
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Seeds the mutations
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// An older build of TLC or Apalache, or of a command's program. Only findings that it does not share fail the run
    #[arg(long, value_name = "JAR")]
    baseline: Option<PathBuf>,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
}

enum Message {
    /// A job's number, and what it reports.
    Event(usize, Box<Event>),
    /// The number of a job that has ended, and the end of its standard error.
    Ended(usize, String),
    Notice(String),
    Filed(Result<()>),
    Interrupted,
}

/// Parses a duration such as `10m`. A bare number is seconds.
fn parse_time(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let directory = corpus.named().or_else(|| Some(format!("corpus-{}", args.how?.name()).into()));
    let no_technique = "name a technique with --how, such as --how=gbt";
    let directory = directory.context(no_technique)?;
    // A mistake in the configuration is reported once, not by each job.
    let open = || Campaign::open(&directory)?.with_baseline(args.baseline.clone());
    let campaign = open()?.with_current_libraries()?;
    let how = args.how.or(campaign.how()).context(no_technique)?;
    campaign.check_settings(campaign.techniques_of(how)[0])?;
    campaign.claim(how)?;
    campaign.mention_fallback()?;
    campaign.record_libraries()?;

    let (sender, messages) = mpsc::channel();
    let interrupts = sender.clone();
    on_interrupt(move || _ = interrupts.send(Message::Interrupted))?;
    let (started, start_time) = (Instant::now(), UNIX_EPOCH.elapsed()?.as_secs());
    let mut run = Run {
        reporter: Some(Reporter::start(open()?, sender.clone())),
        supervisor: Supervisor::start(args, &directory, how, sender)?,
        progress: Progress::start(),
        messages,
        is_over: false,
        interrupted: None,
        is_all_filed: false,
    };
    let end = args.time.and_then(|time| started.checked_add(time));
    let result = run.fuzz(args, end);
    if result.is_err() {
        run.interrupted.get_or_insert_with(Instant::now);
    }
    let result = result.and(run.finish(end));
    let (mut total, is_interrupted) = (run.supervisor.total(), run.interrupted.is_some());
    let is_replay_cut_short =
        run.supervisor.is_replaying() && (!campaign.findings().is_empty() || campaign.disagreements().next().is_some());
    drop(run);

    let unverified = list_unverified(&campaign, &mut total, start_time);
    if is_replay_cut_short {
        eprintln!("tlafuzz: not all stored findings were tried again, so they are unverified: give it more time");
    }
    for [method, account] in total.checkers.iter().flat_map(|checker| checker.change.accounts()) {
        eprintln!("tlafuzz: changed since the baseline: {method}: {account}");
    }
    for finding in campaign.findings() {
        eprintln!("tlafuzz: findings/{}: {}", finding.id, finding.headline);
    }
    if total.inputs > 0 || result.is_ok() {
        let summary = if args.json { serde_json::to_string(&total)? } else { total.to_string() };
        writeln!(stdout(), "{summary}")?;
    }
    result?;
    if args.time.is_some() && total.inputs > 0 && total.generated == 0 {
        eprintln!("tlafuzz: warning: all the time went into the corpus, and nothing new was tried");
    }
    match total.findings > total.already_there {
        true => Ok(Status::Finding),
        false if unverified > 0 || is_replay_cut_short => Ok(Status::Inconclusive),
        false if total.compared > 0 => Ok(Status::Clean),
        false if is_interrupted => bail!("it was interrupted before any input was compared"),
        false => bail!("no input was compared, so the run shows nothing: give it more time"),
    }
}

/// Prints the unverified entries of the run's checkers, and returns their number. Adds to the total the runs whose
/// triage was cut short when a job was stopped.
fn list_unverified(campaign: &Campaign, total: &mut Tally, start_time: u64) -> usize {
    let mut count = 0;
    for (file, entry) in campaign.unverified() {
        for answer in entry.checkers.iter().filter(|answer| answer.is_unverified()) {
            if total.checkers.is_empty() || total.checkers.iter().any(|checker| checker.name == answer.name) {
                eprintln!("tlafuzz: {}: {}", file.display(), answer.account.lines().next().unwrap_or_default());
                count += 1;
            }
            if entry.time >= start_time && answer.account.contains(Triager::CUT_SHORT) {
                total.add_cut_short(&answer.name, &answer.verdict);
            }
        }
    }
    count
}

struct Run<'r> {
    supervisor: Supervisor<'r>,
    reporter: Option<Reporter>,
    progress: Progress,
    messages: Receiver<Message>,
    is_over: bool,
    /// When Ctrl-C first came.
    interrupted: Option<Instant>,
    is_all_filed: bool,
}

impl Run<'_> {
    /// Fuzzes until a limit or Ctrl-C. `--runs` does not cut short the stored findings, which decide the exit status.
    fn fuzz(&mut self, args: &Args, end: Option<Instant>) -> Result<()> {
        loop {
            let total = self.supervisor.total();
            let is_enough = args.runs.is_some_and(|runs| total.inputs >= runs.get()) && !self.supervisor.is_replaying();
            if is_enough || self.interrupted.is_some() || end.is_some_and(|end| Instant::now() >= end) {
                return Ok(());
            }
            self.progress.show(&total);
            self.supervisor.give_turns();
            self.take_message()?;
        }
    }

    /// Waits a while for the jobs and the reporter. What is unfinished is stored already, and the next run resumes it.
    fn finish(&mut self, end: Option<Instant>) -> Result<()> {
        self.is_over = true;
        self.supervisor.stop();
        let has_time = |run: &Run<'_>, grace| {
            end.is_none_or(|end| end.elapsed() < GRACE) && run.interrupted.is_none_or(|time| time.elapsed() < grace)
        };
        while self.supervisor.is_busy() && has_time(self, INTERRUPT_GRACE) {
            self.take_message()?;
        }
        self.reporter = None;
        while !self.is_all_filed && has_time(self, Duration::ZERO) {
            self.take_message()?;
        }
        Ok(())
    }

    fn take_message(&mut self) -> Result<()> {
        match self.messages.recv_timeout(TICK) {
            Ok(Message::Event(number, event)) => {
                match &event.finding {
                    Some(finding @ Finding::Checker { id, variety, entry, unshrunk, is_regression, .. }) => {
                        let id = format!("{id} {variety} {is_regression:?}");
                        let add =
                            |reporter: &mut Reporter| reporter.add(&id, entry, unshrunk.as_deref(), event.is_filed);
                        if self.reporter.as_mut().is_none_or(add) {
                            self.progress.say(&finding.to_string());
                        }
                    }
                    Some(contradiction) => bail!("{contradiction}"),
                    None => {}
                }
                self.supervisor.on_event(number, *event);
            }
            Ok(Message::Ended(number, log_tail)) => {
                let notice = self.supervisor.on_exit(number, &log_tail, !self.is_over)?;
                notice.iter().for_each(|notice| self.progress.say(notice));
            }
            Ok(Message::Notice(line)) => self.progress.say(&line),
            Ok(Message::Filed(result)) => {
                self.is_all_filed = true;
                result?;
            }
            Ok(Message::Interrupted) => _ = self.interrupted.get_or_insert_with(Instant::now),
            Err(_) => {}
        }
        Ok(())
    }
}
