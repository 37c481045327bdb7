//! The operator table: one row for each operator and form of the language.

use std::sync::LazyLock;

use Syntax::{Form, Named};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::Type;

/// How an operator is written. The first spelling is the one printed.
#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    Infix(&'static [&'static str], Precedence),
    Prefix(&'static [&'static str], Precedence),
    /// `Name` or `Name(a, b)`.
    Named(&'static [&'static str]),
    /// A construct with special brackets or keywords, such as `IF`. The text describes it in messages.
    Form(&'static str),
}

/// A range of precedence, as SANY has it. Operators whose ranges overlap need parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precedence {
    pub low: u8,
    pub high: u8,
    /// Whether `a op b op c` is allowed, and groups to the left.
    pub chains: bool,
}

/// A module that comes with a checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr, VariantArray)]
pub enum Standard {
    Naturals,
    Integers,
    Sequences,
    FiniteSets,
    Bags,
    #[strum(serialize = "TLC")]
    Tlc,
    Apalache,
    Variants,
}

impl Standard {
    pub const ALL: &[Standard] = Standard::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Standard> {
        name.parse().ok()
    }

    /// Whether extending this module gives the operators of `other`.
    pub fn provides(self, other: Standard) -> bool {
        self == other || (self, other) == (Standard::Integers, Standard::Naturals)
    }
}

/// A family of constructs that is turned on or off as one. It displays as in the settings: `sets-of-sets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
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

struct Row {
    syntax: Syntax,
    module: Option<Standard>,
    signature: &'static str,
    category: Category,
    weight: u8,
}

const fn infix(spellings: &'static [&'static str], low: u8, high: u8) -> Syntax {
    Syntax::Infix(spellings, Precedence { low, high, chains: false })
}

const fn chain(spellings: &'static [&'static str], low: u8, high: u8) -> Syntax {
    Syntax::Infix(spellings, Precedence { low, high, chains: true })
}

const fn prefix(spellings: &'static [&'static str], low: u8, high: u8) -> Syntax {
    Syntax::Prefix(spellings, Precedence { low, high, chains: false })
}

macro_rules! operators {
    (@module _) => { None };
    (@module $module:ident) => { Some(Standard::$module) };
    ($($op:ident $syntax:expr, $module:tt, $signature:literal, $category:ident, $weight:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Op { $($op),* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];
        }

        static ROWS: &[Row] = &[$(Row {
            syntax: $syntax,
            module: operators!(@module $module),
            signature: $signature,
            category: Category::$category,
            weight: $weight,
        }),*];
    };
}

// Columns: syntax, standard module, type, category, weight in the generator (0: never chosen).
// A binder's type is that of its set and its body. Where one type cannot say it all, as for a
// tuple, the row gives the commonest use and inference has a rule.
operators! {
    And            chain(&["/\\", "\\land", "∧"], 3, 3),        _,          "(Bool, Bool) => Bool",                 Logic,       3;
    Or             chain(&["\\/", "\\lor", "∨"], 3, 3),         _,          "(Bool, Bool) => Bool",                 Logic,       3;
    Not            prefix(&["~", "\\lnot", "\\neg", "¬"], 4, 4), _,         "(Bool) => Bool",                       Logic,       3;
    Implies        infix(&["=>", "⇒", "⟹"], 1, 1),              _,          "(Bool, Bool) => Bool",                 Logic,       2;
    Equiv          infix(&["<=>", "\\equiv", "≡", "⇔", "⟺"], 2, 2), _,      "(Bool, Bool) => Bool",                 Logic,       2;
    Eq             infix(&["="], 5, 5),                         _,          "(a, a) => Bool",                       Logic,       6;
    Neq            infix(&["/=", "#", "≠"], 5, 5),              _,          "(a, a) => Bool",                       Logic,       3;
    Boolean        Named(&["BOOLEAN"]),                         _,          "() => Set(Bool)",                      Logic,       2;
    If             Form("IF"),                                  _,          "(Bool, a, a) => a",                    Control,     4;
    Case           Form("CASE"),                                _,          "(Bool, a) => a",                       Control,     1;
    Let            Form("LET"),                                 _,          "(a, b) => b",                          Control,     4;
    Forall         Form("\\A"),                                 _,          "(Set(a), Bool) => Bool",               Quantifiers, 3;
    Exists         Form("\\E"),                                 _,          "(Set(a), Bool) => Bool",               Quantifiers, 3;
    Choose         Form("CHOOSE"),                              _,          "(Set(a), Bool) => a",                  Quantifiers, 1;
    Plus           chain(&["+"], 10, 10),                       Naturals,   "(Int, Int) => Int",                    Arithmetic,  6;
    Minus          chain(&["-"], 11, 11),                       Naturals,   "(Int, Int) => Int",                    Arithmetic,  4;
    Times          chain(&["*"], 13, 13),                       Naturals,   "(Int, Int) => Int",                    Arithmetic,  2;
    Div            infix(&["\\div", "÷"], 13, 13),              Naturals,   "(Int, Int) => Int",                    Arithmetic,  2;
    Mod            infix(&["%"], 10, 11),                       Naturals,   "(Int, Int) => Int",                    Arithmetic,  2;
    Power          infix(&["^"], 14, 14),                       Naturals,   "(Int, Int) => Int",                    Arithmetic,  1;
    Negate         prefix(&["-", "-."], 12, 12),                Integers,   "(Int) => Int",                         Arithmetic,  1;
    Less           infix(&["<"], 5, 5),                         Naturals,   "(Int, Int) => Bool",                   Arithmetic,  3;
    LessEq         infix(&["<=", "=<", "\\leq", "≤"], 5, 5),    Naturals,   "(Int, Int) => Bool",                   Arithmetic,  2;
    Greater        infix(&[">"], 5, 5),                         Naturals,   "(Int, Int) => Bool",                   Arithmetic,  2;
    GreaterEq      infix(&[">=", "\\geq", "≥"], 5, 5),          Naturals,   "(Int, Int) => Bool",                   Arithmetic,  2;
    Range          infix(&["..", "‥"], 9, 9),                   Naturals,   "(Int, Int) => Set(Int)",               Arithmetic,  5;
    Enumerate      Form("{a, b}"),                              _,          "(a) => Set(a)",                        Sets,        5;
    In             infix(&["\\in", "∈"], 5, 5),                 _,          "(a, Set(a)) => Bool",                  Sets,        5;
    NotIn          infix(&["\\notin", "∉"], 5, 5),              _,          "(a, Set(a)) => Bool",                  Sets,        2;
    SubsetEq       infix(&["\\subseteq", "⊆"], 5, 5),           _,          "(Set(a), Set(a)) => Bool",             Sets,        3;
    Union          chain(&["\\cup", "\\union", "∪"], 8, 8),     _,          "(Set(a), Set(a)) => Set(a)",           Sets,        6;
    Intersect      chain(&["\\cap", "\\intersect", "∩"], 8, 8), _,          "(Set(a), Set(a)) => Set(a)",           Sets,        2;
    SetMinus       infix(&["\\"], 8, 8),                        _,          "(Set(a), Set(a)) => Set(a)",           Sets,        3;
    Filter         Form("{x \\in S : p}"),                      _,          "(Set(a), Bool) => Set(a)",             Sets,        3;
    Map            Form("{e : x \\in S}"),                      _,          "(Set(a), b) => Set(b)",                Sets,        3;
    Cardinality    Named(&["Cardinality"]),                     FiniteSets, "(Set(a)) => Int",                      Sets,        3;
    IsFiniteSet    Named(&["IsFiniteSet"]),                     FiniteSets, "(Set(a)) => Bool",                     Sets,        1;
    Powerset       prefix(&["SUBSET"], 10, 13),                 _,          "(Set(a)) => Set(Set(a))",              SetsOfSets,  4;
    BigUnion       prefix(&["UNION"], 10, 13),                  _,          "(Set(Set(a))) => Set(a)",              SetsOfSets,  2;
    Product        infix(&["\\X", "\\times", "×"], 10, 13),     _,          "(Set(a), Set(b)) => Set(<<a, b>>)",    SetsOfSets,  5;
    FunctionSet    Form("[S -> T]"),                            _,          "(Set(a), Set(b)) => Set(a -> b)",      SetsOfSets,  8;
    RecordSet      Form("[f : S]"),                             _,          "(a) => Set(b)",                        SetsOfSets,  8;
    Tuple          Form("<<a, b>>"),                            _,          "(a) => b",                             Sequences,   5;
    Len            Named(&["Len"]),                             Sequences,  "(Seq(a)) => Int",                      Sequences,   3;
    Append         Named(&["Append"]),                          Sequences,  "(Seq(a), a) => Seq(a)",                Sequences,   6;
    Head           Named(&["Head"]),                            Sequences,  "(Seq(a)) => a",                        Sequences,   1;
    Tail           Named(&["Tail"]),                            Sequences,  "(Seq(a)) => Seq(a)",                   Sequences,   3;
    Concat         chain(&["\\o", "\\circ", "∘"], 13, 13),      Sequences,  "(Seq(a), Seq(a)) => Seq(a)",           Sequences,   3;
    SubSeq         Named(&["SubSeq"]),                          Sequences,  "(Seq(a), Int, Int) => Seq(a)",         Sequences,   2;
    SelectSeq      Named(&["SelectSeq"]),                       Sequences,  "(Seq(a), (a) => Bool) => Seq(a)",      Sequences,   2;
    Function       Form("[x \\in S |-> e]"),                    _,          "(Set(a), b) => (a -> b)",              Functions,   6;
    Apply          Form("f[x]"),                                _,          "(a -> b, a) => b",                     Functions,   3;
    Domain         prefix(&["DOMAIN"], 10, 13),                 _,          "(a -> b) => Set(a)",                   Functions,   3;
    Except         Form("EXCEPT"),                              _,          "(a) => a",                             Functions,   8;
    Record         Form("[f |-> e]"),                           _,          "(a) => b",                             Records,     6;
    Field          Form("r.f"),                                 _,          "(a) => b",                             Records,     2;
    MapsTo         infix(&[":>"], 7, 7),                        Tlc,        "(a, b) => (a -> b)",                   Tlc,         2;
    Merge          chain(&["@@"], 6, 6),                        Tlc,        "(a -> b, a -> b) => (a -> b)",         Tlc,         4;
    Permutations   Named(&["Permutations"]),                    Tlc,        "(Set(a)) => Set(a -> a)",              Tlc,         3;
    SortSeq        Named(&["SortSeq"]),                         Tlc,        "(Seq(a), (a, a) => Bool) => Seq(a)",   Tlc,         2;
    Assert         Named(&["Assert"]),                          Tlc,        "(Bool, a) => Bool",                    Tlc,         1;
    Print          Named(&["Print"]),                           Tlc,        "(a, b) => b",                          Tlc,         1;
    PrintT         Named(&["PrintT"]),                          Tlc,        "(a) => Bool",                          Tlc,         1;
    ToString       Named(&["ToString"]),                        Tlc,        "(a) => Str",                           Tlc,         1;
    TlcEval        Named(&["TLCEval"]),                         Tlc,        "(a) => a",                             Tlc,         1;
    TlcGet         Named(&["TLCGet"]),                          Tlc,        "(a) => b",                             Tlc,         0;
    TlcSet         Named(&["TLCSet"]),                          Tlc,        "(a, b) => Bool",                       Tlc,         0;
    JavaTime       Named(&["JavaTime"]),                        Tlc,        "() => Int",                            Tlc,         0;
    RandomElement  Named(&["RandomElement"]),                   Tlc,        "(Set(a)) => a",                        Tlc,         0;
    Any            Named(&["Any"]),                             Tlc,        "() => Set(a)",                         Tlc,         0;
    IsABag         Named(&["IsABag"]),                          Bags,       "(a -> Int) => Bool",                   Bags,        2;
    BagToSet       Named(&["BagToSet"]),                        Bags,       "(a -> Int) => Set(a)",                 Bags,        2;
    SetToBag       Named(&["SetToBag"]),                        Bags,       "(Set(a)) => (a -> Int)",               Bags,        4;
    BagIn          Named(&["BagIn"]),                           Bags,       "(a, a -> Int) => Bool",                Bags,        2;
    EmptyBag       Named(&["EmptyBag"]),                        Bags,       "() => (a -> Int)",                     Bags,        1;
    BagAdd         chain(&["(+)", "\\oplus", "⊕"], 10, 10),     Bags,       "(a -> Int, a -> Int) => (a -> Int)",   Bags,        4;
    BagSubtract    chain(&["(-)", "\\ominus", "⊖"], 11, 11),    Bags,       "(a -> Int, a -> Int) => (a -> Int)",   Bags,        4;
    BagUnion       Named(&["BagUnion"]),                        Bags,       "(Set(a -> Int)) => (a -> Int)",        Bags,        2;
    SubBagEq       infix(&["\\sqsubseteq", "⊑"], 5, 5),         Bags,       "(a -> Int, a -> Int) => Bool",         Bags,        2;
    SubBag         Named(&["SubBag"]),                          Bags,       "(a -> Int) => Set(a -> Int)",          Bags,        4;
    BagOfAll       Named(&["BagOfAll"]),                        Bags,       "((a) => b, a -> Int) => (b -> Int)",   Bags,        3;
    BagCardinality Named(&["BagCardinality"]),                  Bags,       "(a -> Int) => Int",                    Bags,        2;
    CopiesIn       Named(&["CopiesIn"]),                        Bags,       "(a, a -> Int) => Int",                 Bags,        2;
    Variant        Named(&["Variant"]),                         Variants,   "(Str, a) => b",                        Variants,    8;
    VariantTag     Named(&["VariantTag"]),                      Variants,   "(a) => Str",                           Variants,    3;
    VariantFilter  Named(&["VariantFilter"]),                   Variants,   "(Str, Set(a)) => Set(b)",              Variants,    8;
    VariantGet     Named(&["VariantGetUnsafe"]),                Variants,   "(Str, a) => b",                        Variants,    1;
    VariantGetOr   Named(&["VariantGetOrElse"]),                Variants,   "(Str, a, b) => b",                     Variants,    2;
    Unit           Named(&["UNIT"]),                            Variants,   "() => UNIT",                           Variants,    1;
    FoldSet        Named(&["ApaFoldSet"]),                      Apalache,   "((a, b) => a, a, Set(b)) => a",        Folds,       2;
    FoldSeq        Named(&["ApaFoldSeqLeft"]),                  Apalache,   "((a, b) => a, a, Seq(b)) => a",        Folds,       2;
    MkSeq          Named(&["MkSeq"]),                           Apalache,   "(Int, (Int) => a) => Seq(a)",          Folds,       3;
    FunAsSeq       Named(&["FunAsSeq"]),                        Apalache,   "(Int -> a, Int, Int) => Seq(a)",       Folds,       2;
    SetAsFun       Named(&["SetAsFun"]),                        Apalache,   "(Set(<<a, b>>)) => (a -> b)",          Folds,       3;
    Expand         Named(&["Expand"]),                          Apalache,   "(Set(a)) => Set(a)",                   Folds,       0;
    Nat            Named(&["Nat", "ℕ"]),                        Naturals,   "() => Set(Int)",                       Infinite,    3;
    Int            Named(&["Int", "ℤ"]),                        Integers,   "() => Set(Int)",                       Infinite,    2;
    Strings        Named(&["STRING"]),                          _,          "() => Set(Str)",                       Infinite,    2;
    Seq            Named(&["Seq"]),                             Sequences,  "(Set(a)) => Set(Seq(a))",              Infinite,    2;
    Prime          Form("'"),                                   _,          "(a) => a",                             Actions,     2;
    Unchanged      prefix(&["UNCHANGED"], 4, 15),               _,          "(a) => Bool",                          Actions,     3;
    Enabled        prefix(&["ENABLED"], 4, 15),                 _,          "(Bool) => Bool",                       Actions,     4;
    OrStutter      Form("[A]_v"),                               _,          "(Bool, a) => Bool",                    Actions,     1;
    NoStutter      Form("<<A>>_v"),                             _,          "(Bool, a) => Bool",                    Actions,     1;
    Compose        chain(&["\\cdot", "⋅"], 5, 14),              _,          "(Bool, Bool) => Bool",                 Actions,     0;
    Always         prefix(&["[]", "□"], 4, 15),                 _,          "(Bool) => Bool",                       Temporal,    0;
    Eventually     prefix(&["<>", "◇", "⋄"], 4, 15),            _,          "(Bool) => Bool",                       Temporal,    0;
    LeadsTo        infix(&["~>", "↝", "⇝"], 2, 2),              _,          "(Bool, Bool) => Bool",                 Temporal,    0;
    WhilePlus      infix(&["-+->", "⇸", "⥅"], 2, 2),            _,          "(Bool, Bool) => Bool",                 Temporal,    0;
    WeakFair       Form("WF_v(A)"),                             _,          "(a, Bool) => Bool",                    Temporal,    0;
    StrongFair     Form("SF_v(A)"),                             _,          "(a, Bool) => Bool",                    Temporal,    0;
    TemporalForall Form("\\AA"),                                _,          "(Set(a), Bool) => Bool",               Temporal,    0;
    TemporalExists Form("\\EE"),                                _,          "(Set(a), Bool) => Bool",               Temporal,    0;
}

/// The types of an operator's operands, and of its result.
pub struct Signature {
    pub operands: Vec<Type>,
    pub result: Type,
}

static SIGNATURES: LazyLock<Vec<Signature>> = LazyLock::new(|| {
    let parse = |row: &Row| match row.signature.parse() {
        Ok(Type::Operator(operands, result)) => Signature { operands: operands.to_vec(), result: (*result).clone() },
        other => panic!("{} is no operator's type: {other:?}", row.signature),
    };
    ROWS.iter().map(parse).collect()
});

impl Op {
    pub fn syntax(self) -> Syntax {
        ROWS[self as usize].syntax
    }

    /// The standard module that defines the operator, unless it is part of the language.
    pub fn module(self) -> Option<Standard> {
        ROWS[self as usize].module
    }

    pub fn signature(self) -> &'static Signature {
        &SIGNATURES[self as usize]
    }

    /// Whether no operand is an operator.
    pub fn is_first_order(self) -> bool {
        self.signature().operands.iter().all(|operand| operand.arity() == 0)
    }

    pub fn category(self) -> Category {
        ROWS[self as usize].category
    }

    /// How likely the generator is to choose the operator. 0 means never.
    pub fn weight(self) -> u8 {
        ROWS[self as usize].weight
    }

    /// The operators that have `text` among their spellings.
    pub fn spelled(text: &str) -> impl Iterator<Item = Op> {
        Op::ALL.iter().copied().filter(move |op| op.spellings().is_some_and(|spellings| spellings.contains(&text)))
    }

    /// The operator's name in ids and in lists of capabilities, such as `set-minus`.
    pub fn word(self) -> String {
        <&str>::from(self).to_owned()
    }

    /// One of the operator's ASCII spellings, which every checker reads. `number` wraps around.
    pub fn synonym(self, number: usize) -> &'static str {
        let Some(spellings) = self.spellings().filter(|_| self != Op::Negate) else { return self.spelling() };
        spellings[number % spellings.iter().take_while(|spelling| spelling.is_ascii()).count()]
    }

    /// One of the operator's standard Unicode spellings, if it has any. `number` wraps around.
    pub fn unicode(self, number: usize) -> Option<&'static str> {
        // Some editors write these, but SANY does not read them.
        const NOT_STANDARD: [&str; 5] = ["⟹", "⟺", "⋄", "⇝", "⥅"];
        let is_standard = |spelling: &&str| !spelling.is_ascii() && !NOT_STANDARD.contains(spelling);
        let all: Vec<&str> = self.spellings()?.iter().copied().filter(is_standard).collect();
        all.get(number % all.len().max(1)).copied()
    }

    fn spellings(self) -> Option<&'static [&'static str]> {
        match self.syntax() {
            Syntax::Infix(spellings, _) | Syntax::Prefix(spellings, _) | Syntax::Named(spellings) => Some(spellings),
            Syntax::Form(_) => None,
        }
    }

    /// The operator's usual spelling, or the description of a form.
    pub fn spelling(self) -> &'static str {
        match self.syntax() {
            Syntax::Infix(spellings, _) | Syntax::Prefix(spellings, _) | Syntax::Named(spellings) => spellings[0],
            Syntax::Form(description) => description,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Op;

    #[test]
    fn a_spelling_that_sany_lacks_is_read_but_not_printed() {
        assert!(Op::spelled("⟺").eq([Op::Equiv]));
        assert_eq!([0, 1, 2].map(|number| Op::Equiv.unicode(number).unwrap()), ["≡", "⇔", "≡"]);
    }
}
