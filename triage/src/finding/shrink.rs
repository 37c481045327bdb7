//! Reduces a case for as long as the checker stays wrong in the same way, and no known defect is the reason.

use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::Case;
use tlafuzz_oracles::STOCK;

use crate::Outcome;
use crate::baseline::Comparison;
use crate::check::Check;
use crate::known::{Depth, Match};
use crate::review::Reviewer;
use crate::search::{HasRunner, Hit, Reducer, Runner};

/// The time for shrinking one finding. The smallest case by then is the result.
const BUDGET: Duration = Duration::from_secs(180);

/// A callback that is given each smaller case.
type Keep<'k> = &'k mut dyn FnMut(&Case) -> Result<()>;

pub(crate) struct Shrinker<'s> {
    reviewer: &'s mut Reviewer,
    /// Whether the baseline must be right about each smaller case, so that the finding stays a regression.
    keeps_regression: bool,
}

impl HasRunner for Shrinker<'_> {
    fn runner(&mut self) -> &mut Runner {
        &mut self.reviewer.runner
    }
}

impl<'s> Shrinker<'s> {
    pub(crate) fn new(reviewer: &'s mut Reviewer) -> Shrinker<'s> {
        Shrinker { reviewer, keeps_regression: false }
    }

    /// The hit that a new process confirms, or else the outcome. For a pair, each variant is first tried alone.
    pub(crate) fn confirmed(&mut self, case: &Case) -> Result<Result<Hit, Outcome>> {
        for one in case.variant().into_iter().flat_map(|variant| [case.without_variant(), variant]) {
            if let Ok(hit) = self.confirmed(&one)? {
                return Ok(Ok(hit));
            }
        }
        self.confirmed_as_it_stands(case)
    }

    fn confirmed_as_it_stands(&mut self, case: &Case) -> Result<Result<Hit, Outcome>> {
        let result = Check { reviewer: self.reviewer, watcher: None, depth: Depth::Rest, repeats: None }
            .case(case, case.predict().as_ref())?;
        let Outcome::Disagree(wrong) = result.outcome else { return Ok(Err(result.outcome)) };
        let case = result.part.map_or_else(|| case.clone(), |part| *part);
        Ok(Ok(Hit { expected: case.predict(), case, wrong, report: result.report }))
    }

    pub(crate) fn shrink(&mut self, original: Hit, keep: Keep<'_>) -> Result<Hit> {
        keep(&original.case)?;
        let comparison = self.reviewer.baseline.as_mut().map(|baseline| baseline.compare(&original)).transpose()?;
        self.keeps_regression = comparison == Some(Comparison::Right);
        self.near(&original.clone(), BUDGET, |shrinker| match original.case.variant() {
            Some(_) => shrinker.closest_pair(original, keep),
            None => shrinker.smallest(original, keep),
        })
    }

    /// Repeats a hit warm, if need be with the checker's stock queue and fingerprint set. `None` if it is gone or
    /// known.
    fn as_shrinkable(&mut self, original: &Hit) -> Result<Option<Hit>> {
        let mut case = original.case.reprinted();
        for _ in 0..2 {
            if let Some(hit) = self.reviewer.repeat(&case, case.predict().as_ref(), original)? {
                return Ok(match self.reviewer.review(&hit, Depth::Term)? {
                    Match::Known(_) | Match::Undecided(_) => None,
                    Match::New(new) | Match::Behind(new) => Some(*new),
                });
            }
            STOCK.set(case.options_mut(), tlafuzz_core::Switch::On);
        }
        Ok(None)
    }

    fn smallest(&mut self, original: Hit, keep: Keep<'_>) -> Result<Hit> {
        let Some(first) = self.as_shrinkable(&original)? else { return Ok(original) };
        let mut other = None;
        // The search for a term at fault is slow where there is none, so at first only the result gets one.
        if first.wrong.culprit.is_none()
            && let Some(last) = self.steps_from(&first, Depth::Case, keep)?.pop()
            && let Ok(confirmed) = self.confirmed(&last.case)?
        {
            if confirmed.is_like(&first)
                || (first.wrong.returned.is_some() && first.wrong.returned == confirmed.wrong.returned)
            {
                return Ok(confirmed);
            }
            other = Some(confirmed);
        }
        let mut steps = self.steps_from(&first, Depth::Term, keep)?;
        // That small case may have another defect, but is worth more than one that there was no time to shrink.
        if let Some(small) = other.filter(|_| self.runner().is_out_of_time()) {
            return keep(&small.case).map(|()| small);
        }
        if steps.is_empty() && first.case.to_string() == original.case.to_string() {
            return Ok(original);
        }
        steps.insert(0, first);
        // The steps were only tried warm. Go back ever further until a new process agrees.
        let backwards = std::iter::successors(Some(1_usize), |back| Some(back * 2));
        for step in backwards.map_while(|back| steps.get(steps.len().checked_sub(back)?)) {
            if let Ok(confirmed) = self.confirmed(&step.case)? {
                return keep(&confirmed.case).map(|()| confirmed);
            }
        }
        keep(&original.case).map(|()| original)
    }

    /// Shrinks with warm runs, and returns each accepted step, the smallest last.
    fn steps_from(&mut self, first: &Hit, depth: Depth, keep: Keep<'_>) -> Result<Vec<Hit>> {
        let (mut steps, mut reducer) = (Vec::new(), Reducer::default());
        loop {
            let best = steps.last().unwrap_or(first);
            let test = |shrinker: &mut Shrinker<'_>, reduced| {
                let found = shrinker.reviewer.new_hit(reduced, &best.wrong.observed, depth)?;
                match (found.filter(|smaller| smaller.is_like(best)), &mut shrinker.reviewer.baseline) {
                    (Some(smaller), Some(baseline)) if shrinker.keeps_regression => {
                        Ok((baseline.compare(&smaller)? == Comparison::Right).then_some(smaller))
                    }
                    (smaller, _) => Ok(smaller),
                }
            };
            let Some(smaller) = reducer.improve(self, best, test)? else { return Ok(steps) };
            keep(&smaller.case)?;
            steps.push(smaller);
        }
    }

    /// Shrinks a pair by undoing its variant's rewrites, for as long as the two runs differ.
    fn closest_pair(&mut self, mut best: Hit, keep: Keep<'_>) -> Result<Hit> {
        let mut place = 0;
        while let Some(closer) =
            best.case.closer_pairs().into_iter().nth(place).filter(|_| !self.runner().is_out_of_time())
        {
            match self.confirmed_as_it_stands(&closer)? {
                Ok(hit) if hit.wrong.symptom() == best.wrong.symptom() => best = keep(&hit.case).map(|()| hit)?,
                _ => place += 1,
            }
        }
        Ok(best)
    }
}
