//! The crate's entry point: checks cases on one build of a checker, and makes reports of its defects.

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Case, NoPrediction};
use tlafuzz_oracles::Location;
use tlafuzz_oracles::{Checker, Ending, Expected};

use crate::baseline::{Baseline, Comparison};
use crate::check::{self, Check, Repeats, Watcher};
use crate::finding::{self, Shrinker};
use crate::known::{Catalogue, Depth};
use crate::localise::localise;
use crate::review::Reviewer;
use crate::search::{Hit, Runner};
use crate::{Defect, DefectPlace, Explanation, Outcome, Presence, RunResult, Signature, StandingCache, Stored};

/// The allowance of extra runs: a number for a fast checker to start with, and how many cases earn one more. Checking
/// what an expected error hides is optional, and is done only while extra runs of all kinds are within this allowance.
const SPARE_RUNS: (u64, u64) = (100, 16);

/// A checker, what is known of its defects, and perhaps an older build to compare it with.
pub struct Triager {
    reviewer: Reviewer,
    watcher: Option<Watcher>,
    /// The number of cases checked so far.
    cases: u64,
    repeats: Repeats,
}

impl Triager {
    /// The reason in the unverified result that a watcher is given.
    pub const CUT_SHORT: &str = check::CUT_SHORT;

    /// Makes a triager for a checker. Ignores signatures that are for other checkers.
    pub fn new(checker: Box<dyn Checker>, signatures: &[Signature]) -> Triager {
        let reviewer = Reviewer { runner: Runner::new(checker), catalogue: Catalogue::default(), baseline: None };
        let mut triager = Triager { reviewer, watcher: None, cases: 0, repeats: Repeats::default() };
        signatures.iter().for_each(|signature| triager.learn(signature));
        triager
    }

    /// Adds a signature, if it is for this checker.
    pub fn learn(&mut self, signature: &Signature) {
        self.reviewer.catalogue.learn(signature, self.reviewer.runner.checker.build());
    }

    /// Sets the cache in which the results of this build's reproducers are shared with other processes.
    pub fn set_cache(&mut self, cache: StandingCache) {
        self.reviewer.catalogue.cache = Some(cache);
    }

    /// Sets the older build that decides whether a disagreement, a limit or a known defect is a regression.
    pub fn set_baseline(&mut self, older: Triager) {
        self.reviewer.baseline = Some(Baseline::new(older.reviewer.runner, older.reviewer.catalogue));
    }

    /// The edges of the methods that differ from the baseline's, with their locations.
    pub fn changed_edges(&self) -> Vec<(usize, Location)> {
        let older = self.reviewer.baseline.as_ref().and_then(|baseline| baseline.runner.checker.edge_map());
        self.checker().edge_map().zip(older).map(|(new, old)| new.changed_edges(old)).unwrap_or_default()
    }

    /// Whether [`Triager::set_baseline`] has been called.
    pub fn has_baseline(&self) -> bool {
        self.reviewer.baseline.is_some()
    }

    /// Sets a callback that is given each run that looks wrong, as an unverified result, before it is triaged.
    pub fn watch(&mut self, watcher: Watcher) {
        self.watcher = Some(watcher);
    }

    /// The checker.
    pub fn checker(&self) -> &dyn Checker {
        self.reviewer.runner.checker.as_ref()
    }

    /// The checker, to run it.
    pub fn checker_mut(&mut self) -> &mut dyn Checker {
        self.reviewer.runner.checker.as_mut()
    }

    /// Gives the checker back, and forgets what its reproducers have shown.
    pub fn into_checker(self) -> Box<dyn Checker> {
        self.reviewer.runner.checker
    }

    /// The id of each signature for this checker, and whether this build has the defect.
    pub fn presences(&mut self) -> Result<Vec<(String, Presence)>> {
        let Reviewer { runner, catalogue, .. } = &mut self.reviewer;
        catalogue.ids().into_iter().map(|id| Ok((id.clone(), catalogue.presence(runner, &id)?))).collect()
    }

    /// The number of reproducers in the signatures for this checker.
    pub fn reproducer_count(&self) -> usize {
        self.reviewer.catalogue.len()
    }

    /// The reproducer at `index`, if this build fails it and no signature allows that, or the baseline lacks the
    /// defect. Without a baseline and unless `all`, it is run only if its defect was fixed before this build.
    pub fn suspicious_reproducer(&mut self, index: usize, all: bool) -> Result<Option<Case>> {
        let Reviewer { runner, catalogue, baseline } = &mut self.reviewer;
        let failing = catalogue.failing_reproducer(runner, index, all || baseline.is_some())?;
        let Some((id, case, is_allowed)) = failing else { return Ok(None) };
        let is_new = baseline.as_mut().filter(|_| is_allowed).map(|baseline| baseline.has(&id)).transpose()?;
        Ok((!is_allowed || is_new == Some(false)).then_some(case))
    }

    fn start_check(&mut self, may_skip_repeats: bool) -> Check<'_> {
        self.cases += 1;
        let (at_first, cases_for_one) =
            (SPARE_RUNS.0 / self.checker().capabilities().slowness.max(1) as u64, SPARE_RUNS.1);
        let has_spare_runs = self.reviewer.runner.runs <= at_first + self.cases + self.cases / cases_for_one;
        let depth = if has_spare_runs { Depth::Rest } else { Depth::Term };
        // With a baseline, a regression may look like a defect that is already there.
        let repeats = (may_skip_repeats && self.reviewer.baseline.is_none()).then_some(&mut self.repeats);
        Check { reviewer: &mut self.reviewer, watcher: self.watcher.as_mut(), depth, repeats }
    }

    /// Runs and judges a case, and then its equivalent variant if it has one.
    pub fn check(&mut self, case: &Case, expected: Expected<'_>) -> Result<RunResult> {
        self.check_or_skip(case, expected, false)
    }

    /// Like [`Triager::check`], for a case that a fuzzer has made. Once an error or a wrong output has been a finding a
    /// few times, most of its further hits are not judged.
    pub fn check_generated(&mut self, case: &Case, expected: Expected<'_>) -> Result<RunResult> {
        self.check_or_skip(case, expected, true)
    }

    fn check_or_skip(&mut self, case: &Case, expected: Expected<'_>, may_skip_repeats: bool) -> Result<RunResult> {
        let result = self.start_check(may_skip_repeats).case(case, expected)?;
        // A checker gets few of the cases that it is known to refuse as it is.
        if !matches!(result.outcome, Outcome::Limit(need) if self.checker().capabilities().refuses.contains(&need)) {
            self.reviewer.catalogue.count_run(case, expected, &result);
        }
        self.labelled(case, expected, result)
    }

    /// The id of a known defect or the name of a capability, if a fuzzer had better not run this case: three in four of
    /// the cases so far that could meet it ended in a known error or at a limit. A few are let through all the same.
    pub fn holds_back(&mut self, case: &Case, expected: Expected<'_>) -> Option<String> {
        self.reviewer.catalogue.holds_back(case, expected)
    }

    /// Like [`Triager::check`], for a case on which this checker was wrong, or looked wrong, before.
    pub fn check_stored(&mut self, case: &Case, expected: Expected<'_>, stored: Stored) -> Result<RunResult> {
        let result = Check { depth: Depth::Rest, ..self.start_check(false) }.stored(case, expected, stored)?;
        self.labelled(case, expected, result)
    }

    /// Marks whether a finding is a regression, if there is a baseline.
    fn labelled(&mut self, case: &Case, expected: Expected<'_>, mut result: RunResult) -> Result<RunResult> {
        if let (Outcome::Disagree(wrong), Some(baseline)) = (&result.outcome, &mut self.reviewer.baseline) {
            let part = result.part.as_deref().map(|part| (part, part.predict()));
            let (case, expected) = part.as_ref().map_or((case, expected), |(part, expected)| (part, expected.as_ref()));
            let hit = Hit::new(&case.without_variant(), expected, wrong.clone(), result.report.clone());
            result.is_regression = Some(baseline.is_regression(&mut self.reviewer.runner, &hit)?);
        }
        Ok(result)
    }

    /// Settles the inconclusive results of a case that has no prediction, by comparing each pair of checkers. `None`
    /// is for a checker that was not asked.
    pub fn conform(
        triagers: &mut [Triager],
        results: &mut [Option<RunResult>],
        case: &Case,
        cause: &NoPrediction,
    ) -> Result<()> {
        check::conform(
            &mut triagers.iter_mut().map(|triager| &mut triager.reviewer).collect::<Vec<_>>(),
            results,
            case,
            cause,
        )
    }

    /// Whether the checker's values were compared: in its answer, or after an error in the case that works around it.
    pub fn has_compared_values(&self, result: &RunResult) -> bool {
        match (&result.report.ending, &result.outcome) {
            (Ending::Verdict(_), _) => result.is_compared(),
            (_, Outcome::Known(known)) => known.ids.iter().all(|id| self.reviewer.catalogue.has_workaround(id)),
            _ => false,
        }
    }

    /// The defect that a case shows, or else its outcome. For a pair, each variant is first tried alone.
    pub fn defect(&mut self, case: &Case) -> Result<Result<Defect, Outcome>> {
        Ok(self.shrinker().confirmed(case)?.map(|hit| Defect::new(self.checker().build(), hit)))
    }

    /// Shrinks, explains and localises a defect. `keep` is given each smaller case, and last the result.
    pub fn shrink(&mut self, original: Defect, keep: &mut dyn FnMut(&Case) -> Result<()>) -> Result<Defect> {
        let larger = original.hit.case.clone();
        let mut smallest = Defect::new(&original.build, self.shrinker().shrink(original.hit, keep)?);
        let shown = |found: Explanation| if smallest.hit.case.is_written() { found } else { found.without_line() };
        smallest.explanation = self.explain(&smallest)?.map(shown);
        smallest.place = localise(&mut self.reviewer, &smallest.hit, &[&larger])?;
        let comparison = self.reviewer.baseline.as_mut().map(|baseline| baseline.compare(&smallest.hit)).transpose()?;
        smallest.is_regression = comparison.map(|comparison| comparison != Comparison::Same);
        Ok(smallest)
    }

    /// Ranks the checker's methods by how likely they are to hold a defect. [`Triager::shrink`] does this too.
    pub fn localise(&mut self, defect: &Defect) -> Result<DefectPlace> {
        localise(&mut self.reviewer, &defect.hit, &[])
    }

    fn shrinker(&mut self) -> Shrinker<'_> {
        Shrinker::new(&mut self.reviewer)
    }

    /// Names the term at fault. `None` if no term is wrong on its own, and no equal term that was tried helps.
    pub fn explain(&mut self, defect: &Defect) -> Result<Option<Explanation>> {
        finding::explain(&mut self.reviewer, &defect.hit)
    }

    /// A signature that matches a defect by its workaround, its place, the checker's own words or its term.
    pub fn draft(&mut self, defect: &Defect) -> Result<Signature> {
        finding::draft(&mut self.reviewer.runner, defect)
    }

    /// A signature for one further hit of an accepted defect, which that defect's own draft does not match.
    pub fn draft_for_hit(&mut self, defect: &Defect, id: &str) -> Result<Signature> {
        finding::draft_for_hit(&mut self.reviewer.runner, defect, id)
    }

    /// Writes the witness of a defect into a folder, which it creates.
    pub fn write_witness(&mut self, defect: &Defect, folder: &Path) -> Result<()> {
        finding::write_witness(self.checker_mut(), defect, folder, true)
    }

    /// Like [`Triager::write_witness`], but does not run the witness's script, which is the slow part.
    pub fn write_untried_witness(&mut self, defect: &Defect, folder: &Path) -> Result<()> {
        finding::write_witness(self.checker_mut(), defect, folder, false)
    }
}
