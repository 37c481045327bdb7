//! Puts the parts of TLC's command line together, in the usual way or in another that means the same.

use tlafuzz_core::Case;

use super::features::Features;
use super::plan::{Plan, words};
use crate::job::Files;
use crate::options::keys::{ARGUMENTS, Arguments, LAST_FLAG, LastFlag, MONOLITH, REPLAY, SETTING};

/// A path leads through this folder and back, so that every file stays where a second run looks for it.
const DETOUR: &str = "folder";

impl LastFlag {
    /// Whether the build has it, and nothing else in the run says otherwise.
    pub(super) fn suits(self, plan: &Plan, case: &Case, features: &Features) -> bool {
        !plan.has(REPLAY)
            && match self {
                LastFlag::TraceSpecification => features.has("trace-spec") && plan.passing(case).is_some(),
                LastFlag::NoTraceSpecification => features.has("trace-spec"),
                LastFlag::FinalLiveness => !plan.has(SETTING),
                _ => true,
            }
    }

    fn text(self) -> &'static str {
        match self {
            LastFlag::Cleanup => "-cleanup",
            LastFlag::TraceSpecification => "-generateSpecTE",
            LastFlag::NoTraceSpecification => "-noGenerateSpecTE",
            LastFlag::NoWarning => "-nowarning",
            LastFlag::ModelCheck => "-modelcheck",
            LastFlag::NoCheckpoint => "-checkpoint 0",
            LastFlag::SetSize => "-maxSetSize 1000001",
            LastFlag::FinalLiveness => "-lncheck final",
        }
    }
}

impl Plan {
    /// A file that makes the folder which the command line names, if it names one.
    pub(super) fn detour(&self) -> Files {
        let has_paths = ARGUMENTS.get(&self.options) == Some(Arguments::Paths);
        Files::from_iter(has_paths.then(|| (format!("{DETOUR}/empty"), Vec::new())))
    }

    /// The command line for the module `root`. `modes` must follow `common`, some of whose flags it sets anew.
    pub(super) fn command_line(&self, common: &[String], modes: &[String], own: &[String], root: &str) -> Vec<String> {
        let way = ARGUMENTS.get(&self.options);
        let named = |extension: &str| match way {
            Some(Arguments::Paths) => format!("{DETOUR}/../{root}.{extension}"),
            Some(Arguments::Stems) => root.to_owned(),
            _ => format!("{root}.{extension}"),
        };
        let config = match self.has(MONOLITH) {
            true => vec!["-config".to_owned(), named("tla")],
            false if way.is_some() => vec!["-config".to_owned(), named("cfg")],
            false => Vec::new(),
        };
        let (module, last) = ([named("tla")], words([LAST_FLAG.get(&self.options).map(|flag| flag.text().into())]));
        if way != Some(Arguments::Reordered) {
            return [common, modes, own, &config, &module, &last].concat();
        }
        let reversed: Vec<_> = modes.chunk_by(|_, word| !word.starts_with('-')).rev().flatten().cloned().collect();
        [&module, &config[..], common, own, &reversed, &last].concat()
    }
}
