//! Refuses deep nesting before the parser sees it: its scanner aborts the process when its state outgrows 1 KiB.

use rustc_hash::FxHashSet;

use super::text::{Source, is_word, string_length};
use super::{Read, ReadError};

/// The deepest nesting of expressions, brackets and modules. It bounds every recursion over the tree.
pub(super) const MAX_NESTING: usize = 200;
const MAX_LISTS: usize = 100;
const MAX_PROOF_LEVELS: usize = 50;

/// The largest sum of the columns of all tokens. The parser recounts each column from the start of its line.
const MAX_COLUMNS: usize = 50_000_000;

pub(super) fn too_deep(place: String) -> ReadError {
    ReadError::Invalid(format!(
        "{place}: nesting is too deep (the limits are {MAX_NESTING} expressions, {MAX_LISTS} bulleted lists and {MAX_PROOF_LEVELS} proof levels)"
    ))
}

/// Checks a module against the limits. It may overestimate: any `/\` or `\/` that does not plainly follow an operand
/// counts as a bullet.
pub(super) fn check(source: &Source) -> Read<()> {
    // The column of each open list, and the number of brackets around it.
    let mut lists: Vec<(usize, usize)> = Vec::new();
    let (mut brackets, mut follows_operand, mut levels) = (0_usize, false, FxHashSet::default());
    let mut columns = 0;
    for (row, line) in source.code.lines().enumerate() {
        let (mut rest, mut column) = (line, 0);
        while !rest.is_empty() {
            let token = first_token(rest);
            if token != " " {
                lists.truncate(lists.partition_point(|(start, _)| *start < column));
                match token {
                    "/\\" | "\\/" | "∧" | "∨" if !follows_operand || rest.len() == line.trim_start().len() => {
                        lists.push((column, brackets));
                    }
                    "(" | "[" | "{" | "<<" | "⟨" => brackets += 1,
                    ")" | "]" | "}" | ">>" | "⟩" => {
                        brackets = brackets.saturating_sub(1);
                        lists.retain(|(_, around)| *around <= brackets);
                    }
                    // Each `<+>` may open a new level.
                    "<" if let Some(level) = proof_level(rest) => {
                        _ = levels.insert((level, (level == "+").then_some((row, column))))
                    }
                    _ => {}
                }
                follows_operand = ends_operand(token);
                columns += column;
            }
            if columns > MAX_COLUMNS {
                let place = source.place(row);
                return Err(ReadError::Invalid(format!("{place}: the lines are too long: break them up")));
            }
            if brackets > MAX_NESTING || lists.len() > MAX_LISTS || levels.len() > MAX_PROOF_LEVELS {
                return Err(too_deep(source.place(row)));
            }
            (rest, column) = (&rest[token.len()..], column + token.chars().count());
        }
    }
    Ok(())
}

fn first_token(text: &str) -> &str {
    let word = |from: usize| text[from..].find(|c| !is_word(c)).map_or(text.len(), |end| from + end);
    let whole = ["/\\", "\\/", "<<", ">>", "[]", "(+)", "(-)", "(.)", "(/)", "(\\X)"];
    let length = match text.chars().next() {
        _ if let Some(token) = whole.iter().find(|token| text.starts_with(**token)) => token.len(),
        _ if let Some(length) = string_length(text) => length,
        Some('\\') => word(1),
        Some(first) if is_word(first) => word(0),
        first => first.map_or(0, char::len_utf8),
    };
    &text[..length]
}

fn ends_operand(token: &str) -> bool {
    const KEYWORDS: &str = "IF THEN ELSE CASE IN ENABLED UNCHANGED SUBSET UNION DOMAIN ASSUME ASSUMPTION AXIOM \
        THEOREM LEMMA PROPOSITION COROLLARY PROVE SUFFICES HAVE WITNESS BY USE HIDE ONLY";
    matches!(token, ")" | "]" | "}" | ">>" | "⟩" | "'" | "@")
        || (token.starts_with(|c| is_word(c) || c == '"') && !KEYWORDS.split(' ').any(|keyword| keyword == token))
}

fn proof_level(text: &str) -> Option<&str> {
    let end = text[1..].find(|c: char| !c.is_ascii_digit() && c != '+')?;
    Some(&text[1..=end]).filter(|level| !level.is_empty() && text[end + 1..].starts_with('>'))
}
