//! Files as people save them, and files that are wrong.

use tlafuzz_core::{Case, Files, ReadError, Verdict};

const CLEAN: &str = r#"---- MODULE M ----
EXTENDS Naturals
VARIABLE x
Init == x = 0
Next == \/ /\ x < 3
           /\ x' \in {x + 1}
        \/ UNCHANGED <<x>>
Inv == \A s \in {"(*", "\\*"} : x <= 3
====
"#;

const CONFIG: &str = "INIT Init\nNEXT Next\nINVARIANT Inv\n";

fn read(text: impl AsRef<[u8]>, config: impl AsRef<[u8]>) -> Result<Case, ReadError> {
    Case::read(text.as_ref(), Some(config.as_ref()), &|_| None)
}

fn module(body: &str) -> Result<Case, ReadError> {
    read(format!("---- MODULE M ----\nEXTENDS Integers, Sequences\n{body}\n===="), "")
}

#[track_caller]
fn invalid(result: Result<Case, ReadError>) -> String {
    match result {
        Err(ReadError::Invalid(message)) => message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn saved_files_read_the_same_as_clean_ones() {
    let clean = read(CLEAN, CONFIG).unwrap();
    assert_eq!(clean.predict().unwrap().to_string(), "pass, 4 distinct states");
    let with = |old: &str, new: &str| {
        assert!(CLEAN.contains(old));
        CLEAN.replace(old, new).into_bytes()
    };
    let proof = "THEOREM T == Init => Inv\n<1>1. x = 0\n  OBVIOUS\n<1> QED BY <1>1, PTL DEF Inv\nUSE T\n====";
    let unicode =
        [("\\/", "∨"), ("/\\", "∧"), ("\\in", "∈"), ("\\A", "∀"), ("<=", "≤"), ("<<x>>", "⟨x⟩"), (" == ", " ≜ ")];
    for saved in [
        with("\n", "\r\n"),
        with("\n", "\r"),
        with("---- MODULE", "\u{feff}---- MODULE"),
        [0xff, 0xfe].into_iter().chain(CLEAN.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
        [b"caf\xe9\n", CLEAN.as_bytes()].concat(),
        with("Init ==", "(* 初期 (* حالة *) \"*) \\* ==== 🙂\nInit =="),
        with("           /\\ x'", "(* é漢 *)   /\\ x'"),
        with("        \\/ UN", "\t\\/ UN"),
        with("VARIABLE", "(* --algorithm A { variable x = 0; { while (TRUE) { x := 1 } } } *)\n----\nVARIABLE"),
        format!("Read me: (* \" first\n{CLEAN}\\* Modification History\n(* ---- MODULE Old").into_bytes(),
        CLEAN.replace("Naturals", "Naturals, TLAPS").replace("====", proof).into_bytes(),
        unicode
            .iter()
            .fold(CLEAN.to_owned(), |text, (old, new)| text.replace(old, new))
            .replace("  ∧ x'", " ∧ x'")
            .into(),
    ] {
        let case = read(&saved, format!("\u{feff}\\* é\r\n(* a *){}", CONFIG.replace('\n', "\r\n")));
        assert_eq!(case.map(|case| case.to_string()), Ok(clean.to_string()), "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (body, expected) in [
        ("A == 1\nB == (1 +\nC == 2\nD == 3", "line 5 of module M: syntax error at `2`"),
        ("A == 1\n\nB == {1, 2\n", "line 7 of module M: syntax error at `==`"),
        ("A == 1 ? 2", "line 3 of module M: syntax error at `? 2`"),
        ("A == TRUE /\\ TRUE \\/ FALSE", "line 3 of module M: syntax error: /\\ and \\/ need parentheses"),
        ("\nA == B", "line 4 of module M: the name B is unknown"),
        ("A == Cardinality({})", "line 3 of module M: the name Cardinality is unknown"),
        ("A == Len(<<>>, 1)", "line 3 of module M: Len takes 1 arguments, not 2"),
        ("A == SelectSeq(<<>>, 1)", "line 3 of module M: SelectSeq needs an operator that takes 1 arguments"),
        ("F(G(_, _)) == 1\nA == F(Len)", "line 4 of module M: F needs an operator that takes 2 arguments"),
        (
            "I == INSTANCE N\nA == I!F(1)\n====\n---- MODULE N ----\nF(G(_)) == 1",
            "line 4 of module M: F needs an operator that takes 1 arguments",
        ),
        ("A == \"a\nB == 1", "line 3 of module M: a string does not end"),
        ("(* (* *)", "line 3 of module M: a comment does not end"),
        ("INSTANCE Gone", "line 3 of module M: there is no Gone.tla beside the module or on TLC's class path"),
        ("INSTANCE M", "line 3 of module M: the module M depends on itself"),
        ("CONSTANT N", "the configuration gives the constant N no value"),
    ] {
        assert_eq!(invalid(module(body)), expected);
    }
    assert_eq!(invalid(read(CLEAN, "INIT Init\nNEXT Nxt")), "line 2 of the configuration: the name Nxt is unknown");
    assert_eq!(invalid(read(CLEAN, "INITIAL Init")), "line 1 of the configuration: `INITIAL` is not a keyword");
    assert!(invalid(read(CLEAN.replace("====", ""), CONFIG)).ends_with("does not end with `====`"));
    assert!(invalid(read(format!("\\* tlafuzz case, format 99\n{CLEAN}"), CONFIG)).ends_with("upgrade tlafuzz"));
    assert!(invalid(read(format!("\\* tlafuzz case, format 1x\n{CLEAN}"), CONFIG)).ends_with("no format's number"));
}

#[test]
fn a_prefix_operator_takes_more_than_the_parentheses_after_it() {
    let printed = |term: &str| module(&format!("a == 1\nA == {term}")).unwrap().to_string();
    for (term, meaning) in [
        ("DOMAIN (a)[1].f", "DOMAIN ((a[1]).f)"),
        ("~(a)[1] + 1 = a /\\ a", "(~((a[1] + 1) = a)) /\\ a"),
        ("UNION (a)' \\cup a", "(UNION (a')) \\cup a"),
        ("(~(a) = a)", "~(a = a)"),
        ("-(a) ^ 2", "-(a ^ 2)"),
    ] {
        assert_eq!(printed(term), printed(meaning), "{term}");
    }
    assert_ne!(printed("(~(a)) = a"), printed("~(a = a)"));
}

#[test]
fn a_construct_outside_the_subset_matters_only_where_it_is_used() {
    let unused = "A == 1.5\nB == A + 1\n";
    assert!(module(unused).unwrap().predict().is_ok());
    let expected = "line 3 of module M: outside the language that tlafuzz reads: a real number";
    let used = format!("---- MODULE M ----\nEXTENDS Naturals\n{unused}VARIABLE x\nInit == x = B\nNext == x' = x\n====");
    assert_eq!(read(used, "INIT Init NEXT Next").unwrap_err(), ReadError::Unsupported(expected.into()));
    assert_eq!(module(&format!("{unused}ASSUME B > 1")).unwrap().left_out(), ["an ASSUME"]);
}

#[test]
fn fairness_that_no_property_needs_must_still_have_a_meaning() {
    let predicted = |set: &str| {
        let spec = format!("Spec == x = 0 /\\ [][x' = x]_x /\\ \\A j \\in {set} : WF_x(x' = j)");
        read(format!("---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\n{spec}\n===="), "SPECIFICATION Spec")
            .unwrap()
            .predict()
    };
    assert!(predicted("0..1").is_ok() && predicted("Nat").is_ok());
    assert!(predicted("TRUE..1").unwrap_err().to_string().contains("undefined"));
}

#[test]
fn vast_or_deep_input_is_refused() {
    let nested = |open: &str, close: &str, depth| format!("A == {}TRUE{}", open.repeat(depth), close.repeat(depth));
    let levels: String = (1..400).map(|level| format!("<{level}>1. TRUE\n")).collect();
    for body in [
        nested("/\\ ", "", 400),
        nested("/\\ \\/ ", "", 5_000),
        nested("∧ ENABLED ", "", 400),
        nested("(", ")", 100_000),
        nested("~\n", "", 100_000),
        nested("", "\n+ 1", 50_000),
        nested("", "\n[1]", 50_000),
        nested("IF TRUE THEN TRUE ELSE\n", "", 10_000),
        format!("{}{}", "---- MODULE N ----\n".repeat(5_000), "====\n".repeat(5_000)),
        format!("THEOREM TRUE\n{levels}"),
    ] {
        assert!(invalid(module(&body)).contains("nesting is too deep"), "{}", &body[..40]);
    }
    assert!(invalid(module(&nested("{1 : a, b \\in ", "}", 60))).contains("at most 1000000 terms"));
    assert!(invalid(module(&nested("~", "", 100_000))).contains("the lines are too long"));
    assert!(invalid(module(&" ".repeat(2 << 20))).contains("at most 1048576 bytes"));
    assert!(invalid(read(CLEAN, format!("CONSTANT N = {}", "{".repeat(100_000)))).contains("too deep"));
    for body in [nested("/\\ ", "", 90), nested("~", "", 190), nested("", "\n /\\ TRUE", 5_000)] {
        let case = module(&format!("{body}\nASSUME A")).unwrap();
        assert!(case.predict().is_ok() && case.types().is_ok() && case.to_string().contains("TRUE"));
    }
}

#[test]
fn a_constant_that_is_replaced_by_a_term_of_itself_leaves_no_prediction() {
    let predicted = |body: &str| {
        let text = format!(
            "---- MODULE M ---- EXTENDS Naturals CONSTANTS C, K VARIABLE x\n\
            D == {body} Init == x = 0 Next == UNCHANGED x ===="
        );
        read(&text, "CONSTANTS C <- D K = 1 INIT Init NEXT Next").unwrap().predict()
    };
    assert!(predicted("C + 1").unwrap_err().to_string().contains("too deep"));
    assert!(predicted("C").unwrap_err().to_string().contains("too deep"));
    assert!(predicted("K + 1").is_ok() && predicted("Nat").is_ok());
}

#[test]
fn states_that_grow_without_end_meet_the_budget() {
    let growing = "---- MODULE M ---- EXTENDS Naturals, Sequences VARIABLE x\n\
        Init == x = <<>> Next == x' = Append(x, 1) Inv == Len(x) < 2 ====";
    assert!(read(growing, "INIT Init NEXT Next").unwrap().predict().unwrap_err().is_past_budget());
    let violated = read(growing, "INIT Init NEXT Next INVARIANT Inv").unwrap().predict().unwrap();
    assert!(violated.to_string() == "counterexample after 2 steps" && violated.states().len() < 2_000);
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    let text = include_str!("language/Instances.tla").as_bytes();
    let mut read_well = 0;
    for _ in 0..1_500 {
        let (mut damaged, from) = (text.to_vec(), rng.usize(..text.len() - 9));
        let at = rng.usize(..text.len() - 9);
        damaged.splice(at..at + rng.usize(..4), text[from..from + rng.usize(..9)].iter().copied());
        if let Ok(case) = Case::read(&damaged, None, &|_| None) {
            read_well += usize::from(!case.describe(case.predict().as_ref()).is_empty());
        }
    }
    assert!(read_well > 100);
}

#[test]
fn an_edited_case_file_loses_its_claim() {
    let (case, _) = tlafuzz_core::Technique::GBT.decode(&[], &Default::default());
    let reread = |text: String| Case::read(text.as_bytes(), None, &|_| None).unwrap();
    assert_eq!(reread(case.to_string().replace('\n', "\r\n")).to_string(), case.to_string());
    let edited = reread(case.to_string().replace("Inv == pc /= 10", "Inv == pc /= 2"));
    assert!(!edited.is_generated() && !edited.checks_deadlock());
    assert_eq!(edited.check_claim(&edited.predict().unwrap()), Ok(()));
}

#[test]
fn types_are_inferred_and_annotations_honoured() {
    let types = |body: &str| {
        let types = module(body).unwrap().types()?;
        Ok::<_, String>(types.iter().map(|(name, ty)| format!("{name}: {ty}")).collect::<Vec<_>>().join("; "))
    };
    assert_eq!(types("VARIABLE x\nI == x = [a |-> {1}]").unwrap(), "x: { a: Set(Int) }; I: Bool");
    assert_eq!(types("Id(v) == v\nA == Append(<<Id(1)>>, 2)").unwrap(), "Id: (a) => a; A: Seq(Int)");
    assert_eq!(types("\\* @type: <<Int, Int>>;\nA == <<1, 2>>").unwrap(), "A: <<Int, Int>>");
    assert_eq!(types("(* @typeAlias: ids = Seq(Int);\n @type: $ids; *) A == <<1, 2>>").unwrap(), "A: Seq(Int)");
    assert_eq!(types("\\* @type: Str;\nA == 1").unwrap_err(), "line 4 of module M: Int is used where Str is needed");
    assert_eq!(types("A == {1, \"a\"}").unwrap_err(), "line 3 of module M: Str is used where Int is needed");
}

#[test]
fn a_tuple_that_only_a_later_use_settles_is_annotated() {
    let text = "---- MODULE M ----\nEXTENDS Sequences\nVARIABLE x\nPair == <<1, 2>>\nInit == x = Head(Pair)\nNext == x' = x\n====";
    let annotated = Case::read(text.as_bytes(), None, &|_| None).unwrap().annotated().to_string();
    assert!(annotated.contains("@type: () => Seq(Int);\nPair =="), "{annotated}");
}

#[test]
fn a_theorem_and_an_item_of_a_list_can_be_referred_to() {
    let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = 1 - x\n\
                Both == /\\ x < 2\n        /\\ x < 1\nTHEOREM Small == x < 2\nTHEOREM Unused == \\A k : k = k\nInv == PART\n====";
    for (part, expected) in [("Both!1 /\\ Small /\\ Small!:", "pass"), ("Both!2", "counterexample after 1 step")] {
        let case = Case::read(text.replace("PART", part).as_bytes(), None, &|_| None).unwrap();
        assert!(
            case.predict().unwrap().to_string().starts_with(expected) && !case.to_string().contains("Unused"),
            "{case}"
        );
    }
}

const PARTS: &str = "F(a) == /\\ a > 0\n        /\\ Len(<<a, 5>>) > a + 1\nChain == 1 /\\ 2 /\\ 3 /\\ 4\n\
    Q(a) == \\E x, y \\in {1}, z \\in {2} : sum(x, y, z):: LET w(b) == a + b IN x + y + w(z)\n\
    C == CASE 1 -> 11 [] OTHER -> 33\nR == [one |-> 1, two |-> 2].two\nCall(G(_)) == G(42)\nTwice == \\A k \\in {} : 2 * k\n\
    Lone == /\\ 1 + 2";

#[test]
fn a_reference_has_the_value_of_the_part_that_it_selects() {
    for claim in [
        "F(7)!2!>> = 8 /\\ F(7)!2!<<!1 = <<7, 5>> /\\ F(7)!1!: ",
        "Chain!2 = 4 /\\ Chain!1!2 = 3 /\\ Chain!1!1!1 = 1",
        "Q(1)!1 = {1} /\\ Q(1)!2 = {2} /\\ Q(1000)!(100, 10, 1) = 1111 /\\ Q(1000)!sum(100, 10, 1)!1!2 = 1001",
        "\\A a \\in {3}, x \\in {4} : Q(x)!sum(a, a, a)!:!w(a) = 7",
        "C!1!1 = 1 /\\ C!1!2 = 11 /\\ C!2!2 = 33 /\\ R!2 = \"two\" /\\ R!1!2 = 2",
        "Call(Twice!@) = 84 /\\ (LET d == 1 - 2 IN d!2 - d!1) = 1",
    ] {
        let case = module(&format!("{PARTS}\nASSUME {claim}")).unwrap();
        let again = Case::read(case.to_string().as_bytes(), None, &|_| None).unwrap();
        assert!(case.left_out().is_empty(), "{claim}: {:?}", case.remarks());
        assert_eq!([case, again].map(|case| case.predict().unwrap().verdict()), [Verdict::Pass; 2], "{claim}");
    }
    // The operand of a list of one item is that item, which our tree does not tell from the list.
    assert_eq!(module(&format!("{PARTS}\nASSUME Lone!1 = 3")).unwrap().left_out(), ["an ASSUME"]);
}

#[test]
fn references_that_double_a_term_again_and_again_are_refused() {
    let doubling: String = (1..40).map(|level| format!("D{level} == D{0}!: + D{0}!:\n", level - 1)).collect();
    assert!(invalid(module(&format!("D0 == 1\n{doubling}"))).contains("at most 1000000 terms"));
}

#[test]
fn an_assumption_about_tlc_is_left_out_and_the_states_are_still_predicted() {
    let text = CLEAN.replace("Naturals", "Naturals, TLC\nASSUME TLCGet(\"config\").deadlock");
    let case = Case::read_written(text.as_bytes(), Some(CONFIG.as_bytes()), Files::beside(&|_| None)).unwrap();
    assert_eq!(case.predict().unwrap().to_string(), "pass, 4 distinct states");
    let root = |case: &Case| String::from_utf8(case.file_bytes().remove(0).1).unwrap();
    assert!(root(&case) == text && !root(&case.without_left_out()).contains("TLCGet"));
}

#[test]
fn an_infinite_function_can_stand_inside_another_value() {
    for claim in [
        "[i \\in Nat |-> [j \\in Nat |-> 2 * i + j]][5][3] = 13",
        "[a |-> <<1, [i \\in Int |-> i + 1]>>].a[2][4] = 5",
        "-1 \\notin DOMAIN [i \\in Nat |-> i] /\\ 1 \\in DOMAIN [k \\in {1} |-> [i \\in Nat |-> i]][1]",
        "\\A i \\in 0..1000000 : i >= 0",
    ] {
        assert_eq!(module(&format!("ASSUME {claim}")).unwrap().predict().unwrap().verdict(), Verdict::Pass, "{claim}");
    }
    assert!(module("ASSUME [a |-> [i \\in Int |-> i], b |-> 1 \\div 0].a[4] = 4").unwrap().predict().is_err());
}
