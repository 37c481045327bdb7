//! The entry points that libFuzzer calls: start-up, the test of one input, and mutation.

mod directory;
mod driver;
mod flags;
mod fork;
mod minimise;
mod seeds;
mod steering;
mod system;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use directory::CampaignDir;
pub use driver::{Event, drive};
use flags::{Flags, Role};
use libfuzzer_sys::Corpus;
use libfuzzer_sys::arbitrary::{self, Arbitrary, Unstructured};
use steering::Steering;
use tlafuzz_core::{Case, ReadError, Technique};
use tlafuzz_oracles::Checker;

use crate::feedback::counters::Counters;
use crate::feedback::mutator::Offer;
use crate::feedback::recent;
use crate::feedback::rotation::Rotation;
use crate::session::{Session, Source};
use crate::store::entry::is_entry;
use crate::{Campaign, Entry, Finding, How, Input, Tally};

/// The interpreter spends a tenth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Inputs between two lines of counts.
const STATUS_EVERY: u64 = 500;

/// ClusterFuzz replays a file a hundred times, and takes it for a timeout if they last a minute in all.
const LONGEST_REPLAY: Duration = Duration::from_secs(10);

/// The technique and campaign of this process. `Debug` and the mutator need them even where no checker runs.
static TARGET: OnceLock<(Technique, Campaign)> = OnceLock::new();

thread_local! {
    /// libFuzzer calls back on the thread that initialised it.
    static RUNNING: RefCell<Option<Running>> = const { RefCell::new(None) };
    /// Keeps a temporary campaign directory from being deleted before the process ends.
    static DIRECTORY: RefCell<Option<CampaignDir>> = const { RefCell::new(None) };
    static IS_REPLAYING: Cell<bool> = const { Cell::new(false) };
    /// The file that is being replayed, and since when.
    static REPLAYED: RefCell<Option<(Vec<u8>, Instant)>> = const { RefCell::new(None) };
}

/// What a process that takes inputs keeps between them.
struct Running {
    session: Session,
    counters: Counters,
    steering: Steering,
}

/// Defines a whole fuzz target for a [`Technique`].
///
/// A second argument is a function that makes a `Box<dyn Checker>`. That checker then runs in the target's own
/// process, in the place of the configured ones, and the coverage is the compiler's.
#[macro_export]
macro_rules! fuzz_technique {
    ($technique:expr) => {
        $crate::fuzz_technique!(@with $technique, None);
    };
    ($technique:expr, $checker:expr) => {
        $crate::fuzz_technique!(@with $technique, Some($checker));
    };
    (@with $technique:expr, $checker:expr) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::harness::initialise($technique, $checker),
            |input: $crate::harness::Bytes<'_>| -> libfuzzer_sys::Corpus { $crate::harness::test(&input) }
        );
        $crate::fuzz_mutators!();
    };
}

/// Gives libFuzzer our mutator and crossover. They have to be defined in the binary's own crate.
#[macro_export]
macro_rules! fuzz_mutators {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::harness::mutate(data, size, max_size, seed)
        });
        libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            $crate::harness::cross_over(first, second, out, seed)
        });
    };
}

/// An input's bytes. Its `Debug`, which `cargo fuzz fmt` prints, is the case.
pub struct Bytes<'a>(&'a [u8]);

impl<'a> Arbitrary<'a> for Bytes<'a> {
    fn arbitrary(source: &mut Unstructured<'a>) -> arbitrary::Result<Bytes<'a>> {
        source.bytes(source.len()).map(Bytes)
    }
}

impl fmt::Debug for Bytes<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match read(self.0, target().0) {
            Ok(input) => out.write_str(&input.describe()),
            Err(cause) => write!(out, "text that cannot be read: {cause}"),
        }
    }
}

/// Turns an input into a case. libFuzzer passes no path, so a replayed file is found by its contents.
fn read(bytes: &[u8], technique: Technique) -> Result<Input, ReadError> {
    let (_, campaign) = target();
    let file = Case::is_text(bytes).then(|| Flags::of_this_process().replayed_file(bytes)).flatten();
    if let Some(entry) = file.as_ref().filter(|file| is_entry(file)).and_then(|_| Entry::from_bytes(bytes).ok()) {
        return Input::new(entry.case.as_bytes(), None, technique, campaign);
    }
    Input::new(bytes, file.as_deref(), technique, campaign)
}

fn target() -> &'static (Technique, Campaign) {
    TARGET.get().expect("libFuzzer initialises a target before it uses it")
}

/// Prepares a fuzz target. If the set-up is broken, it says so in one line and exits.
pub fn initialise(technique: Technique, in_process: Option<fn() -> Box<dyn Checker>>) {
    or_stop(try_initialise(technique, in_process));
}

/// Opens the campaign and takes up the role that the command line gives. It may restart the process with our default
/// flags, and does not return after `cargo fuzz tmin` or `cargo fuzz run -j`, whose whole work is done here.
fn try_initialise(technique: Technique, in_process: Option<fn() -> Box<dyn Checker>>) -> Result<()> {
    let (directory, flags) = (CampaignDir::find(technique)?, Flags::of_this_process());
    let bare = || directory.open().map(|campaign| Campaign { in_process, ..campaign });
    let open = || bare()?.with_libraries();
    if std::env::var_os("TLAFUZZ_INSTALL").is_some_and(|value| value == "1") && !flags.has_defaults() {
        bare()?.install(&[], &mut std::io::stderr())?;
    }
    let opened = if flags.is_fuzzing() {
        bare()?.with_current_libraries()?.for_fuzzing(
            flags.number("runs"),
            flags.number("max_total_time").filter(|seconds| *seconds > 0),
            1,
        )
    } else {
        open()?
    };
    let ((_, campaign), role) = (TARGET.get_or_init(|| (technique, opened)), flags.role());
    if role != Role::Formatter {
        directory.claim(campaign, technique)?;
        campaign.record_libraries()?;
    }
    match role {
        Role::Formatter => {}
        Role::Minimiser => minimise::minimise(open()?, technique, &flags).map(|()| system::exit_without_handlers(0))?,
        _ => flags.restart_with_defaults(campaign, technique)?,
    }
    DIRECTORY.set(Some(directory));
    IS_REPLAYING.set(flags.is_replaying());
    if let Role::Forker(count) = role {
        system::exit_without_handlers(fork::supervise(&flags, count)?);
    } else if role == Role::Runner {
        campaign.check_settings(technique)?;
        let mut session = start(campaign, technique)?;
        if flags.is_fuzzing() && !campaign.is_temporary {
            campaign.mention_fallback()?;
            session.judge_dropped(&mut |_, finding, _| announce(&finding, None))?;
            session.judge_reproducers(&mut |_, finding, _| announce(&finding, None))?;
            session.start_journal(How::One(technique))?;
        }
        install(session, None);
    }
    Ok(())
}

fn start(campaign: &'static Campaign, technique: Technique) -> Result<Session> {
    system::ignore_broken_pipes();
    let session = Session::start(campaign, technique)?;
    for checker in session.checkers() {
        let build = checker.build();
        eprintln!("tlafuzz: {technique} on {build} ({}), {} edges", build.location, checker.edges());
    }
    Ok(session)
}

/// Makes this the session that gets libFuzzer's inputs.
fn install(session: Session, rotation: Option<Rotation>) {
    let counters = Counters::register(session.coverage().map(<[u8]>::len).sum());
    RUNNING.set(Some(Running { steering: Steering::new(&session, target(), rotation), session, counters }));
}

fn with_running<T>(work: impl FnOnce(&mut Running) -> T) -> T {
    RUNNING.with_borrow_mut(|running| {
        work(running.as_mut().expect("only a process that started its checkers is given inputs"))
    })
}

/// Judges an input and credits it with the checkers' coverage. `None` for bytes that stand for no case.
fn run(bytes: &[u8]) -> Option<(Option<Finding>, Tally)> {
    let of_file = if IS_REPLAYING.get() { Source::Named } else { Source::Corpus };
    let (technique, source) = with_running(|running| running.steering.origin_of(bytes, of_file))?;
    // A replayed module may use the files beside it, so its bytes alone do not say what it is.
    let read = || read(bytes, technique);
    let input = match if IS_REPLAYING.get() { read().map(Rc::new) } else { recent::get_or((technique, bytes), read) } {
        Ok(input) => input,
        Err(cause) => {
            let file = Flags::of_this_process().replayed_file(bytes)?;
            or_stop(Err(anyhow!("{}: {cause}", file.display())))
        }
    };
    with_running(|Running { session, counters, steering }| {
        session.turn_to(technique);
        // Each run of a checker has its own deadline. Telling a known defect from a new one may take many runs, and
        // longer than the 25 s that ClusterFuzz allows an input, but that is no timeout.
        let tested = or_stop(match target().1.is_temporary {
            true => system::without_alarm(|| session.test(bytes, &input, &source)),
            false => session.test(bytes, &input, &source),
        });
        or_stop(steering.learn(session, (bytes, &input), &tested));
        // libFuzzer takes a while over the counters of a mutant, only to find what the session has found already.
        if steering.leaves_corpus_to_libfuzzer() && (tested.adds_coverage || !matches!(source, Source::Mutator(_))) {
            counters.publish(session.coverage());
        }
        Some((tested.finding, session.tally().clone()))
    })
}

/// Makes the next input.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let parent = data[..size].to_vec();
    with_running(|running| running.steering.next(Offer { parent: &parent, donor: None }, seed, &mut data[..max_size]))
}

/// Like [`mutate`], and a typed mutant may take a term from the second input's case.
pub fn cross_over(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    with_running(|running| running.steering.next(Offer { parent: first, donor: Some(second) }, seed, out))
}

/// Runs one input of a fuzz target, and panics if a checker is wrong.
pub fn test(input: &Bytes<'_>) -> Corpus {
    if IS_REPLAYING.get() && target().1.is_temporary && is_replayed_enough(input.0) {
        return Corpus::Keep;
    }
    let Some((finding, tally)) = run(input.0) else { return Corpus::Reject };
    if finding.is_some() || (tally.inputs > 0 && tally.inputs.is_multiple_of(STATUS_EVERY)) {
        eprintln!("tlafuzz: {tally}");
    }
    if let Some(finding) = finding {
        announce(&finding, target().1.is_temporary.then(|| read(input.0, target().0).ok()).flatten());
    }
    system::print_at_exit(format!("tlafuzz: {tally}"));
    Corpus::Keep
}

fn is_replayed_enough(bytes: &[u8]) -> bool {
    REPLAYED.with_borrow_mut(|last| {
        last.take_if(|(file, _)| file != bytes);
        last.get_or_insert_with(|| (bytes.to_vec(), Instant::now())).1.elapsed() > LONGEST_REPLAY
    })
}

/// Panics with a finding. Given `input`, it also prints the case file, for a machine that keeps only the log.
fn announce(finding: &Finding, input: Option<Input>) -> ! {
    if let Some(id) = finding.id() {
        // ClusterFuzz takes all panics from one place for one bug, unless they start like this.
        let mut account = format!("thread '{}' panicked at 'FuzzerHash={id}'\n{finding}", target().0);
        account.extend(input.map(|input| format!("\n{}", input.case)));
        std::panic::set_hook(Box::new(move |_| {
            eprintln!("{account}");
            std::process::abort()
        }));
    }
    panic!("{finding}");
}

/// Exits on an error. A broken set-up is not the current input's fault, so it must leave no crash artifact.
fn or_stop<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("tlafuzz: {error:#}");
        system::exit_without_handlers(2)
    })
}
