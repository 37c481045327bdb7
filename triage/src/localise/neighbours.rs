//! Cases that are nearly the same as a wrong one. Some keep the defect and some lose it, and both kinds tell where it is.

use itertools::Itertools;
use tlafuzz_core::transform::{Probe, Reduced, Reductions, WorkaroundCandidate};
use tlafuzz_core::{BROKEN_RULE, Case};

use crate::search::Hit;

/// The most neighbours of each kind.
const MAX_OF_KIND: usize = 100;

/// The definitions and configuration of models that end in each way. They take the code that only reports an ending,
/// which would otherwise seem to be the cause of a wrong one.
const ENDINGS: [(&str, &str); 7] = [
    ("Next == x' = 1 - x", "INIT Init NEXT Next"),
    ("Next == x' = 1 - x  Inv == x /= 0", "INIT Init NEXT Next INVARIANT Inv"),
    ("Next == x' = 1 - x  Inv == x /= 1", "INIT Init NEXT Next INVARIANT Inv"),
    ("Next == x = 0 /\\ x' = 1", "INIT Init NEXT Next"),
    ("Next == x' = 1 - x  Prop == <>(x = 2)", "INIT Init NEXT Next PROPERTY Prop"),
    ("Next == x' = <<1>>[x]", "INIT Init NEXT Next"),
    ("Next == x' = x  Start == x = <<1>>[0]", "INIT Start NEXT Next"),
];

/// The neighbours with their predictions. The kinds take turns, so that a slow checker gets some of each.
pub(super) fn of(hit: &Hit) -> impl Iterator<Item = Reduced> {
    let (case, prediction) = (&hit.case, hit.expected().ok());
    let reductions = Reductions::new(case, prediction, &[]);
    let smaller = (0..reductions.count()).filter_map(move |index| reductions.get(index));
    let changed = prediction.into_iter().flat_map(|prediction| WorkaroundCandidate::all(case, prediction));
    let changed = changed.map(|candidate| (candidate.case, Ok(candidate.prediction)));
    let others = endings().interleave(terms(hit)).interleave(other_breaks(case));
    let predicted = others.map(|case| {
        let expected = case.predict();
        (case, expected)
    });
    smaller.take(MAX_OF_KIND).interleave(predicted.take(MAX_OF_KIND)).interleave(changed.take(MAX_OF_KIND))
}

fn endings() -> impl Iterator<Item = Case> {
    ENDINGS.into_iter().filter_map(|(definitions, config)| {
        let text = format!("---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\n{definitions}\n====");
        Case::read(text.as_bytes(), Some(config.as_bytes()), &|_| None).ok()
    })
}

/// Each term that is evaluated at the start or in the first state, in a case of its own.
fn terms(hit: &Hit) -> impl Iterator<Item = Case> {
    let first = hit.expected().ok().and_then(|prediction| prediction.states().next()).map(|(state, _)| state);
    let states = [None].into_iter().chain(first.map(Some)).filter(|_| hit.case.rule_violation().is_none());
    states.flat_map(|state| Probe::all_at(&hit.case, state)).map(|probe| Probe::batch(&[probe], &hit.case))
}

/// Of a case that breaks a rule of the language, the valid module, and the same rule broken in other places and ways.
fn other_breaks(case: &Case) -> impl Iterator<Item = Case> {
    let mut valid = case.clone();
    BROKEN_RULE.clear(valid.options_mut());
    case.rule_violation().map(|_| valid).into_iter().chain(case.other_violations())
}
