//! Matches a hit by what the same case shows without one of its options, since a mode may hide the signs of a defect.

use anyhow::Result;
use tlafuzz_oracles::{Ending, GENERATE, SIMULATE, is_run_option};

use super::catalogue::{Catalogue, Suspect};
use super::term::match_term;
use super::workarounds::{Account, Search};
use crate::search::{Hit, Runner};

/// The known defects behind a wrong output, a trace that cannot be read, or an error whose cause is not printed.
pub(super) fn match_without_option(
    runner: &mut Runner,
    catalogue: &mut Catalogue,
    hit: &Hit,
) -> Result<Option<Vec<Suspect>>> {
    let lacks_cause = hit.report.origin().is_some_and(|error| error.exception.is_none());
    let is_obscure = lacks_cause || hit.wrong.output.is_some() || hit.report.unreadable.is_some();
    for key in hit.case.options().keys().filter(|key| is_obscure && is_run_option(key)) {
        let mut simpler = hit.case.clone();
        simpler.options_mut().remove(key);
        let Some(other) = runner.hit(&simpler, hit.expected(), None)?.filter(|other| other.wrong.output.is_none())
        else {
            continue;
        };
        let causes = match (&hit.report.ending, &other.report.ending) {
            (Ending::Failed(..), Ending::Failed(..)) if hit.wrong.symptom() == other.wrong.symptom() => {
                explain(runner, catalogue, &other)?
            }
            // Any workaround has been tried on the hit itself, and has not helped.
            (ending, same) if ending == same => match_term(runner, catalogue, &other)?.map(|cause| vec![cause]),
            _ => None,
        };
        if let Some(causes) = causes
            && !outlasts(runner, hit, &causes)?
        {
            return Ok(Some(causes));
        }
    }
    match_second_run(runner, catalogue, hit)
}

/// Whether an output is just as wrong without the modes that some defects need, and so has another cause.
fn outlasts(runner: &mut Runner, hit: &Hit, causes: &[Suspect]) -> Result<bool> {
    let is_needed = |key: &String| {
        is_run_option(key) && causes.iter().any(|cause| cause.form.reproducer.options().contains_key(key))
    };
    let mut case = hit.case.clone();
    case.options_mut().retain(|key, _| !is_needed(key));
    let Some(words) = hit.wrong.output_words().filter(|_| case.options() != hit.case.options()) else {
        return Ok(false);
    };
    Ok(runner.hit(&case, hit.expected(), None)?.is_some_and(|other| other.wrong.output_words() == Some(words)))
}

/// A second run, such as that on a loaded trace, may meet an error that a simulation has passed by. The known defects
/// behind that error, if a search ends in it too, without the other options or with them.
fn match_second_run(runner: &mut Runner, catalogue: &mut Catalogue, hit: &Hit) -> Result<Option<Vec<Suspect>>> {
    if hit.wrong.output.is_none() || !hit.wrong.detail.contains("ends in ") {
        return Ok(None);
    }
    let is_same_error = |other: &Hit| {
        let ending = &other.report.ending;
        matches!(ending, Ending::Failed(..)) && hit.wrong.detail.contains(&format!("ends in {ending}"))
    };
    let is_simulation = |key: &str| [SIMULATE.name(), GENERATE.name()].contains(&key);
    for is_dropped in [&is_run_option as &dyn Fn(&str) -> bool, &is_simulation] {
        let mut search = hit.case.clone();
        search.options_mut().retain(|key, _| !is_dropped(key));
        if let Some(other) = runner.hit(&search, hit.expected(), None)?.filter(is_same_error) {
            return explain(runner, catalogue, &other);
        }
    }
    Ok(None)
}

fn explain(runner: &mut Runner, catalogue: &mut Catalogue, hit: &Hit) -> Result<Option<Vec<Suspect>>> {
    Ok(match (Search { runner, catalogue }).account_for(hit)? {
        Account::Explained(causes, _) => Some(causes),
        _ => None,
    })
}
