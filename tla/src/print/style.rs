//! What may vary in a module's text without changing its meaning. A case keeps it among its options.

use std::collections::BTreeMap;

const PREFIX: &str = "print.";

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub(super) parentheses: Parentheses,
    pub(super) junctions: Junctions,
    /// Which of an operator's spellings.
    pub(super) synonyms: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Parentheses {
    /// As precedence demands, and around an operand such as `IF`.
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
    /// Each key with its values. The default has none.
    pub const OPTIONS: [(&str, &[&str]); 3] = [
        ("print.parentheses", &["minimal", "full"]),
        ("print.junctions", &["bullets", "infix"]),
        ("print.synonyms", &["1", "2", "3"]),
    ];

    /// Whatever is mistyped stays at its default.
    pub fn of(options: &BTreeMap<String, String>) -> Style {
        let [parentheses, junctions, synonyms] = Style::OPTIONS.map(|(key, values)| {
            options.get(key).and_then(|own| values.iter().position(|value| value == own)).map_or(0, |index| index + 1)
        });
        Style {
            parentheses: [Parentheses::Usual, Parentheses::Minimal, Parentheses::Full][parentheses],
            junctions: [Junctions::ByWidth, Junctions::Bullets, Junctions::Infix][junctions],
            synonyms,
        }
    }

    /// Whether an option is meant for the printer, and is none of its own.
    pub fn is_mistyped(key: &str, value: &str) -> bool {
        key.starts_with(PREFIX) && !Style::OPTIONS.iter().any(|(own, values)| *own == key && values.contains(&value))
    }

    pub(super) fn has_hexadecimals(self) -> bool {
        self.synonyms == 3
    }
}
