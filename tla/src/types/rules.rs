//! The typing rule of each kind of expression.

use super::infer::{Found, Inference, Typed, untyped};
use super::overload::Overload;
use super::scope::Scope;
use crate::syntax::{AT, Binder, Bound, Expr, Kind, Name, Op, Pattern, Row, Selector, Type, Unit, Update};

impl<'a> Inference<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Typed<Type> {
        let ty = match &expr.kind {
            Kind::Bool(_) => Type::Bool,
            Kind::Int(_) => Type::Int,
            Kind::Str(text) => Type::of_string(text),
            Kind::Call(..) | Kind::Member(..) => self.call(expr, scope, scope)?,
            Kind::Op(op, operands) => self.operator(expr, *op, operands, scope)?,
            Kind::Bind(binder, bounds, body) => self.binder(*binder, bounds, body, scope)?,
            Kind::Let(units, body) => {
                let inside = scope.define(units);
                for name in units.iter().filter_map(Unit::name) {
                    self.find(name, &inside, expr.origin)?;
                }
                self.expr(body, &inside)?
            }
            Kind::Case(arms, other) => {
                arms.iter().try_for_each(|(guard, _)| self.check(guard, &Type::Bool, scope))?;
                self.common(arms.iter().map(|(_, value)| value).chain(other.as_deref()), scope)?
            }
            Kind::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| Ok((name.clone(), self.expr(value, scope)?)));
                Type::record(fields.collect::<Typed<Vec<_>>>()?)
            }
            Kind::RecordSet(fields) => {
                let fields = fields.iter().map(|(name, set)| Ok((name.clone(), self.element(set, scope)?)));
                Type::set(Type::record(fields.collect::<Typed<Vec<_>>>()?))
            }
            Kind::Field(record, field) => {
                let whole = self.expr(record, scope)?;
                self.field(expr, &whole, field)?
            }
            Kind::Except(base, updates) => self.except(expr, base, updates, scope)?,
            Kind::Lambda(params, body) => {
                let types: Vec<Type> = params.iter().map(|_| self.solution.fresh()).collect();
                let inside = scope.clone().bind_all(params, &types);
                Type::operator(types, self.expr(body, &inside)?)
            }
            Kind::Label(_, _, body) => self.expr(body, scope)?,
        };
        if self.all.is_some() {
            let is_call = matches!(&expr.kind, Kind::Call(name, _) if self.is_plain_definition(name, scope));
            self.all.iter_mut().for_each(|all| {
                all.of_node.insert(expr.id(), ty.clone());
                all.calls.extend(is_call.then(|| expr.id()));
            });
        }
        if let Some((_, seen)) = self.watched.as_mut().filter(|(node, _)| *node == expr.id()) {
            *seen = Some(ty.clone());
        }
        Ok(ty)
    }

    fn check(&mut self, expr: &'a Expr, expected: &Type, scope: &Scope<'a>) -> Typed<()> {
        let actual = self.expr(expr, scope)?;
        self.require(expected, &actual, expr.origin)
    }

    /// The one type that all the terms must have.
    fn common(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, scope: &Scope<'a>) -> Typed<Type> {
        let shared = self.solution.fresh();
        exprs.into_iter().try_for_each(|expr| self.check(expr, &shared, scope)).map(|()| shared)
    }

    fn element(&mut self, set: &'a Expr, scope: &Scope<'a>) -> Typed<Type> {
        let element = self.solution.fresh();
        self.check(set, &Type::set(element.clone()), scope).map(|()| element)
    }

    fn arguments(&mut self, expr: &Expr, params: &[Type], args: &'a [Expr], scope: &Scope<'a>) -> Typed<()> {
        if params.len() != args.len() {
            let reason = format!("{} arguments are given where {} are needed", args.len(), params.len());
            return untyped(expr.origin, reason);
        }
        params.iter().zip(args).try_for_each(|(param, arg)| self.check(arg, param, scope))
    }

    /// The type of a call. The name is looked up in `scope`, and the arguments in `caller`.
    fn call(&mut self, expr: &'a Expr, scope: &Scope<'a>, caller: &Scope<'a>) -> Typed<Type> {
        match &expr.kind {
            Kind::Member(name, args, member)
                if let Found::Instance(params, inside) = self.find(name, scope, expr.origin)? =>
            {
                self.arguments(expr, &params, args, caller)?;
                self.call(member, &inside, caller)
            }
            Kind::Call(name, args) => {
                let callee = self.name(name, scope, expr.origin)?;
                match self.solution.resolve(&callee) {
                    bare if args.is_empty() => Ok(bare),
                    Type::Operator(params, result) => {
                        self.arguments(expr, &params, args, caller).map(|()| (*result).clone())
                    }
                    _ => untyped(expr.origin, format!("{name} takes no arguments")),
                }
            }
            _ => untyped(expr.origin, "a reference to a part of a definition"),
        }
    }

    fn operator(&mut self, expr: &'a Expr, op: Op, operands: &'a [Expr], scope: &Scope<'a>) -> Typed<Type> {
        match (op, operands) {
            (Op::And | Op::Or, _) => {
                operands.iter().try_for_each(|operand| self.check(operand, &Type::Bool, scope)).map(|()| Type::Bool)
            }
            (Op::Enumerate, _) => self.common(operands, scope).map(Type::set),
            (Op::Product, _) => {
                let items = operands.iter().map(|set| self.element(set, scope));
                Ok(Type::set(Type::Tuple(items.collect::<Typed<_>>()?)))
            }
            (Op::Tuple, _) => {
                let items = operands.iter().map(|item| self.expr(item, scope)).collect::<Typed<_>>()?;
                let whole = self.solution.fresh();
                self.waiting.push((expr, Overload::Tuple { whole: whole.clone(), items }));
                Ok(whole)
            }
            (Op::Apply, [function, index]) => {
                let whole = self.expr(function, scope)?;
                self.indexed(expr, whole, index, scope)
            }
            (Op::Domain, [function]) => {
                let (whole, element) = (self.expr(function, scope)?, self.solution.fresh());
                self.waiting.push((expr, Overload::Domain { whole, element: element.clone() }));
                Ok(Type::set(element))
            }
            (Op::Variant | Op::VariantFilter | Op::VariantGet | Op::VariantGetOr, [tag, rest @ ..]) => {
                let Kind::Str(tag) = &tag.kind else {
                    return untyped(tag.origin, "a variant's tag is not a literal");
                };
                let payload = self.solution.fresh();
                let variant =
                    Type::Variant(Row::new([(tag.clone(), payload.clone())], Some(self.solution.fresh_variable())));
                let (params, result) = match op {
                    Op::Variant => (vec![payload], variant),
                    Op::VariantFilter => (vec![Type::set(variant)], Type::set(payload)),
                    Op::VariantGet => (vec![variant], payload),
                    _ => (vec![variant, payload.clone()], payload),
                };
                self.arguments(expr, &params, rest, scope).map(|()| result)
            }
            _ => {
                let signature = op.signature();
                let whole = Type::Tuple(signature.operands.iter().chain([&signature.result]).cloned().collect());
                let mut types: Vec<Type> =
                    self.solution.instantiate(&whole, |_| true).parts().into_iter().cloned().collect();
                let result = types.remove(types.len() - 1);
                self.arguments(expr, &types, operands, scope).map(|()| result)
            }
        }
    }

    fn binder(&mut self, binder: Binder, bounds: &'a [Bound], body: &'a Expr, scope: &Scope<'a>) -> Typed<Type> {
        let (mut inside, mut elements) = (scope.clone(), Vec::new());
        for bound in bounds {
            let items: Vec<Type> = bound.pattern.names().iter().map(|_| self.solution.fresh()).collect();
            inside = inside.bind_all(bound.pattern.names(), &items);
            let element = match bound.pattern {
                Pattern::Name(_) => items[0].clone(),
                Pattern::Tuple(_) => Type::Tuple(items.into()),
            };
            bound.set.iter().try_for_each(|set| self.check(set, &Type::set(element.clone()), scope))?;
            elements.push(element);
        }
        let element = if elements.len() == 1 { elements.remove(0) } else { Type::Tuple(elements.into()) };
        match binder {
            Binder::Map => self.expr(body, &inside).map(Type::set),
            Binder::Function => Ok(Type::function(element, self.expr(body, &inside)?)),
            Binder::Choose => self.check(body, &Type::Bool, &inside).map(|()| element),
            Binder::Filter => self.check(body, &Type::Bool, &inside).map(|()| Type::set(element)),
            _ => self.check(body, &Type::Bool, &inside).map(|()| Type::Bool),
        }
    }

    fn except(&mut self, expr: &'a Expr, base: &'a Expr, updates: &'a [Update], scope: &Scope<'a>) -> Typed<Type> {
        let whole = self.expr(base, scope)?;
        for update in updates {
            let old = update.path.iter().try_fold(whole.clone(), |outer, selector| match selector {
                Selector::Index(index) => self.indexed(expr, outer, index, scope),
                Selector::Field(field) => self.field(expr, &outer, field),
            })?;
            self.check(&update.value, &old, &scope.bind(AT, old.clone()))?;
        }
        Ok(whole)
    }

    fn indexed(&mut self, expr: &'a Expr, whole: Type, index: &'a Expr, scope: &Scope<'a>) -> Typed<Type> {
        let (index_type, result) = (self.expr(index, scope)?, self.solution.fresh());
        self.waiting.push((expr, Overload::Apply { whole, index, index_type, result: result.clone() }));
        Ok(result)
    }

    fn field(&mut self, expr: &Expr, whole: &Type, field: &Name) -> Typed<Type> {
        let ty = self.solution.fresh();
        let record = Type::Record(Row::new([(field.clone(), ty.clone())], Some(self.solution.fresh_variable())));
        self.require(&record, whole, expr.origin).map(|()| ty)
    }
}
