//! `tlafuzz explain`: names the term at fault in a finding, and where to look in the checker.

use std::io::{Write, stdout};

use anyhow::Result;
use tlafuzz_campaign::findings;

use crate::shared::options::FindingFile;
use crate::{Corpus, Status};

pub(crate) fn run(file: &FindingFile, corpus: &Corpus) -> Result<Status> {
    let (campaign, case) = file.open(corpus)?;
    let mut triagers = campaign.start_checkers()?;
    let found = findings::first_defect(&mut triagers, &case)?;
    let (triager, defect) = found.map_err(|accounts| file.no_finding(&accounts))?;
    writeln!(stdout(), "{} is wrong: {}", defect.build, defect.hit.wrong.symptom())?;
    // A line of the user's module says more than one of a shrunk case.
    let (explanation, place) = match triager.explain(&defect)? {
        Some(explanation) => (Some(explanation), triager.localise(&defect)?),
        None => {
            let shrunk = triager.shrink(defect, &mut |_| Ok(()))?;
            write!(stdout(), "in this shrunk case:\n{}", shrunk.hit.case)?;
            (shrunk.explanation, shrunk.place)
        }
    };
    match &explanation {
        Some(explanation) => writeln!(stdout(), "{explanation}")?,
        None => writeln!(stdout(), "no expression is wrong on its own, and no equal one that was tried works")?,
    }
    if !place.suspects.is_empty() {
        write!(stdout(), "where to look:\n{place}")?;
    }
    Ok(if explanation.is_none() && place.suspects.is_empty() { Status::Inconclusive } else { Status::Clean })
}
