//! What a simulation owes besides right behaviours: picks that vary, deferred work, and an account of its actions.

use std::path::Path;

use itertools::Itertools;
use tlafuzz_core::{Case, State};

use super::counts::named_step;
use super::definition::Definition;
use super::dot::{Item, items};
use super::plan::Plan;
use crate::answer::output::{Output, Statement};
use crate::host::process::read_text;

const LEVEL: &str = "TLC_!TLCGet(\"level\")";

/// What the file of a behaviour calls a predicate or an action that has no name.
const UNNAMED: &str = "Action";

/// So many fair picks from three elements are all the same less than once in 10^18 times.
const PICKS: usize = 40;

/// What is wrong if a law is false: its subject, and the rest of the sentence.
type Flaw = (&'static str, &'static str);

const SAME_PICK: Flaw = ("its pick from a set", "never varies");
const MISCOUNT: Flaw = ("its count of a behaviour's actions", "is not that of its steps");
const NEVER_DONE: Flaw = ("its deferred term", "is never evaluated");

fn mark((subject, what): Flaw) -> String {
    format!("\"tlafuzz: {subject} {what}\"")
}

/// A formula that always holds, and prints the flaw if the condition is false.
fn checked(condition: &str, flaw: Flaw) -> String {
    format!("(IF {condition} THEN TRUE ELSE TLC_!PrintT({}))", mark(flaw))
}

/// The flaw that a run has printed.
pub(super) fn read_flaw(output: &str) -> Option<Output> {
    let flaw @ (subject, what) =
        [SAME_PICK, MISCOUNT, NEVER_DONE].into_iter().find(|flaw| output.contains(&mark(*flaw)))?;
    Some(Output::printed(subject, Statement::Contradiction(what.into()), &mark(flaw)))
}

/// A further conjunct of the next-state action, which picks from sets of three classes and keeps its picks in a register.
pub(super) fn choosing() -> Vec<Definition> {
    let bounds = r#"i_ \in Naturals_!..(1, 3), j_ \in {"a", "b", "c"}, k_ \in SUBSET {1, 2}"#;
    let vary = r"\A n_ \in {1, 2, 3} : \E p_ \in DOMAIN picks_ : picks_[p_][n_] /= picks_[1][n_]";
    let (kept, varies) = ("TLC_!TLCSet(48, Sequences_!Append(picks_, <<i_, j_, k_>>))", checked(vary, SAME_PICK));
    let noted =
        format!(r"\A picks_ \in {{TLC_!TLCGet(48)}} : IF Sequences_!Len(picks_) = {PICKS} THEN {varies} ELSE {kept}");
    vec![("", "", "TLC_!TLCSet(48, <<>>)".into()), ("NEXT", "Same_", format!(r"(\E {bounds} : {noted})"))]
}

/// Checks that the behaviour so far has as many actions as steps.
pub(super) fn counting() -> String {
    let steps = r"FiniteSets_!Cardinality(UNION {{a_} \X Naturals_!..(1, counts_[a_]) : a_ \in DOMAIN counts_})";
    let law = checked(&format!("Naturals_!+({steps}, 1) = {LEVEL}"), MISCOUNT);
    format!("LET counts_ == TLC_!TLCGet(\"stats\").behavior.actions IN {law}")
}

/// Checks that a deferred term has been evaluated once a successor has been chosen.
pub(super) fn deferring() -> String {
    let is_done = format!(r"Naturals_!<({LEVEL}, 3) \/ TLCExt_!TLCGetOrDefault(48, FALSE)");
    format!(r"TLCExt_!TLCDefer(TLC_!TLCSet(48, TRUE)) /\ {}", checked(&is_done, NEVER_DONE))
}

/// What a behaviour's file says of each state's action, from its name on. The releases say nothing.
fn labels(sample: &str) -> impl Iterator<Item = &str> {
    sample.lines().filter_map(|line| line.strip_prefix("\\* <"))
}

/// The actions that the file of a behaviour names for its steps.
pub(super) fn named_steps(case: &Case, behaviour: &[State], file: &str, sample: &str) -> Output {
    let steps = behaviour.iter().tuple_windows().zip(labels(sample).skip(1));
    let steps = steps.filter_map(|((from, to), label)| named_step(case, label, from, to));
    Output::written("its simulation", Statement::Steps(steps.collect()), file, sample)
}

/// The objection to the graph of actions, given the files of the behaviours.
pub(super) fn read_action_graph(plan: &Plan, case: &Case, folder: &Path, samples: &[String]) -> Option<Output> {
    let file = format!("{}_actions.dot", plan.root(case));
    // A short simulation may end before the thread that writes the graph has started.
    let text = Some(read_text(&folder.join(&file))).filter(|text| text.ends_with('}') && !samples.is_empty())?;
    let what = objection(&items(&text), samples)?;
    Some(Output::written("its graph of actions", Statement::Contradiction(what), &file, &text))
}

fn objection(graph: &[Item<'_>], samples: &[String]) -> Option<String> {
    let (nodes, edges): (Vec<_>, Vec<_>) = graph.iter().partition(|item| item.target.is_none());
    // An initial predicate is filled, and an edge that no behaviour has taken is dotted.
    let has_style = |item: &Item<'_>| item.attributes.contains_key("style");
    let is_entered = |node: &Item<'_>| edges.iter().any(|edge| edge.target == Some(node.id) && !has_style(edge));
    if nodes.iter().any(|node| has_style(node) && is_entered(node)) {
        return Some("has a step to an initial predicate".into());
    }
    let name = |label: &str| label.split([' ', '(']).next().filter(|name| *name != UNNAMED).map(String::from);
    let is_drawn =
        |name: &String| nodes.iter().any(|node| node.attributes.get("label") == Some(name) && is_entered(node));
    let mut taken = samples.iter().flat_map(|sample| labels(sample).skip(1)).filter_map(name);
    if let Some(lost) = taken.find(|name| !is_drawn(name)) {
        return Some(format!("has no step to an action that a behaviour takes: {lost}"));
    }
    let start = labels(samples.first()?).next().filter(|_| !nodes.iter().any(|node| has_style(node)))?;
    Some(
        name(start)
            .map_or("does not mark an initial predicate that has no name".into(), |name| format!("lacks {name}")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graph_of_actions_needs_a_start_and_each_action_that_is_taken() {
        let samples = ["\\* <Init line 1>\nSTATE_1 ==\n\\* <B(1) line 2>\nSTATE_2 ==".to_owned()];
        let judged = |style: &str, edge: &str| {
            let text = format!("0 [shape=box,label=\"Init\"{style}]\n1 [shape=box,label=\"B\"]\n{edge};\n}}");
            objection(&items(&text), &samples).unwrap_or_default()
        };
        assert_eq!(judged(",style = filled", "0 -> 1[penwidth=0.5]"), "");
        assert!(judged("", "0 -> 1[penwidth=0.5]") == "lacks Init");
        assert!(judged(",style = filled", "1 -> 0[penwidth=0.5]").contains("to an initial"));
        assert!(judged(",style = filled", "0 -> 1[color=\"green\",style=dotted]").ends_with(": B"));
    }
}
