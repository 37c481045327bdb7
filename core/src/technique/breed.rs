//! Random mutants of a case, for a fuzzer.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_interpreter::{Budget, NoPrediction, Prediction};
use tlafuzz_tla::syntax::{Expr, Kind, Path, Spec};
use tlafuzz_tla::types::are_explicit;

use super::Technique;
use crate::case::{Case, Claim};
use crate::settings::Settings;
use crate::transform::define::make_defined;
use crate::transform::mutate::Survey;

/// How many mutants are tried for one that is usable. Each costs a search of the states.
const MAX_MUTANTS: usize = 3;
/// How many terms are tried as the site of a mutation.
const MAX_SITES: usize = 24;

impl Case {
    /// A mutant with one term changed or taken from `donor`, its prediction, and the name of the mutation operator.
    ///
    /// The mutant keeps the claim, and gets a new equivalent variant if the case has one. It is not valid by
    /// construction, so a front end may refuse it.
    pub fn random_mutant(
        &self,
        expected: Option<&Prediction>,
        donor: Option<&Case>,
        seed: u64,
        settings: &Settings,
    ) -> Option<(Case, Prediction, &'static str)> {
        // A batch is generated faster than it is read. A rule violation is certain only in an otherwise valid module.
        if self.expressions() > 0 || self.rule_violation().is_some() {
            return None;
        }
        let (survey, mut rng) = (Survey::new(&self.spec, expected), Rng::with_seed(seed));
        let (mut paths, donor) = (self.open_to_mutation(&survey), donor.map(|case| Survey::new(&case.spec, None)));
        rng.shuffle(&mut paths);
        let allows_actions = self.claim.is_none();
        let draw = |path: &Path| survey.random_mutation(path, allows_actions, donor.as_ref(), &mut rng);
        let mutations = paths.iter().take(MAX_SITES).filter_map(draw);
        let ((mut case, prediction), operator) = mutations
            .filter_map(|mutation| Some((survey.apply(&mutation)?, mutation.operator)))
            .take(MAX_MUTANTS)
            .find_map(|(spec, operator)| Some((self.mutant_with(spec, expected, settings)?, operator)))?;
        if self.variant.is_some() {
            Technique::MT.adopt(&mut case, seed, settings);
        }
        Some((case, prediction, operator))
    }

    /// The terms that may be mutated. Definitions that mention a control variable are left out, to keep the claim true.
    fn open_to_mutation(&self, survey: &Survey<'_>) -> Vec<Path> {
        let (variables, count) = (self.variables(), self.claim.as_ref().map_or(0, |claim| claim.control_variables()));
        let control = &variables[variables.len().saturating_sub(count)..];
        let is_control = |expr: &Expr| matches!(&expr.kind, Kind::Call(name, _) if control.contains(&name.as_str()));
        let roots = self.spec.roots().into_iter().map(|root| root.any(&is_control)).collect_vec();
        survey.paths().into_iter().filter(|path| !roots[path[0]]).collect()
    }

    /// Makes a case of a mutated specification, unless it is unchanged, has no states, or no longer meets the claim.
    ///
    /// A module that a person wrote is not made defined, since that would replace every large term in it.
    fn mutant_with(
        &self,
        mut spec: Spec,
        expected: Option<&Prediction>,
        settings: &Settings,
    ) -> Option<(Case, Prediction)> {
        let outcome = match self.technique {
            Some(_) => make_defined(&mut spec, Budget::generated(settings.max_states))
                .map_err(|fault| NoPrediction::new(&spec, &fault)),
            None => Prediction::of(&spec, Budget::near(expected)),
        };
        spec.complete(true);
        let prediction = match outcome {
            Err(cause) if cause.is_contradiction() => {
                let claim = Some(Arc::new(Contradicted(cause)) as Arc<dyn Claim>);
                return Some((Case { claim, is_generated: false, ..self.derive(spec) }, Prediction::default()));
            }
            outcome => outcome.ok()?,
        };
        let is_typed = self.is_typed && are_explicit(&spec);
        let case = Case { claim: self.claim.clone(), is_generated: false, is_typed, ..self.derive(spec) };
        let is_fit = case.spec != self.spec && prediction.distinct_states().is_some_and(|count| count > 0);
        (is_fit && case.check_claim(&prediction).is_ok()).then_some((case, prediction))
    }
}

/// The claim of a mutant on which a self-check has failed. No prediction meets it, so the mutant stops the run.
#[derive(Debug)]
struct Contradicted(NoPrediction);

impl Claim for Contradicted {
    fn fields(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    fn check(&self, _: &Prediction) -> Result<(), String> {
        Err(self.0.to_string())
    }
}
