//! Helpers to find, shrink and witness the defects of a faulty checker.

use std::path::Path;
use std::process::Command;

use tlafuzz_core::Case;
use tlafuzz_oracles::{Checker, ClassPath, Judgement, judge};
use tlafuzz_triage::{Defect, Outcome, Triager};

use crate::{java, sample, tlc};

/// The [seeds](sample::case) and cases on which a faulty TLC is wrong when warm, and the unmodified one is not.
pub fn hits(faulty: &mut Triager) -> impl Iterator<Item = (u64, Case)> {
    let mut good = tlc();
    (0..20_000).filter_map(move |seed| {
        let (case, prediction) = sample::case(seed);
        let is_wrong = |checker: &mut dyn Checker| {
            let report = checker.run(&case).expect("the checker runs");
            matches!(judge(&case, Ok(&prediction), &report), Judgement::Disagree(_))
        };
        (is_wrong(faulty.checker_mut()) && !is_wrong(&mut good)).then_some((seed, case))
    })
}

/// The shrunk defect that a case shows, if it is a finding.
pub fn shrunk(faulty: &mut Triager, case: &Case) -> Option<Defect> {
    let defect = faulty.defect(case).expect("the checker runs").ok()?;
    Some(faulty.shrink(defect, &mut |_| Ok(())).expect("the checker runs"))
}

/// The number of lines in a case file, from the start of its first module to the end of its last.
pub fn module_lines(case_file: &str) -> usize {
    let lines = case_file.lines().skip_while(|line| !line.starts_with("---- MODULE"));
    lines.take_while(|line| !line.starts_with("---- CONFIG")).count()
}

/// The exit status of a witness's script on a build, and what it prints.
pub fn run_witness(folder: &Path, build: &ClassPath) -> (i32, String) {
    let mut script = Command::new(folder.join("run.sh"));
    let output = script.arg(build.joined()).env("JAVA_HOME", java().home()).output().expect("the script runs");
    (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A module in which `x` keeps the value of a term.
pub fn with_value(extends: &str, term: &str) -> String {
    format!("---- MODULE M ----\nEXTENDS {extends}\nVARIABLE x\nInit == x = ({term})\nNext == UNCHANGED x\n====\n")
}

/// The outcome of checking a case file.
pub fn outcome_of(checker: &mut Triager, text: &str) -> Outcome {
    let case = read(text);
    checker.check(&case, case.predict().as_ref()).expect("the checker runs").outcome
}

/// Reads a case file, and panics if it is invalid.
pub fn read(text: &str) -> Case {
    Case::read(text.as_bytes(), None, &|_| None).unwrap_or_else(|cause| panic!("{cause}\n{text}"))
}
