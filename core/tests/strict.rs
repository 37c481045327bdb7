//! What has a prediction under the budget of generated cases must have the same one under the general budget.

use tlafuzz_core::{Case, Files, Prediction};
use tlafuzz_interpreter::Budget;

/// Whether a call with this as its unused argument has a prediction, under each of the budgets.
fn is_predicted(argument: &str) -> [bool; 2] {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Naturals, Pairs\nVARIABLE x\nInit == x = First(0, {argument})\nNext == UNCHANGED x\n===="
    );
    let library =
        |name: &str| (name == "Pairs.tla").then(|| b"---- MODULE Pairs ----\nFirst(a, b) == a\n====".to_vec());
    let case = Case::read_written(text.as_bytes(), None, Files { beside: &|_| None, library: &library }).unwrap();
    [Budget::SMALL, Budget::GENERAL].map(|budget| Prediction::of(case.spec(), budget).is_ok())
}

#[test]
fn an_infinite_term_in_an_argument_of_a_library_hides_no_undefined_one() {
    assert_eq!(is_predicted("CASE TRUE -> 1"), [true, true]);
    assert_eq!(is_predicted(r"CASE <<[k \in Nat |-> k]>>[1][1] = 0 -> 1"), [false, false]);
}

#[test]
fn a_record_that_one_field_keeps_out_of_a_set_is_no_member_whatever_the_kind_of_another() {
    assert_eq!(is_predicted(r#"[a |-> <<1>>, b |-> 3] \in [a : {"a", "b"}, b : {7}]"#), [true, true]);
    assert_eq!(is_predicted(r#"[a |-> <<1>>, b |-> 7] \in [a : {"a", "b"}, b : {7}]"#), [false, false]);
}
