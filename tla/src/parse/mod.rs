//! Reads modules and their configuration.

mod annotation;
mod call;
mod config;
mod expr;
mod grouping;
mod layout;
mod library;
mod nesting;
mod reference;
mod scope;
mod text;
mod tree;
mod units;

use std::rc::Rc;
use std::sync::Arc;

use config::Author;
use grouping::Grouping;
pub use layout::Layout;
pub use library::{is_readable_library, pure_libraries};
use rustc_hash::FxHashMap;
use scope::{Exports, Symbol};
use text::Source;
pub use text::{LIBRARY_MARK, decode, is_module};

use crate::syntax::{Expr, Module, Name, Origin, Spec, Standard, Unit};

/// Gives the contents of a file beside the one being read, such as `M.cfg`, or `None` if there is none.
pub type Beside<'f> = &'f dyn Fn(&str) -> Option<Vec<u8>>;

/// Where the modules that a text names are looked for, in this order.
#[derive(Clone, Copy)]
pub struct Files<'f> {
    pub beside: Beside<'f>,
    /// Gives a file of the checker's class path.
    pub library: Beside<'f>,
}

impl<'f> Files<'f> {
    /// The files for a checker that has no libraries.
    pub fn beside(beside: Beside<'f>) -> Files<'f> {
        Files { beside, library: &|_| None }
    }
}

const MAX_MODULES: usize = 64;

/// Why a text cannot be read as a specification. The message gives the cause and, where there is one, the line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The text is not TLA+ or is too large, or a file is missing.
    #[error("{0}")]
    Invalid(String),
    /// The text is outside the part of TLA+ that tlafuzz reads.
    #[error("{0}")]
    Unsupported(String),
}

type Read<T> = Result<T, ReadError>;

/// The entry in [`Notes::left_out`] for an assumption. The other entries are of the configuration.
pub const ASSUMPTION: &str = "an ASSUME";

/// What the reader assumed or left out.
#[derive(Default)]
pub struct Notes {
    pub remarks: Vec<String>,
    pub left_out: Vec<String>,
}

impl Notes {
    /// Records a part, such as `ALIAS A`, that the case goes without.
    pub fn leave_out(&mut self, entry: String, cause: Option<&str>) {
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        self.remarks.push(format!("{entry} is not judged{cause}"));
        self.left_out.extend(Some(entry).filter(|entry| entry != ASSUMPTION || !self.left_out.contains(entry)));
    }
}

/// Reads the modules that a root needs, each once.
struct Loader<'f> {
    files: Files<'f>,
    /// The libraries that a case file holds, for a checker that lacks them.
    embedded: Vec<Source>,
    libraries: Vec<Arc<Module>>,
    /// The modules that were found in the files so far, and are not loaded yet.
    unread: Vec<Source>,
    /// The loaded modules, root first. An entry is `None` while its module is being read.
    modules: Vec<Option<Module>>,
    exports: FxHashMap<Name, Option<Rc<Exports>>>,
    notes: Notes,
    grouping: Grouping,
    /// The named theorems, each of which is read as a definition.
    theorems: Vec<Name>,
    /// Whether an unknown name is a hole of a pattern.
    has_holes: bool,
}

/// Reads the first module of a text, with the modules that it uses. The configuration is `config`, else the text's
/// `CONFIG` section, else the file beside it. `is_stored` says that tlafuzz wrote that section, and not a person.
pub fn specification(text: &str, config: Option<&[u8]>, files: Files<'_>, is_stored: bool) -> Read<(Spec, Notes)> {
    let mut file = text::split(text)?;
    let root = file.modules.remove(0);
    let mut loader = Loader { embedded: file.libraries, ..Loader::new(files, file.modules) };
    let exports = loader.load(&root)?;
    let Loader { modules, libraries, mut notes, theorems, .. } = loader;

    let config_file = format!("{}.cfg", root.name);
    let given = config.map(<[u8]>::to_vec).or_else(|| file.config.is_none().then(|| (files.beside)(&config_file))?);
    let config = match (given, file.config) {
        (Some(bytes), _) => config::read(&text::decode(&bytes)?, 1, Author::Person, &exports, &mut notes)?,
        (None, Some((text, line))) => {
            let author = if is_stored { Author::Tlafuzz } else { Author::Person };
            config::read(text, line, author, &exports, &mut notes)?
        }
        (None, None) => config::by_convention(&config_file, &exports, &mut notes)?,
    };
    let mut spec = Spec { modules: modules.into_iter().flatten().collect(), libraries, config };
    drop_unused(&mut spec, theorems);
    spec.prune_libraries();
    Ok((spec, notes))
}

/// Drops the theorems that nothing else uses, which is nearly all of them.
fn drop_unused(spec: &mut Spec, theorems: Vec<Name>) {
    // One may be used only by a later one.
    for name in theorems.iter().rev() {
        if !spec.used_names().contains(&name) {
            let is_it = |unit: &Unit| matches!(unit, Unit::Def(def) if def.name == *name);
            spec.modules.iter_mut().for_each(|module| module.units.retain(|unit| !is_it(unit)));
        }
    }
}

/// A library, as it was read.
pub struct Library {
    /// The library itself, last, and those that it uses.
    pub modules: Vec<Arc<Module>>,
    /// Each of the operators that it exports but that cannot be read, with the reason.
    pub left_out: Vec<(Name, String)>,
}

/// Reads a library from a checker's class path.
pub fn read_library(name: &str, library: Beside<'_>) -> Read<Library> {
    let mut loader = Loader::new(Files { beside: &|_| None, library }, Vec::new());
    let missing = || ReadError::Invalid(format!("there is no {name}.tla whose definitions give its meaning"));
    let exports = loader.module_named(&name.into())?.ok_or_else(missing)?.map_err(ReadError::Invalid)?;
    let left_out = exports.symbols.iter().filter_map(|(name, symbol)| match symbol {
        Symbol::LeftOut(cause) => Some((name.clone(), cause.to_string())),
        _ => None,
    });
    Ok(Library { left_out: left_out.collect(), modules: loader.libraries })
}

/// Reads a text that needs no other file.
pub fn module(text: &str) -> Read<Spec> {
    specification(text, None, Files::beside(&|_| None), false).map(|(spec, _)| spec)
}

/// What comes before the first module of a text.
pub fn preamble(text: &str) -> Read<&str> {
    text::split(text).map(|file| file.preamble)
}

/// Reads one term, in which all standard operators are known and any other free name is a hole.
pub fn term(text: &str) -> Result<Expr, String> {
    let standard = itertools::join(Standard::ALL.iter().map(|module| module.name()), ", ");
    let module = format!("---- MODULE M ---- EXTENDS {standard} Term_ ==\n{text}\n====");
    let mut loader = Loader { has_holes: true, ..Loader::new(Files::beside(&|_| None), Vec::new()) };
    let loaded = text::split(&module).and_then(|file| loader.load(&file.modules[0]));
    // The line in a message would be that of the wrapping module, so it is dropped.
    let plain = |error: &ReadError| {
        let message = error.to_string();
        message.split_once(": ").map_or(&*message, |(_, cause)| cause).to_owned()
    };
    let exports = loaded.map_err(|error| plain(&error))?;
    match (exports.symbols.get("Term_"), loader.modules[0].as_ref().map(|module| &module.units[..])) {
        (Some(Symbol::LeftOut(cause)), _) => Err(plain(cause)),
        (_, Some([Unit::Def(def)])) => Ok(def.body.clone()),
        _ => Err("it is more than one term".into()),
    }
}

/// Whether a text is one TLA+ term, whatever its names mean.
pub fn is_term(text: &str) -> bool {
    term(text).is_ok()
}

impl<'f> Loader<'f> {
    fn new(files: Files<'f>, unread: Vec<Source>) -> Loader<'f> {
        Loader {
            files,
            embedded: Vec::new(),
            libraries: Vec::new(),
            unread,
            modules: Vec::new(),
            exports: FxHashMap::default(),
            notes: Notes::default(),
            grouping: Grouping::default(),
            theorems: Vec::new(),
            has_holes: false,
        }
    }

    fn load(&mut self, source: &Source) -> Read<Rc<Exports>> {
        let index = self.modules.len();
        if index >= MAX_MODULES {
            return Err(ReadError::Invalid(format!("a specification may have at most {MAX_MODULES} modules")));
        }
        self.modules.push(None);
        self.exports.insert(source.name.clone(), None);
        let (module, exports) = units::read(self, source, index as u32)?;
        self.modules[index] = Some(module);
        self.exports.insert(source.name.clone(), Some(exports.clone()));
        Ok(exports)
    }

    /// Loads a library. The checker is known to read it, so whatever stops us is our limit.
    fn load_library(&mut self, source: &Source) -> Read<Rc<Exports>> {
        self.exports.insert(source.name.clone(), None);
        let (module, exports) =
            units::read(self, source, Origin::LIBRARY).map_err(|cause| ReadError::Unsupported(cause.to_string()))?;
        self.libraries.push(module.into());
        self.exports.insert(source.name.clone(), Some(exports.clone()));
        Ok(exports)
    }

    /// Finds the text of a module, and says whether it is a library.
    fn source_of(&mut self, name: &Name) -> Read<Option<(Source, bool)>> {
        let take = |sources: &mut Vec<Source>| {
            sources.iter().position(|source| source.name == *name).map(|index| sources.remove(index))
        };
        if let Some(source) = take(&mut self.unread) {
            return Ok(Some((source, false)));
        }
        let file = format!("{name}.tla");
        let library = is_readable_library(name).then(|| (self.files.library)(&file)).flatten();
        // A finding's folder has the checker's side of a law beside a case file that holds the interpreter's.
        let is_embedded = self.embedded.iter().any(|source| source.name == *name);
        let Some(bytes) = (self.files.beside)(&file).filter(|_| !is_embedded).or(library.clone()) else {
            return Ok(take(&mut self.embedded).map(|source| (source, true)));
        };
        let in_file = |error| ReadError::Invalid(format!("{file}: {error}"));
        let mut modules = text::decode(&bytes).and_then(|text| Ok(text::split(&text)?.modules)).map_err(in_file)?;
        let source = modules.remove(0);
        self.unread.extend(modules);
        // Overrides go by the module's name, so they apply to a copy beside the module too.
        Ok(Some((source, library.is_some_and(|library| text::decode(&library) == text::decode(&bytes)))))
    }

    /// Loads a module, once. `None` if it has no file. The inner error is a cycle, or a file with another module.
    fn module_named(&mut self, name: &Name) -> Read<Option<Result<Rc<Exports>, String>>> {
        if let Some(known) = self.exports.get(name) {
            return Ok(Some(known.clone().ok_or_else(|| format!("the module {name} depends on itself"))));
        }
        Ok(match self.source_of(name)? {
            None => None,
            Some((source, _)) if source.name != *name => {
                Some(Err(format!("{name}.tla holds the module {}", source.name)))
            }
            Some((source, true)) => Some(Ok(self.load_library(&source)?)),
            Some((source, false)) => Some(Ok(self.load(&source)?)),
        })
    }
}
