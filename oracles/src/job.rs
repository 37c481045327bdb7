//! The files and arguments that one run of a checker is given.

use tlafuzz_core::Case;

/// The modules of which a checker gets our text: Apalache's, for one that lacks them, and the checker's side of the
/// laws.
const MODULES: [(&str, &str); 8] = [
    ("Apalache", include_str!("../modules/Apalache.tla")),
    ("Variants", include_str!("../modules/Variants.tla")),
    ("CacheLaws", include_str!("../modules/CacheLaws.tla")),
    ("FileLaws", include_str!("../modules/FileLaws.tla")),
    ("JsonLaws", include_str!("../modules/JsonLaws.tla")),
    ("RandomLaws", include_str!("../modules/RandomLaws.tla")),
    ("RegisterLaws", include_str!("../modules/RegisterLaws.tla")),
    ("TLCExtLaws", include_str!("../modules/TLCExtLaws.tla")),
];

/// The files that `JsonLaws` reads. They are spaced and escaped as no checker would write them.
const JSON_FILES: [(&str, &str); 2] = [
    (
        "given.json",
        " {\"b\" : \"q\\\"\\\\\\u0041\\/\\n\",\r\n\t\"a\":[ 1,-2 , 2147483647 ], \"d\": {\"e\": [[], [false]]}}\n\n",
    ),
    ("given.ndjson", "{\"a\": 1}\r\n\n{\"a\": -1}\n{ \"a\":0 }"),
];

/// The name and contents of each file for a run.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// The input files and the command-line arguments of one run.
pub(crate) struct Job {
    pub(crate) files: Files,
    pub(crate) args: Vec<String>,
}

/// The files of a case, and those of our own modules that it uses.
pub fn files_with_library(case: &Case) -> Files {
    let used = MODULES.iter().filter(|(name, _)| case.uses_module(name));
    let library = used.map(|(name, text)| (format!("{name}.tla"), text.as_bytes().to_vec()));
    let data = JSON_FILES.iter().filter(|_| case.uses_module("JsonLaws"));
    library
        .chain(data.map(|(name, text)| ((*name).into(), text.as_bytes().to_vec())))
        .chain(case.file_bytes())
        .collect()
}
