//! Decides what is stored of a judged input.

use anyhow::{Result, bail};
use tlafuzz_core::Case;
use tlafuzz_oracles::{Build, Ending, Failure};
use tlafuzz_triage::{Defect, Hit, Outcome, RunResult};

use super::{Finding, Session, Source};
use crate::config::Keep;
use crate::health::ensure_answers;
use crate::store::unverified::settle;
use crate::{Entry, Input};

/// Whether a person may want to look at it. A refusal that is the checker's right, or an answer to an open question, is not.
fn is_notable(trial: &RunResult) -> bool {
    match trial.outcome {
        Outcome::Agree
        | Outcome::Partial(_)
        | Outcome::Limit(_)
        | Outcome::Conforms(_)
        | Outcome::DiffersLegally(_) => false,
        Outcome::Inconclusive(_) => {
            !trial.report.ending.is_answer() || matches!(trial.report.ending, Ending::Failed(Failure::Crash, _))
        }
        _ => true,
    }
}

impl Session {
    /// From now on a run that looks wrong is stored as unverified for as long as it is being looked into.
    pub(super) fn keep_pending(&mut self) {
        for triager in &mut self.triagers {
            let (campaign, pending, made) = (self.campaign, self.pending.clone(), Source::Named.made(self.technique));
            triager.watch(Box::new(move |build, case, expected, trial| {
                let entry =
                    Entry::new(case.to_string().as_bytes(), (case, expected), made.clone(), &[(build, trial)], false);
                campaign.note_unverified(&entry).map(|file| pending.borrow_mut().extend(file))
            }));
        }
    }

    /// Stores what is worth it, and returns the first finding, or the first that is a regression.
    pub(super) fn keep(
        &mut self,
        bytes: &[u8],
        input: &Input,
        source: &Source,
        trials: &[Option<RunResult>],
        adds_coverage: bool,
    ) -> Result<Option<Finding>> {
        let builds: Vec<Build> = self.checkers().map(|own| own.build().clone()).collect();
        let held: Vec<_> = builds.iter().zip(trials).filter_map(|(build, own)| Some((build, own.as_ref()?))).collect();
        let made = source.made(self.technique);
        let is_worth_a_look = |index: &usize| {
            trials[*index].as_ref().is_some_and(|own| is_notable(own) || self.seats[*index].is_useless())
        };
        let notable: Vec<usize> = (0..trials.len()).filter(is_worth_a_look).collect();
        if notable.is_empty() {
            // Whatever is in the corpus added coverage when it was put there.
            let adds_coverage = adds_coverage || (*source == Source::Corpus && self.setup.is_some());
            let is_kept = match self.campaign.config.keep {
                _ if held.is_empty() || matches!(source, Source::Stored(_) | Source::Reproducer(_) | Source::Named) => {
                    false
                }
                Keep::Findings => false,
                Keep::Coverage => adds_coverage,
                Keep::All => true,
            };
            if is_kept {
                let mut entry = Entry::new(bytes, input.parts(), made.clone(), &held, false);
                if let Some(setup) = self.setup.as_ref().filter(|_| adds_coverage) {
                    entry.set_coverage(setup, self.coverage())?;
                }
                self.campaign.keep_agreeing(entry, adds_coverage)?;
            }
        }
        if source.is_replayed() {
            let first_line =
                |(build, trial): &(&Build, &RunResult)| format!("{build} {}", trial.outcome).lines().take(1).collect();
            self.last_accounts = held.iter().map(first_line).collect::<Vec<String>>().join("; ");
        }
        self.pending.take().iter().try_for_each(|file| settle(file))?;
        self.last_unverified.clear();
        let mut findings = Vec::new();
        for (index, trial) in notable.into_iter().filter_map(|index| Some((index, trials[index].as_ref()?))) {
            let entry = match &trial.part {
                Some(part) => {
                    let (text, expected) = (part.to_string(), part.predict());
                    Entry::new(
                        text.as_bytes(),
                        (part, expected.as_ref()),
                        made.clone(),
                        &[(&builds[index], trial)],
                        true,
                    )
                }
                None => Entry::new(bytes, input.parts(), made.clone(), &held, true),
            };
            findings.extend(self.keep_notable(
                index,
                trial.part.as_deref().unwrap_or(&input.case),
                source,
                &entry,
                trial,
            )?);
        }
        Ok(findings.into_iter().min_by_key(Finding::is_already_there))
    }

    fn keep_notable(
        &mut self,
        index: usize,
        case: &Case,
        source: &Source,
        entry: &Entry,
        trial: &RunResult,
    ) -> Result<Option<Finding>> {
        let (triager, seat) = (&mut self.triagers[index], &mut self.seats[index]);
        let build = triager.checker().build().clone();
        let entry = self.campaign.keep(entry, &build, trial)?;
        if seat.is_useless() {
            let folder = entry.parent().unwrap_or(&entry).display();
            bail!("{build} gives nearly no answer that can be compared: see {folder}");
        } else if let Outcome::Unverified(..) = trial.outcome {
            self.last_unverified.push(entry.clone());
        }
        let Outcome::Disagree(wrong) = &trial.outcome else { return Ok(None) };
        if matches!(trial.report.ending, Ending::Failed(..)) {
            ensure_answers(triager.checker_mut(), self.technique, self.campaign)?;
        }
        let (id, is_filed) = (wrong.id(&build), matches!(source, Source::Stored(suspect) if suspect.is_filed));
        let mut unshrunk = None;
        if self.files_at_once && seat.ids.insert(id.clone()) && !is_filed {
            let defect =
                Defect::new(&build, Hit::new(case, case.predict().as_ref(), wrong.clone(), trial.report.clone()));
            unshrunk = self.campaign.file_unshrunk(triager, &defect)?;
        }
        let account = format!("{build} {}", trial.outcome);
        Ok(Some(Finding::Checker { id, account, entry, unshrunk, is_regression: trial.is_regression }))
    }
}
