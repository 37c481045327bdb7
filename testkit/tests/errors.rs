//! How TLC ends on terms that have no value, on the real one and on copies with planted faults.

use tlafuzz_core::{Case, NoPrediction, Prediction, Settings, Technique};
use tlafuzz_oracles::{Checker, ClassPath, Ending, Failure};
use tlafuzz_testkit::findings::{read, run_witness};
use tlafuzz_testkit::{faults, root, tlc, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Signature, Triager};

type Decoded = (Case, Result<Prediction, NoPrediction>);

fn silly_cases() -> impl Iterator<Item = Decoded> {
    let settings = Settings::default();
    (0..).map(move |seed| Technique::SILLY.decode(&Technique::SILLY.random_input(seed, &settings), &settings))
}

fn faulty_build(sites: &str) -> ClassPath {
    let jar = faults::plant(&tlc_class_path(), &sites.split(' ').collect::<Vec<_>>()).unwrap();
    ClassPath::parse(jar, root()).unwrap()
}

fn with_fault(sites: &str) -> Triager {
    triager(faulty_build(sites), &Signature::shipped())
}

/// The exit statuses of a case's witness, on the build with the fault and on the sound one.
fn witness_statuses(sites: &str, case: &Case) -> [i32; 2] {
    let (mut faulty, folder) = (with_fault(sites), tempfile::tempdir().unwrap());
    let defect = faulty.defect(case).unwrap().unwrap();
    faulty.write_witness(&defect, folder.path()).unwrap();
    [faulty_build(sites), tlc_class_path()].map(|build| run_witness(folder.path(), &build).0)
}

fn outcome(tlc: &mut Triager, (case, expected): &Decoded) -> Outcome {
    tlc.check(case, expected.as_ref()).unwrap().outcome
}

/// A counter with one of the undefined terms in one of the places.
fn with_undefined_term(way: usize, place: usize) -> Decoded {
    let case = read(&format!(
        "\\* tlafuzz case, format 1\n\\* break.rule: undefined-term\n\\* break.way: {way}\n\\* break.place: {place}\n\
         ---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == x' = 1\n===="
    ));
    assert!(case.rule_violation().is_some());
    let expected = case.predict();
    (case, expected)
}

#[test]
fn a_silly_case_reads_back_and_mostly_has_no_prediction() {
    let mut undefined = 0;
    for (case, expected) in silly_cases().take(600) {
        let stored = read(&case.to_string());
        assert!(stored.is_silly() && stored.files() == case.files(), "{case}");
        undefined += usize::from(expected.is_err_and(|cause| cause.is_undefined));
    }
    assert!((300..550).contains(&undefined), "{undefined}");
}

#[test]
fn sany_takes_each_silly_module_and_tlc_ends_well_but_for_its_known_defects() {
    let (mut plain, mut tlc, mut agreed) = (tlc(), triager(tlc_class_path(), &Signature::shipped()), 0);
    // A known hang is left to the triager, which skips it.
    for decoded in silly_cases().take(300) {
        let (found, case) = (outcome(&mut tlc, &decoded), &decoded.0);
        assert!(!matches!(found, Outcome::Disagree(_) | Outcome::Flaky(_)), "{found}\n{case}");
        if matches!(found, Outcome::Agree) {
            let report = plain.run(case).unwrap();
            let is_unparsed = report.output.contains("Parsing or semantic analysis failed");
            assert!(!(is_unparsed && matches!(report.ending, Ending::Failed(Failure::FrontEnd, _))), "{case}");
            agreed += 1;
        }
    }
    assert!(agreed > 220, "{agreed}");
}

#[test]
fn a_crash_or_a_hang_on_the_way_to_an_error_is_a_finding() {
    let mut sound = triager(tlc_class_path(), &Signature::shipped());
    // TLC calls this only to word an error.
    for (mutation, words) in [("THROW", "crash"), ("HANG", "hang")] {
        let mut faulty = with_fault(&format!("tlc2.value.Values ppr(Ljava/lang/String; {mutation} 0"));
        let is_found = |decoded: &Decoded| matches!(outcome(&mut faulty, decoded), Outcome::Disagree(wrong) if wrong.symptom().to_string() == words);
        let found = silly_cases().filter(|(_, expected)| expected.is_err()).take(10).find(is_found).expect(words);
        assert!(matches!(outcome(&mut sound, &found), Outcome::Agree | Outcome::Known(_)), "{}", found.0);
    }
}

#[test]
fn tlc_reports_each_undefined_term_in_each_place_but_for_its_known_defects() {
    let (mut tlc, mut agreed) = (triager(tlc_class_path(), &Signature::shipped()), 0);
    for (way, place) in (0..52).flat_map(|way| [(way, way % 9), (way, (way + 4) % 9)]) {
        let decoded = with_undefined_term(way, place);
        let found = outcome(&mut tlc, &decoded);
        assert!(matches!(found, Outcome::Agree | Outcome::Known(_)), "{found}\n{:?}", decoded.0.files());
        agreed += usize::from(matches!(found, Outcome::Agree));
    }
    assert!(agreed > 80, "{agreed}");
}

#[test]
fn an_error_that_is_lost_is_a_finding() {
    let mut faulty = with_fault("tlc2.module.TLC Assert NEGATE 1");
    let found = outcome(&mut faulty, &with_undefined_term(47, 5)).to_string();
    assert!(found.contains("it accepts the undefined-term"), "{found}");
}

#[test]
fn a_witness_takes_an_error_in_an_assumption_for_an_error() {
    assert_eq!(witness_statuses("tlc2.module.TLC Assert NEGATE 1", &with_undefined_term(47, 0).0), [1, 0]);
}

#[test]
fn the_witness_of_a_crash_accepts_a_refusal_at_a_limit() {
    let case = read(
        "\\* tlafuzz case, format 1\n\\* tlc.simulate: on\n---- MODULE M ----\nVARIABLE x\n\
         Init == x \\in {}\nNext == x' = x\n====",
    );
    assert_eq!(witness_statuses("tlc2.tool.Simulator simulate THROW 0", &case), [1, 0]);
}
