//! Starts JVMs that are isolated from the user's environment and leave no files behind.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Java;
use crate::Scratch;
use crate::host::files::write_files;
use crate::host::process::run_script;

/// The flags of every JVM that runs a checker.
const FLAGS: [&str; 10] = [
    // The JVM dies at once on SIGTERM, which is how a scratch folder ends its processes.
    "-Xrs",
    "-Xss8m",
    // No collector threads, and no files outside the folder.
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    // The JVM would log to standard output.
    "-Xlog:disable",
    // A hot exception keeps its stack trace.
    "-XX:-OmitStackTraceInFastThrow",
    // Output that does not depend on the user's locale.
    "-Duser.language=en",
    "-Duser.country=US",
    "-Dstdout.encoding=UTF-8",
    // Old builds of TLC export an RMI object, and would look up the machine's name.
    "-Djava.rmi.server.hostname=127.0.0.1",
];

/// Settings for glibc's allocator, which would otherwise release the solver's memory after each run and fault it in
/// again.
const KEEP_MEMORY: [(&str, &str); 3] =
    [("MALLOC_ARENA_MAX", "1"), ("MALLOC_MMAP_THRESHOLD_", "33554432"), ("MALLOC_TRIM_THRESHOLD_", "268435456")];

/// A JDK, and the private folders of the JVMs that it starts.
pub(crate) struct Launcher {
    java: Java,
    scratch: Scratch,
}

impl Launcher {
    pub(super) fn new(java: Java) -> Result<Launcher> {
        let launcher = Launcher { java, scratch: Scratch::with_home()? };
        launcher.prepare(&[])?;
        Ok(launcher)
    }

    /// Empties the working and temporary folders, and writes the files for a run.
    pub(super) fn prepare(&self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.scratch.folder("tmp")?;
        let folder = self.scratch.folder("run")?;
        write_files(&folder, files.iter().map(|(name, bytes)| (name.clone(), bytes)))
    }

    /// A file in the working folder.
    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join("run").join(name)
    }

    /// Where a JVM's own messages go.
    pub(super) fn log(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(super) fn command(&self, flags: &[String], class_path: &OsStr, main_class: &str) -> Command {
        let property = |name: &str, folder: &str| {
            let mut flag = OsString::from(format!("-D{name}="));
            flag.push(self.scratch.path().join(folder));
            flag
        };
        let mut command = self.scratch.command(self.java.tool("java"));
        command.env_clear().env("LC_ALL", "C.UTF-8").envs(KEEP_MEMORY).current_dir(self.file(""));
        command.args(FLAGS).args([property("user.home", "home"), property("java.io.tmpdir", "tmp")]).args(flags);
        command.arg("-cp").arg(class_path).arg(main_class);
        command
    }

    /// Runs a shell script with this JDK, and returns what it prints and its exit status.
    pub(crate) fn run_script(&self, script: &Path, timeout: Duration) -> Result<String> {
        run_script(script, Some((self.java.home(), self.java.version())), timeout)
    }
}
