//! What one fuzzing process has done, saved as it goes for `tlafuzz report`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tlafuzz_core::measure::OperatorCounts;
use tlafuzz_core::{Case, Technique};
use tlafuzz_oracles::{Checker, sha256};

use super::entries_in;
use super::files::{self, Durability};
use super::layout::RUNS;
use crate::{Campaign, How, Tally, or_skip};

const FORMAT: u32 = 1;

/// A process that is killed loses at most this much of its record.
const SAVE_EVERY: Duration = Duration::from_secs(10);

/// The stored record of one fuzzing process.
#[derive(Debug, Deserialize, Serialize)]
pub struct Record {
    format: u32,
    /// The technique that the process ran, or `all`.
    pub technique: String,
    /// The inputs of each technique, if the process ran `all`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) techniques: BTreeMap<String, u64>,
    /// When the process started, in seconds since 1970.
    pub started: f64,
    /// The counts of the process.
    pub tally: Tally,
    pub(crate) operators: BTreeMap<String, u64>,
    /// The coverage of each checker, in the order of the tally's checkers.
    pub(crate) builds: Vec<BuildRecord>,
}

/// The coverage that a process reached in one build of a checker.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct BuildRecord {
    pub(crate) version: String,
    pub(crate) sha256: String,
    /// The name of the file that maps the edges to classes.
    pub(crate) classes: String,
    /// Each edge that was taken, with the second of the run in which it was first taken.
    pub(crate) first_hits: Vec<(u32, u32)>,
}

pub(crate) struct Journal {
    file: PathBuf,
    record: Record,
    operators: OperatorCounts,
    /// The tally after stored findings were replayed. Earlier runs have recorded those hits, so this one does not.
    replayed: Tally,
    saved: Instant,
}

impl Journal {
    pub(crate) fn start<'c>(
        campaign: &Campaign,
        how: How,
        checkers: impl Iterator<Item = &'c dyn Checker>,
        replayed: &Tally,
    ) -> Result<Journal> {
        let (folder, started) = (campaign.directory.join(RUNS), files::now());
        let build_record = |checker: &dyn Checker| {
            let build = checker.build().clone();
            let classes = format!("classes-{}.txt", &sha256(checker.classes())[..16]);
            if !folder.join(&classes).exists() {
                campaign.write(&folder.join(&classes), checker.classes().as_bytes(), Durability::Synced)?;
            }
            Ok(BuildRecord { version: build.version, sha256: build.sha256, classes, first_hits: Vec::new() })
        };
        let record = Record {
            format: FORMAT,
            technique: how.name().into(),
            techniques: BTreeMap::new(),
            started,
            tally: Tally::default(),
            operators: BTreeMap::new(),
            builds: checkers.map(build_record).collect::<Result<_>>()?,
        };
        let file = folder.join(format!("{:.0}-{}.cbor", started * 1000.0, std::process::id()));
        let (operators, replayed) = (OperatorCounts::default(), replayed.clone());
        Ok(Journal { file, record, operators, replayed, saved: Instant::now() })
    }

    pub(crate) fn add_case(&mut self, technique: Technique, case: &Case) {
        if self.record.technique != technique.name() {
            *self.record.techniques.entry(technique.to_string()).or_default() += 1;
        }
        self.operators.add(case);
    }

    pub(crate) fn add_edges(&mut self, checker: usize, edges: &[u32], seconds: f64) {
        self.record.builds[checker].first_hits.extend(edges.iter().map(|edge| (*edge, seconds as u32)));
    }

    pub(crate) fn is_due(&self) -> bool {
        self.saved.elapsed() >= SAVE_EVERY
    }

    pub(crate) fn save(&mut self, campaign: &Campaign, tally: &Tally) -> Result<()> {
        (self.record.tally, self.record.operators) = (tally.since(&self.replayed), self.operators.named().collect());
        self.saved = Instant::now();
        campaign.write(&self.file, &files::encode_cbor(&self.record)?, Durability::Synced)
    }
}

impl Campaign {
    /// The record of every process that has fuzzed here, oldest first. A damaged record is skipped with a warning.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        let load = |file: PathBuf| or_skip(files::load(&file, |bytes| files::decode_cbor(bytes, FORMAT)));
        entries_in(&self.directory.join(RUNS)).filter_map(load)
    }
}
