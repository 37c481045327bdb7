//! Takes one input at a time through the checkers, the judge and the store.

mod finding;
mod replay;
mod slot;
mod source;
mod storing;

use std::cell::RefCell;
use std::iter::zip;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
pub use finding::Finding;
use slot::CheckerSlot;
pub(crate) use source::Source;
use tlafuzz_core::Technique;
use tlafuzz_core::measure::{OPERATOR_PAIRS, operator_pairs};
use tlafuzz_oracles::{Checker, Dice};
use tlafuzz_triage::{OutcomeKind, RunResult, Triager};

use crate::change::Change;
use crate::feedback::coverage::Coverage;
use crate::feedback::parents::Sighting;
use crate::health::ensure_answers;
use crate::store::journal::Journal;
use crate::{Campaign, CheckerTally, How, Input, Tally};

/// The running checkers of one fuzzing process, with their coverage and counts.
pub(crate) struct Session {
    technique: Technique,
    campaign: &'static Campaign,
    triagers: Vec<Triager>,
    slots: Vec<CheckerSlot>,
    /// The pairs of operators in the cases, which stand in for coverage if no checker has any.
    operator_pairs: Coverage,
    /// The checkers' set-up hash, if a corpus input's stored coverage may stand in for a run.
    setup: Option<String>,
    journal: Option<Journal>,
    /// What each checker made of the last replayed input.
    last_accounts: String,
    /// The entries that the last input left unverified.
    last_unverified: Vec<PathBuf>,
    /// The entries of the runs whose triage is under way.
    pending: Rc<RefCell<Vec<PathBuf>>>,
    /// Whether a finding gets a folder before it is shrunk, as in `tlafuzz run`, which goes on past findings.
    files_before_shrinking: bool,
    tally: Tally,
    started: Instant,
}

/// What became of one input.
#[derive(Default)]
pub(crate) struct Tested {
    pub(crate) finding: Option<Finding>,
    /// Whether some checker ran it.
    pub(crate) is_counted: bool,
    pub(crate) adds_coverage: bool,
    /// Whether it is worth mutating. The children of a defect, a refusal or a timeout mostly fare the same.
    pub(crate) is_fertile: bool,
}

/// Runs a case on every checker, and without a prediction compares them with each other.
pub fn check_all(triagers: &mut [Triager], input: &Input) -> Result<Vec<Option<RunResult>>> {
    check_all_by(triagers, input, |_, triager| Some(triager.check(&input.case, input.expected.as_ref())))
}

/// Calls `check` with each checker and its index. It returns `None` for a checker that is not asked.
fn check_all_by(
    triagers: &mut [Triager],
    input: &Input,
    check: impl Fn(usize, &mut Triager) -> Option<Result<RunResult>>,
) -> Result<Vec<Option<RunResult>>> {
    let checked = triagers.iter_mut().enumerate().map(|(index, triager)| check(index, triager).transpose());
    let mut results = checked.collect::<Result<Vec<_>>>()?;
    if let Err(cause) = &input.expected {
        Triager::conform(triagers, &mut results, &input.case, cause)?;
    }
    Ok(results)
}

impl Session {
    /// Starts the campaign's checkers, and makes sure that they answer.
    pub(crate) fn start(campaign: &'static Campaign, technique: Technique) -> Result<Session> {
        let (mut triagers, mut tally, mut slots) = (campaign.start_checkers()?, Tally::default(), Vec::new());
        for triager in &mut triagers {
            let (changed, checker) = (triager.changed_edges(), triager.checker_mut());
            ensure_answers(checker, technique, campaign)?;
            tally.checkers.push(CheckerTally {
                name: checker.build().name.clone(),
                change: Change::of(&changed),
                ..CheckerTally::default()
            });
            slots.push(CheckerSlot::new(checker.edges(), changed));
        }
        let has_coverage = campaign.in_process.is_some() || slots.iter().any(|slot| !slot.coverage.last.is_empty());
        Ok(Session {
            technique,
            campaign,
            triagers,
            slots,
            operator_pairs: Coverage::new(if has_coverage { 0 } else { OPERATOR_PAIRS }),
            setup: None,
            journal: None,
            last_accounts: String::new(),
            last_unverified: Vec::new(),
            pending: Rc::default(),
            files_before_shrinking: false,
            tally,
            started: Instant::now(),
        })
    }

    /// From now on each finding gets a folder before it is shrunk.
    pub(crate) fn file_before_shrinking(&mut self) {
        self.files_before_shrinking = true;
    }

    /// Starts the clock and the record of the run.
    pub(crate) fn start_journal(&mut self, how: How) -> Result<()> {
        self.started = Instant::now();
        self.keep_pending();
        let mut journal = Journal::start(self.campaign, how, self.checkers(), &self.tally)?;
        // No input will be the first to take the edges that the reproducers have taken.
        self.slots.iter().enumerate().for_each(|(index, slot)| journal.add_edges(index, &slot.untold[0], 0.0));
        self.journal = Some(journal);
        Ok(())
    }

    /// The technique of the current input.
    pub(crate) fn technique(&self) -> Technique {
        self.technique
    }

    pub(crate) fn turn_to(&mut self, technique: Technique) {
        if std::mem::replace(&mut self.technique, technique) != technique {
            self.keep_pending();
        }
    }

    pub(crate) fn save_journal(&mut self) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.save(self.campaign, &self.tally))
    }

    /// From now on a corpus input is not run again on builds that have agreed on it.
    pub(crate) fn trust_stored_coverage(&mut self) {
        self.setup = self.campaign.setup_hash(self.checkers());
    }

    /// Judges one input. An `Err` means that the run cannot go on.
    pub(crate) fn test(&mut self, bytes: &[u8], input: &Input, source: &Source) -> Result<Tested> {
        input.check_rules()?;
        if let Err(contradiction) = input.check_claim() {
            return Ok(Tested { finding: Some(Finding::Ours(contradiction)), ..Tested::default() });
        } else if *source == Source::Corpus && self.recall(bytes, input) {
            return Ok(Tested { is_fertile: true, ..Tested::default() });
        }
        let (asked, (case, expected)) = (self.whom_to_ask(bytes, input, source), input.parts());
        let results = check_all_by(&mut self.triagers, input, |index, triager| match source {
            Source::Stored(suspect) if suspect.checker == Some(index) => {
                Some(triager.check_stored(case, expected, suspect.stored))
            }
            Source::Mutator(_) => asked[index].then(|| triager.check_generated(case, expected)),
            _ => asked[index].then(|| triager.check(case, expected)),
        })?;
        let adds_coverage = source.is_input() && self.count(input, &results);
        let finding = self.keep(bytes, input, source, &results, adds_coverage)?;
        let mut asked = zip(&results, &self.triagers).filter_map(|(result, triager)| Some((result.as_ref()?, triager)));
        let has_values = asked.any(|(result, triager)| triager.has_compared_values(result));
        let expressions = if has_values { input.case.expressions() } else { 0 };
        self.tally.add(&results, expressions, !source.is_input());
        for call in input.case.library_calls().into_iter().filter(|_| has_values) {
            *self.tally.library_calls.entry(call).or_default() += 1;
        }
        self.tally.findings += u64::from(finding.is_some());
        self.tally.already_there += u64::from(finding.as_ref().is_some_and(Finding::is_already_there));
        self.tally.generated += u64::from(matches!(source, Source::Mutator(_)) && results.iter().any(Option::is_some));
        self.tally.seconds = self.started.elapsed().as_secs_f64();
        if finding.is_some() || self.journal.as_ref().is_some_and(Journal::is_due) {
            self.save_journal()?;
        }
        let is_wrong = |result: &RunResult| matches!(result.outcome.kind(), OutcomeKind::Finding | OutcomeKind::Known);
        let is_fertile =
            results.iter().flatten().any(RunResult::is_compared) && !results.iter().flatten().any(is_wrong);
        Ok(Tested { finding, is_counted: results.iter().any(Option::is_some), adds_coverage, is_fertile })
    }

    /// Whether each checker gets an input.
    fn whom_to_ask(&mut self, bytes: &[u8], input: &Input, source: &Source) -> Vec<bool> {
        if let Source::Reproducer(checker) = source {
            return (0..self.triagers.len()).map(|index| index == *checker).collect();
        }
        let (dice, asks_all) = (Dice::of(bytes), source.is_for_all() || self.campaign.pace().is_every);
        let fastest = self.checkers().map(|checker| checker.capabilities().slowness).min();
        let (case, expected) = input.parts();
        let is_asked = |(triager, tally): (&mut Triager, &mut CheckerTally)| {
            let capabilities = triager.checker().capabilities();
            let is_due = asks_all || dice.asks(&capabilities, Some(capabilities.slowness) > fastest, case, expected);
            if !is_due || !triager.checker().has_libraries_of(case) {
                return false;
            }
            let is_optional = !asks_all && matches!(source, Source::Mutator(_));
            let dead_end = is_optional.then(|| triager.holds_back(case, expected)).flatten();
            dead_end.map(|cause| *tally.held_back.entry(cause).or_default() += 1).is_none()
        };
        zip(&mut self.triagers, &mut self.tally.checkers).map(is_asked).collect()
    }

    /// Takes an input's coverage from its entry, if that was made with the same case and set-up.
    fn recall(&mut self, bytes: &[u8], input: &Input) -> bool {
        let recalled = self.setup.as_ref().and_then(|setup| {
            let entry = self.campaign.covering_entry(bytes).filter(|entry| entry.case == input.case.to_string())?;
            entry.coverage(setup, self.coverage().map(<[u8]>::len).sum())
        });
        let Some(mut rest) = recalled.as_deref() else { return false };
        for index in 0..self.slots.len() {
            let counts;
            (counts, rest) = rest.split_at(self.slots[index].coverage.last.len());
            self.slots[index].counters_of(None);
            self.cover(index, counts);
        }
        true
    }

    /// Records the coverage and the outcomes of an input. Returns whether it added coverage.
    fn count(&mut self, input: &Input, results: &[Option<RunResult>]) -> bool {
        let mut is_new =
            !self.operator_pairs.last.is_empty() && self.operator_pairs.record(&operator_pairs(&input.case));
        for (index, result) in results.iter().enumerate() {
            let counts = self.slots[index].counters_of(result.as_ref().map(|result| &result.report));
            is_new |= self.cover(index, &counts);
            if let Some(result) = result {
                self.slots[index].count(result, input.expected.is_ok(), &mut self.tally.checkers[index]);
            }
        }
        if let Some(journal) = self.journal.as_mut().filter(|_| results.iter().any(Option::is_some)) {
            journal.add_case(self.technique, &input.case);
        }
        is_new
    }

    fn cover(&mut self, index: usize, counts: &[u8]) -> bool {
        let (slot, tally) = (&mut self.slots[index], &mut self.tally.checkers[index]);
        let is_new = slot.coverage.record(counts);
        let (edges, features): (Vec<u32>, Vec<u32>) =
            slot.coverage.new_edges.iter().partition(|counter| (**counter as usize) < slot.edges);
        edges.iter().filter_map(|edge| slot.change_at(*edge as usize)).for_each(|at| tally.change.reach(at));
        (tally.edges, tally.features) = (tally.edges + edges.len(), tally.features + features.len());
        if let Some(journal) = &mut self.journal {
            journal.add_edges(index, &edges, self.started.elapsed().as_secs_f64());
        }
        zip(&mut slot.untold, [edges, features]).for_each(|(untold, new)| untold.extend(new));
        is_new
    }

    /// What the last input hit.
    pub(crate) fn sightings(&self) -> impl Iterator<Item = Sighting> {
        let of_operators = |counter| Sighting { counter, is_edge: true, is_changed: false, lines: [0; 2] };
        let mut next = self.operator_pairs.last.len();
        let of_checkers = self.slots.iter().flat_map(move |slot| {
            next += slot.coverage.last.len();
            slot.sightings(next - slot.coverage.last.len())
        });
        self.operator_pairs.hit().map(of_operators).chain(of_checkers)
    }

    pub(crate) fn tally(&self) -> &Tally {
        &self.tally
    }

    pub(crate) fn checkers(&self) -> impl Iterator<Item = &dyn Checker> {
        self.triagers.iter().map(Triager::checker)
    }

    /// The last input's edge counts, for each checker.
    pub(crate) fn coverage(&self) -> impl Iterator<Item = &[u8]> {
        self.slots.iter().map(|slot| &slot.coverage).chain([&self.operator_pairs]).map(|coverage| &coverage.last[..])
    }

    /// The edges and the features of each checker that have first been hit since the last call.
    pub(crate) fn take_new_edges(&mut self) -> Vec<[Vec<u32>; 2]> {
        self.slots.iter_mut().map(|slot| std::mem::take(&mut slot.untold)).collect()
    }
}

impl Drop for Session {
    /// libFuzzer ends a run by calling `exit`, which drops what the main thread holds.
    fn drop(&mut self) {
        self.save_journal().unwrap_or_else(|cause| eprintln!("tlafuzz: {cause:#}"));
    }
}
