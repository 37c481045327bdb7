//! Compares the copies that TLC makes of its trace, in files and in `CounterExample`, with the trace that it prints.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value as Json;
use tlafuzz_core::{Case, State, Value, Verdict};

use super::alias::shown_names;
use super::counts::{action_names, named_step, printed_after};
use super::plan::Plan;
use super::wrapper::COUNTEREXAMPLE_MARK;
use crate::answer::output::{LACKS_CHANGE_BACK, Output, Statement, THAN_PRINTED};
use crate::host::process::read_text;
use crate::options::keys::{DUMP_TRACE, POSTCONDITION, TraceFormat};
use crate::trace::printed;
use crate::{Ending, Report, Unreadable};

/// What the printed trace and a copy call an action that is no definition.
const UNNAMED: [&str; 2] = ["Action", "UnnamedAction"];

/// A copy of a trace, in which a state is an `S`.
struct TraceCopy<S> {
    /// Each state with its number, which starts at 1.
    states: Vec<(i64, S)>,
    /// The numbers of the two states of each step and the name of its action, if the format has steps.
    steps: Option<Vec<(i64, i64, String)>>,
}

/// The trace that TLC printed.
struct Printed<'p> {
    variables: Vec<&'p str>,
    /// The names under which the variables are printed.
    shown: Vec<String>,
    trace: &'p [State],
    /// The name of each step's action.
    actions: Vec<Option<String>>,
    back: Option<usize>,
}

pub(super) fn field<'v>(record: &'v Value, name: &str) -> Option<&'v Value> {
    let Value::Function(pairs) = record else { return None };
    pairs.iter().find(|(key, _)| *key == Value::Str(name.into())).map(|(_, value)| value)
}

fn item(tuple: &Value, index: usize) -> Option<&Value> {
    Some(&tuple.as_sequence()?.get(index)?.1)
}

/// Reads the record that `CounterExample` stands for.
fn from_counterexample(record: &Value) -> Option<TraceCopy<&Value>> {
    let members = |name| if let Value::Set(members) = field(record, name)? { Some(members.iter()) } else { None };
    let number = |pair: &Value| if let Value::Int(number) = item(pair, 0)? { Some(*number) } else { None };
    let states = members("state")?.map(|pair| Some((number(pair)?, item(pair, 1)?))).collect::<Option<_>>()?;
    let name = |action| if let Value::Str(name) = field(action, "name")? { Some(name.to_string()) } else { None };
    let steps = members("action")?
        .map(|step| Some((number(item(step, 0)?)?, number(item(step, 2)?)?, name(item(step, 1)?)?)))
        .collect::<Option<_>>()?;
    Some(TraceCopy { states, steps: Some(steps) })
}

fn from_json(json: &Json) -> Option<TraceCopy<&Json>> {
    let record = json.get("counterexample").unwrap_or(json);
    let states =
        record["state"].as_array()?.iter().map(|pair| Some((pair[0].as_i64()?, &pair[1]))).collect::<Option<_>>()?;
    let step = |step: &Json| Some((step[0][0].as_i64()?, step[2][0].as_i64()?, step[1]["name"].as_str()?.to_owned()));
    let steps = record["action"].as_array()?.iter().map(step);
    Some(TraceCopy { states, steps: Some(steps.collect::<Option<_>>()?) })
}

/// Whether JSON is how a value may be written. A set is a list in any order, and the keys of an object are text.
fn is_written_as(value: &Value, json: &Json) -> bool {
    let are_all_there = |values: Vec<&Value>, items: Vec<&Json>| {
        values.len() == items.len() && values.iter().all(|value| items.iter().any(|item| is_written_as(value, item)))
    };
    match (value, json) {
        (Value::Bool(truth), _) => json == truth,
        (Value::Int(number), _) => json == number,
        (Value::Str(text) | Value::Model(text), _) => json == text.as_str(),
        (Value::Set(members), Json::Array(items)) => are_all_there(members.iter().collect(), items.iter().collect()),
        (Value::Function(_), Json::Array(items)) => value.as_sequence().is_some_and(|pairs| {
            pairs.len() == items.len() && pairs.iter().zip(items).all(|((_, value), item)| is_written_as(value, item))
        }),
        (Value::Function(pairs), Json::Object(fields)) => {
            let is_at_its_key = |(key, value): &(Value, Value)| match key {
                Value::Str(name) | Value::Model(name) => {
                    fields.get(name.as_str()).is_some_and(|item| is_written_as(value, item))
                }
                Value::Int(_) | Value::Bool(_) => {
                    fields.get(&key.to_string()).is_some_and(|item| is_written_as(value, item))
                }
                _ => true,
            };
            are_all_there(pairs.iter().map(|pair| &pair.1).collect(), fields.values().collect())
                && pairs.iter().all(is_at_its_key)
        }
        _ => false,
    }
}

/// Whether a value is the same once it has been written as JSON and read back.
pub(super) fn survives_json(value: &Value) -> bool {
    match value {
        Value::Bool(_) | Value::Int(_) | Value::Str(_) => true,
        Value::Function(pairs) => {
            (value.as_sequence().is_some() || pairs.iter().all(|(key, _)| matches!(key, Value::Str(_))))
                && pairs.iter().all(|(_, part)| survives_json(part))
        }
        _ => false,
    }
}

impl Printed<'_> {
    /// How a copy differs, if it does. `has` says whether a state of the copy gives a variable a value.
    fn compare<S>(&self, copy: Option<TraceCopy<S>>, has: impl Fn(&S, &str, &Value) -> bool) -> Option<String> {
        let Some(TraceCopy { mut states, steps }) = copy else { return Some("cannot be read".into()) };
        states.sort_by_key(|(number, _)| *number);
        let count = self.trace.len() as i64;
        if !states.iter().map(|(number, _)| *number).eq(1..=count) {
            let numbers = states.iter().map(|(number, _)| number).join(", ");
            return Some(format!("has other states {THAN_PRINTED}: those numbered {{{numbers}}}, and not 1..{count}"));
        }
        // Nothing says whether a copy goes through the alias, but all of it must or none.
        let is_plain = states.first().zip(self.trace.first()).is_some_and(|((_, copied), state)| {
            self.variables.iter().zip(state.iter()).all(|(name, value)| has(copied, name, value))
        });
        let names = if is_plain { self.variables.clone() } else { self.shown.iter().map(String::as_str).collect() };
        for ((number, copied), state) in states.iter().zip(self.trace) {
            if let Some((slot, (name, value))) =
                names.iter().zip(state.iter()).find_position(|(name, value)| !has(copied, name, value))
            {
                let is_unprinted = matches!(self.trace, [.., earlier, before, _, _]
                    if *number + 1 == count && before[slot] == *value && has(copied, name, &earlier[slot]));
                let cause = if is_unprinted { LACKS_CHANGE_BACK } else { "" };
                return Some(format!("has another value {THAN_PRINTED}: {name} = {value} in state {number}{cause}"));
            }
        }
        let named = steps?.into_iter().sorted().collect_vec();
        let steps = named.iter().map(|(from, to, _)| (*from, *to)).collect_vec();
        let forward = (1..count).map(|number| (number, number + 1));
        let right = forward.clone().chain(self.back.map(|back| (count, back as i64 + 1))).collect_vec();
        // Stuttering for ever is no action, so that step may be left out.
        let stutters = self.back.is_some_and(|back| back + 1 == self.trace.len());
        let is_right = steps == right || (stutters && steps.iter().copied().eq(forward));
        let is_repeat =
            |(from, to): &(i64, i64)| *from == count && self.trace.get((to - 1) as usize) == self.trace.last();
        match steps.split_last() {
            _ if is_right => self.misnamed(&named),
            Some((last, others)) if stutters && is_repeat(last) && *others == right[..right.len() - 1] => {
                Some(format!("loops back to state {}, where the printed trace ends in stuttering", last.1))
            }
            _ => Some(format!("has other steps {THAN_PRINTED}: {steps:?}, and not {right:?}")),
        }
    }

    /// The first of a copy's steps whose action has another name in the printed trace.
    fn misnamed(&self, steps: &[(i64, i64, String)]) -> Option<String> {
        steps.iter().zip(&self.actions).find_map(|((from, _, name), printed)| {
            let printed = printed.as_ref().filter(|printed| *printed != name && [printed, name] != UNNAMED)?;
            let step = if *from == self.trace.len() as i64 { "the step that closes its lasso" } else { "a step" };
            Some(format!("names {step} otherwise {THAN_PRINTED}: {name} and not {printed}, from state {from}"))
        })
    }

    fn compare_records(&self, copy: Option<TraceCopy<&Value>>) -> Option<String> {
        self.compare(copy, |record, name, value| field(record, name) == Some(value))
    }

    /// What a file of `-dumpTrace` says. `Err` if it has a value that is legal but not written out.
    fn statement(&self, case: &Case, format: TraceFormat, text: &str) -> Result<Option<Statement>, String> {
        let defined = || printed::value(text.split_once(" ==").map_or("", |(_, body)| body)).map(|(value, _)| value);
        let objection = match format {
            // A trace of one state has no action to write.
            TraceFormat::TlcAction if self.trace.len() == 1 => None,
            _ if text.is_empty() => Some("is not written".into()),
            // Only a second run can read it.
            TraceFormat::Tlc => None,
            TraceFormat::Json => {
                let json = serde_json::from_str(text).unwrap_or_default();
                self.compare(from_json(&json), |record, name, value| is_written_as(value, &record[name]))
            }
            TraceFormat::Tla => self.compare_records(from_counterexample(&defined()?)),
            TraceFormat::TlcPlain => {
                let sequence = defined()?;
                let states =
                    sequence.as_sequence().map(|items| (1..).zip(items.iter().map(|(_, state)| state)).collect());
                self.compare_records(states.map(|states| TraceCopy { states, steps: None }))
            }
            TraceFormat::TlcAction => {
                let step = |line: &str| {
                    let (number, label) = line.strip_prefix("\\/ ")?.split_once(" = _idx /\\ ")?;
                    let number: usize = number.parse().ok()?;
                    let to = self
                        .trace
                        .get(number)
                        .or_else(|| self.trace.get(self.back.filter(|back| back + 1 < number)?))?;
                    named_step(case, label, self.trace.get(number.checked_sub(1)?)?, to)
                };
                return Ok(Some(Statement::Steps(text.lines().filter_map(step).collect())));
            }
        };
        Ok(objection.map(|difference| blamed(difference, text)))
    }
}

/// The statement for a difference from the `copy`. Where the printed trace has left out a change, it is that trace which
/// is wrong.
fn blamed(difference: String, copy: &str) -> Statement {
    if difference.ends_with(LACKS_CHANGE_BACK) {
        Statement::Unprinted(difference)
    } else if copy.contains("_ALIASEvalError") {
        Statement::Contradiction(format!("{difference}, and has an error of the ALIAS"))
    } else {
        Statement::Contradiction(difference)
    }
}

pub(super) fn read(plan: &Plan, case: &Case, report: &mut Report, folder: &Path) {
    let has_copy = plan.has(POSTCONDITION) || plan.has(DUMP_TRACE);
    // With a second violation, a copy may be of either trace.
    if !has_copy || report.ending == Ending::Verdict(Verdict::FalseAssumption) || !report.further.is_empty() {
        return;
    }
    let printed = Printed {
        variables: case.variables(),
        shown: shown_names(plan, case),
        trace: report.trace.as_deref().unwrap_or_default(),
        actions: action_names(&report.output),
        back: report.back,
    };
    let (mut outputs, mut unlisted) = (Vec::new(), None);
    if plan.has(POSTCONDITION)
        && !(printed.trace.is_empty() && plan.prediction(case).is_some_and(|found| found.states().len() == 0))
    {
        let (objection, text) = match printed_after(COUNTEREXAMPLE_MARK, &report.output) {
            Some((Ok(record), text)) => {
                (printed.compare_records(from_counterexample(&record)).map(|difference| blamed(difference, text)), text)
            }
            Some((Err(cause), _)) => {
                unlisted = Some(cause);
                (None, "")
            }
            None => (Some(Statement::Missing), COUNTEREXAMPLE_MARK),
        };
        outputs.extend(objection.map(|statement| Output::printed("its CounterExample", statement, text)));
    }
    if let Some(format) = DUMP_TRACE.get(&plan.options).filter(|_| !printed.trace.is_empty()) {
        let text = read_text(&folder.join(format.file()));
        let subject = if format == TraceFormat::Json { "its JSON trace" } else { "its dumped trace" };
        match printed.statement(case, format, &text) {
            Ok(statement) => {
                outputs.extend(statement.map(|statement| Output::written(subject, statement, format.file(), &text)))
            }
            Err(cause) => unlisted = Some(cause),
        }
    }
    report.outputs.extend(outputs);
    report.unreadable = report.unreadable.take().or(unlisted.map(Unreadable::Legal));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// How a JSON trace of one step differs from one that is printed with the action `Up` and the alias `x_shown`.
    fn difference(action: &str, fields: [&str; 2]) -> Option<String> {
        let trace = [0, 1].map(|number| State::from([Value::Int(number)]));
        let (shown, actions) = (vec!["x_shown".into()], vec![Some("Up".into())]);
        let printed = Printed { variables: vec!["x"], shown, trace: &trace, actions, back: None };
        let (first, second) = (json!([1, {fields[0]: 0}]), json!([2, {fields[1]: 1}]));
        let copy = json!({"state": [first, second], "action": [[first, {"name": action}, second]]});
        printed.compare(from_json(&copy), |record, name, value| is_written_as(value, &record[name]))
    }

    #[test]
    fn a_copy_names_its_steps_as_the_printed_trace_does() {
        assert_eq!(difference("Up", ["x"; 2]), None);
        assert!(difference("UnnamedAction", ["x"; 2]).unwrap().contains("UnnamedAction and not Up"));
    }

    #[test]
    fn a_copy_shows_all_its_states_through_the_alias_or_none() {
        assert_eq!(difference("Up", ["x_shown"; 2]), None);
        assert!(difference("Up", ["x", "x_shown"]).is_some() && difference("Up", ["x_shown", "x"]).is_some());
    }
}
