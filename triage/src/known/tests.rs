use tlafuzz_core::Case;

use crate::testing::{FAILS, Fake, IS_SLOW, IS_SLOW_ONCE, RACES, case, module, outcome, signature};
use crate::{Presence, Signature, Triager};

const SUM: (&str, &str) = (" + ", " - ");
const PRODUCT: (&str, &str) = (" * ", " % ");

fn of_sum(keys: &str) -> Signature {
    signature("sum", &format!("symptom = 'wrong value'\npattern = 'a + b'\nrewrite = 'a - (0 - b)'\n{keys}"), "1 + 2")
}

fn of_product() -> Signature {
    signature("product", "symptom = 'wrong value'\npattern = 'a * 2'\nrewrite = 'a - (0 - a)'", "3 * 2")
}

fn triager(faults: &[(&'static str, &'static str)], signatures: &[Signature]) -> Triager {
    Triager::new(Fake::boxed("1.0", faults), signatures)
}

#[test]
fn a_minimal_set_is_named_and_a_new_defect_beside_it_is_a_finding() {
    let mut triager = triager(&[SUM, PRODUCT, ("Tail(", "Head(")], &[of_sum(""), of_product()]);
    let terms = [
        "<<1 + 2, 0 * 2>>",
        "<<1 + 0, 3 * 2>>",
        "<<1 + 2, 3 * 2>>",
        "(1 + 2 = 3) /\\ (3 * 2 = 6)",
        "<<1 + 2, Tail(<<<<1>>>>)>>",
    ];
    assert_eq!(
        terms.map(|term| outcome(&mut triager, term)),
        ["sum", "product", "sum+product", "sum+product", "finding"]
    );
}

#[test]
fn a_workaround_takes_no_hit_that_missed_its_place_or_its_operand_values() {
    let faults = [("1 + ", "1 - "), ("7 + ", "7 - ")];
    for (keys, expected) in [("", "sum"), ("place = ['Fake.fault0']", "finding"), ("when = 'a < 2'", "finding")] {
        let mut triager = triager(&faults, &[of_sum(keys)]);
        assert_eq!(outcome(&mut triager, "7 + 2"), expected, "{keys}");
    }
}

#[test]
fn a_workaround_for_one_wrong_value_of_a_batch_takes_no_other_that_it_cures() {
    let mut triager = triager(&[("1 + ", "1 - "), ("7 + ", "7 - ")], &[of_sum("place = ['Fake.fault0']")]);
    for (other, is_known) in [("1 + 5", true), ("7 + 5", false)] {
        let in_variables = format!("VARIABLE x, y\nInit == x = 1 + 2 /\\ y = {other}\nNext == x' = 3 /\\ y' = {other}");
        let items = format!("<<1 + 2, {other}>>");
        let in_items = format!("VARIABLE\n\\* @type: <<Int, Int>>;\nx\nInit == x = {items}\nNext == x' = {items}");
        for units in [in_variables, in_items] {
            let text = format!("---- MODULE M ----\nEXTENDS Integers\n{units}\n====");
            let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
            let outcome = triager.check(&case, case.predict().as_ref()).unwrap().outcome;
            assert_eq!(outcome.kind().to_string(), if is_known { "known" } else { "finding" }, "{text}");
        }
    }
}

#[test]
fn a_workaround_takes_no_hit_in_a_place_that_its_signature_excepts() {
    let mut triager = triager(&[SUM], &[of_sum("unless = ['(a + b) * c']")]);
    let terms = ["(5 + 1) * 2", "2 * (5 + 1)", "(5 + 1) % 7"];
    assert_eq!(terms.map(|term| outcome(&mut triager, term)), ["finding", "sum", "sum"]);
}

#[test]
fn a_defect_that_is_back_after_its_fix_is_a_finding() {
    for (version, presence, expected) in [("1.9", Presence::Present, "sum"), ("1.10", Presence::Returned, "finding")] {
        // This signature's workaround would help too.
        let wide = signature("wide", "symptom = 'wrong value'\npattern = 'a + b'\nrewrite = 'b - (0 - a)'", "1 + 2");
        let mut triager = Triager::new(Fake::boxed(version, &[SUM]), &[of_sum("fixed_in = '1.10'"), wide]);
        assert_eq!(triager.presences().unwrap()[0].1, presence);
        assert_eq!(outcome(&mut triager, "5 + 6"), expected);
        assert_eq!(triager.suspicious_reproducer(0, false).unwrap().is_some(), presence == Presence::Returned);
    }
}

#[test]
fn the_reproducer_of_a_hang_is_run_at_the_start_only_if_the_hang_should_be_gone() {
    for (keys, is_run) in [("", false), ("fixed_in = '1.0'", true)] {
        let hang = signature("hang", &format!("symptom = 'hang'\npattern = 'Tail(s)'\n{keys}"), "Tail(<<1>>)");
        let mut triager = triager(&[("Tail(", IS_SLOW)], &[hang]);
        assert_eq!(triager.suspicious_reproducer(0, true).unwrap().is_some(), is_run);
    }
}

#[test]
fn an_expected_error_stays_known_though_a_needless_workaround_would_fail_otherwise() {
    let error = signature("tail", "symptom = 'refusal'\nmessage = 'met Tail'\npattern = 'anything'", "Tail(<<1>>)");
    let mut triager = triager(&[("0 - Head", FAILS), ("Tail(", FAILS), SUM], &[of_sum(""), error]);
    assert_eq!(outcome(&mut triager, "Len(Tail(<<5>>)) + Head(<<0>>)"), "tail");
}

#[test]
fn an_expected_error_hides_neither_another_error_nor_a_wrong_value_behind_it() {
    let error = signature("len", "symptom = 'refusal'\nmessage = 'met Len'\npattern = 'anything'", "Len(<<>>)");
    let mut triager = triager(&[("Len(", FAILS), ("Head(", FAILS), SUM], &[error]);
    let terms = ["<<Len(<<5>>), 1 - 2>>", "Head(<<5>>)", "<<Len(<<5>>), 1 + 2>>"];
    assert_eq!(terms.map(|term| outcome(&mut triager, term)), ["len", "finding", "finding"]);
}

#[test]
fn a_message_in_our_own_words_or_a_bare_pattern_takes_only_its_own_term() {
    let catch_all = signature("sum", "symptom = 'wrong value'\nmessage = 'at step'\npattern = 'anything'", "1 + 2");
    let mut triager = triager(&[SUM, PRODUCT], &[catch_all]);
    assert_eq!(["5 + 6", "<<0 + 0, 3 * 2>>"].map(|term| outcome(&mut triager, term)), ["sum", "finding"]);
}

#[test]
fn with_any_operator_the_pattern_must_still_be_in_the_term_at_fault() {
    let known = signature("seven", "symptom = 'wrong value'\npattern = '7'\nany_operator = true", "7 + 2");
    let mut triager = triager(&[SUM, PRODUCT], &[known]);
    assert_eq!(["7 * 2", "<<3 * 2, 7>>"].map(|term| outcome(&mut triager, term)), ["seven", "finding"]);
}

#[test]
fn a_defect_that_is_known_by_its_term_hides_no_other_in_the_same_case() {
    let known = signature("sum", "symptom = 'wrong value'\npattern = 'a + b'", "1 + 2");
    let mut triager = Triager::new(Fake::boxed("1", &[(" + ", " - "), (" * ", " % ")]), &[known]);
    assert_eq!(["<<1 + 2, 7>>", "<<1 + 2, (4 - 1) * 2>>"].map(|term| outcome(&mut triager, term)), ["sum", "finding"]);
}

#[test]
fn a_case_that_times_out_with_its_workaround_is_settled_on_a_smaller_one() {
    let mut triager = triager(&[SUM, ("(0 - 7 * 8)", IS_SLOW)], &[of_sum("")]);
    assert_eq!(outcome(&mut triager, "<<5 + 6, 1 + 7 * 8>>"), "sum");
    // The workaround of this signature is quick on its reproducer alone.
    let faults = [("Len(<<>>)", "1"), ("Len(<<0>>)", "2"), ("TRUE, <<>>", IS_SLOW)];
    let length = "symptom = 'wrong value'\npattern = 'Len(s)'\nrewrite = 'Len(<<TRUE, s>>[2])'";
    let mut triager = Triager::new(Fake::boxed("1", &faults), &[signature("len", length, "Len(<<0>>)")]);
    assert_eq!(outcome(&mut triager, "Len(<<>>)"), "unverified");
}

#[test]
fn the_workaround_of_a_hang_gets_a_second_run_but_must_then_end() {
    let keys = "symptom = 'hang'\npattern = 'Tail(s)'\nrewrite = 'SubSeq(s, 2, Len(s))'";
    for (rewritten, expected) in [(IS_SLOW_ONCE, "hang"), (IS_SLOW, "finding")] {
        let faults = [("Tail(", IS_SLOW), ("SubSeq(<<7", rewritten)];
        let mut triager = triager(&faults, &[signature("hang", keys, "Tail(<<1>>)")]);
        assert_eq!(outcome(&mut triager, "Tail(<<7>>)"), expected);
    }
}

#[test]
fn a_timeout_with_the_workaround_of_a_wrong_value_excuses_no_error() {
    let mut triager = triager(&[("(0 - 7)", IS_SLOW), ("Tail(", FAILS), SUM], &[of_sum("")]);
    assert_eq!(outcome(&mut triager, "<<0 + 7, Tail(<<1>>)>>"), "finding");
}

#[test]
fn a_control_narrows_a_place_to_the_edges_that_only_the_reproducer_takes() {
    let faults = [(" + ", " + "), ("1 + ", "1 - "), ("7 + ", "7 - ")];
    let control = format!("control = '''{}'''", module("0 + 2"));
    for (control, expected) in [("", "sum"), (&*control, "finding")] {
        let keys = format!("symptom = 'wrong value'\npattern = 'a + b'\nplace = ['Fake']\n{control}");
        let mut triager = triager(&faults, &[signature("sum", &keys, "1 + 2")]);
        assert_eq!(["1 + 5", "7 + 2"].map(|term| outcome(&mut triager, term)), ["sum", expected]);
    }
}

#[test]
fn cases_that_only_end_in_a_known_error_are_held_back_until_some_do_not() {
    let keys = "symptom = 'refusal'\nmessage = 'met 7'\npattern = 'a * b'";
    let mut triager = triager(&[("7", FAILS)], &[signature("seven", keys, "7 * 2")]);
    let held = |triager: &mut Triager, term| {
        let case = case(term);
        (0..16).filter(|_| triager.holds_back(&case, case.predict().as_ref()).as_deref() == Some("seven")).count()
    };
    assert_eq!(outcome(&mut triager, "7 * 3"), "seven");
    assert_eq!(held(&mut triager, "3 * 3"), 0);
    assert_eq!(["7 * 4", "1 + 1"].map(|term| outcome(&mut triager, term)), ["seven", "agree"]);
    assert_eq!([held(&mut triager, "3 * 3"), held(&mut triager, "3 + 3")], [14, 0]);
    assert_eq!((outcome(&mut triager, "7 * 5"), held(&mut triager, "3 * 3")), ("seven".into(), 15));
    assert_eq!(["3 * 3", "3 * 4"].map(|term| outcome(&mut triager, term)), ["agree", "agree"]);
    assert_eq!(held(&mut triager, "7 * 3"), 0);
}

#[test]
fn a_race_is_not_taken_for_cured_by_a_workaround() {
    let mut triager = triager(&[SUM, ("Len(", RACES)], &[of_sum("")]);
    assert_eq!(outcome(&mut triager, "<<1 + 0, Len(<<1>>)>>"), "finding");
}

#[test]
fn a_known_error_behind_the_workaround_of_a_wrong_value_is_no_finding() {
    let error = signature("error", "symptom = 'refusal'\nmessage = 'met'\npattern = 'anything'", "1 - (0 - 7 * 8)");
    let mut triager = triager(&[SUM, ("(0 - 7 * 8)", FAILS)], &[of_sum(""), error]);
    assert_eq!(outcome(&mut triager, "<<5 + 6, 1 + 7 * 8>>"), "sum");
}

#[test]
fn a_wrong_value_explains_no_error_about_the_class_of_a_value() {
    for (words, expected) in [("7 + Len(\"tlc2.value.impl.UnionValue\")", "finding"), ("7 + Len(\"outside\")", "sum")] {
        assert_eq!(outcome(&mut triager(&[(words, FAILS), SUM], &[of_sum("")]), words), expected);
    }
}
