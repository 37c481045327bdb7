//! The counts of a run.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tlafuzz_triage::{Outcome, OutcomeKind, RunResult};

use crate::Finding;

/// What has become of the inputs so far. It serialises as the summary of `tlafuzz run --json`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tally {
    /// All inputs.
    pub inputs: u64,
    /// Those that were new, and not from the corpus or the seeds.
    pub generated: u64,
    /// Those for which a checker's answer was compared with the interpreter's.
    pub compared: u64,
    /// The rest.
    pub inconclusive: u64,
    /// In the batches whose values were compared.
    pub expressions: u64,
    /// Disagreements that a signature excuses.
    pub known: u64,
    /// Disagreements that no new process repeated.
    pub flaky: u64,
    /// Confirmed disagreements.
    pub findings: u64,
    /// Those of them that the baseline has too.
    pub already_there: u64,
    /// Inputs without a prediction on which checkers differ as they may.
    pub legal_differences: u64,
    /// Stored findings and dropped files that were judged at the start. They are not among the inputs.
    pub replayed: u64,
    /// Since the checkers were ready.
    pub seconds: f64,
    /// By checker.
    pub checkers: Vec<CheckerTally>,
}

/// One checker's part of a [`Tally`].
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CheckerTally {
    /// As in `TLAFUZZ_CHECKERS`.
    pub name: String,
    /// Inputs that it was given.
    pub runs: u64,
    /// Those on which its answer was compared.
    pub compared: u64,
    /// How its runs ended. They add up to `runs`, except in a record from before these were counted.
    pub outcomes: Outcomes,
    /// Those that were not judged, by the reason.
    pub not_judged: BTreeMap<String, u64>,
    /// By the id of the signature. A run that several explain counts for each, and they share its time.
    pub known_defects: BTreeMap<String, KnownTally>,
    /// How often it gave each verdict.
    pub verdicts: BTreeMap<String, u64>,
    /// The largest bound of those, if it searches to a bound.
    pub deepest: Option<usize>,
    /// Its edges that some input took.
    pub edges: usize,
    /// Time spent waiting for it.
    pub seconds: f64,
}

/// What one known defect has cost.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct KnownTally {
    /// The runs that were put down to it.
    pub hits: u64,
    /// Spent on showing that it was the cause.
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
        let counts = OutcomeKind::VARIANTS.iter().map(|kind| format!("{kind} {}", self.get(*kind)));
        out.write_str(&counts.collect::<Vec<_>>().join(", "))
    }
}

impl Tally {
    /// Counts a run of a checker that was stopped while it was being looked into.
    pub fn add_cut_short(&mut self, checker: &str, verdict: &str) {
        for tally in self.checkers.iter_mut().filter(|tally| tally.name == checker) {
            tally.runs += 1;
            tally.outcomes.add(OutcomeKind::Unverified, 1);
            *tally.verdicts.entry(verdict.into()).or_default() += 1;
            (self.inputs, self.inconclusive) = (self.inputs + 1, self.inconclusive + 1);
        }
    }

    /// Counts one input, unless no checker was asked.
    pub(crate) fn add<'o>(
        &mut self,
        results: impl Iterator<Item = &'o RunResult> + Clone,
        finding: Option<&Finding>,
        expressions: usize,
        is_replayed: bool,
    ) {
        let any = |test: fn(&Outcome) -> bool| u64::from(results.clone().any(|result| test(&result.outcome)));
        if is_replayed {
            self.replayed += 1;
        } else {
            self.inputs += any(|_| true);
            self.compared += u64::from(results.clone().any(RunResult::is_compared));
            self.expressions += expressions as u64;
            self.inconclusive = self.inputs - self.compared;
        }
        self.known += any(|own| matches!(own, Outcome::Known(_) | Outcome::Skipped(_)));
        self.flaky += any(|own| matches!(own, Outcome::Flaky(_)));
        self.legal_differences += any(|own| matches!(own, Outcome::DiffersLegally(_)));
        self.findings += u64::from(finding.is_some());
        self.already_there += u64::from(finding.is_some_and(Finding::is_already_there));
    }

    /// Adds the counts of a process that ran at the same time, on the same corpus.
    pub fn merge(&mut self, other: &Tally) {
        self.inputs += other.inputs;
        self.generated += other.generated;
        self.compared += other.compared;
        self.inconclusive += other.inconclusive;
        self.expressions += other.expressions;
        self.known += other.known;
        self.replayed += other.replayed;
        self.flaky += other.flaky;
        self.already_there += other.already_there;
        self.legal_differences += other.legal_differences;
        self.findings += other.findings;
        self.seconds = self.seconds.max(other.seconds);
        self.checkers.resize_with(self.checkers.len().max(other.checkers.len()), CheckerTally::default);
        self.checkers.iter_mut().zip(&other.checkers).for_each(|(own, theirs)| own.merge(theirs));
    }

    /// Without the hits that were counted by then.
    pub(crate) fn since(&self, earlier: &Tally) -> Tally {
        Tally {
            known: self.known - earlier.known,
            flaky: self.flaky - earlier.flaky,
            findings: self.findings - earlier.findings,
            already_there: self.already_there - earlier.already_there,
            ..self.clone()
        }
    }

    /// In percent, rounded down, so that 100 means all.
    pub fn share_compared(&self) -> f64 {
        (self.compared * 1000).checked_div(self.inputs).unwrap_or(0) as f64 / 10.0
    }
}

impl CheckerTally {
    pub(crate) fn merge(&mut self, other: &CheckerTally) {
        self.name.clone_from(&other.name);
        self.runs += other.runs;
        self.compared += other.compared;
        other.verdicts.iter().for_each(|(verdict, count)| *self.verdicts.entry(verdict.clone()).or_default() += count);
        OutcomeKind::VARIANTS.iter().copied().for_each(|kind| self.outcomes.add(kind, other.outcomes.get(kind)));
        other
            .not_judged
            .iter()
            .for_each(|(reason, count)| *self.not_judged.entry(reason.clone()).or_default() += count);
        for (id, theirs) in &other.known_defects {
            let known = self.known_defects.entry(id.clone()).or_default();
            (known.hits, known.seconds) = (known.hits + theirs.hits, known.seconds + theirs.seconds);
        }
        self.deepest = self.deepest.max(other.deepest);
        self.edges = self.edges.max(other.edges);
        self.seconds += other.seconds;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = self.share_compared();
        write!(
            out,
            "{} inputs in {:.1} s, {share:.1}% compared, {} findings",
            self.inputs, self.seconds, self.findings
        )?;
        for (count, what) in [
            (self.already_there, "of them already there"),
            (self.known, "known"),
            (self.replayed, "replayed"),
            (self.expressions, "expressions"),
            (self.flaky, "flaky"),
            (self.legal_differences, "legal differences"),
        ]
        .into_iter()
        .filter(|own| own.0 > 0)
        {
            write!(out, ", {count} {what}")?;
        }
        for checker in &self.checkers {
            let CheckerTally { name, runs, compared, outcomes, edges, seconds, deepest, .. } = checker;
            let depth = deepest.map(|depth| format!(" to depth {depth}")).unwrap_or_default();
            write!(out, "; {name}: {edges} edges, {compared} of {runs} compared{depth}, {seconds:.1} s ({outcomes})")?;
        }
        Ok(())
    }
}
