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
    pub(super) args: Option<Vec<String>>,
    pub(super) ignore_deadlock_args: Option<Vec<String>>,
    pub(super) version_args: Option<Vec<String>>,
    pub(super) verdicts: Option<Vec<Rule>>,
    pub(super) states: Option<String>,
    pub(super) trace: Option<String>,
    pub(super) lacks: Option<Vec<Named>>,
    pub(super) ignores: Option<Vec<Named>>,
    pub(super) timeout_sec: Option<NonZeroU32>,
}

/// If the exit status and the output fit, this is the verdict.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) verdict: Meaning,
    pub(super) exit: Option<i32>,
    pub(super) output: Option<String>,
}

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

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Named(pub(super) Need);

impl TryFrom<String> for Named {
    type Error = String;

    fn try_from(name: String) -> Result<Named, String> {
        name.parse().map(Named)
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
    /// The same command line for another build of the program, if one is given.
    pub fn with_program(self, program: Option<std::path::PathBuf>) -> CommandSettings {
        CommandSettings { program: program.map(|path| path.display().to_string()).or(self.program), ..self }
    }

    /// The names that need no table.
    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        SHIPPED.iter().map(|(name, _)| *name)
    }

    /// The user's table over the shipped one of that name, if there is either.
    pub fn named(name: &str, own: Option<&CommandSettings>) -> Option<CommandSettings> {
        let shipped = SHIPPED.iter().find(|(own, _)| *own == name);
        let shipped = shipped.map(|(_, text)| from_toml::<CommandSettings>(text).expect("a test reads them"));
        let (Some(own), Some(shipped)) = (own.cloned(), shipped.clone()) else { return own.cloned().or(shipped) };
        Some(CommandSettings {
            program: own.program.or(shipped.program),
            args: own.args.or(shipped.args),
            ignore_deadlock_args: own.ignore_deadlock_args.or(shipped.ignore_deadlock_args),
            version_args: own.version_args.or(shipped.version_args),
            verdicts: own.verdicts.or(shipped.verdicts),
            states: own.states.or(shipped.states),
            trace: own.trace.or(shipped.trace),
            lacks: own.lacks.or(shipped.lacks),
            ignores: own.ignores.or(shipped.ignores),
            timeout_sec: own.timeout_sec.or(shipped.timeout_sec),
        })
    }

    /// For one run.
    pub fn timeout(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.timeout_sec.map_or(10, |seconds| seconds.get().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_changes_only_its_own_keys_of_a_shipped_one() {
        let own: CommandSettings = from_toml("program = 'mine'").unwrap();
        for name in CommandSettings::shipped_names() {
            let merged = CommandSettings::named(name, Some(&own)).unwrap();
            assert!(merged.program.unwrap() == "mine" && merged.verdicts.is_some());
        }
        assert!(
            from_toml::<CommandSettings>("\nlacks = ['tial']")
                .unwrap_err()
                .starts_with("line 2: there is no capability")
        );
    }
}
