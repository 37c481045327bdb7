//! The choices of layout and spelling that do not change a module's meaning.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use strum::VariantArray;

/// How to print a module. A case keeps it among its options.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub(super) parentheses: Parentheses,
    pub(super) junctions: Junctions,
    /// The index of the spelling to use for each operator.
    pub(super) synonyms: usize,
    /// For each [`Spelling`], a number that picks the places where it is used, or 0.
    spellings: [u8; Spelling::VARIANTS.len()],
}

/// An unusual but legal way to write a module. Its option has a digit from 1 to 9 for a value, which picks the
/// operators that are written so. Nothing depends on where a term stands, so a shrunk case keeps the spelling of what
/// is left. What a digit picks depends on the variant's position, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
pub enum Spelling {
    /// Operators and brackets in Unicode.
    #[strum(serialize = "print.unicode")]
    Unicode,
    /// Numbers in other bases.
    #[strum(serialize = "print.numbers")]
    Numbers,
    /// Comments between terms and lines.
    #[strum(serialize = "print.comments")]
    Comments,
    /// `+(a, b)` for `a + b`.
    #[strum(serialize = "print.nonfix")]
    Nonfix,
    /// `a * -b`, without parentheses.
    #[strum(serialize = "print.bare-minus")]
    BareMinus,
    /// A bulleted list that ends in a `CASE`, as an arm of another, without parentheses.
    #[strum(serialize = "print.bare-arms")]
    BareArms,
    /// Other line widths, a very wide margin, and items that start below their bullets.
    #[strum(serialize = "print.layout")]
    Layout,
    /// The synonyms of keywords, in the configuration too.
    #[strum(serialize = "print.keywords")]
    Keywords,
    /// Theorems and proofs between the definitions.
    #[strum(serialize = "print.proofs")]
    Proofs,
    /// Text before and after the module, long rules, and other line ends.
    #[strum(serialize = "print.margins")]
    Margins,
    /// Definitions that nothing uses, of kinds that a checker cannot evaluate.
    #[strum(serialize = "print.unused")]
    Unused,
    /// `ASSUME A == p`, for a definition that is then assumed.
    #[strum(serialize = "print.named")]
    Named,
    /// References to the parts of a definition, by position and by label.
    #[strum(serialize = "print.references")]
    References,
    /// The types of variables and constants by aliases, over several lines, or as strings.
    #[strum(serialize = "print.types")]
    Types,
    /// `S!Len(s)`, for a named instance of a standard module.
    #[strum(serialize = "print.qualified")]
    Qualified,
    /// `LET I == INSTANCE M IN I!Op`, at each use of an instance.
    #[strum(serialize = "print.in-place")]
    InPlace,
}

impl Spelling {
    /// All of them.
    pub const ALL: &[Spelling] = Spelling::VARIANTS;

    /// Whether SANY's tree for a module with these options differs from ours by more than its text.
    pub fn changes_tree(options: &BTreeMap<String, String>) -> bool {
        let changing = [Spelling::Named, Spelling::References, Spelling::Qualified, Spelling::InPlace];
        changing.iter().any(|spelling| options.contains_key(spelling.key()))
    }

    /// The key of its option.
    pub fn key(self) -> &'static str {
        self.into()
    }
}

fn digit(value: &str) -> Option<u8> {
    value.parse().ok().filter(|digit| (1..=9).contains(digit))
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
            spellings: std::array::from_fn(|index| {
                options.get(Spelling::ALL[index].key()).and_then(|value| digit(value)).unwrap_or(0)
            }),
        }
    }

    /// The style without its spellings, which is how a case file is written.
    pub fn plain(self) -> Style {
        Style { spellings: Default::default(), ..self }
    }

    /// Whether a spelling is used.
    pub fn has(self, spelling: Spelling) -> bool {
        self.spellings[spelling as usize] > 0
    }

    /// A number below `sides` for a spelling that is used. It is always the same for one `subject`.
    pub(super) fn roll(self, spelling: Spelling, subject: impl Hash, sides: usize) -> Option<usize> {
        let seed = Some(self.spellings[spelling as usize]).filter(|seed| *seed > 0)?;
        Some((FxBuildHasher.hash_one((seed, subject, spelling as u8)) >> 16) as usize % sides)
    }

    /// Whether an option starts with `print.` but has an unknown key or value.
    pub fn is_mistyped(key: &str, value: &str) -> bool {
        key.starts_with("print.")
            && !(Spelling::ALL.iter().any(|spelling| spelling.key() == key) && digit(value).is_some())
            && !Style::OPTIONS.iter().any(|(name, values)| *name == key && values.contains(&value))
    }

    pub(super) fn has_hexadecimals(self) -> bool {
        self.synonyms == 3
    }
}
