//! The `tlafuzz` binary, on a campaign in a temporary folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use serde_json::Value;
use tempfile::TempDir;
use tlafuzz_testkit::root;

/// The binary to measure: `TLAFUZZ_BINARY`, or a new release build.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os("TLAFUZZ_BINARY").map(PathBuf::from).unwrap_or_else(|| {
        let mut build = Command::new("cargo");
        build.args(["build", "--quiet", "--release", "--package", "tlafuzz", "--target-dir", "target"]);
        assert!(build.current_dir(root()).status().expect("cargo runs").success());
        root().join("target/release/tlafuzz")
    })
});

/// A folder with the campaign `c`, the temporary files and a log.
pub(crate) struct Lab {
    folder: TempDir,
    checkers: String,
    is_kept: AtomicBool,
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.folder.disable_cleanup(*self.is_kept.get_mut());
    }
}

impl Lab {
    pub(crate) fn new(checkers: &str, config: &str) -> Lab {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let lab = Lab { folder, checkers: checkers.into(), is_kept: AtomicBool::new(false) };
        ["c", "tmp"].iter().for_each(|name| fs::create_dir(lab.path(name)).expect("a folder"));
        lab.write("c/config.toml", config);
        lab
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn keep(&self) -> &Path {
        self.is_kept.store(true, Ordering::Relaxed);
        self.folder.path()
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).expect("a file");
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let log = File::options().create(true).append(true).open(self.path("log")).expect("a log");
        let mut command = Command::new(&*BINARY);
        command
            .args(line.split(' '))
            .args(["--corpus", "c"])
            .current_dir(self.path(""))
            .stdout(Stdio::null())
            .stderr(log);
        command.env("TMPDIR", self.path("tmp")).env("TLAFUZZ_CHECKERS", &self.checkers);
        command
    }

    /// The summary of `tlafuzz run` with these options. Any finding is named, and then the folder stays.
    pub(crate) fn run(&self, options: &str) -> Value {
        let output = self.command(&format!("run --json {options}")).stdout(Stdio::piped()).output().expect("it runs");
        for line in self.log().lines().filter(|line| line.starts_with("tlafuzz: findings/")) {
            println!("  {line}\n    kept in {}", self.keep().display());
        }
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("the run failed:\n{}", self.log()))
    }
}

/// Runs two campaigns at the same time, so that the machine's load affects both alike.
pub(crate) fn side_by_side(labs: &[Lab; 2], options: &str) -> [Value; 2] {
    thread::scope(|scope| {
        labs.each_ref().map(|lab| scope.spawn(|| lab.run(options))).map(|run| run.join().expect("the run ends"))
    })
}

pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

/// Whether `TLAFUZZ_ONLY`, if it is set, has a part of this name in its list.
pub(crate) fn is_wanted(name: &str) -> bool {
    env::var("TLAFUZZ_ONLY").unwrap_or_default().split(',').any(|part| name.contains(part))
}
