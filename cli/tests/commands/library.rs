//! A team's own library with its overrides, on the class path of the real TLC.

use std::process::Command;

use tlafuzz_testkit::findings::with_value;
use tlafuzz_testkit::{java, root, tlc_class_path};

use crate::Desk;

fn with_library(is_faulty: bool) -> Desk {
    let (desk, sources) = (Desk::new(), root().join("cli/tests/library"));
    desk.write("lib/Tiny.tla", std::fs::read(sources.join("Tiny.tla")).unwrap());
    desk.write("lib/Broken.tla", "---- MODULE Broken ----\nFine == 1\nOdd == (\n====");
    let mut compile = Command::new(java().tool("javac"));
    compile
        .args(["-J-XX:TieredStopAtLevel=1", "-Xlint:all,-path,-classfile", "-Werror", "-cp"])
        .arg(tlc_class_path().joined());
    assert!(compile.arg("-d").args([desk.path("lib"), sources.join("Tiny.java")]).status().unwrap().success());
    let config =
        format!("[library]\nmodules = ['Tiny', 'Broken']\n[workflow.tlc]\njvm_args = ['-Dtiny.faulty={is_faulty}']");
    desk.write("c/config.toml", config);
    let class_path = format!("{}:{}", tlc_class_path(), desk.path("lib").display());
    desk.with("TLAFUZZ_TLC", class_path).with("TLAFUZZ_CORPUS", "c")
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_wrong_override_is_found_and_the_rest_is_fuzzed_though_a_library_cannot_be_read() {
    let desk = with_library(true);
    let answer = desk.start("run --how=library --runs 200 --seed 1").stopped_once_it_says(&desk, "filed as");
    answer.is(1, &["Backwards(", "line 4 of module Broken"]);
    desk.write("M.tla", with_value("Tiny", "Backwards(<<1, 2, 3, 4>>)"));
    desk.run("explain M.tla").is(0, &["so its override is at fault"]);
}

#[test]
fn right_overrides_agree_whatever_they_choose_and_the_report_counts_their_calls() {
    let desk = with_library(false);
    desk.run("run --how=library --runs 12 --seed 1").is(0, &[]);
    desk.run("report").is(0, &[]);
    let report = desk.read("c/report.md");
    for operator in ["Larger", "Backwards", "Anyone"] {
        assert!(
            report.contains(&format!("Tiny!{operator} | yes | "))
                && !report.contains(&format!("{operator} | yes | 0 ")),
            "{report}"
        );
    }
}

#[test]
fn a_known_defect_is_recognised_inside_a_definition_of_a_library() {
    let desk = with_library(false);
    desk.write("lib/Whole.tla", "---- MODULE Whole ----\nIsWhole(S, T) == {k \\in S : S = T} = T\n====");
    desk.write("M.tla", with_value("Whole", "IsWhole(UNION (SUBSET {0, 1}), {0, 1})"));
    desk.run("check M.tla").is(0, &["tlc-filter-of-set-that-it-reads"]);
}
