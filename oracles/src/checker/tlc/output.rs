//! Reads what TLC prints under `-tool`, and its dump of states.

use anyhow::{Context, Result};
use itertools::Itertools;
use tlafuzz_core::{State, Verdict};

use super::failure;
use super::message::{Message, messages, with_code};
use crate::quoted::blank_strings;
use crate::trace::printed;
use crate::{Ending, Failure, Report, Unreadable};

// Message codes.
const VERSION: u32 = 2262;
pub(super) const SUCCESS: u32 = 2193;
const SIMULATING: u32 = 2188;
const FINISHED: u32 = 2186;
pub(super) const STATISTICS: u32 = 2199;
const DEPTH_FIRST_STATISTICS: u32 = 2204;
const FALSE_ASSUMPTION: u32 = 2104;
const INITIAL_VIOLATION: u32 = 2107;
const VIOLATION: u32 = 2110;
const INITIAL_PROPERTY: u32 = 2108;
const ACTION_PROPERTY: u32 = 2112;
const TEMPORAL_PROPERTY: u32 = 2116;
const LASSO_FOLLOWS: u32 = 2264;
pub(super) const BACK_TO_STATE: u32 = 2122;
const STUTTERING: u32 = 2218;
const DEADLOCK: u32 = 2114;
const TRACE_FOLLOWS: u32 = 2121;
pub(super) const TRACE_STATE: u32 = 2217;
/// A state of a trace that names no action, as the releases print it under `-dfid`.
const UNNAMED_STATE: u32 = 2216;

/// The errors that are a verdict on the model.
const VERDICTS: [u32; 6] =
    [VIOLATION, INITIAL_VIOLATION, INITIAL_PROPERTY, ACTION_PROPERTY, TEMPORAL_PROPERTY, DEADLOCK];

/// What TLC 2.15 prints in place of an error that has no code.
const LOST_ERROR: &str = "@!@!@STARTMSG -1:";

const ERROR: u32 = 1;
const TLC_BUG: u32 = 2;

/// The version in TLC's banner. Without one, the error is the first line that is no marker.
pub(super) fn version(output: &str) -> Result<String> {
    let messages = messages(output, output);
    let banner = with_code(&messages, VERSION).next().and_then(|banner| banner.strip_prefix("TLC2 Version "));
    let first_line =
        || output.lines().find(|line| !line.starts_with("@!@!@")).unwrap_or("it prints nothing").to_owned();
    banner.and_then(|rest| rest.split_whitespace().next()).map(String::from).with_context(first_line)
}

fn is_error(message: &Message<'_>) -> bool {
    matches!(message.severity, ERROR | TLC_BUG) && !matches!(message.code, TRACE_FOLLOWS | LASSO_FOLLOWS)
}

/// The output from a run's first violation to the start of its second, if it reports two and no other error.
pub(super) fn repeated_violations(output: &str) -> Option<&str> {
    let messages = messages(output, output);
    let errors = messages.iter().filter(|message| is_error(message)).map(|error| error.code).collect_vec();
    let [first, second, ..] = errors[..] else { return None };
    errors.iter().all(|code| VERDICTS.contains(code)).then_some(())?;
    let [first, second] = [first, second].map(|code| format!("STARTMSG {code}:"));
    let rest = &output[output.find(&first)?..];
    Some(&rest[..first.len() + rest[first.len()..].find(&second)? + second.len()])
}

/// Whether a run has reported a violated invariant or temporal property, however it ended.
pub(super) fn has_violation(output: &str) -> bool {
    messages(output, &blank_strings(output)).iter().any(|message| matches!(message.code, VIOLATION | TEMPORAL_PROPERTY))
}

/// Whether a message is an error that is no verdict on the model.
pub(super) fn is_failure(message: &Message<'_>) -> bool {
    is_error(message) && !VERDICTS.contains(&message.code)
}

/// How a run prints its traces.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout<'l> {
    /// Any further fields of an `ALIAS`, and then the variables.
    pub(super) fields: &'l [&'l str],
    /// Whether a state leaves out the fields that it has not changed.
    pub(super) is_diff: bool,
    /// Whether the run goes on past a violation.
    pub(super) continues: bool,
    /// Whether the run looks for a lasso after each new state, and then goes on with that state's other steps.
    pub(super) has_early_lasso: bool,
    /// Whether the run may end without saying that it has found no error.
    pub(super) may_end_quietly: bool,
    /// Whether two threads may each print a violation at the same time, as the workers of a simulation do.
    pub(super) may_interleave: bool,
}

impl Layout<'_> {
    /// Whether a right run may print errors with these codes, if each is a violation.
    fn may_report(self, codes: &[u32]) -> bool {
        match codes {
            [] => false,
            // After one violation, TLC still checks the temporal properties on the states that it has found.
            [_] | [_, TEMPORAL_PROPERTY] => true,
            [first, ..] => {
                self.continues || self.may_interleave || (self.has_early_lasso && *first == TEMPORAL_PROPERTY)
            }
        }
    }

    pub(super) fn states<'b>(
        self,
        blocks: impl Iterator<Item = &'b str>,
    ) -> impl Iterator<Item = Result<State, Unreadable>> {
        blocks.scan(None, move |previous: &mut Option<State>, block| {
            let state = match previous.as_ref().filter(|_| self.is_diff) {
                None if body(block).trim().is_empty() && !self.fields.is_empty() => {
                    Err(Unreadable::Garbled("a state is empty".into()))
                }
                previous => printed::state_after(previous, body(block), self.fields),
            };
            *previous = state.as_ref().ok().cloned();
            Some(state)
        })
    }
}

/// Reads a run, apart from its dump of states. The messages decide the ending, and the exit status has to agree.
pub(super) fn read(status: i32, output: String, layout: Layout<'_>) -> Report {
    let words = blank_strings(&output);
    let messages = messages(&output, &words);
    let errors: Vec<&Message<'_>> = messages.iter().filter(|message| is_error(message)).collect();
    let (says, has_lost_error) = (|code| with_code(&messages, code).next().is_some(), words.contains(LOST_ERROR));
    // Each error comes with what follows it, up to the next.
    let parts = messages.chunk_by(|_, next| !is_error(next)).filter(|part| is_error(&part[0]));
    let answers = match errors.iter().map(|error| error.code).collect::<Vec<_>>()[..] {
        // A simulation may end before the thread that reports on it has started.
        [] if says(SUCCESS) || (layout.may_end_quietly && says(FINISHED) && !has_lost_error) => {
            Some(vec![(Report::new(Ending::Verdict(Verdict::Pass), String::new()), &[0][..])])
        }
        ref codes if layout.may_report(codes) => parts.map(|part| violation(part, layout)).collect(),
        _ => None,
    };
    let mut report = match answers {
        // A run that goes on and then claims success is judged on its violations first.
        Some(answers)
            if answers.iter().any(|(_, statuses)| statuses.contains(&status)) || (layout.continues && status == 0) =>
        {
            let mut further: Vec<Report> = answers.into_iter().map(|(report, _)| report).collect();
            let mut first = further.remove(0);
            if layout.may_interleave && !further.is_empty() {
                further.clear();
                first.trace = None;
                first.unreadable = Some(Unreadable::Legal("two workers print their traces at once".into()));
            }
            Report { further, ..first }
        }
        Some(answers) => {
            let message = format!("it reports a {} but exits with {status}", answers[0].0.ending);
            Report::new(Ending::Failed(Failure::Crash, message), String::new())
        }
        None => {
            // An error may follow a violation, while TLC rebuilds the trace. It is then the error that is reported.
            let errors = errors.iter().copied().sorted_by_key(|error| VERDICTS.contains(&error.code)).collect_vec();
            Report::new(failure::classify(status, &output, &words, &errors), String::new())
        }
    };
    if let Some(exception) = failure::alias_exception(&output) {
        report = Report::new(Ending::Failed(Failure::Crash, exception), String::new());
    }
    if let Ending::Failed(failure, message) = &mut report.ending {
        if *failure == Failure::Crash && has_lost_error {
            message.push_str(", and its error printer has failed");
        }
        // The state in which the error came may be incomplete.
        let is_heading = |message: &Message<'_>| matches!(message.code, TRACE_FOLLOWS | LASSO_FOLLOWS);
        let last_trace = messages.rsplit(is_heading).next().unwrap_or_default();
        let states = layout.states(with_code(last_trace, TRACE_STATE)).map_while(Result::ok);
        report.trace = Some(states.collect::<Vec<_>>()).filter(|states| !states.is_empty());
    }
    // After a violation in an initial state there are no counts.
    if (layout.continues || (!says(INITIAL_VIOLATION) && !says(INITIAL_PROPERTY))) && !says(FALSE_ASSUMPTION) {
        let is_verdict = matches!(report.ending, Ending::Verdict(_));
        report.distinct_states = with_code(&messages, STATISTICS)
            .chain(with_code(&messages, DEPTH_FIRST_STATISTICS))
            .next_back()
            .and_then(distinct_states)
            .filter(|_| is_verdict);
        if is_verdict && report.distinct_states.is_none() && !says(SIMULATING) && !layout.continues {
            report.unreadable = Some(Unreadable::Garbled("it gives no count of its states".into()));
        }
    }
    Report { output, ..report }
}

/// The violation that the first message announces and the others show, and the exit statuses that go with it.
fn violation(messages: &[Message<'_>], layout: Layout<'_>) -> Option<(Report, &'static [i32])> {
    let has_lasso = messages.iter().any(|message| matches!(message.code, BACK_TO_STATE | STUTTERING));
    let (verdict, statuses): (_, &[i32]) = match messages[0].code {
        VIOLATION | INITIAL_VIOLATION => (Verdict::Counterexample, &[12]),
        // Recent builds exit as for an invariant if a finite prefix of a behaviour shows the violation.
        TEMPORAL_PROPERTY if !has_lasso => (Verdict::Temporal, &[12, 13]),
        INITIAL_PROPERTY | ACTION_PROPERTY | TEMPORAL_PROPERTY => (Verdict::Temporal, &[13]),
        DEADLOCK => (Verdict::Deadlock, &[11]),
        FALSE_ASSUMPTION => {
            return Some((Report::new(Ending::Verdict(Verdict::FalseAssumption), String::new()), &[10]));
        }
        _ => return None,
    };
    let mut report = Report::new(Ending::Verdict(verdict), String::new());
    if verdict == Verdict::Counterexample {
        report.invariant = messages[0].text.split_whitespace().nth(1).map(String::from);
    }
    let blocks = [INITIAL_VIOLATION, INITIAL_PROPERTY, TRACE_STATE, UNNAMED_STATE]
        .into_iter()
        .flat_map(|code| with_code(messages, code));
    match layout.states(blocks).collect::<Result<Vec<_>, _>>() {
        Ok(trace) => {
            let numbered = |text: &str| text.split(':').next()?.parse::<usize>().ok()?.checked_sub(1);
            let stutters = with_code(messages, STUTTERING).next().and_then(|_| trace.len().checked_sub(1));
            (report.back, report.trace) =
                (with_code(messages, BACK_TO_STATE).find_map(numbered).or(stutters), Some(trace));
        }
        Err(unreadable) => report.unreadable = Some(unreadable),
    }
    Some((report, statuses))
}

/// Adds the dumped states to a report that has a count of states. Without a count, the dump is incomplete.
pub(super) fn read_search(report: &mut Report, dump: &str, variables: &[&str]) {
    match report.distinct_states.map(|_| dumped(dump).map(|text| printed::state(text, variables)).collect()).transpose()
    {
        Ok(states) => report.states = states,
        Err(unreadable) => _ = report.unreadable.get_or_insert(unreadable),
    }
}

/// The first line of each value of a trace and the number of the step that closes its loop, without spaces. These are the
/// same with `-tool` and without, and `shown_behaviour` in a witness's script picks them out alike.
pub(super) fn shown_behaviour(output: &str) -> String {
    // A state of one variable has no bullet.
    let is_name = |word: &str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let has_value = |line: &&str| line.starts_with("/\\ ") || line.split_once(" = ").is_some_and(|it| is_name(it.0));
    let lines = output.lines().filter_map(|line| match line.split_once(": ") {
        Some((number, rest)) if rest.starts_with("Back to") || rest.starts_with("Stuttering") => {
            Some(number.trim_start_matches("State "))
        }
        Some((head, _)) if let Some(number) = head.strip_prefix("Back to state ") => Some(number),
        _ => Some(line).filter(has_value),
    });
    lines.collect::<String>().replace(' ', "")
}

/// The text of a state, without its heading line.
pub(super) fn body(block: &str) -> &str {
    block.split_once('\n').map_or("", |(_, state)| state)
}

/// The text of each state in a dump.
pub(super) fn dumped(dump: &str) -> impl Iterator<Item = &str> {
    dump.split("\n\nState ").filter(|block| !block.trim().is_empty()).map(body)
}

/// Adds a behaviour that the simulator wrote as a module. After a violation or an error the last may be unfinished.
pub(super) fn read_sample(report: &mut Report, module: &str, variables: &[&str]) {
    let mut bodies =
        module.split("\nSTATE_").skip(1).map(|definition| body(definition).split("\n\n").next().unwrap_or_default());
    let mut sample = Vec::new();
    let read = bodies.try_for_each(|text| printed::state(text, variables).map(|state| sample.push(state)));
    if report.ending == Ending::Verdict(Verdict::Pass) {
        report.unreadable = report.unreadable.take().or(read.err());
    }
    report.samples.push(sample);
}

/// Reads the count in "9 states generated, 4 distinct states found, ...".
fn distinct_states(statistics: &str) -> Option<usize> {
    let (before, _) = statistics.split_once(" distinct state")?;
    before.rsplit(' ').next()?.replace(',', "").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Layout<'_> = Layout {
        fields: &["x"],
        is_diff: false,
        continues: false,
        has_early_lasso: false,
        may_end_quietly: false,
        may_interleave: false,
    };

    fn block(code: u32, severity: u32, text: &str) -> String {
        format!("@!@!@STARTMSG {code}:{severity} @!@!@\n{text}\n@!@!@ENDMSG {code} @!@!@\n")
    }

    #[test]
    fn an_exit_status_that_contradicts_the_messages_is_a_crash() {
        let violation = block(INITIAL_VIOLATION, 1, "Invariant Inv is violated by the initial state:\nx = 1");
        let error = block(1000, 1, "TLC threw an unexpected exception.");

        assert_eq!(read(12, violation.clone(), PLAIN).ending, Ending::Verdict(Verdict::Counterexample));
        for (status, output) in [(0, violation), (0, error), (12, block(SUCCESS, 0, "")), (0, String::new())] {
            let ending = read(status, output, PLAIN).ending;
            assert!(matches!(ending, Ending::Failed(Failure::Crash, _)), "{ending}");
        }
    }

    #[test]
    fn a_lasso_has_its_values_however_many_variables_there_are() {
        assert_eq!(shown_behaviour("1: <Initial predicate>\npc = 0\n\n2: Stuttering\n"), "pc=02");
        for back in ["1: Back to state: <Next>", "Back to state 1: <Next>"] {
            let two = format!("1: <Initial predicate>\n/\\ x = 0\n/\\ y = 1\n\n{back}\nit has a = sign\n");
            assert_eq!(shown_behaviour(&two), "/\\x=0/\\y=11");
        }
    }

    #[test]
    fn a_run_may_repeat_a_violation_or_fail_after_one() {
        let violation = block(VIOLATION, 1, "Invariant Inv is violated.");
        let (twice, failed) = (violation.repeat(2), violation.clone() + &block(1000, 1, "It failed."));
        assert!(repeated_violations(&twice).is_some_and(|text| text.matches("STARTMSG 2110:").count() == 2));
        assert_eq!([&violation, &failed].map(|output| repeated_violations(output)), [None; 2]);
        assert!(has_violation(&failed) && !has_violation(&block(1000, 1, "It failed.")));
    }

    #[test]
    fn a_message_with_a_placeholder_is_a_crash() {
        let ending = |text| read(75, block(1000, 1, text), PLAIN).ending;
        assert!(matches!(ending("The state is\n%2%"), Ending::Failed(Failure::Crash, _)));
        assert!(matches!(ending("It cannot be \"%2%\""), Ending::Failed(Failure::Evaluation, _)));
    }

    #[test]
    fn an_exception_in_the_middle_of_a_refusal_is_a_crash() {
        let failed = "Parsing or semantic analysis failed.";
        let ending = |text: &str| read(150, block(2171, 1, text), PLAIN).ending;
        let thrown = format!("{failed}java.util.UnknownFormatConversionException: Conversion = ':'");
        assert!(matches!(ending(failed), Ending::Failed(Failure::FrontEnd, _)));
        assert!(matches!(ending(&thrown), Ending::Failed(Failure::Crash, _)));
    }

    #[test]
    fn a_simulation_passes_if_it_finishes_without_an_error() {
        let (start, end) = (block(SIMULATING, 0, ""), block(FINISHED, 0, ""));
        let simulated = Layout { may_end_quietly: true, ..PLAIN };
        assert_eq!(read(0, start.clone() + &end, simulated).ending, Ending::Verdict(Verdict::Pass));
        for (part, layout) in [(start, simulated), (end, PLAIN)] {
            assert!(matches!(read(0, part, layout).ending, Ending::Failed(Failure::Crash, _)));
        }
    }

    #[test]
    fn traces_that_two_workers_print_at_once_are_not_judged() {
        let headlines = [ACTION_PROPERTY, TEMPORAL_PROPERTY].map(|code| block(code, 1, "violated")).concat();
        let output = block(SIMULATING, 0, "") + &headlines + &block(TRACE_STATE, 4, "1: <Init>\nx = 1");
        let report = read(13, output.clone(), Layout { may_interleave: true, ..PLAIN });
        assert!(matches!(report.unreadable, Some(Unreadable::Legal(_))) && report.trace.is_none());
        assert_eq!(read(13, output, PLAIN).trace, Some(Vec::new()));
    }

    #[test]
    fn a_string_of_the_specification_is_never_taken_for_tlcs_words() {
        for said in ["java.lang.AssertionError: x", "java.lang.StackOverflowError", "Attempted to compare", "TLC bug"] {
            let failed = block(2132, 1, &format!("The first argument of Assert evaluated to FALSE:\n\"{said}\""));
            assert!(matches!(read(14, failed, PLAIN).ending, Ending::Failed(Failure::Evaluation, _)), "{said}");
        }
        let state = format!("x = \"{}\"", block(DEADLOCK, 1, "").replace('\n', " "));
        let report = read(12, block(INITIAL_VIOLATION, 1, &format!("Invariant Inv is violated:\n{state}")), PLAIN);
        assert_eq!((report.ending, report.trace.unwrap().len()), (Ending::Verdict(Verdict::Counterexample), 1));
    }
}
