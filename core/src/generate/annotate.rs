//! Types that are written in place, and the casts that stand in for them where a term has none.

use tlafuzz_tla::syntax::{Def, Expr, Kind, Name, Spec, Type, Unit};

/// Passes a term off as one of another type, until [`finish`].
pub(crate) fn cast(name: Name, own: &Type, term: Expr) -> Expr {
    Expr::define(Def { is_cast: true, ..Def::typed(name.clone(), &[], own, term) }, Expr::name(name))
}

/// Readies a safe specification for the checkers, and returns whether it has types.
///
/// One with a cast has none. Without types, the definitions that only annotate a term go too.
pub(crate) fn finish(spec: &mut Spec, wants_types: bool) -> bool {
    let is_cast = |expr: &Expr| wrapped(expr).is_some_and(|def| def.is_cast);
    let is_typed = wants_types && !spec.roots().into_iter().any(|root| root.any(&is_cast));
    if !is_typed {
        spec.for_each_mut(&mut |expr| {
            if let Some(def) = wrapped(expr) {
                *expr = def.body.clone();
            }
        });
    }
    spec.modules.iter_mut().for_each(|module| module.extend_what_is_used());
    is_typed
}

fn wrapped(expr: &Expr) -> Option<&Def> {
    match &expr.kind {
        Kind::Let(units, body) if let [Unit::Def(def)] = &units[..] => {
            (!def.is_function && **body == Expr::name(def.name.clone())).then_some(def)
        }
        _ => None,
    }
}
