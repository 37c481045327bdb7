//! Draws a combination of options for a case of the `modes` target.

use std::num::NonZeroU16;

use fastrand::Rng;
use strum::VariantArray;
use tlafuzz_core::{Case, Need, Options, Prediction, Settings, Switch, Verdict};
use tlafuzz_interpreter::Operator;
use tlafuzz_tla::syntax::Op;

use super::keys::*;
use crate::library::JSON_LAWS;

/// A depth-first search of a large model goes through it once for each level, and so gets fewer than this many.
const MAX_LEVELS: usize = 16;

/// The fewest KiB of an off-heap fingerprint set.
const MIN_OFF_HEAP: usize = 4;

/// How TLC goes through the states.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    Plain,
    Continued,
    Parallel,
    /// It ends in an error, since the invariants are asserted.
    Asserting,
    Simulated,
    Generated,
    DepthFirst,
    /// With the queue and the fingerprint set that a warm worker lacks. It takes a new process.
    OnDisk,
    /// Resumed from a checkpoint. It takes two new processes, and seconds until the first checkpoint.
    Recovered,
}

pub(super) fn weighted<T: Copy>(rng: &mut Rng, options: &[(T, usize)]) -> T {
    let mut point = rng.usize(..options.iter().map(|(_, weight)| weight).sum::<usize>());
    let is_hit = |(_, weight): &&(T, usize)| point.checked_sub(*weight).map(|rest| point = rest).is_none();
    options.iter().find(is_hit).expect("the point lies within the weights").0
}

pub(super) fn count(number: usize) -> NonZeroU16 {
    NonZeroU16::new(number.min(u16::MAX.into()) as u16).unwrap_or(NonZeroU16::MIN)
}

/// Draws one of the modes of Apalache that suit a case, which it searches to `length`. One draw in four is of none.
fn draw_for_apalache(
    case: &Case,
    prediction: &Prediction,
    length: Option<usize>,
    rng: &mut Rng,
) -> Option<ApalacheMode> {
    let is_safety = !case.needs(Need::Properties, None);
    let is_met = |steps| length.is_none_or(|length| steps <= length);
    let suits = |mode: &&ApalacheMode| match mode {
        // Every target gets this one now and then.
        ApalacheMode::Printed => false,
        ApalacheMode::ViaJson | ApalacheMode::ViaTla => true,
        ApalacheMode::Offline | ApalacheMode::KeepDisabled | ApalacheMode::InvariantAfter => true,
        ApalacheMode::Cinit => case.needs(Need::Constants, None),
        ApalacheMode::MaxError | ApalacheMode::TraceInvariant => {
            is_safety && prediction.steps_to(Verdict::Counterexample).is_some_and(is_met)
        }
        _ => is_safety,
    };
    let suited: Vec<_> = ApalacheMode::VARIANTS.iter().filter(suits).collect();
    rng.choice(suited).copied().filter(|_| rng.u8(..4) > 0)
}

/// Draws the options of a model with thousands of states. They choose where TLC keeps those, and print none of them.
fn draw_for_large(options: &mut Options, prediction: &Prediction, has_property: bool, rng: &mut Rng) {
    let depth = prediction.states().last().map_or(0, |(_, depth)| depth);
    POLYNOMIAL.set(options, rng.u8(..POLYNOMIALS as u8));
    if depth < MAX_LEVELS && !has_property && prediction.distinct_states().is_some() && rng.u8(..6) == 0 {
        return DFID.set(options, count(depth + 3));
    }
    let storage = rng.u8(..4);
    // Several workers make every known build hang with a small off-heap set, and it takes a timeout to learn that.
    if rng.u8(..if storage == 0 { 16 } else { 3 }) == 0 {
        WORKERS.set(options, count(rng.usize(2..=4)));
    }
    match storage {
        0 => {
            // A KiB holds 128 fingerprints. TLC finds a place in another way if their number is a power of two.
            let size = (prediction.states().len() / rng.usize(130..600)).max(MIN_OFF_HEAP);
            FINGERPRINTS.set(options, Fingerprints::OffHeap);
            OFF_HEAP.set(options, count(if rng.bool() { 1 << size.ilog2() } else { size }));
        }
        1 if rng.bool() => QUEUE.set(options, weighted(rng, &[(Queue::Disk, 2), (Queue::Bytes, 1)])),
        1 => STOCK.set(options, Switch::On),
        _ => {}
    }
}

/// Draws the options of both checkers. `length` is the bound of Apalache's search, if it has one.
pub(super) fn draw(case: &Case, prediction: &Prediction, length: Option<usize>, seed: u64) -> Options {
    let (mut options, mut rng) = (Options::new(), Rng::with_seed(seed));
    draw_for_apalache(case, prediction, length, &mut rng)
        .into_iter()
        .for_each(|mode| APALACHE_MODE.set(&mut options, mode));
    let (has_property, has_states) = (case.needs(Need::Properties, None), prediction.states().len() > 0);
    if prediction.states().len() > Settings::default().max_states {
        draw_for_large(&mut options, prediction, has_property, &mut rng);
        return options;
    }
    let (is_whole, is_violated) = (prediction.distinct_states().is_some(), prediction.verdict() != Verdict::Pass);
    // TLC has no depth-first search for lassos.
    let has = |op| case.needs(Need::Operator(Operator(op)), None);
    let has_liveness = has_property && [Op::Eventually, Op::LeadsTo, Op::WeakFair, Op::StrongFair].into_iter().any(has);
    let weight = |weight: usize, is_apt: bool| if is_apt { weight } else { 0 };
    let may_assert = prediction.steps_to(Verdict::Counterexample).is_some_and(|steps| steps > 0)
        && !(has_property || case.is_reduced() || case.needs(Need::Constraints, None));
    // A run waits for its checkpoint on the second level.
    let depth = prediction.states().last().map_or(0, |(_, depth)| depth);
    let searches = [
        (Search::Plain, 160),
        (Search::Continued, weight(50, is_whole && is_violated)),
        (Search::Parallel, if has_property { 70 } else { 25 }),
        (Search::Asserting, weight(90, may_assert)),
        (Search::Simulated, if has_states { 60 } else { 120 }),
        // A step that is not picked looks like a deadlock.
        (Search::Generated, weight(20, has_states && !case.checks_deadlock())),
        (Search::DepthFirst, weight(if has_liveness { 8 } else { 30 }, is_whole && !case.is_reduced())),
        (Search::OnDisk, weight(3, prediction.states().len() > 8)),
        (Search::Recovered, weight(if has_liveness { 2 } else { 1 }, is_whole && depth > 2 && !case.is_reduced())),
    ];
    let (search, options_mut) = (weighted(&mut rng, &searches), &mut options);
    match search {
        Search::Plain => {}
        Search::Continued => CONTINUE.set(options_mut, Switch::On),
        Search::Parallel => {
            WORKERS.set(options_mut, count(rng.usize(2..=4)));
            // Pauses make a run five times as long, and the races that they have shown were about properties.
            if has_property || rng.u8(..3) == 0 {
                SCHEDULE.set(options_mut, rng.u16(..1_000));
            }
        }
        Search::Asserting => ASSERT.set(options_mut, Asserted::VARIANTS[rng.usize(..Asserted::VARIANTS.len())]),
        Search::Simulated => SIMULATE.set(options_mut, Switch::On),
        Search::Generated => GENERATE.set(options_mut, Switch::On),
        Search::DepthFirst => {
            let enough = depth + 3;
            DFID.set(options_mut, count(if rng.u8(..4) == 0 { rng.usize(2..=enough) } else { enough }));
        }
        Search::OnDisk => {
            QUEUE.set(options_mut, weighted(&mut rng, &[(Queue::Disk, 2), (Queue::Bytes, 1)]));
            FINGERPRINTS
                .set(options_mut, [Fingerprints::Msb, Fingerprints::Lsb, Fingerprints::OffHeap][rng.usize(..3)]);
        }
        Search::Recovered => {
            REPLAY.set(options_mut, Replay::Checkpoint);
            QUEUE.set(options_mut, Queue::Disk);
            FINGERPRINTS
                .set(options_mut, [Fingerprints::Msb, Fingerprints::Lsb, Fingerprints::OffHeap][rng.usize(..3)]);
            return options;
        }
    }
    if matches!(search, Search::Simulated | Search::Asserting) && rng.u8(..4) == 0 {
        WORKERS.set(options_mut, count(2));
    }
    if search == Search::Simulated && rng.u8(..4) == 0 {
        SCHEDULER.set(options_mut, if rng.bool() { Scheduler::Rl } else { Scheduler::RlAction });
    }
    if matches!(search, Search::Simulated | Search::Generated) && rng.u8(..3) == 0 {
        STATISTICS.set(options_mut, if rng.bool() { Statistics::Basic } else { Statistics::Full });
    }
    let may_reflect = matches!(search, Search::Plain | Search::Parallel | Search::Simulated | Search::Generated);
    if may_reflect && prediction.states().len() <= 40 && rng.u8(..8) == 0 {
        use Reflection::*;
        REFLECT
            .set(options_mut, weighted(&mut rng, &[(Invariant, 2), (Constraint, 1), (ActionConstraint, 2), (Next, 2)]));
    }
    if search == Search::Parallel && prediction.states().len() <= 60 && rng.u8(..3) == 0 {
        PICK.set(options_mut, Switch::On);
    }
    // A state that is not written out takes the interpreter to read, and the body of a binder is not printed.
    let has_lazy_body = [Op::Function, Op::Filter].into_iter().any(has);
    if !has_lazy_body && prediction.states().len() <= 30 && rng.u8(..3) == 0 {
        TERSE.set(options_mut, Switch::On);
    }
    draw_equivalents(options_mut, case, [3, 4], &mut rng);
    // A simulation has code of its own for the action of each state, for registers, and for finding its steps again.
    if matches!(search, Search::Simulated | Search::Generated) && rng.u8(..5) < 2 {
        use Configuration::*;
        let choosing = (Choosing, weight(12, search == Search::Generated && !is_violated && !has_property));
        let others = [(Random, 2), (Specification, 1), (Register, 1), (Counting, 1), (Deferring, 1), choosing];
        CONFIGURATION.set(options_mut, weighted(&mut rng, &others));
    }
    if matches!(search, Search::Plain | Search::Parallel) && is_violated && rng.u8(..24) == 0 {
        CONFIGURATION.set(options_mut, Configuration::RandomNext);
    }
    if CONFIGURATION.get(options_mut) == Some(Configuration::RandomNext) {
        // On every known build, the pauses and reading `Trace` spoil the draws, and the run may then never end.
        SCHEDULE.clear(options_mut);
        REFLECT.clear(options_mut);
        return options;
    }
    let arguments = rng.choice(Arguments::VARIANTS).filter(|_| rng.u8(..4) == 0);
    arguments.into_iter().for_each(|other| ARGUMENTS.set(options_mut, *other));
    let last = rng.choice(LastFlag::VARIANTS).filter(|_| rng.u8(..4) == 0);
    last.into_iter().for_each(|flag| LAST_FLAG.set(options_mut, *flag));
    draw_outputs(options_mut, search, is_violated && search != Search::Continued, case, &mut rng);
    let is_small = prediction.states().len() <= 60;
    let may_repeat = matches!(search, Search::Plain | Search::Simulated | Search::Generated) && is_small;
    if may_repeat && !REPLAY.is_in(options_mut) && rng.u8(..10) == 0 {
        PICK.set(options_mut, Switch::On);
        let ways = [(Replay::Plain, if is_violated { 6 } else { 1 }), (Replay::OtherSeed, 1), (Replay::NoSeed, 1)];
        REPLAY.set(options_mut, weighted(&mut rng, &ways));
    } else if search == Search::Plain && !is_violated && is_small && rng.u8(..4) == 0 {
        COVERAGE.set(options_mut, Switch::On);
        COUNTED.set(options_mut, Counted::VARIANTS[rng.usize(..Counted::VARIANTS.len())]);
    }
    options
}

/// Adds another configuration and a setting, each one time in so many. Neither changes the answer.
pub(super) fn draw_equivalents(options: &mut Options, case: &Case, odds: [u8; 2], rng: &mut Rng) {
    let [has_configuration, has_setting] = odds.map(|sides| rng.u8(..sides) == 0);
    let drawn: Vec<_> = Configuration::VARIANTS.iter().filter(|other| other.is_drawn_for_search()).collect();
    let configuration = rng.choice(drawn).filter(|_| has_configuration);
    configuration.into_iter().for_each(|other| CONFIGURATION.set(options, *other));
    if case.spec().libraries.iter().any(|library| library.name == JSON_LAWS) && rng.bool() {
        return SETTING.set(options, Setting::OwnOverrides);
    } else if !has_setting {
        return;
    }
    let has_property = case.needs(Need::Properties, None) || configuration.is_some_and(|other| other.is_live());
    let weight = |setting: &Setting| match setting {
        Setting::PartialLiveness => 8 * usize::from(has_property),
        Setting::SequentialLiveness => usize::from(has_property),
        Setting::PropertyCoverage => usize::from(has_property),
        Setting::CachedConstants => usize::from(case.needs(Need::Constants, None)),
        Setting::Gzip => 4 * usize::from(QUEUE.is_in(options)),
        Setting::OwnOverrides => 0,
        Setting::ExtendedStates | Setting::Narrow | Setting::SplitFingerprints => 2,
    };
    let settings: Vec<_> = Setting::VARIANTS.iter().map(|setting| (*setting, weight(setting))).collect();
    let setting = weighted(rng, &settings);
    SETTING.set(options, setting);
    if setting == Setting::PropertyCoverage {
        COVERAGE.set(options, Switch::On);
    }
}

/// Adds what TLC is to print or write. Most of that is about a trace, and so is asked for only if there will be one.
fn draw_outputs(options: &mut Options, search: Search, has_trace: bool, case: &Case, rng: &mut Rng) {
    let is_cut = case.needs(Need::Constraints, None);
    let odds = |word: &str| match word {
        "strict" => 1,
        "constrained" if is_cut => 10,
        _ => 6,
    };
    let is_plain = matches!(search, Search::Plain | Search::Parallel | Search::Continued);
    if is_plain && !case.is_reduced() && rng.u8(..if is_cut { 3 } else { 5 }) == 0
        || (search == Search::Plain && !has_trace && !case.is_reduced() && rng.bool())
    {
        DOT.set(options, DotStyle(DotStyle::WORDS.into_iter().filter(|word| rng.u8(..12) < odds(word)).collect()));
    } else if has_trace && rng.u8(..4) == 0 {
        use Alias::*;
        ALIAS
            .set(options, weighted(rng, &[(Level, 2), (Next, 2), (Trace, 1), (Renamed, 2), (Before, 2), (Partial, 3)]));
    }
    // Most aliases have a field that is no variable, with which `-difftrace` fails on every build.
    let is_partial = ALIAS.get(options) == Some(Alias::Partial);
    if has_trace && rng.u8(..if is_partial { 2 } else { 6 }) == 0 {
        DIFFTRACE.set(options, Switch::On);
    }
    if rng.u8(..8) == 0 && search != Search::DepthFirst {
        COVERAGE.set(options, Switch::On);
    }
    if rng.u8(..10) == 0 {
        MONOLITH.set(options, Switch::On);
    }
    if is_partial || matches!(search, Search::DepthFirst | Search::Continued | Search::Asserting) {
        return;
    } else if rng.u8(..3) == 0 {
        POSTCONDITION.set(options, Switch::On);
    }
    if has_trace && rng.bool() {
        use TraceFormat::*;
        let format = weighted(rng, &[(Json, 6), (Tlc, 4), (Tla, 1), (TlcPlain, 1), (TlcAction, 1)]);
        DUMP_TRACE.set(options, format);
        if format == Json && !SETTING.is_in(options) && rng.bool() {
            SETTING.set(options, Setting::OwnOverrides);
        }
        if format == Tlc || (format == Json && rng.bool()) {
            REPLAY.set(options, Replay::Load);
            let may_have_model_values = usize::from(case.needs(Need::Constants, None));
            let edits = [(None, 4), (Some(Edit::Names), 8), (Some(Edit::ModelValues), may_have_model_values)];
            weighted(rng, &edits).into_iter().for_each(|edit| EDIT.set(options, edit));
        }
    } else if has_trace && rng.bool() {
        REPLAY.set(options, Replay::Spec);
    }
}
