//! The answer of one run.

use std::fmt;
use std::time::Duration;

use tlafuzz_core::{Need, State, Verdict};

use super::code::Raised;
use super::diagnosis::Diagnosis;

/// How much of a model a checker looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Search {
    /// All states, unless it met an error.
    Exhaustive,
    /// All behaviours of up to `depth` steps.
    Bounded {
        /// The bound.
        depth: usize,
        /// Whether it found that none is that long.
        ends_early: bool,
    },
    /// Some behaviours.
    Sampled,
}

/// A checker's answer, in neutral terms. Whatever it does not tell is left empty, and is then not judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How the run ended.
    pub ending: Ending,
    /// The behaviour that shows the verdict, or that led to an error.
    pub trace: Option<Vec<State>>,
    /// If the trace goes on for ever, the place in it of the state that follows the last.
    pub back: Option<usize>,
    /// Why it says that it refuses the files, if it is a checker that says.
    pub diagnosis: Option<Diagnosis>,
    /// Why a trace or state that it gave, or promised, is not in this report.
    pub unreadable: Option<Unreadable>,
    /// The further violations that it reported in the same run.
    pub further: Vec<Report>,
    /// If it [stopped](Ending::Stopped), the part of its method that is known to be costly for such a case.
    pub cost: Option<&'static str>,
    /// How much it looked at.
    pub search: Search,
    /// Other behaviours that it says the model has.
    pub samples: Vec<Vec<State>>,
    /// The states that it found, in the order in which it found them.
    pub states: Option<Vec<State>>,
    /// How many distinct states it says it found.
    pub distinct_states: Option<usize>,
    /// The invariant that it says is violated.
    pub invariant: Option<String>,
    /// Whether it searches level by level, and so owes a shortest trace and all states nearer than that.
    pub is_breadth_first: bool,
    /// What it printed.
    pub output: String,
    /// How often the run took each of the checker's edges.
    pub coverage: Vec<u8>,
    /// Whether another run of the case would take the same edges. If not, they do not steer the fuzzer.
    pub is_coverage_steady: bool,
    /// The exceptions that it caught and the errors that it reported, oldest first, if it is instrumented for that.
    pub errors: Vec<Raised>,
    /// How long tlafuzz waited for the checker, without its own work on files and output.
    pub waited: Duration,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// With an answer.
    Verdict(Verdict),
    /// With an error message.
    Failed(Failure, String),
    /// For want of time, stack or memory. That is wrong only if the case is small.
    Stopped(Stop),
    /// With nothing to judge, for a reason that is not the checker's fault, such as a solver that gives up.
    Inconclusive(String),
}

/// What a checker ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Time.
    Timeout,
    /// Stack.
    StackOverflow,
    /// Memory.
    OutOfMemory,
}

/// Why a part of an answer cannot be compared.
#[derive(Clone, Debug, PartialEq)]
pub enum Unreadable {
    /// It is missing or makes no sense, which is the checker's fault.
    Garbled(String),
    /// It is legal, but tlafuzz does not read it, as with a set that is not listed.
    Legal(String),
}

impl Ending {
    /// Whether the checker gave a verdict or an error.
    pub fn is_answer(&self) -> bool {
        matches!(self, Ending::Verdict(_) | Ending::Failed(..))
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Stop::Timeout => "it timed out",
            Stop::StackOverflow => "its stack overflowed",
            Stop::OutOfMemory => "it ran out of memory",
        })
    }
}

/// The kind of a checker's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// It did not accept the module or the configuration.
    FrontEnd,
    /// It says that it has met one of its limits, which is right if the case has that need.
    Limit(Need),
    /// It says that it cannot evaluate something.
    Evaluation,
    /// An internal exception, or an exit status that contradicts the output.
    Crash,
}

impl Report {
    /// A report that tells only how the run ended.
    pub fn new(ending: Ending, output: String) -> Report {
        Report {
            ending,
            trace: None,
            back: None,
            diagnosis: None,
            unreadable: None,
            further: Vec::new(),
            cost: None,
            search: Search::Exhaustive,
            samples: Vec::new(),
            states: None,
            distinct_states: None,
            invariant: None,
            is_breadth_first: false,
            output,
            coverage: Vec::new(),
            is_coverage_steady: true,
            errors: Vec::new(),
            waited: Duration::ZERO,
        }
    }

    /// Where the error with which it ended was raised, if it ended with one and that is known.
    pub fn origin(&self) -> Option<&Raised> {
        let Ending::Failed(failure, _) = self.ending else { return None };
        Raised::behind(&self.errors, &self.output, failure == Failure::Crash)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Verdict(verdict) => verdict.fmt(out),
            Ending::Failed(Failure::Crash, message) => write!(out, "a crash: {message}"),
            Ending::Failed(_, message) => write!(out, "an error: {message}"),
            Ending::Stopped(stop) => write!(out, "no answer: {stop}"),
            Ending::Inconclusive(reason) => write!(out, "no answer: {reason}"),
        }
    }
}
