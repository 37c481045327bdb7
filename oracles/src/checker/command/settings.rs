//! The TOML table that describes a checker's command line.

use std::num::NonZeroU32;

use serde::Deserialize;
use tlafuzz_core::{Need, Verdict};

use crate::{Ending, Failure, from_toml};

const SHIPPED: [(&str, &str); 2] = [
    ("tla-checker", include_str!("../../../checkers/tla-checker.toml")),
    ("tlaplus-cli", include_str!("../../../checkers/tlaplus-cli.toml")),
];

/// One `[workflow.commands.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandSettings {
    pub(super) program: Option<String>,
    pub(super) format: Option<Format>,
    pub(super) args: Option<Vec<String>>,
    pub(super) ignore_deadlock_args: Option<Vec<String>>,
    pub(super) version_args: Option<Vec<String>>,
    pub(super) verdicts: Option<Vec<Rule>>,
    pub(super) states: Option<String>,
    pub(super) trace: Option<String>,
    pub(super) lacks: Option<Vec<NamedCapability>>,
    pub(super) ignores: Option<Vec<NamedCapability>>,
    pub(super) timeout_sec: Option<NonZeroU32>,
}

/// A language of flags and messages that a command shares with another checker.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    /// TLC's flags, and its messages under `-tool`.
    Tlc,
}

/// A rule that gives a run its verdict if the exit status and the output fit.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) verdict: Meaning,
    pub(super) exit: Option<i32>,
    pub(super) output: Option<String>,
}

/// What a rule says that a run came to.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Meaning {
    Pass,
    Counterexample,
    Deadlock,
    FalseAssumption,
    Temporal,
    Fail,
    Crash,
    Inconclusive,
}

/// A capability, read from its name.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct NamedCapability(pub(super) Need);

impl TryFrom<String> for NamedCapability {
    type Error = String;

    fn try_from(name: String) -> Result<NamedCapability, String> {
        name.parse().map(NamedCapability)
    }
}

impl Meaning {
    pub(super) fn ending(self, message: String) -> Ending {
        match self {
            Meaning::Pass => Ending::Verdict(Verdict::Pass),
            Meaning::Counterexample => Ending::Verdict(Verdict::Counterexample),
            Meaning::Deadlock => Ending::Verdict(Verdict::Deadlock),
            Meaning::FalseAssumption => Ending::Verdict(Verdict::FalseAssumption),
            Meaning::Temporal => Ending::Verdict(Verdict::Temporal),
            Meaning::Fail => Ending::Failed(Failure::Evaluation, message),
            Meaning::Crash => Ending::Failed(Failure::Crash, message),
            Meaning::Inconclusive => Ending::Inconclusive(message),
        }
    }
}

impl CommandSettings {
    /// These settings with `program` as the program, if one is given.
    pub fn with_program(self, program: Option<std::path::PathBuf>) -> CommandSettings {
        CommandSettings { program: program.map(|path| path.display().to_string()).or(self.program), ..self }
    }

    /// The names of the checkers whose tables are built in.
    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        SHIPPED.iter().map(|(name, _)| *name)
    }

    /// The settings of a checker: the user's table, with the built-in table of that name filling the keys that it
    /// omits.
    pub fn named(name: &str, user: Option<&CommandSettings>) -> Option<CommandSettings> {
        let shipped = SHIPPED.iter().find(|(shipped, _)| *shipped == name);
        let shipped = shipped.map(|(_, text)| from_toml::<CommandSettings>(text).expect("a test reads them"));
        let (Some(user), Some(shipped)) = (user.cloned(), shipped.clone()) else { return user.cloned().or(shipped) };
        Some(CommandSettings {
            program: user.program.or(shipped.program),
            format: user.format.or(shipped.format),
            args: user.args.or(shipped.args),
            ignore_deadlock_args: user.ignore_deadlock_args.or(shipped.ignore_deadlock_args),
            version_args: user.version_args.or(shipped.version_args),
            verdicts: user.verdicts.or(shipped.verdicts),
            states: user.states.or(shipped.states),
            trace: user.trace.or(shipped.trace),
            lacks: user.lacks.or(shipped.lacks),
            ignores: user.ignores.or(shipped.ignores),
            timeout_sec: user.timeout_sec.or(shipped.timeout_sec),
        })
    }

    /// The timeout of one run.
    pub fn timeout(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.timeout_sec.map_or(10, |seconds| seconds.get().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_changes_only_the_keys_that_it_sets() {
        let user: CommandSettings = from_toml("program = 'mine'").unwrap();
        for name in CommandSettings::shipped_names() {
            let merged = CommandSettings::named(name, Some(&user)).unwrap();
            assert!(merged.program.unwrap() == "mine" && merged.verdicts.is_some());
        }
        assert!(
            from_toml::<CommandSettings>("\nlacks = ['tial']")
                .unwrap_err()
                .starts_with("line 2: there is no capability")
        );
    }
}
