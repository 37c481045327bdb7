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
use tlafuzz_campaign::{Campaign, Finding, How, Tally, Technique};
use tlafuzz_triage::Triager;

use crate::interrupt::on_interrupt;
use crate::{Corpus, Status};

const TICK: Duration = Duration::from_millis(250);

/// For the inputs in hand, the stored findings and the shrinking that are left when `--time` is over.
const GRACE: Duration = Duration::from_secs(22);

/// For the inputs in hand after Ctrl-C.
const HASTE: Duration = Duration::from_secs(3);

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
    /// Inputs to judge at once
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
    /// With the job's number.
    Event(usize, Box<Event>),
    /// With the job's number and its last words.
    Ended(usize, String),
    News(String),
    Filed(Result<()>),
    Interrupted,
}

/// A bare number is seconds.
fn parse_time(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

/// Of all, those that make the configured kind of case. With rules, `gbt` is `guarded_gbt`.
fn techniques_of(how: How, campaign: &Campaign) -> Vec<Technique> {
    let settings = campaign.settings();
    let is_wanted =
        |own: &Technique| own.accepts(settings).is_ok() && (*own != Technique::GBT || settings.rules.is_none());
    match how {
        How::One(technique) => vec![technique],
        How::All => Technique::ALL.iter().copied().filter(is_wanted).collect(),
    }
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let directory = corpus.named().or_else(|| Some(format!("corpus-{}", args.how?.name()).into()));
    let no_technique = "name a technique with --how, such as --how=gbt";
    let directory = directory.context(no_technique)?;
    // A mistake in the configuration is reported once, not by each job.
    let open = || Campaign::open(&directory)?.with_baseline(args.baseline.clone());
    let campaign = open()?;
    let how = args.how.or(campaign.how()).context(no_technique)?;
    let techniques = techniques_of(how, &campaign);
    campaign.vet(techniques[0])?;
    campaign.claim(how)?;

    let (sender, messages) = mpsc::channel();
    let interrupts = sender.clone();
    on_interrupt(move || _ = interrupts.send(Message::Interrupted))?;
    let (started, start_time) = (Instant::now(), UNIX_EPOCH.elapsed()?.as_secs());
    let mut run = Run {
        reporter: Some(Reporter::start(open()?, sender.clone())),
        supervisor: Supervisor::start(args, &directory, &techniques, sender)?,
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

/// Names the unverified entries of the run's checkers, and says how many there are. Adds to the total those that its
/// processes were stopped in the middle of.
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
    /// The stored findings are replayed whatever `--runs` is, since the exit status hangs on them.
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

    /// What is not done in time is stored already, and the next run takes it up.
    fn finish(&mut self, end: Option<Instant>) -> Result<()> {
        self.is_over = true;
        self.supervisor.dismiss();
        let has_time = |run: &Run<'_>, haste| {
            end.is_none_or(|end| end.elapsed() < GRACE) && run.interrupted.is_none_or(|time| time.elapsed() < haste)
        };
        while self.supervisor.is_busy() && has_time(self, HASTE) {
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
                    Some(finding @ Finding::Checker { id, entry, unshrunk, is_regression, .. }) => {
                        let id = format!("{id} {is_regression:?}");
                        if self
                            .reporter
                            .as_mut()
                            .is_none_or(|reporter| reporter.add(&id, entry, unshrunk.as_deref(), event.is_filed))
                        {
                            self.progress.say(&finding.to_string());
                        }
                    }
                    Some(ours) => bail!("{ours}"),
                    None => {}
                }
                self.supervisor.hear(number, *event);
            }
            Ok(Message::Ended(number, last_words)) => {
                self.supervisor
                    .bury(number, &last_words, !self.is_over)?
                    .iter()
                    .for_each(|news| self.progress.say(news));
            }
            Ok(Message::News(line)) => self.progress.say(&line),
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
