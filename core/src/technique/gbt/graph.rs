//! The control graph, and what follows from it alone.

use std::collections::VecDeque;

use itertools::Itertools;
use tlafuzz_interpreter::{Prediction, Verdict};

use crate::case::Claim;
use crate::generate::Choices;
use crate::settings::Settings;
use crate::technique::Header;

/// How far an extra edge may skip ahead. A longer skip would make the target near.
const MAX_SKIP: usize = 3;

/// How many nodes of a sparse graph have an action. It keeps at most half as many extra edges.
const FEW: usize = 4;

/// The source and destination nodes of an edge.
pub(super) type Edge = (usize, usize);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Graph {
    pub(super) nodes: usize,
    /// The spine `0 -> 1 -> 2 ...`, then the extra edges.
    pub(super) edges: Vec<Edge>,
    /// Shortcuts that the module has too, but whose guard is never true.
    pub(super) decoys: Vec<Edge>,
    /// The node that the invariant says is never reached.
    pub(super) target: usize,
    /// The most steps that a behaviour may take.
    pub(super) bound: usize,
    /// Whether it is the spine alone, without stuttering, which makes depth cheap for a symbolic checker.
    pub(super) is_bare: bool,
    /// Whether only a few nodes have an action and guards, which makes its text cheap for a symbolic checker.
    is_sparse: bool,
    /// The report on a guard rule that gave a false guard for this graph, if any did.
    pub(super) unsound_rule: Option<String>,
}

impl Graph {
    pub(super) fn draw(choices: &mut Choices<'_>, settings: &Settings) -> Graph {
        let nodes = choices.within(settings.min_graph_nodes..=settings.max_graph_nodes);
        let last = nodes - 1;
        let target = choices.within(nodes / 2..=last);
        let bound = choices.within(nodes / 2..=last).min(settings.max_steps.unwrap_or(usize::MAX));
        let mut edges = (0..last).map(|node| (node, node + 1)).collect_vec();
        let is_bare = choices.chance(1, 8);
        for _ in 0..choices.within(0..=if is_bare { 0 } else { nodes / 2 }) {
            let (from, kind) = (choices.below(nodes), choices.below(4));
            let to = match kind {
                0 => from,
                1 => (from + choices.within(2..=MAX_SKIP)).min(last),
                _ => choices.within(0..=from),
            };
            let extra = edges[last..].iter().filter(|edge| edge.0 == from).count();
            if extra < settings.max_extra_successors && !edges.contains(&(from, to)) {
                edges.push((from, to));
            }
        }
        Graph { nodes, edges, target, bound, is_bare, ..Graph::default() }
    }

    /// Cuts the graph down for a symbolic checker. Only a bare graph keeps its length: no other is searched to its end.
    pub(super) fn make_sparse(&mut self, settings: &Settings) {
        self.is_sparse = true;
        self.edges.truncate(self.nodes - 1 + FEW / 2);
        if !self.is_bare {
            let last = settings.min_graph_nodes - 1;
            self.edges.retain(|(from, to)| *from.max(to) <= last);
            (self.nodes, self.target, self.bound) = (last + 1, self.target.min(last), self.bound.min(last));
        }
    }

    /// Whether a node has an action. In a sparse graph only the first few do, which a shallow search sees, or if the
    /// graph is also bare, a few that are evenly spaced.
    pub(super) fn acts_at(&self, node: usize) -> bool {
        !self.is_sparse || if self.is_bare { node.is_multiple_of(self.nodes.div_ceil(FEW)) } else { node < FEW }
    }

    /// The number of walks from node 0 within the bound. No choice of data can give more states.
    pub(super) fn walks(&self) -> usize {
        let mut ending_at = vec![0_usize; self.nodes];
        ending_at[0] = 1;
        (0..self.bound).fold(1, |total: usize, _| {
            let before = std::mem::replace(&mut ending_at, vec![0; self.nodes]);
            self.edges.iter().for_each(|&(from, to)| ending_at[to] = ending_at[to].saturating_add(before[from]));
            ending_at.iter().fold(total, |total, walks| total.saturating_add(*walks))
        })
    }

    /// Keeps each extra edge, in order, only if the walks then number at most `limit`.
    pub(super) fn thin_out(&mut self, limit: usize) {
        for edge in self.edges.split_off(self.nodes - 1) {
            self.edges.push(edge);
            if self.walks() > limit {
                self.edges.pop();
            }
        }
    }

    /// The length of a shortest path from node 0 to the target.
    fn distance(&self) -> Option<usize> {
        let mut distances = vec![None; self.nodes];
        let mut queue = VecDeque::from([(0, 0)]);
        while let Some((node, distance)) = queue.pop_front() {
            if distances[node].is_none() {
                distances[node] = Some(distance);
                queue.extend(self.edges.iter().filter(|edge| edge.0 == node).map(|edge| (edge.1, distance + 1)));
            }
        }
        distances[self.target]
    }

    /// Reads the graph that [`Claim::fields`] wrote.
    pub(super) fn read(header: Header<'_>) -> Result<Graph, String> {
        const MAX_NODES: usize = 10_000;
        let numbers = |key: &str| -> Result<Vec<usize>, String> {
            let text = header(key).ok_or_else(|| format!("the header has no `{key}`"))?;
            let digits = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
            digits.map(|digits| digits.parse().map_err(|_| format!("`{key}` holds too large a number"))).collect()
        };
        let (ends, target) = (numbers("edges")?, numbers("target")?);
        let decoys = header("decoys").map(|_| numbers("decoys")).transpose()?.into_iter().flatten().tuples().collect();
        match (&numbers("nodes")?[..], &target[..]) {
            (&[nodes], &[target, .., bound])
                if nodes <= MAX_NODES && ends.iter().chain([&target]).all(|node| *node < nodes) =>
            {
                let edges = ends.into_iter().tuples().collect();
                Ok(Graph { nodes, edges, decoys, target, bound, ..Graph::default() })
            }
            _ => Err("the header's `nodes`, `edges` and `target` do not make a graph".into()),
        }
    }
}

impl Claim for Graph {
    fn control_variables(&self) -> usize {
        ["pc", "step"].len()
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        let distance = self.distance().map_or("unreachable".into(), |distance| format!("distance {distance}"));
        let listed = |edges: &[Edge]| edges.iter().sorted().map(|(from, to)| format!("{from} -> {to}")).join(", ");
        let fields = [
            ("nodes", self.nodes.to_string()),
            ("edges", listed(&self.edges)),
            ("decoys", listed(&self.decoys)),
            ("target", format!("{} ({distance}, step bound {})", self.target, self.bound)),
        ];
        fields.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }

    fn is_light(&self) -> bool {
        self.is_sparse
    }

    fn unsound_rule(&self) -> Option<&str> {
        self.unsound_rule.as_deref()
    }

    fn check(&self, prediction: &Prediction) -> Result<(), String> {
        let steps = self.distance().filter(|distance| *distance <= self.bound);
        let verdict = if steps.is_some() { Verdict::Counterexample } else { Verdict::Pass };
        if (prediction.verdict(), prediction.steps_to(verdict)) == (verdict, steps) {
            return Ok(());
        }
        let after = steps.map(|steps| format!(" after {steps} steps")).unwrap_or_default();
        Err(format!("the graph gives a {verdict}{after}, but the interpreter a {prediction}"))
    }
}
