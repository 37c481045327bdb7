//! A set gets more or fewer elements, or a formula asks that one has some.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Expr, Kind, Level, Op, Type};

use super::Site;

/// The set under an operator, with each element and each set that has a name.
fn combined(op: Op, site: &Site<'_>) -> Vec<Expr> {
    let Type::Set(element) = &site.own else { return Vec::new() };
    let singles = site.values_like(element).into_iter().map(|own| Op::Enumerate.of([own]));
    let others = singles.chain(site.values_like(&site.own)).filter(|other| other != site.expr);
    others.map(|other| op.of([site.expr.clone(), other])).collect()
}

pub(super) fn grow(site: &Site<'_>) -> Vec<Expr> {
    match (site.expr.operands_of(Op::Enumerate), &site.own) {
        (Some(items), Type::Set(element)) => {
            let more = site.values_like(element).into_iter().filter(|own| !items.contains(own));
            let joined = site.values_like(&site.own).into_iter().map(|set| Op::Union.of([set, site.expr.clone()]));
            more.map(|own| Op::Enumerate.of(items.iter().cloned().chain([own]))).chain(joined).collect()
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

/// For each set or sequence that a formula names. An action gets it as a guard, since it must still assign.
pub(super) fn premise(site: &Site<'_>) -> Vec<Expr> {
    if site.own != Type::Bool || site.level == Level::Temporal || matches!(site.expr.kind, Kind::Call(..)) {
        return Vec::new();
    }
    let used = site.expr.free_names().into_iter().cloned().map(Expr::name).collect_vec();
    let named =
        site.values(|own| matches!(own, Type::Set(_) | Type::Seq(_))).into_iter().filter(|own| used.contains(&own.0));
    let has_some = |(name, own): (Expr, &Type)| {
        Op::Neq.of([name, if matches!(own, Type::Set(_)) { Op::Enumerate } else { Op::Tuple }.of([])])
    };
    let under = |premise: Expr| match site.expr.operands_of(Op::And) {
        _ if site.level < Level::Action => Op::Implies.of([premise, site.expr.clone()]),
        Some(items) => Op::And.of([premise].into_iter().chain(items.iter().cloned())),
        None => Op::And.of([premise, site.expr.clone()]),
    };
    named.map(has_some).map(under).collect()
}
