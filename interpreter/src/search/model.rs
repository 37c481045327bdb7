//! A specification and its configuration, read as a transition system.

use itertools::Itertools;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use tlafuzz_tla::syntax::{Behaviour, Entry, Expr, Fresh, Kind, Name, Op, Replacement, Spec, Unit};

use super::symmetry::Permutation;
use crate::budget::Budget;
use crate::capability::Need;
use crate::eval::action::{Goal, Then};
use crate::eval::env::{Env, Meaning, Term};
use crate::eval::memory::within_budget;
use crate::eval::observe::{Observation, Observer};
use crate::eval::{Machine, Step, Valuation};
use crate::fault::{Answer, Blame, Cause, NoPrediction, Outcome};
use crate::operand::boolean;
use crate::value::{State, Value};

/// Answers questions about single states and steps of a case, whether or not a search has met them.
pub struct Model<'a> {
    pub(super) spec: &'a Spec,
    pub(super) machine: Machine<'a>,
    /// The conjuncts of the initial predicate.
    pub(super) init: Vec<Term<'a>>,
    pub(super) next: Option<Term<'a>>,
    /// The other conjuncts of a specification, which cannot change the states that are reached.
    pub(super) liveness: Vec<Term<'a>>,
    /// The `P` of each conjunct `[]P` of a specification. No behaviour has a state in which one is false.
    always: Vec<Term<'a>>,
    /// Whether `always` has ruled out a state since this was last cleared.
    pub(super) has_ruled_out: Cell<bool>,
    /// The disjuncts of `next`, each looked up once rather than in every state.
    branches: Vec<Term<'a>>,
    /// The permutations that `SYMMETRY` generates, or none without it.
    group: Vec<Permutation>,
}

/// A state, and whether the configuration's constraints let a search go on from it.
pub(super) type Reached = (State, bool);

impl<'a> Model<'a> {
    /// Reads a specification as its configuration directs. Fails if that is invalid or outside the language.
    pub fn new(spec: &'a Spec, budget: Budget) -> Outcome<Model<'a>> {
        let mut model = Model {
            spec,
            machine: Machine::new(spec, budget),
            init: Vec::new(),
            next: None,
            liveness: Vec::new(),
            always: Vec::new(),
            has_ruled_out: Cell::new(false),
            branches: Vec::new(),
            group: Vec::new(),
        };
        if let Some(objection) = model.machine.overrides.objection.take() {
            return Err(Cause::Misconfigured(objection).overall());
        }
        model.refuse_invalid_constants()?;
        match &spec.config.behaviour {
            Behaviour::None => {}
            Behaviour::InitNext(init, next) => {
                (model.init, model.next) = (vec![model.formula(init)?], Some(model.formula(next)?))
            }
            Behaviour::Specification(name) => {
                model.sort_conjuncts(model.formula(name)?, 0)?;
                if model.init.is_empty() || model.next.is_none() {
                    return Err(Cause::Unsupported(format!("{name} is not of the form Init /\\ [][Next]_v")).overall());
                }
            }
        }
        if let Some(next) = &model.next {
            let disjuncts = next.expr.operands_of(Op::Or).unwrap_or(std::slice::from_ref(next.expr));
            let looked_up = |branch| match model.machine.unfold(branch, &next.env) {
                Ok(Some(Meaning::Term(term))) if matches!(&branch.kind, Kind::Call(_, args) if args.is_empty()) => term,
                _ => Term::new(branch, next.env.clone()),
            };
            model.branches = disjuncts.iter().map(looked_up).collect();
        }
        if let Some(name) = &spec.config.symmetry {
            let generators = model.value(name, model.machine.step(&[], &[]))?;
            model.group = Permutation::group(&generators).at(model.formula(name)?.expr)?;
        }
        Ok(model)
    }

    /// The states that the initial predicate allows, or with `from`, the states one step on. Each comes with
    /// whether it satisfies the constraints.
    pub fn reached(&self, from: Option<&State>) -> Result<Vec<(State, bool)>, NoPrediction> {
        self.answer_query(|| from.map_or_else(|| self.initial_states(), |state| self.successors(state)))
    }

    /// The names of the invariants that a state violates.
    pub fn violated_by(&self, state: &State) -> Result<Vec<&'a str>, NoPrediction> {
        self.answer_query(|| self.violations(state))
    }

    /// Whether a definition of the root, applied to `args`, allows a step. `None` if there is no such action, or it has
    /// no value there.
    pub fn takes_step(&self, action: &str, args: &[Value], from: &State, to: &State) -> Option<bool> {
        self.machine.refuel();
        let args: Vec<Meaning<'a>> = args.iter().cloned().map(Meaning::Value).collect();
        let Meaning::Term(term) = self.machine.meaning(&action.into(), &args, &Env::default()).ok()? else {
            return None;
        };
        self.machine.holds(term.expr, &term.env, self.machine.step(&valuation(from), &valuation(to))).ok()
    }

    /// A state's key in a search, which is equal for all states that `SYMMETRY` and `VIEW` identify.
    pub fn class_of(&self, state: &State) -> Result<State, NoPrediction> {
        self.answer_query(|| self.class(state))
    }

    /// Records what is evaluated in each of `states`, up to any fault in it. `has_start` adds the assumptions and the
    /// initial predicate first, and `wants_terms` fills in [`Observation::closed`].
    pub fn observe<'s>(
        spec: &Spec,
        states: impl Iterator<Item = &'s State>,
        has_start: bool,
        wants_terms: bool,
    ) -> Vec<Observation> {
        let Ok(mut model) = Model::new(spec, Budget::GENERAL) else { return Vec::new() };
        model.machine.observer =
            Some(if wants_terms { Observer::closing(Fresh::apart_from(spec)) } else { Observer::default() });
        let take = || model.machine.observer.as_ref().map(|observer| observer.seen.take()).unwrap_or_default();
        if has_start {
            model.assumptions_hold().and_then(|_| model.initial_states()).ok();
        }
        let mut seen = take();
        for state in states {
            model.violations(state).and_then(|_| model.successors(state)).ok();
            (!spec.config.properties.is_empty()).then(|| model.try_atoms(state));
            seen.extend(take());
        }
        seen
    }

    /// The initial predicate and the action, if they are written outside any instance or `LET`.
    pub fn formulas(&self) -> Option<(Expr, Expr)> {
        let plain = |term: &Term<'_>| term.env.is_top().then(|| term.expr.clone());
        let init = Expr::junction(Op::And, self.init.iter().map(plain).collect::<Option<_>>()?);
        Some((init, plain(self.next.as_ref()?)?))
    }

    /// The value of a definition in a state.
    pub fn value_in(&self, name: &Name, state: &State) -> Outcome<Value> {
        self.machine.refuel();
        self.value(name, self.machine.step(&valuation(state), &[]))
    }

    /// Every value that a definition may have, whichever witnesses are chosen, and the steps that it took to find them.
    pub fn possible_values(&self, name: &Name) -> Outcome<(Vec<Value>, u64)> {
        let (term, mut values) = (self.formula(name)?, BTreeSet::new());
        self.machine.refuel();
        self.machine.possible_values(term.expr, &term.env, self.machine.step(&[], &[]), &mut values)?;
        Ok((values.into_iter().collect(), self.machine.refuel()))
    }

    pub(super) fn answer_query<T>(&self, compute: impl FnOnce() -> Outcome<T>) -> Result<T, NoPrediction> {
        self.machine.refuel();
        compute().map_err(|fault| NoPrediction::new(self.spec, &fault))
    }

    pub(super) fn budget(&self) -> Budget {
        self.machine.budget
    }

    /// Takes the capabilities that evaluations have required since the last call.
    pub fn take_needs(&self) -> BTreeSet<Need> {
        self.machine.capabilities.take()
    }

    /// Whether the initial predicate, the action, an invariant, a constraint or the view mentions no variable.
    pub fn has_constant_formula(&self) -> bool {
        let config = &self.spec.config;
        let names = [&config.invariants, &config.constraints, &config.action_constraints].into_iter().flatten();
        let checked = names.chain(&config.view).filter_map(|name| self.formula(name).ok()).collect::<Vec<_>>();
        let is_constant = |term: &Term<'_>| !self.spec.mentions_variable(term.expr);
        (self.next.is_some() && self.init.iter().all(is_constant)) || self.next.iter().chain(&checked).any(is_constant)
    }

    /// Whether the assumptions of the root and of what it extends hold. TLC does not check an instance's.
    pub(super) fn assumptions_hold(&self) -> Outcome<bool> {
        let mut all_hold = true;
        for (unit, module) in self.machine.names.units_of_root() {
            if let Unit::Assume(assumption) = unit {
                let (env, step) = (Env::top_of(module), self.machine.step(&[], &[]));
                all_hold &= boolean(&self.machine.eval_for_all_choices(assumption, &env, step)?).at(assumption)?;
            }
        }
        Ok(all_hold)
    }

    pub(super) fn initial_states(&self) -> Outcome<Vec<Reached>> {
        let (mut states, mut weight) = (Vec::new(), 0);
        if let Some(first) = self.init.first() {
            let unassigned = vec![None; self.machine.names.variables().len()];
            self.satisfy_init(&self.init, self.machine.step(&unassigned, &[]), &mut |step| {
                // A state that is found several times counts once. The margin keeps the repeats from being sought too often.
                let most = self.budget().states;
                if states.len() >= most + most / 4 {
                    states = std::mem::take(&mut states).into_iter().unique().collect();
                    if states.len() > most {
                        return Err(Cause::TooManyStates(most).overall());
                    }
                }
                self.count_state(step.now, &[], &mut weight).at(first.expr)?;
                states.extend(self.finish(Goal::Initial, first.expr, step)?);
                Ok(())
            })?;
        }
        Ok(states)
    }

    pub(super) fn successors(&self, state: &State) -> Outcome<Vec<Reached>> {
        let (mut states, mut weight) = (Vec::new(), 0);
        if let Some(next) = &self.next {
            let (now, unassigned) = (valuation(state), vec![None; state.len()]);
            let step = self.machine.step(&now, &unassigned);
            for branch in &self.branches {
                self.machine.satisfy(Goal::Successor, branch.expr, &branch.env, step, &mut |step| {
                    self.count_state(step.next, state, &mut weight).at(next.expr)?;
                    states.extend(self.finish(Goal::Successor, next.expr, step)?);
                    Ok(())
                })?;
            }
        }
        Ok(states)
    }

    pub(super) fn violations(&self, state: &State) -> Outcome<Vec<&'a str>> {
        let (now, mut violated) = (valuation(state), Vec::new());
        let step = self.machine.step(&now, &[]);
        for name in &self.spec.config.invariants {
            if !self.all_hold(std::slice::from_ref(name), step)? {
                violated.push(name.as_str());
            }
        }
        Ok(violated)
    }

    pub(super) fn class(&self, state: &State) -> Outcome<State> {
        let viewed = |state: State| match &self.spec.config.view {
            Some(view) => Ok(State::from([self.value(view, self.machine.step(&valuation(&state), &[]))?])),
            None => Ok(state),
        };
        let held = self.machine.memory.held();
        let images = self.group.iter().map(|by| {
            self.machine.memory.release_to(held);
            state.iter().try_for_each(|value| self.machine.weigh(value).map(drop)).map_err(Cause::overall)?;
            viewed(state.iter().map(|value| by.apply(value)).collect())
        });
        let class = match itertools::process_results(images, |images| images.min())? {
            Some(least) => Ok(least),
            None => viewed(state.clone()),
        };
        self.machine.memory.release_to(held);
        class
    }

    /// Adds a state's weight to the total of its siblings. A value that it shares with its parent counts as one.
    fn count_state(&self, state: &Valuation, parent: &[Value], total: &mut usize) -> Answer<()> {
        const OVERHEAD: usize = 2;
        if self.budget().is_strict {
            return Ok(());
        }
        for (slot, value) in state.iter().enumerate().filter_map(|(slot, value)| Some((slot, value.as_ref()?))) {
            let weight = self.machine.weigh(value)?;
            *total += if parent.get(slot).is_some_and(|old| old.is_shared_with(value)) { 1 } else { weight };
        }
        within_budget(Some(*total + OVERHEAD)).map(|weight| *total = weight)
    }

    /// The weight of a state that a search keeps, with that of the class that stands for it.
    pub(super) fn weight_of(&self, state: &State, class: &State) -> Outcome<usize> {
        let class = if Rc::ptr_eq(state, class) { &[][..] } else { class };
        state.iter().chain(class).map(|value| self.machine.weigh(value).map_err(Cause::overall)).sum()
    }

    fn satisfy_init(&self, conjuncts: &[Term<'a>], step: Step<'_>, then: Then<'_>) -> Outcome<()> {
        let Some((first, rest)) = conjuncts.split_first() else { return then(step) };
        self.machine
            .satisfy(Goal::Initial, first.expr, &first.env, step, &mut |step| self.satisfy_init(rest, step, then))
    }

    fn finish(&self, goal: Goal, formula: &Expr, step: Step<'_>) -> Outcome<Option<Reached>> {
        let target = goal.target(step);
        if let Some(slot) = target.iter().position(Option::is_none) {
            let name = &self.machine.names.variables()[slot].param.name;
            return Err(Cause::LeftOut(name.to_string()).at(formula));
        }
        for predicate in &self.always {
            if !self.machine.holds(predicate.expr, &predicate.env, self.machine.step(target, &[]))? {
                self.has_ruled_out.set(true);
                self.machine.require(Need::RuledOutState);
                return Ok(None);
            }
        }
        let config = &self.spec.config;
        let is_allowed = self.all_hold(&config.constraints, self.machine.step(target, &[]))?
            && (goal == Goal::Initial || self.all_hold(&config.action_constraints, step)?);
        Ok(Some((target.iter().flatten().cloned().collect(), is_allowed)))
    }

    fn all_hold(&self, names: &[Name], step: Step<'_>) -> Outcome<bool> {
        for name in names {
            if !boolean(&self.value(name, step)?).map_err(Cause::overall)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn value(&self, name: &Name, step: Step<'_>) -> Outcome<Value> {
        match self.machine.meaning(name, &[], &Env::default()).map_err(Cause::overall)? {
            Meaning::Term(term) => self.machine.value_of(term.expr, Meaning::Term(term), step),
            other => self.machine.value_of(&Expr::name(name.clone()), other, step),
        }
    }

    pub(super) fn formula(&self, name: &Name) -> Outcome<Term<'a>> {
        match self.machine.meaning(name, &[], &Env::default()).map_err(Cause::overall)? {
            Meaning::Term(term) => Ok(term),
            _ => {
                Err(Cause::Unsupported(format!("the configuration names {name}, which is not a definition")).overall())
            }
        }
    }

    /// Refuses `C <- D` if `D` is defined by `C`, or if `C` is a constant and `D` reads a variable. A checker fails on
    /// these even where nothing reads `C`.
    fn refuse_invalid_constants(&self) -> Outcome<()> {
        for entry in &self.spec.config.overrides {
            if let Replacement::Definition(name) = &entry.by
                && let Ok(term) = self.formula(name)
                && !term.expr.is_literal()
            {
                let is_constant = matches!(
                    self.machine.names.get(0, &entry.name),
                    Some(Entry::Parameter { declared, .. }) if declared.param.arity == 0
                );
                if is_constant && self.spec.mentions_variable(term.expr) {
                    let what = format!("the constant {} is replaced by {name}, which reads a variable", entry.name);
                    return Err(Cause::Misconfigured(what).at(term.expr));
                }
                // A separate machine keeps this check's capabilities and steps out of the prediction.
                let scratch = Machine::new(self.spec, self.machine.budget);
                let value = scratch.eval(term.expr, &term.env, scratch.step(&[], &[]));
                value.err().filter(|fault| fault.cause == Cause::TooDeep).map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// Refuses the formulas in the configuration that TLC refuses before it starts, even if they are never evaluated.
    pub(super) fn refuse_invalid_formulas(&self) -> Outcome<()> {
        let (config, refuse) = (&self.spec.config, |what: String| Err(Cause::Misconfigured(what).overall()));
        if self.budget().is_strict {
            return Ok(());
        } else if self.next.is_none() && !(self.machine.names.variables().is_empty() && config.invariants.is_empty()) {
            return refuse("there is no INIT or SPECIFICATION, which variables and invariants need".into());
        }
        let lists = [&config.invariants, &config.constraints, &config.action_constraints].into_iter().flatten();
        for name in lists.chain(&config.view) {
            match self.machine.meaning(name, &[], &Env::default()) {
                Ok(Meaning::Variable(_)) => return refuse(format!("{name} is a variable, not a definition")),
                Ok(Meaning::Term(term))
                    if config.invariants.contains(name) && self.machine.is_action(term.expr, &term.env) =>
                {
                    return refuse(format!("the invariant {name} speaks of the next state"));
                }
                Ok(_) => {}
                Err(cause) => return refuse(format!("{name} cannot be used: {cause}")),
            }
        }
        Ok(())
    }

    /// Sorts the conjuncts of a specification into `init`, `next` and `liveness`.
    fn sort_conjuncts(&mut self, term: Term<'a>, depth: u32) -> Outcome<()> {
        const MAX_DEPTH: u32 = 200;
        let part = |expr| Term::new(expr, term.env.clone());
        if depth > MAX_DEPTH {
            return Err(Cause::TooDeep.at(term.expr));
        }
        if !self.machine.is_temporal(term.expr, &term.env) {
            self.init.push(term);
        } else if let Some(conjuncts) = term.expr.operands_of(Op::And) {
            conjuncts.iter().try_for_each(|conjunct| self.sort_conjuncts(part(conjunct), depth + 1))?;
        } else if let Some(Meaning::Term(inner)) = self.machine.unfold(term.expr, &term.env)? {
            self.sort_conjuncts(inner, depth + 1)?;
        } else if let Some([always]) = term.expr.operands_of(Op::Always) {
            match (&always.kind, always.operands_of(Op::OrStutter)) {
                (_, Some([action, _])) if self.next.is_none() => self.next = Some(part(action)),
                (Kind::Op(Op::Eventually, _), _) => self.liveness.push(term),
                (_, None)
                    if !self.machine.is_temporal(always, &term.env) && !self.machine.is_action(always, &term.env) =>
                {
                    [Need::InvariantInSpecification, Need::TemporalForms]
                        .into_iter()
                        .for_each(|need| self.machine.require(need));
                    self.always.push(part(always));
                }
                (_, None) => self.liveness.push(term),
                _ => return Err(Cause::Unsupported("a second conjunct [][A]_v in SPECIFICATION".into()).at(term.expr)),
            }
        } else {
            self.liveness.push(term);
        }
        Ok(())
    }
}

pub(super) fn valuation(state: &State) -> Vec<Option<Value>> {
    state.iter().cloned().map(Some).collect()
}
