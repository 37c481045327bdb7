//! Any checker that has a command line.

mod settings;
mod witness;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tlafuzz_core::{Case, Verdict};

use crate::modules::files_with_library;
use crate::process::{Exit, finish};
use crate::witness::write_files;
use crate::{Build, Capabilities, Checker, Ending, Evidence, Failure, Report, Scratch, Trace, sha256};
pub use settings::CommandSettings;
use settings::{Meaning, Named};

const COUNT: &str = "{n}";

/// The kernel kills a process that takes too much memory, and Rust aborts when a stack cannot grow.
const OUT_OF_RESOURCES: [&str; 3] = ["SIGKILL", "overflowed its stack", "failed to allocate stack"];

/// A configured program, which gets a new process for each case.
pub struct CommandChecker {
    build: Build,
    program: PathBuf,
    settings: CommandSettings,
    scratch: Scratch,
}

impl CommandChecker {
    /// Finds the program on `PATH`, or relative to `base`, and asks for its version.
    pub fn start(name: &str, settings: CommandSettings, base: &Path) -> Result<CommandChecker> {
        let table = format!("[workflow.commands.{name}]");
        ensure!(
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)),
            "{table}: a name has only letters, digits, `-` and `_`"
        );
        ensure!(settings.verdicts.as_ref().is_some_and(|rules| !rules.is_empty()), "{table} has no `verdicts`");
        ensure!(settings.states.iter().all(|text| text.contains(COUNT)), "{table}: `states` has no {COUNT}");
        let named = settings.program.as_ref().with_context(|| format!("{table} has no `program`"))?;
        let program = which::which_in(named, std::env::var_os("PATH"), std::path::absolute(base.join("."))?).ok();
        let program =
            program.with_context(|| format!("`{named}` was not found: install {name}, or set `program` in {table}"))?;
        let build = Build {
            sha256: sha256(fs::read(&program)?),
            location: program.display().to_string(),
            ..Build::new(name, "")
        };
        let mut checker =
            CommandChecker { build, program: std::path::absolute(program)?, settings, scratch: Scratch::new()? };
        fs::write(checker.scratch.folder("home/.tlaplus")?.join("esc.txt"), "NO_STATISTICS\n")?;
        let said = checker.settings.version_args.as_ref().map(|args| checker.execute(Vec::new(), args)).transpose()?;
        let is_version = |word: &&str| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        checker.build.version = match &said {
            Some(Exit::Finished { status: 0, output, .. })
                if let Some(word) = output.split_whitespace().find(is_version) =>
            {
                word.into()
            }
            _ => checker.build.sha256[..8].into(),
        };
        Ok(checker)
    }

    fn args(&self, name: &str, checks_deadlock: bool) -> Vec<String> {
        let optional = self.settings.ignore_deadlock_args.iter().filter(|_| !checks_deadlock);
        self.settings.args.iter().chain(optional).flatten().map(|arg| filled(arg, name)).collect()
    }

    fn execute(&self, files: Vec<(String, String)>, args: &[String]) -> Result<Exit> {
        let folder = self.scratch.folder("run")?;
        write_files(&folder, files)?;
        let mut command = self.scratch.command(&self.program);
        command.args(args).current_dir(folder).env("HOME", self.scratch.path().join("home"));
        command.env("TMPDIR", self.scratch.folder("tmp")?).env("NO_COLOR", "1").env("RUST_BACKTRACE", "0");
        finish(command, &self.scratch.path().join("log"), self.settings.timeout())
    }

    fn read(&self, case: &Case, status: i32, output: String) -> Report {
        let fits = |rule: &&settings::Rule| {
            rule.exit.is_none_or(|exit| exit == status) && rule.output.iter().all(|text| output.contains(text))
        };
        let rule = self.settings.verdicts.iter().flatten().find(fits);
        let start = rule.and_then(|rule| output.find(rule.output.as_ref()?)).unwrap_or_default();
        let message =
            output[start..].lines().take(2).flat_map(str::split_whitespace).filter(|word| !word.contains(".tla:"));
        let message: String = message.collect::<Vec<_>>().join(" ").chars().take(400).collect();
        let ending = match rule.map_or(Meaning::Crash, |rule| rule.verdict).ending(message) {
            Ending::Failed(Failure::Crash, message) if rule.is_none() => {
                Ending::Failed(Failure::Crash, format!("no rule fits exit status {status}: {message}"))
            }
            Ending::Failed(Failure::Evaluation, message) if let Some(need) = self.capabilities().refused_in(case) => {
                Ending::Failed(Failure::Limit(need), message)
            }
            // Without this key, a deadlock may have ended the search although it is no error.
            Ending::Verdict(Verdict::Deadlock)
                if !case.checks_deadlock() && self.settings.ignore_deadlock_args.is_none() =>
            {
                Ending::Inconclusive("it has no `ignore_deadlock_args`".into())
            }
            ending => ending,
        };
        let distinct_states = self.settings.states.as_ref().and_then(|template| count(template, &output));
        let itf =
            self.settings.trace.as_ref().and_then(|file| {
                fs::read_to_string(self.scratch.path().join("run").join(filled(file, case.name()))).ok()
            });
        let trace = itf.and_then(|text| Trace::read(&text).and_then(|trace| trace.states_of(case)).ok());
        // ITF does not say where a loop starts.
        let trace = trace.filter(|_| ending != Ending::Verdict(Verdict::Temporal));
        Report { distinct_states, trace, ..Report::new(ending, output) }
    }
}

fn filled(template: &str, name: &str) -> String {
    template.replace("{module}", "{name}.tla").replace("{config}", "{name}.cfg").replace("{name}", name)
}

/// The last number in the output that stands in the place of `{n}`.
fn count(template: &str, output: &str) -> Option<usize> {
    let (before, after) = template.split_once(COUNT)?;
    let numbers = output.split(|c: char| !c.is_ascii_digit() && c != ',').map(|number| number.trim_matches(','));
    let mut fitting = numbers.filter(|number| {
        let is_whole = |(at, own): (usize, &str)| {
            let (left, right) = (&output[..at + before.len()], &output[at + own.len() - after.len()..]);
            let is_digit = |c: char| c.is_ascii_digit();
            !left.trim_end_matches(',').ends_with(is_digit) && !right.trim_start_matches(',').starts_with(is_digit)
        };
        !number.is_empty() && output.match_indices(&format!("{before}{number}{after}")).any(is_whole)
    });
    fitting.next_back()?.replace(',', "").parse().ok()
}

impl Checker for CommandChecker {
    fn build(&self) -> &Build {
        &self.build
    }

    fn capabilities(&self) -> Capabilities {
        let needs = |names: &Option<Vec<Named>>| names.iter().flatten().map(|named| named.0).collect();
        Capabilities {
            refuses: needs(&self.settings.lacks),
            ignores: needs(&self.settings.ignores),
            slowness: 1,
            tells_only_verdicts: true,
            checks_properties: self.settings.verdicts.iter().flatten().any(|rule| rule.verdict == Meaning::Temporal),
            checks_types: false,
        }
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        Ok(match self.execute(files_with_library(case), &self.args(case.name(), case.checks_deadlock()))? {
            Exit::Died(words) if !OUT_OF_RESOURCES.iter().any(|sign| words.contains(sign)) => {
                Report::new(Ending::Failed(Failure::Crash, words), String::new())
            }
            exit => exit.into_report(self.settings.timeout(), |status, output| self.read(case, status, output)),
        })
    }

    fn write_witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        self.witness(evidence, folder).map(Some)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_count_is_the_whole_number_in_its_place() {
        assert_eq!(super::count("{n} distinct", "1,234 distinct states, 4 initial, depth 234"), Some(1234));
        assert_eq!(super::count("states: {n}", "states: 12, depth 1"), Some(12));
        assert_eq!(super::count("states: {n}", "no count"), None);
    }
}
