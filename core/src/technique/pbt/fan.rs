//! A fan: many initial predicates and actions side by side, each one step from a few states.
//!
//! A checker reads an action with other code than a term, and once more under `ENABLED`. A run costs about the same for
//! twenty actions as for two, and the value of `step` tells whose state is wrong.

use std::ops::Range;

use tlafuzz_tla::syntax::{Expr, Op};

use super::frame::STEP;
use crate::generate::{Choices, Known};
use crate::technique::{number, unchanged};

pub(super) const ACTIONS: usize = 16;

/// The initial predicates besides the one whose states take the steps.
pub(super) const STARTS: usize = 4;

/// The values of `step` after a test of `ENABLED`, and in the further initial states. Each action has its own number.
const AFTER_ENABLED: usize = 100;
pub(super) const FIRST_START: usize = 200;

/// The sections of the actions and the further initial predicates, if the first is this one.
pub(super) const fn sections(first: usize) -> Range<usize> {
    first..first + ACTIONS + STARTS
}

/// For most of the actions, a step that only records that it is enabled: as it is, or with a further condition that a
/// checker must not lose on its way through the action. `kept` are the variables besides `step`.
pub(super) fn enabled_tests(actions: &[Expr], data: &[Known], kept: &[Known], choices: &mut Choices<'_>) -> Vec<Expr> {
    let test = |(index, action): (usize, &Expr)| {
        let (changed, last) = (choices.pick(data), Op::Prime.of([Expr::name(STEP)]));
        let tested = match choices.below(5) {
            0 => action.clone(),
            1 => Op::NoStutter.of([action.clone(), Op::Tuple.of(data.iter().map(|known| known.term.clone()))]),
            2 => Op::And.of([action.clone(), Op::Eq.of([changed.primed().term, changed.term.clone()])]),
            3 => Op::And.of([action.clone(), Op::Less.of([last, number(0)])]),
            _ => return None,
        };
        Some(Op::And.of([Op::Enabled.of([tested]), Expr::assign(STEP, number(AFTER_ENABLED + index)), unchanged(kept)]))
    };
    actions.iter().enumerate().filter_map(test).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use tlafuzz_interpreter::Value;

    use super::*;
    use crate::{CaseKind, Settings, Technique};

    #[test]
    fn in_most_fans_many_actions_take_a_step_and_some_are_found_enabled() {
        let (technique, settings) = (Technique::PBT, Settings { kind: Some(CaseKind::Module), ..Settings::default() });
        let cases = (0..120).map(|seed| technique.decode(&technique.random_input(seed, &settings), &settings));
        let steps = cases.filter_map(|(case, prediction)| {
            let slot = case.variables().iter().position(|name| *name == STEP)?;
            let steps = prediction.ok()?.states().map(|(state, _)| state[slot].clone()).unique().collect_vec();
            case.to_string().contains("Start0").then_some(steps)
        });
        let is_enabled = |step: &Value| matches!(step, Value::Int(100..200));
        let (rich, poor): (Vec<_>, Vec<_>) = steps.partition(|steps| steps.len() > 12 && steps.iter().any(is_enabled));
        assert!(rich.len() > 10 && rich.len() > poor.len(), "{} {}", rich.len(), poor.len());
    }
}
