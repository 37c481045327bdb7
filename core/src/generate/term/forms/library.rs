//! The operators of the standard modules whose operands must meet more than a type signature.

use tlafuzz_tla::syntax::{Binder, Category, Expr, Op, Type};

use super::{Terms, Want};

impl Terms<'_> {
    /// Builds a call of a library operator. Returns `None` if the call is to be built from its signature.
    pub(super) fn library(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        Some(match op {
            Op::SelectSeq => {
                let (sequence, element) = (self.term(want.part(want.ty, want.is_anchored)), want.ty.parts()[0].clone());
                let call =
                    op.of([sequence, self.lambda(std::slice::from_ref(&element), |terms, _| terms.comparison())]);
                self.with_typed_lambda(call, 1, Type::operator([element], Type::Bool))
            }
            Op::SortSeq if *want.ty == Type::seq(Type::Int) => {
                let order = *self.choices.pick(&[Op::Less, Op::Greater, Op::LessEq]);
                let precedes = self.lambda(&[Type::Int, Type::Int], |_, items| order.of(items.to_vec()));
                op.of([self.term(want.part(want.ty, true)), precedes])
            }
            Op::SortSeq => self.leaf(want),
            Op::FoldSet | Op::FoldSeq => self.fold(op, want),
            Op::MkSeq => {
                let (length, item) = (Expr::int(self.choices.within(0..=3) as i64), want.ty.parts()[0]);
                let call = op.of([length, self.lambda(&[Type::Int], |terms, _| terms.part(want, item))]);
                self.with_typed_lambda(call, 1, Type::operator([Type::Int], item.clone()))
            }
            Op::FunAsSeq => {
                let capacity = self.choices.within(1..=3) as i64;
                let function = self.on_interval(Expr::int(capacity), want.ty.parts()[0], want);
                let length = Op::Mod.of([self.leaf(want.part(&Type::Int, true)), Expr::int(capacity + 1)]);
                op.of([function, length, Expr::int(capacity)])
            }
            Op::Assert => {
                let test = self.body(want.part(&Type::Bool, true));
                op.of([Op::Or.of([test.clone(), Op::Not.of([test])]), self.literal(&Type::Str, true)])
            }
            Op::ToString => op.of([self.term(want.part(&Type::Int, true))]),
            Op::VariantTag | Op::VariantFilter | Op::VariantGet | Op::VariantGetOr => self.unwrapping(op, want),
            Op::IsABag if self.choices.chance(1, 2) => {
                let function = self.operand_types(op, want.ty).remove(0);
                let set = self.term(want.part(&Type::set(function.parts()[0].clone()), false));
                let copies = Expr::int(self.choices.within(0..=2) as i64 - 1);
                op.of([Expr::bind(Binder::Function, self.fresh("x"), set, copies)])
            }
            _ if op.category() == Category::Bags => self.bag_operation(op, want),
            _ => return None,
        })
    }

    /// `[x \in 1..length |-> e]`.
    pub(super) fn on_interval(&mut self, length: Expr, item: &Type, want: Want<'_>) -> Expr {
        self.function_on(Op::Range.of([Expr::int(1), length]), Type::Int, want.part(item, false))
    }

    /// A fold. One over a set mostly uses a commutative operator, so that the order of the elements cannot matter.
    fn fold(&mut self, op: Op, want: Want<'_>) -> Expr {
        let types = self.operand_types(op, want.ty);
        let joins: &[Op] = match want.ty {
            _ if op == Op::FoldSeq || self.choices.chance(1, 4) => &[],
            Type::Int => &[Op::Plus, Op::Times],
            Type::Bool => &[Op::And, Op::Or, Op::Equiv],
            Type::Set(_) => &[Op::Union, Op::Intersect],
            _ => &[],
        };
        let join = self.pick_row(joins);
        let combine = self.lambda(&[want.ty.clone(), types[2].parts()[0].clone()], |terms, params| {
            let Some(join) = join else { return terms.part(want, want.ty) };
            let rest = terms.known_that(|known| known.term != params[0]);
            join.of([params[0].clone(), terms.only_knowing(rest, |terms| terms.term(want.part(want.ty, true)))])
        });
        let call = op.of([combine, self.term(want.part(want.ty, false)), self.term(want.part(&types[2], false))]);
        self.with_typed_lambda(call, 0, types[0].clone())
    }

    /// An operator that takes a variant, or a set of variants, apart.
    fn unwrapping(&mut self, op: Op, want: Want<'_>) -> Expr {
        let payload = if op == Op::VariantFilter { want.ty.parts()[0] } else { want.ty };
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

    fn bag_operation(&mut self, op: Op, want: Want<'_>) -> Expr {
        let types = self.operand_types(op, want.ty);
        let operand = |(ty, pattern): (&Type, &Type)| match pattern {
            Type::Function(..) => self.bag(want.part(ty, false)),
            Type::Set(element) if matches!(**element, Type::Function(..)) => {
                Op::Enumerate.of([0, 1].map(|_| self.bag(want.part(ty.parts()[0], false))))
            }
            Type::Operator(..) => self.lambda(&[ty.parts()[0].clone()], |terms, _| terms.part(want, ty.parts()[1])),
            _ => self.term(want.part(ty, false)),
        };
        let call = op.of(types.iter().zip(&op.signature().operands).map(operand).collect::<Vec<_>>());
        match op {
            Op::BagOfAll => self.with_typed_lambda(call, 0, types[0].clone()),
            Op::EmptyBag => self.anchor(call, want.ty, false),
            _ => call,
        }
    }

    /// An operand for a bag operator: mostly a function whose values are positive.
    fn bag(&mut self, want: Want<'_>) -> Expr {
        let elements = Type::set(want.ty.parts()[0].clone());
        match self.choices.below(4) {
            0 => Op::SetToBag.of([self.term(want.part(&elements, false))]),
            1 => {
                let (set, copies) = (self.term(want.part(&elements, false)), self.choices.within(1..=3));
                Expr::bind(Binder::Function, self.fresh("x"), set, Expr::int(copies as i64))
            }
            2 if want.depth > 0
                && let Some(op) = self.pick_row(&[Op::BagAdd, Op::BagSubtract, Op::EmptyBag]) =>
            {
                self.bag_operation(op, want)
            }
            _ => self.leaf(want),
        }
    }
}
