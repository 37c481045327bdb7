use tlafuzz_testkit::findings::run_witness;
use tlafuzz_testkit::{faults, sample, tlc_class_path};

use crate::Desk;

const COUNTER: &str = "---- MODULE M ----\nEXTENDS Base\nVARIABLE n\nInit == n = 0\nNext == n < Top /\\ n' = n + 1\nInv == n /= 9\nLive == <>(n = 1)\n====";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("a b/M.tla", COUNTER);
    desk.write("a b/Base.tla", "---- MODULE Base ----\nEXTENDS Naturals\nCONSTANT Top\n====");
    desk.write(
        "a b/M.cfg",
        "CONSTANT Top = 2 INIT Init NEXT Next INVARIANT Inv PROPERTY Live POSTCONDITION Inv CHECK_DEADLOCK FALSE",
    );
    desk.write("other.cfg", "CONSTANT Top = 2 INIT Init NEXT Next");
    std::os::unix::fs::symlink("a b", desk.path("specs")).unwrap();
    desk
}

#[test]
fn finds_the_files_beside_a_module_and_names_what_is_not_judged() {
    let desk = desk();
    desk.run("check specs/M.tla").is(3, &["M.tla: inconclusive", "temporal", "POSTCONDITION Inv is not judged"]);
    let json = desk.run("check --json --config other.cfg specs/M.tla").is(0, &[]).json();
    assert_eq!([&json["outcome"], &json["expected"]["verdict"]], ["agree", "deadlock"]);
    assert_eq!([&json["expected"]["distinct_states"], &json["expected"]["trace_steps"]], [3, 2]);
    assert_eq!([&json["checkers"][0]["name"], &json["checkers"][0]["verdict"]], ["tlc", "deadlock"]);
    desk.run("print specs/M.tla").is(0, &["types:\n  Top: Int\n  n: Int\n"]);
}

#[test]
fn a_wrong_checker_gives_status_1() {
    let json = desk().with("TLAFUZZ_TLC", faults::LESS.jar()).run("check --json specs/M.tla").is(1, &[]).json();
    assert_eq!(json["outcome"], "disagree");
}

#[test]
fn a_folder_may_hold_modules_case_files_and_raw_inputs() {
    let desk = desk();
    desk.write("specs/M.cfg", "CONSTANT Top = 2 INIT Init NEXT Next");
    desk.write("specs/raw", sample::input(1));
    desk.write("specs/deep/case.tla", sample::case(2).0.to_string());
    desk.write("specs/notes.md", "---- MODULE");
    assert_eq!(desk.run("check --json specs").is(0, &[]).out.matches(r#""outcome":"agree","expected""#).count(), 3);
    desk.write("empty/.hidden", "");
    desk.run("check empty").is(2, &["empty holds no"]);
}

#[test]
fn what_cannot_be_judged_gives_status_3_and_a_mistake_2() {
    let desk = Desk::new();
    for (init, status, cause) in [
        ("x = CHOOSE b \\in BOOLEAN : TRUE", 3, "line 3 of module M: unspecified"),
        ("x = 0.5", 3, "line 3 of module M: outside the language that tlafuzz reads: a real number"),
        ("x = ]", 2, "M.tla: line 3 of module M: syntax error"),
    ] {
        desk.write("M.tla", format!("---- MODULE M ----\nVARIABLE x\nInit == {init}\nNext == x' = x\n===="));
        desk.run("check M.tla").is(status, &[cause]);
    }
    desk.write("M.tla", "");
    desk.run("check M.tla").is(2, &["there is no `---- MODULE` line"]);
}

#[test]
fn of_several_inputs_the_gravest_status_counts() {
    let desk = Desk::new();
    desk.write("raw", tlafuzz_testkit::sample::input(1));
    desk.write("Open.tla", tlafuzz_testkit::findings::with_value("Sequences", "Head(<<>>)"));
    let answer = desk.run("check --json --how=guarded_gbt --length 2 Open.tla raw").is(3, &[r#""outcome":"agree""#]);
    assert_eq!([&answer.json()["outcome"], &answer.json()["checkers"][0]["verdict"]], ["inconclusive", "fail"]);
    desk.run("check Open.tla missing").is(2, &["cannot read missing"]);
}

fn model(definitions: &str, config: &str) -> Desk {
    let desk = Desk::new().with("TLAFUZZ_SIGNATURES", "none");
    desk.write(
        "M.tla",
        format!("---- MODULE M ----\nEXTENDS Naturals, Sequences, TLC\nVARIABLE x\n{definitions}\n====\n"),
    );
    desk.write("M.cfg", config);
    desk
}

#[test]
fn the_checker_gets_the_text_as_it_was_written() {
    let desk = model("Init == x = 0\nNext == UNCHANGED x\nUnused == 1 +\u{a0}1", "INIT Init NEXT Next");
    desk.run("check M.tla")
        .is(3, &["it refuses the text", "takes the same model as `tlafuzz print` writes it", "line 6"]);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_string_is_never_taken_for_an_exception() {
    let next = r#"Next == x' = x + 1 /\ Assert(x < 2, "java.lang.AssertionError: x")"#;
    model(&format!("Init == x = 0\n{next}"), "INIT Init NEXT Next").run("check M.tla").is(3, &["it reports an error"]);

    let init = r#"Init == x = Tail(<<"", "java.lang.NullPointerException">>)"#;
    let desk = model(&format!("{init}\nNext == UNCHANGED x\nInv == x = <<>>"), "INIT Init NEXT Next INVARIANT Inv");
    let desk = desk.with("TLAFUZZ_TLC", faults::TAIL.jar());
    desk.run("witness --as-is M.tla -o w").is(0, &[]);
    assert_eq!(
        [faults::TAIL.class_path(), tlc_class_path()].map(|build| run_witness(&desk.path("w"), &build).0),
        [1, 0]
    );
}

#[test]
fn a_deadlock_and_a_violated_property_may_come_in_one_run() {
    let definitions = "Init == x = 1\nNext == x > 0 /\\ x' = x - 1\nStays == [](x = 1 => [](x > 0))";
    model(definitions, "INIT Init NEXT Next PROPERTY Stays").run("check M.tla").is(0, &["agrees"]);
}

#[test]
fn a_property_under_symmetry_is_not_judged_even_if_tlc_fails_an_assertion_on_it() {
    let desk = Desk::new();
    desk.write(
        "M.tla",
        "---- MODULE M ----\nEXTENDS TLC\nCONSTANT S\nVARIABLES x, y\nSym == Permutations(S)\nInit == x \\in S /\\ y = 0\n\
         Next == (y = 0 /\\ y' = 1 /\\ x' = x) \\/ (y = 1 /\\ y' = 0 /\\ x' \\in S \\ {x})\n\
         Spec == Init /\\ [][Next]_<<x, y>> /\\ WF_<<x, y>>(Next)\nProp == \\E s \\in S : <>[](x = s)\n====",
    );
    desk.write("M.cfg", "CONSTANT S = {a, b} SPECIFICATION Spec SYMMETRY Sym PROPERTY Prop");
    desk.run("check M.tla").is(3, &["PROPERTY Prop is not judged"]);
}

#[test]
fn an_answer_that_depends_on_choose_is_said_to_be_legal_only_if_it_is() {
    let desk = Desk::new();
    desk.write(
        "M.tla",
        tlafuzz_testkit::findings::with_value(
            "Sequences",
            "Tail(<<CHOOSE n \\in {1, 2} : TRUE, 5, CHOOSE n \\in {1, 2} : TRUE>>)",
        ),
    );
    desk.run("check M.tla").is(3, &["no prediction", "one of the legal ones"]);
    let faulty = desk.with("TLAFUZZ_TLC", tlafuzz_testkit::faults::TAIL.jar());
    assert!(!faulty.run("check M.tla").is(3, &["CHOOSE"]).out.contains("legal ones"));
}
