//! A name or a literal gives way to another.

use tlafuzz_tla::syntax::{Expr, Kind, Level, Op, Type};

use super::Site;
use super::typing::are_alike;

/// A tag of a variant has to stay a literal, and one of its type's.
fn is_leaf(site: &Site<'_>) -> bool {
    let takes_tag =
        |own: &Expr| matches!(own.row(), Some(Op::Variant | Op::VariantFilter | Op::VariantGet | Op::VariantGetOr));
    site.expr.children().is_empty() && !(site.path.last() == Some(&0) && site.parent().is_some_and(takes_tag))
}

pub(super) fn name(site: &Site<'_>) -> Vec<Expr> {
    if !is_leaf(site) {
        Vec::new()
    } else if site.is_under_prime {
        let is_variable = |own: &Expr| site.is_variable(own) && site.is_variable(site.expr);
        site.values_like(&site.own).into_iter().filter(is_variable).collect()
    } else if site.level > Level::State {
        site.named(|own| are_alike(own, &Type::Bool), |level| level == site.level)
            .into_iter()
            .map(|own| own.0)
            .collect()
    } else {
        site.values_like(&site.own)
    }
}

/// The neighbours of a number, and the literals that the specification has elsewhere.
pub(super) fn literal(site: &Site<'_>) -> Vec<Expr> {
    const MAX_OTHERS: usize = 12;
    let others = site.survey.literals.iter().copied().filter(|own| site.takes(own)).take(MAX_OTHERS).cloned();
    let own = match (&site.expr.kind, &site.own) {
        _ if !is_leaf(site) || site.level > Level::State => return Vec::new(),
        (Kind::Int(number), _) => [number.saturating_add(1), number - 1, 0, 1].map(Expr::int).into(),
        (_, Type::Int) => vec![Expr::int(0), Expr::int(1)],
        (_, Type::Bool) => vec![Expr::bool(true), Expr::bool(false)],
        (_, Type::Set(_)) => vec![Op::Enumerate.of([])],
        (_, Type::Seq(_)) => vec![Op::Tuple.of([])],
        _ => Vec::new(),
    };
    own.into_iter().chain(others).collect()
}
