//! Leaves a few modules with a term that fails, overflows or mixes types. A checker may report an error on those, but
//! must neither crash nor answer wrongly.

use fastrand::Rng;
use tlafuzz_interpreter::{Budget, Model, Prediction};
use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Category, Expr, Kind, Op, Type};
use tlafuzz_tla::types::type_at;

use super::Decoded;
use crate::generate::{Sections, cast};

/// One module in this many is spoilt. They are rare, since few of them have a prediction to compare with.
const ONE_IN: u32 = 64;

/// The replacements for a literal. Each is undefined, overflows, cannot be listed, or has the wrong type in most places.
const TERMS: [&str; 28] = [
    r"1 \div 0",
    "1 % 0",
    "0 ^ 0",
    "2147483647 + 1",
    "46341 * 46341",
    "2 ^ 31",
    "-((-2147483647) - 1)",
    "Head(<<>>)",
    "<<1>>[2]",
    r"CHOOSE none \in {} : TRUE",
    "CASE FALSE -> 0",
    r"[none \in {0} |-> 1 \div none]",
    r"{none \in {0} : none}",
    "SelectSeq(<<0>>, LAMBDA none : none)",
    "Nat",
    "SUBSET Nat",
    "UNION {Nat}",
    "Seq({0})",
    "[{0} -> Nat]",
    "[a : Nat]",
    r"Nat \X {0}",
    r"{none \in Nat : none < 2}",
    r"[none \in Nat |-> none]",
    "0",
    "TRUE",
    r#""a""#,
    "{}",
    "<<>>",
];

/// Now and then replaces a literal that is evaluated. The input's hash decides, so that mutants do not inherit it.
pub(super) fn now_and_then(mut decoded: Decoded, sections: &Sections) -> Decoded {
    let hash = sections.hash();
    let Some(prediction) = decoded.prediction.as_ref().filter(|_| hash.is_multiple_of(ONE_IN)) else { return decoded };
    let (mut rng, mut spec) = (Rng::with_seed(hash.into()), decoded.spec.clone());
    let seen = Model::observe(&spec, prediction.states().map(|(state, _)| state).take(4), true, false);
    let is_leaf =
        |path: &Vec<usize>| matches!(spec.at(path).kind, Kind::Int(_) | Kind::Str(_) | Kind::Op(Op::Enumerate, _));
    let place = rng.choice(seen.iter().filter_map(|seen| spec.path_of(seen.node)).filter(is_leaf).collect::<Vec<_>>());
    let Some((ty, path)) = place.and_then(|path| Some((type_at(&spec, &path)?, path))) else { return decoded };
    let term: Expr = parse::term(TERMS[rng.usize(..TERMS.len())]).expect("a test reads the terms");
    if !decoded.swarm.takes(&term) {
        return decoded;
    }
    let is_typed = ty == Type::Int && term.operator().is_some_and(|op| op.category() == Category::Arithmetic);
    *spec.at_mut(&path) = if is_typed { term } else { cast("spoilt".into(), &ty, term) };
    if !Prediction::of(&spec, Budget::near(Some(prediction))).is_err_and(|cause| cause.is_past_budget()) {
        (decoded.spec, decoded.prediction) = (spec, None);
    }
    decoded
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_term_reads() {
        assert!(super::TERMS.iter().all(|term| tlafuzz_tla::parse::term(term).is_ok()));
    }
}
