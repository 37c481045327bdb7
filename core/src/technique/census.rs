//! Tests that the techniques generate every row of the operator table, and obey weights and ignored categories.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use tlafuzz_interpreter::{Model, Prediction, Value};
use tlafuzz_tla::syntax::{Category, Expr, Op, Override, Replacement};

use super::Technique;
use crate::case::Case;
use crate::settings::{CaseKind, Settings};

fn cases(technique: Technique, settings: &Settings, count: u64) -> impl Iterator<Item = (Case, Prediction)> {
    (0..count).filter_map(move |seed| {
        let (case, expected) = technique.decode(&technique.random_input(seed, settings), settings);
        Some((case, expected.ok()?))
    })
}

fn rows_in(case: &Case) -> Vec<Op> {
    let mut rows = Vec::new();
    case.spec.roots().into_iter().for_each(|root| root.for_each(&mut |expr| rows.extend(expr.operator())));
    rows
}

fn is_trivial(operand: &Expr, value: &Value) -> bool {
    match value {
        Value::Bool(_) => operand.is_literal(),
        Value::Int(number) => (0..=1).contains(number),
        _ => [Value::set([]), Value::tuple([]), Value::from_literal("")].contains(value),
    }
}

/// The rows that met an operand other than a Boolean literal, 0, 1 or something empty.
fn rows_at_work(case: &Case, prediction: &Prediction) -> Vec<Op> {
    let seen = Model::observe(&case.spec, prediction.states().map(|(state, _)| state).take(30), true, false);
    let values = seen.into_iter().map(|seen| (seen.node, seen.value)).into_group_map();
    let is_worthy =
        |operand: &Expr| values.get(&operand.id()).into_iter().flatten().any(|value| !is_trivial(operand, value));
    let mut rows = Vec::new();
    for root in case.spec.roots() {
        root.for_each(&mut |expr| {
            // An action has no value of its own, so the terms in it count.
            let takes_action = matches!(expr.operator(), Some(Op::Enabled | Op::OrStutter));
            let is_met = |operand: &Expr| if takes_action { operand.any(&is_worthy) } else { is_worthy(operand) };
            if expr.children().is_empty() && values.contains_key(&expr.id()) {
                rows.extend(expr.operator());
            } else if expr.children().into_iter().any(is_met) {
                // `Nat` is never evaluated, but is at work when the operator around it is.
                let constants = expr.children().into_iter().filter(|child| child.children().is_empty());
                rows.extend([expr].into_iter().chain(constants).filter_map(Expr::operator));
            }
        });
    }
    rows
}

#[test]
fn every_row_is_generated_and_evaluated_on_a_non_trivial_operand() {
    let settings = Settings::default();
    for (technique, count) in [(Technique::PBT, 300), (Technique::GBT, 1_500)] {
        let wanted = Op::ALL.iter().filter(|op| op.weight() > 0);
        let (mut absent, mut idle): (BTreeSet<Op>, BTreeSet<Op>) = wanted.map(|op| (*op, *op)).unzip();
        for (case, prediction) in cases(technique, &settings, count) {
            rows_in(&case).iter().for_each(|op| _ = absent.remove(op));
            rows_at_work(&case, &prediction).iter().for_each(|op| _ = idle.remove(op));
            if idle.is_empty() {
                break;
            }
        }
        assert!(absent.is_empty(), "{technique} never generates {absent:?}");
        assert!(idle.is_empty(), "{technique} never gives a non-trivial operand to {idle:?}");
    }
}

fn counts(settings: &Settings) -> impl Fn(Op) -> usize + use<> {
    let counts = cases(Technique::PBT, settings, 40).flat_map(|(case, _)| rows_in(&case)).counts();
    move |op| counts.get(&op).copied().unwrap_or(0)
}

#[test]
fn an_ignored_category_is_absent() {
    let ignored = [Category::Bags, Category::Variants, Category::Folds, Category::Infinite, Category::SetsOfSets];
    let present = |settings: &Settings| -> HashSet<String> {
        let count = counts(settings);
        let rows = Op::ALL.iter().filter(|op| count(**op) > 0 && ignored.contains(&op.category()));
        rows.map(|op| op.category().to_string()).collect()
    };
    assert_eq!(present(&Settings::default()).len(), ignored.len());
    assert_eq!(
        present(&Settings { ignore: ignored.map(|category| category.to_string()).into(), ..Settings::default() }),
        HashSet::new()
    );
}

#[test]
fn a_weight_makes_an_operator_rarer_or_commoner() {
    let with = |weight| {
        let weights = [(Op::SelectSeq.word(), weight)].into();
        counts(&Settings { weights, kind: Some(CaseKind::Expr), ..Settings::default() })(Op::SelectSeq)
    };
    let [never, usual, often] = [0, Op::SelectSeq.weight(), 100].map(with);
    assert!(never == 0 && usual > 0 && often > 3 * usual, "{never}, {usual}, {often}");
}

#[test]
fn some_modules_pass_their_conjuncts_or_are_given_a_standard_operator() {
    let settings = Settings { kind: Some(CaseKind::Module), ..Settings::default() };
    let is_standard =
        |entry: &Override| matches!(&entry.by, Replacement::Definition(name) if Op::spelled(name).count() > 0);
    let given =
        cases(Technique::PBT, &settings, 400).find(|(case, _)| case.spec.config.overrides.iter().any(is_standard));
    assert!(Case::read(given.unwrap().0.to_string().as_bytes(), None, &|_| None).unwrap().predict().is_ok());
    assert!(cases(Technique::TEMPORAL, &settings, 400).any(|(case, _)| case.to_string().contains("== Both(")));
}
