//! Prints the syntax tree as TLA+ that a person would write.

mod config;
mod expr;
mod instances;
mod module;
mod references;
mod spelling;
mod style;

use std::borrow::Cow;
use std::fmt;

use pretty::{Arena, DocBuilder};
pub use style::{Spelling, Style};

use crate::syntax::{Expr, Module};

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

const WIDTH: usize = 100;

#[derive(Clone, Copy)]
struct Printer<'a> {
    arena: &'a Arena<'a>,
    style: Style,
}

/// Where a unit stands, which decides the kind of comment that holds its annotation.
#[derive(Clone, Copy)]
enum PrintContext {
    Module,
    Let,
}

type Edit = fn(Style, &mut Module);

/// The spellings that are made by changing the tree, in their order. What they leave is only fit for printing.
const EDITS: [(Spelling, Edit); 3] = [
    (Spelling::References, Style::refer_to_parts),
    (Spelling::InPlace, Style::instantiate_in_place),
    (Spelling::Qualified, Style::qualify),
];

impl Style {
    pub fn print(self, module: &Module) -> String {
        let (mut module, arena) = (Cow::Borrowed(module), Arena::new());
        for (_, edit) in EDITS.iter().filter(|(spelling, _)| self.has(*spelling)) {
            edit(self, module.to_mut());
        }
        let (mut text, width) =
            (String::new(), self.roll(Spelling::Layout, (), 4).map_or(WIDTH, |index| [1, 30, 60, 400][index]));
        Printer { arena: &arena, style: self }.module(&module).render_fmt(width, &mut text).expect("a string grows");
        self.dressed(text + "\n")
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arena = Arena::new();
        Printer { arena: &arena, style: Style::default() }.expr(self).render_fmt(WIDTH, out)
    }
}

/// Prints a term without line breaks, unless it has a `LET` with several definitions.
pub fn one_line(expr: &Expr) -> String {
    let arena = Arena::new();
    Printer { arena: &arena, style: Style::default() }.expr(expr).pretty(usize::MAX / 2).to_string()
}

/// Writes a text as a string literal, with the escapes that TLA+ has.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '\x0c' => quoted.push_str("\\f"),
            other => quoted.push(other),
        }
    }
    quoted + "\""
}

/// The text of a string literal, given what stands between its quotes.
pub fn unquote(literal: &str) -> String {
    let mut characters = literal.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        text.push(match escaped {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('f') => '\x0c',
            _ => escaped.unwrap_or(character),
        });
    }
    text
}
