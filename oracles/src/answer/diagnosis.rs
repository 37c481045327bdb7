//! Why and where a checker refuses its files, as far as its messages say. SANY's are the same in TLC and Apalache.

use std::ops::RangeInclusive;

use tlafuzz_core::LanguageRule;

/// A part of a message, and the rule that it speaks of.
pub(crate) type Sign = (&'static str, LanguageRule);

const OF_SANY: [Sign; 13] = [
    ("Unknown operator", LanguageRule::UnknownName),
    ("Unknown operator", LanguageRule::MissingRecursive),
    ("already defined or declared", LanguageRule::DuplicateName),
    ("Multiply-defined symbol", LanguageRule::DuplicateName),
    (" arguments.", LanguageRule::WrongArity),
    ("Wrong number of arguments", LanguageRule::WrongArity),
    ("Level error", LanguageRule::LevelError),
    ("followed by action not of form", LanguageRule::LevelError),
    ("has both temporal formula and action", LanguageRule::LevelError),
    ("Action used where only temporal formula", LanguageRule::LevelError),
    ("has an action-level bound", LanguageRule::LevelError),
    ("Precedence conflict", LanguageRule::PrecedenceConflict),
    ("Illformed expression", LanguageRule::PrecedenceConflict),
];

/// What a checker says of files that it refuses.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    pub(crate) rules: Vec<LanguageRule>,
    /// Of the root module.
    pub lines: Vec<RangeInclusive<usize>>,
}

impl Diagnosis {
    /// `signs` are the checker's own.
    pub(crate) fn read(output: &str, root: &str, signs: &[Sign]) -> Diagnosis {
        let rules = OF_SANY.iter().chain(signs).filter(|(sign, _)| output.contains(sign)).map(|(_, rule)| *rule);
        let numbers =
            |text: &str| -> Vec<usize> { text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect() };
        // "line 9, col 6 to line 10, col 15 of module M", and "M.tla:9:6-10:15".
        let of_sany = output
            .match_indices(&format!(" of module {root}"))
            .map(|(end, _)| numbers(output[..end].rsplit('\n').next().unwrap_or_default()))
            .collect::<Vec<_>>();
        let file = format!("{root}.tla:");
        let of_file =
            output.split(&file).skip(1).map(|rest| numbers(rest.split([' ', ']', '\n']).next().unwrap_or_default()));
        let lines = of_sany
            .into_iter()
            .chain(of_file)
            .filter_map(|numbers| numbers.last_chunk().map(|[first, _, last, _]| *first..=*last));
        Diagnosis { rules: rules.collect(), lines: lines.collect() }
    }
}
