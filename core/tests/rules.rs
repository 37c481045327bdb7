//! Rule modules, and the guards that are made from them.

use tlafuzz_core::{Case, Rules, Settings, Technique};

fn read(definitions: &str) -> Result<Rules, String> {
    let text = format!("---- MODULE Mine ----\nEXTENDS Integers, Sequences\n{definitions}\n====");
    Rules::read(text.as_bytes(), &|_| None).map_err(|cause| cause.to_string())
}

fn guarded(settings: &Settings) -> impl Iterator<Item = Case> {
    (0..30).map(|seed| Technique::GUARDED_GBT.decode(&Technique::GUARDED_GBT.random_input(seed, settings), settings).0)
}

#[test]
fn each_built_in_rule_holds_on_random_arguments() {
    let counts = Rules::built_in().test(200).unwrap();
    assert!(counts.len() >= 60);
    assert_eq!(counts.into_iter().filter(|(_, defined)| *defined < 10).collect::<Vec<_>>(), []);
}

#[test]
fn an_unsound_rule_is_blamed_with_its_counterexample() {
    let rules = read("Sound(n) == n + 0 = n\nHalves(n) == 2 * (n \\div 2) = n").unwrap();
    let account = rules.test(200).unwrap_err();
    assert!(account.contains("module Mine is unsound") && account.contains("in Halves("), "{account}");

    let mut settings = Settings::default();
    settings.rules = Some(rules);
    assert!(guarded(&settings).any(|case| case.unsound_rule().is_some_and(|text| text.contains("in Halves("))));
    settings.rule_weights.insert("Halves".into(), 0);
    assert!(guarded(&settings).all(|case| case.unsound_rule().is_none() && case.to_string().contains(" + 0")));
}

#[test]
fn a_definition_that_cannot_guard_is_left_out_with_the_reason() {
    let unfit = "Higher(F(_), x) == F(x) = F(x)\nStep(x) == (UNCHANGED x) = (x' = x)\nLater(p) == ([][]p) = ([]p)\n\
                 Helper(n) == n + 1\nHelped(n) == Helper(n) = 1 + n";
    let rules = read(&format!("{unfit}\nFit(s) == s \\o <<>> = s")).unwrap();
    assert_eq!(rules.names().collect::<Vec<_>>(), ["Fit"]);
    let reasons = [
        "Higher takes an operator",
        "Step is about steps",
        "Later is about steps",
        "Helper is no equation",
        "Helped uses Helper",
    ];
    assert_eq!(rules.left_out(), reasons);
    assert!(read(unfit).unwrap_err().contains("no rule `F(x, y) == A = B` that can guard; Higher takes"));
}

#[test]
fn the_whole_spine_has_guards_and_some_graphs_have_decoys() {
    let mut settings = Settings::default();
    settings.rules = Some(read("Marked(n) == n - 4321 + 4321 = n").unwrap());
    let mut decoys = 0;
    for case in guarded(&settings).filter(|case| !case.is_light()) {
        let text = case.to_string();
        let edges = text.split("\nEdge").skip(1).map(|edge| edge.split("\n\n").next().unwrap_or(edge));
        assert!(
            edges.clone().count() >= 19 && edges.into_iter().all(|edge| edge.contains("4321") || edge.contains("\\h")),
            "{text}"
        );
        assert_eq!(case.check_claim(&case.predict().unwrap()), Ok(()), "{text}");
        decoys += usize::from(text.contains("\\* decoys: "));
    }
    assert!(decoys >= 10);
}
