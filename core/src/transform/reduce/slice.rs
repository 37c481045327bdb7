//! The part of a case that gives some of its variables their values.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_tla::syntax::{Behaviour, Def, Expr, Kind, Name, Op, Spec, Unit};

use super::units::drop_unused;
use crate::case::Case;

/// Drops each variable that is not `wanted`, and that `Init` and `Next` assign but nothing reads. Then drops what is
/// no longer used. `None` if there is no such variable.
pub fn slice(case: &Case, wanted: &[&str]) -> Option<Case> {
    let (Behaviour::InitNext(init, next), [_]) = (&case.spec.config.behaviour, &case.spec.modules[..]) else {
        return None;
    };
    let is_behaviour = |def: &Def| [init, next].contains(&&def.name);
    let mut idle: FxHashSet<&str> = case.variables().into_iter().filter(|name| !wanted.contains(name)).collect();
    for term in other_terms(&case.spec, &is_behaviour) {
        term.for_each(&mut |expr| {
            if let Kind::Call(name, _) = &expr.kind {
                idle.remove(name.as_str());
            }
        });
    }
    if idle.is_empty() {
        return None;
    }
    let (mut spec, is_idle) = (case.spec.clone(), |name: &Name| idle.contains(name.as_str()));
    spec.modules[0].units.retain_mut(|unit| {
        if let Unit::Def(def) = unit
            && is_behaviour(def)
        {
            let kept =
                conjuncts(&def.body).iter().filter(|item| !assignment(item).is_some_and(|(name, _)| is_idle(name)));
            def.body = Expr::junction(Op::And, kept.cloned().collect());
        }
        !matches!(unit, Unit::Variable(declared) if is_idle(&declared.param.name))
    });
    drop_unused(&mut spec);
    Some(case.derive(spec))
}

/// All terms but the left sides of the assignments in some definitions.
fn other_terms<'s>(spec: &'s Spec, is_chosen: &dyn Fn(&Def) -> bool) -> Vec<&'s Expr> {
    let terms = |unit: &'s Unit| match unit {
        Unit::Def(def) if is_chosen(def) => {
            conjuncts(&def.body).iter().map(|item| assignment(item).map_or(item, |(_, value)| value)).collect_vec()
        }
        _ => unit.roots(),
    };
    spec.root().units.iter().flat_map(terms).collect()
}

fn conjuncts(formula: &Expr) -> &[Expr] {
    formula.operands_of(Op::And).unwrap_or(std::slice::from_ref(formula))
}

/// The name and the value in `x = e` or `x' = e`.
fn assignment(conjunct: &Expr) -> Option<(&Name, &Expr)> {
    let [left, value] = conjunct.operands_of(Op::Eq)? else { return None };
    match &left.operands_of(Op::Prime).map_or(left, |inner| &inner[0]).kind {
        Kind::Call(name, args) if args.is_empty() => Some((name, value)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{CaseKind, Settings};
    use crate::technique::Technique;

    #[test]
    fn a_variable_stays_if_it_is_wanted_or_read() {
        let text = "---- MODULE M ---- VARIABLE a, b, c, d OfC == 7 Inv == d = 4\n\
            Init == a = 1 /\\ b = a /\\ c = OfC /\\ d = 4 Next == a' = 1 /\\ b' = b /\\ c' = OfC /\\ d' = 4 ====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let part = slice(&case, &["b"]).unwrap();
        assert_eq!(part.variables(), ["a", "b", "d"]);
        assert!(!part.to_string().contains("OfC"), "{part}");
        assert!(slice(&case, &["c"]).is_none());
    }

    #[test]
    fn a_group_of_a_batch_has_the_same_values_on_its_own() {
        let settings = Settings { kind: Some(CaseKind::Expr), ..Settings::default() };
        for seed in 0..8 {
            let (case, whole) = Technique::PBT.decode(&Technique::PBT.random_input(seed, &settings), &settings);
            let part = slice(&case, &["out1"]).unwrap();
            let value = |case: &Case, prediction: tlafuzz_interpreter::Prediction| {
                let slot = case.variables().iter().position(|name| *name == "out1").unwrap();
                prediction.states().exactly_one().ok().unwrap().0[slot].clone()
            };
            assert_eq!(value(&part, part.predict().unwrap()), value(&case, whole.unwrap()));
            assert!(part.variables().len() == 7 && part.size() < case.size(), "{part}");
        }
    }
}
