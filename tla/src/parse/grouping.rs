//! Records where the reader's tree and SANY's differ, since a reference counts its positions in SANY's.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::syntax::{Expr, Origin};

#[derive(Default)]
pub(super) struct Grouping {
    /// The module and the start of the second operand of each `a /\ b /\ c`, which is one node in our tree.
    chains: FxHashSet<(u32, u32)>,
    /// The modules and ranges of the nodes that our tree lacks: lists of one item, and references.
    hidden: Vec<(u32, Range<u32>)>,
}

impl Grouping {
    pub(super) fn note_chain(&mut self, second: Origin) {
        self.chains.insert((second.module, second.start));
    }

    pub(super) fn note_hidden(&mut self, node: Origin) {
        self.hidden.push((node.module, node.start..node.end));
    }

    pub(super) fn is_chain(&self, operands: &[Expr]) -> bool {
        operands.len() > 2 && self.chains.contains(&(operands[1].origin.module, operands[1].origin.start))
    }

    pub(super) fn is_hidden(&self, term: &Expr) -> bool {
        self.hidden.iter().any(|(module, range)| {
            let holds = |at: Origin| at.module == *module && at.start <= range.start && range.end <= at.end;
            holds(term.origin) && !term.children().into_iter().any(|child| holds(child.origin))
        })
    }
}
