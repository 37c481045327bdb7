//! A checker that is plainly broken is a finding, with the shipped signatures on.

use tlafuzz_testkit::breakdowns::{self, Breakdown};
use tlafuzz_testkit::findings::run_witness;
use tlafuzz_testkit::tlc_class_path;

use crate::{Desk, SMALL_GRAPHS};

/// With a campaign `c` in which the fault is on, and a module that meets it.
fn desk(fault: &Breakdown) -> Desk {
    let desk = Desk::new().with("TLAFUZZ_TLC", breakdowns::jar());
    desk.write(
        "c/config.toml",
        format!("{SMALL_GRAPHS}\n[workflow.tlc]\ntimeout_sec = 3\njvm_args = ['{}']", fault.flag()),
    );
    desk.write("M.tla", fault.module());
    desk.write("M.cfg", Breakdown::CONFIG);
    desk
}

fn is_found_by_check_and_run(kind: &str, place: usize) {
    let fault = breakdowns::all().into_iter().filter(|fault| fault.kind == kind).nth(place).unwrap();
    let (desk, wrong) = (desk(&fault), format!("is wrong: {}", fault.symptom));
    desk.run("check --corpus c M.tla").is(1, &[&wrong]);

    let run = desk.start(&format!("run --how={} --corpus c --time 2m --seed 1 --json", fault.place.technique));
    let summary = run.stopped_once_it_says(&desk, "is wrong: ").is(1, &[]).json();
    let (runs, outcomes) = (&summary["checkers"][0]["runs"], summary["checkers"][0]["outcomes"].as_object().unwrap());
    assert_eq!(*runs, outcomes.values().flat_map(serde_json::Value::as_u64).sum::<u64>());
    assert!(outcomes["finding"].as_u64() > Some(0) && !desk.files("c/findings").is_empty(), "{summary}");
}

macro_rules! breakdowns {
    ($($(#[$mark:meta])? $name:ident: $kind:literal $place:literal,)*) => {
        $(#[test] $(#[$mark])?
        fn $name() {
            is_found_by_check_and_run($kind, $place);
        })*
    };
}

breakdowns! {
    a_loop_in_an_operator: "LOOP" 0,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    a_loop_in_storing_a_state: "LOOP" 1,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    a_loop_in_the_tableau: "LOOP" 2,
    endless_recursion_in_an_operator: "RECURSE" 0,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    endless_recursion_in_storing_a_state: "RECURSE" 1,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    endless_recursion_in_the_tableau: "RECURSE" 2,
    a_halt_in_an_operator: "HALT" 0,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    a_halt_in_storing_a_state: "HALT" 1,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    a_halt_in_the_tableau: "HALT" 2,
    a_garbled_tuple: "SKIP" 0,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    a_garbled_boolean: "SKIP" 1,
    #[ignore = "slow: `scripts/bench tests` runs it"]
    a_missing_trace: "SKIP" 2,
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_hang_gets_a_witness_that_ends() {
    let desk = desk(&breakdowns::all()[0]);
    desk.run("witness --as-is --corpus c M.tla -o w").is(0, &["tlc-hang-tail"]);
    let report = desk.read("w/report.md");
    assert!(report.contains("actual:   no answer within 20 s") && report.contains("(exit status 1,"), "{report}");
    assert_eq!(run_witness(&desk.path("w"), &tlc_class_path()).0, 0);
}

#[test]
fn recursion_that_really_is_costly_is_no_finding() {
    let desk = Desk::new();
    desk.write("c/config.toml", "[workflow.tlc]\ntimeout_sec = 1\njvm_args = ['-Xss256k']");
    let deep = "RECURSIVE F(_)\nF(n) == IF n = 0 THEN 0 ELSE 1 + F(n - 1)\nInit == x = F(900)";
    desk.write("M.tla", format!("---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\n{deep}\nNext == UNCHANGED x\n===="));
    desk.run("check --corpus c M.tla").is(3, &["expected: pass", "its stack overflowed"]);
}
