//! Says whether a wrong run is new, by the signatures and then by the baseline.

use anyhow::Result;
use tlafuzz_core::Case;
use tlafuzz_core::transform::Reduced;
use tlafuzz_oracles::{Assessment, Disagreement, Ending, Expected, Mistake, Report, assess};

use crate::baseline::Baseline;
use crate::known::{Catalogue, Depth, Match};
use crate::search::locate::with_culprit;
use crate::search::{HasRunner, Hit, Runner};

/// The build under test, with its known defects and its baseline.
pub(crate) struct Reviewer {
    pub(crate) runner: Runner,
    pub(crate) catalogue: Catalogue,
    pub(crate) baseline: Option<Baseline>,
}

impl HasRunner for Reviewer {
    fn runner(&mut self) -> &mut Runner {
        &mut self.runner
    }
}

impl Reviewer {
    /// Judges a report. An ending that is otherwise allowed, such as a limit, is wrong if the baseline is right.
    pub(crate) fn assess(&mut self, case: &Case, expected: Expected<'_>, report: &Report) -> Result<Assessment> {
        let assessment = assess(case, expected, report);
        let is_allowed = matches!(assessment, Assessment::Limit(_) | Assessment::Inconclusive(_));
        let differs = match (&report.ending, expected) {
            (Ending::Verdict(verdict), Ok(prediction)) => *verdict != prediction.verdict(),
            (ending, expected) => matches!(ending, Ending::Failed(..)) && expected.is_ok(),
        };
        if let Some(baseline) = self.baseline.as_mut().filter(|_| is_allowed && differs)
            && baseline.does_better(case, expected, report)?
        {
            let mut wrong = Disagreement::of_failure(expected, report);
            wrong.remark = Some("the baseline has no such limit".into());
            return Ok(Assessment::Wrong(wrong.into()));
        }
        Ok(assessment)
    }

    pub(crate) fn review(&mut self, hit: &Hit, depth: Depth) -> Result<Match> {
        let matched = self.catalogue.matches(&mut self.runner, hit, depth)?;
        let (ids, baseline) = match (&matched, &mut self.baseline) {
            (Match::Known(ids), Some(baseline)) => (&ids[..], baseline),
            (Match::Undecided(id), Some(baseline)) => (std::slice::from_ref(id), baseline),
            _ => return Ok(matched),
        };
        if baseline.shares_known(hit, ids)? {
            return Ok(matched);
        }
        let mut new = if depth == Depth::Case { hit.clone() } else { with_culprit(&mut self.runner, hit.clone())? };
        new.wrong.remark =
            Some(format!("it looks like the known defect {}, but the baseline is free of it", ids.join("+")));
        Ok(Match::New(new.into()))
    }

    /// The id of a known hang that the case would meet, unless the baseline is free of that.
    pub(crate) fn hang_in(&mut self, case: &Case, expected: Expected<'_>) -> Result<Option<String>> {
        match (self.catalogue.hang_in(&mut self.runner, case, expected)?, &mut self.baseline) {
            (Some(id), Some(baseline)) => Ok(baseline.has(&id)?.then_some(id)),
            (id, _) => Ok(id),
        }
    }

    /// Whether the checker can be asked about a case.
    pub(crate) fn may_run(&mut self, case: &Case, expected: Expected<'_>) -> Result<bool> {
        Ok(self.runner.ignored_in(case, expected).is_none() && self.hang_in(case, expected)?.is_none())
    }

    /// Runs a case warm, and returns the hit if the checker is wrong. A stop counts only if a stop is `sought`.
    pub(crate) fn hit(&mut self, case: &Case, expected: Expected<'_>, sought: Option<&Mistake>) -> Result<Option<Hit>> {
        let report = self.runner.run(case)?;
        Ok(self
            .assess(case, expected, &report)?
            .wrong_like(sought)
            .map(|wrong| Hit::new(case, expected, wrong, report)))
    }

    /// Runs a case warm until it is wrong as `earlier` is, which takes one run unless that may be a race. If it is only
    /// wrong in another way, that is the result.
    pub(crate) fn repeat(&mut self, case: &Case, expected: Expected<'_>, earlier: &Hit) -> Result<Option<Hit>> {
        let (sought, tries) = (&earlier.wrong.observed, earlier.report.tries(1));
        let mut other = None;
        for _ in 0..tries {
            match self.hit(case, expected, Some(sought))? {
                Some(hit) if hit.wrong.observed.is_like(sought) => return Ok(Some(hit)),
                hit => other = hit.or(other),
            }
        }
        Ok(other)
    }

    /// Like `hit`, but `None` if known defects may explain the hit. Its disagreement is the one behind any known defects.
    pub(crate) fn new_hit(&mut self, (case, expected): Reduced, sought: &Mistake, depth: Depth) -> Result<Option<Hit>> {
        let may_run = self.may_run(&case, expected.as_ref())?;
        let found = may_run.then(|| self.hit(&case, expected.as_ref(), Some(sought))).transpose()?;
        let Some(hit) = found.flatten() else { return Ok(None) };
        Ok(match self.review(&hit, depth)? {
            Match::Known(_) | Match::Undecided(_) => None,
            Match::New(new) | Match::Behind(new) => Some(Hit { wrong: new.wrong, ..hit }),
        })
    }
}
