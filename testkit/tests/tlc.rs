//! The bridge and the judge, on the real TLC and on copies of it with planted faults.

use std::time::Duration;

use tlafuzz_core::{Case, Need, Prediction, Settings, Technique, Value, Verdict};
use tlafuzz_oracles::{
    Cache, Checker, ClassPath, Ending, Failure, Judgement, Report, Stop, Symptom, Tlc, TlcSettings, judge,
};
use tlafuzz_testkit::faults::{self, Fault};
use tlafuzz_testkit::findings::{outcome_of, read, with_value};
use tlafuzz_testkit::{
    are_identical, java, sample, start_tlc, steadiness, steady_output, tlc, tlc_class_path, triager,
};
use tlafuzz_triage::{Outcome, RunResult, Signature, Triager};

/// Whether all is right, but for the summary of a simulation on a release. It is compared last, and none prints it.
fn is_right(tlc: &dyn Checker, judgement: &Judgement) -> bool {
    match judgement {
        Judgement::Disagree(wrong) => {
            tlc.build().version.starts_with("2.")
                && wrong.detail.contains("its summary of the simulation is not printed")
        }
        other => matches!(other, Judgement::Agree),
    }
}

#[test]
fn each_mode_of_tlc_agrees_and_a_simulation_is_checked_step_by_step() {
    let (mut tlc, mut faulty) = (tlc(), start_tlc(faults::UNION.class_path(), &TlcSettings::default()));
    for (option, sign, cases) in
        [("tlc.simulate", "imulation", 8), ("tlc.coverage", "coverage stat", 8), ("tlc.stock", "DiskStateQueue", 1)]
    {
        for (mut case, prediction) in (0..cases).map(sample::case) {
            case.options_mut().insert(option.into(), "on".into());
            let report = tlc.run(&case).unwrap();
            let judgement = judge(&case, Ok(&prediction), &report);
            assert!(is_right(&tlc, &judgement) && report.output.contains(sign), "{judgement:?}\n{}", report.output);
        }
    }
    let is_caught = |(mut case, prediction): (Case, Prediction)| {
        case.options_mut().insert("tlc.simulate".into(), "on".into());
        let report = faulty.run(&case).unwrap();
        let judgement = judge(&case, Ok(&prediction), &report);
        report.ending == Ending::Verdict(Verdict::Pass)
            && matches!(judgement, Judgement::Disagree(_))
            && !is_right(&tlc, &judgement)
    };
    assert!((0..100).map(sample::case).any(is_caught));
}

#[test]
fn warm_and_fresh_runs_print_the_same() {
    let (mut tlc, mut cases): (_, Vec<_>) = (tlc(), (0..60).map(|seed| sample::case(seed).0).collect());
    fastrand::Rng::with_seed(1).shuffle(&mut cases);
    let warm: Vec<Report> = cases.iter().map(|case| tlc.run(case).unwrap()).collect();
    for (case, warm) in cases.iter().zip(&warm).step_by(10) {
        let fresh = tlc.run_fresh(case).unwrap();
        assert_eq!(steady_output(warm), steady_output(&fresh));
        assert!(are_identical(warm, &fresh) && warm.states.is_some());
    }
    assert!(!are_identical(&warm[0], &warm[1]));
}

#[test]
fn coverage_depends_on_the_case_and_not_on_the_worker() {
    let settings = Settings::default();
    let some = |technique| sample::cases(technique, &settings).take(4).map(|(case, _)| case);
    let cases: Vec<Case> = some(Technique::GBT).chain(some(Technique::TEMPORAL)).collect();
    // A stalled machine can hold up one search for three seconds, after which TLC reports its progress.
    assert!((0..2).any(|_| dbg!(steadiness::unsteady_edges(&cases)).is_empty()));

    let mut tlc = tlc();
    let [one, other] = [0, 1].map(|index| tlc.run(&cases[index]).unwrap().coverage);
    assert!(one.iter().filter(|count| **count > 0).count() > 3_000);
    assert!(one.iter().zip(other).filter(|(one, other)| **one != *other).count() > 200);
}

/// The first confirmed disagreement of a faulty TLC on random cases, other than an error that a wrong value causes.
fn first_finding(fault: Fault) -> (Prediction, RunResult) {
    let mut faulty = triager(fault.class_path(), &Signature::shipped());
    let found = (0..600).map(sample::case).find_map(|(case, prediction)| {
        let result = faulty.check(&case, Ok(&prediction)).unwrap();
        let is_error = matches!(result.report.ending, Ending::Failed(Failure::Evaluation, _));
        (matches!(result.outcome, Outcome::Disagree(_)) && !is_error).then_some((prediction, result))
    });
    found.unwrap_or_else(|| panic!("{} was not found", fault.name))
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn faults_that_change_no_verdict_are_found() {
    for (fault, symptom) in [
        (faults::UNION, Symptom::WrongValue),
        (faults::TAIL, Symptom::WrongValue),
        (faults::EXCEPT, Symptom::WrongValue),
        (faults::FINGERPRINT, Symptom::WrongStates),
    ] {
        let (prediction, RunResult { outcome: Outcome::Disagree(wrong), report, .. }) = first_finding(fault) else {
            unreachable!()
        };
        assert_eq!(
            (wrong.symptom(), report.ending),
            (symptom, Ending::Verdict(prediction.verdict())),
            "{}",
            fault.name
        );
        assert!(wrong.to_string().contains("first difference: at step "), "{wrong}");
    }
}

#[test]
fn a_faulty_comparison_and_an_exception_are_found() {
    let symptom = |fault| match first_finding(fault).1.outcome {
        Outcome::Disagree(wrong) => wrong.symptom(),
        other => unreachable!("{other:?}"),
    };
    assert!(matches!(symptom(faults::LESS), Symptom::WrongValue | Symptom::FalseViolation));
    assert_eq!(symptom(faults::APPEND_THROWS), Symptom::Crash);
}

#[test]
fn a_stuck_worker_is_stopped_and_goes_on() {
    let mut settings = TlcSettings::default();
    settings.timeout = Duration::from_secs(2);
    let mut hanging = start_tlc(faults::APPEND_HANGS.class_path(), &settings);
    let stuck = hanging.run(&read(&with_value("Sequences", "Append(<<>>, 1)"))).unwrap();
    assert!(stuck.ending == Ending::Stopped(Stop::Timeout) && stuck.output.contains("tlc2.module.Sequences.Append"));
    assert_eq!(hanging.run(&read(&with_value("Sequences", "1"))).unwrap().ending, Ending::Verdict(Verdict::Pass));
}

/// The real TLC, except that it reports a limit for every case that contains `Tail`.
struct Blaming(tlafuzz_oracles::Tlc, Need);

impl Checker for Blaming {
    fn build(&self) -> &tlafuzz_oracles::Build {
        self.0.build()
    }

    fn run(&mut self, case: &Case) -> anyhow::Result<Report> {
        match case.to_string().contains("Tail") {
            true => Ok(Report::new(Ending::Failed(Failure::Limit(self.1), "past a limit".into()), String::new())),
            false => self.0.run(case),
        }
    }
}

#[test]
fn a_limit_excuses_only_an_error_about_the_term_that_goes_past_it() {
    for (need, past) in [(Need::ComparedKinds, "[a |-> 1] = <<1, 2>>"), (Need::WideIntegers, "65536 * 65536")] {
        let mut blaming = Triager::new(Box::new(Blaming(tlc(), need)), &[]);
        let mut outcome = |term: String| outcome_of(&mut blaming, &with_value("Naturals, Sequences", &term));
        let inside = outcome(format!("Tail(<<{past}>>)"));
        assert!(matches!(inside, Outcome::Limit(named) if named == need), "{need}: {inside}");
        assert!(matches!(outcome(format!("<<Tail(<<1>>), {past}>>")), Outcome::Disagree(_)));
    }
}

/// A checker whose fast path has a fault that its fresh process lacks.
struct Miscompiled(tlafuzz_oracles::Tlc, tlafuzz_oracles::Tlc);

impl Checker for Miscompiled {
    fn build(&self) -> &tlafuzz_oracles::Build {
        self.1.build()
    }

    fn run(&mut self, case: &Case) -> anyhow::Result<Report> {
        self.0.run(case)
    }

    fn run_fresh(&mut self, case: &Case) -> anyhow::Result<Report> {
        self.1.run_fresh(case)
    }
}

#[test]
fn a_disagreement_of_the_fast_path_alone_is_no_finding() {
    let checker = Miscompiled(start_tlc(faults::LESS.class_path(), &TlcSettings::default()), tlc());
    let mut triager = Triager::new(Box::new(checker), &[]);
    let mut outcomes =
        (0..50).map(sample::case).map(|(case, prediction)| triager.check(&case, Ok(&prediction)).unwrap().outcome);
    let outcome = outcomes.find(|outcome| !matches!(outcome, Outcome::Agree)).unwrap();
    assert!(matches!(outcome, Outcome::Flaky(_)));
    assert!(outcome.to_string().ends_with("shown in: 4 of 4 warm runs and 0 of 3 new processes"), "{outcome}");
}

#[test]
fn the_judge_notices_each_kind_of_damage_to_a_real_report() {
    let is_rich = |(_, prediction): &(Case, Prediction)| {
        prediction.verdict() == Verdict::Counterexample && prediction.states().len() > 50
    };
    let (case, prediction) = (0..).map(sample::case).find(is_rich).unwrap();
    let report = tlc().run(&case).unwrap();
    let judged = |damage: &dyn Fn(&mut Report)| {
        let mut damaged = report.clone();
        damage(&mut damaged);
        match judge(&case, Ok(&prediction), &damaged) {
            Judgement::Disagree(wrong) => format!("{}: {}", wrong.symptom(), wrong.to_string().lines().last().unwrap()),
            other => format!("{other:?}"),
        }
    };
    let spoil = |states: &mut Option<Vec<tlafuzz_core::State>>, index: usize| {
        let state = &mut states.as_mut().unwrap()[index];
        *state = [Value::Model("bad".into())].into_iter().chain(state[1..].iter().cloned()).collect();
    };
    type Damage<'d> = &'d dyn Fn(&mut Report);
    let cases: [(Damage<'_>, &str); 8] = [
        (&|_| {}, "Agree"),
        (
            &|report| spoil(&mut report.trace, 3),
            "wrong value:   first difference: at step 3, var0 is bad but should be",
        ),
        (
            &|report| spoil(&mut report.states, 0),
            "wrong value:   first difference: at step 0, var0 is bad but should be",
        ),
        (&|report| _ = report.states.as_mut().unwrap().remove(1), "wrong states:   first difference: at step 1,"),
        (&|report| report.distinct_states = Some(1), "wrong states:   first difference: it counts 1 distinct"),
        (
            &|report| _ = report.trace.as_mut().unwrap().pop(),
            "wrong trace:   first difference: the last state violates no",
        ),
        (
            &|report| report.trace.iter_mut().for_each(|t| t.insert(0, t[0].clone())),
            "wrong trace:   first difference: the trace has",
        ),
        (&|report| (report.ending, report.trace) = (Ending::Verdict(Verdict::Pass), None), "missed violation"),
    ];
    for (damage, expected) in cases {
        assert!(judged(damage).starts_with(expected), "{} is not {expected}", judged(damage));
    }
}

#[test]
fn a_feature_tells_representations_apart_and_names_the_line_that_met_it() {
    let mut tlc = tlc();
    let mut features = |second: &str| {
        let text = format!(
            "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = ({{1}} = {second})\nNext == UNCHANGED x\n===="
        );
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let line = case.files()[0].1.lines().position(|line| line.starts_with("Init")).unwrap() as u32 + 1;
        let features = tlc.run(&case).unwrap().features;
        features.into_iter().filter(|feature| feature.lines[0] == line).map(|feature| feature.id).collect::<Vec<_>>()
    };
    let [interval, other_interval, empty] = ["2..3", "4..9", "3..2"].map(&mut features);
    assert!(!interval.is_empty() && interval == other_interval && interval != empty, "{interval:?} {empty:?}");
}

#[test]
fn a_build_that_has_moved_a_patched_method_is_refused_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let name = "tlc2/tool/management/TLCStandardMBean.class";
    let mut class = tlc_class_path().file(name).unwrap();
    let at = class.windows(10).position(|window| window == b"unregister").unwrap();
    class[at] = b'U';
    tlafuzz_oracles::write_files(folder.path(), [(name.to_owned(), class)]).unwrap();
    let moved = ClassPath::parse(format!("{}:{}", folder.path().display(), tlc_class_path()), folder.path()).unwrap();
    let refusal = Tlc::start(&java(), &Cache::from_env().unwrap(), moved, &TlcSettings::default()).err().unwrap();
    assert!(
        format!("{refusal:#}").contains("moved the method tlc2.tool.management.TLCStandardMBean.unregister"),
        "{refusal:#}"
    );
}
