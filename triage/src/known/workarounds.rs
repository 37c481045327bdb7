//! Finds a minimal set of known defects that explains a hit: errors by their place, and all else by workarounds.

use anyhow::Result;
use tlafuzz_core::transform::Rule;
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Assessment, Ending, Expected, Failure, Patience, Report, Stop, Symptom, assess};

use super::catalogue::{Catalogue, Suspect};
use super::signature::Form;
use crate::search::narrow::wrong_part;
use crate::search::{HasRunner, Hit, Runner, is_right};

/// The most known defects that are worked around one after another in a case.
const MAX_DEPTH: usize = 5;

/// Whether known defects explain a hit.
pub(crate) enum Account {
    /// These defects explain it. The last hit is included if it is an error with no workaround, which may hide more.
    Explained(Vec<Suspect>, Option<Box<Hit>>),
    /// They do not. If the case is wrong in another way once known defects are worked around, this is that hit.
    Unexplained(Option<Box<Hit>>),
    /// The workaround of this defect might, but the checker gives no answer with it.
    Undecided(String),
}

/// What is left of a disagreement once workarounds are applied.
enum Remains {
    Nothing,
    /// The checker now gets as far as one of its limits, which the case had all along.
    Limit,
    /// The checker now gets through the case, but its answer cannot be judged.
    Unjudged,
    /// The checker runs out of time, stack or memory.
    Stop,
    Wrong(Box<Hit>),
    /// The checker fails in a way that may be right.
    Unknown,
}

/// What must be shown of the case once its known defects are worked around.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Proof {
    /// The error that was raised at a known defect's place is gone.
    ErrorIsGone,
    /// The checker gets through the case, or as far as a limit allows.
    NoError,
    /// The checker's answer is right.
    RightAnswer,
}

pub(super) struct Search<'s> {
    pub(super) runner: &'s mut Runner,
    pub(super) catalogue: &'s mut Catalogue,
}

impl Search<'_> {
    pub(super) fn account_for(&mut self, hit: &Hit) -> Result<Account> {
        self.behind(hit, &[], Proof::ErrorIsGone)
    }

    /// Explains a hit recursively. `used` are the forms worked around so far, and `owed` is the proof that they need.
    fn behind(&mut self, hit: &Hit, used: &[usize], owed: Proof) -> Result<Account> {
        let part = wrong_part(self.runner, hit)?;
        let hit = part.as_ref().unwrap_or(hit);
        let mut suspects = self.catalogue.suspects(self.runner, hit, Form::is_workaround)?;
        suspects.retain(|suspect| used.len() < MAX_DEPTH && !used.contains(&suspect.index));
        // An error that is known as it stands needs no wrong value to explain it. Ruling one out would take a run for
        // each workaround, and any of those may lead to another error.
        let known_error = self.expected_error(hit)?;
        let error = known_error.clone().filter(|_| owed == Proof::ErrorIsGone);
        suspects.retain(|suspect| error.is_none() || suspect.form.is_error() || suspect.has_returned);
        let (mut applicable, mut changed, mut stalled) = (Vec::new(), Vec::new(), None);
        for suspect in suspects {
            let proof = proof_for(&suspect, hit, owed);
            match self.try_workarounds(&[&suspect], hit)? {
                None => continue,
                Some(remains) if remains.proves(proof, hit) => return Ok(Account::Explained(vec![suspect], None)),
                Some(Remains::Wrong(left)) if has_moved(hit, &left) => changed.push((suspect.clone(), left, proof)),
                Some(Remains::Stop) if !hit.wrong.cause.is_stop() && !suspect.has_returned => {
                    stalled = Some(suspect.id.clone());
                }
                Some(_) => {}
            }
            applicable.push(suspect);
        }
        let mut rest = None;
        // Another order would only multiply the runs: the other workarounds are all tried on what is left.
        if let Some((suspect, left, proof)) = changed.into_iter().next() {
            match self.behind(&left, &[used, &[suspect.index]].concat(), proof)? {
                Account::Explained(others, unjudged) => {
                    return Ok(Account::Explained([vec![suspect], others].concat(), unjudged));
                }
                Account::Unexplained(further) => rest = further.or(Some(left)),
                Account::Undecided(_) => stalled = Some(suspect.id),
            }
        }
        match self.together(applicable, hit, owed)? {
            Account::Undecided(id) => stalled = stalled.or(Some(id)),
            Account::Unexplained(_) => {}
            explained => return Ok(explained),
        }
        if let Some(error) = error.filter(|_| rest.is_none()) {
            return Ok(Account::Explained(vec![error], Some(hit.clone().into())));
        }
        if rest.is_none()
            && let Some(exposed) = self.with_libraries_exposed(hit)?
            && let explained @ Account::Explained(..) = self.behind(&exposed, used, owed)?
        {
            return Ok(explained);
        }
        // A known error has cut short the run that was to show an earlier workaround right.
        let cut_short = known_error.filter(|error| !error.has_returned).map(|error| error.id);
        Ok(match (cut_short.or(stalled), rest) {
            (Some(id), None) => Account::Undecided(id),
            (_, rest) => Account::Unexplained(rest),
        })
    }

    /// The hit on copies of those definitions of libraries in which a known defect may lie. `None` unless the checker
    /// is just as wrong with them, since it may override a definition and never evaluate it.
    fn with_libraries_exposed(&mut self, hit: &Hit) -> Result<Option<Hit>> {
        let Some(case) = hit.case.with_libraries_copied() else { return Ok(None) };
        let suspects = self.catalogue.suspects(self.runner, &Hit { case, ..hit.clone() }, |_| true)?;
        let rules: Vec<&Rule> = suspects.iter().flat_map(|suspect| &suspect.form.rules).collect();
        let Some(exposed) = Rule::exposed_in(&rules, &hit.case) else { return Ok(None) };
        Ok(self.runner.hit(&exposed, hit.expected(), Some(&hit.wrong.observed))?.filter(|same| !has_moved(hit, same)))
    }

    /// Matches an error by where it is raised or by the checker's message, and not by its term.
    fn expected_error(&mut self, hit: &Hit) -> Result<Option<Suspect>> {
        let suspects = self.catalogue.suspects(self.runner, hit, |form| form.is_error() && !form.is_workaround())?;
        Ok(suspects
            .into_iter()
            .find(|suspect| suspect.trail.tells_error(&suspect.form) && suspect.trail.operator.is_none()))
    }

    /// Finds a minimal set of workarounds that help only together, because their defects mask each other.
    fn together(&mut self, mut set: Vec<Suspect>, hit: &Hit, owed: Proof) -> Result<Account> {
        let proof =
            if owed == Proof::RightAnswer || hit.is_wrong_answer() { Proof::RightAnswer } else { Proof::NoError };
        let mut remains = |set: Vec<&Suspect>| if set.len() > 1 { self.try_workarounds(&set, hit) } else { Ok(None) };
        match remains(set.iter().collect())? {
            Some(all) if all.proves(proof, hit) => {}
            Some(Remains::Stop) if !hit.wrong.cause.is_stop() && set.iter().all(|suspect| !suspect.has_returned) => {
                return Ok(Account::Undecided(set.remove(0).id));
            }
            _ => return Ok(Account::Unexplained(None)),
        }
        for index in set.iter().map(|suspect| suspect.index).rev().collect::<Vec<_>>() {
            let others = set.iter().filter(|suspect| suspect.index != index).collect();
            if remains(others)?.is_some_and(|remains| remains.proves(proof, hit)) {
                set.retain(|suspect| suspect.index != index);
            }
        }
        Ok(Account::Explained(set, None))
    }

    /// Runs the case with a group of workarounds applied. `None` if none of them changes the case.
    fn try_workarounds(&mut self, group: &[&Suspect], hit: &Hit) -> Result<Option<Remains>> {
        let (case, expected, mut avoided) = (&hit.case, hit.expected(), Vec::new());
        let (rewritten, report) = loop {
            let Some(rewritten) = work_around_all(group, case, expected, &avoided) else { return Ok(None) };
            // Any one run may miss a race, with or without a workaround.
            let passes = |report: &Report| is_right(&assess(&rewritten, expected, report), expected, report);
            let mut report = self.runner.run_while(&rewritten, hit.report.tries(1), passes)?;
            // A hang is searched with a short timeout. Where it would be a finding, its workaround gets the whole one.
            let is_of_hang = group.iter().any(|suspect| suspect.form.symptom == Some(Symptom::Hang));
            if is_of_hang && report.ending == Ending::Stopped(Stop::Timeout) && case.is_small() {
                report = self.runner.with_patience(Patience::Usual, |runner| runner.run(&rewritten))?;
            }
            // A rewrite may keep the prediction and yet exceed a limit, as when it hits an assignment in a dead branch.
            let is_new = |need| !avoided.contains(&need) && rewritten.needs(need, None) && !case.needs(need, None);
            match report.ending {
                Ending::Failed(Failure::Limit(need), _) if is_new(need) => avoided.push(need),
                _ => break (rewritten, report),
            }
        };
        Ok(Some(match assess(&rewritten, expected, &report) {
            Assessment::Wrong(left) => Remains::Wrong(Hit::new(&rewritten, expected, left, report).into()),
            right if is_right(&right, expected, &report) => Remains::Nothing,
            _ => match report.ending {
                Ending::Failed(Failure::Limit(need), _) if case.needs(need, expected.ok()) => Remains::Limit,
                Ending::Stopped(_) | Ending::Inconclusive(_) => Remains::Stop,
                Ending::Verdict(_) => Remains::Unjudged,
                _ => Remains::Unknown,
            },
        }))
    }
}

pub(super) fn work_around_all(
    group: &[&Suspect],
    case: &Case,
    expected: Expected<'_>,
    avoided: &[Need],
) -> Option<Case> {
    group
        .iter()
        .fold(None, |done, suspect| suspect.form.work_around(done.as_ref().unwrap_or(case), expected, avoided).or(done))
}

fn proof_for(suspect: &Suspect, hit: &Hit, owed: Proof) -> Proof {
    let needed = match () {
        () if hit.is_wrong_answer() => Proof::RightAnswer,
        () if suspect.trail.tells_error(&suspect.form) => Proof::ErrorIsGone,
        () => Proof::NoError,
    };
    if needed > owed { needed } else { owed }
}

/// Whether a workaround has changed what is wrong. An error's message has lines and names that any rewrite changes.
fn has_moved(before: &Hit, after: &Hit) -> bool {
    match before.is_wrong_answer() {
        true => !before.says_the_same(after),
        false => !before.wrong.cause.is_like(&after.wrong.cause) || before.error_site() != after.error_site(),
    }
}

impl Remains {
    fn proves(&self, proof: Proof, hit: &Hit) -> bool {
        match self {
            Remains::Nothing => true,
            Remains::Limit | Remains::Unjudged => proof < Proof::RightAnswer,
            Remains::Stop => proof == Proof::ErrorIsGone && !hit.wrong.cause.is_stop(),
            Remains::Wrong(_) | Remains::Unknown => false,
        }
    }
}
