//! For each shipped workaround of TLC and Apalache, a fault in the same operator that shows on other operands.

use tlafuzz_core::{Case, Files};
use tlafuzz_oracles::{ApalacheSettings, Checker, ClassPath, TlcSettings};
use tlafuzz_triage::{Outcome, Signature, Triager};

use crate::{faults, root, start_apalache, start_tlc};

/// A planted fault that the workaround of a known defect might hide.
pub struct Neighbour {
    /// The id of the signature.
    pub id: &'static str,
    /// The fault's sites, as [`faults::plant`] takes them.
    sites: &'static str,
    /// A term, or else the definitions of `Init`, `Next` and perhaps `Prop`, about a variable `x`. It may start with
    /// the name of a library and a colon.
    text: &'static str,
    /// The options under which the fault shows.
    options: &'static [(&'static str, &'static str)],
}

const fn of(id: &'static str, sites: &'static str, text: &'static str) -> Neighbour {
    Neighbour { id, sites, text, options: &[] }
}

const TUPLE_EXCEPT: &str = "tlc2.value.impl.TupleValue takeExcept(Ltlc2/value/impl/ValueExcept; INCREMENT 0";
const UNCHANGED_TUPLE: &str = "tlc2.tool.impl.Tool processUnchangedImplTuple THROW 0";
/// A fault that skips the test of whether a state fits a node of the tableau.
const TABLEAU: &str = "tlc2.tool.liveness.TBGraphNode isConsistent NEGATE 0";

/// All the faults. The first few are quick, and can be planted in every release of TLC.
pub const ALL: [Neighbour; 72] = [
    of("tlc-naturals-division-rounds-up", "tlc2.module.Naturals Divide SUBTRACT 0", r"7 \div 2"),
    of(
        "tlc-function-sets-on-empty-domain",
        "tlc2.value.impl.SetOfFcnsValue equals NEGATE 1",
        "[{1} -> {1}] = [{1} -> {1}]",
    ),
    of("tlc-lazy-function-as-sequence", TUPLE_EXCEPT, "Append([<<1, 2>> EXCEPT ![2] = 5], 0)"),
    of("tlc-function-on-negative-interval", "tlc2.module.Naturals DotDot THROW 0", r"Len([k \in 1..2 |-> 0])"),
    of("tlc-negated-temporal-formula", TABLEAU, "Init == x = 0  Next == x' = 1  Prop == ~[](x = 0) \\/ ~<>(x = 1)"),
    of(
        "tlc-finite-set-from-infinite-parts",
        "tlc2.value.impl.SetEnumValue isFinite DECREMENT 0",
        r"IsFiniteSet({1} \cap Nat)",
    ),
    of(
        "tlc-except-on-interval-function",
        "tlc2.value.impl.FcnRcdValue takeExcept(Ltlc2/value/impl/ValueExcept; NEGATE 7",
        "[(5 :> 0 @@ 7 :> 0) EXCEPT ![5] = 1]",
    ),
    of(
        "tlc-level-of-unused-definition",
        "tla2sany.semantic.LetInNode getLets THROW 0",
        "Init == x = 0  Next == x' = 1  Prop == ~LET k == <>(x = 2) IN k",
    ),
    of("tlc-except-at-model-value", TUPLE_EXCEPT, "[<<1, TRUE, \"a\">> EXCEPT ![2] = 0]"),
    of(
        "tlc-empty-powerset-shares-enumerator",
        "tlc2.value.impl.SubsetValue elements THROW 0",
        r"\E s \in SUBSET {1} : TRUE",
    ),
    of(
        "tlc-except-ignored-in-action",
        "tlc2.tool.impl.Tool getFcnContext(Ltlc2/value/IFcnLambdaValue;[Ltla2sany/semantic/ExprOrOpArgNode;Ltlc2/util/Context;Ltlc2/tool/TLCState;Ltlc2/tool/TLCState;IL THROW 0",
        "Init == x = [<<0>> EXCEPT ![1] = 1]  Next == [k \\in {0} |-> TRUE][0] /\\ x' = <<2>>",
    ),
    of(
        "tlc-simulation-nests-lazy-sets",
        "tlc2.value.impl.SetCapValue <init> HANG 0",
        r"(SUBSET {1}) \cap (SUBSET {2})",
    ),
    Neighbour {
        options: &[("tlc.simulate", "on"), ("tlc.statistics", "basic")],
        ..of(
            "tlc-action-graph-merges-instance",
            "tlc2.util.DotActionWriter write(IID)V NEGATE 0",
            "Init == x = 0  Next == x' = 1 - I!now",
        )
    },
    of(
        "tlc-terse-sets-lack-parentheses",
        "tlc2.value.impl.SetCapValue member NEGATE 0",
        r"{1} \in (SUBSET {1}) \cap (SUBSET {1})",
    ),
    of("tlc-union-repeats-members", "tlc2.value.impl.SetOfFcnsValue toSetEnum HANG 0", "[{0} -> UNION {{1}, {2}}]"),
    of(
        "tlc-filter-of-set-that-it-reads",
        "tlc2.value.impl.SetPredValue$Enumerator nextElement NEGATE 7",
        r"{k \in SUBSET {1} : k # {}} = {{1}}",
    ),
    of(
        "tlc-point-on-line-rounds-to-zero",
        "tlc2.overrides.SVG pointOnLine SWAP_SIGN 0",
        "SVG: PointOnLine([x |-> 2, y |-> 0], [x |-> 4, y |-> 0], 2)",
    ),
    of("tlc-set-sorted-while-listed", "tlc2.value.impl.SetEnumValue cap NEGATE 1", r"{2, 1} \cap {1, 3}"),
    of("tlc-powerset-of-interval-misprinted", "tlc2.value.impl.SubsetValue toString THROW 0", "SUBSET (0..6)"),
    of(
        "tlc-stale-argument",
        "tlc2.value.impl.LazyValue getValue THROW 0",
        "F(p) == p  Init == x = 0  Next == x' = F(x)",
    ),
    of(
        "tlc-next-without-actions",
        "tlc2.tool.impl.ContextEnumerator nextElement THROW 0",
        "Init == x = 0  Next == \\E k \\in {1} : x' = k",
    ),
    of("tlc-unchanged-through-instance", UNCHANGED_TUPLE, "Init == x = 0  Next == UNCHANGED <<x>> /\\ I!same"),
    of(
        "tlc-assignment-through-instance",
        "tlc2.tool.impl.Tool evalImplSubstInKind THROW 0",
        "Init == x = 0  Next == x' = I!now",
    ),
    of(
        "tlc-enabled-argument-in-instance",
        "tlc2.tool.impl.Tool enabledImpl THROW 0",
        "Can(a) == ENABLED a  Init == x = 0  Next == x' = x /\\ Can(I!same)",
    ),
    of("tlc-unchanged-expression-under-enabled", UNCHANGED_TUPLE, "Init == x = 0  Next == UNCHANGED <<x>> /\\ x = 0"),
    of(
        "tlc-bag-of-all-constant-operator",
        "tlc2.module.Bags BagOfAll THROW 0",
        "BagOfAll(LAMBDA k : k, SetToBag({1}))",
    ),
    of("tlc-print-scrambles-function", "tlc2.module.TLC Print THROW 0", "Print(1, 2)"),
    of("tlc-print-uses-up-except", "tlc2.module.TLC Print THROW 0", "Print(1, [<<2>> EXCEPT ![1] = 3])"),
    of("tlc-unchanged-through-operator", UNCHANGED_TUPLE, "Same(p) == p  Init == x = Same(0)  Next == UNCHANGED <<x>>"),
    of(
        "tlc-constant-temporal-operand",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == [](x = 0) \\/ [](x = 1) \\/ FALSE",
    ),
    of(
        "tlc-empty-temporal-quantifier",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == \\E k \\in {0, 1} : [](x = k)",
    ),
    of(
        "tlc-guarded-constant-in-property",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == [](IF x = 0 THEN TRUE ELSE x = 0) \\/ [](x = 1)",
    ),
    of(
        "tlc-action-merged-with-temporal-formula",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == []<>[](x = 0) \\/ [](x = 1)",
    ),
    of(
        "tlc-old-value-in-recursive-operator",
        TUPLE_EXCEPT,
        "LET RECURSIVE F(_) F(n) == IF n = 0 THEN 1 ELSE F(n - 1) IN [<<1, 2>> EXCEPT ![2] = @ + F(1)]",
    ),
    of("tlc-old-value-under-enabled", TUPLE_EXCEPT, "[<<TRUE, TRUE>> EXCEPT ![2] = ~@]"),
    of(
        "tlc-product-in-property-is-constant",
        "tlc2.module.Naturals Times SUBTRACT 0",
        "Init == x = 2  Next == x' = x  Prop == <>(x = 2 * 1)",
    ),
    of(
        "tlc-box-action-through-let",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == LET zero == x = 0 IN []zero \\/ [](x = 1)",
    ),
    of("tlc-steps-under-label", TABLEAU, "Init == x = 0  Next == x' = 1  Prop == [](zero :: x = 0) \\/ [](x = 1)"),
    of("tlc-label-on-specification", TABLEAU, "Init == x = 0  Next == x' = 1  Prop == [](zero :: x = 0) \\/ [](x = 1)"),
    of(
        "tlc-random-subset-misses-subsets",
        "tlc2.module.Randomization RandomSubset THROW 0",
        "RandomLaws: PicksSubset(1, {1, 2})",
    ),
    of(
        "tlc-k-subsets-out-of-order",
        "tlc2.value.impl.SubsetValue kElements NEGATE 2",
        "FiniteSetsExt: kSubset(1, {1, 2})",
    ),
    of("tlc-label-in-property", TABLEAU, "Init == x = 0  Next == x' = 1  Prop == [](zero :: x = 0) \\/ [](x = 1)"),
    of(
        "tlc-operator-argument-in-property",
        TABLEAU,
        "Ever(k) == [](x = k)  Init == x = 0  Next == x' = 1  Prop == Ever(0) \\/ Ever(1)",
    ),
    of(
        "tlc-steps-behind-argument-in-property",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == [][x' = 1]_x /\\ ([](I!now = 0) \\/ [](x = 1))",
    ),
    of(
        "tlc-instance-argument-in-property",
        TABLEAU,
        "Init == x = 0  Next == x' = 1  Prop == [](I!now = 0) \\/ [](x = 1)",
    ),
    of(
        "tlc-temporal-argument-under-always",
        TABLEAU,
        "Is(k) == x = k  Init == x = 0  Next == x' = 1  Prop == []Is(0) \\/ []Is(1)",
    ),
    of(
        "tlc-function-of-a-pair-with-two-arguments",
        "tlc2.value.impl.FcnRcdValue select THROW 0",
        "(<<1, 2>> :> 3)[1, 2]",
    ),
    of("tlc-results-compared-before-domains", "tlc2.value.impl.RecordValue equals THROW 0", "[a |-> 1] = [a |-> 1]"),
    of("tlc-empty-function-as-sequence", "tlc2.module.Sequences Len THROW 0", r"Len([k \in 1..2 |-> 0])"),
    of("tlc-bitwise-of-negative-number", "tlc2.overrides.Bitwise Xor DROP_CALL 0", "Bitwise: 1 ^^ 2"),
    of("tlc-shift-right", "tlc2.overrides.Bitwise shiftR DROP_CALL 0", "Bitwise: shiftR(4, 1)"),
    of(
        "tlc-select-in-subsequence",
        "tlc2.overrides.SequencesExt SelectInSubSeq NEGATE 10",
        "SequencesExt: SelectInSubSeq(<<0, 0>>, 2, 2, LAMBDA k : k = 1)",
    ),
    of(
        "tlc-longest-common-prefix-of-strings",
        "tlc2.overrides.SequencesExt longestCommonPrefix(Ltlc2/value/impl/Value;) THROW 0",
        "SequencesExt: LongestCommonPrefix({<<1>>})",
    ),
    of(
        "tlc-anti-function-of-non-injection",
        "tlc2.overrides.Functions antiFunction THROW 0",
        "Functions: AntiFunction(<<2, 1>>)",
    ),
    of("tlc-fold-bag", "tlc2.overrides.BagsExt foldBag INCREMENT 8", "BagsExt: FoldBag(LAMBDA a, b : a + b, 0, <<2>>)"),
    of(
        "tlc-point-on-line-of-function",
        "tlc2.overrides.SVG pointOnLine SWAP_SIGN 0",
        "SVG: PointOnLine([x |-> 1, y |-> 1], [x |-> 3, y |-> 3], 1)",
    ),
    of(
        "tlc-k-subsets-equal-by-base",
        "tlc2.value.impl.KSubsetValue size THROW 0",
        "FiniteSetsExt: Cardinality(kSubset(1, {1, 2}))",
    ),
    of(
        "tlc-is-injective-of-record",
        "tlc2.overrides.Functions isInjectiveNonDestructive INCREMENT 0",
        "Functions: IsInjective(<<1, 1>>)",
    ),
    of(
        "tlc-fold-over-repeated-members",
        "tlc2.overrides.Functions foldFunctionOnSet THROW 0",
        "Functions: FoldFunctionOnSet(LAMBDA a, b : a + b, 0, <<1>>, {1})",
    ),
    of(
        "tlc-queue-corrupts-strings",
        "util.BufferedDataInputStream readString THROW 0",
        "FileLaws: RecordViaFile([a |-> <<1>>, b |-> \"a\", c |-> 0])",
    ),
    of("tlc-csv-rows-share-their-names", "tlc2.overrides.CSV read THROW 0", "FileLaws: RowsViaCsv(<<<<1, TRUE>>>>)"),
    of(
        "tlc-serialize-of-unevaluated-value",
        "tlc2.overrides.IOUtils ioSerialize THROW 0",
        "FileLaws: ViaFileAtOnce({1})",
    ),
    of(
        "tlc-empty-function-of-two-arguments",
        "tlc2.module.Sequences Concat THROW 0",
        r"<<[a \in {1}, b \in {1} |-> 0][1, 1]>> \o <<1>>",
    ),
    of(
        "apalache-constant-division-truncates",
        "at.forsyte.apalache.tla.bmcmt.rules.IntArithRule apply THROW 0",
        "Init == x = 7  Next == x' = x % 4",
    ),
    of(
        "tlc-empty-conjunct-is-tautology",
        "tlc2.tool.impl.SpecProcessor processConfigProps THROW 0",
        "Init == x = 0  Next == x' = 1  Prop == \\A k \\in {2} : x < k",
    ),
    of(
        "apalache-lazy-powerset",
        "at.forsyte.apalache.tla.bmcmt.rules.PowSetCtorRule apply THROW 0",
        "Init == x = {1, 2}  Next == x' \\in SUBSET x",
    ),
    of(
        "apalache-except-old-value",
        "at.forsyte.apalache.tla.bmcmt.rules.FunExceptRule apply THROW 0",
        r"[[k \in {1, 2} |-> 0] EXCEPT ![1] = 1, ![2] = 2]",
    ),
    of(
        "tlc-invariant-in-specification-ignored",
        "tlc2.tool.impl.SpecProcessor processConfigSpec THROW 0",
        "Init == x = 0  Next == x' = 1  Spec == Init /\\ [][Next]_x",
    ),
    of(
        "apalache-empty-interval-stops-all-actions",
        "at.forsyte.apalache.tla.bmcmt.rules.QuantRule apply THROW 0",
        "Init == x = 2  Next == \\E k \\in 1..x : x' = k",
    ),
    of(
        "apalache-primed-membership-as-test",
        "at.forsyte.apalache.tla.bmcmt.rules.SetInRule apply THROW 0",
        "Init == x = 1  Next == x' = x /\\ x \\in {1, 2}",
    ),
    of(
        "apalache-variant-filter-default-payload",
        "at.forsyte.apalache.tla.bmcmt.rules.support.RecordAndVariantOps variantFilter THROW 0",
        "VariantFilter(\"B\", {Variant(\"B\", 1)})",
    ),
    of(
        "apalache-union-of-filtered-set",
        "at.forsyte.apalache.tla.bmcmt.rules.SetUnionRule apply THROW 0",
        "UNION {{1}, {2}}",
    ),
];

impl Neighbour {
    fn case(&self, build: &ClassPath) -> Case {
        let named = self.text.split_once(": ").filter(|(name, _)| name.chars().all(char::is_alphabetic));
        let (library, text) = named.map_or((String::new(), self.text), |(name, text)| (format!(", {name}"), text));
        let has = |word| text.contains(word);
        let body = if has("Init ==") { text.into() } else { format!("Init == x = ({text})\nNext == UNCHANGED x") };
        let extends = match () {
            () if self.id.starts_with("tlc") => "Naturals, Sequences, FiniteSets, Bags, TLC",
            () if has("Variant") => "Integers, Variants",
            () => "Integers",
        };
        let (instance, module) = match has("I!") {
            true => ("I == INSTANCE N WITH y <- x", "---- MODULE N ----\nVARIABLE y\nnow == y\nsame == y' = y\n====\n"),
            false => ("", ""),
        };
        let property = if has("Prop ==") { "PROPERTY Prop" } else { "" };
        let behaviour = if has("Spec ==") { "SPECIFICATION Spec" } else { "INIT Init NEXT Next" };
        let module = format!(
            "---- MODULE M ----\nEXTENDS {extends}{library}\nVARIABLE x\n{instance}\n{body}\n====\n{module}\
             ---- CONFIG M ----\n{behaviour} {property}\n===="
        );
        let law = |name: &str| std::fs::read(root().join("core/laws").join(name)).ok();
        let files = Files { beside: &|_| None, library: &|name| build.module(name).or_else(|| law(name)) };
        Case::read_written(module.as_bytes(), None, files)
            .unwrap_or_else(|cause| panic!("{cause}\n{module}"))
            .reprinted()
    }

    /// Plants the fault in a build, and returns the outcome of its case under the shipped signatures.
    pub fn outcome(&self, build: &ClassPath) -> anyhow::Result<Outcome> {
        let faulty = ClassPath::parse(faults::plant(build, &self.sites.split(' ').collect::<Vec<_>>())?, root())?;
        let checker: Box<dyn Checker> = match self.id.starts_with("tlc") {
            true => Box::new(start_tlc(faulty, &TlcSettings::default())),
            false => Box::new(start_apalache(faulty, &ApalacheSettings::default())),
        };
        let mut case = self.case(build);
        case.options_mut().extend(self.options.iter().map(|(key, value)| (key.to_string(), value.to_string())));
        Ok(Triager::new(checker, &Signature::shipped()).check(&case, case.predict().as_ref())?.outcome)
    }
}
