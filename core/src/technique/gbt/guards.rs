//! Guards that are always true on the graph's edges, and never true on shortcuts that the graph does not have.

use itertools::Itertools;
use tlafuzz_interpreter::{Prediction, State, Value};
use tlafuzz_tla::syntax::{Expr, Kind, Op};

use super::graph::{Edge, Graph};
use crate::generate::{Known, Swarm, Terms};
use crate::rules::GuardRule;
use crate::settings::Settings;
use crate::transform::define::Bench;
use crate::transform::guard::Instance;

/// How many rules are tried for one guard, since a rule may be undefined on the arguments drawn.
const MAX_TRIES: usize = 8;

/// One node in this many has a decoy.
const DECOY_EVERY: usize = 6;

/// Each guard with its edge or decoy, whose action has the guard as a conjunct after `pc = u`.
pub(super) type Guards = Vec<(Edge, Expr)>;

/// Draws the guards, and adds the decoys to the graph.
///
/// `unguarded` holds the states in which the guards are evaluated, and `bytes` gives the input's section for a node.
pub(super) fn draw<'b>(
    graph: &mut Graph,
    variables: &[Known],
    unguarded: &Prediction,
    (swarm, settings): (&Swarm, &Settings),
    bytes: impl Fn(usize) -> &'b [u8],
) -> Guards {
    let rules = settings.guard_rules();
    let weighted = |test: &dyn Fn(&GuardRule) -> bool| {
        let all = rules.all().iter().filter(|rule| test(rule)).map(|rule| (rule, settings.weight_of_rule(&rule.name)));
        all.filter(|(_, weight)| *weight > 0).collect_vec()
    };
    let suitable = Some(weighted(&|rule| rule.suits(swarm))).filter(|found| !found.is_empty());
    let (options, mut bench) = (suitable.unwrap_or_else(|| weighted(&|_| true)), Bench::new(variables));
    let mut guards = Guards::new();
    for node in graph.edges.iter().map(|edge| edge.0).filter(|node| graph.acts_at(*node)).sorted().dedup().collect_vec()
    {
        let states = valuations_at(node, variables.len(), unguarded);
        let mut terms = Terms::new(bytes(node), swarm, variables);
        let decoy = decoy_from(node, graph, &mut terms);
        let edges = graph.edges.iter().copied().filter(|edge| edge.0 == node).collect_vec();
        for edge in decoy.into_iter().chain(edges) {
            let is_decoy = Some(edge) == decoy;
            let count = if is_decoy { 1 } else { terms.choices.within(1..=settings.max_guards) };
            for _ in 0..count {
                let mut tries = (0..MAX_TRIES).filter_map(|skipped| {
                    // Once the bytes have run out, only this makes the tries differ.
                    let (passed, rest) = options.split_at(skipped % options.len());
                    Some(terms.choices.weighted(&[rest, passed].concat())?.instance(&mut terms, &mut bench, &states))
                });
                match tries.find(|instance| !matches!(instance, Instance::Undefined)) {
                    Some(Instance::Holds(guard)) if is_decoy => {
                        graph.decoys.push(edge);
                        guards.push((edge, negated(guard)));
                    }
                    Some(Instance::Holds(guard)) => guards.push((edge, guard)),
                    Some(Instance::Fails(counterexample)) => graph.unsound_rule = Some(rules.blame(&counterexample)),
                    _ => {}
                }
            }
        }
    }
    guards
}

/// The values of the data variables at a node. An unreachable node gets the initial ones, so that it too has guards.
fn valuations_at(node: usize, variables: usize, prediction: &Prediction) -> Vec<State> {
    let all = || prediction.states().map(|(state, _)| state);
    let at_node = all().filter(|state| state[variables] == Value::Int(node as i64)).collect_vec();
    let states = if at_node.is_empty() { all().take(1).collect() } else { at_node };
    states.into_iter().map(|state| &state[..variables]).unique().map(State::from).collect()
}

/// Now and then, a jump to the target or just before it. If taken, it would change the verdict or the trace's length.
fn decoy_from(node: usize, graph: &Graph, terms: &mut Terms<'_>) -> Option<Edge> {
    let edge = terms.choices.chance(1, DECOY_EVERY).then(|| (node, graph.target - terms.choices.below(2)))?;
    (node + 1 < edge.1 && !graph.edges.contains(&edge)).then_some(edge)
}

fn negated(guard: Expr) -> Expr {
    match guard.kind {
        Kind::Op(Op::Eq, sides) => Op::Neq.of(sides),
        _ => Op::Not.of([guard]),
    }
}
