//! The modules that come with a tool: which need no file, and which have definitions that are not their meaning.

use super::scope::{Exports, Symbol};
use crate::syntax::{Name, Op, Standard};

/// The community's modules whose definitions give their meaning. They are read if the checker has them.
const PURE: &str = "Folds Functions FiniteSetsExt SequencesExt BagsExt Bitwise Combinatorics Graphs UndirectedGraphs \
    Relation Quorum VectorClocks DyadicRationals SVG";

/// The operators of those modules whose definitions only stand in for their Java code.
const PLACEHOLDERS: [(&str, &str); 3] =
    [("SVG", "SVGElemToString"), ("SVG", "NodeOfRingNetwork"), ("SVG", "NodesOfDirectedMultiGraph")];

/// Libraries of the proof system, of TLC and of the community, with the standard modules that each extends. Most have
/// effects, or placeholders for definitions. Unless one is beside the module or is [`PURE`], its operators are unknown.
const UNKNOWN: [(&str, &[Standard]); 6] = {
    use Standard::*;
    [
        (PURE, &[]),
        (
            "TLAPS TLCExt Json IOUtils CSV Randomization Toolbox GraphViz Statistics Option _DotTrace _JsonTrace \
             _Possible _TLAPlusCounterExample _TLCActionTrace _TLCTESpec _TLCTrace _TLCTracePlain",
            &[],
        ),
        ("Reals RealTime NaturalsInduction WellFoundedInduction FunctionTheorems", &[Integers]),
        ("FiniteSetTheorems FiniteSetsExtTheorems", &[Integers, FiniteSets]),
        ("SequenceTheorems SequencesExtTheorems", &[Integers, Sequences]),
        ("BagsTheorems", &[Integers, Bags]),
    ]
};

/// The name under which an operator is defined and looked up.
pub(super) fn name_of(op: Op) -> &'static str {
    if op == Op::Negate { "-." } else { op.spelling() }
}

pub(super) fn standard(module: Standard) -> Exports {
    let is_given = |home: Standard| module.provides(home) || (module, home) == (Standard::Bags, Standard::Tlc);
    let given = Op::ALL.iter().filter(|op| op.module().is_some_and(is_given));
    let mut exports = Exports::default();
    exports.symbols.extend(given.map(|op| (name_of(*op).into(), Symbol::Standard(*op))));
    if module == Standard::Apalache {
        exports.symbols.insert(":=".into(), Symbol::Standard(Op::Eq));
        exports.unread = vec!["Gen", "Guess", "Skolem", "ConstCardinality", "Repeat"];
    }
    exports
}

/// What we know of a library, and the standard modules that a checker gets in its place.
pub(super) fn unknown(name: &Name) -> Option<(Exports, Vec<Name>)> {
    let (_, extended) = UNKNOWN.iter().find(|(names, _)| names.split_whitespace().any(|known| known == name))?;
    let mut exports = Exports { unknown_library: Some(name.clone()), ..Exports::default() };
    extended.iter().for_each(|module| exports.include(&standard(*module), true));
    Some((exports, extended.iter().map(|module| module.name().into()).collect()))
}

/// The libraries that are called without being named: none has an operator with an effect.
pub fn pure_libraries() -> impl Iterator<Item = &'static str> {
    PURE.split_whitespace()
}

/// Whether the definitions of a module on a checker's class path can be taken for its meaning.
pub fn is_readable_library(name: &str) -> bool {
    Standard::named(name).is_none() && (unknown(&name.into()).is_none() || pure_libraries().any(|pure| pure == name))
}

pub(super) fn is_placeholder(module: &str, operator: &str) -> bool {
    PLACEHOLDERS.contains(&(module, operator))
}
