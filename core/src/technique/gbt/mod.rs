//! Graph-based testing: a control graph whose nodes change data, and the invariant that one node is never reached.

mod blame;
mod graph;
mod guards;
mod module;

use std::ops::Range;
use std::sync::Arc;

use graph::Graph;
use module::Data;
use tlafuzz_interpreter::{Budget, Cause, Prediction};
use tlafuzz_tla::syntax::{Expr, Spec};

use super::{Decoded, Header, Method, draw_variables, unchanged};
use crate::case::Claim;
use crate::generate::{Choices, Definitions, Manner, Sections, Swarm, Terms};
use crate::settings::{CaseKind, Settings};
use crate::transform::define::make_defined;

// The sections of an input. With guards, a node has two: its action, then the guards of its edges.
const SWARM: usize = 0;
const GRAPH: usize = 1;
const TYPES: usize = 2;
const INIT: usize = 3;
const FIRST_NODE: usize = 4;

/// How many walks a graph may have for each state allowed, at each attempt. Walks that end in the same data
/// share a state, so the first usually fits. The last always does.
const WALKS_PER_STATE: [usize; 2] = [3, 1];

/// One portable input in this many is sparse. Its hash decides, so that its mutants do not inherit that.
const SPARSE_ONE_IN: u32 = 10;

pub(super) struct Gbt {
    /// Whether it has guards even if the settings name no rules.
    pub(super) is_guarded: bool,
}

impl Gbt {
    fn has_guards(&self, settings: &Settings) -> bool {
        self.is_guarded || settings.rules.is_some()
    }

    fn section_of(&self, node: usize, settings: &Settings) -> usize {
        FIRST_NODE + node * (1 + usize::from(self.has_guards(settings)))
    }

    fn draw_data(&self, sections: &Sections, graph: &Graph, swarm: &Swarm, settings: &Settings) -> Data {
        let mut variables = draw_variables(&mut Choices::new(sections.get(TYPES)), swarm, settings);
        variables.truncate(if graph.is_light() { 2 } else { usize::MAX });
        let (mut literals, mut definitions) = (Terms::new(sections.get(INIT), swarm, &[]), Definitions::default());
        let initial_values: Vec<Expr> = variables.iter().map(|known| literals.literal(&known.ty, true)).collect();
        let action = |node| {
            if !graph.acts_at(node) {
                return unchanged(&variables);
            }
            let terms =
                Terms::new(sections.get(self.section_of(node, settings)), swarm, &variables).in_state(&variables);
            terms.defining(node, &mut definitions, |terms| terms.action(&variables, Manner::TOTAL))
        };
        Data { actions: (0..graph.nodes).map(action).collect(), variables, initial_values, definitions }
    }

    /// Builds the module without guards, and makes it defined. This may drop edges of the graph, or replace the data.
    ///
    /// Its prediction contradicts the graph only if tlafuzz is wrong.
    fn unguarded(&self, graph: &mut Graph, data: &mut Data, swarm: &Swarm, settings: &Settings) -> (Spec, Prediction) {
        let mut attempts = WALKS_PER_STATE.into_iter();
        loop {
            graph.thin_out(attempts.next().unwrap_or(1) * settings.max_states);
            let mut spec = swarm.with_its_library(module::build(graph, data));
            let budget = Budget::generated(settings.max_states);
            match make_defined(&mut spec, budget) {
                Ok(prediction)
                    if graph.check(&prediction).is_ok()
                        || data.is_plain()
                        || !blame::is_due_to_repair(
                            graph,
                            &swarm.with_its_library(module::build(graph, data)),
                            &spec,
                            &prediction,
                            budget,
                        ) =>
                {
                    return (spec, prediction);
                }
                Err(fault) if matches!(fault.cause, Cause::TooManyStates(_)) && attempts.len() > 0 => {}
                Err(fault) if data.is_plain() => {
                    panic!("tlafuzz cannot make its plainest case defined: {}", fault.cause)
                }
                // Data that no repair can save, or only by disabling an edge, gives way to a counter.
                _ => *data = Data::plain(graph.nodes),
            }
        }
    }
}

impl Method for Gbt {
    fn name(&self) -> &'static str {
        if self.is_guarded { "guarded_gbt" } else { "gbt" }
    }

    fn kinds(&self) -> &'static [CaseKind] {
        &[CaseKind::Graph]
    }

    fn split(&self, input: &[u8], settings: &Settings) -> Sections {
        Sections::parse(input, FIRST_NODE, self.section_of(settings.max_graph_nodes, settings) - FIRST_NODE)
    }

    fn sections_in_use(&self, sections: &Sections, settings: &Settings) -> Range<usize> {
        let graph = Graph::draw(&mut Choices::new(sections.get(GRAPH)), settings);
        0..self.section_of(graph.nodes.min(graph.bound + 1), settings)
    }

    /// The graph is among them, since the same one would test nothing new.
    fn parts(&self, _: &Sections, settings: &Settings) -> Vec<usize> {
        (FIRST_NODE..self.section_of(settings.max_graph_nodes, settings)).chain([GRAPH]).collect()
    }

    fn part_defining(&self, stem: &str, node: usize, settings: &Settings) -> Option<usize> {
        let is_guard = ["Edge", "Decoy"].contains(&stem);
        (node < settings.max_graph_nodes && stem != "var" && (!is_guard || self.has_guards(settings)))
            .then(|| self.section_of(node, settings) + usize::from(is_guard))
    }

    fn dialect_section(&self, _: &Settings) -> Option<usize> {
        Some(SWARM)
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let swarm = match self.has_guards(settings) {
            true => Swarm::draw(sections.get(SWARM), settings),
            false => Swarm::draw_with_library(sections.get(SWARM), settings),
        };
        let mut graph = Graph::draw(&mut Choices::new(sections.get(GRAPH)), settings);
        if swarm.is_portable() && sections.hash() % SPARSE_ONE_IN == 1 {
            graph.make_sparse(settings);
        }
        let mut data = self.draw_data(sections, &graph, &swarm, settings);
        let (mut spec, prediction) = self.unguarded(&mut graph, &mut data, &swarm, settings);
        let mut prediction = Some(prediction);
        if let Some(unguarded) =
            prediction.take_if(|unguarded| self.has_guards(settings) && graph.check(unguarded).is_ok())
        {
            let bytes = |node| sections.get(self.section_of(node, settings) + 1);
            let guards = guards::draw(&mut graph, &data.variables, &unguarded, (&swarm, settings), bytes);
            module::add_guards(&mut spec, &graph, guards);
        }
        Decoded { spec, claim: Some(Arc::new(graph)), prediction, swarm }
    }

    fn read_claim(&self, header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
        header("nodes").map(|_| Ok(Arc::new(Graph::read(header)?) as Arc<dyn Claim>)).transpose()
    }
}
