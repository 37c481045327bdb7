//! The signatures for one build, and which of their defects the build has.

use anyhow::Result;
use itertools::Itertools;
use tlafuzz_core::Case;
use tlafuzz_oracles::{Build, Ending, Expected};

use super::dead_ends::{DeadEnds, Kind};
use super::signature::{Form, Signature};
use super::standing::{Standing, StandingCache, Trail};
use crate::search::{Hit, Runner};
use crate::{Outcome, RunResult};

/// A reproducer that always times out is given up after this many tries in one process.
const MAX_TRIES: usize = 3;

/// Whether a build has a known defect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// The build does not have the defect.
    Absent,
    /// The build has the defect, and the signature is active.
    Present,
    /// The build has the defect, though it is newer than the fix. The signature is inactive, so its hits are findings.
    Returned,
}

/// One form of one signature.
struct Entry {
    id: String,
    /// The key of the form's standing in the cache.
    key: String,
    form: Form,
    is_fixed: bool,
    standing: Option<Standing>,
    tries: usize,
}

/// A form that the build has, and whose symptom, pattern and place fit some hit.
#[derive(Clone)]
pub(crate) struct Suspect {
    /// The form's index in the catalogue.
    pub(crate) index: usize,
    pub(crate) id: String,
    pub(crate) form: Form,
    pub(crate) trail: Trail,
    pub(crate) has_returned: bool,
}

#[derive(Default)]
pub(crate) struct Catalogue {
    entries: Vec<Entry>,
    dead_ends: DeadEnds,
    pub(crate) cache: Option<StandingCache>,
}

fn is_of(kind: Kind, entries: &[Entry], case: &Case, expected: Expected<'_>) -> bool {
    match kind {
        Kind::Form(index) => entries[index].form.occurs_in(case, expected),
        Kind::Limit(need) => case.needs(need, expected.ok()),
    }
}

impl Catalogue {
    /// Adds the forms of a signature, unless it is for another checker.
    pub(crate) fn learn(&mut self, signature: &Signature, build: &Build) {
        let text = signature.is_for(build).then(|| signature.to_string());
        for (text, (number, form)) in
            text.iter().flat_map(|text| std::iter::repeat(text).zip(signature.forms.iter().enumerate()))
        {
            let (id, key, is_fixed) = (signature.id.clone(), format!("{number} {text}"), form.is_fixed_in(build));
            self.entries.push(Entry { id, key, form: form.clone(), is_fixed, standing: None, tries: 0 });
        }
    }

    /// The id of each signature, in order.
    pub(crate) fn ids(&self) -> Vec<String> {
        let mut ids: Vec<String> = self.entries.iter().map(|entry| entry.id.clone()).collect();
        ids.dedup();
        ids
    }

    pub(crate) fn presence(&mut self, runner: &mut Runner, id: &str) -> Result<Presence> {
        let forms = self.present(runner, |entry| entry.id == id)?;
        let presence = |form: &Suspect| if form.has_returned { Presence::Returned } else { Presence::Present };
        Ok(forms.iter().map(presence).max().unwrap_or(Presence::Absent))
    }

    pub(crate) fn has_workaround(&self, id: &str) -> bool {
        self.entries.iter().any(|entry| entry.id == id && entry.form.is_workaround())
    }

    /// The number of forms, and so of reproducers.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// If the checker fails a form's reproducer: the id, the reproducer, and whether the signature allows that failure.
    /// Unless `all`, only the reproducer of a defect that the build should no longer have is run. The same goes for a slow
    /// one, which would take much of a short run.
    pub(crate) fn failing_reproducer(
        &mut self,
        runner: &mut Runner,
        index: usize,
        all: bool,
    ) -> Result<Option<(String, Case, bool)>> {
        let entry = &self.entries[index];
        if (!all || entry.form.is_slow()) && !entry.is_fixed {
            return Ok(None);
        }
        let (standing, entry) = (self.standing(runner, index)?, &self.entries[index]);
        let is_allowed = !entry.is_fixed && matches!(standing, Standing::Present(_));
        Ok((!matches!(standing, Standing::Right))
            .then(|| (entry.id.clone(), entry.form.reproducer.clone(), is_allowed)))
    }

    /// The id of a known hang that the case would meet.
    pub(crate) fn hang_in(
        &mut self,
        runner: &mut Runner,
        case: &Case,
        expected: Expected<'_>,
    ) -> Result<Option<String>> {
        let would_hang =
            |entry: &Entry| entry.form.symptom.is_none() && !entry.is_fixed && entry.form.occurs_in(case, expected);
        Ok(self.present(runner, would_hang)?.into_iter().next().map(|suspect| suspect.id))
    }

    /// Counts a run for [`Catalogue::holds_back`].
    pub(crate) fn count_run(&mut self, case: &Case, expected: Expected<'_>, result: &RunResult) {
        let ids = result.outcome.known_ids();
        let is_cause = |entry: &Entry| {
            ids.contains(&entry.id) && entry.form.is_error() && matches!(entry.standing, Some(Standing::Present(_)))
        };
        let causes = match (&result.outcome, &result.report.ending) {
            // A case that is rightly refused has no answer to compare anyway.
            _ if case.rule_violation().is_some() => return,
            (Outcome::Limit(need), _) => vec![Kind::Limit(*need)],
            (_, Ending::Failed(..)) => self.entries.iter().positions(is_cause).map(Kind::Form).collect(),
            _ => Vec::new(),
        };
        self.dead_ends.count(&causes, |kind| is_of(kind, &self.entries, case, expected));
    }

    /// The known defect or the capability at which most cases like this one have ended, unless it is to run anyway.
    pub(crate) fn holds_back(&mut self, case: &Case, expected: Expected<'_>) -> Option<String> {
        let is_valid = case.rule_violation().is_none();
        Some(match self.dead_ends.holds_back(|kind| is_valid && is_of(kind, &self.entries, case, expected))? {
            Kind::Form(index) => self.entries[index].id.clone(),
            Kind::Limit(need) => need.to_string(),
        })
    }

    /// The chosen forms that may have caused a hit. Defects that are back after a fix come first, so that no other form
    /// takes their hits. Then errors come before wrong answers, and specific patterns before `anything`.
    pub(crate) fn suspects(
        &mut self,
        runner: &mut Runner,
        hit: &Hit,
        is_chosen: impl Fn(&Form) -> bool,
    ) -> Result<Vec<Suspect>> {
        let may_explain = |form: &Form| form.may_cause(&hit.wrong) || form.may_spoil(&hit.case);
        let fits = |form: &Form| is_chosen(form) && may_explain(form) && form.occurs_in(&hit.case, hit.expected());
        let mut suspects = self.present(runner, |entry| fits(&entry.form))?;
        suspects.retain(|suspect| suspect.trail.is_followed_by(&suspect.form, hit));
        suspects.sort_by_key(|Suspect { has_returned, form, .. }| {
            (!has_returned, !form.is_error(), form.matches_anything())
        });
        Ok(suspects)
    }

    fn present(&mut self, runner: &mut Runner, is_chosen: impl Fn(&Entry) -> bool) -> Result<Vec<Suspect>> {
        let mut present = Vec::new();
        for index in (0..self.entries.len()).filter(|index| is_chosen(&self.entries[*index])).collect::<Vec<_>>() {
            let (standing, entry) = (self.standing(runner, index)?, &self.entries[index]);
            let trail = match standing {
                Standing::Present(trail) => trail,
                Standing::Unsettled if !entry.is_fixed => Trail::unsettled(&entry.form),
                _ => continue,
            };
            present.push(Suspect {
                index,
                id: entry.id.clone(),
                form: entry.form.clone(),
                trail,
                has_returned: entry.is_fixed,
            });
        }
        Ok(present)
    }

    fn standing(&mut self, runner: &mut Runner, index: usize) -> Result<Standing> {
        let entry = &mut self.entries[index];
        match entry.standing.clone().or_else(|| self.cache.as_ref()?.load(&entry.key)) {
            Some(Standing::Unsettled) if entry.tries < MAX_TRIES => {}
            Some(standing) => return Ok(entry.standing.insert(standing).clone()),
            None => {}
        }
        let standing = Standing::of(&entry.form, runner)?;
        entry.tries += 1;
        if let Some(cache) = self.cache.as_ref().filter(|_| !matches!(standing, Standing::Unsettled)) {
            cache.store(&entry.key, &standing);
        }
        Ok(entry.standing.insert(standing).clone())
    }
}
