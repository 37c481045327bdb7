//! Searches the mutants of marked terms for a specification that keeps its promises.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_interpreter::{Budget, Model, NoPrediction, Prediction, Verdict};
use tlafuzz_tla::syntax::{Expr, Level, Spec};

use super::checks::{Counterexample, budget_for, failures, predicted, steps, steps_from};
use super::{Changed, MarkedModule};
use crate::case::Case;
use crate::transform::mutate::{Mutation, Survey};

/// That are kept beside the original's, the latest to refute a candidate first.
const MAX_COUNTEREXAMPLES: usize = 24;

/// What a repair does to the behaviours, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It adds steps, or changes none.
    Changes,
    /// It only takes steps away.
    Disables,
    /// It takes away all the steps of an action, or leaves a formula without a variable.
    Silences,
}

/// A specification whose invariants and properties hold.
#[derive(Clone)]
pub struct Repair {
    /// As the checkers get it.
    pub case: Case,
    /// The files that it changes.
    pub files: Vec<Changed>,
    /// The mutation operators that make it.
    pub operators: Vec<&'static str>,
    /// What it does to the behaviours.
    pub effect: Effect,
    /// Of its steps, those that the original has too, and the others.
    steps: (usize, usize),
}

/// A mutant, as the way to it from the original, each mutation with its mark.
type Lineage = Vec<(usize, Mutation)>;

/// A search that takes one candidate at a time.
pub struct RepairSearch<'d> {
    draft: &'d MarkedModule,
    per_mark: usize,
    original: Result<Prediction, NoPrediction>,
    budget: Budget,
    /// One for each check that the original fails.
    first: Vec<(String, Counterexample)>,
    later: VecDeque<Counterexample>,
    /// To be mutated further: by their number of mutations, then of the original's counterexamples that they still have.
    parents: BTreeMap<(usize, usize), VecDeque<Lineage>>,
    waiting: VecDeque<(Lineage, Spec)>,
    seen: FxHashSet<String>,
    found: Vec<Repair>,
    /// How many candidates it has taken.
    pub tried: usize,
    /// Of those, how many an earlier counterexample refuted.
    pub pruned: usize,
    /// Of those, how many were too large to check.
    pub undecided: usize,
    /// The self-check that failed on a candidate, after which no answer of the search can be trusted.
    pub contradiction: Option<NoPrediction>,
}

impl<'d> RepairSearch<'d> {
    /// With up to `per_mark` mutations in each marked term. `None` if nothing is wrong.
    pub fn new(draft: &'d MarkedModule, per_mark: usize) -> Result<Option<RepairSearch<'d>>, NoPrediction> {
        let spec = &draft.case.spec;
        let original = match predicted(spec, Budget { states_after_verdict: 2_000, ..Budget::GENERAL }) {
            Ok(own) if own.verdict() == Verdict::Pass => return Ok(None),
            Err(cause) if cause.is_past_budget() || cause.is_contradiction() => return Err(cause),
            other => other,
        };
        let budget = budget_for(original.as_ref().ok());
        let shown = |(name, spec, own): (String, Spec, Prediction)| Some((name, Counterexample::of(&spec, &own)?));
        Ok(Some(RepairSearch {
            draft,
            per_mark,
            original,
            budget,
            first: failures(spec, budget).into_iter().filter_map(shown).collect(),
            later: VecDeque::new(),
            parents: BTreeMap::from([((0, 0), VecDeque::from([Vec::new()]))]),
            waiting: VecDeque::new(),
            seen: FxHashSet::from_iter([key(draft, spec)]),
            found: Vec::new(),
            tried: 0,
            pruned: 0,
            undecided: 0,
            contradiction: None,
        }))
    }

    /// What is wrong with the original, in words.
    pub fn fault(&self) -> String {
        match &self.original {
            Ok(own) if self.first.is_empty() => own.to_string(),
            Ok(_) => self.first.iter().map(|own| &own.0).join(", "),
            Err(cause) => cause.to_string(),
        }
    }

    /// Takes the next candidate. `false` if there is none, or all with as few mutations as a good repair have been taken.
    pub fn advance(&mut self) -> bool {
        if let Some((lineage, spec)) = self.waiting.pop_front() {
            let failing = self.judge(&lineage, spec);
            self.parents.entry((lineage.len(), failing)).or_default().push_back(lineage);
            return true;
        }
        let enough = self.found.iter().filter(|own| own.effect < Effect::Silences).map(|own| own.operators.len()).min();
        self.parents.retain(|(count, _), own| !own.is_empty() && enough.is_none_or(|enough| *count < enough));
        // A partial repair goes first, even before candidates with fewer mutations.
        let next = self.parents.iter_mut().min_by_key(|((count, failing), _)| (*count > 0, *failing, *count));
        next.and_then(|(_, own)| own.pop_front()).map(|parent| self.breed(&parent)).is_some()
    }

    fn breed(&mut self, parent: &Lineage) {
        let mut spec = self.draft.case.spec.clone();
        parent.iter().for_each(|(_, own)| spec.at_mut(&own.path).clone_from(&own.new));
        let survey = Survey::new(&spec, self.original.as_ref().ok());
        let mark_of = |path: &[usize]| self.draft.marks.iter().position(|mark| path.starts_with(mark));
        let has_room = |mark: usize| parent.iter().filter(|own| own.0 == mark).count() < self.per_mark;
        let paths = survey.paths().into_iter().filter(|path| mark_of(path).is_some_and(has_room)).collect_vec();
        for mutation in survey.mutations(&paths) {
            if let Some((mark, mutant)) = mark_of(&mutation.path).zip(survey.apply(&mutation))
                && self.seen.insert(key(self.draft, &mutant))
            {
                self.waiting.push_back(([&parent[..], &[(mark, mutation)]].concat(), mutant));
            }
        }
    }

    /// Returns how far it is from a repair.
    fn judge(&mut self, lineage: &Lineage, spec: Spec) -> usize {
        let worst = self.first.len() + 1;
        self.tried += 1;
        let Ok(model) = Model::new(&spec, self.budget) else { return worst };
        let failing = self.first.iter().filter(|own| own.1.refutes(&model)).count();
        let refuting = (failing == 0).then(|| self.later.iter().position(|own| own.refutes(&model))).flatten();
        if failing > 0 || refuting.is_some() {
            refuting.and_then(|at| self.later.remove(at)).into_iter().for_each(|own| self.later.push_front(own));
            self.pruned += 1;
            return failing.max(1);
        }
        match predicted(&spec, self.budget) {
            Ok(own) if own.verdict() == Verdict::Pass => {
                let repair = self.rated(lineage, &spec, &own);
                self.found.extend(repair);
                worst
            }
            Ok(own) => {
                Counterexample::of(&spec, &own).into_iter().for_each(|own| self.later.push_front(own));
                self.later.truncate(MAX_COUNTEREXAMPLES);
                1
            }
            Err(cause) if cause.is_contradiction() => {
                self.contradiction = Some(cause);
                worst
            }
            Err(cause) => {
                self.undecided += usize::from(cause.is_past_budget());
                worst
            }
        }
    }

    fn rated(&self, lineage: &Lineage, spec: &Spec, prediction: &Prediction) -> Option<Repair> {
        let sources = || [None].into_iter().chain(prediction.states().map(|(state, _)| Some(state)));
        let (own, before) = (steps(spec, prediction), steps_from(&self.draft.case.spec, sources()));
        let is_dead = |root: usize| {
            let mut without = spec.clone();
            *without.at_mut(&[root]) = Expr::bool(false);
            spec.level(spec.at(&[root])) != Level::Temporal && steps_from(&without, sources()) == own
        };
        let is_action = |root: &usize| self.draft.case.spec.level(self.draft.case.spec.at(&[*root])) == Level::Action;
        let is_constant = |spec| Model::new(spec, self.budget).is_ok_and(|model| model.has_constant_formula());
        let kept = own.intersection(&before).count();
        let is_silent = (own.iter().all(|(from, _)| from.is_none()) && own.len() < before.len())
            || lineage.iter().map(|own| own.1.path[0]).filter(is_action).any(is_dead)
            || (is_constant(spec) && !is_constant(&self.draft.case.spec));
        let effect = match is_silent {
            true => Effect::Silences,
            false if kept == own.len() && kept < before.len() => Effect::Disables,
            false => Effect::Changes,
        };
        Some(Repair {
            files: self.draft.patched(spec)?,
            case: Case::plain(spec.clone()),
            operators: lineage.iter().map(|own| own.1.operator).collect(),
            effect,
            steps: (kept, own.len() - kept),
        })
    }

    /// How many repairs it has found.
    pub fn count(&self) -> usize {
        self.found.len()
    }

    /// The best so far: by their effect, then by the fewest mutations, and by the most of the original's steps.
    pub fn best(&self, most: usize) -> Vec<Repair> {
        let rank = |repair: &&Repair| (repair.effect, repair.operators.len(), Reverse(repair.steps));
        self.found.iter().sorted_by_key(rank).take(most).cloned().collect()
    }
}

fn key(draft: &MarkedModule, spec: &Spec) -> String {
    draft.marks.iter().map(|mark| spec.at(mark)).join("\n\n")
}
