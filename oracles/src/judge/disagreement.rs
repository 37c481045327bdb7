//! Describes what a checker got wrong.

use std::fmt;

use itertools::Itertools;
use tlafuzz_core::transform::Probe;
use tlafuzz_core::{Prediction, State, Value, Verdict};

use super::{Expected, Mistake, Symptom};
use crate::answer::output::Output;
use crate::{Build, Ending, Failure, Location, Raised, Report, Search, Stop};

/// A symptom and the evidence for it.
#[derive(Clone, Debug)]
pub(super) struct Flaw {
    pub(super) symptom: Symptom,
    pub(super) detail: String,
    pub(super) difference: FirstDifference,
}

/// The states around the first difference, as far as they are known.
#[derive(Clone, Debug, Default)]
pub struct FirstDifference {
    /// If the checker's trace goes wrong, its last right state, or `Some(None)` if its first state is already wrong.
    pub after: Option<Option<State>>,
    /// A state that the checker should have had.
    pub right: Option<State>,
    /// A state that the checker should not have had.
    pub stray: Option<State>,
}

impl FirstDifference {
    /// Whether the first variable in which the two states differ does so only in the elements of sets.
    pub fn is_in_sets(&self) -> bool {
        let mut pairs = self.stray.iter().zip(&self.right).flat_map(|(stray, right)| stray.iter().zip(right.iter()));
        pairs.find(|(stray, right)| stray != right).is_some_and(|(stray, right)| outline(stray) == outline(right))
    }
}

/// A value with every set emptied. A function's arguments may then coincide, so it becomes the set of its pairs.
fn outline(value: &Value) -> Value {
    match value {
        Value::Set(_) => Value::set([]),
        Value::Function(pairs) => {
            Value::set(pairs.iter().map(|(argument, result)| Value::function([(outline(argument), outline(result))])))
        }
        _ => value.clone(),
    }
}

/// A term that the checker gets wrong on its own, and the value that it gives.
#[derive(Clone, Debug)]
pub struct Culprit {
    /// The term, and its right value.
    pub probe: Probe,
    /// The value that the checker gives it, if it shows one.
    pub reported: Option<Value>,
}

impl Flaw {
    pub(super) fn new(symptom: Symptom, detail: impl Into<String>) -> Flaw {
        Flaw { symptom, detail: detail.into(), difference: FirstDifference::default() }
    }

    /// The flaw of having the state `actual`, described against the most similar right state. Each comes with its step.
    pub(super) fn wrong_state<'s>(
        variables: &[&str],
        step: Option<usize>,
        actual: &State,
        right: impl Iterator<Item = (&'s State, usize)>,
    ) -> Flaw {
        let differing = |other: &'s State| (0..variables.len()).filter(move |slot| other[*slot] != actual[*slot]);
        let nearest = right.min_by_key(|(other, _)| differing(other).count());
        let detail = match nearest.and_then(|(other, step)| Some((other, step, differing(other).next()?))) {
            Some((other, step, slot)) => {
                format!("at step {step}, {} is {} but should be {}", variables[slot], actual[slot], other[slot])
            }
            None => {
                let place = step.map(|step| format!("at step {step}, ")).unwrap_or_default();
                format!("{place}{} cannot be reached", describe(variables, actual))
            }
        };
        let (right, stray) = (nearest.map(|(state, _)| state.clone()), Some(actual.clone()));
        Flaw { symptom: Symptom::WrongValue, detail, difference: FirstDifference { after: None, right, stray } }
    }
}

pub(super) fn describe(variables: &[&str], state: &State) -> String {
    variables.iter().zip(state.iter()).map(|(name, value)| format!("{name} = {value}")).join(" /\\ ")
}

/// A wrong answer. It displays as what was expected, what was reported, and the first difference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Disagreement {
    /// The mistake that the run showed.
    pub observed: Mistake,
    /// The mistake that the term at fault shows in isolation, if there is such a term. Otherwise equal to `observed`.
    pub cause: Mistake,
    /// The first difference, in words.
    pub detail: String,
    expected: String,
    reported: String,
    /// The states around the first difference.
    pub difference: FirstDifference,
    /// The output that is wrong, if the verdict's own trace and states are right.
    pub output: Option<Output>,
    /// The term at fault, if one has been found.
    pub culprit: Option<Culprit>,
    /// Where the checker raised its error, if it ended with one and is instrumented.
    pub raised_at: Option<Location>,
    /// In which runs the mistake showed, if not in all.
    pub frequency: Option<String>,
    /// Why this is a finding although it looks like a known defect or a limit.
    pub remark: Option<String>,
    /// The id of the signature whose defect this is, if that is back after its fix.
    pub returned: Option<String>,
    /// Whether the checker stopped in its parser, before it had evaluated anything.
    pub is_unparsed: bool,
}

impl Disagreement {
    pub(super) fn new(flaw: Flaw, expected: Expected<'_>, report: &Report) -> Disagreement {
        let mut expected = expected.map_or_else(|cause| format!("no prediction ({cause})"), Prediction::to_string);
        if let Search::Bounded { depth, .. } = report.search {
            expected += &format!(", of which it searches {depth} steps");
        }
        Disagreement::with(flaw, expected, report)
    }

    /// The disagreement for an error or a stop that the judge allows, but that other evidence shows to be wrong.
    pub fn of_failure(expected: Expected<'_>, report: &Report) -> Disagreement {
        let symptom = match report.ending {
            Ending::Verdict(Verdict::Pass) => Symptom::MissedViolation,
            Ending::Verdict(_) => Symptom::FalseViolation,
            Ending::Failed(..) | Ending::Inconclusive(_) => Symptom::Refusal,
            Ending::Stopped(Stop::StackOverflow | Stop::OutOfMemory) => Symptom::Crash,
            _ => Symptom::Hang,
        };
        Disagreement::new(Flaw::new(symptom, ""), expected, report)
    }

    /// The disagreement of `report` with the report of `other`, for a case that has no prediction.
    pub fn between(
        symptom: Symptom,
        (other, its_report): (&dyn fmt::Display, &Report),
        report: &Report,
    ) -> Disagreement {
        let expected = format!("as {other} reports, since there is no prediction: {}", summary(its_report));
        Disagreement::with(Flaw::new(symptom, ""), expected, report)
    }

    pub(super) fn with(flaw: Flaw, expected: String, report: &Report) -> Disagreement {
        let Flaw { symptom, detail, difference } = flaw;
        let (message, stop) = match &report.ending {
            Ending::Failed(_, message) if !symptom.is_wrong_answer() => (Some(message.clone()), None),
            Ending::Stopped(stop) => (Some(stop.to_string()), Some(*stop)),
            _ => (None, None),
        };
        let cause = Mistake { symptom, message, stop };
        Disagreement {
            observed: cause.clone(),
            detail,
            expected,
            reported: summary(report),
            difference,
            cause,
            output: None,
            culprit: None,
            raised_at: report.origin().and_then(Raised::site).cloned(),
            frequency: None,
            remark: None,
            returned: None,
            is_unparsed: matches!(report.ending, Ending::Failed(Failure::FrontEnd, _)),
        }
    }

    /// Copies the cause, culprit, error site and remark that an instrumented run found for the same mistake.
    pub fn learn_from(&mut self, warm: Disagreement) {
        (self.cause, self.culprit, self.raised_at) = (warm.cause, warm.culprit, warm.raised_at);
        (self.remark, self.returned) = (warm.remark, warm.returned);
    }

    /// What kind of mistake it is.
    pub fn symptom(&self) -> Symptom {
        self.observed.symptom
    }

    /// An id that is known before the case is shrunk: the checker, the symptom, the operator at fault, and the method
    /// that raised an error. A crash in one method is one defect, in whichever operator it shows.
    pub fn id(&self, build: &Build) -> String {
        let site = self.raised_at.as_ref().filter(|_| !self.cause.symptom.is_wrong_answer());
        let operator = self.operator().filter(|_| site.is_none() || self.cause.symptom != Symptom::Crash);
        self.named(build, operator.into_iter().chain(site.map(Location::words)).chain(self.output_words()))
    }

    /// The first words of the error or of the difference, which tell most defects of one id apart.
    pub fn variety(&self) -> String {
        const WORDS: usize = 3;
        super::symptom::own_words(self.observed.message.as_ref().unwrap_or(&self.detail)).take(WORDS).join(" ")
    }

    /// The wrong output, as words of an id.
    pub fn output_words(&self) -> Option<String> {
        let output = self.output.as_ref().filter(|_| self.symptom() == Symptom::WrongOutput)?;
        Some(output.subject.trim_start_matches("its ").to_lowercase())
    }

    /// The checker, the symptom and some further words, as a name that is safe for a file.
    pub fn named(&self, build: &Build, words: impl Iterator<Item = String>) -> String {
        let mut words = [build.name.clone(), self.cause.symptom.to_string()].into_iter().chain(words);
        words.join("-").replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    }

    /// Whether some words are in the checker's error message, or else in the account of the first difference.
    pub fn says(&self, words: &str) -> bool {
        self.cause.message.as_ref().unwrap_or(&self.detail).contains(words)
    }

    /// Whether it is an error about the class in which TLC keeps a value, and so not about the value itself.
    pub fn is_about_representation(&self) -> bool {
        // The error of an override starts with its signature, which has those classes too.
        let cause = self.cause.message.as_ref().and_then(|message| message.rsplit("the following error:").next());
        cause.is_some_and(|cause| cause.contains("tlc2.value.impl.") && !cause.contains("by the Java method"))
    }

    /// The outermost operator of the term at fault, as a word.
    pub fn operator(&self) -> Option<String> {
        self.culprit.as_ref().map(|culprit| culprit.probe.operator())
    }

    /// The mistake in one line.
    pub fn headline(&self) -> String {
        match &self.culprit {
            Some(Culprit { probe, reported: Some(value) }) if value == probe.value() => {
                format!("{probe} is {value}, which is right, but it changes an operand")
            }
            Some(Culprit { probe, reported: Some(value) }) => {
                format!("{probe} is {value} but should be {}", probe.value())
            }
            Some(Culprit { probe, .. }) if self.cause.is_stop() => {
                format!("{} on {probe}, which is {}", self.cause, probe.value())
            }
            Some(Culprit { probe, .. }) => format!("{probe} should be {}", probe.value()),
            None if self.detail.is_empty() => format!("it reports {} rather than {}", self.reported, self.expected),
            None => self.detail.clone(),
        }
    }
}

fn summary(report: &Report) -> String {
    let counted = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
    match (&report.ending, &report.trace, report.distinct_states) {
        (Ending::Verdict(verdict), Some(trace), _) if *verdict != Verdict::Pass => {
            format!("{verdict} after {}", counted(trace.len().saturating_sub(1), "step"))
        }
        (ending, _, Some(count)) => format!("{ending}, {}", counted(count, "distinct state")),
        (ending, ..) => ending.to_string(),
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "  expected: {}\n  reported: {}", self.expected, self.reported)?;
        let lines = [
            ("first difference", Some(self.detail.clone()).filter(|detail| !detail.is_empty())),
            ("at fault", self.culprit.as_ref().map(|_| self.headline())),
            ("raised at", self.raised_at.as_ref().map(Location::to_string)),
            ("shown in", self.frequency.clone()),
            ("note", self.remark.clone()),
        ];
        lines.into_iter().try_for_each(|(key, text)| text.map_or(Ok(()), |text| write!(out, "\n  {key}: {text}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_in_sets_only_if_all_around_them_is_right() {
        let set = |element| Value::set([Value::Int(element)]);
        let pair = |first, second| Value::function([(Value::Int(1), first), (Value::Int(2), Value::Int(second))]);
        let is_in_sets = |stray: Value, right: Value| {
            let [stray, right] = [stray, right].map(|value| Some([Value::Int(0), value].into()));
            FirstDifference { after: None, right, stray }.is_in_sets()
        };
        let keyed = |element| Value::function([(set(element), Value::Int(0))]);
        assert!(is_in_sets(pair(set(1), 0), pair(set(2), 0)) && is_in_sets(keyed(1), keyed(2)));
        assert!(!is_in_sets(pair(set(1), 0), pair(set(1), 1)) && !is_in_sets(pair(set(1), 0), pair(set(2), 1)));
        assert!(!FirstDifference::default().is_in_sets());
    }
}
