//! The table of defects in the manual, against the shipped signatures and the real checkers.

use tlafuzz_oracles::WORKERS;
use tlafuzz_testkit::findings::{outcome_of, read, with_value};
use tlafuzz_testkit::{say_skipped, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Presence, Signature};

/// The id and the second cell of each row of `docs/defects.md` that starts with an id.
fn rows() -> Vec<(&'static str, &'static str)> {
    let rows = include_str!("../../docs/defects.md").lines().filter_map(|line| line.strip_prefix("| `"));
    rows.map(|row| row.split_once("` | ").unwrap()).map(|(id, rest)| (id, rest.split(" | ").next().unwrap())).collect()
}

#[test]
fn each_shipped_signature_has_one_row() {
    let listed: Vec<_> = rows().into_iter().map(|(id, _)| id).collect();
    assert_eq!(listed, Signature::shipped().iter().map(Signature::id).collect::<Vec<_>>());
}

#[test]
fn a_signature_of_tlc_is_active_on_just_the_releases_that_its_row_names() {
    assert_active_as_listed(|signature| !is_timed(signature));
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_slow_signature_or_one_for_a_race_is_active_where_its_row_says() {
    assert_active_as_listed(is_timed);
}

/// Whether some reproducer takes seconds, or has a race, which may not show on every machine.
fn is_timed(signature: &Signature) -> bool {
    signature.is_slow() || signature.reproducers().any(|case| WORKERS.is_in(case.options()))
}

fn assert_active_as_listed(is_chosen: fn(&Signature) -> bool) {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped().into_iter().filter(is_chosen).collect::<Vec<_>>());
    let version = tlc.checker().build().version.clone();
    let Some(release) = ["2.15", "2.19"].into_iter().find(|release| version.starts_with(release)) else {
        return say_skipped(&format!("the table does not know TLC {version}"), "which signatures are active");
    };
    let is_listed = |id: &str| rows().iter().any(|(listed, builds)| *listed == id && builds.contains(release));
    let signatures = tlc.presences().unwrap();
    let wrong: Vec<_> = signatures
        .iter()
        .filter(|(id, presence)| *presence != if is_listed(id) { Presence::Present } else { Presence::Absent })
        .collect();
    assert!(!signatures.is_empty() && wrong.is_empty(), "on TLC {version}, of {}: {wrong:?}", signatures.len());
}

#[test]
fn the_signature_for_operators_under_unchanged_does_not_hide_the_defect_with_instances() {
    let mut others = Signature::shipped();
    others.retain(|signature| signature.id() != "tlc-unchanged-through-instance");
    let mut tlc = triager(tlc_class_path(), &others);
    let mut outcome = |kept: &str| {
        outcome_of(
            &mut tlc,
            &format!(
                "---- MODULE M ----\nVARIABLE x\nI == INSTANCE N WITH y <- x\nSame(p) == p\nall == {kept}\n\
             Init == x = 0\nNext == UNCHANGED all\n====\n---- MODULE N ----\nVARIABLE y\nall == <<y>>\n===="
            ),
        )
    };
    assert!(matches!(outcome("I!all"), Outcome::Disagree(_)));
    assert!(matches!(outcome("Same(x)"), Outcome::Known(_)));
}

#[test]
fn a_known_error_is_excused_though_a_limit_or_an_endless_evaluation_lies_behind_it() {
    let mut signatures = Signature::shipped();
    signatures.retain(|signature| signature.id() == "tlc-function-on-negative-interval");
    let outcome = |behind: &str, signatures: &[Signature]| {
        outcome_of(
            &mut triager(tlc_class_path(), signatures),
            &with_value("Integers, Sequences", &format!(r"<<Append([k \in 1..-1 |-> 0], 0)[1], {behind}>>")),
        )
    };
    assert!(matches!(outcome("65536 * 65536", &[]), Outcome::Disagree(_)));
    for behind in ["65536 * 65536", r"LET f[n \in 0..60] == IF n < 2 THEN 0 ELSE f[n - 1] + f[n - 2] IN f[60]"] {
        assert!(matches!(outcome(behind, &signatures), Outcome::Known(_)), "{behind}");
    }
}

#[test]
fn the_sequences_over_no_element_are_no_new_finding() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    let mut outcome = |value: &str| outcome_of(&mut tlc, &with_value("Sequences, FiniteSets", value));
    assert!(matches!(outcome("Seq({})"), Outcome::Limit(_) | Outcome::Agree));
    assert!(matches!(outcome(r"IsFiniteSet(Seq({}) \cup {<<1>>})"), Outcome::Known(_) | Outcome::Agree));
}

#[test]
fn a_constant_temporal_operand_is_known_under_a_refinement_mapping_too() {
    let outcome = outcome_of(
        &mut triager(tlc_class_path(), &Signature::shipped()),
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == UNCHANGED x\n\
         ---- MODULE N ----\nVARIABLE y\nClaim == []([]TRUE)\n====\nI == INSTANCE N WITH y <- 1 - x\nProp == I!Claim\n====\n\
         ---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====",
    );
    assert!(!matches!(outcome, Outcome::Disagree(_)), "{outcome}");
}

#[test]
fn an_assignment_through_an_instance_is_known_behind_a_further_name_too() {
    let outcome = outcome_of(
        &mut triager(tlc_class_path(), &Signature::shipped()),
        "---- MODULE M ----\nVARIABLE x\nI == INSTANCE N WITH y <- x\nInit == x = 0\nnew == I!next\nNext == new = 0\n====\n\
         ---- MODULE N ----\nVARIABLE y\nnext == y'\n====",
    );
    assert!(matches!(outcome, Outcome::Known(_) | Outcome::Agree), "{outcome}");
}

#[test]
fn the_signatures_for_taking_a_property_apart_serve_other_forms_and_hide_no_other_defect() {
    let mut others = Signature::shipped();
    others.retain(|signature| signature.id() != "tlc-negated-temporal-formula");
    let mut tlc = triager(tlc_class_path(), &others);
    let mut outcome = |property: &str| {
        outcome_of(
            &mut tlc,
            &format!(
                "---- MODULE M ----\nVARIABLE x\nInit == x = FALSE\nNext == x' = TRUE\nProp == {property}\n====\n\
             ---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n===="
            ),
        )
    };
    for property in [r"(x /\ <<TRUE>>[2]) \/ <>x", r"(x /\ ~x => <<TRUE>>[2]) ~> x", r"<>[][x']_x /\ <>(x ~> ~x)"] {
        assert!(matches!(outcome(property), Outcome::Known(_)), "{property}: {}", outcome(property));
    }
    assert!(matches!(outcome(r"[]((x /\ x) => ~ ~ []x)"), Outcome::Disagree(_)));
}

#[test]
fn a_signature_for_the_same_verdict_excuses_no_case_with_another() {
    let module = |invariant: &str| {
        format!(
            "---- MODULE M ----\nEXTENDS Sequences, Integers\nVARIABLE x\nInv == {invariant}\nNext == UNCHANGED x\n\
             Init == x = Append([k \\in 1..-1 |-> 0], 0)[1]\n===="
        )
    };
    let signature = format!(
        "[[signature]]\nid = 'a'\nchecker = 'tlc'\ndescription = 'd'\nsymptom = 'crash'\nmessage = ''\n\
         pattern = 'anything'\nsame_verdict = true\nreproducer = '''{}'''",
        module("x = 0")
    );
    let written = Signature::parse(&signature).unwrap()[0].to_string();
    let mut tlc = triager(tlc_class_path(), &Signature::parse(&written).unwrap());
    let outcomes = ["x < 1", "x > 1"].map(|invariant| outcome_of(&mut tlc, &module(invariant)));
    assert!(matches!(outcomes, [Outcome::Known(_), Outcome::Disagree(_)]), "{}\n{}", outcomes[0], outcomes[1]);
}

#[test]
fn an_undefined_term_under_simulation_is_neither_a_pass_nor_a_finding() {
    let case = read(
        "\\* tlafuzz case, format 1\n\\* tlc.simulate: on\n---- MODULE M ----\nVARIABLE x\nInit == x = 0\n\
         Next == x' = CHOOSE none \\in {} : TRUE\n====",
    );
    let result = triager(tlc_class_path(), &Signature::shipped()).check(&case, case.predict().as_ref()).unwrap();
    assert!(matches!(result.outcome, Outcome::Known(_) | Outcome::Inconclusive(_)), "{}", result.outcome);
    assert!(!result.report.ending.to_string().contains("pass"), "{}", result.report.ending);
}

#[test]
fn unchanged_is_known_to_fail_behind_any_let_or_label() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    for kept in ["LET k == x  j == <<k>> IN j", "LET k == 1 IN <<x>>", "LET k(p) == <<p>>  j == x IN k(j)", "a:: <<x>>"]
    {
        let outcome = outcome_of(
            &mut tlc,
            &format!("---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == UNCHANGED ({kept})\n===="),
        );
        assert!(matches!(outcome, Outcome::Known(_)), "{kept}: {outcome}");
    }
}

#[test]
fn an_old_value_under_enabled_is_known_wherever_it_is_a_formula() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    for update in [
        r"![1].a = ENABLED (@ /\ x' = x)",
        "![1].a = LET old == @ IN ENABLED old",
        "![1].a = LET Can(p) == ENABLED p IN Can(@), ![2] = @",
        "![2] = [@ EXCEPT !.a = ENABLED @]",
    ] {
        let text = format!(
            "---- MODULE M ----\nVARIABLE x\nInit == x = <<[a |-> TRUE], [a |-> FALSE]>>\n\
             Next == x' = [x EXCEPT {update}]\n===="
        );
        let outcome = outcome_of(&mut tlc, &text);
        assert!(matches!(outcome, Outcome::Known(_)), "{update}: {outcome}");
    }
}

#[test]
fn a_constant_view_or_action_is_a_limit_and_no_defect() {
    let mut tlc = triager(tlc_class_path(), &[]);
    for (next, view) in [("UNCHANGED x", "<<1>>"), ("FALSE", "x")] {
        let text = format!(
            "---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == {next}\nView == {view}\n====\n\
             ---- CONFIG M ----\nINIT Init NEXT Next VIEW View\n===="
        );
        let outcome = outcome_of(&mut tlc, &text).to_string();
        assert!(outcome.contains("lacks the capability constant-formula"), "{outcome}");
    }
}

#[test]
fn a_lost_error_is_excused_as_owed_only_where_there_is_no_prediction() {
    let mut signatures = Signature::shipped();
    signatures.retain(|signature| signature.id() == "tlc-error-in-initial-state-is-not-printed");
    let mut tlc = triager(tlc_class_path(), &signatures);
    if tlc.presences().unwrap()[0].1 != Presence::Present {
        return say_skipped("this TLC prints its errors", "lost errors");
    }
    let outcomes = ["x", "~x"].map(|guard| {
        let text = format!(
            "---- MODULE M ----\nVARIABLE x\nInit == x = TRUE\nNext == UNCHANGED x\n\
             Prop == ({guard} /\\ CHOOSE none \\in {{}} : TRUE) \\/ <>x\n====\n\
             ---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n===="
        );
        outcome_of(&mut tlc, &text)
    });
    assert!(matches!(outcomes, [Outcome::Known(_), Outcome::Disagree(_)]), "{}\n{}", outcomes[0], outcomes[1]);
}

#[test]
fn comparing_functions_on_an_infinite_set_is_a_limit_and_no_defect() {
    let text = with_value("Naturals", r"[k \in Nat |-> 0] = [[k \in Nat |-> 0] EXCEPT ![1] = 0]");
    let outcome = outcome_of(&mut triager(tlc_class_path(), &[]), &text);
    assert!(matches!(outcome, Outcome::Limit(_)), "{outcome}");
}

#[test]
fn the_repeated_members_of_a_union_are_known_behind_another_operator() {
    let text = with_value("Naturals", r"[1..24 -> (UNION (SUBSET {0, 0, 1})) \ {1}]");
    let outcome = outcome_of(&mut triager(tlc_class_path(), &Signature::shipped()), &text);
    assert!(matches!(&outcome, Outcome::Known(known) if known.id() == "tlc-union-repeats-members"), "{outcome}");
}

#[test]
fn a_defect_of_a_mode_is_known_beside_a_disk_option_and_behind_many_other_errors() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    for option in ["queue: disk", "assert: action-property"] {
        let text = format!(
            "\\* tlafuzz case, format 1\n\\* tlc.alias: level\n\\* tlc.difftrace: on\n\\* tlc.{option}\n\
             ---- MODULE M ----\nEXTENDS Naturals\nVARIABLES x, y\nInit == x = 0 /\\ y \\in 1..40\n\
             Next == x' = (x + 1) % 4 /\\ y' = y\nInv == x < 3\n====\n\
             ---- CONFIG M ----\nINIT Init NEXT Next INVARIANT Inv\n===="
        );
        let outcome = outcome_of(&mut tlc, &text);
        // A release has no aliases, and is judged without one.
        assert!(matches!(outcome, Outcome::Known(_) | Outcome::Partial(_) | Outcome::Agree), "{option}: {outcome}");
    }
}

#[test]
fn a_change_that_difftrace_leaves_out_is_known_where_only_a_copy_of_the_trace_shows_it() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    // The printed trace is a behaviour too, since `x` may keep its value.
    for option in ["dump-trace: json", "postcondition: on"] {
        let text = format!(
            "\\* tlafuzz case, format 1\n\\* tlc.difftrace: on\n\\* tlc.{option}\n\
             ---- MODULE M ----\nEXTENDS Naturals\nVARIABLES n, x\nInit == n = 0 /\\ x = TRUE\n\
             Next == n' = n + 1 /\\ (x' = ~x \\/ x' = x)\nInv == n < 4\n====\n\
             ---- CONFIG M ----\nINIT Init NEXT Next INVARIANT Inv\n===="
        );
        let outcome = outcome_of(&mut tlc, &text);
        // A release has neither option, and is judged without it.
        assert!(matches!(outcome, Outcome::Known(_) | Outcome::Partial(_)), "{option}: {outcome}");
    }
}

#[test]
fn a_change_that_difftrace_leaves_out_is_known_where_the_trace_then_violates_nothing() {
    let text = "\\* tlafuzz case, format 1\n\\* deadlock: ignored\n\\* tlc.difftrace: on\n\
                ---- MODULE M ----\nEXTENDS Naturals\nVARIABLES n, x\nInit == n = 0 /\\ x = 0\n\
                Next == (n < 2 /\\ x' = 1 /\\ n' = n + 1) \\/ (x' = 0 /\\ n' = n)\n\
                Prop == [][~(x = 0 /\\ n = 1)]_n\n====\n---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====";
    let outcome = outcome_of(&mut triager(tlc_class_path(), &Signature::shipped()), text);
    // TLC 2.15 prints this trace rightly.
    assert!(matches!(outcome, Outcome::Known(_) | Outcome::Agree), "{outcome}");
}

#[test]
fn an_error_that_only_the_run_on_a_loaded_trace_meets_is_known() {
    // The simulation may violate the invariant before it tries the first action.
    let text = "\\* tlafuzz case, format 1\n\\* deadlock: ignored\n\\* tlc.dump-trace: tlc\n\\* tlc.replay: load\n\\* tlc.simulate: on\n\
        ---- MODULE M ----\nVARIABLES x, y\nI == INSTANCE N WITH z <- x\nInit == x = 0 /\\ y = 1\n\
        Next == (UNCHANGED y /\\ UNCHANGED I!All) \\/ (UNCHANGED x /\\ y' = 0)\nInv == y # 0\n====\n\
        ---- MODULE N ----\nVARIABLE z\nAll == <<z>>\n====\n---- CONFIG M ----\nINIT Init NEXT Next INVARIANT Inv\n====";
    let outcome = outcome_of(&mut triager(tlc_class_path(), &Signature::shipped()), text);
    // A release cannot load a trace, and is judged without that.
    assert!(matches!(outcome, Outcome::Known(_) | Outcome::Partial(_) | Outcome::Agree), "{outcome}");
}

#[test]
fn a_wrong_output_of_every_simulation_makes_no_term_look_wrong() {
    let case = "\\* tlafuzz case, format 1\n\\* deadlock: ignored\n\\* tlc.simulate: on\n---- MODULE M ----\nVARIABLE x\n\
                Init == x = 0\nNext == x' = 1\nProp == <>[](x /= 0)\n====\n\
                ---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====";
    let outcome = outcome_of(&mut triager(tlc_class_path(), &Signature::shipped()), case);
    assert!(matches!(outcome, Outcome::Known(_) | Outcome::Agree), "{outcome}");
}

#[test]
fn a_known_error_is_excused_though_a_view_leaves_the_answer_behind_it_open() {
    let case = r"---- MODULE M ----
EXTENDS Naturals, Bags
VARIABLES hidden, x, step
Init == hidden = BagCardinality(BagOfAll(LAMBDA k : 0, EmptyBag)) /\ x = 0 /\ step = 0
Lost == [[k \in {0} |-> FALSE] EXCEPT ![0] = TRUE][0] /\ x' = 1 /\ UNCHANGED hidden /\ step' = 1
Next == step < 2 /\ (Lost \/ (hidden' = 1 /\ UNCHANGED x /\ step' = step + 1))
View == <<x, step>>
====
---- CONFIG M ----
INIT Init NEXT Next VIEW View
====";
    let outcome = outcome_of(&mut triager(tlc_class_path(), &Signature::shipped()), case);
    assert_eq!(outcome.known_ids(), ["tlc-bag-of-all-constant-operator"], "{outcome}");
}
