//! Writes a definition in the place of a use of it, or the other way round.

use itertools::Itertools;
use tlafuzz_tla::syntax::{AT, Def, Entry, Expr, Fresh, Inlining, Kind, Name, Names, Param, Spec, Unit};

use crate::generate::Choices;
use crate::settings::Settings;

/// The index, among the root module's units, of the definition that holds a term.
pub(super) fn holder(spec: &Spec, path: &[usize]) -> Option<usize> {
    let root = spec.at(&path[..1]).id();
    let holds_it = |unit: &Unit| matches!(unit, Unit::Def(def) if def.body.id() == root && !def.is_function);
    spec.root().units.iter().position(holds_it)
}

pub(super) fn inline(spec: &mut Spec, choices: &mut Choices<'_>, _: &Settings) -> Option<String> {
    let names = Names::new(spec);
    let called = |expr: &Expr| match &expr.kind {
        Kind::Call(name, args) if let Some(Entry::Def { def, home: 0, .. }) = names.get(0, name) => {
            Some(*def).filter(|def| !def.is_function && def.params.len() == args.len() && !names.is_overridden(name))
        }
        _ => None,
    };
    let path = super::site(spec, choices, |path, expr| called(expr).is_some() && holder(spec, path).is_some())?;
    let (call, mut fresh) = (spec.at(&path), Fresh::new(spec));
    let def = called(call)?;
    let has_replacements =
        spec.config.overrides.iter().any(|entry| !matches!(names.get(0, &entry.name), Some(Entry::Parameter { .. })));
    let new = match def.params.is_empty() {
        true => def.body.freshened(&mut fresh),
        false => names.inlined(call, 0, Inlining::Operators, &mut fresh).filter(|_| !has_replacements)?,
    };
    let words = format!("inlining of {}", def.name);
    // A name that the body uses may be defined only after the call, by way of RECURSIVE.
    (!spec.root().units.iter().any(|unit| matches!(unit, Unit::Recursive(_)))).then(|| *spec.at_mut(&path) = new)?;
    Some(words)
}

/// The names that stand for operators somewhere in a definition.
fn operators_in(def: &Def) -> Vec<&Name> {
    fn of_parameters(def: &Def) -> impl Iterator<Item = &Name> {
        def.params.iter().filter(|param| param.arity > 0).map(|param| &param.name)
    }
    let mut names = of_parameters(def).collect_vec();
    def.body.for_each(&mut |expr| {
        for unit in if let Kind::Let(units, _) = &expr.kind { &units[..] } else { &[] } {
            match unit {
                Unit::Def(inner) if inner.params.is_empty() && !inner.is_function => {}
                Unit::Def(inner) => names.extend(of_parameters(inner).chain([&inner.name])),
                other => names.extend(other.name()),
            }
        }
    });
    names
}

pub(super) fn extract(spec: &mut Spec, choices: &mut Choices<'_>, _: &Settings) -> Option<String> {
    let path = super::site(spec, choices, |path, expr| expr.operator().is_some() && holder(spec, path).is_some())?;
    let (place, names, mut fresh) = (holder(spec, &path)?, Names::new(spec), Fresh::new(spec));
    let Unit::Def(outer) = &spec.root().units[place] else { return None };
    let is_defined_later = |name: &Name| spec.root().units[place..].iter().any(|unit| unit.name() == Some(name));
    let term = spec.at(&path);
    let locals = term.free_names().into_iter().filter(|name| names.get(0, name).is_none() || is_defined_later(name));
    let locals = locals.unique().cloned().collect_vec();
    if locals.iter().any(|name| name == AT || operators_in(outer).contains(&name) || is_recursive(spec, name)) {
        return None;
    }
    let (name, params) = (fresh.name("Extracted"), locals.iter().map(|_| fresh.name("q")).collect_vec());
    let body = term.applied(&locals, &params.iter().cloned().map(Expr::name).collect_vec(), &mut fresh);
    let def = Def { params: params.into_iter().map(Param::plain).collect(), ..Def::new(name.clone(), body) };
    let words = format!("extraction from {}", outer.name);
    *spec.at_mut(&path) = Expr::call(name, locals.into_iter().map(Expr::name));
    spec.modules[0].units.insert(place, Unit::Def(def));
    Some(words)
}

fn is_recursive(spec: &Spec, name: &Name) -> bool {
    spec.units().iter().any(|unit| matches!(unit, Unit::Recursive(declared) if declared.name == *name))
}
