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
    let row = |cells: &[String], link: Option<&String>| {
        let mut cells = cells.iter().map(|cell| text(cell)).collect_vec();
        link.into_iter().for_each(|link| cells[0] = format!("[{}]({link})", cells[0]));
        line(cells)
    };
    let rows = table.rows.iter().enumerate().map(|(index, cells)| row(cells, table.links.get(index)));
    let rule = (0..table.head.len()).map(|column| if table.is_numeric(column) { "---:" } else { "---" }.into());
    [row(&table.head, None), line(rule.collect())].into_iter().chain(rows).collect()
}

fn render_block(block: &Block) -> String {
    match block {
        Block::Heading(level, title) => format!("{} {}\n", "#".repeat(*level), text(title)),
        Block::Paragraph(words) => text(words) + "\n",
        Block::Code(code) => {
            let fence = "`".repeat(code.split(|character| character != '`').map(str::len).fold(2, usize::max) + 1);
            format!("{fence}text\n{}\n{fence}\n", code.trim_end())
        }
        Block::Table(table) => render_table(table),
        Block::Chart(chart) => render_table(&chart.table()),
        Block::Folded(title, inner) => {
            format!(
                "<details><summary>{}</summary>\n\n{}\n</details>\n",
                html_escape::encode_text(title),
                render_block(inner)
            )
        }
    }
}

pub(super) fn render(blocks: &[Block]) -> String {
    blocks.iter().map(render_block).join("\n")
}
