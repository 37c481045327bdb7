//! Cycles through the edits that make a case smaller, for as long as a caller accepts the results.

use std::collections::HashSet;

use anyhow::Result;
use tlafuzz_core::transform::{Reduced, Reductions};
use tlafuzz_oracles::{LENGTH, Search, sha256, sufficient_length};

use super::locate::suspects;
use super::runner::has_passed;
use super::{HasRunner, Hit, Runner};

/// The state of one search for a smaller case.
#[derive(Default)]
pub(crate) struct Reducer {
    /// The edit that last helped, at which the next round starts.
    next: usize,
    /// Hashes of the candidates so far.
    tried: HashSet<String>,
}

impl Reducer {
    /// The first smaller case for which `test` gives a hit. `None` if there is none, or no time is left.
    pub(crate) fn improve<R: HasRunner>(
        &mut self,
        context: &mut R,
        best: &Hit,
        mut test: impl FnMut(&mut R, Reduced) -> Result<Option<Hit>>,
    ) -> Result<Option<Hit>> {
        let suspects: Vec<_> = suspects(best).into_iter().flatten().collect();
        let reductions = Reductions::new(&best.case, best.expected().ok(), &suspects);
        let lifted = best.lifted().and_then(|case| reductions.accept(&case)).map(|reduced| (0, reduced));
        let plainer = best.case.options().keys().map(|key| {
            let mut case = best.case.clone();
            case.options_mut().remove(key);
            (0, (case, best.expected.clone()))
        });
        // Keep the length bound of a deep case, which may take long without it.
        let plainer = plainer.filter(|(_, (case, _))| LENGTH.is_in(case.options()) || !is_deep(best));
        let start = if self.next < reductions.count() { self.next } else { 0 };
        // On a large model, the edits that come to nothing take time too.
        let deadline = context.runner().deadline;
        let in_time = (start..reductions.count()).chain(0..start).take_while(|_| !has_passed(deadline));
        let edited = in_time.filter_map(|at| Some((at, reductions.get(at)?)));
        for (at, reduced) in lifted.into_iter().chain(plainer).chain(edited) {
            // A stop is a finding only on a small case.
            let loses_proof = best.wrong.observed.is_stop() && best.case.is_small() && !reduced.0.is_small();
            if context.runner().is_out_of_time() {
                break;
            } else if loses_proof || !self.tried.insert(sha256(reduced.0.to_string())) {
                continue;
            } else if let Some(smaller) = test(context, reduced)? {
                self.next = at;
                return Ok(Some(smaller));
            }
        }
        Ok(None)
    }

    /// Shrinks a hit with no regard to known defects, until it is small enough or no edit keeps its symptom.
    pub(crate) fn until(runner: &mut Runner, hit: &Hit, is_small_enough: impl Fn(&Hit) -> bool) -> Result<Hit> {
        let (mut reducer, mut best, sought) = (Reducer::default(), hit.clone(), &hit.wrong.observed);
        let test = |runner: &mut Runner, (case, expected): Reduced| {
            let may_run = runner.ignored_in(&case, expected.as_ref()).is_none();
            let found = may_run.then(|| runner.hit(&case, expected.as_ref(), Some(sought))).transpose()?;
            Ok(found.flatten().filter(|smaller| smaller.wrong.observed.is_like(sought)))
        };
        while !is_small_enough(&best)
            && let Some(smaller) = reducer.improve(runner, &best, test)?
        {
            best = smaller;
        }
        Ok(best)
    }
}

/// Whether a bounded search of the case needs many steps.
fn is_deep(hit: &Hit) -> bool {
    const MAX_SHALLOW: usize = 5;
    hit.report.search != Search::Exhaustive
        && !hit.expected().is_ok_and(|prediction| sufficient_length(&hit.case, prediction) <= MAX_SHALLOW)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{faulty, hit};

    #[test]
    fn what_the_mistake_does_not_need_is_shrunk_away() {
        let mut runner = faulty(&[("Tail(", "Head(")]);
        let found = hit(&mut runner, "<<Len(<<1, 2>>), Tail(<<<<3>>, <<4>>>>), 5 + 6>>");
        let text = Reducer::until(&mut runner, &found, |_| false).unwrap().case.to_string();
        assert!(text.contains("Tail(") && !text.contains("Len(") && !text.contains('+'), "{text}");
        assert_eq!(Reducer::until(&mut runner, &found, |_| true).unwrap().case.size(), found.case.size());
    }
}
