//! Writes a JUnit regression test, laid out as in `tlatools/org.lamport.tlatools` of TLC's repository.

use itertools::Itertools;
use tlafuzz_core::{Case, LanguageRule, Prediction, Verdict};

use crate::answer::output::{Output, Statement};
use crate::job::Files;

/// The statuses with which TLC may end after an error of evaluation. Which one depends on the formula that has it.
const EVALUATION_ERRORS: &[&str] = &["FAILURE_SPEC_EVAL", "FAILURE_SAFETY_EVAL", "FAILURE_LIVENESS_EVAL"];

/// How the test runs TLC.
pub(super) struct Mode {
    pub(super) workers: u32,
    pub(super) is_simulated: bool,
    /// TLC's arguments, other than those that its test class supplies.
    pub(super) args: Vec<String>,
    /// The module to run, which may be one that extends the case.
    pub(super) root: String,
}

/// Text that the faulty build prints or writes, and a right one does not.
pub(super) struct Forbidden<'f> {
    pub(super) text: &'f str,
    /// The file that holds the text, with the arguments that come before its name. Without one, the text is printed.
    pub(super) file: Option<(&'f str, &'f [String])>,
}

impl<'f> Forbidden<'f> {
    /// The text of a wrong output, if one run with the arguments `args` shows it.
    pub(super) fn of(output: &'f Output, args: &'f [String]) -> Option<Forbidden<'f>> {
        let flags = |file: &str| args.windows(3).find(|three| three[2] == file).map(|three| &three[..2]);
        let file = match output.file.as_deref() {
            Some(file) => Some((file, flags(file)?)),
            None => None,
        };
        let is_shown =
            !output.text.trim().is_empty() && !matches!(output.statement, Statement::Repeated | Statement::Missing);
        is_shown.then_some(Forbidden { text: &output.text, file })
    }
}

/// Java writes a string as JSON does.
fn java_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The test class and its model, both named after the finding's id.
pub(super) fn files(
    id: &str,
    (case, prediction): (&Case, Option<&Prediction>),
    models: Files,
    mode: &Mode,
    forbidden: Option<Forbidden<'_>>,
) -> Files {
    let capitalised =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    let name: String = id.split(|c: char| !c.is_ascii_alphanumeric()).map(capitalised).collect();
    let models = models.into_iter().map(|(file, text)| (format!("test-model/{name}/{file}"), text));
    let class = class(&name, case, prediction, mode, forbidden);
    models.chain([(format!("test/tlc2/tool/{name}Test.java"), class.into())]).collect()
}

/// The names of the exit statuses that are right.
fn statuses(case: &Case, prediction: Option<&Prediction>, mode: &Mode) -> Vec<&'static str> {
    let violations = ["VIOLATION_ASSUMPTION", "VIOLATION_DEADLOCK", "VIOLATION_SAFETY", "VIOLATION_LIVENESS"];
    let prediction = match (case.rule_violation().map(|violation| violation.rule), prediction) {
        (Some(LanguageRule::UnknownInConfiguration), _) => return vec!["ERROR_CONFIG_PARSE"],
        (Some(LanguageRule::UnassignedVariable), _) => return EVALUATION_ERRORS.to_vec(),
        (Some(LanguageRule::UndefinedTerm), _) => {
            return [EVALUATION_ERRORS, &["VIOLATION_ASSERT", "VIOLATION_ASSUMPTION", "ERROR"]].concat();
        }
        (Some(_), _) => return vec!["ERROR_SPEC_PARSE"],
        (None, None) => return [EVALUATION_ERRORS, &violations, &["VIOLATION_ASSERT", "SUCCESS"]].concat(),
        (None, Some(prediction)) => prediction,
    };
    let [false_assumption, deadlock, safety, liveness] = violations;
    let has_lasso = prediction.lasso().is_some();
    let possible = [
        (false_assumption, prediction.verdict() == Verdict::FalseAssumption),
        (deadlock, prediction.steps_to(Verdict::Deadlock).is_some()),
        // TLC checks a property such as `[]P` as an invariant.
        (safety, prediction.steps_to(Verdict::Counterexample).is_some() || has_lasso),
        (liveness, has_lasso),
        ("SUCCESS", prediction.verdict() == Verdict::Pass || mode.is_simulated),
    ];
    possible.into_iter().filter(|(_, is_possible)| *is_possible).map(|(status, _)| status).collect()
}

/// What TLC must have printed, if there is only one right way for it to end.
fn assertions(prediction: &Prediction, mode: &Mode) -> Vec<String> {
    let (verdict, is_shortest) = (prediction.verdict(), mode.workers == 1);
    let shown = match (verdict, prediction.steps_to(verdict), prediction.distinct_states()) {
        _ if mode.is_simulated => None,
        (Verdict::Pass, _, Some(count)) => {
            Some(format!("assertTrue(recorder.recordedWithStringValueAt(EC.TLC_STATS, \"{count}\", 1));"))
        }
        (Verdict::Counterexample, Some(0), _) => {
            Some("assertTrue(recorder.recorded(EC.TLC_INVARIANT_VIOLATED_INITIAL));".into())
        }
        (Verdict::Counterexample | Verdict::Deadlock, Some(steps), _) if is_shortest => {
            Some(format!("assertEquals({}, recorder.getRecords(EC.TLC_STATE_PRINT2).size());", steps + 1))
        }
        _ => None,
    };
    shown.into_iter().collect()
}

fn class(
    name: &str,
    case: &Case,
    prediction: Option<&Prediction>,
    mode: &Mode,
    forbidden: Option<Forbidden<'_>>,
) -> String {
    let statuses = statuses(case, prediction, mode);
    let mut lines = vec!["assertTrue(recorder.recorded(EC.TLC_FINISHED));".to_owned()];
    if let Some(prediction) = prediction.filter(|_| case.rule_violation().is_none()) {
        lines.push("assertFalse(recorder.recorded(EC.GENERAL));".into());
        lines.extend(if statuses.len() == 1 { assertions(prediction, mode) } else { Vec::new() });
    }
    let mut args = mode.args.iter().map(|arg| java_string(arg)).collect_vec();
    if let Some(Forbidden { text, file }) = forbidden {
        let mut written = "printed.toByteArray()".to_owned();
        if let Some((file, flags)) = file {
            let path = format!("Paths.get(System.getProperty(\"java.io.tmpdir\"), {})", java_string(file));
            args.extend(flags.iter().map(|flag| java_string(flag)).chain([format!("{path}.toString()")]));
            written = format!("Files.readAllBytes({path})");
        }
        lines.push(format!("String text = new String({written}, StandardCharsets.UTF_8).replaceAll(\"\\\\s\", \"\");"));
        lines.push(format!("assertFalse(text.contains({}));", java_string(&text.split_whitespace().join(""))));
    }
    let args = args.join(", ");
    format!(
        "package tlc2.tool;

import static org.junit.Assert.*;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.Arrays;

import org.junit.Test;

import tlc2.output.EC;
import tlc2.tool.liveness.ModelCheckerTestCase;
import util.ToolIO;

public class {name}Test extends ModelCheckerTestCase {{

\tprivate final ByteArrayOutputStream printed = new ByteArrayOutputStream();

\tpublic {name}Test() {{
\t\tsuper(\"{}\", \"{name}\", new String[] {{ {args} }});
\t\tToolIO.out = ToolIO.err = new PrintStream(printed, true);
\t}}

\t@Override
\tprotected void assertExitStatus() {{
\t\tassertTrue(\"exit status \" + actualExitStatus, Arrays.asList({}).contains(actualExitStatus));
\t}}

\t@Override
\tprotected int getNumberOfThreads() {{
\t\treturn {};
\t}}

\t@Override
\tprotected boolean checkDeadLock() {{
\t\treturn {};
\t}}

\t// The arguments above say whether to dump the states and to count coverage.
\tprotected boolean doDump() {{ return false; }}
\tprotected boolean doCoverage() {{ return false; }}

\t// These three would load further modules, whose operators replace those under test.
\tprotected boolean doDumpTrace() {{ return false; }}
\tprotected boolean runWithDebugger() {{ return false; }}
\tprotected boolean noGenerateSpec() {{ return true; }}

\t@Test
\tpublic void testSpec() throws IOException {{
\t\tSystem.out.print(printed);
\t\t{}
\t}}
}}
",
        mode.root,
        statuses.iter().map(|status| format!("EC.ExitStatus.{status}")).join(", "),
        mode.workers,
        case.checks_deadlock(),
        lines.join("\n\t\t")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_status_that_a_right_tlc_may_give_is_allowed() {
        let allowed = |definitions: &str, config: &str| {
            let text = format!("---- MODULE M ----\nVARIABLE x\nInit == x = 0\n{definitions}\n====");
            let config = format!("INIT Init NEXT Next {config}");
            let case = Case::read(text.as_bytes(), Some(config.as_bytes()), &|_| None).unwrap();
            statuses(
                &case,
                case.predict().ok().as_ref(),
                &Mode { workers: 1, is_simulated: false, args: Vec::new(), root: String::new() },
            )
        };
        assert_eq!(allowed("Next == x' = 1", ""), ["SUCCESS"]);
        assert_eq!(allowed("Next == x' = 1  P == [](x = 0)", "PROPERTY P"), ["VIOLATION_SAFETY", "VIOLATION_LIVENESS"]);
        assert!(allowed("Next == x' = x  Inv == <<TRUE>>[x]", "INVARIANT Inv").contains(&"FAILURE_SAFETY_EVAL"));
    }
}
