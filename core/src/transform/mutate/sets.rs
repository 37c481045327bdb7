//! Grows or shrinks a set, or gives a formula the premise that a set is not empty.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Expr, Kind, Level, Op, Type};

use super::Site;

/// Combines the set, by an operator, with each element and each set that has a name.
fn combined(op: Op, site: &Site<'_>) -> Vec<Expr> {
    let Type::Set(element) = &site.ty else { return Vec::new() };
    let singles = site.values_like(element).into_iter().map(|item| Op::Enumerate.of([item]));
    let others = singles.chain(site.values_like(&site.ty)).filter(|other| other != site.expr);
    others.map(|other| op.of([site.expr.clone(), other])).collect()
}

pub(super) fn grow(site: &Site<'_>) -> Vec<Expr> {
    match (site.expr.operands_of(Op::Enumerate), &site.ty) {
        (Some(items), Type::Set(element)) => {
            let more = site.values_like(element).into_iter().filter(|item| !items.contains(item));
            let joined = site.values_like(&site.ty).into_iter().map(|set| Op::Union.of([set, site.expr.clone()]));
            more.map(|item| Op::Enumerate.of(items.iter().cloned().chain([item]))).chain(joined).collect()
        }
        _ => combined(Op::Union, site),
    }
}

pub(super) fn shrink(site: &Site<'_>) -> Vec<Expr> {
    match site.expr.operands_of(Op::Enumerate) {
        Some(items) => (0..items.len()).map(|at| Op::Enumerate.of([&items[..at], &items[at + 1..]].concat())).collect(),
        None => combined(Op::SetMinus, site),
    }
}

/// Adds the premise that a set or sequence in the formula is not empty. An action must assign, so it gets a guard.
pub(super) fn premise(site: &Site<'_>) -> Vec<Expr> {
    if site.ty != Type::Bool || site.level == Level::Temporal || matches!(site.expr.kind, Kind::Call(..)) {
        return Vec::new();
    }
    let used = site.expr.free_names().into_iter().cloned().map(Expr::name).collect_vec();
    let named =
        site.values(|ty| matches!(ty, Type::Set(_) | Type::Seq(_))).into_iter().filter(|(name, _)| used.contains(name));
    let has_some = |(name, ty): (Expr, &Type)| {
        Op::Neq.of([name, if matches!(ty, Type::Set(_)) { Op::Enumerate } else { Op::Tuple }.of([])])
    };
    let under = |premise: Expr| match site.expr.operands_of(Op::And) {
        _ if site.level < Level::Action => Op::Implies.of([premise, site.expr.clone()]),
        Some(items) => Op::And.of([premise].into_iter().chain(items.iter().cloned())),
        None => Op::And.of([premise, site.expr.clone()]),
    };
    named.map(has_some).map(under).collect()
}
