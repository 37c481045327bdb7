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
    let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
    let rule = Rule::parse("anything", None).unwrap().with_inlining(Some(Inlining::Operators));
    let inlined = rule.apply(&case, case.predict().ok().as_ref()).unwrap().to_string();
    assert!(inlined.contains("ELSE P!Pair(1)"), "{inlined}");
}
