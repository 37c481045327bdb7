//! Tests that the self-checks fail when the interpreter is wrong, and only then.

use tlafuzz_interpreter::planted::Fault;
use tlafuzz_interpreter::{Need, Verdict, planted};

use super::Technique;
use crate::case::Case;
use crate::settings::Settings;

/// The contradictions among the cases of some random inputs, each with its case.
fn contradictions(technique: Technique, inputs: u64) -> impl Iterator<Item = (String, Case)> {
    let settings = Settings::default();
    (0..inputs).filter_map(move |seed| {
        let (case, expected) = technique.decode(&technique.random_input(seed, &settings), &settings);
        let contradiction = match expected {
            Ok(prediction) => case.check_claim(&prediction).err(),
            Err(cause) => cause.is_contradiction().then(|| cause.to_string()),
        };
        Some((contradiction?, case))
    })
}

#[test]
fn an_edge_that_the_interpreter_loses_contradicts_the_graph() {
    for technique in [Technique::GBT, Technique::GUARDED_GBT] {
        let found = planted::with(Fault::ExistsIsDisabled, || contradictions(technique, 40).next());
        let (words, _) = found.expect("a contradiction");
        assert!(words.starts_with("the graph gives"), "{words}");
    }
}

#[test]
fn a_wrong_liveness_search_is_a_contradiction_that_the_stored_case_repeats() {
    for fault in [Fault::LivenessFindsNothing, Fault::LivenessIgnoresFairness] {
        for technique in [Technique::TEMPORAL, Technique::MT] {
            planted::with(fault, || {
                let (words, case) = contradictions(technique, 200).next().expect("a contradiction");
                assert!(words.contains("the liveness search"), "{words}");
                let stored = Case::read(case.to_string().as_bytes(), None, &|_| None).unwrap();
                assert!(
                    stored
                        .predict()
                        .map_or_else(|cause| cause.is_contradiction(), |found| stored.check_claim(&found).is_err())
                );
            });
        }
    }
}

#[test]
fn a_mutant_on_which_a_self_check_fails_is_kept() {
    let (parent, settings) = (with_properties("<>(x = 1)", "TRUE", "P"), Settings::default());
    let expected = parent.predict().unwrap();
    planted::with(Fault::LivenessFindsNothing, || {
        let mut mutants = (0..20).filter_map(|seed| parent.random_mutant(Some(&expected), None, seed, &settings));
        assert!(mutants.any(|(mutant, prediction, _)| mutant.check_claim(&prediction).is_err()
            && mutant.predict().is_err_and(|cause| cause.is_contradiction())));
    });
}

#[test]
fn a_sound_interpreter_is_never_contradicted() {
    for technique in Technique::ALL {
        assert_eq!(contradictions(*technique, 12).next().map(|(words, case)| format!("{words}\n{case}")), None);
    }
}

fn with_properties(p: &str, q: &str, checked: &str) -> Case {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = 1 - x\nP == {p}\nQ == {q}\n===="
    );
    Case::read(text.as_bytes(), Some(format!("INIT Init NEXT Next PROPERTY {checked}").as_bytes()), &|_| None).unwrap()
}

#[test]
fn a_violated_property_is_no_tautology() {
    let (violated, holds, trivial) = ("<>(x = 1)", "<>(x = 0)", "(<>(x = 1) \\/ TRUE)");
    for (p, q, checked, verdict, may_be_refused) in [
        (trivial, violated, "P", Verdict::Pass, true),
        (&format!("{violated} /\\ {holds}"), holds, "P", Verdict::Temporal, false),
        (&format!("{violated} /\\ {trivial}"), holds, "P", Verdict::Temporal, false),
        (&format!("{violated} /\\ {trivial}"), holds, "P Q", Verdict::Temporal, false),
        (violated, holds, "P Q", Verdict::Temporal, false),
        ("[](x = 0)", trivial, "P Q", Verdict::Temporal, true),
        (&format!("[](x = 0) /\\ {trivial}"), holds, "P", Verdict::Temporal, true),
        (&format!("[](x = 0) /\\ {holds}"), holds, "P", Verdict::Temporal, false),
    ] {
        let case = with_properties(p, q, checked);
        let prediction = case.predict().unwrap();
        assert_eq!(
            (prediction.verdict(), case.needs(Need::Tautology, Some(&prediction))),
            (verdict, may_be_refused),
            "{case}"
        );
    }
}
