//! Decides whether known defects, and no other, are the cause of a disagreement.

mod catalogue;
mod dead_ends;
mod file;
mod signature;
mod simpler;
mod standing;
mod term;
#[cfg(test)]
mod tests;
mod workarounds;

use anyhow::Result;
pub(crate) use catalogue::Catalogue;
pub use catalogue::Presence;
use catalogue::Suspect;
use itertools::Itertools;
pub(crate) use signature::Form;
pub use signature::Signature;
pub use standing::StandingCache;
pub(crate) use standing::is_in_output;
pub(crate) use term::REDUCING;
use tlafuzz_core::transform::checked_parts;
use tlafuzz_oracles::{ENCODING, Ending, Failure, Report, is_mode};
use workarounds::{Account, Search, work_around_all};

use crate::search::locate::{Locator, without_operator};
use crate::search::narrow::{without_costly_options, wrong_values_alone};
use crate::search::{Hit, Runner};

/// How far to look into a hit.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Depth {
    /// Try workarounds and expected errors on the whole case.
    Case,
    /// Also search for the term at fault.
    Term,
    /// Also check the rest of a case that an expected error has cut short.
    Rest,
}

/// What the signatures make of a hit.
pub(crate) enum Match {
    /// The ids of a minimal set of known defects that explains the hit.
    Known(Vec<String>),
    /// The hit, with its term at fault if that was found.
    New(Box<Hit>),
    /// A new hit on a part of the case, or on the case with its known defects worked around.
    Behind(Box<Hit>),
    /// The id of a known defect that may explain the hit, but with whose workaround the checker gives no answer.
    Undecided(String),
}

impl Catalogue {
    pub(crate) fn matches(&mut self, runner: &mut Runner, hit: &Hit, depth: Depth) -> Result<Match> {
        if let Some(plain) = without_costly_options(runner, hit)? {
            return Ok(match self.matches(runner, &plain, depth)? {
                Match::New(new) => Match::Behind(new),
                other => other,
            });
        }
        // A workaround for one wrong value may cure another too, which has a defect of its own in the same operator.
        let (alone, mut ids) = (wrong_values_alone(runner, hit)?, Vec::new());
        for value in &alone.hits {
            match self.matches(runner, value, depth)? {
                Match::Known(more) => ids.extend(more),
                Match::New(new) => return Ok(Match::Behind(new)),
                other => return Ok(other),
            }
        }
        if alone.are_all {
            return Ok(Match::Known(ids.into_iter().unique().collect()));
        }
        let rest = match (Search { runner, catalogue: self }).account_for(hit)? {
            Account::Explained(causes, Some(error)) if depth == Depth::Rest && !has_returned(&causes) => {
                return Ok(self
                    .behind_error(runner, &error)?
                    .map_or_else(|| known(&causes), |new| Match::Behind(new.into())));
            }
            Account::Explained(causes, _) => return self.unless_returned(runner, &causes, hit, depth),
            Account::Undecided(id) => return Ok(Match::Undecided(id)),
            Account::Unexplained(rest) => rest,
        };
        let left = rest.as_deref().unwrap_or(hit).clone();
        let mut left = if depth == Depth::Case { left } else { self.locate(runner, left)? };
        // A defect that is known by its term can match only after the search for the term at fault.
        let by_term = if depth == Depth::Case { None } else { term::match_term(runner, self, &left)? };
        match by_term {
            Some(cause) if !cause.has_returned => return self.unless_more_is_wrong(runner, cause, &left, depth),
            Some(cause) => mark_as_returned(&mut left, &cause),
            None if depth > Depth::Case
                && let Some(causes) = simpler::match_without_option(runner, self, &left)? =>
            {
                return self.unless_returned(runner, &causes, hit, depth);
            }
            None => {}
        }
        Ok(if rest.is_some() { Match::Behind(left.into()) } else { Match::New(left.into()) })
    }

    /// A defect that is known by its term must account for all that is wrong, as far as values can stand for that term.
    fn unless_more_is_wrong(&mut self, runner: &mut Runner, cause: Suspect, hit: &Hit, depth: Depth) -> Result<Match> {
        let left = hit.wrong.culprit.as_ref().map(|culprit| without_operator(runner, hit, &culprit.probe));
        let Some(left) = left.transpose()?.flatten() else { return Ok(known(&[cause])) };
        Ok(match self.matches(runner, &left, depth)? {
            Match::Known(ids) => Match::Known([cause.id].into_iter().chain(ids).unique().collect()),
            Match::New(new) | Match::Behind(new) => Match::Behind(new),
            undecided @ Match::Undecided(_) => undecided,
        })
    }

    fn unless_returned(&mut self, runner: &mut Runner, causes: &[Suspect], hit: &Hit, depth: Depth) -> Result<Match> {
        let Some(returned) = causes.iter().find(|cause| cause.has_returned) else { return Ok(known(causes)) };
        let mut hit = if depth == Depth::Case { hit.clone() } else { self.locate(runner, hit.clone())? };
        mark_as_returned(&mut hit, returned);
        Ok(Match::New(hit.into()))
    }

    /// Adds the term at fault to a hit, skipping terms that are wrong because of a known defect.
    fn locate(&mut self, runner: &mut Runner, hit: Hit) -> Result<Hit> {
        Locator::new(runner, &mut |runner, term| self.explains(runner, term)).locate(hit)
    }

    fn explains(&mut self, runner: &mut Runner, hit: &Hit) -> Result<bool> {
        let plain = without_costly_options(runner, hit)?;
        let account = Search { runner, catalogue: self }.account_for(plain.as_ref().unwrap_or(hit))?;
        Ok(matches!(account, Account::Explained(causes, _) if !has_returned(&causes)))
    }

    /// Looks for a new defect that an expected error hides. Tries the case in the usual mode, then each thing that it
    /// checks on its own, and if all of those fail, each of its terms.
    fn behind_error(&mut self, runner: &mut Runner, error: &Hit) -> Result<Option<Hit>> {
        if error.case.rule_violation().is_some() {
            return Ok(None);
        }
        let mut usual = error.case.clone();
        usual.options_mut().retain(|key, _| !is_mode(key) || key == ENCODING.name());
        let in_usual_mode = (usual.options() != error.case.options()).then(|| usual.clone());
        let mut has_answered = false;
        for part in in_usual_mode.into_iter().chain(usual.without_properties()).chain(checked_parts(&usual)) {
            let expected = part.predict();
            match runner.hit(&part, expected.as_ref(), None)? {
                Some(hit) if let Match::New(new) | Match::Behind(new) = self.matches(runner, &hit, Depth::Term)? => {
                    return Ok(Some(*new));
                }
                hit => has_answered |= hit.is_none(),
            }
        }
        if has_answered {
            return Ok(None);
        }
        let in_usual_mode = Hit { case: usual, ..error.clone() };
        let found =
            Locator::new(runner, &mut |runner, term| self.explains(runner, term)).any_wrong_term(&in_usual_mode)?;
        let Some(term) = found else { return Ok(None) };
        Ok(term::match_term(runner, self, &term)?.is_none_or(|cause| cause.has_returned).then_some(term))
    }

    /// The id of a defect whose workaround makes two differing runs agree. This serves cases with no prediction.
    pub(crate) fn reconciles(
        &mut self,
        runner: &mut Runner,
        hit: &Hit,
        agrees: impl Fn(&Report) -> bool,
    ) -> Result<Option<String>> {
        let mut suspects = self.suspects(runner, hit, Form::is_workaround)?;
        suspects.retain(|suspect| !suspect.has_returned);
        let all = (suspects.len() > 1).then(|| suspects.iter().collect());
        for group in suspects.iter().map(|suspect| vec![suspect]).chain(all) {
            if let Some(case) = work_around_all(&group, &hit.case, hit.expected(), &[]) {
                let is_cured =
                    |report: &Report| !matches!(report.ending, Ending::Failed(Failure::Crash, _)) && agrees(report);
                if is_cured(&runner.run_while(&case, hit.report.tries(1), is_cured)?) {
                    return Ok(Some(group[0].id.clone()));
                }
            }
        }
        Ok(None)
    }
}

fn has_returned(causes: &[Suspect]) -> bool {
    causes.iter().any(|cause| cause.has_returned)
}

fn known(causes: &[Suspect]) -> Match {
    Match::Known(causes.iter().map(|cause| cause.id.clone()).unique().collect())
}

fn mark_as_returned(hit: &mut Hit, cause: &Suspect) {
    let fixed_in = cause.form.fixed_in.as_deref().unwrap_or_default();
    hit.wrong.remark = Some(format!("the defect {} is back, though {fixed_in} fixed it", cause.id));
    hit.wrong.returned = Some(cause.id.clone());
}
