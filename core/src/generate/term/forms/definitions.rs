//! `LET`, and the operators and functions that a term defines for itself.

use tlafuzz_tla::syntax::{Category, Def, Expr, Kind, Name, Type, name_lambda};

use super::{Terms, Want};

/// Infix symbols that no standard module defines. Later ones are rarer: `$$` is last, since Apalache fails on it.
const SYMBOLS: [&str; 12] = ["++", "**", "//", "%%", "&&", "##", "^^", "\\prec", "\\star", "\\sqcup", "\\odot", "$$"];

#[derive(Clone, Copy)]
enum Form {
    Value,
    Operator,
    HigherOrder,
    Generic,
    Elsewhere,
    RecursiveOperator,
    RecursiveFunction,
}

impl Terms<'_> {
    pub(super) fn definition(&mut self, want: Want<'_>) -> Expr {
        let operators = usize::from(self.swarm.has(Category::Operators));
        let recursion = usize::from(self.swarm.has(Category::Recursion));
        let forms = [
            (Form::Value, 2),
            (Form::Operator, 2 * operators),
            (Form::HigherOrder, operators),
            // Only a checker that has types can tell these from other operators.
            (Form::Generic, 3 * operators * usize::from(self.swarm.is_portable())),
            (Form::Elsewhere, 2 * usize::from(self.may_define_elsewhere())),
            (Form::RecursiveOperator, recursion),
            (Form::RecursiveFunction, recursion),
        ];
        match self.choices.weighted(&forms).unwrap_or(Form::Value) {
            Form::Value => self.value_definition(want),
            Form::Operator => self.operator_definition(want),
            Form::HigherOrder => self.higher_order_definition(want),
            Form::Generic => self.generic_definition(want),
            Form::Elsewhere => self.elsewhere(want.ty, &[], |terms, _| terms.operation(want.part(want.ty, true))),
            Form::RecursiveOperator => self.recursive_operator(want),
            Form::RecursiveFunction => self.recursive_function(want),
        }
    }

    fn value_definition(&mut self, want: Want<'_>) -> Expr {
        let ty = self.known_type(|_| true).unwrap_or_else(|| want.ty.clone());
        let annotation = (!ty.parts().is_empty()).then(|| Type::operator([], ty.clone()));
        let (name, value) = (self.fresh("t"), self.operation(want.part(&ty, annotation.is_some())));
        let body = self.within(&[(name.clone(), ty.clone())], |terms| terms.term(want.part(want.ty, want.is_anchored)));
        Expr::define(Def { annotation, ..Def::new(name, value) }, body)
    }

    /// An operand that is an operation, while the depth allows.
    pub(super) fn part(&mut self, want: Want<'_>, ty: &Type) -> Expr {
        if want.depth == 0 { self.leaf(want.part(ty, true)) } else { self.operation(want.part(ty, true)) }
    }

    /// The name and type of a new parameter. The type is mostly one that is in scope, and otherwise `usual`.
    pub(in crate::generate) fn parameter(&mut self, usual: &Type) -> (Name, Type) {
        (self.fresh("p"), self.known_type(|_| true).unwrap_or_else(|| usual.clone()))
    }

    fn operator_definition(&mut self, want: Want<'_>) -> Expr {
        let params: Vec<_> = (0..self.choices.within(1..=2)).map(|_| self.parameter(want.ty)).collect();
        let name = self.fresh("F");
        let symbol = SYMBOLS.get(self.names_made - 1).filter(|_| params.len() == 2 && self.choices.chance(1, 2));
        // A library may define the same symbol.
        let symbol = symbol.filter(|_| self.swarm.library_operators.is_empty());
        let name = symbol.map_or(name, |symbol| Name::from(*symbol));
        let body = self.within(&params, |terms| terms.part(want, want.ty));
        let args: Vec<Expr> = params.iter().map(|(_, ty)| self.term(want.part(ty, true))).collect();
        Expr::define(Def::typed(name.clone(), &params, want.ty, body), Expr::call(name, args))
    }

    /// `LET F(G(_), p) == ... G(p) ... IN F(LAMBDA x : e, a)`.
    fn higher_order_definition(&mut self, want: Want<'_>) -> Expr {
        let (name, operator, value) = (self.fresh("F"), self.fresh("G"), self.parameter(want.ty));
        let ty = Type::operator([value.1.clone()], want.ty.clone());
        let applied = self.derived(Expr::call(operator.clone(), [Expr::name(value.0.clone())]), want.ty);
        let body = self.also_knowing(vec![applied], |terms| terms.term(want.part(want.ty, true)));
        let lambda = self.lambda(std::slice::from_ref(&value.1), |terms, _| terms.part(want, want.ty));
        let call = Expr::call(name.clone(), [lambda, self.term(want.part(&value.1, true))]);
        let call = self.with_typed_lambda(call, 0, ty.clone());
        Expr::define(Def::typed(name, &[(operator, ty), value], want.ty, body), call)
    }

    /// A `LAMBDA` with parameters of these types. `make` is given them as terms, and makes the body.
    pub(in crate::generate) fn lambda(
        &mut self,
        params: &[Type],
        make: impl FnOnce(&mut Self, &[Expr]) -> Expr,
    ) -> Expr {
        let params: Vec<(Name, Type)> = params.iter().map(|ty| (self.fresh("x"), ty.clone())).collect();
        let names: Vec<Expr> = params.iter().map(|(name, _)| Expr::name(name.clone())).collect();
        let body = self.within(&params, |terms| make(terms, &names));
        Kind::Lambda(params.into_iter().map(|(name, _)| name).collect(), Box::new(body)).into()
    }

    /// Mostly turns a call's `LAMBDA` into an annotated definition, since a type checker may type it without context.
    pub(super) fn with_typed_lambda(&mut self, mut call: Expr, child: usize, ty: Type) -> Expr {
        let is_arithmetic = |expr: &Expr| expr.operator().is_some_and(|op| op.category() == Category::Arithmetic);
        let is_plain = match &call.children()[child].kind {
            Kind::Lambda(params, body) => {
                let settles = |name| body.children().contains(&&Expr::name(Name::clone(name)));
                is_arithmetic(body) && params.iter().all(settles)
            }
            _ => false,
        };
        if !is_plain || self.choices.chance(1, 4) {
            name_lambda(&mut call, child, self.fresh("t"), ty);
        }
        call
    }
}
