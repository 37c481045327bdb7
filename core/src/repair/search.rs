//! Searches the mutants of marked terms for a specification whose invariants and properties hold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_interpreter::{Budget, Model, NoPrediction, Prediction, Verdict};
use tlafuzz_tla::syntax::{Expr, Level, Spec};

use super::checks::{Counterexample, budget_for, failures, predicted, steps};
use super::{Changed, MarkedModule};
use crate::case::Case;
use crate::transform::mutate::{Mutation, Survey};

/// How many counterexamples of candidates are kept, besides the original's.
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
    /// The repaired specification, as the checkers get it.
    pub case: Case,
    /// The files that it changes.
    pub files: Vec<Changed>,
    /// The mutation operators that make it.
    pub operators: Vec<&'static str>,
    /// What it does to the behaviours.
    pub effect: Effect,
    /// How many of its steps the original has too, and how many are new.
    steps: (usize, usize),
}

/// The mutations that lead from the original to a mutant, each with the index of its mark.
type Lineage = Vec<(usize, Mutation)>;

/// A search that takes one candidate at a time.
pub struct RepairSearch<'m> {
    module: &'m MarkedModule,
    per_mark: usize,
    original: Result<Prediction, NoPrediction>,
    budget: Budget,
    /// A counterexample for each check that the original fails, with the check's name.
    first: Vec<(String, Counterexample)>,
    /// Counterexamples of candidates. The latest to refute a candidate comes first.
    later: VecDeque<Counterexample>,
    /// Mutants to mutate further, by their number of mutations and their distance from a repair.
    parents: BTreeMap<(usize, usize), VecDeque<Lineage>>,
    waiting: VecDeque<(Lineage, Spec)>,
    seen: FxHashSet<String>,
    found: Vec<Repair>,
    /// How many candidates it has taken.
    pub tried: usize,
    /// How many candidates an earlier counterexample refuted.
    pub pruned: usize,
    /// How many candidates were too large to check.
    pub undecided: usize,
    /// The self-check that failed on a candidate, after which no answer of the search can be trusted.
    pub contradiction: Option<NoPrediction>,
}

impl<'m> RepairSearch<'m> {
    /// Starts a search with up to `per_mark` mutations in each marked term. `None` if nothing is wrong.
    pub fn new(module: &'m MarkedModule, per_mark: usize) -> Result<Option<RepairSearch<'m>>, NoPrediction> {
        let spec = &module.case.spec;
        let original = match predicted(spec, Budget { states_after_verdict: 2_000, ..Budget::GENERAL }) {
            Ok(found) if found.verdict() == Verdict::Pass => return Ok(None),
            Err(cause) if cause.is_past_budget() || cause.is_contradiction() => return Err(cause),
            other => other,
        };
        let budget = budget_for(original.as_ref().ok());
        let shown = |(name, spec, found)| Some((name, Counterexample::of(&spec, &found)?));
        Ok(Some(RepairSearch {
            module,
            per_mark,
            original,
            budget,
            first: failures(spec, budget).into_iter().filter_map(shown).collect(),
            later: VecDeque::new(),
            parents: BTreeMap::from([((0, 0), VecDeque::from([Vec::new()]))]),
            waiting: VecDeque::new(),
            seen: FxHashSet::from_iter([key(module, spec)]),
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
            Ok(found) if self.first.is_empty() => found.to_string(),
            Ok(_) => self.first.iter().map(|(name, _)| name).join(", "),
            Err(cause) => cause.to_string(),
        }
    }

    /// Advances the search. `false` once no candidate is left, or none with as few mutations as a good repair has.
    pub fn advance(&mut self) -> bool {
        if let Some((lineage, spec)) = self.waiting.pop_front() {
            let failing = self.judge(&lineage, spec);
            self.parents.entry((lineage.len(), failing)).or_default().push_back(lineage);
            return true;
        }
        let good = self.found.iter().filter(|repair| repair.effect < Effect::Silences);
        let enough = good.map(|repair| repair.operators.len()).min();
        self.parents.retain(|(count, _), queue| !queue.is_empty() && enough.is_none_or(|enough| *count < enough));
        // A partial repair goes first, even before candidates with fewer mutations.
        let next = self.parents.iter_mut().min_by_key(|((count, failing), _)| (*count > 0, *failing, *count));
        next.and_then(|(_, queue)| queue.pop_front()).map(|parent| self.breed(&parent)).is_some()
    }

    fn breed(&mut self, parent: &Lineage) {
        let mut spec = self.module.case.spec.clone();
        parent.iter().for_each(|(_, mutation)| spec.at_mut(&mutation.path).clone_from(&mutation.new));
        let survey = Survey::new(&spec, self.original.as_ref().ok());
        let mark_of = |path: &[usize]| self.module.marks.iter().position(|mark| path.starts_with(mark));
        let has_room = |mark: usize| parent.iter().filter(|(other, _)| *other == mark).count() < self.per_mark;
        let paths = survey.paths().into_iter().filter(|path| mark_of(path).is_some_and(has_room)).collect_vec();
        for mutation in survey.mutations(&paths) {
            if let Some((mark, mutant)) = mark_of(&mutation.path).zip(survey.apply(&mutation))
                && self.seen.insert(key(self.module, &mutant))
            {
                self.waiting.push_back(([&parent[..], &[(mark, mutation)]].concat(), mutant));
            }
        }
    }

    /// Checks a candidate. Returns its distance from a repair, mainly how many original counterexamples it still has.
    fn judge(&mut self, lineage: &Lineage, spec: Spec) -> usize {
        let worst = self.first.len() + 1;
        self.tried += 1;
        let Ok(model) = Model::new(&spec, self.budget) else { return worst };
        let failing = self.first.iter().filter(|(_, trace)| trace.refutes(&model)).count();
        let refuting = (failing == 0).then(|| self.later.iter().position(|trace| trace.refutes(&model))).flatten();
        if failing > 0 || refuting.is_some() {
            if let Some(at) = refuting {
                self.later.make_contiguous()[..=at].rotate_right(1);
            }
            self.pruned += 1;
            return failing.max(1);
        }
        match predicted(&spec, self.budget) {
            Ok(found) if found.verdict() == Verdict::Pass => {
                self.found.extend(self.rated(lineage, &spec, &found));
                worst
            }
            Ok(found) => {
                Counterexample::of(&spec, &found).into_iter().for_each(|trace| self.later.push_front(trace));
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
        let original = &self.module.case.spec;
        let (after, before) = (steps(spec, prediction), steps(original, prediction));
        let is_dead = |root: usize| {
            let mut without = spec.clone();
            *without.at_mut(&[root]) = Expr::bool(false);
            spec.level(spec.at(&[root])) != Level::Temporal && steps(&without, prediction) == after
        };
        let is_action = |root: &usize| original.level(original.at(&[*root])) == Level::Action;
        let is_constant = |spec| Model::new(spec, self.budget).is_ok_and(|model| model.has_constant_formula());
        let kept = after.intersection(&before).count();
        let is_silent = (after.iter().all(|(from, _)| from.is_none()) && after.len() < before.len())
            || lineage.iter().map(|(_, mutation)| mutation.path[0]).filter(is_action).any(is_dead)
            || (is_constant(spec) && !is_constant(original));
        let effect = match is_silent {
            true => Effect::Silences,
            false if kept == after.len() && kept < before.len() => Effect::Disables,
            false => Effect::Changes,
        };
        Some(Repair {
            files: self.module.patched(spec)?,
            case: Case::plain(spec.clone()),
            operators: lineage.iter().map(|(_, mutation)| mutation.operator).collect(),
            effect,
            steps: (kept, after.len() - kept),
        })
    }

    /// How many repairs it has found.
    pub fn count(&self) -> usize {
        self.found.len()
    }

    /// The best repairs so far: by their effect, then by the fewest mutations, and by the most of the original's steps.
    pub fn best(&self, most: usize) -> Vec<Repair> {
        let rank = |repair: &&Repair| (repair.effect, repair.operators.len(), Reverse(repair.steps));
        self.found.iter().sorted_by_key(rank).take(most).cloned().collect()
    }
}

/// The text of the marked terms, which tells one candidate from another.
fn key(module: &MarkedModule, spec: &Spec) -> String {
    module.marks.iter().map(|mark| spec.at(mark)).join("\n\n")
}
