//! Application, `DOMAIN` and `EXCEPT`, on functions, sequences, tuples and records.

use tlafuzz_tla::syntax::{AT, Binder, Expr, Kind, Op, Selector, Type, Update};

use super::{Terms, Want};

impl Terms<'_> {
    /// Applies a function, a sequence or a tuple.
    pub(super) fn apply(&mut self, want: Want<'_>) -> Expr {
        let gives_wanted = |whole: &Type| match whole {
            Type::Function(_, range) | Type::Seq(range) => **range == *want.ty,
            Type::Tuple(items) => items.contains(want.ty),
            _ => false,
        };
        let whole = self.known_type(gives_wanted).unwrap_or_else(|| match self.choices.chance(1, 3) {
            true => Type::seq(want.ty.clone()),
            false => Type::function(self.any_type(), want.ty.clone()),
        });
        let function = match &whole {
            Type::Function(domain, _) if let Some(infinite) = self.on_infinite_domain(domain, want) => infinite,
            _ => self.term(want.part(&whole, false)),
        };
        let index = match &whole {
            Type::Tuple(items) => Expr::int(items.iter().take_while(|item| *item != want.ty).count() as i64 + 1),
            _ => self.index(&whole, want),
        };
        Op::Apply.of([function, index])
    }

    /// Now and then, a function on `Nat` or `Int`. A checker keeps it unevaluated, with a list of its changes.
    fn on_infinite_domain(&mut self, domain: &Type, want: Want<'_>) -> Option<Expr> {
        let is_wanted = *domain == Type::Int && !self.swarm.is_portable() && self.choices.chance(1, 6);
        let set = self.pick_row(if is_wanted { &[Op::Int, Op::Nat] } else { &[] })?.of([]);
        let (function, ty) =
            (self.function_on(set, Type::Int, want.part(want.ty, false)), Type::function(Type::Int, want.ty.clone()));
        let changes = if self.swarm.allows(Op::Except) { self.choices.below(3) } else { 0 };
        Some((0..changes).fold(function, |base, _| self.except_of(base, want.part(&ty, false))))
    }

    /// `[x \in set |-> e]`, where `x` has the type `element`, and `e` is what `value` asks for.
    pub(super) fn function_on(&mut self, set: Expr, element: Type, value: Want<'_>) -> Expr {
        let name = self.fresh("x");
        let body = self.within(&[(name.clone(), element)], |terms| terms.term(value));
        Expr::bind(Binder::Function, name, set, body)
    }

    /// An argument for a function or a sequence.
    pub(super) fn index(&mut self, whole: &Type, want: Want<'_>) -> Expr {
        match whole {
            Type::Function(domain, _) => self.term(want.part(domain, true)),
            _ if self.choices.chance(1, 3) => self.term(want.part(&Type::Int, true)),
            _ => Expr::int(self.choices.within(1..=2) as i64),
        }
    }

    pub(super) fn field(&mut self, want: Want<'_>) -> Expr {
        let field_of = |whole: &Type| match whole {
            Type::Record(row) => row.entries.iter().find(|(_, ty)| ty == want.ty).map(|(name, _)| name.clone()),
            _ => None,
        };
        let whole = self.known_type(|whole| field_of(whole).is_some());
        let whole =
            whole.unwrap_or_else(|| Type::record([("a".into(), self.any_type()), ("b".into(), want.ty.clone())]));
        let field = field_of(&whole).unwrap_or_default();
        Kind::Field(Box::new(self.term(want.part(&whole, false))), field).into()
    }

    pub(super) fn domain(&mut self, want: Want<'_>) -> Expr {
        let element = want.ty.parts()[0];
        let has_domain = |whole: &Type| match whole {
            Type::Function(domain, _) => **domain == *element,
            Type::Seq(_) | Type::Tuple(_) => *element == Type::Int,
            Type::Record(_) => *element == Type::Str,
            _ => false,
        };
        let whole = self.known_type(has_domain).unwrap_or_else(|| Type::function(element.clone(), self.any_type()));
        Op::Domain.of([self.term(want.part(&whole, false))])
    }

    pub(super) fn except(&mut self, want: Want<'_>) -> Expr {
        // Both `EXCEPT` and `<<a, b>>` serve several types, so a type checker needs the base to show its type.
        let base = self.term(want.part(want.ty, false));
        self.except_of(base, want)
    }

    pub(super) fn except_of(&mut self, base: Expr, want: Want<'_>) -> Expr {
        // The `@` of an enclosing EXCEPT is hidden in the new values, and best not used in the paths.
        let without_old = self.known_that(|known| known.term != Expr::name(AT));
        let count = *self.choices.pick(&[1, 1, 1, 2]);
        let updates = self.only_knowing(without_old, |terms| (0..count).map(|_| terms.one_update(want)).collect());
        Kind::Except(Box::new(base), updates).into()
    }

    fn one_update(&mut self, want: Want<'_>) -> Update {
        let (mut path, mut inner) = (Vec::new(), want.ty);
        while !inner.parts().is_empty()
            && !matches!(inner, Type::Set(_) | Type::Variant(_))
            && (path.is_empty() || self.choices.chance(1, 2))
        {
            let selector;
            (selector, inner) = match inner {
                Type::Record(row) => {
                    let (name, field) = self.choices.pick(&row.entries);
                    (Selector::Field(name.clone()), field)
                }
                Type::Tuple(items) => {
                    let index = self.choices.below(items.len());
                    (Selector::Index(Expr::int(index as i64 + 1)), &items[index])
                }
                _ => (Selector::Index(self.index(inner, want)), inner.parts()[inner.parts().len() - 1]),
            };
            path.push(selector);
        }
        let value = self.within(&[(AT.into(), inner.clone())], |terms| match want.depth {
            0 => terms.leaf(want.part(inner, true)),
            _ => terms.operation(want.part(inner, true)),
        });
        Update { path, value }
    }
}
