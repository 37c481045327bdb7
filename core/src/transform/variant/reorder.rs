//! Swaps two neighbours in a conjunction or a disjunction. The caller drops the result if the order mattered.

use tlafuzz_tla::syntax::{Kind, Op, Spec};

use crate::generate::Choices;
use crate::settings::Settings;

pub(super) fn rewrite(spec: &mut Spec, choices: &mut Choices<'_>, _: &Settings) -> Option<String> {
    let path = super::site(spec, choices, |_, expr| matches!(expr.operator(), Some(Op::And | Op::Or)))?;
    let Kind::Op(op, items) = &mut spec.at_mut(&path).kind else { return None };
    let first = choices.below(items.len() - 1);
    items.swap(first, first + 1);
    Some(format!("reordering of {}", op.spelling()))
}
