//! What a simulation owes besides right behaviours: picks that vary, deferred work, and an account of its actions.

use std::path::Path;

use itertools::Itertools;
use tlafuzz_core::{Case, State};

use super::counts::named_step;
use super::definition::{Definition, LEVEL, checked, mark};
use super::dot::{Item, items};
use super::plan::Plan;
use crate::answer::output::{Output, Statement};
use crate::host::process::read_text;

/// What the file of a behaviour calls a predicate or an action that has no name.
const UNNAMED: &str = "Action";

/// So many fair picks from three elements are all the same less than once in 10^18 times.
const PICKS: usize = 40;

// What is wrong if a law is false: its subject, and the rest of the sentence.
const SAME_PICK: [&str; 2] = ["its pick from a set", "never varies"];
const MISCOUNT: [&str; 2] = ["its count of a behaviour's actions", "is not that of its steps"];
const NEVER_DONE: [&str; 2] = ["its deferred term", "is never evaluated"];

/// The flaw that a run has printed.
pub(super) fn read_flaw(output: &str) -> Option<Output> {
    let [subject, what] =
        [SAME_PICK, MISCOUNT, NEVER_DONE].into_iter().find(|[name, _]| output.contains(&mark(name)))?;
    Some(Output::printed(subject, Statement::Contradiction(what.into()), &mark(subject)))
}

/// A further conjunct of the next-state action, which picks from sets of three classes and keeps its picks in a register.
pub(super) fn choosing() -> Vec<Definition> {
    let bounds = r#"i_ \in Naturals_!..(1, 3), j_ \in {"a", "b", "c"}, k_ \in SUBSET {1, 2}"#;
    let vary = r"\A n_ \in {1, 2, 3} : \E p_ \in DOMAIN picks_ : picks_[p_][n_] /= picks_[1][n_]";
    let (kept, varies) = ("TLC_!TLCSet(48, Sequences_!Append(picks_, <<i_, j_, k_>>))", checked(vary, SAME_PICK[0]));
    let noted =
        format!(r"\A picks_ \in {{TLC_!TLCGet(48)}} : IF Sequences_!Len(picks_) = {PICKS} THEN {varies} ELSE {kept}");
    vec![("", "", "TLC_!TLCSet(48, <<>>)".into()), ("NEXT", "Same_", format!(r"(\E {bounds} : {noted})"))]
}

/// Checks that the behaviour so far has as many actions as steps.
pub(super) fn counting() -> String {
    let steps = r"FiniteSets_!Cardinality(UNION {{a_} \X Naturals_!..(1, counts_[a_]) : a_ \in DOMAIN counts_})";
    let law = checked(&format!("Naturals_!+({steps}, 1) = {LEVEL}"), MISCOUNT[0]);
    format!("LET counts_ == TLC_!TLCGet(\"stats\").behavior.actions IN {law}")
}

/// Checks that a deferred term has been evaluated once a successor has been chosen.
pub(super) fn deferring() -> String {
    let is_done = format!(r"Naturals_!<({LEVEL}, 3) \/ TLCExt_!TLCGetOrDefault(48, FALSE)");
    format!(r"TLCExt_!TLCDefer(TLC_!TLCSet(48, TRUE)) /\ {}", checked(&is_done, NEVER_DONE[0]))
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
    let text = (!samples.is_empty()).then(|| read_text(&folder.join(&file)))?;
    // Another worker may finish a behaviour once the graph is written.
    let what = objection(&text, samples, plan.workers == 1)?;
    Some(Output::written("its graph of actions", Statement::Contradiction(what), &file, &text).judged_last())
}

fn objection(text: &str, samples: &[String], has_all_steps: bool) -> Option<String> {
    if !text.trim_end().ends_with('}') {
        return Some("is missing or cut short".into());
    }
    // An initial predicate is filled, and an edge that no behaviour has taken is dotted.
    let has_style = |item: &Item<'_>| item.attributes.contains_key("style");
    let (nodes, mut edges): (Vec<_>, Vec<_>) = items(text).into_iter().partition(|item| item.target.is_none());
    edges.retain(|edge| !has_style(edge));
    let mut reached = nodes.iter().filter(|node| has_style(node)).map(|node| node.id).collect_vec();
    let name = |label: &str| label.split([' ', '(']).next().filter(|name| *name != UNNAMED).map(String::from);
    let unnamed = "does not mark an initial predicate that has no name";
    let is_unmarked_start = |node: &Item<'_>| {
        let is_source =
            edges.iter().any(|edge| edge.id == node.id) && edges.iter().all(|edge| edge.target != Some(node.id));
        is_source && !has_style(node) && node.attributes.get("label").is_some_and(|label| label.starts_with('<'))
    };
    if reached.is_empty() {
        let start = name(labels(samples.first()?).next()?);
        return Some(start.map_or(unnamed.into(), |name| format!("lacks {name}")));
    } else if has_all_steps && name(labels(samples.first()?).next()?).is_none() && nodes.iter().any(is_unmarked_start) {
        // Another conjunct of the specification has a name, and is marked.
        return Some(unnamed.into());
    } else if edges.iter().filter_map(|edge| edge.target).any(|target| reached.contains(&target)) {
        return Some("has a step to an initial predicate".into());
    }
    while let Some(index) = edges.iter().position(|edge| reached.contains(&edge.id)) {
        reached.extend(edges.swap_remove(index).target);
    }
    let is_reached = |name: &String| {
        nodes.iter().any(|node| node.attributes.get("label") == Some(name) && reached.contains(&node.id))
    };
    let mut taken = samples.iter().flat_map(|sample| labels(sample).skip(1)).filter_map(name);
    let lost = taken.find(|name| has_all_steps && !is_reached(name))?;
    Some(format!("has no way to an action that a behaviour takes: {lost}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graph_of_actions_needs_a_start_and_each_action_that_is_taken() {
        let samples = ["\\* <Init line 1>\nSTATE_1 ==\n\\* <B(1) line 2>\nSTATE_2 ==".to_owned()];
        let judged = |style: &str, edge: &str| {
            let text = format!("0 [shape=box,label=\"Init\"{style}]\n1 [shape=box,label=\"B\"]\n{edge};\n}}");
            objection(&text, &samples, true).unwrap_or_default()
        };
        assert_eq!(judged(",style = filled", "0 -> 1[penwidth=0.5]"), "");
        assert!(judged("", "0 -> 1[penwidth=0.5]") == "lacks Init");
        assert!(judged(",style = filled", "1 -> 0[penwidth=0.5]").contains("to an initial"));
        assert!(judged(",style = filled", "0 -> 1[color=\"green\",style=dotted]").ends_with(": B"));
        assert!(judged(",style = filled", "1 -> 1[penwidth=0.5]").ends_with(": B"));
        let unnamed = [samples[0].replace("<Init", "<Action")];
        let nodes = "0 [label=\"Init\",style = filled]\n1 [label=\"<Action line 1>\"]\n2 [label=\"B\"]";
        let what = objection(&format!("{nodes}\n1 -> 2[penwidth=0.5];\n}}"), &unnamed, true);
        assert!(what.is_some_and(|what| what.ends_with("has no name")));
        assert!(objection("digraph ActionGraph {", &samples, true).is_some_and(|what| what.contains("cut short")));
    }
}
