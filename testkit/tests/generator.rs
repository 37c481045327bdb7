//! Properties of the graph generator and its mutator, on seeded samples.

use tlafuzz_core::{Need, Settings, Technique, Verdict};
use tlafuzz_testkit::sample::{self, median};
use tlafuzz_tla::types::open_type;

#[test]
fn any_bytes_give_a_case_whose_graph_and_interpreter_agree() {
    let odd = [vec![], vec![0; 3000], vec![255; 3000], vec![63], (0..=255).collect()];
    for input in odd.into_iter().chain((0..400).map(sample::input)) {
        let (case, prediction) = sample::predicted(Technique::GBT, &input, &Settings::default());
        assert_eq!(case.check_claim(&prediction), Ok(()), "{case}");
        assert!(prediction.distinct_states().is_some_and(|states| states <= Settings::default().max_states), "{case}");
        // The search that made the case defined went on across repairs. A new search must find the same.
        assert_eq!(case.predict().as_ref(), Ok(&prediction), "{case}");
    }
}

#[test]
fn no_type_is_left_open_unless_a_value_has_two_roles() {
    let mut settings = Settings::default();
    settings.ignore.push("untyped".into());
    for (technique, count) in [(Technique::GBT, 200), (Technique::GUARDED_GBT, 50), (Technique::PBT, 100)] {
        for (case, _) in sample::cases(technique, &settings).take(count) {
            let is_spoilt = technique == Technique::PBT && case.needs(Need::ImplicitTypes, None);
            assert!(is_spoilt || open_type(case.spec()).is_none(), "{:?}\n{case}", open_type(case.spec()));
        }
    }
}

#[test]
fn a_claim_is_contradicted_by_another_graphs_prediction() {
    let cases: Vec<_> = (0..20).map(sample::case).collect();
    let with = |verdict| cases.iter().find(|(_, prediction)| prediction.verdict() == verdict).unwrap();
    let (passing, failing) = (with(Verdict::Pass), with(Verdict::Counterexample));
    assert!(passing.0.check_claim(&failing.1).unwrap_err().starts_with("the graph gives a pass, but"));
    assert!(failing.0.check_claim(&passing.1).unwrap_err().starts_with("the graph gives a counterexample after"));
}

#[test]
fn data_flows_through_the_graph() {
    let cases: Vec<_> = (0..300).map(sample::case).collect();
    let reads: Vec<bool> = cases.iter().flat_map(|(case, _)| sample::node_actions_read(case)).collect();
    assert!(2 * reads.iter().filter(|reads| **reads).count() >= reads.len());
    assert!(median(cases.iter().map(|(_, prediction)| sample::data_valuations(prediction))) >= 10);
}

#[test]
fn the_extremes_of_the_settings_hold() {
    for (nodes, variables, extra, states, steps) in
        [(2, 1, 0, 2, None), (128, 8, 4, 128, None), (30, 3, 2, 600, Some(3))]
    {
        let mut settings = Settings::default();
        (settings.min_graph_nodes, settings.max_graph_nodes, settings.max_variables) = (nodes, nodes, variables);
        (settings.max_extra_successors, settings.max_states, settings.max_steps) = (extra, states, steps);
        assert_eq!(settings.validate(), Ok(()));
        for seed in 0..30 {
            let (case, prediction) = sample::predicted(Technique::GBT, &sample::input(seed), &settings);
            assert_eq!(case.check_claim(&prediction), Ok(()));
            assert!(case.to_string().contains(&format!("nodes: {nodes}\n")) && case.variables().len() <= variables + 2);
            assert!(prediction.states().len() <= states);
            assert!(prediction.states().all(|(_, depth)| depth <= steps.unwrap_or(nodes - 1)));
        }
    }
}

#[test]
fn most_mutations_change_a_few_lines() {
    let (technique, settings) = (Technique::GBT, Settings::default());
    let text = |input: &[u8]| technique.decode(input, &settings).0.to_string();
    let changes = (0..150).map(|seed| {
        let parent = technique.random_input(seed, &settings);
        let mutant = technique.mutate(&parent, seed + 1_000, &settings);
        assert_ne!(parent, mutant);
        let before = text(&parent);
        text(&mutant).lines().filter(|line| !before.contains(line)).count()
    });
    let changes: Vec<usize> = changes.collect();
    assert!((1..=4).contains(&median(changes.clone())), "{changes:?}");
}
