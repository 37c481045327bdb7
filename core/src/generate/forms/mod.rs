//! Builds the rows that bind names, or that take more than their signature says.

mod binders;
mod definitions;
mod functions;
mod library;
mod membership;
mod recursion;
mod steps;
mod untyped;

use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, Op, Type};

use super::Terms;
use super::term::Want;

impl Terms<'_> {
    /// `None` for a row that its signature describes in full.
    pub(super) fn form(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        Some(match op {
            Op::Forall => self.binder(Binder::Forall, want),
            Op::Exists => self.binder(Binder::Exists, want),
            Op::Filter => self.binder(Binder::Filter, want),
            Op::Map => self.binder(Binder::Map, want),
            Op::Function => self.binder(Binder::Function, want),
            Op::Choose => self.choose(want),
            Op::Case => self.case(want),
            Op::Let => self.definition(want),
            // A checker compares the members with each other, in a way of its own for each form.
            Op::Enumerate if matches!(want.of.parts()[0], Type::Set(_)) && self.choices.chance(1, 2) => {
                let (start, member) = (self.choices, want.part(want.of.parts()[0], want.is_anchored));
                op.of([self.term(member), self.variant(start, member)])
            }
            Op::Enumerate | Op::Tuple | Op::Record | Op::Variant => {
                self.constructor(want.of, want.is_anchored, |terms, part, is_anchored| {
                    terms.term(want.part(part, is_anchored))
                })
            }
            Op::Product | Op::RecordSet => self.structures(want.of.parts()[0], |terms, part| {
                terms.term(want.part(&Type::set(part.clone()), want.is_anchored))
            }),
            Op::In | Op::NotIn | Op::SubsetEq | Op::Intersect | Op::SetMinus => return self.membership(op, want),
            Op::Eq | Op::Neq if want.depth > 0 && self.choices.chance(1, 3) => return self.before_and_after(op, want),
            // A symbolic checker is given too few expressions to meet such a pair by chance.
            Op::Eq | Op::Neq if self.swarm.is_portable() && self.choices.chance(1, 6) => {
                return self.of_unlisted(op, want);
            }
            Op::IsFiniteSet => return self.finiteness(want),
            // A symbolic checker cannot list an interval of unknown size, and its solver gives up on unknown powers.
            // It also refuses a zero divisor in a branch that is never taken.
            Op::Range if self.swarm.is_portable() || self.choices.chance(1, 3) => self.short_interval(),
            Op::Div | Op::Mod | Op::Power if self.swarm.is_portable() => {
                let right = if op == Op::Power { 2 } else { self.number().abs().clamp(1, i32::MAX.into()) };
                // A solver seldom manages a power that is not constant, and then the whole case is lost.
                let is_constant = op == Op::Power && !self.choices.chance(1, 16);
                let left =
                    if is_constant { self.literal(&Type::Int, true) } else { self.term(want.part(&Type::Int, true)) };
                op.of([left, Expr::int(right)])
            }
            Op::Apply => self.apply(want),
            Op::Field => self.field(want),
            Op::Domain => self.domain(want),
            Op::Except => self.except(want),
            _ if op.category() == Category::Actions => self.about_steps(op, want),
            _ => return self.library(op, want),
        })
    }

    /// One of these rows, by their weights, unless all are off.
    fn pick_row(&mut self, rows: &[Op]) -> Option<Op> {
        let rows: Vec<_> = rows.iter().map(|op| (*op, self.swarm.weight(*op))).filter(|row| row.1 > 0).collect();
        (!rows.is_empty()).then(|| self.choices.weighted(&rows))?
    }

    /// A test that is a bare literal tests little.
    pub(super) fn body(&mut self, want: Want<'_>) -> Expr {
        if *want.of == Type::Bool && want.depth == 0 { self.comparison() } else { self.term(want) }
    }

    /// Compares the innermost name with something.
    pub(crate) fn comparison(&mut self) -> Expr {
        let Some(known) = self.scope.pop() else { return self.literal(&Type::Bool, true) };
        let ops: &[Op] =
            if known.own == Type::Int { &[Op::Less, Op::Neq, Op::Eq, Op::GreaterEq] } else { &[Op::Neq, Op::Eq] };
        let (op, want) = (*self.choices.pick(ops), Want { of: &known.own, depth: 0, is_anchored: true });
        // A test of a new value's membership looks like an assignment, which checkers treat apart.
        let is_new = known.term.row() == Some(Op::Prime) && self.choices.chance(1, 2);
        let test = match is_new.then(|| self.pick_row(&[Op::In, Op::NotIn])).flatten() {
            Some(op) => op.of([known.term.clone(), self.tested(&known.own, want)]),
            None => op.of([known.term.clone(), self.leaf(want)]),
        };
        self.scope.push(known);
        test
    }

    /// Compares a collection with what an operator makes of it. A checker may keep that as the old value and a change,
    /// which it has to see through where the change is none.
    fn before_and_after(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        let collections = self.known_that(|known| !known.own.parts().is_empty());
        let old = (!collections.is_empty()).then(|| self.choices.pick(&collections))?;
        let (want, has_places) = (want.part(&old.own, true), self.weight(Op::Except, &old.own) > 0);
        let new = match has_places && self.choices.chance(1, 2) {
            true => self.except_of(old.term.clone(), want),
            false => self.preferring(old, |terms| terms.operation(want)),
        };
        Some(op.of([new, old.term.clone()]))
    }

    /// Compares a set that a checker may keep unlisted with any set of its type.
    fn of_unlisted(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        let own = self.swarm.draw_lazy_set(&mut self.choices);
        let rows = [Op::Powerset, Op::FunctionSet, Op::Product, Op::RecordSet];
        let row = rows.into_iter().find(|row| self.weight(*row, &own) > 0)?;
        let first = want.part(&own, false);
        let unlisted = self.form(row, first).unwrap_or_else(|| self.by_signature(row, first));
        Some(op.of([unlisted, self.term(want.part(&own, true))]))
    }

    fn case(&mut self, want: Want<'_>) -> Expr {
        let arms = (0..self.choices.within(1..=2)).map(|index| {
            (self.body(want.part(&Type::Bool, true)), self.term(want.part(want.of, want.is_anchored || index > 0)))
        });
        let arms = arms.collect();
        let other = (!self.choices.chance(1, 4)).then(|| Box::new(self.term(want.part(want.of, true))));
        Kind::Case(arms, other).into()
    }

    /// The set of all tuples or records of a type, with each part from a set that `part` makes.
    fn structures(&mut self, element: &Type, mut part: impl FnMut(&mut Self, &Type) -> Expr) -> Expr {
        match element {
            Type::Record(row) => {
                Kind::RecordSet(row.entries.iter().map(|(name, own)| (name.clone(), part(self, own))).collect()).into()
            }
            _ => Op::Product.of(element.parts().into_iter().map(|own| part(self, own))),
        }
    }
}
