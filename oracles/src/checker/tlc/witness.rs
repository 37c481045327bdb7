//! TLC's part of a witness: the modules, `run.sh`, and a JUnit test.

use std::fs;
use std::path::Path;

use tlafuzz_core::Need;
use anyhow::Result;
use itertools::Itertools;
use tlafuzz_core::{Case, Prediction, Verdict};

use super::{DUMP, MAIN_CLASS, START_UP, Tlc, failure, junit, output};
use crate::options::{COVERAGE, SIMULATE};
use crate::trace::printed;
use crate::witness::{Evidence, Script, shell_words, write_files};
use crate::{Checker, Ending, Judgement, Symptom, judge};

const RUN: &str = include_str!("../../../witness/tlc.sh");

/// The most unreachable states that a script lists.
const MAX_FORBIDDEN: usize = 5;

impl Tlc {
    /// Writes the witness, and returns what its script prints on this build if the evidence asks for a transcript.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let mut script = Script::new(evidence, folder, |case, prediction| {
            (self.settings.job(case), prediction.map(|prediction| self.right_answers(case, prediction)))
        })?;
        if evidence.case.rule_violation().is_none() && !evidence.wrong.cause.is_stop() {
            wrong_lasso(evidence).iter().for_each(|lasso| script.after_first_check(["forbid_lasso", lasso]));
            let states = self.unreachable_states(evidence.case, evidence.prediction)?;
            states.iter().for_each(|state| script.after_first_check(["forbid", state]));
        }
        let internal = shell_words(failure::INTERNAL.into_iter().flat_map(|sign| ["-e", sign]));
        // Another build that the script is given still needs the libraries that the case uses.
        let libraries = self.pool.installation.class_path.without_class(MAIN_CLASS);
        let libraries = evidence.case.needs(Need::Libraries, None).then(|| shell_words([format!(":{libraries}")]));
        let flags = shell_words(self.settings.jvm_flags(false));
        let java = format!("{flags} -cp \"$build\"{} {MAIN_CLASS}", libraries.unwrap_or_default());
        let run = RUN.replacen("@INTERNAL@", &internal, 1).replacen("@JAVA_ARGS@", &java, 1);
        let file = script.write(&run, &self.build.location, folder)?;

        let (case, prediction) = self.case_for_junit(evidence)?;
        write_files(&folder.join("junit"), junit::files(evidence.id, case, prediction, &self.junit_mode(case)))?;
        evidence.transcript(|| self.pool.launcher.run_script(&file, 4 * (self.settings.timeout + START_UP)))
    }

    /// The answers that the script accepts. TLC may stop at either a violation or a deadlock, whichever it meets first.
    fn right_answers(&self, case: &Case, prediction: &Prediction) -> String {
        let is_simulated = self.settings.has_option(case, SIMULATE);
        let is_shortest = !is_simulated && self.settings.workers == 1;
        let shown = [Verdict::Counterexample, Verdict::Deadlock].into_iter().filter_map(|verdict| {
            let steps = prediction.steps_to(verdict)?;
            Some(if is_shortest { format!("{verdict} after {steps} steps") } else { verdict.to_string() })
        });
        match (prediction.verdict(), prediction.distinct_states()) {
            (Verdict::Pass, Some(count)) if !is_simulated => format!("pass, {count} distinct states"),
            (verdict @ (Verdict::Pass | Verdict::FalseAssumption), _) => verdict.to_string(),
            (Verdict::Temporal, _) => format!("{} or {}", Verdict::Temporal, Verdict::Counterexample),
            _ => shown.chain(is_simulated.then(|| "pass".into())).join(" or "),
        }
    }

    /// The unreachable states that TLC finds, as it prints them but without spaces. The script compares them as text,
    /// since the defect may also break a comparison in TLA+.
    fn unreachable_states(&mut self, case: &Case, prediction: Option<&Prediction>) -> Result<Vec<String>> {
        let is_complete = |prediction: &&Prediction| prediction.distinct_states().is_some() && !case.is_reduced();
        let Some(prediction) = prediction.filter(is_complete) else { return Ok(Vec::new()) };
        self.run(case)?;
        let dump = fs::read_to_string(self.pool.launcher.file(DUMP)).unwrap_or_default();
        let is_unreachable = |text: &&str| {
            printed::state(text, &case.variables()).is_ok_and(|state| prediction.position(&state).is_none())
        };
        let unreachable = output::dumped(&dump).filter(is_unreachable).take(MAX_FORBIDDEN);
        Ok(unreachable.map(|text| text.replace([' ', '\n'], "")).collect())
    }

    /// The options of a case as TLC's test class takes them, with their files in its folder for states.
    fn junit_mode(&self, case: &Case) -> junit::Mode {
        let is_simulated = self.settings.has_option(case, SIMULATE);
        let search = if is_simulated { "-simulate num=8 -depth 40" } else { "-dump ${metadir}/states" };
        let coverage = if self.settings.has_option(case, COVERAGE) { "-coverage 1" } else { "" };
        let args = ["-seed 0", search, coverage].into_iter().flat_map(str::split_whitespace).map(String::from);
        junit::Mode {
            workers: self.settings.workers,
            is_simulated,
            args: args.chain(self.settings.args.clone()).collect(),
        }
    }

    /// The first case whose verdict or counts are wrong, since those are what a JUnit test can assert.
    fn case_for_junit<'e>(&mut self, evidence: &'e Evidence<'_>) -> Result<(&'e Case, Option<&'e Prediction>)> {
        for (_, case, prediction) in evidence.cases().into_iter().filter(|_| !evidence.wrong.cause.is_stop()) {
            let Some(prediction) = prediction else { continue };
            let mut report = self.run(case)?;
            let steps = prediction.steps_to(prediction.verdict());
            let has_wrong_length = report.trace.take().is_some_and(|trace| trace.len().checked_sub(1) != steps);
            report.states = None;
            if has_wrong_length || matches!(judge(case, Ok(prediction), &report), Judgement::Disagree(_)) {
                return Ok((case, Some(prediction)));
            }
        }
        Ok((evidence.case, evidence.prediction))
    }
}

/// The lasso that TLC printed, without spaces, if its verdict is right but that lasso is wrong.
fn wrong_lasso(evidence: &Evidence<'_>) -> Option<String> {
    let Evidence { report, wrong, .. } = evidence;
    let is_wrong = report.ending == Ending::Verdict(Verdict::Temporal) && wrong.symptom() > Symptom::FalseViolation;
    let lines = report.output.lines().filter_map(|line| match line.split_once(": ") {
        Some((number, rest)) if rest.starts_with("Back to") || rest.starts_with("Stuttering") => Some(number),
        _ => Some(line).filter(|line| line.starts_with("/\\ ")),
    });
    is_wrong.then(|| lines.collect::<String>().replace(' ', ""))
}
