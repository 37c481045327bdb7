//! `tlafuzz report`: writes a campaign's results as Markdown, HTML and CSV.

mod document;
mod findings;
mod html;
mod markdown;
mod sections;
mod triage_csv;

use std::collections::BTreeMap;
use std::io::{Write, stdout};

use anyhow::Result;
use findings::Hits;
use tlafuzz_campaign::write_atomically;
use triage_csv::TriageCsv;

use crate::{Corpus, Status};

pub(crate) fn run(corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.existing()?;
    let (mut triage, mut folders, mut hits) = (TriageCsv::new()?, BTreeMap::new(), Hits::default());
    for (file, entry) in campaign.entries() {
        let file = file.strip_prefix(campaign.directory())?;
        triage.add(file, &entry)?;
        hits.add(&entry);
        *folders.entry(file.parent().unwrap_or(file).display().to_string()).or_default() += 1;
    }
    let blocks = sections::all(&campaign, &folders, &hits);
    for (name, contents) in [
        ("report.md", markdown::render(&blocks).into_bytes()),
        ("report.html", html::render(&blocks).into_bytes()),
        ("triage.csv", triage.finish()?),
    ] {
        let file = campaign.directory().join(name);
        write_atomically(&file, &contents)?;
        writeln!(stdout(), "{}", file.display())?;
    }
    Ok(Status::Clean)
}
