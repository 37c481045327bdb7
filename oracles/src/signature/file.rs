//! The TOML form of signatures.

use serde::{Deserialize, Serialize};
use tlafuzz_core::internal::{Inlining, Rule};
use tlafuzz_core::{Case, Prediction};
use toml::Spanned;

use super::Signature;
use crate::Symptom;
use crate::toml_file::{from_toml, line_at};

const FORMAT: u32 = 1;
const HANG: &str = "hang";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct File<E> {
    format: Option<u32>,
    #[serde(default = "Vec::new")]
    signature: Vec<E>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    checker: String,
    description: String,
    link: Option<String>,
    symptom: String,
    message: Option<String>,
    action: Option<Action>,
    pattern: String,
    needs: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    same_verdict: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    in_sets: bool,
    rewrite: Option<String>,
    inline: Option<Inlining>,
    reproducer: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also: Vec<Pair>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Pair {
    pattern: String,
    rewrite: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Excuse,
    Skip,
}

pub(super) fn parse(text: &str) -> Result<Vec<Signature>, String> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<u32>,
    }
    if from_toml::<Version>(text)?.format.is_some_and(|format| format > FORMAT) {
        return Err(format!("this release reads signatures up to format {FORMAT}: upgrade tlafuzz"));
    }
    let mut signatures: Vec<Signature> = Vec::new();
    for entry in from_toml::<File<Spanned<Entry>>>(text)?.signature {
        let place = format!("line {}: signature `{}`", line_at(text, entry.span().start), entry.get_ref().id);
        if signatures.iter().any(|earlier| earlier.id == entry.get_ref().id) {
            return Err(format!("{place}: an earlier one has this id"));
        }
        signatures.push(check(entry.into_inner()).map_err(|cause| format!("{place}: {cause}"))?);
    }
    Ok(signatures)
}

fn check(entry: Entry) -> Result<Signature, String> {
    let Entry {
        id,
        checker,
        description,
        link,
        symptom,
        message,
        action,
        pattern,
        needs,
        same_verdict,
        in_sets,
        rewrite,
        inline,
        reproducer,
        also,
    } = entry;
    if !(1..=200).contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
        return Err("an id has up to 200 letters, digits, `-` and `_`".into());
    }
    let symptom = match (action == Some(Action::Skip), symptom.as_str()) {
        (true, HANG) => None,
        (true, _) => return Err(format!("action = \"skip\" needs symptom = \"{HANG}\"")),
        _ => Some(symptom.parse::<Symptom>()?),
    };
    if also.iter().any(|pair| pair.rewrite.is_some() != rewrite.is_some()) {
        return Err("either every pattern has a rewrite, or none has".into());
    } else if inline.is_some() && rewrite.is_some() {
        return Err("`inline` stands in the place of a rewrite".into());
    }
    let pairs = [Pair { pattern, rewrite }].into_iter().chain(also);
    let rules = pairs
        .map(|pair| Rule::parse(&pair.pattern, pair.rewrite.as_deref()).map(|rule| rule.with_inlining(inline)))
        .collect::<Result<_, _>>()?;
    let reproducer =
        Case::read(reproducer.as_bytes(), None, &|_| None).map_err(|cause| format!("the reproducer: {cause}"))?;
    let expected = reproducer.predict();
    let signature = Signature {
        id,
        checker,
        description,
        link,
        symptom,
        message,
        need: needs.map(|name| name.parse()).transpose()?,
        verdict: same_verdict.then(|| expected.as_ref().ok().map(Prediction::verdict)),
        in_sets,
        rules,
        reproducer,
    };
    match signature.occurs_in(&signature.reproducer, expected.as_ref()) {
        true => Ok(signature),
        false => Err("the pattern is nowhere in the reproducer".into()),
    }
}

pub(super) fn write(signature: &Signature) -> Result<String, toml::ser::Error> {
    let Signature { id, checker, description, link, symptom, message, need, verdict, in_sets, rules, reproducer } =
        signature.clone();
    let (pattern, rewrite) = rules[0].texts();
    let entry = Entry {
        id,
        checker,
        description,
        link,
        symptom: symptom.map_or(HANG.into(), |symptom| symptom.to_string()),
        message,
        action: symptom.is_none().then_some(Action::Skip),
        pattern,
        needs: need.map(|need| need.to_string()),
        same_verdict: verdict.is_some(),
        in_sets,
        rewrite,
        inline: rules[0].inlining(),
        reproducer: reproducer.to_string(),
        also: rules[1..].iter().map(Rule::texts).map(|(pattern, rewrite)| Pair { pattern, rewrite }).collect(),
    };
    toml::to_string(&File { format: None, signature: vec![entry] })
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = "\n[[signature]]\nid = 'a'\nchecker = 'tlc'\ndescription = 'd'\nsymptom = 'crash'\n\
        pattern = 'a = b'\nrewrite = 'b = a'\nreproducer = '---- MODULE M ---- ASSUME 1 = 1 ===='\n";

    #[test]
    fn the_shipped_signatures_read_back_the_same() {
        let text: String = Signature::shipped().iter().map(ToString::to_string).collect();
        assert_eq!(parse(&text).unwrap().iter().map(ToString::to_string).collect::<String>(), text);
        assert!(text.contains("rewrite = "));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        assert!(parse(&format!("\u{feff}{}", GOOD.replace('\n', "\r\n"))).is_ok());
        for (old, new, expected) in [
            ("rewrite", "rewite", "line 8: unknown key `rewite`; the nearest known key is `rewrite`"),
            ("'b = a'", "'a = a'", "line 2: signature `a`: the rewrite drops the hole b"),
            ("'b = a'", "'b = a + c'", "the rewrite uses c, which is no hole"),
            ("'a = b'", "'a = '", "the pattern: syntax error"),
            ("'a = b'", "'a = b X == 1'", "the pattern: it is more than one term"),
            ("1 = 1", "TRUE", "the pattern is nowhere in the reproducer"),
            ("1 = 1", "x", "the reproducer: line 1 of module M: the name x is unknown"),
            ("'crash'", "'bang'", "there is no symptom `bang`"),
            ("'crash'", "'crash'\naction = 'skip'", "needs symptom"),
            ("'a'", "'../a'", "an id has"),
            ("\n[[", "format = 2\nnew = 1\n[[", "upgrade tlafuzz"),
        ] {
            let message = parse(&GOOD.replacen(old, new, 1)).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
        assert!(parse(&GOOD.repeat(2)).unwrap_err().ends_with("an earlier one has this id"));
    }
}
