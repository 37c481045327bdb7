//! Lets the configuration supply a definition, with `<-`, in the place of a wrong one or of a constant. It may be
//! an operator of a standard module, which a checker has as code of its own.

use itertools::Itertools;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{
    Category, Constant, Declaration, Def, Expr, Instance, Kind, Module, Op, Origin, Override, Param, Replacement, Spec,
    Syntax, Type, Unit,
};

use crate::generate::{Choices, cast};
use crate::technique::Decoded;

/// The definitions that may be replaced, by the start of their names. The configuration names none of them.
const STEMS: [&str; 4] = ["Action", "Holds", "Assumed", "Op"];

/// Replaces a definition in one module in four.
pub(super) fn now_and_then(decoded: Decoded, seed: u64, budget: Budget) -> Decoded {
    let bytes = fastrand::Rng::with_seed(seed).u64(..).to_le_bytes();
    let (choices, swarm) = (&mut Choices::new(&bytes), &decoded.swarm);
    let is_apt = choices.chance(1, 4) && swarm.has(Category::Configuration) && !swarm.is_portable();
    let replace = *choices.pick(&[by_definition, by_standard_operator, by_definition, in_another_module]);
    let spec = is_apt.then(|| replace(&decoded.spec, choices)).flatten();
    decoded.restated(spec, budget)
}

fn is_flat(spec: &Spec) -> bool {
    spec.modules.len() == 1 && !spec.units().iter().any(|unit| matches!(unit, Unit::Module(_)))
}

/// Turns each call of one named operator into a call of a constant, for which the configuration puts that operator.
fn by_standard_operator(spec: &Spec, choices: &mut Choices<'_>) -> Option<Spec> {
    let named = |expr: &Expr| match &expr.kind {
        Kind::Op(op, operands) if matches!(op.syntax(), Syntax::Named(_)) && op.module().is_some() => {
            (op.is_first_order() && !operands.is_empty()).then_some((*op, operands.len()))
        }
        _ => None,
    };
    let used = spec.nodes().into_iter().filter_map(|(_, expr)| named(expr)).unique().collect_vec();
    let (op, arity) = *(is_flat(spec) && !used.is_empty()).then(|| choices.pick(&used))?;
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

/// Moves a number to a module of its own, which has it wrong, and lets the configuration replace it there with `[M]`.
fn in_another_module(spec: &Spec, choices: &mut Choices<'_>) -> Option<Spec> {
    let paths = spec.paths_where(&|expr| matches!(expr.kind, Kind::Int(0..=0xffff)));
    let (path, mut spec) = ((is_flat(spec) && !paths.is_empty()).then(|| choices.pick(&paths))?, spec.clone());
    let [module, instance, name, right] = ["Apart", "A", "Number", "TheNumber"].map(|stem| spec.fresh_name(stem));
    let (instance, term) = match choices.chance(1, 2) {
        true => (Some(instance.clone()), Kind::Member(instance, Vec::new(), Expr::name(name.clone()).into()).into()),
        false => (None, Expr::name(name.clone())),
    };
    let number = std::mem::replace(spec.at_mut(path), term);
    let by = match number.kind {
        Kind::Int(value) if choices.chance(1, 2) => Replacement::Value(Constant::Int(value)),
        _ => Replacement::Definition(right.clone()),
    };
    spec.config.overrides.push(Override { name: name.clone(), module: Some(module.clone()), by });
    let (params, with, origin) = (Vec::new(), Vec::new(), Origin::default());
    let instance = Instance { name: instance, params, module: module.clone(), with, is_local: false, origin };
    spec.modules[0].units.splice(..0, [Unit::Def(Def::new(right, number)), Unit::Instance(instance)]);
    let wrong = cast(spec.fresh_name("wrong"), &Type::Int, Op::Tuple.of([]));
    spec.modules.push(Module::new(module, vec![Unit::Def(Def::new(name, wrong))]));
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
