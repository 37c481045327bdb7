//! Writes a JUnit regression test, laid out as in `tlatools/org.lamport.tlatools` of TLC's repository.

use tlafuzz_core::{Case, LanguageRule, Prediction, Verdict};

use crate::job::{Files, files_with_library};

/// The test class and its model, both named after the finding's id.
pub(super) fn files(id: &str, case: &Case, prediction: Option<&Prediction>) -> Files {
    let capitalised =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    let name: String = id.split(|c: char| !c.is_ascii_alphanumeric()).map(capitalised).collect();
    let models = files_with_library(case).into_iter().map(|(file, text)| (format!("test-model/{name}/{file}"), text));
    models.chain([(format!("test/tlc2/tool/{name}Test.java"), class(&name, case, prediction).into())]).collect()
}

fn class(name: &str, case: &Case, prediction: Option<&Prediction>) -> String {
    let mut assertions = vec!["assertTrue(recorder.recorded(EC.TLC_FINISHED));".to_owned()];
    let status = match prediction
        .map(|right| (right.verdict(), right.steps_to(right.verdict()), right.distinct_states()))
    {
        _ if let Some(violation) = case.rule_violation() => match violation.rule {
            LanguageRule::UnknownInConfiguration => "ERROR_CONFIG_PARSE",
            LanguageRule::UnassignedVariable => "FAILURE_SPEC_EVAL",
            _ => "ERROR_SPEC_PARSE",
        },
        Some((Verdict::Temporal, ..)) => "VIOLATION_LIVENESS",
        Some((Verdict::Pass, _, count)) => {
            assertions.push("assertTrue(recorder.recorded(EC.TLC_SUCCESS));".into());
            let counted =
                |count| format!("assertTrue(recorder.recordedWithStringValueAt(EC.TLC_STATS, \"{count}\", 1));");
            assertions.extend(count.map(counted));
            "SUCCESS"
        }
        Some((Verdict::Counterexample, Some(0), _)) => {
            assertions.push("assertTrue(recorder.recorded(EC.TLC_INVARIANT_VIOLATED_INITIAL));".into());
            "VIOLATION_SAFETY"
        }
        Some((verdict, Some(steps), _)) => {
            assertions.push(format!("assertEquals({}, recorder.getRecords(EC.TLC_STATE_PRINT2).size());", steps + 1));
            if verdict == Verdict::Deadlock { "VIOLATION_DEADLOCK" } else { "VIOLATION_SAFETY" }
        }
        Some(_) => "VIOLATION_ASSUMPTION",
        None => "FAILURE_SPEC_EVAL",
    };
    assertions.push("assertFalse(recorder.recorded(EC.GENERAL));".into());
    format!(
        "package tlc2.tool;

import static org.junit.Assert.*;

import org.junit.Test;

import tlc2.output.EC;
import tlc2.tool.liveness.ModelCheckerTestCase;

public class {name}Test extends ModelCheckerTestCase {{

\tpublic {name}Test() {{
\t\tsuper(\"{}\", \"{name}\", EC.ExitStatus.{status});
\t}}

\t@Override
\tprotected boolean checkDeadLock() {{
\t\treturn {};
\t}}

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
        case.checks_deadlock(),
        assertions.join("\n\t\t")
    )
}
