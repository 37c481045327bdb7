//! Which checker answers: its build, what it does not take, and how long it may run.

use std::fmt;
use std::time::Duration;

use tlafuzz_core::{Case, Dialect, LanguageRule, Need};

/// How long a run may take, against the checker's configured timeout.
#[derive(Clone, Copy, Debug, Default)]
pub enum Patience {
    /// As configured.
    #[default]
    Usual,
    /// No longer than this, nor than configured.
    AtMost(Duration),
    /// This many times as long.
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
    /// As in `TLAFUZZ_CHECKERS`.
    pub name: String,
    /// As the checker reports it.
    pub version: String,
    /// Of its jar, or of all the files on its class path.
    pub sha256: String,
    /// Where it was found.
    pub location: String,
}

/// What a checker does not take. Start from `Capabilities::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capabilities {
    /// It gets few cases that need one of these, and may refuse them.
    pub refuses: Vec<Need>,
    /// It gets none that need one of these, since it would answer another question.
    pub ignores: Vec<Need>,
    /// Beside a faster checker it gets one input of the usual size in this many.
    pub slowness: usize,
    /// Whether a pass comes without states or a trace, so that a value can be seen only through an invariant.
    pub tells_only_verdicts: bool,
    /// Whether it checks `PROPERTY`. If not, it gets a case without those.
    pub checks_properties: bool,
    /// Whether it refuses a module that has no types.
    pub checks_types: bool,
    /// The dialect in which most of its cases should be written.
    pub dialect: Dialect,
}

impl Build {
    /// With a name and a version alone.
    pub fn new(name: &str, version: &str) -> Build {
        Build { name: name.into(), version: version.into(), sha256: String::new(), location: "in this process".into() }
    }

    /// The name under which its signatures stand.
    pub fn family(&self) -> &str {
        if self.name == "tlcn" { "tlc" } else { &self.name }
    }
}

impl Capabilities {
    /// Whether any rule that a case breaks is one that the checker enforces.
    pub fn can_refuse(&self, case: &Case) -> bool {
        self.checks_types || case.rule_violation().is_none_or(|violation| violation.rule != LanguageRule::TypeError)
    }

    /// A reason that a checker has for refusing a case.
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
