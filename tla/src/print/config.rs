//! Prints a TLC configuration.

use std::fmt;

use itertools::Itertools;

use crate::syntax::{Behaviour, CONFIG_SPELLINGS, Config, Constant, Replacement};

fn spelled(name: &str) -> &str {
    CONFIG_SPELLINGS.iter().find(|(_, ours)| *ours == name).map_or(name, |(theirs, _)| theirs)
}

/// Leaves out `CHECK_DEADLOCK`, which old builds of TLC do not read: that is a flag of the run.
impl fmt::Display for Config {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.overrides {
            let module = entry.module.as_ref().map(|module| format!("[{module}] ")).unwrap_or_default();
            let name = spelled(&entry.name);
            match &entry.by {
                Replacement::Value(value) => writeln!(out, "CONSTANT {name} = {module}{value}")?,
                Replacement::Definition(other) => writeln!(out, "CONSTANT {name} <- {module}{}", spelled(other))?,
            }
        }
        match &self.behaviour {
            Behaviour::None => {}
            Behaviour::InitNext(init, next) => writeln!(out, "INIT {init}\nNEXT {next}")?,
            Behaviour::Specification(spec) => writeln!(out, "SPECIFICATION {spec}")?,
        }
        let lists = [
            ("CONSTRAINT", &self.constraints[..]),
            ("ACTION_CONSTRAINT", &self.action_constraints),
            ("SYMMETRY", self.symmetry.as_slice()),
            ("VIEW", self.view.as_slice()),
            ("INVARIANT", &self.invariants),
            ("PROPERTY", &self.properties),
        ];
        for (keyword, names) in lists {
            names.iter().try_for_each(|name| writeln!(out, "{keyword} {name}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Bool(value) => out.write_str(if *value { "TRUE" } else { "FALSE" }),
            Constant::Int(value) => write!(out, "{value}"),
            Constant::Str(text) => write!(out, "\"{text}\""),
            Constant::Model(name) => out.write_str(name),
            Constant::Set(elements) => write!(out, "{{{}}}", elements.iter().format(", ")),
        }
    }
}
