//! Gives the variable of an assignment or of an `UNCHANGED` another name: that of a parameter or of a definition.
//!
//! A checker must see through the name to find the variable, and must not keep the value that it once had.

use std::sync::LazyLock;

use fastrand::Rng;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Category, Expr, Fresh, Kind, Name, Op, Spec, Type, Unit};

use crate::generate::cast;
use crate::technique::Decoded;

/// The forms of `v' = e`, of `v' \in e` and of `UNCHANGED v`.
const FORMS: [(Op, &str); 9] = [
    (Op::Eq, "LET k == v IN k' = e"),
    (Op::Eq, "LET k == v' IN k = e"),
    (Op::Eq, "LET F(k, j) == k = j IN F(v', e)"),
    (Op::Eq, "LET F(k, j) == k' = j IN F(v, e)"),
    (Op::In, r"LET k == v IN k' \in e"),
    (Op::In, r"LET F(k, j) == k \in j IN F(v', e)"),
    (Op::Unchanged, "LET k == v IN UNCHANGED k"),
    (Op::Unchanged, "LET F(k) == UNCHANGED k IN F(v)"),
    (Op::Unchanged, "LET F(k) == UNCHANGED <<k>> IN F(v)"),
];

static TERMS: LazyLock<[(Op, Expr); FORMS.len()]> =
    LazyLock::new(|| FORMS.map(|(op, text)| (op, parse::term(text).expect("a test reads the forms"))));

/// Does so in one module in six.
pub(super) fn now_and_then(decoded: Decoded, seed: u64, budget: Budget) -> Decoded {
    let (mut rng, swarm) = (Rng::with_seed(seed.rotate_left(16)), &decoded.swarm);
    let is_apt = rng.u8(..6) == 0 && !swarm.is_portable() && swarm.has(Category::Operators);
    let spec = is_apt.then(|| passed(decoded.spec.clone(), &mut rng));
    decoded.restated(spec, budget)
}

/// What stands for `v`, and for `e` if the term has that, in one of the forms.
fn parts(expr: &Expr) -> Option<Vec<Expr>> {
    let is_name = |term: &Expr| matches!(&term.kind, Kind::Call(_, args) if args.is_empty());
    // An `UNCHANGED` of any other term is a test, and has no variable to find.
    let names_variables =
        |term: &Expr| term.operands_of(Op::Tuple).map_or(is_name(term), |items| items.iter().all(is_name));
    match &expr.kind {
        Kind::Op(Op::Unchanged, kept) if names_variables(&kept[0]) => Some(kept.clone()),
        Kind::Op(Op::Eq | Op::In, sides) => Some([sides[0].operands_of(Op::Prime)?, &sides[1..]].concat()),
        _ => None,
    }
}

fn passed(mut spec: Spec, rng: &mut Rng) -> Spec {
    let mut fresh = Fresh::new(&spec);
    for unit in &mut spec.modules[0].units {
        let Unit::Def(def) = unit else { continue };
        def.body.for_each_mut(&mut |expr| {
            let Some(parts) = parts(expr).filter(|_| rng.bool()) else { return };
            let forms: Vec<_> = TERMS.iter().filter(|(op, _)| expr.operator() == Some(*op)).collect();
            let form = &forms[rng.usize(..forms.len())].1;
            let passed = form.applied(&["v", "e"].map(Name::from)[..parts.len()], &parts, &mut fresh);
            // The cast says that the module has no types any more.
            *expr = cast(fresh.name("passed"), &Type::Bool, passed);
        });
    }
    spec
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Case;

    #[test]
    fn every_form_keeps_the_steps() {
        let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLES x, y, z\nInit == x = 0 /\\ y = 0 /\\ z = 0\n\
                    Next == x' \\in 0..2 /\\ y' = (x' + y) % 3 /\\ UNCHANGED z\n====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let (right, mut texts) = (case.predict().unwrap(), String::new());
        for seed in 0..60 {
            let other = case.derive(passed(case.spec.clone(), &mut Rng::with_seed(seed)));
            assert_eq!(other.predict().unwrap().visits, right.visits, "{other}");
            texts += &other.to_string();
        }
        assert!(["(x', 0..2)", "== y'", "UNCHANGED <<"].iter().all(|words| texts.contains(words)), "{texts}");
    }
}
