//! Every option that says how a checker is run, with the type of its value.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumString};
use tlafuzz_core::{BROKEN_RULE, Case, OptionKey, Switch};
use tlafuzz_tla::print::Spelling;

pub(crate) use super::equivalent::{Arguments, Configuration, LastFlag, Setting};

/// How many polynomials TLC has for its fingerprints.
pub(crate) const POLYNOMIALS: usize = 131;

/// Declares each option, and a table of their names with a test of a value.
macro_rules! options {
    ($($(#[$doc:meta])* $visibility:vis $constant:ident: $ty:ty = $name:literal;)*) => {
        $($(#[$doc])* $visibility const $constant: OptionKey<$ty> = OptionKey::new($name);)*

        const ALL: &[(&str, fn(&str) -> bool)] = &[$(($name, |value| value.parse::<$ty>().is_ok())),*];
    };
}

options! {
    /// Makes TLC simulate rather than search.
    pub SIMULATE: Switch = "tlc.simulate";
    /// Makes TLC simulate, and pick one successor without listing the others.
    pub GENERATE: Switch = "tlc.generate";
    /// Makes TLC's simulator learn which steps to take.
    pub(crate) SCHEDULER: Scheduler = "tlc.scheduler";
    /// Makes TLC's simulator keep statistics of its actions and states.
    pub(crate) STATISTICS: Statistics = "tlc.statistics";
    /// Makes TLC search depth first, to this many levels.
    pub(crate) DFID: NonZeroU16 = "tlc.dfid";
    /// Makes TLC go on past a violation.
    pub(crate) CONTINUE: Switch = "tlc.continue";
    /// The number of TLC's worker threads.
    pub WORKERS: NonZeroU16 = "tlc.workers";
    /// Makes TLC's workers pause at some steps, which this number picks.
    pub SCHEDULE: u16 = "tlc.schedule";
    /// Makes TLC count the evaluations of each term.
    pub COVERAGE: Switch = "tlc.coverage";
    /// Makes TLC count the evaluations of a term that prints each of them, in this place.
    pub(crate) COUNTED: Counted = "tlc.counted";
    /// Makes TLC print only what changes from one state of a trace to the next.
    pub(crate) DIFFTRACE: Switch = "tlc.difftrace";
    /// Makes TLC print a set as it was written, and not by its elements.
    pub(crate) TERSE: Switch = "tlc.terse";
    /// Makes TLC apply every function by the binary search that it otherwise keeps for large domains.
    pub(crate) BINARY_SEARCH: Switch = "tlc.binary-search";
    /// The index of the polynomial for TLC's fingerprints, which decides what collides in its hash tables.
    pub(crate) POLYNOMIAL: u8 = "tlc.polynomial";
    /// Changes how TLC works, and must not change its answer.
    pub(crate) SETTING: Setting = "tlc.setting";
    /// Gives TLC another configuration with the same meaning.
    pub(crate) CONFIGURATION: Configuration = "tlc.configuration";
    /// Makes TLC print its trace through an `ALIAS`.
    pub(crate) ALIAS: Alias = "tlc.alias";
    /// Gives TLC the modules and the configuration in one file.
    pub(crate) MONOLITH: Switch = "tlc.monolith";
    /// Writes TLC's command line in another way.
    pub(crate) ARGUMENTS: Arguments = "tlc.arguments";
    /// Ends TLC's command line with a further flag.
    pub(crate) LAST_FLAG: LastFlag = "tlc.last-flag";
    /// Makes TLC print its statistics and its counterexample from a `POSTCONDITION`.
    pub POSTCONDITION: Switch = "tlc.postcondition";
    /// Makes TLC assert the invariants in this place, so that their violation is an error.
    pub(crate) ASSERT: Asserted = "tlc.assert";
    /// Makes TLC compare `TLCGet("level")`, `TLCExt!Trace`, `TLCCache` and the state at hand, in this place.
    pub(crate) REFLECT: Reflection = "tlc.reflect";
    /// Makes TLC print, in each state, constants that are picked at random.
    pub(crate) PICK: Switch = "tlc.pick";
    /// Makes TLC write its trace in this format.
    pub DUMP_TRACE: TraceFormat = "tlc.dump-trace";
    /// Makes TLC run a second time, on what the first run wrote or with one flag changed.
    pub(crate) REPLAY: Replay = "tlc.replay";
    /// Edits the model before TLC loads the trace that it has dumped.
    pub(crate) EDIT: Edit = "tlc.edit";
    /// Makes TLC draw its graph of states.
    pub(crate) DOT: DotStyle = "tlc.dot";
    /// Makes SANY export its tree of the modules, after TLC's run.
    pub(crate) EXPORT: Export = "tlc.export";
    /// Runs TLC with its stock queue and fingerprint set, which takes a new process.
    pub STOCK: Switch = "tlc.stock";
    /// Runs TLC with this queue, and buffers so small that it goes to disk.
    pub QUEUE: Queue = "tlc.queue";
    /// Runs TLC with this fingerprint set.
    pub FINGERPRINTS: Fingerprints = "tlc.fingerprints";
    /// Gives TLC's off-heap fingerprint set only this many KiB, so that it goes to disk.
    pub(crate) OFF_HEAP: NonZeroU16 = "tlc.off-heap";
    /// Apalache's SMT encoding.
    pub ENCODING: String = "apalache.encoding";
    /// The most steps that Apalache searches.
    pub LENGTH: usize = "apalache.length";
    /// Makes Apalache check the model in another way.
    pub APALACHE_MODE: ApalacheMode = "apalache.mode";
}

/// A scheduler of TLC's simulator that uses reinforcement learning, over states or over actions.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Scheduler {
    Rl,
    RlAction,
}

/// How much TLC's simulator counts.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Statistics {
    Basic,
    Full,
}

/// What an `ALIAS` shows besides the variables.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Alias {
    /// `TLCGet("level")`.
    Level,
    /// That, and the values of the next state.
    Next,
    /// `TLCGet("level")`, and the length of `TLCExt!Trace`.
    Trace,
    /// `TLCGet("level")`. The variables are shown under other names, so that no state can be taken for its alias.
    Renamed,
    /// All that `Trace` and `Renamed` do, and the state before as `TLCExt!Trace` has it.
    Before,
    /// Nothing. A variable whose value follows from those of the others is left out.
    Partial,
}

impl Alias {
    /// Whether it reads `TLCExt!Trace`.
    pub(crate) fn has_trace(self) -> bool {
        matches!(self, Alias::Trace | Alias::Before)
    }

    /// Whether it shows the variables under other names.
    pub(crate) fn renames(self) -> bool {
        matches!(self, Alias::Renamed | Alias::Before)
    }
}

/// The part of a model in which its invariants are asserted.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Asserted {
    Invariant,
    Constraint,
    ActionConstraint,
    Next,
    ActionProperty,
    Liveness,
}

/// The part of a model that looks at the behaviour which has led to the state at hand.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Reflection {
    Invariant,
    Constraint,
    ActionConstraint,
    Next,
}

/// The place of a term whose evaluations are counted. TLC passes its counters on to each in another way.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Counted {
    Function,
    ChangedFunction,
    RecursiveFunction,
    Update,
    Filter,
    FilterMember,
    Map,
    Choice,
    Definition,
    Operator,
    RecursiveOperator,
    Argument,
    Lambda,
    OverrideArgument,
    Case,
    Enabled,
    Label,
}

/// A format of `-dumpTrace`.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum TraceFormat {
    /// `CounterExample` as JSON.
    Json,
    /// TLC's binary format.
    Tlc,
    /// `CounterExample` as TLA+.
    Tla,
    /// The sequence of states, as TLA+.
    TlcPlain,
    /// The actions, as TLA+.
    TlcAction,
}

/// What TLC's second run takes from its first.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Replay {
    /// The dumped trace, by `-loadTrace`.
    Load,
    /// The generated trace specification.
    Spec,
    /// A checkpoint, by `-recover`.
    Checkpoint,
    /// Its command line without `-tool`, as people run it.
    Plain,
    /// Its command line with another `-seed`.
    OtherSeed,
    /// Its command line without a `-seed`.
    NoSeed,
}

impl Replay {
    /// Whether the second run is the first once more, but for one flag.
    pub(crate) fn repeats_first(self) -> bool {
        matches!(self, Replay::Plain | Replay::OtherSeed | Replay::NoSeed)
    }
}

/// An edit that keeps the meaning of a model.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Edit {
    /// A definition that mentions its variables, fields and strings in another order.
    Names,
    /// A further model value, before its own.
    ModelValues,
}

/// What SANY's XML exporter is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Export {
    /// Every module.
    Plain,
    /// The root module and what it uses, by `-r`.
    Root,
    /// That, with the markers of comments taken off, by `-u`.
    Uncommented,
}

/// One of TLC's queues of states.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Queue {
    /// `DiskStateQueue`, the default.
    Disk,
    /// `DiskByteArrayQueue`.
    Bytes,
}

/// One of TLC's sets of fingerprints.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Fingerprints {
    /// `MSBDiskFPSet`.
    Msb,
    /// `LSBDiskFPSet`.
    Lsb,
    /// `OffHeapDiskFPSet`.
    OffHeap,
}

/// A way of running Apalache, other than `check` with a configuration.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum ApalacheMode {
    /// The command `simulate`.
    Simulate,
    /// The constants get their values from `--cinit`.
    Cinit,
    /// Several counterexamples, by `--max-error` and `--view`.
    MaxError,
    /// The invariant is primed.
    ActionInvariant,
    /// The invariant is about the last state of the trace.
    TraceInvariant,
    /// One step, from the states that `--init` lists.
    Inductive,
    /// What `typecheck` writes as JSON is checked in the place of the module.
    ViaJson,
    /// What `typecheck` writes as TLA+ is checked in the place of the module.
    ViaTla,
    /// Nothing is checked. The interpreter compares what `parse` writes as TLA+ with the module.
    Printed,
    /// A temporal property that always holds is checked too, so that the module is rewritten for lassos.
    TrueProperty,
    /// The initial predicate only tests values that `Gen` has made.
    Generated,
    /// The solver is given each query anew, by `--algo=offline`.
    Offline,
    /// The transitions that are disabled are kept, by `--discard-disabled=false`.
    KeepDisabled,
    /// The invariant is checked after the transitions are joined, and not for each of them.
    InvariantAfter,
}

/// The words after `-dump dot`, written as `plain` or as a list such as `strict,colorize`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DotStyle(pub(crate) Vec<&'static str>);

impl DotStyle {
    pub(crate) const WORDS: [&str; 5] = ["actionlabels", "colorize", "constrained", "stuttering", "strict"];
}

impl FromStr for DotStyle {
    type Err = ();

    fn from_str(text: &str) -> Result<DotStyle, ()> {
        let words = text
            .split(',')
            .filter(|_| text != "plain")
            .map(|word| DotStyle::WORDS.into_iter().find(|known| *known == word));
        words.collect::<Option<_>>().map(DotStyle).ok_or(())
    }
}

impl fmt::Display for DotStyle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&if self.0.is_empty() { "plain".into() } else { self.0.join(",") })
    }
}

/// Whether an option sends the checker through other code.
pub fn is_mode(key: &str) -> bool {
    key == BROKEN_RULE.name() || Spelling::ALL.iter().any(|spelling| spelling.key() == key) || is_run_option(key)
}

/// Whether an option changes how a checker is run, rather than its input or its bound.
pub fn is_run_option(key: &str) -> bool {
    key != LENGTH.name() && ALL.iter().any(|(name, _)| *name == key)
}

/// Whether an option makes TLC run in a new process, which has no probes.
pub fn is_stock_option(key: &str, value: &str) -> bool {
    [STOCK.name(), QUEUE.name(), FINGERPRINTS.name()].contains(&key)
        || (key == REPLAY.name() && value.parse() == Ok(Replay::Checkpoint))
}

/// Whether a run of the case waits several seconds for a checkpoint.
pub fn waits_for_checkpoint(case: &Case) -> bool {
    REPLAY.get(case.options()) == Some(Replay::Checkpoint)
}

/// Fails unless a key is a run option, and the value is one that it takes.
pub fn check_option(key: &str, value: &str) -> Result<(), String> {
    let is_sensible = match key {
        _ if key == ENCODING.name() => !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        _ if key == LENGTH.name() => value.parse::<u32>().is_ok(),
        _ if key == POLYNOMIAL.name() => value.parse().is_ok_and(|index: usize| index < POLYNOMIALS),
        _ if key == WORKERS.name() => value.parse::<u8>().is_ok(),
        _ => true,
    };
    match ALL.iter().find(|(name, _)| *name == key) {
        Some((_, takes)) if takes(value) && is_sensible => Ok(()),
        Some(_) => Err(format!("`{key}: {value}` is no option: {key} does not take that value")),
        None => {
            Err(format!("`{key}: {value}` is no option: choose from {}", ALL.iter().map(|(name, _)| name).join(", ")))
        }
    }
}

/// Fails on an option that a person has mistyped in a case file.
pub fn check_options(case: &Case) -> Result<(), String> {
    // The other keys were checked when the case file was read.
    let mut of_runs = case.options().iter().filter(|(key, _)| !key.starts_with("print.") && !key.starts_with("break."));
    of_runs
        .try_for_each(|(key, value)| check_option(key, value))
        .map_err(|cause| format!("the header of the case file: {cause}"))
}
