//! Describes a checker: its build, its capabilities, and how long it may run.

use std::fmt;
use std::time::Duration;

use tlafuzz_core::{BROKEN_RULE, Case, Dialect, LanguageRule, Need};

/// How long a run may take, relative to the checker's configured timeout.
#[derive(Clone, Copy, Debug, Default)]
pub enum Patience {
    /// The configured timeout.
    #[default]
    Usual,
    /// The shorter of this and the configured timeout.
    AtMost(Duration),
    /// This multiple of the configured timeout.
    Times(u32),
}

impl Patience {
    /// The timeout of a run, given the configured one and the time that its process needs to start.
    pub(crate) fn timeout(self, configured: Duration, start_up: Duration) -> Duration {
        match self {
            Patience::Usual => configured + start_up,
            Patience::AtMost(limit) => configured.min(limit) + start_up,
            Patience::Times(factor) => (configured + start_up) * factor,
        }
    }
}

/// Names one build of one checker.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    /// The checker's name, as in `TLAFUZZ_CHECKERS`.
    pub name: String,
    /// The version that the checker reports.
    pub version: String,
    /// The hash of the checker's jar or program, or of all the files on its class path.
    pub sha256: String,
    /// The class path or program that was found.
    pub location: String,
}

/// Which cases a checker can take, and what it tells of them. Start from `Capabilities::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// Capabilities that the checker lacks. It gets few cases that need one, and may refuse them.
    pub refuses: Vec<Need>,
    /// Capabilities that the checker silently ignores. It gets no case that needs one, as its answer would differ.
    pub ignores: Vec<Need>,
    /// Beside a faster checker, this checker gets one in this many inputs of the usual size.
    pub slowness: usize,
    /// Whether a pass comes without states or a trace, so that a value can be seen only through an invariant.
    pub tells_only_verdicts: bool,
    /// Whether the checker checks `PROPERTY`. If not, its cases have their properties removed.
    pub checks_properties: bool,
    /// Whether the checker refuses a module that is not well typed.
    pub checks_types: bool,
    /// Whether the checker promises an error for a term that has no value.
    pub reports_undefined: bool,
    /// The dialect in which most of the checker's cases should be written.
    pub dialect: Dialect,
}

impl Build {
    /// The build of a checker that runs in this process, and so has no file to hash.
    pub fn new(name: &str, version: &str) -> Build {
        Build { name: name.into(), version: version.into(), sha256: String::new(), location: "in this process".into() }
    }

    /// The checker's name in signatures. TLC with several workers shares the signatures of TLC.
    pub fn family(&self) -> &str {
        if self.name == "tlcn" { "tlc" } else { &self.name }
    }
}

impl Default for Capabilities {
    fn default() -> Capabilities {
        Capabilities {
            refuses: Vec::new(),
            ignores: Vec::new(),
            slowness: 1,
            tells_only_verdicts: false,
            checks_properties: false,
            checks_types: false,
            reports_undefined: false,
            dialect: Dialect::default(),
        }
    }
}

impl Capabilities {
    /// Whether the checker enforces the rule that a case violates. True for a case that violates none.
    pub fn can_refuse(&self, case: &Case) -> bool {
        match BROKEN_RULE.get(case.options()) {
            Some(LanguageRule::TypeError) if !self.checks_types => case.rule_violation().is_none(),
            Some(LanguageRule::UndefinedTerm) if !self.reports_undefined => case.rule_violation().is_none(),
            _ => true,
        }
    }

    /// A capability that the case needs and the checker lacks, if there is one.
    pub fn refused_in(&self, case: &Case) -> Option<Need> {
        let prediction = case.predict().ok();
        self.refuses.iter().copied().find(|need| case.needs(*need, prediction.as_ref()))
    }
}

impl fmt::Display for Build {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.name, self.version)
    }
}
