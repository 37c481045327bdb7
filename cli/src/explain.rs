//! `tlafuzz explain`.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use tlafuzz_campaign::findings;

use crate::options::Reading;
use crate::shrink::no_finding;
use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    reading: Reading,
    /// An artifact, an entry, a case file or a module
    input: PathBuf,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.settings_for(Some(&args.input))?;
    let case = args.reading.open(&args.input, &campaign)?.case;
    let mut triagers = campaign.suited_to(&case).start_checkers()?;
    let found = findings::first_defect(&mut triagers, &case)?;
    let (triager, defect) = found.map_err(|accounts| no_finding(&args.input, &accounts))?;
    writeln!(stdout(), "{} is wrong: {}", defect.build, defect.hit.wrong.symptom())?;
    // A line of the person's own module says more than one of a shrunk case.
    let mut explanation = triager.explain(&defect)?.filter(|own| own.is_sure());
    if explanation.is_none() {
        let shrunk = triager.shrink(defect, &mut |_| Ok(()))?;
        write!(stdout(), "in this shrunk case:\n{}", shrunk.hit.case)?;
        explanation = shrunk.explanation;
    }
    let Some(explanation) = explanation else {
        writeln!(
            stdout(),
            "no expression is wrong on its own, and no mutation that was tried makes the checker right"
        )?;
        return Ok(Status::Inconclusive);
    };
    writeln!(stdout(), "{explanation}")?;
    Ok(Status::Clean)
}
