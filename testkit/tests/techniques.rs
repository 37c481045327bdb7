//! What every technique promises, on seeded samples and the real TLC.

use std::collections::BTreeSet;

use tlafuzz_core::{BROKEN_RULE, Case, CaseKind, Prediction, Settings, Technique, Verdict};
use tlafuzz_testkit::findings::read;
use tlafuzz_testkit::sample::{self, median};
use tlafuzz_testkit::{faults, root, tlc_class_path, triager};
use tlafuzz_tla::print::Spelling;
use tlafuzz_triage::{Outcome, Signature, Triager};

fn of_kind(kind: CaseKind) -> Settings {
    let mut settings = Settings::default();
    settings.kind = Some(kind);
    settings
}

#[test]
fn any_bytes_give_a_case_that_keeps_its_claim_and_reads_back() {
    let mut styles = BTreeSet::new();
    for technique in Technique::ALL {
        let odd = [vec![], vec![0; 3000], vec![255; 3000], vec![127], (0..=255).collect()];
        for input in odd.into_iter().chain((0..40).map(sample::input)) {
            let (case, Ok(prediction)) = technique.decode(&input, &Settings::default()) else { continue };
            assert_eq!(case.check_claim(&prediction), Ok(()), "{case}");
            assert!(sample::round_trips(&case, &prediction), "{case}");
            styles.extend(case.options().clone().into_iter().filter(|(key, _)| key.starts_with("print.")));
        }
    }
    let keys: BTreeSet<_> = styles.iter().map(|(key, _)| key).collect();
    assert_eq!(keys.len(), 3 + Spelling::ALL.len(), "{styles:?}");
}

#[test]
fn tlc_is_right_but_for_its_known_defects() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    for (technique, settings, count) in [
        (Technique::GBT, Settings::default(), 60),
        (Technique::GUARDED_GBT, Settings::default(), 20),
        (Technique::PBT, of_kind(CaseKind::Module), 100),
        (Technique::PBT, of_kind(CaseKind::Expr), 24),
        (Technique::TEMPORAL, Settings::default(), 100),
        (Technique::MT, Settings::default(), 50),
        (Technique::ILL_FORMED, Settings::default(), 150),
    ] {
        let mut agreed = 0;
        let refused = tlc.checker().capabilities().refuses;
        let is_taken = |(case, _): &(Case, Prediction)| !refused.iter().any(|need| case.needs(*need, None));
        for (case, prediction) in sample::cases(technique, &settings).filter(is_taken).take(count) {
            let outcome = tlc.check(&case, Ok(&prediction)).unwrap().outcome;
            assert!(!matches!(outcome, Outcome::Disagree(_) | Outcome::Flaky(_)), "{outcome}\n{case}");
            agreed += usize::from(matches!(outcome, Outcome::Agree));
        }
        assert!(4 * agreed > 3 * count, "{technique}: {agreed}");
    }
}

#[test]
fn modules_branch_and_end_in_every_way() {
    let cases: Vec<_> = sample::cases(Technique::PBT, &of_kind(CaseKind::Module)).take(200).collect();
    for verdict in [Verdict::Pass, Verdict::Counterexample, Verdict::Deadlock] {
        assert!(cases.iter().filter(|(_, prediction)| prediction.verdict() == verdict).count() >= 5, "{verdict:?}");
    }
    let with_several_starts =
        cases.iter().filter(|(_, prediction)| prediction.states().nth(1).is_some_and(|(_, depth)| depth == 0));
    assert!(with_several_starts.count() >= 40);
    assert!(cases.iter().all(|(case, _)| case.expressions() == 0));
}

#[test]
fn the_actions_of_some_modules_take_an_argument_and_most_of_those_have_steps() {
    let cases: Vec<_> = sample::cases(Technique::PBT, &of_kind(CaseKind::Module)).take(300).collect();
    let taking = cases.iter().filter(|(case, _)| case.to_string().contains("Action0(id)"));
    let depths: Vec<_> =
        taking.map(|(_, prediction)| prediction.states().last().expect("an initial state").1).collect();
    assert!(depths.len() >= 20 && 2 * depths.iter().filter(|depth| **depth > 0).count() > depths.len(), "{depths:?}");
}

#[test]
fn many_modules_are_violated_in_just_one_of_several_states_of_a_depth() {
    let is_aimed = |(case, prediction): &(Case, Prediction)| {
        let (model, steps) = (case.model().unwrap(), prediction.steps_to(Verdict::Counterexample));
        let level = prediction.states().filter(|(_, depth)| Some(*depth) == steps && *depth > 0);
        let violated: Vec<bool> = level.map(|(state, _)| !model.violated_by(state).unwrap().is_empty()).collect();
        violated.len() > 2 && violated.iter().filter(|is_violated| **is_violated).count() == 1
    };
    let aimed = sample::cases(Technique::PBT, &of_kind(CaseKind::Module)).take(300).filter(is_aimed).count();
    assert!(aimed >= 25, "{aimed}");
}

#[test]
fn the_kind_decides_what_pbt_makes() {
    let expressions = |settings: &Settings| -> Vec<usize> {
        sample::cases(Technique::PBT, settings).take(20).map(|(case, _)| case.expressions()).collect()
    };
    let (batches, both) = (expressions(&of_kind(CaseKind::Expr)), expressions(&Settings::default()));
    assert!(!batches.contains(&0) && median(batches.into_iter().filter(|count| *count > 40)) >= 100);
    assert!(both.contains(&0) && both.iter().any(|count| *count > 0));
    let graphs = of_kind(CaseKind::Graph);
    assert!(sample::cases(Technique::PBT, &graphs).take(5).all(|(case, _)| case.to_string().contains("\\* edges: ")));
    assert!(Technique::GBT.accepts(&graphs).is_ok() && Technique::GBT.accepts(&of_kind(CaseKind::Expr)).is_err());
}

#[test]
fn a_twin_has_another_text_and_every_kind_of_rewrite_is_used() {
    let mut headers = String::new();
    for (case, _) in sample::cases(Technique::MT, &Settings::default()).take(100) {
        assert_ne!(case.variant().unwrap().files(), case.files());
        headers.extend(case.to_string().lines().filter(|line| line.starts_with("\\* rewrites: ")));
    }
    for word in ["renam", "rule ", "reorder", "inlin", "extract", "instance"] {
        assert!(headers.contains(word), "{word}: {headers}");
    }
}

#[test]
fn each_rule_is_broken_in_the_files_and_not_in_the_case_file() {
    let mut rules = BTreeSet::new();
    for (case, _) in sample::cases(Technique::ILL_FORMED, &Settings::default()).take(200) {
        let mut valid = read(&case.to_string());
        assert_eq!(valid.files(), case.files());
        BROKEN_RULE.clear(valid.options_mut());
        assert!(valid.files() != case.files() && case.to_string().contains(&valid.files()[0].1), "{case}");
        rules.insert(case.rule_violation().unwrap().rule.to_string());
    }
    let manual = std::fs::read_to_string(root().join("docs/cases.md")).unwrap();
    assert!(rules.len() == 13 && rules.iter().all(|rule| manual.contains(&format!("| `{rule}` |"))), "{rules:?}");
}

#[test]
fn tlc_refuses_each_way_to_break_a_rule_for_that_reason() {
    let (mut tlc, mut texts) = (triager(tlc_class_path(), &[]), BTreeSet::new());
    let rules = "unknown-name duplicate-name wrong-arity level-error precedence-conflict bad-recursion bad-label \
                 bad-substitution";
    for (rule, way) in rules.split(' ').flat_map(|rule| (12..36).map(move |way| (rule, way))) {
        let header = format!("\\* tlafuzz case, format 1\n\\* break.rule: {rule}\n\\* break.way: {way}");
        let case = read(&format!("{header}\n---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == x' = x\n===="));
        if texts.insert(case.files()) {
            let outcome = tlc.check(&case, case.predict().as_ref()).unwrap().outcome;
            assert!(matches!(outcome, Outcome::Agree), "{outcome}\n{:?}", case.files());
        }
    }
    assert_eq!(texts.len(), 79);
}

#[test]
fn a_limit_that_comes_before_the_break_is_no_wrong_diagnosis() {
    let mut case = read("---- MODULE M ----\nVARIABLE x\nInit == x \\subseteq {}\nNext == UNCHANGED x\n====");
    case.options_mut().insert(BROKEN_RULE.name().into(), "unassigned-variable".into());
    assert!(case.rule_violation().is_some());
    let outcome = triager(tlc_class_path(), &[]).check(&case, case.predict().as_ref()).unwrap().outcome;
    assert!(matches!(outcome, Outcome::Agree | Outcome::Limit(_)), "{outcome}");
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn each_later_technique_catches_a_fault_that_graph_cases_miss() {
    let (settings, mut sound) = (Settings::default(), triager(tlc_class_path(), &Signature::shipped()));
    // To save time, only the cases that have these words are run. The benchmark fuzzes for the faults.
    let words = [["<>", "WF_"], ["move of Prop", "instance"], ["precedence", "conflict"]];
    for ((technique, fault), words) in faults::BEYOND_GRAPHS.into_iter().zip(words) {
        let mut faulty = triager(fault.class_path(), &Signature::shipped());
        let mut finds = |technique, words: &[&str], count| {
            let has_words = |text: String| words.iter().all(|word| text.contains(word));
            let mut cases =
                sample::cases(technique, &settings).filter(|decoded| has_words(decoded.0.to_string())).take(count);
            let is_wrong = |checker: &mut Triager, (case, prediction): &(Case, Prediction)| {
                matches!(checker.check(case, Ok(prediction)).unwrap().outcome, Outcome::Disagree(_))
            };
            cases.any(|decoded| is_wrong(&mut faulty, &decoded) && !is_wrong(&mut sound, &decoded))
        };
        assert_eq!([finds(technique, &words, 200), finds(Technique::GBT, &[], 20)], [true, false], "{}", fault.name);
    }
}
