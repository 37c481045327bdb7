//! Compares with an older build, the baseline, to decide whether a disagreement is a regression.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::Case;
use tlafuzz_oracles::{Ending, Expected, Patience, Report, assess};

use crate::known::{Catalogue, Presence};
use crate::search::{HasRunner, Hit, Reducer, Runner, is_right};

/// The time for shrinking a hit that has no term at fault, before the baseline is asked about it.
const SHRINKING: Duration = Duration::from_secs(20);

/// A hang or exhaustion is a regression only if the baseline answers this many times faster.
const SAFETY_FACTOR: u32 = 10;

/// A checker that gives up within this much more than the baseline takes has not run out of anything.
const AT_ONCE: Duration = Duration::from_secs(1);

/// The baseline gets this many times the runs that repeat a race. Missing it there would blame a harmless change.
const RACE_FACTOR: usize = 4;

/// What the baseline makes of a case that the new build gets wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Right,
    Same,
    /// The baseline is wrong in another way, or gives no answer that can be judged.
    Different,
}

pub(crate) struct Baseline {
    pub(crate) runner: Runner,
    pub(crate) catalogue: Catalogue,
    /// Counts the hits that have no term at fault and that both builds share, by their id before shrinking.
    shared: HashMap<String, u64>,
}

impl Baseline {
    pub(crate) fn new(runner: Runner, catalogue: Catalogue) -> Baseline {
        Baseline { runner, catalogue, shared: HashMap::new() }
    }

    pub(crate) fn compare(&mut self, hit: &Hit) -> Result<Comparison> {
        // A baseline that lacks the library has none of its defects.
        if !self.runner.checker.has_libraries_of(&hit.case) {
            return Ok(Comparison::Different);
        }
        let mut comparison = Comparison::Right;
        for _ in 0..runs_to_match(&hit.report) {
            match self.compare_once(hit)? {
                Comparison::Same => return Ok(Comparison::Same),
                Comparison::Different => comparison = Comparison::Different,
                Comparison::Right => {}
            }
        }
        Ok(comparison)
    }

    fn compare_once(&mut self, hit: &Hit) -> Result<Comparison> {
        let patience = if hit.case.is_small() { self.runner.patience_near(hit)? } else { Patience::Usual };
        let report = self.runner.with_patience(patience, |runner| runner.run(&hit.case))?;
        let assessment = assess(&hit.case, hit.expected(), &report);
        if is_right(&assessment, hit.expected(), &report)
            && (hit.expected.is_ok() || report.ending != hit.report.ending)
        {
            return Ok(Comparison::Right);
        }
        let is_same = match assessment.wrong_like(Some(&hit.wrong.observed)) {
            Some(wrong) => is_same_mistake(hit, &Hit::new(&hit.case, hit.expected(), wrong, report)),
            None => report.ending == hit.report.ending,
        };
        Ok(if is_same { Comparison::Same } else { Comparison::Different })
    }

    pub(crate) fn has(&mut self, id: &str) -> Result<bool> {
        Ok(self.catalogue.presence(&mut self.runner, id)? != Presence::Absent)
    }

    /// Whether the baseline too has the known defects that explain a hit. An older defect may hide them on this case.
    pub(crate) fn shares_known(&mut self, hit: &Hit, ids: &[String]) -> Result<bool> {
        Ok(match self.compare(hit)? {
            Comparison::Right => false,
            Comparison::Same => true,
            Comparison::Different => {
                ids.iter().map(|id| self.has(id)).collect::<Result<Vec<_>>>()?.iter().all(|has| *has)
            }
        })
    }

    /// Whether the baseline gets right a case that the new build failed on. If that gave no answer, it must be far
    /// faster.
    pub(crate) fn does_better(&mut self, case: &Case, expected: Expected<'_>, failed: &Report) -> Result<bool> {
        for _ in 0..runs_to_match(failed) {
            let report = self.runner.run(case)?;
            let has_not_tried =
                matches!(failed.ending, Ending::Inconclusive(_)) && failed.waited <= report.waited + AT_ONCE;
            let is_quick = failed.ending.is_answer() || has_not_tried || report.waited * SAFETY_FACTOR <= failed.waited;
            if !(is_quick && report.ending != failed.ending && assess(case, expected, &report).is_right()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a hit is a regression. Compares the whole case, then its term at fault or a shrunk case: on a large
    /// case, two builds can give the same wrong answer for different reasons, or different ones for the same reason.
    pub(crate) fn is_regression(&mut self, tested: &mut Runner, hit: &Hit) -> Result<bool> {
        let whole = self.compare(hit)?;
        if whole == Comparison::Right {
            return Ok(true);
        }
        let sought = Some(&hit.wrong.observed);
        let alone = hit.lifted().map(|case| tested.hit(&case, case.predict().as_ref(), sought)).transpose()?.flatten();
        let small = match alone {
            Some(alone) => alone,
            None if whole == Comparison::Same && !self.is_due(hit.wrong.id(tested.checker.build())) => {
                return Ok(false);
            }
            None => tested.near(hit, SHRINKING, |runner| Reducer::until(runner, hit, |_| false))?,
        };
        Ok(self.compare(&small)? != Comparison::Same)
    }

    /// Shrinking is slow, and hits that share an id are mostly one defect: the 1st, 2nd, 4th and so on are shrunk.
    fn is_due(&mut self, id: String) -> bool {
        self.shared.entry(id).and_modify(|hits| *hits += 1).or_insert(1).is_power_of_two()
    }
}

/// The runs in which the baseline must be right to count as better than this report. A stop takes too long to repeat.
fn runs_to_match(report: &Report) -> usize {
    if report.is_racy && report.ending.is_answer() { RACE_FACTOR * report.tries(1) } else { 1 }
}

/// Whether two builds make the same mistake. They may word an error differently, so the same raising class suffices.
fn is_same_mistake(new: &Hit, old: &Hit) -> bool {
    let class = |hit: &Hit| hit.wrong.raised_at.as_ref().map(|site| site.class.clone());
    let (mistake, other) = (&new.wrong.observed, &old.wrong.observed);
    match mistake.symptom.is_wrong_answer() || other.symptom.is_wrong_answer() {
        // Several workers may show one defect in another state each time.
        true if new.report.is_racy => mistake.is_like(other),
        true => (mistake.symptom, &new.wrong.detail) == (other.symptom, &old.wrong.detail),
        false => mistake.is_like(other) || class(new).is_some_and(|raiser| Some(raiser) == class(old)),
    }
}

#[cfg(test)]
mod tests {
    use crate::Triager;
    use crate::testing::{Fake, RACES, case, outcome, signature};

    type Faults<'f> = &'f [(&'static str, &'static str)];

    const SUM: (&str, &str) = (" + ", " - ");
    const PRODUCT: (&str, &str) = (" * ", " % ");

    fn against(new: Faults<'_>, old: Faults<'_>, term: &str) -> String {
        let known = signature("sum", "symptom = 'wrong value'\npattern = 'a + b'\nrewrite = 'a - (0 - b)'", "1 + 2");
        let mut triager = Triager::new(Fake::boxed("2", new), std::slice::from_ref(&known));
        triager.set_baseline(Triager::new(Fake::boxed("1", old), &[known]));
        outcome(&mut triager, term)
    }

    #[test]
    fn a_known_defect_that_the_baseline_lacks_is_a_regression() {
        assert_eq!(against(&[SUM], &[SUM], "1 + 2"), "sum");
        assert_eq!(against(&[SUM], &[], "1 + 2"), "regression");
        assert_eq!(against(&[SUM], &[SUM, PRODUCT], "<<3 * 2, 1 + 2>>"), "sum");
        assert_eq!(against(&[SUM], &[PRODUCT], "<<3 * 2, 1 + 2>>"), "regression");
    }

    #[test]
    fn a_race_that_both_builds_have_is_no_regression() {
        let race = ("777", RACES);
        let with_baseline = |faults: Faults<'_>| {
            let (mut triager, mut older) = (Triager::new(Fake::boxed("2", &[race]), &[]), Fake::boxed("1", faults));
            // This puts the older build's race out of step.
            older.run(&case("777")).unwrap();
            triager.set_baseline(Triager::new(older, &[]));
            outcome(&mut triager, "777")
        };
        assert_eq!([with_baseline(&[race]), with_baseline(&[])], ["already there", "regression"]);
    }

    #[test]
    fn a_baseline_that_is_wrong_for_another_reason_hides_nothing() {
        assert_eq!(against(&[PRODUCT], &[PRODUCT], "3 * 2"), "already there");
        assert_eq!(against(&[PRODUCT], &[PRODUCT, SUM], "<<1 + 2, 3 * 2>>"), "already there");
        assert_eq!(against(&[PRODUCT], &[SUM], r"(1 + 2 = 3) /\ (3 * 2 = 6)"), "regression");
        assert_eq!(against(&[PRODUCT], &[(" * ", " - ")], "5 * 2"), "regression");
    }
}
