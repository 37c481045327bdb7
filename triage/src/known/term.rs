//! Matches a hit by its term at fault, for known defects that have no workaround and no distinctive error.

use std::cell::LazyCell;
use std::time::Duration;

use anyhow::Result;
use tlafuzz_core::transform::{Probe, Rule, shape};
use tlafuzz_oracles::{ENCODING, Symptom, is_mode};

use super::catalogue::{Catalogue, Suspect};
use super::signature::Form;
use crate::search::{HasRunner, Hit, Reducer, Runner};

/// The time for shrinking a hit to see whether it comes down to a reproducer.
pub(crate) const REDUCING: Duration = Duration::from_secs(60);

/// Finds a known defect with the hit's term at fault. That term must have been searched for already.
pub(super) fn match_term(runner: &mut Runner, catalogue: &mut Catalogue, hit: &Hit) -> Result<Option<Suspect>> {
    let mut suspects = catalogue.suspects(runner, hit, |form| !form.is_workaround())?;
    let operator = hit.wrong.operator();
    suspects.retain(|suspect| suspect.trail.operator == operator || (suspect.form.any_operator && operator.is_some()));
    if let Some(culprit) = &hit.wrong.culprit {
        let alone = LazyCell::new(|| Probe::batch(std::slice::from_ref(&culprit.probe), &hit.case));
        let fits =
            |form: &Form, rule: &Rule| rule.fits(&culprit.probe) || (form.any_operator && rule.occurs_in(&alone));
        return Ok(suspects.into_iter().find(|Suspect { form, .. }| form.rules.iter().any(|rule| fits(form, rule))));
    }
    // The same words about a trace come with any of these, depending on what else the model allows and violates.
    let is_of_trace = |symptom| matches!(symptom, Symptom::FalseViolation | Symptom::WrongTrace | Symptom::WrongValue);
    suspects.retain(|Suspect { form, .. }| {
        let (symptom, shown) = (form.symptom, hit.wrong.cause.symptom);
        symptom.is_some_and(|symptom| {
            symptom.is_like(shown) || (form.message.is_some() && is_of_trace(symptom) && is_of_trace(shown))
        })
    });
    // In a module with a rule violation, the violated rule takes the place of the term at fault.
    let needs_no_term = |suspect: &&Suspect| {
        let is_of_mode = suspect.form.reproducer.options().keys().any(|key| is_mode(key) && key != ENCODING.name());
        let is_by_words = ((hit.wrong.output.is_some() || is_of_mode) && suspect.form.message.is_some())
            || (is_of_mode && suspect.form.need.is_some());
        (!suspect.form.place.is_empty() && !suspect.form.by_term) || hit.case.rule_violation().is_some() || is_by_words
    };
    if let Some(suspect) = suspects.iter().find(needs_no_term) {
        return Ok(Some(suspect.clone()));
    } else if suspects.is_empty() {
        return Ok(None);
    }
    // No term is wrong on its own, so the operators of the shrunk case are compared instead.
    let matching = |hit: &Hit| {
        let operators = shape(&hit.case);
        suspects.iter().find(|suspect| shape(&suspect.form.reproducer) == operators).cloned()
    };
    let smallest =
        runner.near(hit, REDUCING, |runner| Reducer::until(runner, hit, |smaller| matching(smaller).is_some()))?;
    Ok(matching(&smallest))
}
