//! `tlafuzz mutate`: writes a module's mutants, and says which of them its properties catch.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tlafuzz_core::Verdict;
use tlafuzz_core::repair::{Fate, MarkedModule, Mutant, mutants};

use crate::Status;
use crate::shared::options::{Module, ensure_empty};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    module: Module,
    /// A new or empty folder, which gets a folder for each mutant
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    ensure_empty(&args.output)?;
    let Some(marked) = args.module.open()? else { return Ok(Status::Inconclusive) };
    let file = args.module.file.display();
    let Ok(original) = marked.case.predict().inspect_err(|cause| eprintln!("tlafuzz: {file}: {cause}")) else {
        return Ok(Status::Inconclusive);
    };
    ensure!(original.verdict() == Verdict::Pass, "{file} has a {original}, so every mutant would seem to be caught");
    let mut counts = [0; 4];
    for (number, mutant) in (1..).zip(mutants(&marked, &original)) {
        let name = format!("{number:04}-{}", mutant.operator);
        write(&marked, &mutant, &args.module, &args.output.join(&name))?;
        let (kind, fate) = match &mutant.fate {
            Fate::Caught(checks) => (0, format!("caught by {}", checks.join(", "))),
            Fate::Survives => (1, "SURVIVES".into()),
            Fate::Breaks(cause) => (2, format!("has an error ({cause})")),
            Fate::Undecided(cause) => (3, format!("undecided ({cause})")),
        };
        counts[kind] += 1;
        writeln!(stdout(), "{name}: {fate}: {}: {} for {}", mutant.place, mutant.new, mutant.old)?;
    }
    let ([caught, survive, broken, undecided], all) = (counts, counts.iter().sum::<usize>());
    let summary = format!("{caught} caught, {survive} survive, {broken} have an error, {undecided} undecided");
    writeln!(stdout(), "{all} mutants: {summary}")?;
    Ok(Status::Clean)
}

/// Writes a mutant with the module's unchanged files and its configuration, so that a checker can run in the folder.
fn write(marked: &MarkedModule, mutant: &Mutant, module: &Module, folder: &Path) -> Result<()> {
    let mut files: BTreeMap<_, _> = marked.files().collect();
    files.extend(mutant.files.iter().map(|file| (&file.name, &file.new)));
    let config = folder.join(module.file.with_extension("cfg").file_name().unwrap_or_default());
    fs::create_dir_all(folder)
        .and_then(|()| files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)))
        .and_then(|()| module.config.iter().try_for_each(|given| fs::copy(given, &config).map(drop)))
        .with_context(|| format!("cannot write to {}", folder.display()))
}
