//! The unusual spellings, on our reader and on the real TLC.

use tlafuzz_core::{Case, Files, Settings, Technique};
use tlafuzz_oracles::ClassPath;
use tlafuzz_testkit::findings::{outcome_of, read};
use tlafuzz_testkit::{faults, root, sample, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Signature};

#[test]
fn the_reader_builds_the_same_model_from_every_spelling() {
    for (mut case, prediction) in sample::cases(Technique::SYNTAX, &Settings::default()).take(150) {
        // A standard operator behind an instance's name is outside the language that the reader takes.
        case.options_mut().remove("print.qualified");
        let files = case.files();
        let beside = |name: &str| files.iter().find(|file| file.0 == name).map(|file| file.1.clone().into_bytes());
        let again =
            Case::read(files[0].1.as_bytes(), None, &beside).unwrap_or_else(|cause| panic!("{cause}\n{}", files[0].1));
        let again = again.predict().unwrap_or_else(|cause| panic!("{cause}\n{}", files[0].1));
        let is_same = prediction.states().zip(again.states()).all(|(left, right)| left == right);
        assert!(is_same && prediction.lasso().is_some() == again.lasso().is_some(), "{}", files[0].1);
    }
}

#[test]
fn tlc_takes_every_spelling_but_for_its_known_defects() {
    let (mut tlc, mut agreed) = (triager(tlc_class_path(), &Signature::shipped()), 0);
    for (mut case, prediction) in sample::cases(Technique::SYNTAX, &Settings::default()).take(80) {
        case.options_mut().insert("tlc.export".into(), "root".into());
        let outcome = tlc.check(&case, Ok(&prediction)).unwrap().outcome;
        assert!(!matches!(outcome, Outcome::Disagree(_) | Outcome::Flaky(_)), "{outcome}\n{}", case.files()[0].1);
        agreed += usize::from(matches!(outcome, Outcome::Agree));
    }
    assert!(agreed > 50, "{agreed}");
}

#[test]
fn a_persons_text_that_is_refused_in_a_legal_spelling_is_a_finding() {
    let text =
        "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 3 \\div 2 + 2 * -2\nNext == UNCHANGED x\n====";
    let case = Case::read_written(text.as_bytes(), None, Files::beside(&|_| None)).unwrap();
    let outcome = triager(tlc_class_path(), &[]).check(&case, case.predict().as_ref()).unwrap().outcome;
    assert!(
        matches!(outcome, Outcome::Disagree(_)) && outcome.to_string().contains("Precedence conflict"),
        "{outcome}"
    );
}

#[test]
fn an_operator_of_an_instance_can_be_passed_as_a_symbol_or_without_the_instances_arguments() {
    let text = "---- MODULE M ----\nVARIABLE x\nO == INSTANCE N WITH by <- 1\nP(k) == INSTANCE N WITH by <- k\n\
                Call(F(_, _)) == F(2, 3)\nInit == x = <<Call(O!++), O!++(1, 1), Call(P!Times)>>\nNext == UNCHANGED x\n\
                Inv == x = <<8, 3, 6>>\n====\n\
                ---- MODULE N ----\nEXTENDS Naturals\nCONSTANT by\na ++ b == a + 2 * b\nTimes(a) == a * by\n====";
    assert_eq!(read(text).predict().unwrap().to_string(), "pass, 1 distinct state");
    assert!(matches!(outcome_of(&mut triager(tlc_class_path(), &[]), text), Outcome::Agree));
}

#[test]
fn a_wrong_tree_or_level_that_changes_no_value_is_a_finding() {
    let text = "\\* tlafuzz case, format 1\n\\* tlc.export: plain\n---- MODULE M ----\nVARIABLE x\n\
                Init == LET a !! b == a IN x = 1 !! 2\nNext == UNCHANGED x\n====";
    assert!(matches!(outcome_of(&mut triager(tlc_class_path(), &[]), text), Outcome::Agree));
    for (sites, words) in [
        ("tla2sany.semantic.OpApplNode getLevelElement INCREMENT 4", "differs from the text"),
        ("tla2sany.semantic.LevelNode getSemanticElement DROP_CALL 1", "level"),
    ] {
        let faulty = faults::plant(&tlc_class_path(), &sites.split(' ').collect::<Vec<_>>()).unwrap();
        let outcome = outcome_of(&mut triager(ClassPath::parse(faulty, root()).unwrap(), &Signature::shipped()), text);
        assert!(matches!(outcome, Outcome::Disagree(_)) && outcome.to_string().contains(words), "{outcome}");
    }
}
