//! A formula that is always true, and prints a mark where TLC's level, trace or cache does not fit the state at hand.

use itertools::Itertools;
use tlafuzz_core::Case;

use super::definition::{LEVEL, checked, mark};
use super::plan::Plan;
use crate::answer::output::{Output, Statement};
use crate::options::keys::Reflection;

/// What is wrong if a law is false.
const FLAWS: [&str; 8] = [
    "a step does not raise the level by one",
    "a function or a set that is not evaluated yet has another level",
    "Trace does not end at the state",
    "Trace has another length than the level",
    "TLCCache gives another state",
    "TLCCache gives another next state",
    "Trace makes RandomElement pick the same again in one of the first two states",
    "Trace makes RandomElement pick the same again in a later state",
];

impl Reflection {
    /// The keyword for the configuration, and the formula that it names. A next-state action needs the model's too.
    pub(super) fn definition(self, plan: &Plan, case: &Case) -> (&'static str, String) {
        let (variables, is_search) = (case.variables(), !plan.is_simulated());
        let ends_here =
            variables.iter().map(|name| format!("trace_[Sequences_!Len(trace_)].{name} = {name}")).join(" /\\ ");
        // A simulation leaves a stuttering step out of its trace, and may or may not count it.
        let stutters = if is_search { String::new() } else { format!(" \\/ UNCHANGED <<{}>>", variables.join(", ")) };
        let is_of_steps = matches!(self, Reflection::ActionConstraint | Reflection::Next);
        // A search finds `Trace` by evaluating the next-state action again, which would then ask for it again.
        let has_trace = !is_search || self != Reflection::Next;
        let is_cached = |prime| {
            let term = format!("<<key_, <<{}>>{prime}>>", variables.join(", "));
            format!("\\A key_ \\in {{1, 2}} : TLCCache({term}, key_) = {term}")
        };
        // Three fair picks are the same once in 10^18 times.
        let draw = "IF Trace = <<>> THEN 0 ELSE TLC_!RandomElement(Naturals_!..(1, 1000000000))";
        let picks_vary = format!(r"FiniteSets_!Cardinality({{{draw} : i_ \in {{1, 2, 3}}}}) /= 1");
        // The level comes first, since reading `Trace` in a simulation renumbers the states that have stuttered.
        let laws = [
            is_of_steps.then(|| format!("{LEVEL}' = Naturals_!+({LEVEL}, 1){stutters}")),
            Some(format!(
                "[i_ \\in {{1, 2}} |-> {LEVEL}][1] \\in {{i_ \\in Naturals_!Nat : i_ = {LEVEL}}} \\cap {{{LEVEL}}}"
            )),
            has_trace.then_some(ends_here),
            (has_trace && is_search).then(|| format!("Sequences_!Len(trace_) = {LEVEL}")),
            Some(is_cached("")),
            is_of_steps.then(|| is_cached("'")),
            // TLC evaluates the actions again only to find a longer trace.
            has_trace.then(|| format!(r"Naturals_!>({LEVEL}, 2) \/ {picks_vary}")),
            has_trace.then(|| format!(r"Naturals_!<({LEVEL}, 3) \/ {picks_vary}")),
        ];
        let all = laws.into_iter().zip(FLAWS).filter_map(|(law, flaw)| Some(checked(&law?, flaw))).join(" /\\ ");
        let keyword = match self {
            Reflection::Invariant => "INVARIANT",
            Reflection::Constraint => "CONSTRAINT",
            Reflection::ActionConstraint => "ACTION_CONSTRAINT",
            Reflection::Next => "NEXT",
        };
        (keyword, format!("LET trace_ == Trace IN {all}"))
    }

    /// The first law that a run has found false.
    pub(super) fn read(self, output: &str) -> Option<Output> {
        let flaw = FLAWS.into_iter().find(|flaw| output.contains(&mark(flaw)))?;
        let what = Statement::Contradiction(format!("is wrong in the {self}, where {flaw}"));
        Some(Output::printed("its view of the behaviour", what, &mark(flaw)))
    }
}
