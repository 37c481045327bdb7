//! The operators that are functions of their operands' values, by standard module.

mod bags;
mod higher_order;
mod integers;
mod sequences;
mod sets;
mod variants;

use tlafuzz_tla::syntax::{Category, Op};

use crate::capability::Need;
use crate::eval::Machine;
use crate::fault::{Answer, Cause, undefined};
use crate::operand::{boolean, elements, equal, function_of, integer, items, look_up, pairs, set_of};
use crate::value::Value;

impl Machine<'_> {
    /// Whether two values are equal. Charges steps for comparing large ones.
    pub(crate) fn compare(&self, left: &Value, right: &Value) -> Answer<bool> {
        let may_be_long = match (left, right) {
            (Value::Set(left), Value::Set(right)) => !left.is_empty() && !right.is_empty(),
            (Value::Function(left), Value::Function(right)) => !left.is_empty() && !right.is_empty(),
            (Value::Str(left), Value::Str(right)) => left.len() == right.len(),
            _ => false,
        };
        if may_be_long {
            self.weigh(left)?;
        }
        self.check_comparable([left, right])?;
        equal(left, right)
    }

    /// Fails if TLC, by design, may refuse to compare these values or their parts with each other.
    #[inline]
    pub(crate) fn check_comparable<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Answer<()> {
        if !self.overrides.has_typed_values {
            return Ok(());
        }
        let values: Vec<&Value> = values.into_iter().collect();
        values.iter().try_for_each(|value| self.spend(1 + self.weigh(value)?))?;
        match Value::types_clash(&values) {
            true => undefined("a typed model value is compared with a value that is not of its type"),
            false => Ok(()),
        }
    }

    /// Applies a standard operator to the values of its operands.
    pub(crate) fn library(&self, op: Op, operands: &[Value]) -> Answer {
        Ok(match (op, operands) {
            (Op::Eq, [left, right]) => Value::Bool(self.compare(left, right)?),
            (Op::Neq, [left, right]) => Value::Bool(!self.compare(left, right)?),
            (Op::Not, [operand]) => Value::Bool(!boolean(operand)?),
            (Op::Equiv, [left, right]) => Value::Bool(boolean(left)? == boolean(right)?),
            (Op::Boolean, []) => Value::set([Value::Bool(false), Value::Bool(true)]),
            (Op::Domain, [function]) => Value::Set(pairs(function)?.iter().map(|pair| pair.0.clone()).collect()),
            (Op::MapsTo, [argument, result]) => Value::function([(argument.clone(), result.clone())]),
            (Op::Merge, [left, right]) => {
                let merged = function_of(pairs(left)?.iter().chain(pairs(right)?).cloned())?;
                self.allow_width(Some(pairs(&merged)?.len()))?;
                merged
            }
            (Op::Assert, [condition, _]) if boolean(condition)? => Value::Bool(true),
            (Op::Assert, [_, message]) => return undefined(format!("Assert fails with {message}")),
            (Op::Print, [_, value]) | (Op::TlcEval, [value]) => value.clone(),
            (Op::PrintT, _) => Value::Bool(true),
            (Op::ToString, [value @ (Value::Int(_) | Value::Bool(_) | Value::Str(_) | Value::Model(_))]) => {
                // Each backslash is doubled, so a text that is quoted again and again grows exponentially.
                let text = value.to_string();
                if !self.budget.is_strict {
                    self.allow_width(Some(text.len()))?;
                }
                Value::Str(text.into())
            }
            (Op::ToString, _) => return Err(Cause::Unspecified("the text that ToString gives for a set or function")),
            (Op::TlcGet | Op::TlcSet | Op::JavaTime | Op::RandomElement | Op::Any, _) => {
                return Err(Cause::Unsupported(format!("{}, whose value only TLC knows", op.spelling())));
            }
            (Op::Seq, [Value::Set(items)]) if items.is_empty() => {
                // A checker keeps it in the form of the infinite ones.
                self.require(Need::InfiniteSets);
                Value::set([Value::tuple([])])
            }
            (Op::Permutations, _) => self.sets(op, operands)?,
            _ => match op.category() {
                Category::Infinite => return Err(Cause::Infinite),
                Category::Arithmetic => self.integers(op, operands)?,
                Category::Sets | Category::SetsOfSets => self.sets(op, operands)?,
                Category::Sequences => self.sequences(op, operands)?,
                Category::Bags => self.bags(op, operands)?,
                _ => self.variants(op, operands)?,
            },
        })
    }
}

fn misapplied(op: Op) -> Answer {
    undefined(format!("{} is applied to the wrong number or kind of operands", op.spelling()))
}
