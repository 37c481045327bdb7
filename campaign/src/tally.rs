//! The counts of a run.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tlafuzz_triage::{Outcome, OutcomeKind, RunResult};

use crate::change::Change;

/// What has become of the inputs so far. It serialises as the summary of `tlafuzz run --json`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tally {
    /// All inputs.
    pub inputs: u64,
    /// The inputs that the mutator made, as opposed to those from the corpus or the seeds.
    pub generated: u64,
    /// The inputs for which some checker's answer was compared with the interpreter's.
    pub compared: u64,
    /// The inputs for which no answer was compared.
    pub inconclusive: u64,
    /// The expressions in the batches whose values were compared.
    pub expressions: u64,
    /// The calls of each library operator in the inputs whose values were compared, by `Module!Name`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub library_calls: BTreeMap<String, u64>,
    /// Disagreements that match a known defect.
    pub known: u64,
    /// Disagreements that no new process repeated.
    pub flaky: u64,
    /// Confirmed disagreements.
    pub findings: u64,
    /// The confirmed disagreements that the baseline has too.
    pub already_there: u64,
    /// Inputs without a prediction on which the checkers differ in a permitted way.
    pub legal_differences: u64,
    /// Stored findings and dropped files that were judged at the start. They are not among the inputs.
    pub replayed: u64,
    /// The time since the checkers were ready.
    pub seconds: f64,
    /// The counts of each checker.
    pub checkers: Vec<CheckerTally>,
}

/// One checker's part of a [`Tally`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CheckerTally {
    /// The checker's name, as in `TLAFUZZ_CHECKERS`.
    pub name: String,
    /// The inputs that the checker was given.
    pub runs: u64,
    /// The runs whose answer was compared.
    pub compared: u64,
    /// The runs by outcome. They add up to `runs`, except in a record from before these were counted.
    pub outcomes: Outcomes,
    /// The runs that were not judged, by reason.
    pub not_judged: BTreeMap<String, u64>,
    /// The runs that ended at a limit, by the capability that the checker lacks.
    pub limits: BTreeMap<String, u64>,
    /// The generated inputs that were not run, by the known defect or the capability at which most like them had ended.
    pub held_back: BTreeMap<String, u64>,
    /// Hits by signature id. A run that matches several signatures counts for each, and they share its time.
    pub known_defects: BTreeMap<String, KnownTally>,
    /// How often the checker gave each verdict.
    pub verdicts: BTreeMap<String, u64>,
    /// The largest bound among the compared runs, if the checker searches to a bound.
    pub deepest: Option<usize>,
    /// The checker's edges that some input took.
    pub edges: usize,
    /// The combinations of a method and the shapes of its operands that some input met.
    pub features: usize,
    /// What has been reached of the methods that differ from the baseline's.
    #[serde(skip_serializing_if = "Change::is_empty")]
    pub change: Change,
    /// Time spent waiting for the checker.
    pub seconds: f64,
}

/// What one known defect has cost.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct KnownTally {
    /// The runs that matched the defect.
    pub hits: u64,
    /// Time spent on showing that the defect was the cause.
    pub seconds: f64,
}

/// A count for each kind of outcome.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Outcomes(BTreeMap<OutcomeKind, u64>);

impl Default for Outcomes {
    fn default() -> Outcomes {
        Outcomes(OutcomeKind::VARIANTS.iter().map(|kind| (*kind, 0)).collect())
    }
}

impl Outcomes {
    /// The count of one kind.
    pub fn get(&self, kind: OutcomeKind) -> u64 {
        self.0.get(&kind).copied().unwrap_or_default()
    }

    pub(crate) fn add(&mut self, kind: OutcomeKind, count: u64) {
        *self.0.entry(kind).or_default() += count;
    }
}

impl fmt::Display for Outcomes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&OutcomeKind::VARIANTS.iter().map(|kind| format!("{kind} {}", self.get(*kind))).join(", "))
    }
}

impl Tally {
    /// Counts a run whose triage was cut short, as unverified.
    pub fn add_cut_short(&mut self, checker: &str, verdict: &str) {
        for tally in self.checkers.iter_mut().filter(|tally| tally.name == checker) {
            tally.runs += 1;
            tally.outcomes.add(OutcomeKind::Unverified, 1);
            *tally.verdicts.entry(verdict.into()).or_default() += 1;
            (self.inputs, self.inconclusive) = (self.inputs + 1, self.inconclusive + 1);
        }
    }

    /// Counts one input, unless no checker was asked.
    pub(crate) fn add(&mut self, results: &[Option<RunResult>], expressions: usize, is_replayed: bool) {
        let any = |test: fn(&Outcome) -> bool| u64::from(results.iter().flatten().any(|result| test(&result.outcome)));
        if is_replayed {
            self.replayed += 1;
        } else {
            self.inputs += any(|_| true);
            self.compared += u64::from(results.iter().flatten().any(RunResult::is_compared));
            self.expressions += expressions as u64;
            self.inconclusive = self.inputs - self.compared;
        }
        self.known += any(|outcome| matches!(outcome, Outcome::Known(_) | Outcome::Skipped(_)));
        self.flaky += any(|outcome| matches!(outcome, Outcome::Flaky(_)));
        self.legal_differences += any(|outcome| matches!(outcome, Outcome::DiffersLegally(_)));
    }

    /// Adds the counts of a process that ran at the same time, on the same corpus.
    pub fn merge(&mut self, other: &Tally) {
        self.inputs += other.inputs;
        self.generated += other.generated;
        self.compared += other.compared;
        self.inconclusive += other.inconclusive;
        self.expressions += other.expressions;
        add_counts(&mut self.library_calls, &other.library_calls);
        self.known += other.known;
        self.replayed += other.replayed;
        self.flaky += other.flaky;
        self.already_there += other.already_there;
        self.legal_differences += other.legal_differences;
        self.findings += other.findings;
        self.seconds = self.seconds.max(other.seconds);
        self.checkers.resize_with(self.checkers.len().max(other.checkers.len()), CheckerTally::default);
        self.checkers.iter_mut().zip(&other.checkers).for_each(|(ours, theirs)| ours.merge(theirs));
    }

    /// This tally without the disagreements that `earlier` had counted.
    pub(crate) fn since(&self, earlier: &Tally) -> Tally {
        Tally {
            known: self.known - earlier.known,
            flaky: self.flaky - earlier.flaky,
            findings: self.findings - earlier.findings,
            already_there: self.already_there - earlier.already_there,
            legal_differences: self.legal_differences - earlier.legal_differences,
            ..self.clone()
        }
    }

    /// The percentage of inputs that were compared, rounded down so that 100 means all.
    pub fn share_compared(&self) -> f64 {
        (self.compared * 1000).checked_div(self.inputs).unwrap_or(0) as f64 / 10.0
    }
}

impl CheckerTally {
    pub(crate) fn merge(&mut self, other: &CheckerTally) {
        self.name.clone_from(&other.name);
        self.runs += other.runs;
        self.compared += other.compared;
        add_counts(&mut self.verdicts, &other.verdicts);
        OutcomeKind::VARIANTS.iter().copied().for_each(|kind| self.outcomes.add(kind, other.outcomes.get(kind)));
        add_counts(&mut self.not_judged, &other.not_judged);
        add_counts(&mut self.limits, &other.limits);
        add_counts(&mut self.held_back, &other.held_back);
        for (id, theirs) in &other.known_defects {
            let known = self.known_defects.entry(id.clone()).or_default();
            (known.hits, known.seconds) = (known.hits + theirs.hits, known.seconds + theirs.seconds);
        }
        self.deepest = self.deepest.max(other.deepest);
        self.change.merge(&other.change);
        (self.edges, self.features) = (self.edges.max(other.edges), self.features.max(other.features));
        self.seconds += other.seconds;
    }
}

pub(crate) fn add_counts(total: &mut BTreeMap<String, u64>, more: &BTreeMap<String, u64>) {
    more.iter().for_each(|(key, count)| *total.entry(key.clone()).or_default() += count);
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Tally { inputs, seconds, findings, .. }, share) = (self, self.share_compared());
        write!(out, "{inputs} inputs in {seconds:.1} s, {share:.1}% compared, {findings} findings")?;
        let optional = [
            (self.already_there, "of them already there"),
            (self.known, "known"),
            (self.replayed, "replayed"),
            (self.expressions, "expressions"),
            (self.flaky, "flaky"),
            (self.legal_differences, "legal differences"),
        ];
        for (count, what) in optional.into_iter().filter(|(count, _)| *count > 0) {
            write!(out, ", {count} {what}")?;
        }
        for checker in &self.checkers {
            let CheckerTally { name, runs, compared, outcomes, edges, features, seconds, deepest, .. } = checker;
            let depth = deepest.map(|depth| format!(" to depth {depth}")).unwrap_or_default();
            write!(
                out,
                "; {name}: {edges} edges, {features} features, {compared} of {runs} compared{depth}, {seconds:.1} s ({outcomes})"
            )?;
        }
        Ok(())
    }
}
