//! The distinct mutants of a specification's behaviour, and whether its properties catch each.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_interpreter::{Budget, Model, Prediction, Verdict};
use tlafuzz_tla::print::one_line;
use tlafuzz_tla::syntax::{Behaviour, Expr, Path, Spec};

use super::checks::{Step, budget_for, failures, predicted, steps};
use super::{Changed, MarkedModule};
use crate::transform::mutate::{Mutation, Survey};

/// What becomes of a mutant.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// These invariants and properties fail, or the check for deadlock does.
    Caught(Vec<String>),
    /// It behaves differently, and nothing fails.
    Survives,
    /// A term has no value in some reachable state, for this reason.
    Breaks(String),
    /// It is too large to check, or a self-check fails, for this reason.
    Undecided(String),
}

/// A specification with one term changed.
pub struct Mutant {
    /// The mutation operator.
    pub operator: &'static str,
    /// Such as "line 7 of module M".
    pub place: String,
    /// The term that was there.
    pub old: String,
    /// The term that is there.
    pub new: String,
    /// The file that it changes.
    pub files: Vec<Changed>,
    /// What becomes of it.
    pub fate: Fate,
}

/// The terms to mutate: the marked ones, or else all that the behaviour uses. What only a property uses stays.
fn sites(module: &MarkedModule, survey: &Survey<'_>) -> Vec<Path> {
    let spec = &module.case.spec;
    let named = match &spec.config.behaviour {
        Behaviour::None => Vec::new(),
        Behaviour::InitNext(init, next) => vec![init, next],
        Behaviour::Specification(name) => vec![name],
    };
    let is_used = |root: &Expr| {
        named.iter().any(|name| spec.reaches(&Expr::name((*name).clone()), &|term| term.id() == root.id()))
    };
    let roots = spec.roots().into_iter().map(is_used).collect_vec();
    let is_marked = |path: &Path| module.marks.iter().any(|mark| path.starts_with(mark));
    survey
        .paths()
        .into_iter()
        .filter(|path| if module.has_marks() { is_marked(path) } else { roots[path[0]] })
        .collect()
}

/// The module's mutants, in the order of the text. `original` is the module's prediction, which should be a pass.
pub fn mutants<'m>(module: &'m MarkedModule, original: &'m Prediction) -> impl Iterator<Item = Mutant> + 'm {
    let (spec, budget) = (&module.case.spec, budget_for(Some(original)));
    let survey = Survey::new(spec, Some(original));
    let mutations =
        survey.mutations(&sites(module, &survey)).into_iter().sorted_by_key(|mutation| mutation.path.clone());
    let mut seen = vec![steps(spec, original)];
    mutations.filter_map(move |mutation| {
        let mutant = survey.apply(&mutation)?;
        let (fate, old) = (fate(&mutant, &mutation, budget, &mut seen)?, spec.at(&mutation.path));
        Some(Mutant {
            operator: mutation.operator,
            place: spec.place(old.origin)?,
            old: one_line(old),
            new: one_line(&mutation.new),
            files: module.patched(&mutant)?,
            fate,
        })
    })
}

/// Checks a mutant. `None` if it is of no interest: its initial states cannot be computed, it leaves a variable
/// unassigned, or it has the steps of the original (`seen[0]`) or of an earlier mutant.
fn fate(mutant: &Spec, mutation: &Mutation, budget: Budget, seen: &mut Vec<FxHashSet<Step>>) -> Option<Fate> {
    Model::new(mutant, budget).ok()?.reached(None).ok()?;
    let prediction = match predicted(mutant, Budget { states_after_verdict: budget.states, ..budget }) {
        Ok(prediction) => prediction,
        Err(cause) if cause.is_unassigned => return None,
        Err(cause) if cause.is_past_budget() || cause.is_contradiction() => {
            return Some(Fate::Undecided(cause.to_string()));
        }
        Err(cause) => return Some(Fate::Breaks(cause.to_string())),
    };
    // Fairness changes the behaviours and not the steps.
    if prediction.distinct_states().is_some() && !mutant.is_temporal(&mutation.new) {
        let taken = steps(mutant, &prediction);
        let is_original = taken == seen[0] && prediction.verdict() == Verdict::Pass;
        (!is_original && !seen[1..].contains(&taken)).then_some(())?;
        seen.push(taken);
    }
    Some(match prediction.verdict() {
        Verdict::Pass => Fate::Survives,
        Verdict::FalseAssumption => Fate::Caught(vec!["an assumption".into()]),
        _ => Fate::Caught(failures(mutant, budget).into_iter().map(|(name, ..)| name).collect()),
    })
}
