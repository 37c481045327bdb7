//! Sorts TLC's error messages into kinds. No other file matches on their text.

use itertools::Itertools;
use tlafuzz_core::{Case, LanguageRule, Need, Prediction};
use tlafuzz_interpreter::Operator;
use tlafuzz_tla::syntax::Op;

use super::message::Message;
use crate::answer::diagnosis::Sign;
use crate::{Ending, Failure, Report, Stop};

/// Exit statuses for a module and for a configuration that TLC does not accept.
const REFUSED: [i32; 2] = [150, 151];

/// The start of TLC's message for a syntax error in the configuration, which has no exit status of its own.
const BAD_CONFIGURATION: &str = "TLC found an error in the configuration file";

pub(super) const STOPS: [(&str, Stop); 6] = [
    ("Out Of Memory. There are", Stop::OutOfMemory),
    ("java.lang.StackOverflowError", Stop::StackOverflow),
    ("Java StackOverflowError", Stop::StackOverflow),
    ("java.lang.OutOfMemoryError", Stop::OutOfMemory),
    ("Java ran out of memory", Stop::OutOfMemory),
    ("Java heap space", Stop::OutOfMemory),
];

const MACHINE_FAULTS: [(&str, &str); 2] =
    [("No space left on device", "the disk is full"), ("Too many open files", "TLC ran out of file descriptors")];

/// Signs of an internal error. Each has a dot or a space, so no name from a specification can match. `RuntimeException`
/// is left out, because TLC reports ordinary evaluation errors with it.
pub(super) const INTERNAL: [&str; 24] = [
    "java.lang.NullPointerException",
    "java.lang.ClassCastException",
    "java.lang.IndexOutOfBoundsException",
    "java.lang.ArrayIndexOutOfBoundsException",
    "java.lang.StringIndexOutOfBoundsException",
    "java.lang.NegativeArraySizeException",
    "java.lang.ArrayStoreException",
    "java.lang.AssertionError",
    "java.lang.ArithmeticException",
    "java.lang.StackOverflowError",
    "java.lang.OutOfMemoryError",
    "java.util.UnknownFormatConversionException",
    "java.util.MissingFormatArgumentException",
    "java.util.NoSuchElementException",
    "java.util.ConcurrentModificationException",
    "cannot be cast to",
    "out of bounds for length",
    "Cannot invoke \"",
    "Cannot read field \"",
    "Cannot read the array length",
    "Cannot load from ",
    "Cannot throw exception",
    "TLC bug",
    "Exception in thread",
];

/// What is left in a message that has been given too few arguments.
pub(super) const PLACEHOLDERS: [&str; 9] = ["%1%", "%2%", "%3%", "%4%", "%5%", "%6%", "%7%", "%8%", "%9%"];

const LIMITS: [(&str, Need); 32] = [
    ("does not support action composition", Need::Operator(Operator(Op::Compose))),
    ("does not support checking liveness", Need::Properties),
    ("no state satisfying the initial state predicate", Need::EmptyInit),
    ("no initial states", Need::EmptyInit),
    ("maximum supported size in disjunctive normal form", Need::LargeNormalForm),
    ("cannot handle the temporal formula", Need::TemporalForms),
    ("Temporal formulas containing actions must be", Need::TemporalForms),
    ("encountered actions when computing closure", Need::TemporalForms),
    ("is a tautology", Need::Tautology),
    ("The spec is trivially false", Need::ConstantFormula),
    ("Overflow when computing", Need::WideIntegers),
    ("can't handle a number this big", Need::WideIntegers),
    ("Attempted to compare", Need::ComparedKinds),
    ("Attempted to check equality of", Need::ComparedKinds),
    ("Attempted to check if", Need::ComparedKinds),
    ("Cannot decide if element", Need::ComparedKinds),
    ("should be a sequence", Need::ComparedKinds),
    ("number of elements in the overridden value", Need::InfiniteSets),
    ("non-enumerable", Need::InfiniteSets),
    ("nonenumerable", Need::InfiniteSets),
    ("not enumerable", Need::InfiniteSets),
    ("Attempted to enumerate", Need::InfiniteSets),
    ("in which the value of a variable contains", Need::InfiniteSets),
    ("is either undefined or not an operator", Need::SubsetAssignment),
    ("does not specify the primed value", Need::OpenActions),
    ("is equal to FALSE", Need::ConstantFormula),
    ("is equal to TRUE", Need::ConstantFormula),
    ("is not a state predicate", Need::ConstantFormula),
    ("to be a constant", Need::ConstantFormula),
    ("cannot be a constant", Need::ConstantFormula),
    ("is a constant", Need::ConstantFormula),
    ("is not defined in the specification", Need::ConstantFormula),
];

pub(super) const SIGNS: [Sign; 5] = [
    ("is not completely specified by", LanguageRule::UnassignedVariable),
    ("is not a legal state", LanguageRule::UnassignedVariable),
    ("is either undefined or not an operator", LanguageRule::UnassignedVariable),
    ("specified in the configuration file\nis not defined", LanguageRule::UnknownInConfiguration),
    ("specified in the configuration file is not defined", LanguageRule::UnknownInConfiguration),
];

/// The ending of a run that gave no verdict. `words` is the output with its strings blanked.
pub(super) fn classify(status: i32, output: &str, words: &str, errors: &[&Message<'_>]) -> Ending {
    if let Some((_, reason)) = MACHINE_FAULTS.iter().find(|(sign, _)| words.contains(sign)) {
        return Ending::Inconclusive((*reason).into());
    } else if let Some((_, stop)) = STOPS.iter().find(|(sign, _)| words.contains(sign)) {
        return Ending::Stopped(*stop);
    }
    let said = errors.iter().map(|error| error.text).join("\n");
    let says = |sign: &str| errors.iter().any(|error| error.words.contains(sign));
    let is_internal = |(_, words): &(&str, &str)| {
        INTERNAL.iter().chain(&PLACEHOLDERS).any(|sign| words.contains(sign)) || hides_exception(words)
    };
    let mut texts = errors.iter().map(|error| (error.text, error.words)).chain(output.lines().zip(words.lines()));
    if let Some((text, _)) = texts.find(is_internal) {
        return Ending::Failed(Failure::Crash, summary(text));
    }
    match status {
        _ if errors.is_empty() => Ending::Failed(Failure::Crash, format!("it exits with {status} and no verdict")),
        0 => Ending::Failed(Failure::Crash, format!("it exits with 0 after an error: {}", summary(&said))),
        // The releases read no character beyond Latin-1.
        _ if REFUSED.contains(&status) && output.contains("Encountered: \"\\u") => {
            Ending::Failed(Failure::Limit(Need::Unicode), summary(parser_error(output).unwrap_or(&said)))
        }
        _ if says(BAD_CONFIGURATION) => Ending::Failed(Failure::FrontEnd, summary(&said)),
        _ => match LIMITS.iter().find(|(sign, _)| says(sign)) {
            Some((_, need)) => Ending::Failed(Failure::Limit(*need), summary(&said)),
            None if REFUSED.contains(&status) => {
                Ending::Failed(Failure::FrontEnd, summary(parser_error(output).unwrap_or(&said)))
            }
            None => Ending::Failed(Failure::Evaluation, summary(errors[0].text)),
        },
    }
}

/// The messages with which TLC may refuse a case, since that goes past one of its limits.
pub(super) fn limits_of(case: &Case, prediction: &Prediction) -> Vec<&'static str> {
    let of_need = LIMITS.chunk_by(|(_, need), (_, next)| need == next);
    of_need.filter(|signs| case.needs(signs[0].1, Some(prediction))).flatten().map(|(sign, _)| *sign).collect()
}

/// The internal exception that an `ALIAS` has thrown, if one has. TLC prints it as a field of the state.
pub(super) fn alias_exception(output: &str) -> Option<String> {
    let errors = output.lines().filter_map(|line| line.strip_prefix("/\\ _ALIASEvalError = "));
    let error = errors.into_iter().find(|error| INTERNAL.iter().any(|sign| error.contains(sign)))?;
    Some(format!("its ALIAS fails: {}", summary(&error.replace('"', ""))))
}

impl Report {
    /// Whether SANY, which Apalache uses too, threw an exception.
    pub fn has_parser_crashed(&self) -> bool {
        let first_frame = self.output.lines().find_map(|line| line.strip_prefix("\tat "));
        let is_in_parser = first_frame.is_some_and(|frame| frame.starts_with("tla2sany."));
        matches!(&self.ending, Ending::Failed(Failure::Crash, message)
            if is_in_parser || message.starts_with("Parsing or semantic analysis failed"))
    }
}

/// Whether a standard operator threw an exception. TLC prints only its message, which is `null` or a bare array index.
fn hides_exception(message: &str) -> bool {
    // One operator may have called another.
    let mut thrown =
        message.split("but it produced the following error:").skip(1).filter_map(|rest| rest.split_whitespace().next());
    thrown.any(|word| word == "null" || word.parse::<i64>().is_ok())
}

/// SANY's error message, which it prints outside TLC's message blocks.
fn parser_error(output: &str) -> Option<&str> {
    let signs = ["***Parse Error***", "*** Errors:", "Lexical error", "Cannot find source file", "*** Abort messages:"];
    let start = signs.iter().filter_map(|sign| output.find(sign)).min()?;
    output[start..].split("@!@!@").next()
}

/// An override prints a `FingerprintException` with its whole stack, and only then what has caused it.
fn without_wrapper(message: &str) -> String {
    let cause = message.split_once("tlc2.tool.FingerprintException\n").and_then(|(start, rest)| {
        let (_, cause) = rest.split_once("\nCaused by: util.Assert")?.1.split_once(": ")?;
        Some(format!("{start}{}", cause.lines().filter(|line| !line.starts_with('\t')).join("\n")))
    });
    cause.unwrap_or_else(|| message.into())
}

/// A message as one line of bounded length, without TLC's preamble.
fn summary(message: &str) -> String {
    const MAX_CHARACTERS: usize = 400;
    let preamble =
        ["TLC threw an unexpected", "This was probably caused", "See the User Output", "The exception was a"];
    let message = without_wrapper(message);
    let lines = message.lines().filter(|line| !preamble.iter().any(|start| line.starts_with(start)));
    // Messages nest, so a marker may come anywhere.
    let line = lines.flat_map(|line| line.split("@!@!@").step_by(2)).flat_map(str::split_whitespace).join(" ");
    let line = if line.is_empty() { message.lines().last().unwrap_or_default() } else { line.trim_start_matches(": ") };
    let line =
        line.split_once(" failed. ").filter(|_| line.starts_with("Evaluating ")).map_or(line, |(_, cause)| cause);
    // An error within an operator argument is wrapped once for each override that it passes through.
    let innermost = line.rmatch_indices("Attempted to apply the operator overridden").next().map(|(at, _)| at);
    let line = &line[innermost.filter(|_| line.len() > MAX_CHARACTERS).unwrap_or(0)..];
    match line.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_takes_the_place_of_a_wrappers_stack() {
        let message = "it failed:\ntlc2.tool.FingerprintException\n\tat a.B.c(B.java:1)\n\
                       Caused by: util.Assert$TLCRuntimeException: No record:\n(m :> 0)\n\tat a.B.d(B.java:2)\n\t... 7 more";
        assert_eq!(summary(message), "it failed: No record: (m :> 0)");
    }
}
