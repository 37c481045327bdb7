//! `tlafuzz repair`: searches for mutations that make a module's properties hold, and has TLC confirm the best.

use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use similar::TextDiff;
use tlafuzz_campaign::{Campaign, write_atomically};
use tlafuzz_core::repair::{Effect, MarkedModule, Repair, RepairSearch};
use tlafuzz_core::{NoPrediction, Verdict};
use tlafuzz_oracles::Ending;

use crate::shared::options::{Module, replaced_input};
use crate::{Corpus, Status};

/// The most repairs that TLC is asked about, and the most alternatives that are listed after the answer.
const MAX_SHOWN: usize = 5;

/// How long after the end of `--time` TLC may still be confirming.
const GRACE: Duration = Duration::from_secs(27);

/// The longest that TLC can take with the long timeout, and with the usual one.
const LONG_RUN: Duration = Duration::from_secs(62);
const USUAL_RUN: Duration = Duration::from_secs(12);

/// The stack size of a background thread, in bytes. The search recurses as deeply as terms nest.
const STACK: usize = 16 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    module: Module,
    /// The most mutations in each marked expression
    #[arg(long, value_name = "N", default_value = "2")]
    mutations: NonZeroUsize,
    /// How long to search, such as 30s or 10m
    #[arg(long, value_parser = humantime::parse_duration, default_value = "45s")]
    time: Duration,
    /// Also writes the repaired module here
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The numbers of candidates.
#[derive(Default)]
struct Counts {
    tried: usize,
    pruned: usize,
    undecided: usize,
}

/// What a search has found so far.
#[derive(Default)]
struct Progress {
    counts: Counts,
    /// The repairs, best first.
    repairs: Vec<Repair>,
    /// Whether no candidate is left.
    is_exhausted: bool,
}

/// A message from the search thread.
enum Update {
    NothingIsWrong,
    NoPrediction(NoPrediction),
    /// What is wrong with the original.
    Fault(String),
    Counts(Counts),
    Repairs(Vec<Repair>),
    NoCandidateIsLeft,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let (file, Some(marked)) = (&args.module.file, args.module.open()?) else { return Ok(Status::Inconclusive) };
    ensure!(marked.has_marks(), "{} has no mark: put a line `\\* @repair` above a definition", file.display());
    let modules = marked.files().map(|(name, _)| file.with_file_name(name));
    let inputs = modules.chain([file.with_extension("cfg")]).chain(args.module.config.clone());
    let replaced = args.output.as_ref().and_then(|output| replaced_input(output, inputs));
    ensure!(replaced.is_none(), "the output would replace an input: name another file");
    // A missing TLC should be reported before the search, not after it.
    let campaign = || corpus.settings_for(Some(file));
    let build = campaign()?.start_tlc()?.build().to_string();

    // The start of a JVM can take seconds, and is no part of the search's time.
    let started = Instant::now();
    let left = |grace: Duration| args.time.saturating_add(grace).saturating_sub(started.elapsed());
    let (mutations, time) = (args.mutations.get(), humantime::format_duration(args.time));
    let updates = in_background(move |sender| search(&marked, mutations, &sender).unwrap_or_default())?;
    let mut progress = None;
    while !left(Duration::ZERO).is_zero()
        && let Some(update) = receive(&updates, left(Duration::ZERO))?
    {
        let known: &mut Progress = progress.get_or_insert_default();
        match update {
            Update::NothingIsWrong => {
                eprintln!("tlafuzz: there is nothing to repair: every invariant and property holds");
                return Ok(Status::Clean);
            }
            Update::NoPrediction(cause) if cause.is_contradiction() => {
                bail!("tlafuzz contradicts itself, so tlafuzz is wrong and the module is not to blame: {cause}")
            }
            Update::NoPrediction(cause) => {
                eprintln!("tlafuzz: {}: {cause}", file.display());
                return Ok(Status::Inconclusive);
            }
            Update::Fault(fault) => eprintln!("tlafuzz: to be repaired: {fault}"),
            Update::Counts(counts) => known.counts = counts,
            Update::Repairs(repairs) => known.repairs = repairs,
            Update::NoCandidateIsLeft => {
                known.is_exhausted = true;
                break;
            }
        }
    }
    drop(updates);
    let Some(Progress { counts, repairs, is_exhausted }) = progress else {
        eprintln!("tlafuzz: {}: {time} was too short to check the module itself: give a longer --time", file.display());
        return Ok(Status::Inconclusive);
    };
    let Counts { tried, pruned, undecided } = counts;
    eprintln!(
        "tlafuzz: {tried} candidates: {pruned} refuted by an earlier counterexample, {undecided} too large to check"
    );
    let (best, is_confirmed) = match confirm(&repairs, campaign, &build, || left(GRACE))? {
        Confirmation::Confirmed(index) => (index, true),
        Confirmation::Open(index) => (index, false),
        Confirmation::NoneHolds => {
            let limit = match is_exhausted {
                true => format!("with up to {} mutations in each marked expression", args.mutations),
                false => format!("in {time}, after which candidates were left"),
            };
            eprintln!("tlafuzz: no repair was found {limit}");
            return Ok(Status::Finding);
        }
    };
    let (best, others) = (&repairs[best], &repairs[best + 1..]);
    write!(stdout(), "{}", diff(best, file, 3))?;
    if !is_confirmed {
        eprintln!("tlafuzz: {build} did not finish in time, so this repair is not confirmed ({})", account(best));
        return Ok(Status::Inconclusive);
    }
    eprintln!("tlafuzz: {build} confirms this repair ({})", account(best));
    if !is_exhausted {
        eprintln!("tlafuzz: it is the best that was found in {time}, after which candidates were left");
    }
    for other in others.iter().take(MAX_SHOWN) {
        let changes = diff(other, file, 0);
        let mut added =
            changes.lines().filter(|line| !line.starts_with("+++")).filter_map(|line| line.strip_prefix('+'));
        eprintln!("tlafuzz: also possible ({}):\n  {}", account(other), added.join("\n  "));
    }
    match (&args.output, &best.files[..]) {
        (None, _) => {}
        (Some(output), [only]) => write_atomically(output, only.new.as_bytes())?,
        _ => bail!("the repair changes several files, so -o cannot hold it: apply the diff"),
    }
    Ok(Status::Clean)
}

/// Runs work on a thread that the command need not wait for, since the interpreter and TLC cannot be interrupted.
fn in_background<T: Send + 'static>(work: impl FnOnce(Sender<T>) + Send + 'static) -> Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK).spawn(|| work(sender))?;
    Ok(receiver)
}

/// Waits for a message, and returns `None` if none comes in time.
fn receive<T>(receiver: &Receiver<T>, timeout: Duration) -> Result<Option<T>> {
    match receiver.recv_timeout(timeout) {
        Ok(message) => Ok(Some(message)),
        Err(RecvTimeoutError::Timeout) => Ok(None),
        Err(RecvTimeoutError::Disconnected) => bail!("the repair broke down, which is a bug in tlafuzz"),
    }
}

/// Searches until no candidate is left. Stops early, with `None`, once the receiver is gone.
fn search(marked: &MarkedModule, mutations: usize, sender: &Sender<Update>) -> Option<()> {
    let tell = |update| sender.send(update).ok();
    let mut search = match RepairSearch::new(marked, mutations) {
        Ok(Some(search)) => search,
        Ok(None) => return tell(Update::NothingIsWrong),
        Err(cause) => return tell(Update::NoPrediction(cause)),
    };
    tell(Update::Fault(search.fault()))?;
    let mut told = 0;
    while search.advance() {
        if let Some(cause) = search.contradiction.take() {
            return tell(Update::NoPrediction(cause));
        }
        tell(Update::Counts(Counts { tried: search.tried, pruned: search.pruned, undecided: search.undecided }))?;
        if search.count() > std::mem::replace(&mut told, search.count()) {
            tell(Update::Repairs(search.best(2 * MAX_SHOWN)))?;
        }
    }
    tell(Update::NoCandidateIsLeft)
}

/// TLC's verdict on the repairs. Each number is an index into them.
enum Confirmation {
    Confirmed(usize),
    /// TLC confirmed none, and had no answer in time for this repair.
    Open(usize),
    NoneHolds,
}

fn confirm(
    repairs: &[Repair],
    campaign: impl Fn() -> Result<Campaign>,
    build: &str,
    left: impl Fn() -> Duration,
) -> Result<Confirmation> {
    let mut open = None;
    for (index, repair) in repairs.iter().enumerate().take(MAX_SHOWN) {
        // TLC is to stop by its own deadline, since it would outlive a command that stops waiting for it.
        let campaign = match left() {
            left if left > LONG_RUN => campaign()?.with_long_timeouts(),
            left if left > USUAL_RUN => campaign()?,
            _ => return Ok(Confirmation::Open(open.unwrap_or(index))),
        };
        let case = repair.case.clone();
        let ending = in_background(move |sender| {
            let report = campaign.start_tlc().and_then(|mut tlc| tlc.run_fresh(&case));
            sender.send(report.map(|report| report.ending)).ok();
        })?;
        match receive(&ending, left())?.transpose()? {
            Some(Ending::Verdict(Verdict::Pass)) => return Ok(Confirmation::Confirmed(index)),
            None | Some(Ending::Inconclusive(_)) => _ = open.get_or_insert(index),
            Some(other) => {
                eprintln!("tlafuzz: {build} does not confirm a repair ({}): it reports {other}", account(repair))
            }
        }
    }
    Ok(open.map_or(Confirmation::NoneHolds, Confirmation::Open))
}

fn account(repair: &Repair) -> String {
    let flag = match repair.effect {
        Effect::Changes => "",
        Effect::Disables => "; it only disables behaviour",
        Effect::Silences => "; it only disables behaviour: an action or a formula no longer does anything",
    };
    format!("{}{flag}", repair.operators.join(", "))
}

fn diff(repair: &Repair, module: &Path, context: usize) -> String {
    let diffs = repair.files.iter().map(|file| {
        let name = module.with_file_name(&file.name).display().to_string();
        let diff = TextDiff::from_lines(&file.old, &file.new);
        diff.unified_diff().context_radius(context).header(&name, &name).to_string()
    });
    diffs.collect()
}
