//! Seeded random inputs, and what can be measured on their cases.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use tlafuzz_core::{Case, Prediction, Settings, Technique};
use tlafuzz_oracles::{APALACHE_MODE, Checker, Dice, Pace};

/// Up to 4,096 uniformly random bytes, made without tlafuzz's mutator.
pub fn input(seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    (0..rng.usize(..=4096)).map(|_| rng.u8(..)).collect()
}

/// The `gbt` case of [`input`].
pub fn case(seed: u64) -> (Case, Prediction) {
    predicted(Technique::GBT, &input(seed), &Settings::default())
}

/// The case of an input of a technique that always has a prediction.
pub fn predicted(technique: Technique, input: &[u8], settings: &Settings) -> (Case, Prediction) {
    let (case, expected) = technique.decode(input, settings);
    (expected.map(|prediction| (case.clone(), prediction))).unwrap_or_else(|cause| panic!("{cause}\n{case}"))
}

/// The cases that the mutator's fresh inputs give, less the few that have no prediction.
pub fn cases(technique: Technique, settings: &Settings) -> impl Iterator<Item = (Case, Prediction)> {
    (0..).filter_map(move |seed| {
        let (case, expected) = technique.decode(&technique.random_input(seed, settings), settings);
        Some((case, expected.ok()?))
    })
}

/// Like [`case`], with the run options that the input's bytes choose.
pub fn paced_case(seed: u64) -> (Case, Prediction) {
    let (mut case, prediction) = case(seed);
    Dice::of(&input(seed)).choose_options(&mut case, Ok(&prediction), &Pace::default());
    (case, prediction)
}

/// The cases of [`paced_case`] that are within a checker's capabilities, with their seeds. They get a plain check.
pub fn cases_for(checker: &dyn Checker) -> impl Iterator<Item = (u64, Case, Prediction)> + use<> {
    let capabilities = checker.capabilities();
    let limits = [capabilities.refuses, capabilities.ignores].concat();
    (0..).filter_map(move |seed| {
        let (mut case, prediction) = paced_case(seed);
        APALACHE_MODE.clear(case.options_mut());
        limits.iter().all(|need| !case.needs(*need, Some(&prediction))).then_some((seed, case, prediction))
    })
}

/// The case of a file in a corpus, with its options.
pub fn stored(technique: Technique, file: &Path) -> Case {
    let input = fs::read(file).expect("a file");
    if Case::is_text(&input) {
        return Case::read(&input, None, &|_| None).expect("a case file");
    }
    let (mut case, expected) = technique.decode(&input, &Settings::default());
    Dice::of(&input).choose_options(&mut case, expected.as_ref(), &Pace::default());
    case
}

/// The middle value.
pub fn median(values: impl IntoIterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.into_iter().collect();
    values.sort_unstable();
    values[values.len() / 2]
}

/// For each node action of a graph case, whether its text reads a data variable, other than to keep it.
pub fn node_actions_read(case: &Case) -> Vec<bool> {
    let text = case.to_string();
    let nodes = text.split("\nEdge").next().unwrap_or_default().split("\nNode").skip(1);
    let reads = |action: &str| {
        let assignments = action.split("UNCHANGED").next().unwrap_or_default();
        assignments.match_indices("var").any(|(start, _)| assignments.as_bytes().get(start + 4) != Some(&b'\''))
    };
    nodes.map(reads).collect()
}

/// The number of distinct states of a graph case once `pc` and `step` are left out.
pub fn data_valuations(prediction: &Prediction) -> usize {
    prediction.states().map(|(state, _)| &state[..state.len() - 2]).collect::<HashSet<_>>().len()
}

/// Whether reading a case's file gives a case with the same file and the same prediction.
pub fn round_trips(case: &Case, prediction: &Prediction) -> bool {
    let text = case.to_string();
    let read = Case::read(text.as_bytes(), None, &|_| None);
    read.is_ok_and(|read| read.to_string() == text && read.predict().as_ref() == Ok(prediction))
}
