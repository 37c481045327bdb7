//! Turns bytes into well-typed terms and actions.

mod annotate;
mod choices;
mod sections;
mod swarm;
mod term;

pub(crate) use annotate::{cast, finish, without_annotations, wrapped};
pub(crate) use choices::Choices;
pub(crate) use sections::Sections;
pub use swarm::Dialect;
pub(crate) use swarm::Swarm;
pub(crate) use term::{Definitions, Known, Manner, Terms};
