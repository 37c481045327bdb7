//! Checks that an error blamed on a limit is due to it: the parts of the case within the limit must not give that
//! error.

use anyhow::Result;
use tlafuzz_core::transform::{Probe, checked_parts};
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Capabilities, Ending, Failure, Report};

use crate::search::locate::BATCH;
use crate::search::{Hit, Runner};

/// The most batches of terms to try for one error. The smallest terms come first.
const MAX_BATCHES: usize = 6;

/// Finds a part of the case that is within the limit `need`, but for which the checker still reports that limit.
pub(super) fn part_within_limit(runner: &mut Runner, case: &Case, need: Need, report: &Report) -> Result<Option<Hit>> {
    let parts = match need {
        // A module with a rule violation must give an error anyway.
        _ if case.rule_violation().is_some() => Vec::new(),
        Need::TemporalForms | Need::LargeNormalForm | Need::Tautology | Need::ConstantFormula => checked_parts(case),
        // Taken out of its context, a term has other annotations and assignments.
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

/// Batches of the terms that are evaluated in the state of the error, except those that exceed any limit.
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
