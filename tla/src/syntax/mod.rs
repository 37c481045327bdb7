//! The untyped syntax tree and the operator table, with the analyses and edits that work on them.

mod analysis;
mod annotation;
mod edit;
mod operator;
mod symbol;
mod tree;

pub use analysis::{Entry, Level, ModuleId, Names};
pub use annotation::{Row, Type};
pub use edit::{
    Bindings, Fresh, Inlining, annotated, as_identifier, copy_name, fields_mut, name_lambda, pruned, simplest, split,
};
pub use operator::{Category, Op, Precedence, Standard, Syntax};
pub use symbol::{POSTFIX_SYMBOLS, infix_symbols, precedence_of_symbol};
pub use tree::{
    AT, Behaviour, Binder, Bound, CONFIG_SPELLINGS, Config, Constant, Declaration, Def, Expr, Instance, Kind, Module,
    NodeId, Origin, Override, Param, Path, Pattern, Replacement, Selector, Spec, Unit, Update,
};

/// An identifier, an operator symbol, or the text of a string.
pub type Name = smol_str::SmolStr;
