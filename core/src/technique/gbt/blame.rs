//! Tells why a prediction differs from what the graph gives: a repair has changed an edge, or the interpreter is wrong.

use std::collections::BTreeSet;

use tlafuzz_interpreter::{Budget, Model, NoPrediction, Prediction, State, Value};
use tlafuzz_tla::syntax::{Spec, Unit};

use super::graph::Graph;

/// The values of `pc` and `step`, which are the last two variables.
type Position = (Value, Value);

/// Whether the repairs that turned `drawn` into `repaired` account for the difference.
///
/// As drawn, every action is enabled wherever it is defined. So a repair accounts for a state whose steps are not the
/// graph's only if, in that state, the drawn module has the graph's steps, or has a fault that needed a repair.
pub(super) fn is_due_to_repair(
    graph: &Graph,
    drawn: &Spec,
    repaired: &Spec,
    found: &Prediction,
    budget: Budget,
) -> bool {
    let (Ok(before), Ok(after)) = (Model::new(drawn, budget), Model::new(repaired, budget)) else { return false };
    let sources = [None].into_iter().chain(found.states().map(|(state, _)| Some(state)));
    let mut deviating = sources.filter(|from| follows(graph, &after, *from) != Ok(true)).peekable();
    if drawn == repaired || deviating.peek().is_none() {
        return invariant(drawn) != invariant(repaired);
    }
    // A drawn action assigns every variable before it reads it, so the interpreter is wrong to say otherwise.
    deviating.all(|from| follows(graph, &before, from).unwrap_or_else(|cause| !cause.is_unassigned))
}

fn invariant(spec: &Spec) -> Option<&Unit> {
    spec.root().units.iter().find(|unit| unit.name().is_some_and(|name| name == "Inv"))
}

fn position(state: &State) -> Position {
    (state[state.len() - 2].clone(), state[state.len() - 1].clone())
}

/// Whether the steps from a state, or from the start, lead exactly where the graph's edges do.
fn follows(graph: &Graph, model: &Model<'_>, from: Option<&State>) -> Result<bool, NoPrediction> {
    let number = |number: usize| Value::Int(number as i64);
    let wanted: BTreeSet<Position> = match from.map(position) {
        None => BTreeSet::from([(number(0), number(0))]),
        Some((node, Value::Int(step))) if step < graph.bound as i64 => {
            let edges = graph.edges.iter().filter(|edge| number(edge.0) == node);
            edges.map(|edge| (number(edge.1), Value::Int(step + 1))).collect()
        }
        Some(_) => BTreeSet::new(),
    };
    let reached = model.reached(from)?;
    let moves = reached.iter().filter(|(state, _)| Some(state) != from).map(|(state, _)| position(state));
    Ok(moves.collect::<BTreeSet<_>>() == wanted)
}

#[cfg(test)]
mod tests {
    use tlafuzz_tla::syntax::{Expr, Op};

    use super::super::module::{Data, build};
    use super::*;
    use crate::case::Claim;

    #[test]
    fn a_repair_is_blamed_only_for_the_edge_that_it_changed() {
        let header = [("nodes", "3"), ("edges", "0 -> 1, 1 -> 2"), ("target", "2 (distance 2, step bound 2)")];
        let graph = Graph::read(&|key| header.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)).unwrap();
        let with_guards = |guards: [bool; 2]| {
            let mut data = Data::plain(graph.nodes);
            for (action, guard) in data.actions.iter_mut().zip(guards) {
                *action = Op::And.of([Expr::bool(guard), action.clone()]);
            }
            build(&graph, &data)
        };
        // A guard that is false as drawn stands for an edge that the interpreter loses.
        for (drawn, repaired, wanted) in [
            ([true, true], [true, false], true),
            ([true, false], [true, false], false),
            ([false, true], [false, false], false),
        ] {
            let (drawn, repaired, budget) = (with_guards(drawn), with_guards(repaired), Budget::generated(10));
            let found = Prediction::of(&repaired, budget).unwrap();
            assert!(graph.check(&found).is_err());
            assert_eq!(is_due_to_repair(&graph, &drawn, &repaired, &found, budget), wanted);
        }
    }
}
