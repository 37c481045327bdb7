//! `tlafuzz repair`.

use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use similar::TextDiff;
use tlafuzz_campaign::{Campaign, write_whole};
use tlafuzz_core::repair::{Effect, MarkedModule, Repair, RepairSearch};
use tlafuzz_core::{NoPrediction, Verdict};
use tlafuzz_oracles::Ending;

use crate::options::Module;
use crate::{Corpus, Status};

/// That TLC is asked about, and that are listed after the answer.
const MAX_SHOWN: usize = 5;

/// How long after the end of `--time` TLC may still be confirming.
const GRACE: Duration = Duration::from_secs(27);

/// A run of TLC that takes all of the default deadline for a person's module, and of that for a generated one.
const PATIENT_RUN: Duration = Duration::from_secs(62);
const USUAL_RUN: Duration = Duration::from_secs(12);

/// In bytes. The search recurses as deeply as terms nest.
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

/// What a search has so far.
#[derive(Default)]
struct Progress {
    tried: usize,
    pruned: usize,
    undecided: usize,
    /// Best first.
    repairs: Vec<Repair>,
    /// Whether no candidate is left.
    is_whole: bool,
}

/// What the thread that searches tells.
enum News {
    NothingIsWrong,
    NoPrediction(NoPrediction),
    /// What is wrong with the original.
    Fault(String),
    Counts {
        tried: usize,
        pruned: usize,
        undecided: usize,
    },
    Repairs(Vec<Repair>),
    NoCandidateIsLeft,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let started = Instant::now();
    let left = |grace: Duration| args.time.saturating_add(grace).saturating_sub(started.elapsed());
    let (file, Some(draft)) = (&args.module.file, args.module.open()?) else { return Ok(Status::Inconclusive) };
    ensure!(draft.has_marks(), "{} has no mark: put a line `\\* @repair` above a definition", file.display());
    args.output.iter().try_for_each(|output| ensure_apart(output, &draft, &args.module))?;
    // A missing TLC should be told before the search, not after it.
    let campaign = || corpus.settings_for(Some(file));
    let build = campaign()?.start_tlc()?.build().to_string();

    let (mutations, time) = (args.mutations.get(), humantime::format_duration(args.time));
    let news = in_background(move |sender| search(&draft, mutations, &sender).unwrap_or_default())?;
    let mut progress = None;
    while !left(Duration::ZERO).is_zero()
        && let Some(news) = receive(&news, left(Duration::ZERO))?
    {
        let known: &mut Progress = progress.get_or_insert_default();
        match news {
            News::NothingIsWrong => {
                eprintln!("tlafuzz: there is nothing to repair: every invariant and property holds");
                return Ok(Status::Clean);
            }
            News::NoPrediction(cause) if cause.is_contradiction() => {
                bail!("tlafuzz contradicts itself, so tlafuzz is wrong and the module is not to blame: {cause}")
            }
            News::NoPrediction(cause) => {
                eprintln!("tlafuzz: {}: {cause}", file.display());
                return Ok(Status::Inconclusive);
            }
            News::Fault(fault) => eprintln!("tlafuzz: to be repaired: {fault}"),
            News::Counts { tried, pruned, undecided } => {
                (known.tried, known.pruned, known.undecided) = (tried, pruned, undecided)
            }
            News::Repairs(repairs) => known.repairs = repairs,
            News::NoCandidateIsLeft => {
                known.is_whole = true;
                break;
            }
        }
    }
    drop(news);
    let Some(Progress { tried, pruned, undecided, repairs, is_whole }) = progress else {
        eprintln!("tlafuzz: {}: {time} was too short to check the module itself: give a longer --time", file.display());
        return Ok(Status::Inconclusive);
    };
    eprintln!(
        "tlafuzz: {tried} candidates: {pruned} refuted by an earlier counterexample, {undecided} too large to check"
    );
    let (best, is_confirmed) = match confirm(&repairs, campaign, &build, || left(GRACE))? {
        Confirmation::Confirmed(place) => (place, true),
        Confirmation::Open(place) => (place, false),
        Confirmation::NoneHolds => {
            let limit = match is_whole {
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
    if !is_whole {
        eprintln!("tlafuzz: it is the best that was found in {time}, after which candidates were left");
    }
    for other in others.iter().take(MAX_SHOWN) {
        let changes = diff(other, file, 0);
        let added: Vec<_> =
            changes.lines().filter(|line| !line.starts_with("+++")).filter_map(|line| line.strip_prefix('+')).collect();
        eprintln!("tlafuzz: also possible ({}):\n  {}", account(other), added.join("\n  "));
    }
    match (&args.output, &best.files[..]) {
        (None, _) => {}
        (Some(output), [only]) => write_whole(output, only.new.as_bytes())?,
        _ => bail!("the repair changes several files, so -o cannot hold it: apply the diff"),
    }
    Ok(Status::Clean)
}

fn ensure_apart(output: &Path, draft: &MarkedModule, module: &Module) -> Result<()> {
    let inputs = draft.files().map(|(name, _)| module.file.with_file_name(name));
    let mut inputs = inputs.chain([module.file.with_extension("cfg")]).chain(module.config.clone());
    let is_input =
        output.canonicalize().is_ok_and(|own| inputs.any(|file| file.canonicalize().is_ok_and(|file| file == own)));
    ensure!(!is_input, "the output would replace an input: name another file");
    Ok(())
}

/// Nothing can interrupt the interpreter or a checker, so each works on a thread that the command need not wait for.
fn in_background<T: Send + 'static>(work: impl FnOnce(Sender<T>) + Send + 'static) -> Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK).spawn(|| work(sender))?;
    Ok(receiver)
}

/// `None` if nothing comes in time.
fn receive<T>(receiver: &Receiver<T>, patience: Duration) -> Result<Option<T>> {
    match receiver.recv_timeout(patience) {
        Ok(message) => Ok(Some(message)),
        Err(RecvTimeoutError::Timeout) => Ok(None),
        Err(RecvTimeoutError::Disconnected) => bail!("the repair broke down, which is a bug in tlafuzz"),
    }
}

/// Goes on until no candidate is left, or nobody listens, which gives `None`.
fn search(draft: &MarkedModule, mutations: usize, sender: &Sender<News>) -> Option<()> {
    let tell = |news| sender.send(news).ok();
    let mut search = match RepairSearch::new(draft, mutations) {
        Ok(Some(search)) => search,
        Ok(None) => return tell(News::NothingIsWrong),
        Err(cause) => return tell(News::NoPrediction(cause)),
    };
    tell(News::Fault(search.fault()))?;
    let mut told = 0;
    while search.advance() {
        if let Some(cause) = search.contradiction.take() {
            return tell(News::NoPrediction(cause));
        }
        tell(News::Counts { tried: search.tried, pruned: search.pruned, undecided: search.undecided })?;
        if search.count() > std::mem::replace(&mut told, search.count()) {
            tell(News::Repairs(search.best(2 * MAX_SHOWN)))?;
        }
    }
    tell(News::NoCandidateIsLeft)
}

/// What TLC makes of the repairs, each by its place among them.
enum Confirmation {
    Confirmed(usize),
    /// TLC confirmed none, and had no answer in time for this one.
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
    for (place, repair) in repairs.iter().enumerate().take(MAX_SHOWN) {
        // TLC is to stop by its own deadline, since it would outlive a command that stops waiting for it.
        let campaign = match left() {
            left if left > PATIENT_RUN => campaign()?.patient(),
            left if left > USUAL_RUN => campaign()?,
            _ => return Ok(Confirmation::Open(open.unwrap_or(place))),
        };
        let case = repair.case.clone();
        let ending = in_background(move |sender| {
            let report = campaign.start_tlc().and_then(|mut tlc| tlc.run_fresh(&case));
            sender.send(report.map(|report| report.ending)).ok();
        })?;
        match receive(&ending, left())?.transpose()? {
            Some(Ending::Verdict(Verdict::Pass)) => return Ok(Confirmation::Confirmed(place)),
            None | Some(Ending::Inconclusive(_)) => _ = open.get_or_insert(place),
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
    let of_file = repair.files.iter().map(|own| {
        let name = module.with_file_name(&own.name).display().to_string();
        TextDiff::from_lines(&own.old, &own.new).unified_diff().context_radius(context).header(&name, &name).to_string()
    });
    of_file.collect()
}
