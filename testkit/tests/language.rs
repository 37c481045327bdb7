//! The interpreter on modules whose answers are written down, with the real TLC as a second opinion.

use std::fs;

use tlafuzz_core::{Case, Value};
use tlafuzz_oracles::{Checker, Judgement, judge};
use tlafuzz_testkit::findings::{self, read};
use tlafuzz_testkit::{are_identical, root, sample, tlc};

fn with_value(term: &str) -> Case {
    read(&findings::with_value("Integers, Sequences, FiniteSets, TLC, Apalache", term))
}

#[test]
fn the_interpreter_and_tlc_give_each_modules_stated_answer() {
    let mut tlc = tlc();
    let files: Vec<_> = fs::read_dir(root().join("core/tests/language")).unwrap().flatten().collect();
    assert!(files.len() > 5);
    for file in files {
        let text = fs::read_to_string(file.path()).unwrap();
        let case = read(&text);
        let prediction = case.predict().unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
        assert_eq!(text.lines().next().unwrap(), format!("\\* expect: {prediction}"), "{file:?}");
        assert!(sample::round_trips(&case, &prediction), "{case}");
        let report = tlc.run(&case).unwrap();
        let judgement = judge(&case, Ok(&prediction), &report);
        assert!(matches!(judgement, Judgement::Agree), "{file:?}: {judgement:?}\n{}", report.output);
    }
}

#[test]
fn nothing_is_predicted_where_the_language_leaves_it_open() {
    let mut tlc = tlc();
    for (term, cause) in [
        ("<<1>>[2]", "undefined"),
        ("CHOOSE n \\in {} : TRUE", "undefined"),
        ("CASE FALSE -> 1", "undefined"),
        ("Head(<<>>)", "undefined"),
        ("SubSeq(<<1>>, 1, 2)", "undefined"),
        ("1 % 0", "undefined"),
        ("1 \\div (-1)", "undefined"),
        ("0^0", "undefined"),
        ("1 = \"a\"", "undefined"),
        ("\\E n \\in 0..1 : 1 \\div n = 1", "undefined"),
        ("CHOOSE n \\in 1..2 : TRUE", "unspecified"),
        ("CASE TRUE -> 1 [] TRUE -> 2", "unspecified"),
        ("ApaFoldSet(Append, <<>>, 1..2)", "unspecified"),
        ("Cardinality(Nat)", "an infinite set"),
        ("CHOOSE n : n = 1", "outside the language"),
        ("RandomElement({1})", "outside the language"),
        ("LET RECURSIVE F(_) F(n) == F(n + 1) IN F(0)", "past the budget"),
    ] {
        let case = with_value(term);
        let expected = case.predict();
        let message = expected.as_ref().unwrap_err().to_string();
        assert!(message.starts_with(&format!("line 4 of module M: {cause}")), "{term}: {message}");
        let judgement = judge(&case, expected.as_ref(), &tlc.run(&case).unwrap());
        assert!(matches!(judgement, Judgement::Inconclusive(_)), "{term}: {judgement:?}");
    }
}

#[test]
fn a_subscript_of_a_property_must_be_defined_whatever_its_action_says() {
    for property in ["SF_(@)(FALSE)", "WF_(@)(FALSE)", "[]<><<FALSE>>_(@)", "<>[][TRUE]_(@)"] {
        let is_predicted = |subscript| {
            let units = format!("Init == x = 0\nNext == UNCHANGED x\nProp == {}", property.replace('@', subscript));
            let config = "---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====";
            read(&format!("---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\n{units}\n====\n{config}"))
                .predict()
                .is_ok()
        };
        assert_eq!(["x - 0", "TRUE - x"].map(is_predicted), [true, false], "{property}");
    }
}

#[test]
fn a_set_that_is_built_from_an_infinite_one_may_be_finite() {
    let finite =
        ["[{} -> Nat]", r"Nat \X {}", "[a : STRING, b : 1..0]", "Seq({})", "SUBSET Seq({})", "[{1} -> Seq({})]"];
    let infinite = ["Nat", "[{1} -> Nat]", r"Nat \X {1}", "Seq({1})", "SUBSET Int", r"Nat \ {1}", r"{1} \cup Nat"];
    for (sets, is_finite) in [(&finite[..], true), (&infinite[..], false)] {
        for set in sets {
            let prediction = with_value(&format!("IsFiniteSet({set})")).predict().unwrap();
            assert_eq!(prediction.states().next().unwrap().0[0], Value::Bool(is_finite), "{set}");
        }
    }
    for set in [r"Nat \ Int", r"Nat \cap Int", r"{n \in Nat : n < 1}"] {
        assert!(with_value(&format!("IsFiniteSet({set})")).predict().is_err(), "{set}");
    }
}

#[test]
fn a_refusal_at_one_of_tlcs_limits_is_no_finding() {
    let mut tlc = tlc();
    for term in
        ["2147483647 + 1", "2^31", "65536 * 65536 > 0", "4000000000", "Cardinality({{1}, {\"a\", \"b\"}, 1..3})"]
    {
        let case = with_value(term);
        let judgement = judge(&case, Ok(&case.predict().unwrap()), &tlc.run(&case).unwrap());
        assert!(!matches!(judgement, Judgement::Disagree(_)), "{term}: {judgement:?}");
    }
    for body in [
        "Init == x = 0 Next == x' = x Inv == FALSE",
        "Init == x = {} Next == x' \\subseteq {1}",
        "Init == x = 0 Next == FALSE",
        "Init == FALSE Next == x' = x",
        "Init == x = Nat \\cap Int \\cap {1} Next == x' = x",
    ] {
        let case = read(&format!("---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\n{body}\n===="));
        let judgement = judge(&case, case.predict().as_ref(), &tlc.run(&case).unwrap());
        assert!(!matches!(judgement, Judgement::Disagree(_)), "{body}: {judgement:?}");
    }
}

/// TLC orders strings by when it first saw them, and "level" is one of its own.
#[test]
fn a_warm_worker_chooses_as_a_fresh_one_does() {
    let (mut tlc, case) = (tlc(), with_value(r#"CHOOSE s \in {"zz", "level", "abc"} : TRUE"#));
    tlc.run(&with_value(r#"<<"abc", "level", "zz">>"#)).unwrap();
    let (warm, fresh) = (tlc.run(&case).unwrap(), tlc.run_fresh(&case).unwrap());
    assert!(are_identical(&warm, &fresh) && warm.states.is_some_and(|states| states.len() == 1));
}

#[test]
fn a_membership_test_in_brackets_is_not_taken_for_a_binder() {
    let case = with_value("LET n == 1 IN <<{(n \\in {1})}, [b \\in BOOLEAN |-> b][(n \\in {2})]>>");
    let judgement = judge(&case, case.predict().as_ref(), &tlc().run(&case).unwrap());
    assert!(matches!(judgement, Judgement::Agree), "{judgement:?}");
}

#[test]
fn a_case_at_the_end_of_a_bulleted_list_does_not_take_the_next_arm() {
    let mut case = with_value(r"CASE FALSE -> (TRUE /\ (CASE TRUE -> FALSE)) [] OTHER -> TRUE");
    case.options_mut().insert("print.junctions".into(), "bullets".into());
    let judgement = judge(&case, case.predict().as_ref(), &tlc().run(&case).unwrap());
    assert!(matches!(judgement, Judgement::Agree), "{judgement:?}");
}

#[test]
fn a_printed_case_reads_back_the_same() {
    for (case, prediction) in (0..200).map(sample::case) {
        assert!(sample::round_trips(&case, &prediction), "{case}");
    }
}
