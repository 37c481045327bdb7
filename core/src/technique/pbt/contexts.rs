//! Steers batches towards the operators and operands that a run has seldom put together.
//!
//! A checker has a representation for each way of making a value, and its defects lie where two of them meet. Most
//! random terms repeat the common meetings. A term costs far less to draft than to run, so many are drafted for each.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tlafuzz_tla::syntax::{Expr, Kind, Op, Type};

use super::lending::{borrowing, lender_of};
use super::maker::{FIRST_EXPRESSION, Maker};
use crate::generate::{Sections, Swarm, wrapped};

/// How many other terms are drafted for the place of each expression.
const RIVALS: usize = 16;

/// The same in a portable batch. A symbolic checker takes a hundred times as long for an expression as TLC does.
const PORTABLE_RIVALS: usize = 96;

/// What an expression costs a checker besides its own nodes, in nodes.
const OVERHEAD: usize = 20;

/// How often a run has made each context: an operator, with the forms of its operands. Portable batches are counted
/// apart, since some checkers get no others.
#[derive(Debug, Default)]
pub struct Contexts(FxHashMap<(u64, bool), u32>);

/// What a checker may make of a term, as far as its top shows.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Form {
    Scalar,
    Name,
    Call,
    /// The result of an operator, with whether that has 0, 1 or more operands.
    Result(Op, usize),
}

/// The contexts in a term, but for those of scalars alone, and its number of nodes.
#[derive(Default)]
struct Survey {
    contexts: Vec<u64>,
    size: usize,
}

/// A section, with what its term would add.
struct Draft {
    section: Vec<u8>,
    survey: Survey,
    /// How rare its contexts are, for the time that a checker takes to read it.
    score: f64,
}

impl Survey {
    fn of(term: &Expr) -> Survey {
        let mut survey = Survey::default();
        survey.add(term);
        survey.contexts.sort_unstable();
        survey.contexts.dedup();
        survey
    }

    /// Adds a term. Returns its form, and that of its first operand that is no scalar.
    fn add(&mut self, term: &Expr) -> [Form; 2] {
        if let Some(typed) = wrapped(term) {
            return self.add(&typed.body);
        }
        let (operands, op, mut forms) = (term.children(), term.operator(), [[Form::Scalar; 2]; 3]);
        for (place, operand) in operands.iter().enumerate() {
            let both = self.add(operand);
            forms.get_mut(place).into_iter().for_each(|slot| *slot = both);
        }
        let tops = forms.map(|[top, _]| top);
        let inner = tops.into_iter().find(|top| *top != Form::Scalar);
        self.contexts.extend(inner.map(|_| FxBuildHasher.hash_one((op, tops))));
        // A lazy value hands the operation on to its own operands.
        let lazy = forms.iter().enumerate().filter(|(_, both)| !both.contains(&Form::Scalar));
        self.contexts.extend(lazy.map(|(place, both)| FxBuildHasher.hash_one((op, place, both))));
        self.size += 1;
        let form = match (&term.kind, op) {
            (_, Some(op)) if matches!(op.signature().result, Type::Int | Type::Bool | Type::Str) => Form::Scalar,
            (_, Some(op)) => Form::Result(op, operands.len().min(2)),
            (Kind::Call(_, args), _) if args.is_empty() => Form::Name,
            (Kind::Call(..), _) => Form::Call,
            _ => Form::Scalar,
        };
        [form, inner.unwrap_or(Form::Scalar)]
    }
}

impl Contexts {
    fn draft(&self, maker: &Maker, number: usize, section: Vec<u8>) -> Draft {
        let survey = Survey::of(&maker.draft(number, &section).0.term);
        let rarity =
            |context: &u64| f64::from(1 + self.0.get(&(*context, maker.swarm.is_portable())).unwrap_or(&0)).recip();
        let score = survey.contexts.iter().map(rarity).sum::<f64>() / (survey.size + OVERHEAD) as f64;
        Draft { section, survey, score }
    }

    /// Replaces each expression of a batch by the best of its rivals, and counts its contexts. The lenders stay.
    pub(super) fn steer(&mut self, sections: &mut Sections, swarm: Swarm, rng: &mut Rng) {
        let (is_portable, mut maker) = (swarm.is_portable(), Maker::new(sections, swarm));
        let mut parts = (FIRST_EXPRESSION..).take(maker.count).enumerate();
        for (number, part) in parts.by_ref().take(maker.lenders()) {
            maker.make(number, sections.get(part));
        }
        for (number, part) in parts {
            let mut best = self.draft(&maker, number, sections.get(part).to_vec());
            for _ in 0..if is_portable { PORTABLE_RIVALS } else { RIVALS } {
                if rng.u8(..4) > 0 {
                    sections.mutate(part, rng);
                } else {
                    sections.renew(part, rng);
                }
                let rival = self.draft(&maker, number, borrowing(sections.get(part), lender_of(&best.section)));
                best = if rival.score > best.score { rival } else { best };
                sections.set(part, &best.section);
            }
            best.survey
                .contexts
                .into_iter()
                .for_each(|context| *self.0.entry((context, is_portable)).or_default() += 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::{CaseKind, Settings, Technique};

    #[test]
    fn steered_batches_have_more_contexts_for_their_size() {
        let (technique, settings) = (Technique::PBT, Settings { kind: Some(CaseKind::Expr), ..Settings::default() });
        let [steered, random] = [true, false].map(|is_steered| {
            let (mut contexts, mut seen, mut size) = (Contexts::default(), FxHashSet::default(), 0);
            for seed in 0..6 {
                let input = technique.random_input(seed, &settings);
                let input = if is_steered {
                    technique.with_rare_contexts(input, &mut contexts, seed, &settings)
                } else {
                    input
                };
                let (case, prediction) = technique.decode(&input, &settings);
                assert_eq!(case.check_claim(&prediction.unwrap_or_else(|cause| panic!("{cause}\n{case}"))), Ok(()));
                seen.extend(case.spec().roots().into_iter().flat_map(|root| Survey::of(root).contexts));
                size += case.size();
            }
            seen.len() as f64 / size as f64
        });
        assert!(steered > 1.2 * random, "{steered} {random}");
    }
}
