//! Judges the module that `parse --output` prints: the interpreter must find that it means what the case does.
//!
//! That takes neither types nor a solver, so it is far quicker than a check, and all states are compared.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use tlafuzz_core::{Case, Prediction, ReadError, State, Value, Verdict};
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{Op, Standard};

use crate::answer::output::{Output, Statement};
use crate::{Ending, Report, Search, Unreadable};

pub(super) const FILE: &str = "Printed.tla";

/// How the names of Apalache's internal operators start. They have no definition.
const INTERNAL: [&str; 2] = ["__Apalache", "__NotSupported"];

/// How a printed module compares with the case.
#[derive(Debug, PartialEq)]
enum Meaning {
    Same,
    /// The text is the rest of a sentence.
    Other(String),
    Unknown(String),
}

/// The names in a text, among other words. That of a subscript comes without its `_`, `WF_` or `SF_`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    all.flat_map(|word| ["", "_", "WF_", "SF_"].into_iter().filter_map(|start| word.strip_prefix(start)))
}

/// The name that a paragraph of the printed module defines. `None` for any other unit.
fn defined_name(paragraph: &str) -> Option<&str> {
    let unit = paragraph.strip_prefix("(*").and_then(|rest| rest.split_once("*)")).map_or(paragraph, |(_, unit)| unit);
    let name = words(unit).find(|word| *word != "RECURSIVE").filter(|_| !unit.starts_with("----"))?;
    (!["EXTENDS", "CONSTANT", "VARIABLE", "ASSUME"].contains(&name)).then_some(name)
}

/// The standard module from which the printed one gets an operator. It extends all but `Bags`.
fn inherited_from(name: &str) -> Option<Standard> {
    Op::spelled(name).find_map(Op::module).filter(|module| *module != Standard::Bags)
}

/// The printed module with blank lines for the definitions that the configuration does not reach. Those are mostly Apalache's own
/// versions of the standard operators, which clash with the ones that the module inherits.
fn used_part(text: &str, config: &str) -> String {
    let paragraphs = text.split("\n\n").map(|paragraph| (defined_name(paragraph), paragraph)).collect_vec();
    let definitions: HashMap<_, _> = paragraphs.iter().copied().into_group_map();
    let mut pending = words(config).map(Some).chain([None]).collect_vec();
    let mut used = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if name.and_then(inherited_from).is_none() && used.insert(name) {
            pending.extend(definitions.get(&name).into_iter().flatten().flat_map(|unit| words(unit)).map(Some));
        }
    }
    let shown = |(name, paragraph): (Option<&str>, &str)| {
        if used.contains(&name) { paragraph.to_owned() } else { paragraph.matches('\n').collect() }
    };
    paragraphs.iter().copied().map(shown).join("\n\n")
}

/// The states that any order of search finds, each with its variables in the order of their names.
fn sure_states<'c>(case: &'c Case, prediction: &'c Prediction, depth: usize) -> BTreeSet<Vec<(&'c str, &'c Value)>> {
    let named = |state: &'c State| case.variables().into_iter().zip(state.iter()).sorted().collect();
    prediction.states().filter(|(_, found)| *found <= depth).map(|(state, _)| named(state)).collect()
}

fn compare([(case, right), (printed, found)]: [(&Case, &Prediction); 2]) -> Meaning {
    let last_whole_level = |prediction: &Prediction| match prediction.states().last() {
        Some((_, depth)) if prediction.distinct_states().is_none() => depth.saturating_sub(1),
        _ => usize::MAX,
    };
    let depth = last_whole_level(right).min(last_whole_level(found));
    let (states, others) = (sure_states(case, right, depth), sure_states(printed, found, depth));
    let summary = |prediction: &Prediction| (prediction.verdict(), prediction.steps_to(prediction.verdict()));
    if let Some(state) = states.symmetric_difference(&others).next() {
        let values = state.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
        let verb = if states.contains(state) { "lacks" } else { "has" };
        Meaning::Other(format!("means something else: it {verb} the state {values}"))
    } else if summary(right) != summary(found) {
        Meaning::Other(format!("means something else: it gives a {found}"))
    } else {
        Meaning::Same
    }
}

fn meaning(case: &Case, text: &str) -> Meaning {
    let deadlock = if case.checks_deadlock() { "TRUE" } else { "FALSE" };
    let config = format!("{}\nCHECK_DEADLOCK {deadlock}", case.spec().config);
    let used = used_part(text, &config);
    if let Some(operator) = words(&used).find(|word| INTERNAL.iter().any(|start| word.starts_with(start))) {
        return Meaning::Unknown(format!("its printed module calls {operator}"));
    }
    let printed = match Case::read(used.as_bytes(), Some(config.as_bytes()), &|_| None) {
        Ok(printed) => printed,
        Err(ReadError::Invalid(cause)) => return Meaning::Other(format!("cannot be read: {cause}")),
        Err(cause) => return Meaning::Unknown(cause.to_string()),
    };
    let Ok(right) = case.predict() else { return Meaning::Unknown("the case has no prediction".into()) };
    match Prediction::of(printed.spec(), Budget::rewritten(&right)) {
        Ok(found) => compare([(case, &right), (&printed, &found)]),
        Err(cause) if cause.is_undefined => Meaning::Other(format!("means something else: {cause}")),
        Err(cause) => Meaning::Unknown(format!("its printed module has no prediction: {cause}")),
    }
}

/// The report of a run that has parsed the case, and has printed `text`. It claims nothing of the states.
pub(super) fn report(case: &Case, output: String, text: &str) -> Report {
    let mut report = Report { search: Search::Sampled, ..Report::new(Ending::Verdict(Verdict::Pass), output) };
    match if text.is_empty() { Meaning::Other("is not written".into()) } else { meaning(case, text) } {
        Meaning::Same => {}
        Meaning::Unknown(reason) => report.unreadable = Some(Unreadable::Legal(reason)),
        Meaning::Other(what) => {
            report.outputs.push(Output::written("its printed module", Statement::Contradiction(what), FILE, text));
        }
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The meaning of a module as Apalache 0.62.1 prints it, with this term in the place of `2 * (1 + 1)`.
    fn meaning_with(term: &str, invariant: &str) -> Meaning {
        let module = "---- MODULE M ----\nEXTENDS Integers, Sequences\nVARIABLES x, y\n\
            Init == x = 2 * (1 + 1) /\\ y = SelectSeq(<<1>>, LAMBDA k : TRUE)\nNext == UNCHANGED <<x, y>>\nInv == x > 0\n====";
        let text = format!(
            "------ MODULE Printed ------\n\nEXTENDS Integers, Sequences, FiniteSets, TLC, Apalache, Variants\n\n\
             VARIABLE y\n\nVARIABLE\n  (*\n    @type: Int;\n  *)\n  x\n\n\
             (*\n  @type: (Seq(a), a => Bool) => Seq(a);\n*)\nSelectSeq(__s, __Test(_)) == __ApalacheSeqCapacity(__s)\n\n\
             id__(__key, __value) == 1\n\nid__(__f1, __f2) == 2\n\nRECURSIVE Two(_)\nTwo(n) == 2\n\n\
             Init == x = {term} /\\ y = (SelectSeq(<<1>>, LAMBDA k: TRUE))\n\nNext == UNCHANGED (<<x, y>>)\n\n\
             Inv == {invariant}\n\n==========\n"
        );
        meaning(&Case::read(module.as_bytes(), None, &|_| None).unwrap(), &text)
    }

    #[test]
    fn a_printed_module_must_have_the_states_and_the_verdict_of_the_case() {
        assert_eq!(meaning_with("Two(0) * (1 + 1)", "x > 0"), Meaning::Same);
        for (term, invariant, objection) in [
            ("2 * 1 + 1", "x > 0", "it has the state x = 3, y = <<1>>"),
            ("4", "x < 0", "it gives a counterexample"),
            ("<<4>>[2]", "x > 0", "undefined"),
            ("2 * (1 + 1", "x > 0", "cannot be read"),
            ("id1k", "x > 0", "the name id1k is unknown"),
            ("ApaFoldSet(I_Sum, 0, {4})", "x > 0", "the name I_Sum is unknown"),
            ("id__(2, 2)", "x > 0", "it has the state x = 2"),
        ] {
            let found = meaning_with(term, invariant);
            assert!(matches!(&found, Meaning::Other(what) if what.contains(objection)), "{found:?}");
        }
        for unread in ["__ApalacheSeqCapacity(<<>>)", "Guess({4})"] {
            assert!(matches!(meaning_with(unread, "x > 0"), Meaning::Unknown(_)), "{unread}");
        }
    }
}
