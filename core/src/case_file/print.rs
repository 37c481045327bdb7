//! Prints a case: as a case file that reads back, or as a description for a person.

use std::fmt;

use itertools::Itertools;
use tlafuzz_interpreter::{NoPrediction, Prediction};
use tlafuzz_tla::parse::LIBRARY_MARK;
use tlafuzz_tla::print::Style;
use tlafuzz_tla::syntax::Spec;

use super::header::{CHECKSUM, FORMAT, HEADER, REWRITES, TYPES, UNPROVEN, VARIANT_MARK, checksum};
use crate::case::Case;

impl Case {
    /// The claim, the expected outcome and the modules, for a person to read.
    pub fn describe(&self, prediction: Result<&Prediction, &NoPrediction>) -> String {
        let expected = prediction.map_or_else(|cause| format!("no prediction ({cause})"), Prediction::to_string);
        let mut fields = self.claim_fields();
        fields.extend(self.options.iter().map(|(key, value)| ("option", format!("{key} = {value}"))));
        fields.push(("expected", self.rule_violation().map_or(expected, |violation| violation.to_string())));
        fields.extend(self.remarks.iter().map(|remark| ("note", remark.clone())));
        if !self.is_generated {
            let listed = |types: Vec<_>| types.iter().map(|(name, ty)| format!("\n  {name}: {ty}")).join("");
            fields.push(("types", self.types().map_or_else(|cause| format!("none ({cause})"), listed)));
        }
        let fields = fields.into_iter().map(|(key, value)| format!("{key}: {value}\n").replace(" \n", "\n"));
        let files = self.files().into_iter().chain(self.variant().into_iter().flat_map(|variant| variant.files()));
        let modules = files.filter(|(name, _)| name.ends_with(".tla")).map(|(_, text)| text);
        fields.chain(["module:\n".into()]).chain(modules).collect()
    }

    fn text_of(&self, spec: &Spec) -> String {
        let modules = spec.modules.iter().map(|module| self.style().plain().print(module)).join("");
        let libraries = spec.libraries.iter().map(|library| Style::default().print(library)).join("");
        let mark = if libraries.is_empty() { String::new() } else { format!("{LIBRARY_MARK}\n") };
        format!("{modules}---- CONFIG {} ----\n{}====\n{mark}{libraries}", spec.root().name, spec.config)
    }

    fn claim_fields(&self) -> Vec<(&'static str, String)> {
        let rewrites = self.variant.iter().map(|variant| (REWRITES, variant.rewrites.join(", ")));
        self.claim.iter().flat_map(|claim| claim.fields()).chain(rewrites).collect()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let specs = [&self.spec].into_iter().chain(self.variant.iter().map(|variant| &variant.spec));
        let body = specs.map(|spec| self.text_of(spec)).join(VARIANT_MARK);
        // The checksum tells the reader whether the header's promises about the body still hold.
        let has_promise = self.is_generated || self.is_typed || self.variant.is_some() || self.claim.is_some();
        writeln!(out, "{HEADER}{FORMAT}")?;
        let mut field = |(key, value): (&str, &str)| writeln!(out, "\\* {key}: {value}");
        self.technique.iter().try_for_each(|name| field(("technique", name)))?;
        self.claim_fields().iter().try_for_each(|(key, value)| field((key, value)))?;
        field(("deadlock", if self.checks_deadlock() { "checked" } else { "ignored" }))?;
        self.is_typed.then_some(TYPES).map_or(Ok(()), &mut field)?;
        if has_promise {
            (!self.is_generated).then_some(UNPROVEN).map_or(Ok(()), &mut field)?;
            field((CHECKSUM, &checksum(&body)))?;
        }
        self.options.iter().try_for_each(|(key, value)| field((key, value)))?;
        out.write_str(&body)
    }
}
