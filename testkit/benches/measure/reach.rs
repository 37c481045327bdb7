//! How much of the checkers a campaign covers.

use std::collections::HashSet;
use std::fs::{self, File};
use std::iter::repeat_n;

use serde_json::Value;
use tlafuzz_testkit::{apalache_class_path, faults, tlc_class_path};

use crate::guidance::ARMS;
use crate::lab::{Lab, files, is_wanted, number, side_by_side};
use crate::percent;

const TLC: [&str; 4] = ["tlc2.value.impl", "tlc2.module", "tlc2.tool.impl", "tlc2.tool.liveness"];
const APALACHE: [&str; 1] = ["at.forsyte.apalache.tla.bmcmt.rules"];

/// Parts of the names of TLC's classes for features that tlafuzz does not read: random choice, other modules, operators
/// that a configuration tabulates or a user writes in Java, and the debugger.
#[rustfmt::skip]
const OUTSIDE: [&str; 16] = [
    "Random", "SubsetEnumerator", "KElementEnumerator", "KSubsetValue", "Unrank", "AnySet", "TransitiveClosure", "Json",
    "TLCExt", "TLCGetSet", "_Possible", "OpRcdValue", "EvaluatingValue", "CallableValue", "Debug", "ParameterizedSpecObj",
];

/// Measures coverage after ten minutes of all techniques, with feedback and with fresh inputs alone.
pub(crate) fn coverage() {
    for (checker, packages) in [("tlc", &TLC[..]), ("apalache", &APALACHE)].into_iter().filter(|row| is_wanted(row.0)) {
        if checker == "apalache" && apalache_class_path("its coverage").is_none() {
            continue;
        }
        let labs = ARMS.map(|config| Lab::new(checker, config));
        let summaries = side_by_side(&labs, "--how=all --time 10m --seed 1");
        for ((lab, summary), name) in labs.iter().zip(summaries).zip(["with", "without"]) {
            println!(
                "  {checker} {name} feedback: {} inputs, {} edges",
                summary["inputs"], summary["checkers"][0]["edges"]
            );
            let (classes, covered) = edges(lab);
            let share = |test: &dyn Fn(usize, &str) -> bool| {
                let edges: Vec<usize> = (0..classes.len()).filter(|edge| test(*edge, &classes[*edge])).collect();
                format!(
                    "{} of {}",
                    percent(edges.iter().filter(|edge| covered.contains(edge)).count(), edges.len()),
                    edges.len()
                )
            };
            packages
                .iter()
                .for_each(|package| println!("    {package}: {}", share(&|_, class| class.starts_with(package))));
            if checker == "tlc" {
                let errors = faults::error_edges(&tlc_class_path()).expect("TLC can be instrumented");
                let is_core = |class: &str| TLC[..3].iter().any(|package| class.starts_with(package));
                let is_inside = |class: &str| is_core(class) && !OUTSIDE.iter().any(|part| class.contains(part));
                println!("    the first three: {}", share(&|_, class| is_core(class)));
                println!("    without the classes outside the language: {}", share(&|_, class| is_inside(class)));
                println!(
                    "    and without errors: {}",
                    share(&|edge, class| is_inside(class) && !errors.contains(&edge))
                );
            }
        }
    }
}

/// The class of each edge, from a checker's list of classes, in which each line starts with a count of edges.
pub(crate) fn class_of_each_edge(list: &str) -> impl Iterator<Item = &str> {
    let lines = list.lines().filter_map(|line| line.split_once(' '));
    lines.flat_map(|(count, class)| repeat_n(class, count.parse().expect("a number")))
}

/// The class of each edge, and the edges that a campaign on one build has taken.
fn edges(lab: &Lab) -> (Vec<String>, HashSet<usize>) {
    let (mut classes, mut covered) = (Vec::new(), HashSet::new());
    for file in files(&lab.path("c/runs")) {
        if file.extension().is_some_and(|extension| extension == "cbor") {
            let record: Value = ciborium::from_reader(File::open(file).expect("a file")).expect("a record");
            let hits = record["builds"][0]["first_hits"].as_array().expect("a list");
            covered.extend(hits.iter().map(|hit| number(&hit[0]) as usize));
        } else {
            classes.extend(class_of_each_edge(&fs::read_to_string(file).expect("a file")).map(String::from));
        }
    }
    (classes, covered)
}
