//! Cross-checks the decision procedure for properties with the naive evaluator of formulas on lassos.

use tlafuzz_core::{Case, Settings, Technique, Verdict};
use tlafuzz_interpreter::Showing;

/// The results of cross-checking random pairs of system and formula.
#[derive(Debug, Default)]
pub struct CrossCheck {
    /// The number of pairs whose property holds.
    pub holding: usize,
    /// The number of pairs whose property is violated.
    pub violated: usize,
    /// The number of pairs whose verdict changes without fairness.
    pub hanging_on_fairness: usize,
    /// The case files on which the two evaluators differ.
    pub contradictions: Vec<String>,
}

/// The naive evaluator must confirm each violation, and find none among the short lassos of a property that holds.
pub fn cross_check(pairs: usize) -> CrossCheck {
    let (mut counts, settings) = (CrossCheck::default(), Settings::default());
    let decoded =
        (0..).map(|seed| Technique::TEMPORAL.decode(&Technique::TEMPORAL.random_input(seed, &settings), &settings));
    for (case, expected) in decoded {
        let prediction = match expected {
            _ if counts.holding + counts.violated == pairs => break,
            Ok(prediction) => prediction,
            Err(cause) => {
                counts.contradictions.extend(cause.is_contradiction().then(|| case.to_string()));
                continue;
            }
        };
        let model = case.model().expect("it has a prediction");
        let is_confirmed = match prediction.lasso() {
            Some((states, back)) => model.shown_by_lasso(states, back) == Ok(Showing::Violation),
            None => model.has_short_violation(&prediction) == Ok(false),
        };
        counts.contradictions.extend((!is_confirmed).then(|| case.to_string()));
        counts.holding += usize::from(prediction.verdict() == Verdict::Pass);
        counts.violated += usize::from(prediction.verdict() != Verdict::Pass);
        // `Init` and `Next` leave out a hidden history.
        let is_decided = !case.is_reduced() && verdict_if_unfair(&case) != Some(prediction.verdict());
        counts.hanging_on_fairness += usize::from(is_decided);
    }
    counts
}

fn verdict_if_unfair(case: &Case) -> Option<Verdict> {
    let config = b"INIT Init NEXT Next PROPERTY Prop CHECK_DEADLOCK FALSE";
    let unfair = Case::read(case.files()[0].1.as_bytes(), Some(config), &|_| None).expect("its own text");
    unfair.predict().ok().map(|prediction| prediction.verdict())
}
