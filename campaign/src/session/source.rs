//! Where an input came from.

use tlafuzz_core::Technique;
use tlafuzz_triage::Stored;

use crate::entry::Made;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// From our mutator. Without a parent, the first operator made it afresh.
    Mutator { parent: Option<String>, operators: Vec<&'static str> },
    /// A seed, or a file of libFuzzer's corpus.
    Corpus,
    /// A file on the command line.
    Named,
    /// A file in `00-inputs`.
    Dropped,
    /// A signature of the checker that has this place among those that run.
    Reproducer(usize),
    /// An earlier finding, or a disagreement that is unverified.
    Stored(Suspect),
}

/// Who was wrong about a stored case.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Suspect {
    /// The checker's place among those that run, if it is among them.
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

    /// Whether it is judged before libFuzzer starts.
    pub(super) fn is_replayed(&self) -> bool {
        matches!(self, Source::Dropped | Source::Reproducer(_) | Source::Stored(_))
    }

    /// Whether it counts among the run's inputs, and its outcomes among the checkers'.
    pub(super) fn is_input(&self) -> bool {
        !matches!(self, Source::Dropped | Source::Stored(_))
    }

    pub(super) fn made(&self, technique: Technique) -> Made {
        let (source, parent, operators) = match self {
            Source::Mutator { parent: None, operators } if operators.len() == 1 => ("fresh", None, &[][..]),
            Source::Mutator { parent, operators } => ("mutant", parent.clone(), &operators[..]),
            Source::Corpus => ("corpus", None, &[][..]),
            Source::Named | Source::Dropped | Source::Reproducer(_) | Source::Stored(_) => ("file", None, &[][..]),
        };
        let operators = operators.iter().map(ToString::to_string).collect();
        Made { technique: technique.to_string(), source: source.into(), parent, operators }
    }
}
