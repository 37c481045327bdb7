//! The levels of terms. A module that breaks their rules has no prediction, even where nothing uses the term at fault.

use tlafuzz_core::{Case, Verdict};

fn refusal(units: &str) -> Option<String> {
    let text = format!("---- MODULE M ---- VARIABLE x Init == x = 0 Next == x' = x\n{units}\n====");
    Case::read(text.as_bytes(), None, &|_| None).unwrap().predict().err().map(|cause| cause.to_string())
}

#[test]
fn a_level_error_in_an_unused_definition_is_refused_with_its_line() {
    for units in [
        "F == []Next",
        "F == []<<[Next]_x, TRUE>>[1]",
        "A == [Next]_x F == []A",
        "F == <>[Next]_x",
        "F == LET A == Next IN Init ~> A",
        "F == Next /\\ []Init",
        "F == UNCHANGED Next",
        "F == WF_(x')(Next)",
        "F == <<[]Init>>",
        "F == ENABLED []Init",
        "---- MODULE N ---- VARIABLE y A == y' = y ==== I == INSTANCE N WITH y <- x F == []I!A",
    ] {
        let refusal = refusal(units).unwrap_or_default();
        assert!(refusal.starts_with("line 2 of module M: a level error"), "{units}: {refusal}");
    }
}

#[test]
fn legal_formulas_are_not_refused() {
    for units in [
        "F == [][Next]_x /\\ <><<Next>>_x /\\ [](ENABLED Next)",
        "F == (ENABLED Next)'",
        "Op(A) == []A A == Next",
        "F == LET A == Next IN Init G(A) == []A",
        "Ignores(A) == Init F == []Ignores(Next)",
        "F == IF Init THEN []Init ELSE \\A k \\in {} : WF_x(Next)",
    ] {
        assert_eq!(refusal(units), None, "{units}");
    }
}

#[test]
fn an_unused_temporal_definition_leaves_a_conjunct_in_the_initial_predicate() {
    for unused in ["u == <>(x = 0)", "u == Live", "u == Live v == u", "u == Live v == LET w == u IN TRUE"] {
        let text = format!(
            "---- MODULE M ---- VARIABLE x Live == <>(x = 0) Start == IF TRUE THEN LET {unused} IN x = 0 ELSE FALSE\n\
             Spec == x \\in {{0, 1}} /\\ Start /\\ [][UNCHANGED x]_x Inv == x = 0\n===="
        );
        let case = Case::read(text.as_bytes(), Some(b"SPECIFICATION Spec INVARIANT Inv"), &|_| None).unwrap();
        let prediction = case.predict().unwrap();
        assert_eq!((prediction.verdict(), prediction.distinct_states()), (Verdict::Pass, Some(1)), "{unused}");
    }
}
