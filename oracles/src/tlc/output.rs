//! Reads what TLC prints under `-tool`, and its dump of states.

use tlafuzz_core::{State, Verdict};

use super::{failure, values};
use crate::{Ending, Failure, Report, Trace};

// Message codes.
const VERSION: u32 = 2262;
const SUCCESS: u32 = 2193;
const SIMULATING: u32 = 2188;
const FINISHED: u32 = 2186;
const STATISTICS: u32 = 2199;
const FALSE_ASSUMPTION: u32 = 2104;
const INITIAL_VIOLATION: u32 = 2107;
const VIOLATION: u32 = 2110;
const INITIAL_PROPERTY: u32 = 2108;
const ACTION_PROPERTY: u32 = 2112;
const TEMPORAL_PROPERTY: u32 = 2116;
const LASSO_FOLLOWS: u32 = 2264;
const BACK_TO_STATE: u32 = 2122;
const STUTTERING: u32 = 2218;
const DEADLOCK: u32 = 2114;
const TRACE_FOLLOWS: u32 = 2121;
const TRACE_STATE: u32 = 2217;

/// What 2.15 prints in the place of an error that has no code.
const LOST_ERROR: &str = "@!@!@STARTMSG -1:";

const ERROR: u32 = 1;
const TLC_BUG: u32 = 2;

/// One `@!@!@STARTMSG code:severity` block.
pub(super) struct Message<'o> {
    pub(super) code: u32,
    severity: u32,
    pub(super) text: &'o str,
}

/// A block can hold another, whose text then counts for both.
fn messages(output: &str) -> Vec<Message<'_>> {
    let message = |start: usize| {
        let (label, rest) = output[start..].strip_prefix("@!@!@STARTMSG ")?.split_once(" @!@!@")?;
        let (code, severity) = label.split_once(':')?;
        let text = rest.split_once(&format!("@!@!@ENDMSG {code} ")).map_or(rest, |(text, _)| text);
        Some(Message { code: code.parse().ok()?, severity: severity.parse().ok()?, text: text.trim() })
    };
    output.match_indices("@!@!@STARTMSG ").filter_map(|(start, _)| message(start)).collect()
}

pub(super) fn version(output: &str) -> Option<&str> {
    let banner = messages(output).into_iter().find(|message| message.code == VERSION)?;
    banner.text.strip_prefix("TLC2 Version ")?.split_whitespace().next()
}

pub(super) fn read(status: i32, output: String, dump: &str, variables: &[&str]) -> Report {
    let messages = messages(&output);
    let mut report = Report::new(ending(status, &output, &messages), String::new());
    if let Ending::Verdict(verdict) = report.ending
        && let Err(unreadable) = read_evidence(&mut report, verdict, &messages, dump, variables)
    {
        report.ending = Ending::Inconclusive(format!("tlafuzz cannot read a state that TLC printed: {unreadable}"));
    }
    if let Ending::Failed(Failure::Crash, message) = &mut report.ending
        && output.contains(LOST_ERROR)
    {
        message.push_str(", and its error printer has failed");
    }
    if let Ending::Failed(..) = report.ending {
        // The state in which the error came may be incomplete.
        let blocks = messages.iter().filter(|message| message.code == TRACE_STATE);
        let states: Vec<State> = blocks.map_while(|block| values::state(body(block.text), variables).ok()).collect();
        report.trace = Some(states).filter(|states| !states.is_empty());
    }
    Report { output, is_breadth_first: true, ..report }
}

/// The messages decide, and the exit status has to agree.
fn ending(status: i32, output: &str, messages: &[Message<'_>]) -> Ending {
    let is_error = |message: &&Message<'_>| {
        matches!(message.severity, ERROR | TLC_BUG) && !matches!(message.code, TRACE_FOLLOWS | LASSO_FOLLOWS)
    };
    let errors: Vec<&Message<'_>> = messages.iter().filter(is_error).collect();
    let says = |code| messages.iter().any(|message| message.code == code);
    let (verdict, expected_status) = match errors.iter().map(|error| error.code).collect::<Vec<_>>()[..] {
        // A simulation may end before the thread that reports on it has started.
        [] if says(SUCCESS) || (says(SIMULATING) && says(FINISHED) && !output.contains(LOST_ERROR)) => {
            (Verdict::Pass, 0)
        }
        [VIOLATION | INITIAL_VIOLATION] => (Verdict::Counterexample, 12),
        // Recent builds exit as for an invariant if the start of a behaviour shows it.
        [TEMPORAL_PROPERTY] if !says(BACK_TO_STATE) && !says(STUTTERING) && status == 12 => (Verdict::Temporal, 12),
        [INITIAL_PROPERTY | ACTION_PROPERTY | TEMPORAL_PROPERTY] => (Verdict::Temporal, 13),
        [DEADLOCK] => (Verdict::Deadlock, 11),
        [FALSE_ASSUMPTION] => (Verdict::FalseAssumption, 10),
        _ => return failure::classify(status, output, &errors),
    };
    match status == expected_status {
        true => Ending::Verdict(verdict),
        false => Ending::Failed(Failure::Crash, format!("it reports a {verdict} but exits with {status}")),
    }
}

fn read_evidence(
    report: &mut Report,
    verdict: Verdict,
    messages: &[Message<'_>],
    dump: &str,
    variables: &[&str],
) -> Result<(), String> {
    let with_code = |code| messages.iter().filter(move |message| message.code == code).map(|message| message.text);
    let state = |block: &str| values::state(body(block), variables);
    let violation = with_code(VIOLATION).chain(with_code(INITIAL_VIOLATION)).next();
    report.invariant = violation.and_then(|text| text.split_whitespace().nth(1)).map(String::from);
    let initial = with_code(INITIAL_VIOLATION).chain(with_code(INITIAL_PROPERTY));
    if matches!(verdict, Verdict::Counterexample | Verdict::Deadlock | Verdict::Temporal) {
        let trace: Vec<State> = initial.clone().chain(with_code(TRACE_STATE)).map(state).collect::<Result<_, _>>()?;
        let numbered = |text: &str| text.split(':').next()?.parse::<usize>().ok()?.checked_sub(1);
        let stutters = with_code(STUTTERING).next().and_then(|_| trace.len().checked_sub(1));
        (report.back, report.trace) = (with_code(BACK_TO_STATE).find_map(numbered).or(stutters), Some(trace));
    }
    // After a violation in an initial state there are no counts, and the dump is cut short.
    if verdict != Verdict::FalseAssumption && initial.count() == 0 {
        report.states = Some(dumped(dump).map(|text| values::state(text, variables)).collect::<Result<_, _>>()?);
        report.distinct_states = with_code(STATISTICS).next_back().and_then(distinct_states);
    }
    Ok(())
}

/// What follows a state's heading.
fn body(block: &str) -> &str {
    block.split_once('\n').map_or("", |(_, state)| state)
}

/// The text of each state in a dump.
pub(super) fn dumped(dump: &str) -> impl Iterator<Item = &str> {
    dump.split("\n\nState ").filter(|block| !block.trim().is_empty()).map(body)
}

/// The states of a behaviour that the simulator wrote as a module, as far as they can be read.
pub(super) fn sampled(module: &str, variables: &[&str]) -> Vec<State> {
    let bodies =
        module.split("\nSTATE_").skip(1).map(|definition| body(definition).split("\n\n").next().unwrap_or_default());
    bodies.map_while(|text| values::state(text, variables).ok()).collect()
}

/// The trace in output that someone has saved, which need not be of `-tool`.
pub(crate) fn read_trace(output: &str) -> Result<Trace, String> {
    let is_heading = |line: &str| {
        let numbered = line.strip_prefix("State ").unwrap_or(line).split_once(": <");
        numbered.is_some_and(|(number, _)| number.parse::<u32>().is_ok()) || line.ends_with("by the initial state:")
    };
    let (mut lines, mut states) = (output.lines().map(str::trim_end), Vec::new());
    while lines.any(is_heading) {
        let block: Vec<&str> =
            lines.by_ref().take_while(|line| !line.is_empty() && !line.starts_with("@!@!@")).collect();
        let block = block.join("\n");
        let state = values::equations(&block).map_err(|cause| format!("step {}: {cause}", states.len()))?;
        states.push(state.into_iter().map(|(name, value)| (name.to_owned(), value)).collect());
    }
    Ok(Trace(states))
}

/// From "9 states generated, 4 distinct states found, ...".
fn distinct_states(statistics: &str) -> Option<usize> {
    let (before, _) = statistics.split_once(" distinct state")?;
    before.rsplit(' ').next()?.replace(',', "").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(code: u32, severity: u32, text: &str) -> String {
        format!("@!@!@STARTMSG {code}:{severity} @!@!@\n{text}\n@!@!@ENDMSG {code} @!@!@\n")
    }

    #[test]
    fn an_exit_status_that_contradicts_the_messages_is_a_crash() {
        let violation = block(INITIAL_VIOLATION, 1, "Invariant Inv is violated by the initial state:\nx = 1");
        let error = block(1000, 1, "TLC threw an unexpected exception.");

        assert_eq!(read(12, violation.clone(), "", &["x"]).ending, Ending::Verdict(Verdict::Counterexample));
        for (status, output) in [(0, violation), (0, error), (12, block(SUCCESS, 0, "")), (0, String::new())] {
            let ending = read(status, output, "", &["x"]).ending;
            assert!(matches!(ending, Ending::Failed(Failure::Crash, _)), "{ending}");
        }
    }

    #[test]
    fn an_exception_in_the_middle_of_a_refusal_is_a_crash() {
        let failed = "Parsing or semantic analysis failed.";
        let ending = |text: &str| read(150, block(2171, 1, text), "", &["x"]).ending;
        let thrown = format!("{failed}java.util.UnknownFormatConversionException: Conversion = ':'");
        assert!(matches!(ending(failed), Ending::Failed(Failure::FrontEnd, _)));
        assert!(matches!(ending(&thrown), Ending::Failed(Failure::Crash, _)));
    }

    #[test]
    fn a_simulation_passes_if_it_finishes_without_an_error() {
        let (start, end) = (block(SIMULATING, 0, ""), block(FINISHED, 0, ""));
        assert_eq!(read(0, start.clone() + &end, "", &["x"]).ending, Ending::Verdict(Verdict::Pass));
        for part in [start, end] {
            assert!(matches!(read(0, part, "", &["x"]).ending, Ending::Failed(Failure::Crash, _)));
        }
    }

    #[test]
    fn a_state_that_cannot_be_read_is_inconclusive() {
        let ending = read(0, block(SUCCESS, 0, ""), "State 1:\nx = SUBSET (1..40)\n\n", &["x"]).ending;
        assert!(matches!(&ending, Ending::Inconclusive(reason) if reason.contains("cannot read")), "{ending}");
    }
}
