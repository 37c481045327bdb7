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

/// Of rules for one guard, since a rule may be undefined on the arguments drawn.
const MAX_TRIES: usize = 8;

/// One node in this many has a decoy.
const DECOY_EVERY: usize = 6;

/// What the edges, and the decoys among them, conjoin after `pc = u`.
pub(super) type Guards = Vec<(Edge, Expr)>;

/// `unguarded` holds the states in which each must have its value, and `bytes` gives a node's section.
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
    let suitable = Some(weighted(&|rule| rule.suits(swarm))).filter(|own| !own.is_empty());
    let (options, mut bench) = (suitable.unwrap_or_else(|| weighted(&|_| true)), Bench::new(variables));
    let mut guards = Guards::new();
    for node in graph.edges.iter().map(|edge| edge.0).filter(|node| graph.acts_at(*node)).sorted().dedup().collect_vec()
    {
        let (states, mut terms) =
            (valuations_at(node, variables.len(), unguarded), Terms::new(bytes(node), swarm, variables));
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

/// The data at a node. One that is never reached gets the initial data, so that its guards too make sense.
fn valuations_at(node: usize, variables: usize, prediction: &Prediction) -> Vec<State> {
    let all = || prediction.states().map(|(state, _)| state);
    let own = all().filter(|state| state[variables] == Value::Int(node as i64)).collect_vec();
    let states = if own.is_empty() { all().take(1).collect() } else { own };
    states.into_iter().map(|state| &state[..variables]).unique().map(State::from).collect()
}

/// A jump to the target or just before it, which would change the verdict or the trace's length.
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
