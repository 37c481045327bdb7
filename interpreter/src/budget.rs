//! How far the interpreter goes before it gives up.

/// The limits on a search and its evaluations. Past one, the interpreter reports a fault.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Distinct states in one search.
    pub states: usize,
    /// Evaluation steps for one state: its invariants and all its successors.
    pub steps_per_state: u64,
    /// Evaluation steps in one search.
    pub steps: u64,
    /// Elements of one set, function or sequence.
    pub width: usize,
    /// Values inside one variable's value.
    pub size: usize,
    /// Nested calls of definitions.
    pub call_depth: u32,
    /// How many more states to visit once the verdict is settled, in the hope of counting them all.
    pub states_after_verdict: usize,
    /// Whether to give up on anything that may be hard or illegal for a checker, rather than work around it:
    /// an integer beyond 32 bits, a wide set that is only tested for membership, a `CHOOSE` that has a choice.
    pub is_strict: bool,
    /// Which of several witnesses, counted round and round from the least, each `CHOOSE` picks. With it, a `CASE` takes
    /// its first true arm. That gives one of the legal answers. Without it, a result that depends on either is a fault.
    pub witness: Option<usize>,
}

impl Budget {
    /// How deeply one variable's value may nest.
    pub const VALUE_DEPTH: usize = 64;

    /// The most values inside all states together, which bounds the memory.
    pub const VALUES: usize = 30_000_000;

    /// The most values that one evaluation holds. Remembered values and one state's successors each get as many.
    pub const HELD_VALUES: usize = 10_000_000;

    /// The most stored, held and remembered values together, which keeps a process under 2 GB.
    pub const ALL_VALUES: usize = 32_000_000;

    /// The budget for any module. The width is TLC's own limit.
    pub const GENERAL: Budget = Budget {
        states: 200_000,
        steps_per_state: 200_000_000,
        steps: 2_000_000_000,
        width: 1_000_000,
        size: 1_000_000,
        call_depth: 3_000,
        states_after_verdict: 20_000,
        is_strict: false,
        witness: None,
    };

    /// A budget so small that a case within it is quick and shallow even for a checker that caches nothing.
    pub const SMALL: Budget =
        Budget { steps_per_state: 2_000, steps: 20_000, width: 32, call_depth: 16, ..Budget::generated(64) };

    /// The budget for a generated case, which a checker should finish in milliseconds.
    pub const fn generated(states: usize) -> Budget {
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
