//! What a run judges before it fuzzes: stored findings, the files in `00-inputs`, and the reproducers of signatures.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tlafuzz_core::Case;
use tlafuzz_oracles::Checker;
use tlafuzz_triage::Stored;
use walkdir::WalkDir;

use super::source::Suspect;
use super::{Finding, Session, Source};
use crate::findings::FiledFinding;
use crate::store::entry::is_entry;
use crate::store::input::load;
use crate::store::layout::DROPPED;
use crate::store::remove_entry;
use crate::{Entry, Input, Tally, or_skip};

/// Once the baseline shares this many entries with one id, the rest with that id are assumed to be shared too.
const MAX_OLD: usize = 20;

/// The reproducers are given up after this many findings, and the next run goes on past those that are accepted.
const MAX_REPRODUCER_FINDINGS: usize = 12;

/// How many fresh processes must be right before a stored finding counts as gone. On the build that had it, it can only
/// be flaky: one that shows one time in three passes twelve tries less than once in a hundred times.
fn tries(is_same_build: bool) -> usize {
    if is_same_build { 12 } else { 3 }
}

/// A callback that gets the tally, each finding, and whether the finding has its folder already.
pub(crate) type Listener<'l> = &'l mut dyn FnMut(&Tally, Finding, bool);

impl Session {
    /// Checks again each filed finding, then one reproducing entry for each id that no filed finding shows, then the
    /// unverified entries.
    pub(crate) fn replay_stored(&mut self, listener: Listener<'_>) -> Result<()> {
        let (campaign, mut counts) = (self.campaign, HashMap::<String, usize>::new());
        // An id is done with at `MAX_OLD`, which one finding reaches unless the baseline shares it.
        let weight = |finding: &Finding| if finding.is_already_there() { 1 } else { MAX_OLD };
        let unverified: Vec<_> = campaign.unverified().collect();
        for filed in campaign.findings() {
            let Some(input) = self.open_or_skip(&campaign.case_of(&filed)) else { continue };
            let source = Source::Stored(self.suspect_of_folder(&filed));
            match self.test(input.case.to_string().as_bytes(), &input, &source)?.finding {
                Some(mut finding) => {
                    *counts.entry(finding.id().unwrap_or_default().to_owned()).or_default() += weight(&finding);
                    if let Finding::Checker { unshrunk, .. } = &mut finding {
                        *unshrunk = filed.is_unshrunk().then(|| campaign.folder_of(&filed));
                    }
                    listener(&self.tally, finding, true);
                }
                None if self.last_unverified.is_empty() => {
                    eprintln!("tlafuzz: findings/{} is no finding now: {}", filed.id, self.last_accounts);
                }
                None => eprintln!("tlafuzz: findings/{} may still be a finding: {}", filed.id, self.last_accounts),
            }
        }
        let mut tried = HashSet::new();
        for (file, entry) in campaign.disagreements() {
            let id = entry.finding().unwrap_or_default().to_owned();
            // New processes are slow, and hits that share an id are mostly one defect.
            let source = Source::Stored(self.suspect_of_entry(&entry, tried.insert(id.clone())));
            let count = counts.entry(id).or_default();
            if *count < MAX_OLD
                && let Some(input) = self.open_or_skip(&file)
                && let Some(finding) = self.test(&entry.input, &input, &source)?.finding
            {
                *count += weight(&finding);
                listener(&self.tally, finding, false);
            }
        }
        for (file, entry) in unverified {
            let suspect = self.suspect_of_entry(&entry, true);
            let Some(input) = suspect.checker.and_then(|_| self.open_or_skip(&file)) else { continue };
            let finding = self.test(&entry.input, &input, &Source::Stored(suspect))?.finding;
            if !self.last_unverified.contains(&file) {
                remove_entry(&file)?;
            }
            finding.into_iter().for_each(|finding| listener(&self.tally, finding, false));
        }
        Ok(())
    }

    fn suspect_of_folder(&self, filed: &FiledFinding) -> Suspect {
        let id = filed.hit_id.as_ref().unwrap_or(&filed.id);
        let starts_id =
            |checker: &&dyn Checker| id.starts_with(&format!("{}-", checker.build().name.replace('_', "-")));
        let found = self.checkers().enumerate().filter(|(_, checker)| starts_id(checker));
        let found = found.max_by_key(|(_, checker)| checker.build().name.len());
        let is_same_build = found.is_some_and(|(_, checker)| filed.sha256.as_ref() == Some(&checker.build().sha256));
        let stored = Stored { tries: tries(is_same_build), had_answer: true };
        Suspect { checker: found.map(|(index, _)| index), stored, is_filed: true }
    }

    fn suspect_of_entry(&self, entry: &Entry, has_tries: bool) -> Suspect {
        let mut suspects = entry.checkers.iter().filter(|answer| answer.is_suspect());
        let found = suspects.find_map(|answer| {
            let (index, checker) =
                self.checkers().enumerate().find(|(_, checker)| checker.build().name == answer.name)?;
            // An unverified answer never reproduced, so it does not get the extra tries for a flaky defect.
            let tries = tries(checker.build().sha256 == answer.sha256 && !answer.is_unverified());
            Some((index, Stored { tries: if has_tries { tries } else { 0 }, had_answer: answer.is_given() }))
        });
        let stored = found.map_or(Stored { tries: 0, had_answer: false }, |(_, stored)| stored);
        Suspect { checker: found.map(|(index, _)| index), stored, is_filed: false }
    }

    /// Judges the reproducers that show a defect to be back, to be new since the baseline, or to fail in a new way.
    pub(crate) fn judge_reproducers(&mut self, listener: Listener<'_>) -> Result<()> {
        for index in 0..self.triagers.len() {
            // Running all reproducers takes a slow checker a minute, so only a fast one does it, in a long run.
            let runs_all = self.campaign.is_long_run && self.triagers[index].checker().capabilities().slowness <= 1;
            let mut findings = 0;
            for number in 0..self.triagers[index].reproducer_count() {
                // A build that is wrong about many, or hangs on them, would leave no time to fuzz.
                if findings >= MAX_REPRODUCER_FINDINGS {
                    break;
                }
                let Some(case) = self.triagers[index].suspicious_reproducer(number, runs_all)? else { continue };
                let text = case.to_string();
                let input = Input::new(text.as_bytes(), None, self.technique, self.campaign)?;
                if let Some(finding) = self.test(text.as_bytes(), &input, &Source::Reproducer(index))?.finding {
                    findings += 1;
                    listener(&self.tally, finding, false);
                }
            }
        }
        Ok(())
    }

    /// Judges the files that the user has dropped into `00-inputs`, and leaves them there.
    pub(crate) fn judge_dropped(&mut self, listener: Listener<'_>) -> Result<()> {
        let walk =
            WalkDir::new(self.campaign.directory.join(DROPPED)).min_depth(1).follow_links(true).sort_by_file_name();
        let visible = walk.into_iter().filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let is_input = |entry: walkdir::Result<walkdir::DirEntry>| match entry.map(walkdir::DirEntry::into_path) {
            Ok(file) => match file.extension().and_then(OsStr::to_str) {
                _ if file.is_dir() => Ok(None),
                None | Some("tla" | "cbor" | "bin") => Ok(Some(file)),
                Some("cfg") => Ok(None),
                Some(_) => Err(format!("{}: an input ends in .tla, .cbor, .bin or nothing", file.display())),
            },
            Err(cause) if cause.depth() == 0 => Ok(None),
            Err(cause) => Err(cause.to_string()),
        };
        let files: Vec<PathBuf> = visible.map(is_input).filter_map(or_skip).flatten().collect();
        let opened: Vec<_> = files.iter().map(|file| Input::open(file, None, self.technique, self.campaign)).collect();
        let is_library = |file: &Path| {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            !file.with_extension("cfg").exists()
                && opened.iter().flatten().any(|input| input.case.name() != name && input.case.uses_module(&name))
        };
        for (file, input) in files.iter().zip(&opened).filter(|(file, _)| !is_library(file)) {
            let Some(input) = or_skip(input.as_ref()) else { continue };
            // A module may depend on the files beside it, which its case file holds.
            let raw = Some(load(file)?).filter(|bytes| !Case::is_text(bytes) && !is_entry(file));
            let finding =
                self.test(&raw.unwrap_or_else(|| input.case.to_string().into()), input, &Source::Dropped)?.finding;
            eprintln!("tlafuzz: {}: {}", file.display(), self.last_accounts);
            finding.into_iter().for_each(|finding| listener(&self.tally, finding, false));
        }
        Ok(())
    }

    fn open_or_skip(&self, file: &Path) -> Option<Input> {
        or_skip(Input::open(file, None, self.technique, self.campaign))
    }
}
