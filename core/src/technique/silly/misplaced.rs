//! Names a formula in a part of the configuration that may want one of another level or arity.

use std::sync::LazyLock;

use tlafuzz_tla::syntax::{Behaviour, Config, Def, Expr, Name, Override, Param, Replacement};

use super::terms::{Maker, read};

/// Formulas of each level, and specifications that have a part too many or too few.
const FORMULAS: &str = r"p; x = 0; x' = 1; ENABLED (x' = 1); []<>(x = 1); [](x = 0); [][x' = 1]_x; WF_x(x' = 1);
    x = 0 /\ [][x' = 1]_x; x = 0 /\ [][x' = 1]_x /\ [][x' = x]_x; x = 0 /\ []<>(x = 1); x = 0 /\ [][x' = 1]_x /\ p;
    x = 0 /\ [][p]_x; x = 0 /\ [][x' = 1]_p; (x = 0 /\ [][x' = 1]_x) \/ [](x = 1); \A i \in p : x = 0 /\ [][x' = i]_x";

static READ: LazyLock<Vec<Expr>> = LazyLock::new(|| read(FORMULAS));

/// Defines a formula that may have the term in it, and names that in the configuration.
pub(super) fn misplace(name: &Name, term: Expr, config: &mut Config, maker: &mut Maker<'_>) -> Def {
    let template = maker.choices.pick(&READ);
    let params = Vec::from_iter(maker.choices.chance(1, 6).then(|| Param::plain("unused")));
    let (def, name) = (Def { params, ..Def::new(name.clone(), maker.fill(template, term)) }, name.clone());
    match maker.choices.below(12) {
        0 => config.behaviour = Behaviour::InitNext(name, "Next".into()),
        1 => config.behaviour = Behaviour::InitNext("Init".into(), name),
        2 => config.invariants.push(name),
        3 => config.properties.push(name),
        4 => config.constraints.push(name),
        5 => config.action_constraints.push(name),
        6 => config.view = Some(name),
        7 => config.symmetry = Some(name),
        8 => config.overrides.push(Override { name: "Next".into(), module: None, by: Replacement::Definition(name) }),
        _ => config.behaviour = Behaviour::Specification(name),
    }
    def
}
