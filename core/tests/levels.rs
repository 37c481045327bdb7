//! A module that breaks a rule of levels has no prediction, even where nothing uses the term at fault.

use tlafuzz_core::Case;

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
