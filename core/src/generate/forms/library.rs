//! The operators of the standard modules whose operands are more than their types say.

use tlafuzz_tla::syntax::{Binder, Category, Expr, Op, Type};

use crate::generate::Terms;
use crate::generate::term::Want;

impl Terms<'_> {
    /// `None` for a row that its signature describes in full.
    pub(super) fn library(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        Some(match op {
            Op::SelectSeq => {
                let (sequence, element) = (self.term(want.part(want.of, want.is_anchored)), want.of.parts()[0].clone());
                let call =
                    op.of([sequence, self.lambda(std::slice::from_ref(&element), |terms, _| terms.comparison())]);
                self.with_typed_lambda(call, 1, Type::operator([element], Type::Bool))
            }
            Op::SortSeq if *want.of == Type::seq(Type::Int) => {
                let order = *self.choices.pick(&[Op::Less, Op::Greater, Op::LessEq]);
                let precedes = self.lambda(&[Type::Int, Type::Int], |_, items| order.of(items.to_vec()));
                op.of([self.term(want.part(want.of, true)), precedes])
            }
            Op::SortSeq => self.leaf(want),
            Op::FoldSet | Op::FoldSeq => self.fold(op, want),
            Op::MkSeq => {
                let (length, item) = (Expr::int(self.choices.within(0..=3) as i64), want.of.parts()[0]);
                let call = op.of([length, self.lambda(&[Type::Int], |terms, _| terms.part(want, item))]);
                self.with_typed_lambda(call, 1, Type::operator([Type::Int], item.clone()))
            }
            Op::FunAsSeq => {
                let capacity = self.choices.within(1..=3) as i64;
                let function = self.on_interval(Expr::int(capacity), want.of.parts()[0], want);
                let length = Op::Mod.of([self.leaf(want.part(&Type::Int, true)), Expr::int(capacity + 1)]);
                op.of([function, length, Expr::int(capacity)])
            }
            Op::Assert => {
                let test = self.body(want.part(&Type::Bool, true));
                op.of([Op::Or.of([test.clone(), Op::Not.of([test])]), self.literal(&Type::Str, true)])
            }
            Op::ToString => op.of([self.term(want.part(&Type::Int, true))]),
            Op::VariantTag | Op::VariantFilter | Op::VariantGet | Op::VariantGetOr => self.unwrapping(op, want),
            _ if op.category() == Category::Bags => self.of_bags(op, want),
            _ => return None,
        })
    }

    /// `[x \in 1..length |-> e]`.
    pub(super) fn on_interval(&mut self, length: Expr, item: &Type, want: Want<'_>) -> Expr {
        let name = self.fresh("x");
        let body = self.within(&[(name.clone(), Type::Int)], |terms| terms.term(want.part(item, false)));
        Expr::bind(Binder::Function, name, Op::Range.of([Expr::int(1), length]), body)
    }

    /// Over a set it mostly joins by an operator that commutes, so that the order cannot matter.
    fn fold(&mut self, op: Op, want: Want<'_>) -> Expr {
        let types = self.operand_types(op, want.of);
        let joins: &[Op] = match want.of {
            _ if op == Op::FoldSeq || self.choices.chance(1, 4) => &[],
            Type::Int => &[Op::Plus, Op::Times],
            Type::Bool => &[Op::And, Op::Or, Op::Equiv],
            Type::Set(_) => &[Op::Union, Op::Intersect],
            _ => &[],
        };
        let join = self.pick_row(joins);
        let combine = self.lambda(&[want.of.clone(), types[2].parts()[0].clone()], |terms, params| {
            let Some(join) = join else { return terms.part(want, want.of) };
            let rest = terms.known_that(|known| known.term != params[0]);
            join.of([params[0].clone(), terms.only_knowing(rest, |terms| terms.term(want.part(want.of, true)))])
        });
        let call = op.of([combine, self.term(want.part(want.of, false)), self.term(want.part(&types[2], false))]);
        self.with_typed_lambda(call, 0, types[0].clone())
    }

    fn unwrapping(&mut self, op: Op, want: Want<'_>) -> Expr {
        let payload = if op == Op::VariantFilter { want.of.parts()[0] } else { want.of };
        let tag_in = |whole: &Type| match whole {
            Type::Variant(row) => row.entries.iter().find(|entry| op == Op::VariantTag || entry.1 == *payload).cloned(),
            _ => None,
        };
        let whole = self.known_type(|whole| tag_in(whole).is_some());
        let whole = whole.unwrap_or_else(|| self.swarm.draw_variant(&mut self.choices, payload));
        let tag = Expr::string(tag_in(&whole).map(|(tag, _)| tag).unwrap_or_default());
        let operand = match op {
            // A filter shows nothing unless it has several to tell apart.
            Op::VariantFilter if self.choices.chance(1, 2) => {
                Op::Enumerate.of((0..4).map(|index| self.leaf(want.part(&whole, index > 0))))
            }
            Op::VariantFilter => self.term(want.part(&Type::set(whole), false)),
            _ => self.term(want.part(&whole, false)),
        };
        match op {
            Op::VariantTag => op.of([operand]),
            Op::VariantGetOr => op.of([tag, operand, self.term(want.part(payload, true))]),
            _ => op.of([tag, operand]),
        }
    }

    fn of_bags(&mut self, op: Op, want: Want<'_>) -> Expr {
        let types = self.operand_types(op, want.of);
        let operand = |(own, pattern): (&Type, &Type)| match pattern {
            Type::Function(..) => self.bag(want.part(own, false)),
            Type::Set(element) if matches!(**element, Type::Function(..)) => {
                Op::Enumerate.of([0, 1].map(|_| self.bag(want.part(own.parts()[0], false))))
            }
            Type::Operator(..) => self.lambda(&[own.parts()[0].clone()], |terms, _| terms.part(want, own.parts()[1])),
            _ => self.term(want.part(own, false)),
        };
        let call = op.of(types.iter().zip(&op.signature().operands).map(operand).collect::<Vec<_>>());
        match op {
            Op::BagOfAll => self.with_typed_lambda(call, 0, types[0].clone()),
            Op::EmptyBag => self.anchor(call, want.of, false),
            _ => call,
        }
    }

    /// Mostly a function whose values are positive.
    fn bag(&mut self, want: Want<'_>) -> Expr {
        let elements = Type::set(want.of.parts()[0].clone());
        match self.choices.below(4) {
            0 => Op::SetToBag.of([self.term(want.part(&elements, false))]),
            1 => {
                let (set, copies) = (self.term(want.part(&elements, false)), self.choices.within(1..=3));
                Expr::bind(Binder::Function, self.fresh("x"), set, Expr::int(copies as i64))
            }
            2 if want.depth > 0
                && let Some(op) = self.pick_row(&[Op::BagAdd, Op::BagSubtract, Op::EmptyBag]) =>
            {
                self.of_bags(op, want)
            }
            _ => self.leaf(want),
        }
    }
}
