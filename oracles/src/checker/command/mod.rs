//! Runs any checker that has a command line, as a table in the configuration describes it.

mod settings;
mod witness;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
pub use settings::CommandSettings;
use settings::{Meaning, NamedCapability};
use tlafuzz_core::{Case, Dialect, Verdict};

use super::tlc::modes::Plan;
use crate::host::files::write_files;
use crate::host::process::{Exit, read_text, run_to_end};
use crate::job::{Job, files_with_library};
use crate::quoted::blank_strings;
use crate::{
    Build, Capabilities, Checker, Ending, Evidence, Failure, Patience, Report, Scratch, Stop, Trace, Unreadable, sha256,
};

const COUNT: &str = "{n}";

/// What a program in Rust says as it aborts for want of stack.
const STACK_OVERFLOW: [&str; 2] = ["overflowed its stack", "failed to allocate stack"];

/// A configured program, which gets a new process for each case.
pub struct CommandChecker {
    build: Build,
    program: PathBuf,
    settings: CommandSettings,
    patience: Patience,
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
        let has_rules = settings.verdicts.as_ref().is_some_and(|rules| !rules.is_empty());
        ensure!(has_rules || settings.format.is_some(), "{table} has no `verdicts`");
        let is_mixed =
            settings.format.is_some() && (has_rules || settings.states.is_some() || settings.trace.is_some());
        ensure!(!is_mixed, "{table}: with `format`, leave out `verdicts`, `states` and `trace`");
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
        let (program, scratch) = (std::path::absolute(program)?, Scratch::with_home()?);
        let mut checker = CommandChecker { build, program, settings, patience: Patience::Usual, scratch };
        let query = checker.settings.version_args.clone().map(|args| Job { files: Vec::new(), args });
        let said = match query.map(|job| checker.execute(job)).transpose()? {
            Some(Exit::Finished { status: 0, output, .. }) => output,
            _ => String::new(),
        };
        let is_version = |word: &&str| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        checker.build.version = said.split_whitespace().find(is_version).unwrap_or(&checker.build.sha256[..8]).into();
        Ok(checker)
    }

    fn args(&self, name: &str, checks_deadlock: bool) -> Vec<String> {
        let optional = self.settings.ignore_deadlock_args.iter().filter(|_| !checks_deadlock);
        self.settings.args.iter().chain(optional).flatten().map(|arg| filled(arg, name)).collect()
    }

    fn job(&self, case: &Case) -> Job {
        if self.settings.format.is_some() {
            let job = Plan::for_command(case).job(case);
            return Job { args: [self.args(case.name(), true), job.args].concat(), ..job };
        }
        Job { files: files_with_library(case), args: self.args(case.name(), case.checks_deadlock()) }
    }

    fn execute(&mut self, Job { files, args }: Job) -> Result<Exit> {
        let folder = self.scratch.folder("run")?;
        write_files(&folder, files)?;
        let mut command = self.scratch.command(&self.program);
        command.args(args).current_dir(folder).env("HOME", self.scratch.path().join("home"));
        command.env("TMPDIR", self.scratch.folder("tmp")?).env("NO_COLOR", "1").env("RUST_BACKTRACE", "0");
        let timeout = self.patience.timeout(self.settings.timeout(), Duration::ZERO);
        let exit = run_to_end(command, &self.scratch.path().join("log"), timeout)?;
        if !matches!(exit, Exit::Finished { .. }) {
            // Dropping the old scratch folder ends the processes that the command started.
            self.scratch = Scratch::with_home()?;
        }
        Ok(exit)
    }

    fn read(&self, case: &Case, status: i32, output: String) -> Report {
        if self.settings.format.is_some() {
            let mut report = Plan::for_command(case).read(case, status, output, &self.scratch.path().join("run"));
            if let Ending::Failed(failure @ (Failure::Evaluation | Failure::FrontEnd), _) = &mut report.ending
                && let Some(need) = self.capabilities().refused_in(case)
            {
                *failure = Failure::Limit(need);
            }
            return report;
        }
        let first_rule = |output: &str| {
            self.settings.verdicts.iter().flatten().find(|rule| {
                rule.exit.is_none_or(|exit| exit == status) && rule.output.iter().all(|text| output.contains(text))
            })
        };
        // A rule's text may be a string of the case, printed in a state. Then prefer a rule that fits outside strings.
        let words = blank_strings(&output);
        let is_in_case =
            |text: &String| case.file_bytes().iter().any(|(_, file)| tlafuzz_tla::text_of(file).contains(text));
        let rule = match first_rule(&output) {
            Some(rule) if rule.output.as_ref().is_some_and(is_in_case) => first_rule(&words).or(Some(rule)),
            rule => rule,
        };
        let start = rule.and_then(|rule| output.find(rule.output.as_ref()?)).unwrap_or_default();
        let opening = output[start..].lines().take(2).flat_map(str::split_whitespace);
        let message: String = opening.filter(|word| !word.contains(".tla:")).join(" ").chars().take(400).collect();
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
        let template = self.settings.states.as_ref();
        let distinct_states =
            template.and_then(|template| count(template, &words).or_else(|| count(template, &output)));
        let mut report = Report { distinct_states, ..Report::new(ending, output) };
        self.read_trace(case, &mut report);
        if report.ending == Ending::Verdict(Verdict::Pass) && template.is_some() && distinct_states.is_none() {
            report.unreadable.get_or_insert(Unreadable::Legal("its output has no count that `states` fits".into()));
        }
        report
    }

    /// Reads the file that the `trace` key names. The command must write it for each violation and deadlock.
    fn read_trace(&self, case: &Case, report: &mut Report) {
        let Some(name) = self.settings.trace.as_ref().map(|template| filled(template, case.name())) else { return };
        let file = self.scratch.path().join("run").join(&name);
        let is_required =
            matches!(report.ending, Ending::Verdict(Verdict::Counterexample | Verdict::Deadlock | Verdict::Temporal));
        match file.is_file().then(|| Trace::states_in(&read_text(&file), case)) {
            Some(Ok(_)) if report.ending == Ending::Verdict(Verdict::Temporal) => {
                report.unreadable = Some(Unreadable::Legal("ITF does not say where a loop starts".into()));
            }
            Some(Ok(trace)) => report.trace = Some(trace),
            Some(Err(unreadable)) if is_required => report.unreadable = Some(unreadable),
            None if is_required => report.unreadable = Some(Unreadable::Garbled(format!("it writes no {name}"))),
            _ => {}
        }
    }
}

/// Fills the placeholders of an argument or a file name, given the name of the module.
fn filled(template: &str, name: &str) -> String {
    template.replace("{module}", "{name}.tla").replace("{config}", "{name}.cfg").replace("{name}", name)
}

/// The last number in the output that stands in the place of `{n}`.
fn count(template: &str, output: &str) -> Option<usize> {
    let (before, after) = template.split_once(COUNT)?;
    let is_in_number = |c: char| c.is_ascii_digit() || c == ',';
    let mut rest = output;
    while let Some(last) = rest.rfind(|c: char| c.is_ascii_digit()) {
        let run = &rest[rest[..last].trim_end_matches(is_in_number).len()..=last];
        let number = run.trim_start_matches(',');
        rest = &rest[..last + 1 - number.len()];
        if rest.ends_with(before) && output[last + 1..].starts_with(after) {
            return number.replace(',', "").parse().ok();
        }
    }
    None
}

impl Checker for CommandChecker {
    fn build(&self) -> &Build {
        &self.build
    }

    fn capabilities(&self) -> Capabilities {
        let needs = |names: &Option<Vec<NamedCapability>>| names.iter().flatten().map(|named| named.0).collect();
        Capabilities {
            refuses: needs(&self.settings.lacks),
            ignores: needs(&self.settings.ignores),
            slowness: 1,
            tells_only_verdicts: self.settings.format.is_none(),
            checks_properties: self.settings.format.is_some()
                || self.settings.verdicts.iter().flatten().any(|rule| rule.verdict == Meaning::Temporal),
            checks_types: false,
            reports_undefined: false,
            dialect: Dialect::Full,
        }
    }

    fn run(&mut self, case: &Case) -> Result<Report> {
        Ok(match self.execute(self.job(case))? {
            Exit::Died { output, .. } if STACK_OVERFLOW.iter().any(|sign| output.contains(sign)) => {
                Report::new(Ending::Stopped(Stop::StackOverflow), output)
            }
            Exit::Died { status, output } if !status.contains("SIGKILL") => {
                let last_words = output.trim().lines().take(2).join(" ");
                Report::new(Ending::Failed(Failure::Crash, format!("{status}: {last_words}")), output)
            }
            exit => exit.into_report(|status, output| self.read(case, status, output)),
        })
    }

    fn set_patience(&mut self, patience: Patience) {
        self.patience = patience;
    }

    fn write_witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        self.witness(evidence, folder)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_count_is_the_whole_number_in_its_place() {
        assert_eq!(super::count("{n} distinct", "1,234 distinct states, 4 initial, depth 234"), Some(1234));
        assert_eq!(super::count("states: {n}", "states: 12, depth 1"), Some(12));
        assert_eq!(super::count("states: {n}", "no count"), None);
        // A search that is quadratic in the output would not get through this.
        let log = format!("7 distinct\n{}", "depth 12, 345\n".repeat(300_000));
        assert_eq!(super::count("{n} distinct", &log), Some(7));
    }
}
