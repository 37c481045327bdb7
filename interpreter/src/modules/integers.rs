//! The operators of Naturals and Integers.

use tlafuzz_tla::syntax::Op;

use super::{Answer, Machine, integer, misapplied, undefined};
use crate::capability::Need;
use crate::fault::Cause;
use crate::value::Value;

/// Beyond this exponent, only 0, 1 and -1 have powers that fit, and TLC computes those by a long loop.
const MAX_EXPONENT: i64 = 1_000;

impl Machine<'_> {
    /// Checks an integer result against the budget. `None` stands for a result that overflowed.
    pub(crate) fn integer(&self, value: Option<i64>) -> Answer {
        let Some(value) = value else { return Err(Cause::IntegerTooLarge) };
        if i32::try_from(value).is_err() {
            if self.budget.is_strict {
                return Err(Cause::IntegerTooLarge);
            }
            self.require(Need::WideIntegers);
        }
        Ok(Value::Int(value))
    }

    pub(crate) fn note_interval(&self, low: i64, high: i64) {
        if low <= high && high == i64::from(i32::MAX) {
            self.require(Need::LastInterval);
        }
    }

    pub(crate) fn integers(&self, op: Op, operands: &[Value]) -> Answer {
        let (a, b) = match operands {
            [operand] if op == Op::Negate => return self.integer(integer(operand)?.checked_neg()),
            [left, right] => (integer(left)?, integer(right)?),
            _ => return misapplied(op),
        };
        match op {
            Op::Plus => self.integer(a.checked_add(b)),
            Op::Minus => self.integer(a.checked_sub(b)),
            Op::Times => self.integer(a.checked_mul(b)),
            Op::Div | Op::Mod if b <= 0 => undefined(format!("{a} {} {b}", op.spelling())),
            Op::Div => self.integer(Some(a.div_euclid(b))),
            Op::Mod => self.integer(Some(a.rem_euclid(b))),
            Op::Power if b < 0 || (a, b) == (0, 0) => undefined(format!("{a} ^ {b}")),
            Op::Power if b > MAX_EXPONENT => Err(Cause::IntegerTooLarge),
            Op::Power => self.integer(a.checked_pow(b as u32)),
            Op::Less => Ok(Value::Bool(a < b)),
            Op::LessEq => Ok(Value::Bool(a <= b)),
            Op::Greater => Ok(Value::Bool(a > b)),
            Op::GreaterEq => Ok(Value::Bool(a >= b)),
            Op::Range => {
                self.allow_width(usize::try_from((i128::from(b) - i128::from(a) + 1).max(0)).ok())?;
                self.note_interval(a, b);
                Ok(Value::Set((a..=b).map(Value::Int).collect()))
            }
            _ => misapplied(op),
        }
    }
}
