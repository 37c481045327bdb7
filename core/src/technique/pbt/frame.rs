//! What stands around a module's actions: its constants, what bounds it, and its configuration.

use tlafuzz_interpreter::{Prediction, Value};
use tlafuzz_tla::syntax::{
    Behaviour, Binder, Category, Config, Constant, Declaration, Def, Expr, Name, Op, Override, Replacement, Type, Unit,
};

use super::held::{HELD, Held};
use crate::generate::{Choices, Known, Manner, Swarm};
use crate::technique::{number, tuple_definition, unchanged};

pub(in crate::technique) const STEP: &str = "step";
const LAST: &str = "last";
pub(in crate::technique) const MODELS: &str = "Models";
const OTHERS: &str = "Others";

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The most steps, which a counter enforces. Without a bound, the data must be finite by itself.
    pub(super) bound: Option<usize>,
    /// Whether a `CONSTRAINT` enforces the bound, rather than a guard.
    is_constrained: bool,
    has_constants: bool,
    /// Whether it has a constant that nothing reads, and that is replaced by a set which no checker can list.
    has_spare: bool,
    /// Whether it has model values. They enter only through quantifiers, so the module is symmetric in them.
    pub(super) has_model_values: bool,
    has_symmetry: bool,
    /// Whether it has a second set of model values, so that the symmetry is a union which is no group.
    has_others: bool,
    held: Option<Held>,
    /// Whether it is a [fan](super::fan), in which `step` says what has made a state, and the invariant never applies.
    pub(super) is_fan: bool,
    /// Whether it has a `VIEW`, which hides a variable that nothing reads.
    has_view: bool,
    has_specification: bool,
    pub(super) has_assumption: bool,
    pub(super) has_action_constraint: bool,
    /// Whether the declarations stand in a module that the root extends.
    pub(super) has_parent: bool,
    /// How `Next` picks the argument of every action, if they take one.
    pub(super) argument: Option<Manner>,
    checks_deadlock: bool,
    stutters: bool,
    /// A number below 4. It sets the constants, and the step from which the invariant applies.
    number: i64,
}

impl Frame {
    pub(super) fn draw(choices: &mut Choices<'_>, swarm: &Swarm) -> Frame {
        let (bound, checks_deadlock) = (*choices.pick(&[Some(5), None, Some(8), None, Some(4)]), choices.chance(1, 4));
        let (stutters, number) = (choices.chance(1, 4), choices.below(4) as i64);
        let mut option = |odds, is_portable: bool| {
            choices.chance(1, odds) && swarm.has(Category::Configuration) && (is_portable || !swarm.is_portable())
        };
        let has_symmetry = option(4, false);
        Frame {
            is_constrained: option(4, false),
            has_constants: option(3, true),
            has_model_values: option(6, true) || has_symmetry,
            has_view: option(4, false),
            has_specification: option(3, true),
            has_assumption: option(4, true),
            has_action_constraint: option(6, false),
            has_parent: option(6, true),
            argument: Frame::draw_argument(choices, swarm),
            has_spare: choices.chance(1, 24) && swarm.has(Category::Infinite) && !swarm.is_portable(),
            has_others: choices.chance(1, 2) && has_symmetry,
            held: Some(Held(choices.below(1 << 16) as u16)).filter(|_| has_symmetry),
            is_fan: false,
            has_symmetry,
            bound,
            checks_deadlock,
            stutters,
            number,
        }
    }

    pub(super) fn for_fan(self) -> Frame {
        Frame { is_fan: true, bound: Some(1), is_constrained: false, checks_deadlock: false, argument: None, ..self }
    }

    /// Whether no initial state can take a step. `step` is the first variable after the data.
    pub(super) fn is_stuck(&self, found: &Prediction) -> bool {
        let is_idle = |state: &[Value]| self.is_fan && state[state.len() - self.counters().len()] != Value::Int(0);
        found.states().all(|(state, _)| is_idle(state))
    }

    /// An empty set of arguments leaves no step at all, so most sets are certain to have an element.
    fn draw_argument(choices: &mut Choices<'_>, swarm: &Swarm) -> Option<Manner> {
        let is_on = choices.chance(1, 4) && swarm.has(Category::Quantifiers) && swarm.has(Category::Operators);
        is_on.then_some(Manner { may_block: choices.chance(1, 2), ..Manner::FREE })
    }

    /// The variables besides the data.
    pub(super) fn counters(&self) -> Vec<Known> {
        let names = [self.bound.map(|_| STEP), self.has_view.then_some(LAST)];
        names
            .into_iter()
            .flatten()
            .map(|name| Known::global(name, Type::Int))
            .chain(self.held.map(Held::variable))
            .collect()
    }

    /// The constants that terms may read.
    pub(super) fn constants(&self) -> Vec<Known> {
        let all = [("Size", Type::Int), ("Names", Type::set(Type::Str)), ("Limit", Type::Int)];
        all.into_iter().filter(|_| self.has_constants).map(|(name, ty)| Known::global(name, ty)).collect()
    }

    pub(super) fn declarations(&self) -> Vec<Unit> {
        let models = self.model_sets().map(|(_, set)| Known::global(set, Type::set(Type::Str)));
        let declared = |known: Known| Unit::Constant(Declaration::typed(known.name(), known.ty));
        let replacing = self.has_constants.then(|| Unit::Def(Def::new("TheLimit", Expr::int(self.number - 1))));
        let spare = self.has_spare.then(|| {
            let shifted = Op::Plus.of([Expr::name("n"), Expr::int(self.number)]);
            let endless = Def::new("TheSpare", Expr::bind(Binder::Map, "n".into(), Op::Nat.of([]), shifted));
            [declared(Known::global("Spare", Type::set(Type::Int))), Unit::Def(endless)]
        });
        self.constants()
            .into_iter()
            .chain(models)
            .map(declared)
            .chain(replacing)
            .chain(spare.into_iter().flatten())
            .collect()
    }

    /// Each set of model values, after the name that ranges over it.
    fn model_sets(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        [("m", MODELS), ("o", OTHERS)]
            .into_iter()
            .take(usize::from(self.has_model_values) + usize::from(self.has_others))
    }

    /// A formula under a quantifier over each set of model values. `make` is given the bound names.
    pub(super) fn for_models(&self, binder: Binder, make: impl FnOnce(Vec<Known>) -> Expr) -> Expr {
        let bound = self.model_sets().map(|(name, _)| Known::local(Expr::name(name), Type::Str).holding_model_value());
        self.model_sets()
            .fold(make(bound.collect()), |body, (name, set)| Expr::bind(binder, name.into(), Expr::name(set), body))
    }

    /// An initial predicate, in which any counter of steps starts at `step`.
    pub(super) fn init(&self, data: Expr, step: usize) -> Expr {
        let start = |Known { term, .. }| match self.held.filter(|_| term == Expr::name(HELD)) {
            Some(held) => self.for_models(Binder::Exists, |models| Op::Eq.of([term, held.term(0, &models)])),
            None => Op::Eq.of([term.clone(), number(if term == Expr::name(STEP) { step } else { 0 })]),
        };
        Expr::junction(Op::And, [data].into_iter().chain(self.counters().into_iter().map(start)).collect())
    }

    pub(super) fn action(&self, index: usize, data: Expr) -> Expr {
        let (step, bound) = (Expr::name(STEP), self.bound.map(number));
        let guard = bound.filter(|_| !self.is_constrained).map(|bound| Op::Less.of([step.clone(), bound]));
        let counted = self
            .bound
            .map(|_| Expr::assign(STEP, Op::Plus.of([step, number(if self.is_fan { index + 1 } else { 1 })])));
        let recorded = self.has_view.then(|| Expr::assign(LAST, number(index)));
        let held = self.held.map(|held| match index % 4 {
            0 => self.for_models(Binder::Exists, |models| Expr::assign(HELD, held.term(index + 1, &models))),
            _ => Expr::unchanged(&[HELD.into()]),
        });
        Expr::junction(Op::And, [guard, Some(data), counted, recorded, held].into_iter().flatten().collect())
    }

    /// The invariant on the data. With a step counter, it mostly applies only after some steps, to make traces longer.
    pub(super) fn invariant(&self, data: Expr) -> Expr {
        match self.bound.filter(|_| self.number > 0) {
            _ if self.is_fan => Op::Implies.of([Op::Less.of([Expr::name(STEP), Expr::int(0)]), data]),
            Some(_) => Op::Implies.of([Op::GreaterEq.of([Expr::name(STEP), Expr::int(self.number)]), data]),
            None => data,
        }
    }

    /// Defines `Next` and whatever else the configuration names, and returns those definitions and the configuration.
    pub(super) fn close(&self, actions: Vec<Expr>, data: &[Known]) -> (Vec<Def>, Config) {
        let mut all = [data, &self.counters()].concat();
        let stutter = self.stutters.then(|| unchanged(&all));
        let mut defs = vec![Def::new("Next", Expr::junction(Op::Or, actions.into_iter().chain(stutter).collect()))];
        let mut config =
            Config { check_deadlock: self.checks_deadlock, overrides: self.overrides(), ..Config::init_next_inv() };
        let mut define = |def: Def| Some(def.name.clone()).inspect(|_| defs.push(def));
        if self.has_specification {
            define(tuple_definition("vars", &all));
            let always = Op::Always.of([Op::OrStutter.of([Expr::name("Next"), Expr::name("vars")])]);
            define(Def::new("Spec", Op::And.of([Expr::name("Init"), always])));
            config.behaviour = Behaviour::Specification("Spec".into());
        }
        if let Some(bound) = self.bound.filter(|_| self.is_constrained) {
            config.constraints.extend(define(Def::new("Bound", Op::LessEq.of([Expr::name(STEP), number(bound)]))));
        }
        if self.has_symmetry {
            let permutations = self.model_sets().map(|(_, set)| Op::Permutations.of([Expr::name(set)]));
            let all_of_each = permutations.reduce(|first, second| Op::Union.of([first, second]));
            config.symmetry = define(Def::new("Symmetry", all_of_each.expect("a symmetry has model values")));
        }
        if self.has_view {
            all.retain(|known| known.name() != LAST);
            config.view = define(tuple_definition("View", &all));
        }
        (defs, config)
    }

    fn overrides(&self) -> Vec<Override> {
        let set = |names: &[&str], kind: fn(Name) -> Constant| {
            Replacement::Value(Constant::Set(names.iter().map(|name| kind((*name).into())).collect()))
        };
        let models = &["m1", "m2", "m3"][..2 + usize::from(self.number == 3)];
        let entries = [
            (self.has_constants, "Size", Replacement::Value(Constant::Int(self.number))),
            (self.has_constants, "Names", set(&["a", "ok"], Constant::Str)),
            (self.has_constants, "Limit", Replacement::Definition("TheLimit".into())),
            (self.has_spare, "Spare", Replacement::Definition("TheSpare".into())),
            (self.has_model_values, MODELS, set(models, Constant::Model)),
            (self.has_others, OTHERS, set(&["o1", "o2"], Constant::Model)),
        ];
        let given = entries.into_iter().filter(|(is_on, ..)| *is_on);
        given.map(|(_, name, by)| Override { name: name.into(), module: None, by }).collect()
    }
}
