//! An override is given the values of all its arguments, even of those that its definition does not use.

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
