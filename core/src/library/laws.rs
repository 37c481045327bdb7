//! Laws for operators that have no definition to hold them to, such as those that write files or pick at random.
//!
//! Each module here is a library of ours. The checker gets a module of the same name that calls its own operators, and
//! the definitions here say what those calls must come to.

const MODULES: [(&str, &str); 6] = [
    ("CacheLaws", include_str!("../../laws/CacheLaws.tla")),
    ("FileLaws", include_str!("../../laws/FileLaws.tla")),
    ("JsonLaws", include_str!("../../laws/JsonLaws.tla")),
    ("RandomLaws", include_str!("../../laws/RandomLaws.tla")),
    ("RegisterLaws", include_str!("../../laws/RegisterLaws.tla")),
    ("TLCExtLaws", include_str!("../../laws/TLCExtLaws.tla")),
];

/// The names of the modules of laws.
pub fn law_modules() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, _)| *name)
}

pub(super) fn text_of(module: &str) -> Option<&'static str> {
    MODULES.iter().find(|(name, _)| *name == module).map(|(_, text)| *text)
}
