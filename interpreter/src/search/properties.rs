//! Checks temporal properties, on all behaviours of a model or on one that a checker has reported.

use itertools::Itertools;
use tlafuzz_tla::syntax::Spec;

use super::formulas::Formulas;
use super::model::{Model, valuation};
use super::prediction::{Prediction, Violation};
use crate::capability::Need;
use crate::fault::{Cause, NoPrediction, Outcome};
use crate::liveness::{
    Fairness, Formula, Graph, Lasso, Letter, Step, TooLarge, find_behaviour, holds_on, short_lassos,
};
use crate::value::State;

const MAX_STEPS: usize = 3_000_000;

// Limits on the self-check that tries lassos one by one when the search says that a property holds.
const CHECKED_GRAPH_STEPS: usize = 2_000;
const CHECKED_LENGTH: usize = 5;
const CHECKED_LASSOS: usize = 48;

/// What a behaviour, or a prefix of one, shows about the properties.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Showing {
    /// The behaviour violates a property.
    Violation,
    /// The specification's fairness or other temporal conjuncts rule the behaviour out.
    Unfair,
    /// The behaviour satisfies every property, or can continue so that it does.
    Nothing,
}

fn find(graph: &Graph, goal: &Formula, fairness: &[Fairness]) -> Outcome<Option<Lasso>> {
    #[cfg(feature = "planted-faults")]
    match crate::planted::current() {
        Some(crate::planted::Fault::LivenessFindsNothing) => return Ok(None),
        Some(crate::planted::Fault::LivenessIgnoresFairness) => {
            return Ok(find_behaviour(graph, goal, &[]).ok().flatten());
        }
        _ => {}
    }
    find_behaviour(graph, goal, fairness).map_err(|TooLarge| Cause::TooManySteps.overall())
}

/// Finds a fair lasso that satisfies `goal`, and checks the answer against the naive semantics.
fn find_checked(graph: &Graph, goal: &Formula, fairness: &[Fairness]) -> Outcome<Option<Lasso>> {
    let conditions = [goal.clone()].into_iter().chain(fairness.iter().map(|fairness| fairness.formula())).collect_vec();
    let is_wanted = |lasso: &Lasso| {
        let letters = graph.letters(lasso);
        conditions.iter().all(|condition| holds_on(condition, &letters, lasso.back))
    };
    let has_short_lasso = || {
        graph.steps.len() <= CHECKED_GRAPH_STEPS
            && short_lassos(graph, CHECKED_LENGTH, CHECKED_LASSOS).take(CHECKED_LASSOS).any(|lasso| is_wanted(&lasso))
    };
    let contradiction = match find(graph, goal, fairness)? {
        Some(lasso) if !graph.has_behaviour(&lasso) || !is_wanted(&lasso) => {
            "the liveness search gives a lasso that is no fair behaviour, or that violates no property"
        }
        None if has_short_lasso() => "the liveness search says that a property holds, but a fair lasso violates it",
        found => return Ok(found),
    };
    Err(Cause::Contradiction(contradiction.into()).overall())
}

impl Formulas<'_> {
    fn violating(&self, claimed: &Formula) -> Formula {
        Formula::And(self.assumed.iter().cloned().chain([claimed.clone().negated()]).collect())
    }

    fn showing(&self, letters: &[&Letter], back: usize) -> Showing {
        let holds = |formula: &Formula| holds_on(formula, letters, back);
        match self.fairness.iter().all(|fairness| holds(&fairness.formula())) && self.assumed.iter().all(holds) {
            false => Showing::Unfair,
            true if self.claimed.iter().all(holds) => Showing::Nothing,
            true => Showing::Violation,
        }
    }
}

/// Whether a conjunct of a property is of the form `P`, `[]P` or `[][A]_v`.
fn is_safety(conjunct: &Formula) -> bool {
    match conjunct {
        Formula::Always(step) => !step.is_temporal(),
        start => !start.is_temporal(),
    }
}

impl<'a> Model<'a> {
    /// Fails if a property or the fairness is outside the language.
    pub fn read_properties(&self) -> Outcome<()> {
        Formulas::of(self).map(drop)
    }

    /// Fails if unused fairness has an undefined term. Without a property it has no effect, but a checker may read it.
    pub(super) fn try_unused_fairness(&self) -> Outcome<()> {
        if self.liveness.is_empty() || !self.spec.config.properties.is_empty() {
            return Ok(());
        }
        // A separate model keeps the capabilities that this requires out of the prediction.
        match Model::new(self.spec, self.budget())?.read_properties() {
            Err(fault) if matches!(fault.cause, Cause::Undefined(_)) => Err(fault),
            _ => Ok(()),
        }
    }

    /// Evaluates the atoms on a stuttering step, so that an observer sees them.
    pub(super) fn try_atoms(&self, state: &State) -> Outcome<Letter> {
        self.letter(&Formulas::of(self)?, state, state, None)
    }

    pub(super) fn letter(
        &self,
        formulas: &Formulas<'a>,
        from: &State,
        to: &State,
        earlier: Option<&Letter>,
    ) -> Outcome<Letter> {
        self.machine.refuel();
        formulas.letter(&self.machine, self.machine.step(&valuation(from), &valuation(to)), earlier)
    }

    /// The atoms on a step of a trace, in which a state may stand for another of its class.
    fn letter_in_trace(&self, formulas: &Formulas<'a>, from: &State, to: &State) -> Outcome<Letter> {
        self.letter(formulas, from, &self.following(from, to)?, None)
    }

    /// The graph of a complete search, and for each step whether `Next` takes it rather than stuttering alone.
    fn graph(&self, formulas: &Formulas<'a>, found: &Prediction) -> Outcome<(Graph, Vec<bool>)> {
        let starts = found.states().positions(|(_, depth)| depth == 0).collect();
        let (mut graph, mut is_taken) = (Graph { starts, steps: Vec::new() }, Vec::new());
        let mut effort = found.effort.0;
        for (from, (state, _)) in found.states().enumerate() {
            effort += self.machine.refuel();
            let (within, outside): (Vec<_>, Vec<_>) =
                self.successors(state)?.into_iter().partition(|(_, is_in)| *is_in);
            outside.iter().try_for_each(|(to, _)| self.ensure_safe_outside(formulas, Some(state), to))?;
            let mut successors = Vec::new();
            for (next, _) in &within {
                successors.extend(found.position(&self.class(next)?).map(|to| (to, next)));
            }
            for (to, next) in successors.iter().copied().chain([(from, state)]).unique_by(|(to, _)| *to) {
                let earlier = graph.steps.last().filter(|step| step.from == from).map(|step| &step.letter);
                effort += self.machine.refuel();
                let letter = self.letter(formulas, state, next, earlier)?;
                graph.steps.push(Step { from, to, letter });
                is_taken.push(successors.iter().any(|(taken, _)| *taken == to));
            }
            if graph.steps.len() > MAX_STEPS || effort > self.budget().steps {
                return Err(Cause::TooManySteps.overall());
            }
        }
        Ok((graph, is_taken))
    }

    /// Fails if a conjunct `P`, `[]P` or `[][A]_v` is false in an initial state or on a step that a constraint rules out.
    /// No behaviour of the model has it, but TLC checks such a conjunct there, as it does an invariant.
    fn ensure_safe_outside(&self, formulas: &Formulas<'a>, from: Option<&State>, to: &State) -> Outcome<()> {
        let letters: Vec<Letter> =
            from.into_iter().chain([to]).map(|from| self.letter(formulas, from, to, None)).try_collect()?;
        let is_false = |claimed: &Formula| match claimed {
            Formula::Always(step) if !step.is_temporal() => letters.iter().any(|letter| !holds_on(step, &[letter], 0)),
            start => from.is_none() && !start.is_temporal() && !holds_on(start, &[&letters[0]], 0),
        };
        match formulas.claimed.iter().any(is_false) {
            true => Err(Cause::Unspecified("a property is false just outside the constraints").overall()),
            false => Ok(()),
        }
    }

    /// Fails if such a conjunct holds only because a constraint leaves no fair behaviour that goes on from its violation.
    fn ensure_safe_within(&self, formulas: &Formulas<'a>, graph: &Graph) -> Outcome<()> {
        for claimed in
            formulas.claimed.iter().filter(|claimed| self.spec.config.has_constraints() && is_safety(claimed))
        {
            if find(graph, &claimed.clone().negated(), &[])?.is_some() {
                return Err(Cause::Unspecified("a property is false, but on no fair behaviour within the constraints")
                    .overall());
            }
        }
        Ok(())
    }

    /// A fair behaviour that violates a property, given all reachable states.
    pub(super) fn decide(&self, found: &Prediction) -> Outcome<Option<Violation>> {
        self.machine.refuel();
        let formulas = Formulas::of(self)?;
        self.ensure_classes_keep(&formulas, found)?;
        if !self.spec.config.constraints.is_empty() {
            for (outside, _) in self.initial_states()?.iter().filter(|(_, is_in)| !is_in) {
                self.ensure_safe_outside(&formulas, None, outside)?;
            }
        }
        let (graph, is_taken) = self.graph(&formulas, found)?;
        let (mut violated, mut conjuncts_hold) = (Vec::new(), Vec::new());
        for goal in formulas.claimed.iter().map(|claimed| formulas.violating(claimed)) {
            let lasso = find_checked(&graph, &goal, &formulas.fairness)?;
            conjuncts_hold.push(lasso.is_none());
            violated.extend(lasso.map(|lasso| (goal, lasso)));
        }
        if violated.is_empty() {
            self.ensure_safe_within(&formulas, &graph)?;
        }
        let live = formulas.claimed.iter().zip(&conjuncts_hold).filter(|(claimed, _)| !is_safety(claimed));
        // TLC checks the other conjuncts apart from these, which are then all of its temporal formula.
        let is_live_part_true = live.map(|(_, holds)| *holds).reduce(|all, holds| all && holds) == Some(true);
        if violated.is_empty()
            || (is_live_part_true && self.survey_properties(self.spec)?.1)
            || self.has_trivial_property(&conjuncts_hold)?
        {
            self.machine.require(Need::Tautology);
        }
        let Some((_, lasso)) = violated.iter().min_by_key(|(_, lasso)| lasso.steps.len()) else { return Ok(None) };
        if formulas.showing(&graph.letters(lasso), lasso.back) != Showing::Violation {
            let what = "the lasso that violates a conjunct violates no property";
            return Err(Cause::Contradiction(what.into()).overall());
        }
        let taken = graph.steps.iter().zip(is_taken).filter(|(_, is_taken)| *is_taken).map(|(step, _)| step.clone());
        let unstuttered = Graph { steps: taken.collect(), starts: graph.starts.clone() };
        let mut lengths = Vec::new();
        for (goal, _) in &violated {
            lengths.extend(find(&unstuttered, goal, &formulas.fairness)?.map(|lasso| lasso.steps.len()));
        }
        Ok(Some(Violation {
            states: lasso.steps.iter().map(|step| found.visits[graph.steps[*step].from].state.clone()).collect(),
            back: lasso.back,
            steps_without_stuttering: lengths.into_iter().min(),
        }))
    }

    /// Whether, beside a violated `PROPERTY`, a checker may rightly call another one a tautology. All conjuncts of that
    /// one must hold, and it must have a constant in it: TLC finds tautologies only by evaluating constants.
    fn has_trivial_property(&self, mut conjuncts_hold: &[bool]) -> Outcome<bool> {
        let names = &self.spec.config.properties;
        if names.len() < 2 || !conjuncts_hold.contains(&true) {
            return Ok(false);
        }
        for name in names {
            let mut alone = self.spec.clone();
            alone.config.properties = vec![name.clone()];
            let (conjuncts, has_constant) = self.survey_properties(&alone)?;
            let (hold, later) = conjuncts_hold.split_at(conjuncts);
            if has_constant && !hold.contains(&false) {
                return Ok(true);
            }
            conjuncts_hold = later;
        }
        Ok(false)
    }

    /// How many conjuncts the properties of `spec` have, and whether there is a constant in them.
    fn survey_properties(&self, spec: &Spec) -> Outcome<(usize, bool)> {
        let model = Model::new(spec, self.budget())?;
        let (conjuncts, required) = (Formulas::of(&model)?.claimed.len(), model.take_needs());
        Ok((conjuncts, required.contains(&Need::ConstantOperand) || required.contains(&Need::ConstantFormula)))
    }

    /// What a lasso shows, where the state at `back` follows the last. Its steps must be steps of the model.
    pub fn shown_by_lasso(&self, states: &[State], back: usize) -> Result<Showing, NoPrediction> {
        self.answer_query(|| {
            let formulas = Formulas::of(self)?;
            let steps = states.iter().chain([&states[back]]).tuple_windows();
            let letters: Vec<Letter> =
                steps.map(|(from, to)| self.letter_in_trace(&formulas, from, to)).try_collect()?;
            Ok(formulas.showing(&letters.iter().collect_vec(), back))
        })
    }

    /// What a prefix of a behaviour shows. Unless `found` has all reachable states, it is continued only by stuttering.
    pub fn shown_by_start(&self, states: &[State], found: Option<&Prediction>) -> Result<Showing, NoPrediction> {
        self.answer_query(|| {
            let (formulas, last) = (Formulas::of(self)?, &states[states.len() - 1]);
            let class = self.class(last)?;
            let (mut graph, mut to, count) =
                match found.and_then(|found| Some((found, found.position(&class)?, found.distinct_states()?))) {
                    Some((found, end, count)) => (self.graph(&formulas, found)?.0, end, count),
                    None => {
                        let stutter = Step { from: 0, to: 0, letter: self.letter(&formulas, last, last, None)? };
                        (Graph { starts: Vec::new(), steps: vec![stutter] }, 0, 1)
                    }
                };
            for (pair, from) in states.windows(2).rev().zip(count..) {
                graph.steps.push(Step { from, to, letter: self.letter_in_trace(&formulas, &pair[0], &pair[1])? });
                to = from;
            }
            graph.starts = vec![to];
            let lassos: Vec<_> = formulas.claimed.iter().map(|claimed| find(&graph, claimed, &[])).try_collect()?;
            Ok(if lassos.iter().all(Option::is_some) { Showing::Nothing } else { Showing::Violation })
        })
    }

    /// Whether a short lasso violates a property, by the naive semantics and without the liveness search.
    pub fn has_short_violation(&self, found: &Prediction) -> Result<bool, NoPrediction> {
        const LONGEST: usize = 8;
        const MOST_PATHS: usize = 400;
        self.answer_query(|| {
            let formulas = Formulas::of(self)?;
            let (graph, _) = self.graph(&formulas, found)?;
            let mut lassos = short_lassos(&graph, LONGEST, MOST_PATHS);
            Ok(lassos.any(|lasso| formulas.showing(&graph.letters(&lasso), lasso.back) == Showing::Violation))
        })
    }
}
