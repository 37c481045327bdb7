//! Calls of a library: what an override is given, and which definitions are copied for a workaround.

use tlafuzz_core::transform::{Rule, slice};
use tlafuzz_core::{Case, Files};

#[test]
fn an_undefined_argument_of_a_library_leaves_no_prediction_in_an_action_either() {
    let library = |name: &str| (name == "L.tla").then(|| b"---- MODULE L ----\nSecond(a, b) == b\n====".to_vec());
    for (first, is_predicted) in [("1 % 1", true), ("1 % 0", false)] {
        for action in [r"x' = 1 /\ Second(@, x = 0)", r"x' = 1 /\ Second(@, x' = 1)", "Second(@, x' = 1)"] {
            let next = action.replace('@', first);
            let text = format!("---- MODULE M ---- EXTENDS L, Naturals VARIABLE x Init == x = 0 Next == {next}\n====");
            let case = Case::read_written(text.as_bytes(), None, Files { beside: &|_| None, library: &library });
            assert_eq!(case.unwrap().predict().is_ok(), is_predicted, "{next}");
        }
    }
}

#[test]
fn a_part_of_a_batch_gets_copies_of_its_own_definitions_only() {
    let text = "---- MODULE M ----\nEXTENDS L\nVARIABLES x, y\nInit == x = Rest(3) /\\ y = Twice(3)\n\
                Next == x' = Rest(3) /\\ y' = Twice(3)\n====\n\\* From the checker's libraries:\n\
                ---- MODULE L ----\nEXTENDS Naturals\nRest(a) == a % 2\nTwice(a) == a * 2\n====";
    let part = slice(&Case::read(text.as_bytes(), None, &|_| None).unwrap(), &["x"]).unwrap();
    let exposed = Rule::exposed_in(&[&Rule::parse("a % b", None).unwrap()], &part).unwrap().to_string();
    assert!(exposed.contains("Rest_copy") && !exposed.contains("Twice"), "{exposed}");
}
