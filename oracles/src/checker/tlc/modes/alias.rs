//! The `ALIAS` through which TLC prints a trace, and the trace that its records stand for.

use itertools::Itertools;
use tlafuzz_core::{Case, State, Value};

use super::super::message::{messages, with_code};
use super::super::output::TRACE_STATE;
use super::definition::LEVEL;
use super::hidden::complete;
use super::plan::Plan;
use crate::Report;
use crate::answer::output::{Output, Statement};
use crate::options::keys::{ALIAS, Alias};

/// The names under which a trace shows the variables.
pub(super) fn shown_names(plan: &Plan, case: &Case) -> Vec<String> {
    let suffix = if ALIAS.get(&plan.options).is_some_and(Alias::renames) { "_shown" } else { "" };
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
        Some(Alias::Before) => &["level_", "trace_", "before_"],
    }
}

pub(super) fn definition(plan: &Plan, case: &Case) -> Option<String> {
    let own = own_fields(plan).iter().map(|field| match *field {
        "level_" => format!("level_ |-> {LEVEL}"),
        "next_" => format!("next_ |-> <<{}>>'", case.variables().join(", ")),
        "before_" => {
            let values = case.variables().iter().map(|name| format!("state_.{name}")).join(", ");
            let earlier = format!("LET state_ == Trace[Naturals_!-(Sequences_!Len(Trace), 1)] IN <<{values}>>");
            format!("before_ |-> IF Naturals_!<(Sequences_!Len(Trace), 2) THEN <<>> ELSE {earlier}")
        }
        _ => "trace_ |-> Sequences_!Len(Trace)".into(),
    });
    let same = shown_names(plan, case).into_iter().zip(shown(plan, case));
    let mut fields = same.map(|(shown, name)| format!("{shown} |-> {name}")).chain(own);
    plan.has(ALIAS).then(|| format!("[{}]", fields.join(", ")))
}

/// Turns each trace into one of states, and checks the alias's own fields against the variables.
pub(super) fn read(plan: &Plan, case: &Case, report: &mut Report) {
    if !plan.has(ALIAS) {
        return;
    }
    report.further.iter_mut().for_each(|further| read(plan, case, further));
    let Some(shown) = report.trace.take() else { return };
    let mut trace: Vec<State> = shown.iter().map(|state| state[own_fields(plan).len()..].into()).collect();
    if let Some(hidden) = plan.hidden
        && let Some(prediction) = plan.prediction(case)
    {
        complete(&mut trace, hidden, prediction);
    }
    let objection = shown.iter().enumerate().find_map(|(index, state)| {
        // After the last state of a finite trace, TLC takes it to stutter.
        let next = trace.get(index + 1).unwrap_or(&trace[report.back.unwrap_or(index).min(index)]);
        let right = own_fields(plan).iter().map(|field| match *field {
            "next_" => Value::tuple(next.iter().cloned()),
            "before_" => Value::tuple(trace[..index].last().into_iter().flat_map(|before| before.iter().cloned())),
            _ => Value::Int(index as i64 + 1),
        });
        let mut fields = own_fields(plan).iter().zip(state.iter()).zip(right);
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
