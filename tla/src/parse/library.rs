//! The exports of the modules that come with a tool, and so need no file.

use super::scope::{Exports, Symbol};
use crate::syntax::{Name, Op, Standard};

/// Libraries of the proof system, of TLC and of the community, with the standard modules that each extends.
/// The operators that they define are unknown to us. A file of the same name takes precedence.
const UNKNOWN: [(&str, &[Standard]); 5] = {
    use Standard::*;
    [
        (
            "TLAPS TLCExt Json IOUtils CSV Randomization Toolbox SVG GraphViz Folds Functions FiniteSetsExt \
             SequencesExt BagsExt Bitwise Combinatorics Graphs UndirectedGraphs Relation Statistics VectorClocks \
             DyadicRationals Option _DotTrace _JsonTrace _Possible _TLAPlusCounterExample \
             _TLCActionTrace _TLCTESpec _TLCTrace _TLCTracePlain",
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
        exports.unknown_library = Some(module.name().into());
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
