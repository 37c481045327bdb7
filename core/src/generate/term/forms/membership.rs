//! The sets that are only tested for membership, and so may be infinite or vast.

use tlafuzz_tla::syntax::{Binder, Category, Expr, Op, Type};

use super::{Terms, Want};

impl Terms<'_> {
    /// Half of the time, applies `op` to a right operand that may be infinite or vast.
    pub(super) fn membership(&mut self, op: Op, want: Want<'_>) -> Option<Expr> {
        self.choices.chance(1, 2).then_some(())?;
        let types = self.operand_types(op, want.ty);
        let (left, element) = (self.term(want.part(&types[0], false)), types[1].parts()[0]);
        let right = match op {
            Op::In | Op::NotIn => self.membership_set(element, want),
            _ if self.swarm.is_portable() => self.infinite_or_any_set(element, want),
            _ => self.lazy_set(element, want),
        };
        Some(op.of([left, right]))
    }

    /// The right operand of `\in`, where even a symbolic checker takes an interval between any two terms.
    pub(super) fn membership_set(&mut self, element: &Type, want: Want<'_>) -> Expr {
        match *element == Type::Int && self.swarm.allows(Op::Range) && self.choices.chance(1, 3) {
            true => Op::Range.of([0, 1].map(|_| self.term(want.part(&Type::Int, true)))),
            false => self.lazy_set(element, want),
        }
    }

    /// Now and then, `IsFiniteSet` of a constant set that may be infinite or vast.
    pub(super) fn finiteness(&mut self, want: Want<'_>) -> Option<Expr> {
        (!self.swarm.is_portable() && self.swarm.has(Category::Infinite) && self.choices.chance(1, 2)).then_some(())?;
        let element = self.swarm.draw_type(&mut self.choices, 2);
        let set = self.only_reading(Vec::new(), |terms| terms.lazy_set(&element, want.part(want.ty, true)));
        Some(Op::IsFiniteSet.of([set]))
    }

    /// Mostly `Nat`, `Int` or `STRING` where the element type has such a set, and otherwise any set.
    fn infinite_or_any_set(&mut self, element: &Type, want: Want<'_>) -> Expr {
        let rows: &[Op] = match element {
            Type::Int => &[Op::Nat, Op::Int],
            Type::Str => &[Op::Strings],
            _ => &[],
        };
        match self.pick_row(rows).filter(|_| !self.choices.chance(1, 4)) {
            Some(infinite) => infinite.of([]),
            None => self.term(want.part(&Type::set(element.clone()), true)),
        }
    }

    /// A set in the style of a type invariant, such as `[S -> SUBSET Nat]`, which a checker should not enumerate.
    pub(super) fn lazy_set(&mut self, element: &Type, want: Want<'_>) -> Expr {
        let (is_portable, inner) = (self.swarm.is_portable(), want.part(want.ty, true));
        // A symbolic checker takes `Nat` one level down, and not under `\X`.
        let part = |terms: &mut Self, ty: &Type| match element {
            Type::Tuple(_) if is_portable => terms.term(want.part(&Type::set(ty.clone()), true)),
            _ if is_portable => terms.infinite_or_any_set(ty, inner),
            _ => terms.lazy_set(ty, inner),
        };
        if !is_portable && want.depth > 0 && self.swarm.has(Category::Sets) && self.choices.chance(1, 5) {
            return self.combined_set(element, inner);
        }
        let has = |op| self.swarm.allows(op);
        match element {
            Type::Set(member) if has(Op::Powerset) => Op::Powerset.of([part(self, member)]),
            Type::Seq(item) if has(Op::Seq) => Op::Seq.of([part(self, item)]),
            Type::Function(domain, range) if has(Op::FunctionSet) => {
                Op::FunctionSet.of([self.term(want.part(&Type::Set(domain.clone()), true)), part(self, range)])
            }
            Type::Record(_) if has(Op::RecordSet) => self.structures(element, part),
            Type::Tuple(_) if has(Op::Product) => self.structures(element, part),
            _ => self.infinite_or_any_set(element, want),
        }
    }

    /// A union, difference or filter of a set that may be infinite.
    fn combined_set(&mut self, element: &Type, want: Want<'_>) -> Expr {
        let first = self.lazy_set(element, want);
        match *self.choices.pick(&[Op::Union, Op::SetMinus, Op::Filter]) {
            Op::Filter => {
                let name = self.fresh("x");
                let test = self.within(&[(name.clone(), element.clone())], Terms::comparison);
                Expr::bind(Binder::Filter, name, first, test)
            }
            op => op.of([first, self.term(want.part(&Type::set(element.clone()), true))]),
        }
    }
}
