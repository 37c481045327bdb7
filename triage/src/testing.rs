//! For unit tests: a checker that is the interpreter, run on a text in which some words were replaced.

use anyhow::Result;
use tlafuzz_core::Case;
use tlafuzz_oracles::{Build, Checker, EdgeMap, Ending, Failure, Report, Stop};

use crate::search::{Hit, Runner};
use crate::{Outcome, Signature, Triager};

/// A special replacement: the checker fails, with the words that it met as its message.
pub(crate) const FAILS: &str = "fails";

/// A special replacement: the checker's first run on a case with the words times out.
pub(crate) const IS_SLOW_ONCE: &str = "is slow once";

/// A special replacement: every run on a case with the words times out.
pub(crate) const IS_SLOW: &str = "is slow";

/// A special replacement: the words are negated in one run of four, starting with the first, as if by a race.
pub(crate) const RACES: &str = "races";

/// Each fault is some words and their replacement. Fault `n` has one edge, in the method `Fake.fault<n>`.
pub(crate) struct Fake {
    build: Build,
    faults: Vec<(&'static str, &'static str)>,
    edge_map: EdgeMap,
    has_been_slow: bool,
    racy_runs: usize,
}

impl Fake {
    pub(crate) fn boxed(version: &str, faults: &[(&'static str, &'static str)]) -> Box<dyn Checker> {
        let methods: String = (0..faults.len()).map(|number| format!("Fake fault{number} 1\n")).collect();
        let (build, edge_map) = (Build::new("fake", version), EdgeMap::parse(&methods));
        Box::new(Fake { build, faults: faults.to_vec(), edge_map, has_been_slow: false, racy_runs: 0 })
    }
}

impl Checker for Fake {
    fn build(&self) -> &Build {
        &self.build
    }

    fn edge_map(&self) -> Option<&EdgeMap> {
        Some(&self.edge_map)
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        let (mut text, mut coverage) = (case.to_string(), Vec::new());
        let earlier = self.racy_runs;
        for (old, new) in &self.faults {
            coverage.push(u8::from(text.contains(old)));
            match *new {
                FAILS if text.contains(old) => {
                    return Ok(Report::new(
                        Ending::Failed(Failure::Evaluation, format!("met {old}")),
                        format!("met {old}"),
                    ));
                }
                IS_SLOW_ONCE if text.contains(old) && !std::mem::replace(&mut self.has_been_slow, true) => {
                    return Ok(Report::new(Ending::Stopped(Stop::Timeout), String::new()));
                }
                IS_SLOW if text.contains(old) => return Ok(Report::new(Ending::Stopped(Stop::Timeout), String::new())),
                RACES if text.contains(old) => {
                    self.racy_runs += 1;
                    text = if earlier.is_multiple_of(4) { text.replace(old, &format!("-{old}")) } else { text };
                }
                FAILS | IS_SLOW_ONCE | IS_SLOW | RACES => {}
                _ => text = text.replace(old, new),
            }
        }
        let Ok(prediction) = Case::read(text.as_bytes(), None, &|_| None)?.predict() else {
            return Ok(Report::new(Ending::Failed(Failure::Evaluation, "no value".into()), "no value".into()));
        };
        let mut report = Report::new(Ending::Verdict(prediction.verdict()), String::new());
        report.states = Some(prediction.states().map(|(state, _)| state.clone()).collect());
        (report.distinct_states, report.coverage) = (prediction.distinct_states(), coverage);
        report.is_racy = self.racy_runs > earlier;
        Ok(report)
    }
}

pub(crate) fn faulty(faults: &[(&'static str, &'static str)]) -> Runner {
    Runner::new(Fake::boxed("1.0", faults))
}

/// A module in which `x` keeps the value of a term.
pub(crate) fn module(term: &str) -> String {
    format!(
        "---- MODULE M ----\nEXTENDS Integers, Sequences\nVARIABLE x\nInit == x = ({term})\nNext == UNCHANGED x\n====\n"
    )
}

pub(crate) fn case(term: &str) -> Case {
    Case::read(module(term).as_bytes(), None, &|_| None).unwrap()
}

pub(crate) fn hit(runner: &mut Runner, term: &str) -> Hit {
    let case = case(term);
    runner.hit(&case, case.predict().as_ref(), None).unwrap().expect("the checker is wrong")
}

/// A signature for the fake checker, with these further keys and a reproducer of this term.
pub(crate) fn signature(id: &str, keys: &str, term: &str) -> Signature {
    let head = format!("[[signature]]\nid = '{id}'\nchecker = 'fake'\ndescription = 'd'");
    Signature::parse(&format!("{head}\n{keys}\nreproducer = '''{}'''", module(term))).unwrap().remove(0)
}

/// The ids of the known defects, "finding", "regression", "already there" or the kind of another outcome.
pub(crate) fn outcome(triager: &mut Triager, term: &str) -> String {
    let case = case(term);
    let result = triager.check(&case, case.predict().as_ref()).unwrap();
    match (result.outcome, result.is_regression) {
        (Outcome::Known(known), _) => known.id(),
        (_, Some(is_regression)) => if is_regression { "regression" } else { "already there" }.into(),
        (other, None) => other.kind().to_string(),
    }
}
