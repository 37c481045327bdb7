//! TLC's part of a witness: the modules, `run.sh`, and a JUnit test.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tlafuzz_core::{Case, Prediction, Verdict};

use super::{DUMP, MAIN_CLASS, START_UP, Tlc, failure, junit, output};
use crate::library::files_with_library;
use crate::options::SIMULATE;
use crate::witness::{Evidence, Script, words, write_files};
use crate::{Checker, Ending, Judgement, Symptom, judge};

const RUN: &str = include_str!("../../../witness/tlc.sh");

/// That the script names one by one.
const MAX_FORBIDDEN: usize = 5;

impl Tlc {
    /// Returns what the script prints on this build, if the evidence is to show that.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let is_error = !matches!(evidence.report.ending, Ending::Verdict(_));
        let mut script = Script::for_symptom(evidence.wrong.symptom());
        // The model comes last, so that its files are those that stay.
        for (index, (purpose, case, prediction)) in evidence.cases().into_iter().enumerate().rev() {
            if index == 0 && case.rule_violation().is_none() && !evidence.wrong.cause.is_stop() {
                self.wrong_lasso(evidence).iter().for_each(|lasso| script.line_first(&["forbid_lasso", lasso]));
                self.unreachable_states(case, prediction)?
                    .iter()
                    .for_each(|state| script.line_first(&["forbid", state]));
            }
            script.check_first(
                purpose,
                case,
                &self.right_answers(case, prediction),
                is_error || index > 0,
                &self.settings.job(case).args,
            );
            write_files(folder, files_with_library(case))?;
        }
        script.finish(evidence, |variant| self.settings.job(variant).args);
        let internal: Vec<&str> = failure::INTERNAL.into_iter().flat_map(|sign| ["-e", sign]).collect();
        let java = format!("{} -cp \"$build\" {MAIN_CLASS}", words(&self.settings.jvm_flags(false)));
        let run = RUN.replacen("@INTERNAL@", &words(&internal), 1).replacen("@JAVA_ARGS@", &java, 1);
        let file = script.write(&run, &self.build.location, folder)?;

        let (case, prediction) = self.plainest_failure(evidence)?;
        write_files(&folder.join("junit"), junit::files(evidence.id, case, prediction))?;
        evidence.transcript(|| self.pool.launcher.run_script(&file, 4 * (self.settings.timeout + START_UP)))
    }

    /// In the script's words. A checker stops at whichever of a violation and a deadlock it meets first.
    fn right_answers(&self, case: &Case, prediction: Option<&Prediction>) -> String {
        let Some(prediction) = prediction else { return "no crash".into() };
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
            _ => shown.chain(is_simulated.then(|| "pass".into())).collect::<Vec<_>>().join(" or "),
        }
    }

    /// The values in the trace that TLC printed, and where it loops, if the verdict is right and that trace is not.
    fn wrong_lasso(&self, evidence: &Evidence<'_>) -> Option<String> {
        let Evidence { report, wrong, .. } = evidence;
        let is_wrong = report.ending == Ending::Verdict(Verdict::Temporal) && wrong.symptom() > Symptom::FalseViolation;
        let lines = report.output.lines().filter_map(|line| match line.split_once(": ") {
            Some((number, rest)) if rest.starts_with("Back to") || rest.starts_with("Stuttering") => Some(number),
            _ => Some(line).filter(|line| line.starts_with("/\\ ")),
        });
        is_wrong.then(|| lines.collect::<String>().replace(' ', ""))
    }

    /// As TLC prints them. The defect may also spoil the comparison by which a module would tell.
    fn unreachable_states(&mut self, case: &Case, prediction: Option<&Prediction>) -> Result<Vec<String>> {
        let Some(prediction) = prediction.filter(|own| own.distinct_states().is_some() && !case.is_reduced()) else {
            return Ok(Vec::new());
        };
        self.run(case)?;
        let dump = fs::read_to_string(self.pool.launcher.file(DUMP)).unwrap_or_default();
        let is_wrong = |text: &&str| {
            crate::trace::printed::state(text, &case.variables()).is_ok_and(|own| prediction.position(&own).is_none())
        };
        Ok(output::dumped(&dump)
            .filter(is_wrong)
            .take(MAX_FORBIDDEN)
            .map(|text| text.replace([' ', '\n'], ""))
            .collect())
    }

    /// The first case whose verdict or counts are wrong, since those are what a JUnit test can assert.
    fn plainest_failure<'e>(&mut self, evidence: &'e Evidence<'_>) -> Result<(&'e Case, Option<&'e Prediction>)> {
        let first = (evidence.case, evidence.prediction);
        for (case, prediction) in
            evidence.cases().into_iter().filter(|_| !evidence.wrong.cause.is_stop()).map(|(_, case, own)| (case, own))
        {
            let Some(own) = prediction else { continue };
            let mut report = self.run(case)?;
            let is_long =
                report.trace.take().is_some_and(|trace| trace.len().checked_sub(1) != own.steps_to(own.verdict()));
            report.states = None;
            if is_long || matches!(judge(case, Ok(own), &report), Judgement::Disagree(_)) {
                return Ok((case, prediction));
            }
        }
        Ok(first)
    }
}
