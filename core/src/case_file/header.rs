//! The comment at the top of a case file.

use tlafuzz_tla::parse::ReadError;
use tlafuzz_tla::print::Style;

use crate::case::{CHECKSUM, Case, EquivalentVariant, FORMAT, HEADER, TYPES, UNPROVEN, checksum, violation};
use crate::technique::Technique;

#[derive(Default)]
pub(super) struct Header<'t> {
    fields: Vec<(&'t str, &'t str)>,
    /// Whether the rest of the file is as tlafuzz wrote it.
    is_intact: bool,
    is_present: bool,
}

fn invalid(what: impl std::fmt::Display) -> ReadError {
    ReadError::Invalid(format!("the header of the case file: {what}"))
}

impl<'t> Header<'t> {
    /// Empty for a plain module.
    pub(super) fn read(preamble: &'t str, body: &str) -> Result<Header<'t>, ReadError> {
        let Some((_, rest)) = preamble.split_once(HEADER) else { return Ok(Header::default()) };
        let format = rest.split_whitespace().next().unwrap_or_default();
        match format.parse::<u32>() {
            Ok(1..=FORMAT) => {}
            Ok(0) | Err(_) => return Err(invalid(format!("{format:?} is no format's number"))),
            Ok(_) => return Err(invalid(format!("this release reads formats up to {FORMAT}: upgrade tlafuzz"))),
        }
        let fields = rest.lines().skip(1).filter_map(|line| line.trim().strip_prefix("\\*")?.split_once(':'));
        let header = Header {
            fields: fields.map(|(key, value)| (key.trim(), value.trim())).collect(),
            is_intact: false,
            is_present: true,
        };
        Ok(Header { is_intact: header.get(CHECKSUM) == Some(&checksum(body)), ..header })
    }

    pub(super) fn is_present(&self) -> bool {
        self.is_present
    }

    /// For a file that is read with another configuration than its own.
    pub(super) fn void(&mut self) {
        self.is_intact = false;
        self.fields.retain(|(key, _)| *key != "deadlock");
    }

    fn get(&self, key: &str) -> Option<&'t str> {
        self.fields.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    /// How the twin was made, unless an edit has voided the claim that it means the same.
    pub(super) fn rewrites(&self) -> Option<Vec<String>> {
        Some(self.get(EquivalentVariant::KEY).filter(|_| self.is_intact)?.split(", ").map(String::from).collect())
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
        case.options =
            self.fields.iter().filter(|own| is_option(own.0)).map(|own| (own.0.into(), own.1.into())).collect();
        if let Some((key, value)) = case
            .options
            .iter()
            .find(|(key, value)| Style::is_mistyped(key, value) || violation::is_mistyped(key, value))
        {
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
