//! Edits of modules and the configuration: fewer entries, units and modules.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_tla::syntax::{Behaviour, Config, Kind, Module, Name, Replacement, Spec, Unit};

use super::Edit;

pub(super) fn edits(spec: &Spec) -> Vec<Edit<'static>> {
    let mut edits: Vec<Edit<'static>> = vec![
        Box::new(|edited| {
            drop_unused(edited);
            Some(())
        }),
        Box::new(|edited| edited.config.symmetry.take().map(drop)),
        Box::new(|edited| edited.config.view.take().map(drop)),
        Box::new(|edited| std::mem::take(&mut edited.config.check_deadlock).then_some(())),
    ];
    let lists: [fn(&mut Config) -> &mut Vec<Name>; 4] = [
        |config| &mut config.invariants,
        |config| &mut config.properties,
        |config| &mut config.constraints,
        |config| &mut config.action_constraints,
    ];
    for list in lists {
        for index in 0..list(&mut spec.config.clone()).len() {
            edits.push(Box::new(move |edited| drop_at(list(&mut edited.config), index)));
        }
    }
    for index in 0..spec.config.overrides.len() {
        edits.push(Box::new(move |edited| drop_at(&mut edited.config.overrides, index)));
    }
    for (home, module) in spec.modules.iter().enumerate() {
        for index in 0..module.extends.len() {
            edits.push(Box::new(move |edited| drop_at(&mut edited.modules[home].extends, index)));
            edits.push(Box::new(move |edited| absorb(edited, home, index)));
        }
        for index in module.units.iter().positions(|unit| unit.name().is_none()) {
            edits.push(Box::new(move |edited| drop_at(&mut edited.modules[home].units, index)));
        }
    }
    for name in unused(spec).into_iter().sorted() {
        edits.push(Box::new(move |edited| {
            Some(FxHashSet::from_iter([name.clone()])).map(|names| remove(edited, &names))
        }));
    }
    edits
}

fn drop_at<T>(items: &mut Vec<T>, index: usize) -> Option<()> {
    (index < items.len()).then(|| drop(items.remove(index)))
}

/// Copies an extended module into the one that extends it.
fn absorb(spec: &mut Spec, home: usize, index: usize) -> Option<()> {
    let name = spec.modules[home].extends.remove(index);
    let parent = spec.modules.iter().find(|module| module.name == name)?.clone();
    let module = &mut spec.modules[home];
    module.extends = module.extends.drain(..).chain(parent.extends).unique().collect();
    module.units.splice(..0, parent.units);
    Some(())
}

pub(super) fn drop_unused(spec: &mut Spec) {
    remove(spec, &unused(spec));
}

/// Drops what an edit has left unused. What was unused before may be the point of the case, so it stays.
pub(super) fn drop_newly_unused(before: &Spec, spec: &mut Spec) {
    remove(spec, &unused(spec).difference(&unused(before)).cloned().collect());
    while let Some(index) = (1..spec.modules.len()).find(|index| !spec.uses_module(&spec.modules[*index].name)) {
        spec.modules.remove(index);
    }
}

/// The constants, definitions and instances that the configuration does not reach. Names match across all modules.
fn unused(spec: &Spec) -> FxHashSet<Name> {
    let (units, config) = (spec.units(), &spec.config);
    let droppable = units.iter().filter(|unit| !matches!(unit, Unit::Variable(_)));
    let mut unused: FxHashSet<Name> = droppable.filter_map(|unit| unit.name().cloned()).collect();
    let mut pending: Vec<&Name> = match &config.behaviour {
        Behaviour::None => Vec::new(),
        Behaviour::InitNext(init, next) => vec![init, next],
        Behaviour::Specification(name) => vec![name],
    };
    pending.extend(config.invariants.iter().chain(&config.constraints).chain(&config.action_constraints));
    pending.extend(config.symmetry.iter().chain(&config.view).chain(&config.properties));
    let replacing = |test: &dyn Fn(&Name) -> bool| {
        let replacements = config.overrides.iter().filter(|entry| test(&entry.name)).map(|entry| &entry.by);
        replacements
            .filter_map(|by| if let Replacement::Definition(name) = by { Some(name) } else { None })
            .collect_vec()
    };
    pending.extend(replacing(&|name| !unused.contains(name)));
    let unnamed = units.iter().filter(|unit| unit.name().is_none());
    let always_used = unnamed.filter(|unit| matches!(unit, Unit::Assume(_) | Unit::Instance(_)));
    pending.extend(always_used.flat_map(|unit| mentioned(unit)));
    let by_name = units.iter().into_group_map_by(|unit| unit.name());
    while let Some(name) = pending.pop() {
        if unused.remove(name) {
            pending.extend(by_name[&Some(name)].iter().flat_map(|unit| mentioned(unit)));
            pending.extend(replacing(&|replaced| replaced == name));
        }
    }
    unused
}

fn mentioned(unit: &Unit) -> Vec<&Name> {
    let mut names = Vec::new();
    for root in unit.roots() {
        root.for_each(&mut |mut expr| {
            while let Kind::Member(name, _, member) = &expr.kind {
                names.push(name);
                expr = member;
            }
            names.extend(if let Kind::Call(name, _) = &expr.kind { Some(name) } else { None });
        });
    }
    names
}

fn remove(spec: &mut Spec, names: &FxHashSet<Name>) {
    fn remove_from(module: &mut Module, names: &FxHashSet<Name>) {
        module.units.retain_mut(|unit| {
            match unit {
                Unit::Recursive(declared) => return !names.contains(&declared.name),
                Unit::Instance(instance) => instance.with.retain(|(name, _)| !names.contains(name)),
                Unit::Module(nested) => remove_from(nested, names),
                _ => {}
            }
            matches!(unit, Unit::Variable(_)) || !unit.name().is_some_and(|name| names.contains(name))
        });
    }
    spec.modules.iter_mut().for_each(|module| remove_from(module, names));
    spec.config.overrides.retain(|entry| !names.contains(&entry.name));
}
