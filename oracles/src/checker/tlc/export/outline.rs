//! The shape of a term in SANY's vocabulary, without what only its spelling decides.

use std::fmt;

use itertools::Itertools;
use tlafuzz_tla::syntax::Op;

/// The most characters of an outline that a message shows.
const MAX_SHOWN: usize = 120;

/// The labels of what SANY has no operator for.
pub(super) const ASSUMPTION: &str = "$Assumption";
pub(super) const BOUND: &str = "$Bound";
pub(super) const DEFINITION: &str = "$Definition";
pub(super) const LABEL: &str = "$Label";
pub(super) const LET: &str = "$Let";
pub(super) const SUBSTITUTION: &str = "$Substitution";

#[derive(Debug, PartialEq)]
pub(super) struct Outline {
    label: String,
    children: Vec<Outline>,
}

impl Outline {
    /// A symbol stands for all its synonyms, nested junctions become one, and a list of one item is that item.
    pub(super) fn new(label: &str, children: impl IntoIterator<Item = Outline>) -> Outline {
        let op = Op::spelled(label).next();
        let label = op.map_or(label, |op| op.spelling()).to_owned();
        let is_junction = matches!(op, Some(Op::And | Op::Or));
        let spread = |child: Outline| if is_junction && child.label == label { child.children } else { vec![child] };
        let mut children = children.into_iter().flat_map(spread).collect_vec();
        if is_junction && children.len() == 1 { children.remove(0) } else { Outline { children, label } }
    }

    pub(super) fn leaf(label: &str) -> Outline {
        Outline::new(label, [])
    }

    pub(super) fn string(text: &str) -> Outline {
        Outline::leaf(&tlafuzz_tla::print::quote(text))
    }

    /// The first parts of two outlines that differ at their top.
    pub(super) fn first_difference<'o>(&'o self, other: &'o Outline) -> Option<(&'o Outline, &'o Outline)> {
        if (&self.label, self.children.len()) != (&other.label, other.children.len()) {
            return Some((self, other));
        }
        self.children.iter().zip(&other.children).find_map(|(left, right)| left.first_difference(right))
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.children.is_empty() {
            true => out.write_str(&self.label),
            false => write!(out, "{}({:.MAX_SHOWN$})", self.label, self.children.iter().join(", ")),
        }
    }
}
