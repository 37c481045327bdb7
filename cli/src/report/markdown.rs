//! A report as Markdown.

use itertools::Itertools;

use super::document::{Block, Table};

/// Escapes plain text into one line in which nothing is markup.
fn text(plain: &str) -> String {
    let escaped = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' | '@' => format!("\\{character}"),
        _ if character.is_control() => " ".into(),
        _ => character.into(),
    };
    plain.chars().map(escaped).collect()
}

fn render_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let row = |cells: &Vec<String>| line(cells.iter().map(|cell| text(cell)).collect());
    let rule = (0..table.head.len()).map(|column| if table.is_numeric(column) { "---:" } else { "---" }.into());
    [row(&table.head), line(rule.collect())].into_iter().chain(table.rows.iter().map(row)).collect()
}

pub(super) fn render(blocks: &[Block]) -> String {
    let render = |block: &Block| match block {
        Block::Heading(level, title) => format!("{} {}\n", "#".repeat(*level), text(title)),
        Block::Paragraph(words) => text(words) + "\n",
        Block::Code(code) => {
            let fence = "`".repeat(code.split(|character| character != '`').map(str::len).fold(2, usize::max) + 1);
            format!("{fence}text\n{}\n{fence}\n", code.trim_end())
        }
        Block::Table(table) => render_table(table),
        Block::Chart(chart) => render_table(&chart.table()),
    };
    blocks.iter().map(render).join("\n")
}
