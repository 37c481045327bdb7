//! The ways of running TLC that must give the same answer as the usual one.

use strum::{Display, EnumString};

/// A flag or system property of TLC that leaves its answer as it is.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Setting {
    /// The liveness graph is searched after each new state, as a long run does now and then.
    PartialLiveness,
    /// The branches of a temporal formula are checked one after another.
    SequentialLiveness,
    /// Each state keeps its action and predecessor, as in a simulation.
    ExtendedStates,
    /// A definition that replaces a constant is evaluated once.
    CachedConstants,
    /// Values are printed on short lines.
    Narrow,
    /// The fingerprints are shared out among several sets.
    SplitFingerprints,
    /// `-coverage` also counts the terms of properties.
    PropertyCoverage,
    /// States are compressed on their way to disk.
    Gzip,
    /// The overrides of CommunityModules are not loaded, so that TLC's own `Json` is not replaced by theirs.
    OwnOverrides,
}

/// Another way to write the same command line.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Arguments {
    /// The module comes first, and the flags that choose the search come last, in the opposite order.
    Reordered,
    /// The module and the configuration are named with a folder.
    Paths,
    /// The module and the configuration are named without their extensions.
    Stems,
}

/// A flag that changes nothing of TLC's answer, and that ends its command line.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LastFlag {
    /// `-cleanup`, with the usual folder for states, which that deletes.
    Cleanup,
    /// `-generateSpecTE`, for a model that passes.
    TraceSpecification,
    NoTraceSpecification,
    NoWarning,
    ModelCheck,
    NoCheckpoint,
    /// A `-maxSetSize` above the usual one.
    SetSize,
    /// `-lncheck final`.
    FinalLiveness,
}

/// A change of a configuration that leaves the states and the verdict as they are.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Configuration {
    /// A `VIEW` of all variables.
    View,
    /// The same, through which `-view` prints each state.
    PrintedView,
    /// A `SYMMETRY` of model values that no state has.
    Symmetry,
    /// The same with only one model value.
    SingleSymmetry,
    /// A union of two such, whose model values `TLCModelValue` makes.
    CreatedSymmetry,
    /// A `CONSTRAINT` that always holds.
    Constraint,
    /// An `ACTION_CONSTRAINT` that always holds.
    ActionConstraint,
    /// A property `[][A]_v` that always holds.
    ActionProperty,
    /// A property `[]<>P` that always holds.
    Liveness,
    /// A property `P ~> P`, which takes a tableau.
    Tableau,
    /// A property `[]<>P` that always holds, and that reads the level and the diameter, and no variable.
    LevelProperty,
    /// The next-state action is composed, by `\cdot`, with steps that change nothing.
    Composed,
    /// A `SPECIFICATION` of `Init` between two predicates that always hold, and `Next`, in the place of `INIT` and `NEXT`.
    Specification,
    /// A `CONSTRAINT` that holds only if an operator has the values that a table in the configuration gives it.
    Table,
    /// A `CONSTRAINT` that holds only if the worker has the value that an assumption has put in a register.
    Register,
    /// The same with a register that has a name, and with the lists of all registers.
    NamedRegister,
    /// A `CONSTRAINT` from an instance of a module that defines the name of a variable as something else.
    Namesake,
    /// An `ACTION_CONSTRAINT` that calls `TLCExt!PickSuccessor`, and never has to ask.
    Picking,
    /// In a simulation, an `ACTION_CONSTRAINT` that drops steps at random, so that a step may not be found again.
    Random,
    /// In a search, a next-state action that drops steps at random. TLC must draw the same to rebuild a trace.
    RandomNext,
    /// Under `-generate`, a next-state action that also picks from some sets, and checks that its picks vary.
    Choosing,
    /// In a simulation, a `CONSTRAINT` which checks that `TLCGet("stats")` has an action for each step so far.
    Counting,
    /// In a simulation, a `CONSTRAINT` which checks that what `TLCDefer` has put off is done at the next step.
    Deferring,
    /// A `_POSSIBLE` predicate that always holds.
    Possible,
    /// The invariants are given by `-inv`.
    InvariantFlag,
    /// An `-invlevel` that no state reaches.
    LevelFlag,
}

impl Configuration {
    /// Whether a search may get it while fuzzing. Some suit only a simulation. Every known build prints a view under the
    /// wrong names, which would hide any other wrong value.
    pub(crate) fn is_drawn_for_search(self) -> bool {
        use Configuration::*;
        !matches!(self, Random | Choosing | Counting | Deferring | PrintedView)
    }

    /// Whether it makes TLC check liveness.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Configuration::Liveness | Configuration::Tableau | Configuration::LevelProperty)
    }
}
