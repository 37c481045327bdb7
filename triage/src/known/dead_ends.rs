//! Learns which kinds of case only end in a known error or at a limit, so that a run spends few of its inputs on them.

use std::collections::BTreeMap;

use tlafuzz_core::Need;

/// The fewest errors from which a kind of case is taken for a dead end.
const MIN_ERRORS: u64 = 2;

/// The fewest cases from which a kind is cleared.
const ENOUGH_CASES: u64 = 24;

/// Of the cases of a dead end, one in this many is still run. That shows it if they no longer end so.
const ONE_IN: u64 = 8;

/// While every one of them ends in an error, each error halves their share, down to one in this many.
const AT_LEAST_ONE_IN: u64 = 64;

/// A kind of case that has ended in an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// It has the pattern, options and capability of the form with this index in the catalogue.
    Form(usize),
    /// It needs this capability.
    Limit(Need),
}

#[derive(Default)]
struct Record {
    cases: u64,
    /// The cases that ended in this kind's error or at its limit, and so had no answer to compare.
    errors: u64,
    /// The cases that were held back since the last that was let through.
    held_back: u64,
}

#[derive(Default)]
pub(super) struct DeadEnds(BTreeMap<Kind, Record>);

impl Record {
    /// Whether three in four cases end in an error.
    fn is_dead_end(&self) -> bool {
        self.errors >= MIN_ERRORS && 4 * self.errors >= 3 * self.cases
    }

    /// Whether at most one case in three ends in an error. Further cases that do not would teach nothing, and telling
    /// a case's kinds is dear.
    fn is_cleared(&self) -> bool {
        self.cases >= ENOUGH_CASES && 3 * self.errors <= self.cases
    }

    fn one_in(&self) -> u64 {
        let halvings = if self.errors == self.cases { self.errors - MIN_ERRORS } else { 0 };
        ONE_IN << halvings.min((AT_LEAST_ONE_IN / ONE_IN).ilog2().into())
    }
}

impl DeadEnds {
    /// Counts a run. `causes` are what ended it in an error, if anything did, and `is_of` tells the kinds of its case.
    pub(super) fn count(&mut self, causes: &[Kind], is_of: impl Fn(Kind) -> bool) {
        causes.iter().for_each(|kind| _ = self.0.entry(*kind).or_default());
        // A case that ends in another error does not show how it would have fared with this one.
        let is_telling =
            |kind: &Kind, record: &Record| causes.contains(kind) || (causes.is_empty() && !record.is_cleared());
        for (_, record) in self.0.iter_mut().filter(|(kind, record)| is_telling(kind, record) && is_of(**kind)) {
            record.cases += 1;
            record.errors += u64::from(!causes.is_empty());
        }
    }

    /// The kind because of which a case is not to be run, unless it is its turn.
    pub(super) fn holds_back(&mut self, is_of: impl Fn(Kind) -> bool) -> Option<Kind> {
        let (kind, record) = self.0.iter_mut().find(|(kind, record)| record.is_dead_end() && is_of(**kind))?;
        record.held_back = (record.held_back + 1) % record.one_in();
        (record.held_back > 0).then_some(*kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_errors_do_not_make_a_dead_end_of_a_kind_that_all_cases_are_of() {
        let (mut dead_ends, [common, other]) = (DeadEnds::default(), [0, 1].map(Kind::Form));
        dead_ends.count(&[common], |kind| kind == common);
        (0..3).for_each(|_| dead_ends.count(&[other], |_| true));
        assert!(dead_ends.holds_back(|kind| kind == common).is_none());
        assert!(dead_ends.holds_back(|_| true) == Some(other));
    }

    #[test]
    fn a_kind_that_seldom_ends_in_its_error_is_neither_looked_for_nor_held_back() {
        let (mut dead_ends, kind, looks) = (DeadEnds::default(), Kind::Form(0), std::cell::Cell::new(0));
        for run in 0..1_000 {
            dead_ends.count(if run % 50 < 2 { std::slice::from_ref(&kind) } else { &[] }, |_| {
                looks.set(looks.get() + 1);
                true
            });
            assert!(run < 2 || dead_ends.holds_back(|_| true).is_none());
        }
        assert!(looks.get() < 150, "{looks:?}");
    }
}
