//! A limit allows an error only if the error is about what goes past the limit. So what keeps within it must not give that error.

use anyhow::Result;
use tlafuzz_core::transform::{Probe, checked_parts};
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Capabilities, Ending, Failure, Report};

use crate::search::locate::BATCH;
use crate::search::{Hit, Runner};

/// Of terms, for one error. The smallest come first.
const MAX_BATCHES: usize = 6;

/// A part of a case that does not go past the limit at which the checker stopped, and on which it stops there all the same.
pub(super) fn part_within_limit(runner: &mut Runner, case: &Case, need: Need, report: &Report) -> Result<Option<Hit>> {
    let parts = match need {
        // A broken module is owed an error in any case.
        _ if case.rule_violation().is_some() => Vec::new(),
        Need::TemporalForms | Need::LargeNormalForm | Need::Tautology | Need::ConstantFormula => checked_parts(case),
        // Out of its place, a term has other annotations and assignments.
        Need::ImplicitTypes | Need::LooseAssignments => Vec::new(),
        _ => terms_within_limit(runner.checker.capabilities(), case, need, report),
    };
    for part in parts {
        let names_limit =
            |hit: &Hit| matches!(hit.report.ending, Ending::Failed(Failure::Limit(named), _) if named == need);
        if let Some(prediction) = part.predict().ok().filter(|prediction| !part.needs(need, Some(prediction)))
            && let Some(hit) = runner.hit(&part, Ok(&prediction), None)?.filter(names_limit)
        {
            return Ok(Some(hit));
        }
    }
    Ok(None)
}

/// Batches of the terms that are evaluated in the state in which the error came, less those that go past any limit.
fn terms_within_limit(capabilities: Capabilities, case: &Case, need: Need, report: &Report) -> Vec<Case> {
    let others = [capabilities.refuses, capabilities.ignores].concat();
    let probes = Probe::all_at(case, report.trace.as_ref().and_then(|trace| trace.last())).into_iter();
    let within =
        probes.filter(|probe| !probe.goes_past(need, case) && (others.is_empty() || !probe.needs_any(&others, case)));
    within
        .take(MAX_BATCHES * BATCH)
        .collect::<Vec<_>>()
        .chunks(BATCH)
        .map(|probes| Probe::batch(probes, case))
        .collect()
}
