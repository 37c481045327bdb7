//! Known defects among the many expressions of a batch, on the real TLC.

use std::cell::RefCell;
use std::rc::Rc;

use tlafuzz_core::Case;
use tlafuzz_oracles::{Build, Checker, Report, Tlc};
use tlafuzz_testkit::findings::{outcome_of, read, with_value};
use tlafuzz_testkit::{faults, say_skipped, tlc, tlc_class_path, triager};
use tlafuzz_triage::{Outcome, Presence, Signature, Triager};

const WRONG_VALUE: &str = r"[{} -> {1}] = [{} -> {2}]";
const CRASH: &str = r"Append([k \in 1..-1 |-> 0], 0)[1]";

/// TLC, with a record of how many variables each of its cases had.
struct Watched(Tlc, Rc<RefCell<Vec<usize>>>);

impl Checker for Watched {
    fn build(&self) -> &Build {
        self.0.build()
    }

    fn run(&mut self, case: &Case) -> anyhow::Result<Report> {
        self.1.borrow_mut().push(case.variables().len());
        self.0.run(case)
    }
}

fn batch([first, second, third]: [&str; 3]) -> String {
    format!(
        "---- MODULE M ----\nEXTENDS Integers, Sequences\nVARIABLE a, b, c\nA == {first}\nB == {second}\nC == {third}\n\
         Init == a = A /\\ b = B /\\ c = C\nNext == a' = A /\\ b' = B /\\ c' = C\n===="
    )
}

fn has_the_defects() -> bool {
    let needed = ["tlc-function-sets-on-empty-domain", "tlc-function-on-negative-interval"];
    let mut signatures = Signature::shipped();
    signatures.retain(|signature| needed.contains(&signature.id()));
    let presences = triager(tlc_class_path(), &signatures).presences().unwrap();
    let has_both = presences.iter().filter(|(_, presence)| *presence == Presence::Present).count() == needed.len();
    if !has_both {
        say_skipped("this TLC lacks a defect", "batches with known defects");
    }
    has_both
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_batch_is_run_whole_once_and_after_an_error_once_more_for_each_workaround_that_fits() {
    let runs = Rc::new(RefCell::new(Vec::new()));
    let mut tlc = Triager::new(Box::new(Watched(tlc(), runs.clone())), &Signature::shipped());
    if !has_the_defects() {
        return;
    }
    for (terms, id, whole_runs) in [
        (["1", WRONG_VALUE, r"7 \div 2"], "tlc-function-sets-on-empty-domain", 1),
        ([CRASH, WRONG_VALUE, r"7 \div 2"], "tlc-function-on-negative-interval", 3),
    ] {
        runs.take();
        let outcome = outcome_of(&mut tlc, &batch(terms));
        assert!(matches!(&outcome, Outcome::Known(known) if known.ids[0] == id), "{outcome}");
        assert_eq!(runs.take().into_iter().filter(|variables| *variables == 3).count(), whole_runs, "{id}");
    }
}

#[test]
fn a_known_defect_hides_no_fault_in_another_expression_or_the_same() {
    let mut faulty = triager(faults::TAIL.class_path(), &Signature::shipped());
    if !has_the_defects() {
        return;
    }
    let (tail, both) = ("Tail(<<1, 2, 3>>)", format!("<<{WRONG_VALUE}, Tail(<<1, 2, 3>>)>>"));
    for terms in [["1", WRONG_VALUE, tail], ["1", &both, "2"], [CRASH, WRONG_VALUE, tail], [CRASH, "1", tail]] {
        let outcome = outcome_of(&mut faulty, &batch(terms));
        assert!(matches!(&outcome, Outcome::Disagree(wrong) if wrong.headline().starts_with("Tail")), "{outcome}");
    }
}

#[test]
fn a_known_defect_in_a_deep_term_is_excused_under_coverage_too() {
    let mut tlc = triager(tlc_class_path(), &Signature::shipped());
    let term = (0..30).fold("TLCEval(<<0, 0>>)".to_owned(), |inner, _| format!("[{inner} EXCEPT ![1] = 1]"));
    let mut case = read(&with_value("TLC", &term));
    case.options_mut().insert("tlc.coverage".into(), "on".into());
    let outcome = tlc.check(&case, case.predict().as_ref()).unwrap().outcome;
    assert!(matches!(outcome, Outcome::Known(_) | Outcome::Agree), "{outcome}");
}

#[test]
fn values_count_as_compared_after_an_error_only_if_a_rewrite_brought_them_out() {
    let by_message = format!(
        "[[signature]]\nid = 'a'\nchecker = 'tlc'\ndescription = 'd'\nsymptom = 'crash'\nmessage = ''\n\
         pattern = 'anything'\nreproducer = '''{}'''",
        with_value("Integers, Sequences", CRASH)
    );
    let counts = [Signature::shipped(), Signature::parse(&by_message).unwrap()].map(|signatures| {
        let mut tlc = triager(tlc_class_path(), &signatures);
        ["1", CRASH].map(|term| {
            let case = read(&batch([term, "2", "3"]));
            let result = tlc.check(&case, case.predict().as_ref()).unwrap();
            assert!(result.is_compared() || matches!(result.outcome, Outcome::Known(_)), "{}", result.outcome);
            tlc.has_compared_values(&result)
        })
    });
    assert_eq!(counts, [[true, true], [true, false]]);
}
