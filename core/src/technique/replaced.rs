//! Lets the configuration supply a definition, with `<-`, in the place of a wrong one or of a constant. It may be
//! an operator of a standard module, which a checker has as code of its own.

use itertools::Itertools;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{
    Category, Declaration, Def, Expr, Kind, Op, Override, Param, Replacement, Spec, Syntax, Type, Unit,
};

use super::Decoded;
use crate::generate::{Choices, Sections, cast};

/// The definitions that may be replaced, by the start of their names. The configuration names none of them.
const STEMS: [&str; 4] = ["Action", "Holds", "Assumed", "Op"];

/// Replaces a definition in one module in four. A hash decides, so that mutants do not inherit it.
pub(super) fn now_and_then(decoded: Decoded, sections: &Sections, budget: Budget) -> Decoded {
    let bytes = sections.hash().to_be_bytes();
    let (choices, swarm) = (&mut Choices::new(&bytes), &decoded.swarm);
    let is_apt = choices.chance(1, 4) && swarm.has(Category::Configuration) && !swarm.is_portable();
    let replace = if choices.chance(1, 3) { by_standard_operator } else { by_definition };
    let spec = is_apt.then(|| replace(&decoded.spec, choices)).flatten();
    decoded.restated(spec, budget)
}

/// Turns each call of one named operator into a call of a constant, for which the configuration puts that operator.
fn by_standard_operator(spec: &Spec, choices: &mut Choices<'_>) -> Option<Spec> {
    let named = |expr: &Expr| match &expr.kind {
        Kind::Op(op, operands) if matches!(op.syntax(), Syntax::Named(_)) && op.module().is_some() => {
            (op.is_first_order() && !operands.is_empty()).then_some((*op, operands.len()))
        }
        _ => None,
    };
    let is_flat = spec.modules.len() == 1 && !spec.units().iter().any(|unit| matches!(unit, Unit::Module(_)));
    let used = spec.nodes().into_iter().filter_map(|(_, expr)| named(expr)).unique().collect_vec();
    let (op, arity) = *(is_flat && !used.is_empty()).then(|| choices.pick(&used))?;
    let (name, mut spec) = (spec.fresh_name("Standard"), spec.clone());
    for path in spec.paths_where(&|expr| named(expr) == Some((op, arity))) {
        let call = spec.at_mut(&path);
        *call = Expr::call(name.clone(), call.children().into_iter().cloned().collect_vec());
    }
    let by = Replacement::Definition(op.spelling().into());
    spec.config.overrides.push(Override { name: name.clone(), module: None, by });
    spec.modules[0].units.insert(0, Unit::Constant(Declaration { param: Param { name, arity }, annotation: None }));
    Some(spec)
}

fn by_definition(spec: &Spec, choices: &mut Choices<'_>) -> Option<Spec> {
    let candidates = spec.root().units.iter().enumerate().filter_map(|(index, unit)| match unit {
        Unit::Def(def) if STEMS.iter().any(|stem| def.name.starts_with(stem)) => Some((index, def)),
        _ => None,
    });
    let candidates = candidates.filter(|(_, def)| !def.is_function && def.params.iter().all(|param| param.arity == 0));
    let candidates = candidates.collect_vec();
    let (index, def) = *(!candidates.is_empty()).then(|| choices.pick(&candidates))?;
    let right = Def { name: format!("The{}", def.name).into(), annotation: None, ..def.clone() };
    // The wrong definition has the level of the right one, and a value of another kind.
    let call = Expr::call(right.name.clone(), def.params.iter().map(|param| Expr::name(param.name.clone())));
    let is_action =
        spec.reaches(&def.body, &|expr| expr.operator().is_some_and(|op| op.category() == Category::Actions));
    // The cast says that the module has no types any more.
    let wrong = cast(spec.fresh_name("wrong"), &Type::Bool, Op::Tuple.of([call]));
    let stand_in =
        match is_action || spec.mentions_variable(&def.body) || spec.modules.len() > 1 || choices.chance(1, 2) {
            true => Unit::Def(Def { body: wrong, annotation: None, ..def.clone() }),
            false => Unit::Constant(Declaration {
                param: Param { name: def.name.clone(), arity: def.params.len() },
                annotation: None,
            }),
        };
    let mut spec = spec.clone();
    let by = Replacement::Definition(right.name.clone());
    spec.config.overrides.push(Override { name: def.name.clone(), module: None, by });
    spec.modules[0].units.splice(index..=index, [Unit::Def(right), stand_in]);
    Some(spec)
}
