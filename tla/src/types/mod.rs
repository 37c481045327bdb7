//! Infers the types of a specification, as `@type` annotations write them.

mod explicit;
mod infer;
mod overload;
mod rules;
mod scope;
mod unify;

pub use explicit::{are_explicit, made_explicit, open_type};
pub use infer::{NodeTypes, infer, infer_all, type_at};
