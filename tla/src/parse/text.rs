//! Splits a file into its modules, with their comments blanked out, and its configuration.

use rustc_hash::FxHashMap;

use super::{Read, ReadError};
use crate::syntax::{Name, Op, precedence_of_symbol};

const MAX_BYTES: usize = 1 << 20;

/// SANY aligns bullets with tab stops this far apart.
pub(super) const TAB: usize = 8;

/// The line of a case file after which the definitions that it uses from libraries stand.
pub const LIBRARY_MARK: &str = "\\* From the checker's libraries:";

pub(super) struct File<'t> {
    /// What comes before the first module.
    pub(super) preamble: &'t str,
    /// The file's outermost modules. There is at least one.
    pub(super) modules: Vec<Source>,
    /// The modules after [`LIBRARY_MARK`].
    pub(super) libraries: Vec<Source>,
    /// The text of a `CONFIG` section, and its first line.
    pub(super) config: Option<(&'t str, usize)>,
}

/// One outermost module. Comments and tabs are spaces, so every token keeps its line and column.
#[derive(Default)]
pub(super) struct Source {
    pub(super) name: Name,
    pub(super) code: String,
    pub(super) first_line: usize,
    /// The text of each run of comments that has an `@` in it, by the offset of the token that follows.
    pub(super) comments: FxHashMap<usize, String>,
    /// The symbol of each `I!+` that has no arguments, by its offset. The grammar lacks those, so `code` has letters
    /// there.
    pub(super) symbols: FxHashMap<usize, Name>,
}

impl Source {
    /// Describes a row of `code`, counted from 0, as "line 7 of module M".
    pub(super) fn place(&self, row: usize) -> String {
        format!("line {} of module {}", self.first_line + row, self.name)
    }
}

/// Whether an input is text to read rather than bytes to decode.
pub fn is_module(input: &[u8]) -> bool {
    // Decoding random bytes is slow, and few have such a run of dashes in any encoding.
    input.windows(3).any(|bytes| bytes == b"---" || bytes == b"-\0-")
        && opening(&crate::text_of(input), "MODULE").is_some()
}

/// Decodes a file, and normalises its line ends and unusual spaces.
pub fn decode(input: &[u8]) -> Read<String> {
    if input.len() > MAX_BYTES {
        return Err(ReadError::Invalid(format!("a file may have at most {MAX_BYTES} bytes")));
    }
    Ok(crate::text_of(input).replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\x0c'], " "))
}

/// The offset of the first `---- KEYWORD`, and the text after the keyword.
fn opening<'t>(text: &'t str, keyword: &str) -> Option<(usize, &'t str)> {
    text.match_indices(keyword).find_map(|(at, _)| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        before.ends_with("----").then(|| (before.trim_end_matches('-').len(), &text[at + keyword.len()..]))
    })
}

pub(super) fn split(text: &str) -> Read<File<'_>> {
    let mut file = File { preamble: "", modules: Vec::new(), libraries: Vec::new(), config: None };
    let line_of = |offset: usize| text[..offset].matches('\n').count() + 1;
    let mut done = 0;
    loop {
        let module = opening(&text[done..], "MODULE");
        let between = &text[done..module.map_or(text.len(), |(start, _)| done + start)];
        if let Some((start, rest)) = opening(between, "CONFIG").filter(|_| file.config.is_none()) {
            let body = rest.split_once('\n').map_or("", |(_, body)| body);
            file.config = Some((body.split("====").next().unwrap_or(body), line_of(done + start) + 1));
        }
        let Some((start, rest)) = module.filter(|_| file.modules.len() + file.libraries.len() <= super::MAX_MODULES)
        else {
            break;
        };
        if file.modules.is_empty() {
            file.preamble = between;
        }
        let name = rest.trim_start().split(|c: char| !is_word(c)).next().unwrap_or_default();
        let mut source = Source { name: name.into(), first_line: line_of(done + start), ..Source::default() };
        match copy_code(&text[done + start..], &mut source) {
            Ok(length) => done += start + length,
            // Text after a module may look like the start of another.
            Err(_) if !file.modules.is_empty() => break,
            Err((row, what)) => return Err(ReadError::Invalid(format!("{}: {what}", source.place(row)))),
        }
        let is_library = !file.modules.is_empty() && (!file.libraries.is_empty() || between.contains(LIBRARY_MARK));
        if is_library { &mut file.libraries } else { &mut file.modules }.push(source);
    }
    match file.modules.is_empty() {
        true => Err(ReadError::Invalid("there is no `---- MODULE` line".into())),
        false => Ok(file),
    }
}

pub(super) fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The length of the comment at the start of a text. `Some(None)` if it does not end.
pub(super) fn comment_length(text: &str) -> Option<Option<usize>> {
    if text.starts_with("\\*") {
        return Some(Some(text.find('\n').unwrap_or(text.len())));
    }
    text.strip_prefix("(*")?;
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        match &text.as_bytes()[at..] {
            [b'(', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b')', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some((depth == 0).then_some(at))
}

/// The length of the string literal at the start of a text, if it ends on its line.
pub(super) fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.strip_prefix('"')?.bytes().take_while(|byte| *byte != b'\n').position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map(|end| end + 2)
}

/// The symbol at the start of `rest`, if it follows the `!` of an instance and no arguments follow it.
fn bare_symbol<'t>(before: &str, rest: &'t str) -> Option<&'t str> {
    let is_part = |c: char| {
        if rest.starts_with('\\') { c == '\\' || c.is_ascii_alphabetic() } else { "!#$%&*+-./:<=>?@^|~".contains(c) }
    };
    before.trim_end().strip_suffix('!').filter(|owner| owner.ends_with(|c| is_word(c) || c == ')' || c == ':'))?;
    let (symbol, after) = rest.split_at(rest.find(|c| !is_part(c))?);
    let is_defined = precedence_of_symbol(symbol).is_some() || Op::spelled(symbol).any(|op| op.module().is_some());
    (is_defined && !after.trim_start().starts_with('(')).then_some(symbol)
}

/// Copies the module at the start of a text, and returns its length there, or the row of an error.
fn copy_code(text: &str, source: &mut Source) -> Result<usize, (usize, &'static str)> {
    let (mut rest, mut depth, mut column, mut row) = (text, 0, 0, 0);
    let mut pending = String::new();
    while let Some(first) = rest.chars().next() {
        if first.is_ascii_punctuation()
            && let Some(symbol) = bare_symbol(&source.code, rest)
        {
            source
                .symbols
                .insert(source.code.len(), Op::spelled(symbol).next().map_or(symbol, |op| op.spelling()).into());
            source.code.push_str(&"S".repeat(symbol.len()));
            (rest, column) = (&rest[symbol.len()..], column + symbol.len());
            continue;
        }
        let run = |of: char| rest.len() - rest.trim_start_matches(of).len();
        let comment = comment_length(rest).map(|length| length.ok_or((row, "a comment does not end"))).transpose()?;
        let length = match first {
            _ if let Some(length) = comment => length,
            '"' => string_length(rest).ok_or((row, "a string does not end"))?,
            '-' | '=' => run(first),
            // Taken whole, or `/\*` would start a comment.
            '/' if rest.starts_with("/\\") => 2,
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        if comment.is_some() {
            pending.extend([token[2..].strip_suffix("*)").unwrap_or(&token[2..]), "\n"]);
        } else if !first.is_whitespace() && !pending.is_empty() {
            let comments = std::mem::take(&mut pending);
            source.comments.extend(comments.contains('@').then_some((source.code.len(), comments)));
        }
        for character in token.chars() {
            let width = if character == '\t' && first != '"' { TAB - column % TAB } else { 1 };
            let is_blank = character != '\n' && (comment.is_some() || first == '\t');
            source.code.extend(std::iter::repeat_n(if is_blank { ' ' } else { character }, width));
            (row, column) = if character == '\n' { (row + 1, 0) } else { (row, column + width) };
        }
        rest = after;
        if token.starts_with("----") && rest.trim_start_matches([' ', '\t']).starts_with("MODULE") {
            depth += 1;
        } else if token.starts_with("====") {
            depth -= 1;
            if depth <= 0 {
                return Ok(text.len() - rest.len());
            }
        }
    }
    Err((text.trim_end().matches('\n').count(), "the module does not end with `====`"))
}
