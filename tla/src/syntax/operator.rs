//! The operator table: one row for each operator and form of the language.

use std::sync::LazyLock;

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::{Category, Type};

/// How an operator is written. The first spelling is the one printed.
#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    Infix(&'static [&'static str], Precedence),
    Prefix(&'static [&'static str], Precedence),
    /// `Name` or `Name(a, b)`.
    Named(&'static [&'static str]),
    /// Brackets or keywords of its own, and what to call it.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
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

const fn named(spellings: &'static [&'static str]) -> Syntax {
    Syntax::Named(spellings)
}

const fn form(description: &'static str) -> Syntax {
    Syntax::Form(description)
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
    Boolean        named(&["BOOLEAN"]),                         _,          "() => Set(Bool)",                      Logic,       2;
    If             form("IF"),                                  _,          "(Bool, a, a) => a",                    Control,     4;
    Case           form("CASE"),                                _,          "(Bool, a) => a",                       Control,     1;
    Let            form("LET"),                                 _,          "(a, b) => b",                          Control,     4;
    Forall         form("\\A"),                                 _,          "(Set(a), Bool) => Bool",               Quantifiers, 3;
    Exists         form("\\E"),                                 _,          "(Set(a), Bool) => Bool",               Quantifiers, 3;
    Choose         form("CHOOSE"),                              _,          "(Set(a), Bool) => a",                  Quantifiers, 1;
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
    Enumerate      form("{a, b}"),                              _,          "(a) => Set(a)",                        Sets,        5;
    In             infix(&["\\in", "∈"], 5, 5),                 _,          "(a, Set(a)) => Bool",                  Sets,        5;
    NotIn          infix(&["\\notin", "∉"], 5, 5),              _,          "(a, Set(a)) => Bool",                  Sets,        2;
    SubsetEq       infix(&["\\subseteq", "⊆"], 5, 5),           _,          "(Set(a), Set(a)) => Bool",             Sets,        3;
    Union          chain(&["\\cup", "\\union", "∪"], 8, 8),     _,          "(Set(a), Set(a)) => Set(a)",           Sets,        6;
    Intersect      chain(&["\\cap", "\\intersect", "∩"], 8, 8), _,          "(Set(a), Set(a)) => Set(a)",           Sets,        2;
    SetMinus       infix(&["\\"], 8, 8),                        _,          "(Set(a), Set(a)) => Set(a)",           Sets,        3;
    Filter         form("{x \\in S : p}"),                      _,          "(Set(a), Bool) => Set(a)",             Sets,        3;
    Map            form("{e : x \\in S}"),                      _,          "(Set(a), b) => Set(b)",                Sets,        3;
    Cardinality    named(&["Cardinality"]),                     FiniteSets, "(Set(a)) => Int",                      Sets,        3;
    IsFiniteSet    named(&["IsFiniteSet"]),                     FiniteSets, "(Set(a)) => Bool",                     Sets,        1;
    Powerset       prefix(&["SUBSET"], 10, 13),                 _,          "(Set(a)) => Set(Set(a))",              SetsOfSets,  4;
    BigUnion       prefix(&["UNION"], 10, 13),                  _,          "(Set(Set(a))) => Set(a)",              SetsOfSets,  2;
    Product        infix(&["\\X", "\\times", "×"], 10, 13),     _,          "(Set(a), Set(b)) => Set(<<a, b>>)",    SetsOfSets,  5;
    FunctionSet    form("[S -> T]"),                            _,          "(Set(a), Set(b)) => Set(a -> b)",      SetsOfSets,  8;
    RecordSet      form("[f : S]"),                             _,          "(a) => Set(b)",                        SetsOfSets,  8;
    Tuple          form("<<a, b>>"),                            _,          "(a) => b",                             Sequences,   5;
    Len            named(&["Len"]),                             Sequences,  "(Seq(a)) => Int",                      Sequences,   3;
    Append         named(&["Append"]),                          Sequences,  "(Seq(a), a) => Seq(a)",                Sequences,   6;
    Head           named(&["Head"]),                            Sequences,  "(Seq(a)) => a",                        Sequences,   1;
    Tail           named(&["Tail"]),                            Sequences,  "(Seq(a)) => Seq(a)",                   Sequences,   3;
    Concat         chain(&["\\o", "\\circ", "∘"], 13, 13),      Sequences,  "(Seq(a), Seq(a)) => Seq(a)",           Sequences,   3;
    SubSeq         named(&["SubSeq"]),                          Sequences,  "(Seq(a), Int, Int) => Seq(a)",         Sequences,   2;
    SelectSeq      named(&["SelectSeq"]),                       Sequences,  "(Seq(a), (a) => Bool) => Seq(a)",      Sequences,   2;
    Function       form("[x \\in S |-> e]"),                    _,          "(Set(a), b) => (a -> b)",              Functions,   6;
    Apply          form("f[x]"),                                _,          "(a -> b, a) => b",                     Functions,   3;
    Domain         prefix(&["DOMAIN"], 10, 13),                 _,          "(a -> b) => Set(a)",                   Functions,   3;
    Except         form("EXCEPT"),                              _,          "(a) => a",                             Functions,   8;
    Record         form("[f |-> e]"),                           _,          "(a) => b",                             Records,     6;
    Field          form("r.f"),                                 _,          "(a) => b",                             Records,     2;
    MapsTo         infix(&[":>"], 7, 7),                        Tlc,        "(a, b) => (a -> b)",                   Tlc,         2;
    Merge          chain(&["@@"], 6, 6),                        Tlc,        "(a -> b, a -> b) => (a -> b)",         Tlc,         4;
    Permutations   named(&["Permutations"]),                    Tlc,        "(Set(a)) => Set(a -> a)",              Tlc,         3;
    SortSeq        named(&["SortSeq"]),                         Tlc,        "(Seq(a), (a, a) => Bool) => Seq(a)",   Tlc,         2;
    Assert         named(&["Assert"]),                          Tlc,        "(Bool, a) => Bool",                    Tlc,         1;
    Print          named(&["Print"]),                           Tlc,        "(a, b) => b",                          Tlc,         1;
    PrintT         named(&["PrintT"]),                          Tlc,        "(a) => Bool",                          Tlc,         1;
    ToString       named(&["ToString"]),                        Tlc,        "(a) => Str",                           Tlc,         1;
    TlcEval        named(&["TLCEval"]),                         Tlc,        "(a) => a",                             Tlc,         1;
    TlcGet         named(&["TLCGet"]),                          Tlc,        "(a) => b",                             Tlc,         0;
    TlcSet         named(&["TLCSet"]),                          Tlc,        "(a, b) => Bool",                       Tlc,         0;
    JavaTime       named(&["JavaTime"]),                        Tlc,        "() => Int",                            Tlc,         0;
    RandomElement  named(&["RandomElement"]),                   Tlc,        "(Set(a)) => a",                        Tlc,         0;
    Any            named(&["Any"]),                             Tlc,        "() => Set(a)",                         Tlc,         0;
    IsABag         named(&["IsABag"]),                          Bags,       "(a -> Int) => Bool",                   Bags,        2;
    BagToSet       named(&["BagToSet"]),                        Bags,       "(a -> Int) => Set(a)",                 Bags,        2;
    SetToBag       named(&["SetToBag"]),                        Bags,       "(Set(a)) => (a -> Int)",               Bags,        4;
    BagIn          named(&["BagIn"]),                           Bags,       "(a, a -> Int) => Bool",                Bags,        2;
    EmptyBag       named(&["EmptyBag"]),                        Bags,       "() => (a -> Int)",                     Bags,        1;
    BagAdd         chain(&["(+)", "\\oplus", "⊕"], 10, 10),     Bags,       "(a -> Int, a -> Int) => (a -> Int)",   Bags,        4;
    BagSubtract    chain(&["(-)", "\\ominus", "⊖"], 11, 11),    Bags,       "(a -> Int, a -> Int) => (a -> Int)",   Bags,        4;
    BagUnion       named(&["BagUnion"]),                        Bags,       "(Set(a -> Int)) => (a -> Int)",        Bags,        2;
    SubBagEq       infix(&["\\sqsubseteq", "⊑"], 5, 5),         Bags,       "(a -> Int, a -> Int) => Bool",         Bags,        2;
    SubBag         named(&["SubBag"]),                          Bags,       "(a -> Int) => Set(a -> Int)",          Bags,        4;
    BagOfAll       named(&["BagOfAll"]),                        Bags,       "((a) => b, a -> Int) => (b -> Int)",   Bags,        3;
    BagCardinality named(&["BagCardinality"]),                  Bags,       "(a -> Int) => Int",                    Bags,        2;
    CopiesIn       named(&["CopiesIn"]),                        Bags,       "(a, a -> Int) => Int",                 Bags,        2;
    Variant        named(&["Variant"]),                         Variants,   "(Str, a) => b",                        Variants,    8;
    VariantTag     named(&["VariantTag"]),                      Variants,   "(a) => Str",                           Variants,    3;
    VariantFilter  named(&["VariantFilter"]),                   Variants,   "(Str, Set(a)) => Set(b)",              Variants,    8;
    VariantGet     named(&["VariantGetUnsafe"]),                Variants,   "(Str, a) => b",                        Variants,    1;
    VariantGetOr   named(&["VariantGetOrElse"]),                Variants,   "(Str, a, b) => b",                     Variants,    2;
    Unit           named(&["UNIT"]),                            Variants,   "() => UNIT",                           Variants,    1;
    FoldSet        named(&["ApaFoldSet"]),                      Apalache,   "((a, b) => a, a, Set(b)) => a",        Folds,       2;
    FoldSeq        named(&["ApaFoldSeqLeft"]),                  Apalache,   "((a, b) => a, a, Seq(b)) => a",        Folds,       2;
    MkSeq          named(&["MkSeq"]),                           Apalache,   "(Int, (Int) => a) => Seq(a)",          Folds,       3;
    FunAsSeq       named(&["FunAsSeq"]),                        Apalache,   "(Int -> a, Int, Int) => Seq(a)",       Folds,       2;
    SetAsFun       named(&["SetAsFun"]),                        Apalache,   "(Set(<<a, b>>)) => (a -> b)",          Folds,       3;
    Nat            named(&["Nat", "ℕ"]),                        Naturals,   "() => Set(Int)",                       Infinite,    3;
    Int            named(&["Int", "ℤ"]),                        Integers,   "() => Set(Int)",                       Infinite,    2;
    Strings        named(&["STRING"]),                          _,          "() => Set(Str)",                       Infinite,    2;
    Seq            named(&["Seq"]),                             Sequences,  "(Set(a)) => Set(Seq(a))",              Infinite,    2;
    Prime          form("'"),                                   _,          "(a) => a",                             Actions,     2;
    Unchanged      prefix(&["UNCHANGED"], 4, 15),               _,          "(a) => Bool",                          Actions,     3;
    Enabled        prefix(&["ENABLED"], 4, 15),                 _,          "(Bool) => Bool",                       Actions,     4;
    OrStutter      form("[A]_v"),                               _,          "(Bool, a) => Bool",                    Actions,     1;
    NoStutter      form("<<A>>_v"),                             _,          "(Bool, a) => Bool",                    Actions,     1;
    Compose        chain(&["\\cdot", "⋅"], 5, 14),              _,          "(Bool, Bool) => Bool",                 Actions,     0;
    Always         prefix(&["[]", "□"], 4, 15),                 _,          "(Bool) => Bool",                       Temporal,    0;
    Eventually     prefix(&["<>", "◇", "⋄"], 4, 15),            _,          "(Bool) => Bool",                       Temporal,    0;
    LeadsTo        infix(&["~>", "↝", "⇝"], 2, 2),              _,          "(Bool, Bool) => Bool",                 Temporal,    0;
    WhilePlus      infix(&["-+->", "⇸", "⥅"], 2, 2),            _,          "(Bool, Bool) => Bool",                 Temporal,    0;
    WeakFair       form("WF_v(A)"),                             _,          "(a, Bool) => Bool",                    Temporal,    0;
    StrongFair     form("SF_v(A)"),                             _,          "(a, Bool) => Bool",                    Temporal,    0;
    TemporalForall form("\\AA"),                                _,          "(Set(a), Bool) => Bool",               Temporal,    0;
    TemporalExists form("\\EE"),                                _,          "(Set(a), Bool) => Bool",               Temporal,    0;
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

    pub fn category(self) -> Category {
        ROWS[self as usize].category
    }

    pub fn weight(self) -> u8 {
        ROWS[self as usize].weight
    }

    /// The operators that can be written this way.
    pub fn spelled(text: &str) -> impl Iterator<Item = Op> {
        Op::ALL.iter().copied().filter(move |op| op.spellings().is_some_and(|spellings| spellings.contains(&text)))
    }

    /// Its name in ids and in lists of capabilities, such as `set-minus`.
    pub fn word(self) -> String {
        <&str>::from(self).to_owned()
    }

    /// One of the ways to write it that every checker reads, by any number.
    pub fn synonym(self, number: usize) -> &'static str {
        let Some(spellings) = self.spellings().filter(|_| self != Op::Negate) else { return self.spelling() };
        spellings[number % spellings.iter().take_while(|spelling| spelling.is_ascii()).count()]
    }

    fn spellings(self) -> Option<&'static [&'static str]> {
        match self.syntax() {
            Syntax::Infix(spellings, _) | Syntax::Prefix(spellings, _) | Syntax::Named(spellings) => Some(spellings),
            Syntax::Form(_) => None,
        }
    }

    /// What a person calls the operator.
    pub fn spelling(self) -> &'static str {
        match self.syntax() {
            Syntax::Infix(spellings, _) | Syntax::Prefix(spellings, _) | Syntax::Named(spellings) => spellings[0],
            Syntax::Form(description) => description,
        }
    }
}
