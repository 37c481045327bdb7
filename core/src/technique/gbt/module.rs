//! Writes a graph and its node actions as a module.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Config, Def, Expr, Kind, Name, Op, Spec, Type, Unit};

use super::graph::{Edge, Graph};
use super::guards::Guards;
use crate::generate::{Definitions, Known};
use crate::technique::{assemble, number, unchanged};

/// The data part of a case.
#[derive(PartialEq)]
pub(super) struct Data {
    pub(super) variables: Vec<Known>,
    pub(super) initial_values: Vec<Expr>,
    /// The action of each node on the data.
    pub(super) actions: Vec<Expr>,
    pub(super) definitions: Definitions,
}

impl Data {
    /// The fallback data: one counter, which needs no repair.
    pub(super) fn plain(nodes: usize) -> Data {
        let counter = Known::global("var0", Type::Int);
        let actions = vec![Expr::assign(counter.name(), Op::Plus.of([counter.term.clone(), number(1)])); nodes];
        Data { variables: vec![counter], initial_values: vec![number(0)], actions, definitions: Definitions::default() }
    }

    pub(super) fn is_plain(&self) -> bool {
        *self == Data::plain(self.actions.len())
    }
}

fn edge_name(stem: &str, (from, to): Edge) -> Name {
    smol_str::format_smolstr!("{stem}{from}_{to}")
}

fn node_name(node: usize) -> Name {
    smol_str::format_smolstr!("Node{node}")
}

fn step(stem: &str, edge: Edge, graph: &Graph) -> Def {
    let conjuncts = [
        Op::Less.of([Expr::name("step"), number(graph.bound)]),
        Op::Eq.of([Expr::name("pc"), number(edge.0)]),
        Expr::name(node_name(edge.0)),
        Expr::assign("pc", number(edge.1)),
        Expr::assign("step", Op::Plus.of([Expr::name("step"), number(1)])),
    ];
    Def::new(edge_name(stem, edge), Op::And.of(conjuncts))
}

pub(super) fn build(graph: &Graph, data: &Data) -> Spec {
    let variables = [&data.variables[..], &["pc", "step"].map(|name| Known::global(name, Type::Int))].concat();
    let edges = graph.edges.iter().copied().sorted().collect_vec();
    let nodes =
        edges.iter().map(|edge| edge.0).dedup().map(|node| Def::new(node_name(node), data.actions[node].clone()));
    let initial_values = data.initial_values.iter().cloned().chain([number(0), number(0)]);
    let init = variables.iter().zip(initial_values).map(|(variable, value)| Op::Eq.of([variable.term.clone(), value]));
    let stutter = (!graph.is_bare).then(|| unchanged(&variables));
    let next = edges.iter().map(|edge| Expr::name(edge_name("Edge", *edge))).chain(stutter);
    let formulas = [
        Def::new("Init", Op::And.of(init)),
        Def::new("Next", Expr::junction(Op::Or, next.collect())),
        Def::new("Inv", Op::Neq.of([Expr::name("pc"), number(graph.target)])),
    ];
    let units = nodes.chain(edges.iter().map(|edge| step("Edge", *edge, graph))).chain(formulas).map(Unit::Def);
    assemble(&variables, data.definitions.clone(), units, Config::init_next_inv())
}

/// Puts each guard after the `pc = u` of its edge, and the graph's decoys among the edges.
pub(super) fn add_guards(spec: &mut Spec, graph: &Graph, guards: Guards) {
    let units = &mut spec.modules[0].units;
    let decoys = graph.decoys.iter().map(|edge| step("Decoy", *edge, graph)).collect_vec();
    let (names, init) = (decoys.iter().map(|def| Expr::name(def.name.clone())).collect_vec(), units.len() - 3);
    if let Unit::Def(next) = &mut units[init + 1] {
        let edges = next.body.operands_of(Op::Or).unwrap_or(std::slice::from_ref(&next.body));
        next.body = Expr::junction(Op::Or, [edges, &names].concat());
    }
    units.splice(init..init, decoys.into_iter().map(Unit::Def));
    for (edge, guard) in guards.into_iter().rev() {
        let name = edge_name(if graph.decoys.contains(&edge) { "Decoy" } else { "Edge" }, edge);
        if let Some(Unit::Def(def)) = units.iter_mut().find(|unit| unit.name() == Some(&name))
            && let Kind::Op(Op::And, conjuncts) = &mut def.body.kind
        {
            conjuncts.insert(2, guard);
        }
    }
}
