//! `tlafuzz print`: shows the case that an input stands for.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use tlafuzz_campaign::{Campaign, Entry};

use crate::shared::options::Reading;
use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    reading: Reading,
    /// Prints the case file alone
    #[arg(long)]
    spec: bool,
    /// Prints the module as Apalache's typed IR, in JSON
    #[arg(long, conflicts_with = "spec")]
    apalache_ir: bool,
    /// Prints what a campaign has stored of the input, as JSON
    #[arg(long, conflicts_with_all = ["spec", "apalache_ir"])]
    envelope: bool,
    /// An entry, an artifact, a corpus file, a case file or a module
    input: PathBuf,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.settings_for(Some(&args.input))?;
    if args.envelope {
        stdout().write_all(entry_of(&args.input, &campaign)?.envelope()?.as_bytes())?;
        return Ok(Status::Clean);
    }
    let input = args.reading.open(&args.input, &campaign)?;
    let text = if args.apalache_ir {
        input.case.typed_ir().map_err(|cause| anyhow!("{} has no typed IR: {cause}", args.input.display()))?
    } else if args.spec {
        input.case.to_string()
    } else {
        input.describe()
    };
    stdout().write_all(text.as_bytes())?;
    Ok(Status::Clean)
}

/// Loads a file's entry: the file itself, the entry beside it, or the campaign's entry of its bytes.
fn entry_of(file: &Path, campaign: &Campaign) -> Result<Entry> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let entry = Some(file.with_extension("cbor")).filter(|path| path.is_file()).or_else(|| campaign.entry_of(&bytes));
    let missing = || format!("{} is no entry, and has none in a campaign: name one with --corpus", file.display());
    Entry::load(&entry.with_context(missing)?)
}
