//! The `ALIAS` through which TLC prints a trace, and the trace that its records stand for.

use itertools::Itertools;
use tlafuzz_core::{Case, State, Value};

use super::super::message::{messages, with_code};
use super::super::output::TRACE_STATE;
use super::hidden::complete;
use super::plan::Plan;
use crate::Report;
use crate::answer::output::{Output, Statement};
use crate::options::keys::{ALIAS, Alias};

/// The names under which a trace shows the variables.
pub(super) fn shown_names(plan: &Plan, case: &Case) -> Vec<String> {
    let suffix = if ALIAS.get(&plan.options) == Some(Alias::Renamed) { "_shown" } else { "" };
    shown(plan, case).into_iter().map(|name| format!("{name}{suffix}")).collect()
}

fn shown<'c>(plan: &Plan, case: &'c Case) -> Vec<&'c str> {
    let mut variables = case.variables();
    plan.hidden.map(|index| variables.remove(index));
    variables
}

/// The fields that the alias has besides the variables.
pub(super) fn own_fields(plan: &Plan) -> &'static [&'static str] {
    match ALIAS.get(&plan.options) {
        None | Some(Alias::Partial) => &[],
        Some(Alias::Level | Alias::Renamed) => &["level_"],
        Some(Alias::Next) => &["level_", "next_"],
        Some(Alias::Trace) => &["level_", "trace_"],
    }
}

pub(super) fn definition(plan: &Plan, case: &Case) -> Option<String> {
    let own = own_fields(plan).iter().map(|field| match *field {
        "level_" => "level_ |-> TLC_!TLCGet(\"level\")".into(),
        "next_" => format!("next_ |-> <<{}>>'", case.variables().join(", ")),
        _ => "trace_ |-> Sequences_!Len(Trace)".into(),
    });
    let same = shown_names(plan, case).into_iter().zip(shown(plan, case));
    let mut fields = same.map(|(shown, name)| format!("{shown} |-> {name}")).chain(own);
    plan.has(ALIAS).then(|| format!("[{}]", fields.join(", ")))
}

/// Turns each trace into one of states, and checks the alias's own fields against the variables.
pub(super) fn read(plan: &Plan, case: &Case, report: &mut Report) {
    let Some(alias) = ALIAS.get(&plan.options) else { return };
    report.further.iter_mut().for_each(|further| read(plan, case, further));
    let Some(shown) = report.trace.take() else { return };
    let mut trace: Vec<State> = shown.iter().map(|state| state[own_fields(plan).len()..].into()).collect();
    plan.hidden.into_iter().for_each(|hidden| complete(&mut trace, hidden, case));
    let objection = shown.iter().enumerate().find_map(|(index, state)| {
        // After the last state of a finite trace, TLC takes it to stutter.
        let next = trace.get(index + 1).unwrap_or(&trace[report.back.unwrap_or(index).min(index)]);
        let level = Value::Int(index as i64 + 1);
        let last = if alias == Alias::Next { Value::tuple(next.iter().cloned()) } else { level.clone() };
        let mut fields = own_fields(plan).iter().zip(state.iter()).zip([level, last]);
        let ((name, value), right) = fields.find(|((_, value), right)| *value != right)?;
        Some((index, format!("has a wrong {name}: {value} in the place of {right} at step {index}")))
    });
    if let Some((index, what)) = objection {
        let messages = messages(&report.output, &report.output);
        let text = with_code(&messages, TRACE_STATE).nth(index).unwrap_or_default();
        report.outputs.push(Output::printed("its ALIAS", Statement::Contradiction(what), text));
    }
    report.trace = Some(trace);
}
