//! Chooses an input's run options, and which checkers get it, from the hash of its bytes.
//!
//! A choice that was stored in the input would pass to all its mutants, and a slow one would soon fill the corpus.

use std::num::NonZeroU16;

use fastrand::Rng;
use sha2::{Digest, Sha256};
use strum::VariantArray;
use tlafuzz_core::{Case, Need, Options, Prediction, Switch, Technique};
use tlafuzz_tla::print::Spelling;

use super::keys::{
    APALACHE_MODE, ApalacheMode, BINARY_SEARCH, COVERAGE, ENCODING, EXPORT, Export, LENGTH, POLYNOMIAL, POLYNOMIALS,
    SIMULATE, STOCK, WORKERS,
};
use super::{errors, modes};
use crate::{Capabilities, Expected};

/// Apalache's work budgets: the usual one, a larger one for a case with a property and for one in eight of the others,
/// and the largest for a third of the cases that have a property or only one behaviour.
const WORK: [usize; 3] = [18, 32, 200];

/// A case of `syntax` gets each way to export its tree one time in this many. An export costs more than TLC's run.
const EXPORT_SIDES: usize = 6;

/// A bounded search may need this many steps more than a lasso has.
pub(crate) const LASSO_SLACK: usize = 1;
/// How many steps to search past the deepest state, so that a wrong lasso has room to close.
const LOOP_ROOM: usize = 4;
/// How many steps Apalache searches while fuzzing, if a case has no prediction.
const UNPREDICTED_LENGTH: usize = 2;

/// A campaign's limits on the options that an input may get. Start from `Pace::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pace {
    /// Whether every checker gets every input, at its whole depth.
    pub is_every: bool,
    /// The SMT encodings to choose from. If there are none, Apalache uses its default.
    pub encodings: Vec<String>,
    /// A cap on the steps that Apalache searches.
    pub max_length: Option<usize>,
}

/// The random numbers of one input.
#[derive(Clone, Copy, Debug)]
pub struct Dice([u8; 32]);

impl Dice {
    /// The dice of an input. The same bytes always give the same rolls.
    pub fn of(input: &[u8]) -> Dice {
        Dice(Sha256::digest(input).into())
    }

    fn roll(self, die: usize, sides: usize) -> usize {
        usize::from(u16::from_le_bytes([self.0[2 * die], self.0[2 * die + 1]])) % sides
    }

    /// Sets the options of a decoded case.
    pub fn choose_options(self, case: &mut Case, expected: Expected<'_>, pace: &Pace) {
        let affordable =
            || expected.map_or(Some(UNPREDICTED_LENGTH), |prediction| self.affordable_length(case, prediction));
        let length = (!pace.is_every && self.roll(3, 512) != 0).then(affordable);
        let length = length.flatten().into_iter().chain(pace.max_length).min();
        let encoding = pace.encodings.get(self.roll(5, pace.encodings.len().max(1))).cloned();
        let mut modes = self.modes(case, expected, length);
        // Such a campaign asks for a whole check of every case.
        if pace.is_every && !case.is_made_by(Technique::MODES) {
            APALACHE_MODE.clear(&mut modes);
        }
        let options = case.options_mut();
        options.extend(modes);
        length.into_iter().for_each(|length| LENGTH.set(options, length));
        encoding.into_iter().for_each(|encoding| ENCODING.set(options, encoding));
    }

    /// The options that choose the checkers' modes. `length` is the bound of Apalache's search, if it has one.
    pub fn modes(self, case: &Case, expected: Expected<'_>, length: Option<usize>) -> Options {
        // The stock queue's threads never end, so it takes a new process.
        let modes = [(SIMULATE, 32), (COVERAGE, 32), (STOCK, 512)].into_iter().enumerate();
        // A simulation fails without an initial state, and may miss a lasso or a rule violation. On a batch of
        // expressions it would only compute the same state hundreds of times.
        let may_simulate = || {
            !expected.is_ok_and(|prediction| prediction.states().len() == 0)
                && case.expressions() == 0
                && !case.needs(Need::Properties, None)
                && case.rule_violation().is_none()
        };
        let mut rolled = modes.filter(|(die, (_, sides))| self.roll(*die, *sides) == 0).map(|(_, (key, _))| key);
        let mode = rolled.find(|key| key.name() != SIMULATE.name() || may_simulate());
        let seed = u64::from_le_bytes(std::array::from_fn(|index| self.0[24 + index]));
        let drawn = expected
            .ok()
            .filter(|_| case.is_made_by(Technique::MODES))
            .map(|prediction| modes::draw(case, prediction, length, seed))
            .or_else(|| errors::draw(case, expected, &mut Rng::with_seed(!seed)));
        let may_export = case.is_made_by(Technique::SYNTAX) && !Spelling::changes_tree(case.options());
        let export = Export::VARIANTS.get(self.roll(8, EXPORT_SIDES)).filter(|_| may_export);
        // With several workers, TLC keeps a copy of each constant's value for each of them.
        let has_two_workers = self.roll(10, 32) == 0 && expected.is_ok() && case.rule_violation().is_none();
        let mut options = Options::new();
        if self.roll(9, 16) == 0 {
            BINARY_SEARCH.set(&mut options, Switch::On);
        }
        // The systems that have a property share a few dozen states, which would else always collide alike.
        if case.needs(Need::Properties, None) && self.roll(11, 2) == 0 {
            POLYNOMIAL.set(&mut options, (self.roll(11, 2 * POLYNOMIALS) / 2) as u8);
        }
        export.into_iter().for_each(|export| EXPORT.set(&mut options, *export));
        if drawn.is_none() && expected.is_ok() && case.rule_violation().is_none() {
            modes::draw_equivalents(&mut options, case, [32, 12], &mut Rng::with_seed(seed));
            // These two test Apalache's passes over terms, and `modes` has few terms.
            let mode = [ApalacheMode::Printed, ApalacheMode::Printed, ApalacheMode::TrueProperty].get(self.roll(15, 8));
            mode.into_iter().for_each(|mode| APALACHE_MODE.set(&mut options, *mode));
        }
        match drawn {
            Some(drawn) => options.extend(drawn),
            None if has_two_workers => WORKERS.set(&mut options, NonZeroU16::MIN.saturating_add(1)),
            None => mode.into_iter().for_each(|key| key.set(&mut options, Switch::On)),
        }
        options
    }

    /// The search length at which Apalache's work budget runs out, or `None` if the whole search fits.
    ///
    /// At each step Apalache translates every action, and the solver's work grows with the states that it may be in.
    fn affordable_length(self, case: &Case, prediction: &Prediction) -> Option<usize> {
        const NODES_IN_A_UNIT: usize = 200;
        let (first, _) = prediction.states().next()?;
        let stutters = case.model().ok()?.reached(Some(first)).ok()?.iter().any(|(next, _)| next == first);
        let has_one_behaviour = !stutters && prediction.states().enumerate().all(|(index, (_, depth))| index == depth);
        // Each step of a search for a lasso is cheap, and few lassos are short.
        let has_property = case.needs(Need::Properties, None);
        let is_deep = (has_one_behaviour || has_property) && self.roll(4, 3) == 0;
        let mut work = WORK[if is_deep { 2 } else { usize::from(has_property || self.roll(4, 8) == 0) }];
        let translation = case.size().div_ceil(NODES_IN_A_UNIT);
        (1..sufficient_length(case, prediction)).find(|step| {
            let so_far = prediction.states().take_while(|(_, depth)| depth <= step);
            let left = work.checked_sub(translation + so_far.filter(|(_, depth)| stutters || depth == step).count());
            left.map(|left| work = left).is_none()
        })
    }

    /// Whether a checker gets the input while fuzzing. `is_held_back` says that a faster checker runs beside it.
    pub fn asks(self, checker: &Capabilities, is_held_back: bool, case: &Case, expected: Expected<'_>) -> bool {
        let needs_any = |needs: &[Need]| needs.iter().any(|need| case.needs(*need, expected.ok()));
        // A refusal shows little, but a checker must not answer wrongly where it should refuse.
        (!is_held_back || case.is_light() || self.roll(6, odds_against(checker, case)) == 0)
            && (self.roll(7, 64) == 0 || !needs_any(&checker.refuses))
            && !needs_any(&checker.ignores)
            && checker.can_refuse(case)
    }
}

/// A slow checker gets a case one time in this many. Its time grows faster than the text, so small cases are favoured.
fn odds_against(checker: &Capabilities, case: &Case) -> usize {
    const USUAL_SIZE: f64 = 650.0;
    let factor = (case.size() as f64 / USUAL_SIZE).powi(4).clamp(0.3, 20.0);
    (checker.slowness as f64 * factor).ceil().max(1.0) as usize
}

/// The depth at which a bounded search has seen all that there is to see.
pub fn sufficient_length(case: &Case, prediction: &Prediction) -> usize {
    let deepest = prediction.states().last().map_or(0, |(_, depth)| depth);
    let lasso = prediction.steps_without_stuttering().map_or(0, |steps| steps + LASSO_SLACK);
    let beyond = if case.needs(Need::Properties, None) { LOOP_ROOM } else { 1 };
    prediction.steps_to(tlafuzz_core::Verdict::Counterexample).unwrap_or(lasso.max(deepest + beyond))
}
