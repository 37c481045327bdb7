//! Tells a checker that refuses the text of a user's files from one that refuses the model in them.

use anyhow::Result;
use tlafuzz_core::{Case, Need};
use tlafuzz_oracles::{Assessment, Ending, Expected, Failure, Patience, Report, STOCK, assess};

use super::confirm;
use crate::review::Reviewer;
use crate::search::Hit;
use crate::{Outcome, RunResult};

/// Two refusals are the same if they start with this many words of the checker's own.
const SAME_WORDS: usize = 4;

/// Retries refused files as tlafuzz prints them. `None` unless the checker refused the files and accepts the reprint.
pub(super) fn try_reprint(
    reviewer: &mut Reviewer,
    case: &Case,
    expected: Expected<'_>,
    refusal: &Report,
) -> Result<Option<RunResult>> {
    let may_be_the_text = match refusal.ending {
        Ending::Failed(Failure::Crash, _) => false,
        Ending::Failed(Failure::FrontEnd | Failure::Limit(Need::ImplicitTypes), _) => true,
        Ending::Failed(..) => matches!(assess(case, expected, refusal), Assessment::Wrong(_)),
        _ => false,
    };
    if !may_be_the_text {
        return Ok(None);
    }
    let (reprint, mut stock) = (case.reprinted(), case.reprinted());
    STOCK.set(stock.options_mut(), tlafuzz_core::Switch::On);
    let report = reviewer.runner.run_fresh(&stock, Patience::Usual)?;
    if !matches!(report.ending, Ending::Verdict(_)) {
        return Ok(None);
    } else if let Assessment::Wrong(wrong) = assess(&reprint, expected, &report) {
        return Ok(Some(confirm::fresh(reviewer, Hit::new(&reprint, expected, wrong, report))?.of_part(&reprint)));
    }
    // A spelling that is legal by construction, and is refused in the same words, shows that the text is not at fault.
    let words =
        |report: &Report| assess(&case.respelled().next()?, expected, report).wrong_like(None).map(|wrong| wrong.cause);
    for respelled in case.respelled().filter(|_| matches!(refusal.ending, Ending::Failed(Failure::FrontEnd, _))) {
        if let Some(hit) = reviewer.runner.hit(&respelled, expected, None)?
            && words(refusal).is_some_and(|cause| {
                cause.gist().into_iter().take(SAME_WORDS).eq(hit.wrong.cause.gist().into_iter().take(SAME_WORDS))
            })
        {
            return Ok(Some(confirm::fresh(reviewer, hit)?.of_part(&respelled)));
        }
    }
    let line = refusal.diagnosis.as_ref().and_then(|diagnosis| diagnosis.lines.first());
    let place = line.map(|lines| format!(" at line {}", lines.start())).unwrap_or_default();
    let reason = format!(
        "it refuses the text{place}, but takes the same model as `tlafuzz print` writes it. It reports {}",
        refusal.ending
    );
    Ok(Some(RunResult::new(Outcome::Inconclusive(reason), refusal.clone())))
}
