//! A second specification that means the same as a case's own, and how it is made.

mod definitions;
mod instance;
mod rename;
mod reorder;
mod rules;

use itertools::Itertools;

use crate::generate::Choices;
use crate::interpret::Budget;
use crate::syntax::{Expr, Spec, Unit};
use crate::{Case, NoPrediction, Prediction, Settings, Verdict};

/// Changes a specification and says how, or finds no place to.
type Rewrite = fn(&mut Spec, &mut Choices<'_>, &Settings) -> Option<String>;

/// With their weights.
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
/// That a rewrite of a model without a prediction is tried on.
const SAMPLED_STATES: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Twin {
    pub(crate) spec: Spec,
    /// In words.
    pub(crate) rewrites: Vec<String>,
    pub(crate) unsound_rule: Option<String>,
}

impl Twin {
    /// The header's key for the rewrites.
    pub(crate) const KEY: &str = "rewrites";
    /// The line of a case file after which the twin stands.
    pub(crate) const MARK: &str = "\\* The same, rewritten:\n";
    /// The two runs check each other, so the interpreter soon gives up.
    pub(crate) const BUDGET: Budget = Budget { states: 2_000, steps: 20_000_000, ..Budget::GENERAL };

    pub(crate) fn draw(original: &Spec, expected: Option<&Prediction>, bytes: &[u8], settings: &Settings) -> Twin {
        let choices = &mut Choices::new(bytes);
        let (count, mut twin) = (
            choices.within(1..=MAX_REWRITES),
            Twin { spec: original.clone(), rewrites: Vec::new(), unsound_rule: None },
        );
        for _ in 0..MAX_TRIES {
            let (mut spec, rewrite) = (twin.spec.clone(), choices.weighted(&REWRITES).unwrap_or(rename::rewrite));
            let Some(words) = rewrite(&mut spec, choices, settings).filter(|_| spec != twin.spec) else { continue };
            spec.complete(true);
            let Some(found) = usable(&spec, expected) else { continue };
            if found.as_ref().is_err_and(NoPrediction::is_contradiction) {
                // This twin stays, so that `check` fails on it.
                twin.rewrites.push(words);
                return Twin { spec, ..twin };
            }
            let difference = expected.zip(found.ok()).and_then(|(own, found)| difference(original, own, &found));
            if let Some((rules, difference)) =
                settings.rules.as_ref().zip(difference).filter(|_| words.starts_with(rules::WORD))
            {
                twin.unsound_rule = Some(rules.blame(&format!("with {words}, {difference}")));
            }
            twin.spec = spec;
            twin.rewrites.push(words);
            if twin.rewrites.len() == count || twin.unsound_rule.is_some() {
                break;
            }
        }
        if twin.spec == *original {
            twin.rewrites.extend(rename::rewrite(&mut twin.spec, &mut Choices::new(&[]), settings));
        }
        twin
    }

    /// Says how the interpreter tells the two apart, if it does.
    pub(crate) fn check(&self, original: &Spec, prediction: &Prediction) -> Result<(), String> {
        let difference = match Prediction::of(&self.spec, Twin::BUDGET) {
            Ok(found) => difference(original, prediction, &found),
            Err(cause) => cause.is_contradiction().then(|| cause.to_string()),
        };
        difference.map_or(Ok(()), |own| Err(format!("after {}, {own}", self.rewrites.join(", "))))
    }
}

/// A rule holds only where both sides have a value, and an assignment must stay one, so each rewrite is tried out.
fn usable(spec: &Spec, original: Option<&Prediction>) -> Option<Result<Prediction, NoPrediction>> {
    let states = if original.is_some() { Twin::BUDGET.states } else { SAMPLED_STATES };
    let found = Prediction::of(spec, Budget { states, ..Twin::BUDGET });
    let is_usable = match (&found, original) {
        (Err(cause), _) if cause.is_contradiction() => true,
        (Ok(found), Some(original)) => found.needs.is_subset(&original.needs),
        (Err(cause), None) => cause.is_past_budget(),
        (found, _) => found.is_ok(),
    };
    is_usable.then_some(found)
}

fn difference(original: &Spec, left: &Prediction, right: &Prediction) -> Option<String> {
    // Which state stands for a class depends on the order of the search.
    let is_reduced = original.config.view.is_some() || original.config.symmetry.is_some();
    let summary = |own: &Prediction| (own.verdict(), own.steps_to(Verdict::Counterexample));
    let are_whole = left.is_complete && right.is_complete;
    let has_same_states =
        left.visits.len() == right.visits.len() && left.visits.keys().all(|own| right.visits.contains_key(own));
    (!is_reduced && (summary(left) != summary(right) || (are_whole && !has_same_states)))
        .then(|| format!("the interpreter gives a {right} in the place of a {left}"))
}

/// One of the sites that pass a test.
fn site(spec: &Spec, choices: &mut Choices<'_>, test: impl Fn(&[usize], &Expr) -> bool) -> Option<Vec<usize>> {
    let mut fitting = spec.sites().into_iter().filter(|path| test(path, spec.at(path))).collect_vec();
    (!fitting.is_empty()).then(|| fitting.swap_remove(choices.below(fitting.len())))
}

impl Case {
    /// The rewrite of it that must get the same answer, if it has one, as a case of its own.
    #[doc(hidden)]
    pub fn twin(&self) -> Option<Case> {
        self.twin.as_ref().map(|twin| self.derive(twin.spec.clone()))
    }

    /// The case without its twin.
    #[doc(hidden)]
    pub fn alone(&self) -> Case {
        Case { twin: None, ..self.clone() }
    }

    /// The same pair, with the renaming or one rewritten definition undone.
    #[doc(hidden)]
    pub fn closer_pairs(&self) -> Vec<Case> {
        let Some(twin) = &self.twin else { return Vec::new() };
        let units = self.spec.root().units.iter().filter(|unit| matches!(unit, Unit::Def(_)));
        let restored = units.filter_map(|unit| {
            let mut spec = twin.spec.clone();
            spec.modules[0].units.iter_mut().find(|own| own.name() == unit.name())?.clone_from(unit);
            Some(spec)
        });
        let specs = [rename::undone(&twin.spec)].into_iter().chain(restored);
        let paired = |spec| Case { twin: Some(Twin { spec, ..(**twin).clone() }.into()), ..self.clone() };
        let pairs = specs.filter(|spec| *spec != twin.spec && *spec != self.spec).map(paired);
        pairs.filter_map(|pair| Case::read(pair.to_string().as_bytes(), None, &|_| None).ok()).collect()
    }
}
