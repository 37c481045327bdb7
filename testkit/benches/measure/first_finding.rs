//! Fuzzes a faulty build until it has a finding that the sound build does not show.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use tlafuzz_oracles::ClassPath;
use tlafuzz_testkit::findings::run_witness;
use tlafuzz_testkit::tlc_class_path;

use crate::campaigns::{load, processes_in, progress};
use crate::lab::{Lab, files};

/// When a bug was found.
pub(crate) struct Found {
    pub(crate) folder: PathBuf,
    pub(crate) inputs: u64,
    pub(crate) cpu_seconds: u64,
}

/// When the run is stopped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Until {
    Filed,
    /// Only the shrunk folder has suspects.
    Shrunk,
}

/// Stops the run at the first finding whose script fails on the faulty build and passes on the sound one.
pub(crate) fn fuzz(lab: &Lab, build: &ClassPath, options: &[&str], until: Until) -> Option<Found> {
    let how = env::var("TLAFUZZ_HOW").unwrap_or("all".into());
    let time = env::var("TLAFUZZ_TIME").unwrap_or("10m".into());
    let mut command = lab.command(&format!("run --how={how} --time {time}"));
    let mut run = command.args(options).env("TLAFUZZ_TLC", build.joined()).spawn().expect("tlafuzz runs");
    let builds = [build.clone(), tlc_class_path()];
    let is_unshrunk = |folder: &Path| folder.to_string_lossy().ends_with("-unshrunk");
    let shows_bug = |folder: &PathBuf| {
        // An unshrunk folder may give way to the shrunk one at any moment.
        let copy = lab.path(&format!("witness-{}", folder.file_name().unwrap_or_default().display()));
        Command::new("cp").arg("-R").args([folder, &copy]).status().is_ok_and(|status| status.success())
            && builds.each_ref().map(|build| run_witness(&copy, build).0) == [1, 0]
    };
    // A process that has ended keeps the time that it was last seen with.
    let (mut cpu, mut seen, mut found) = (HashMap::new(), Vec::new(), None);
    let mut is_running = true;
    while is_running && found.is_none() {
        thread::sleep(Duration::from_millis(500));
        is_running = run.try_wait().expect("it is our child").is_none();
        for process in processes_in(&lab.path("")) {
            let [.., seconds] = load(std::slice::from_ref(&process));
            cpu.entry(process).and_modify(|most| *most = seconds.max(*most)).or_insert(seconds);
        }
        let (inputs, cpu_seconds) = (progress(&lab.path("")), cpu.values().sum());
        let mut new = files(&lab.path("c/findings"));
        new.retain(|folder| !seen.contains(folder));
        seen.extend(new.clone());
        found = new.into_iter().find(shows_bug).map(|folder| Found { folder, inputs, cpu_seconds });
    }
    let is_awaited = |found: &Found| until == Until::Shrunk && is_unshrunk(&found.folder) && found.folder.exists();
    while found.as_ref().is_some_and(is_awaited) && is_running {
        thread::sleep(Duration::from_millis(500));
        is_running = run.try_wait().expect("it is our child").is_none();
    }
    if is_running {
        Command::new("kill").args(["-TERM", &run.id().to_string()]).status().expect("kill runs");
    }
    let status = run.wait().expect("it is our child").code();
    if let Some(found) = found.as_mut().filter(|found| !found.folder.exists()) {
        let mut folders = files(&lab.path("c/findings"));
        folders.sort_by_key(|folder| is_unshrunk(folder));
        found.folder = folders.into_iter().find(shows_bug)?;
    }
    found.inspect(|_| assert_eq!(status, Some(1), "a run that has a finding ends with 1:\n{}", lab.log()))
}
