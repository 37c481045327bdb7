//! Makes an equivalent variant of a specification by a few random rewrites.

mod definitions;
mod instance;
mod rename;
mod reorder;
mod rules;

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, NoPrediction, Prediction};
use tlafuzz_tla::syntax::{Expr, Spec, Unit};

use crate::case::{Case, EquivalentVariant, difference};
use crate::generate::Choices;
use crate::settings::Settings;

/// Changes a specification and says how, or finds no place to.
type Rewrite = fn(&mut Spec, &mut Choices<'_>, &Settings) -> Option<String>;

/// The rewrites, each with its weight.
const REWRITES: [(Rewrite, usize); 6] = [
    (rename::rewrite, 2),
    (rules::rewrite, 12),
    (reorder::rewrite, 3),
    (definitions::inline, 3),
    (definitions::extract, 3),
    (instance::rewrite, 2),
];
const MAX_REWRITES: usize = 5;
const MAX_TRIES: usize = 10;
/// How many states a rewrite is tried on when the original has no prediction.
const SAMPLED_STATES: usize = 200;

impl EquivalentVariant {
    pub(crate) fn draw(
        original: &Spec,
        expected: Option<&Prediction>,
        bytes: &[u8],
        settings: &Settings,
    ) -> EquivalentVariant {
        let choices = &mut Choices::new(bytes);
        let count = choices.within(1..=MAX_REWRITES);
        let mut variant = EquivalentVariant { spec: original.clone(), rewrites: Vec::new(), unsound_rule: None };
        for _ in 0..MAX_TRIES {
            let (mut spec, rewrite) = (variant.spec.clone(), choices.weighted(&REWRITES).unwrap_or(rename::rewrite));
            let Some(words) = rewrite(&mut spec, choices, settings).filter(|_| spec != variant.spec) else { continue };
            spec.complete(true);
            let Some(found) = usable(&spec, expected) else { continue };
            if found.as_ref().is_err_and(NoPrediction::is_contradiction) {
                // This variant stays, so that `check` fails on it.
                variant.rewrites.push(words);
                return EquivalentVariant { spec, ..variant };
            }
            let difference =
                expected.zip(found.ok()).and_then(|(expected, found)| difference(original, expected, &found));
            if let Some((rules, difference)) =
                settings.rules.as_ref().zip(difference).filter(|_| words.starts_with(rules::WORD))
            {
                variant.unsound_rule = Some(rules.blame(&format!("with {words}, {difference}")));
            }
            variant.spec = spec;
            variant.rewrites.push(words);
            if variant.rewrites.len() == count || variant.unsound_rule.is_some() {
                break;
            }
        }
        if variant.spec == *original {
            variant.rewrites.extend(rename::rewrite(&mut variant.spec, &mut Choices::new(&[]), settings));
        }
        variant
    }
}

/// Runs the interpreter on a rewritten specification. `None` if the rewrite must be dropped: a rule holds only where
/// both sides have a value, an assignment must stay one, and a variant may need no further capability.
fn usable(spec: &Spec, original: Option<&Prediction>) -> Option<Result<Prediction, NoPrediction>> {
    let states = if original.is_some() { EquivalentVariant::BUDGET.states } else { SAMPLED_STATES };
    let found = Prediction::of(spec, Budget { states, ..EquivalentVariant::BUDGET });
    let is_usable = match (&found, original) {
        (Err(cause), _) if cause.is_contradiction() => true,
        (Ok(found), Some(original)) => found.needs.is_subset(&original.needs),
        (Err(cause), None) => cause.is_past_budget(),
        (found, _) => found.is_ok(),
    };
    is_usable.then_some(found)
}

/// Picks one of the sites that pass a test.
fn site(spec: &Spec, choices: &mut Choices<'_>, test: impl Fn(&[usize], &Expr) -> bool) -> Option<Vec<usize>> {
    let mut fitting = spec.sites().into_iter().filter(|path| test(path, spec.at(path))).collect_vec();
    (!fitting.is_empty()).then(|| fitting.swap_remove(choices.below(fitting.len())))
}

impl Case {
    /// Copies of this case with a closer equivalent variant: the renaming or one rewritten definition is undone.
    pub fn closer_pairs(&self) -> Vec<Case> {
        let Some(variant) = &self.variant else { return Vec::new() };
        let units = self.spec.root().units.iter().filter(|unit| matches!(unit, Unit::Def(_)));
        let restored = units.filter_map(|unit| {
            let mut spec = variant.spec.clone();
            spec.modules[0].units.iter_mut().find(|other| other.name() == unit.name())?.clone_from(unit);
            Some(spec)
        });
        let specs = [rename::undone(&variant.spec)].into_iter().chain(restored);
        let paired =
            |spec| Case { variant: Some(EquivalentVariant { spec, ..(**variant).clone() }.into()), ..self.clone() };
        let pairs = specs.filter(|spec| *spec != variant.spec && *spec != self.spec).map(paired);
        pairs.filter_map(|pair| Case::read(pair.to_string().as_bytes(), None, &|_| None).ok()).collect()
    }
}
