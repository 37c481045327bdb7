//! The comment at the top of a case file.

use tlafuzz_tla::parse::ReadError;
use tlafuzz_tla::print::Style;

use crate::case::{Case, violation};
use crate::technique::Technique;

/// The start of a case file's first line, which the format's version follows.
pub(super) const HEADER: &str = "\\* tlafuzz case, format ";
pub(super) const FORMAT: u32 = 1;
/// The entry for a case that has all its annotations.
pub(super) const TYPES: (&str, &str) = ("types", "explicit");
/// The entry for a case that has a checksum, though its modules are not valid by construction.
pub(super) const UNPROVEN: (&str, &str) = ("validity", "unproven");
/// The key for [`checksum`].
pub(super) const CHECKSUM: &str = "checksum";
/// The key for the rewrites that made the equivalent variant.
pub(super) const REWRITES: &str = "rewrites";
/// The line of a case file after which the equivalent variant stands.
pub(super) const VARIANT_MARK: &str = "\\* The same, rewritten:\n";

/// The checksum of what follows the header. It ignores white space, which an editor may change.
pub(super) fn checksum(body: &str) -> String {
    format!("{:08x}", crc32fast::hash(body.split_whitespace().collect::<String>().as_bytes()))
}

#[derive(Default)]
pub(super) struct Header<'t> {
    fields: Vec<(&'t str, &'t str)>,
    /// Whether the rest of the file is as tlafuzz wrote it.
    is_intact: bool,
    pub(super) is_present: bool,
}

fn invalid(what: impl std::fmt::Display) -> ReadError {
    ReadError::Invalid(format!("the header of the case file: {what}"))
}

impl<'t> Header<'t> {
    /// Reads the header from the text before the first module. A plain module has an empty one.
    pub(super) fn read(preamble: &'t str, body: &str) -> Result<Header<'t>, ReadError> {
        let Some((_, rest)) = preamble.split_once(HEADER) else { return Ok(Header::default()) };
        let format = rest.split_whitespace().next().unwrap_or_default();
        match format.parse::<u32>() {
            Ok(1..=FORMAT) => {}
            Ok(0) | Err(_) => return Err(invalid(format!("{format:?} is no format's number"))),
            Ok(_) => return Err(invalid(format!("this release reads formats up to {FORMAT}: upgrade tlafuzz"))),
        }
        let fields = rest.lines().skip(1).filter_map(|line| line.trim().strip_prefix("\\*")?.split_once(':'));
        let fields = fields.map(|(key, value)| (key.trim(), value.trim())).collect();
        let header = Header { fields, is_intact: false, is_present: true };
        Ok(Header { is_intact: header.get(CHECKSUM) == Some(&checksum(body)), ..header })
    }

    /// Drops what no longer holds when the file is read with another configuration than its own.
    pub(super) fn void(&mut self) {
        self.is_intact = false;
        self.fields.retain(|(key, _)| *key != "deadlock");
    }

    fn get(&self, key: &str) -> Option<&'t str> {
        self.fields.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    /// The rewrites that made the equivalent variant. `None` after an edit, since it may no longer be equivalent.
    pub(super) fn rewrites(&self) -> Option<Vec<String>> {
        Some(self.get(REWRITES).filter(|_| self.is_intact)?.split(", ").map(String::from).collect())
    }

    pub(super) fn apply(&self, case: &mut Case) -> Result<(), ReadError> {
        match self.get("deadlock") {
            Some(choice @ ("checked" | "ignored")) => case.spec.config.check_deadlock = choice == "checked",
            Some(other) => return Err(invalid(format!("`deadlock` is `{other}`, not `checked` or `ignored`"))),
            None => {}
        }
        let technique = self.get("technique").map(str::parse::<Technique>).transpose().map_err(invalid)?;
        case.technique = technique.map(Technique::name);
        let is_option = |key: &str| key.contains('.') && !key.contains(' ');
        for &(key, value) in self.fields.iter().filter(|(key, _)| is_option(key)) {
            case.options.insert(key.into(), value.into());
        }
        let is_mistyped = |key, value| Style::is_mistyped(key, value) || violation::is_mistyped(key, value);
        if let Some((key, value)) = case.options.iter().find(|(key, value)| is_mistyped(key, value)) {
            return Err(invalid(format!("`{key}: {value}` is no option")));
        }
        case.is_generated = self.is_intact && self.get(UNPROVEN.0) != Some(UNPROVEN.1);
        case.is_typed = self.is_intact && self.get(TYPES.0) == Some(TYPES.1);
        // A claim is about the modules as they were made, so an edit voids it.
        if let Some(technique) = technique.filter(|_| self.is_intact) {
            case.claim = technique.read_claim(&|key| self.get(key)).map_err(invalid)?;
        }
        Ok(())
    }
}
