//! Measures shrinking: the size of the result, the time, the ids and the witnesses.

use std::collections::BTreeMap;
use std::fs;
use std::time::Instant;

use tlafuzz_testkit::faults::{self, Fault};
use tlafuzz_testkit::findings::{hits, module_lines, read, run_witness, shrunk};
use tlafuzz_testkit::sample::{self, median};
use tlafuzz_testkit::{cargo_fuzz, fuzz_target, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Signature};

/// The real `cargo fuzz tmin`, on crashers of each planted fault, and on graph cases with TLC's own `\div` defect.
pub(crate) fn crashers() {
    fuzz_target("gbt");
    let (mut lines, mut milliseconds, mut slipped, mut witnessed) = (Vec::new(), Vec::new(), 0, 0);
    let planted = faults::WRONG_ANSWERS.into_iter().chain([faults::APPEND_THROWS]).map(Some);
    for fault in planted.chain([None]) {
        let build = fault.map_or_else(tlc_class_path, Fault::class_path);
        let good = fault.map_or_else(|| faults::DIVISION_MENDED.class_path(), |_| tlc_class_path());
        let inputs: Vec<Vec<u8>> = match fault {
            Some(_) => hits(&mut triager(build.clone(), &[])).take(3).map(|(seed, _)| sample::input(seed)).collect(),
            None => [(3, 2), (7, 5)].map(|(node, divisor)| with_division(node, divisor).into_bytes()).into(),
        };
        for input in inputs {
            let folder = tempfile::tempdir().expect("a temporary folder");
            let [crasher, output] = ["crasher", "shrunk"].map(|name| folder.path().join(name));
            fs::write(&crasher, input).expect("a file");
            let mut tmin = cargo_fuzz(&["tmin", "gbt"]);
            tmin.arg(&crasher).arg("--").arg(format!("-exact_artifact_path={}", output.display()));
            tmin.env("TLAFUZZ_CORPUS", folder.path())
                .env("TLAFUZZ_TLC", build.joined())
                .env("TLAFUZZ_SIGNATURES", "none");
            let started = Instant::now();
            let log = tmin.output().expect("cargo fuzz runs").stderr;
            milliseconds.push(started.elapsed().as_millis() as usize);
            let text = fs::read_to_string(output).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&log)));
            lines.push(module_lines(&text));

            let finding =
                fs::read_dir(folder.path().join("findings")).expect("a finding").flatten().next().expect("a finding");
            let is_same_bug = matches!(triager(good.clone(), &[]).defect(&read(&text)), Ok(Err(Outcome::Agree)));
            let statuses = [&build, &good].map(|build| run_witness(&finding.path(), build).0);
            slipped += usize::from(!is_same_bug);
            witnessed += usize::from(statuses == [1, 0]);
            let name = fault.map_or("real", |fault| fault.name);
            if !is_same_bug || statuses != [1, 0] {
                println!("  SLIPPED, and its witness exits with {statuses:?}:\n{text}");
            }
            println!(
                "  {name}: {}, {} lines, {} ms",
                finding.file_name().display(),
                module_lines(&text),
                milliseconds[lines.len() - 1]
            );
        }
    }
    let (count, seconds) = (lines.len(), median(milliseconds) as f64 / 1000.0);
    println!(
        "  {count} crashers: median {} lines in {seconds:.1} s; {slipped} fail without their fault too",
        median(lines)
    );
    println!("  witnesses that fail on the faulty build and pass on the good one: {witnessed} of {count}");
}

/// The plainest graph case, with a quotient that TLC rounds the wrong way in one node.
fn with_division(node: usize, divisor: usize) -> String {
    let edge = format!("Node{node} /\\ ");
    let text = tlafuzz_core::Technique::GBT.decode(&[], &Default::default()).0.to_string();
    text.replacen(&edge, &format!("{edge}(pc - {}) \\div {divisor} < 0 /\\ ", node + 1), 1)
        .replace("Integers", "Naturals")
}

/// Lists the ids of fifty hits of three faults, before and after each is shrunk.
pub(crate) fn ids() {
    let mut ids: BTreeMap<(&str, String), BTreeMap<&str, usize>> = BTreeMap::new();
    for (fault, count) in [(faults::UNION, 17), (faults::EXCEPT, 17), (faults::LESS, 16)] {
        let mut faulty = triager(fault.class_path(), &Signature::shipped());
        for (_, case) in hits(&mut faulty).take(count).collect::<Vec<_>>() {
            let at_panic = faulty.defect(&case).expect("TLC runs").map(|defect| defect.hit.wrong.id(&defect.build));
            let of_folder = shrunk(&mut faulty, &case).map(|defect| defect.id());
            for (kind, id) in [("panic", at_panic.ok()), ("folder", of_folder)] {
                *ids.entry((kind, id.unwrap_or_default())).or_default().entry(fault.name).or_default() += 1;
            }
        }
    }
    ids.iter().for_each(|((kind, id), faults)| println!("  {kind} id {id}: {faults:?}"));
}
