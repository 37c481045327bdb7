//! Replaces an operator by another of its family.

use tlafuzz_tla::syntax::{Binder, Expr, Kind, Level, Op, Type};

use super::Site;

/// The site's operands under each operator of a family, if the site's operator is in that family.
pub(super) fn within(family: &[Op], site: &Site<'_>) -> Vec<Expr> {
    match &site.expr.kind {
        Kind::Op(old, operands) if family.contains(old) => family.iter().map(|op| op.of(operands.clone())).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn arithmetic(site: &Site<'_>) -> Vec<Expr> {
    within(&[Op::Plus, Op::Minus, Op::Times, Op::Div, Op::Mod], site)
}

pub(super) fn set_operator(site: &Site<'_>) -> Vec<Expr> {
    [within(&[Op::Union, Op::Intersect, Op::SetMinus], site), within(&[Op::BagAdd, Op::BagSubtract], site)].concat()
}

pub(super) fn connective(site: &Site<'_>) -> Vec<Expr> {
    match site.expr.children().len() {
        2 if site.level == Level::Temporal => within(&[Op::And, Op::Or, Op::Implies, Op::LeadsTo], site),
        2 => within(&[Op::And, Op::Or, Op::Implies, Op::Equiv], site),
        _ => within(&[Op::And, Op::Or], site),
    }
}

pub(super) fn comparison(site: &Site<'_>) -> Vec<Expr> {
    match site.expr.children().into_iter().map(|side| site.type_of(side)).find(|ty| !matches!(ty, Type::Variable(_))) {
        _ if site.is_assignment() => Vec::new(),
        Some(Type::Int) | None => within(&[Op::Eq, Op::Neq, Op::Less, Op::LessEq, Op::Greater, Op::GreaterEq], site),
        Some(Type::Set(_)) => within(&[Op::Eq, Op::Neq, Op::SubsetEq], site),
        Some(_) => within(&[Op::Eq, Op::Neq], site),
    }
}

/// Swaps `\in` and `\notin`, and also `e \in S` and `S = {e}`.
pub(super) fn membership(site: &Site<'_>) -> Vec<Expr> {
    match &site.expr.kind {
        _ if site.is_assignment() => Vec::new(),
        Kind::Op(Op::In, sides) => {
            vec![Op::NotIn.of(sides.clone()), Op::Eq.of([sides[1].clone(), Op::Enumerate.of([sides[0].clone()])])]
        }
        Kind::Op(Op::Eq, sides) if let Some([only]) = sides[1].operands_of(Op::Enumerate) => {
            vec![Op::In.of([only.clone(), sides[0].clone()])]
        }
        _ => within(&[Op::In, Op::NotIn], site),
    }
}

pub(super) fn quantifier(site: &Site<'_>) -> Vec<Expr> {
    let Kind::Bind(Binder::Forall | Binder::Exists, bounds, body) = &site.expr.kind else { return Vec::new() };
    [Binder::Forall, Binder::Exists].map(|binder| Kind::Bind(binder, bounds.clone(), body.clone()).into()).into()
}
