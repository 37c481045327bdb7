//! Cuts a hit down to what is wrong in it, so that only the code behind that counts, and few workarounds apply.

use anyhow::Result;
use itertools::Itertools;
use tlafuzz_core::transform::{slice, slice_item};
use tlafuzz_core::{Case, State, Value, Verdict};
use tlafuzz_oracles::{
    COVERAGE, ENCODING, Ending, FINGERPRINTS, QUEUE, Report, SCHEDULE, WORKERS, is_run_option, is_stock_option,
};

use super::{Hit, Runner};

/// The most wrong values of one hit that are looked at on their own.
const MAX_ALONE: usize = 16;

/// Repeats a hit without those of its costly options that make no difference. TLC's cost model unfolds a `LET` at every
/// use, so under `-coverage` nested rewrites would take it minutes. Several workers need many runs to show anything,
/// and a stock run has no probes.
pub(crate) fn without_costly_options(runner: &mut Runner, hit: &Hit) -> Result<Option<Hit>> {
    let costly = [COVERAGE.name(), WORKERS.name(), SCHEDULE.name()];
    let without = |dropped: &[&str]| {
        let mut plain = hit.case.clone();
        plain.options_mut().retain(|key, value| !dropped.contains(&key.as_str()) && !is_stock_option(key, value));
        plain
    };
    let mut plainer = vec![without(&costly), without(&costly[1..]), without(&[])];
    plainer.dedup_by(|second, first| second.options() == first.options());
    let tries = |plain: &Case| if WORKERS.is_in(plain.options()) { hit.report.tries(1) } else { 1 };
    plainer.retain(|plain| plain.options() != hit.case.options());
    for plain in plainer.iter().flat_map(|plain| std::iter::repeat_n(plain, tries(plain))) {
        let same = runner.hit(plain, hit.expected(), Some(&hit.wrong.observed))?.filter(|same| same.says_the_same(hit));
        if same.is_some() {
            return Ok(same);
        }
    }
    Ok(None)
}

/// Whether a hit shows only with TLC's own queue or fingerprint set. Each run of it then takes a new process.
pub(crate) fn needs_disk(runner: &mut Runner, hit: &Hit) -> Result<bool> {
    let is_on_disk = QUEUE.is_in(hit.case.options()) || FINGERPRINTS.is_in(hit.case.options());
    Ok(is_on_disk && without_costly_options(runner, hit)?.is_none())
}

/// Whether the simplest module goes wrong in the same way, once it is run with the hit's options.
pub(crate) fn needs_no_model(runner: &mut Runner, hit: &Hit) -> Result<bool> {
    let mut simplest = Runner::simplest()?;
    let given = hit.case.options().iter().filter(|(key, _)| is_run_option(key));
    simplest.options_mut().extend(given.map(|(key, value)| (key.clone(), value.clone())));
    Ok(simplest.options().keys().any(|key| key != ENCODING.name())
        && runner
            .hit(&simplest, simplest.predict().as_ref(), Some(&hit.wrong.observed))?
            .is_some_and(|same| same.wrong.variety() == hit.wrong.variety()))
}

/// Slices a case with one state, such as a batch, down to the variables with wrong values. The others were compared,
/// and are right. `None` unless the checker says just the same of the slice.
pub(crate) fn wrong_part(runner: &mut Runner, hit: &Hit) -> Result<Option<Hit>> {
    let Some(part) = wrong_variables(hit).and_then(|names| slice(&hit.case, &names)) else { return Ok(None) };
    let (Ok(prediction), names) = (part.predict(), part.variables()) else { return Ok(None) };
    Ok(runner.hit(&part, Ok(&prediction), None)?.filter(|Hit { report, .. }| {
        (&report.ending, report.distinct_states) == (&hit.report.ending, hit.report.distinct_states)
            && values_of(&names, &part, report) == values_of(&names, &hit.case, &hit.report)
    }))
}

/// The wrong values of a case with one state, each in a case of its own.
pub(crate) struct Alone {
    pub(crate) hits: Vec<Hit>,
    /// Whether the checker gets every one of those values wrong on its own too, in just the same way.
    pub(crate) are_all: bool,
}

/// Runs each wrong value of a hit alone, where that leaves a smaller case. An item of a batch's group counts as a value.
pub(crate) fn wrong_values_alone(runner: &mut Runner, hit: &Hit) -> Result<Alone> {
    let (mut hits, mut count) = (Vec::new(), 0);
    for name in wrong_variables(hit).into_iter().flatten() {
        let (items, room) = (wrong_items(hit, name), MAX_ALONE.saturating_sub(count));
        count += items.len();
        if room == 0 {
            break;
        }
        let sliced = slice(&hit.case, &[name]);
        for item in items.into_iter().take(room) {
            let part = match item {
                Some(item) => slice_item(sliced.as_ref().unwrap_or(&hit.case), name, item),
                None => sliced.clone(),
            };
            let Some(part) = part.filter(|part| part.size() < hit.case.size()) else { continue };
            let Ok(prediction) = part.predict() else { continue };
            let is_same = |alone: &Hit| {
                wrong_variables(alone).is_some_and(|names| names.len() == 1)
                    && said(alone, name, item) == said(hit, name, item)
            };
            hits.extend(runner.hit(&part, Ok(&prediction), None)?.filter(is_same));
        }
    }
    Ok(Alone { are_all: !hits.is_empty() && hits.len() == count, hits })
}

/// The values that the checker has shown for a variable or one item of it, without repeats in a row.
fn said<'h>(hit: &'h Hit, name: &str, item: Option<usize>) -> Vec<Option<&'h Value>> {
    values_of(&[name], &hit.case, &hit.report).into_iter().flatten().map(|value| item_of(value, item)).dedup().collect()
}

fn item_of(value: &Value, item: Option<usize>) -> Option<&Value> {
    item.map_or(Some(value), |item| Some(&value.as_sequence()?.get(item)?.1))
}

/// The wrong items of a wrong variable. `None` stands for the whole of one that is no group of a batch.
fn wrong_items(hit: &Hit, name: &str) -> Vec<Option<usize>> {
    let slot = hit.case.variables().iter().position(|other| *other == name).expect("it is a variable");
    let right = hit.expected.iter().flat_map(|prediction| prediction.states()).map(|(state, _)| &state[slot]).next();
    let count = right.and_then(Value::as_sequence).filter(|_| slice_item(&hit.case, name, 0).is_some()).map(<[_]>::len);
    let is_wrong = |item: &Option<usize>| {
        shown(&hit.report).any(|state| item_of(&state[slot], *item) != right.and_then(|right| item_of(right, *item)))
    };
    let items = (0..count.unwrap_or(0)).map(Some).filter(is_wrong).collect_vec();
    if items.is_empty() { vec![None] } else { items }
}

fn shown(report: &Report) -> impl Iterator<Item = &State> + Clone {
    report.states.iter().chain(&report.trace).chain(&report.samples).flatten()
}

/// The variables that have a wrong reported value, if the case has one state and the checker passes it.
fn wrong_variables(Hit { case, expected, report, .. }: &Hit) -> Option<Vec<&str>> {
    let prediction = expected.as_ref().ok()?;
    let is_plain = (prediction.verdict(), prediction.distinct_states()) == (Verdict::Pass, Some(1))
        && case.rule_violation().is_none();
    let (right, _) =
        prediction.states().next().filter(|_| is_plain && report.ending == Ending::Verdict(Verdict::Pass))?;
    let is_wrong = |slot: usize| shown(report).any(|state| state[slot] != right[slot]);
    let wrong = case.variables().into_iter().enumerate().filter(|(slot, _)| is_wrong(*slot)).map(|(_, name)| name);
    Some(wrong.collect::<Vec<_>>()).filter(|names| !names.is_empty())
}

/// The values of the named variables, in each state that the checker has shown.
fn values_of<'r>(names: &[&str], case: &Case, report: &'r Report) -> Vec<Vec<&'r Value>> {
    let variables = case.variables();
    let chosen = |state: &'r State| variables.iter().zip(state.iter()).filter(|(name, _)| names.contains(name));
    shown(report).map(|state| chosen(state).map(|(_, value)| value).collect()).collect()
}
