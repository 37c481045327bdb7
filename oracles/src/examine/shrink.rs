//! Reduces a case for as long as the checker stays wrong in the same way, and names what is left.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::internal::{Probe, Reduced, Reductions, shape};
use tlafuzz_core::{Case, Need, NoPrediction, Prediction, State, Verdict};

use super::locate::suspects;
use super::{Blame, Examiner, Explanation, Review};
use crate::judge::{Way, assess};
use crate::options::{STOCK, sufficient_length};
use crate::{Build, Disagreement, LENGTH, Outcome, Patience, Report, Search, Symptom, sha256};

/// Of the operators in an id. A hash stands for the rest.
const MAX_WORDS: usize = 4;

/// For shrinking one finding. The smallest case by then is the result.
const SHRINKING: Duration = Duration::from_secs(180);

/// For explaining it, and again for drafting its signature.
const EXPLAINING: Duration = Duration::from_secs(45);

/// A confirmed mistake of one build, on one case.
#[derive(Debug)]
#[non_exhaustive]
pub struct Defect {
    /// The checker.
    pub build: Build,
    /// The case.
    pub case: Case,
    /// What is wrong.
    pub wrong: Box<Disagreement>,
    /// What is at fault, if the case is a shrunk one and that was found.
    pub explanation: Option<Explanation>,
    pub(crate) expected: Result<Prediction, NoPrediction>,
    pub(crate) report: Report,
}

impl Defect {
    /// Of a case as it stands, with the report that shows what is wrong.
    pub fn new(build: &Build, case: Case, wrong: Box<Disagreement>, report: Report) -> Defect {
        Defect { build: build.clone(), expected: case.predict(), case, wrong, explanation: None, report }
    }

    /// From the checker, the symptom and the operators of the case, which should be a shrunk one.
    pub fn id(&self) -> String {
        let mut words = self.case.breach().map_or_else(|| shape(&self.case), |breach| vec![breach.law.to_string()]);
        words.retain(|word| Some(word) != self.wrong.operator().as_ref());
        // Where no term is wrong on its own, the one that an equal term can stand in for leads.
        let leader = self.explanation.as_ref().filter(|own| own.is_sure()).map(|own| &own.operator);
        words.sort_by_key(|word| Some(word) != leader);
        let rest = words.split_off(words.len().min(MAX_WORDS));
        // Where no term is at fault, only the message tells two errors apart.
        let gist = if self.wrong.culprit.is_none() { self.wrong.way.gist() } else { Vec::new() };
        let hashed = [rest.join(" "), gist.join(" ")].concat();
        words.extend((!hashed.is_empty()).then(|| sha256(hashed).replace(char::is_numeric, "")[..6].to_owned()));
        [self.wrong.id(&self.build)].into_iter().chain(words).collect::<Vec<_>>().join("-")
    }

    fn is_like(&self, other: &Defect) -> bool {
        self.wrong.way.is_like(&other.wrong.way) && self.wrong.operator() == other.wrong.operator()
    }

    fn is_deep(&self) -> bool {
        const MAX_SHALLOW: usize = 5;
        self.report.search != Search::Exhaustive
            && !self.expected.as_ref().is_ok_and(|own| sufficient_length(&self.case, own) <= MAX_SHALLOW)
    }

    fn suspects(&self) -> Vec<State> {
        suspects(&self.case, self.expected.as_ref(), &self.wrong, &self.report).into_iter().flatten().collect()
    }

    /// The term at fault on its own, in a case that shows the same symptom.
    pub(super) fn lifted(&self) -> Option<Case> {
        let probe = &self.wrong.culprit.as_ref()?.probe;
        Some(match self.wrong.way.symptom {
            Symptom::MissedViolation => probe.deciding(Verdict::Counterexample, &self.case),
            Symptom::FalseViolation => probe.deciding(Verdict::Pass, &self.case),
            _ => Probe::batch(std::slice::from_ref(probe), &self.case),
        })
    }
}

impl Examiner {
    /// The defect that a case shows, or else its outcome. Of a pair, one that is wrong on its own comes first.
    pub fn defect(&mut self, case: &Case) -> Result<Result<Defect, Outcome>> {
        for one in case.twin().into_iter().flat_map(|twin| [case.alone(), twin]) {
            if let Ok(defect) = self.defect(&one)? {
                return Ok(Ok(defect));
            }
        }
        let plainer = case
            .needs(Need::Properties, None)
            .then(|| self.without_unchecked_properties(case, case.predict().as_ref()));
        self.defect_as_it_stands(plainer.flatten().as_ref().unwrap_or(case))
    }

    pub(super) fn defect_as_it_stands(&mut self, case: &Case) -> Result<Result<Defect, Outcome>> {
        let trial = self.hold(case, case.predict().as_ref())?;
        let Outcome::Disagree(wrong) = trial.outcome else { return Ok(Err(trial.outcome)) };
        Ok(Ok(Defect::new(
            self.checker.build(),
            trial.part.map_or_else(|| case.clone(), |part| *part),
            wrong,
            trial.report,
        )))
    }

    /// The smallest case that it finds in time for the same defect. `keep` is given each improvement, and last the result.
    pub fn shrink(&mut self, original: Defect, keep: &mut dyn FnMut(&Case) -> Result<()>) -> Result<Defect> {
        let patience = self.patience_near(&original)?;
        let smallest = self.with_patience(patience, |examiner| {
            examiner.with_budget(SHRINKING, |examiner| examiner.smallest(original, keep))
        })?;
        Ok(Defect { explanation: self.explain(&smallest)?, ..smallest })
    }

    /// Does work that tries cases near that of a defect, and that is worth only so much time.
    pub(super) fn briefly<T>(&mut self, defect: &Defect, work: impl FnOnce(&mut Examiner) -> Result<T>) -> Result<T> {
        let patience = self.patience_near(defect)?;
        self.with_patience(patience, |examiner| examiner.with_budget(EXPLAINING, work))
    }

    /// Many of the cases near one that stops do so too.
    fn patience_near(&mut self, defect: &Defect) -> Result<Patience> {
        if defect.wrong.shown.is_stop() { self.short_patience() } else { Ok(self.patience) }
    }

    /// The defect as warm runs show it, or else as runs with the checker's own queue and fingerprint set do.
    fn as_shrinkable(&mut self, original: &Defect) -> Result<Option<Defect>> {
        let (mut case, sought) = (original.case.reprinted(), Some(&original.wrong.shown));
        for _ in 0..2 {
            let (expected, report) = (case.predict(), self.run(&case)?);
            if let Some(wrong) = assess(&case, expected.as_ref(), &report).wrong_like(sought) {
                return Ok(match self.review(&case, expected.as_ref(), wrong, &report, Blame::Term)? {
                    Review::Known(_) => None,
                    Review::New(_, Some(rest)) => self.diagnose((*rest, expected), sought, Blame::Term)?,
                    Review::New(wrong, None) => Some(Defect::new(self.checker.build(), case, wrong, report)),
                });
            }
            case.options_mut().insert(STOCK.into(), "on".into());
        }
        Ok(None)
    }

    fn smallest(&mut self, original: Defect, keep: &mut dyn FnMut(&Case) -> Result<()>) -> Result<Defect> {
        keep(&original.case)?;
        if original.case.twin().is_some() {
            return self.shrink_pair(original, keep);
        }
        let Some(first) = self.as_shrinkable(&original)? else { return Ok(original) };
        // The search for a term at fault is slow where there is none, so at first only the result gets one.
        if first.wrong.culprit.is_none()
            && let Some(last) = self.steps_from(&first, Blame::Case, keep)?.pop()
            && let Ok(confirmed) = self.defect(&last.case)?
            && (confirmed.is_like(&first) || self.is_out_of_time())
        {
            return Ok(confirmed);
        }
        let mut steps = self.steps_from(&first, Blame::Term, keep)?;
        if steps.is_empty() && first.case.to_string() == original.case.to_string() {
            return Ok(original);
        }
        steps.insert(0, first);
        // The steps were only tried warm. Go back ever further until a new process agrees.
        let backwards = std::iter::successors(Some(1_usize), |back| Some(back * 2));
        for step in backwards.map_while(|back| steps.get(steps.len().checked_sub(back)?)) {
            if let Ok(confirmed) = self.defect(&step.case)? {
                return keep(&confirmed.case).map(|()| confirmed);
            }
        }
        keep(&original.case).map(|()| original)
    }

    /// Ever smaller cases.
    fn steps_from(
        &mut self,
        first: &Defect,
        blame: Blame,
        keep: &mut dyn FnMut(&Case) -> Result<()>,
    ) -> Result<Vec<Defect>> {
        let (mut steps, mut tried, mut next) = (Vec::new(), HashSet::new(), 0);
        while let Some(smaller) = self.improve(steps.last().unwrap_or(first), blame, &mut next, &mut tried)? {
            keep(&smaller.case)?;
            steps.push(smaller);
        }
        Ok(steps)
    }

    /// Goes once round the edits, from the place of the last success.
    pub(super) fn improve(
        &mut self,
        best: &Defect,
        blame: Blame,
        next: &mut usize,
        tried: &mut HashSet<String>,
    ) -> Result<Option<Defect>> {
        let suspects = best.suspects();
        let reductions = Reductions::new(&best.case, best.expected.as_ref().ok(), &suspects);
        let lifted = best.lifted().and_then(|case| reductions.accept(&case)).map(|reduced| (0, reduced));
        let plainer = best.case.options().keys().map(|key| {
            let mut case = best.case.clone();
            case.options_mut().remove(key);
            (0, (case, best.expected.clone()))
        });
        // Without its bound a large case may take long.
        let plainer = plainer.filter(|(_, (case, _))| case.options().contains_key(LENGTH) || !best.is_deep());
        let start = if *next < reductions.count() { *next } else { 0 };
        let edited = (start..reductions.count()).chain(0..start).filter_map(|at| Some((at, reductions.get(at)?)));
        for (at, reduced) in lifted.into_iter().chain(plainer).chain(edited) {
            // A stop is a finding only on a small case.
            let loses_proof = best.wrong.shown.is_stop() && best.case.is_small() && !reduced.0.is_small();
            if self.is_out_of_time() {
                break;
            } else if loses_proof || !tried.insert(sha256(reduced.0.to_string())) {
                continue;
            }
            if let Some(smaller) =
                self.diagnose(reduced, Some(&best.wrong.shown), blame)?.filter(|new| new.is_like(best))
            {
                *next = at;
                return Ok(Some(smaller));
            }
        }
        Ok(None)
    }

    /// By fast runs alone. A stop counts only if that is what is `sought`.
    pub(super) fn diagnose(
        &mut self,
        (case, expected): Reduced,
        sought: Option<&Way>,
        blame: Blame,
    ) -> Result<Option<Defect>> {
        if self.ignored_in(&case, expected.as_ref()).is_some()
            || self.reason_to_skip(&case, expected.as_ref())?.is_some()
        {
            return Ok(None);
        }
        let report = self.run(&case)?;
        let Some(wrong) = assess(&case, expected.as_ref(), &report).wrong_like(sought) else { return Ok(None) };
        Ok(match self.review(&case, expected.as_ref(), wrong, &report, blame)? {
            Review::Known(_) => None,
            Review::New(wrong, _) => {
                Some(Defect { build: self.checker.build().clone(), case, wrong, explanation: None, expected, report })
            }
        })
    }
}
