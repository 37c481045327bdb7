//! Measures how many fixed bugs, each put back into a build, are found with default settings, and how soon.

use std::{env, fs};

use tlafuzz_oracles::{Checker, ClassPath, Location, Tlc, TlcSettings};
use tlafuzz_testkit::{root, start_tlc, tlc, tlc_class_path};

use crate::campaigns::progress;
use crate::first_finding::{Found, Until, fuzz};
use crate::lab::{Lab, files, is_wanted};
use crate::localising::Ranks;

pub(crate) fn alone() {
    measure(&[]);
}

/// Fuzzes each faulty build with the sound build as the baseline.
pub(crate) fn against_baseline() {
    measure(&["--baseline", &tlc_class_path().to_string()]);
}

/// The wanted builds in the folder `TLAFUZZ_FAULTY`, each with its name.
pub(crate) fn builds() -> Vec<(String, ClassPath)> {
    let Some(folder) = env::var_os("TLAFUZZ_FAULTY") else {
        println!("  skipped: TLAFUZZ_FAULTY is not set");
        return Vec::new();
    };
    let jars = files(&std::path::absolute(folder).expect("a path")).into_iter();
    let named = jars.filter(|jar| jar.extension() == Some("jar".as_ref())).map(|jar| {
        let build = Tlc::with_libraries_of(&ClassPath::parse(&jar, root()).expect("a jar"), &tlc_class_path());
        (jar.file_stem().unwrap_or_default().to_string_lossy().into_owned(), build)
    });
    named.filter(|(name, _)| is_wanted(name)).collect()
}

fn measure(options: &[&str]) {
    let builds = builds();
    if builds.is_empty() {
        return;
    }
    let (mut all, sound) = (Vec::new(), tlc());
    for (name, build) in &builds {
        let lab = Lab::new("tlc", "");
        match fuzz(&lab, build, options, Until::Shrunk) {
            Some(Found { folder, inputs, cpu_seconds }) => {
                let faulty = start_tlc(build.clone(), &TlcSettings::default());
                let changed = faulty.edge_map().zip(sound.edge_map()).map(|(new, old)| new.changed_since(old));
                let suspects = fs::read(folder.join("suspects.json")).expect("a finding has suspects");
                let suspects: Vec<Location> = serde_json::from_slice(&suspects).expect("a list");
                let ranks = Ranks::of(&Vec::from_iter(&suspects), &Vec::from_iter(changed.unwrap_or_default()));
                let id = folder.file_name().unwrap_or_default().display();
                println!(
                    "  {name}: found after {inputs} inputs and {cpu_seconds} s of CPU, as {id}, {}",
                    ranks.describe()
                );
                all.push(ranks);
            }
            None => {
                println!("  {name}: NOT FOUND in {} inputs, kept in {}", progress(&lab.path("")), lab.keep().display())
            }
        }
    }
    println!("  {} of {} found", all.len(), builds.len());
    Ranks::print_totals(&all);
}
