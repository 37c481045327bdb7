//! What is stored of one input: a CBOR map.

mod answer;

use std::io::{Read, Write};
use std::path::Path;

pub(crate) use answer::verdict_of;
pub use answer::{Answer, Expectation};
use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use tlafuzz_core::Case;
use tlafuzz_oracles::{Build, Expected, Trace, sha256};
use tlafuzz_triage::RunResult;

use super::files;

const FORMAT: u32 = 1;

/// One input, and what became of it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    format: u32,
    /// The bytes of the input.
    #[serde(with = "serde_bytes")]
    pub input: Vec<u8>,
    /// The case file.
    pub case: String,
    /// A hash of the input and the case file, which reveals a damaged entry.
    checksum: String,
    /// Where the input came from.
    pub made: Origin,
    /// When the input was judged, in seconds since 1970.
    pub time: u64,
    /// The prediction.
    pub expected: Expectation,
    /// The answer of each checker that was asked.
    pub checkers: Vec<Answer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

/// How an input was made.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The technique of the run.
    pub technique: String,
    /// `fresh`, `mutant`, `corpus` or `file`.
    pub source: String,
    /// The SHA-256 of the corpus input that a mutant descends from.
    pub parent: Option<String>,
    /// The mutations that were applied, in order.
    pub operators: Vec<String>,
}

/// An input's edge counts, which save a resumed run from asking the same checkers again.
#[derive(Clone, Debug, Deserialize, Serialize)]
struct Coverage {
    /// A hash of the checkers and their settings.
    setup: String,
    /// The edge counts of all checkers, concatenated and compressed with zlib.
    #[serde(with = "serde_bytes")]
    counts: Vec<u8>,
}

pub(crate) fn is_entry(path: &Path) -> bool {
    path.extension() == Some("cbor".as_ref())
}

fn checksum(input: &[u8], case: &str) -> String {
    sha256([input, case.as_bytes()].concat())[..16].to_owned()
}

impl Entry {
    /// Builds an entry. `has_traces` adds the checkers' traces, which a plain agreement does not need.
    pub(crate) fn new(
        bytes: &[u8],
        (case, expected): (&Case, Expected<'_>),
        made: Origin,
        results: &[(&Build, &RunResult)],
        has_traces: bool,
    ) -> Entry {
        let answer = |(build, result): &(&Build, &RunResult)| {
            let mut answer = Answer::new(case, build, result);
            let states = result.report.trace.as_ref().filter(|_| has_traces);
            answer.trace = states.map(|states| Trace::new(case, states).to_itf());
            answer
        };
        let (expected, case) = (Expectation::new(case, expected), case.to_string());
        Entry {
            format: FORMAT,
            input: bytes.to_vec(),
            checksum: checksum(bytes, &case),
            case,
            made,
            time: files::now() as u64,
            expected,
            checkers: results.iter().map(answer).collect(),
            coverage: None,
        }
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        files::encode_cbor(self)
    }

    /// Replaces the input by other bytes that stand for the same case.
    pub(crate) fn with_input(self, input: Vec<u8>) -> Entry {
        Entry { checksum: checksum(&input, &self.case), input, ..self }
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Entry> {
        let entry: Entry = files::decode_cbor(bytes, FORMAT)?;
        ensure!(entry.checksum == checksum(&entry.input, &entry.case), "it is damaged");
        Ok(entry)
    }

    /// Reads an entry's file. Any error names the file.
    pub fn load(file: &Path) -> Result<Entry> {
        files::load(file, Entry::from_bytes)
    }

    /// The id of the entry's first disagreement.
    pub fn finding(&self) -> Option<&str> {
        self.checkers.iter().find(|checker| checker.outcome == answer::DISAGREE)?.id.as_deref()
    }

    /// The entry as JSON, with the input in hexadecimal and without the edge counts.
    pub fn envelope(&self) -> Result<String> {
        let mut json = serde_json::to_value(Entry { coverage: None, ..self.clone() })?;
        json["input"] = hex::encode(&self.input).into();
        Ok(serde_json::to_string_pretty(&json)? + "\n")
    }

    /// The first trace that a checker reported.
    pub(crate) fn trace(&self) -> Result<Trace> {
        let trace = self.checkers.iter().find_map(|answer| answer.trace.as_ref()).context("it holds no trace")?;
        Trace::read(trace).map_err(anyhow::Error::msg)
    }

    pub(crate) fn set_coverage<'c>(&mut self, setup: &str, mut parts: impl Iterator<Item = &'c [u8]>) -> Result<()> {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        parts.try_for_each(|part| packed.write_all(part))?;
        self.coverage = Some(Coverage { setup: setup.to_owned(), counts: packed.finish()? });
        Ok(())
    }

    /// The stored edge counts, if they were recorded with this set-up hash.
    pub(crate) fn coverage(&self, setup: &str, length: usize) -> Option<Vec<u8>> {
        let (stored, mut counts) = (self.coverage.as_ref().filter(|stored| stored.setup == setup)?, Vec::new());
        ZlibDecoder::new(&stored.counts[..]).take(length as u64 + 1).read_to_end(&mut counts).ok()?;
        (counts.len() == length).then_some(counts)
    }
}
