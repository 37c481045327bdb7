//! Why the interpreter has no answer, and for which term.

use std::borrow::Cow;
use std::fmt;

use tlafuzz_tla::syntax::{Expr, NodeId, Origin};

use crate::value::Value;

pub(crate) type Outcome<T> = Result<T, Box<Fault>>;

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    /// The term at fault, unless the model as a whole is.
    pub node: Option<NodeId>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// TLA+ gives the term no particular value.
    Undefined(Cow<'static, str>),
    /// A variable is read before it has a value.
    Unassigned(String),
    /// A step or an initial state gives this variable no value.
    LeftOut(String),
    /// Several results are legal.
    Unspecified(&'static str),
    /// A `CHOOSE` may pick any of these.
    Choice(Vec<Value>),
    /// An infinite set, or a function on one, would have to be listed.
    Infinite,
    IntegerTooLarge,
    TooWide,
    ValueTooLarge,
    TooMuchMemory,
    TooManySteps,
    TooDeep,
    TooManyStates(usize),
    /// Outside the language that the interpreter knows.
    Unsupported(String),
    /// TLC refuses the configuration, or what it makes of it is in doubt.
    Misconfigured(String),
    /// Two parts of tlafuzz disagree, so one of them is wrong. No repair or simpler case may hide this.
    Contradiction(String),
}

pub(crate) fn undefined<T>(what: impl Into<Cow<'static, str>>) -> Result<T, Cause> {
    /// The words may quote a value of any size.
    const MAX_BYTES: usize = 2_000;
    let what = what.into();
    if what.len() <= MAX_BYTES {
        return Err(Cause::Undefined(what));
    }
    let [end, start] = [MAX_BYTES / 2, what.len() - MAX_BYTES / 2].map(|at| what.floor_char_boundary(at));
    Err(Cause::Undefined(format!("{} ... {}", &what[..end], &what[start..]).into()))
}

impl Cause {
    pub fn is_past_budget(&self) -> bool {
        use Cause::*;
        matches!(
            self,
            IntegerTooLarge | TooWide | ValueTooLarge | TooMuchMemory | TooManySteps | TooDeep | TooManyStates(_)
        )
    }

    pub fn is_contradiction(&self) -> bool {
        matches!(self, Cause::Contradiction(_))
    }

    pub fn is_unassigned(&self) -> bool {
        matches!(self, Cause::Unassigned(_) | Cause::LeftOut(_))
    }

    #[cold]
    pub fn at(self, term: &Expr) -> Box<Fault> {
        Box::new(Fault { cause: self, node: Some(term.id()), origin: term.origin })
    }

    pub fn overall(self) -> Box<Fault> {
        Box::new(Fault { cause: self, node: None, origin: Origin::default() })
    }
}

/// Pins the cause of a failure on a term.
pub(crate) trait Blame<T> {
    fn at(self, term: &Expr) -> Outcome<T>;
}

impl<T> Blame<T> for Result<T, Cause> {
    #[inline]
    fn at(self, term: &Expr) -> Outcome<T> {
        self.map_err(|cause| cause.at(term))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Undefined(what) => write!(out, "undefined: {what}"),
            Cause::Unassigned(variable) => write!(out, "{variable} is read before it is assigned"),
            Cause::LeftOut(variable) => write!(out, "a step or initial state gives {variable} no value"),
            Cause::Unspecified(what) => write!(out, "unspecified: {what}"),
            Cause::Choice(options) => {
                write!(out, "unspecified: the result depends on which of {} values CHOOSE picks", options.len())
            }
            Cause::Infinite => out.write_str("an infinite set would have to be enumerated"),
            Cause::IntegerTooLarge => out.write_str("past the budget: an integer is too large"),
            Cause::TooWide => out.write_str("past the budget: a set or function has too many elements"),
            Cause::ValueTooLarge => out.write_str("past the budget: the variables' values are too large or too deep"),
            Cause::TooMuchMemory => {
                out.write_str("past the budget: values are too large or too deep to keep in memory")
            }
            Cause::TooManySteps => out.write_str("past the budget: too many evaluation steps"),
            Cause::TooDeep => out.write_str("past the budget: recursion is too deep"),
            Cause::TooManyStates(limit) => write!(out, "past the budget: more than {limit} states"),
            Cause::Unsupported(what) => write!(out, "outside the language that tlafuzz reads: {what}"),
            Cause::Misconfigured(what) => write!(out, "in the configuration, {what}"),
            Cause::Contradiction(what) => write!(out, "a self-check of tlafuzz fails: {what}"),
        }
    }
}
