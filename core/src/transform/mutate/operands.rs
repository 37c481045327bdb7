//! Replaces a term by some of its operands.

use tlafuzz_tla::syntax::{Expr, Kind, Op};

use super::Site;

/// Keeps one operand, or all but one item of a conjunction or disjunction. A conjunct with a prime is never dropped.
pub(super) fn keep(site: &Site<'_>) -> Vec<Expr> {
    match &site.expr.kind {
        Kind::Op(op @ (Op::And | Op::Or), items) => {
            let may_go = |index: &usize| *op == Op::Or || !items[*index].any(&Expr::is_primed);
            let without = |index| Expr::junction(*op, [&items[..index], &items[index + 1..]].concat());
            (0..items.len()).filter(may_go).map(without).collect()
        }
        Kind::Op(Op::If, parts) => parts[1..].to_vec(),
        Kind::Op(Op::Apply | Op::Tuple | Op::Enumerate | Op::WeakFair | Op::StrongFair, _) => Vec::new(),
        Kind::Op(_, operands) if operands.len() > 1 && !site.is_assignment() => {
            operands.iter().filter(|part| site.takes(part) && !matches!(part.kind, Kind::Lambda(..))).cloned().collect()
        }
        Kind::Except(base, _) => vec![(**base).clone()],
        _ => Vec::new(),
    }
}
