//! A report before it has a format. Every string in it is plain text.

use itertools::Itertools;

pub(super) enum Block {
    /// A heading's level, from 1, and its title.
    Heading(usize, String),
    Paragraph(String),
    Code(String),
    Table(Table),
    Chart(Chart),
    /// A block that shows only once its title is clicked.
    Folded(String, Box<Block>),
}

pub(super) struct Table {
    pub(super) head: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
    /// The relative URL to which the first cell of each row links. Most tables have none.
    pub(super) links: Vec<String>,
}

/// A count that only rises, over time.
pub(super) struct Chart {
    pub(super) title: String,
    /// Each second at which the count rises, with the new count.
    pub(super) steps: Vec<(u64, usize)>,
    pub(super) seconds: u64,
}

impl Block {
    pub(super) fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Block {
        let rows = rows.into_iter().map(Vec::from).collect();
        Block::Table(Table { head: head.map(String::from).into(), rows, links: Vec::new() })
    }
}

impl Table {
    /// Whether a column holds numbers, and so is set to the right.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let is_number = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit() || b".%".contains(&byte));
        self.rows.iter().all(|row| is_number(&row[column]))
    }
}

impl Chart {
    pub(super) fn at(&self, second: u64) -> usize {
        self.steps[..self.steps.partition_point(|step| step.0 <= second)].last().map_or(0, |step| step.1)
    }

    /// The chart as a table of a few moments, each twice as late as the one before.
    pub(super) fn table(&self) -> Table {
        let moments = (0..6).rev().map(|halvings| self.seconds >> halvings).dedup();
        let rows = moments.map(|second| vec![duration(second), self.at(second).to_string()]);
        Table { head: vec!["After".into(), self.title.clone()], rows: rows.collect(), links: Vec::new() }
    }
}

/// Formats seconds in their two largest units, such as `1h 5m`.
pub(super) fn duration(seconds: u64) -> String {
    let whole = humantime::format_duration(std::time::Duration::from_secs(seconds)).to_string();
    whole.split(' ').take(2).join(" ")
}
