//! The one untyped syntax tree, the operator table, and the way to walk and edit the tree.

mod annotation;
mod category;
mod complete;
mod config;
mod edit;
mod expr;
mod inline;
mod level;
mod matching;
mod module;
mod names;
mod negations;
mod opaque;
mod operator;
mod sites;
mod walk;

pub use annotation::{Row, Type, annotated, name_lambda, simplest};
pub use category::Category;
pub use config::{Behaviour, CONFIG_SPELLINGS, Config, Constant, Override, Replacement};
pub use edit::Fresh;
pub use expr::{AT, Binder, Bound, Expr, Kind, Origin, Pattern, Selector, Update};
pub use inline::Inlining;
pub use level::Level;
pub use matching::{Bindings, fields_mut, split};
pub use module::{Declaration, Def, Instance, Module, Param, Spec, Unit};
pub use names::{Entry, ModuleId, Names};
pub use operator::{Op, Precedence, Standard, Syntax};
pub use walk::{NodeId, Path};

/// An identifier, an operator symbol, or the text of a string.
pub type Name = smol_str::SmolStr;
