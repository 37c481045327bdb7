//! Drafts the signature of a finding, to match all of its defect and nothing else.

use anyhow::Result;
use tlafuzz_core::transform::Rule;
use tlafuzz_oracles::{Ending, Failure, Location, Symptom};
use tlafuzz_tla::syntax::Inlining;

use super::defect::Defect;
use super::explain::BUDGET;
use crate::known::{Form, REDUCING, Signature, is_in_output};
use crate::search::{HasRunner, Hit, Reducer, Runner};

/// The most words of the checker's message that a signature quotes.
const MAX_WORDS: usize = 12;

/// A shorter text, such as one common word, is in the output by chance.
const MIN_LETTERS: usize = 6;

pub(crate) fn draft(runner: &mut Runner, defect: &Defect) -> Result<Signature> {
    let hit = Hit { case: defect.hit.case.reprinted(), ..defect.hit.clone() };
    let is_exception = matches!(hit.report.ending, Ending::Failed(Failure::Crash, _)) && !hit.is_wrong_answer();
    // The place that throws an exception identifies it, whichever term causes it.
    let rule = match hit.wrong.output.is_some()
        || (is_exception && hit.report.origin().is_some_and(|origin| origin.exception.is_some()))
    {
        true => anything()?,
        false => runner.near(&hit, BUDGET, |runner| workaround(runner, defect))?.map_or_else(|| outline(&hit), Ok)?,
    };
    Ok(signature(defect, defect.id(), rule, hit))
}

/// Drafts a signature for one more hit. It shrinks the hit as matching does, so that the hit matches the reproducer.
pub(crate) fn draft_for_hit(runner: &mut Runner, defect: &Defect, id: &str) -> Result<Signature> {
    let hit = Hit { case: defect.hit.case.reprinted(), ..defect.hit.clone() };
    let small = match hit.lifted() {
        Some(case) => Hit { case, ..hit },
        None => runner.near(&hit, REDUCING, |runner| Reducer::until(runner, &hit, |_| false))?,
    };
    Ok(signature(defect, id.into(), outline(&small)?, small))
}

fn signature(defect: &Defect, id: String, rule: Rule, hit: Hit) -> Signature {
    let description = format!("{}: {}", defect.build, hit.wrong.headline());
    // A checker refuses many things in one place and in the same words.
    let by_term = hit.wrong.cause.symptom == Symptom::Refusal && !rule.has_rewrite();
    // A rewrite may avoid other defects too, so a wrong answer must have passed through the likeliest method.
    let suspect = defect.place.suspects.first().filter(|_| rule.has_rewrite() && hit.is_wrong_answer());
    let place = suspect.map(Location::place).into_iter().collect();
    let form = Form { by_term, place, message: own_words(&hit), ..Form::new(hit.wrong.cause.symptom, rule, hit.case) };
    Signature { id, checker: defect.build.name.clone(), description, link: None, forms: vec![form] }
}

fn anything() -> Result<Rule> {
    Rule::parse("anything", None).map_err(anyhow::Error::msg)
}

/// A pattern for the operator at fault, or else `anything`: a hit must then shrink to the reproducer's operators.
fn outline(hit: &Hit) -> Result<Rule> {
    let probe = hit.wrong.culprit.as_ref().map(|culprit| &culprit.probe);
    probe.map(Rule::outline).filter(|rule| rule.occurs_in(&hit.case)).map_or_else(anything, Ok)
}

/// The first rule, of the explanation or the library, that makes the checker right.
fn workaround(runner: &mut Runner, Defect { hit, explanation, .. }: &Defect) -> Result<Option<Rule>> {
    let culprit = hit.wrong.culprit.as_ref().map(|culprit| &culprit.probe);
    let explained = explanation.as_ref().and_then(|explanation| explanation.candidate.as_ref()?.rule.clone());
    // A rule for another term may only steer the checker away from the defect.
    let library = Rule::library().into_iter().filter(|rule| culprit.is_none_or(|probe| rule.fits(probe)));
    let in_property =
        culprit.is_none().then(anything).transpose()?.map(|rule| rule.with_inlining(Some(Inlining::Negations)));
    let copied = culprit.and_then(|probe| Rule::parse_override(&Rule::outline(probe).texts().0, None).ok());
    for rule in copied.into_iter().chain(explained).chain(library).chain(in_property) {
        if !runner.is_out_of_time()
            && let Some(rewritten) = rule.apply(&hit.case, hit.expected().ok())
            && runner.is_right_about(&rewritten, hit.expected())?
        {
            return Ok(Some(rule));
        }
    }
    Ok(None)
}

/// The longest run of words in an error that the checker itself printed, and that nothing in the case supplied.
fn own_words(hit: &Hit) -> Option<String> {
    // The account of a wrong output says what is wrong before its colon, and with which values after it.
    if hit.wrong.output.is_some() {
        return hit
            .wrong
            .detail
            .split(|c: char| c == ':' || c.is_ascii_digit())
            .next()
            .map(|words| words.trim().to_owned());
    }
    let (message, text) = (hit.wrong.cause.message.as_ref()?, hit.case.to_string());
    let is_own = |word: &&str| {
        let name = word.trim_matches(|c: char| !c.is_alphanumeric());
        let is_place = word.contains(".rs:") || word.contains(".java:");
        let is_from_case = text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == name);
        is_in_output(word, &hit.report)
            && (is_place || (!is_from_case && !word.contains(|c: char| c.is_numeric() || "<{[\"".contains(c))))
    };
    let words: Vec<&str> = message.split(' ').collect();
    let runs = words.split(|word| !is_own(word)).map(|run| run[..run.len().min(MAX_WORDS)].join(" "));
    runs.filter(|run| run.len() >= MIN_LETTERS && is_in_output(run, &hit.report)).rev().max_by_key(String::len)
}

#[cfg(test)]
mod tests {
    use crate::Triager;
    use crate::testing::{FAILS, Fake, case, outcome};

    #[test]
    fn an_accepted_error_matches_its_own_hits_and_no_other_error() {
        let mut triager = Triager::new(Fake::boxed("1", &[("Tail(", FAILS), ("Head(", FAILS)]), &[]);
        let defect = triager.defect(&case("Tail(<<1>>)")).unwrap().unwrap();
        let draft = triager.draft(&defect).unwrap();
        assert!(draft.to_string().contains("Tail(") && !draft.to_string().contains("anything"), "{draft}");
        triager.learn(&draft);
        let terms = ["Len(Tail(<<1, 2>>))", "Head(<<1>>)"];
        assert_eq!(terms.map(|term| outcome(&mut triager, term)), [draft.id(), "finding"]);
    }
}
