//! An edit between the run that dumps a trace and the one that loads it. The model keeps its meaning, but TLC numbers
//! its strings or its model values in another way.

use itertools::Itertools;
use tlafuzz_core::{Case, State};
use tlafuzz_interpreter::Value;
use tlafuzz_tla::syntax::Kind;

use crate::job::Files;
use crate::options::keys::Edit;

/// The variables, and the strings that can be the names of fields, from the last in the text to the first.
fn names(case: &Case) -> Vec<String> {
    let mut names = case.variables().iter().map(ToString::to_string).collect_vec();
    for (_, term) in case.spec().nodes() {
        match &term.kind {
            Kind::Str(name) | Kind::Field(_, name) => names.push(name.to_string()),
            Kind::Record(fields) | Kind::RecordSet(fields) => {
                names.extend(fields.iter().map(|(name, _)| name.to_string()));
            }
            _ => {}
        }
    }
    names = names.into_iter().unique().filter(|name| Value::Str(name.into()).as_field().is_some()).collect();
    names.reverse();
    names
}

/// Whether a value, or any part of it, passes a test.
fn has(value: &Value, test: fn(&Value) -> bool) -> bool {
    test(value)
        || match value {
            Value::Set(members) => members.iter().any(|member| has(member, test)),
            Value::Function(pairs) => pairs.iter().any(|(at, result)| has(at, test) || has(result, test)),
            _ => false,
        }
}

/// Whether TLC's order of a set's members may depend on its numbers for strings.
fn is_set_with_strings(value: &Value) -> bool {
    matches!(value, Value::Set(members) if members.len() > 1) && has(value, |part| matches!(part, Value::Str(_)))
}

impl Edit {
    /// The name of the module that extends `root` with the edit.
    pub(super) fn root(root: &str) -> String {
        format!("{root}_Edited")
    }

    /// That module and its configuration, given the files of the first run.
    pub(super) fn files(self, case: &Case, root: &str, first: &Files) -> Files {
        let (unit, entry) = match self {
            // SANY reads the root module first, and numbers each name as it comes to it.
            Edit::Names => (format!("Edited_(r_) == {}", [vec!["r_".into()], names(case)].concat().join(".")), ""),
            Edit::ModelValues => ("CONSTANT Edited_".into(), "CONSTANT Edited_ = Edited_\n"),
        };
        let (name, config) = (Edit::root(root), first.iter().find(|(file, _)| *file == format!("{root}.cfg")));
        let module = format!("---- MODULE {name} ----\nEXTENDS {root}\n{unit}\n====\n");
        let config = [entry.as_bytes(), config.map(|(_, text)| &text[..]).unwrap_or_default()].concat();
        vec![(format!("{name}.tla"), module.into()), (format!("{name}.cfg"), config)]
    }

    /// The kind of value in a trace to which the edit makes a difference, if the trace has one.
    pub(super) fn affected(self, trace: &[State]) -> Option<&'static str> {
        let (test, kind): (fn(&Value) -> bool, _) = match self {
            Edit::Names => (is_set_with_strings, "a set with strings"),
            Edit::ModelValues => (|value| matches!(value, Value::Model(_)), "a model value"),
        };
        trace.iter().flat_map(|state| state.iter()).any(|value| has(value, test)).then_some(kind)
    }
}
