//! Compiles the embedded Java sources and instruments checkers with them, both into the cache.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, DirEntry, File, include_dir};

use super::{ClassPath, Java};
use crate::{Cache, sha256};

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/java");

/// These short-lived JVMs start faster without the optimising compiler.
const QUICK_START: [&str; 4] = [super::QUICK_COMPILER, "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xrs"];

pub(super) struct Tools<'a> {
    java: &'a Java,
    cache: &'a Cache,
    /// The hash of the Java sources, which also decide what an instrumented checker looks like.
    hash: String,
    pub(super) classes: PathBuf,
}

impl<'a> Tools<'a> {
    pub(super) fn compile(java: &'a Java, cache: &'a Cache) -> Result<Tools<'a>> {
        let sources = files(&SOURCES);
        let hash = sha256(sources.iter().map(|file| file.contents()).collect::<Vec<_>>().concat());
        let classes = cache.entry(&format!("worker-{}", &hash[..16]), |scratch, classes| {
            SOURCES.extract(scratch.path())?;
            let mut javac = scratch.command(java.tool("javac"));
            javac.args(QUICK_START.map(|flag| format!("-J{flag}"))).args(["--release", &Java::OLDEST.to_string()]);
            succeed(javac.arg("-d").arg(classes).args(sources.iter().map(|file| file.path())))
                .with_context(|| format!("the JDK in {} cannot compile the worker", java.home().display()))
        })?;
        Ok(Tools { java, cache, hash, classes })
    }

    /// Instruments a checker with the main class `rewriter`, unless that is cached. Returns the folder that holds
    /// `jar`.
    pub(super) fn rewrite(&self, rewriter: &str, (checker, hash): (&ClassPath, &str), jar: &str) -> Result<PathBuf> {
        self.cache.entry(&format!("rewritten-{}-{}", &hash[..16], &self.hash[..16]), |scratch, entry| {
            let mut java = scratch.command(self.java.tool("java"));
            java.args(QUICK_START).arg("-cp").arg(&self.classes).arg(rewriter);
            succeed(java.arg(checker.joined()).arg(entry.join(jar)))
                .with_context(|| format!("cannot instrument {checker}"))
        })
    }
}

fn files(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    let within = |entry: &'static DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => files(inner),
        DirEntry::File(file) => vec![file],
    };
    folder.entries().iter().flat_map(within).collect()
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.env_clear().env("LC_ALL", "C.UTF-8").output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.lines().next().unwrap_or("it was killed"));
    Ok(())
}
