//! The part of a case that gives some of its variables, or one item of a variable, their values.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_tla::syntax::{Behaviour, Def, Expr, Kind, Name, Op, Spec, Type, Unit, simplest};

use super::units::drop_unused;
use crate::case::Case;

/// Drops the invariants, and each variable that is not `wanted` and that the rest does not read. Then drops what is no
/// longer used. `None` if there is no such variable.
pub fn slice(case: &Case, wanted: &[&str]) -> Option<Case> {
    let mut spec = case.spec.clone();
    spec.config.invariants.clear();
    drop_unused(&mut spec);
    // What is dropped may have been all that read another variable.
    std::iter::successors(without_idle(&case.derive(spec), wanted), |part| without_idle(part, wanted)).last()
}

/// Drops each variable that is not `wanted`, and that `Init` and `Next` assign but nothing reads.
fn without_idle(case: &Case, wanted: &[&str]) -> Option<Case> {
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

/// Keeps one item of a variable that is only assigned tuples, as a group of a batch is, and makes the other items
/// trivial. `None` if some assignment does not show its items.
pub fn slice_item(case: &Case, variable: &str, kept: usize) -> Option<Case> {
    let Behaviour::InitNext(init, next) = &case.spec.config.behaviour else { return None };
    let mut spec = case.spec.clone();
    let types = spec.root().units.iter().find_map(|unit| match unit {
        Unit::Variable(declared) if declared.param.name == variable => declared.annotation.clone(),
        _ => None,
    });
    let Type::Tuple(types) = types? else { return None };
    let body_of = |name: &Name| case.spec.definitions().into_iter().find(|def| def.name == *name).map(|def| &def.body);
    let assignments = [body_of(init)?, body_of(next)?].into_iter().flat_map(conjuncts).filter_map(assignment);
    for mut value in assignments.filter(|(name, _)| *name == variable).filter_map(|(_, value)| value) {
        if let Kind::Call(name, args) = &value.kind {
            value = body_of(name).filter(|_| args.is_empty())?;
        }
        if let Some([applied, _]) = value.operands_of(Op::Apply) {
            value = applied.operands_of(Op::Tuple)?.iter().exactly_one().ok()?;
        }
        value.operands_of(Op::Tuple).filter(|items| items.len() == types.len())?;
        let items = spec.at_mut(&case.spec.path_of(value.id())?).children_mut();
        for (index, item) in items.into_iter().enumerate().filter(|(index, _)| *index != kept) {
            *item = simplest(&types[index], "other");
        }
    }
    drop_unused(&mut spec);
    Some(case.derive(spec))
}

/// All terms but the left sides of the assignments in some definitions.
fn other_terms<'s>(spec: &'s Spec, is_chosen: &dyn Fn(&Def) -> bool) -> Vec<&'s Expr> {
    let terms = |unit: &'s Unit| match unit {
        Unit::Def(def) if is_chosen(def) => conjuncts(&def.body)
            .iter()
            .filter_map(|item| assignment(item).map_or(Some(item), |(_, value)| value))
            .collect_vec(),
        _ => unit.roots(),
    };
    spec.root().units.iter().flat_map(terms).collect()
}

fn conjuncts(formula: &Expr) -> &[Expr] {
    formula.operands_of(Op::And).unwrap_or(std::slice::from_ref(formula))
}

/// The name and the value in `x = e` or `x' = e`, or the name alone in `UNCHANGED x`.
fn assignment(conjunct: &Expr) -> Option<(&Name, Option<&Expr>)> {
    let (left, value) = match &conjunct.kind {
        Kind::Op(Op::Eq, sides) => (&sides[0], Some(&sides[1])),
        Kind::Op(Op::Unchanged, kept) => (&kept[0], None),
        _ => return None,
    };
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
    fn a_variable_stays_if_it_is_wanted_or_read_by_one_that_stays() {
        let text = "---- MODULE M ---- VARIABLE a, b, c, d OfC == d Inv == c = d\n\
            Init == a = 1 /\\ b = a /\\ d = 4 /\\ c = OfC Next == a' = 1 /\\ b' = a /\\ c' = OfC /\\ UNCHANGED d ====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let part = slice(&case, &["b"]).unwrap();
        assert_eq!(part.variables(), ["a", "b"]);
        assert!(!part.to_string().contains("OfC"), "{part}");
        assert_eq!(slice(&case, &["c"]).unwrap().variables(), ["c", "d"]);
        assert!(slice(&case, &["b", "c"]).is_none());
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
            let item = slice_item(&part, "out1", 2).unwrap();
            let [alone, among] = [&item, &part].map(|case| value(case, case.predict().unwrap()));
            assert_eq!(alone.as_sequence().unwrap()[2], among.as_sequence().unwrap()[2]);
            assert!(item.size() < part.size(), "{item}");
        }
    }
}
