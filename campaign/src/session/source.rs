//! Where an input came from.

use tlafuzz_core::Technique;
use tlafuzz_triage::Stored;

use crate::feedback::mutator::Lineage;
use crate::store::entry::Origin;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// Our mutator.
    Mutator(Lineage),
    /// A seed, or a file of libFuzzer's corpus.
    Corpus,
    /// A file on the command line.
    Named,
    /// A file in `00-inputs`.
    Dropped,
    /// A signature's reproducer, for the running checker with this index.
    Reproducer(usize),
    /// An earlier finding, or a disagreement that is unverified.
    Stored(Suspect),
}

/// The checker that was wrong about a stored case, and how to check it again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Suspect {
    /// The checker's index among the running checkers, if it is running.
    pub(super) checker: Option<usize>,
    pub(super) stored: Stored,
    /// Whether the case is that of a finding's folder.
    pub(super) is_filed: bool,
}

impl Source {
    /// Whether every checker is asked, whatever the pace.
    pub(super) fn is_for_all(&self) -> bool {
        matches!(self, Source::Named | Source::Dropped | Source::Stored(_))
    }

    /// Whether the input is judged before libFuzzer starts.
    pub(super) fn is_replayed(&self) -> bool {
        matches!(self, Source::Dropped | Source::Reproducer(_) | Source::Stored(_))
    }

    /// Whether the input and its outcomes count in the run's totals.
    pub(super) fn is_input(&self) -> bool {
        !matches!(self, Source::Dropped | Source::Stored(_))
    }

    pub(super) fn origin(&self, technique: Technique) -> Origin {
        let (source, parent, operator) = match self {
            Source::Mutator(Lineage { parent: None, .. }) => ("fresh", None, None),
            Source::Mutator(Lineage { parent, operator }) => ("mutant", parent.clone(), Some(operator.to_string())),
            Source::Corpus => ("corpus", None, None),
            Source::Named | Source::Dropped | Source::Reproducer(_) | Source::Stored(_) => ("file", None, None),
        };
        let operators = Vec::from_iter(operator);
        Origin { technique: technique.to_string(), source: source.into(), parent, operators }
    }
}
