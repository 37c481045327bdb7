//! The `tlafuzz` binary, run as a user would run it, on the real TLC.

mod action;
mod broken;
mod check;
mod checkers;
mod corpus;
mod diff;
mod doctor;
mod install;
mod library;
mod print;
mod repair;
mod report;
mod rules;
mod run;
mod shrink;
mod signatures;
mod unverified;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use tempfile::TempDir;

const SMALL_GRAPHS: &str = "graph = { min_graph_nodes = 3, max_graph_nodes = 5 }";

/// An empty folder to work in, and the variables to set.
struct Desk {
    folder: TempDir,
    variables: Vec<(&'static str, std::ffi::OsString)>,
}

#[derive(Debug)]
struct Answer {
    status: i32,
    out: String,
    err: String,
}

/// A command in the background, whose output goes to the files `out` and `err`.
struct Running(Child);

impl Running {
    /// Sends SIGTERM once some words are on its standard error, unless it has ended by then.
    fn stopped_once_it_says(mut self, desk: &Desk, words: &str) -> Answer {
        tlafuzz_testkit::wait_until(words, || desk.read("err").contains(words) || self.0.try_wait().unwrap().is_some());
        if self.0.try_wait().unwrap().is_none() {
            assert!(Command::new("kill").args(["-TERM", &self.0.id().to_string()]).status().unwrap().success());
        }
        Answer { status: self.0.wait().unwrap().code().unwrap(), out: desk.read("out"), err: desk.read("err") }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It has ended already, unless the test has failed.
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

impl Desk {
    fn new() -> Desk {
        Desk { folder: tempfile::tempdir().unwrap(), variables: vec![("TLAFUZZ_CHECKERS", "tlc".into())] }
    }

    fn with(mut self, variable: &'static str, value: impl AsRef<OsStr>) -> Desk {
        self.variables.push((variable, value.as_ref().to_owned()));
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn write_script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// With a copy, as `c`, of a campaign that format 1 stored.
    fn with_stored_campaign(self) -> Desk {
        let stored = tlafuzz_testkit::root().join("cli/tests/campaign-1");
        for file in walkdir::WalkDir::new(&stored).into_iter().flatten().filter(|entry| entry.path().is_file()) {
            let name = file.path().strip_prefix(&stored).unwrap().display();
            self.write(&format!("c/{name}"), fs::read(file.path()).unwrap());
        }
        self
    }

    fn entries(&self, folder: &str) -> Vec<PathBuf> {
        self.files(folder).into_iter().filter(|file| file.extension() == Some("cbor".as_ref())).collect()
    }

    fn envelope(&self, entry: &std::path::Path) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("print --envelope {}", entry.display())).is(0, &[]).out).unwrap()
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        let mut files: Vec<_> =
            fs::read_dir(self.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tlafuzz"));
        command.args(line.split(' ')).current_dir(self.folder.path()).envs(self.variables.iter().cloned());
        command
    }

    fn start(&self, line: &str) -> Running {
        let [out, err] = ["out", "err"].map(|name| File::create(self.path(name)).unwrap());
        Running(self.command(line).stdout(out).stderr(err).spawn().unwrap())
    }

    fn run(&self, line: &str) -> Answer {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Answer { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Answer {
    /// Checks the exit status, and that each part was said on one stream or the other.
    #[track_caller]
    fn is(self, status: i32, parts: &[&str]) -> Answer {
        let is_said = |part: &&str| self.out.contains(part) || self.err.contains(part);
        assert!(self.status == status && parts.iter().all(is_said), "{}: {}{}", self.status, self.out, self.err);
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.out.lines().next().unwrap()).unwrap()
    }
}
