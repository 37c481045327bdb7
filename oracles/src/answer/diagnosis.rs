//! Reads from a checker's messages why it refuses its files, and at which lines.

use std::ops::RangeInclusive;

use tlafuzz_core::LanguageRule;

/// A part of a message, and the language rule whose violation it reports.
pub(crate) type Sign = (&'static str, LanguageRule);

const SANY_SIGNS: [Sign; 34] = [
    ("Unknown operator", LanguageRule::UnknownName),
    ("Unknown operator", LanguageRule::MissingRecursive),
    ("already defined or declared", LanguageRule::DuplicateName),
    ("Multiply-defined symbol", LanguageRule::DuplicateName),
    (" arguments.", LanguageRule::WrongArity),
    ("Wrong number of arguments", LanguageRule::WrongArity),
    ("has different arity than", LanguageRule::WrongArity),
    ("-parameter operator", LanguageRule::WrongArity),
    ("LAMBDA expression used where an expression", LanguageRule::WrongArity),
    ("Operator with incorrect arity", LanguageRule::WrongArity),
    ("Non-unique fields", LanguageRule::DuplicateName),
    ("Level error", LanguageRule::LevelError),
    ("Action-level bound", LanguageRule::LevelError),
    ("followed by action not of form", LanguageRule::LevelError),
    ("has both temporal formula and action", LanguageRule::LevelError),
    ("Action used where only temporal formula", LanguageRule::LevelError),
    ("has an action-level bound", LanguageRule::LevelError),
    ("Precedence conflict", LanguageRule::PrecedenceConflict),
    ("Illformed expression", LanguageRule::PrecedenceConflict),
    ("in RECURSIVE statement but not defined", LanguageRule::BadRecursion),
    ("of recursive operator", LanguageRule::BadRecursion),
    ("must contain formal parameter", LanguageRule::BadLabel),
    ("Repeated formal parameter", LanguageRule::BadLabel),
    ("Illegal parameter", LanguageRule::BadLabel),
    ("Duplicate label", LanguageRule::BadLabel),
    ("used with wrong number of arguments", LanguageRule::BadLabel),
    ("Cannot find label", LanguageRule::BadLabel),
    ("Labels inside EXCEPT", LanguageRule::BadLabel),
    ("Substitution missing", LanguageRule::BadSubstitution),
    ("Multiple substitutions", LanguageRule::BadSubstitution),
    ("is not a legal target", LanguageRule::BadSubstitution),
    ("in instantiating module", LanguageRule::BadSubstitution),
    ("Wrong number of arguments", LanguageRule::BadSubstitution),
    ("must be substituted for", LanguageRule::BadSubstitution),
];

/// What a checker says of files that it refuses.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    pub(crate) rules: Vec<LanguageRule>,
    /// The line ranges of the root module that the messages point to.
    pub lines: Vec<RangeInclusive<usize>>,
}

impl Diagnosis {
    /// Reads the output for the root module `root`. `signs` add to those of SANY, the parser of both TLC and Apalache.
    pub(crate) fn read(output: &str, root: &str, signs: &[Sign]) -> Diagnosis {
        let rules = SANY_SIGNS.iter().chain(signs).filter(|(sign, _)| output.contains(sign)).map(|(_, rule)| *rule);
        let numbers =
            |text: &str| -> Vec<usize> { text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect() };
        // A span is written "line 9, col 6 to line 10, col 15 of module M", or "M.tla:9:6-10:15".
        let (in_module, in_file) = (format!(" of module {root}"), format!("{root}.tla:"));
        let before = output.match_indices(&in_module).filter_map(|(end, _)| output[..end].rsplit('\n').next());
        let after = output.split(&in_file).skip(1).filter_map(|rest| rest.split([' ', ']', '\n']).next());
        let lines =
            before.chain(after).filter_map(|span| numbers(span).last_chunk().map(|[first, _, last, _]| *first..=*last));
        Diagnosis { rules: rules.collect(), lines: lines.collect() }
    }
}
