//! Reads states and values as TLC prints them.

use itertools::Itertools;
use tlafuzz_core::{Case, State, Value};
use tlafuzz_tla::parse::is_term;

use super::Trace;
use crate::Unreadable;
use crate::quoted::closing_quote;

const MAX_NESTING: usize = 200;
const TOO_DEEP: &str = "a value is nested too deeply";
const MAX_PARSED_BYTES: usize = 100_000;
const MAX_INTERVAL: i64 = 1_000_000;

/// Reads the trace in TLC's saved output, with or without `-tool`.
pub(super) fn read_trace(output: &str) -> Result<Trace, String> {
    let is_heading = |line: &str| {
        let numbered = line.strip_prefix("State ").unwrap_or(line).split_once(": <");
        numbered.is_some_and(|(number, _)| number.parse::<u32>().is_ok()) || line.ends_with("by the initial state:")
    };
    let (mut lines, mut states) = (output.lines().map(str::trim_end), Vec::new());
    while lines.any(is_heading) {
        let block = lines.by_ref().take_while(|line| !line.is_empty() && !line.starts_with("@!@!@")).join("\n");
        let state = equations(&block).map_err(|cause| format!("step {}: {cause}", states.len()))?;
        states.push(state.into_iter().map(|(name, value)| (name.to_owned(), value)).collect());
    }
    Ok(Trace(states))
}

/// Reads `/\ x = 1 /\ y = 2`, or a lone `x = 1`.
fn equations(text: &str) -> Result<Vec<(&str, Value)>, String> {
    let (mut reader, mut equations) = (Reader { rest: text, nesting: 0 }, Vec::new());
    while !reader.rest.trim_ascii().is_empty() {
        reader.eat("/\\");
        let name = reader.word();
        reader.expect("=")?;
        equations.push((name, reader.value()?));
    }
    Ok(equations)
}

/// Reads a printed state, and returns its values in the order of `variables`.
pub(crate) fn state(text: &str, variables: &[&str]) -> Result<State, Unreadable> {
    state_after(None, text, variables)
}

/// Reads the value at the start of a text, and returns the rest of the text too.
pub(crate) fn value(text: &str) -> Result<(Value, &str), String> {
    let mut reader = Reader { rest: text, nesting: 0 };
    reader.value().map(|value| (value, reader.rest))
}

/// Reads an action's name with its arguments, such as `Move(1, "a")`.
pub(crate) fn action(text: &str) -> Option<(String, Vec<Value>)> {
    let mut reader = Reader { rest: text, nesting: 0 };
    let name = Some(reader.word()).filter(|name| !name.is_empty())?;
    let args = if reader.rest.starts_with('(') { reader.list("(", ",", ")", Reader::value).ok()? } else { Vec::new() };
    Some((name.to_owned(), args))
}

/// Reads like [`state`]. A variable that is not printed has the value that it has in `previous`, if that is given.
pub(crate) fn state_after(previous: Option<&State>, text: &str, variables: &[&str]) -> Result<State, Unreadable> {
    // TLC prints some sets as they were written, such as `SUBSET S`, and those are still TLA+.
    // It also prints a function as a record if its keys are words, though only those of ASCII can name a field.
    let spelled =
        |c: char| if !c.is_ascii() && c.is_alphanumeric() { format!("u{:x}", u32::from(c)) } else { c.into() };
    let in_ascii = || text.chars().map(spelled).collect::<String>();
    // Under `-terse`, the body of a function or a filter is not written as TLA+.
    let is_beyond_reading = text.len() > MAX_PARSED_BYTES || text.contains(" <expression ");
    let is_legal = |cause: &str| cause == TOO_DEEP || is_beyond_reading || is_term(&in_ascii());
    let classified =
        |cause: String| if is_legal(&cause) { Unreadable::Legal(cause) } else { Unreadable::Garbled(cause) };
    let mut equations = match equations(text) {
        Ok(equations) => equations,
        Err(cause) => return evaluated(text, variables).unwrap_or_else(|| Err(classified(cause))),
    };
    let mut take = |(slot, variable): (usize, &&str)| {
        let found = equations.iter().position(|(name, _)| name == variable);
        found
            .map(|index| equations.swap_remove(index).1)
            .or_else(|| Some(previous?[slot].clone()))
            .ok_or_else(|| format!("{variable} is missing"))
    };
    let state = variables.iter().enumerate().map(&mut take).collect::<Result<_, _>>().map_err(Unreadable::Garbled)?;
    equations.first().map_or(Ok(state), |(name, _)| Err(Unreadable::Garbled(format!("`{name}` is no variable"))))
}

/// The state that a text stands for as TLA+, if it has large sets that TLC prints without their elements. `None` if
/// the interpreter cannot tell.
fn evaluated(text: &str, variables: &[&str]) -> Option<Result<State, Unreadable>> {
    (text.len() <= MAX_PARSED_BYTES && is_term(text)).then_some(())?;
    let declared = variables.join(", ");
    let module =
        format!("---- MODULE M ---- EXTENDS Integers, TLC VARIABLES {declared} Next == FALSE Init ==\n{text}\n====");
    let case = Case::read(module.as_bytes(), None, &|_| None).ok()?;
    match case.model().ok()?.reached(None) {
        Ok(states) => states.into_iter().exactly_one().ok().map(|(state, _)| Ok(state)),
        Err(cause) => {
            cause.is_undefined.then(|| Err(Unreadable::Garbled(format!("a state has no value as TLA+: {text}"))))
        }
    }
}

struct Reader<'t> {
    rest: &'t str,
    nesting: usize,
}

impl<'t> Reader<'t> {
    fn value(&mut self) -> Result<Value, String> {
        self.nesting += 1;
        let value = match self.rest.trim_ascii_start().as_bytes().first() {
            _ if self.nesting > MAX_NESTING => return Err(TOO_DEEP.into()),
            Some(b'{') => Value::set(self.list("{", ",", "}", Reader::value)?),
            Some(b'<') => Value::tuple(self.list("<<", ",", ">>", Reader::value)?),
            Some(b'[') => Value::function(self.list("[", ",", "]", Reader::field)?),
            Some(b'(') => Value::function(self.list("(", "@@", ")", Reader::mapping)?),
            Some(b'"') => self.string()?,
            _ => self.atom()?,
        };
        self.nesting -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Result<Value, String> {
        if let Some(low) = self.integer() {
            if !self.eat("..") {
                return Ok(Value::Int(low));
            }
            let high = self.integer().filter(|high| high.saturating_sub(low) <= MAX_INTERVAL);
            return high
                .map(|high| Value::set((low..=high).map(Value::Int)))
                .ok_or_else(|| self.expected("an interval's end"));
        }
        match self.word() {
            "TRUE" => Ok(Value::Bool(true)),
            "FALSE" => Ok(Value::Bool(false)),
            "BOOLEAN" => Ok(Value::set([false, true].map(Value::Bool))),
            "" | "SUBSET" | "UNION" | "Nat" | "Int" | "STRING" | "Seq" => Err(self.expected("a listed value")),
            name => Ok(Value::Model(name.into())),
        }
    }

    fn integer(&mut self) -> Option<i64> {
        let before = self.rest;
        let sign = if self.eat("-") { -1 } else { 1 };
        let number = self.word().parse::<i64>().ok();
        if number.is_none() {
            self.rest = before;
        }
        number.map(|number| sign * number)
    }

    fn string(&mut self) -> Result<Value, String> {
        self.expect("\"")?;
        let (literal, rest) = self.rest.split_at(closing_quote(self.rest).ok_or("a string does not end")?);
        self.rest = &rest[1..];
        Ok(Value::from_literal(literal))
    }

    fn field(&mut self) -> Result<(Value, Value), String> {
        // A record that Java code has made may have any string for a name, and TLC prints that bare.
        let (name, _) = self.rest.split_once(" |->").ok_or_else(|| self.expected("a field"))?;
        let is_bare = |name: &&str| !["\n", " -> ", ": "].iter().any(|sign| name.contains(sign));
        let name = Some(name.trim_ascii_start()).filter(is_bare).ok_or_else(|| self.expected("a field"))?;
        self.rest = &self.rest.trim_ascii_start()[name.len()..];
        self.expect("|->")?;
        Ok((Value::Str(name.into()), self.value()?))
    }

    fn mapping(&mut self) -> Result<(Value, Value), String> {
        let argument = self.value()?;
        self.expect(":>")?;
        Ok((argument, self.value()?))
    }

    fn list<T>(
        &mut self,
        open: &str,
        separator: &str,
        close: &str,
        item: fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(separator)?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn word(&mut self) -> &'t str {
        let text = self.rest.trim_ascii_start();
        let (word, rest) =
            text.split_at(text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count());
        self.rest = rest;
        word
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_ascii_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, wanted: &str) -> String {
        let line = self.rest.trim_ascii().lines().next().unwrap_or_default();
        format!("expected {wanted} before `{line:.40}`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unlisted_set_beside_a_field_beyond_ascii_is_not_garbled() {
        let read = state("/\\ x = SUBSET {0, 1}\n/\\ y = [a |-> 0, é |-> 0, š |-> 0]", &["x", "y"]);
        assert!(matches!(read, Err(Unreadable::Legal(_))));
    }

    #[test]
    fn a_set_that_is_printed_as_a_term_without_a_value_is_garbled() {
        assert!(matches!(read("SUBSET 1..2"), Err(Unreadable::Garbled(_))));
    }

    fn read(text: &str) -> Result<String, Unreadable> {
        state(&format!("x = {text}"), &["x"]).map(|state| state[0].to_string())
    }

    #[test]
    fn every_form_of_a_value_reads_the_same() {
        for (printed, canonical) in [
            ("-1..1", "{-1, 0, 1}"),
            ("{ 1,\n  0 }", "{0, 1}"),
            ("<< >>", "<<>>"),
            ("SUBSET (1..1)", "{{}, {1}}"),
            ("[{1} -> {2}]", "{<<2>>}"),
            ("(2 :> \"b\" @@ 1 :> \"a\")", "<<\"a\", \"b\">>"),
            ("(\"b\" :> 1 @@ \"a\" :> m1)", "[a |-> m1, b |-> 1]"),
            ("[b |-> <<<<1>>>>, a |-> 3..1]", "[a |-> {}, b |-> <<<<1>>>>]"),
            (r#""a\"b\\""#, r#""a\"b\\""#),
        ] {
            assert_eq!(read(printed).as_deref(), Ok(canonical));
        }
    }

    #[test]
    fn a_set_that_is_not_listed_is_legal_and_other_text_is_garbled() {
        for text in ["Nat", "{1} \\X {m}", "1..2000000000", &"{".repeat(10_000)] {
            assert!(matches!(read(text), Err(Unreadable::Legal(_))), "{text}");
        }
        for text in ["{1, 2", "\"a", "1 2", "<<1, >>", "tlc2.value.impl.IntValue@1f"] {
            assert!(matches!(read(text), Err(Unreadable::Garbled(_))), "{text}");
        }
        assert_eq!(state("/\\ x = 1", &["x", "y"]), Err(Unreadable::Garbled("y is missing".into())));
    }
}
