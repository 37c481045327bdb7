//! A specification together with the files that it was read from, and the marks in them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tlafuzz_tla::parse::{Files, Layout, ReadError};
use tlafuzz_tla::syntax::{Expr, Path};

use crate::case::Case;

const MARK: &str = "@repair";

/// A person's specification, as it is saved.
pub struct MarkedModule {
    /// The case that the files read as.
    pub case: Case,
    /// The text of each file by its name, the configuration included.
    pub(super) files: BTreeMap<String, String>,
    pub(super) root: String,
    pub(super) config: Option<Vec<u8>>,
    /// The file name and layout of each module.
    pub(super) layouts: Vec<(String, Layout)>,
    /// The terms that `@repair` comments mark. None is within another.
    pub(super) marks: Vec<Path>,
}

impl MarkedModule {
    /// Reads like [`Case::read_with`], and finds the marks. `name` is the name of the root module's file.
    pub fn read(name: &str, text: &[u8], config: Option<&[u8]>, sources: Files<'_>) -> Result<MarkedModule, ReadError> {
        let files = RefCell::new(BTreeMap::from([(name.to_owned(), Layout::text_of(text))]));
        let noting = |name: &str| {
            (sources.beside)(name).inspect(|bytes| drop(files.borrow_mut().insert(name.into(), Layout::text_of(bytes))))
        };
        let case = Case::read_with(text, config, Files { beside: &noting, ..sources })?.without_variant();
        let files = files.into_inner();
        let layout_of = |module: &str| {
            let mut likeliest_first =
                [name.to_owned(), format!("{module}.tla")].into_iter().chain(files.keys().cloned());
            let found =
                likeliest_first.find_map(|file| Layout::of(files.get(&file)?, module).map(|layout| (file, layout)));
            found.ok_or_else(|| ReadError::Unsupported(format!("the module {module} is in none of the files")))
        };
        let layouts = case.spec.modules.iter().map(|module| layout_of(&module.name)).collect::<Result<_, _>>()?;
        let config = config.map(Vec::from);
        let unmarked = MarkedModule { case, files, root: name.into(), config, layouts, marks: Vec::new() };
        Ok(MarkedModule { marks: unmarked.find_marks()?, ..unmarked })
    }

    /// Whether it has a `@repair` comment.
    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// The name and text of each file.
    pub fn files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.files.iter()
    }

    fn find_marks(&self) -> Result<Vec<Path>, ReadError> {
        let (nodes, mut marks) = (self.case.spec.nodes(), Vec::<Path>::new());
        for (module, (_, layout)) in self.layouts.iter().enumerate() {
            let nodes = nodes.iter().filter(|(_, term)| term.origin.module as usize == module && term.origin.line > 0);
            for offset in layout.marked(MARK) {
                let nothing = || format!("{}: `{MARK}` marks no definition or expression", layout.place(offset));
                marks.push(marked(layout, offset, nodes.clone()).ok_or_else(|| ReadError::Invalid(nothing()))?);
            }
        }
        marks.sort();
        marks.dedup_by(|later, earlier| later.starts_with(earlier));
        Ok(marks)
    }
}

/// The term that a mark selects, by what starts at its offset: a definition's body, a bullet's item, the term in
/// parentheses, or else the largest term.
fn marked<'n>(layout: &Layout, offset: usize, nodes: impl Iterator<Item = &'n (Path, &'n Expr)>) -> Option<Path> {
    let code = layout.code(offset);
    let from = offset + usize::from(["/\\", "\\/", "∧", "∨"].iter().any(|bullet| code.starts_with(bullet)));
    let mut later: Vec<_> = nodes.filter(|(_, term)| term.origin.start as usize >= from).collect();
    later.sort_by_key(|(path, term)| (term.origin.start, path.len()));
    let start = later.first()?.1.origin.start;
    later.retain(|(_, term)| term.origin.start == start);
    let before = &code[..start as usize - offset];
    // The reader leaves out a definition that is outside its language, and the next term then belongs to another.
    let is_declaration = ["VARIABLE", "CONSTANT", "EXTENDS", "THEOREM"].iter().any(|word| before.contains(word));
    (!is_declaration && before.matches("==").count() <= 1).then_some(())?;
    if before.is_empty() && code.starts_with('(') { later.last() } else { later.first() }.map(|(path, _)| path.clone())
}
