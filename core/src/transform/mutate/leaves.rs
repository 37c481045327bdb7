//! Replaces a name or a literal by another.

use tlafuzz_tla::syntax::{Expr, Kind, Level, Op, Type};

use super::Site;
use super::typing::are_alike;

/// Whether the site is a leaf that may be replaced. The tag of a variant may not: it must be a literal of its type.
fn is_leaf(site: &Site<'_>) -> bool {
    let takes_tag = |term: &Expr| {
        matches!(term.operator(), Some(Op::Variant | Op::VariantFilter | Op::VariantGet | Op::VariantGetOr))
    };
    site.expr.children().is_empty() && !(site.path.last() == Some(&0) && site.parent().is_some_and(takes_tag))
}

pub(super) fn name(site: &Site<'_>) -> Vec<Expr> {
    if !is_leaf(site) {
        Vec::new()
    } else if site.is_under_prime {
        let is_variable = |name: &Expr| site.is_variable(name) && site.is_variable(site.expr);
        site.values_like(&site.ty).into_iter().filter(is_variable).collect()
    } else if site.level > Level::State {
        let formulas = site.named(|ty| are_alike(ty, &Type::Bool), |level| level == site.level);
        formulas.into_iter().map(|(name, _)| name).collect()
    } else {
        site.values_like(&site.ty)
    }
}

/// The neighbours of a number, and the literals that the specification has elsewhere.
pub(super) fn literal(site: &Site<'_>) -> Vec<Expr> {
    const MAX_OTHERS: usize = 12;
    let others = site.survey.literals.iter().copied().filter(|other| site.takes(other)).take(MAX_OTHERS).cloned();
    let simple = match (&site.expr.kind, &site.ty) {
        _ if !is_leaf(site) || site.level > Level::State => return Vec::new(),
        (Kind::Int(number), _) => [number.saturating_add(1), number - 1, 0, 1].map(Expr::int).into(),
        (_, Type::Int) => vec![Expr::int(0), Expr::int(1)],
        (_, Type::Bool) => vec![Expr::bool(true), Expr::bool(false)],
        (_, Type::Set(_)) => vec![Op::Enumerate.of([])],
        (_, Type::Seq(_)) => vec![Op::Tuple.of([])],
        _ => Vec::new(),
    };
    simple.into_iter().chain(others).collect()
}
