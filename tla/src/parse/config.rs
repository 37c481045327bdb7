//! Reads a TLC configuration as TLC does, and checks its names against the root module.

use std::iter::Peekable;
use std::vec;

use super::nesting::MAX_NESTING;
use super::scope::{Exports, Symbol, unsupported};
use super::text::{comment_length, is_word, string_length};
use super::{Notes, Read, ReadError};
use crate::syntax::{Behaviour, CONFIG_SPELLINGS, Config, Constant, Name, Op, Override, Replacement};

/// A part of a configuration, parsed from the keyword that starts it.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
enum Section {
    #[strum(serialize = "CONSTANT", serialize = "CONSTANTS")]
    Constants,
    Init,
    Next,
    Specification,
    #[strum(serialize = "INVARIANT", serialize = "INVARIANTS")]
    Invariants,
    #[strum(serialize = "PROPERTY", serialize = "PROPERTIES")]
    Properties,
    #[strum(serialize = "CONSTRAINT", serialize = "CONSTRAINTS")]
    Constraints,
    #[strum(serialize = "ACTION_CONSTRAINT", serialize = "ACTION_CONSTRAINTS")]
    ActionConstraints,
    Symmetry,
    View,
    CheckDeadlock,
    /// A section that is left out of the case, and reported as not judged.
    #[strum(serialize = "POSTCONDITION", serialize = "POSTCONDITIONS", serialize = "ALIAS")]
    #[strum(serialize = "_POSSIBLE", serialize = "_PERIODIC", serialize = "_RL_REWARD")]
    Unjudged,
}

/// The keywords that take one word, and may stand only once.
const SINGLE: [&str; 9] =
    ["INIT", "NEXT", "SPECIFICATION", "SYMMETRY", "VIEW", "CHECK_DEADLOCK", "ALIAS", "_PERIODIC", "_RL_REWARD"];

/// The tokens of TLA+ that have several characters and no letter. TLC takes a configuration apart into those tokens.
const SYMBOLS: &str = r"<- == => =< <= >= /= /\ \/ <=> ~> -+-> -> |-> [] <> << >> .. ... :: := ::= :> <: @@ !! ## $$ %% && ** ++ -- // ?? ^^ || |- |= -| =| -. ^+ ^* ^# (+) (-) (.) (/) (\X)";

/// Who wrote a configuration.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    Person,
    /// A stored case file, whose configuration may hold any 64-bit integer.
    Tlafuzz,
}

struct Tokens<'t> {
    rest: Peekable<vec::IntoIter<(&'t str, usize)>>,
    /// The line of the last token taken.
    line: usize,
    author: Author,
    root: &'t Exports,
}

/// Makes a configuration for a module that has none, from the usual names `Init`, `Next`, `Spec` and `Inv`.
pub(super) fn by_convention(file: &str, root: &Exports, notes: &mut Notes) -> Read<Config> {
    let has = |name: &str| root.symbols.contains_key(name);
    let has_variables = root.symbols.values().any(|entry| matches!(entry, Symbol::Declared { is_variable: true, .. }));
    let behaviour = match () {
        () if has("Init") && has("Next") => "INIT Init NEXT Next",
        () if has("Spec") => "SPECIFICATION Spec",
        () if has_variables => return Err(ReadError::Invalid(format!("there is no {file}: name one with --config"))),
        () => "",
    };
    let text = format!("{behaviour}{}", if has_variables && has("Inv") { " INVARIANT Inv" } else { "" });
    notes.remarks.push(format!("there is no {file}, so the configuration is `{text}`"));
    read(&text, 1, Author::Person, root, notes)
}

pub(super) fn read(text: &str, first_line: usize, author: Author, root: &Exports, notes: &mut Notes) -> Read<Config> {
    let mut tokens = Tokens { rest: split(text, first_line)?.into_iter().peekable(), line: first_line, author, root };
    let (mut config, mut init, mut next) = (Config { check_deadlock: true, ..Config::default() }, None, None);
    let mut seen = Vec::new();
    while let Some(keyword) = tokens.take() {
        let section = keyword.parse().map_err(|_| tokens.invalid(&format!("`{keyword}` is not a keyword")))?;
        let is_single = SINGLE.contains(&keyword);
        if is_single && seen.contains(&keyword) {
            return Err(tokens.invalid(&format!("{keyword} may stand only once")));
        }
        seen.extend(is_single.then_some(keyword));
        while is_single || tokens.rest.peek().is_some_and(|(token, _)| token.parse::<Section>().is_err()) {
            match section {
                Section::Constants => {
                    tokens.replacement()?.into_iter().for_each(|entry| add(&mut config.overrides, entry))
                }
                Section::Init => init = Some(tokens.formula()?),
                Section::Next => next = Some(tokens.formula()?),
                Section::Specification => config.behaviour = Behaviour::Specification(tokens.formula()?),
                Section::Invariants => config.invariants.push(tokens.formula()?),
                Section::Properties => match (tokens.rest.peek().map(|(name, _)| *name), tokens.formula()) {
                    (Some(name), Err(ReadError::Unsupported(cause))) => {
                        notes.leave_out(format!("PROPERTY {name}"), Some(&cause));
                    }
                    (_, formula) => config.properties.push(formula?),
                },
                Section::Constraints => config.constraints.push(tokens.formula()?),
                Section::ActionConstraints => config.action_constraints.push(tokens.formula()?),
                Section::Symmetry => config.symmetry = Some(tokens.formula()?),
                Section::View => config.view = Some(tokens.formula()?),
                Section::CheckDeadlock => match tokens.take() {
                    Some(choice @ ("TRUE" | "FALSE")) => config.check_deadlock = choice == "TRUE",
                    _ => return Err(tokens.invalid("CHECK_DEADLOCK takes TRUE or FALSE")),
                },
                Section::Unjudged => notes.leave_out(format!("{keyword} {}", tokens.name()?), None),
            }
            if is_single {
                break;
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

/// Adds an override. The last one for a name counts, except that `<-` always wins over `=`.
fn add(overrides: &mut Vec<Override>, entry: Override) {
    let is_value = |entry: &Override| matches!(entry.by, Replacement::Value(_));
    match overrides.iter_mut().find(|earlier| (&earlier.name, &earlier.module) == (&entry.name, &entry.module)) {
        Some(earlier) if is_value(&entry) && !is_value(earlier) => {}
        Some(earlier) => *earlier = entry,
        None => overrides.push(entry),
    }
}

fn place(line: usize) -> String {
    format!("line {line} of the configuration")
}

fn split(mut text: &str, mut line: usize) -> Read<Vec<(&str, usize)>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let unended = || ReadError::Invalid(format!("{}: a comment or string does not end", place(line)));
        let run =
            |from: usize, test: fn(char) -> bool| text[from..].find(|c| !test(c)).map_or(text.len(), |end| from + end);
        let symbols = SYMBOLS.split(' ').filter(|symbol| text.starts_with(symbol));
        let (length, is_token) = match first {
            _ if let Some(length) = comment_length(text) => (length.ok_or_else(unended)?, false),
            _ if first.is_whitespace() => (first.len_utf8(), false),
            '"' => (string_length(text).ok_or_else(unended)?, true),
            'W' | 'S' if text[1..].starts_with("F_") => (3, true),
            _ if is_word(first) => (run(0, is_word), true),
            _ if let Some(length) = symbols.map(str::len).max() => (length, true),
            '\\' => (run(1, |c| c.is_ascii_alphanumeric()), true),
            _ => (first.len_utf8(), true),
        };
        tokens.extend(is_token.then_some((&text[..length], line)));
        (line, text) = (line + text[..length].matches('\n').count(), &text[length..]);
    }
    Ok(tokens)
}

/// Whether each backslash starts one of TLA+'s escapes. TLC demands that, and then keeps both characters.
fn has_legal_escapes(text: &str) -> bool {
    let mut characters = text.chars();
    while characters.any(|character| character == '\\') {
        if !characters.next().is_some_and(|escaped| "ntrf\\\"".contains(escaped)) {
            return false;
        }
    }
    true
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

    /// Reads the name of something that the root module defines.
    fn formula(&mut self) -> Read<Name> {
        let name = self.name()?;
        match self.root.symbols.get(&name) {
            Some(Symbol::LeftOut(cause)) => Err(cause.clone()),
            Some(_) => Ok(name),
            None => Err(self.root.lacks(&name, &place(self.line))),
        }
    }

    /// Reads a name or an operator's symbol, in the tree's spelling. TLC knows only one spelling of each symbol.
    fn operator(&mut self) -> Read<Name> {
        let token = self.take().ok_or_else(|| self.invalid("expected a name at the end"))?;
        if let Some((theirs, _)) = CONFIG_SPELLINGS.iter().find(|(_, ours)| *ours == token) {
            return Err(self.invalid(&format!("a configuration must write `{token}` as `{theirs}`")));
        }
        Ok(CONFIG_SPELLINGS.iter().find(|(theirs, _)| *theirs == token).map_or(token, |(_, ours)| ours).into())
    }

    /// Looks up a name, which may be `I!Op`, in the root module.
    fn symbol(&self, name: &str) -> Read<Option<&'t Symbol>> {
        let (mut found, steps): (Option<&Symbol>, _) = (None, if name.starts_with(is_word) { usize::MAX } else { 1 });
        for step in name.splitn(steps, '!') {
            found = match found {
                None => self.root.symbols.get(step),
                Some(Symbol::Instance { inside, .. }) => inside.symbols.get(step),
                Some(_) => None,
            };
            match found {
                None => break,
                Some(Symbol::LeftOut(cause)) => return Err(cause.clone()),
                Some(_) => {}
            }
        }
        Ok(found)
    }

    /// Reads `name = value` or `name <- other`. `None` if a value is given to an unknown name or a variable.
    /// TLC allows that, so that a model value need not be declared.
    fn replacement(&mut self) -> Read<Option<Override>> {
        let mut name = self.operator()?;
        while self.eat("!") {
            name = format!("{name}!{}", self.operator()?).into();
        }
        let is_value = match self.take() {
            Some("=") => true,
            Some("<-") => false,
            Some("(") => return Err(unsupported(&place(self.line), "a value for an operator at given arguments")),
            _ => return Err(self.invalid(&format!("expected `=` or `<-` after {name}"))),
        };
        let module = if self.eat("[") { Some(self.name()?) } else { None };
        if module.is_some() && !self.eat("]") {
            return Err(self.invalid("expected `]`"));
        }
        let by = if is_value { Replacement::Value(self.value(0)?) } else { self.substitute()? };
        match self.symbol(&name)? {
            _ if module.is_some() => Ok(Some(Override { name, module, by })),
            None | Some(Symbol::Declared { is_variable: true, .. }) if is_value => Ok(None),
            None => Err(self.root.lacks(&name, &place(self.line))),
            Some(_) => Ok(Some(Override { name, module, by })),
        }
    }

    /// Reads what follows `<-`.
    fn substitute(&mut self) -> Read<Replacement> {
        let name = self.operator()?;
        let is_built_in = [Op::Boolean, Op::Strings].iter().any(|op| op.spelling() == name);
        match name.as_str() {
            "TRUE" | "FALSE" => Ok(Replacement::Value(Constant::Bool(name == "TRUE"))),
            _ if is_built_in || self.symbol(&name)?.is_some() => Ok(Replacement::Definition(name)),
            _ => Err(self.root.lacks(&name, &place(self.line))),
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
            token if token.starts_with('"') => match &token[1..token.len() - 1] {
                text if has_legal_escapes(text) => Constant::Str(text.into()),
                _ => return Err(self.invalid("a backslash in a string must come before one of n, t, r, f, \\ and \"")),
            },
            "-" if self.rest.peek().is_some_and(|(token, _)| is_number(token)) => {
                let digits = self.take().unwrap_or_default();
                self.number(&format!("-{digits}"))?
            }
            token if is_number(token) => self.number(token)?,
            token if token.starts_with(is_word) && token.contains(char::is_alphabetic) => Constant::Model(token.into()),
            token => return Err(self.invalid(&format!("expected a value, not `{token}`"))),
        })
    }

    fn number(&self, text: &str) -> Read<Constant> {
        let is_legal = !text.starts_with('-') && text.parse::<i32>().is_ok();
        let number = text.parse().ok().filter(|_| is_legal || self.author == Author::Tlafuzz).map(Constant::Int);
        let limit = i32::MAX;
        let advice =
            || format!("TLC reads only numbers from 0 to {limit} here: define {text} in the module, and use `<-`");
        number.ok_or_else(|| self.invalid(&advice()))
    }
}

fn is_number(token: &str) -> bool {
    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit())
}
