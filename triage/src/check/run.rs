//! Takes a case to its outcome: a warm run and, if that disagrees, matching of known defects and confirmation.

use std::time::{Duration, Instant};

use anyhow::Result;
use tlafuzz_core::{Case, Need, Prediction};
use tlafuzz_oracles::{Assessment, Build, Disagreement, Ending, Expected, Failure, Patience, Report, assess};

use super::repeats::{Kind, Repeats};
use super::{confirm, limits, stops, variants, written};
use crate::known::Depth;
use crate::review::Reviewer;
use crate::search::{HasRunner, Hit};
use crate::{Outcome, RunResult};

/// The reason in the unverified result that a watcher is given.
pub(crate) const CUT_SHORT: &str = "the run ended while it was being looked into";

const FOR_LARGE_TABLEAU: Patience = Patience::AtMost(Duration::from_secs(1));

/// A callback for each run that looks wrong. It is called before triage, which the process may not live to finish.
pub(crate) type Watcher = Box<dyn FnMut(&Build, &Case, Expected<'_>, &RunResult) -> Result<()>>;

/// What is known of a disagreement that an earlier run stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stored {
    /// How many new processes must be right before it counts as gone, since it may show only now and then.
    pub tries: usize,
    /// Whether the stored run had an answer. If so, a run without an answer does not clear the disagreement.
    pub had_answer: bool,
}

/// The check of one case.
pub(crate) struct Check<'c> {
    pub(crate) reviewer: &'c mut Reviewer,
    pub(crate) watcher: Option<&'c mut Watcher>,
    /// How far to look into a hit.
    pub(crate) depth: Depth,
    /// The findings so far, if a hit that repeats them may be left alone.
    pub(crate) repeats: Option<&'c mut Repeats>,
}

impl Check<'_> {
    /// Runs and judges a case, and then its equivalent variant if it has one.
    pub(crate) fn case(&mut self, case: &Case, expected: Expected<'_>) -> Result<RunResult> {
        if let Some(plainer) = self.without_unchecked_properties(case, expected) {
            let result = self.case(&plainer, plainer.predict().as_ref())?.of_part(&plainer);
            return Ok(result.leaving_out(|| "it was not given the properties, which it does not check".into()));
        }
        let first = self.alone(case, expected)?;
        let is_whole = |prediction: &Prediction| prediction.distinct_states().is_some();
        match case.variant() {
            Some(variant) if first.has_plain_answer() => self.pair(case, &variant, expected, first),
            // A pair's prediction comes from a short search, but only a complete search can validate a workaround.
            Some(_) if matches!(first.outcome, Outcome::Disagree(_)) && !expected.is_ok_and(is_whole) => {
                let alone = case.without_variant();
                self.alone(&alone, alone.predict().as_ref())
            }
            _ => Ok(first),
        }
    }

    /// The case without its properties, if the checker would not check them. Its states can still be judged.
    pub(crate) fn without_unchecked_properties(&self, case: &Case, expected: Expected<'_>) -> Option<Case> {
        let runner = &self.reviewer.runner;
        let is_checked =
            || runner.checker.capabilities().checks_properties && runner.ignored_in(case, expected).is_none();
        (case.needs(Need::Properties, None) && !is_checked()).then(|| case.without_properties())?
    }

    /// Checks the equivalent variant. With a prediction each run is judged alone, which shows more than comparing them.
    fn pair(&mut self, case: &Case, variant: &Case, expected: Expected<'_>, first: RunResult) -> Result<RunResult> {
        let mut second = match expected {
            Ok(_) => self.alone(variant, variant.predict().as_ref())?.of_part(variant),
            Err(_) => self.alone(variant, expected)?,
        };
        if let Some(cause) = expected.err().filter(|_| second.has_plain_answer()) {
            let pair = variants::Pair { case, variant, cause };
            second.outcome = match pair.compare(&first.report, &second.report) {
                Err(()) => second.outcome,
                Ok(None) => Outcome::Conforms(variants::ORIGINAL.into()),
                Ok(Some(wrong)) => match self.either_is_wrong([&case.without_variant(), variant])? {
                    Some(outcome) => outcome,
                    None => pair.settle(self.reviewer, wrong, [&first.report, &second.report])?,
                },
            };
        }
        let counts = first.report.coverage.iter().zip(second.report.coverage.iter().chain(std::iter::repeat(&0)));
        let coverage = counts.map(|(one, other)| *one.max(other)).collect();
        let waited = first.report.waited + second.report.waited;
        let features = [&first.report.features[..], &second.report.features].concat();
        // The pair agrees only if both runs do.
        let mut shown = if matches!(second.outcome, Outcome::Agree) { first } else { second };
        (shown.report.coverage, shown.report.features, shown.report.waited) = (coverage, features, waited);
        Ok(shown)
    }

    /// Judges each case alone, since with its full budget the interpreter may tell which of the two runs is wrong.
    fn either_is_wrong(&mut self, cases: [&Case; 2]) -> Result<Option<Outcome>> {
        for (case, prediction) in cases.into_iter().filter_map(|case| Some((case, case.predict().ok()?))) {
            match self.alone(case, Ok(&prediction))?.outcome {
                Outcome::Agree => {}
                other => return Ok(Some(other)),
            }
        }
        Ok(None)
    }

    fn alone(&mut self, case: &Case, expected: Expected<'_>) -> Result<RunResult> {
        let not_run = |outcome| {
            RunResult::new(outcome, Report::new(Ending::Inconclusive("it was not run".into()), String::new()))
        };
        if let Some(need) = self.reviewer.runner.ignored_in(case, expected) {
            let lack =
                if need == Need::Libraries { "lacks a library of the case".into() } else { format!("ignores {need}") };
            return Ok(not_run(Outcome::Inconclusive(format!("it {lack}, and so was not run"))));
        } else if !self.reviewer.runner.checker.capabilities().can_refuse(case) {
            return Ok(not_run(Outcome::Inconclusive("it checks no types, and so was not run".into())));
        } else if let Some(id) = self.reviewer.hang_in(case, expected)? {
            return Ok(not_run(Outcome::Skipped(id)));
        }
        let before = self.reviewer.runner.waited;
        let (mut result, (coverage, features), started) = if case.is_written() {
            (self.written(case, expected)?, Default::default(), None)
        } else {
            let (report, left_out, started) = (self.first_run(case)?, case.left_out(), Instant::now());
            let steady = report.is_coverage_steady.then(|| (report.coverage.clone(), report.features.clone()));
            let (result, gap) =
                (self.report(case, expected, report)?, || format!("it was not given {}", left_out.join(", ")));
            (
                if left_out.is_empty() { result } else { result.leaving_out(gap) },
                steady.unwrap_or_default(),
                Some(started),
            )
        };
        if let (Outcome::Known(known), Some(started)) = (&mut result.outcome, started) {
            known.time = started.elapsed();
        }
        (result.report.coverage, result.report.features) = (coverage, features);
        result.report.waited = self.reviewer.runner.waited - before;
        Ok(result)
    }

    /// While fuzzing, a fast checker gets little time for a large tableau, since that may take the time of a thousand inputs.
    fn first_run(&mut self, case: &Case) -> Result<Report> {
        let runner = &mut self.reviewer.runner;
        if self.repeats.is_some() && runner.checker.capabilities().slowness <= 1 && case.has_large_formula() {
            let report = runner.with_patience(FOR_LARGE_TABLEAU, |runner| runner.run(case))?;
            if report.ending.is_answer() || report.cost.is_some() {
                return Ok(report);
            }
        }
        runner.run(case)
    }

    /// Decides the outcome from the report of a first run.
    fn report(&mut self, case: &Case, expected: Expected<'_>, report: Report) -> Result<RunResult> {
        let assessment = self.reviewer.assess(case, expected, &report)?;
        let kind = if let Assessment::Wrong(wrong) = &assessment { Kind::of(wrong) } else { None };
        if self.repeats.as_mut().zip(kind.as_ref()).is_some_and(|(repeats, kind)| repeats.skips(kind)) {
            return Ok(RunResult::new(Outcome::Inconclusive("it is wrong as in earlier findings".into()), report));
        }
        if let (Assessment::Wrong(wrong) | Assessment::Stopped(wrong), Some(watcher)) = (&assessment, &mut self.watcher)
        {
            let outcome = Outcome::Unverified(CUT_SHORT.into(), Some(wrong.clone()));
            watcher(self.reviewer.runner.checker.build(), case, expected, &RunResult::new(outcome, report.clone()))?;
        }
        let result = match assessment {
            Assessment::Agree => RunResult::new(Outcome::Agree, report),
            Assessment::Partial(gap) => RunResult::new(Outcome::Partial(gap), report),
            Assessment::Inconclusive(reason) if is_legal_choice(case, expected, &report) => {
                RunResult::new(Outcome::Inconclusive(format!("{reason}. Its answer is one of the legal ones")), report)
            }
            Assessment::Inconclusive(reason) => RunResult::new(Outcome::Inconclusive(reason), report),
            Assessment::Stopped(stop) => self.stop(case, expected, stop, report)?,
            Assessment::Limit(need) => match limits::part_within_limit(&mut self.reviewer.runner, case, need, &report)?
            {
                Some(part) => self.report(&part.case, part.expected.as_ref(), part.report)?.of_part(&part.case),
                None => RunResult::new(Outcome::Limit(need), report),
            },
            Assessment::Wrong(wrong) if case.is_written() => {
                confirm::fresh(self.reviewer, Hit::new(case, expected, wrong, report))?
            }
            Assessment::Wrong(wrong) => {
                confirm::warm(self.reviewer, Hit::new(case, expected, wrong, report), self.depth)?
            }
        };
        if let (Some(repeats), Some(kind), Outcome::Disagree(_)) = (&mut self.repeats, kind, &result.outcome) {
            repeats.count_finding(kind);
        }
        let is_costly = matches!(result.outcome, Outcome::Inconclusive(_)) && !result.report.ending.is_answer();
        let regression = is_costly.then(|| stops::against_baseline(self.reviewer, case, expected, &result.report));
        Ok(regression.transpose()?.flatten().unwrap_or(result))
    }

    /// Decides the outcome of a run that is out of time, stack or memory.
    fn stop(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        stop: Box<Disagreement>,
        report: Report,
    ) -> Result<RunResult> {
        let (started, cost) = (Instant::now(), report.cost.filter(|_| !case.is_small()));
        if let Some((cost, repeats)) = cost.zip(self.repeats.as_ref())
            && !repeats.has_time(stops::BUDGET, self.reviewer.runner.waited)
        {
            let reason = format!("{}, which {cost} may account for", stop.observed);
            return Ok(RunResult::new(Outcome::Inconclusive(reason), report));
        }
        let triaged = stops::triage(self.reviewer, Hit::new(case, expected, stop, report))?;
        if let Some(repeats) = self.repeats.as_mut().filter(|_| cost.is_some()) {
            repeats.on_costly_cases += started.elapsed();
        }
        triaged.or_else(|second| self.report(case, expected, second))
    }

    /// Judges the unmodified checker on a user's files, byte for byte.
    fn written(&mut self, case: &Case, expected: Expected<'_>) -> Result<RunResult> {
        let patience = if case.is_small() { stops::FOR_SMALL_CASE } else { Patience::Usual };
        let whole = self.reviewer.runner.run_fresh(case, patience)?;
        if case.left_out().is_empty() {
            let of_text = written::try_reprint(self.reviewer, case, expected, &whole)?;
            return of_text.map_or_else(|| self.report(case, expected, whole), Ok);
        }
        // Parts that tlafuzz leaves out may change the output or where it ends, so in the whole case only a crash
        // counts.
        let result = self.written(&case.without_left_out(), expected)?;
        // TLC warns that it cannot check a property soundly on reduced states, and its assertions do fail there.
        let is_unsupported = case.is_reduced() && case.left_out().iter().any(|part| part.starts_with("PROPERT"));
        if let (Ending::Failed(Failure::Crash, _), true) = (&whole.ending, result.has_plain_answer() && !is_unsupported)
            && let Assessment::Wrong(wrong) = assess(case, expected, &whole)
        {
            return confirm::fresh(self.reviewer, Hit::new(case, expected, wrong, whole));
        }
        let article = if matches!(whole.ending, Ending::Verdict(_)) { "a " } else { "" };
        let left_out = case.left_out().join(", ");
        Ok(result.leaving_out(|| format!("with {left_out}, which is not judged, it reports {article}{}", whole.ending)))
    }

    /// Rechecks a case on which this checker was wrong, or looked wrong, before. A run with no answer does not clear
    /// it.
    pub(crate) fn stored(&mut self, case: &Case, expected: Expected<'_>, stored: Stored) -> Result<RunResult> {
        let unverified = |report: Report| {
            let doubt = format!("it was wrong about this case before, and now gives {}", report.ending);
            RunResult::new(Outcome::Unverified(doubt, None), report)
        };
        let result = self.case(case, expected)?;
        match result.outcome {
            Outcome::Inconclusive(_) if stored.had_answer && !result.report.ending.is_answer() => {
                return Ok(unverified(result.report));
            }
            Outcome::Agree | Outcome::Partial(_) | Outcome::Flaky(_) => {}
            _ => return Ok(result),
        }
        let plainer = self.without_unchecked_properties(case, expected).map(|plainer| (plainer.predict(), plainer));
        let (case, expected) = plainer.as_ref().map_or((case, expected), |(expected, case)| (case, expected.as_ref()));
        for _ in 0..stored.tries {
            let report = self.reviewer.runner.run_fresh(case, Patience::Usual)?;
            match assess(case, expected, &report) {
                Assessment::Wrong(wrong) => {
                    return confirm::fresh(self.reviewer, Hit::new(case, expected, wrong, report));
                }
                _ if !report.ending.is_answer() => return Ok(unverified(report)),
                _ => {}
            }
        }
        Ok(result)
    }
}

/// Whether an answer that depends on what `CHOOSE` picks is wholly right for one way of picking.
fn is_legal_choice(case: &Case, expected: Expected<'_>, report: &Report) -> bool {
    let agrees =
        |(case, prediction): (Case, Prediction)| matches!(assess(&case, Ok(&prediction), report), Assessment::Agree);
    expected.is_err_and(|cause| cause.is_choice)
        && matches!(report.ending, Ending::Verdict(_))
        && case.legal_answers().any(agrees)
}
