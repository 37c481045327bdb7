//! The capabilities that a case requires of a checker, beyond the core of the language.

use std::fmt;
use std::str::FromStr;

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};
use tlafuzz_tla::syntax::{Op, Standard};

/// A capability that a correct checker may lack. It displays as its name, such as `recursion` or `select-seq`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Need {
    /// An integer, perhaps an intermediate one, that does not fit 32 bits.
    WideIntegers,
    /// The elements of an interval that ends at the last integer of 32 bits.
    LastInterval,
    /// Untyped terms, so that values of different kinds may be compared.
    MixedKinds,
    /// Values of different kinds that really are compared, or put in one set, as the case is evaluated.
    ComparedKinds,
    /// An infinite set used for more than a plain membership test.
    InfiniteSets,
    /// `x' \subseteq S` as an assignment.
    SubsetAssignment,
    /// An initial predicate, action or invariant that mentions no variable.
    ConstantFormula,
    /// An initial predicate that no state satisfies.
    EmptyInit,
    /// Types that are not written down by tlafuzz, and that a type checker may not find.
    ImplicitTypes,
    /// Anything but a named initial predicate and action whose every branch assigns each variable once.
    LooseAssignments,
    /// The elements of an `a..b` with a bound that is not written as a constant.
    VariableRange,
    /// `[S -> T]`, `Nat` or `Int` for more than a plain membership test or an action's choice.
    LazySets,
    /// `\div`, `%` or `^` that is defined only because of a guard, or of the values of its operands.
    GuardedArithmetic,
    /// Two `CHOOSE` terms with the same witnesses that must pick the same one.
    RepeatableChoice,
    /// A recursive operator or function.
    Recursion,
    /// `INSTANCE`.
    Instances,
    /// A value or a replacement in the configuration.
    Constants,
    /// A replacement in the configuration by an operator that has parameters.
    ReplacedOperator,
    /// A replacement in the configuration with `[M]`.
    ReplacedInModule,
    /// A definition that is just a number or a string, and that the configuration replaces with `[M]`.
    ReplacedLiteral,
    /// `CONSTRAINT` or `ACTION_CONSTRAINT`.
    Constraints,
    /// `VIEW` or `SYMMETRY`.
    Reductions,
    /// A `PROPERTY`.
    Properties,
    /// A property with `WF` or `SF`, or any property of a specification that has more than `Init` and `Next`.
    Fairness,
    /// A temporal formula under `\A` or `\E`.
    TemporalBinders,
    /// A temporal formula under `<=>`, or an action elsewhere than in `[]<>`, `<>[]` or a `[]` at the top.
    TemporalForms,
    /// Fairness and properties whose disjunctive normal form has more disjuncts than 32 bits can count.
    LargeNormalForm,
    /// Properties or fairness that are more than connectives over formulas of the forms `[]<>P` and `<>[]P`.
    Tableau,
    /// An operand of a temporal formula that mentions no variable, or a quantifier over no element around one.
    ConstantOperand,
    /// A conjunct of a property that holds, and that a checker may reject as a tautology.
    Tautology,
    /// An operator of a library that the checker must have itself.
    Libraries,
    /// An action under `ENABLED` or in a fairness condition that reads a next value before it assigns it, or never
    /// does.
    OpenActions,
    /// An `ENABLED` or a fairness condition in an instance that does more than rename variables.
    MappedEnabled,
    /// A conjunct `[]P` in the specification.
    InvariantInSpecification,
    /// A state that such a conjunct rules out.
    RuledOutState,
    /// A character beyond ASCII, in a string or as an operator.
    Unicode,
    /// Two states, or their views, that differ only in the high bytes of their strings' characters.
    AlikeStrings,
    /// A string that has a character which must be escaped.
    Escapes,
    /// A temporal formula on either side of `~>`.
    TemporalLeadsTo,
    /// A `~>` within another.
    NestedLeadsTo,
    /// An operator as the argument of another.
    OperatorArgument,
    /// A temporal formula as the argument of a definition.
    TemporalArgument,
    /// A temporal part of the specification behind an operator or an instance with an argument.
    SpecificationArgument,
    /// An operator with parameters that reads the `@` of an `EXCEPT` around its definition.
    OldValueInOperator,
    /// An infix or postfix operator that a module of the case defines.
    DefinedSymbols,
    /// A `LOCAL` definition.
    LocalDefinitions,
    /// A label on a term.
    Labels,
    /// A reference to a part of a definition, such as `Inv!2`.
    References,
    /// A standard module, whether or not its operators are used.
    #[strum(disabled)]
    Module(Standard),
    /// One operator of the language or of a standard module.
    #[strum(disabled)]
    Operator(Operator),
}

/// A row of the operator table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operator(pub Op);

impl Need {
    fn all() -> impl Iterator<Item = Need> {
        let modules = Standard::ALL.iter().map(|module| Need::Module(*module));
        Need::iter().chain(modules).chain(Op::ALL.iter().map(|op| Need::Operator(Operator(*op))))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Need::Operator(Operator(op)) => out.write_str(&op.word()),
            Need::Module(module) => write!(out, "module-{}", module.name().to_lowercase()),
            _ => out.write_str(self.into()),
        }
    }
}

impl FromStr for Need {
    type Err = String;

    fn from_str(name: &str) -> Result<Need, String> {
        let found = Need::all().find(|capability| capability.to_string() == name);
        found.ok_or_else(|| {
            format!("there is no capability `{name}`: `tlafuzz doctor --probe` lists those that a checker lacks")
        })
    }
}
