//! Bounds the memory that an evaluation holds, and charges steps for the work that large values take.
//!
//! Memory is counted in values, as if none were shared: this is a value's weight. Sharing saves space, but not the time
//! to compare, hash or print, and a few definitions that each use the last one twice make that time exponential.
//!
//! A strict budget keeps all values small by other means, so generated cases skip all this.

use std::cell::Cell;
use std::rc::Rc;

use tlafuzz_tla::syntax::{Binder, Expr, Kind, Op};

use super::Machine;
use crate::budget::Budget;
use crate::fault::{Answer, Blame, Cause, Outcome};
use crate::value::Value;

/// The work on a value of up to this weight is part of the step that makes it.
const FREE_WEIGHT: usize = 64;

/// Allocating more than this weight at once misses the processor's caches and maps new pages, so it costs steps too.
const LARGE_WEIGHT: usize = 1 << 15;

/// How deeply any value may nest. Comparing, printing and dropping a value all recurse.
const MAX_DEPTH: usize = 1_000;

#[derive(Default)]
pub(crate) struct Memory {
    /// The weight of the operands and partial results of the evaluations that are under way.
    held: Cell<usize>,
    /// The weight of the values of definitions and arguments that are remembered.
    remembered: Rc<Cell<usize>>,
    /// The weight of the states that a search has kept.
    pub(crate) stored: Cell<usize>,
}

/// Counts a remembered value for as long as it is kept.
pub(crate) struct Lease {
    weight: usize,
    total: Rc<Cell<usize>>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.total.set(self.total.get() - self.weight);
    }
}

impl Memory {
    pub(crate) fn held(&self) -> usize {
        self.held.get()
    }

    /// Releases all that was held since [`Memory::held`] returned `held`.
    pub(crate) fn release_to(&self, held: usize) {
        self.held.set(held);
    }

    /// Counts a weight as remembered until the lease is dropped. A weight of zero needs no lease.
    pub(crate) fn lease(&self, weight: usize) -> Answer<Option<Lease>> {
        if weight == 0 {
            return Ok(None);
        }
        self.remembered.set(within_budget(self.remembered.get().checked_add(weight))?);
        Ok(Some(Lease { weight, total: self.remembered.clone() }))
    }
}

/// Checks a weight against [`Budget::HELD_VALUES`]. `None` stands for a count that overflowed.
pub(crate) fn within_budget(weight: Option<usize>) -> Answer<usize> {
    weight.filter(|weight| *weight <= Budget::HELD_VALUES).ok_or(Cause::TooMuchMemory)
}

/// Adds the weight of a value to a total. Gives `None` as soon as the value is too large or too deep.
fn add_weight(value: &Value, depth: usize, total: &mut usize) -> Option<()> {
    *total += 1;
    match value {
        Value::Bool(_) | Value::Int(_) | Value::Model(_) => return Some(()),
        Value::Str(text) => *total += text.len() / size_of::<Value>(),
        _ if depth >= MAX_DEPTH => return None,
        Value::Set(elements) => elements.iter().try_for_each(|element| add_weight(element, depth + 1, total))?,
        Value::Endless(_) => *total += value.measure().0,
        Value::Function(pairs) => pairs.iter().try_for_each(|(argument, result)| {
            add_weight(argument, depth + 1, total).and_then(|()| add_weight(result, depth + 1, total))
        })?,
    }
    (*total <= Budget::HELD_VALUES).then_some(())
}

/// Whether a term makes a new value, rather than pass on one that is there, or a part of it.
pub(crate) fn builds_its_value(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Op(op, _) => !matches!(op, Op::If | Op::Prime | Op::Apply | Op::Head | Op::Print | Op::TlcEval),
        Kind::Bind(binder, ..) => *binder != Binder::Choose,
        Kind::Record(_) | Kind::RecordSet(_) | Kind::Except(..) => true,
        _ => false,
    }
}

impl Machine<'_> {
    /// The weight of a value, in which a long string counts as several values. Charges steps for the traversal.
    #[inline]
    pub(crate) fn weigh(&self, value: &Value) -> Answer<usize> {
        if self.budget.is_strict {
            return Ok(0);
        }
        let mut weight = 0;
        let fits = add_weight(value, 0, &mut weight);
        self.spend(weight.saturating_sub(FREE_WEIGHT) / 2)?;
        fits.map(|()| weight).ok_or(Cause::TooMuchMemory)
    }

    /// Counts a weight as held until the current term has its value. `None` stands for a count that overflowed.
    #[inline]
    pub(crate) fn hold(&self, weight: Option<usize>) -> Answer<()> {
        if self.budget.is_strict {
            return Ok(());
        }
        let (Memory { held, remembered, stored }, weight) = (&self.memory, within_budget(weight)?);
        held.set(within_budget(Some(held.get() + weight))?);
        if held.get() + remembered.get() + stored.get() > Budget::ALL_VALUES {
            return Err(Cause::TooMuchMemory);
        }
        if weight > LARGE_WEIGHT { self.spend(2 * weight) } else { Ok(()) }
    }

    /// Runs `work`, then releases all the memory that it held except that of its result.
    pub(crate) fn keeping(&self, expr: &Expr, work: impl FnOnce() -> Outcome<Value>) -> Outcome<Value> {
        let held = self.memory.held();
        let value = work()?;
        self.memory.release_to(held);
        self.weigh(&value).and_then(|weight| self.hold(Some(weight))).at(expr)?;
        Ok(value)
    }

    /// Releases an evaluated term's operands, unless its value may be part of one. `held` is what was held before.
    #[inline]
    pub(crate) fn account(&self, expr: &Expr, held: usize, result: &Outcome<Value>) -> Outcome<()> {
        match result {
            Err(_) | Ok(Value::Bool(_) | Value::Int(_) | Value::Model(_)) => self.memory.release_to(held),
            Ok(value) if builds_its_value(expr) => {
                self.memory.release_to(held);
                self.weigh(value).and_then(|weight| self.hold(Some(weight))).at(expr)?;
            }
            Ok(_) => {}
        }
        Ok(())
    }
}
