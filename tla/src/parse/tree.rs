//! Parses one module with tree-sitter, and says where a syntax error is.

use std::sync::mpsc;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::text::Source;
use super::{Read, ReadError, nesting};

pub(super) fn parse(source: &Source) -> Read<Tree> {
    nesting::check(source)?;
    match parse_to_first_error(&mut parser(), &source.code) {
        Some(tree) if !tree.root_node().has_error() => Ok(tree),
        _ => Err(syntax_error(source)),
    }
}

fn parser() -> Parser {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_tlaplus::LANGUAGE.into()).expect("the grammar suits the library");
    parser
}

/// Parses until the first error. Recovery from errors is slow on garbage, and of no use here.
fn parse_to_first_error(parser: &mut Parser, code: &str) -> Option<Tree> {
    let mut stop = |state: &ParseState| state.has_error();
    let options = ParseOptions::new().progress_callback(&mut stop);
    parser.parse_with_options(&mut |offset, _| code.as_bytes().get(offset..).unwrap_or_default(), None, Some(options))
}

/// Locates a syntax error. A recovered tree can blame a whole module, so this parses again and reads from the
/// parser's log at which token it first got stuck.
fn syntax_error(source: &Source) -> ReadError {
    let (mut parser, (logged, positions), mut is_stuck) = (parser(), mpsc::channel(), false);
    parser.set_logger(Some(Box::new(move |_, message| {
        is_stuck |= message.starts_with("resume version");
        let position = || {
            let (row, column) = message.strip_prefix("process version")?.split_once("row:")?.1.split_once(", col:")?;
            Some((row.parse().ok()?, column.parse().ok()?))
        };
        if !is_stuck && let Some(position) = position() {
            logged.send(position).ok();
        }
    })));
    parse_to_first_error(&mut parser, &source.code);
    let (row, column): (usize, usize) = positions.try_iter().max().unwrap_or_default();
    let lines = source.code.lines().enumerate().skip(row);
    let mut rests =
        lines.map(|(at, line)| (at, line.get(if at == row { column } else { 0 }..).unwrap_or_default().trim()));
    let (row, rest) = rests.find(|(_, rest)| !rest.is_empty()).unwrap_or((row, ""));
    let excerpt: String = rest.chars().take(30).collect();
    ReadError::Invalid(format!("{}: syntax error at `{excerpt}`", source.place(row)))
}

/// The children of a node that carry meaning: the named ones, without punctuation.
pub(super) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    const PUNCTUATION: [&str; 16] = [
        "def_eq",
        "set_in",
        "gets",
        "all_map_to",
        "maps_to",
        "langle_bracket",
        "rangle_bracket",
        "rangle_bracket_sub",
        "case_box",
        "case_arrow",
        "label_as",
        "bullet_conj",
        "bullet_disj",
        "header_line",
        "single_line",
        "double_line",
    ];
    node.named_children(&mut node.walk()).filter(|child| !PUNCTUATION.contains(&child.kind())).collect()
}
