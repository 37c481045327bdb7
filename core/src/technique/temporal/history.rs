//! Adds a history variable that a `VIEW` or a `SYMMETRY` hides. Nothing reads it, so the property's verdict stays.
//!
//! A checker must then build its lasso from other states than those that it has stored.

use fastrand::Rng;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{
    Binder, Constant, Declaration, Def, Expr, Kind, Op, Override, Replacement, Spec, Type, Unit,
};

use super::MAX_STATES;
use super::system::VARIABLES;
use crate::generate::Sections;
use crate::technique::Decoded;

/// One system in this many gets a history.
const ONE_IN: u32 = 8;

const HISTORY: &str = "history";
const MARKS: &str = "Marks";

/// The input's hash decides, so that mutants do not inherit it.
pub(in crate::technique) fn now_and_then(decoded: Decoded, sections: &Sections) -> Decoded {
    let mut rng = Rng::with_seed(sections.hash().into());
    let is_apt = rng.u32(..ONE_IN) == 0 && !decoded.swarm.is_portable() && decoded.prediction.is_some();
    let spec = is_apt.then(|| with_history(&decoded.spec, &mut rng)).flatten();
    decoded.restated(spec, Budget::generated(MAX_STATES))
}

fn with_history(spec: &Spec, rng: &mut Rng) -> Option<Spec> {
    let (mut spec, history, is_symmetric) = (spec.clone(), Expr::name(HISTORY), rng.u8(..3) == 0);
    let (ty, start, step, hiding) = if is_symmetric {
        let marks = Constant::Set(["mark1", "mark2"].map(|name| Constant::Model(name.into())).into());
        spec.config.overrides.push(Override { name: MARKS.into(), module: None, by: Replacement::Value(marks) });
        let other =
            Op::And.of([Op::Neq.of([Expr::name("mark"), history.clone()]), Expr::assign(HISTORY, Expr::name("mark"))]);
        let step = Expr::bind(Binder::Exists, "mark".into(), Expr::name(MARKS), other);
        (Type::Str, Op::In.of([history.clone(), Expr::name(MARKS)]), step, Op::Permutations.of([Expr::name(MARKS)]))
    } else {
        let counted = Op::Mod.of([Op::Plus.of([history.clone(), Expr::int(1)]), Expr::int(rng.i64(2..=5))]);
        (Type::Int, Op::Eq.of([history.clone(), Expr::int(0)]), Expr::assign(HISTORY, counted), Expr::name(VARIABLES))
    };
    *(if is_symmetric { &mut spec.config.symmetry } else { &mut spec.config.view }) = Some("Hiding".into());

    let units = &mut spec.modules[0].units;
    let place = units.iter().position(|unit| unit.name().is_some_and(|name| name == "Spec"))?;
    let Unit::Def(Def { body: Expr { kind: Kind::Op(Op::And, conjuncts), .. }, .. }) = &mut units[place] else {
        return None;
    };
    let subscript = Op::Tuple.of([Expr::name(VARIABLES), history]);
    let steps = Op::Always.of([Op::OrStutter.of([Expr::name("Recorded"), subscript])]);
    conjuncts.splice(1..2, [start, steps]);
    let added = [Def::new("Recorded", Op::And.of([Expr::name("Next"), step])), Def::new("Hiding", hiding)];
    units.splice(place..place, added.map(Unit::Def));
    // A checker may order the variables as they are declared.
    let place = units.iter().take_while(|unit| matches!(unit, Unit::Variable(_))).count();
    units.insert(rng.usize(..=place), Unit::Variable(Declaration::typed(HISTORY, ty)));
    units.splice(..0, is_symmetric.then(|| Unit::Constant(Declaration::typed(MARKS, Type::set(Type::Str)))));
    Some(spec)
}

#[cfg(test)]
mod tests {
    use tlafuzz_interpreter::Prediction;

    use super::*;
    use crate::settings::Settings;
    use crate::technique::Method;
    use crate::technique::temporal::{Temporal, decode};

    #[test]
    fn a_history_keeps_the_verdict_and_the_count_of_states() {
        let (mut rng, settings, mut kinds) = (Rng::with_seed(1), Settings::default(), [0; 2]);
        for _ in 0..60 {
            let input: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(600).collect();
            let Decoded { spec, prediction, .. } = decode(&Temporal.split(&input, &settings), &settings);
            let (plain, spec) = (prediction.unwrap(), with_history(&spec, &mut rng).unwrap());
            // A specification behind layers has its own copy of the steps, which leaves the history out.
            let Ok(hidden) = Prediction::of(&spec, Budget::generated(MAX_STATES)) else { continue };
            assert_eq!((hidden.verdict(), hidden.distinct_states()), (plain.verdict(), plain.distinct_states()));
            kinds[usize::from(spec.config.view.is_some())] += 1;
        }
        assert!(kinds[0] >= 5 && kinds[1] >= 20, "{kinds:?}");
    }
}
