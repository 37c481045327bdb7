//! Aims an invariant at one state, or a property at one step. A bounded search reports one behaviour and no set of states, so a step that it
//! loses is noticed only if the violation lies behind that step.

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Model, Prediction, State, Verdict, equations};
use tlafuzz_tla::syntax::{Def, Expr, Names, Op, Spec, Unit};

use crate::generate::{Choices, Swarm};
use crate::technique::edit;

/// The depths of the state to aim at. Few searches of a symbolic checker go deeper.
const DEPTHS: [usize; 4] = [1, 1, 2, 3];

/// The module with a conjunct in its invariant that excludes one reachable state, and its new prediction.
pub(in crate::technique) fn aimed(
    spec: &Spec,
    prediction: &Prediction,
    choices: &mut Choices<'_>,
    swarm: &Swarm,
    budget: Budget,
) -> Option<(Spec, Prediction)> {
    let (elsewhere, mut aimed) = (avoiding_a_state(spec, prediction, choices, swarm, budget)?, spec.clone());
    edit(&mut aimed, "Inv", |body| Op::And.of([body, elsewhere]));
    Prediction::of(&aimed, budget).ok().map(|prediction| (aimed, prediction))
}

/// The module with a property in the place of its invariant, which excludes one step, and its new prediction. Half of
/// those steps lead to a state that a search has seen before.
pub(in crate::technique) fn aimed_at_step(
    spec: &Spec,
    prediction: &Prediction,
    choices: &mut Choices<'_>,
    budget: Budget,
) -> Option<(Spec, Prediction)> {
    let (states, model) = (prediction.states().collect_vec(), Model::new(spec, budget).ok()?);
    let (from, depth) = *(!states.is_empty()).then(|| choices.pick(&states))?;
    let is_back = choices.chance(1, 2);
    let is_apt = |to: &State| to != from && (!is_back || states.iter().any(|seen| seen.0 == to && seen.1 <= depth));
    let to = model.reached(Some(from)).ok()?.into_iter().map(|(to, _)| to).find(is_apt)?;
    let (names, mut aimed) = (Names::new(spec), spec.clone());
    let step = [(from, false), (&to, true)].map(|(state, is_primed)| equations(names.variables(), state, is_primed));
    let all = Op::Tuple.of(names.variables().iter().map(|declared| Expr::name(declared.param.name.clone())));
    let never = Op::Always.of([Op::OrStutter.of([Op::Not.of([Op::And.of(step.concat())]), all])]);
    let name = spec.fresh_name("Never");
    aimed.modules[0].units.push(Unit::Def(Def::new(name.clone(), never)));
    (aimed.config.invariants, aimed.config.properties) = (Vec::new(), vec![name]);
    Prediction::of(&aimed, budget).ok().map(|prediction| (aimed, prediction))
}

/// A predicate that excludes a state which has few predecessors, and which comes before any violation.
fn avoiding_a_state(
    spec: &Spec,
    prediction: &Prediction,
    choices: &mut Choices<'_>,
    swarm: &Swarm,
    budget: Budget,
) -> Option<Expr> {
    let end = prediction.steps_to(Verdict::Counterexample).unwrap_or(prediction.states().last()?.1 + 1);
    let depth = end.checked_sub(1).filter(|last| *last > 0)?.min(*choices.pick(&DEPTHS));
    let rarest = rarest_at(depth, &Model::new(spec, budget).ok()?, prediction)?;
    let state = *choices.pick(&rarest);
    let mut equations = equations(Names::new(spec).variables(), state, false);
    equations
        .retain(|equation| !equation.any(&|node| node.operator().is_some_and(|op| op != Op::Eq && !swarm.allows(op))));
    (!equations.is_empty()).then(|| Op::Not.of([Expr::junction(Op::And, equations)]))
}

/// The states at a depth that have the fewest predecessors one step earlier. Never returns an empty list.
fn rarest_at<'p>(depth: usize, model: &Model<'_>, prediction: &'p Prediction) -> Option<Vec<&'p State>> {
    let level = |wanted| prediction.states().filter(move |(_, level)| *level == wanted).map(|(state, _)| state);
    let steps: Vec<_> = level(depth - 1).map(|from| model.reached(Some(from))).try_collect().ok()?;
    let ways = steps.iter().flat_map(|reached| reached.iter().map(|(state, _)| state).unique()).counts();
    Some(level(depth).min_set_by_key(|state| ways.get(state))).filter(|rarest| !rarest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Case;
    use crate::settings::Settings;

    fn aim(invariant: &str, depth_choice: u8) -> Option<Expr> {
        let text = format!(
            "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x \\in {{1, 2}}\nInv == {invariant}\n\
             Next == x < 20 /\\ (x' = 10 \\/ (x = 2 /\\ x' = 11) \\/ (x = 10 /\\ x' = 20))\n===="
        );
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let swarm = Swarm::draw(&[], &Settings::default());
        let choices = &mut Choices::new(std::slice::from_ref(&depth_choice));
        avoiding_a_state(&case.spec, &case.predict().unwrap(), choices, &swarm, Budget::generated(100))
    }

    #[test]
    fn a_property_is_aimed_at_a_step_back() {
        let text =
            "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\nNext == x' \\in {(x + 1) % 3, 0}\n====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let (choices, budget) = (&mut Choices::new(&[1, 1]), Budget::generated(9));
        let (spec, prediction) = aimed_at_step(&case.spec, &case.predict().unwrap(), choices, budget).unwrap();
        assert_eq!(prediction.verdict(), Verdict::Temporal);
        assert!(case.derive(spec).to_string().contains("x = 1 /\\ x' = 0"));
    }

    #[test]
    fn the_aim_is_the_state_with_the_fewest_predecessors_before_any_violation() {
        let avoiding = |value: i64| Some(Op::Not.of([Op::Eq.of([Expr::name("x"), Expr::int(value)])]));
        assert_eq!([aim("x > 0", 0), aim("x > 0", 3), aim("x < 20", 3)], [11, 20, 11].map(avoiding));
        assert_eq!([aim("x < 10", 0), aim("x < 2", 0)], [None, None]);
    }
}
