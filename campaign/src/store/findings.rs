//! A campaign's distinct defects: a folder for each, and the signatures by which they are accepted.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tlafuzz_core::{Case, Technique};
use tlafuzz_oracles::{Symptom, load_toml, sha256};
use tlafuzz_triage::{Defect, DefectPlace, Signature, Triager};

use super::files::{self, Durability, cannot_write, files_in, write_atomically};
use super::input::Input;
use super::layout::FINDINGS;
use crate::{Campaign, or_skip};

const CASE: &str = "case.tla";
const SUMMARY: &str = "finding.json";
const DRAFT: &str = "signature.toml";

/// The folder, inside a finding's, of further cases that have the same defect in another shape.
const EXAMPLES: &str = "examples";
const MAX_EXAMPLES: usize = 50;

/// The suffix of a folder that holds a finding which has not been shrunk yet.
const UNSHRUNK: &str = "-unshrunk";

/// The case file, in an unshrunk folder, from which interrupted shrinking resumes.
const SMALLEST: &str = "smallest-so-far.tla";

/// The summary in a finding's folder.
#[derive(Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct FiledFinding {
    /// The name of the folder.
    pub id: String,
    /// The symptom, such as `wrong value`.
    pub symptom: String,
    /// The mistake in one line.
    pub headline: String,
    /// The id that the finding had before it was shrunk.
    pub(crate) hit_id: Option<String>,
    /// The hash of the build on which it was found.
    pub(crate) sha256: Option<String>,
    /// The name of the checker, in a folder that has a place.
    checker: Option<String>,
    /// Where the defect lies in the checker. It is empty in a folder that was not localised.
    #[serde(default)]
    pub place: DefectPlace,
    /// Whether the baseline was free of it, if there was one.
    pub is_regression: Option<bool>,
    /// The ids that the hits of its examples had before they were shrunk.
    #[serde(default)]
    other_hit_ids: BTreeSet<String>,
}

impl FiledFinding {
    /// Whether a stored disagreement with this id counts as one of its hits.
    pub fn has_hit(&self, id: &str) -> bool {
        self.hit_id.as_deref().unwrap_or(&self.id) == id || self.other_hit_ids.contains(id)
    }

    /// Whether a shrunk defect lies in the same place of the same checker.
    fn is_same(&self, defect: &Defect) -> bool {
        let is_same_build = self.sha256.as_ref() == Some(&defect.build.sha256);
        self.checker.as_deref() == Some(defect.build.family()) && self.place.is_same(&defect.place, is_same_build)
    }

    /// Whether the folder holds an unshrunk finding, which the shrunk one will replace.
    pub fn is_unshrunk(&self) -> bool {
        self.hit_id.as_ref().is_some_and(|hit_id| self.id.strip_prefix(hit_id) == Some(UNSHRUNK))
    }
}

/// Runs [`first_defect`] and shrinks the defect. `keep` is given each smaller case.
pub fn shrink<'e>(
    triagers: &'e mut [Triager],
    case: &Case,
    keep: &mut dyn FnMut(&Case) -> Result<()>,
) -> Result<Result<(&'e mut Triager, Defect), String>> {
    Ok(match first_defect(triagers, case)? {
        Ok((triager, defect)) => triager.shrink(defect, keep).map(|shrunk| Ok((triager, shrunk)))?,
        Err(accounts) => Err(accounts),
    })
}

/// Finds the first checker that is wrong about a case. If none is, the inner error lists each checker's outcome.
pub fn first_defect<'e>(triagers: &'e mut [Triager], case: &Case) -> Result<Result<(&'e mut Triager, Defect), String>> {
    let mut accounts = Vec::new();
    for triager in triagers {
        match triager.defect(case)? {
            Ok(defect) => return Ok(Ok((triager, defect))),
            Err(outcome) => accounts.push(format!("{} {outcome}", triager.checker().build())),
        }
    }
    Ok(Err(accounts.join("; ")))
}

/// Writes the witness of a defect, and a draft of its signature.
pub fn write_finding(triager: &mut Triager, defect: &Defect, folder: &Path) -> Result<()> {
    triager.write_witness(defect, folder)?;
    write_atomically(&folder.join(DRAFT), triager.draft(defect)?.to_string().as_bytes())
}

impl Campaign {
    /// Files a shrunk defect, and returns its folder. If one in the same place has a folder, it becomes an example there.
    pub fn file(&self, triager: &mut Triager, defect: &Defect) -> Result<PathBuf> {
        let (mut id, mut filed) = (defect.id(), self.findings());
        if let Some(same) = filed.iter_mut().find(|filed| filed.is_same(defect)) {
            return self.add_example(same, defect);
        }
        // Two defects can shrink to the same operators, and then the place tells their folders apart.
        if filed.iter().any(|other| other.id == id && !other.place.suspects.is_empty()) {
            id.extend(defect.place.suspects.first().map(|first| format!("-{}", first.words())));
        }
        if let Some(namesake) = filed.iter_mut().find(|other| other.id == id) {
            return self.add_example(namesake, defect);
        }
        self.add_folder(id, defect, |folder| write_finding(triager, defect, folder))
    }

    fn add_example(&self, filed: &mut FiledFinding, defect: &Defect) -> Result<PathBuf> {
        let (folder, hit_id) = (self.folder_of(filed), defect.hit.wrong.id(&defect.build));
        let text = defect.hit.case.to_string();
        let is_new = fs::read(folder.join(CASE)).is_ok_and(|first| first != text.as_bytes());
        if is_new && files_in(&folder.join(EXAMPLES)).len() < MAX_EXAMPLES {
            let name = format!("{}-{}.tla", defect.id(), &sha256(&text)[..6]);
            self.write(&folder.join(EXAMPLES).join(name), text.as_bytes(), Durability::Synced)?;
        }
        if !filed.has_hit(&hit_id) || defect.is_regression > filed.is_regression {
            filed.is_regression = filed.is_regression.max(defect.is_regression);
            filed.other_hit_ids.insert(hit_id);
            write_atomically(&folder.join(SUMMARY), &serde_json::to_vec_pretty(&filed)?)?;
        }
        Ok(folder)
    }

    /// Writes a defect's folder at once, in case it is never shrunk. `None` if a hit with the same id has a folder, or
    /// the same fixed defect that is back.
    pub(crate) fn file_unshrunk(&self, triager: &mut Triager, defect: &Defect) -> Result<Option<PathBuf>> {
        let hit_id = defect.hit.wrong.id(&defect.build);
        let has_returned = |filed: &FiledFinding| {
            filed.place.returned.is_some() && filed.place.returned == defect.hit.wrong.returned && !filed.is_unshrunk()
        };
        let is_filed = self.findings().iter().any(|filed| filed.has_hit(&hit_id) || has_returned(filed));
        let fill = |folder: &Path| triager.write_untried_witness(defect, folder);
        (!is_filed).then(|| self.add_folder(format!("{hit_id}{UNSHRUNK}"), defect, fill)).transpose()
    }

    /// Shrinks the finding in an unshrunk folder, and returns the folder that replaces it. If no checker repeats the
    /// finding, the unshrunk folder stays.
    pub fn finish_filing(&self, triagers: &mut [Triager], unshrunk: &Path) -> Result<Option<PathBuf>> {
        let smallest = unshrunk.join(SMALLEST);
        for file in [smallest.clone(), unshrunk.join(CASE)].into_iter().filter(|file| file.exists()) {
            // A case file is text, which no technique decodes.
            let Some(input) = or_skip(Input::open(&file, None, Technique::GBT, self)) else { continue };
            let mut keep = |case: &Case| write_atomically(&smallest, case.to_string().as_bytes());
            if let Ok((triager, defect)) = shrink(triagers, &input.case, &mut keep)? {
                let folder = self.file(triager, &defect)?;
                fs::remove_dir_all(unshrunk).map_err(|error| cannot_write(unshrunk, error))?;
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }

    fn add_folder(&self, id: String, defect: &Defect, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let parent = self.directory.join(FINDINGS);
        let folder = parent.join(&id);
        if !folder.exists() {
            fs::create_dir_all(&parent).map_err(|error| cannot_write(&parent, error))?;
            let staged = self.staging_folder()?;
            let inner = staged.path().join(&id);
            fill(&inner)?;
            let filed = FiledFinding {
                id,
                symptom: defect.hit.wrong.symptom().to_string(),
                headline: defect.hit.wrong.headline(),
                hit_id: Some(defect.hit.wrong.id(&defect.build)),
                sha256: Some(defect.build.sha256.clone()),
                checker: Some(defect.build.family().into()),
                place: defect.place.clone(),
                is_regression: defect.is_regression,
                other_hit_ids: BTreeSet::new(),
            };
            write_atomically(&inner.join(SUMMARY), &serde_json::to_vec_pretty(&filed)?)?;
            // Another process may have been first.
            fs::rename(inner, &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(folder)
    }

    /// The findings, gravest first.
    pub fn findings(&self) -> Vec<FiledFinding> {
        let read = |folder: PathBuf| {
            let filed = files::load(&folder.join(SUMMARY), |bytes| Ok(serde_json::from_slice::<FiledFinding>(bytes)?));
            // The folder may have been renamed.
            let id = folder.file_name()?.to_string_lossy().into_owned();
            or_skip(filed).map(|filed| FiledFinding { id, ..filed })
        };
        let folders = files_in(&self.directory.join(FINDINGS)).into_iter().filter(|folder| folder.is_dir());
        folders.filter_map(read).sorted_by_key(|finding| finding.symptom.parse::<Symptom>().ok()).collect()
    }

    /// The shrunk case file of a finding.
    pub fn case_of(&self, finding: &FiledFinding) -> PathBuf {
        self.folder_of(finding).join(CASE)
    }

    /// Where a finding is filed.
    pub fn folder_of(&self, finding: &FiledFinding) -> PathBuf {
        self.directory.join(FINDINGS).join(&finding.id)
    }

    /// Adds each finding's draft signature to the campaign's signatures, and returns the new ones.
    pub fn adopt_drafts(&self) -> Result<Vec<Signature>> {
        let mut adopted = Vec::new();
        for finding in self.findings().into_iter().filter(|finding| !finding.is_unshrunk()) {
            let file = self.folder_of(&finding).join(DRAFT);
            adopted.extend(self.adopt(&load_toml(&file, |text| Signature::parse(text).map(|_| text.to_owned()))?)?);
        }
        Ok(adopted)
    }

    /// Appends signatures to the campaign's file and returns them, or does nothing if one of their ids is there. It
    /// appends text, which keeps the user's comments in either file.
    pub fn adopt(&self, draft: &str) -> Result<Vec<Signature>> {
        let (file, new) = (self.signatures_file(), Signature::parse(draft).map_err(anyhow::Error::msg)?);
        let read = || load_toml(&file, |text| Ok((text.to_owned(), Signature::parse(text)?)));
        let (text, present) = if file.exists() { read()? } else { ("format = 2\n".into(), Vec::new()) };
        if new.iter().any(|new| present.iter().any(|old| old.id() == new.id())) {
            return Ok(Vec::new());
        }
        let text = format!("{text}\n{draft}");
        Signature::parse(&text)
            .map_err(anyhow::Error::msg)
            .with_context(|| format!("cannot add to {}", file.display()))?;
        write_atomically(&file, text.as_bytes()).map(|()| new)
    }
}
