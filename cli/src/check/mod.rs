//! `tlafuzz check`: judges the checkers on given files.

mod summary;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use summary::Summary;
use tlafuzz_campaign::{Campaign, Input, check_all};
use tlafuzz_core::ReadError;
use tlafuzz_oracles::{ENCODING, LENGTH, check_option};
use tlafuzz_triage::Triager;
use walkdir::WalkDir;

use crate::shared::options::Reading;
use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    reading: Reading,
    /// The most steps that Apalache searches [default: as many as the interpreter finds to be enough]
    #[arg(long, value_name = "N")]
    length: Option<u32>,
    /// Sets a run option as a case file's header would, such as tlc.continue=on. May be repeated
    #[arg(long = "option", value_name = "KEY=VALUE", value_parser = parse_option)]
    options: Vec<(String, String)>,
    /// Prints one JSON object for each input
    #[arg(long)]
    json: bool,
    /// Modules, case files, artifacts, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

fn parse_option(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    check_option(key, value).map(|()| (key.into(), value.into()))
}

/// The command exits with the first of these statuses that some input has.
const GRAVITY: [Status; 3] = [Status::Finding, Status::Broken, Status::Inconclusive];

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let files = args.inputs.iter().map(|input| files_of(input)).collect::<Result<Vec<_>>>()?.concat();
    // The checkers start when the first input has been read, so that a mistake in it is reported at once.
    let mut running: Option<(Campaign, Vec<Triager>)> = None;
    let mut statuses = Vec::new();
    for file in &files {
        let campaign = corpus.settings_for(Some(file))?.with_long_timeouts();
        let summary = match args.reading.open(file, &campaign) {
            Ok(mut input) => {
                args.length.into_iter().for_each(|length| LENGTH.set(input.case.options_mut(), length as usize));
                input.case.options_mut().extend(args.options.iter().cloned());
                let wants_encoding = !input.case.is_generated() && !ENCODING.is_in(input.case.options());
                if let Some(encoding) = campaign.pace().encodings.into_iter().next().filter(|_| wants_encoding) {
                    ENCODING.set(input.case.options_mut(), encoding);
                }
                let (_, checkers) = match &mut running {
                    Some(running) if running.0.directory() == campaign.directory() => running,
                    _ => running.insert(campaign.start_checkers().map(|checkers| (campaign, checkers))?),
                };
                judge(file, &input, checkers)?
            }
            Err(ref error) if let Some(ReadError::Unsupported(cause)) = error.downcast_ref() => {
                Summary::unread(file, cause)
            }
            Err(error) => {
                eprintln!("tlafuzz: {error:#}");
                statuses.push(Status::Broken);
                continue;
            }
        };
        writeln!(stdout(), "{}", if args.json { serde_json::to_string(&summary)? } else { summary.to_string() })?;
        statuses.push(summary.status());
    }
    Ok(GRAVITY.into_iter().find(|status| statuses.contains(status)).unwrap_or(Status::Clean))
}

fn judge(file: &Path, input: &Input, triagers: &mut [Triager]) -> Result<Summary> {
    input.check_rules()?;
    input.check_claim().map_err(|contradiction| anyhow!("{}: {contradiction}", file.display()))?;
    let mut summary = Summary::new(file, input);
    for (result, triager) in check_all(triagers, input)?.iter().flatten().zip(triagers) {
        summary.add(input, triager.checker().build(), result);
    }
    Ok(summary)
}

/// Expands a folder to its entries, case files, modules with a configuration, and files with no extension.
fn files_of(input: &Path) -> Result<Vec<PathBuf>> {
    if !input.is_dir() {
        return Ok(vec![input.to_owned()]);
    }
    let is_case_file = |file: &Path| std::fs::read_to_string(file).is_ok_and(|text| text.contains("---- CONFIG "));
    let is_input = |file: &PathBuf| match file.extension() {
        Some(extension) if extension == "cbor" => !file.with_extension("tla").is_file(),
        Some(extension) => extension == "tla" && (file.with_extension("cfg").is_file() || is_case_file(file)),
        None => file.is_file(),
    };
    let entries = WalkDir::new(input).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.');
    let mut files = visible.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    files.retain(is_input);
    ensure!(!files.is_empty(), "{} holds no case file, raw input, or module with a configuration", input.display());
    Ok(files)
}
