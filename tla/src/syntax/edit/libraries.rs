//! Attaches libraries to a specification, and cuts them down to the definitions that it uses.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::syntax::{Expr, Instance, Kind, Module, Name, Spec, Unit};

/// Adds every name that a term calls, through instances too.
fn collect_names<'e>(term: &'e Expr, names: &mut Vec<&'e Name>) {
    term.for_each(&mut |mut expr| {
        while let Kind::Member(instance, _, member) = &expr.kind {
            names.push(instance);
            expr = member;
        }
        names.extend(if let Kind::Call(name, _) = &expr.kind { Some(name) } else { None });
    });
}

/// The libraries with only the definitions that `wanted` reaches. Names are matched across all of them.
pub fn pruned<'n>(libraries: &'n [Arc<Module>], wanted: Vec<&'n Name>) -> Vec<Arc<Module>> {
    let units = || libraries.iter().flat_map(|library| &library.units);
    let mut pending = wanted;
    let unnamed = units().filter(|unit| matches!(unit, Unit::Instance(Instance { name: None, .. })));
    unnamed.flat_map(Unit::roots).for_each(|root| collect_names(root, &mut pending));
    let mut reached = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if reached.insert(name) {
            let roots = units().filter(|unit| unit.name() == Some(name)).flat_map(Unit::roots);
            roots.for_each(|root| collect_names(root, &mut pending));
        }
    }
    let is_kept = |unit: &&Unit| match unit {
        Unit::Def(_) | Unit::Instance(_) => unit.name().is_none_or(|name| reached.contains(name)),
        Unit::Recursive(declared) => reached.contains(&declared.name),
        Unit::Assume(_) => false,
        Unit::Variable(_) | Unit::Constant(_) | Unit::Module(_) => true,
    };
    let cut = |library: &Arc<Module>| {
        let units = library.units.iter().filter(is_kept).cloned().collect();
        Arc::new(Module { name: library.name.clone(), extends: library.extends.clone(), units })
    };
    libraries.iter().map(cut).collect()
}

impl Spec {
    /// Every name that the modules and the configuration use, with repeats.
    pub fn used_names(&self) -> Vec<&Name> {
        let mut names = self.config.names();
        self.roots().into_iter().for_each(|root| collect_names(root, &mut names));
        names
    }

    /// Drops the definitions of libraries that nothing uses, and all libraries if no module names one.
    pub fn prune_libraries(&mut self) {
        if !self.libraries.is_empty() {
            let is_named = self.libraries.iter().any(|library| self.uses_module(&library.name));
            self.libraries = if is_named || self.has_local_instance() {
                pruned(&self.libraries, self.used_names())
            } else {
                Vec::new()
            };
        }
    }

    fn has_local_instance(&self) -> bool {
        let is_instance = |unit: &Unit| matches!(unit, Unit::Instance(_));
        let has_one = |expr: &Expr| matches!(&expr.kind, Kind::Let(units, _) if units.iter().any(is_instance));
        self.roots().into_iter().any(|root| root.any(&has_one))
    }

    /// Whether a library has this name.
    pub fn has_library(&self, name: &str) -> bool {
        self.libraries.iter().any(|library| library.name == name)
    }

    /// Makes the root see the libraries that any module of `origin` extends or instantiates without a name.
    pub fn extend_libraries_of(&mut self, origin: &Spec) {
        let instantiated = origin.units().into_iter().filter_map(|unit| match unit {
            Unit::Instance(Instance { name: None, module, .. }) => Some(module),
            _ => None,
        });
        for name in origin.modules.iter().flat_map(|module| &module.extends).chain(instantiated) {
            if origin.has_library(name) && !self.modules[0].extends.contains(name) {
                self.modules[0].extends.push(name.clone());
            }
        }
        self.libraries.clone_from(&origin.libraries);
    }

    /// Makes each library an ordinary module under another name, so that no override applies to its definitions.
    pub fn copy_libraries(&mut self) {
        self.rename_libraries();
        self.for_each_mut(&mut |expr| expr.origin = Default::default());
    }

    fn rename_libraries(&mut self) {
        let libraries = std::mem::take(&mut self.libraries);
        let rename = |name: &mut Name| {
            if libraries.iter().any(|library| library.name == *name) {
                *name = format!("CopyOf{name}").into();
            }
        };
        let rename_instances = |units: &mut [Unit]| {
            for unit in units {
                if let Unit::Instance(instance) = unit {
                    rename(&mut instance.module);
                }
            }
        };
        self.modules.extend(libraries.iter().map(|library| (**library).clone()));
        for module in &mut self.modules {
            module.extends.iter_mut().chain([&mut module.name]).for_each(rename);
            rename_instances(&mut module.units);
        }
        self.for_each_mut(&mut |expr| {
            if let Kind::Let(units, _) = &mut expr.kind {
                rename_instances(units);
            }
        });
    }

    /// Adds a copy of each library that can be used beside it, since each definition has its [`copy_name`] there.
    pub fn add_library_copies(&mut self) {
        let mut copies = Spec { libraries: self.libraries.clone(), ..Spec::new(Vec::new(), Default::default()) };
        // The terms keep their origins, so that the interpreter still takes any legal choice in them for right.
        copies.rename_libraries();
        let defined: FxHashSet<Name> = copies.units().into_iter().filter_map(Unit::name).cloned().collect();
        let rename = |name: &mut Name| *name = if defined.contains(name) { copy_name(name) } else { name.clone() };
        for unit in copies.modules.iter_mut().flat_map(|module| &mut module.units) {
            match unit {
                Unit::Def(def) => {
                    def.params.iter_mut().map(|param| &mut param.name).chain([&mut def.name]).for_each(rename)
                }
                Unit::Recursive(declared) => rename(&mut declared.name),
                Unit::Instance(instance) => instance.name.iter_mut().for_each(rename),
                _ => {}
            }
        }
        copies.for_each_mut(&mut |mut expr| {
            expr.binders_mut().into_iter().for_each(rename);
            loop {
                match &mut expr.kind {
                    Kind::Member(instance, _, member) => {
                        rename(instance);
                        expr = member;
                    }
                    Kind::Call(name, _) => return rename(name),
                    _ => return,
                }
            }
        });
        copies.modules.retain(|copy| self.modules.iter().all(|module| module.name != copy.name));
        for module in &mut self.modules {
            let instantiated = module.units.iter().filter_map(|unit| match unit {
                Unit::Instance(Instance { name: None, module, .. }) => Some(module),
                _ => None,
            });
            let wanted = module.extends.iter().chain(instantiated).map(|name| Name::from(format!("CopyOf{name}")));
            let added: Vec<Name> = wanted.filter(|name| copies.modules.iter().any(|copy| copy.name == *name)).collect();
            module.extends.extend(added);
        }
        self.modules.append(&mut copies.modules);
    }

    /// Calls a copy in the place of each library's definition that leads to a chosen term, so that a rewrite can reach
    /// that term. Returns whether there was such a call.
    pub fn call_copies_leading_to(&mut self, is_chosen: &dyn Fn(&Expr) -> bool) -> bool {
        let (libraries, mut leading) = (self.libraries.clone(), FxHashSet::<&Name>::default());
        let defs = || libraries.iter().flat_map(|library| &library.units).filter(|unit| matches!(unit, Unit::Def(_)));
        let calls =
            |expr: &Expr, names: &FxHashSet<&Name>| matches!(&expr.kind, Kind::Call(name, _) if names.contains(name));
        while let Some(name) = defs().find_map(|def| {
            let leads = |root: &Expr| root.any(&|expr| is_chosen(expr) || calls(expr, &leading));
            def.name().filter(|name| !leading.contains(name) && def.roots().into_iter().any(leads))
        }) {
            leading.insert(name);
        }
        let is_exported =
            |name: &Name| defs().any(|unit| matches!(unit, Unit::Def(def) if def.name == *name && !def.is_local));
        leading.retain(|name| is_exported(name));
        let mut is_changed = false;
        self.for_each_mut(&mut |expr| {
            if let Kind::Call(name, _) = &mut expr.kind
                && leading.contains(name)
            {
                (*name, is_changed) = (copy_name(name), true);
            }
        });
        if is_changed {
            self.add_library_copies();
        }
        is_changed
    }
}

/// An operator's name, with the code of each character that an identifier cannot have.
pub fn as_identifier(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c.into() } else { format!("x{:x}", u32::from(c)) }).collect()
}

/// The name that [`Spec::add_library_copies`] gives to the copy of a definition.
pub fn copy_name(name: &str) -> Name {
    format!("{}_copy", as_identifier(name)).into()
}
