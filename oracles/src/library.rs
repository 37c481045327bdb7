//! Reads the libraries that the checkers have: their modules, and which operators they override.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tlafuzz_core::{LibrarySources, law_modules};
use tlafuzz_tla::syntax::Unit;
use tlafuzz_tla::{parse, text_of};

use crate::jvm::ClassPath;

/// The folders of a class path in which TLC looks for a module, and for the class that overrides its operators.
const MODULE_FOLDERS: [&str; 2] = ["tla2sany/StandardModules/", ""];
const CLASS_FOLDERS: [&str; 3] = ["tlc2/overrides/", "tlc2/module/", ""];

/// The laws of `Json`, which both TLC and CommunityModules override.
pub(crate) const JSON_LAWS: &str = "JsonLaws";

/// For each module of laws, the module of TLC that it calls, and the newest of the operators that it needs there.
const LAWS_NEED: [(&str, &str, &str); 6] = [
    ("CacheLaws", "TLCExt", "TLCGetAndSet"),
    ("FileLaws", "IOUtils", "atoi"),
    (JSON_LAWS, "Json", "ndJsonDeserialize"),
    ("RandomLaws", "Randomization", "RandomSetOfSubsets"),
    ("RegisterLaws", "TLC", "TLCSet"),
    ("TLCExtLaws", "TLCExt", "TLCFP"),
];

/// The community's modules that Apalache has its own version of, and the stem of that version's file name.
const REWIRED: [(&str, &str); 5] = [
    ("BagsExt", "bags_ext"),
    ("FiniteSetsExt", "finite_sets_ext"),
    ("Folds", "folds"),
    ("Functions", "functions"),
    ("SequencesExt", "sequences_ext"),
];

impl ClassPath {
    /// The text of a module's file, if TLC would find it here.
    pub fn module(&self, file: &str) -> Option<Vec<u8>> {
        MODULE_FOLDERS.iter().find_map(|folder| self.file(&format!("{folder}{file}")))
    }

    /// Whether TLC can run a case that uses this library.
    pub(crate) fn has_library(&self, name: &str) -> bool {
        match LAWS_NEED.iter().find(|(law, ..)| *law == name) {
            Some((_, module, operator)) => {
                self.module(&format!("{module}.tla")).is_some_and(|text| text_of(&text).contains(operator))
            }
            None => self.module(&format!("{name}.tla")).is_some(),
        }
    }

    /// The type of each operator of Apalache's own versions of the community's modules, by `Module!Name`.
    pub(crate) fn rewired_operators(&self) -> BTreeMap<String, String> {
        let mut types = BTreeMap::new();
        for (name, stem) in REWIRED {
            let (file, rewired) = (format!("{name}.tla"), format!("__rewire_{stem}_in_apalache.tla"));
            let library =
                parse::read_library(name, &|wanted| self.module(if wanted == file { &rewired } else { wanted }));
            for unit in library.iter().filter_map(|library| library.modules.last()).flat_map(|module| &module.units) {
                // Apalache declares some operators only to say that it does not check them.
                if let Unit::Def(def) = unit
                    && !def.body.free_names().iter().any(|name| name.starts_with("__NotSupported"))
                {
                    types.extend(def.annotation.as_ref().map(|ty| (format!("{name}!{}", def.name), ty.to_string())));
                }
            }
        }
        types
    }

    /// The words of a module that its class has as constants, as it has the name of each operator that it overrides.
    fn overridden(&self, module: &str, text: &str) -> BTreeSet<String> {
        let class =
            CLASS_FOLDERS.iter().find_map(|folder| self.file(&format!("{folder}{module}.class"))).unwrap_or_default();
        let words = text
            .lines()
            .filter_map(|line| line.split_once("=="))
            .flat_map(|(head, _)| head.split(['(', '[']).next().into_iter().flat_map(str::split_whitespace));
        // A constant is the tag 1, its length in two bytes, and its text.
        let is_constant = |word: &&str| {
            let constant = [&[1][..], &(word.len() as u16).to_be_bytes(), word.as_bytes()].concat();
            class.windows(constant.len()).contains(&&constant[..])
        };
        words.filter(is_constant).map(|word| format!("{module}!{word}")).collect()
    }
}

/// Reads TLC's libraries that are known to have no effects, and the `named` ones, which must be there.
pub fn library_sources(tlc: &ClassPath, apalache: Option<&ClassPath>, named: &[String]) -> Result<LibrarySources> {
    for name in named {
        ensure!(
            parse::is_readable_library(name),
            "the definitions of {name} are not its meaning, so it cannot be in [library] modules"
        );
        ensure!(tlc.has_library(name), "{name}.tla of [library] modules is not on TLC's class path, {tlc}");
    }
    let (mut sources, files) = (LibrarySources::default(), RefCell::new(BTreeMap::new()));
    let wanted = parse::pure_libraries().chain(law_modules()).map(String::from).chain(named.iter().cloned());
    sources.called = wanted.unique().filter(|name| tlc.has_library(name)).collect();
    for name in &sources.called {
        let recording = |file: &str| {
            tlc.module(file)
                .inspect(|bytes| drop(files.borrow_mut().insert(file.to_owned(), text_of(bytes).into_owned())))
        };
        // The laws are built in.
        if law_modules().all(|law| law != name)
            && let Err(cause) = parse::read_library(name, &recording)
        {
            eprintln!("tlafuzz: warning: the library {name} is left out: {cause}");
        }
        sources
            .overridden
            .extend(files.borrow().get(&format!("{name}.tla")).into_iter().flat_map(|text| tlc.overridden(name, text)));
    }
    sources.files = files.into_inner();
    let is_called = |operator: &String| sources.called.iter().any(|module| operator.starts_with(&format!("{module}!")));
    let wants_portable = REWIRED.iter().any(|(name, _)| sources.called.iter().any(|called| called == name));
    let portable = apalache.filter(|_| wants_portable).map(ClassPath::rewired_operators).unwrap_or_default();
    sources.portable = portable.into_iter().filter(|(operator, _)| is_called(operator)).collect();
    Ok(sources)
}
