//! `explain`, `mutate` and `repair`.

use tlafuzz_testkit::specs::{self, MISTAKES};
use tlafuzz_testkit::{faults, findings};

use crate::{Desk, SMALL_GRAPHS};

#[test]
fn explain_names_the_term_its_operands_and_an_equal_one() {
    let desk = Desk::new();
    desk.write("Pipe.tla", specs::text("Pipe"));
    desk.run("explain Pipe.tla").is(2, &["Pipe.tla is no finding"]);
    let said = [
        "at fault: Tail(buffer)\nplace: line 21 of module Pipe",
        "values: Tail(<<",
        "an equal expression that works: ",
        "where to look:\n1. tlc2.module.Sequences.Tail(Sequences:",
    ];
    desk.with("TLAFUZZ_TLC", faults::TAIL.jar()).run("explain Pipe.tla").is(0, &said);
}

#[test]
fn repair_prints_a_diff_and_leaves_the_file_alone() {
    let (desk, mistaken) = (Desk::new(), specs::mistaken(MISTAKES[9]).replace('\n', "\r\n"));
    desk.write("Bank.tla", &mistaken);
    let said =
        ["to be repaired: Conserved", "\n+  /\\ balance' = [balance EXCEPT ![from] = @ - amount]", "confirms this"];
    desk.run("repair Bank.tla -o fixed.tla").is(0, &said);
    assert_eq!(desk.read("fixed.tla"), mistaken.replace("@ + amount", "@ - amount"));
    desk.run("repair Bank.tla -o Bank.tla").is(2, &["would replace an input"]);
    assert_eq!(desk.read("Bank.tla"), mistaken);
    desk.run("repair fixed.tla").is(0, &["nothing to repair"]);
}

#[test]
fn repair_keeps_to_its_marks_and_says_when_it_finds_nothing() {
    let (desk, right) = (Desk::new(), specs::text("Pipe"));
    let wrong = right.replace("< Room", "<= Room");
    desk.write("Pipe.tla", &wrong);
    desk.run("repair Pipe.tla").is(2, &["has no mark"]);
    desk.write("Pipe.tla", wrong.replace("= Tail(", "= (* @repair *) Tail("));
    let answer = desk.run("repair Pipe.tla").is(1, &["no repair was found with up to 2 mutations"]);
    assert_eq!(answer.out, "");
    desk.write("Pipe.tla", wrong.replace("/\\ Len(buffer) <=", "/\\ (* @repair *) Len(buffer) <="));
    desk.run("repair Pipe.tla").is(0, &["+  /\\ (* @repair *) Len(buffer) ", "it only disables behaviour"]);
    desk.write("Pipe.tla", wrong.replace("VARIABLES", "\\* @repair\nVARIABLES"));
    desk.run("repair Pipe.tla").is(2, &["marks no definition or expression"]);
}

#[test]
fn a_repair_that_changes_behaviour_comes_before_one_that_disables_it() {
    let desk = Desk::new();
    let body = "VARIABLE x\nInit == x = 0\n\\* @repair\nNext == x < 3 /\\ x' = x + 2\nInv == x <= 3";
    desk.write("M.tla", format!("---- MODULE M ----\nEXTENDS Naturals\n{body}\n===="));
    desk.write("M.cfg", "INIT Init NEXT Next INVARIANT Inv CHECK_DEADLOCK FALSE");
    let answer = desk.run("repair M.tla").is(0, &["+Next == x < 3 /\\ x' = "]);
    assert!(answer.err.lines().any(|line| line.contains("confirms") && !line.contains("disables")), "{}", answer.err);
}

#[test]
fn repair_keeps_to_its_time_though_a_model_is_slow() {
    let desk = Desk::new();
    let slow = r"\A i \in 1..3000 : \A j \in 1..3000 : i + j > 0";
    let module = |inv: &str| {
        let body =
            format!("VARIABLE x\nInit == x = 0\nNext == x' = (* @repair *) (x + 1) % 900\nSlow == {inv}\nInv == x # 1");
        format!("---- MODULE M ----\nEXTENDS Integers\n{body}\n====")
    };
    desk.write("M.cfg", "INIT Init NEXT Next INVARIANT Slow Inv");
    desk.write("M.tla", module(&format!("x >= 0 /\\ {slow}")));
    desk.run("repair M.tla --time 1s").is(3, &["too short to check the module itself"]);
    desk.write("M.tla", module(&format!("x \\in 0..899 \\/ \\A k \\in 1..20 : {slow}")));
    let answer = desk.run("repair M.tla --time 5s");
    assert!(answer.err.contains(" candidates: "), "{}", answer.err);
}

#[test]
fn mutate_writes_distinct_mutants_and_tlc_agrees_on_their_fates() {
    let desk = Desk::new();
    // Without a constraint, each mutant that never stops takes the interpreter's whole budget.
    let bounded = specs::text("Pipe")
        .replacen("====", "Small == sent \\in 0..5 /\\ Len(received \\o buffer) < 6\n====", 1)
        .replace("PROPERTY", "CONSTRAINT Small\nPROPERTY");
    desk.write("Pipe.tla", bounded.replace("\nSend ==", "\n\\* @repair\nSend =="));
    let answer =
        desk.run("mutate Pipe.tla -o out").is(0, &["caught by Fits: line 14 of module Pipe: Len(buffer) <= Room"]);
    let texts: Vec<String> =
        desk.files("out").iter().map(|folder| desk.read(&format!("{}/Pipe.tla", folder.display()))).collect();
    assert!(texts.len() > 10 && answer.out.contains(&format!("\n{} mutants: ", texts.len())), "{}", answer.out);
    // This one behaves like the original.
    assert!(!texts.iter().any(|text| text.contains("sent /= Count")));
    assert!(texts.iter().all(|text| findings::read(text).types().is_ok()));
    for (fate, is_pass) in [("caught by Fits", false), ("SURVIVES", true)] {
        let name = answer.out.lines().find(|line| line.contains(fate)).unwrap().split(':').next().unwrap();
        let json = desk.run(&format!("check --json out/{name}/Pipe.tla")).is(0, &[]).json();
        assert_eq!(json["checkers"][0]["verdict"] == "pass", is_pass);
    }
    desk.run("mutate Pipe.tla -o out").is(2, &["nothing is overwritten"]);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_specification_in_the_corpus_becomes_a_parent() {
    let (desk, text) = (Desk::new(), findings::with_value("Naturals", "{1, 2} \\cup {3}"));
    // Each length gets another equivalent variant, so these are not lost among the shipped seeds.
    for copy in 0..20 {
        desk.write(&format!("c/corpus/{copy}.tla"), &(text.clone() + &"\n".repeat(copy)));
    }
    desk.write("c/config.toml", format!("keep = 'all'\nmutator.typed_ratio = 1\n{SMALL_GRAPHS}"));
    desk.run("run --how=mt --corpus c --runs 70 --seed 1").is(0, &[]);
    let entries = [desk.entries("c/04quality-pass"), desk.entries("c/04quality-fail")].concat();
    let is_child = |entry: &serde_json::Value| {
        let case = entry["case"].as_str().unwrap();
        entry["made"]["source"] == "mutant" && case.contains("MODULE M ") && case.contains("\\* rewrites: ")
    };
    assert!(entries.iter().any(|entry| is_child(&desk.envelope(entry))));
}
