//! A limit excuses an error only if the error is about what goes past the limit. So what keeps within it must not give that error.

use anyhow::Result;
use tlafuzz_core::internal::{Probe, checked_parts};
use tlafuzz_core::{Case, Need};

use super::Examiner;
use super::locate::BATCH;
use crate::judge::{Judged, assess};
use crate::{Ending, Failure, Report};

/// Of terms, for one error. The smallest come first.
const MAX_BATCHES: usize = 6;

impl Examiner {
    /// A part of a case that does not go past the limit at which the checker stopped, and on which it stops there all the same.
    pub(super) fn part_within_limit(
        &mut self,
        case: &Case,
        need: Need,
        report: &Report,
    ) -> Result<Option<(Case, Report)>> {
        // A broken module is owed an error in any case.
        if case.breach().is_some() {
            return Ok(None);
        }
        let parts = match need {
            Need::TemporalForms | Need::LargeNormalForm | Need::Tautology | Need::ConstantFormula => {
                checked_parts(case)
            }
            // Out of its place, a term has other annotations and assignments.
            Need::ImplicitTypes | Need::LooseAssignments => Vec::new(),
            _ => self.terms_within_limit(case, need, report),
        };
        for part in parts {
            let Some(prediction) = part.predict().ok().filter(|prediction| !part.needs(need, Some(prediction))) else {
                continue;
            };
            let report = self.run(&part)?;
            let names_limit = matches!(report.ending, Ending::Failed(Failure::Limit(named), _) if named == need);
            if names_limit && matches!(assess(&part, Ok(&prediction), &report), Judged::Wrong(_)) {
                return Ok(Some((part, report)));
            }
        }
        Ok(None)
    }

    /// Batches of the terms that are evaluated in the state in which the error came, less those that go past any limit.
    fn terms_within_limit(&self, case: &Case, need: Need, report: &Report) -> Vec<Case> {
        let capabilities = self.checker.capabilities();
        let others = [capabilities.refuses, capabilities.ignores].concat();
        let last = report.trace.as_ref().and_then(|trace| trace.last());
        let probes = Probe::all_at(case, last).into_iter();
        let within = probes
            .filter(|probe| !probe.goes_past(need, case) && (others.is_empty() || !probe.needs_any(&others, case)));
        within
            .take(MAX_BATCHES * BATCH)
            .collect::<Vec<_>>()
            .chunks(BATCH)
            .map(|probes| Probe::batch(probes, case))
            .collect()
    }
}
