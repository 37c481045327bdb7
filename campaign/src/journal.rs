//! What one fuzzing process has done, saved as it goes for `tlafuzz report`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tlafuzz_core::measure::OperatorCounts;
use tlafuzz_core::{Case, Technique};
use tlafuzz_oracles::{Checker, sha256};

use crate::store::files::{Care, files_in};
use crate::store::layout::RUNS;
use crate::{Campaign, Tally, or_skip, versioned};

const FORMAT: u32 = 1;

/// A process that is killed loses at most this much of its record.
const SAVE_EVERY: Duration = Duration::from_secs(10);

/// The stored form.
#[derive(Debug, Deserialize, Serialize)]
pub struct Record {
    format: u32,
    /// Of the process.
    pub technique: String,
    /// In seconds since 1970.
    pub started: f64,
    /// Its counts.
    pub tally: Tally,
    pub(crate) operators: BTreeMap<String, u64>,
    /// In the order of the tally's checkers.
    pub(crate) builds: Vec<Reach>,
}

/// How far a process got in one build.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Reach {
    pub(crate) version: String,
    pub(crate) sha256: String,
    /// The name of the file that says whose each edge is.
    pub(crate) classes: String,
    /// Each edge that was taken, and how many seconds into the run it first was.
    pub(crate) first_hits: Vec<(u32, u32)>,
}

pub(crate) struct Journal {
    file: PathBuf,
    record: Record,
    operators: OperatorCounts,
    /// Earlier runs have counted these hits.
    replayed: Tally,
    saved: Instant,
}

impl Journal {
    pub(crate) fn start<'c>(
        campaign: &Campaign,
        technique: Technique,
        checkers: impl Iterator<Item = &'c dyn Checker>,
        replayed: &Tally,
    ) -> Result<Journal> {
        let (folder, started) = (campaign.directory.join(RUNS), versioned::now());
        let reach = |checker: &dyn Checker| {
            let (build, classes) =
                (checker.build().clone(), format!("classes-{}.txt", &sha256(checker.classes())[..16]));
            if !folder.join(&classes).exists() {
                campaign.write(&folder.join(&classes), checker.classes().as_bytes(), Care::Durable)?;
            }
            Ok(Reach { version: build.version, sha256: build.sha256, classes, first_hits: Vec::new() })
        };
        let record = Record {
            format: FORMAT,
            technique: technique.to_string(),
            started,
            tally: Tally::default(),
            operators: BTreeMap::new(),
            builds: checkers.map(reach).collect::<Result<_>>()?,
        };
        let file = folder.join(format!("{:.0}-{}.cbor", started * 1000.0, std::process::id()));
        Ok(Journal {
            file,
            record,
            operators: OperatorCounts::default(),
            replayed: replayed.clone(),
            saved: Instant::now(),
        })
    }

    pub(crate) fn add_case(&mut self, case: &Case) {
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
        campaign.write(&self.file, &versioned::encode(&self.record)?, Care::Durable)
    }
}

impl Campaign {
    /// Of every process that has fuzzed here, oldest first. A damaged one is named and skipped.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        let files = files_in(&self.directory.join(RUNS)).into_iter().filter(|file| crate::input::is_entry(file));
        files.filter_map(|file| or_skip(versioned::load(&file, |bytes| versioned::decode(bytes, FORMAT))))
    }
}
