//! Writes a JUnit regression test, laid out as in `tlatools/org.lamport.tlatools` of TLC's repository.

use itertools::Itertools;
use tlafuzz_core::{Case, LanguageRule, Prediction, Verdict};

use crate::job::{Files, files_with_library};

/// The statuses with which TLC may end after an error of evaluation. Which one depends on the formula that has it.
const EVALUATION_ERRORS: &[&str] = &["FAILURE_SPEC_EVAL", "FAILURE_SAFETY_EVAL", "FAILURE_LIVENESS_EVAL"];

/// How the test runs TLC.
pub(super) struct Mode {
    pub(super) workers: u32,
    pub(super) is_simulated: bool,
    /// TLC's arguments, other than those that its test class supplies.
    pub(super) args: Vec<String>,
}

/// The test class and its model, both named after the finding's id.
pub(super) fn files(id: &str, case: &Case, prediction: Option<&Prediction>, mode: &Mode) -> Files {
    let capitalised =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    let name: String = id.split(|c: char| !c.is_ascii_alphanumeric()).map(capitalised).collect();
    let models = files_with_library(case).into_iter().map(|(file, text)| (format!("test-model/{name}/{file}"), text));
    models.chain([(format!("test/tlc2/tool/{name}Test.java"), class(&name, case, prediction, mode).into())]).collect()
}

/// The names of the exit statuses that are right.
fn statuses(case: &Case, prediction: Option<&Prediction>, mode: &Mode) -> Vec<&'static str> {
    let violations = ["VIOLATION_ASSUMPTION", "VIOLATION_DEADLOCK", "VIOLATION_SAFETY", "VIOLATION_LIVENESS"];
    let prediction = match (case.rule_violation().map(|violation| violation.rule), prediction) {
        (Some(LanguageRule::UnknownInConfiguration), _) => return vec!["ERROR_CONFIG_PARSE"],
        (Some(LanguageRule::UnassignedVariable), _) => return EVALUATION_ERRORS.to_vec(),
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

fn class(name: &str, case: &Case, prediction: Option<&Prediction>, mode: &Mode) -> String {
    let statuses = statuses(case, prediction, mode);
    let mut lines = vec!["assertTrue(recorder.recorded(EC.TLC_FINISHED));".to_owned()];
    if let Some(prediction) = prediction.filter(|_| case.rule_violation().is_none()) {
        lines.push("assertFalse(recorder.recorded(EC.GENERAL));".into());
        lines.extend(if statuses.len() == 1 { assertions(prediction, mode) } else { Vec::new() });
    }
    // Java writes a string as JSON does.
    let args = mode.args.iter().map(|arg| serde_json::Value::from(arg.as_str())).join(", ");
    format!(
        "package tlc2.tool;

import static org.junit.Assert.*;

import java.util.Arrays;

import org.junit.Test;

import tlc2.output.EC;
import tlc2.tool.liveness.ModelCheckerTestCase;

public class {name}Test extends ModelCheckerTestCase {{

\tpublic {name}Test() {{
\t\tsuper(\"{}\", \"{name}\", new String[] {{ {args} }});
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
\tpublic void testSpec() {{
\t\t{}
\t}}
}}
",
        case.name(),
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
            statuses(&case, case.predict().ok().as_ref(), &Mode { workers: 1, is_simulated: false, args: Vec::new() })
        };
        assert_eq!(allowed("Next == x' = 1", ""), ["SUCCESS"]);
        assert_eq!(allowed("Next == x' = 1  P == [](x = 0)", "PROPERTY P"), ["VIOLATION_SAFETY", "VIOLATION_LIVENESS"]);
        assert!(allowed("Next == x' = x  Inv == <<TRUE>>[x]", "INVARIANT Inv").contains(&"FAILURE_SAFETY_EVAL"));
    }
}
