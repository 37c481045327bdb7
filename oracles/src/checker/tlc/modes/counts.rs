//! Reads the figures that TLC gives of a search, and the names that it gives the steps of a trace.

use tlafuzz_core::{Case, State, Value, Verdict};
use tlafuzz_tla::syntax::{Behaviour, Unit};

use super::super::message::{Message, messages, with_code};
use super::super::output::{BACK_TO_STATE, STATISTICS, TRACE_STATE};
use super::plan::Plan;
use super::wrapper::STATISTICS_MARK;
use crate::answer::output::{NamedStep, Output, Statement};
use crate::options::keys::{COVERAGE, POSTCONDITION};
use crate::trace::printed;
use crate::{Ending, Report};

const NO_START: &str = "<Initial predicate>";

const ALL_STARTS_DISTINCT: u32 = 2190;
const SOME_STARTS_DISTINCT: u32 = 2191;
const DEPTH: u32 = 2194;
const ACTION_COVERAGE: u32 = 2772;
const SIMULATION_SUMMARY: u32 = 2210;

/// The numbers in a message, which may have commas between their thousands.
fn numbers(text: &str) -> Vec<usize> {
    text.split([' ', '.', ':']).flat_map(|word| word.replace(',', "").parse()).collect()
}

/// The step between two states, if `label` names an action that can only be the root module's.
pub(super) fn named_step(case: &Case, label: &str, from: &State, to: &State) -> Option<NamedStep> {
    let (action, args) = printed::action(label).filter(|_| case.has_one_module())?;
    Some(NamedStep { from: from.clone(), to: to.clone(), action, args })
}

/// The value that the `POSTCONDITION` printed after a mark, with its text.
pub(super) fn printed_after<'o>(mark: &str, output: &'o str) -> Option<(Result<Value, String>, &'o str)> {
    let after = output[output.find(mark)? + mark.len()..].trim_start_matches(',');
    Some(match printed::value(after) {
        Ok((value, rest)) => (Ok(value), &after[..after.len() - rest.len()]),
        Err(cause) => (Err(cause), ""),
    })
}

pub(super) fn read(plan: &Plan, case: &Case, report: &mut Report) {
    let messages = messages(&report.output, &report.output);
    // In a person's module, a definition inside a `LET` may have the name of one outside.
    let mut outputs = Vec::from_iter(case.is_generated().then(|| steps(case, report, &messages)).flatten());
    if plan.is_breadth_first() && report.ending == Ending::Verdict(Verdict::Pass) {
        let figure = |code| {
            with_code(&messages, code)
                .next_back()
                .and_then(|text| Some((numbers(text), text)).filter(|(all, _)| !all.is_empty()))
        };
        // A model that only has assumptions is not searched, and so has no depth.
        let is_searched = case.spec().config.behaviour != Behaviour::None;
        let (totals, depth) = (figure(STATISTICS), figure(DEPTH).filter(|_| is_searched));
        // Each message ends with the time, and has the distinct states as its last figure before that.
        let starts = with_code(&messages, ALL_STARTS_DISTINCT).chain(with_code(&messages, SOME_STARTS_DISTINCT));
        outputs.extend(starts.filter_map(|text| {
            let text = text.split(" at ").next()?;
            Some(Output::printed("its count of initial states", Statement::Initial(*numbers(text).last()?), text))
        }));
        outputs.extend(depth.iter().map(|(all, text)| Output::printed("its depth", Statement::Depth(all[0]), text)));
        outputs.extend(
            totals.iter().map(|(all, text)| {
                Output::printed("its count of generated states", Statement::Generated(all[0]), text)
            }),
        );
        if let Some(((totals, _), (depth, _))) =
            totals.zip(depth).filter(|((totals, _), _)| totals.len() == 3 && totals[1] > 0)
        {
            let figures =
                [("generated", totals[0]), ("distinct", totals[1]), ("queue", totals[2]), ("diameter", depth[0])];
            outputs.extend(plan.has(POSTCONDITION).then(|| statistics(&report.output, figures)).flatten());
        }
        // Checking a property evaluates the actions again.
        if plan.has(COVERAGE) && !plan.has_property(case) {
            outputs.extend(coverage(plan, case, report, &messages));
        }
    }
    if plan.has(COVERAGE) && report.samples.iter().any(|sample| sample.len() > 1) {
        outputs.extend(simulated_coverage(&messages));
    }
    // The heading has a place if the predicate is no definition.
    let start = with_code(&messages, TRACE_STATE).next().and_then(|block| block.lines().next());
    if let Some(heading) =
        start.filter(|heading| plan.names_start && plan.is_simulated() && heading.ends_with(NO_START))
    {
        let what = Statement::Contradiction("does not say which initial predicate has made its first state".into());
        outputs.push(Output::printed("its trace", what, heading));
    }
    // With several workers, each one that finds a violation evaluates it.
    if plan.workers == 1 && report.output.matches(STATISTICS_MARK).count() > 1 {
        outputs.push(Output::printed("its POSTCONDITION", Statement::Repeated, STATISTICS_MARK));
    }
    report.outputs.extend(outputs);
}

/// The objection to a simulation that prints no summary, or two with one worker.
pub(super) fn summary(plan: &Plan, report: &Report) -> Option<Output> {
    let messages = plan.is_simulated().then(|| messages(&report.output, &report.output))?;
    let wrong = match with_code(&messages, SIMULATION_SUMMARY).count() {
        // A simulation that has no initial state, or a false assumption, does not start.
        0 if !report.samples.is_empty() => Statement::Missing,
        2.. if plan.workers == 1 => Statement::Repeated,
        _ => return None,
    };
    Some(Output::printed("its summary of the simulation", wrong, "The number of states generated"))
}

/// What the heading of a state says from the name of its action on.
fn label(block: &str) -> Option<&str> {
    Some(block.lines().next()?.split_once('<')?.1)
}

/// The name that the printed trace gives each of its steps, if it gives one. The step that closes a lasso is the last.
pub(super) fn action_names(output: &str) -> Vec<Option<String>> {
    let messages = messages(output, output);
    let name = |block| label(block)?.split(['(', ' ']).next().map(String::from);
    with_code(&messages, TRACE_STATE).skip(1).chain(with_code(&messages, BACK_TO_STATE)).map(name).collect()
}

/// The actions that the headings of a trace's states name.
fn steps(case: &Case, report: &Report, messages: &[Message<'_>]) -> Option<Output> {
    let trace = report.trace.as_ref().filter(|_| report.further.is_empty())?;
    let blocks: Vec<&str> = with_code(messages, TRACE_STATE).collect();
    let back = with_code(messages, BACK_TO_STATE).zip(report.back.and_then(|back| trace.get(back)));
    let entered = blocks.iter().copied().zip(trace).skip(1).chain(back).collect::<Vec<_>>();
    let step = |(from, (heading, to)): (&State, &(&str, &State))| named_step(case, label(heading)?, from, to);
    let steps: Vec<NamedStep> = trace.iter().zip(&entered).filter_map(step).collect();
    let (first, last) = (report.output.find(blocks.first()?)?, blocks.last()?);
    let text = report.output.get(first..report.output.rfind(last)? + last.len())?;
    let start = label(blocks[0]).filter(|start| entered.iter().any(|(heading, _)| label(heading) == Some(start)));
    // An operator with parameters may serve both the initial predicate and an action.
    let is_plain = |name: &str| {
        let mut units = case.spec().root().units.iter();
        units.any(|unit| matches!(unit, Unit::Def(def) if def.name == name && def.params.is_empty()))
    };
    let statement = match start.and_then(printed::action).filter(|(name, _)| is_plain(name)) {
        Some((name, _)) => Statement::Contradiction(format!("has the name of an action at its initial state: {name}")),
        None => Statement::Steps(steps),
    };
    Some(Output::printed("its trace", statement, text))
}

/// Compares `TLCGet("stats")` with the figures of TLC's last messages.
fn statistics(output: &str, figures: [(&str, usize); 4]) -> Option<Output> {
    let wrong = |statement, text| Some(Output::printed("its TLCGet(\"stats\")", statement, text));
    let Some((Ok(Value::Function(fields)), text)) = printed_after(STATISTICS_MARK, output) else {
        return wrong(Statement::Missing, STATISTICS_MARK);
    };
    let differs = |(name, right): &(&str, usize)| {
        fields.iter().find(|(field, value)| *field == Value::Str((*name).into()) && *value != Value::Int(*right as i64))
    };
    let ((name, right), (_, value)) = figures.iter().find_map(|figure| Some((figure, differs(figure)?)))?;
    // The other fields hold the time.
    let field = text.split([',', '[', ']']).find(|field| field.trim_start().starts_with(name)).unwrap_or(text);
    wrong(Statement::Contradiction(format!("has a wrong {name}: {value} in the place of {right}")), field)
}

/// Compares the distinct states that `-coverage` credits to the actions with those that are not initial.
fn coverage(plan: &Plan, case: &Case, report: &Report, messages: &[Message<'_>]) -> Option<Output> {
    let lines: Vec<&str> = with_code(messages, ACTION_COVERAGE).collect();
    let credited: usize =
        lines.iter().map(|line| numbers(line.rsplit_once(">:")?.1).first().copied()).sum::<Option<_>>()?;
    let prediction = plan.prediction(case).filter(|_| !case.is_reduced() && report.distinct_states.is_some())?;
    let later = prediction.states().filter(|(_, depth)| *depth > 0).count();
    let what = Statement::Contradiction(format!(
        "credits its actions with {credited} distinct states, but they reach {later}"
    ));
    let (first, last) = (report.output.find(lines.first()?)?, lines.last()?);
    let text = report.output.get(first..report.output.rfind(last)? + last.len())?;
    (credited != later).then(|| Output::printed("its coverage", what, text))
}

/// The objection to a simulation that has taken a step, if `-coverage` credits no action with one.
fn simulated_coverage(messages: &[Message<'_>]) -> Option<Output> {
    let lines: Vec<&str> = with_code(messages, ACTION_COVERAGE).collect();
    let what = Statement::Contradiction("credits no action with a step".into());
    let first = lines.first().filter(|_| lines.iter().all(|line| line.trim_end().ends_with(">: 0:0")))?;
    Some(Output::printed("its coverage", what, first))
}
