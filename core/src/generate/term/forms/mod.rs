//! Builds the rows of the operator table that bind names, or whose operands must meet more than a type signature.

mod binders;
mod definitions;
mod functions;
mod generic;
mod library;
mod membership;
mod recursion;
mod steps;
mod untyped;

use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, Op, Type};

use super::{Terms, Want};

impl Terms<'_> {
    /// Builds a row that needs special handling. Returns `None` if the row is to be built from its signature.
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
            // A checker compares the members of a set of sets, and has separate code for each form of set.
            Op::Enumerate if matches!(want.ty.parts()[0], Type::Set(_)) && self.choices.chance(1, 2) => {
                let (start, member) = (self.choices, want.part(want.ty.parts()[0], want.is_anchored));
                op.of([self.term(member), self.near_copy(start, member)])
            }
            Op::Enumerate | Op::Tuple | Op::Record | Op::Variant => {
                self.constructor(want.ty, want.is_anchored, |terms, part, is_anchored| {
                    terms.term(want.part(part, is_anchored))
                })
            }
            Op::Product | Op::RecordSet => self.structures(want.ty.parts()[0], |terms, part| {
                terms.term(want.part(&Type::set(part.clone()), want.is_anchored))
            }),
            Op::In | Op::NotIn | Op::SubsetEq | Op::Intersect | Op::SetMinus => return self.membership(op, want),
            Op::Eq | Op::Neq if want.depth > 0 && self.choices.chance(1, 3) => return self.before_and_after(op, want),
            // A symbolic checker is given too few expressions to meet such a pair by chance.
            Op::Eq | Op::Neq if self.swarm.is_portable() && self.choices.chance(1, 6) => {
                return self.lazy_set_comparison(op, want);
            }
            Op::IsFiniteSet => return self.finiteness(want),
            // A symbolic checker cannot enumerate an interval of unknown size, or solve for an unknown power.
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

    /// Picks one of `rows` by weight. Returns `None` if all are off.
    fn pick_row(&mut self, rows: &[Op]) -> Option<Op> {
        let rows: Vec<_> = rows.iter().map(|op| (*op, self.swarm.weight(*op))).filter(|row| row.1 > 0).collect();
        (!rows.is_empty()).then(|| self.choices.weighted(&rows))?
    }

    /// The body of a binder, or a condition. At depth 0 a Boolean is a comparison, since a bare literal tests little.
    pub(super) fn body(&mut self, want: Want<'_>) -> Expr {
        if *want.ty == Type::Bool && want.depth == 0 { self.comparison() } else { self.term(want) }
    }

    /// Compares the innermost name with something.
    pub(crate) fn comparison(&mut self) -> Expr {
        let Some(known) = self.scope.pop() else { return self.literal(&Type::Bool, true) };
        let ops: &[Op] =
            if known.ty == Type::Int { &[Op::Less, Op::Neq, Op::Eq, Op::GreaterEq] } else { &[Op::Neq, Op::Eq] };
        let (op, want) = (*self.choices.pick(ops), Want { ty: &known.ty, depth: 0, is_anchored: true });
        // A test of a new value's membership looks like an assignment, which checkers treat specially.
        let is_new = known.term.operator() == Some(Op::Prime) && self.choices.chance(1, 2);
        let test = match is_new.then(|| self.pick_row(&[Op::In, Op::NotIn])).flatten() {
            Some(op) => op.of([known.term.clone(), self.membership_set(&known.ty, want)]),
            None => op.of([known.term.clone(), self.leaf(want)]),
        };
        self.scope.push(known);
        test
    }

    /// Compares a collection with the result of an operator on it. A checker may store that result as the old value
    /// plus a change, and must then notice when the change has no effect.
    fn before_and_after(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        let collections = self.known_that(|known| !known.ty.parts().is_empty());
        let old = (!collections.is_empty()).then(|| self.choices.pick(&collections))?;
        let (want, has_places) = (want.part(&old.ty, true), self.weight(Op::Except, &old.ty) > 0);
        let new = match has_places && self.choices.chance(1, 2) {
            true => self.except_of(old.term.clone(), want),
            false => self.preferring(old, |terms| terms.operation(want)),
        };
        Some(op.of([new, old.term.clone()]))
    }

    /// Compares a set that a checker may not enumerate, such as `SUBSET S`, with any set of its type.
    fn lazy_set_comparison(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        let ty = self.swarm.draw_lazy_set(&mut self.choices);
        let rows = [Op::Powerset, Op::FunctionSet, Op::Product, Op::RecordSet];
        let row = rows.into_iter().find(|row| self.weight(*row, &ty) > 0)?;
        let first = want.part(&ty, false);
        let lazy = self.form(row, first).unwrap_or_else(|| self.by_signature(row, first));
        Some(op.of([lazy, self.term(want.part(&ty, true))]))
    }

    fn case(&mut self, want: Want<'_>) -> Expr {
        let arms = (0..self.choices.within(1..=2)).map(|index| {
            (self.body(want.part(&Type::Bool, true)), self.term(want.part(want.ty, want.is_anchored || index > 0)))
        });
        let arms = arms.collect();
        let other = (!self.choices.chance(1, 4)).then(|| Box::new(self.term(want.part(want.ty, true))));
        Kind::Case(arms, other).into()
    }

    /// The set of all tuples or records of a type, with each part from a set that `part` makes.
    fn structures(&mut self, element: &Type, mut part: impl FnMut(&mut Self, &Type) -> Expr) -> Expr {
        match element {
            Type::Record(row) => {
                Kind::RecordSet(row.entries.iter().map(|(name, ty)| (name.clone(), part(self, ty))).collect()).into()
            }
            _ => Op::Product.of(element.parts().into_iter().map(|ty| part(self, ty))),
        }
    }
}
