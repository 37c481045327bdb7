//! Casts, which give a type to an untyped term during generation, and the removal of casts and annotations afterwards.

use tlafuzz_tla::syntax::{Def, Expr, Kind, Name, Spec, Type, Unit};

/// Wraps a term so that it counts as having type `ty`. [`finish`] removes the wrapper.
pub(crate) fn cast(name: Name, ty: &Type, term: Expr) -> Expr {
    Expr::define(Def { is_cast: true, ..Def::typed(name.clone(), &[], ty, term) }, Expr::name(name))
}

/// Readies a generated specification for the checkers, and returns whether it is typed.
///
/// A specification with a cast, or with a constant that has no annotation, is untyped. An untyped one loses its casts,
/// and the `LET`s that only annotate a term.
pub(crate) fn finish(spec: &mut Spec, wants_types: bool) -> bool {
    let is_cast = |expr: &Expr| wrapped(expr).is_some_and(|def| def.is_cast);
    let is_bare = |unit: &Unit| matches!(unit, Unit::Constant(declared) if declared.annotation.is_none());
    let is_typed = wants_types
        && !spec.units().into_iter().any(is_bare)
        && !spec.roots().into_iter().any(|root| root.any(&is_cast));
    if !is_typed {
        spec.roots_mut().into_iter().for_each(without_annotations);
    }
    spec.prune_libraries();
    spec.extend_what_is_used();
    is_typed
}

/// Removes the casts from a term, and the `LET`s that only annotate a part of it.
pub(crate) fn without_annotations(term: &mut Expr) {
    term.for_each_mut(&mut |expr| {
        if let Some(def) = wrapped(expr) {
            *expr = def.body.clone();
        }
    });
}

/// The definition in `LET t == e IN t`, which is the form of both a cast and an annotation.
pub(crate) fn wrapped(expr: &Expr) -> Option<&Def> {
    match &expr.kind {
        Kind::Let(units, body) if let [Unit::Def(def)] = &units[..] => {
            (!def.is_function && **body == Expr::name(def.name.clone())).then_some(def)
        }
        _ => None,
    }
}
