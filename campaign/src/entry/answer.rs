//! What was expected of an input and what each checker said, as entries and `check --json` give them.

use serde::{Deserialize, Serialize};
use tlafuzz_core::measure::data_measures;
use tlafuzz_core::{Case, Verdict};
use tlafuzz_oracles::{Build, Ending, Expected, Failure, Stop};
use tlafuzz_triage::{Outcome, RunResult};

/// A prediction.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Expectation {
    /// `pass`, `counterexample`, `deadlock`, `temporal` or `none`.
    pub verdict: String,
    /// If the search is complete.
    pub distinct_states: Option<usize>,
    /// Of the shortest trace.
    pub trace_steps: Option<usize>,
    /// In words.
    pub account: String,
}

/// One checker's part.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// As in `TLAFUZZ_CHECKERS`.
    pub name: String,
    /// As the checker reports it.
    pub version: String,
    /// Of its build.
    pub sha256: String,
    /// `pass`, `counterexample`, `deadlock`, `temporal`, `fail` or `crash`.
    pub verdict: String,
    /// The kind of a `fail` or a `crash`.
    pub failure: Option<String>,
    /// What the judge made of it.
    pub outcome: String,
    /// Of a disagreement, the id that needs no shrinking. Of known defects, their signatures' with `+` between.
    pub id: Option<String>,
    /// Spent waiting for it.
    pub seconds: f64,
    /// Of its search.
    pub metrics: Metrics,
    /// In words.
    pub account: String,
    /// As ITF.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) trace: Option<String>,
}

/// What a checker tells of its search.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metrics {
    /// In steps.
    pub trace_length: Option<usize>,
    /// As it counts them.
    pub distinct_states: Option<usize>,
    /// The same without the control variables of a graph.
    pub projected_states: Option<usize>,
    /// The edges of a graph that led to new data.
    pub data_actions: Option<usize>,
}

pub(super) const DISAGREE: &str = "disagree";
pub(super) const UNVERIFIED: &str = "unverified";

/// A false assumption is a counterexample without a trace.
fn name_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Deadlock => "deadlock",
        Verdict::Temporal => "temporal",
        _ => "counterexample",
    }
}

impl Expectation {
    /// Of an input that has no prediction, for this reason.
    pub fn none(cause: &str) -> Expectation {
        let account = format!("no prediction ({cause})");
        Expectation { verdict: "none".into(), distinct_states: None, trace_steps: None, account }
    }

    /// Of any input.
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
        Ending::Failed(Failure::Limit(need), _) => format!("limit:{need}"),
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

    /// Without the trace.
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
                projected_states: data.map(|own| own.0).or(report.distinct_states),
                data_actions: data.map(|own| own.1),
            },
            account: format!("{build} {}", result.outcome),
            trace: None,
        }
    }
}
