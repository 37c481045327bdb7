//! Adds a term without a value where a search is certain to evaluate it. TLC promises an error for each of these.

use tlafuzz_interpreter::{Budget, Prediction, Verdict};
use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Behaviour, Def, Fresh, Op, Spec, Unit};

/// None of these may be left unevaluated, as a set or a function may.
const TERMS: [&str; 52] = [
    r"1 \div 0",
    "1 % 0",
    "1 % (-2)",
    "2 ^ (-1)",
    r#"1 + "a""#,
    "1 < TRUE",
    "-{}",
    r#"\E k \in 1.."a" : TRUE"#,
    "Head(<<>>)",
    "Tail(<<>>)",
    r#"Tail("")"#,
    "Len(1)",
    "Len(0 :> 1)",
    r#"Len(Append("a", "bc"))"#,
    "Append({}, 1)",
    r"<<1>> \o 2",
    "SubSeq(<<1>>, 0, 1)",
    "SubSeq(<<1>>, 1, 2)",
    "SelectSeq(<<0>>, LAMBDA k : k)",
    "<<1>>[0]",
    "<<1>>[2]",
    "[a |-> 1].b",
    r#"[a |-> 1]["b"]"#,
    "(0 :> 1 @@ 2 :> 1)[1]",
    r"[k \in 0..1 |-> k][2]",
    r"TLCEval([k \in 2..3 |-> k])[1]",
    r"[k \in Nat |-> k][-1]",
    r"[j, k \in {0} |-> k][0, 1]",
    r"[[k \in {0} |-> k] EXCEPT ![1] = 1][1]",
    r"LET f[k \in 0..1] == f[k + 1] IN f[0]",
    "{1}[1]",
    "DOMAIN 1",
    r"CHOOSE k \in {} : TRUE",
    r"CHOOSE k \in 1..2 : k > 2",
    r"CHOOSE k \in {1} : k",
    "CASE FALSE -> 0",
    "CASE 0 -> 0 [] OTHER -> 0",
    "IF 0 THEN 0 ELSE 0",
    "~0",
    r"TRUE /\ 0",
    r"0 \/ TRUE",
    "TRUE => 0",
    "0 <=> 0",
    r"\A k \in {1} : k",
    r"\E <<j, k>> \in {<<1>>} : TRUE",
    r"1 \in 2",
    "Cardinality(<<1>>)",
    r#"Assert(FALSE, "a")"#,
    r"ToString({k \in SUBSET {0} : k + 1 = 2})",
    r"Cardinality({k \in SUBSET {0} : k + 1 = 2})",
    r"{0} \in {k \in SUBSET {0} : k + 1 = 2}",
    r"TLCEval({{0}} \ {k \in SUBSET {0} : k + 1 = 2})",
];

/// How many places a term may have.
const PLACES: usize = 9;

/// Whether a term in this place is evaluated in the first state of any behaviour. A property and an action constraint
/// need a step, which not every initial state has.
pub(super) fn is_on_every_behaviour(place: usize) -> bool {
    !matches!(place % PLACES, 3 | 4)
}

/// `None` unless the model passes and has a step, so that nothing ends the search before the term.
pub(super) fn add(spec: &mut Spec, way: usize, place: usize, variable: &str) -> Option<()> {
    let found = Prediction::of(spec, Budget::near(None)).ok()?;
    (found.verdict() == Verdict::Pass && found.states().any(|(_, depth)| depth > 0)).then_some(())?;
    let (mut fresh, term, place) = (Fresh::new(spec), TERMS[way % TERMS.len()], place % PLACES);
    // Tuples of two lengths differ whatever they hold, so a checker that gives the term a value meets no other error.
    let holds = |other: &str| format!("<<{term}, {other}>> /= <<>>");
    let text = match place {
        0 | 1 => holds("0"),
        2 => format!("ENABLED ({})", holds(variable)),
        3 => format!("[]<>({})", holds(variable)),
        4 => holds(&format!("{variable}'")),
        _ => holds(variable),
    };
    let (formula, name) = (parse::term(&text).ok()?.freshened(&mut fresh), fresh.name("Undefined"));
    let (units, config) = (&mut spec.modules[0].units, &mut spec.config);
    match (place, config.behaviour.clone()) {
        (0, _) => units.push(Unit::Assume(formula)),
        (1, Behaviour::InitNext(action, _)) | (5 | 6, Behaviour::InitNext(_, action)) => {
            let Some(Unit::Def(def)) = units.iter_mut().find(|unit| unit.name() == Some(&action)) else { return None };
            def.body = Op::And.of([formula, def.body.clone()]);
        }
        (1, _) => return None,
        _ => {
            units.push(Unit::Def(Def::new(name.clone(), formula)));
            match place {
                3 => config.properties.push(name),
                4 => config.action_constraints.push(name),
                7 => config.constraints.push(name),
                _ => config.invariants.push(name),
            }
        }
    }
    spec.complete(true);
    Some(())
}
