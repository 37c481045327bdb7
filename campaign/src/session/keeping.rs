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
fn is_notable(result: &RunResult) -> bool {
    match result.outcome {
        Outcome::Agree
        | Outcome::Partial(_)
        | Outcome::Limit(_)
        | Outcome::Conforms(_)
        | Outcome::DiffersLegally(_) => false,
        Outcome::Inconclusive(_) => {
            !result.report.ending.is_answer() || matches!(result.report.ending, Ending::Failed(Failure::Crash, _))
        }
        _ => true,
    }
}

impl Session {
    /// From now on a run that looks wrong is stored as unverified for as long as it is being looked into.
    pub(super) fn keep_pending(&mut self) {
        for triager in &mut self.triagers {
            let (campaign, pending, made) = (self.campaign, self.pending.clone(), Source::Named.made(self.technique));
            triager.watch(Box::new(move |build, case, expected, result| {
                let entry =
                    Entry::new(case.to_string().as_bytes(), (case, expected), made.clone(), &[(build, result)], false);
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
        results: &[Option<RunResult>],
        adds_coverage: bool,
    ) -> Result<Option<Finding>> {
        let builds: Vec<Build> = self.checkers().map(|own| own.build().clone()).collect();
        let held: Vec<_> = builds.iter().zip(results).filter_map(|(build, own)| Some((build, own.as_ref()?))).collect();
        let made = source.made(self.technique);
        let is_worth_a_look = |index: &usize| {
            results[*index].as_ref().is_some_and(|own| is_notable(own) || self.slots[*index].is_useless())
        };
        let notable: Vec<usize> = (0..results.len()).filter(is_worth_a_look).collect();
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
            let first_line = |(build, result): &(&Build, &RunResult)| {
                format!("{build} {}", result.outcome).lines().take(1).collect()
            };
            self.last_accounts = held.iter().map(first_line).collect::<Vec<String>>().join("; ");
        }
        self.pending.take().iter().try_for_each(|file| settle(file))?;
        self.last_unverified.clear();
        let mut findings = Vec::new();
        for (index, result) in notable.into_iter().filter_map(|index| Some((index, results[index].as_ref()?))) {
            let entry = match &result.part {
                Some(part) => {
                    let (text, expected) = (part.to_string(), part.predict());
                    Entry::new(
                        text.as_bytes(),
                        (part, expected.as_ref()),
                        made.clone(),
                        &[(&builds[index], result)],
                        true,
                    )
                }
                None => Entry::new(bytes, input.parts(), made.clone(), &held, true),
            };
            findings.extend(self.keep_notable(
                index,
                result.part.as_deref().unwrap_or(&input.case),
                source,
                &entry,
                result,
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
        result: &RunResult,
    ) -> Result<Option<Finding>> {
        let (triager, slot) = (&mut self.triagers[index], &mut self.slots[index]);
        let build = triager.checker().build().clone();
        let entry = self.campaign.keep(entry, &build, result)?;
        if slot.is_useless() {
            let folder = entry.parent().unwrap_or(&entry).display();
            bail!("{build} gives nearly no answer that can be compared: see {folder}");
        } else if let Outcome::Unverified(..) = result.outcome {
            self.last_unverified.push(entry.clone());
        }
        let Outcome::Disagree(wrong) = &result.outcome else { return Ok(None) };
        if matches!(result.report.ending, Ending::Failed(..)) {
            ensure_answers(triager.checker_mut(), self.technique, self.campaign)?;
        }
        let (id, is_filed) = (wrong.id(&build), matches!(source, Source::Stored(suspect) if suspect.is_filed));
        let mut unshrunk = None;
        if self.files_at_once && slot.ids.insert(id.clone()) && !is_filed {
            let defect =
                Defect::new(&build, Hit::new(case, case.predict().as_ref(), wrong.clone(), result.report.clone()));
            unshrunk = self.campaign.file_unshrunk(triager, &defect)?;
        }
        let account = format!("{build} {}", result.outcome);
        Ok(Some(Finding::Checker { id, account, entry, unshrunk, is_regression: result.is_regression }))
    }
}
