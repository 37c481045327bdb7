//! Reads what Apalache prints, and its trace. Its exit status alone misleads.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use tlafuzz_core::{Case, Need, Value, Verdict};

use super::limits;
use crate::quoted::blank_strings;
use crate::{Diagnosis, Ending, Failure, Report, Search, Stop, Trace, Unreadable};

const OUTCOME: &str = "The outcome is: ";
const INTERNAL: &str = "Please report an issue";

const STOPS: [(&str, Stop); 3] = [
    ("java.lang.StackOverflowError", Stop::StackOverflow),
    ("java.lang.OutOfMemoryError", Stop::OutOfMemory),
    ("Ran out of heap", Stop::OutOfMemory),
];

const UNDECIDED: [(&str, &str); 3] = [
    ("No space left on device", "it ran out of disk"),
    ("z3 reports UNKNOWN", "the solver gave up"),
    ("The outcome is: SmtTimeout", "the solver timed out"),
];

/// The version in Apalache's banner. Without one, the error is the first line that is no comment.
///
/// It also fails if the run could not load its solver, as happens on a Linux whose C library is too old.
pub(super) fn version(output: &str) -> Result<String> {
    if let Some(line) = output.lines().find(|line| line.contains("UnsatisfiedLinkError")) {
        bail!("it cannot load its solver, which needs glibc 2.34 or newer on Linux ({})", line.trim());
    }
    let version = output.split_once("# APALACHE version: ").and_then(|(_, rest)| rest.split_whitespace().next());
    let first_line = || output.lines().find(|line| !line.starts_with('#')).unwrap_or("it prints nothing").to_owned();
    version.map(String::from).with_context(first_line)
}

/// Reads a run that searched to `depth`. `itf` is the trace file that it wrote, if any.
pub(super) fn read(case: &Case, depth: usize, status: i32, output: String, itf: Option<&str>) -> Report {
    let words = blank_strings(&output);
    let outcome = words.split_once(OUTCOME).and_then(|(_, rest)| rest.split_whitespace().next());
    let (verdict, expected_status) = match outcome {
        _ if let Some((_, stop)) = STOPS.iter().find(|(sign, _)| words.contains(sign)) => {
            return Report::new(Ending::Stopped(*stop), output);
        }
        _ if let Some((_, reason)) = UNDECIDED.iter().find(|(sign, _)| words.contains(sign)) => {
            return Report::new(Ending::Inconclusive((*reason).into()), output);
        }
        Some("NoError" | "ExecutionsTooShort") => (Verdict::Pass, 0),
        Some("Error") => (Verdict::Counterexample, 12),
        Some("Deadlock") => (Verdict::Deadlock, 12),
        Some(other) => return Report::new(Ending::Inconclusive(format!("its outcome is {other}")), output),
        None => {
            let diagnosis = Some(Diagnosis::read(&output, case.name(), &limits::SIGNS));
            return Report { diagnosis, ..Report::new(failure(case, status, &output, &words), output) };
        }
    };
    let search = Search::Bounded { depth, ends_early: matches!(outcome, Some("ExecutionsTooShort" | "Deadlock")) };
    let ending = match status == expected_status {
        true => Ending::Verdict(verdict),
        false => Ending::Failed(Failure::Crash, format!("it reports a {verdict} but exits with {status}")),
    };
    // A trace is required, except where every behaviour ends early and there may be none to show.
    let missing =
        matches!(outcome, Some("Error" | "NoError")).then(|| Err(Unreadable::Garbled("it writes none".into())));
    // With no initial state, its trace is the moment before `Init`, when no variable has a value.
    let cannot_start = || case.model().and_then(|model| model.reached(None)).is_ok_and(|states| states.is_empty());
    let itf = itf.filter(|_| !(matches!(outcome, Some("Deadlock" | "ExecutionsTooShort")) && cannot_start()));
    let trace = itf.map(|text| Trace::states_in(text, case)).or(missing).transpose();
    let report = Report {
        unreadable: trace.as_ref().err().cloned(),
        trace: trace.ok().flatten(),
        search,
        is_breadth_first: verdict == Verdict::Counterexample,
        ..Report::new(ending, output)
    };
    if case.needs(Need::Properties, None) { with_lasso(case, report, itf) } else { report }
}

/// Turns a counterexample that violates no invariant into a lasso.
///
/// Apalache checks a property as an invariant over extra variables, of which `__InLoop` says whether the loop has
/// begun. The last state repeats the one before `__InLoop` becomes true, so the first state in the loop follows it.
fn with_lasso(case: &Case, mut report: Report, itf: Option<&str>) -> Report {
    let violates_invariant =
        |last| case.model().and_then(|model| model.violated_by(last)).is_ok_and(|names| !names.is_empty());
    let last = report.trace.as_ref().and_then(|trace| trace.last());
    if report.ending == Ending::Verdict(Verdict::Counterexample) && last.is_some_and(|last| !violates_invariant(last)) {
        let states = itf.and_then(|text| Trace::read(text).ok()).map(|trace| trace.0).unwrap_or_default();
        let entered = states.iter().position(|state| state.get("__InLoop") == Some(&Value::Bool(true)));
        (report.ending, report.is_breadth_first) = (Ending::Verdict(Verdict::Temporal), false);
        report.back = entered;
    }
    report
}

fn failure(case: &Case, status: i32, output: &str, words: &str) -> Ending {
    let is_internal = words.contains(INTERNAL) || words.contains("Exception in thread") || status == 0;
    let is_unparsed = words.contains("Parsing error") || words.contains("Error by TLA+ parser");
    let kind = if is_internal {
        limits::limit_behind(case, words, true).unwrap_or(Failure::Crash)
    } else if is_unparsed && !words.contains(limits::NO_REFERENCES) {
        Failure::FrontEnd
    } else {
        limits::limit_behind(case, words, false).unwrap_or(Failure::Evaluation)
    };
    Ending::Failed(kind, error_message(output).unwrap_or_else(|| format!("it exits with {status} and no outcome")))
}

/// The exception, or else the first error that is logged, without its source location and time stamp.
fn error_message(output: &str) -> Option<String> {
    let thrown = output.split_once(INTERNAL).and_then(|(_, rest)| rest.lines().next()?.split_once("]: "));
    let logged = || {
        let is_stamped = |line: &str| ["I@", "W@", "E@"].iter().any(|stamp| line.contains(stamp));
        let before = &output[..output.find(" E@")?];
        let start = before.lines().rev().skip(1).take_while(|line| !is_stamped(line)).count();
        let lines: Vec<&str> = before.lines().collect();
        let first = lines[lines.len() - 1 - start..].join(" ");
        // This heading names only the file, and the next error is the cause.
        let cause = output.lines().filter_map(|line| line.split_once(" E@")).nth(1).map(|(cause, _)| cause);
        Some(match cause.filter(|_| first.contains("Error parsing file")) {
            Some(cause) => format!("{first} {cause}"),
            None => first,
        })
    };
    let text = thrown.map(|(_, exception)| exception.to_owned()).or_else(logged)?;
    let mut words = text.split_whitespace().filter(|word| !word.contains(".tla:") && *word != "<[UNKNOWN]>:");
    Some(words.join(" ").replace("at.forsyte.apalache.", "").chars().take(400).collect())
}

/// These tests read what Apalache 0.62.1 printed for the modules in `recorded/`, less progress lines and stack traces.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Judgement, judge};

    macro_rules! recorded {
        ($name:literal) => {
            (include_str!(concat!("recorded/", $name, ".tla")), include_str!(concat!("recorded/", $name, ".txt")))
        };
    }

    fn judged((module, output): (&str, &str), status: i32, itf: Option<&str>) -> String {
        let config = b"INIT Init NEXT Next INVARIANT Inv CHECK_DEADLOCK FALSE";
        let case = Case::read(module.as_bytes(), Some(config), &|_| None).unwrap();
        assert_eq!(version(output).unwrap(), "0.62.1");
        match judge(&case, case.predict().as_ref(), &read(&case, 2, status, output.into(), itf)) {
            Judgement::Disagree(wrong) => format!("{}\n{wrong}", wrong.symptom()),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn a_trace_is_checked_value_by_value() {
        let itf = include_str!("recorded/violation.itf.json");
        assert_eq!(judged(recorded!("violation"), 12, Some(itf)), "Agree");
        assert!(judged(recorded!("violation"), 12, Some(&itf.replace("\"b\"", "\"c\""))).contains("at step 1, x is"));
        for garbled in [None, Some("garbage"), Some(&itf[..itf.len() / 2]), Some(&itf.replace("\"x\"", "\"y\""))] {
            assert!(judged(recorded!("violation"), 12, garbled).starts_with("wrong trace"), "{garbled:?}");
        }
        assert!(judged(recorded!("violation"), 0, Some(itf)).starts_with("crash"));
    }

    #[test]
    fn behaviours_must_end_early_exactly_when_they_do() {
        let (module, output) = recorded!("short");
        assert_eq!(judged((module, output), 0, None), "Agree");
        assert!(judged((&module.replace("x < 1", "x < 2"), output), 0, None).contains("no behaviour has 2 steps"));
        assert!(
            judged((module, &output.replace("ExecutionsTooShort", "NoError")), 0, None).starts_with("wrong states")
        );
        assert!(judged((&module.replace("x < 5", "x < 1"), output), 0, None).starts_with("missed violation"));
    }

    #[test]
    fn a_deadlock_before_the_first_state_is_right_only_if_there_is_none() {
        let (output, itf) = ("The outcome is: Deadlock", r#"{"vars": ["x"], "states": [{}]}"#);
        let agrees = |set: &str| {
            let module =
                format!("---- MODULE M ----\nVARIABLE x\nInit == x \\in {set}\nNext == FALSE /\\ x' = x\n====");
            let case = Case::read(module.as_bytes(), None, &|_| None).unwrap();
            let report = read(&case, 1, 12, output.into(), Some(itf));
            matches!(judge(&case, case.predict().as_ref(), &report), Judgement::Agree)
        };
        assert!(agrees("{}") && !agrees("{1}"));
    }

    #[test]
    fn a_refusal_is_right_only_for_a_case_that_exceeds_the_limit() {
        let (module, output) = recorded!("range");
        assert!(judged((module, output), 255, None).contains("lacks the capability variable-range"));
        assert!(judged((&module.replace("1..k", "{k}"), output), 255, None).starts_with("refusal"));
        assert!(judged(recorded!("crash"), 255, None).contains("reported: a crash: infra.AdaptedException"));
    }
}
