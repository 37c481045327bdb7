//! The files for a checker that lacks Apalache's standard modules.

use tlafuzz_core::Case;

const MODULES: [(&str, &str); 2] =
    [("Apalache", include_str!("../modules/Apalache.tla")), ("Variants", include_str!("../modules/Variants.tla"))];

/// The name and contents of each file for a run.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// The case's own files, and our definitions of those of Apalache's modules that it uses.
pub fn files_with_library(case: &Case) -> Files {
    let used = MODULES.iter().filter(|(name, _)| case.uses_module(name));
    let library = used.map(|(name, text)| (format!("{name}.tla"), text.as_bytes().to_vec()));
    library.chain(case.file_bytes()).collect()
}
