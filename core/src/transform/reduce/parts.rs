//! Takes what a configuration asks for apart, so that a checker can be asked about each part on its own.

use tlafuzz_tla::syntax::{Def, Op, Spec, Unit};

use crate::case::Case;

/// A case for each invariant, and for each conjunct of each property. There are none if the case asks only one thing.
pub fn checked_parts(case: &Case) -> Vec<Case> {
    let (mut bare, config) = (case.spec.clone(), &case.spec.config);
    (bare.config.invariants, bare.config.properties) = (Vec::new(), Vec::new());
    let with = |edit: &dyn Fn(&mut Spec)| {
        let mut spec = bare.clone();
        edit(&mut spec);
        case.derive(spec)
    };
    let mut parts: Vec<Case> =
        config.invariants.iter().map(|name| with(&|spec| spec.config.invariants.push(name.clone()))).collect();
    for name in &config.properties {
        let conjuncts = case.spec.root().units.iter().find_map(|unit| match unit {
            Unit::Def(def) if def.name == *name => def.body.operands_of(Op::And),
            _ => None,
        });
        parts.extend(conjuncts.is_none().then(|| with(&|spec| spec.config.properties.push(name.clone()))));
        parts.extend(conjuncts.into_iter().flatten().map(|conjunct| {
            with(&|spec| {
                let name = spec.fresh_name("Conjunct");
                spec.modules[0].units.push(Unit::Def(Def::new(name.clone(), conjunct.clone())));
                spec.config.properties.push(name);
            })
        }));
    }
    if parts.len() > 1 { parts } else { Vec::new() }
}
