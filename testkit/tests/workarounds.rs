//! A new bug in the operator of a known one is a finding, on the real TLC.

use tlafuzz_testkit::{tlc_class_path, workarounds};
use tlafuzz_triage::{Outcome, Signature};

#[test]
fn a_fault_that_shows_on_other_operands_is_a_finding() {
    for neighbour in &workarounds::ALL[..3] {
        let outcome = neighbour.outcome(&tlc_class_path()).unwrap();
        assert!(matches!(outcome, Outcome::Disagree(_)), "{}: {outcome}", neighbour.id);
    }
}

#[test]
fn each_workaround_for_tlc_has_such_a_fault() {
    let mut lacking = Signature::shipped();
    lacking.retain(|signature| {
        signature.checker() == "tlc"
            && signature.has_workaround()
            && workarounds::ALL.iter().all(|fault| fault.id != signature.id())
    });
    assert_eq!(lacking.iter().map(Signature::id).collect::<Vec<_>>(), [""; 0]);
}
