//! `tlafuzz explain`: names the sub-expression at fault in a finding.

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
    let mut explanation = triager.explain(&defect)?.filter(|explanation| explanation.is_sure());
    if explanation.is_none() {
        let shrunk = triager.shrink(defect, &mut |_| Ok(()))?;
        write!(stdout(), "in this shrunk case:\n{}", shrunk.hit.case)?;
        explanation = shrunk.explanation;
    }
    let Some(explanation) = explanation else {
        let failure = "no expression is wrong on its own, and no mutation that was tried makes the checker right";
        writeln!(stdout(), "{failure}")?;
        return Ok(Status::Inconclusive);
    };
    writeln!(stdout(), "{explanation}")?;
    Ok(Status::Clean)
}
