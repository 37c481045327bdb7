//! Temporal formulas about a system, mostly in the forms that a checker takes.

use tlafuzz_tla::syntax::{Binder, Category, Def, Expr, Kind, Name, Op, Type, Unit};

use super::refinement::{abstraction, refinement};
use super::system::System;
use crate::generate::{Swarm, Terms};
use crate::technique::number;

/// Once a property has this many temporal operators, with its quantifiers expanded, its other parts stay flat.
/// A checker's tableau grows exponentially with them.
const MAX_MODALS: usize = 8;

/// Where a subformula stands in the property.
#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    /// Under conjunctions only.
    Top,
    /// Under connectives or quantifiers, but no temporal operator.
    Outside,
    /// Under a temporal operator.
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

/// Generates the property of one system.
pub(super) struct Property<'p, 'g> {
    system: &'p System,
    swarm: &'p Swarm,
    terms: Terms<'g>,
    /// The names in scope that stand for a value of `pc`: first parameters, then names that quantifiers bind.
    places: Vec<Name>,
    /// How many of `places` are parameters.
    parameters: usize,
    /// Whether no further label may be made. A label within another would have to list other names.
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
    /// Draws the property's definitions, of which the last is `Prop`.
    pub(super) fn draw(system: &'p System, swarm: &'p Swarm, mut terms: Terms<'g>) -> Vec<Unit> {
        let is_bushy = terms.choices.chance(1, 3);
        let depth = if is_bushy { 4 } else { *terms.choices.pick(&[1, 2, 2, 3, 3]) };
        let mut property = Property {
            system,
            swarm,
            terms,
            places: Vec::new(),
            parameters: 0,
            has_label: false,
            is_bushy,
            copies: 1,
            modals: 0,
            predicates: Vec::new(),
            units: Vec::new(),
        };
        let is_abstraction =
            !swarm.is_portable() && swarm.has(Category::Instances) && property.terms.choices.chance(1, 3);
        let mut body = match is_abstraction {
            true => abstraction(system, &mut property.terms, &mut property.units),
            false => property.temporal(depth, Nesting::Top),
        };
        if !is_abstraction && swarm.has(Category::Instances) && property.terms.choices.chance(1, 2) {
            body = refinement(system, body, &mut property.terms, &mut property.units);
        }
        property.units.into_iter().chain([Unit::Def(Def::new("Prop", body))]).collect()
    }

    fn operand(&mut self, depth: usize, nesting: Nesting) -> Expr {
        let is_temporal = depth > 0 && self.terms.choices.chance(if nesting == Nesting::Inside { 3 } else { 5 }, 6);
        match self.terms.choices.below(24) {
            _ if is_temporal => self.temporal(depth, nesting),
            23 if nesting != Nesting::Top => self.constant(),
            22 if self.swarm.allows(Op::Enabled) => Op::Enabled.of([self.system.some_action(&mut self.terms.choices)]),
            _ => self.predicate(),
        }
    }

    /// A state predicate. Reusing one ties a formula's parts together, so that it matters at which step each is read.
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
        let left = self.places.last().cloned().map_or_else(|| self.system.place(choices), Expr::name);
        match choices.chance(1, 3) {
            true => Expr::bool(choices.chance(1, 2)),
            false => choices.pick(&[Op::Less, Op::Neq, Op::Eq]).of([left, self.system.place(choices)]),
        }
    }

    fn form(&mut self, depth: usize, nesting: Nesting) -> Form {
        let (is_deep, is_free) = (depth > 1, !self.swarm.is_portable());
        let has = |category| is_deep && self.swarm.has(category);
        let stress = |wanted: bool| if self.is_bushy && wanted { 6 } else { 1 };
        let (above, within) = (stress(nesting != Nesting::Inside), stress(nesting == Nesting::Inside));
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
            (Form::Steps, 8, nesting == Nesting::Top),
            (Form::InTheEnd, 16, nesting != Nesting::Inside),
            (Form::Fair, 12, is_free && nesting != Nesting::Inside),
            (Form::SomeStep, 1, !is_free),
        ];
        let forms = forms.map(|(form, weight, is_on)| (form, if is_on { weight } else { 0 }));
        self.terms.choices.weighted(&forms).unwrap_or(Form::Modal)
    }

    fn temporal(&mut self, depth: usize, nesting: Nesting) -> Expr {
        let depth = if self.modals + self.copies > MAX_MODALS { 1 } else { depth };
        let (less, inner) =
            (depth.saturating_sub(1), if nesting == Nesting::Inside { nesting } else { Nesting::Outside });
        let [modal, dual] = *self.terms.choices.pick(&[[Op::Eventually, Op::Always], [Op::Always, Op::Eventually]]);
        let form = self.form(depth, nesting);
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
                let nesting = if op == Op::And { nesting } else { inner };
                let mut operands = [self.operand(less, nesting), self.temporal(less, nesting)];
                operands.rotate_left(self.terms.choices.below(2));
                op.of(operands)
            }
            Form::Quantified => self.quantified(less, inner),
            Form::Labelled => {
                self.has_label = true;
                let bound = self.places[self.parameters..].to_vec();
                Kind::Label(self.terms.fresh("label"), bound, self.temporal(less, nesting).into()).into()
            }
            Form::Named => self.named(less, nesting),
            Form::Let => {
                // A label in a LET definition lists no name from outside it.
                self.has_label = true;
                let name = self.terms.fresh("t");
                Expr::define(Def::new(name.clone(), self.temporal(less, nesting)), Expr::name(name))
            }
            Form::Steps => Op::Always.of([self.step(Op::OrStutter)]),
            Form::InTheEnd => {
                modal.of([dual.of([self.step(if dual == Op::Always { Op::OrStutter } else { Op::NoStutter })])])
            }
            Form::Fair => {
                let op = if modal == Op::Always { Op::StrongFair } else { Op::WeakFair };
                op.of([
                    self.system.subscript(&mut self.terms.choices),
                    self.system.some_action(&mut self.terms.choices),
                ])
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
                let has_enabled = after.any(&|expr| expr.operator() == Some(Op::Enabled));
                let after = if has_enabled { after } else { Op::Prime.of([after]) };
                self.terms.choices.pick(&[Op::Implies, Op::And, Op::Or]).of([before, after])
            }
        };
        op.of([action, self.system.subscript(&mut self.terms.choices)])
    }

    fn quantified(&mut self, depth: usize, nesting: Nesting) -> Expr {
        let (name, choices) = (self.terms.fresh("i"), &mut self.terms.choices);
        let binder = *choices.pick(&[Binder::Forall, Binder::Exists]);
        let (set, size) = match choices.below(16) {
            15 => (Op::Enumerate.of([]), 1),
            14 => (Op::Range.of([1, 0].map(number)), 1),
            0..=6 if self.places.is_empty() && nesting != Nesting::Inside => {
                (self.system.all_places(), self.system.places)
            }
            _ => (Op::Enumerate.of([0, 1].map(|_| self.system.place(choices))), 2),
        };
        self.places.push(name.clone());
        self.copies *= size;
        let body = self.temporal(depth, nesting);
        self.copies /= size;
        self.places.pop();
        Expr::bind(binder, name, set, body)
    }

    /// A call of a new definition. Its parameters are the places in scope, and now and then also a state predicate.
    fn named(&mut self, depth: usize, nesting: Nesting) -> Expr {
        let name = self.terms.fresh("Temporal");
        let mut args: Vec<Expr> = self.places.iter().cloned().map(Expr::name).collect();
        let mut params: Vec<(Name, Type)> = self.places.iter().map(|param| (param.clone(), Type::Int)).collect();
        let outer = std::mem::replace(&mut self.parameters, self.places.len());
        let mut body = self.temporal(depth, nesting);
        self.parameters = outer;
        if self.terms.choices.chance(1, 8) {
            let param = self.terms.fresh("p");
            params.push((param.clone(), Type::Bool));
            args.push(self.operand(0, Nesting::Inside));
            body = Op::Or.of([Op::Always.of([Expr::name(param)]), body]);
        }
        self.units.push(Unit::Def(Def::typed(name.clone(), &params, &Type::Bool, body)));
        Expr::call(name, args)
    }
}
