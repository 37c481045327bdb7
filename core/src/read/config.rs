//! Reads a TLC configuration, and checks it against the root module.

use std::iter::Peekable;
use std::vec;

use super::nesting::MAX_NESTING;
use super::scope::{Exports, Symbol, unsupported};
use super::text::{comment_length, is_word, string_length};
use super::{Notes, Read, ReadError};
use crate::print::unquote;
use crate::syntax::{Behaviour, Config, Constant, Name, Override, Replacement};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Constants,
    Init,
    Next,
    Specification,
    Invariants,
    Properties,
    Constraints,
    ActionConstraints,
    Symmetry,
    View,
    Deadlock,
    /// Left out of the case, and named as not judged.
    Unjudged,
}

fn section(keyword: &str) -> Option<Section> {
    Some(match keyword {
        "CONSTANT" | "CONSTANTS" => Section::Constants,
        "INIT" => Section::Init,
        "NEXT" => Section::Next,
        "SPECIFICATION" => Section::Specification,
        "INVARIANT" | "INVARIANTS" => Section::Invariants,
        "CONSTRAINT" | "CONSTRAINTS" => Section::Constraints,
        "ACTION_CONSTRAINT" | "ACTION_CONSTRAINTS" => Section::ActionConstraints,
        "SYMMETRY" => Section::Symmetry,
        "VIEW" => Section::View,
        "CHECK_DEADLOCK" => Section::Deadlock,
        "PROPERTY" | "PROPERTIES" => Section::Properties,
        "POSTCONDITION" | "POSTCONDITIONS" | "_POSSIBLE" | "ALIAS" | "_PERIODIC" | "_RL_REWARD" => Section::Unjudged,
        _ => return None,
    })
}

struct Tokens<'t> {
    rest: Peekable<vec::IntoIter<(&'t str, usize)>>,
    /// Of the last token taken.
    line: usize,
    root: &'t Exports,
}

/// For a module that comes with no configuration.
pub(super) fn by_convention(file: &str, root: &Exports, notes: &mut Notes) -> Read<Config> {
    let has = |name: &str| root.symbols.contains_key(name);
    let has_variables = root.symbols.values().any(|own| matches!(own, Symbol::Declared { is_variable: true, .. }));
    let behaviour = match () {
        () if has("Init") && has("Next") => "INIT Init NEXT Next",
        () if has("Spec") => "SPECIFICATION Spec",
        () if has_variables => return Err(ReadError::Invalid(format!("there is no {file}: name one with --config"))),
        () => "",
    };
    let text = format!("{behaviour}{}", if has_variables && has("Inv") { " INVARIANT Inv" } else { "" });
    notes.remarks.push(format!("there is no {file}, so the configuration is `{text}`"));
    read(&text, 1, root, notes)
}

pub(super) fn read(text: &str, first_line: usize, root: &Exports, notes: &mut Notes) -> Read<Config> {
    let mut tokens = Tokens { rest: split(text, first_line)?.into_iter().peekable(), line: first_line, root };
    let (mut config, mut init, mut next) = (Config { check_deadlock: true, ..Config::default() }, None, None);
    while let Some(keyword) = tokens.take() {
        let section = section(keyword).ok_or_else(|| tokens.invalid(&format!("`{keyword}` is not a keyword")))?;
        while tokens.rest.peek().is_some_and(|(token, _)| self::section(token).is_none()) {
            match section {
                Section::Constants => {
                    let entry = tokens.replacement()?;
                    // TLC lets a model value be named without being declared.
                    let is_declared = entry.module.is_some() || root.symbols.contains_key(&entry.name);
                    config.overrides.extend(is_declared.then_some(entry));
                }
                Section::Init => init = Some(tokens.formula()?),
                Section::Next => next = Some(tokens.formula()?),
                Section::Specification => config.behaviour = Behaviour::Specification(tokens.formula()?),
                Section::Invariants => config.invariants.push(tokens.formula()?),
                Section::Properties => match tokens.rest.peek().map(|own| own.0).zip(Some(tokens.formula())) {
                    Some((name, Err(ReadError::Unsupported(cause)))) => {
                        notes.leave_out(format!("PROPERTY {name}"), Some(&cause));
                    }
                    named => config.properties.extend(named.map(|own| own.1).transpose()?),
                },
                Section::Constraints => config.constraints.push(tokens.formula()?),
                Section::ActionConstraints => config.action_constraints.push(tokens.formula()?),
                Section::Symmetry => config.symmetry = Some(tokens.formula()?),
                Section::View => config.view = Some(tokens.formula()?),
                Section::Deadlock => match tokens.value(0)? {
                    Constant::Bool(is_checked) => config.check_deadlock = is_checked,
                    _ => return Err(tokens.invalid("CHECK_DEADLOCK takes TRUE or FALSE")),
                },
                Section::Unjudged => notes.leave_out(format!("{keyword} {}", tokens.name()?), None),
            }
        }
    }
    match (init, next, &config.behaviour) {
        (Some(init), Some(next), Behaviour::None) => config.behaviour = Behaviour::InitNext(init, next),
        (None, None, _) => {}
        _ => return Err(tokens.invalid("give either INIT and NEXT, or SPECIFICATION")),
    }
    for (name, symbol) in &root.symbols {
        let is_given = config.overrides.iter().any(|entry| entry.name == *name);
        if matches!(symbol, Symbol::Declared { is_variable: false, .. }) && !is_given {
            return Err(ReadError::Invalid(format!("the configuration gives the constant {name} no value")));
        }
    }
    Ok(config)
}

fn place(line: usize) -> String {
    format!("line {line} of the configuration")
}

fn split(mut text: &str, mut line: usize) -> Read<Vec<(&str, usize)>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let unended = || ReadError::Invalid(format!("{}: a comment or string does not end", place(line)));
        let (length, is_token) = match first {
            _ if let Some(length) = comment_length(text) => (length.ok_or_else(unended)?, false),
            '"' => (string_length(text).ok_or_else(unended)?, true),
            '<' if text.starts_with("<-") => (2, true),
            _ if is_word(first) || first == '-' => {
                (text[1..].find(|c| !is_word(c)).map_or(text.len(), |end| end + 1), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then_some((&text[..length], line)));
        (line, text) = (line + text[..length].matches('\n').count(), &text[length..]);
    }
    Ok(tokens)
}

impl<'t> Tokens<'t> {
    fn invalid(&self, what: &str) -> ReadError {
        ReadError::Invalid(format!("{}: {what}", place(self.line)))
    }

    fn take(&mut self) -> Option<&'t str> {
        let token;
        (token, self.line) = self.rest.next()?;
        Some(token)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.rest.peek().is_some_and(|(token, _)| *token == wanted) && self.take().is_some()
    }

    fn name(&mut self) -> Read<Name> {
        match self.take() {
            Some(token) if token.starts_with(is_word) => Ok(token.into()),
            other => Err(self.invalid(&format!("expected a name, not `{}`", other.unwrap_or_default()))),
        }
    }

    /// The name of something that the root module defines.
    fn formula(&mut self) -> Read<Name> {
        let name = self.name()?;
        match self.root.symbols.get(&name) {
            Some(Symbol::LeftOut(cause)) => Err(cause.clone()),
            Some(_) => Ok(name),
            None => Err(self.root.lacks(&name, &place(self.line))),
        }
    }

    fn replacement(&mut self) -> Read<Override> {
        let name = self.name()?;
        if let Some(Symbol::LeftOut(cause)) = self.root.symbols.get(&name) {
            return Err(cause.clone());
        }
        let is_value = match self.take() {
            Some("=") => true,
            Some("<-" | "←") => false,
            Some("(") => return Err(unsupported(&place(self.line), "a value for an operator at given arguments")),
            _ => return Err(self.invalid(&format!("expected `=` or `<-` after {name}"))),
        };
        let module = if self.eat("[") { Some(self.name()?) } else { None };
        if module.is_some() && !self.eat("]") {
            return Err(self.invalid("expected `]`"));
        }
        let by = if is_value { Replacement::Value(self.value(0)?) } else { Replacement::Definition(self.formula()?) };
        match by {
            Replacement::Definition(_) if module.is_none() && !self.root.symbols.contains_key(&name) => {
                Err(self.root.lacks(&name, &place(self.line)))
            }
            _ => Ok(Override { name, module, by }),
        }
    }

    fn value(&mut self, depth: usize) -> Read<Constant> {
        Ok(match self.take().unwrap_or_default() {
            "{" if depth >= MAX_NESTING => return Err(super::nesting::too_deep(place(self.line))),
            "{" => {
                let mut members = Vec::new();
                while !self.eat("}") {
                    if !members.is_empty() && !self.eat(",") {
                        return Err(self.invalid("expected `,` or `}`"));
                    }
                    members.push(self.value(depth + 1)?);
                }
                Constant::Set(members)
            }
            "TRUE" => Constant::Bool(true),
            "FALSE" => Constant::Bool(false),
            token if token.starts_with('"') => Constant::Str(unquote(&token[1..token.len() - 1]).into()),
            token if let Ok(number) = token.parse() => Constant::Int(number),
            token if token.starts_with(is_word) && token.contains(char::is_alphabetic) => Constant::Model(token.into()),
            token => return Err(self.invalid(&format!("expected a value, not `{token}`"))),
        })
    }
}
