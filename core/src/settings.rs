//! What, besides its bytes, decides how an input decodes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use strum::VariantArray;
use tlafuzz_tla::syntax::{Category, Op};

use crate::library::Library;
use crate::rules::Rules;

/// The generator's settings. Start from `Settings::default()`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The one kind of case that `pbt` makes. By default it makes modules and batches of expressions.
    pub kind: Option<CaseKind>,
    /// The most data variables in a module.
    pub max_variables: usize,
    /// The most reachable states in a case.
    pub max_states: usize,
    /// The categories that are never chosen, such as `bags`.
    pub ignore: Vec<String>,
    /// How often to choose an operator, such as `select-seq`, in the place of its usual weight.
    pub weights: BTreeMap<String, u8>,
    /// The fewest nodes in a graph.
    pub min_graph_nodes: usize,
    /// The most nodes in a graph.
    pub max_graph_nodes: usize,
    /// The most edges that leave a node, besides the spine.
    pub max_extra_successors: usize,
    /// A cap on a graph's step bound.
    pub max_steps: Option<usize>,
    /// The rules from which guards are made. With them, every graph has guards.
    pub rules: Option<Rules>,
    /// How often to choose a rule. The usual weight is 1.
    pub rule_weights: BTreeMap<String, u8>,
    /// The most guards on an edge.
    pub max_guards: usize,
    /// The libraries whose operators are called. Without any, `library` calls those of the standard modules.
    pub library: Library,
}

/// What a case is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CaseKind {
    /// A control graph whose nodes change data.
    Graph,
    /// A free-form module.
    Module,
    /// A batch of expressions.
    Expr,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            kind: None,
            max_variables: 3,
            max_states: 600,
            ignore: Vec::new(),
            weights: BTreeMap::new(),
            min_graph_nodes: 20,
            max_graph_nodes: 32,
            max_extra_successors: 2,
            max_steps: None,
            rules: None,
            rule_weights: BTreeMap::new(),
            max_guards: 2,
            library: Library::default(),
        }
    }
}

impl Settings {
    /// Names the first setting that the generator cannot work with.
    pub fn validate(&self) -> Result<(), String> {
        let check = |name: &str, value: usize, allowed: RangeInclusive<usize>| match allowed.contains(&value) {
            true => Ok(()),
            false => Err(format!("{name} is {value}, but must be from {} to {}", allowed.start(), allowed.end())),
        };
        check("max_variables", self.max_variables, 1..=8)?;
        check("min_graph_nodes", self.min_graph_nodes, 2..=128)?;
        check("max_graph_nodes", self.max_graph_nodes, self.min_graph_nodes..=128)?;
        check("max_extra_successors", self.max_extra_successors, 0..=4)?;
        check("max_steps", self.max_steps.unwrap_or(1), 1..=1_000)?;
        check("max_states", self.max_states, self.max_graph_nodes..=100_000)?;
        check("max_guards", self.max_guards, 1..=4)?;
        all_known("category", self.ignore.iter(), Category::VARIANTS.iter().map(Category::to_string).collect())?;
        let operators = Op::ALL.iter().filter(|op| op.weight() > 0).map(|op| op.word()).collect();
        all_known("operator that is generated", self.weights.keys(), operators)?;
        let rules = || self.guard_rules().names();
        if !self.rule_weights.is_empty() {
            all_known("rule that can guard", self.rule_weights.keys(), rules().map(String::from).collect())?;
            rules().find(|name| self.weight_of_rule(name) > 0).ok_or("every rule has the weight 0")?;
        }
        Ok(())
    }

    pub(crate) fn ignored_categories(&self) -> impl Iterator<Item = Category> {
        let is_ignored = |category: &Category| !self.ignore.is_empty() && self.ignore.contains(&category.to_string());
        Category::VARIANTS.iter().copied().filter(is_ignored)
    }

    pub(crate) fn weight_of(&self, op: Op) -> usize {
        let given = (!self.weights.is_empty()).then(|| self.weights.get(&op.word())).flatten();
        given.copied().unwrap_or(op.weight()).into()
    }

    pub(crate) fn guard_rules(&self) -> &Rules {
        self.rules.as_ref().unwrap_or(Rules::built_in())
    }

    pub(crate) fn weight_of_rule(&self, name: &str) -> usize {
        self.rule_weights.get(name).copied().unwrap_or(1).into()
    }
}

fn all_known<'n>(what: &str, mut given: impl Iterator<Item = &'n String>, known: Vec<String>) -> Result<(), String> {
    match given.find(|name| !known.contains(name)) {
        Some(name) => Err(format!("`{name}` is no {what}: choose from {}", known.iter().format(", "))),
        None => Ok(()),
    }
}
