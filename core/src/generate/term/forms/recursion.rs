//! Operators and functions that are defined by recursion on a number.

use tlafuzz_tla::syntax::{Binder, Bound, Def, Expr, Kind, Name, Op, Param, Pattern, Type, Unit};

use super::{Terms, Want};

/// The most levels of a recursion.
const LEVELS: i64 = 4;

impl Terms<'_> {
    /// `F(n) == IF n <= 0 THEN a ELSE ... F(n - 1) ...`.
    pub(super) fn recursive_operator(&mut self, want: Want<'_>) -> Expr {
        let (name, params) = (self.fresh("F"), [(self.fresh("p"), Type::Int)]);
        let (body, start) = self.recursion(&params, want, |_, level| Expr::call(name.clone(), [level]));
        let declared = Unit::Recursive(Param { name: name.clone(), arity: 1 });
        Kind::Let(vec![declared, Unit::Def(Def::typed(name, &params, want.ty, body))], start.into()).into()
    }

    /// `F[n \in S] == IF n <= 0 THEN a ELSE ... F[n - 1] ...`, perhaps with a Boolean as a second argument.
    pub(super) fn recursive_function(&mut self, want: Want<'_>) -> Expr {
        let (name, mut params) = (self.fresh("F"), vec![(self.fresh("p"), Type::Int)]);
        let is_infinite = self.swarm.allows(Op::Nat) && self.choices.chance(1, 2);
        let mut sets = vec![if is_infinite { Op::Nat.of([]) } else { Op::Range.of([0, LEVELS - 1].map(Expr::int)) }];
        let has_pair = self.swarm.allows(Op::Tuple) && self.choices.chance(1, 3);
        if has_pair {
            params.push((self.fresh("p"), Type::Bool));
            sets.push(Op::Boolean.of([]));
        }
        let (body, start) = self.recursion(&params, want, |terms, level| {
            let argument = match has_pair {
                true => Op::Tuple.of([level, terms.leaf(want.part(&Type::Bool, true))]),
                false => level,
            };
            Op::Apply.of([Expr::name(name.clone()), argument])
        });
        let names = params.into_iter().map(|(name, _)| name);
        let bounds = match has_pair && self.swarm.allows(Op::Product) && self.choices.chance(1, 2) {
            true => vec![Bound { pattern: Pattern::Tuple(names.collect()), set: Some(Op::Product.of(sets)) }],
            false => names.zip(sets).map(|(var, set)| Bound { pattern: Pattern::Name(var), set: Some(set) }).collect(),
        };
        let domain = if has_pair { Type::Tuple([Type::Int, Type::Bool].into()) } else { Type::Int };
        let function = Kind::Bind(Binder::Function, bounds, body.into()).into();
        let def = Def::typed(name, &[], &Type::function(domain, want.ty.clone()), function);
        Expr::define(Def { is_function: true, ..def }, start)
    }

    /// Returns the body of a recursion that counts its first parameter down, and the outermost call.
    fn recursion(
        &mut self,
        params: &[(Name, Type)],
        want: Want<'_>,
        call: impl Fn(&mut Self, Expr) -> Expr,
    ) -> (Expr, Expr) {
        let level = Expr::name(params[0].0.clone());
        let body = self.within(params, |terms| {
            let inner = call(terms, Op::Minus.of([level.clone(), Expr::int(1)]));
            let (inner, base) = (terms.derived(inner, want.ty), terms.leaf(want.part(want.ty, true)));
            let step = terms.also_knowing(vec![inner], |terms| terms.part(want, want.ty));
            Op::If.of([Op::LessEq.of([level, Expr::int(0)]), base, step])
        });
        let start = Op::Mod.of([self.leaf(want.part(&Type::Int, true)), Expr::int(LEVELS)]);
        (body, call(self, start))
    }
}
