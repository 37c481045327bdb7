//! Makes every term of a specification defined, determined and small in every reachable state.
//!
//! It runs the interpreter and changes only the term that the interpreter objects to, so a partial
//! operator stays bare wherever the reachable states allow.

mod bench;
mod repair;

pub(crate) use bench::Bench;
use repair::Effect;
use tlafuzz_interpreter::{Budget, Cause, Fault, Model, Prediction, Search};
use tlafuzz_tla::syntax::Spec;

/// After this many repairs a term is replaced rather than guarded, which bounds the growth of the text.
const MAX_GUARDS: usize = 100;

/// Each replacement removes an operator, so only a specification that resists repair gets this far.
const MAX_REPAIRS: usize = 2_000;

/// The steps for all searches together, per state allowed. Coverage feedback breeds cases that would take seconds.
const STEPS_PER_STATE: u64 = 1_000;
const LEAST_STEPS: u64 = 200_000;

/// Repairs `spec` in place, and returns its prediction. Fails if no term is to blame, as with too many states.
///
/// It also fails on a contradiction. `spec` then shows the contradiction, and the caller must report it.
pub(crate) fn make_defined(spec: &mut Spec, budget: Budget) -> Result<Prediction, Box<Fault>> {
    let (mut search, mut has_new_guard) = (Search::default(), false);
    let mut budget = Budget { steps: LEAST_STEPS.max(STEPS_PER_STATE * budget.states as u64), ..budget };
    for repairs in 0..MAX_REPAIRS {
        let Err(fault) = Model::new(spec, budget).and_then(|model| search.run(&model)) else {
            return Ok(search.finish());
        };
        match repair::repair(spec, &fault, budget, repairs < MAX_GUARDS).ok_or(fault)? {
            Effect::KeepsValues => has_new_guard = true,
            // The term may be a part of a guard that the states so far have not been through.
            Effect::HadNoValue if !has_new_guard => {}
            _ => {
                budget.steps = budget.steps.saturating_sub(std::mem::take(&mut search).effort());
                has_new_guard = false;
            }
        }
    }
    Err(Cause::TooManySteps.overall())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Case;

    #[test]
    fn a_guard_that_comes_late_is_defined_in_the_earlier_states_too() {
        let text = "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x \\in {-2147483647 - 1, 65536}\n\
            Next == \\E i \\in 1..x : x' = x\n====";
        let mut spec = Case::read(text.as_bytes(), Some(b"INIT Init NEXT Next"), &|_| None).unwrap().spec().clone();
        let budget = Budget::generated(10);
        let prediction = make_defined(&mut spec, budget).unwrap();
        assert_eq!(Prediction::of(&spec, budget).ok(), Some(prediction));
    }
}
