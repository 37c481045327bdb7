//! The families of constructs that an input, or the settings, turn on or off as one.

/// It displays as its name in the settings, such as `sets-of-sets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    Logic,
    Control,
    Quantifiers,
    Arithmetic,
    Sets,
    SetsOfSets,
    Sequences,
    Functions,
    Records,
    Tlc,
    Bags,
    Variants,
    Folds,
    Infinite,
    Actions,
    Temporal,
    // The rest have no rows in the operator table.
    /// Definitions with parameters, and those at the top of a module.
    Operators,
    Recursion,
    Instances,
    /// Integers near the ends of 32 bits.
    Boundaries,
    /// One value in two roles, such as a function that is used as a sequence.
    Untyped,
    /// Constants, assumptions, constraints, `SPECIFICATION`, `SYMMETRY` and `VIEW`.
    Configuration,
}
