//! One `cargo fuzz run` on an empty corpus, and what its log says.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tlafuzz_core::Technique;
use tlafuzz_testkit::{cargo_fuzz, fuzz_target};

use crate::lab::Lab;

pub(crate) struct Fuzzed {
    lab: Lab,
    target: Technique,
    checker: String,
    pub(crate) log: String,
}

/// The counts in a line such as "tlafuzz: 1500 inputs in 43.6 s, ..., 900 expressions; tlc: 6824 edges, ..., 33.5 s".
pub(crate) struct Counts {
    pub(crate) inputs: u64,
    pub(crate) seconds: f64,
    pub(crate) expressions: f64,
    pub(crate) waited: f64,
}

impl Fuzzed {
    pub(crate) fn run(target: Technique, checker: &str, flags: &[&str], variables: &[(&str, &OsStr)]) -> Fuzzed {
        Fuzzed::configured("", target, checker, flags, variables)
    }

    pub(crate) fn configured(
        config: &str,
        target: Technique,
        checker: &str,
        flags: &[&str],
        variables: &[(&str, &OsStr)],
    ) -> Fuzzed {
        fuzz_target(target.name());
        let mut run = Fuzzed { lab: Lab::new(checker, config), target, checker: checker.into(), log: String::new() };
        fs::create_dir(run.corpus()).expect("a folder");
        let mut command = run.command(&run.corpus());
        command
            .args([&format!("-seed={}", env::var("TLAFUZZ_SEED").unwrap_or("1".into())), "-verbosity=0"])
            .arg(format!("-exact_artifact_path={}", run.lab.path("crasher").display()));
        let output = command.args(flags).envs(variables.iter().copied()).output().expect("cargo fuzz runs");
        run.log = String::from_utf8_lossy(&output.stderr).into_owned();
        run
    }

    fn command(&self, input: &Path) -> Command {
        let mut command = cargo_fuzz(&["run", self.target.name()]);
        command.arg(input).arg("--").env("TLAFUZZ_CORPUS", self.lab.path("c")).env("TLAFUZZ_CHECKERS", &self.checker);
        command
    }

    pub(crate) fn corpus(&self) -> PathBuf {
        self.lab.path("corpus")
    }

    fn counts(&self) -> impl DoubleEndedIterator<Item = Counts> {
        self.log.lines().filter_map(|line| {
            let words: Vec<&str> = line.strip_prefix("tlafuzz: ")?.split(' ').collect();
            let before = |unit: &str| words.windows(2).find(|pair| pair[1].starts_with(unit))?[0].parse::<f64>().ok();
            Some(Counts {
                inputs: before("inputs")? as u64,
                seconds: before("s,")?,
                expressions: before("expressions").unwrap_or_default(),
                waited: words[words.len() - 2].parse().ok()?,
            })
        })
    }

    /// The counts after the warm-up and at the end. libFuzzer's are higher, by the inputs that no checker is given.
    pub(crate) fn counts_from(&self, warm_up: u64) -> [Counts; 2] {
        let ends = self.counts().find(|counts| counts.inputs == warm_up).zip(self.counts().next_back());
        let ends = ends.filter(|_| !self.lab.path("crasher").exists());
        ends.unwrap_or_else(|| panic!("it ended early, in {}:\n{}", self.lab.keep().display(), self.log)).into()
    }

    /// Says how soon the run found a crasher that is no finding on the usual build with the shipped signatures.
    pub(crate) fn account(self) -> String {
        let effort =
            self.counts().next_back().map(|counts| format!("{:.0} s, {} inputs", counts.seconds, counts.inputs));
        let (effort, crasher) = (effort.unwrap_or_else(|| self.log.clone()), self.lab.path("crasher"));
        match crasher.exists().then(|| self.command(&crasher).output().expect("cargo fuzz runs").status.success()) {
            None => format!("NOT FOUND in {effort}"),
            Some(true) => format!("found in {effort}"),
            Some(false) => {
                format!("ANOTHER FINDING after {effort}, kept in {}:\n{}", self.lab.keep().display(), self.log)
            }
        }
    }
}
