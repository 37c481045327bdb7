//! Polymorphic operators. A typed checker must find a type for each use, and keep it while it inlines them.
//!
//! Those of one term share the names of their parameters, as people's do, so a careless substitution captures one.

use tlafuzz_tla::syntax::{AT, Binder, Def, Expr, Kind, Name, Op, Row, Selector, Type, Unit, Update};

use super::{Terms, Want};

#[derive(Clone, Copy)]
enum Shape {
    /// `F(p, q) == p`, and `G(p, q) == F(q, p)`
    Swapped,
    /// `F(p, q) == p`, used at two types
    Twice,
    /// `F(p) == {p}`, and `G(p) == CHOOSE q \in F(p) : TRUE`
    Boxed,
    /// `F(p) == p.a` or `F(p) == [p EXCEPT !.a = @]`, for a record with any other fields
    OpenRecord,
    /// `F(p) == p`, and `G(q(_), p) == q(p)`
    Applied,
    /// `F == {}` or `F == <<>>`, with the constructor and the operator that joins it to another
    Empty(Op, Op),
}

impl Terms<'_> {
    /// A term of the wanted type that goes through polymorphic operators.
    pub(super) fn generic_definition(&mut self, want: Want<'_>) -> Expr {
        let if_allowed = |ops: [Op; 2]| usize::from(ops.into_iter().all(|op| self.swarm.allows(op)));
        let mut shapes = vec![
            (Shape::Swapped, 2),
            (Shape::Twice, 1),
            (Shape::Applied, 1),
            (Shape::Boxed, if_allowed([Op::Enumerate, Op::Choose])),
            (Shape::OpenRecord, if_allowed([Op::Record, Op::Field])),
        ];
        let empty = match want.ty {
            Type::Set(_) => Some([Op::Enumerate, Op::Union]),
            Type::Seq(_) => Some([Op::Tuple, Op::Concat]),
            _ => None,
        };
        shapes.extend(empty.map(|[none, join]| (Shape::Empty(none, join), 4 * if_allowed([none, join]))));
        let shape = self.choices.weighted(&shapes).unwrap_or(Shape::Swapped);
        // A checker can infer the types of the others.
        let is_annotated = matches!(shape, Shape::OpenRecord | Shape::Empty(..)) || self.choices.chance(2, 3);
        let other_type = self.swarm.draw_type(&mut self.choices, 1);
        let [term, other] = [want.ty, &other_type].map(|ty| self.term(want.part(ty, false)));

        // A checker may rename the parameters of a `LET` apart, and not those at the top of a module.
        let is_at_top = self.top.is_some() && !matches!(shape, Shape::Empty(..)) && !self.choices.chance(1, 4);
        let [f, g] = ["F", "G"].map(|stem| if is_at_top { self.top_name(stem) } else { self.fresh(stem) });
        let [p, q] = ["p", "q"].map(|stem| self.fresh(stem));
        let ([a, b], [of_p, of_q]) = ([0, 1].map(Type::Variable), [&p, &q].map(|name| Expr::name(name.clone())));
        let def = |name: &Name, params: &[(&Name, &Type)], result: &Type, body: Expr| {
            let params = Vec::from_iter(params.iter().map(|(name, ty)| (Name::clone(name), Type::clone(ty))));
            let typed = Def::typed(name.clone(), &params, result, body);
            Def { annotation: typed.annotation.clone().filter(|_| is_annotated), ..typed }
        };
        let call = |name: &Name, args: &[&Expr]| Expr::call(name.clone(), args.iter().copied().cloned());
        let first = def(&f, &[(&p, &a), (&q, &b)], &a, of_p.clone());
        let (defs, body) = match shape {
            Shape::Swapped => {
                let second = def(&g, &[(&p, &a), (&q, &b)], &b, call(&f, &[&of_q, &of_p]));
                (vec![first, second], call(&g, &[&other, &term]))
            }
            Shape::Twice => (vec![first], call(&f, &[&term, &call(&f, &[&other, &Expr::bool(true)])])),
            Shape::Boxed => {
                let boxed = def(&f, &[(&p, &a)], &Type::set(a.clone()), Op::Enumerate.of([of_p.clone()]));
                let member = Expr::bind(Binder::Choose, q.clone(), call(&f, &[&of_p]), Expr::bool(true));
                (vec![boxed, def(&g, &[(&p, &a)], &a, member)], call(&g, &[&term]))
            }
            Shape::OpenRecord => {
                let is_updated = self.swarm.allows(Op::Except) && self.choices.chance(1, 2);
                let depth = if is_updated && self.choices.chance(1, 4) { 2 } else { 1 };
                let within = |ty, rest| Type::Record(Row::new([("a".into(), ty)], Some(rest)));
                let open = (1..=depth).fold(a.clone(), within);
                let around = |inner| Kind::Record(vec![("a".into(), inner), ("b".into(), other.clone())]).into();
                let record = (0..depth).fold(term, |inner, _| around(inner));
                let read =
                    |record: Expr| (0..depth).fold(record, |outer, _| Kind::Field(outer.into(), "a".into()).into());
                if is_updated {
                    let update =
                        Update { path: vec![Selector::Field("a".into()); depth as usize], value: Expr::name(AT) };
                    let updated = Kind::Except(of_p.into(), vec![update]).into();
                    (vec![def(&f, &[(&p, &open)], &open, updated)], read(call(&f, &[&record])))
                } else {
                    (vec![def(&f, &[(&p, &open)], &a, read(of_p))], call(&f, &[&record]))
                }
            }
            Shape::Applied => {
                let operator = Type::operator([a.clone()], b.clone());
                let apply = def(&g, &[(&q, &operator), (&p, &a)], &b, call(&q, &[&of_p]));
                (vec![def(&f, &[(&p, &a)], &a, of_p), apply], call(&g, &[&call(&f, &[]), &term]))
            }
            Shape::Empty(none, join) => {
                let ty = if none == Op::Tuple { Type::seq(a) } else { Type::set(a) };
                (vec![def(&f, &[], &ty, none.of([]))], join.of([call(&f, &[]), term]))
            }
        };
        if !is_at_top {
            return defs.into_iter().rfold(body, |body, def| Expr::define(def, body));
        }
        defs.into_iter().for_each(|def| self.add(Unit::Def(def)));
        body
    }
}
