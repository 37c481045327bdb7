//! The answer of one run.

use std::fmt;
use std::time::Duration;

use tlafuzz_core::{Need, State, Verdict};

use super::code::Raised;
use super::diagnosis::Diagnosis;
use super::feature::Feature;
use super::output::Output;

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
        /// Whether the checker found that no behaviour is that long.
        ends_early: bool,
    },
    /// Some random behaviours, as in a simulation.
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
    /// If the trace is a lasso, the index of the state that follows the last one.
    pub back: Option<usize>,
    /// The checker's reason for refusing the files, if tlafuzz can read this checker's reasons.
    pub diagnosis: Option<Diagnosis>,
    /// Why a trace or state that the checker gave, or should have given, is missing from this report.
    pub unreadable: Option<Unreadable>,
    /// Further violations that the checker reported in the same run.
    pub further: Vec<Report>,
    /// What else the checker printed or wrote.
    pub outputs: Vec<Output>,
    /// If the checker [stopped](Ending::Stopped), the part of its method that is known to be costly for such a case.
    pub cost: Option<&'static str>,
    /// How much of the model the checker looked at.
    pub search: Search,
    /// Other behaviours that the checker says the model has, such as those of a simulation.
    pub samples: Vec<Vec<State>>,
    /// The states that the checker found, in the order in which it found them.
    pub states: Option<Vec<State>>,
    /// The checker's count of distinct states.
    pub distinct_states: Option<usize>,
    /// The invariant that the checker says is violated.
    pub invariant: Option<String>,
    /// Whether the search is breadth-first, and so must give a shortest trace and find every state nearer than its end.
    pub is_breadth_first: bool,
    /// The exit status, if the run has finished.
    pub status: Option<i32>,
    /// What the checker printed.
    pub output: String,
    /// How often the run took each of the checker's edges.
    pub coverage: Vec<u8>,
    /// The combinations of a method and the shapes of its operands that the run met.
    pub features: Vec<Feature>,
    /// Whether another run of the case would take the same edges. If not, they do not steer the fuzzer.
    pub is_coverage_steady: bool,
    /// Whether threads or chance decided the order of the search, so that another run of the case may end otherwise.
    pub is_racy: bool,
    /// The exceptions that an instrumented checker caught and the errors that it reported, oldest first.
    pub errors: Vec<Raised>,
    /// How long tlafuzz waited for the checker, without its own work on files and output.
    pub waited: Duration,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// The checker gave a verdict.
    Verdict(Verdict),
    /// The checker gave an error message.
    Failed(Failure, String),
    /// The checker ran out of time, stack or memory. That is wrong only if the case is small.
    Stopped(Stop),
    /// There is nothing to judge, for a reason that is not the checker's fault, such as a solver that gives up.
    Inconclusive(String),
}

/// What a checker ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Stop {
    /// The run passed its deadline.
    #[strum(to_string = "it timed out")]
    Timeout,
    /// The checker's stack overflowed.
    #[strum(to_string = "its stack overflowed")]
    StackOverflow,
    /// The checker's heap was full, or the kernel killed it.
    #[strum(to_string = "it ran out of memory")]
    OutOfMemory,
}

/// Why a part of an answer cannot be compared.
#[derive(Clone, Debug, PartialEq)]
pub enum Unreadable {
    /// The part is missing or malformed, which is the checker's fault.
    Garbled(String),
    /// The part is legal but tlafuzz cannot read it, such as a set that is printed without its elements.
    Legal(String),
}

impl Ending {
    /// Whether the checker gave a verdict or an error.
    pub fn is_answer(&self) -> bool {
        matches!(self, Ending::Verdict(_) | Ending::Failed(..))
    }
}

/// The kind of a checker's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// The checker did not accept the module or the configuration.
    FrontEnd,
    /// The checker says that it lacks a capability, which is right if the case needs that capability.
    Limit(Need),
    /// The checker says that it cannot evaluate something.
    Evaluation,
    /// An internal exception, or an exit status that contradicts the output.
    Crash,
}

impl Report {
    /// How many runs it takes to show that what this one did does not recur: `usually`, or twelve if it may be a race.
    /// One that shows one time in three passes twelve runs less than once in a hundred times.
    pub fn tries(&self, usually: usize) -> usize {
        if self.is_racy { 12 } else { usually }
    }

    /// A report that tells only how the run ended.
    pub fn new(ending: Ending, output: String) -> Report {
        Report {
            ending,
            trace: None,
            back: None,
            diagnosis: None,
            unreadable: None,
            further: Vec::new(),
            outputs: Vec::new(),
            cost: None,
            search: Search::Exhaustive,
            samples: Vec::new(),
            states: None,
            distinct_states: None,
            invariant: None,
            is_breadth_first: false,
            status: None,
            output,
            coverage: Vec::new(),
            features: Vec::new(),
            is_coverage_steady: true,
            is_racy: false,
            errors: Vec::new(),
            waited: Duration::ZERO,
        }
    }

    /// Adds the time, the coverage and the errors of a further run on the same case.
    pub(crate) fn count_in(&mut self, mut further: Report) {
        self.waited += further.waited;
        self.coverage.iter_mut().zip(&further.coverage).for_each(|(count, more)| *count = (*count).max(*more));
        self.errors.append(&mut further.errors);
    }

    /// The exception or reported error that caused the run to fail, if it failed and the cause is known.
    pub fn origin(&self) -> Option<&Raised> {
        let Ending::Failed(failure, message) = &self.ending else { return None };
        Raised::root_cause(&self.errors, &self.output, (*failure == Failure::Crash).then_some(message))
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
