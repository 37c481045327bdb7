//! TLC's part of a witness: the modules, `run.sh`, and a JUnit test.

use std::fs;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use tlafuzz_core::{Case, Need, Prediction, Verdict};

use super::junit::Forbidden;
use super::modes::{DUMP, Plan, SAMPLE, SECOND_OUTPUT};
use super::{MAIN_CLASS, START_UP, Tlc, export, failure, junit, output};
use crate::answer::output::{Output, Statement, THAN_PRINTED};
use crate::host::files::write_files;
use crate::job::Files;
use crate::options::keys::{ASSERT, DUMP_TRACE};
use crate::trace::printed;
use crate::witness::{Evidence, Script, shell_words};
use crate::{Checker, Ending, Failure, Judgement, Symptom, judge};

const RUN: &str = include_str!("../../../witness/tlc.sh");

/// The most unreachable states that a script lists.
const MAX_FORBIDDEN: usize = 5;

impl Tlc {
    /// Writes the witness, and returns what its script prints on this build if the evidence asks for a transcript.
    pub(super) fn witness(&mut self, evidence: &Evidence<'_>, folder: &Path) -> Result<Option<String>> {
        let mut script = Script::new(evidence, folder, |case, prediction| {
            let plan = self.plan(case);
            (plan.job(case), prediction.map(|prediction| right_answers(&plan, prediction)))
        })?;
        let plan = self.plan(evidence.case);
        if evidence.case.rule_violation().is_none() && !evidence.wrong.cause.is_stop() {
            forbid_wrong_output(&mut script, evidence, &plan, folder)?;
            let is_of_export = evidence.wrong.output.as_ref().is_some_and(export::has_written);
            if let Some(job) = plan.export_job(evidence.case, evidence.report, &self.features).filter(|_| is_of_export)
            {
                let command =
                    ["export_tree", export::MAIN_CLASS].into_iter().chain(job.args.iter().map(String::as_str));
                script.after_first_check(&command.collect_vec());
            }
            let count = evidence.prediction.filter(|found| found.verdict() == Verdict::Pass);
            let is_of_dump = evidence.wrong.symptom() == Symptom::WrongStates && plan.dumps_states();
            if let Some(count) = count.and_then(Prediction::distinct_states).filter(|_| is_of_dump) {
                script.after_first_check(&["require_states", &count.to_string()]);
            }
            let states = self.unreachable_states(evidence.case, evidence.prediction)?;
            states.iter().for_each(|state| script.after_first_check(&["forbid", state]));
        }
        // Another build that the script is given still needs the libraries that the case uses.
        let libraries = self.pool.installation.class_path.without_class(MAIN_CLASS).to_string();
        let is_needed = evidence.case.needs(Need::Libraries, None) || DUMP_TRACE.is_in(evidence.case.options());
        let libraries = (is_needed && !libraries.is_empty()).then(|| shell_words([format!(":{libraries}")]));
        let flags = shell_words([self.settings.jvm_flags(false), plan.jvm_flags()].concat());
        let java = format!("jvm {flags} -cp \"$build\"{} \"${{main:-{MAIN_CLASS}}}\"", libraries.unwrap_or_default());
        let file = script.write(&checker_part(&java, evidence), &self.build.location, folder)?;
        // TLC's test class makes one run, in a JVM whose properties are not the test's to choose. The statuses that
        // we give it are those of a violation, and not of a failed assertion.
        if plan.jvm_flags().is_empty() && !ASSERT.is_in(evidence.case.options()) {
            write_files(&folder.join("junit"), self.junit_files(evidence)?)?;
        }
        evidence.transcript(|| self.pool.launcher.run_script(&file, 4 * (self.settings.timeout + START_UP)))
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

    /// A test of the verdict and the counts, or of the absence of what is wrong. There is none if no one run shows that.
    fn junit_files(&mut self, evidence: &Evidence<'_>) -> Result<Files> {
        let (case, prediction) = match evidence.wrong.output {
            Some(_) => (evidence.case, evidence.prediction),
            None => self.case_for_junit(evidence)?,
        };
        let job = self.plan(case).job(case);
        let forbidden = match (&evidence.wrong.output, &evidence.report.ending) {
            (Some(output), _) if let Some(forbidden) = Forbidden::of(output, &job.args) => Some(forbidden),
            (Some(_), _) => return Ok(Vec::new()),
            // A crash may have the status of a refusal.
            (None, Ending::Failed(Failure::Crash, message)) => failure::INTERNAL
                .into_iter()
                .chain(failure::PLACEHOLDERS)
                .find(|sign| message.contains(sign))
                .map(|text| Forbidden { text, file: None }),
            _ => None,
        };
        Ok(junit::files(evidence.id, (case, prediction), job.files.clone(), &self.junit_mode(case), forbidden))
    }

    /// The options of a case as TLC's test class takes them, with their files in its folder for states.
    fn junit_mode(&self, case: &Case) -> junit::Mode {
        let plan = self.plan(case);
        let dump = if plan.is_simulated() { "" } else { "-dump ${metadir}/states" };
        let args = ["-tool -seed 0", dump].into_iter().flat_map(str::split_whitespace).map(String::from);
        // The test has no use for the behaviours' files.
        let flags = plan.mode_flags(case).into_iter().map(|flag| flag.replace(&format!("file={SAMPLE},"), ""));
        junit::Mode {
            root: plan.root(case),
            workers: plan.workers,
            is_simulated: plan.is_simulated(),
            args: args.chain(flags).chain(self.settings.args.clone()).collect(),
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

/// The part of a script that runs TLC, or a checker like it, with the command `start`.
pub(crate) fn checker_part(start: &str, evidence: &Evidence<'_>) -> String {
    let patterns = |signs: &[&str]| shell_words(signs.iter().flat_map(|sign| ["-e", sign]));
    let prediction = evidence.prediction.filter(|_| evidence.case.rule_violation().is_none());
    let mut limits = prediction.map(|prediction| failure::limits_of(evidence.case, prediction)).unwrap_or_default();
    // The wrong run may have had such words too, behind those that make it wrong.
    limits.retain(|sign| !evidence.report.output.contains(sign));
    (RUN.replace("@INTERNAL@", &patterns(&failure::INTERNAL)))
        .replacen("@STOPS@", &patterns(&failure::STOPS.map(|(sign, _)| sign)), 1)
        .replacen("@PLACEHOLDERS@", &patterns(&failure::PLACEHOLDERS), 1)
        .replacen("@LIMITS@", &shell_words(limits), 1)
        .replacen("@START@", start, 1)
}

/// The answers that the script accepts. TLC may stop at either a violation or a deadlock, whichever it meets first.
pub(crate) fn right_answers(plan: &Plan, prediction: &Prediction) -> String {
    let refusal = if prediction.needs.contains(&Need::InvariantInSpecification) { " or an error" } else { "" };
    right_verdicts(plan, prediction) + refusal
}

fn right_verdicts(plan: &Plan, prediction: &Prediction) -> String {
    let is_shortest = plan.is_breadth_first() && !plan.has_no_single_end();
    let shown = [Verdict::Counterexample, Verdict::Deadlock].into_iter().filter_map(|verdict| {
        let steps = prediction.steps_to(verdict)?;
        Some(if is_shortest { format!("{verdict} after {steps} steps") } else { verdict.to_string() })
    });
    let may_pass = plan.is_sampled() && prediction.steps_to(Verdict::Counterexample) != Some(0);
    let answers = match (prediction.verdict(), prediction.distinct_states()) {
        (Verdict::Pass, Some(count)) if !plan.is_sampled() && !plan.has_no_single_end() => {
            return format!("pass, {count} distinct states");
        }
        (verdict @ (Verdict::Pass | Verdict::FalseAssumption), _) => return verdict.to_string(),
        (Verdict::Temporal, _) => vec![Verdict::Temporal.to_string(), Verdict::Counterexample.to_string()],
        _ => shown.chain(prediction.lasso().map(|_| Verdict::Temporal.to_string())).collect(),
    };
    answers.into_iter().chain(may_pass.then(|| "pass".into())).join(" or ")
}

/// Makes the script fail on the very lasso, trace or other output that is wrong, where the verdict does not show that.
pub(crate) fn forbid_wrong_output(
    script: &mut Script,
    evidence: &Evidence<'_>,
    plan: &Plan,
    folder: &Path,
) -> Result<()> {
    wrong_lasso(evidence).iter().for_each(|lasso| script.after_first_check(&["forbid_lasso", lasso]));
    let Evidence { wrong, report, .. } = evidence;
    let (file, text) = match &wrong.output {
        Some(_) if wrong.symptom() == Symptom::MissedViolation => {
            script.after_first_check(&["forbid_pass"]);
            return Ok(());
        }
        Some(Output { statement: Statement::Repeated, text, .. }) => {
            script.after_first_check(&["forbid_twice", text]);
            return Ok(());
        }
        Some(Output { statement: Statement::Missing, text, .. }) => {
            script.after_first_check(&["require_text", text]);
            return Ok(());
        }
        Some(Output { statement: Statement::Unlike(_), .. }) => {
            let args = plan.second_args(evidence.case, report, "").unwrap_or_default();
            script
                .after_first_check(&["require_same"].into_iter().chain(args.iter().map(String::as_str)).collect_vec());
            return Ok(());
        }
        Some(Output { statement: Statement::ZeroStatus, .. }) => {
            script.after_first_check(&["forbid_zero_status"]);
            return Ok(());
        }
        Some(output) => (output.file.as_deref().unwrap_or("output"), output.text.as_str()),
        None if wrong.symptom() == Symptom::WrongTrace && report.trace.as_ref().is_some_and(Vec::is_empty) => {
            script.after_first_check(&["require_trace"]);
            return Ok(());
        }
        None if matches!(report.ending, Ending::Failed(..))
            && let Some(text) = output::repeated_violations(&report.output) =>
        {
            ("output", text)
        }
        // An error that follows a violation may leave the status of that.
        None if let Ending::Failed(_, message) = &report.ending
            && output::has_violation(&report.output) =>
        {
            ("output", message.as_str())
        }
        None if matches!(wrong.symptom(), Symptom::WrongTrace | Symptom::WrongValue) && !plan.is_breadth_first()
            || plan.has_no_single_end() =>
        {
            let Some(trace) = printed_trace(&report.output) else { return Ok(()) };
            ("output", trace)
        }
        None => return Ok(()),
    };
    let is_copy =
        |output: &Output| matches!(&output.statement, Statement::Contradiction(what) if what.contains(THAN_PRINTED));
    let beside = printed_trace(&report.output).filter(|_| wrong.output.as_ref().is_some_and(is_copy));
    script.forbid_written(file, text, beside, folder)?;
    if let Some(args) = plan.second_args(evidence.case, report, "@CHECKPOINT@").filter(|_| file == SECOND_OUTPUT) {
        script.after_first_check(&["run_again"].into_iter().chain(args.iter().map(String::as_str)).collect_vec());
    }
    Ok(())
}

/// The messages from the first state of a trace to its last.
fn printed_trace(output: &str) -> Option<&str> {
    let starts = || output.match_indices("@!@!@STARTMSG 2217:").map(|(at, _)| at);
    let (first, last) = starts().next().zip(starts().last())?;
    Some(&output[first..last + output[last..].find("@!@!@ENDMSG").unwrap_or_default()])
}

/// The lasso that TLC printed, without spaces, if its verdict is right but that lasso is wrong.
fn wrong_lasso(evidence: &Evidence<'_>) -> Option<String> {
    let Evidence { report, wrong, .. } = evidence;
    let is_wrong = wrong.output.is_none() && matches!(wrong.symptom(), Symptom::WrongValue | Symptom::WrongTrace);
    (is_wrong && report.ending == Ending::Verdict(Verdict::Temporal)).then(|| output::shown_behaviour(&report.output))
}
