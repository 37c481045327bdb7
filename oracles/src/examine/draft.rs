//! Drafts the signature of a finding.

use anyhow::Result;
use tlafuzz_core::internal::Rule;

use super::{Defect, Examiner};
use crate::Signature;

impl Examiner {
    /// A signature for a defect, with the rewrite of its explanation, or one from the library, if that makes the checker right.
    pub fn draft(&mut self, defect: &Defect) -> Result<Signature> {
        self.briefly(defect, |examiner| examiner.find_draft(defect))
    }

    fn find_draft(&mut self, defect: &Defect) -> Result<Signature> {
        let (culprit, expected) = (defect.wrong.culprit.as_ref().map(|own| &own.probe), defect.expected.as_ref());
        let mut library = Rule::library();
        library.sort_by_key(|rule| !culprit.is_some_and(|probe| rule.fits(probe)));
        let mut mending = None;
        let explained = defect.explanation.as_ref().and_then(|own| own.remedy.as_ref()?.rule.clone());
        for rule in explained.into_iter().chain(library) {
            if !self.is_out_of_time()
                && let Some(rewritten) = rule.apply(&defect.case, expected.ok())
                && self.is_right_about(&rewritten, expected)?
            {
                mending = Some(rule);
                break;
            }
        }
        let outline = || Rule::outline(culprit, &defect.case).filter(|rule| rule.occurs_in(&defect.case));
        let rule =
            mending.or_else(outline).map_or_else(|| Rule::parse("anything", None), Ok).map_err(anyhow::Error::msg)?;
        Ok(Signature {
            id: defect.id(),
            checker: defect.build.name.clone(),
            description: format!("{}: {}", defect.build, defect.wrong.headline()),
            link: None,
            symptom: Some(defect.wrong.way.symptom),
            message: defect.wrong.way.opening(),
            need: None,
            verdict: None,
            in_sets: false,
            rules: vec![rule],
            reproducer: defect.case.reprinted(),
        })
    }
}
