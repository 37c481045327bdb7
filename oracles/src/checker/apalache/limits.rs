//! The capabilities that Apalache lacks, and the messages by which it says so.

use tlafuzz_core::{Case, Dialect, LanguageRule, Need};

use crate::answer::diagnosis::Sign;
use crate::{Capabilities, Failure};

/// Capabilities that Apalache refuses wherever they are used.
const REFUSED: [&str; 11] = [
    "references",
    "replaced-operator",
    "replaced-in-module",
    "compose",
    "recursion",
    "enabled",
    "seq",
    "strings",
    "sort-seq",
    "permutations",
    "sub-bag",
];

/// Capabilities that Apalache refuses in most places, with a message that may not say which one it lacks.
const MOSTLY_REFUSED: [&str; 6] =
    ["variable-range", "guarded-arithmetic", "lazy-sets", "loose-assignments", "mixed-kinds", "infinite-sets"];

/// Capabilities that Apalache refuses only in forms that people write and tlafuzz does not generate.
const PARTLY_REFUSED: [&str; 5] = ["constants", "instances", "constant-formula", "weak-fair", "strong-fair"];

const IGNORED: [&str; 6] =
    ["fairness", "temporal-binders", "constraints", "reductions", "to-string", "repeatable-choice"];

/// What Apalache's importer says of a reference to a part of a definition.
pub(super) const NO_REFERENCES: &str = "Found TLAPS syntax";

/// A part of an error message, and the missing capability that it reports.
const LIMIT_MESSAGES: [(&str, &str); 16] = [
    (NO_REFERENCES, "references"),
    ("Met a replacement", "replaced-operator"),
    ("Annotation required", "implicit-types"),
    ("Error when computing the type", "implicit-types"),
    ("Snowcat asks you to fix the types", "implicit-types"),
    ("type input error", "implicit-types"),
    ("Expected a non-polymorphic type", "implicit-types"),
    ("Assignment error", "loose-assignments"),
    ("Expected a constant integer range", "variable-range"),
    ("Division by zero", "guarded-arithmetic"),
    ("Mod by zero", "guarded-arithmetic"),
    ("Negative power", "guarded-arithmetic"),
    ("0 ^ 0 is undefined", "guarded-arithmetic"),
    ("expand a set of functions", "lazy-sets"),
    ("A set filter over InfSet", "lazy-sets"),
    ("Handling fairness is not supported", "loose-assignments"),
];

pub(super) const SIGNS: [Sign; 4] = [
    ("Assignment error", LanguageRule::UnassignedVariable),
    (" not found (used as ", LanguageRule::UnknownInConfiguration),
    ("Error when computing the type", LanguageRule::TypeError),
    ("Snowcat asks you to fix the types", LanguageRule::TypeError),
];

fn needs<'n>(names: &'n [&str]) -> impl Iterator<Item = Need> + 'n {
    names.iter().map(|name| name.parse().expect("a test reads the names"))
}

pub(super) fn capabilities() -> Capabilities {
    Capabilities {
        refuses: needs(&REFUSED).chain(needs(&MOSTLY_REFUSED)).collect(),
        ignores: needs(&IGNORED).collect(),
        slowness: 20,
        tells_only_verdicts: false,
        checks_properties: true,
        checks_types: true,
        reports_undefined: false,
        dialect: Dialect::Portable,
    }
}

/// The missing capability that an error names. Failing that, and unless the error is internal, any that the case needs.
pub(super) fn limit_behind(case: &Case, output: &str, is_internal: bool) -> Option<Failure> {
    let named =
        LIMIT_MESSAGES.iter().find(|(sign, _)| output.contains(sign)).and_then(|(_, name)| needs(&[name]).next());
    let limits =
        needs(&REFUSED).chain(needs(&MOSTLY_REFUSED)).chain(needs(&PARTLY_REFUSED).filter(|_| !case.is_generated()));
    let met = || limits.into_iter().find(|need| !is_internal && case.needs(*need, None));
    named.or_else(met).map(Failure::Limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_a_capability() {
        let names =
            [&REFUSED[..], &MOSTLY_REFUSED, &PARTLY_REFUSED, &IGNORED, &LIMIT_MESSAGES.map(|(_, name)| name)].concat();
        assert!(needs(&names).map(|need| need.to_string()).eq(names.iter().copied()));
    }
}
