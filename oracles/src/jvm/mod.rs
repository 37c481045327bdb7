//! The bridge to checkers that run on the JVM.

mod class_path;
mod java;
mod launch;
mod pool;
mod tools;
mod worker;

pub(crate) use crate::process::Exit;
pub use class_path::ClassPath;
pub use java::Java;
pub(crate) use launch::Launcher;
pub(crate) use pool::{GREETING_TIMEOUT, Pool};
pub(crate) use tools::Tools;

/// Leaves out the optimising compiler, which takes a core for the first minute or so.
pub(crate) const QUICK_COMPILER: &str = "-XX:TieredStopAtLevel=1";
