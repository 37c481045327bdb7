//! Starts JVMs that see nothing of the user's and leave nothing behind.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Java;
use crate::Scratch;
use crate::host::process::{Exit, finish, run_script};

/// For every JVM.
const FLAGS: [&str; 10] = [
    // Dies at once on the janitor's SIGTERM.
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

/// For glibc, which would otherwise give the solver's memory back after each run and fault it in again.
const KEEP_MEMORY: [(&str, &str); 3] =
    [("MALLOC_ARENA_MAX", "1"), ("MALLOC_MMAP_THRESHOLD_", "33554432"), ("MALLOC_TRIM_THRESHOLD_", "268435456")];

/// A JDK, and the private folders of the JVMs that it starts.
pub(crate) struct Launcher {
    java: Java,
    scratch: Scratch,
}

impl Launcher {
    pub(super) fn new(java: Java) -> Result<Launcher> {
        let scratch = Scratch::new()?;
        // Without this file, TLC and Apalache ask the network whether to send usage statistics.
        fs::write(scratch.folder("home/.tlaplus")?.join("esc.txt"), "NO_STATISTICS\n")?;
        let launcher = Launcher { java, scratch };
        launcher.prepare(&[])?;
        Ok(launcher)
    }

    /// Empties the working and temporary folders, and writes the files for a run.
    pub(super) fn prepare(&self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.scratch.folder("tmp")?;
        let folder = self.scratch.folder("run")?;
        (files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)))
            .with_context(|| format!("cannot write to {}", folder.display()))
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

    /// Runs a main class in a JVM of its own.
    pub(super) fn run(
        &self,
        flags: &[String],
        class_path: &OsStr,
        main_class: &str,
        args: &[String],
        timeout: Duration,
    ) -> Result<Exit> {
        let mut command = self.command(flags, class_path, main_class);
        command.args(args);
        finish(command, &self.log("fresh.log"), timeout)
    }
}
