//! Expressions of every level: constant, state, action and temporal.

use super::{Def, Unit};
use crate::syntax::{Name, Op};

/// The name that `EXCEPT` binds to the old value.
pub const AT: &str = "@";

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Kind,
    pub origin: Origin,
}

/// Where a node was read. Line 0 means that it was built by code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// Index among the specification's modules.
    pub module: u32,
    pub line: u32,
    /// Offsets in the module's code, parentheses included.
    pub start: u32,
    pub end: u32,
}

impl Origin {
    /// Marks a value that was written in the place of a variable.
    pub const OF_VARIABLE: Origin = Origin { module: u32::MAX, line: 0, start: 0, end: 0 };

    /// The `module` of every node of a library.
    pub const LIBRARY: u32 = u32::MAX - 2;

    /// Marks a condition, with its number, so that the interpreter can say whether it was ever true.
    pub fn of_condition(number: usize) -> Origin {
        Origin { module: u32::MAX - 1, line: 0, start: number as u32, end: 0 }
    }

    /// The number that was given to [`Origin::of_condition`], if this origin came from there.
    pub fn condition(self) -> Option<usize> {
        (self.module == Origin::of_condition(0).module).then_some(self.start as usize)
    }

    pub fn is_of_library(self) -> bool {
        self.module == Origin::LIBRARY
    }

    pub fn is_of_variable(self) -> bool {
        self.module == Origin::OF_VARIABLE.module
    }
}

/// All origins are equal, so that comparing two trees ignores where they were written.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Bool(bool),
    /// Never negative: `-1` is an operator applied to `1`.
    Int(i64),
    Str(Name),
    /// Any name that a module declares, defines or binds, with its arguments.
    Call(Name, Vec<Expr>),
    /// `I(a)!Op(b)`: the instance, its arguments, and a `Call` or `Member` inside it.
    Member(Name, Vec<Expr>, Box<Expr>),
    /// An operator of the language or of a standard module.
    Op(Op, Vec<Expr>),
    Bind(Binder, Vec<Bound>, Box<Expr>),
    Let(Vec<Unit>, Box<Expr>),
    /// The arms, then `OTHER`.
    Case(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Record(Vec<(Name, Expr)>),
    RecordSet(Vec<(Name, Expr)>),
    Field(Box<Expr>, Name),
    Except(Box<Expr>, Vec<Update>),
    Lambda(Vec<Name>, Box<Expr>),
    /// The label, its parameters, and what it labels.
    Label(Name, Vec<Name>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Forall,
    Exists,
    Choose,
    Filter,
    Map,
    Function,
    TemporalForall,
    TemporalExists,
}

/// `x \in S`, `<<x, y>> \in S`, or an unbounded `x`. No bound's set can see another's names.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub pattern: Pattern,
    pub set: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Name>),
}

/// One update of an `EXCEPT`: `![i].f = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub path: Vec<Selector>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    Index(Expr),
    Field(Name),
}

impl Pattern {
    pub fn names(&self) -> &[Name] {
        match self {
            Pattern::Name(name) => std::slice::from_ref(name),
            Pattern::Tuple(names) => names,
        }
    }
}

impl Binder {
    pub fn operator(self) -> Op {
        match self {
            Binder::Forall => Op::Forall,
            Binder::Exists => Op::Exists,
            Binder::Choose => Op::Choose,
            Binder::Filter => Op::Filter,
            Binder::Map => Op::Map,
            Binder::Function => Op::Function,
            Binder::TemporalForall => Op::TemporalForall,
            Binder::TemporalExists => Op::TemporalExists,
        }
    }
}

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Self {
        Expr { kind, origin: Origin::default() }
    }
}

impl Expr {
    pub fn bool(value: bool) -> Expr {
        Kind::Bool(value).into()
    }

    pub fn int(value: i64) -> Expr {
        let magnitude = Kind::Int(value.saturating_abs()).into();
        if value < 0 { Op::Negate.of([magnitude]) } else { magnitude }
    }

    pub fn string(text: impl Into<Name>) -> Expr {
        Kind::Str(text.into()).into()
    }

    pub fn name(name: impl Into<Name>) -> Expr {
        Kind::Call(name.into(), Vec::new()).into()
    }

    pub fn call(name: impl Into<Name>, args: impl IntoIterator<Item = Expr>) -> Expr {
        Kind::Call(name.into(), args.into_iter().collect()).into()
    }

    /// `LET def IN body`.
    pub fn define(def: Def, body: Expr) -> Expr {
        Kind::Let(vec![Unit::Def(def)], Box::new(body)).into()
    }

    pub fn bind(binder: Binder, name: Name, set: Expr, body: Expr) -> Expr {
        Kind::Bind(binder, vec![Bound { pattern: Pattern::Name(name), set: Some(set) }], Box::new(body)).into()
    }

    /// `variable' = value`.
    pub fn assign(variable: impl Into<Name>, value: Expr) -> Expr {
        Op::Eq.of([Op::Prime.of([Expr::name(variable)]), value])
    }

    /// `UNCHANGED x`, or `UNCHANGED <<x, y>>`.
    pub fn unchanged(variables: &[Name]) -> Expr {
        match variables {
            [only] => Op::Unchanged.of([Expr::name(only.clone())]),
            _ => Op::Unchanged.of([Op::Tuple.of(variables.iter().cloned().map(Expr::name))]),
        }
    }

    /// A conjunction or disjunction of any number of items, none and one included.
    pub fn junction(op: Op, mut items: Vec<Expr>) -> Expr {
        match items.len() {
            0 => Expr::bool(op == Op::And),
            1 => items.remove(0),
            _ => op.of(items),
        }
    }

    /// The row of the operator table for this node. Literals and names have none.
    pub fn operator(&self) -> Option<Op> {
        match &self.kind {
            Kind::Op(op, _) => Some(*op),
            Kind::Bind(binder, ..) => Some(binder.operator()),
            Kind::Let(..) => Some(Op::Let),
            Kind::Case(..) => Some(Op::Case),
            Kind::Record(_) => Some(Op::Record),
            Kind::RecordSet(_) => Some(Op::RecordSet),
            Kind::Field(..) => Some(Op::Field),
            Kind::Except(..) => Some(Op::Except),
            _ => None,
        }
    }

    /// The operands, if this node applies `op`.
    pub fn operands_of(&self, op: Op) -> Option<&[Expr]> {
        match &self.kind {
            Kind::Op(found, operands) if *found == op => Some(operands),
            _ => None,
        }
    }

    /// Whether this term only spells out a value, such as `-1` or `{<<1, "a">>}`.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            Kind::Bool(_) | Kind::Int(_) | Kind::Str(_) => true,
            Kind::Op(Op::Negate, operands) => matches!(operands[0].kind, Kind::Int(_)),
            Kind::Op(Op::Enumerate | Op::Tuple | Op::MapsTo | Op::Merge, _) | Kind::Record(_) => {
                self.children().into_iter().all(Expr::is_literal)
            }
            _ => false,
        }
    }
}

impl Op {
    /// The term that applies this operator to `operands`.
    pub fn of(self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Kind::Op(self, operands.into_iter().collect()).into()
    }
}
