//! Turns bytes into well-typed terms and actions.

mod action;
mod annotate;
#[cfg(test)]
mod census;
mod choices;
mod forms;
mod indirect;
mod literal;
mod scope;
mod sections;
mod swarm;
mod term;

pub(crate) use action::Manner;
pub(crate) use annotate::{cast, finish};
pub(crate) use choices::Choices;
pub(crate) use indirect::Definitions;
pub(crate) use scope::Known;
pub(crate) use sections::Sections;
pub use swarm::Dialect;
pub(crate) use swarm::Swarm;
pub(crate) use term::Terms;
