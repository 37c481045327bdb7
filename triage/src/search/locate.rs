//! Finds the smallest term that a checker gets wrong on its own, in a few warm runs.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use tlafuzz_core::transform::Probe;
use tlafuzz_core::{Case, State, Verdict};
use tlafuzz_interpreter::{ending_in, path_to};
use tlafuzz_oracles::{Assessment, Culprit, Ending, Failure, Mistake, Symptom, assess};

use super::narrow::{needs_disk, needs_no_model, wrong_part};
use super::{Hit, Runner};

/// The most terms in one run.
pub(crate) const BATCH: usize = 100;

/// The most runs for one list of terms.
const MAX_RUNS: usize = 50;

/// The most terms to try for one disagreement.
const MAX_PROBES: usize = 2_500;
const MAX_STATES: usize = 60;

/// The most checker time for one search. Without it, a slow checker would hold up the campaign for hours.
const MAX_WAIT: Duration = Duration::from_secs(60);

/// Says whether a hit on a single term is a known defect, and so is to be passed over.
pub(crate) type IsKnown<'k> = &'k mut dyn FnMut(&mut Runner, &Hit) -> Result<bool>;

/// The states from which the checker may first have gone wrong, likeliest first. `None` is the start.
pub(crate) fn suspects(hit: &Hit) -> Vec<Option<State>> {
    let (difference, report) = (&hit.wrong.difference, &hit.report);
    let mut suspects: Vec<Option<State>> = difference.after.iter().cloned().collect();
    if let (Ok(prediction), Ok(model)) = (hit.expected(), hit.case.model()) {
        let unseen = (hit.wrong.symptom() == Symptom::MissedViolation).then(|| ending_in(&model, prediction)).flatten();
        for path in difference.right.iter().chain(&unseen).filter_map(|state| path_to(&model, prediction, state)) {
            suspects.push(path.len().checked_sub(2).map(|before| path[before].clone()));
        }
        suspects.extend(unseen.map(Some));
    }
    if let (Some(stray), Some(found)) = (&difference.stray, &report.states) {
        let before = &found[..found.iter().position(|state| state == stray).unwrap_or_default()];
        suspects.extend(before.iter().rev().take(MAX_STATES).cloned().map(Some));
    }
    suspects.extend(report.trace.iter().flatten().next_back().cloned().map(Some));
    suspects.push(None);
    if hit.wrong.cause.message.is_some() && report.trace.is_none() {
        suspects.extend(first_states(hit).map(Some));
    }
    let mut seen = HashSet::new();
    suspects.retain(|state| seen.insert(state.clone()));
    suspects
}

fn first_states(hit: &Hit) -> impl Iterator<Item = State> {
    hit.expected.iter().flat_map(|prediction| prediction.states().take(MAX_STATES)).map(|(state, _)| state.clone())
}

/// One search among the terms of a case.
pub(crate) struct Locator<'l> {
    runner: &'l mut Runner,
    is_known: IsKnown<'l>,
    /// When the search gives up. The time to replace a worker that was stopped counts too.
    until: Instant,
    /// The terms that have been asked about, as text.
    seen: HashSet<String>,
}

impl<'l> Locator<'l> {
    pub(crate) fn new(runner: &'l mut Runner, is_known: IsKnown<'l>) -> Locator<'l> {
        Locator { until: Instant::now() + MAX_WAIT, runner, is_known, seen: HashSet::new() }
    }

    /// Adds the term at fault, if any. If a wrong value leads to an error or a bad trace, it becomes the hit's cause.
    pub(crate) fn locate(mut self, mut hit: Hit) -> Result<Hit> {
        // The checker's values were right, or are spoilt only on disk, or any would do, so no term is at fault.
        if hit.wrong.output.is_some() || needs_disk(self.runner, &hit)? || needs_no_model(self.runner, &hit)? {
            return Ok(hit);
        }
        let error = hit.wrong.cause.message.is_some().then(|| hit.wrong.cause.clone());
        // A batch has more terms than can be tried, and few of its variables are wrong.
        let searched = wrong_part(self.runner, &hit)?.unwrap_or_else(|| hit.clone());
        for state in suspects(&searched).into_iter().filter(|_| hit.case.rule_violation().is_none()).collect::<Vec<_>>()
        {
            if Instant::now() > self.until {
                break;
            }
            let mut probes = self.new_probes(&searched.case, state.as_ref());
            probes.extend(probes.iter().filter_map(Probe::opened).collect::<Vec<_>>());
            let Some(term) = self.first_at_fault(probes, &hit, error.as_ref())? else { continue };
            if !matches!(hit.wrong.cause.symptom, Symptom::MissedViolation | Symptom::FalseViolation) {
                hit.wrong.cause = term.wrong.cause;
            }
            hit.wrong.culprit = term.wrong.culprit;
            break;
        }
        Ok(hit)
    }

    /// The first of some terms that is wrong on its own, and may have a part in what is wrong with the hit.
    fn first_at_fault(&mut self, mut probes: Vec<Probe>, hit: &Hit, error: Option<&Mistake>) -> Result<Option<Hit>> {
        loop {
            let found = match self.first_wrong(probes.clone(), &hit.case, error)? {
                Some(failing) if error.is_some() => {
                    self.first_wrong(Probe::all_at(&failing.case, None), &hit.case, None)?.or(Some(failing))
                }
                // A guard that is wrongly true leads to a term that the interpreter never evaluates.
                None if error.is_some() => {
                    self.first_wrong(probes.clone(), &hit.case, None)?.filter(|term| term.wrong.cause.message.is_none())
                }
                found => found,
            };
            let Some(culprit) = found.as_ref().and_then(|term| term.wrong.culprit.as_ref()) else { return Ok(None) };
            if !without_operator(self.runner, hit, &culprit.probe)?.is_some_and(|left| left.is_unchanged_from(hit)) {
                return Ok(found);
            }
            let count = probes.len();
            probes.retain(|probe| !probe.contains(&culprit.probe));
            if probes.len() == count {
                return Ok(None);
            }
        }
    }

    /// Finds any term of the case that the checker gets wrong on its own. This checks what an error has hidden.
    pub(crate) fn any_wrong_term(mut self, hit: &Hit) -> Result<Option<Hit>> {
        let states = [None].into_iter().chain(first_states(hit).map(Some));
        let probes = states.flat_map(|state| self.new_probes(&hit.case, state.as_ref())).collect();
        self.first_wrong(probes, &hit.case, None)
    }

    fn new_probes(&mut self, case: &Case, state: Option<&State>) -> Vec<Probe> {
        let mut probes = if self.seen.len() < MAX_PROBES { Probe::all_at(case, state) } else { Vec::new() };
        probes.retain(|probe| self.seen.len() < MAX_PROBES && self.seen.insert(probe.to_string()));
        probes
    }

    /// Bisects for the first term that is wrong, like `sought` if that is given, and not because of a known defect.
    fn first_wrong(&mut self, mut probes: Vec<Probe>, origin: &Case, sought: Option<&Mistake>) -> Result<Option<Hit>> {
        let mut size = BATCH;
        // A term that the checker would refuse or misread shows nothing, and would hide the others.
        let capabilities = self.runner.checker.capabilities();
        let make_case = if capabilities.tells_only_verdicts { Probe::asserting } else { Probe::batch };
        let limits = [capabilities.refuses, capabilities.ignores].concat();
        probes.retain(|probe| limits.is_empty() || !probe.needs_any(&limits, origin));
        for _ in 0..MAX_RUNS {
            size = size.min(probes.len());
            if size == 0 || Instant::now() > self.until {
                break;
            }
            let batch = make_case(&probes[..size], origin);
            let (expected, report) = (batch.predict(), self.runner.run(&batch)?);
            let is_wanted = |mistake: &Mistake| match sought {
                Some(sought) => sought.is_like(mistake),
                // Taken out of its context, a term may lack a type annotation that it needs.
                None => !matches!(report.ending, Ending::Failed(Failure::FrontEnd | Failure::Limit(_), _)),
            };
            let assessment = assess(&batch, expected.as_ref(), &report);
            // A wrong output leaves the values right, and may come with every run in the case's mode.
            let is_right =
                assessment.is_right() || matches!(&assessment, Assessment::Wrong(wrong) if wrong.output.is_some());
            let wrong = match assessment.wrong_like(sought) {
                Some(wrong) if size == 1 && !is_right && is_wanted(&wrong.cause) => wrong,
                _ if size == 1 || is_right => {
                    probes.drain(..size);
                    size = if is_right { size.max(2) } else { BATCH };
                    continue;
                }
                _ => {
                    size = size.div_ceil(2);
                    continue;
                }
            };
            let (probe, mut term) = (probes.remove(0), Hit { case: batch, expected, wrong, report });
            if !(self.is_known)(self.runner, &term)? {
                let has_passed = term.report.ending == Ending::Verdict(Verdict::Pass);
                let states = term.report.states.as_ref().or(term.report.trace.as_ref()).filter(|_| has_passed);
                let reported = states.and_then(|states| states.first()?.first().cloned());
                term.wrong.culprit = Some(Culprit { probe, reported });
                return Ok(Some(term));
            }
            probes.retain(|larger| !larger.contains(&probe));
            size = BATCH;
        }
        Ok(None)
    }
}

/// Adds the term at fault to a hit, with no regard to known defects.
pub(crate) fn with_culprit(runner: &mut Runner, hit: Hit) -> Result<Hit> {
    Locator::new(runner, &mut |_, _| Ok(false)).locate(hit)
}

/// What is still wrong once every use of a term's operator is replaced by its value, if that can be done.
pub(crate) fn without_operator(runner: &mut Runner, hit: &Hit, term: &Probe) -> Result<Option<Hit>> {
    let Some(case) = hit.expected().ok().and_then(|prediction| term.evaluated_in(&hit.case, prediction)) else {
        return Ok(None);
    };
    // A literal may lack a type that the term had, and be refused for that.
    let is_telling = |left: &Hit| left.is_wrong_answer() || left.wrong.observed.is_like(&hit.wrong.observed);
    Ok(runner.hit(&case, hit.expected(), None)?.filter(is_telling))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{FAILS, case, faulty, hit};

    #[test]
    fn the_smallest_wrong_term_that_is_not_known_is_at_fault() {
        let mut runner = faulty(&[(" + ", " - "), (" * ", " % ")]);
        let found = hit(&mut runner, "<<1 + 2, (4 - 1) * 2>>");
        assert_eq!(with_culprit(&mut runner, found.clone()).unwrap().wrong.headline(), "1 + 2 is -1 but should be 3");
        let is_sum = &mut |_: &mut Runner, term: &Hit| Ok(term.case.to_string().contains(" + "));
        assert_eq!(Locator::new(&mut runner, is_sum).locate(found).unwrap().wrong.operator().unwrap(), "times");
    }

    #[test]
    fn no_term_is_at_fault_if_an_option_makes_every_module_fail() {
        let (mut runner, mut case) = (faulty(&[("tlc.terse", FAILS)]), case("{1 + 2}"));
        case.options_mut().insert("tlc.terse".into(), "on".into());
        let found = runner.hit(&case, case.predict().as_ref(), None).unwrap().unwrap();
        assert!(with_culprit(&mut runner, found).unwrap().wrong.culprit.is_none());
    }

    #[test]
    fn hits_are_of_one_variety_if_only_their_values_differ() {
        let mut runner = faulty(&[(" + ", " - "), ("Tail(", FAILS), ("Head(", FAILS)]);
        let [sum, other_sum, tail, head] =
            ["1 + 2", "{3 + 4}", "Tail(<<1>>)", "Head(<<1>>)"].map(|term| hit(&mut runner, term).wrong.variety());
        assert!(sum == other_sum && sum != tail && tail != head, "{sum}, {other_sum}, {tail}, {head}");
    }

    #[test]
    fn a_wrong_term_that_has_no_part_in_the_mistake_is_not_at_fault() {
        let mut runner = faulty(&[(" + ", " - "), (" * ", " % ")]);
        let found = hit(&mut runner, "<<Len(<<1 + 2>>), (4 - 1) * 2>>");
        assert_eq!(with_culprit(&mut runner, found).unwrap().wrong.operator().unwrap(), "times");
    }
}
