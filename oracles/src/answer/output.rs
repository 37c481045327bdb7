//! What a checker prints or writes besides its verdict, its trace and its states.

use tlafuzz_core::{State, Value};

/// What is added to an objection if a trace is printed as changes, and leaves out one that restores a value.
pub(crate) const LACKS_CHANGE_BACK: &str =
    ", and the last state but one lacks a change back to the state two before it";

/// What each objection says that finds a copy of a trace to differ from the printed one.
pub(crate) const THAN_PRINTED: &str = "than the printed trace";

/// The objection to a run that has gone on past a violation, and ends as if there had been none.
pub(crate) const CLAIMS_SUCCESS: &str = "claims success after it has reported a violation";

/// One further thing that a checker said, and where it said it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// What it is, as the subject of a sentence, such as `its JSON trace`.
    pub subject: &'static str,
    /// What it says.
    pub statement: Statement,
    /// The file that holds it, or `None` for the console.
    pub file: Option<String>,
    /// The text that says it. If that is empty, the file or the output is missing.
    pub text: String,
    /// Whether it is judged after the others. Only the first wrong output counts, and many builds have this one wrong.
    pub(crate) is_last: bool,
}

/// What an output says of the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Statement {
    /// It contradicts the rest of the checker's answer, or cannot be read. The text is the rest of the sentence.
    Contradiction(String),
    /// A second run differs from the first, though it must not. The text is the rest of the sentence.
    Unlike(String),
    /// It has a value that the printed trace lacks. The text is the rest of the sentence.
    Unprinted(String),
    /// Something that must be evaluated once has printed its text twice.
    Repeated,
    /// The text is what it should have printed, and has not.
    Missing,
    /// It exits with 0, though it has reported a violation.
    ZeroStatus,
    /// Each of these steps is one of the action that it names.
    Steps(Vec<NamedStep>),
    /// These are edges of the graph of states.
    Edges {
        /// Each edge's two states.
        edges: Vec<(State, State)>,
        /// The states that are marked as initial.
        initial: Vec<State>,
        /// Whether it also draws the steps that an action has begun and then ruled out.
        has_disabled: bool,
    },
    /// The complete search has this many distinct initial states.
    Initial(usize),
    /// The complete search has this many levels.
    Depth(usize),
    /// The complete search has generated this many states, repeats included.
    Generated(usize),
    /// The search went on past each violation, and the report has all those within this many steps.
    AllViolations(usize),
    /// Every behaviour with at most this many steps was checked.
    SearchedTo(usize),
    /// Behaviours with up to this many steps were drawn, once the assumptions and all initial states were checked.
    SimulatedTo(usize),
    /// A simulation could not make this behaviour longer. Stuttering steps are left out of it.
    Ended(Vec<State>),
}

/// A step, and the action that a checker says takes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedStep {
    pub(crate) from: State,
    pub(crate) to: State,
    pub(crate) action: String,
    pub(crate) args: Vec<Value>,
}

impl Output {
    /// Something that was printed on the console.
    pub(crate) fn printed(subject: &'static str, statement: Statement, text: &str) -> Output {
        Output { subject, statement, file: None, text: text.to_owned(), is_last: false }
    }

    /// The same output, to be judged after the others.
    pub(crate) fn judged_last(self) -> Output {
        Output { is_last: true, ..self }
    }

    /// Something that was written to a file.
    pub(crate) fn written(subject: &'static str, statement: Statement, file: &str, text: &str) -> Output {
        Output { file: Some(file.to_owned()), ..Output::printed(subject, statement, text) }
    }
}
