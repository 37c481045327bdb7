//! Reads `config.toml`.

mod rules;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rules::RuleModule;
use serde::Deserialize;
use tlafuzz_core::{CaseKind, Settings};
use tlafuzz_oracles::{ApalacheSettings, CommandSettings, Pace, TlcSettings, from_toml, load_toml};

pub(crate) const CONFIG_FILE: &str = "config.toml";

/// The names of the checkers that need no `[workflow.commands]` section.
pub(crate) const BUILT_IN: [&str; 3] = ["tlc", "tlcn", "apalache"];

/// What `tlafuzz init` writes: every key, commented out.
pub(crate) const TEMPLATE: &str = include_str!("template.toml");

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub(crate) keep: Keep,
    generator: Generator,
    pub(crate) mutator: Mutator,
    pub(crate) workflow: Workflow,
    pub(crate) graph: Graph,
    pub(crate) library: Library,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Library {
    pub(crate) modules: Vec<String>,
}

/// Which inputs are stored although no checker is wrong about them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Keep {
    Findings,
    #[default]
    Coverage,
    All,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Mutator {
    pub(crate) feedback_ratio: f64,
    pub(crate) typed_ratio: f64,
}

impl Default for Mutator {
    /// Coverage alone keeps a corpus close to its seeds, so some inputs are fresh.
    fn default() -> Mutator {
        Mutator { feedback_ratio: 0.94, typed_ratio: 0.0 }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Generator {
    kind: Option<Kind>,
    ignore: Vec<String>,
    weights: BTreeMap<String, u8>,
    max_variables: Option<usize>,
    max_states: Option<usize>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Graph,
    Module,
    Expr,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Workflow {
    pub(crate) checkers: Option<Vec<String>>,
    pub(crate) inputs: Inputs,
    schedule: Schedule,
    pub(crate) tlc: Tlc,
    tlcn: Tlcn,
    pub(crate) apalache: Apalache,
    pub(crate) commands: BTreeMap<String, CommandSettings>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Schedule {
    #[default]
    Paced,
    Every,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Inputs {
    pub(crate) known_defects: Option<Vec<PathBuf>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tlc {
    pub(crate) classpath: Option<String>,
    timeout_sec: Option<NonZeroU32>,
    args: Vec<String>,
    jvm_args: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tlcn {
    workers: Option<u32>,
    timeout_sec: Option<NonZeroU32>,
    args: Vec<String>,
    jvm_args: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Apalache {
    pub(crate) classpath: Option<String>,
    timeout_sec: Option<NonZeroU32>,
    args: Vec<String>,
    jvm_args: Vec<String>,
    input: Form,
    encodings: Vec<Encoding>,
    max_length: Option<usize>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    #[default]
    Tla,
    Ir,
}

#[derive(Clone, Copy, Debug, Deserialize, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
enum Encoding {
    Oopsla19,
    Arrays,
    FunArrays,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Graph {
    min_graph_nodes: Option<usize>,
    max_graph_nodes: Option<usize>,
    max_extra_successors: Option<usize>,
    max_steps: Option<usize>,
    pub(crate) rules: Option<RuleModule>,
    weights: BTreeMap<String, u8>,
    max_guards: Option<usize>,
}

impl Config {
    /// Reads the file, or returns the defaults if it does not exist.
    pub(crate) fn load(file: &Path) -> Result<Config> {
        if file.try_exists().is_ok_and(|exists| !exists) {
            Ok(Config::default())
        } else {
            load_toml(file, Config::parse)
        }
    }

    fn parse(text: &str) -> Result<Config, String> {
        let config: Config = from_toml(text)?;
        let ratios = [("feedback_ratio", config.mutator.feedback_ratio), ("typed_ratio", config.mutator.typed_ratio)];
        if config.workflow.tlcn.workers.is_some_and(|workers| !(2..=256).contains(&workers)) {
            return Err("the workers of [workflow.tlcn] must be from 2 to 256".into());
        } else if let Some((key, ratio)) = ratios.iter().find(|(_, ratio)| !(0.0..=1.0).contains(ratio)) {
            return Err(format!("{key} is {ratio}, but must be from 0 to 1"));
        } else if let Some(name) = BUILT_IN.iter().find(|name| config.workflow.commands.contains_key(**name)) {
            return Err(format!("[workflow.commands.{name}] has the name of a built-in checker: choose another"));
        }
        // The rules' names are checked once the rules are read.
        let mut settings = config.settings();
        settings.rule_weights.clear();
        settings.validate().map(|()| config)
    }

    pub(crate) fn pace(&self) -> Pace {
        let mut pace = Pace::default();
        pace.is_every = self.workflow.schedule == Schedule::Every;
        pace.encodings = self.workflow.apalache.encodings.iter().map(Encoding::to_string).collect();
        pace.max_length = self.workflow.apalache.max_length;
        pace
    }

    /// The generator's settings. The caller adds the rewrite rules, which are in other files.
    pub(crate) fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.kind =
            self.generator.kind.map(|kind| [CaseKind::Graph, CaseKind::Module, CaseKind::Expr][kind as usize]);
        (settings.ignore, settings.weights) = (self.generator.ignore.clone(), self.generator.weights.clone());
        settings.rule_weights = self.graph.weights.clone();
        for (setting, given) in [
            (&mut settings.max_variables, self.generator.max_variables),
            (&mut settings.max_states, self.generator.max_states),
            (&mut settings.min_graph_nodes, self.graph.min_graph_nodes),
            (&mut settings.max_graph_nodes, self.graph.max_graph_nodes),
            (&mut settings.max_extra_successors, self.graph.max_extra_successors),
            (&mut settings.max_guards, self.graph.max_guards),
        ] {
            *setting = given.unwrap_or(*setting);
        }
        settings.max_steps = self.graph.max_steps;
        settings
    }
}

fn timeout(configured: Option<NonZeroU32>, default: Option<Duration>, built_in: Duration) -> Duration {
    configured.map(|seconds| Duration::from_secs(seconds.get().into())).or(default).unwrap_or(built_in)
}

impl Workflow {
    pub(crate) fn tlc_settings(&self, has_workers: bool, default_timeout: Option<Duration>) -> TlcSettings {
        const WORKERS: u32 = 4;
        let (mut settings, Workflow { tlc, tlcn, .. }) = (TlcSettings::default(), self);
        let seconds;
        (settings.workers, seconds, settings.args, settings.jvm_args) = match has_workers {
            true => (tlcn.workers.unwrap_or(WORKERS), tlcn.timeout_sec, tlcn.args.clone(), tlcn.jvm_args.clone()),
            false => (1, tlc.timeout_sec, tlc.args.clone(), tlc.jvm_args.clone()),
        };
        settings.timeout = timeout(seconds, default_timeout, settings.timeout);
        settings
    }
}

impl Apalache {
    pub(crate) fn settings(&self, default_timeout: Option<Duration>) -> ApalacheSettings {
        let mut settings = ApalacheSettings::default();
        settings.timeout = timeout(self.timeout_sec, default_timeout, settings.timeout);
        (settings.args, settings.jvm_args) = (self.args.clone(), self.jvm_args.clone());
        settings.takes_ir = self.input == Form::Ir;
        settings
    }
}

#[cfg(test)]
mod tests;
