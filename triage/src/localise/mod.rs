//! Says where in a checker to look for a defect, by spectrum-based fault localisation: the code that wrong runs take,
//! and that right runs of nearly the same cases do not.

mod neighbours;
mod place;
mod spectrum;

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
pub use place::DefectPlace;
use spectrum::{Clues, Spectrum};
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{DUMP_TRACE, Ending, Failure, POSTCONDITION, STOCK, Stop, Symptom, assess, is_mode};

use crate::review::Reviewer;
use crate::search::{HasRunner, Hit, is_right};

/// For the runs of one finding.
const BUDGET: Duration = Duration::from_secs(20);

/// Runs the neighbours of a hit, and ranks the checker's methods. `larger` are further cases that have the same defect.
/// The place has no suspects if the checker tells no coverage, or is right in a warm run.
pub(crate) fn localise(reviewer: &mut Reviewer, hit: &Hit, larger: &[&Case]) -> Result<DefectPlace> {
    if reviewer.runner.checker.edge_map().is_none() {
        return Ok(DefectPlace::default());
    }
    reviewer.near(hit, BUDGET, |reviewer| {
        let mut spectrum = Spectrum::default();
        let Some(smallest) = smallest_warm_hit(reviewer, hit)? else { return Ok(DefectPlace::default()) };
        spectrum.add_wrong(&smallest.report.coverage);
        let given = [&hit.case].into_iter().chain(larger.iter().copied()).map(|case| (warm(case), case.predict()));
        let mut seen = HashSet::from([smallest.case.to_string()]);
        for (case, expected) in given.chain(neighbours::of(&smallest)) {
            if reviewer.runner.is_out_of_time() {
                break;
            } else if !seen.insert(case.to_string()) || !reviewer.may_run(&case, expected.as_ref())? {
                continue;
            }
            let report = reviewer.runner.run(&case)?;
            let assessment = assess(&case, expected.as_ref(), &report);
            if is_right(&assessment, expected.as_ref(), &report) {
                spectrum.add_right(&report.coverage);
            } else if let Some(wrong) = assessment.wrong_like(Some(&smallest.wrong.observed)) {
                // A run that is wrong in another way may have met another defect, and counts for neither side.
                let are_answers = wrong.symptom().is_wrong_answer() && smallest.wrong.symptom().is_wrong_answer();
                if are_answers
                    || (wrong.observed.is_like(&smallest.wrong.observed) && wrong.raised_at == smallest.wrong.raised_at)
                {
                    spectrum.add_wrong(&report.coverage);
                }
            }
        }
        let (returned, wrong_output) = (hit.wrong.returned.clone(), wrong_output(hit));
        Ok(DefectPlace { returned, wrong_output, ..rank(reviewer, &smallest, &spectrum) })
    })
}

/// What is wrong with an output, without the output's name and the case's values, and what the case needs to show it.
fn wrong_output(Hit { case, wrong, .. }: &Hit) -> Option<String> {
    let output = wrong.output.as_ref().filter(|_| wrong.symptom() == Symptom::WrongOutput)?;
    let objection = wrong.detail.strip_prefix(output.subject)?.split(':').next()?.replace(char::is_numeric, "");
    let needs = [Need::Constraints, Need::Properties].into_iter().filter(|need| case.needs(*need, None));
    // One trace is copied to a file and to `CounterExample`, so those two options say nothing of the defect.
    let is_telling = |key: &&String| is_mode(key) && ![DUMP_TRACE.name(), POSTCONDITION.name()].contains(&key.as_str());
    let modes = case.options().keys().filter(is_telling).cloned();
    Some([objection.trim().to_owned()].into_iter().chain(needs.map(|need| need.to_string())).chain(modes).join(", "))
}

/// The case as a warm worker takes it, since only that tells coverage.
fn warm(case: &Case) -> Case {
    let mut case = case.reprinted().without_variant();
    STOCK.clear(case.options_mut());
    case
}

/// The warm hit on the term at fault alone, or else on the whole case.
fn smallest_warm_hit(reviewer: &mut Reviewer, hit: &Hit) -> Result<Option<Hit>> {
    for case in hit.lifted().iter().chain([&hit.case]).map(warm) {
        if let Some(found) = reviewer.hit(&case, case.predict().as_ref(), Some(&hit.wrong.cause))? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn rank(reviewer: &Reviewer, hit: &Hit, spectrum: &Spectrum) -> DefectPlace {
    let Some(map) = reviewer.runner.checker.edge_map() else { return DefectPlace::default() };
    let older = reviewer.baseline.as_ref().and_then(|baseline| baseline.runner.checker.edge_map());
    let origin = hit.report.origin().filter(|_| !hit.is_wrong_answer());
    let clues = Clues {
        stack: origin.map(|origin| origin.own_frames().collect()).unwrap_or_default(),
        stuck_in: hit.report.output.lines().filter(|_| hit.report.ending == Ending::Stopped(Stop::Timeout)).collect(),
        changed: older.map(|older| map.changed_since(older)).unwrap_or_default(),
        is_unparsed: hit.wrong.is_unparsed || hit.case.rule_violation().is_some(),
    };
    let is_crash = matches!(hit.report.ending, Ending::Failed(Failure::Crash, _));
    DefectPlace {
        raised_at: clues.stack.first().map(|site| (*site).clone()),
        is_exception: is_crash && origin.is_some_and(|origin| origin.exception.is_some()),
        returned: None,
        wrong_output: None,
        suspects: spectrum.rank(map, &clues),
    }
}

#[cfg(test)]
mod tests {
    use crate::Triager;
    use crate::testing::{Fake, case};

    #[test]
    fn the_code_that_only_wrong_runs_take_comes_first() {
        let mut triager = Triager::new(Fake::boxed("1", &[("Init", "Init"), ("<<", "<<"), ("Tail(", "Head(")]), &[]);
        let defect = triager.defect(&case("Tail(<<<<1>>, <<2>>>>)")).unwrap().unwrap();
        let suspects = triager.localise(&defect).unwrap().suspects;
        assert_eq!(suspects.iter().map(|suspect| &*suspect.method).collect::<Vec<_>>(), ["fault2", "fault1"]);
    }
}
