//! Reads a type as Apalache's annotations write it.

use std::str::FromStr;

use super::{Row, Type};
use crate::syntax::Name;

const MAX_NESTING: usize = 64;

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Type, String> {
        Type::parse(text, &|_| None)
    }
}

impl Type {
    /// Reads a type in which `aliases` says what `$name` and `NAME` stand for.
    pub fn parse(text: &str, aliases: &dyn Fn(&str) -> Option<Type>) -> Result<Type, String> {
        let mut parser = Parser { rest: text, aliases, nesting: 0 };
        let parsed = parser.whole()?;
        if parser.rest.trim().is_empty() { Ok(parsed) } else { Err(parser.expected("the end of the type")) }
    }
}

struct Parser<'a> {
    rest: &'a str,
    aliases: &'a dyn Fn(&str) -> Option<Type>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    /// Reads any type, including those written with `->` or `=>`.
    fn whole(&mut self) -> Result<Type, String> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(format!("a type nested more than {MAX_NESTING} deep"));
        }
        let mut operands = if self.eat("(") { self.list(")")? } else { vec![self.simple()?] };
        let parsed = if self.eat("=>") {
            Type::operator(operands, self.whole()?)
        } else if operands.len() != 1 {
            return Err(self.expected("`=>`"));
        } else if self.eat("->") {
            match self.whole()? {
                // `a -> b => c` is an operator that takes a function.
                Type::Operator(range, result) if range.len() == 1 => {
                    Type::Operator([Type::function(operands.remove(0), range[0].clone())].into(), result)
                }
                range => Type::function(operands.remove(0), range),
            }
        } else {
            operands.remove(0)
        };
        self.nesting -= 1;
        Ok(parsed)
    }

    /// Reads a type that has no arrow outside its brackets.
    fn simple(&mut self) -> Result<Type, String> {
        if self.eat("<<") {
            return Ok(Type::Tuple(self.list(">>")?.into()));
        }
        for (open, close) in [("{", "}"), ("[", "]")] {
            if self.eat(open) {
                return self.record(close);
            }
        }
        let word = self.word()?;
        if let Some(aliased) = (self.aliases)(word.trim_start_matches('$')).filter(|_| variable(word).is_none()) {
            return Ok(aliased);
        }
        match (word, self.eat("(")) {
            ("Bool", false) => Ok(Type::Bool),
            ("Int", false) => Ok(Type::Int),
            ("Str", false) => Ok(Type::Str),
            ("Set", true) => self.argument().map(Type::set),
            ("Seq", true) => self.argument().map(Type::seq),
            ("Variant", true) => Ok(Type::Variant(Row::new([], self.argument()?.variables().pop()))),
            (_, true) => self.variant(word),
            _ if word.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') => Ok(Type::Named(word.into())),
            _ => variable(word).map(Type::Variable).ok_or_else(|| format!("`{word}` is not a type")),
        }
    }

    fn argument(&mut self) -> Result<Type, String> {
        let inner = self.whole()?;
        if self.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) }
    }

    fn record(&mut self, close: &str) -> Result<Type, String> {
        let (mut fields, mut rest) = (Vec::new(), None);
        while !self.eat(close) {
            let word = self.word()?;
            if self.eat(":") {
                fields.push((Name::from(word), self.whole()?));
            } else {
                rest = Some(variable(word).ok_or_else(|| self.expected("`:`"))?);
            }
            self.eat(",");
        }
        Ok(Type::Record(Row::new(fields, rest)))
    }

    fn variant(&mut self, first: &str) -> Result<Type, String> {
        let (mut tags, mut rest) = (vec![(Name::from(first), self.argument()?)], None);
        while self.eat("|") {
            let word = self.word()?;
            if self.eat("(") {
                tags.push((word.into(), self.argument()?));
            } else {
                rest = Some(variable(word).ok_or_else(|| self.expected("`(`"))?);
            }
        }
        Ok(Type::Variant(Row::new(tags, rest)))
    }

    fn list(&mut self, close: &str) -> Result<Vec<Type>, String> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(self.whole()?);
        }
        Ok(items)
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len());
        if end == 0 {
            return Err(self.expected("a type"));
        }
        self.rest = &text[end..];
        Ok(&text[..end])
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} at `{}`", self.rest.trim().chars().take(20).collect::<String>())
    }
}

fn variable(word: &str) -> Option<u32> {
    match word.as_bytes() {
        [letter @ b'a'..=b'z'] => Some(u32::from(letter - b'a')),
        _ => word.strip_prefix('a')?.parse().ok(),
    }
}
