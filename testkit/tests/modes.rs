//! The other ways of running TLC, on the real one and on copies with planted faults.

use std::collections::BTreeSet;

use tlafuzz_core::Verdict;
use tlafuzz_oracles::{Checker, ClassPath, Ending, Judgement, Report, Search, TlcSettings, judge};
use tlafuzz_testkit::findings::{outcome_of, read};
use tlafuzz_testkit::{faults, modes, root, start_tlc, tlc, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Presence, Signature, Triager};

#[test]
fn tlc_is_right_in_its_modes_but_for_its_known_defects() {
    let (mut tlc, mut keys) = (triager(tlc_class_path(), &Signature::shipped()), BTreeSet::new());
    let (mut agreed, mut excused) = (0, 0);
    for (case, prediction) in modes::cases().take(80) {
        let outcome = tlc.check(&case, Ok(&prediction)).unwrap().outcome;
        assert!(!matches!(outcome, Outcome::Disagree(_) | Outcome::Flaky(_)), "{outcome}\n{case}");
        agreed += usize::from(matches!(outcome, Outcome::Agree));
        excused += usize::from(matches!(outcome, Outcome::Known(_) | Outcome::Limit(_)));
        keys.extend(case.options().keys().filter(|key| key.starts_with("tlc.")).cloned());
    }
    // Hardly any run goes unjudged, and the known defects do not crowd out the agreements.
    assert!(agreed + excused >= 78 && agreed >= 46 && keys.len() > 11, "{agreed}, {excused}, {keys:?}");
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_fault_in_each_group_of_modes_is_found() {
    let mut sound = triager(tlc_class_path(), &Signature::shipped());
    for fault in &modes::ALL[..modes::IN_EVERY_TLC] {
        let (_, case) = fault.first_finding(&tlc_class_path(), 40).unwrap().expect(fault.option);
        let outcome = sound.check(&case, case.predict().as_ref()).unwrap().outcome;
        assert!(matches!(outcome, Outcome::Agree | Outcome::Known(_)), "{outcome}\n{case}");
    }
}

const VIOLATED: &str = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 0\nNext == x' = (x + 1) % 4\n\
                        Inv == x # 2\n====";

#[test]
fn a_continued_search_that_claims_success_is_a_finding() {
    let case = format!("\\* tlafuzz case, format 1\n\\* tlc.continue: on\n{VIOLATED}");
    let outcome = outcome_of(&mut triager(tlc_class_path(), &[]), &case).to_string();
    assert!(outcome.contains("claims success"), "{outcome}");
}

#[test]
fn tlc_is_right_under_each_further_configuration_and_command_line() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    let configurations =
        ["specification", "table", "register", "named-register", "namesake", "picking", "random", "random-next"];
    let configurations = configurations.into_iter().chain(["single-symmetry", "counting", "deferring"]);
    let configurations = configurations.map(|name| format!("configuration: {name}"));
    let arguments = ["reordered", "paths", "stems"].map(|name| format!("arguments: {name}"));
    let flags = ["cleanup", "trace-specification", "no-trace-specification", "no-warning", "model-check"];
    let flags = flags
        .into_iter()
        .chain(["no-checkpoint", "set-size", "final-liveness"])
        .map(|name| format!("last-flag: {name}"));
    for option in configurations.chain(arguments).chain(flags).chain(["alias: before".into()]) {
        for mode in ["terse", "simulate"] {
            let mut case = modes::cases().find(|(case, _)| !case.checks_deadlock() && case.is_small()).unwrap().0;
            let (key, value) = option.split_once(": ").unwrap();
            *case.options_mut() = [(format!("tlc.{key}"), value.into()), (format!("tlc.{mode}"), "on".into())].into();
            let outcome = tlc.check(&case, case.predict().as_ref()).unwrap().outcome;
            assert!(matches!(outcome, Outcome::Agree | Outcome::Known(_)), "{outcome}\n{case}");
        }
    }
}

#[test]
fn a_simulation_may_end_early_only_where_no_step_is_left() {
    let mut signatures = Signature::shipped();
    signatures.retain(|signature| signature.id() == "tlc-simulation-steps-outside-constraint");
    let mut tlc = triager(tlc_class_path(), &[]);
    let has_defect = triager(tlc_class_path(), &signatures).presences().unwrap()[0].1 == Presence::Present;
    let mut is_early = |next: &str| {
        let case = format!(
            "\\* tlafuzz case, format 1\n\\* deadlock: ignored\n\\* tlc.simulate: on\n---- MODULE M ----\nEXTENDS Integers\n\
             VARIABLE x\nInit == x = 0\nNext == {next}\nWithin == x \\in 0..5\n====\n\
             ---- CONFIG M ----\nINIT Init NEXT Next CONSTRAINT Within\n===="
        );
        outcome_of(&mut tlc, &case).to_string().contains("ends a behaviour early")
    };
    assert!(!is_early("x' = x + 1") && !is_early("x < 3 /\\ x' = x + 1") && !is_early("x' \\in {x, 9}"));
    assert_eq!(is_early("x' \\in {x + 1, -1}"), has_defect);
}

#[test]
fn a_false_warning_is_a_finding() {
    let sites = ["tlc2.tool.impl.SpecProcessor$1SubscriptCollector", "enter", "NEGATE", "0"];
    let faulty = ClassPath::parse(faults::plant(&tlc_class_path(), &sites).unwrap(), root()).unwrap();
    let [mut faulty, mut sound] = [faulty, tlc_class_path()].map(|build| triager(build, &Signature::shipped()));
    let is_warned = |(case, prediction): &(_, _)| {
        faulty.check(case, Ok(prediction)).unwrap().outcome.to_string().contains("its warning misses a variable")
    };
    let (case, prediction) = modes::cases().take(20).find(is_warned).unwrap();
    let outcome = sound.check(&case, Ok(&prediction)).unwrap().outcome;
    assert!(matches!(outcome, Outcome::Agree | Outcome::Known(_)), "{outcome}\n{case}");
}

#[test]
fn an_option_that_cannot_be_used_leaves_a_persons_case_unverified() {
    let mut case = read(VIOLATED);
    case.options_mut().extend(["tlc.simulate", "tlc.continue"].map(|key| (key.into(), "on".into())));
    let judgement = judge(&case, case.predict().as_ref(), &tlc().run(&case).unwrap());
    assert!(
        matches!(&judgement, Judgement::Inconclusive(why) if why.contains("without tlc.continue")),
        "{judgement:?}"
    );
}

#[test]
fn a_disabled_step_may_be_drawn_where_constrained_states_are() {
    let case = "\\* tlafuzz case, format 1\n\\* deadlock: ignored\n\\* tlc.dot: actionlabels,constrained\n\
                ---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == x' = x /\\ x = 1\n====";
    let outcome = outcome_of(&mut triager(tlc_class_path(), &[]), case);
    assert!(matches!(outcome, Outcome::Agree), "{outcome}");
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_search_that_is_recovered_from_a_checkpoint_agrees() {
    let case =
        format!("\\* tlafuzz case, format 1\n\\* tlc.replay: checkpoint\n{}", VIOLATED.replace("x # 2", "x # 4"));
    let outcome = outcome_of(&mut triager(tlc_class_path(), &[]), &case);
    assert!(matches!(outcome, Outcome::Agree), "{outcome}");
}

#[test]
fn a_search_from_the_checkpoint_after_a_violation_need_not_find_one() {
    let case = "\\* tlafuzz case, format 1\n\\* deadlock: ignored\n\\* tlc.replay: checkpoint\n---- MODULE M ----\n\
                VARIABLE x\nInit == x = 0\nNext == x = 0 /\\ x' \\in {1, 2}\nInv == x # 2\n====";
    let outcome = outcome_of(&mut triager(tlc_class_path(), &[]), case);
    assert!(matches!(outcome, Outcome::Agree), "{outcome}");
}

#[test]
fn a_trace_of_records_is_loaded_into_an_edited_model() {
    let mut tlc = triager(tlc_class_path(), &[]);
    for edit in ["names", "model-values"] {
        let case = format!(
            "\\* tlafuzz case, format 1\n\\* tlc.dump-trace: tlc\n\\* tlc.edit: {edit}\n\\* tlc.replay: load\n---- MODULE M ----\n\
             VARIABLE x\nInit == x = [a |-> 0, b |-> \"c\"]\nNext == x' = [x EXCEPT !.a = 1]\nInv == x.a = 0\n===="
        );
        // A release cannot load a trace, and is judged without that.
        let outcome = outcome_of(&mut tlc, &case);
        assert!(matches!(outcome, Outcome::Agree | Outcome::Partial(_)), "{edit}: {outcome}");
    }
}

#[test]
fn a_violation_may_follow_a_lasso_that_was_found_in_the_middle_of_the_search() {
    let case = "\\* tlafuzz case, format 1\n\\* tlc.setting: partial-liveness\n---- MODULE M ----\nVARIABLE x\n\
                Init == x = FALSE\nNext == x' = ~x\nProp == <>(x /\\ ~x) /\\ [][~x]_x\n====\n\
                ---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n====";
    let case = read(case);
    let judgement = judge(&case, case.predict().as_ref(), &tlc().run(&case).unwrap());
    assert!(!matches!(judgement, Judgement::Disagree(_)), "{judgement:?}");
}

#[test]
fn a_wrong_output_is_not_excused_by_a_defect_that_shows_only_without_it() {
    let sites = ["tlc2.util.DotStateWriter", "writeState(Ltlc2/tool/TLCState;)V", "DROP_CALL", "0"];
    let faulty = ClassPath::parse(faults::plant(&tlc_class_path(), &sites).unwrap(), root()).unwrap();
    // TLC gets `-difftrace` only once the graph is dropped, and then prints a trace of one step wrongly.
    let case = "\\* tlafuzz case, format 1\n\\* tlc.difftrace: on\n\\* tlc.dot: plain\n---- MODULE M ----\nVARIABLE x\n\
                Init == x = 0\nNext == x' = 1\nInv == x = 0\n====";
    let outcome = outcome_of(&mut triager(faulty, &Signature::shipped()), case);
    assert!(matches!(outcome, Outcome::Disagree(_)), "{outcome}");
}

#[test]
fn large_models_agree_and_show_a_fault_that_needs_a_full_fingerprint_set() {
    let large = || modes::cases().filter(|(_, prediction)| prediction.states().len() > 1_000);
    let mut sound = triager(tlc_class_path(), &Signature::shipped());
    for (case, prediction) in large().take(1) {
        let outcome = sound.check(&case, Ok(&prediction)).unwrap().outcome;
        assert!(matches!(outcome, Outcome::Agree), "{outcome}\n{case}");
    }
    let sites = ["tlc2.tool.fp.OffHeapDiskFPSet", "evict", "THROW", "0"];
    let faulty = ClassPath::parse(faults::plant(&tlc_class_path(), &sites).unwrap(), root()).unwrap();
    let (case, prediction) = large().find(|(case, _)| case.options().contains_key("tlc.off-heap")).unwrap();
    let mut faulty = start_tlc(faulty, &TlcSettings::default());
    let judgement = judge(&case, Ok(&prediction), &faulty.run(&case).unwrap());
    assert!(matches!(judgement, Judgement::Disagree(_)), "{judgement:?}\n{case}");
}

const PASSING: &str = "---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == x' \\in {0, 1}\n====";

/// The outcome of a module under some options of TLC.
fn outcome_under(tlc: &mut Triager, options: &[&str], module: &str) -> Outcome {
    let header: String = options.iter().map(|option| format!("\\* tlc.{option}\n")).collect();
    outcome_of(tlc, &format!("\\* tlafuzz case, format 1\n{header}{module}"))
}

#[test]
fn a_count_of_evaluations_is_held_to_what_is_printed() {
    let sites = ["tlc2.tool.coverage.CostModelNode", "incInvocations()", "DROP_CALL", "0"];
    let faulty = ClassPath::parse(faults::plant(&tlc_class_path(), &sites).unwrap(), root()).unwrap();
    let [mut faulty, mut sound] = [faulty, tlc_class_path()].map(|build| triager(build, &Signature::shipped()));
    for place in ["update", "filter", "map", "definition", "operator", "recursive-operator", "lambda", "enabled"] {
        let outcome = outcome_under(&mut sound, &["coverage: on", &format!("counted: {place}")], PASSING);
        assert!(matches!(outcome, Outcome::Agree), "{place}: {outcome}");
    }
    let outcome = outcome_under(&mut faulty, &["coverage: on", "counted: map"], PASSING).to_string();
    assert!(outcome.contains("count of a term's evaluations"), "{outcome}");
}

#[test]
fn a_second_run_must_follow_its_seed_and_not_its_format() {
    let mut sound = triager(tlc_class_path(), &[]);
    for replay in ["replay: plain", "replay: other-seed", "replay: no-seed"] {
        let outcome = outcome_under(&mut sound, &["pick: on", replay], VIOLATED);
        assert!(matches!(outcome, Outcome::Agree), "{replay}: {outcome}");
    }
}

#[test]
fn a_simulation_must_report_a_mistake_only_if_it_cannot_miss_it() {
    let outcome = |way: u8| {
        let case = read(&format!(
            "\\* tlafuzz case, format 1\n\\* break.rule: unassigned-variable\n\\* break.way: {way}\n\\* tlc.simulate: on\n{PASSING}"
        ));
        let mut report = Report::new(Ending::Verdict(Verdict::Pass), String::new());
        report.search = Search::Sampled;
        judge(&case, case.predict().as_ref(), &report)
    };
    // The first way leaves the variable out of a step, and the fourth out of the initial predicate.
    assert!(matches!([0, 3].map(outcome), [Judgement::Inconclusive(_), Judgement::Disagree(_)]));
}
