//! The spellings in which an operator is reached through an instance that the tree does not have.

use itertools::Itertools;

use super::{Spelling, Style};
use crate::syntax::{Expr, Instance, Kind, Module, Name, Op, Origin, Standard, Syntax, Unit};

/// The standard modules whose operators may be qualified.
const QUALIFIED: [Standard; 4] = [Standard::Sequences, Standard::FiniteSets, Standard::Bags, Standard::Tlc];

impl Style {
    /// Writes `Len(s)` as `S!Len(s)`, with `LOCAL S == INSTANCE Sequences`, for the operators that are spelled so.
    pub(super) fn qualify(self, module: &mut Module) {
        let name_of = |standard: Standard| Name::from(format!("The{}_", standard.name()));
        let is_chosen =
            |op: Op| matches!(op.syntax(), Syntax::Named(_)) && self.roll(Spelling::Qualified, op, 3) > Some(0);
        let mut used = Vec::new();
        for root in module.units.iter_mut().flat_map(Unit::roots_mut) {
            root.for_each_mut(&mut |term| {
                if let Kind::Op(op, _) = term.kind
                    && let Some(standard) = op.module().filter(|standard| QUALIFIED.contains(standard) && is_chosen(op))
                {
                    used.push(standard);
                    *term = Kind::Member(name_of(standard), Vec::new(), term.clone().into()).into();
                }
            });
        }
        let instance = |standard: Standard| {
            let (name, module) = (Some(name_of(standard)), standard.name().into());
            let (params, with, origin) = (Vec::new(), Vec::new(), Origin::default());
            Unit::Instance(Instance { name, params, module, with, is_local: true, origin })
        };
        module.units.splice(..0, used.into_iter().sorted().dedup().map(instance));
    }

    /// Writes `I!Op` as `LET J == INSTANCE M WITH … IN J!Op`, for the instances that are spelled so.
    pub(super) fn instantiate_in_place(self, module: &mut Module) {
        // SANY looks for the module of such an instance only in a file of its own.
        let is_nested =
            |name: &Name| module.units.iter().any(|unit| matches!(unit, Unit::Module(m) if m.name == *name));
        // A name that the substitution binds might be bound at the use already.
        let binds =
            |term: &Expr| matches!(term.kind, Kind::Bind(..) | Kind::Let(..) | Kind::Lambda(..) | Kind::Label(..));
        let movable = module.units.iter().filter_map(|unit| match unit {
            Unit::Instance(instance) if instance.params.is_empty() && !is_nested(&instance.module) => Some(instance),
            _ => None,
        });
        let movable = movable.filter(|instance| !instance.with.iter().any(|(_, term)| term.any(&binds)));
        let chosen = movable.filter(|instance| self.roll(Spelling::InPlace, &instance.module, 4) > Some(0));
        let chosen = chosen.cloned().collect_vec();
        let defs = module.units.iter_mut().filter(|unit| matches!(unit, Unit::Def(_)));
        for root in defs.flat_map(Unit::roots_mut) {
            // The argument of a call may be an operator, and no `LET` can stand for one.
            root.for_each_mut(&mut |term| {
                if matches!(term.kind, Kind::Op(op, _) if op.is_first_order()) || matches!(term.kind, Kind::Bind(..)) {
                    term.children_mut().into_iter().for_each(|child| put_in_place(child, &chosen));
                }
            });
            put_in_place(root, &chosen);
        }
    }
}

/// Gives a use of one of the instances a copy of its own.
fn put_in_place(term: &mut Expr, instances: &[Instance]) {
    if let Kind::Member(name, _, member) = &term.kind
        && let Some(instance) = instances.iter().find(|instance| instance.name.as_ref() == Some(name))
    {
        // A term is larger than those inside it, so no two instances in one scope get the same name.
        let name = Name::from(format!("Here{}_", term.size()));
        let copy = Instance { name: Some(name.clone()), is_local: false, ..instance.clone() };
        let call: Expr = Kind::Member(name, Vec::new(), member.clone()).into();
        *term = Kind::Let(vec![Unit::Instance(copy)], call.into()).into();
    }
}
