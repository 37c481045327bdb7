//! Builds terms that have a given type, or that are annotated with one.

use crate::syntax::{Binder, Def, Expr, Kind, Name, Op, Param, Type};

/// `LET name == term IN name`, which is how Apalache is told a term's type in place.
pub fn annotated(name: Name, ty: &Type, term: Expr) -> Expr {
    Expr::define(Def::typed(name.clone(), &[], ty, term), Expr::name(name))
}

/// Turns one child of a call, a `LAMBDA`, into an annotated definition around the call.
pub fn name_lambda(call: &mut Expr, child: usize, name: Name, ty: Type) {
    let place = call.children_mut().swap_remove(child);
    if let Kind::Lambda(params, body) = &place.kind {
        let params = params.iter().cloned().map(Param::plain).collect();
        let def = Def { params, annotation: Some(ty), ..Def::new(name.clone(), (**body).clone()) };
        *place = Expr::name(name);
        *call = Expr::define(def, call.clone());
    }
}

/// The simplest term of a type, for use where the context fixes the type.
/// It binds only names that start with `binder`.
pub fn simplest(wanted: &Type, binder: &str) -> Expr {
    let part = |part| simplest(part, &format!("{binder}_"));
    match wanted {
        Type::Bool => Expr::bool(true),
        Type::Str => Expr::string("a"),
        Type::Named(_) if *wanted == Op::Unit.signature().result => Op::Unit.of([]),
        Type::Named(name) => Expr::string(format!("a_OF_{name}")),
        Type::Set(element) => Op::Enumerate.of([part(element)]),
        Type::Seq(_) | Type::Tuple(_) => Op::Tuple.of(wanted.parts().into_iter().map(part)),
        Type::Function(domain, range) => {
            Expr::bind(Binder::Function, binder.into(), Op::Enumerate.of([part(domain)]), part(range))
        }
        Type::Record(row) => {
            Kind::Record(row.entries.iter().map(|(name, field)| (name.clone(), part(field))).collect()).into()
        }
        Type::Variant(row) if let Some((tag, payload)) = row.entries.first() => {
            Op::Variant.of([Expr::string(tag.clone()), part(payload)])
        }
        _ => Expr::int(1),
    }
}
