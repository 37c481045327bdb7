//! Shrinking, signatures and witnesses, on the real TLC and on copies of it with planted faults.

use std::collections::BTreeSet;
use std::time::Duration;

use tlafuzz_core::transform::Rule;
use tlafuzz_core::{Case, CaseKind, Need, Settings, Technique};
use tlafuzz_oracles::TlcSettings;
use tlafuzz_testkit::findings::{hits, module_lines, read, run_witness, shrunk, with_value};
use tlafuzz_testkit::{faults, sample, start_tlc, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Presence, Signature, Triager};

fn outcome(triager: &mut Triager, module: &str) -> String {
    let case = read(module);
    triager.check(&case, case.predict().as_ref()).unwrap().outcome.to_string()
}

fn signature(fields: &str, reproducer: &str) -> Vec<Signature> {
    let text = format!(
        "[[signature]]\nid = 's'\nchecker = 'tlc'\ndescription = ''\n{fields}\nreproducer = '''{reproducer}'''"
    );
    Signature::parse(&text).unwrap()
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn hits_of_one_fault_shrink_to_a_few_lines_with_one_id_and_a_working_witness() {
    for (fault, id) in [
        (faults::UNION, "tlc-wrong-value-union"),
        (faults::FINGERPRINT, "tlc-wrong-states"),
        (faults::APPEND_THROWS, "tlc-crash-append"),
    ] {
        let mut faulty = triager(fault.class_path(), &[]);
        let mut cases: Vec<_> = hits(&mut faulty).take(4).map(|(_, case)| case).collect();
        cases.sort_by_key(Case::size);
        let defects: Vec<_> = cases[..2].iter().map(|case| shrunk(&mut faulty, case).unwrap()).collect();
        for defect in &defects {
            assert!(
                defect.id() == id && module_lines(&defect.hit.case.to_string()) <= 10,
                "{}\n{}",
                defect.id(),
                defect.hit.case
            );
        }
        let folder = tempfile::tempdir().unwrap();
        faulty.write_witness(&defects[0], folder.path()).unwrap();
        let answers = [fault.class_path(), tlc_class_path()].map(|build| run_witness(folder.path(), &build));
        assert_eq!([answers[0].0, answers[1].0], [1, 0], "{answers:?}");

        let draft = Signature::parse(&faulty.draft(&defects[0]).unwrap().to_string()).unwrap().remove(0);
        faulty.learn(&draft);
        assert!(matches!(faulty.defect(&cases[1]).unwrap(), Err(Outcome::Known(known)) if known.id() == id));
    }
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_missed_violation_stays_one_and_its_behaviour_is_pinned() {
    let case = read(
        "---- MODULE M ----\nEXTENDS Naturals, Sequences\nCONSTANT Ids\nVARIABLES queue, seen\n\
         Init == queue = <<>> /\\ seen = {}\n\
         Put(id) == Len(queue) < 2 /\\ queue' = Append(queue, id) /\\ UNCHANGED seen\n\
         Take == Len(queue) = 2 /\\ seen' = {<<Head(queue), Head(Tail(queue))>>} /\\ UNCHANGED queue\n\
         Spec == Init /\\ [][Take \\/ \\E id \\in Ids : Put(id)]_<<queue, seen>>\n\
         Inv == \\A pair \\in seen : pair[1] = pair[2]\n====\n\
         ---- CONFIG M ----\nCONSTANT Ids = {x, k}\nSPECIFICATION Spec\nINVARIANT Inv\n====",
    );
    let (mut faulty, folder) = (triager(faults::TAIL.class_path(), &[]), tempfile::tempdir().unwrap());
    let whole = faulty.defect(&case).unwrap().unwrap();
    faulty.write_witness(&whole, folder.path()).unwrap();
    let (status, said) = run_witness(folder.path(), &tlc_class_path());
    assert!(
        status == 0 && said.contains("pinned to one behaviour\n  expected: counterexample after 3 steps"),
        "{said}"
    );
    assert_eq!(run_witness(folder.path(), &faults::TAIL.class_path()).0, 1);
    assert_eq!(run_witness(folder.path(), &faults::REFUSES_ALL.class_path()).0, 125);
    assert!(folder.path().join("expected.itf.json").is_file());

    let defect = shrunk(&mut faulty, &case).unwrap();
    assert_eq!(defect.id(), "tlc-missed-violation-tail", "{}", defect.hit.case);
}

#[test]
fn a_witness_shows_a_state_that_is_counted_and_not_dumped() {
    let case = read("---- MODULE M ----\nVARIABLE x\nInit == x = TRUE\nNext == x' = ~x\n====");
    // Which of the overloads a search calls depends on the build.
    let with_fault = |index: &str| {
        let jar = faults::plant(&tlc_class_path(), &["tlc2.util.StateWriter", "writeState", "NEGATE", index]).unwrap();
        let build = tlafuzz_oracles::ClassPath::parse(jar, ".".as_ref()).unwrap();
        let mut faulty = triager(build.clone(), &[]);
        Some((faulty.defect(&case).unwrap().ok()?, faulty, build))
    };
    let (defect, mut faulty, build) = ["1", "0", "2"].into_iter().find_map(with_fault).unwrap();
    let folder = tempfile::tempdir().unwrap();
    faulty.write_witness(&defect, folder.path()).unwrap();
    let answers = [build, tlc_class_path()].map(|build| run_witness(folder.path(), &build));
    assert_eq!([answers[0].0, answers[1].0], [1, 0], "{answers:?}");
}

#[test]
fn shrinking_does_not_slip_to_a_second_fault() {
    let both = faults::plant(&faults::UNION.class_path(), &faults::TAIL.sites()).unwrap();
    let mut faulty = triager(tlafuzz_oracles::ClassPath::parse(both, ".".as_ref()).unwrap(), &[]);
    // The union is right here, and would be wrong with the other branch.
    let case = read(&with_value("Sequences", "Tail(<<(IF TRUE THEN {} ELSE {1}) \\cup {2}, {3}>>)"));
    assert_eq!(shrunk(&mut faulty, &case).unwrap().id(), "tlc-wrong-value-tail");
}

#[test]
fn a_shrunk_case_keeps_an_action() {
    let case = read(&with_value("Integers", "0 < 0"));
    let defect = shrunk(&mut triager(faults::LESS.class_path(), &[]), &case).unwrap();
    assert!(
        matches!(triager(tlc_class_path(), &[]).defect(&defect.hit.case), Ok(Err(Outcome::Agree))),
        "{}",
        defect.hit.case
    );
}

#[test]
fn a_fault_inside_a_hole_of_a_signature_is_still_reported() {
    let known = with_value("Naturals", "(0 - 1) \\div 2");
    let bare = signature("symptom = 'wrong value'\npattern = 'a \\div b'", &known);
    for signatures in [Signature::shipped(), bare] {
        let mut faulty = triager(faults::TAIL.class_path(), &signatures);
        assert!(outcome(&mut faulty, &known).starts_with("is wrong, by the known defect"));
        let hidden = with_value("Naturals, Sequences", "(0 - Head(Tail(<<1, 9>>))) \\div 2");
        assert!(outcome(&mut faulty, &hidden).contains("at fault: Tail(<<1, 9>>)"));
        assert_eq!(shrunk(&mut faulty, &read(&hidden)).unwrap().id(), "tlc-wrong-value-tail");
    }
}

#[test]
fn a_signature_is_active_only_where_its_reproducer_fails() {
    let fields = "symptom = 'wrong value'\npattern = 'Tail(s)'\nrewrite = 'SubSeq(s, 2, Len(s))'";
    let (failing, passing) = (with_value("Sequences", "Tail(<<1, 2>>)"), with_value("Sequences", "Tail(<<1, 1>>)"));
    for (reproducer, presence, said) in
        [(&failing, Presence::Present, "is wrong, by the"), (&passing, Presence::Absent, "is wrong: wrong value")]
    {
        let mut faulty = triager(faults::TAIL.class_path(), &signature(fields, reproducer));
        assert!(outcome(&mut faulty, &failing).starts_with(said));
        assert_eq!(faulty.presences().unwrap(), [("s".to_owned(), presence)]);
    }
}

#[test]
fn a_case_that_would_hang_is_skipped_on_a_build_that_hangs() {
    let module = with_value("Sequences", "Append(<<>>, 1)");
    let skip = signature("symptom = 'hang'\naction = 'skip'\npattern = 'Append(s, e)'", &module);
    let mut settings = TlcSettings::default();
    settings.timeout = Duration::from_secs(4);
    let mut hanging = Triager::new(Box::new(start_tlc(faults::APPEND_HANGS.class_path(), &settings)), &skip);
    assert!(outcome(&mut hanging, &module).starts_with("was not run"));
    assert_eq!(outcome(&mut hanging, &with_value("Sequences", "<<1>>")), "agrees");
    assert_eq!(outcome(&mut triager(tlc_class_path(), &skip), &module), "agrees");
}

#[test]
fn each_rule_for_one_operator_changes_some_case_and_keeps_its_meaning() {
    let library = Rule::library();
    let (mut settings, mut used) = (Settings::default(), BTreeSet::new());
    settings.kind = Some(CaseKind::Expr);
    for (case, prediction) in sample::cases(Technique::PBT, &settings).take(40) {
        for (index, rule) in library.iter().enumerate().filter(|(index, _)| !used.contains(index)).collect::<Vec<_>>() {
            if let Some(rewritten) = rule.apply(&case, Some(&prediction)) {
                assert!(sample::round_trips(&rewritten, &prediction), "{rewritten}");
                used.insert(index);
            }
        }
    }
    let unused: Vec<_> =
        (0..library.len()).filter(|index| !used.contains(index)).map(|index| library[index].texts()).collect();
    assert!(library.len() > 40 && unused.is_empty(), "{unused:?}");
}

#[test]
fn a_known_error_that_cuts_a_trace_short_is_blamed_even_in_a_pair_past_its_budget() {
    let text = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nI == INSTANCE N WITH y <- x\nInit == x \\in 1..700\n\
        Next == x < 2000 /\\ (x' = x + 700 \\/ UNCHANGED I!all)\nInv == x <= 700\n====\n\
        ---- MODULE N ----\nVARIABLE y\nall == <<y>>\n====\n\
        ---- CONFIG M ----\nINIT Init\nNEXT Next\nINVARIANT Inv\n====\n";
    let mut pair = read(text);
    Technique::MT.adopt(&mut pair, 1, &Settings::default());
    assert!(pair.variant().is_some() && pair.predict().unwrap().distinct_states().is_none());
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    for case in [pair.without_variant(), pair] {
        let outcome = tlc.check(&case, case.predict().as_ref()).unwrap().outcome;
        assert!(
            matches!(&outcome, Outcome::Known(known) if known.id() == "tlc-unchanged-through-instance"),
            "{outcome}"
        );
    }
}

#[test]
fn a_rewrite_that_would_take_too_long_is_made_only_where_it_is_quick() {
    let nested = (0..6).fold("[k \\in 1..10 |-> x]".to_owned(), |inner, _| format!("[{inner} EXCEPT ![1] = 0]"));
    let case = read(&format!(
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = {nested}[2]\n===="
    ));
    let rule = Rule::parse("[f EXCEPT ![k] = e]", Some("[j \\in DOMAIN f |-> IF j = k THEN e ELSE f[j]]")).unwrap();
    let rewritten = rule.apply(&case, case.predict().as_ref().ok()).unwrap().to_string();
    assert!(rewritten.contains("DOMAIN") && rewritten.contains("EXCEPT"), "{rewritten}");
}

#[test]
fn a_rewrite_can_spare_the_assignments_of_a_dead_branch() {
    let next = "(x' = x /\\ x' \\in {0}) \\/ (FALSE /\\ x' \\in {1})";
    let case = read(&format!("---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == {next}\n===="));
    let (rule, prediction) = (Rule::parse("e \\in S", Some("<<e>>[1] \\in S")).unwrap(), case.predict().unwrap());
    for (avoided, is_dead_branch_rewritten) in [(&[][..], true), (&[Need::LooseAssignments], false)] {
        let rewritten = rule.apply_avoiding(avoided, &case, Some(&prediction)).unwrap().to_string();
        assert!(rewritten.contains("[1] \\in {0}"), "{rewritten}");
        assert_eq!(rewritten.contains("[1] \\in {1}"), is_dead_branch_rewritten, "{rewritten}");
    }
}
