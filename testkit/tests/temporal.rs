//! Temporal properties: the decision procedure, and the judge on TLC's real lassos.

use std::sync::mpsc::{Sender, channel};

use tlafuzz_core::{Case, Need, Value, Verdict};
use tlafuzz_oracles::{Build, Capabilities, Checker, Ending, Judgement, Patience, Report, Tlc, judge};
use tlafuzz_testkit::findings::read;
use tlafuzz_testkit::temporal::cross_check;
use tlafuzz_testkit::tlc;
use tlafuzz_triage::{Outcome, Triager};

/// `x` goes round 0, 1, 2, and `y` can be set only while `x` is 1.
fn ring(fairness: &str, property: &str) -> Case {
    read(&format!(
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLES x, y\nv == <<x, y>>\nInit == x = 0 /\\ y = FALSE\n\
         Turn == x' = (x + 1) % 3 /\\ UNCHANGED y\nSet == x = 1 /\\ y' = TRUE /\\ UNCHANGED x\n\
         Spec == Init /\\ [][Turn \\/ Set]_v {fairness}\nProp == {property}\n====\n\
         ---- CONFIG M ----\nSPECIFICATION Spec\nPROPERTY Prop\n===="
    ))
}

#[test]
fn the_decision_agrees_with_the_naive_evaluator_and_both_answers_are_common() {
    let counts = cross_check(600);
    assert_eq!(counts.contradictions, Vec::<String>::new());
    assert!(counts.holding >= 150 && counts.violated >= 150 && counts.hanging_on_fairness >= 60, "{counts:?}");
}

#[test]
fn stuttering_and_each_kind_of_fairness_give_the_known_answer() {
    let mut tlc = tlc();
    for (fairness, property, verdict) in [
        ("", "<>(x = 1)", Verdict::Temporal),
        (r"/\ WF_v(Turn)", "[]<>(x = 1)", Verdict::Pass),
        (r"/\ WF_v(Turn)", "<>[](x = 1)", Verdict::Temporal),
        (r"/\ WF_v(Turn) /\ WF_v(Set)", "<>y", Verdict::Temporal),
        (r"/\ WF_v(Turn) /\ SF_v(Set)", "<>y", Verdict::Pass),
        (r"/\ WF_v(Turn)", r"\A i \in 0..2 : x = i ~> x = 0", Verdict::Pass),
        ("", "[][y' => y]_v", Verdict::Temporal),
        ("", "[][y => y']_v", Verdict::Pass),
    ] {
        let case = ring(fairness, property);
        let prediction = case.predict().unwrap();
        assert_eq!(prediction.verdict(), verdict, "{fairness} {property}");
        let judgement = judge(&case, Ok(&prediction), &tlc.run(&case).unwrap());
        assert!(matches!(judgement, Judgement::Agree), "{fairness} {property}: {judgement:?}");
    }
}

#[test]
fn a_lasso_must_close_be_fair_and_violate_and_a_start_must_be_past_mending() {
    let case = ring(r"/\ WF_v(Turn)", "<>y");
    let (prediction, report) = (case.predict().unwrap(), tlc().run(&case).unwrap());
    let judged = |case, damage: &dyn Fn(&mut Report)| {
        let mut damaged = report.clone();
        damage(&mut damaged);
        format!("{:?}", judge(case, Ok(&prediction), &damaged))
    };
    assert_eq!(judged(&case, &|_| {}), "Agree");
    assert!(judged(&case, &|report| report.back = Some(1)).contains("no step leads from the last state back"));
    assert!(judged(&case, &|report| report.back = Some(2)).contains("the lasso is not fair"));
    assert!(judged(&case, &|report| report.back = None).contains("can go on so that the property holds"));
    let other = ring(r"/\ WF_v(Turn)", "[]~y");
    assert!(judged(&other, &|_| {}).contains("the lasso has the property"));
}

/// `x` goes round 0, 1, 2 under a `VIEW` of `x`, which hides that `h` is flipped in each step.
fn viewed(guard: &str, property: &str) -> Case {
    read(&format!(
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLES x, h\nTurn == {guard} /\\ x' = (x + 1) % 3 /\\ h' = 1 - h\n\
         Spec == x = 0 /\\ h = 0 /\\ [][Turn]_<<x, h>> /\\ WF_x(Turn)\nView == x\nProp == {property}\n====\n\
         ---- CONFIG M ----\nSPECIFICATION Spec VIEW View PROPERTY Prop CHECK_DEADLOCK FALSE\n===="
    ))
}

#[test]
fn a_property_under_a_view_is_judged_only_if_any_state_may_stand_for_its_class() {
    for (guard, property, verdict) in [
        ("TRUE", "[]<>(x = 1)", Some(Verdict::Pass)),
        ("TRUE", "<>[](x = 1)", Some(Verdict::Temporal)),
        ("TRUE", "[]<><<h' /= h>>_x", Some(Verdict::Pass)),
        ("TRUE", r"[]<>(x = 0 /\ h = 1)", None),
        (r"(x /= 0 \/ h = 0)", "[]<>(x = 1)", None),
    ] {
        let case = viewed(guard, property);
        let judged = case.left_out().is_empty().then(|| case.predict().unwrap().verdict());
        assert_eq!(judged, verdict, "{guard} {property}");
    }
}

#[test]
fn a_view_that_keeps_the_property_excuses_no_wrong_verdict_or_lasso() {
    let (holding, violated) = (viewed("TRUE", "[]<>(x = 1)"), viewed("TRUE", "<>[](x = 1)"));
    let judged = |case: &Case, report: &Report| format!("{:?}", judge(case, case.predict().as_ref(), report));
    let pass = tlc().run(&holding).unwrap();
    assert_eq!(judged(&holding, &pass), "Agree");
    assert!(judged(&violated, &pass).contains("MissedViolation"));

    // The step after these comes back to `x = 0`, but with another `h`.
    let mut lasso = Report::new(Ending::Verdict(Verdict::Temporal), String::new());
    lasso.trace = Some([[0, 0], [1, 1], [2, 0]].map(|state| state.map(Value::Int).into()).into());
    lasso.back = Some(0);
    assert_eq!(judged(&violated, &lasso), "Agree");
    assert!(judged(&holding, &lasso).contains("the lasso has the property"));
    lasso.back = Some(1);
    assert!(judged(&violated, &lasso).contains("no step leads from the last state back"));
}

#[test]
fn a_bound_that_overflows_in_tlc_is_its_limit_and_no_finding() {
    let case = ring(r"/\ \A j \in 2 ^ 31..0 : WF_v(Turn)", "<>y");
    let judgement = judge(&case, case.predict().as_ref(), &tlc().run(&case).unwrap());
    assert!(matches!(&judgement, Judgement::Inconclusive(why) if why.contains("temporal-forms")), "{judgement:?}");
}

#[test]
fn a_wide_integer_outside_the_bounds_does_not_excuse_the_refusal_of_a_property() {
    let case = ring(r"/\ \A j \in 0..1 : WF_v(Turn)", r"(\E j \in 0..1 : <>(x = j)) /\ <>(x < 2 ^ 31)");
    let prediction = case.predict().unwrap();
    assert!(case.needs(Need::WideIntegers, Some(&prediction)) && !case.needs(Need::TemporalForms, Some(&prediction)));
}

#[test]
fn an_action_needs_a_subscript_even_if_no_prime_is_evaluated() {
    let remarks = |property| ring("", property).remarks().concat();
    for property in [r"<>(<<<<FALSE>>_v>>[1])", r"<>(FALSE /\ Turn)", r"LET P(a) == <>(TRUE \/ a) IN P(y')"] {
        assert!(remarks(property).contains("an action without a subscript"), "{property}");
    }
    assert_eq!(remarks("LET Can(a) == ENABLED a IN <>Can(Turn)"), "");
}

#[test]
fn fairness_in_an_instance_is_about_the_instances_own_variables() {
    let mapped = |formula: &str, mapping: &str| {
        read(&format!(
            "---- MODULE M ----\nVARIABLES x, y\nInit == x = 0 /\\ y = 0\nNext == x' \\in {{0, 1}} /\\ y' = 0\n\
             ---- MODULE N ----\nVARIABLES a, b\nClaim == {formula}\n====\nI == INSTANCE N WITH {mapping}\n\
             Prop == I!Claim\n====\n---- CONFIG M ----\nINIT Init NEXT Next PROPERTY Prop\n===="
        ))
    };
    for (formula, mapping) in [
        ("WF_a(a' = 1)", "a <- 0, b <- y"),
        (r"WF_a(a' = 1 /\ b' = 0)", "a <- x, b <- x"),
        ("WF_a(Next)", "a <- x, b <- y"),
    ] {
        assert_eq!(
            mapped(formula, mapping).predict().unwrap().verdict(),
            Verdict::Temporal,
            "{formula} with {mapping}"
        );
    }
    for (formula, mapping) in [(r"WF_a(a' = 1 /\ y' = 0)", "a <- x, b <- 0"), ("WF_x(Next)", "a <- x, b <- x")] {
        let case = mapped(formula, mapping);
        let prediction = case.predict().unwrap();
        let judgement = judge(&case, Ok(&prediction), &tlc().run(&case).unwrap());
        assert_eq!(prediction.verdict(), Verdict::Temporal);
        assert!(matches!(judgement, Judgement::Agree), "{formula} with {mapping}: {judgement:?}");
    }
}

#[test]
fn beside_a_constraint_only_the_behaviours_within_it_count() {
    let constrained = |keyword: &str, within: &str, property: &str| {
        let text = ring(r"/\ WF_v(Turn)", &format!("{property}\nWithin == {within}")).to_string();
        read(&text.replace("PROPERTY", &format!("{keyword} Within\nPROPERTY")))
    };
    for (keyword, within, property, verdict) in [
        ("CONSTRAINT", "~y", "<>[]~y", Verdict::Pass),
        ("CONSTRAINT", "~y", "<>y", Verdict::Temporal),
        // No behaviour that stays at 1 is fair.
        ("CONSTRAINT", "x < 2", "<>y", Verdict::Pass),
        ("ACTION_CONSTRAINT", "y \\/ x' /= 0", "<>y", Verdict::Pass),
    ] {
        let case = constrained(keyword, within, property);
        let prediction = case.predict().unwrap();
        let judgement = judge(&case, Ok(&prediction), &tlc().run(&case).unwrap());
        assert!(prediction.verdict() == verdict && matches!(judgement, Judgement::Agree), "{case}{judgement:?}");
    }
    assert!(
        constrained("CONSTRAINT", "x < 2", "[](x /= 0)")
            .predict()
            .unwrap_err()
            .to_string()
            .contains("no fair behaviour")
    );
    assert!(constrained("CONSTRAINT", "~y", "[]~y").predict().unwrap_err().to_string().contains("just outside"));
}

/// TLC with all the time that it needs, which tells how much each run was meant to have.
struct Unhurried(Tlc, Patience, Sender<Patience>);

impl Checker for Unhurried {
    fn build(&self) -> &Build {
        self.0.build()
    }

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }

    fn set_patience(&mut self, patience: Patience) {
        self.1 = patience;
    }

    fn run(&mut self, case: &Case) -> anyhow::Result<Report> {
        self.2.send(self.1)?;
        self.0.run(case)
    }
}

#[test]
fn only_a_generated_case_with_a_large_formula_gets_less_time() {
    let (sender, patiences) = channel();
    let mut triager = Triager::new(Box::new(Unhurried(tlc(), Patience::Usual, sender)), &[]);
    for (conjuncts, is_generated, is_hurried) in [(12, true, true), (12, false, false), (2, true, false)] {
        let case = ring(r"/\ WF_v(Turn)", &format!(r"\A i \in 1..{conjuncts} : <>(x = i % 3)"));
        let check = if is_generated { Triager::check_generated } else { Triager::check };
        let outcome = check(&mut triager, &case, case.predict().as_ref()).unwrap().outcome;
        assert!(matches!(outcome, Outcome::Agree), "{outcome}");
        let hurried: Vec<_> = patiences.try_iter().map(|patience| matches!(patience, Patience::AtMost(_))).collect();
        assert_eq!(hurried, [is_hurried], "{case}");
    }
}
