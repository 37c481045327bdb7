//! Makes the next input: a fresh one, or a mutant of a parent's bytes or of one term of its case.

use std::cell::{Cell, RefCell};
use std::io::Write;

use fastrand::Rng;
use tlafuzz_core::{Case, Dialect, Settings, Technique};
use tlafuzz_oracles::{Dice, sha256};

use super::recent;
use crate::{Campaign, Input};

/// The least share of term mutations when the parent is text. If it were 1, text would soon fill the corpus.
const TYPED_OF_TEXT: f64 = 0.5;

thread_local! {
    static WANTS_PORTABLE: Cell<bool> = const { Cell::new(true) };
    static LAST: RefCell<Option<(Vec<u8>, Lineage)>> = const { RefCell::new(None) };
    /// The last input on which no answer could be compared. Its mutants mostly fare the same, and may time out.
    static FRUITLESS: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
    /// The last parent that was raw bytes. Text has no sections, so a section mutation uses this parent instead.
    static RAW: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// How the mutator made an input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lineage {
    /// The SHA-256 of the corpus input that it descends from. `None` if it started as a fresh input.
    pub(crate) parent: Option<String>,
    pub(crate) operators: Vec<&'static str>,
}

/// A mutant, its parent, and the name of the mutation.
type Child = (Vec<u8>, Vec<u8>, &'static str);

/// Writes a new input to `out`, and returns its size. A donor makes it a crossover.
pub(crate) fn make(
    target: &(Technique, Campaign),
    parent: &[u8],
    donor: Option<&[u8]>,
    seed: u32,
    out: &mut [u8],
) -> usize {
    let ((technique, campaign), mut rng) = (target, Rng::with_seed(!u64::from(seed)));
    let ratios = &campaign.config.mutator;
    let is_fruitless = FRUITLESS.with_borrow(|last| last.as_deref() == Some(parent));
    let child = (rng.f64() < ratios.feedback_ratio && !is_fruitless).then(|| {
        let least = if Case::is_text(parent) && ratios.typed_ratio > 0.0 { TYPED_OF_TEXT } else { 0.0 };
        let share = ratios.typed_ratio.max(least);
        let typed = (rng.f64() < share).then(|| by_term(target, parent, donor, rng.u64(..))).flatten();
        // Text cannot be cut short.
        typed.filter(|(text, ..)| text.len() <= out.len()).or_else(|| by_section(target, parent, donor, rng.u64(..)))
    });
    let (made, parent, operators) = match child.flatten() {
        None => (fresh(*technique, campaign.settings(), &mut rng), None, vec!["fresh"]),
        Some((made, parent, name)) => match lineage_of(&parent) {
            // libFuzzer goes on from its last mutant, though that is not in the corpus.
            Some(Lineage { parent, operators }) => (made, parent, [operators, vec![name]].concat()),
            _ => (made, Some(sha256(parent)), vec![name]),
        },
    };
    // Any prefix of raw bytes is an input.
    let size = (&mut *out).write(&made).unwrap_or_default();
    LAST.set(Some((out[..size].to_vec(), Lineage { parent, operators })));
    size
}

/// A random input. If no checker needs the portable dialect, up to two portable inputs are drawn again. The third is
/// kept, since some shapes occur only in that dialect.
fn fresh(technique: Technique, settings: &Settings, rng: &mut Rng) -> Vec<u8> {
    let is_wanted = |input: &Vec<u8>| WANTS_PORTABLE.get() || !technique.is_needlessly_portable(input, settings);
    let mut draw = || technique.random_input(rng.u64(..), settings);
    std::iter::repeat_with(&mut draw).take(2).find(is_wanted).unwrap_or_else(draw)
}

/// Tells the mutator which dialects the running checkers want.
pub(crate) fn set_dialects(mut dialects: impl Iterator<Item = Dialect>) {
    WANTS_PORTABLE.set(dialects.any(|dialect| dialect == Dialect::Portable));
}

/// Mutates one section of the raw bytes, or takes sections from the donor.
fn by_section(
    (technique, campaign): &(Technique, Campaign),
    parent: &[u8],
    donor: Option<&[u8]>,
    seed: u64,
) -> Option<Child> {
    if !Case::is_text(parent) {
        RAW.set(Some(parent.to_vec()));
    }
    let parent = RAW.with_borrow(Clone::clone)?;
    let donor = donor.filter(|donor| !Case::is_text(donor));
    let crossed = donor.map(|donor| technique.cross_over(&parent, donor, seed, campaign.settings()));
    // Close relatives share most sections, so a crossover may change nothing.
    Some(match crossed.filter(|crossed| *crossed != parent) {
        Some(crossed) => (crossed, parent, "crossover"),
        None => (technique.mutate(&parent, seed, campaign.settings()), parent, "section"),
    })
}

/// Mutates one term of the case, and draws new run options. The mutant is the text of a case file.
fn by_term(
    (technique, campaign): &(Technique, Campaign),
    parent: &[u8],
    donor: Option<&[u8]>,
    seed: u64,
) -> Option<Child> {
    let read = |bytes| recent::get_or(bytes, || Input::new(bytes, None, *technique, campaign)).ok();
    let (input, donor) = (read(parent)?, donor.and_then(read));
    let donor = donor.as_ref().map(|donor| &donor.case);
    let (mut case, prediction, name) =
        input.case.random_mutant(input.expected.as_ref().ok(), donor, seed, campaign.settings())?;
    case.options_mut().retain(|key, _| key.starts_with("print."));
    Dice::of(&seed.to_le_bytes()).choose_options(&mut case, Ok(&prediction), &campaign.pace());
    let text = case.to_string().into_bytes();
    // The text would parse to this very case, so caching the case saves the parsing.
    recent::remember(&text, Input { case, expected: Ok(prediction) });
    Some((text, parent.to_vec(), name))
}

/// Marks an input as not worth mutating: asked for a mutant of it, the mutator makes a fresh input.
pub(crate) fn abandon(bytes: &[u8]) {
    FRUITLESS.set(Some(bytes.to_vec()));
}

/// How these bytes were made. `None` unless they are the mutator's last output.
pub(crate) fn lineage_of(bytes: &[u8]) -> Option<Lineage> {
    LAST.with_borrow(|last| last.as_ref().filter(|(made, _)| made == bytes).map(|(_, lineage)| lineage.clone()))
}
