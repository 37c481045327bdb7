//! What was expected of an input and what each checker said, as entries and `check --json` give them.

use serde::{Deserialize, Serialize};
use tlafuzz_core::measure::data_measures;
use tlafuzz_core::{Case, Verdict};
use tlafuzz_oracles::{Build, Ending, Expected, Failure, Stop};
use tlafuzz_triage::{Outcome, RunResult};

/// The stored form of a prediction.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Expectation {
    /// `pass`, `counterexample`, `deadlock`, `temporal` or `none`.
    pub verdict: String,
    /// The number of states, if the search is complete.
    pub distinct_states: Option<usize>,
    /// The length of the shortest trace.
    pub trace_steps: Option<usize>,
    /// The prediction in words.
    pub account: String,
}

/// The stored form of one checker's result.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The checker's name, as in `TLAFUZZ_CHECKERS`.
    pub name: String,
    /// The version that the checker reports.
    pub version: String,
    /// The hash of the checker's build.
    pub sha256: String,
    /// `pass`, `counterexample`, `deadlock`, `temporal`, `fail` or `crash`.
    pub verdict: String,
    /// The kind of a `fail` or a `crash`.
    pub failure: Option<String>,
    /// The outcome of triage, such as `agree`, `known` or `disagree`.
    pub outcome: String,
    /// A disagreement's id before shrinking, or the ids of the matching signatures joined by `+`.
    pub id: Option<String>,
    /// Time spent waiting for the checker.
    pub seconds: f64,
    /// The size of the checker's search.
    pub metrics: Metrics,
    /// The outcome in words.
    pub account: String,
    /// The checker's trace, as ITF.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) trace: Option<String>,
}

/// What a checker tells of its search.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metrics {
    /// The steps in the checker's trace.
    pub trace_length: Option<usize>,
    /// The distinct states, as the checker counts them.
    pub distinct_states: Option<usize>,
    /// The distinct states when the control variables of a graph are ignored.
    pub projected_states: Option<usize>,
    /// The edges of a graph that led to new data.
    pub data_actions: Option<usize>,
}

pub(super) const DISAGREE: &str = "disagree";
pub(super) const UNVERIFIED: &str = "unverified";

/// The stored name of a verdict. A false assumption counts as a counterexample without a trace.
fn name_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Deadlock => "deadlock",
        Verdict::Temporal => "temporal",
        _ => "counterexample",
    }
}

impl Expectation {
    /// The expectation of an input that has no prediction, with the cause.
    pub fn none(cause: &str) -> Expectation {
        let account = format!("no prediction ({cause})");
        Expectation { verdict: "none".into(), distinct_states: None, trace_steps: None, account }
    }

    /// Summarises a case's prediction, or the rule violation for which it must be refused.
    pub fn new(case: &Case, expected: Expected<'_>) -> Expectation {
        match expected {
            _ if let Some(violation) = case.rule_violation() => {
                Expectation { account: violation.to_string(), ..Expectation::none("") }
            }
            Ok(prediction) => Expectation {
                verdict: name_of(prediction.verdict()).into(),
                distinct_states: prediction.distinct_states(),
                trace_steps: prediction.steps_to(prediction.verdict()),
                account: prediction.to_string(),
            },
            Err(cause) => Expectation::none(&cause.to_string()),
        }
    }
}

pub(crate) fn verdict_of(ending: &Ending) -> &'static str {
    match ending {
        Ending::Verdict(verdict) => name_of(*verdict),
        Ending::Failed(Failure::Crash, _) | Ending::Stopped(_) | Ending::Inconclusive(_) => "crash",
        _ => "fail",
    }
}

fn failure_of(ending: &Ending) -> Option<String> {
    Some(match ending {
        Ending::Verdict(_) => return None,
        Ending::Failed(Failure::FrontEnd, _) => "front-end".into(),
        Ending::Failed(Failure::Limit(capability), _) => format!("limit:{capability}"),
        Ending::Failed(Failure::Crash, _) => "exception".into(),
        Ending::Failed(..) => "evaluation".into(),
        Ending::Stopped(Stop::Timeout) => "timeout".into(),
        Ending::Inconclusive(reason) if reason.starts_with("timed out") => "timeout".into(),
        _ => "no-answer".into(),
    })
}

impl Answer {
    /// Whether the checker looked wrong, and that was neither confirmed nor cleared.
    pub fn is_unverified(&self) -> bool {
        self.outcome == UNVERIFIED
    }

    /// Whether the checker was wrong, or looked wrong.
    pub(crate) fn is_suspect(&self) -> bool {
        self.outcome == DISAGREE || self.is_unverified()
    }

    /// Whether the checker gave a verdict or an error.
    pub(crate) fn is_given(&self) -> bool {
        !matches!(self.failure.as_deref(), Some("timeout" | "no-answer"))
    }

    /// Summarises a checker's result, without its trace.
    pub fn new(case: &Case, build: &Build, result: &RunResult) -> Answer {
        let report = &result.report;
        let (outcome, id) = match &result.outcome {
            Outcome::Disagree(wrong) => (DISAGREE, Some(wrong.id(build))),
            Outcome::Flaky(wrong) => ("flaky", Some(wrong.id(build))),
            Outcome::Known(_) | Outcome::Skipped(_) => ("known", Some(result.outcome.known_ids().join("+"))),
            Outcome::Unverified(_, wrong) => (UNVERIFIED, wrong.as_ref().map(|wrong| wrong.id(build))),
            Outcome::Limit(_) => ("limit", None),
            Outcome::Agree => ("agree", None),
            Outcome::Conforms(_) => ("conforms", None),
            _ => ("inconclusive", None),
        };
        let data = report.states.as_ref().and_then(|states| data_measures(case, states));
        Answer {
            name: build.name.clone(),
            version: build.version.clone(),
            sha256: build.sha256.clone(),
            verdict: verdict_of(&report.ending).into(),
            failure: failure_of(&report.ending),
            outcome: outcome.into(),
            id,
            seconds: report.waited.as_secs_f64(),
            metrics: Metrics {
                trace_length: report.trace.as_ref().and_then(|trace| trace.len().checked_sub(1)),
                distinct_states: report.distinct_states,
                projected_states: data.map(|(states, _)| states).or(report.distinct_states),
                data_actions: data.map(|(_, actions)| actions),
            },
            account: format!("{build} {}", result.outcome),
            trace: None,
        }
    }
}
