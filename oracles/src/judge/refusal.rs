//! Judges the answer for a case with a rule violation: the checker must refuse it, for that reason and at that place.

use tlafuzz_core::{Case, LanguageRule, RuleViolation};

use super::{Assessment, Disagreement, Expected, Flaw, Symptom};
use crate::{Ending, Failure, Report, Search};

pub(super) fn judge(case: &Case, violation: &RuleViolation, expected: Expected<'_>, report: &Report) -> Assessment {
    let flaw = match (&report.ending, &report.diagnosis) {
        (Ending::Failed(Failure::Crash, _), _) => Flaw::new(Symptom::Crash, ""),
        (Ending::Verdict(_), _) if report.search == Search::Sampled && !violation.is_on_every_behaviour => {
            return Assessment::Inconclusive("the behaviours that it has taken may not lead to the mistake".into());
        }
        (Ending::Verdict(_), _) => Flaw::new(Symptom::MissedViolation, format!("it accepts the {}", violation.rule)),
        (_, None) => return Assessment::Agree,
        // Each operator has words of its own.
        _ if violation.rule == LanguageRule::UndefinedTerm => return Assessment::Agree,
        (_, Some(diagnosis)) if !diagnosis.rules.contains(&violation.rule) => {
            Flaw::new(Symptom::WrongDiagnosis, "it gives another reason")
        }
        (_, Some(diagnosis)) => {
            let is_reported = |lines: &std::ops::RangeInclusive<usize>| {
                diagnosis.lines.iter().any(|said| said.start() <= lines.end() && lines.start() <= said.end())
            };
            match &violation.name {
                Some(name) if !report.output.contains(name) => {
                    Flaw::new(Symptom::WrongDiagnosis, format!("it does not name {name}"))
                }
                _ if violation.lines.iter().all(is_reported) => return Assessment::Agree,
                _ => Flaw::new(Symptom::WrongDiagnosis, "it gives another place, or none"),
            }
        }
    };
    match &report.ending {
        // The checker may meet one of its limits before the rule violation, and may even report both in the same words.
        Ending::Failed(Failure::Limit(need), _) if case.needs(*need, expected.ok()) => Assessment::Limit(*need),
        _ => Assessment::Wrong(Disagreement::with(flaw, violation.to_string(), report).into()),
    }
}
