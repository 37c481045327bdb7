//! Wraps some of a module's formulas in ways that change nothing but how a checker takes them apart.

use fastrand::Rng;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{Category, Def, Expr, Fresh, Kind, Names, Op, Param, Spec, Type, Unit};

use crate::technique::Decoded;

/// The definitions that may be wrapped, by the start of their names.
const STEMS: [&str; 6] = ["Init", "Action", "Next", "Inv", "Holds", "Spec"];

/// Does so in one module in five.
pub(super) fn now_and_then(decoded: Decoded, seed: u64, budget: Budget) -> Decoded {
    let (mut rng, swarm) = (Rng::with_seed(seed), &decoded.swarm);
    let is_apt = rng.u8(..5) == 0 && !swarm.is_portable();
    let spec = is_apt.then(|| wrapped(decoded.spec.clone(), swarm.has(Category::Recursion), &mut rng));
    decoded.restated(spec, budget)
}

/// Declares formulas `RECURSIVE`, or puts them under a label, in a `LET` or in the argument of an operator. The
/// invariant may be given an action that it ignores, which must not raise its level.
fn wrapped(mut spec: Spec, may_recur: bool, rng: &mut Rng) -> Spec {
    let (mut fresh, mut units) = (Fresh::new(&spec), Vec::new());
    let variable = Names::new(&spec).variables().first().map(|declared| Expr::name(declared.param.name.clone()));
    for mut unit in std::mem::take(&mut spec.modules[0].units) {
        if let Unit::Def(def) = &mut unit
            && def.params.is_empty()
            && STEMS.iter().any(|stem| def.name.starts_with(stem))
        {
            let (name, body) = (fresh.name("Whole"), def.body.clone());
            match rng.u8(..8) {
                0 => def.body = Kind::Label(name, Vec::new(), body.into()).into(),
                1 => def.body = Expr::define(Def::new(name.clone(), body), Expr::name(name)),
                _ if def.name == "Spec" => {}
                2 => {
                    let param = (fresh.name("formula"), Type::Bool);
                    let same = Expr::name(param.0.clone());
                    units.push(Unit::Def(Def::typed(name.clone(), &[param], &Type::Bool, same)));
                    def.body = Expr::call(name, [body]);
                }
                6 if let Some(variable) = variable.clone().filter(|_| def.name == "Inv") => {
                    let param = (fresh.name("ignored"), Type::Bool);
                    units.push(Unit::Def(Def::typed(name.clone(), &[param], &Type::Bool, body)));
                    def.body = Expr::call(name, [Op::Unchanged.of([variable])]);
                }
                3..=5 if may_recur => units.push(Unit::Recursive(Param::plain(def.name.clone()))),
                _ => {}
            }
        }
        units.push(unit);
    }
    spec.modules[0].units = units;
    spec
}
