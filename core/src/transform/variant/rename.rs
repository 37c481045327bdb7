//! Renames some names throughout a specification. The variables keep their order, so states compare as they are.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tlafuzz_tla::syntax::{Behaviour, Fresh, Kind, Module, Name, Replacement, Spec, Unit};

use crate::generate::Choices;
use crate::settings::Settings;

/// A checker may order names, so the new ones sort first and last.
const PREFIXES: [&str; 2] = ["zz_", "AA_"];

pub(super) fn rewrite(spec: &mut Spec, choices: &mut Choices<'_>, _: &Settings) -> Option<String> {
    let (mut fresh, skipped) = (Fresh::new(spec), choices.below(3));
    let names = spec.bound_names().into_iter().filter(|name| name.starts_with(char::is_alphabetic)).unique();
    let new = |(index, name): (usize, Name)| (name.clone(), fresh.name(&format!("{}{name}", PREFIXES[index % 2])));
    let new: FxHashMap<Name, Name> = names.step_by(skipped + 1).enumerate().map(new).collect();
    each_name(spec, &mut |name| *name = new.get(name).unwrap_or(name).clone());
    Some("renaming".into())
}

pub(super) fn undone(spec: &Spec) -> Spec {
    let mut spec = spec.clone();
    each_name(&mut spec, &mut |name| {
        if let Some(old) = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
            *name = old.into();
        }
    });
    spec
}

/// Calls `change` on each declaration and use of a constant, variable, definition, instance or bound name.
fn each_name(spec: &mut Spec, change: &mut dyn FnMut(&mut Name)) {
    spec.modules.iter_mut().for_each(|Module { units, .. }| in_units(units, change));
    spec.for_each_mut(&mut |expr| match &mut expr.kind {
        Kind::Let(units, _) => in_units(units, change),
        Kind::Label(_, params, _) => params.iter_mut().for_each(&mut *change),
        Kind::Call(..) | Kind::Member(..) => {
            let mut kind = &mut expr.kind;
            while let Kind::Member(name, _, member) = kind {
                change(name);
                kind = &mut member.kind;
            }
            if let Kind::Call(name, _) = kind {
                change(name);
            }
        }
        _ => expr.binders_mut().into_iter().for_each(&mut *change),
    });
    let config = &mut spec.config;
    match &mut config.behaviour {
        Behaviour::None => {}
        Behaviour::InitNext(init, next) => [init, next].into_iter().for_each(&mut *change),
        Behaviour::Specification(name) => change(name),
    }
    for entry in &mut config.overrides {
        let mut path = entry.name.split('!').map(Name::from).collect_vec();
        path.iter_mut().for_each(&mut *change);
        entry.name = path.iter().join("!").into();
        if let Replacement::Definition(other) = &mut entry.by {
            change(other);
        }
    }
    let lists =
        [&mut config.invariants, &mut config.properties, &mut config.constraints, &mut config.action_constraints];
    lists.into_iter().flatten().chain(&mut config.symmetry).chain(&mut config.view).for_each(change);
}

fn in_units(units: &mut [Unit], change: &mut dyn FnMut(&mut Name)) {
    for unit in units {
        match unit {
            Unit::Variable(declared) | Unit::Constant(declared) => change(&mut declared.param.name),
            Unit::Recursive(declared) => change(&mut declared.name),
            Unit::Def(def) => {
                def.params.iter_mut().map(|param| &mut param.name).chain([&mut def.name]).for_each(&mut *change)
            }
            Unit::Instance(instance) => {
                let names = instance.params.iter_mut().map(|param| &mut param.name).chain(&mut instance.name);
                names.chain(instance.with.iter_mut().map(|(name, _)| name)).for_each(&mut *change);
            }
            Unit::Module(nested) => in_units(&mut nested.units, change),
            Unit::Assume(_) => {}
        }
    }
}
