//! The one untyped syntax tree, the operator table, and the way to walk and edit the tree.

mod category;
mod complete;
mod config;
mod edit;
mod expr;
mod inline;
mod level;
mod literal;
mod module;
mod names;
mod negations;
mod opaque;
mod operator;
mod sites;
mod walk;

pub(crate) use category::Category;
pub(crate) use config::{Behaviour, CONFIG_SPELLINGS, Config, Constant, Override, Replacement};
pub(crate) use edit::Fresh;
pub(crate) use expr::{AT, Binder, Bound, Expr, Kind, Origin, Pattern, Selector, Update};
pub use inline::Inlining;
pub(crate) use level::Level;
pub(crate) use module::{Declaration, Def, Instance, Module, Param, Spec, Unit};
pub(crate) use names::{Entry, ModuleId, Names};
pub(crate) use operator::{Op, Precedence, Standard, Syntax};
pub(crate) use walk::{NodeId, Path};

/// An identifier, an operator symbol, or the text of a string.
pub(crate) type Name = smol_str::SmolStr;
