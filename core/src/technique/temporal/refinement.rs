//! States a property as a refinement: in an instantiated module, whose variable is mapped to a term of the system.

use tlafuzz_tla::syntax::{Binder, Declaration, Def, Expr, Instance, Kind, Module, Name, Op, Origin, Type, Unit};

use super::system::{PLACE, System};
use crate::generate::Terms;
use crate::technique::number;

const MODULE: Name = Name::new_inline("Abstract");
const VARIABLE: Name = Name::new_inline("place");
const FORMULA: Name = Name::new_inline("Claimed");

/// Adds the module and its instance to the units, and returns what stands for the formula.
pub(super) fn refinement(system: &System, mut formula: Expr, terms: &mut Terms<'_>, units: &mut Vec<Unit>) -> Expr {
    // The formula's actions assign the system's variables, which a checker cannot relate to a mapped one.
    let asks_enabled = |expr: &Expr| matches!(expr.operator(), Some(Op::Enabled | Op::WeakFair | Op::StrongFair));
    let mut mapping = Expr::name(PLACE);
    if terms.choices.chance(1, 2) && !formula.any(&asks_enabled) {
        mapping = Op::Minus.of([number(system.places - 1), mapping]);
    }
    formula.substitute(&mut |name, _| (name == PLACE).then(|| Expr::name(VARIABLE)));
    let declared = Unit::Variable(Declaration::typed(VARIABLE, Type::Int));
    let (name, with) = (terms.fresh("I"), vec![(VARIABLE, mapping)]);
    let (params, origin) = (Vec::new(), Origin::default());
    units.extend([
        Unit::Module(Module::new(MODULE, vec![declared, Unit::Def(Def::new(FORMULA, formula))])),
        Unit::Instance(Instance { name: Some(name.clone()), params, module: MODULE, with, is_local: false, origin }),
    ]);
    Kind::Member(name, Vec::new(), Expr::name(FORMULA).into()).into()
}

/// The right side of an assignment that reads the next place: directly, or from within an operator argument.
fn reading_next(flag: &Expr, next_place: Expr, terms: &mut Terms<'_>) -> Expr {
    let item = terms.fresh("e");
    let is_there = Op::Eq.of([Expr::name(item.clone()), next_place.clone()]);
    match terms.choices.below(4) {
        0 => Op::Eq.of([next_place, number(0)]),
        1 => Expr::bind(Binder::Exists, item, Op::Enumerate.of([number(1)]), is_there),
        _ => {
            let found = Op::SelectSeq.of([Op::Tuple.of([number(1)]), Kind::Lambda(vec![item], is_there.into()).into()]);
            Op::Or.of([Op::Neq.of([found, Op::Tuple.of([])]), flag.clone()])
        }
    }
}

/// Adds a specification of two variables and its instance, and returns the claim that the system implements it, or
/// just its fairness. Its `ENABLED` is about its own variables, whatever they are mapped to.
pub(super) fn abstraction(system: &System, terms: &mut Terms<'_>, units: &mut Vec<Unit>) -> Expr {
    let names = [VARIABLE, Name::new_inline("mark")];
    let ([place, mark], last) = (names.clone().map(Expr::name), number(system.places - 1));
    let (concrete, flag) = (Expr::name(PLACE), system.variables[1].term.clone());
    let action = |terms: &mut Terms<'_>| {
        let guard = match terms.choices.below(4) {
            0 => Some(
                terms.choices.pick(&[Op::Eq, Op::Neq, Op::Less]).of([place.clone(), system.place(&mut terms.choices)]),
            ),
            1 => Some(if terms.choices.chance(1, 2) { mark.clone() } else { Op::Not.of([mark.clone()]) }),
            _ => None,
        };
        let next = Op::Prime.of([place.clone()]);
        let moves = match terms.choices.below(5) {
            0 => Op::Eq.of([next.clone(), Op::Plus.of([place.clone(), number(1)])]),
            1 => Op::Eq.of([next.clone(), system.place(&mut terms.choices)]),
            2 => Op::Unchanged.of([place.clone()]),
            _ => Op::In.of([next.clone(), system.all_places()]),
        };
        let marks = match terms.choices.below(5) {
            0 => Op::Unchanged.of([mark.clone()]),
            1 | 2 => Expr::assign(names[1].clone(), reading_next(&mark, next, terms)),
            _ => Op::In.of([Op::Prime.of([mark.clone()]), Op::Boolean.of([])]),
        };
        Op::And.of(guard.into_iter().chain([moves, marks]))
    };
    let steps = ["StepA", "StepB"];
    let mut defs = steps.map(|name| Def::new(name, action(terms))).to_vec();

    let both = Op::Tuple.of([place.clone(), mark.clone()]);
    let fair = |name: &str, terms: &mut Terms<'_>| {
        let subscript = terms.choices.pick(&[&both, &both, &place, &mark]).to_owned().clone();
        terms.choices.pick(&[Op::WeakFair, Op::WeakFair, Op::StrongFair]).of([subscript, Expr::name(name)])
    };
    let safety = Op::Always.of([Op::OrStutter.of([Op::Or.of(steps.map(Expr::name)), both.clone()])]);
    let claimed = match terms.choices.below(6) {
        0 => Op::Always.of([Op::Eventually.of([Op::Enabled.of([Expr::name(steps[0])])])]),
        1 | 2 => fair(steps[0], terms),
        3 => Op::And.of(steps.map(|name| fair(name, terms))),
        _ => Op::And.of([Op::In.of([place.clone(), system.all_places()]), safety, fair(steps[0], terms)]),
    };
    defs.push(Def::new(FORMULA, claimed));

    let places = [
        concrete.clone(),
        Op::Minus.of([last, concrete.clone()]),
        Op::Div.of([concrete.clone(), number(2)]),
        Op::If.of([flag.clone(), concrete.clone(), number(0)]),
    ];
    let marks = [flag.clone(), Op::Not.of([flag]), Op::Eq.of([concrete, number(0)]), Expr::bool(true)];
    let with =
        names.iter().cloned().zip([places, marks].map(|mappings| terms.choices.pick(&mappings).clone())).collect();
    let declared = || {
        let typed = names.iter().zip([Type::Int, Type::Bool]);
        typed.map(|(name, ty)| Unit::Variable(Declaration::typed(name.clone(), ty))).collect::<Vec<_>>()
    };
    let mut own = declared();
    // The actions may lie one more instance down, so that a variable stands for one that stands for a term.
    if terms.choices.chance(1, 3) {
        let (lower, instance) = (Name::from("Lower"), terms.fresh("I"));
        let actions = defs[..steps.len()].iter_mut().map(|def| {
            let member = Kind::Member(instance.clone(), Vec::new(), Expr::name(def.name.clone()).into());
            Unit::Def(Def::new(def.name.clone(), std::mem::replace(&mut def.body, member.into())))
        });
        units.push(Unit::Module(Module::new(lower.clone(), declared().into_iter().chain(actions).collect())));
        let (params, with, origin) = (Vec::new(), Vec::new(), Origin::default());
        own.push(Unit::Instance(Instance {
            name: Some(instance),
            params,
            module: lower,
            with,
            is_local: false,
            origin,
        }));
    }
    let (name, params, origin) = (terms.fresh("I"), Vec::new(), Origin::default());
    units.extend([
        Unit::Module(Module::new(MODULE, own.into_iter().chain(defs.into_iter().map(Unit::Def)).collect())),
        Unit::Instance(Instance { name: Some(name.clone()), params, module: MODULE, with, is_local: false, origin }),
    ]);
    Kind::Member(name, Vec::new(), Expr::name(FORMULA).into()).into()
}
