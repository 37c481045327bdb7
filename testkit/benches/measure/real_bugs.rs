//! Measures how many fixed bugs, each put back into a build, are found with default settings, and how soon.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use tlafuzz_oracles::{Checker, ClassPath, Location, Tlc, TlcSettings};
use tlafuzz_testkit::findings::run_witness;
use tlafuzz_testkit::{root, start_tlc, tlc, tlc_class_path};

use crate::campaigns::{load, processes_in, progress};
use crate::lab::{Lab, files, is_wanted};
use crate::localising::Ranks;

/// When a bug was found.
struct Found {
    folder: PathBuf,
    inputs: u64,
    cpu_seconds: u64,
}

pub(crate) fn alone() {
    measure(&[]);
}

/// Fuzzes each faulty build with the sound build as the baseline.
pub(crate) fn against_baseline() {
    measure(&["--baseline", &tlc_class_path().to_string()]);
}

fn measure(options: &[&str]) {
    let Some(folder) = env::var_os("TLAFUZZ_FAULTY") else { return println!("  skipped: TLAFUZZ_FAULTY is not set") };
    let name_of = |jar: &PathBuf| jar.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut jars = files(&std::path::absolute(folder).expect("a path"));
    jars.retain(|jar| jar.extension() == Some("jar".as_ref()) && is_wanted(&name_of(jar)));
    let (mut all, sound) = (Vec::new(), tlc());
    for jar in &jars {
        let build = Tlc::with_libraries_of(&ClassPath::parse(jar, root()).expect("a jar"), &tlc_class_path());
        let lab = Lab::new("tlc", "");
        match fuzz(&lab, &build, options) {
            Some(Found { folder, inputs, cpu_seconds }) => {
                let faulty = start_tlc(build, &TlcSettings::default());
                let changed = faulty.edge_map().zip(sound.edge_map()).map(|(new, old)| new.changed_since(old));
                let suspects = fs::read(folder.join("suspects.json")).expect("a finding has suspects");
                let suspects: Vec<Location> = serde_json::from_slice(&suspects).expect("a list");
                let ranks = Ranks::of(&Vec::from_iter(&suspects), &Vec::from_iter(changed.unwrap_or_default()));
                let (name, id) = (name_of(jar), folder.file_name().unwrap_or_default().display());
                println!(
                    "  {name}: found after {inputs} inputs and {cpu_seconds} s of CPU, as {id}, {}",
                    ranks.describe()
                );
                all.push(ranks);
            }
            None => println!(
                "  {}: NOT FOUND in {} inputs, kept in {}",
                name_of(jar),
                progress(&lab.path("")),
                lab.keep().display()
            ),
        }
    }
    println!("  {} of {} found", all.len(), jars.len());
    Ranks::print_totals(&all);
}

/// Stops the run at the first finding whose script fails on the faulty build and passes on the sound one.
fn fuzz(lab: &Lab, build: &ClassPath, options: &[&str]) -> Option<Found> {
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
    // Only the shrunk folder has suspects.
    while found.as_ref().is_some_and(|found| is_unshrunk(&found.folder) && found.folder.exists()) && is_running {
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
