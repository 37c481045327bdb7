//! Violates one rule of the language in a valid module. The case's options say how, and only its files show the edit.

mod edits;
mod terms;
mod undefined;

use std::fmt;
use std::ops::RangeInclusive;

use itertools::Itertools;
use tlafuzz_tla::syntax::Spec;

use super::Case;
use super::options::{OptionKey, Options};

/// The option that names the rule.
pub const BROKEN_RULE: OptionKey<LanguageRule> = OptionKey::new("break.rule");
/// The option that names the definition to edit. The default, and the fallback, is the first that has a place for it.
pub(crate) const DEFINITION: OptionKey<String> = OptionKey::new("break.definition");
/// Options for the place in the definition and the way, each modulo the number that there are.
pub(crate) const PLACE: OptionKey<usize> = OptionKey::new("break.place");
pub(crate) const WAY: OptionKey<usize> = OptionKey::new("break.way");

/// How many ways the generator draws from. Those from [`FIRST_TERM`] on put in a whole term that violates the rule.
pub(crate) const WAYS: usize = 48;
const FIRST_TERM: usize = 12;

/// A rule that a checker must enforce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum LanguageRule {
    /// Each name is declared.
    UnknownName,
    /// No name is declared twice.
    DuplicateName,
    /// An operator gets as many arguments as it takes.
    WrongArity,
    /// No prime is put on an action, and the like.
    LevelError,
    /// Operators whose precedences overlap have parentheses.
    PrecedenceConflict,
    /// A definition that uses itself is declared `RECURSIVE`.
    MissingRecursive,
    /// Each variable gets a value.
    UnassignedVariable,
    /// The configuration names only what the module defines.
    UnknownInConfiguration,
    /// Each term has a type.
    TypeError,
    /// An operator that is declared `RECURSIVE` is defined beside that, and primes no parameter.
    BadRecursion,
    /// A label lists the names that are bound around it, and is the only one of its name.
    BadLabel,
    /// An instance gives each parameter of its module one term, of the right arity and level.
    BadSubstitution,
    /// Each term that a search evaluates has a value.
    UndefinedTerm,
}

impl LanguageRule {
    /// Whether a checker may notice a violation only when it comes to evaluate that part of the module.
    pub fn is_checked_at_run_time(self) -> bool {
        matches!(self, LanguageRule::UnassignedVariable | LanguageRule::UndefinedTerm)
    }
}

/// What a checker must say of a case's files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleViolation {
    /// The rule for which it must refuse them.
    pub rule: LanguageRule,
    /// The lines of the root module that the violation changes, if the mistake is at one place there.
    pub lines: Option<RangeInclusive<usize>>,
    /// The name that is at fault, if one is.
    pub name: Option<String>,
    /// Whether a run meets it by its first step, whichever behaviour it takes.
    pub is_on_every_behaviour: bool,
}

/// A specification with the rule violation in it.
pub(crate) struct Broken {
    pub(crate) spec: Spec,
    rule: LanguageRule,
    name: Option<String>,
    is_on_every_behaviour: bool,
}

/// Whether an option starts with `break.` but has an unknown name, or a value of the wrong type.
pub(crate) fn is_mistyped(key: &str, value: &str) -> bool {
    let known =
        [BROKEN_RULE.takes(key, value), DEFINITION.takes(key, value), PLACE.takes(key, value), WAY.takes(key, value)];
    key.starts_with("break.") && !known.contains(&true)
}

/// Whether the options turn `INIT` and `NEXT` into a specification whose parts have no names.
pub(super) fn has_unnamed_behaviour(options: &Options) -> bool {
    BROKEN_RULE.get(options) == Some(LanguageRule::UnassignedVariable) && WAY.get(options) >= Some(edits::FIRST_UNNAMED)
}

impl Broken {
    /// `None` if the options name no rule, or the specification has no place to violate it.
    pub(crate) fn of(valid: &Spec, options: &Options) -> Option<Broken> {
        let (rule, definition) = (BROKEN_RULE.get(options)?, DEFINITION.get(options));
        let [place, way] = [PLACE, WAY].map(|key| key.get(options).unwrap_or(0));
        let site = edits::Site { definition: definition.as_deref(), place, way };
        let mut spec = valid.clone();
        let name = edits::apply(rule, &mut spec, &site)?.map(String::from);
        let is_on_every_behaviour = match rule {
            LanguageRule::UnassignedVariable => site.is_in_init(),
            LanguageRule::UndefinedTerm => undefined::is_on_every_behaviour(place),
            _ => true,
        };
        Some(Broken { spec, rule, name, is_on_every_behaviour })
    }
}

impl Case {
    /// The cases that break the same rule of the language as this one, in its first few places and ways.
    pub fn other_violations(&self) -> impl Iterator<Item = Case> {
        let sites = (0..4).cartesian_product(0..6).filter(|_| BROKEN_RULE.is_in(&self.options));
        sites.map(|(place, way)| {
            let mut case = self.clone();
            PLACE.set(&mut case.options, place);
            WAY.set(&mut case.options, way);
            case
        })
    }

    /// The rule of the language that the case's files violate, if any.
    pub fn rule_violation(&self) -> Option<RuleViolation> {
        let Broken { spec, rule, name, is_on_every_behaviour } = Broken::of(&self.spec, &self.options)?;
        let texts = [&self.spec, &spec].map(|spec| self.style().print(spec.root()));
        let [valid, broken] = texts.each_ref().map(|text| text.lines().collect_vec());
        let before = valid.iter().zip(&broken).take_while(|(left, right)| left == right).count();
        let after = valid.iter().rev().zip(broken.iter().rev()).take_while(|(left, right)| left == right).count();
        let lines = match rule {
            LanguageRule::UnassignedVariable | LanguageRule::UnknownInConfiguration | LanguageRule::UndefinedTerm => {
                None
            }
            _ => Some(before + 1..=(broken.len() - after).max(before + 1)),
        };
        Some(RuleViolation { rule, lines, name, is_on_every_behaviour })
    }
}

/// Such as "a refusal for unknown-name at line 7".
impl fmt::Display for RuleViolation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "a refusal for {}", self.rule)?;
        self.name.iter().try_for_each(|name| write!(out, " of {name}"))?;
        match self.lines.clone().map(RangeInclusive::into_inner) {
            Some((first, last)) if first < last => write!(out, " in lines {first} to {last}"),
            Some((line, _)) => write!(out, " at line {line}"),
            None => Ok(()),
        }
    }
}
