//! A small system with cycles: a place (the value of `pc`), a flag, perhaps some data, and actions that may be fair.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Binder, Category, Def, Expr, Name, Op, Type};

use crate::generate::{Choices, Known, Manner, Swarm, Terms, cast};
use crate::technique::number;

pub(super) const PLACE: &str = "pc";
const FLAG: &str = "flag";
const KIND: &str = "kind";
const LAP: &str = "lap";
pub(super) const VARIABLES: &str = "vars";

pub(super) struct System {
    /// The number of places. `pc` ranges over `0..places - 1`.
    pub(super) places: usize,
    /// The place, the flag, and the data if there is any.
    pub(super) variables: Vec<Known>,
    /// Each action's name, and whether it takes a place as its argument.
    pub(super) actions: Vec<(Name, bool)>,
    /// Whether a further variable has a value of another kind in each place. No term compares two of those.
    has_kinds: bool,
    /// The number of values of a further variable that counts the steps of the first action, or 0 if there is none.
    laps: usize,
}

impl System {
    pub(super) fn draw(choices: &mut Choices<'_>, swarm: &Swarm, may_have_data: bool, most_actions: usize) -> System {
        let (places, count) = (choices.within(2..=4), choices.within(2..=most_actions));
        let actions = (0..count).map(|index| (format!("Action{index}").into(), choices.chance(1, 6))).collect();
        let mut variables = vec![Known::global(PLACE, Type::Int), Known::global(FLAG, Type::Bool)];
        if choices.chance(1, 4) && may_have_data {
            variables.push(Known::global("var0", swarm.draw_type(choices, 1)));
        }
        System { places, variables, actions, has_kinds: false, laps: 0 }
    }

    /// Now and then, the system with a variable whose values cannot be compared.
    pub(super) fn with_kinds(self, choices: &mut Choices<'_>, swarm: &Swarm) -> System {
        System { has_kinds: choices.chance(1, 6) && swarm.has(Category::Untyped), ..self }
    }

    /// The system with `laps` times as many states.
    pub(super) fn with_laps(self, laps: usize) -> System {
        System { laps, ..self }
    }

    /// All variables. The place comes first, so that comparing two tuples of them stops before any kinds meet.
    pub(super) fn declared(&self) -> Vec<Known> {
        let further = [(KIND, self.has_kinds), (LAP, self.laps > 0)].into_iter().filter(|(_, is_there)| *is_there);
        self.variables.iter().cloned().chain(further.map(|(name, _)| Known::global(name, Type::Int))).collect()
    }

    /// The equation that gives the variable of many kinds its value, in the state that `when` leads to.
    fn kind(&self, when: impl Fn(Expr) -> Expr) -> Option<Expr> {
        let kinds = Op::Tuple.of([number(1), Expr::string("a"), Expr::bool(true), Op::Enumerate.of([])]);
        let index = Op::Plus.of([when(Expr::name(PLACE)), number(1)]);
        let value = Op::Apply.of([cast("kinds".into(), &Type::seq(Type::Int), kinds), index]);
        self.has_kinds.then(|| Op::Eq.of([when(Expr::name(KIND)), value]))
    }

    pub(super) fn place(&self, choices: &mut Choices<'_>) -> Expr {
        number(choices.below(self.places))
    }

    pub(super) fn all_places(&self) -> Expr {
        Op::Range.of([0, self.places - 1].map(number))
    }

    /// A state predicate. `places` are the names in scope that stand for a place.
    pub(super) fn predicate(&self, terms: &mut Terms<'_>, places: &[Name]) -> Expr {
        let choices = &mut terms.choices;
        let place = match places.last().filter(|_| !choices.chance(1, 4)) {
            Some(name) => Expr::name(name.clone()),
            None => self.place(choices),
        };
        match choices.below(if self.variables.len() > 2 { 12 } else { 10 }) {
            0..=2 => Op::Eq.of([Expr::name(PLACE), place]),
            3 | 4 => Op::Neq.of([Expr::name(PLACE), place]),
            5 => choices.pick(&[Op::LessEq, Op::Greater]).of([Expr::name(PLACE), place]),
            6 | 7 => Expr::name(FLAG),
            8 => Op::Not.of([Expr::name(FLAG)]),
            _ => terms.test(),
        }
    }

    pub(super) fn init(&self, terms: &mut Terms<'_>) -> Expr {
        let place = match terms.choices.chance(1, 5) {
            true => Op::In.of([Expr::name(PLACE), Op::Enumerate.of([number(0), self.place(&mut terms.choices)])]),
            false => Op::Eq.of([Expr::name(PLACE), number(0)]),
        };
        let flag = match terms.choices.chance(1, 5) {
            true => Op::In.of([Expr::name(FLAG), Op::Boolean.of([])]),
            false => Op::Eq.of([Expr::name(FLAG), Expr::bool(terms.choices.chance(1, 3))]),
        };
        let data = self.variables[2..].iter().map(|var| Op::Eq.of([var.term.clone(), terms.literal(&var.ty, true)]));
        let lap =
            self.laps.checked_sub(1).map(|last| Op::In.of([Expr::name(LAP), Op::Range.of([0, last].map(number))]));
        Op::And.of([place, flag].into_iter().chain(data).chain(self.kind(|now| now)).chain(lap))
    }

    pub(super) fn action(&self, index: usize, terms: &mut Terms<'_>) -> Def {
        let (name, has_parameter) = self.actions[index].clone();
        let params = Vec::from_iter(has_parameter.then(|| (Name::from("i"), Type::Int)));
        let names = params.iter().map(|(name, _)| name.clone()).collect_vec();
        let guard = (has_parameter || terms.choices.chance(3, 5)).then(|| self.predicate(terms, &names));
        let (place, choices) = (Expr::name(PLACE), &mut terms.choices);
        let is_last = Op::Eq.of([place.clone(), number(self.places - 1)]);
        let following = Op::Plus.of([place.clone(), number(1)]);
        let moves = match choices.below(8) {
            0..=2 => Expr::assign(PLACE, Op::If.of([is_last, number(0), following])),
            3 => Expr::assign(PLACE, Op::If.of([is_last, place, following])),
            4 => Expr::assign(PLACE, names.first().cloned().map_or_else(|| self.place(choices), Expr::name)),
            5 => Op::In.of([Op::Prime.of([place]), Op::Enumerate.of([0, 1].map(|_| self.place(choices)))]),
            _ => Op::Unchanged.of([place]),
        };
        let flips = match choices.below(8) {
            0..=3 => Op::Unchanged.of([Expr::name(FLAG)]),
            4 | 5 => Expr::assign(FLAG, Op::Not.of([Expr::name(FLAG)])),
            6 => Expr::assign(FLAG, Expr::bool(choices.chance(2, 3))),
            _ => Op::In.of([Op::Prime.of([Expr::name(FLAG)]), Op::Boolean.of([])]),
        };
        let data = self.variables.get(2).map(|data| match terms.choices.chance(1, 2) {
            true => terms.action(std::slice::from_ref(data), Manner::TOTAL),
            false => Op::Unchanged.of([data.term.clone()]),
        });
        let kind = self.kind(|next| Op::Prime.of([next]));
        let lap = (self.laps > 0).then(|| match index {
            0 => Expr::assign(LAP, Op::Mod.of([Op::Plus.of([Expr::name(LAP), number(1)]), number(self.laps)])),
            _ => Op::Unchanged.of([Expr::name(LAP)]),
        });
        let body = Op::And.of([guard, Some(moves), Some(flips), data, kind, lap].into_iter().flatten());
        if has_parameter { Def::typed(name, &params, &Type::Bool, body) } else { Def::new(name, body) }
    }

    /// Applies `formula` to a call of an action. If the action has a parameter, `binder` binds it around the result.
    pub(super) fn about(&self, index: usize, binder: Binder, formula: impl FnOnce(Expr) -> Expr) -> Expr {
        match self.actions[index].clone() {
            (name, true) => {
                Expr::bind(binder, "j".into(), self.all_places(), formula(Expr::call(name, [Expr::name("j")])))
            }
            (name, false) => formula(Expr::name(name)),
        }
    }

    /// A call of one of the actions, or `Next`.
    pub(super) fn some_action(&self, choices: &mut Choices<'_>) -> Expr {
        match choices.below(self.actions.len() + 1).checked_sub(1) {
            Some(index) => self.about(index, Binder::Exists, |action| action),
            None => Expr::name("Next"),
        }
    }

    pub(super) fn subscript(&self, choices: &mut Choices<'_>) -> Expr {
        Expr::name(*choices.pick(&[VARIABLES, VARIABLES, VARIABLES, PLACE, FLAG]))
    }

    /// Rules out one state, or the steps from one place to another.
    pub(super) fn constraint(&self, is_of_steps: bool, choices: &mut Choices<'_>) -> Expr {
        let mut is_elsewhere = |place: Expr| Op::Neq.of([place, self.place(choices)]);
        let otherwise = if is_of_steps { is_elsewhere(Op::Prime.of([Expr::name(PLACE)])) } else { Expr::name(FLAG) };
        Op::Or.of([is_elsewhere(Expr::name(PLACE)), otherwise])
    }

    /// The fairness conjuncts that follow `Init /\ [][Next]_vars`.
    pub(super) fn fairness(&self, choices: &mut Choices<'_>) -> Vec<Expr> {
        let mut conjuncts = Vec::new();
        for index in 0..self.actions.len() {
            if let Some(op) = *choices.pick(&[Some(Op::WeakFair), Some(Op::StrongFair), None, Some(Op::WeakFair)]) {
                conjuncts.push(self.about(index, Binder::Forall, |action| op.of([self.subscript(choices), action])));
            }
        }
        if choices.chance(1, 4) {
            conjuncts.push(Op::WeakFair.of([Expr::name(VARIABLES), self.some_action(choices)]));
        }
        // Each copy doubles the normal form, whose size then does not fit 32 bits. Fewer would only make a checker slow.
        if choices.chance(1, 64) {
            let strong = Op::StrongFair.of([Expr::name(VARIABLES), Expr::name("Next")]);
            conjuncts.push(Expr::bind(Binder::Forall, "copy".into(), Op::Range.of([number(1), number(33)]), strong));
        }
        conjuncts
    }
}
