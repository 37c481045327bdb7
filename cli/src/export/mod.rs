//! `tlafuzz export-db`: writes a campaign's entries, findings and coverage to an SQLite file.

use std::fs;
use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::{Connection, ToSql, params};
use tlafuzz_campaign::{Answer, Campaign, Entry, Tally};

use crate::{Corpus, Status};

pub(crate) fn run(corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.existing()?;
    let file = campaign.directory().join("corpus.sqlite");
    let write = || -> Result<()> {
        let folder = campaign.staging_folder()?;
        let staged = folder.path().join("corpus.sqlite");
        let database = Connection::open(&staged)?;
        // An unfinished file is thrown away, so it needs no journal.
        database.execute_batch(concat!("PRAGMA journal_mode = OFF; BEGIN;", include_str!("schema.sql")))?;
        fill(&database, &campaign)?;
        database.execute_batch("COMMIT")?;
        drop(database);
        Ok(fs::rename(staged, &file)?)
    };
    write().with_context(|| format!("cannot write {}", file.display()))?;
    writeln!(stdout(), "{}", file.display())?;
    Ok(Status::Clean)
}

/// Inserts a row, and returns its id.
fn insert(database: &Connection, table: &'static str, values: &[&dyn ToSql]) -> Result<i64> {
    let statement = format!("INSERT INTO {table} VALUES ({})", vec!["?"; values.len()].join(", "));
    database.prepare(&statement)?.execute(values)?;
    Ok(database.last_insert_rowid())
}

fn fill(database: &Connection, campaign: &Campaign) -> Result<()> {
    for (file, entry) in campaign.entries() {
        add_entry(database, file.strip_prefix(campaign.directory())?, &entry)?;
    }
    for finding in campaign.findings() {
        let case = fs::read_to_string(campaign.case_of(&finding)).ok();
        insert(database, "findings", params![finding.id, finding.symptom, finding.headline, case])?;
    }
    for record in campaign.records() {
        let Tally { seconds, inputs, compared, known, findings, .. } = record.tally;
        let row = params![record.started, record.technique, seconds, inputs, compared, known, findings];
        insert(database, "runs", row)?;
    }
    let survey = campaign.survey();
    for build in &survey.builds {
        for (name, class) in &build.classes {
            insert(database, "classes", params![build.tally.name, build.sha256, name, class.edges, class.covered])?;
        }
    }
    survey.operators.iter().try_for_each(|(name, count)| insert(database, "operators", params![name, count]).map(drop))
}

#[rustfmt::skip]
fn add_entry(database: &Connection, file: &Path, entry: &Entry) -> Result<()> {
    let folder = file.parent().unwrap_or(file).to_string_lossy();
    let (hash, Entry { made, expected, .. }) = (file.file_stem().unwrap_or_default().to_string_lossy(), entry);
    let id = insert(database, "entries", params![
        None::<i64>, folder, hash, entry.time, made.technique, made.source, made.parent, made.operators.join(" "),
        expected.verdict, expected.distinct_states, expected.trace_steps, entry.input, entry.case,
    ])?;
    for answer in &entry.checkers {
        let Answer { name, version, sha256, verdict, failure, outcome, seconds, metrics, account, .. } = answer;
        insert(database, "answers", params![
            id, name, version, sha256, verdict, failure, outcome, answer.id, seconds,
            metrics.trace_length, metrics.distinct_states, metrics.projected_states, metrics.data_actions, account,
        ])?;
    }
    Ok(())
}
