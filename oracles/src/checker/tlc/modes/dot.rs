//! Reads the graph of states that `-dump dot` draws.

use std::collections::{HashMap, HashSet};

use tlafuzz_core::{Case, State, Verdict};

use super::counts::named_step;
use super::plan::DOT_FILE;
use crate::answer::output::{Output, Statement};
use crate::options::keys::DotStyle;
use crate::quoted::closing_quote;
use crate::trace::printed;
use crate::{Ending, Report, Unreadable};

const SUBJECT: &str = "its dot graph";
const STRICT_SUBJECT: &str = "its strict graph";

/// A node, or an edge if it has a target.
pub(super) struct Item<'t> {
    pub(super) id: &'t str,
    pub(super) target: Option<&'t str>,
    pub(super) attributes: HashMap<&'t str, String>,
}

/// Reads the item at the start of a line, and returns what follows it. `None` if the line has none.
fn item(text: &str) -> Option<(Item<'_>, &str)> {
    fn number(text: &str) -> Option<(&str, &str)> {
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '-')?);
        digits.parse::<i64>().ok().map(|_| (digits, rest))
    }
    let (id, rest) = number(text)?;
    let (target, mut rest) =
        rest.strip_prefix(" -> ").and_then(number).map_or((None, rest), |(target, rest)| (Some(target), rest));
    let mut attributes = HashMap::new();
    while let Some((name, after)) =
        rest.trim_start_matches(' ').strip_prefix(['[', ',']).and_then(|rest| rest.split_once('='))
    {
        let after = after.trim_start();
        let value;
        (value, rest) = match after.strip_prefix('"') {
            Some(quoted) => closing_quote(quoted).map(|end| (&quoted[..end], &quoted[end + 1..]))?,
            None => after.split_at(after.find([',', ']'])?),
        };
        attributes.insert(name.trim(), tlafuzz_tla::print::unquote(value));
    }
    Some((Item { id, target, attributes }, rest))
}

pub(super) fn items(mut text: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    while !text.is_empty() {
        let rest = item(text).map_or(text, |(item, rest)| {
            items.push(item);
            rest
        });
        text = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    items
}

/// The first name in the legend that the language of dot does not allow for a node, with its ports.
fn illegal_name(text: &str) -> Option<&str> {
    let is_name = |part: &str| {
        !part.starts_with(|c: char| c.is_ascii_digit()) && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let legend = text.rsplit_once("subgraph cluster_legend")?.1.lines();
    let mut names = legend.filter_map(|line| Some(line.split_once(" [label=\"")?.0));
    names.find(|name| !name.starts_with('"') && (name.split(':').count() > 3 || !name.split(':').all(is_name)))
}

/// Each pair of nodes whose fingerprints have the XOR of some edge's. TLC takes those for one edge in a strict graph,
/// and a step that is missing even among them has another cause.
fn alike_edges<'i>(nodes: &HashMap<&str, State>, edges: impl Iterator<Item = &'i Item<'i>>) -> Vec<(State, State)> {
    let xor = |from: &str, to: &str| Some(from.parse::<i64>().ok()? ^ to.parse::<i64>().ok()?);
    let drawn: HashSet<i64> = edges.filter_map(|edge| xor(edge.id, edge.target?)).collect();
    let is_alike = |from, to| xor(from, to).is_some_and(|both| both == 0 || drawn.contains(&both));
    let pairs = nodes.iter().flat_map(|from| nodes.iter().map(move |to| (from, to)));
    pairs.filter(|(from, to)| is_alike(from.0, to.0)).map(|(from, to)| (from.1.clone(), to.1.clone())).collect()
}

/// Adds the graph's nodes to a report as its states, and its edges as outputs.
pub(super) fn read(report: &mut Report, case: &Case, style: &DotStyle, text: &str) {
    let (variables, items) = (case.variables(), items(text));
    let mut say = |subject, statement| report.outputs.push(Output::written(subject, statement, DOT_FILE, text));
    if let Some(name) = illegal_name(text) {
        say(SUBJECT, Statement::Contradiction(format!("has a node in its legend that dot cannot read: {name}")));
    }
    let (mut nodes, mut initial, mut kept): (HashMap<&str, State>, _, _) = Default::default();
    for node in items.iter().filter(|item| item.target.is_none()) {
        let state = match printed::state(node.attributes.get("label").map_or("", String::as_str), &variables) {
            Ok(state) => state,
            Err(Unreadable::Garbled(cause)) => {
                return say(SUBJECT, Statement::Contradiction(format!("has a node that cannot be read: {cause}")));
            }
            Err(legal) => return report.unreadable = Some(legal),
        };
        // A state that a constraint rules out has a colour, and an initial state is only filled.
        match (node.attributes.contains_key("fillcolor"), node.attributes.contains_key("style")) {
            (true, _) => {}
            (false, true) => {
                [&mut initial, &mut kept].into_iter().for_each(|list: &mut Vec<State>| list.push(state.clone()))
            }
            (false, false) => kept.push(state.clone()),
        }
        nodes.insert(node.id, state);
    }
    // The stuttering that liveness checking adds is dashed.
    let is_step = |item: &&Item<'_>| item.target.is_some() && !item.attributes.contains_key("style");
    let (mut edges, mut steps) = (Vec::new(), Vec::new());
    for edge in items.iter().filter(is_step) {
        let Some((from, to)) = nodes.get(edge.id).zip(edge.target.and_then(|target| nodes.get(target))) else {
            // A worker that is stopped by another's violation may not have drawn its node yet.
            if report.distinct_states.is_some() {
                return say(SUBJECT, Statement::Contradiction("lacks a node of one of its edges".into()));
            }
            continue;
        };
        let label = edge.attributes.get("label").filter(|_| style.0.contains(&"actionlabels"));
        steps.extend(label.and_then(|label| named_step(case, label, from, to)));
        edges.push((from.clone(), to.clone()));
    }
    if report.ending == Ending::Verdict(Verdict::Pass) && report.distinct_states.is_some_and(|count| count > kept.len())
    {
        return say(
            SUBJECT,
            Statement::Contradiction(format!(
                "lacks nodes: it has {} for the distinct states that it counts",
                kept.len()
            )),
        );
    }
    if style.0.contains(&"strict") && report.ending == Ending::Verdict(Verdict::Pass) {
        let edges = alike_edges(&nodes, items.iter().filter(|item| item.target.is_some()));
        say(STRICT_SUBJECT, Statement::Edges { edges, initial: initial.clone(), has_disabled: true });
    }
    let has_disabled = style.0.contains(&"constrained");
    say(SUBJECT, Statement::Edges { edges, initial, has_disabled });
    if !has_disabled {
        say(SUBJECT, Statement::Steps(steps));
    }
    report.states = Some(kept).filter(|_| report.ending == Ending::Verdict(Verdict::Pass));
    report.distinct_states = report.distinct_states.filter(|_| report.states.is_some());
}

#[cfg(test)]
mod tests {
    use tlafuzz_core::Value;

    use super::*;

    #[test]
    fn an_edge_is_like_its_reverse_and_no_other_step_of_a_cycle() {
        let state = |number| State::from([Value::Int(number)]);
        let nodes = HashMap::from([("1", state(1)), ("2", state(2)), ("4", state(4))]);
        let alike = alike_edges(&nodes, items("1 -> 2 [label=\"\"];\n").iter());
        let has = |from, to| alike.contains(&(state(from), state(to)));
        assert!(has(1, 2) && has(2, 1) && has(4, 4) && !has(2, 4) && !has(4, 1), "{alike:?}");
    }
}
