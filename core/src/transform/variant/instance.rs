//! Moves the body of a definition into a module of its own, which the root instantiates.

use itertools::Itertools;
use tlafuzz_tla::syntax::{
    Declaration, Def, Entry, Expr, Fresh, Instance, Kind, Module, Name, Names, Origin, Param, Spec, Unit,
};

use super::definitions::holder;
use crate::generate::Choices;
use crate::settings::Settings;

pub(super) fn rewrite(spec: &mut Spec, choices: &mut Choices<'_>, _: &Settings) -> Option<String> {
    let names = Names::new(spec);
    // The constants and variables (`true`) that a definition reads. `None` if it uses another definition.
    let parameters = |def: &Def| -> Option<Vec<(Declaration, bool)>> {
        let free = def.body.free_names().into_iter().filter(|name| def.params.iter().all(|param| param.name != **name));
        let declared = free.unique().map(|name| match names.get(0, name)? {
            Entry::Parameter { declared, slot, .. } if declared.param.arity == 0 => {
                Some(((*declared).clone(), slot.is_some()))
            }
            _ => None,
        });
        declared.collect::<Option<_>>().filter(|_| def.params.iter().all(|param| param.arity == 0))
    };
    let def_at = |path: &[usize]| match &spec.root().units[holder(spec, path)?] {
        Unit::Def(def) if path.len() == 1 => Some(def),
        _ => None,
    };
    let path = super::site(spec, choices, |path, _| path.len() == 1 && def_at(path).and_then(parameters).is_some())?;
    let (def, mut fresh) = (def_at(&path)?, Fresh::new(spec));
    let (mut units, mut with, is_renamed) = (Vec::new(), Vec::new(), choices.chance(1, 2));
    for (declared, is_variable) in parameters(def)? {
        let name = if is_renamed { fresh.name("cell") } else { declared.param.name.clone() };
        with.push((name.clone(), Expr::name(declared.param.name)));
        let declared = Declaration { param: Param::plain(name), ..declared };
        units.push(if is_variable { Unit::Variable(declared) } else { Unit::Constant(declared) });
    }
    let mut body = def.body.clone();
    body.substitute(&mut |name, _| {
        with.iter().find(|(_, outer)| *outer == Expr::name(name.clone())).map(|(inner, _)| Expr::name(inner.clone()))
    });
    let (inner, name) = (fresh.name("Inner"), fresh.name("Moved"));
    units.push(Unit::Def(Def { name: inner.clone(), body, is_local: false, ..def.clone() }));
    let module =
        (0..).map(|count| Name::from(format!("Apart{count}"))).find(|name| names.module_named(name).is_none())?;
    let call = Expr::call(inner, def.params.iter().map(|param| Expr::name(param.name.clone())));
    let (place, words) = (holder(spec, &path)?, format!("move of {} into an instance", def.name));
    *spec.at_mut(&path) = Kind::Member(name.clone(), Vec::new(), call.into()).into();
    let (params, origin) = (Vec::new(), Origin::default());
    let instance = Instance { name: Some(name), params, module: module.clone(), with, is_local: false, origin };
    spec.modules[0].units.insert(place, Unit::Instance(instance));
    spec.modules.push(Module::new(module, units));
    Some(words)
}
