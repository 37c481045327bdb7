//! Why the interpreter has no answer, and for which term.

use std::borrow::Cow;

use itertools::Itertools;
use tlafuzz_tla::syntax::{Expr, NodeId, Origin, Spec};

use crate::value::Value;

/// The result of an operation on values, whose failure is not yet blamed on a term.
pub(crate) type Answer<T = Value> = Result<T, Cause>;
pub(crate) type Outcome<T> = Result<T, Box<Fault>>;

/// A failed evaluation: why it failed, and where.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Why the evaluation failed.
    pub cause: Cause,
    /// The term at fault, or `None` if the whole model is.
    pub node: Option<NodeId>,
    /// Where the term at fault came from.
    pub origin: Origin,
}

/// Why an evaluation has no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    /// TLA+ gives the term no particular value.
    #[error("undefined: {0}")]
    Undefined(Cow<'static, str>),
    /// A variable is read before it has a value.
    #[error("{0} is read before it is assigned")]
    Unassigned(String),
    /// A step or an initial state gives this variable no value.
    #[error("a step or initial state gives {0} no value")]
    LeftOut(String),
    /// Several results are legal.
    #[error("unspecified: {0}")]
    Unspecified(&'static str),
    /// A `CHOOSE` may pick any of these values.
    #[error("unspecified: the result depends on which of {} values CHOOSE picks", .0.len())]
    Choice(Vec<Value>),
    /// An infinite set, or a function on one, would have to be listed.
    #[error("an infinite set would have to be enumerated")]
    Infinite,
    /// An integer does not fit 64 bits, or 32 under a strict budget, or an exponent is too large.
    #[error("past the budget: an integer is too large")]
    IntegerTooLarge,
    /// A collection has more elements than the budget allows.
    #[error("past the budget: a set or function has too many elements")]
    TooWide,
    /// One variable's value, or all states together, are larger than the budget allows.
    #[error("past the budget: the variables' values are too large or too deep")]
    ValueTooLarge,
    /// An evaluation holds too many values at once, or one that nests too deeply.
    #[error("past the budget: values are too large or too deep to keep in memory")]
    TooMuchMemory,
    /// The evaluation, or the liveness search, takes too many steps.
    #[error("past the budget: too many evaluation steps")]
    TooManySteps,
    /// Calls of definitions nest too deeply.
    #[error("past the budget: recursion is too deep")]
    TooDeep,
    /// The search gave up at this number of states.
    #[error("past the budget: more than {0} states")]
    TooManyStates(usize),
    /// The construct is outside the language that the interpreter knows.
    #[error("outside the language that tlafuzz reads: {0}")]
    Unsupported(String),
    /// A term breaks this rule of levels, so the text is not TLA+.
    #[error("a level error: {0}")]
    Level(&'static str),
    /// TLC refuses the configuration, or what it makes of it is in doubt.
    #[error("in the configuration, {0}")]
    Misconfigured(String),
    /// Two parts of tlafuzz disagree, so one of them is wrong. No repair or simpler case may hide this.
    #[error("a self-check of tlafuzz fails: {0}")]
    Contradiction(String),
}

pub(crate) fn undefined<T>(what: impl Into<Cow<'static, str>>) -> Answer<T> {
    /// The message may quote a value of any size, so its middle is cut out beyond this length.
    const MAX_BYTES: usize = 2_000;
    let what = what.into();
    if what.len() <= MAX_BYTES {
        return Err(Cause::Undefined(what));
    }
    let [end, start] = [MAX_BYTES / 2, what.len() - MAX_BYTES / 2].map(|at| what.floor_char_boundary(at));
    Err(Cause::Undefined(format!("{} ... {}", &what[..end], &what[start..]).into()))
}

impl Cause {
    /// Whether the evaluation failed only because it reached a limit.
    pub fn is_past_budget(&self) -> bool {
        use Cause::*;
        matches!(
            self,
            IntegerTooLarge | TooWide | ValueTooLarge | TooMuchMemory | TooManySteps | TooDeep | TooManyStates(_)
        )
    }

    /// Whether a self-check of tlafuzz failed.
    pub fn is_contradiction(&self) -> bool {
        matches!(self, Cause::Contradiction(_))
    }

    /// Whether a variable is left without a value, or read before it has one.
    pub fn is_unassigned(&self) -> bool {
        matches!(self, Cause::Unassigned(_) | Cause::LeftOut(_))
    }

    /// Blames a term for this cause.
    #[cold]
    pub fn at(self, term: &Expr) -> Box<Fault> {
        Box::new(Fault { cause: self, node: Some(term.id()), origin: term.origin })
    }

    /// Blames the whole model for this cause.
    pub fn overall(self) -> Box<Fault> {
        Box::new(Fault { cause: self, node: None, origin: Origin::default() })
    }
}

/// Blames a term for a failure.
pub(crate) trait Blame<T> {
    fn at(self, term: &Expr) -> Outcome<T>;
}

impl<T> Blame<T> for Answer<T> {
    #[inline]
    fn at(self, term: &Expr) -> Outcome<T> {
        self.map_err(|cause| cause.at(term))
    }
}

/// Why the interpreter predicts nothing: the cause, and the line where there is one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{text}")]
pub struct NoPrediction {
    text: String,
    is_past_budget: bool,
    is_contradiction: bool,
    /// Whether a variable is left without a value, or read before it has one.
    pub is_unassigned: bool,
    /// Whether the answer depends on a checker's choice, such as the witness of a `CHOOSE` or the arm of a `CASE`.
    pub is_choice: bool,
    /// Whether a term has no value.
    pub is_undefined: bool,
}

impl NoPrediction {
    /// Describes a fault by its place in the source, or else by the text of its term.
    pub fn new(spec: &Spec, fault: &Fault) -> NoPrediction {
        let term = || fault.node.and_then(|node| spec.path_of(node)).map(|path| format!("`{}`", spec.at(&path)));
        let text = spec.place(fault.origin).or_else(term).into_iter().chain([fault.cause.to_string()]).join(": ");
        NoPrediction {
            text,
            is_past_budget: fault.cause.is_past_budget(),
            is_contradiction: fault.cause.is_contradiction(),
            is_unassigned: fault.cause.is_unassigned(),
            is_choice: matches!(fault.cause, Cause::Choice(_) | Cause::Unspecified(_)),
            is_undefined: matches!(fault.cause, Cause::Undefined(_)),
        }
    }

    /// Whether the case was only too large, as far as the interpreter got.
    pub fn is_past_budget(&self) -> bool {
        self.is_past_budget
    }

    /// Whether a self-check failed. Then tlafuzz is wrong, and none of its predictions can be trusted.
    pub fn is_contradiction(&self) -> bool {
        self.is_contradiction
    }
}
