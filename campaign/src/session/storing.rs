//! Decides what is stored of a judged input.

use std::iter::zip;

use anyhow::{Result, bail};
use itertools::Itertools;
use tlafuzz_core::Case;
use tlafuzz_oracles::{Build, Ending, Failure};
use tlafuzz_triage::{Defect, Hit, Outcome, RunResult};

use super::{Finding, Session, Source};
use crate::config::Keep;
use crate::health::ensure_answers;
use crate::store::remove_entry;
use crate::{Entry, Input};

/// Whether a person may want to look at a result. A permitted refusal, or an answer that cannot be judged, is not.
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
    /// From now on a run that looks wrong is stored as unverified while its triage lasts.
    pub(super) fn keep_pending(&mut self) {
        for triager in &mut self.triagers {
            let (campaign, pending, origin) =
                (self.campaign, self.pending.clone(), Source::Named.origin(self.technique));
            triager.watch(Box::new(move |build, case, expected, result| {
                let text = case.to_string();
                let entry = Entry::new(text.as_bytes(), (case, expected), origin.clone(), &[(build, result)], false);
                campaign.note_unverified(&entry).map(|file| pending.borrow_mut().extend(file))
            }));
        }
    }

    /// Stores an input's entries if they are worth keeping. Returns its first finding, preferring one that the baseline
    /// does not share.
    pub(super) fn keep(
        &mut self,
        bytes: &[u8],
        input: &Input,
        source: &Source,
        results: &[Option<RunResult>],
        adds_coverage: bool,
    ) -> Result<Option<Finding>> {
        let builds: Vec<Build> = self.checkers().map(|checker| checker.build().clone()).collect();
        let answers = zip(&builds, results).filter_map(|(build, result)| Some((build, result.as_ref()?))).collect_vec();
        let origin = source.origin(self.technique);
        let asked = results.iter().enumerate().filter_map(|(index, result)| Some((index, result.as_ref()?)));
        let notable =
            asked.filter(|(index, result)| is_notable(result) || self.slots[*index].is_useless()).collect_vec();
        let is_stored_elsewhere = matches!(source, Source::Stored(_) | Source::Reproducer(_) | Source::Named);
        if notable.is_empty() && !answers.is_empty() && !is_stored_elsewhere {
            // Whatever is in the corpus added coverage when it was put there.
            let adds_coverage = adds_coverage || (*source == Source::Corpus && self.setup.is_some());
            let is_kept = match self.campaign.config.keep {
                Keep::Findings => false,
                Keep::Coverage => adds_coverage,
                Keep::All => true,
            };
            if is_kept {
                let mut entry = Entry::new(bytes, input.parts(), origin.clone(), &answers, false);
                if let Some(setup) = self.setup.as_ref().filter(|_| adds_coverage) {
                    entry.set_coverage(setup, self.coverage())?;
                }
                self.campaign.keep_agreeing(entry, adds_coverage)?;
            }
        }
        if source.is_replayed() {
            let first_line = |(build, result): &(&Build, &RunResult)| {
                format!("{build} {}", result.outcome).lines().take(1).collect::<String>()
            };
            self.last_accounts = answers.iter().map(first_line).join("; ");
        }
        self.pending.take().iter().try_for_each(|file| remove_entry(file))?;
        self.last_unverified.clear();
        let mut findings = Vec::new();
        for (index, result) in notable {
            let entry = match &result.part {
                Some(part) => {
                    let (text, expected, answer) = (part.to_string(), part.predict(), (&builds[index], result));
                    Entry::new(text.as_bytes(), (part, expected.as_ref()), origin.clone(), &[answer], true)
                }
                None => Entry::new(bytes, input.parts(), origin.clone(), &answers, true),
            };
            let case = result.part.as_deref().unwrap_or(&input.case);
            findings.extend(self.keep_notable(index, case, source, &entry, result)?);
        }
        Ok(findings.into_iter().min_by_key(Finding::is_already_there))
    }

    /// Stores one checker's notable result, and returns the finding if it is one. Fails if the checker is unusable.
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
        if self.files_before_shrinking && slot.ids.insert(id.clone()) && !is_filed {
            let defect =
                Defect::new(&build, Hit::new(case, case.predict().as_ref(), wrong.clone(), result.report.clone()));
            unshrunk = self.campaign.file_unshrunk(triager, &defect)?;
        }
        let account = format!("{build} {}", result.outcome);
        Ok(Some(Finding::Checker {
            id,
            variety: wrong.variety(),
            account,
            entry,
            unshrunk,
            is_regression: result.is_regression,
        }))
    }
}
