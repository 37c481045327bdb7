//! The interpreter's working state for one specification.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use tlafuzz_tla::syntax::{Expr, Names, Spec};

use super::env::{Env, Memo};
use super::memory::Memory;
use super::observe::Observer;
use super::overrides::Overrides;
use crate::budget::Budget;
use crate::capability::Need;
use crate::fault::{Cause, Outcome};
use crate::value::Value;

/// A value for each variable that has one so far.
pub(crate) type Valuation = [Option<Value>];

/// The pair of states in which a term is evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Step<'s> {
    pub(crate) now: &'s Valuation,
    pub(crate) next: &'s Valuation,
    /// Differs between any two pairs of valuations, so that a remembered value is never stale. Odd under a prime.
    pub(crate) stamp: u64,
}

impl<'s> Step<'s> {
    pub(crate) fn primed(self) -> Step<'s> {
        Step { now: self.next, next: &[], stamp: self.stamp | 1 }
    }

    pub(crate) fn is_primed(self) -> bool {
        self.stamp & 1 == 1
    }
}

pub(crate) struct Machine<'a> {
    pub(crate) names: Names<'a>,
    pub(crate) overrides: Overrides<'a>,
    pub(crate) budget: Budget,
    /// By a definition's number.
    pub(crate) memos: Vec<Memo>,
    /// Counts reads of variables, which tells a constant term from a state function.
    pub(crate) reads: Cell<u64>,
    /// What each open `CHOOSE` is assumed to pick, by its set of witnesses.
    pub(crate) choices: RefCell<Vec<(Vec<Value>, Value)>>,
    /// Counts uses of those assumptions.
    pub(crate) guesses: Cell<u64>,
    /// `UNCHANGED e` tests under `ENABLED` that wait for `e`'s variables to be assigned.
    pub(crate) postponed: RefCell<Vec<(&'a Expr, Env<'a>)>>,
    pub(crate) needs: RefCell<BTreeSet<Need>>,
    pub(crate) observer: Option<Observer>,
    pub(crate) memory: Memory,
    steps_left: Cell<u64>,
    depth: Cell<u32>,
    stamps: Cell<u64>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(spec: &'a Spec, budget: Budget) -> Machine<'a> {
        let names = Names::new(spec);
        Machine {
            overrides: Overrides::new(spec, &names),
            memos: (0..names.definition_count()).map(|_| Memo::default()).collect(),
            names,
            budget,
            reads: Cell::new(0),
            choices: RefCell::default(),
            guesses: Cell::new(0),
            postponed: RefCell::default(),
            needs: RefCell::default(),
            observer: None,
            memory: Memory::default(),
            steps_left: Cell::new(budget.steps_per_state),
            depth: Cell::new(0),
            stamps: Cell::new(0),
        }
    }

    pub(crate) fn step<'s>(&self, now: &'s Valuation, next: &'s Valuation) -> Step<'s> {
        self.stamps.set(self.stamps.get() + 2);
        Step { now, next, stamp: self.stamps.get() }
    }

    pub(crate) fn need(&self, need: Need) {
        self.needs.borrow_mut().insert(need);
    }

    /// The result of some work, and what that work alone needs.
    pub(crate) fn with_needs<T>(&self, work: impl FnOnce() -> T) -> (T, BTreeSet<Need>) {
        let earlier = self.needs.take();
        let (result, own) = (work(), self.needs.replace(earlier));
        self.needs.borrow_mut().extend(&own);
        (result, own)
    }

    /// Grants one state's worth of steps, and returns how many of the last grant were spent.
    pub(crate) fn refuel(&self) -> u64 {
        self.memory.release_to(0);
        self.budget.steps_per_state - self.steps_left.replace(self.budget.steps_per_state)
    }

    /// Does something with steps of its own, which are not taken from the grant.
    pub(crate) fn with_steps<T>(&self, steps: u64, work: impl FnOnce() -> T) -> T {
        let left = self.steps_left.replace(steps);
        let result = work();
        self.steps_left.set(left);
        result
    }

    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<(), Cause> {
        let Some(left) = self.steps_left.get().checked_sub(steps as u64) else { return Err(Cause::TooManySteps) };
        self.steps_left.set(left);
        Ok(())
    }

    /// Pays for a collection before it is built. `None` stands for a count that overflowed.
    pub(crate) fn allow_width(&self, width: Option<usize>) -> Result<(), Cause> {
        self.spend(width.filter(|width| *width <= self.budget.width).ok_or(Cause::TooWide)?)
    }

    /// Evaluates the body of a call, on a stack that grows as needed.
    pub(crate) fn nested<T>(&self, call: &Expr, body: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        const RED_ZONE: usize = 1 << 20;
        const SEGMENT: usize = 8 << 20;
        if self.depth.get() >= self.budget.call_depth {
            return Err(Cause::TooDeep.at(call));
        }
        self.depth.set(self.depth.get() + 1);
        let result = stacker::maybe_grow(RED_ZONE, SEGMENT, body);
        self.depth.set(self.depth.get() - 1);
        result
    }
}
