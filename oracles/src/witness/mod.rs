//! A folder that shows a defect with nothing but the stock checker.

mod report;
mod script;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tlafuzz_core::internal::{confined, pinned};
use tlafuzz_core::{Case, Prediction, State, Verdict};

use crate::modules::files_with_library;
use crate::{Defect, Examiner, Symptom, Trace};
pub(crate) use script::{Script, words};
use tlafuzz_core::internal::{ending_in, path_to};

/// That a module lists.
const MAX_LISTED_STATES: usize = 1_000;

/// What a checker is given to write its part of a witness from.
#[doc(hidden)]
pub struct Evidence<'e> {
    pub(crate) defect: &'e Defect,
    /// Further cases that the defect may show in, each with its purpose and its right answer.
    checks: Vec<(&'static str, Case, Prediction)>,
    has_transcript: bool,
}

impl Evidence<'_> {
    /// Runs the witness's script, unless there is no time for that.
    pub(crate) fn transcript(&self, run_script: impl FnOnce() -> Result<String>) -> Result<Option<String>> {
        self.has_transcript.then(run_script).transpose()
    }

    /// The defect's own case, and then the others.
    pub(crate) fn cases(&self) -> Vec<(&'static str, &Case, Option<&Prediction>)> {
        let others = self.checks.iter().map(|(purpose, case, prediction)| (*purpose, case, Some(prediction)));
        [("the model", &self.defect.case, self.defect.expected.as_ref().ok())].into_iter().chain(others).collect()
    }
}

/// The behaviour that the checker should have found, and the one that it reported.
fn behaviours(defect: &Defect) -> [Option<Vec<State>>; 2] {
    let expected = || {
        let (model, prediction) = (defect.case.model().ok()?, defect.expected.as_ref().ok()?);
        let is_missed = defect.wrong.symptom() == Symptom::MissedViolation;
        if let Some((states, _)) = prediction.lasso().filter(|_| is_missed && prediction.verdict() == Verdict::Temporal)
        {
            return Some(states.to_vec());
        }
        let right = defect.wrong.place.right.clone().filter(|_| !is_missed);
        path_to(&model, prediction, &right.or_else(|| ending_in(&model, prediction))?)
    };
    [expected(), defect.report.trace.clone().filter(|trace| !trace.is_empty())]
}

impl Examiner {
    /// Writes the witness of a defect into a folder, which it creates.
    pub fn write_witness(&mut self, defect: &Defect, folder: &Path) -> Result<()> {
        self.write_witness_with(defect, folder, true)
    }

    /// The same without trying its script, which is the slow part.
    pub fn write_untried_witness(&mut self, defect: &Defect, folder: &Path) -> Result<()> {
        self.write_witness_with(defect, folder, false)
    }

    fn write_witness_with(&mut self, defect: &Defect, folder: &Path, has_transcript: bool) -> Result<()> {
        let (case, [expected, reported]) = (&defect.case, behaviours(defect));
        let evidence = if defect.wrong.place.after.is_some() { &reported } else { &expected };
        let pinned = evidence.as_ref().or(reported.as_ref()).and_then(|behaviour| pinned(case, behaviour));
        let is_listable =
            |own: &&Prediction| own.distinct_states().is_some_and(|count| (1..=MAX_LISTED_STATES).contains(&count));
        let listable = defect
            .expected
            .iter()
            .find(is_listable)
            .filter(|_| !case.is_reduced() && defect.wrong.symptom().is_wrong_answer());
        let confined =
            listable.map(|own| confined(case, &own.states().map(|(state, _)| state.clone()).collect::<Vec<_>>()));
        let checks =
            [("every state is one of the right ones", confined), ("the model, pinned to one behaviour", pinned)];
        let checks =
            checks.into_iter().filter_map(|(purpose, case)| Some((purpose, case.clone()?, case?.predict().ok()?)));
        let is_plain = case.breach().is_none() && case.twin().is_none() && !defect.wrong.shown.is_stop();
        let evidence = Evidence { defect, checks: checks.filter(|_| is_plain).collect(), has_transcript };

        let mut files = vec![("case.tla".to_owned(), case.to_string())];
        for (name, behaviour) in [("expected.itf.json", expected), ("reported.itf.json", reported)] {
            files.extend(behaviour.map(|states| (name.to_owned(), Trace::new(case, &states).to_itf())));
        }
        write_files(&folder.join("twin"), case.twin().iter().flat_map(files_with_library))?;
        files.push(("output.txt".into(), defect.report.output.clone()));
        write_files(folder, files)?;
        let transcript = self.checker_mut().write_witness(&evidence, folder)?;
        write_files(folder, [("report.md".into(), report::markdown(defect, transcript.as_deref()))])
    }
}

pub(crate) fn write_files<T: AsRef<[u8]>>(folder: &Path, files: impl IntoIterator<Item = (String, T)>) -> Result<()> {
    let write = |(name, text): (String, T)| {
        let file = folder.join(name);
        file.parent().map(fs::create_dir_all).transpose().and_then(|_| fs::write(&file, text))
    };
    files.into_iter().try_for_each(write).with_context(|| format!("cannot write to {}", folder.display()))
}
