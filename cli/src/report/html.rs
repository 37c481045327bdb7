//! A report as one page, which loads nothing and runs nothing.

use html_escape::{encode_quoted_attribute as attribute, encode_text as text};
use itertools::Itertools;

use super::document::{Block, Chart, Table, duration};

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>tlafuzz report</title>\n<style>\n",
    include_str!("style.css"),
    "</style>\n",
);

fn render_table(table: &Table) -> String {
    let is_numeric: Vec<bool> = (0..table.head.len()).map(|column| table.is_numeric(column)).collect();
    let class = |column: usize| if is_numeric[column] { " class=\"number\"" } else { "" };
    let head =
        table.head.iter().enumerate().map(|(column, title)| format!("<th{}>{}</th>", class(column), text(title)));
    let row = |(index, cells): (usize, &Vec<String>)| {
        let cell = |(column, cell): (usize, &String)| match table.links.get(index) {
            Some(link) if column == 0 => format!("<td><a href=\"{}\">{}</a></td>", attribute(link), text(cell)),
            // On a narrow screen such a row is a card, in which each cell has its title beside it.
            Some(_) => {
                format!("<td{} data-title=\"{}\">{}</td>", class(column), attribute(&table.head[column]), text(cell))
            }
            None => format!("<td{}>{}</td>", class(column), text(cell)),
        };
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).join(""))
    };
    let (head, rows) = (head.collect::<String>(), table.rows.iter().enumerate().map(row).join(""));
    let kind = if table.links.is_empty() { "table" } else { "cards" };
    format!("<div class=\"{kind}\"><table>\n<tr>{head}</tr>\n{rows}</table></div>")
}

fn render_chart(chart: &Chart) -> String {
    const LEFT: u64 = 56;
    const TOP: usize = 28;
    const WIDTH: u64 = 360;
    const HEIGHT: usize = 140;
    const MARKS: usize = 4;
    let most = chart.at(chart.seconds).max(1);
    let top = most.next_multiple_of(MARKS * 10_usize.pow(most.ilog10().saturating_sub(1)));
    let height_of = |count: usize| TOP + HEIGHT - count * HEIGHT / top;
    let point = |x: u64| format!("{},{} ", LEFT + x, height_of(chart.at(chart.seconds * x / WIDTH)));
    let mark = |index: usize| {
        let (count, x) = (top * index / MARKS, LEFT + WIDTH * index as u64 / MARKS as u64);
        let (y, time) = (height_of(count), duration(chart.seconds * index as u64 / MARKS as u64));
        format!(
            r#"<line x1="{LEFT}" x2="{}" y1="{y}" y2="{y}"/><text x="{}" y="{}" text-anchor="end">{count}</text><text x="{x}" y="{}" text-anchor="middle">{time}</text>"#,
            LEFT + WIDTH,
            LEFT - 8,
            y + 4,
            TOP + HEIGHT + 20
        )
    };
    format!(
        r#"<svg viewBox="0 0 450 200" role="img" aria-label="{}"><text x="{LEFT}" y="14">{}</text>{}<polyline points="{}"/></svg>"#,
        attribute(&format!("{}: {most} after {}", chart.title, duration(chart.seconds))),
        text(&chart.title),
        (0..=MARKS).map(mark).collect::<String>(),
        (0..=WIDTH).step_by(2).map(point).collect::<String>()
    )
}

fn render_block(block: &Block) -> String {
    match block {
        Block::Heading(level, title) => format!("<h{level}>{}</h{level}>", text(title)),
        Block::Paragraph(words) => format!("<p>{}</p>", text(words)),
        Block::Code(code) => format!("<pre>{}</pre>", text(code.trim_end())),
        Block::Table(table) => render_table(table),
        Block::Chart(chart) => render_chart(chart),
        Block::Folded(title, inner) => {
            format!("<details><summary>{}</summary>{}</details>", text(title), render_block(inner))
        }
    }
}

pub(super) fn render(blocks: &[Block]) -> String {
    format!("{HEAD}{}\n</html>\n", blocks.iter().map(render_block).join("\n"))
}
