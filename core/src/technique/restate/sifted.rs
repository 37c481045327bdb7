//! Turns an assignment into a choice of two values, and a test that keeps the right one.
//!
//! While a variable has no value, a checker reads each test with code of its own: once for an initial predicate, once
//! for an action and once under `ENABLED`. A test that is wrong there adds or loses a state.

use std::sync::LazyLock;

use fastrand::Rng;
use tlafuzz_interpreter::{Budget, Prediction, Value, literal};
use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Expr, Fresh, Kind, Name, Names, Op, Spec, Type, Unit};

use crate::generate::{Swarm, cast};
use crate::technique::Decoded;

/// Each says that `v`, which is `e` or `o`, is `e`. The last few are for sets only.
const TESTS: [&str; 18] = [
    "v = e",
    "e = v",
    r"v \in {e}",
    r"<<v>> \in {<<e>>}",
    r"{v} \subseteq {e}",
    r"v \notin {o} \ {e}",
    r"\E k \in {e} : k = v",
    r"\A k \in {e}, j \in {0, 1} : k = v",
    "CASE v /= e -> FALSE [] OTHER -> TRUE",
    "v /= e => FALSE",
    "<<v /= e, v = e>>[2]",
    r"[k \in {e, o} |-> k = e][v]",
    r"[<<k, j>> \in {e, o} \X {0} |-> k = e][v, 0]",
    r"[k \in {e, o}, <<i, j>> \in {<<0, 1>>} |-> k = e /\ i < j][v, <<0, 1>>]",
    r"[[k \in {e, o}, <<i, j>> \in {<<0, 1>>} |-> FALSE] EXCEPT ![e, <<0, 1>>] = ~@][v, <<0, 1>>]",
    r"<<v, 0>> \in {<<k, j>> \in {e, o} \X Nat : k = e}",
    r"v \subseteq e /\ e \subseteq v",
    r"v \in SUBSET e /\ e \ v = {}",
];

const FOR_ANY: usize = TESTS.len() - 2;

static TERMS: LazyLock<[Expr; TESTS.len()]> =
    LazyLock::new(|| TESTS.map(|text| parse::term(text).expect("a test reads the terms")));

/// Does so in one module in five.
pub(super) fn now_and_then(decoded: Decoded, seed: u64, budget: Budget) -> Decoded {
    let mut rng = Rng::with_seed(!seed);
    let found = decoded.prediction.as_ref().filter(|_| rng.u8(..5) == 0 && !decoded.swarm.is_portable());
    let spec = found.map(|found| sifted(decoded.spec.clone(), found, &decoded.swarm, &mut rng));
    decoded.restated(spec, budget)
}

fn sifted(mut spec: Spec, found: &Prediction, swarm: &Swarm, rng: &mut Rng) -> Spec {
    let (mut fresh, has_model_values) = (Fresh::new(&spec), !spec.model_values().is_empty());
    let last = found.states().last().map(|(state, _)| state);
    let variables =
        Names::new(&spec).variables().iter().map(|declared| declared.param.name.clone()).collect::<Vec<_>>();
    let value_of = |term: &Expr| match &term.kind {
        Kind::Call(name, _) => last?.get(variables.iter().position(|variable| variable == name)?),
        _ => None,
    };
    for unit in &mut spec.modules[0].units {
        let Unit::Def(def) = unit else { continue };
        // A term cannot name a model value.
        let is_initial = def.name == "Init" && !has_model_values;
        def.body.for_each_mut(&mut |expr| {
            let Some([new, right]) = expr.operands_of(Op::Eq).filter(|_| rng.bool()) else { return };
            let (value, other) = match (new.operands_of(Op::Prime), value_of(new)) {
                (Some([old]), _) => (value_of(old), old.clone()),
                (_, Some(value)) if is_initial => (Some(value), literal(value, None)),
                _ => return,
            };
            let test = &TERMS[rng.usize(..if matches!(value, Some(Value::Set(_))) { TESTS.len() } else { FOR_ANY })];
            if !swarm.takes(test) {
                return;
            }
            let parts = [new.clone(), right.clone(), other.clone()];
            let mut test = test.applied(&["v", "e", "o"].map(Name::from), &parts, &mut fresh);
            if rng.u8(..4) == 0 {
                test = Op::If.of([test, Expr::bool(true), Expr::bool(false)]);
            }
            let choice = Op::In.of([new.clone(), Op::Enumerate.of([other, right.clone()])]);
            // The cast says that the module has no types any more.
            *expr = Op::And.of([choice, cast(fresh.name("sifted"), &Type::Bool, test)]);
        });
    }
    spec
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Case;

    #[test]
    fn every_test_keeps_just_the_assigned_value() {
        let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLES x, y\nInit == x = {0} /\\ y = 0\n\
                    Next == y < 2 /\\ x' = x \\cup {y + 1} /\\ y' = y + 1\n====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let (right, mut texts) = (case.predict().unwrap(), String::new());
        let swarm = Swarm::draw(&[], &crate::Settings::default());
        for seed in 0..100 {
            let other = case.derive(sifted(case.spec.clone(), &right, &swarm, &mut Rng::with_seed(seed)));
            assert_eq!(other.predict().unwrap().visits, right.visits, "{other}");
            texts += &other.to_string();
        }
        assert!(["SUBSET", "Nat :", "EXCEPT"].iter().all(|word| texts.contains(word)));
    }
}
