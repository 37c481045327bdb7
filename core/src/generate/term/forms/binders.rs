//! Quantifiers, `CHOOSE`, and the constructors of sets and functions.

use tlafuzz_tla::syntax::{Binder, Bound, Expr, Kind, Name, Op, Pattern, Type};

use super::{Terms, Want};

impl Terms<'_> {
    pub(super) fn binder(&mut self, binder: Binder, want: Want<'_>) -> Expr {
        let types = self.operand_types(binder.operator(), want.ty);
        let is_set_anchored = want.is_anchored && matches!(binder, Binder::Filter | Binder::Function);
        let elements = match (binder, types[0].parts()[0]) {
            (Binder::Function, Type::Tuple(items)) if self.choices.chance(1, 2) => items.to_vec(),
            (Binder::Forall | Binder::Exists | Binder::Map, first) if self.choices.chance(1, 6) => {
                let second = match self.choices.below(4) {
                    0 => first.clone(),
                    1 if !self.swarm.is_portable() => Type::Tuple([Type::Int, self.any_type()].into()),
                    _ => self.swarm.draw_type(&mut self.choices, 0),
                };
                vec![first.clone(), second]
            }
            (_, only) => vec![only.clone()],
        };
        let (mut bounds, mut names) = (Vec::new(), Vec::new());
        for element in elements {
            let set = self.range_of(&element, Want { is_anchored: is_set_anchored, ..want });
            bounds.push(self.bound(set, &element, &mut names));
        }
        let body = self.within(&names, |terms| terms.body(want.part(&types[1], want.is_anchored)));
        Kind::Bind(binder, bounds, Box::new(body)).into()
    }

    /// The set that a bound name ranges over. A `LET` in the body is typed before the context is, so a name of a
    /// compound type must get its type from the set alone.
    fn range_of(&mut self, element: &Type, want: Want<'_>) -> Expr {
        self.term(want.part(&Type::set(element.clone()), want.is_anchored && element.parts().is_empty()))
    }

    /// `x \in set` or `<<x, y>> \in set`. Appends the bound names and their types to `names`.
    pub(in crate::generate) fn bound(&mut self, set: Expr, element: &Type, names: &mut Vec<(Name, Type)>) -> Bound {
        let is_taken_apart = matches!(element, Type::Tuple(_)) && self.choices.chance(1, 2);
        let parts = if is_taken_apart { element.parts() } else { vec![element] };
        let fresh: Vec<Name> = parts.iter().map(|_| self.fresh("x")).collect();
        names.extend(fresh.iter().cloned().zip(parts.into_iter().cloned()));
        let pattern = if is_taken_apart { Pattern::Tuple(fresh) } else { Pattern::Name(fresh[0].clone()) };
        Bound { pattern, set: Some(set) }
    }

    /// A `CHOOSE`, mostly with exactly one witness by construction: the least or greatest element, or a given one.
    pub(super) fn choose(&mut self, want: Want<'_>) -> Expr {
        let set = self.range_of(want.ty, want);
        let name = self.fresh("x");
        let (set, test) = match self.choices.below(4) {
            0 | 1 if *want.ty == Type::Int => {
                let (other, op) = (self.fresh("x"), *self.choices.pick(&[Op::LessEq, Op::GreaterEq]));
                let test = op.of([Expr::name(name.clone()), Expr::name(other.clone())]);
                (set.clone(), Expr::bind(Binder::Forall, other, set, test))
            }
            0..=2 => {
                let given = self.leaf(want.part(want.ty, true));
                (Op::Union.of([set, Op::Enumerate.of([given.clone()])]), Op::Eq.of([Expr::name(name.clone()), given]))
            }
            _ => {
                let mut names = Vec::new();
                let bound = self.bound(set, want.ty, &mut names);
                let test = self.within(&names, |terms| terms.body(want.part(&Type::Bool, true)));
                return Kind::Bind(Binder::Choose, vec![bound], Box::new(test)).into();
            }
        };
        Expr::bind(Binder::Choose, name, set, test)
    }
}
