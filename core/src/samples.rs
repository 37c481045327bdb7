//! A small case for each capability that can be shown alone, to find out what a checker takes.

use tlafuzz_interpreter::{Need, Operator};
use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Expr, Op, Syntax, simplest};

use crate::case::Case;

/// Terms, separated by `;` or a line break. Each is the sample of its outermost operator.
const TERMS: &str = r#"
TRUE /\ FALSE; FALSE \/ TRUE; ~TRUE; TRUE => FALSE; TRUE <=> FALSE; 1 = 2; 1 /= 2; BOOLEAN; IF TRUE THEN 1 ELSE 2
CASE FALSE -> 1 [] OTHER -> 2; LET k == 1 IN k; \A k \in {1} : k = 1; \E k \in {1} : k = 1; CHOOSE k \in {1} : k = 1
1 + 2; 2 - 1; 2 * 3; 7 \div 2; 7 % 2; 2 ^ 3; -1; 1 < 2; 1 <= 2; 1 > 2; 1 >= 2; 1..2
{1}; 1 \in {1}; 1 \notin {1}; {1} \subseteq {1}; {1} \cup {2}; {1} \cap {1}; {1, 2} \ {1}; {k \in {1} : k = 1}
{k : k \in {1}}; Cardinality({1}); IsFiniteSet({1}); SUBSET {1}; UNION {{1}}; {1} \X {2}; [{1} -> {2}]; [a : {1}]
<<1, "a">>; Len(<<1>>); Append(<<1>>, 2); Head(<<1>>); Tail(<<1, 2>>); <<1>> \o <<2>>; SubSeq(<<1, 2>>, 1, 1)
SelectSeq(<<1>>, LAMBDA k : k = 1); [k \in {2} |-> k]; [k \in {2} |-> k][2]; DOMAIN [k \in {2} |-> k]
[[a |-> 1] EXCEPT !.a = 2]; [a |-> 1]; [a |-> 1].a; 2 :> 1; (2 :> 1) @@ (3 :> 1); Permutations({1, 2})
SortSeq(<<2, 1>>, LAMBDA i, j : i < j); Assert(TRUE, "a"); Print(1, 2); PrintT(1); ToString(1); TLCEval(1)
IsABag(SetToBag({1})); BagToSet(SetToBag({1})); SetToBag({1}); BagIn(1, SetToBag({1})); EmptyBag
SetToBag({1}) (+) SetToBag({1}); SetToBag({1, 2}) (-) SetToBag({1}); BagUnion({SetToBag({1})})
SetToBag({1}) \sqsubseteq SetToBag({1}); SubBag(SetToBag({1})); BagOfAll(LAMBDA k : k, SetToBag({1}))
BagCardinality(SetToBag({1})); CopiesIn(1, SetToBag({1})); Variant("A", 1); VariantTag(Variant("A", 1))
VariantFilter("A", {Variant("A", 1)}); VariantGetUnsafe("A", Variant("A", 1)); VariantGetOrElse("A", Variant("A", 1), 2)
UNIT; ApaFoldSet(LAMBDA i, j : i + j, 0, {1}); ApaFoldSeqLeft(LAMBDA i, j : i + j, 0, <<1>>); MkSeq(1, LAMBDA k : k)
FunAsSeq([k \in {1} |-> k], 1, 1); SetAsFun({<<1, "a">>})
"#;

/// The other samples: a capability's name, the module's definitions, and what its configuration adds.
const MODELS: [(&str, &str, &str); 18] = [
    ("nat", r"Init == x = (1 \in Nat)", ""),
    ("int", r"Init == x = (1 \in Int)", ""),
    ("strings", r#"Init == x = ("a" \in STRING)"#, ""),
    ("seq", r"Init == x = (<<1>> \in Seq({1}))", ""),
    ("unicode", "Init == x = \"é\"", ""),
    ("enabled", "Init == x = 0 More == ENABLED (x' = 1)", "INVARIANT More"),
    ("wide-integers", "Init == x = 65536 * 65536", ""),
    ("mixed-kinds", r#"Init == x = 1 \/ x = "a""#, ""),
    ("infinite-sets", r"Init == x = [k \in Nat |-> k][1]", ""),
    ("subset-assignment", r"Init == x \subseteq {1}", ""),
    ("empty-init", r"Init == x \in {}", ""),
    ("variable-range", r"Init == \E k \in {2} : x = 1..k", ""),
    ("lazy-sets", r"Init == x = {f[1] : f \in [{1} -> {2}]}", ""),
    ("recursion", "RECURSIVE F(_) F(n) == IF n = 0 THEN 0 ELSE F(n - 1) Init == x = F(2)", ""),
    ("instances", "---- MODULE N ----\nCONSTANT C\nD == C\n====\nI == INSTANCE N WITH C <- 1 Init == x = I!D", ""),
    ("constants", r"CONSTANT C Init == x \in C", "CONSTANT C = {a, b}"),
    ("constraints", r"Init == x \in {1, 2} More == x = 1", "CONSTRAINT More"),
    ("reductions", r"Init == x \in {1, 2} More == x > 0", "VIEW More"),
];

fn model(definitions: &str, config: &str) -> Case {
    let extends = "EXTENDS Integers, Sequences, FiniteSets, Bags, TLC, Apalache, Variants";
    let module =
        format!("---- MODULE M ----\n{extends}\nVARIABLE x\n{definitions}\nNext == UNCHANGED x\nInv == x = x\n====");
    let config = format!("INIT Init NEXT Next INVARIANT Inv CHECK_DEADLOCK FALSE {config}");
    let mut case = Case::read(module.as_bytes(), Some(config.as_bytes()), &|_| None).expect("a test reads the samples");
    case.spec.extend_what_is_used();
    case.spec.annotate();
    case
}

/// Capabilities, each with a case that needs it and passes.
pub fn all() -> Vec<(Need, Case)> {
    let operator = |text: &str| {
        let op = parse::term(text).ok().as_ref().and_then(Expr::operator).expect("a test reads the samples");
        (Need::Operator(Operator(op)), model(&format!("Init == x = ({text})"), ""))
    };
    let named = MODELS.iter().filter_map(|(name, text, config)| Some((name.parse().ok()?, model(text, config))));
    let mut samples: Vec<_> = TERMS.trim().split([';', '\n']).map(operator).chain(named).collect();
    // Any other operator that has a name is tried on the simplest operands of its types.
    for op in Op::ALL.iter().filter(|op| matches!(op.syntax(), Syntax::Named(_))) {
        if samples.iter().all(|(need, _)| *need != Need::Operator(Operator(*op))) {
            let operands = op.signature().operands.iter().map(|ty| simplest(ty, "k"));
            samples.extend(Some(operator(&op.of(operands).to_string())).filter(|(_, case)| case.predict().is_ok()));
        }
    }
    samples
}

#[cfg(test)]
mod tests {
    use tlafuzz_interpreter::{Budget, Prediction, Verdict};
    use tlafuzz_tla::syntax::Category;

    use super::*;

    #[test]
    fn each_operator_that_has_a_value_has_a_sample_and_each_sample_needs_its_capability() {
        let samples = all();
        for (need, case) in &samples {
            let prediction = case.predict().unwrap();
            assert!(case.needs(*need, Some(&prediction)) && prediction.verdict() == Verdict::Pass, "{need}");
            assert_eq!(need.to_string().parse(), Ok(*need));
        }
        let is_sampled = |op: &&Op| samples.iter().any(|(need, _)| *need == Need::Operator(Operator(**op)));
        let rest = Op::ALL
            .iter()
            .filter(|op| !is_sampled(op) && !matches!(op.category(), Category::Actions | Category::Temporal));
        assert!(rest.eq(&[Op::TlcGet, Op::TlcSet, Op::JavaTime, Op::RandomElement, Op::Any]));
        assert!(!samples[0].1.needs(Need::LooseAssignments, None) && samples[0].1.needs(Need::ImplicitTypes, None));
    }

    #[test]
    fn a_test_against_the_sequences_over_no_items_needs_the_same_under_any_budget() {
        for (set, is_needed) in [("Seq({})", true), ("Seq(1..0)", true), ("Seq({1})", false)] {
            let case = model(&format!(r"Init == x = (<<>> \in {set})"), "");
            for budget in [Budget::near(None), Budget::generated(10)] {
                let prediction = Prediction::of(&case.spec, budget).unwrap();
                assert_eq!(case.needs(Need::InfiniteSets, Some(&prediction)), is_needed, "{set}");
            }
        }
    }
}
