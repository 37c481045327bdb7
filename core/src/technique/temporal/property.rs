//! Temporal formulas about a system, mostly in the forms that a checker takes.

use tlafuzz_tla::syntax::{Binder, Category, Def, Expr, Kind, Name, Op, Type, Unit};

use super::refinement::refinement;
use super::system::{System, number};
use crate::generate::{Swarm, Terms};

/// Once a property has this many temporal operators, with its quantifiers expanded, its other parts stay flat.
/// A checker's tableau grows exponentially with them.
const MAX_MODALS: usize = 8;

/// What stands above a formula.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Nesting {
    /// Only conjunctions.
    Top,
    /// No temporal operator.
    Outside,
    Inside,
}

#[derive(Clone, Copy)]
enum Form {
    Modal,
    TwoModals,
    LeadsTo,
    Connective(Op),
    Quantified,
    Labelled,
    Named,
    Let,
    /// `[][A]_v`.
    Steps,
    /// `[]<><<A>>_v` or `<>[][A]_v`.
    InTheEnd,
    Fair,
    /// `<><<A>>_v`, which few checkers take.
    SomeStep,
}

impl Form {
    fn modals(self) -> usize {
        match self {
            Form::TwoModals | Form::LeadsTo => 2,
            Form::Modal | Form::InTheEnd | Form::Fair | Form::SomeStep => 1,
            _ => 0,
        }
    }
}

pub(super) struct Property<'p, 'g> {
    system: &'p System,
    swarm: &'p Swarm,
    terms: Terms<'g>,
    /// The names that quantifiers and parameters give to places.
    places: Vec<Name>,
    /// How many of them are parameters.
    parameters: usize,
    /// A label within another would list other names.
    has_label: bool,
    /// Whether connectives and temporal operators are to lie deep within each other.
    is_bushy: bool,
    /// How many copies of the formula in hand the quantifiers around it make.
    copies: usize,
    /// The temporal operators so far, in all copies.
    modals: usize,
    /// The state predicates so far that use no bound name.
    predicates: Vec<Expr>,
    units: Vec<Unit>,
}

impl<'p, 'g> Property<'p, 'g> {
    /// The definitions, of which the last is `Prop`.
    pub(super) fn draw(system: &'p System, swarm: &'p Swarm, mut terms: Terms<'g>) -> Vec<Unit> {
        let is_bushy = terms.choices.chance(1, 3);
        let depth = if is_bushy { 4 } else { *terms.choices.pick(&[1, 2, 2, 3, 3]) };
        let (places, parameters, has_label, modals, predicates, units) = Default::default();
        let mut own = Property {
            system,
            swarm,
            terms,
            places,
            parameters,
            has_label,
            is_bushy,
            copies: 1,
            modals,
            predicates,
            units,
        };
        let body = own.temporal(depth, Nesting::Top);
        let is_refinement = swarm.has(Category::Instances) && own.terms.choices.chance(1, 2);
        let body = if is_refinement { refinement(system, body, &mut own.terms, &mut own.units) } else { body };
        own.units.into_iter().chain([Unit::Def(Def::new("Prop", body))]).collect()
    }

    fn operand(&mut self, depth: usize, place: Nesting) -> Expr {
        let is_temporal = depth > 0 && self.terms.choices.chance(if place == Nesting::Inside { 3 } else { 5 }, 6);
        match self.terms.choices.below(24) {
            _ if is_temporal => self.temporal(depth, place),
            23 if place != Nesting::Top => self.constant(),
            22 if self.swarm.weight(Op::Enabled) > 0 => {
                Op::Enabled.of([self.system.some_action(&mut self.terms.choices)])
            }
            _ => self.predicate(),
        }
    }

    /// One that comes again ties the parts of a formula together, so that it matters at which step each is read.
    fn predicate(&mut self) -> Expr {
        if !self.predicates.is_empty() && self.terms.choices.chance(if self.is_bushy { 3 } else { 1 }, 4) {
            let again = self.terms.choices.pick(&self.predicates).clone();
            return if self.terms.choices.chance(1, 2) { Op::Not.of([again]) } else { again };
        }
        let new = self.system.predicate(&mut self.terms, &self.places);
        self.predicates.extend((self.places.is_empty() && new.size() <= 3).then(|| new.clone()));
        new
    }

    fn constant(&mut self) -> Expr {
        let choices = &mut self.terms.choices;
        let place = self.places.last().map_or_else(|| self.system.place(choices), |own| Expr::name(own.clone()));
        match choices.chance(1, 3) {
            true => Expr::bool(choices.chance(1, 2)),
            false => choices.pick(&[Op::Less, Op::Neq, Op::Eq]).of([place, self.system.place(choices)]),
        }
    }

    fn form(&mut self, depth: usize, place: Nesting) -> Form {
        let (is_deep, is_free) = (depth > 1, !self.swarm.is_portable());
        let has = |category| is_deep && self.swarm.has(category);
        let stress = |wanted: bool| if self.is_bushy && wanted { 6 } else { 1 };
        let (above, within) = (stress(place != Nesting::Inside), stress(place == Nesting::Inside));
        let forms = [
            (Form::Modal, 24 * above, true),
            (Form::TwoModals, 20, true),
            (Form::LeadsTo, 16 * above, true),
            (Form::Connective(Op::Not), 16, is_deep),
            (Form::Connective(Op::And), 12 * within, is_deep),
            (Form::Connective(Op::Or), 12 * within, is_deep),
            (Form::Connective(Op::Implies), 14 * within, is_deep),
            (Form::Connective(Op::If), 3, has(Category::Control)),
            (Form::Connective(Op::Equiv), 1, is_deep),
            (Form::Quantified, 18, is_free && has(Category::Quantifiers)),
            (Form::Labelled, 1, is_free && is_deep && !self.has_label),
            (Form::Named, 8, has(Category::Operators)),
            (Form::Let, 3, is_free && has(Category::Control)),
            (Form::Steps, 8, place == Nesting::Top),
            (Form::InTheEnd, 16, place != Nesting::Inside),
            (Form::Fair, 12, is_free && place != Nesting::Inside),
            (Form::SomeStep, 1, !is_free),
        ];
        let forms = forms.map(|(form, weight, is_on)| (form, if is_on { weight } else { 0 }));
        self.terms.choices.weighted(&forms).unwrap_or(Form::Modal)
    }

    fn temporal(&mut self, depth: usize, place: Nesting) -> Expr {
        let depth = if self.modals + self.copies > MAX_MODALS { 1 } else { depth };
        let (less, inner) = (depth.saturating_sub(1), if place == Nesting::Inside { place } else { Nesting::Outside });
        let [modal, dual] = *self.terms.choices.pick(&[[Op::Eventually, Op::Always], [Op::Always, Op::Eventually]]);
        let form = self.form(depth, place);
        self.modals += self.copies * form.modals();
        match form {
            Form::Modal if self.is_bushy && less > 1 => modal.of([self.temporal(less, Nesting::Inside)]),
            Form::Modal => modal.of([self.operand(less, Nesting::Inside)]),
            Form::TwoModals => modal.of([dual.of([self.operand(less.saturating_sub(1), Nesting::Inside)])]),
            Form::LeadsTo => Op::LeadsTo.of([0, 1].map(|_| self.operand(less, Nesting::Inside))),
            // A negation costs no depth now and then, so that negations meet.
            Form::Connective(Op::Not) if self.terms.choices.chance(1, 3) => Op::Not.of([self.temporal(depth, inner)]),
            Form::Connective(Op::Not) => Op::Not.of([self.temporal(less, inner)]),
            Form::Connective(Op::If) => {
                Op::If.of([self.operand(0, inner), self.temporal(less, inner), self.operand(less, inner)])
            }
            Form::Connective(op) => {
                let place = if op == Op::And { place } else { inner };
                let mut operands = [self.operand(less, place), self.temporal(less, place)];
                operands.rotate_left(self.terms.choices.below(2));
                op.of(operands)
            }
            Form::Quantified => self.quantified(less, inner),
            Form::Labelled => {
                self.has_label = true;
                let bound = self.places[self.parameters..].to_vec();
                Kind::Label(self.terms.fresh("label"), bound, self.temporal(less, place).into()).into()
            }
            Form::Named => self.named(less, place),
            Form::Let => {
                // A label in a LET definition lists no name from outside it.
                self.has_label = true;
                let name = self.terms.fresh("t");
                Expr::define(Def::new(name.clone(), self.temporal(less, place)), Expr::name(name))
            }
            Form::Steps => Op::Always.of([self.step(Op::OrStutter)]),
            Form::InTheEnd => {
                modal.of([dual.of([self.step(if dual == Op::Always { Op::OrStutter } else { Op::NoStutter })])])
            }
            Form::Fair => {
                let (op, choices) =
                    (if modal == Op::Always { Op::StrongFair } else { Op::WeakFair }, &mut self.terms.choices);
                op.of([self.system.subscript(choices), self.system.some_action(choices)])
            }
            Form::SomeStep => Op::Eventually.of([self.step(Op::NoStutter)]),
        }
    }

    /// `[A]_v` or `<<A>>_v`, for an action of the system or a relation between two states.
    fn step(&mut self, op: Op) -> Expr {
        let action = match self.terms.choices.below(3) {
            0 => self.system.some_action(&mut self.terms.choices),
            _ => {
                let [before, after] = [0, 1].map(|_| self.system.predicate(&mut self.terms, &self.places));
                let after =
                    if after.any(&|own| own.row() == Some(Op::Enabled)) { after } else { Op::Prime.of([after]) };
                self.terms.choices.pick(&[Op::Implies, Op::And, Op::Or]).of([before, after])
            }
        };
        op.of([action, self.system.subscript(&mut self.terms.choices)])
    }

    fn quantified(&mut self, depth: usize, place: Nesting) -> Expr {
        let (name, choices) = (self.terms.fresh("i"), &mut self.terms.choices);
        let binder = *choices.pick(&[Binder::Forall, Binder::Exists]);
        let (set, size) = match choices.below(16) {
            15 => (Op::Enumerate.of([]), 1),
            14 => (Op::Range.of([1, 0].map(number)), 1),
            0..=6 if self.places.is_empty() && place != Nesting::Inside => {
                (self.system.all_places(), self.system.places)
            }
            _ => (Op::Enumerate.of([0, 1].map(|_| self.system.place(choices))), 2),
        };
        self.places.push(name.clone());
        self.copies *= size;
        let body = self.temporal(depth, place);
        self.copies /= size;
        self.places.pop();
        Expr::bind(binder, name, set, body)
    }

    /// A definition that takes the places in scope, or now and then a formula.
    fn named(&mut self, depth: usize, place: Nesting) -> Expr {
        let name = self.terms.fresh("Temporal");
        let mut args: Vec<Expr> = self.places.iter().cloned().map(Expr::name).collect();
        let mut params: Vec<(Name, Type)> = self.places.iter().map(|own| (own.clone(), Type::Int)).collect();
        let outer = std::mem::replace(&mut self.parameters, self.places.len());
        let mut body = self.temporal(depth, place);
        self.parameters = outer;
        if self.terms.choices.chance(1, 8) {
            params.push((self.terms.fresh("p"), Type::Bool));
            args.push(self.operand(0, Nesting::Inside));
            body = Op::Or.of([Op::Always.of([Expr::name(params[params.len() - 1].0.clone())]), body]);
        }
        self.units.push(Unit::Def(Def::typed(name.clone(), &params, &Type::Bool, body)));
        Expr::call(name, args)
    }
}
