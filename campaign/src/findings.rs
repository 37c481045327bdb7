//! A campaign's distinct defects: a folder for each, and the signatures that set them aside.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tlafuzz_core::{Case, Technique};
use tlafuzz_oracles::{Symptom, load_toml};
use tlafuzz_triage::{Defect, Signature, Triager};

use crate::store::files::{cannot_write, files_in, write};
use crate::store::layout::FINDINGS;
use crate::{Campaign, Input, or_skip, versioned};

const CASE: &str = "case.tla";
const SUMMARY: &str = "finding.json";
const DRAFT: &str = "signature.toml";

/// Ends the name of a folder that holds a finding as it was found, until that has been shrunk.
const UNSHRUNK: &str = "-unshrunk";

/// In such a folder, the case file at which shrinking goes on.
const SMALLEST: &str = "smallest-so-far.tla";

/// What a finding's folder says of itself.
#[derive(Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Filed {
    /// The name of its folder.
    pub id: String,
    /// Such as `wrong value`.
    pub symptom: String,
    /// The mistake in one line.
    pub headline: String,
    /// The id of its hits, which needs no shrinking.
    pub(crate) hit_id: Option<String>,
    /// Of the build on which it was found.
    pub(crate) sha256: Option<String>,
}

impl Filed {
    /// Whether it holds a finding as it was found, and waits for a shrunk one to take its place.
    pub fn is_unshrunk(&self) -> bool {
        self.hit_id.as_ref().is_some_and(|hit_id| self.id.strip_prefix(hit_id) == Some(UNSHRUNK))
    }
}

/// The first checker that is wrong about a case, with the case shrunk. Otherwise, what each checker made of it.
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

/// The same without shrinking.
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
    write(&folder.join(DRAFT), triager.draft(defect)?.to_string().as_bytes())
}

impl Campaign {
    /// Gives a defect its folder, unless it has one, and returns that.
    pub fn file(&self, triager: &mut Triager, defect: &Defect) -> Result<PathBuf> {
        self.add_folder(defect.id(), defect, |folder| write_finding(triager, defect, folder))
    }

    /// Gives a defect a folder at once, in case it is never shrunk. `None` if hits with its id have one.
    pub(crate) fn file_unshrunk(&self, triager: &mut Triager, defect: &Defect) -> Result<Option<PathBuf>> {
        let hit_id = defect.hit.wrong.id(&defect.build);
        let is_filed = self.findings().iter().any(|filed| filed.hit_id.as_ref() == Some(&hit_id));
        let write = |folder: &Path| triager.write_untried_witness(defect, folder);
        (!is_filed).then(|| self.add_folder(format!("{hit_id}{UNSHRUNK}"), defect, write)).transpose()
    }

    /// Shrinks the finding in an unshrunk folder, and gives the folder that has taken its place. If no checker repeats
    /// the finding, the folder stays.
    pub fn finish_filing(&self, triagers: &mut [Triager], unshrunk: &Path) -> Result<Option<PathBuf>> {
        let smallest = unshrunk.join(SMALLEST);
        for file in [smallest.clone(), unshrunk.join(CASE)].into_iter().filter(|file| file.exists()) {
            // A case file is text, which no technique decodes.
            let Some(input) = or_skip(Input::open(&file, None, Technique::GBT, self)) else { continue };
            let mut keep = |case: &Case| write(&smallest, case.to_string().as_bytes());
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
            let filed = Filed {
                id,
                symptom: defect.hit.wrong.symptom().to_string(),
                headline: defect.hit.wrong.headline(),
                hit_id: Some(defect.hit.wrong.id(&defect.build)),
                sha256: Some(defect.build.sha256.clone()),
            };
            write(&inner.join(SUMMARY), &serde_json::to_vec_pretty(&filed)?)?;
            // Another process may have been first.
            fs::rename(inner, &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(folder)
    }

    /// The findings, gravest first.
    pub fn findings(&self) -> Vec<Filed> {
        let read = |folder: PathBuf| {
            let filed = versioned::load(&folder.join(SUMMARY), |bytes| Ok(serde_json::from_slice::<Filed>(bytes)?));
            // The folder may have been renamed.
            let id = folder.file_name()?.to_string_lossy().into_owned();
            or_skip(filed).map(|filed| Filed { id, ..filed })
        };
        let mut findings: Vec<Filed> = self.finding_folders().filter_map(read).collect();
        findings.sort_by_key(|finding| finding.symptom.parse::<Symptom>().ok());
        findings
    }

    /// The shrunk case file of a finding.
    pub fn case_of(&self, finding: &Filed) -> PathBuf {
        self.folder_of(finding).join(CASE)
    }

    /// Where a finding is filed.
    pub fn folder_of(&self, finding: &Filed) -> PathBuf {
        self.directory.join(FINDINGS).join(&finding.id)
    }

    fn finding_folders(&self) -> impl Iterator<Item = PathBuf> {
        files_in(&self.directory.join(FINDINGS)).into_iter().filter(|folder| folder.is_dir())
    }

    /// Adds each finding's draft to the campaign's own signatures, and returns those that were new.
    pub fn adopt_drafts(&self) -> Result<Vec<Signature>> {
        let mut adopted = Vec::new();
        for finding in self.findings().into_iter().filter(|finding| !finding.is_unshrunk()) {
            let draft = load_toml(&self.folder_of(&finding).join(DRAFT), |text| {
                Signature::parse(text).map(|_| text.to_owned())
            })?;
            adopted.extend(self.adopt(&draft)?);
        }
        Ok(adopted)
    }

    /// Appends signatures to the campaign's own, unless it has one of their ids, and returns those that were new.
    /// This works on the text, which keeps what the user has written in either file.
    pub fn adopt(&self, draft: &str) -> Result<Vec<Signature>> {
        let (file, new) = (self.own_signatures(), Signature::parse(draft).map_err(anyhow::Error::msg)?);
        let read = || load_toml(&file, |text| Ok((text.to_owned(), Signature::parse(text)?)));
        let (text, present) = if file.exists() { read()? } else { ("format = 2\n".into(), Vec::new()) };
        if new.iter().any(|new| present.iter().any(|old| old.id() == new.id())) {
            return Ok(Vec::new());
        }
        let text = format!("{text}\n{draft}");
        Signature::parse(&text)
            .map_err(anyhow::Error::msg)
            .with_context(|| format!("cannot add to {}", file.display()))?;
        write(&file, text.as_bytes()).map(|()| new)
    }
}
