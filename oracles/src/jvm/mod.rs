//! The bridge to checkers that run on the JVM.

mod class_path;
mod installation;
mod java;
mod launch;
mod pool;
mod tools;
mod worker;

pub use class_path::ClassPath;
pub(crate) use installation::Installation;
pub use java::Java;
use launch::Launcher;
pub(crate) use pool::Pool;

pub(crate) use crate::host::process::Exit;

/// The JVM flag that turns off the optimising compiler, which takes a core for the first minute or so.
pub(crate) const QUICK_COMPILER: &str = "-XX:TieredStopAtLevel=1";
