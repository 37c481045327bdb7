//! Inserts, replaces or deletes an operator with one operand.

use tlafuzz_tla::syntax::{Expr, Kind, Level, Op, Type};

use super::{Site, swaps};

/// Negates a formula, but not an action, which would assign nothing, nor where another mutant says the same.
pub(super) fn negate(site: &Site<'_>) -> Vec<Expr> {
    use Op::*;
    let has_opposite =
        matches!(site.expr.operator(), Some(Not | Eq | Neq | Less | LessEq | Greater | GreaterEq | In | NotIn));
    let is_negated = site.parent().is_some_and(|parent| parent.operator() == Some(Not));
    let is_pointless = has_opposite || is_negated || site.expr.is_literal() || site.level == Level::Action;
    if site.ty == Type::Bool && !is_pointless && !site.is_fairness() {
        vec![Not.of([site.expr.clone()])]
    } else {
        Vec::new()
    }
}

/// Puts the term under a unary operator. `n + 1`, `n - 1` and `1 - n` count as such.
pub(super) fn insert(site: &Site<'_>) -> Vec<Expr> {
    let under = |op: Op| op.of([site.expr.clone()]);
    let mut made = match &site.ty {
        _ if site.expr.is_literal() || site.is_fairness() => Vec::new(),
        Type::Int => {
            let (term, one) = (|| site.expr.clone(), || Expr::int(1));
            vec![Op::Plus.of([term(), one()]), Op::Minus.of([term(), one()]), Op::Minus.of([one(), term()])]
        }
        Type::Seq(_) => vec![under(Op::Tail)],
        Type::Bool if site.level == Level::Temporal => vec![under(Op::Always), under(Op::Eventually)],
        _ => Vec::new(),
    };
    made.extend((site.ty == Type::Int && site.expr.operator() != Some(Op::Negate)).then(|| under(Op::Negate)));
    made.extend((site.is_in_action && site.is_variable(site.expr)).then(|| under(Op::Prime)));
    // `[][]F` is `[]F`.
    made.retain(|new| new.operator() != site.expr.operator() || site.level != Level::Temporal);
    made
}

pub(super) fn replace(site: &Site<'_>) -> Vec<Expr> {
    let families: [&[Op]; 3] = [&[Op::Always, Op::Eventually], &[Op::WeakFair, Op::StrongFair], &[Op::Head, Op::Len]];
    families.iter().flat_map(|family| swaps::within(family, site)).collect()
}

pub(super) fn delete(site: &Site<'_>) -> Vec<Expr> {
    match &site.expr.kind {
        Kind::Op(Op::Not | Op::Negate | Op::Tail | Op::Prime | Op::Always | Op::Eventually, operands) => {
            operands.clone()
        }
        _ => Vec::new(),
    }
}
