//! The inlining by which a workaround avoids a defect in calls.

use tlafuzz_core::Case;
use tlafuzz_core::transform::Rule;
use tlafuzz_tla::syntax::Inlining;

#[test]
fn inlining_reaches_into_a_nested_module_and_through_an_operator_of_an_instance() {
    let text = "---- MODULE M ----\nVARIABLE x\nApply(F(_), a) == F(a)\n\
        ---- MODULE Part ----\nPair(a) == <<a, a>>\n====\nP == INSTANCE Part\n\
        ---- MODULE Inner ----\nValue == IF TRUE THEN 0 ELSE Apply(P!Pair, 1)\n====\nI == INSTANCE Inner\n\
        Init == x = I!Value\nNext == UNCHANGED x\n====";
    let text = inlined(text, Inlining::Operators);
    assert!(text.contains("ELSE P!Pair(1)"), "{text}");
}

fn inlined(text: &str, inlining: Inlining) -> String {
    let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
    let rule = Rule::parse("anything", None).unwrap().with_inlining(Some(inlining));
    rule.apply(&case, case.predict().ok().as_ref()).unwrap().to_string()
}

#[test]
fn a_definition_that_the_configuration_replaces_is_not_inlined() {
    let text = "---- MODULE M ----\nVARIABLE x\nOld == FALSE\nNew == x' = 1\n---- MODULE N ----\nStep == Old\n====\n\
        I == INSTANCE N\nInit == x = 0\nNext == I!Step\n====\n\
        ---- CONFIG M ----\nCONSTANT Old <- New INIT Init NEXT Next\n====";
    let text = inlined(text, Inlining::Instances);
    assert!(text.contains("Next == Old"), "{text}");
}

#[test]
fn an_earlier_operator_that_replaces_another_is_inlined_in_its_place() {
    let text = "---- MODULE M ----\nVARIABLE x\nNew(p) == p' = 1\nOld(p) == FALSE\nInit == x = 0\nNext == Old(x)\n====\n\
        ---- CONFIG M ----\nCONSTANT Old <- New INIT Init NEXT Next\n====";
    let text = inlined(text, Inlining::Operators);
    assert!(text.contains("Next == x' = 1"), "{text}");
}

#[test]
fn negations_are_moved_through_a_let() {
    let text = "---- MODULE M ----\nVARIABLE x\nInit == x = TRUE\nNext == UNCHANGED x\nProp == ~(LET p == []x IN p)\n====\n\
        ---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====";
    let text = inlined(text, Inlining::Negations);
    assert!(text.contains("Prop == <>") && !text.contains("LET"), "{text}");
}
