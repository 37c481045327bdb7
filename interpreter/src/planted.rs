//! Faults that a test can plant in the interpreter, to see that the self-checks catch them.

use std::cell::Cell;

/// A deliberate bug in the interpreter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// `\E` in an action takes no step.
    ExistsIsDisabled,
    /// The liveness search finds no behaviour, so every property holds.
    LivenessFindsNothing,
    /// The liveness search takes unfair behaviours too.
    LivenessIgnoresFairness,
}

thread_local! {
    static PLANTED: Cell<Option<Fault>> = const { Cell::new(None) };
}

pub(crate) fn current() -> Option<Fault> {
    PLANTED.get()
}

/// Runs `work` with a fault planted in the interpreter. Other threads are not affected.
pub fn with<T>(fault: Fault, work: impl FnOnce() -> T) -> T {
    PLANTED.set(Some(fault));
    let result = work();
    PLANTED.set(None);
    result
}
