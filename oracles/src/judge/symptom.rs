//! The kinds of mistake, and when two mistakes count as the same kind.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use strum::VariantArray;

use crate::Stop;

/// The kind of a checker's mistake, most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Symptom {
    /// The checker passes a model that has an error.
    #[strum(to_string = "missed violation")]
    MissedViolation,
    /// The checker reports a violation or deadlock that the model does not have.
    #[strum(to_string = "false violation")]
    FalseViolation,
    /// The checker's trace or states hold a state that cannot be reached that way.
    #[strum(to_string = "wrong value")]
    WrongValue,
    /// The checker leaves reachable states out, or counts one twice.
    #[strum(to_string = "wrong states")]
    WrongStates,
    /// The checker's trace cannot be read, does not show the verdict, or is not a shortest one.
    #[strum(to_string = "wrong trace")]
    WrongTrace,
    /// The checker's verdict, trace and states are right, but something else that it prints or writes is not.
    #[strum(to_string = "wrong output")]
    WrongOutput,
    /// The checker fails internally, or runs out of stack or memory on a small model.
    Crash,
    /// The checker gives an error message for a model that is valid and defined.
    Refusal,
    /// The checker refuses a module with a rule violation, but for another reason or at another place.
    #[strum(to_string = "wrong diagnosis")]
    WrongDiagnosis,
    /// The checker times out on a small model.
    Hang,
}

impl Symptom {
    /// Whether the checker gave a verdict, rather than an error or nothing.
    pub fn is_wrong_answer(self) -> bool {
        self < Symptom::Crash
    }

    /// Whether two symptoms may be one defect. A wrong value that happens to be reachable shows only as a missing
    /// state.
    pub fn is_like(self, other: Symptom) -> bool {
        let merged = |symptom| if symptom == Symptom::WrongStates { Symptom::WrongValue } else { symptom };
        merged(self) == merged(other)
    }
}

impl FromStr for Symptom {
    type Err = String;

    fn from_str(text: &str) -> Result<Symptom, String> {
        let found = Symptom::VARIANTS.iter().copied().find(|symptom| symptom.to_string() == text);
        found
            .ok_or_else(|| format!("there is no symptom `{text}`: choose from {}", Symptom::VARIANTS.iter().join(", ")))
    }
}

/// A symptom, and the message if it is an error.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// The kind of mistake.
    pub symptom: Symptom,
    /// The error, on one line.
    pub message: Option<String>,
    /// What the checker ran out of, if it did.
    pub stop: Option<Stop>,
}

/// Prints the message, or else the symptom.
impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.as_ref().map_or_else(|| self.symptom.to_string(), Clone::clone).fmt(out)
    }
}

impl Mistake {
    /// Whether the checker ran out of time, stack or memory.
    pub fn is_stop(&self) -> bool {
        self.stop.is_some()
    }

    /// The first words of the message, less the numbers, short names and strings that come from the case.
    pub fn gist(&self) -> Vec<&str> {
        const MAX_WORDS: usize = 24;
        self.message.iter().flat_map(|message| own_words(message)).take(MAX_WORDS).collect()
    }

    /// Whether the symptoms are alike, and the messages differ only in what comes from the case.
    pub fn is_like(&self, other: &Mistake) -> bool {
        self.symptom.is_like(other.symptom)
            && self.stop == other.stop
            && self.gist().iter().zip(other.gist()).all(|(word, other)| *word == other)
    }
}

/// The words of a text, less the numbers, short names and strings that come from the case.
pub(super) fn own_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split('"').step_by(2).flat_map(|part| part.split(|c: char| !c.is_ascii_alphabetic()));
    words.filter(|word| word.len() >= 4 && word.ends_with(char::is_lowercase))
}
