//! `triage.csv`: a row for each answer that was no agreement.

use std::path::Path;

use anyhow::Result;
use tlafuzz_campaign::{Answer, Entry};

const HEAD: [&str; 10] =
    ["entry", "technique", "checker", "version", "outcome", "id", "verdict", "failure", "expected", "account"];

/// The longest cell that a spreadsheet takes.
const MAX_CHARACTERS: usize = 32_000;

pub(super) struct TriageCsv(csv::Writer<Vec<u8>>);

/// Keeps a cell as text. A spreadsheet would run what starts like a formula, and turn the version 2.20 into 2.2.
fn as_text(cell: &str) -> String {
    let start = cell.trim_start().chars().next().unwrap_or('a');
    let is_risky = "=+-@＝＋－＠".contains(start) || cell.starts_with(['\t', '\r']) || cell.parse::<f64>().is_ok();
    is_risky.then_some('\'').into_iter().chain(cell.chars().take(MAX_CHARACTERS)).collect()
}

impl TriageCsv {
    pub(super) fn new() -> Result<TriageCsv> {
        // Excel reads UTF-8 only after a byte-order mark. Quotes keep a semicolon from splitting a cell.
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer("\u{feff}".into());
        writer.write_record(HEAD)?;
        Ok(TriageCsv(writer))
    }

    pub(super) fn add(&mut self, file: &Path, entry: &Entry) -> Result<()> {
        let (file, technique, expected) = (file.to_string_lossy(), &entry.made.technique, &entry.expected.account);
        for answer in entry.checkers.iter().filter(|answer| !["agree", "conforms"].contains(&&*answer.outcome)) {
            let Answer { name, version, outcome, verdict, account, .. } = answer;
            let [id, failure] = [&answer.id, &answer.failure].map(|field| field.as_deref().unwrap_or_default());
            let cells = [&*file, technique, name, version, outcome, id, verdict, failure, expected, account];
            self.0.write_record(cells.map(as_text))?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Vec<u8>> {
        Ok(self.0.into_inner().map_err(|error| error.into_error())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_or_a_number_stays_text() {
        for risky in ["=1+1", " +A1", "-1 \\div 2", "@SUM(A1)", "\tx", "2.20"] {
            assert_eq!(as_text(risky), format!("'{risky}"));
        }
        assert_eq!(["", "x = -1"].map(as_text), ["", "x = -1"]);
    }
}
