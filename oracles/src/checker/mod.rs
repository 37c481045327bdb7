//! The interface of a model checker under test, with a submodule for each implementation.

pub(crate) mod apalache;
pub(crate) mod command;
pub(crate) mod tlc;

use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Case, Need};

use crate::host::files::write_files;
use crate::witness::Evidence;
use crate::{Build, Capabilities, EdgeMap, Patience, Report};

/// A model checker under test. An `Err` means a broken set-up: whatever the checker does wrong is a [`Report`].
pub trait Checker {
    /// Which checker this is.
    fn build(&self) -> &Build;

    /// Which cases the checker can take.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Whether the checker has the libraries that a case uses. If not, it is not given the case.
    fn has_libraries_of(&self, case: &Case) -> bool {
        !case.needs(Need::Libraries, None)
    }

    /// Checks a case by the fastest means, which may be an instrumented copy.
    fn run(&mut self, case: &Case) -> Result<Report>;

    /// Checks a case as a user would: unmodified, in a new process.
    fn run_fresh(&mut self, case: &Case) -> Result<Report> {
        self.run(case)
    }

    /// Sets how long later runs may take.
    fn set_patience(&mut self, _patience: Patience) {}

    /// The length of [`Report::coverage`].
    fn edges(&self) -> usize {
        0
    }

    /// The classes that hold the edges: a line for each, in the order of the edges, with its edge count and its name.
    fn classes(&self) -> &str {
        ""
    }

    /// The source location of each edge, if the checker can tell.
    fn edge_map(&self) -> Option<&EdgeMap> {
        None
    }

    /// Adds the files that show a defect on the stock checker, and returns what their `run.sh` prints.
    fn write_witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        write_files(folder, evidence.case.file_bytes()).map(|()| None)
    }
}
