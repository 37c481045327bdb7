//! `tlafuzz shrink` and `tlafuzz witness`: reduce a finding, and write its reproducer.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, bail};
use tlafuzz_campaign::{findings, write_atomically};
use tlafuzz_triage::{Defect, Triager};

use crate::shared::interrupt::on_interrupt;
use crate::shared::options::{FindingFile, ensure_empty, replaced_input};
use crate::{Corpus, Status};

/// The exit status by which a shell reports death by Ctrl-C.
const INTERRUPTED: i32 = 130;

/// The smallest case so far, which is printed if the user interrupts the shrinking.
static BEST: Mutex<String> = Mutex::new(String::new());

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FindingFile,
    /// Where the shrunk case file goes [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct WitnessArgs {
    #[command(flatten)]
    file: FindingFile,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Leaves the case unshrunk
    #[arg(long)]
    as_is: bool,
    /// Takes the input for the id of a known defect, and writes the witness of its reproducer
    #[arg(long)]
    defect: bool,
}

fn print_best() -> std::io::Result<()> {
    BEST.lock().map_or(Ok(()), |mut best| stdout().write_all(std::mem::take(&mut *best).as_bytes()))
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let (campaign, case) = args.file.open(corpus)?;
    if let Some(file) = args.output.as_ref().and_then(|output| replaced_input(output, args.file.sources(&case))) {
        bail!("the output would replace the input {}: name another file", file.display());
    }
    on_interrupt(|| process::exit(print_best().map_or(Status::Broken as i32, |()| INTERRUPTED)))?;

    let (mut triagers, mut size) = (campaign.start_checkers()?, 0);
    let shrunk = findings::shrink(&mut triagers, &case, &mut |best| {
        let text = best.to_string();
        if std::mem::replace(&mut size, text.len()) != text.len() {
            eprintln!("tlafuzz: {} lines, {} bytes", text.lines().count(), text.len());
        }
        match &args.output {
            Some(file) => write_atomically(file, text.as_bytes()),
            None => BEST.lock().map(|mut best| *best = text).map_err(|_| anyhow!("the lock is poisoned")),
        }
    });
    let (triager, defect) = shrunk?.map_err(|accounts| args.file.no_finding(&accounts))?;
    print_best()?;
    eprintln!("{} is wrong: {}\n{}", defect.build, defect.hit.wrong.symptom(), defect.hit.wrong);
    match campaign.has_directory() {
        true => eprintln!("  finding: {}", campaign.file(triager, &defect)?.display()),
        false => eprintln!("  id: {}", defect.id()),
    }
    Ok(Status::Clean)
}

pub(crate) fn witness(args: &WitnessArgs, corpus: &Corpus) -> Result<Status> {
    ensure_empty(&args.output)?;
    if args.defect {
        let id = args.file.input.to_string_lossy();
        let (signature, mut triager) = corpus.settings_for(None)?.with_long_timeouts().start_checker_of(&id)?;
        let shown = signature.reproducers().find_map(|case| triager.defect(case).map(Result::ok).transpose());
        let defect = shown.with_context(|| format!("{} does not have {id}", triager.checker().build()))??;
        let defect = described(&mut triager, defect)?;
        return write_witness(&mut triager, &defect, &args.output);
    }
    let (campaign, case) = args.file.open(corpus)?;
    let mut triagers = campaign.start_checkers()?;
    let found = match args.as_is {
        true => findings::first_defect(&mut triagers, &case),
        false => findings::shrink(&mut triagers, &case, &mut |_| Ok(())),
    };
    let (triager, defect) = found?.map_err(|accounts| args.file.no_finding(&accounts))?;
    let defect = if args.as_is { described(triager, defect)? } else { defect };
    write_witness(triager, &defect, &args.output)
}

/// Adds the term at fault and the place in the checker, which only a shrunk defect has already.
fn described(triager: &mut Triager, mut defect: Defect) -> Result<Defect> {
    (defect.explanation, defect.place) = (triager.explain(&defect)?, triager.localise(&defect)?);
    Ok(defect)
}

fn write_witness(triager: &mut Triager, defect: &Defect, folder: &Path) -> Result<Status> {
    findings::write_finding(triager, defect, folder)?;
    writeln!(stdout(), "{}: {}", defect.id(), folder.join("report.md").display())?;
    Ok(Status::Clean)
}
