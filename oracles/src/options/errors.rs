//! Draws the options for a case that may well end in an error. Each way of searching has its own code for reporting one.

use fastrand::Rng;
use tlafuzz_core::{BROKEN_RULE, Case, LanguageRule, Options, Switch};

use super::keys::*;
use super::modes::{count, weighted};
use crate::Expected;

/// The levels of a depth-first search of a case without a prediction. A silly module has two.
const FEW_LEVELS: usize = 5;

/// Draws them for one in three of the silly cases, and of those whose mistake shows only once TLC runs.
pub(super) fn draw(case: &Case, expected: Expected<'_>, rng: &mut Rng) -> Option<Options> {
    let is_broken = BROKEN_RULE.get(case.options()).is_some_and(LanguageRule::is_checked_at_run_time);
    ((case.is_silly() || is_broken) && rng.u8(..3) == 0).then_some(())?;
    let mut options = Options::new();
    let depth = expected.ok().and_then(|prediction| prediction.states().last()).map(|(_, depth)| depth);
    match rng.u8(..8) {
        0 | 1 => SIMULATE.set(&mut options, Switch::On),
        2 => GENERATE.set(&mut options, Switch::On),
        3 => DFID.set(&mut options, count(depth.map_or(FEW_LEVELS, |depth| depth + 3))),
        4 => CONTINUE.set(&mut options, Switch::On),
        5 => WORKERS.set(&mut options, count(2)),
        _ => {}
    }
    // With a prediction, these are the business of `modes`, which knows which values each output can hold.
    if is_broken || expected.is_err() {
        match rng.u8(..if options.is_empty() { 6 } else { 12 }) {
            0 => COVERAGE.set(&mut options, Switch::On),
            1 => DOT.set(&mut options, DotStyle(vec!["actionlabels"])),
            2 => DUMP_TRACE.set(&mut options, weighted(rng, &[(TraceFormat::Json, 1), (TraceFormat::Tlc, 1)])),
            3 => POSTCONDITION.set(&mut options, Switch::On),
            4 => ALIAS.set(&mut options, Alias::Level),
            5 => DIFFTRACE.set(&mut options, Switch::On),
            _ => {}
        }
    }
    Some(options)
}
