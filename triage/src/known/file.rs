//! Reads and writes signatures as TOML.

use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use tlafuzz_core::transform::Rule;
use tlafuzz_core::{Case, Prediction};
use tlafuzz_oracles::{Symptom, from_toml, line_at};
use tlafuzz_tla::syntax::Inlining;
use toml::Spanned;

use super::signature::{Form, Signature, version_numbers};

const SHIPPED: &str = include_str!("../../signatures/all-defects.toml");
const FORMAT: u32 = 2;
const HANG: &str = "hang";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct File<E> {
    format: Option<u32>,
    #[serde(default = "Vec::new")]
    signature: Vec<E>,
}

/// A signature with its first form, or a further form, which has none of the first four keys.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: Option<String>,
    checker: Option<String>,
    description: Option<String>,
    link: Option<String>,
    fixed_in: Option<String>,
    symptom: String,
    message: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    place: Vec<String>,
    action: Option<Action>,
    pattern: String,
    when: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unless: Vec<String>,
    needs: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    same_verdict: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    in_sets: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    by_term: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    any_operator: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    broken_rules: Vec<String>,
    rewrite: Option<String>,
    inline: Option<Inlining>,
    reproducer: String,
    control: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also: Vec<Pattern>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    form: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Pattern {
    pattern: String,
    when: Option<String>,
    rewrite: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Excuse,
    Skip,
}

impl Signature {
    /// The signatures that come with tlafuzz.
    pub fn shipped() -> Vec<Signature> {
        Signature::parse(SHIPPED).expect("a test reads the shipped signatures")
    }

    /// Reads a signature file. An error names the line.
    pub fn parse(text: &str) -> Result<Vec<Signature>, String> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<u32>,
        }
        if from_toml::<Version>(text)?.format.is_some_and(|format| format > FORMAT) {
            return Err(format!("this release reads signatures up to format {FORMAT}: upgrade tlafuzz"));
        }
        let mut signatures: Vec<Signature> = Vec::new();
        for entry in from_toml::<File<Spanned<Entry>>>(text)?.signature {
            let id = entry.get_ref().id.clone().unwrap_or_default();
            let place = format!("line {}: signature `{id}`", line_at(text, entry.span().start));
            if signatures.iter().any(|earlier| earlier.id == id) {
                return Err(format!("{place}: an earlier one has this id"));
            }
            signatures.push(read_signature(entry.into_inner()).map_err(|cause| format!("{place}: {cause}"))?);
        }
        Ok(signatures)
    }
}

fn read_signature(mut entry: Entry) -> Result<Signature, String> {
    let required = |key: &str, value: &mut Option<String>| value.take().ok_or(format!("it has no `{key}`"));
    let (id, checker) = (required("id", &mut entry.id)?, required("checker", &mut entry.checker)?);
    if !(1..=200).contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
        return Err("an id has up to 200 letters, digits, `-` and `_`".into());
    }
    let (description, link) = (required("description", &mut entry.description)?, entry.link.take());
    let further = std::mem::take(&mut entry.form);
    let forms = [entry].into_iter().chain(further).map(read_form).collect::<Result<_, _>>()?;
    Ok(Signature { id, checker, description, link, forms })
}

fn read_form(entry: Entry) -> Result<Form, String> {
    let Entry {
        fixed_in,
        message,
        place,
        pattern,
        when,
        in_sets,
        by_term,
        any_operator,
        broken_rules,
        rewrite,
        inline,
        also,
        ..
    } = entry;
    let symptom = match (entry.action == Some(Action::Skip), entry.symptom.as_str()) {
        (true, HANG) => None,
        (true, _) => return Err(format!("action = \"skip\" needs symptom = \"{HANG}\"")),
        (false, name) => Some(name.parse::<Symptom>()?),
    };
    if [entry.id, entry.checker, entry.description, entry.link].iter().any(Option::is_some) || !entry.form.is_empty() {
        return Err("a further form has no `id`, `checker`, `description`, `link` or `form`".into());
    } else if also.iter().any(|other| other.rewrite.is_some() != rewrite.is_some()) {
        return Err("either every pattern has a rewrite, or none has".into());
    } else if inline.is_some() && rewrite.is_some() {
        return Err("`inline` stands in the place of a rewrite".into());
    } else if !entry.unless.is_empty() && rewrite.is_none() {
        return Err("`unless` needs a rewrite".into());
    } else if entry.control.is_some() && place.is_empty() {
        return Err("a `control` needs a `place`".into());
    } else if fixed_in.as_deref().is_some_and(|version| version_numbers(version).is_empty()) {
        return Err("`fixed_in` is a version, such as \"2.19\"".into());
    }
    let read_rule = |Pattern { pattern, when, rewrite }| match inline {
        Some(Inlining::Overrides) => Rule::parse_override(&pattern, when.as_deref()),
        _ => Rule::parse_conditional(&pattern, rewrite.as_deref(), when.as_deref())
            .map(|rule| rule.with_inlining(inline)),
    };
    let first = read_rule(Pattern { pattern, when, rewrite })?.with_exceptions(&entry.unless);
    let rules = [first].into_iter().chain(also.into_iter().map(read_rule)).collect::<Result<_, _>>()?;
    let read_case =
        |key, text: String| Case::read(text.as_bytes(), None, &|_| None).map_err(|cause| format!("the {key}: {cause}"));
    let reproducer = read_case("reproducer", entry.reproducer)?;
    let control = entry.control.map(|text| read_case("control", text)).transpose()?;
    let expected = reproducer.predict();
    let (need, verdict) =
        (entry.needs.map(|name| name.parse()).transpose()?, expected.as_ref().ok().map(Prediction::verdict));
    let verdict = entry.same_verdict.then_some(verdict);
    let form = Form {
        symptom,
        message,
        place,
        fixed_in,
        need,
        verdict,
        in_sets,
        by_term,
        any_operator,
        broken_rules,
        rules,
        reproducer,
        control,
    };
    match form.occurs_in(&form.reproducer, expected.as_ref()) {
        true => Ok(form),
        false => Err("the pattern is nowhere in the reproducer".into()),
    }
}

fn entry_of(form: &Form) -> Entry {
    let mut patterns = form.rules.iter().map(|rule| {
        let (pattern, rewrite) = rule.texts();
        Pattern { pattern, when: rule.condition(), rewrite }
    });
    let Some(Pattern { pattern, when, rewrite }) = patterns.next() else { return Entry::default() };
    Entry {
        fixed_in: form.fixed_in.clone(),
        symptom: form.symptom.map_or(HANG.into(), |symptom| symptom.to_string()),
        message: form.message.clone(),
        place: form.place.clone(),
        action: form.symptom.is_none().then_some(Action::Skip),
        pattern,
        when,
        unless: form.rules[0].exceptions(),
        needs: form.need.map(|need| need.to_string()),
        same_verdict: form.verdict.is_some(),
        in_sets: form.in_sets,
        by_term: form.by_term,
        any_operator: form.any_operator,
        broken_rules: form.broken_rules.clone(),
        rewrite,
        inline: form.rules[0].inlining(),
        reproducer: form.reproducer.to_string(),
        control: form.control.as_ref().map(Case::to_string),
        also: patterns.collect(),
        ..Entry::default()
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = Entry {
            id: Some(self.id.clone()),
            checker: Some(self.checker.clone()),
            description: Some(self.description.clone()),
            link: self.link.clone(),
            form: self.forms[1..].iter().map(entry_of).collect(),
            ..entry_of(&self.forms[0])
        };
        out.write_str(&toml::to_string(&File { format: None, signature: vec![entry] }).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = "\n[[signature]]\nid = 'a'\nchecker = 'tlc'\ndescription = 'd'\nsymptom = 'crash'\n\
        pattern = 'a = b'\nrewrite = 'b = a'\nreproducer = '---- MODULE M ---- ASSUME 1 = 1 ===='\n";

    #[test]
    fn the_shipped_signatures_read_back_the_same() {
        let text: String = Signature::shipped().iter().map(ToString::to_string).collect();
        assert_eq!(Signature::parse(&text).unwrap().iter().map(ToString::to_string).collect::<String>(), text);
        assert!(["rewrite = ", "when = ", "unless = ", "[[signature.form]]"].iter().all(|key| text.contains(key)));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        assert!(Signature::parse(&format!("\u{feff}{}", GOOD.replace('\n', "\r\n"))).is_ok());
        for (old, new, expected) in [
            ("rewrite", "rewite", "line 8: unknown key `rewite`; the nearest known key is `rewrite`"),
            ("'b = a'", "'a = a'", "line 2: signature `a`: the rewrite drops the hole b"),
            ("'b = a'", "'b = a + c'", "the rewrite uses c, which is no hole"),
            ("rewrite", "when", "a condition needs a rewrite"),
            ("'a = b'", "'a = '", "the pattern: syntax error"),
            ("'a = b'", "'a = b X == 1'", "the pattern: it is more than one term"),
            ("1 = 1", "TRUE", "the pattern is nowhere in the reproducer"),
            ("1 = 1", "x", "the reproducer: line 1 of module M: the name x is unknown"),
            ("'crash'", "'crash'\nunless = ['~a']", "the pattern is no operand of the exception ~a"),
            ("'crash'", "'bang'", "there is no symptom `bang`"),
            ("'crash'", "'crash'\naction = 'skip'", "needs symptom"),
            ("'crash'", "'crash'\nfixed_in = 'soon'", "`fixed_in` is a version"),
            ("'crash'", "'crash'\ncontrol = ''", "a `control` needs a `place`"),
            ("checker = 'tlc'", "", "it has no `checker`"),
            ("'a'", "'../a'", "an id has"),
            ("\n[[", "format = 3\nnew = 1\n[[", "upgrade tlafuzz"),
        ] {
            let message = Signature::parse(&GOOD.replacen(old, new, 1)).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
        assert!(Signature::parse(&GOOD.repeat(2)).unwrap_err().ends_with("an earlier one has this id"));
    }
}
