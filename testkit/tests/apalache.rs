//! The real Apalache. `scripts/test` runs these tests if there is one, and otherwise they are reported as ignored.

use tlafuzz_oracles::{ApalacheSettings, ClassPath, LENGTH};
use tlafuzz_testkit::findings::{read, run_witness, shrunk, with_value};
use tlafuzz_testkit::{apalache_class_path, faults, sample, say_skipped, start_apalache, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Presence, Signature, Triager};

fn started(class_path: ClassPath, takes_ir: bool) -> Triager {
    let mut settings = ApalacheSettings::default();
    settings.takes_ir = takes_ir;
    Triager::new(Box::new(start_apalache(class_path, &settings)), &Signature::shipped())
}

fn installed() -> ClassPath {
    apalache_class_path("these tests").expect("set TLAFUZZ_APALACHE, or run `tlafuzz install apalache`")
}

#[test]
#[ignore = "needs Apalache"]
fn apalache_is_right_on_random_cases_as_text_and_as_ir() {
    let class_path = installed();
    for takes_ir in [false, true] {
        let (mut apalache, mut compared, mut as_ir) = (started(class_path.clone(), takes_ir), 0, 0);
        for (_, mut case, prediction) in sample::cases_for(apalache.checker()).take(10) {
            LENGTH.set(case.options_mut(), 2);
            let result = apalache.check(&case, Ok(&prediction)).unwrap();
            assert!(!matches!(result.outcome, Outcome::Disagree(_) | Outcome::Flaky(_)), "{}\n{case}", result.outcome);
            // A case that has several modules, or operators that the IR lacks, goes as text.
            let is_ir = result.report.output.contains("FuzzInput.json");
            assert_eq!(is_ir, takes_ir && case.typed_ir().is_ok(), "{case}");
            as_ir += usize::from(is_ir);
            assert!(result.report.coverage.iter().filter(|count| **count > 0).count() > 2_000);
            compared += usize::from(result.is_compared());
        }
        assert!(compared >= 8 && (as_ir > 0) == takes_ir, "{compared} were compared, and {as_ir} went as IR");
    }
}

#[test]
#[ignore = "needs Apalache"]
fn apalaches_limits_legal_differences_and_known_defects_are_no_findings() {
    let class_path = installed();
    let mut apalache = started(class_path, false);
    for (body, config, said) in [
        ("Init == x \\in 0..1 Next == x = 0 /\\ x' = x", "", "agrees"),
        ("Init == x = 0 Next == x = 0 /\\ x' = 1", "", "agrees"),
        ("ASSUME 1 = 2 Init == x = 0 Next == x' = x", "", "agrees"),
        ("Init == x = 0 Next == x' = 1 - x Low == x = 0", "CONSTRAINT Low", "it ignores constraints"),
        ("Init == x = 0 Next == x' = x /\\ UNCHANGED x", "", "loose-assignments"),
        ("Init == x = 0 \\/ x = {} Next == x' = x", "", "implicit-types"),
        ("Init == x = 0 Next == x' = IF x = 0 THEN 0 ELSE 1 \\div 0", "", "guarded-arithmetic"),
        ("Init == x = 0 Next == x' = x A == 0 B == 1", "CONSTANT A <- [M] B", "replaced-in-module"),
        ("Init == x = 0 Next == x' = x Inv == ENABLED Next", "INVARIANT Inv", "enabled"),
        ("Init == x = 0 Next == (x' = x /\\ x' \\notin 1..x) \\/ (FALSE /\\ x' \\in {1})", "", "membership-as-test"),
    ] {
        let module = format!("---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\n{body}\n====");
        let case = read(&format!("{module}\n---- CONFIG M ----\nINIT Init NEXT Next {config}\n===="));
        let outcome = apalache.check(&case, case.predict().as_ref()).unwrap().outcome.to_string();
        assert!(outcome.contains(said), "{body}: {outcome}");
    }
}

#[test]
#[ignore = "needs Apalache"]
fn a_planted_fault_is_blamed_on_apalache_alone_and_has_a_witness() {
    let good = installed();
    let faulty = ClassPath::parse(faults::plant(&good, &faults::APALACHE_TAIL.sites()).unwrap(), ".".as_ref()).unwrap();
    let case = read(&with_value("Sequences", "Append(Tail(<<4, 5, 6>>), 7)"));
    let mut apalache = started(faulty.clone(), false);
    assert!(matches!(triager(tlc_class_path(), &[]).defect(&case).unwrap(), Err(Outcome::Agree)));
    let defect = shrunk(&mut apalache, &case).unwrap();
    assert_eq!(defect.id(), "apalache-wrong-value-tail");
    let folder = tempfile::tempdir().unwrap();
    apalache.write_witness(&defect, folder.path()).unwrap();
    let answers = [faulty, good].map(|build| run_witness(folder.path(), &build));
    assert_eq!([answers[0].0, answers[1].0], [1, 0], "{answers:?}");
}

#[test]
#[ignore = "needs Apalache"]
fn a_wrong_module_that_apalache_prints_is_a_finding_with_a_witness() {
    let class_path = installed();
    let mut apalache = Triager::new(Box::new(start_apalache(class_path.clone(), &ApalacheSettings::default())), &[]);
    let printed = |term| {
        read(&format!("\\* tlafuzz case, format 1\n\\* apalache.mode: printed\n{}", with_value("Integers", term)))
    };
    assert!(matches!(apalache.defect(&printed("[<<0>> EXCEPT ![1] = 2 * (1 + 1)]")).unwrap(), Err(Outcome::Agree)));
    let Some(defect) = shrunk(&mut apalache, &printed("[<<<<0>>>> EXCEPT ![1][1] = 1]")) else {
        return say_skipped("this Apalache prints a path rightly", "the witness of a printed module");
    };
    assert!(defect.id().starts_with("apalache-wrong-output-printed-module"), "{}", defect.id());
    let folder = tempfile::tempdir().unwrap();
    apalache.write_witness(&defect, folder.path()).unwrap();
    assert_eq!(run_witness(folder.path(), &class_path).0, 1);
    // The script passes once the build prints anything else.
    std::fs::write(folder.path().join("wrong.txt"), "another text\n").unwrap();
    assert_eq!(run_witness(folder.path(), &class_path).0, 0);
}

#[test]
#[ignore = "needs Apalache"]
fn a_defect_of_apalaches_printer_is_known_when_the_printed_module_is_checked() {
    let mut apalache = started(installed(), false);
    for inner in ["s == {1}", "(* @type: () => Set(Str); *) s == {}"] {
        // As printed, the `LET` takes in the sum, and the invariant is violated.
        let case = read(&format!(
            "\\* tlafuzz case, format 1\n\\* apalache.mode: via-tla\n---- MODULE M ----\nEXTENDS Integers, FiniteSets\n\
             VARIABLE\n\\* @type: Int;\nx\nInit == x = 2 * Cardinality(LET {inner} IN s) + 1\nNext == UNCHANGED x\n\
             Inv == x % 2 = 1\n====\n---- CONFIG M ----\nINIT Init NEXT Next INVARIANT Inv\n===="
        ));
        let outcome = apalache.check(&case, case.predict().as_ref()).unwrap().outcome;
        assert!(matches!(&outcome, Outcome::Known(known) if known.id().starts_with("apalache-printed")), "{outcome}");
    }
}

#[test]
#[ignore = "needs Apalache"]
fn apalaches_other_signatures_for_arrays_do_not_hide_an_update_outside_the_domain() {
    let class_path = installed();
    let (id, mut others) = ("apalache-arrays-except-outside-domain", Signature::shipped());
    let mut apalache = started(class_path.clone(), false);
    if !apalache.presences().unwrap().contains(&(id.into(), Presence::Present)) {
        return say_skipped("this Apalache updates functions well", "the array encodings");
    }
    let cases = ["[f EXCEPT ![9] = 3] = f", "<<{1}, f /= [f EXCEPT ![9] = 3]>>"].map(|term| {
        let module = with_value("Integers", &format!(r"LET f == [k \in {{3, 4}} |-> k] IN {term}"));
        read(&format!("\\* tlafuzz case, format 1\n\\* apalache.encoding: arrays\n{module}"))
    });
    let outcomes = |triager: &mut Triager| {
        cases.each_ref().map(|case| triager.check(case, case.predict().as_ref()).unwrap().outcome)
    };
    assert!(outcomes(&mut apalache).iter().all(|outcome| matches!(outcome, Outcome::Known(known) if known.id() == id)));
    others.retain(|signature| signature.id() != id);
    let without =
        outcomes(&mut Triager::new(Box::new(start_apalache(class_path, &ApalacheSettings::default())), &others));
    assert!(without.iter().all(|outcome| matches!(outcome, Outcome::Disagree(_))), "{without:?}");
}

#[test]
#[ignore = "needs Apalache"]
fn each_of_apalaches_signatures_is_active_on_the_release_that_the_manual_names() {
    let class_path = installed();
    let mut apalache = started(class_path, false);
    let version = apalache.checker().build().version.clone();
    if !version.starts_with("0.62.") {
        return say_skipped(&format!("the manual does not know Apalache {version}"), "which signatures are active");
    }
    let signatures = apalache.presences().unwrap();
    assert!(
        signatures.len() > 15 && signatures.iter().all(|(_, presence)| *presence == Presence::Present),
        "{signatures:?}"
    );
}
