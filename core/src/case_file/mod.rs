//! A case as text. This file reads one: a case file with its header, or a module and its configuration.

mod header;
mod print;
mod properties;

use std::cell::RefCell;

use header::{HEADER, Header, VARIANT_MARK};
use tlafuzz_tla::parse::{self, Beside, Files, ReadError};

use crate::case::{Case, EquivalentVariant, Written};

impl Case {
    /// Whether an input has a `---- MODULE` line, and so is read rather than decoded.
    pub fn is_text(input: &[u8]) -> bool {
        parse::is_module(input)
    }

    /// Reads a case file or a module. The configuration is `config`, else a `CONFIG` section, else the file beside it.
    pub fn read(text: &[u8], config: Option<&[u8]>, beside: Beside<'_>) -> Result<Case, ReadError> {
        Case::read_with(text, config, Files::beside(beside))
    }

    /// Reads like [`Case::read`], and looks in a checker's libraries for the modules that are not beside the text.
    pub fn read_with(text: &[u8], config: Option<&[u8]>, files: Files<'_>) -> Result<Case, ReadError> {
        let text = parse::decode(text)?;
        let (first, variant) = text.split_once(VARIANT_MARK).filter(|_| text.contains(HEADER)).unwrap_or((&text, ""));
        let preamble = parse::preamble(first)?;
        let mut header = Header::read(preamble, &text[preamble.len()..])?;
        if config.is_some() {
            header.void();
        }
        let mut case = plain_case(first, config, files, header.is_present)?;
        header.apply(&mut case)?;
        if let Some(rewrites) = header.rewrites() {
            let mut spec = plain_case(variant, None, files, true)?.spec;
            spec.config.check_deadlock = case.checks_deadlock();
            case.variant = Some(EquivalentVariant { spec, rewrites, unsound_rule: None }.into());
        }
        Ok(case)
    }

    /// Reads like [`Case::read_with`]. Unless the text is a case file, the case keeps the bytes of its files.
    pub fn read_written(text: &[u8], config: Option<&[u8]>, files: Files<'_>) -> Result<Case, ReadError> {
        let opened = RefCell::new(Vec::new());
        let recording = |name: &str| {
            (files.beside)(name).inspect(|bytes| opened.borrow_mut().push((name.to_owned(), bytes.clone())))
        };
        let mut case = Case::read_with(text, config, Files { beside: &recording, ..files })?;
        if !tlafuzz_tla::text_of(text).contains(HEADER) {
            let (mut modules, configs): (Vec<_>, Vec<_>) =
                opened.take().into_iter().partition(|(name, _)| name.ends_with(".tla"));
            modules.insert(0, (format!("{}.tla", case.name()), text.to_vec()));
            let config = config.map(<[u8]>::to_vec).or_else(|| configs.into_iter().next().map(|(_, bytes)| bytes));
            case.written = Some(Written { modules: modules.into(), config });
        }
        Ok(case)
    }
}

fn plain_case(text: &str, config: Option<&[u8]>, files: Files<'_>, is_stored: bool) -> Result<Case, ReadError> {
    let (mut spec, mut notes) = parse::specification(text, config, files, is_stored)?;
    properties::leave_out_unjudged(&mut spec, &mut notes);
    Ok(Case { remarks: notes.remarks, left_out: notes.left_out, ..Case::plain(spec) })
}
