//! `ENABLED`, fairness and functions on infinite sets, by their meaning.

use tlafuzz_core::{Case, Need, Verdict};

/// The verdict for a counter `x` from 0 to 2 and a flag `y`, with the definition `Claim` as an invariant or a property.
fn verdict(keyword: &str, definitions: &str) -> Result<(Verdict, bool), String> {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Integers\nVARIABLES x, y\nInit == x = 0 /\\ y = FALSE\nUp == x < 2 /\\ x' = x + 1\n\
         Next == Up /\\ UNCHANGED y\nSpec == Init /\\ [][Next]_<<x, y>> /\\ WF_x(Next)\n\
         ---- MODULE N ----\nVARIABLES a, b\nSplit == a' = 0 /\\ b' = 1\nCan == ENABLED Split\n\
         Rise == a < 2 /\\ a' = a + 1 /\\ b' = b\nFair == WF_a(Rise)\n====\n{definitions}\n====\n\
         ---- CONFIG M ----\nSPECIFICATION Spec {keyword} Claim CHECK_DEADLOCK FALSE\n===="
    );
    let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
    let prediction = case.predict().map_err(|cause| cause.to_string())?;
    Ok((prediction.verdict(), case.needs(Need::OpenActions, Some(&prediction))))
}

#[test]
fn an_action_may_read_a_next_value_before_it_assigns_one_or_never_assign_it() {
    for (claim, is_open) in [
        ("ENABLED (x' > x /\\ x' \\in 0..3)", true),
        ("~ENABLED (x' > 3 /\\ x' \\in 0..3)", true),
        ("ENABLED (x' - 1 = x)", true),
        ("ENABLED (y' = (x' = 1) /\\ x' = 1)", true),
        ("ENABLED <<x' = x>>_<<x, y>>", true),
        ("~ENABLED <<x' = x>>_x", false),
        ("ENABLED (y')", true),
    ] {
        assert_eq!(verdict("INVARIANT", &format!("Claim == {claim}")), Ok((Verdict::Pass, is_open)), "{claim}");
    }
}

#[test]
fn an_action_that_no_value_tried_satisfies_is_not_called_disabled() {
    let cause = verdict("INVARIANT", "Claim == ~ENABLED (x' > 1000)").unwrap_err();
    assert!(cause.contains("x' is read before it is assigned"), "{cause}");
}

#[test]
fn enabled_binds_the_variables_of_an_instance_before_they_are_substituted() {
    let instance = "I == INSTANCE N WITH a <- x, b <- x";
    assert_eq!(
        verdict("INVARIANT", &format!("{instance}\nClaim == I!Can /\\ ~ENABLED I!Split")),
        Ok((Verdict::Pass, false))
    );
    for (mapping, expected) in
        [("x", Verdict::Pass), ("x - 1", Verdict::Temporal), ("x + 1", Verdict::Pass), ("0", Verdict::Temporal)]
    {
        let claim = format!("I == INSTANCE N WITH a <- {mapping}, b <- 7\nClaim == I!Fair");
        assert_eq!(verdict("PROPERTY", &claim), Ok((expected, false)), "{mapping}");
    }
}

#[test]
fn enabled_binds_a_variable_that_a_further_instance_leaves_as_it_is() {
    for lower in ["INSTANCE Lower", "INSTANCE Lower WITH a <- a"] {
        let text = format!(
            "---- MODULE M ----\nVARIABLE x\nI == INSTANCE Upper WITH a <- 0\nInit == x = 0\nNext == x' = x\nInv == I!Can\n====\n\
             ---- MODULE Upper ----\nVARIABLE a\nJ == {lower}\nCan == ENABLED J!Step\n====\n\
             ---- MODULE Lower ----\nVARIABLE a\nStep == a' = 1\n===="
        );
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        assert_eq!(case.predict().unwrap().verdict(), Verdict::Pass, "{lower}");
    }
}

#[test]
fn a_function_on_an_infinite_set_can_be_applied_updated_and_compared() {
    for claim in [
        r"[[n \in Int |-> 0] EXCEPT ![x] = @ + 5][x] = 5",
        r"[[n \in Nat |-> 0] EXCEPT ![-1] = 1, ![2] = 0] = [n \in Nat |-> 0]",
        r"[[n \in Nat |-> 0] EXCEPT ![2] = 1] # [n \in Nat |-> 0]",
        r"[[n \in Nat |-> n * n] EXCEPT ![3] = @ + 1, ![4] = 0][3] = 10",
        r"[[n \in Nat |-> n * n] EXCEPT ![-1] = 1 \div 0][3] = 9",
        r"LET f[n \in Nat] == IF n = 0 THEN 1 ELSE 2 * f[n - 1] IN [f EXCEPT ![2] = 0][3] = 8",
    ] {
        assert_eq!(verdict("INVARIANT", &format!("Claim == {claim}")), Ok((Verdict::Pass, false)), "{claim}");
    }
}

#[test]
fn an_update_of_a_function_on_an_infinite_set_must_have_a_value_even_if_it_is_not_read() {
    let claim = r"Claim == [[n \in Nat |-> n * n] EXCEPT ![4] = 1 \div 0][3] = 9";
    assert!(verdict("INVARIANT", claim).unwrap_err().contains("undefined"));
}

#[test]
fn a_term_that_is_kept_must_have_a_value_even_if_the_action_is_disabled() {
    let claim = |index| verdict("INVARIANT", &format!("Claim == ~ENABLED (UNCHANGED <<x>>[{index}] /\\ FALSE)"));
    assert_eq!(claim(1), Ok((Verdict::Pass, false)));
    assert!(claim(2).unwrap_err().contains("undefined"));
}

#[test]
fn the_conjuncts_of_a_specification_may_be_arguments() {
    let verdict = |fairness: &str| {
        let text = format!(
            "---- MODULE M ----\nVARIABLE x\nBoth(a, b) == a /\\ b\nNext == x' = TRUE\nClaim == <>x\n\
             Spec == Both(Both(x = FALSE, [][Next]_x), {fairness})\n====\n\
             ---- CONFIG M ----\nSPECIFICATION Spec PROPERTY Claim\n===="
        );
        Case::read(text.as_bytes(), None, &|_| None).unwrap().predict().unwrap().verdict()
    };
    assert_eq!([verdict("WF_x(Next)"), verdict("TRUE")], [Verdict::Pass, Verdict::Temporal]);
}
