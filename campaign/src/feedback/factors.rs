//! The factors of a run of `modes`: its options, and the traits of its case that a mode may treat apart.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use tlafuzz_core::{Need, Options, Prediction, Value};

use crate::Input;

/// The hash of one option or trait.
pub(super) type Factor = u64;

const NEEDS: [Need; 6] =
    [Need::Constants, Need::Instances, Need::Recursion, Need::Unicode, Need::Escapes, Need::Labels];

fn factor(what: impl Hash) -> Factor {
    FxBuildHasher.hash_one(what)
}

/// One factor for each word of each option. All numbers count as one word.
pub(super) fn of_options(options: &Options) -> Vec<Factor> {
    let words = options.iter().flat_map(|(key, value)| value.split(',').map(move |word| (key, word)));
    words.map(|(key, word)| factor((key, word.trim_matches(|letter: char| letter.is_ascii_digit())))).collect()
}

/// The traits of a case: its configuration, how its search ends, and the kinds of value in its states.
pub(super) fn of_case(Input { case, expected }: &Input) -> Vec<Factor> {
    let config = &case.spec().config;
    let sections = [
        ("constraint", !config.constraints.is_empty()),
        ("action constraint", !config.action_constraints.is_empty()),
        ("property", !config.properties.is_empty()),
        ("view", config.view.is_some()),
        ("symmetry", config.symmetry.is_some()),
    ];
    let mut factors: BTreeSet<Factor> = sections.iter().filter(|(_, has)| *has).map(factor).collect();
    let needs = NEEDS.into_iter().filter(|need| case.needs(*need, None));
    factors.extend(
        needs.chain(expected.iter().flat_map(|found| found.needs.clone())).map(|need| factor(need.to_string())),
    );
    if let Ok(prediction) = expected {
        factors.insert(ending(prediction));
        let values = prediction.states().last().into_iter().flat_map(|(state, _)| state.iter());
        values.for_each(|value| add_kinds(value, &mut factors));
    }
    factors.into_iter().collect()
}

/// The verdict, with whether its trace has no step, one or more. A lasso has those numbers for its stem and its loop.
fn ending(prediction: &Prediction) -> Factor {
    let verdict = prediction.verdict();
    let lasso = prediction.lasso().map(|(states, back)| (back.min(1), (states.len() - back).min(2)));
    factor((verdict.to_string(), prediction.steps_to(verdict).map(|steps| steps.min(2)), lasso))
}

fn add_kinds(value: &Value, factors: &mut BTreeSet<Factor>) {
    let kind = match value {
        Value::Int(number) if *number < 0 => "negative number",
        Value::Str(text) if text.is_empty() => "empty string",
        Value::Str(_) => "string",
        Value::Model(_) => "model value",
        Value::Set(members) if members.is_empty() => "empty set",
        Value::Set(members) => {
            add_kinds(&members[0], factors);
            "set"
        }
        Value::Function(pairs) if pairs.is_empty() => "empty function",
        Value::Function(pairs) => {
            add_kinds(&pairs[0].1, factors);
            match (value.as_sequence(), pairs[0].0.as_field()) {
                (Some(_), _) => "sequence",
                (_, Some(_)) => "record",
                _ => "function",
            }
        }
        _ => return,
    };
    factors.insert(factor(kind));
}
