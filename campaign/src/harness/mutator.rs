//! libFuzzer's mutator and crossover, and what they know of the input that they made last.

use std::cell::{Cell, RefCell};
use std::io::Write;

use fastrand::Rng;
use tlafuzz_core::{Case, Dialect};
use tlafuzz_oracles::{Dice, sha256};

use super::{decoding, recent};
use crate::Input;
use crate::session::Source;

/// The least share of typed mutants among the children of text. With all of them, text would soon fill the corpus.
const TYPED_OF_TEXT: f64 = 0.5;

thread_local! {
    static WANTS_PORTABLE: Cell<bool> = const { Cell::new(true) };
    static LAST: RefCell<Option<(Vec<u8>, Source)>> = const { RefCell::new(None) };
    /// The last input on which no answer could be compared. Its mutants mostly fare the same, and a timeout is dear.
    static FRUITLESS: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
    /// The last parent that was no text, which stands in for one that has no sections.
    static RAW: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// An input, its parent and its operator.
type Child = (Vec<u8>, Vec<u8>, &'static str);

/// Changes one section of an input, or one term of its case.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let parent = data[..size].to_vec();
    make(&parent, None, seed, &mut data[..max_size])
}

/// Takes some sections from another input, or a term from its case.
pub fn cross_over(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    make(first, Some(second), seed, out)
}

fn make(parent: &[u8], donor: Option<&[u8]>, seed: u32, out: &mut [u8]) -> usize {
    let ((_, campaign), mut rng) = (decoding(), Rng::with_seed(!u64::from(seed)));
    let (ratios, is_text) = (&campaign.config.mutator, Case::is_text(parent));
    let is_fruitless = FRUITLESS.with_borrow(|own| own.as_deref() == Some(parent));
    let child = (rng.f64() < ratios.feedback_ratio && !is_fruitless).then(|| {
        let share = if is_text && ratios.typed_ratio > 0.0 {
            ratios.typed_ratio.max(TYPED_OF_TEXT)
        } else {
            ratios.typed_ratio
        };
        let typed = (rng.f64() < share).then(|| by_term(parent, donor, rng.u64(..))).flatten();
        // Text cannot be cut short.
        typed.filter(|own| own.0.len() <= out.len()).or_else(|| by_section(parent, donor, rng.u64(..)))
    });
    let (made, parent, operators) = match child.flatten() {
        None => (fresh(&mut rng), None, vec!["fresh"]),
        Some((made, parent, name)) => match source_of(&parent) {
            // libFuzzer goes on from its last mutant, though that is not in the corpus.
            Some(Source::Mutator { parent, operators }) => (made, parent, [operators, vec![name]].concat()),
            _ => (made, Some(sha256(parent)), vec![name]),
        },
    };
    // Any prefix of raw bytes is an input.
    let size = (&mut *out).write(&made).unwrap_or_default();
    LAST.set(Some((out[..size].to_vec(), Source::Mutator { parent, operators })));
    size
}

/// A random input. If no checker wants the portable dialect, only one in eight has it, for the shapes that are its own.
fn fresh(rng: &mut Rng) -> Vec<u8> {
    let (technique, settings) = (decoding().0, decoding().1.settings());
    let is_wanted = |input: &Vec<u8>| WANTS_PORTABLE.get() || technique.dialect_of(input, settings) == Dialect::Full;
    let mut draw = || technique.random_input(rng.u64(..), settings);
    std::iter::repeat_with(&mut draw).take(2).find(is_wanted).unwrap_or_else(draw)
}

/// Tells the mutator which dialects the running checkers want.
pub(super) fn aim_at(mut dialects: impl Iterator<Item = Dialect>) {
    WANTS_PORTABLE.set(dialects.any(|dialect| dialect == Dialect::Portable));
}

fn by_section(parent: &[u8], donor: Option<&[u8]>, seed: u64) -> Option<Child> {
    let (technique, campaign) = decoding();
    if !Case::is_text(parent) {
        RAW.set(Some(parent.to_vec()));
    }
    let parent = RAW.with_borrow(Clone::clone)?;
    let crossed = donor
        .filter(|own| !Case::is_text(own))
        .map(|own| technique.cross_over(&parent, own, seed, campaign.settings()));
    // Close relatives share most sections.
    Some(match crossed.filter(|own| *own != parent) {
        Some(crossed) => (crossed, parent, "crossover"),
        None => (technique.mutate(&parent, seed, campaign.settings()), parent, "section"),
    })
}

/// A case file, with options of its own.
fn by_term(parent: &[u8], donor: Option<&[u8]>, seed: u64) -> Option<Child> {
    let (technique, campaign) = decoding();
    let read = |bytes| recent::get_or(bytes, || Input::new(bytes, None, *technique, campaign)).ok();
    let (input, donor) = (read(parent)?, donor.and_then(read));
    let donor = donor.as_ref().map(|own| &own.case);
    let (mut case, prediction, name) =
        input.case.bred(input.expected.as_ref().ok(), donor, seed, campaign.settings())?;
    case.options_mut().retain(|key, _| key.starts_with("print."));
    Dice::of(&seed.to_le_bytes()).choose_options(&mut case, Ok(&prediction), &campaign.pace());
    let text = case.to_string().into_bytes();
    // It reads back as the same case, which saves reading it.
    recent::remember(&text, Input { case, expected: Ok(prediction) });
    Some((text, parent.to_vec(), name))
}

/// If libFuzzer goes on from these bytes, it gets a fresh input.
pub(super) fn abandon(bytes: &[u8]) {
    FRUITLESS.set(Some(bytes.to_vec()));
}

/// `None` unless these are the bytes that were made last.
pub(super) fn source_of(bytes: &[u8]) -> Option<Source> {
    LAST.with_borrow(|last| last.as_ref().filter(|(made, _)| made == bytes).map(|(_, source)| source.clone()))
}
