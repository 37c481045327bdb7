//! Closes the feedback loop: hands libFuzzer its next input, and learns from what that input reached.

use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use tlafuzz_core::{Case, Contexts, Dialect, Technique};

use crate::feedback::mutator::{Mutator, Offer};
use crate::feedback::pairwise::Pairwise;
use crate::feedback::parents::Parents;
use crate::feedback::redraw::Families;
use crate::feedback::rotation::Rotation;
use crate::session::{Session, Source, Tested};
use crate::{Campaign, Input};

/// How many runs' worth a pair of options is charged for one that meets a defect or has no answer to compare.
const WASTED: f64 = 4.0;

/// The input that libFuzzer was last given.
struct Given {
    bytes: Vec<u8>,
    technique: Technique,
    source: Source,
    since: Instant,
}

pub(super) struct Steering {
    mutator: Mutator,
    /// The technique of libFuzzer's own corpus, unless several take turns.
    technique: Technique,
    rotation: Option<Rotation>,
    last: Option<Given>,
    usual: UsualTime,
}

/// The seconds that an input has lately taken.
#[derive(Default)]
struct UsualTime(Option<f64>);

impl UsualTime {
    /// The time of an input, in usual ones. The triage of a finding says nothing of other inputs, so there is a cap.
    fn cost_of(&mut self, seconds: f64) -> f64 {
        let usual = self.0.get_or_insert(seconds);
        let cost = (seconds / usual.max(1e-6)).min(32.0);
        *usual *= 1.0 + (cost - 1.0) / 64.0;
        cost
    }
}

impl Steering {
    pub(super) fn new(
        session: &Session,
        (technique, campaign): &'static (Technique, Campaign),
        rotation: Option<Rotation>,
    ) -> Steering {
        let wants_portable = session.checkers().any(|checker| checker.capabilities().dialect == Dialect::Portable);
        let (parents, pairwise) = (Parents::default(), Pairwise::default());
        let mutator = Mutator {
            campaign,
            parents,
            pairwise,
            contexts: Contexts::default(),
            families: Families::of(session.checkers()),
            wants_portable,
        };
        Steering { mutator, technique: *technique, rotation, last: None, usual: UsualTime::default() }
    }

    /// Writes the next input to `out`, and returns its size.
    pub(super) fn next(&mut self, offer: Offer<'_>, seed: u32, out: &mut [u8]) -> usize {
        let (since, rng) = (Instant::now(), &mut Rng::with_seed(!u64::from(seed)));
        let (technique, stored) = self.rotation.as_mut().map_or((self.technique, None), Rotation::next);
        let (mut bytes, source) = stored.map(|bytes| (bytes, Source::Corpus)).unwrap_or_else(|| {
            let (bytes, lineage) =
                self.mutator.make(technique, self.rotation.is_none().then_some(offer), out.len(), rng);
            (bytes, Source::Mutator(lineage))
        });
        bytes.truncate((&mut *out).write(&bytes).unwrap_or_default());
        self.last.insert(Given { bytes, technique, source, since }).bytes.len()
    }

    /// Whether libFuzzer keeps the corpus, and so needs each input's coverage.
    pub(super) fn leaves_corpus_to_libfuzzer(&self) -> bool {
        self.rotation.is_none()
    }

    /// The technique and source of an input. `None` if several techniques take turns and it is none of theirs.
    pub(super) fn origin_of(&self, bytes: &[u8], of_file: Source) -> Option<(Technique, Source)> {
        match self.last.as_ref().filter(|last| last.bytes == bytes) {
            Some(last) => Some((last.technique, last.source.clone())),
            None => self.rotation.is_none().then_some((self.technique, of_file)),
        }
    }

    /// Credits the input that the session has just tested with what it reached.
    pub(super) fn learn(&mut self, session: &Session, (bytes, input): (&[u8], &Input), tested: &Tested) -> Result<()> {
        let (technique, Mutator { campaign, parents, pairwise, families, .. }) =
            (session.technique(), &mut self.mutator);
        let mut added = parents.observe(session.sightings());
        let seconds =
            self.last.as_ref().filter(|_| !campaign.is_by_count).map(|last| last.since.elapsed().as_secs_f64());
        let cost = seconds.map_or(1.0, |seconds| self.usual.cost_of(seconds));
        if let Some(Given { source: Source::Mutator(lineage), .. }) = self.last.as_ref().filter(|_| tested.is_counted) {
            parents.count(technique, lineage.parent.is_some(), &added, cost);
        }
        let options = || families.steering(input.case.options()).unwrap_or_default();
        if technique == Technique::MODES {
            // A pair of options is to the modes what a feature is to the values, and earns them time likewise.
            let cost = cost.max(1.0) * if tested.is_fertile { 1.0 } else { WASTED };
            added.novelty += pairwise.count(input, &options(), cost) as f64;
        }
        if tested.is_fertile && !added.earned.is_empty() {
            let has_parts = added.earned.iter().any(|sighting| sighting.lines != [0; 2]) && !Case::is_text(bytes);
            let parts = if has_parts { technique.parts_by_line(&input.case, campaign.settings()) } else { Vec::new() };
            parents.add(bytes, (technique, input.case.expressions() > 0, options(), cost), &added.earned, &parts);
        }
        let Some((rotation, last)) = self.rotation.as_mut().zip(self.last.as_ref()) else { return Ok(()) };
        // What stored inputs reach was found earlier, and says nothing of what the technique will find next.
        added.novelty *= f64::from(last.source != Source::Corpus);
        rotation.charge(technique, last.since.elapsed().as_secs_f64(), tested.is_counted, &added);
        let is_kept = tested.adds_coverage && tested.finding.is_none() && last.source != Source::Corpus;
        if is_kept { rotation.keep(technique, bytes) } else { Ok(()) }
    }
}
