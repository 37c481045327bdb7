//! States a behaviour through instances and operators with arguments, as the root of a large specification does.
//!
//! A checker takes such a formula apart before its search, with code of its own for substitutions and arguments.

use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{
    Behaviour, Category, Declaration, Def, Expr, Instance, Kind, Module, Name, Op, Origin, Param, Spec, Type, Unit,
};

use super::Decoded;
use crate::generate::Choices;

/// The number that is handed down through the layers, and that the innermost one tests.
const HANDED: i64 = 2;

/// How a layer is handed its number.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// `L == INSTANCE M WITH handed <- n`
    Substitution,
    /// `L(p) == INSTANCE M WITH handed <- p`, and `L(n)!F`
    InstanceArgument,
    /// `L!F(n)`
    OperatorArgument,
}

/// Now and then, replaces a root's `Spec` by a layered one, or makes that a property, which must then hold.
pub(super) fn now_and_then(decoded: Decoded, choices: &mut Choices<'_>, budget: Budget) -> Decoded {
    let is_apt = decoded.swarm.has(Category::Instances) && !decoded.swarm.is_portable() && choices.chance(1, 2);
    let spec = is_apt.then(|| layered(&decoded.spec, choices)).flatten();
    decoded.restated(spec, budget)
}

/// Adds `Layered`, which means the same as `Spec`.
fn layered(spec: &Spec, choices: &mut Choices<'_>) -> Option<Spec> {
    let conjuncts = spec.root().units.iter().find_map(|unit| match unit {
        Unit::Def(def) if def.name == "Spec" => def.body.operands_of(Op::And),
        _ => None,
    })?;
    let (units, body) = match choices.below(4) {
        3 => as_arguments(conjuncts, choices)?,
        _ => in_modules(conjuncts, choices)?,
    };
    let mut spec = spec.clone();
    spec.modules[0].units.extend(units.into_iter().chain([Unit::Def(Def::new("Layered", body))]));
    let config = &mut spec.config;
    let is_plain =
        [&config.constraints, &config.action_constraints, &config.properties].iter().all(|names| names.is_empty());
    match is_plain && !config.is_reduced() && choices.chance(1, 2) {
        true => config.properties.push("Layered".into()),
        false => config.behaviour = Behaviour::Specification("Layered".into()),
    }
    Some(spec)
}

/// A conjunction in which some conjuncts are the arguments of an operator that conjoins them.
fn as_arguments(conjuncts: &[Expr], choices: &mut Choices<'_>) -> Option<(Vec<Unit>, Expr)> {
    let params = ["conjunct1", "conjunct2"];
    let both = Def { params: params.map(Param::plain).into(), ..Def::new("Both", Op::And.of(params.map(Expr::name))) };
    let join = |left, right| match choices.below(3) {
        2 => Op::And.of([left, right]),
        _ => Expr::call(both.name.clone(), [left, right]),
    };
    let whole = conjuncts.iter().cloned().reduce(join)?;
    Some((vec![Unit::Def(both)], whole))
}

/// A conjunction whose first conjunct lies two modules down, and whose others lie one down.
fn in_modules(conjuncts: &[Expr], choices: &mut Choices<'_>) -> Option<(Vec<Unit>, Expr)> {
    let (init, rest) = conjuncts.split_first()?;
    let [outer, inner] = [1, 2].map(|number| Expr::name(format!("handed{number}")));
    let ways = [Way::Substitution, Way::InstanceArgument, Way::OperatorArgument];
    let outer_way = *choices.pick(&ways);
    // A substitution cannot read an operator's parameter.
    let inner_way = *choices.pick(&ways[usize::from(outer_way == Way::OperatorArgument)..]);
    let start = Op::If.of([Op::Eq.of([inner, Expr::int(HANDED)]), init.clone(), Expr::bool(false)]);
    let ([lower, lower_instance], start) = layer(2, inner_way, None, start, outer);
    let whole = Op::And.of([start].into_iter().chain(rest.iter().cloned()));
    let ([upper, upper_instance], body) = layer(1, outer_way, Some(lower_instance), whole, Expr::int(HANDED));
    Some((vec![lower, upper, upper_instance], body))
}

/// A nested module that defines `body` after the unit `needed`, its instance, and the term that hands it `argument`.
fn layer(number: usize, way: Way, needed: Option<Unit>, body: Expr, argument: Expr) -> ([Unit; 2], Expr) {
    let [module, name, formula, handed, passed] =
        ["Layer", "L", "Layered", "handed", "passed"].map(|stem| Name::from(format!("{stem}{number}")));
    let if_way = |wanted| (way == wanted).then(|| argument.clone());
    let constant =
        (way != Way::OperatorArgument).then(|| Unit::Constant(Declaration::typed(handed.clone(), Type::Int)));
    let params = Vec::from_iter(constant.is_none().then(|| Param::plain(handed.clone())));
    let def = Unit::Def(Def { params, ..Def::new(formula.clone(), body) });
    let given = if_way(Way::Substitution).or(if_way(Way::InstanceArgument).map(|_| Expr::name(passed.clone())));
    let instance = Instance {
        name: Some(name.clone()),
        params: Vec::from_iter((way == Way::InstanceArgument).then(|| Param::plain(passed))),
        module: module.clone(),
        with: Vec::from_iter(given.map(|term| (handed, term))),
        is_local: false,
        origin: Origin::default(),
    };
    let call = Expr::call(formula, if_way(Way::OperatorArgument));
    let units = [constant, needed, Some(def)].into_iter().flatten().collect();
    let term = Kind::Member(name, Vec::from_iter(if_way(Way::InstanceArgument)), call.into()).into();
    ([Unit::Module(Module::new(module, units)), Unit::Instance(instance)], term)
}
