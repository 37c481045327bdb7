//! `tlafuzz diff`: names the first step and variable at which two traces differ.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tlafuzz_campaign::{Input, Technique};
use tlafuzz_oracles::Trace;

use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// ITF JSON, TLC's output, an entry (for the checker's trace), or a .tla file (for the right one)
    #[arg(num_args = 2, required = true, value_names = ["A", "B"])]
    traces: Vec<PathBuf>,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let (first, second) = (&args.traces[0], &args.traces[1]);
    let names = [first.to_string_lossy(), second.to_string_lossy()];
    match load(first, corpus)?.first_difference(&load(second, corpus)?, [&names[0], &names[1]]) {
        Some(difference) => Ok(writeln!(stdout(), "{difference}").map(|()| Status::Finding)?),
        None => Ok(Status::Clean),
    }
}

fn load(file: &Path, corpus: &Corpus) -> Result<Trace> {
    if file.extension() != Some("tla".as_ref()) {
        return tlafuzz_campaign::load_trace(file);
    }
    let input = Input::open(file, None, Technique::GBT, &corpus.settings_for(Some(file))?)?;
    let trace = input.expected.map_err(anyhow::Error::from).and_then(|prediction| {
        Trace::predicted(&input.case, &prediction).with_context(|| format!("a {} has no trace", prediction.verdict()))
    });
    trace.with_context(|| file.display().to_string())
}
