//! The composition of actions, which TLC has only behind a switch.

use tlafuzz_core::Case;

fn expected(next: &str, more: &str, config: &str) -> String {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLES x, y\nInit == x = 0 /\\ y = 0\n\
         Up == x < 4 /\\ x' = x + 1 /\\ y' = y\nCopy == y' = x /\\ x' = x\nNext == {next}\n{more}\n====\n\
         ---- CONFIG M ----\nINIT Init NEXT Next CHECK_DEADLOCK FALSE {config}\n===="
    );
    Case::read(text.as_bytes(), None, &|_| None).unwrap().predict().unwrap().to_string()
}

#[test]
fn the_state_in_between_is_not_reached() {
    assert_eq!(expected(r"Up \cdot Copy", "Inv == x = y", "INVARIANT Inv"), "pass, 5 distinct states");
    assert_eq!(expected(r"Up \cdot Up \cdot Up", "", ""), "pass, 2 distinct states");
    assert_eq!(expected(r"(Up \cdot Up) /\ x' < 3", "", ""), "pass, 2 distinct states");
    assert!(expected(r"Copy \cdot Up", "Inv == x = y", "INVARIANT Inv").starts_with("counterexample after 1 step"));
}

#[test]
fn it_is_a_test_in_a_property_and_under_enabled() {
    let next = r"x < 4 /\ x' = x + 1 /\ y' = x'";
    let holds = |action| expected(next, &format!("Prop == [][{action}]_x"), "PROPERTY Prop").starts_with("pass");
    assert_eq!([r"Up \cdot Copy", r"Copy \cdot Up"].map(holds), [true, false]);
    assert!(expected("Up", r"Inv == (x < 3) = ENABLED (Up \cdot Up)", "INVARIANT Inv").starts_with("pass"));
}
