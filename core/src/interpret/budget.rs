//! How far the interpreter goes before it gives up.

use crate::Prediction;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub(crate) states: usize,
    /// Evaluation steps for one state: its invariants and all its successors.
    pub(crate) steps_per_state: u64,
    pub(crate) steps: u64,
    /// Elements of one set, function or sequence.
    pub(crate) width: usize,
    /// Values inside one variable's value.
    pub(crate) size: usize,
    /// Nested calls of definitions.
    pub(crate) call_depth: u32,
    /// How many more states to visit once the verdict is settled, in the hope of counting them all.
    pub(crate) states_after_verdict: usize,
    /// Whether to give up on anything that may be hard or illegal for a checker, rather than work round it:
    /// an integer beyond 32 bits, a wide set that is only tested for membership, a `CHOOSE` that has a choice.
    pub(crate) is_strict: bool,
}

impl Budget {
    /// Levels of one variable's value.
    pub(crate) const VALUE_DEPTH: usize = 64;

    /// Values inside all states together, which bounds the memory.
    pub(crate) const VALUES: usize = 30_000_000;

    /// The same for the values that one evaluation holds, for those that are remembered, and for one state's successors.
    pub(crate) const HELD_VALUES: usize = 10_000_000;

    /// The same for the states, the held and the remembered values together, which keeps a process under 2 GB.
    pub(crate) const ALL_VALUES: usize = 32_000_000;

    /// For any module. The width is TLC's own limit.
    pub(crate) const GENERAL: Budget = Budget {
        states: 200_000,
        steps_per_state: 200_000_000,
        steps: 2_000_000_000,
        width: 1_000_000,
        size: 1_000_000,
        call_depth: 3_000,
        states_after_verdict: 20_000,
        is_strict: false,
    };

    /// For a case that no way of evaluating it could make slow or deep, even one that remembers nothing.
    pub(crate) const SMALL: Budget =
        Budget { steps_per_state: 2_000, steps: 20_000, width: 32, call_depth: 16, ..Budget::generated(64) };

    /// For an edit of a case, which may have taken away what kept it finite or quick.
    pub(crate) fn near(original: Option<&Prediction>) -> Budget {
        let steps = original.map_or(50_000_000, |own| 20 * own.effort.0 + 1_000_000).min(Budget::GENERAL.steps);
        Budget {
            states: original.map_or(2_000, |own| 2 * own.states().len() + 50),
            steps_per_state: steps.min(Budget::GENERAL.steps_per_state),
            steps,
            ..Budget::GENERAL
        }
    }

    /// For a signature's rewrite, which may list a set that was only tested. Nested in itself, it can take any time.
    pub(crate) fn rewritten(original: &Prediction) -> Budget {
        let near = Budget::near(Some(original));
        Budget { steps: near.steps.max(10_000_000), steps_per_state: near.steps_per_state.max(10_000_000), ..near }
    }

    /// For a generated case, which a checker should finish in milliseconds.
    pub(crate) const fn generated(states: usize) -> Budget {
        Budget {
            states,
            steps_per_state: 4_000,
            steps: u64::MAX,
            width: 12,
            size: 120,
            is_strict: true,
            ..Budget::GENERAL
        }
    }
}
