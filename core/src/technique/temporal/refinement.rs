//! States a property as a refinement: in an instantiated module, whose variable is mapped to a term of the system.

use tlafuzz_tla::syntax::{Declaration, Def, Expr, Instance, Kind, Module, Name, Op, Origin, Type, Unit};

use super::system::{PLACE, System};
use crate::generate::Terms;
use crate::technique::number;

const MODULE: Name = Name::new_inline("Abstract");
const VARIABLE: Name = Name::new_inline("place");
const FORMULA: Name = Name::new_inline("Claimed");

/// Adds the module and its instance to the units, and returns what stands for the formula.
pub(super) fn refinement(system: &System, mut formula: Expr, terms: &mut Terms<'_>, units: &mut Vec<Unit>) -> Expr {
    // Instantiation does not commute with ENABLED, unless variables are merely renamed.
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
