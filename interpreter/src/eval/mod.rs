//! Evaluates terms and actions in one pair of states.
//!
//! [`Machine`] holds the working state for one specification. The child modules add its methods.

pub(crate) mod action;
mod binders;
mod composition;
mod enabled;
pub(crate) mod env;
mod expression;
mod functions;
mod library;
mod membership;
pub(crate) mod memory;
pub(crate) mod observe;
mod overrides;
mod unfolded;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use tlafuzz_tla::syntax::{Expr, Names, Spec};

use self::env::Memo;
use self::memory::Memory;
use self::observe::Observer;
use self::overrides::Overrides;
use crate::budget::Budget;
use crate::capability::Need;
use crate::fault::{Answer, Cause, Outcome};
use crate::value::Value;

/// A value for each variable that has one so far.
pub(crate) type Valuation = [Option<Value>];

/// The pair of states in which a term is evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Step<'s> {
    pub(crate) now: &'s Valuation,
    pub(crate) next: &'s Valuation,
    /// Identifies this pair of valuations, so that a remembered value is never stale. It is odd under a prime.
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
    spec: &'a Spec,
    pub(crate) names: Names<'a>,
    pub(crate) overrides: Overrides<'a>,
    pub(crate) budget: Budget,
    /// The remembered values of each top-level definition, by its number.
    pub(crate) memos: Vec<Memo>,
    /// Counts reads of variables, which tells a constant term from a state function.
    pub(crate) reads: Cell<u64>,
    /// What each open `CHOOSE` is assumed to pick, by its set of witnesses.
    pub(crate) choices: RefCell<Vec<(Vec<Value>, Value)>>,
    /// Counts uses of `choices`. A value that depends on one must not be remembered.
    pub(crate) guesses: Cell<u64>,
    /// The tests under `ENABLED` that wait for their variables to be assigned.
    postponed: RefCell<Vec<action::Postponed<'a>>>,
    /// The variables of instances that the `ENABLED`s in hand bind, innermost last.
    bound_variables: RefCell<Vec<enabled::BoundVariable<'a>>>,
    pub(crate) capabilities: RefCell<BTreeSet<Need>>,
    /// While set, `Seq(S)` in a library lists the sequences that are at most this much longer than `S` is large.
    pub(crate) path_slack: Cell<Option<usize>>,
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
            spec,
            names,
            budget,
            reads: Cell::new(0),
            choices: RefCell::default(),
            guesses: Cell::new(0),
            postponed: RefCell::default(),
            bound_variables: RefCell::default(),
            capabilities: RefCell::default(),
            path_slack: Cell::new(None),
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

    pub(crate) fn require(&self, capability: Need) {
        self.capabilities.borrow_mut().insert(capability);
    }

    /// Runs `work`, and also returns the capabilities that it alone requires.
    pub(crate) fn with_capabilities<T>(&self, work: impl FnOnce() -> T) -> (T, BTreeSet<Need>) {
        let earlier = self.capabilities.take();
        let (result, required) = (work(), self.capabilities.replace(earlier));
        self.capabilities.borrow_mut().extend(&required);
        (result, required)
    }

    /// Grants one state's worth of steps, and returns how many of the last grant were spent.
    pub(crate) fn refuel(&self) -> u64 {
        self.memory.release_to(0);
        self.budget.steps_per_state - self.steps_left.replace(self.budget.steps_per_state)
    }

    /// Runs `work` with a separate allowance of steps, and leaves the current grant untouched.
    pub(crate) fn with_steps<T>(&self, steps: u64, work: impl FnOnce() -> T) -> T {
        let left = self.steps_left.replace(steps);
        let result = work();
        self.steps_left.set(left);
        result
    }

    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Answer<()> {
        let Some(left) = self.steps_left.get().checked_sub(steps as u64) else { return Err(Cause::TooManySteps) };
        self.steps_left.set(left);
        Ok(())
    }

    /// Checks a collection's width and charges steps for it, before it is built. `None` is a count that overflowed.
    pub(crate) fn allow_width(&self, width: Option<usize>) -> Answer<()> {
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
        // A library cannot be changed, so a fault inside one is that of the call.
        result.map_err(|fault| {
            if fault.origin.is_of_library() && !call.origin.is_of_library() { fault.cause.at(call) } else { fault }
        })
    }
}
