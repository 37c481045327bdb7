//! Where a defect lies in a checker, and whether two findings lie in the same place.

use std::fmt;

use serde::{Deserialize, Serialize};
use tlafuzz_oracles::Location;

/// The suspects that a person is shown.
const SHOWN: usize = 5;

/// What points to the code of a defect. It displays as a numbered list of the likeliest lines.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct DefectPlace {
    /// The line that raised the checker's error, unless it gave a wrong answer.
    pub raised_at: Option<Location>,
    /// Whether that error is an exception that the checker did not mean to throw.
    pub is_exception: bool,
    /// The id of the signature whose defect this is, if that is back after its fix.
    pub returned: Option<String>,
    /// How an output is wrong and in what kind of model and search, if the verdict and the trace are right.
    pub wrong_output: Option<String>,
    /// The checker's methods, likeliest first, each with its likeliest line.
    pub suspects: Vec<Location>,
}

impl DefectPlace {
    /// The few suspects that are worth a person's time.
    pub fn shown(&self) -> &[Location] {
        &self.suspects[..self.suspects.len().min(SHOWN)]
    }

    /// Whether two findings are one defect. Lines move from one build to the next, so across builds methods must do.
    pub fn is_same(&self, other: &DefectPlace, is_same_build: bool) -> bool {
        let lists =
            |place: &DefectPlace, wanted: &Location| place.shown().iter().any(|at| at.place() == wanted.place());
        let leads = |one: &DefectPlace, other| one.suspects.first().is_some_and(|first| lists(other, first));
        match (&self.raised_at, &other.raised_at) {
            _ if self.returned.is_some() && other.returned.is_some() => self.returned == other.returned,
            // Every output is written by the same few methods, so the suspects tell little.
            _ if self.wrong_output.is_some() && other.wrong_output.is_some() => self.wrong_output == other.wrong_output,
            (Some(left), Some(right)) if left.place() != right.place() => false,
            (Some(left), Some(right)) if is_same_build && left.line != right.line => false,
            (Some(_), Some(_)) if self.is_exception && other.is_exception => true,
            // A checker refuses many things at one line, so the paths to it must have more in common.
            (Some(site), Some(_)) => self.shown().iter().any(|at| at.place() != site.place() && lists(other, at)),
            // Two defects of one feature share their suspects, and the folder of a crash would hide the quiet one.
            _ if self.is_exception || other.is_exception => false,
            _ => leads(self, other) && leads(other, self),
        }
    }
}

impl fmt::Display for DefectPlace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (1..).zip(self.shown()).try_for_each(|(rank, at)| writeln!(out, "{rank}. {at}"))
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_oracles::EdgeMap;

    use super::*;

    /// Each suspect is a method and a line. With `is_exception`, the first of them has raised an error.
    fn place(suspects: &[&str], is_exception: Option<bool>) -> DefectPlace {
        let map = EdgeMap::parse(&suspects.iter().map(|suspect| format!("a.B {suspect}\n")).collect::<String>());
        let suspects: Vec<_> = map.taken(&[1; 9]).map(|(_, at)| at.clone()).collect();
        let raised_at = is_exception.map(|_| suspects[0].clone());
        DefectPlace { raised_at, is_exception: is_exception == Some(true), suspects, ..DefectPlace::default() }
    }

    #[test]
    fn one_exception_at_one_line_is_one_defect_whatever_leads_there() {
        let (thrown, other_line) = (place(&["f 1", "g 2"], Some(true)), place(&["f 7", "g 2"], Some(true)));
        assert!(thrown.is_same(&place(&["f 1", "h 3"], Some(true)), true));
        assert!(!thrown.is_same(&other_line, true) && thrown.is_same(&other_line, false));
    }

    #[test]
    fn an_exception_and_a_wrong_answer_are_two_defects() {
        let (thrown, wrong) = (place(&["f 1", "g 2"], Some(true)), place(&["f 1", "g 2"], None));
        assert!(!thrown.is_same(&wrong, true) && !wrong.is_same(&thrown, true));
    }

    #[test]
    fn wrong_outputs_are_told_apart_by_their_words_and_not_by_their_suspects() {
        let output = |words: &str, suspect| DefectPlace { wrong_output: Some(words.into()), ..place(&[suspect], None) };
        assert!(output("is short", "f 1").is_same(&output("is short", "g 2"), true));
        assert!(!output("is short", "f 1").is_same(&output("is long", "f 1"), true));
    }

    #[test]
    fn refusals_and_wrong_answers_need_suspects_in_common() {
        let refusal = place(&["f 1", "g 2"], Some(false));
        assert!(refusal.is_same(&place(&["f 1", "h 3", "g 2"], Some(false)), true));
        assert!(!refusal.is_same(&place(&["f 1", "h 3"], Some(false)), true));
        let wrong = place(&["f 1", "g 2"], None);
        assert!(
            wrong.is_same(&place(&["g 2", "f 1"], None), true) && !wrong.is_same(&place(&["h 3", "f 1"], None), true)
        );
        assert!(!DefectPlace::default().is_same(&DefectPlace::default(), true));
    }
}
