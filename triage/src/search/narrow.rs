//! Cuts a hit down to what is wrong in it, so that only the code behind that counts, and few workarounds apply.

use anyhow::Result;
use tlafuzz_core::transform::slice;
use tlafuzz_core::{Case, State, Value, Verdict};
use tlafuzz_oracles::{COVERAGE, Ending, FINGERPRINTS, QUEUE, Report, SCHEDULE, WORKERS, is_stock_option};

use super::{Hit, Runner};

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
