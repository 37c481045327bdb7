//! `tlafuzz shrink` and `tlafuzz witness`.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Mutex;

use anyhow::{Result, anyhow, bail};
use tlafuzz_campaign::{findings, write_whole};

use crate::interrupt::on_interrupt;
use crate::options::{Reading, ensure_empty};
use crate::{Corpus, Status};

/// As a shell reports death by Ctrl-C.
const INTERRUPTED: i32 = 130;

/// What to print if the user will not wait.
static BEST: Mutex<String> = Mutex::new(String::new());

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    reading: Reading,
    /// Where the shrunk case file goes [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// An artifact, an entry, a case file or a module
    input: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct WitnessArgs {
    #[command(flatten)]
    reading: Reading,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Leaves the case unshrunk
    #[arg(long)]
    as_is: bool,
    /// An artifact, an entry, a case file or a module
    input: PathBuf,
}

pub(crate) fn no_finding(input: &Path, accounts: &str) -> anyhow::Error {
    let hint =
        if accounts.contains("known defect") { " (TLAFUZZ_SIGNATURES=none turns the signatures off)" } else { "" };
    anyhow!("{} is no finding: {accounts}{hint}", input.display())
}

fn print_best() -> std::io::Result<()> {
    BEST.lock().map_or(Ok(()), |mut best| stdout().write_all(std::mem::take(&mut *best).as_bytes()))
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.settings_for(Some(&args.input))?;
    let case = args.reading.open(&args.input, &campaign)?.case;
    if let Some(output) = args.output.as_ref().and_then(|file| file.canonicalize().ok()) {
        let is_output = |file: &PathBuf| file.canonicalize().is_ok_and(|file| file == output);
        let replaced = args.reading.files_of(&args.input, &case).into_iter().find(is_output);
        replaced
            .map_or(Ok(()), |file| bail!("the output would replace the input {}: name another file", file.display()))?;
    }
    on_interrupt(|| process::exit(print_best().map_or(Status::Broken as i32, |()| INTERRUPTED)))?;

    let campaign = campaign.suited_to(&case);
    let (mut triagers, mut size) = (campaign.start_checkers()?, 0);
    let shrunk = findings::shrink(&mut triagers, &case, &mut |best| {
        let text = best.to_string();
        if std::mem::replace(&mut size, text.len()) != text.len() {
            eprintln!("tlafuzz: {} lines, {} bytes", text.lines().count(), text.len());
        }
        match &args.output {
            Some(file) => write_whole(file, text.as_bytes()),
            None => BEST.lock().map(|mut best| *best = text).map_err(|_| anyhow!("the lock is poisoned")),
        }
    });
    let (triager, defect) = shrunk?.map_err(|accounts| no_finding(&args.input, &accounts))?;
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
    let campaign = corpus.settings_for(Some(&args.input))?;
    let case = args.reading.open(&args.input, &campaign)?.case;
    let mut triagers = campaign.suited_to(&case).start_checkers()?;
    let found = match args.as_is {
        true => findings::first_defect(&mut triagers, &case),
        false => findings::shrink(&mut triagers, &case, &mut |_| Ok(())),
    };
    let (triager, mut defect) = found?.map_err(|accounts| no_finding(&args.input, &accounts))?;
    if args.as_is {
        defect.explanation = triager.explain(&defect)?;
    }
    findings::write_finding(triager, &defect, &args.output)?;
    writeln!(stdout(), "{}: {}", defect.id(), args.output.join("report.md").display())?;
    Ok(Status::Clean)
}
