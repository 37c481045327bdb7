//! The choices of layout and spelling that do not change a module's meaning.

use std::collections::BTreeMap;

/// How to print a module. A case keeps it among its options.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub(super) parentheses: Parentheses,
    pub(super) junctions: Junctions,
    /// The index of the spelling to use for each operator.
    pub(super) synonyms: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Parentheses {
    /// Parentheses where precedence demands them, and around an operand such as `IF`.
    #[default]
    Usual,
    Minimal,
    Full,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Junctions {
    #[default]
    ByWidth,
    Bullets,
    Infix,
}

impl Style {
    /// The key of each option, with the values that it may have. The default has no value: its key is left out.
    pub const OPTIONS: [(&str, &[&str]); 3] = [
        ("print.parentheses", &["minimal", "full"]),
        ("print.junctions", &["bullets", "infix"]),
        ("print.synonyms", &["1", "2", "3"]),
    ];

    /// Reads the style from a case's options. A missing or unknown value gives the default.
    pub fn of(options: &BTreeMap<String, String>) -> Style {
        let [parentheses, junctions, synonyms] = Style::OPTIONS.map(|(key, values)| {
            let index = options.get(key).and_then(|given| values.iter().position(|value| value == given));
            index.map_or(0, |index| index + 1)
        });
        Style {
            parentheses: [Parentheses::Usual, Parentheses::Minimal, Parentheses::Full][parentheses],
            junctions: [Junctions::ByWidth, Junctions::Bullets, Junctions::Infix][junctions],
            synonyms,
        }
    }

    /// Whether an option starts with `print.` but has an unknown key or value.
    pub fn is_mistyped(key: &str, value: &str) -> bool {
        key.starts_with("print.")
            && !Style::OPTIONS.iter().any(|(name, values)| *name == key && values.contains(&value))
    }

    pub(super) fn has_hexadecimals(self) -> bool {
        self.synonyms == 3
    }
}
