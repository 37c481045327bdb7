//! Looks for a minimal set of known defects that accounts for a hit: errors by their place, and all else by workarounds.

use anyhow::Result;
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Assessment, Ending, Expected, Failure, assess};

use super::catalogue::{Catalogue, Suspect};
use super::narrow::{without_costly_options, wrong_part};
use super::signature::Form;
use crate::search::{Hit, Runner, is_right};

/// Known defects that may lie one behind another in one case.
const MAX_DEPTH: usize = 5;

/// What the known defects come to for one hit.
pub(crate) enum Account {
    /// These explain it. With the last hit, if that is an error that has no workaround, behind which nothing was judged.
    Explained(Vec<Suspect>, Option<Box<Hit>>),
    /// With the case from which known defects were taken out, if that is wrong in another place.
    Unexplained(Option<Box<Hit>>),
}

/// What is left of a disagreement once workarounds are applied.
enum Remains {
    Nothing,
    /// The checker now gets as far as one of its limits, which the case had all along.
    Limit,
    /// It runs out of time, stack or memory.
    Stop,
    Wrong(Box<Hit>),
    /// No workaround applies, or the answer cannot be judged.
    Unknown,
}

/// What must be shown of the case once its known defects are worked around.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Proof {
    /// That an error is gone, which was raised at a known defect's own place.
    ErrorIsGone,
    /// That the checker gets through the case, or as far as a limit or its time allows.
    NoError,
    /// That its answer is right.
    RightAnswer,
}

pub(super) struct Search<'s> {
    pub(super) runner: &'s mut Runner,
    pub(super) catalogue: &'s mut Catalogue,
}

impl Search<'_> {
    pub(super) fn account_for(&mut self, hit: &Hit) -> Result<Account> {
        let plain = without_costly_options(self.runner, hit)?;
        self.behind(plain.as_ref().unwrap_or(hit), &[], Proof::ErrorIsGone)
    }

    /// `used` are the forms that have been worked around already, and `owed` is what their hits ask for.
    fn behind(&mut self, hit: &Hit, used: &[usize], owed: Proof) -> Result<Account> {
        let part = wrong_part(self.runner, hit)?;
        let hit = part.as_ref().unwrap_or(hit);
        let mut suspects = self.catalogue.suspects(self.runner, hit, Form::is_workaround)?;
        suspects.retain(|suspect| used.len() < MAX_DEPTH && !used.contains(&suspect.index));
        let (mut applicable, mut changed) = (Vec::new(), Vec::new());
        for suspect in suspects {
            let proof = proof_for(&suspect, hit, owed);
            match self.try_workarounds(&[&suspect], hit)? {
                None => continue,
                Some(remains) if remains.proves(proof, hit) => return Ok(Account::Explained(vec![suspect], None)),
                Some(Remains::Wrong(left)) if has_moved(hit, &left) => changed.push((suspect.clone(), left, proof)),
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
            }
        }
        if let Some(needed) = self.minimal_set(applicable, hit, owed)? {
            return Ok(Account::Explained(needed, None));
        } else if owed == Proof::ErrorIsGone
            && rest.is_none()
            && let Some(error) = self.expected_error(hit)?
        {
            return Ok(Account::Explained(vec![error], Some(hit.clone().into())));
        }
        Ok(Account::Unexplained(rest))
    }

    /// An error that is known by where it is raised, or by the checker's own words, and not by its term.
    fn expected_error(&mut self, hit: &Hit) -> Result<Option<Suspect>> {
        let suspects = self.catalogue.suspects(self.runner, hit, |form| form.is_error() && !form.is_workaround())?;
        Ok(suspects
            .into_iter()
            .find(|suspect| suspect.trail.tells_error(&suspect.form) && suspect.trail.operator.is_none()))
    }

    /// For defects that mask each other, so that no one workaround changes anything.
    fn minimal_set(&mut self, mut set: Vec<Suspect>, hit: &Hit, owed: Proof) -> Result<Option<Vec<Suspect>>> {
        let proof =
            if owed == Proof::RightAnswer || hit.is_wrong_answer() { Proof::RightAnswer } else { Proof::NoError };
        let mut is_enough = |set: Vec<&Suspect>| -> Result<bool> {
            Ok(set.len() > 1 && self.try_workarounds(&set, hit)?.is_some_and(|remains| remains.proves(proof, hit)))
        };
        if !is_enough(set.iter().collect())? {
            return Ok(None);
        }
        for index in set.iter().map(|suspect| suspect.index).rev().collect::<Vec<_>>() {
            if is_enough(set.iter().filter(|suspect| suspect.index != index).collect())? {
                set.retain(|suspect| suspect.index != index);
            }
        }
        Ok(Some(set))
    }

    /// `None` if none of them changes the case.
    fn try_workarounds(&mut self, group: &[&Suspect], hit: &Hit) -> Result<Option<Remains>> {
        let (case, expected, mut avoided) = (&hit.case, hit.expected(), Vec::new());
        let (rewritten, report) = loop {
            let Some(rewritten) = work_around_all(group, case, expected, &avoided) else { return Ok(None) };
            let report = self.runner.run(&rewritten)?;
            // A rewrite may keep the prediction and yet go past a limit, as one of an assignment in a dead branch does.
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
            Remains::Limit => proof < Proof::RightAnswer,
            Remains::Stop => proof < Proof::RightAnswer && !hit.wrong.cause.is_stop(),
            Remains::Wrong(_) | Remains::Unknown => false,
        }
    }
}
