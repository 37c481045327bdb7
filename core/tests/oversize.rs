//! Models that would take all memory or time. Each must be refused, and soon.

use tlafuzz_core::{Case, Prediction};
use tlafuzz_interpreter::Budget;

fn model(definitions: &str, value: &str) -> Case {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Integers, Sequences, FiniteSets, TLC, Apalache\nVARIABLE x\n{definitions}\n\
         Init == x = ({value})\nNext == UNCHANGED x\n===="
    );
    Case::read(text.as_bytes(), None, &|_| None).unwrap()
}

/// `A0` to `A{last}`, each of which uses the one before it twice.
fn doubling(last: usize) -> String {
    (1..=last).fold("A0 == {0}\n".to_owned(), |text, next| format!("{text}A{next} == <<A{0}, A{0}>>\n", next - 1))
}

#[track_caller]
fn assert_refused(case: &Case, words: &str) {
    let cause = case.predict().expect_err("no prediction");
    assert!(cause.is_past_budget() && cause.to_string().contains(words), "{cause}");
}

#[test]
fn values_that_are_wide_at_several_levels_are_refused() {
    let row = "Row == 1..500000";
    assert_refused(&model(row, r"[i \in 1..9000 |-> Row]"), "memory");
    assert_refused(&model(row, r"{<<i, Row>> : i \in 1..9000}"), "memory");
    assert_refused(&model(row, r"Cardinality(SUBSET {<<i, Row>> : i \in 1..12})"), "memory");
    assert_refused(&model(row, r"Cardinality({Row} \X (1..9000))"), "memory");
    assert_refused(&model(row, "Len(MkSeq(9000, LAMBDA i : Row))"), "memory");
}

#[test]
fn values_that_a_recursion_keeps_are_counted() {
    let keeping = "RECURSIVE F(_, _)\nF(n, s) == IF Cardinality(s) = n THEN 0 ELSE F(n + 1, 1..(500000 + n))";
    assert_refused(&model(keeping, "F(1, {})"), "memory");
}

#[test]
fn values_that_double_or_nest_without_end_are_refused() {
    assert_refused(&model(&doubling(60), "A60 = A59"), "memory");
    assert_refused(&model("", "ApaFoldSeqLeft(LAMBDA s, i : {s}, {}, MkSeq(90000, LAMBDA i : i)) = {}"), "too deep");
    let quoting = "Q[n \\in Nat] == IF n = 0 THEN \"\" ELSE ToString(Q[n - 1])";
    assert_refused(&model(quoting, "Q[50]"), "too many elements");
}

#[test]
fn a_state_with_vast_successors_is_refused() {
    let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = {}\n\
        Next == \\E i \\in 1..9000 : x' = i..300000\n====";
    assert_refused(&Case::read(text.as_bytes(), None, &|_| None).unwrap(), "memory");
}

#[test]
fn values_that_are_let_go_are_not_counted() {
    let case = model("Size(s) == Cardinality(s)", r"\A i \in 1..60 : Size(i..300000) > 0");
    assert_eq!(case.predict().unwrap().to_string(), "pass, 1 distinct state");
}

#[test]
fn types_that_double_are_not_inferred() {
    let nesting = (1..40)
        .fold("N0(a) == {a}\n".to_owned(), |text, next| format!("{text}N{next}(a) == N{0}(N{0}(a))\n", next - 1));
    for definitions in [doubling(60), nesting] {
        assert!(model(&definitions, "0").types().unwrap_err().ends_with("the types are too large to infer"));
    }
    assert!(model(&doubling(6), "A6").types().is_ok());
}

#[test]
fn the_steps_of_a_property_count_against_the_budget() {
    let text = "---- MODULE M ---- EXTENDS Naturals VARIABLE x Init == x = 0 Next == x' = (x + 1) % 60\n\
        Prop == <>(\\A k \\in 1..25, j \\in 1..8 : k + j > 0 * x) ====\n---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====";
    let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
    let within = |steps| Prediction::of(case.spec(), Budget { steps, ..Budget::GENERAL });
    assert!(within(20_000).is_err_and(|cause| cause.is_past_budget()) && within(2_000_000).is_ok());
}

#[test]
fn a_large_filter_is_not_listed_in_every_state_for_one_test() {
    let text = "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\nNext == x' = (x + 1) % 50\n\
                Inv == {x} \\in {s \\in SUBSET (x..x + 15) : x \\in s} /\\ {} \\notin {s \\in SUBSET (x..x + 15) : x \\in s}\n====";
    let prediction = Case::read(text.as_bytes(), None, &|_| None).unwrap().predict().unwrap();
    assert_eq!(prediction.to_string(), "pass, 50 distinct states");
    assert!(prediction.effort.0 < 3_000_000, "{}", prediction.effort.0);
}
