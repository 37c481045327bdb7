//! The operators of Sequences, and tuples. A string is a sequence too, but its characters are not values.

use tlafuzz_tla::syntax::Op;

use super::{Answer, Machine, integer, items, misapplied, undefined};
use crate::fault::Cause;
use crate::value::Value;

impl Machine<'_> {
    pub(crate) fn sequences(&self, op: Op, operands: &[Value]) -> Answer {
        match (op, operands) {
            (Op::Tuple, _) => Ok(Value::tuple(operands.iter().cloned())),
            (Op::Len, [sequence]) => Ok(Value::Int(length(sequence)? as i64)),
            (Op::Head, [sequence]) => items(sequence)?.next().map_or_else(|| undefined("Head(<<>>)"), Ok),
            (Op::Tail, [sequence]) if length(sequence)? == 0 => undefined("Tail(<<>>)"),
            (Op::Tail, [sequence]) => self.slice(sequence, 1, length(sequence)?),
            (Op::Append, [sequence, last]) => {
                self.allow_width(Some(length(sequence)? + 1))?;
                Ok(Value::tuple(items(sequence)?.chain([last.clone()])))
            }
            (Op::Concat, [left, right]) => {
                self.allow_width(Some(length(left)? + length(right)?))?;
                match (left, right) {
                    (Value::Str(left), Value::Str(right)) => Ok(Value::Str(format!("{left}{right}").into())),
                    _ => Ok(Value::tuple(items(left)?.chain(items(right)?))),
                }
            }
            (Op::SubSeq, [sequence, from, to]) => match (integer(from)?, integer(to)?, length(sequence)?) {
                (from, to, _) if from > to => self.slice(sequence, 0, 0),
                (from, to, length) if from >= 1 && to <= length as i64 => {
                    self.slice(sequence, from as usize - 1, to as usize)
                }
                (from, to, length) => undefined(format!("SubSeq from {from} to {to} of a sequence of length {length}")),
            },
            _ => misapplied(op),
        }
    }

    fn slice(&self, sequence: &Value, start: usize, end: usize) -> Answer {
        self.spend(end - start)?;
        match sequence {
            Value::Str(text) => Ok(Value::Str(text.chars().take(end).skip(start).collect())),
            _ => Ok(Value::tuple(items(sequence)?.take(end).skip(start))),
        }
    }
}

fn length(sequence: &Value) -> Answer<usize> {
    match sequence {
        Value::Str(text) if text.is_ascii() => Ok(text.len()),
        // Checkers count either code points or UTF-16 units, and those agree on these strings.
        Value::Str(text) if text.chars().all(|character| character.len_utf16() == 1) => Ok(text.chars().count()),
        Value::Str(_) => Err(Cause::Unspecified("the characters of a string that goes beyond 16 bits")),
        _ => Ok(items(sequence)?.len()),
    }
}
