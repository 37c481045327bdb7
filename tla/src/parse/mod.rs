//! Reads modules and their configuration.

mod annotation;
mod call;
mod config;
mod expr;
mod layout;
mod library;
mod nesting;
mod scope;
mod text;
mod tree;
mod units;

use std::rc::Rc;

use config::Author;
pub use layout::Layout;
use rustc_hash::FxHashMap;
use scope::{Exports, Symbol};
use text::Source;
pub use text::{decode, is_module};

use crate::syntax::{Expr, Module, Name, Spec, Standard, Unit};

/// Gives the contents of a file beside the one being read, such as `M.cfg`, or `None` if there is none.
pub type Beside<'f> = &'f dyn Fn(&str) -> Option<Vec<u8>>;

const MAX_MODULES: usize = 64;

/// Why a text is no case. Each names the cause and the line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It is not TLA+, a file is missing, or it is too large.
    #[error("{0}")]
    Invalid(String),
    /// It is outside the language that tlafuzz reads.
    #[error("{0}")]
    Unsupported(String),
}

type Read<T> = Result<T, ReadError>;

/// What the reader assumed or left out.
pub struct Notes {
    pub remarks: Vec<String>,
    pub left_out: Vec<String>,
}

impl Notes {
    /// Records an entry of the configuration, such as `ALIAS A`, that the case goes without.
    pub fn leave_out(&mut self, entry: String, cause: Option<&str>) {
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        self.remarks.push(format!("{entry} is not judged{cause}"));
        self.left_out.push(entry);
    }
}

/// Reads the modules that a root needs, each once.
struct Loader<'f> {
    beside: Beside<'f>,
    /// The other modules of the root's own file.
    unread: Vec<Source>,
    /// The root first. One is `None` while it is being read.
    modules: Vec<Option<Module>>,
    exports: FxHashMap<Name, Option<Rc<Exports>>>,
    remarks: Vec<String>,
    /// Whether an unknown name is a hole of a pattern.
    has_holes: bool,
}

/// Reads the first module of a text, with those that it uses. Its configuration is `config`, else the text's own `CONFIG`
/// section, else the file beside it. A section that `is_stored` was written by tlafuzz, and not by a person.
pub fn specification(text: &str, config: Option<&[u8]>, beside: Beside<'_>, is_stored: bool) -> Read<(Spec, Notes)> {
    let mut file = text::split(text)?;
    let root = file.modules.remove(0);
    let mut loader = Loader::new(beside, file.modules);
    let exports = loader.load(&root)?;
    let Loader { modules, remarks, .. } = loader;
    let mut notes = Notes { remarks, left_out: Vec::new() };

    let config_file = format!("{}.cfg", root.name);
    let given = config.map(<[u8]>::to_vec).or_else(|| file.config.is_none().then(|| beside(&config_file))?);
    let config = match (given, file.config) {
        (Some(bytes), _) => config::read(&text::decode(&bytes)?, 1, Author::Person, &exports, &mut notes)?,
        (None, Some((text, line))) => {
            let author = if is_stored { Author::Tlafuzz } else { Author::Person };
            config::read(text, line, author, &exports, &mut notes)?
        }
        (None, None) => config::by_convention(&config_file, &exports, &mut notes)?,
    };
    Ok((Spec { modules: modules.into_iter().flatten().collect(), config }, notes))
}

/// Reads a text that needs no other file.
pub fn module(text: &str) -> Read<Spec> {
    specification(text, None, &|_| None, false).map(|(spec, _)| spec)
}

/// What comes before the first module of a text.
pub fn preamble(text: &str) -> Read<&str> {
    text::split(text).map(|file| file.preamble)
}

/// Reads one term, in which all standard operators are known and any other free name is a hole.
pub fn term(text: &str) -> Result<Expr, String> {
    let standard = itertools::join(Standard::ALL.iter().map(|module| module.name()), ", ");
    let module = format!("---- MODULE M ---- EXTENDS {standard} Term_ ==\n{text}\n====");
    let mut loader = Loader { has_holes: true, ..Loader::new(&|_| None, Vec::new()) };
    let loaded = text::split(&module).and_then(|file| loader.load(&file.modules[0]));
    // The line would be that of the wrapper.
    let plain =
        |cause: &ReadError| cause.to_string().split_once(": ").map_or_else(|| cause.to_string(), |own| own.1.into());
    match (
        loaded.map_err(|cause| plain(&cause))?.symbols.get("Term_"),
        loader.modules[0].as_ref().map(|own| &own.units[..]),
    ) {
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
    fn new(beside: Beside<'f>, unread: Vec<Source>) -> Loader<'f> {
        Loader {
            beside,
            unread,
            modules: Vec::new(),
            exports: FxHashMap::default(),
            remarks: Vec::new(),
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

    /// `None` if there is no such file. The inner error says what is wrong with the reference itself.
    fn module_named(&mut self, name: &Name) -> Read<Option<Result<Rc<Exports>, String>>> {
        if let Some(known) = self.exports.get(name) {
            return Ok(Some(known.clone().ok_or_else(|| format!("the module {name} depends on itself"))));
        }
        let source = match self.unread.iter().position(|source| source.name == *name) {
            Some(index) => self.unread.remove(index),
            None => {
                let Some(bytes) = (self.beside)(&format!("{name}.tla")) else { return Ok(None) };
                let in_file = |error| ReadError::Invalid(format!("{name}.tla: {error}"));
                let mut modules =
                    text::decode(&bytes).and_then(|text| Ok(text::split(&text)?.modules)).map_err(in_file)?;
                let source = modules.remove(0);
                self.unread.extend(modules);
                source
            }
        };
        match source.name == *name {
            true => self.load(&source).map(|exports| Some(Ok(exports))),
            false => Ok(Some(Err(format!("{name}.tla holds the module {}", source.name)))),
        }
    }
}
