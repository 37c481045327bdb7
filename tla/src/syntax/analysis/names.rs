//! What each name means at the top level of each module.

use rustc_hash::FxHashMap;

use crate::syntax::{Config, Declaration, Def, Expr, Instance, Module, Name, Replacement, Spec, Unit};

/// The index of a module, nested ones included. The root is 0.
pub type ModuleId = usize;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    /// A constant or a variable. `slot` is its place in a state, if it is a variable of the root.
    Parameter {
        declared: &'a Declaration,
        is_variable: bool,
        slot: Option<usize>,
    },
    /// A definition. `number` is its index among the top-level definitions of all modules.
    Def {
        def: &'a Def,
        home: ModuleId,
        number: usize,
    },
    Instance {
        instance: &'a Instance,
        home: ModuleId,
    },
    /// A definition that an unnamed `INSTANCE` brings in.
    Imported {
        instance: &'a Instance,
        home: ModuleId,
    },
}

impl Entry<'_> {
    fn is_local(&self) -> bool {
        match self {
            Entry::Parameter { .. } => false,
            Entry::Def { def, .. } => def.is_local,
            Entry::Instance { instance, .. } | Entry::Imported { instance, .. } => instance.is_local,
        }
    }
}

/// The symbol table of each module.
pub struct Names<'a> {
    modules: Vec<&'a Module>,
    /// The libraries come last among the modules, from this index on.
    first_library: ModuleId,
    tables: Vec<Option<FxHashMap<&'a Name, Entry<'a>>>>,
    variables: Vec<&'a Declaration>,
    definitions: usize,
    config: &'a Config,
}

impl<'a> Names<'a> {
    pub fn new(spec: &'a Spec) -> Names<'a> {
        let nested = spec.units().into_iter().filter_map(|unit| match unit {
            Unit::Module(module) => Some(module),
            _ => None,
        });
        let libraries = spec.libraries.iter().map(|library| &**library);
        let modules: Vec<&Module> = spec.modules.iter().chain(nested).chain(libraries).collect();
        let first_library = modules.len() - spec.libraries.len();
        let (tables, config) = (vec![None; modules.len()], &spec.config);
        let mut names = Names { tables, modules, first_library, variables: Vec::new(), definitions: 0, config };
        names.collect_variables(0, &mut Vec::new());
        (0..names.modules.len()).for_each(|module| names.fill(module));
        names
    }

    /// Whether the configuration gives a name another meaning than its definition's.
    pub fn is_overridden(&self, name: &Name) -> bool {
        self.config.overrides.iter().any(|entry| entry.name == *name)
    }

    /// The definition that the configuration puts in the place of a name of the root, if it comes first in the root.
    pub(crate) fn earlier_replacement(&self, name: &Name) -> Option<&'a Name> {
        let entry = self.config.overrides.iter().find(|entry| entry.name == *name && entry.module.is_none())?;
        let Replacement::Definition(other) = &entry.by else { return None };
        let place = |name: &Name| self.modules[0].units.iter().position(|unit| unit.name() == Some(name));
        (place(other)? < place(name)?).then_some(other)
    }

    /// The variables of the root module, in the order of a state's values.
    pub fn variables(&self) -> &[&'a Declaration] {
        &self.variables
    }

    pub fn definition_count(&self) -> usize {
        self.definitions
    }

    /// Finds a module of the specification by name. Standard modules are not among them.
    pub fn module_named(&self, name: &str) -> Option<ModuleId> {
        self.modules.iter().position(|module| module.name == name)
    }

    /// Whether the module of an instance stands inside another, and so may use that one's names.
    pub fn is_nested(&self, instance: &Instance) -> bool {
        let is_it = |unit: &Unit| matches!(unit, Unit::Module(module) if module.name == instance.module);
        self.modules.iter().any(|module| module.units.iter().any(is_it))
    }

    /// The name of a module, if it is a library.
    pub fn library_name(&self, module: ModuleId) -> Option<&'a Name> {
        (module >= self.first_library).then(|| &self.modules[module].name)
    }

    /// The library that defines a name, as a module sees that name.
    pub fn library_of(&self, module: ModuleId, name: &Name) -> Option<&'a Name> {
        match self.get(module, name)? {
            Entry::Def { home, .. } => self.library_name(*home),
            Entry::Imported { instance, .. } => self.library_of(self.module_named(&instance.module)?, name),
            Entry::Parameter { .. } | Entry::Instance { .. } => None,
        }
    }

    /// The innermost module that has `root` among its outermost expressions.
    pub fn home_of(&self, root: &Expr) -> ModuleId {
        let has = |module: &&Module| module.units.iter().flat_map(Unit::roots).any(|term| term.id() == root.id());
        self.modules.iter().rposition(has).unwrap_or_default()
    }

    pub fn get(&self, module: ModuleId, name: &Name) -> Option<&Entry<'a>> {
        self.tables[module].as_ref()?.get(name)
    }

    /// Like [`Names::get`], but a nested module also sees the names of those around it.
    pub fn visible(&self, module: ModuleId, name: &Name) -> Option<&Entry<'a>> {
        let is_it = |unit: &Unit| matches!(unit, Unit::Module(inner) if std::ptr::eq(inner, self.modules[module]));
        self.get(module, name)
            .or_else(|| self.visible(self.modules.iter().position(|outer| outer.units.iter().any(is_it))?, name))
    }

    /// What a module declares or defines, in no particular order.
    pub fn all(&self, module: ModuleId) -> impl Iterator<Item = (&'a Name, &Entry<'a>)> {
        self.tables[module].iter().flatten().map(|(name, entry)| (*name, entry))
    }

    fn extended(&self, module: ModuleId) -> Vec<ModuleId> {
        self.modules[module].extends.iter().filter_map(|name| self.module_named(name)).collect()
    }

    fn collect_variables(&mut self, module: ModuleId, seen: &mut Vec<ModuleId>) {
        if seen.contains(&module) {
            return;
        }
        seen.push(module);
        self.extended(module).into_iter().for_each(|parent| self.collect_variables(parent, seen));
        for unit in &self.modules[module].units {
            if let Unit::Variable(declared) = unit {
                self.variables.push(declared);
            }
        }
    }

    /// What another module gets by extending this one.
    fn exports(&mut self, module: ModuleId) -> Vec<(&'a Name, Entry<'a>)> {
        self.fill(module);
        self.all(module).filter(|(_, entry)| !entry.is_local()).map(|(name, entry)| (name, *entry)).collect()
    }

    fn fill(&mut self, home: ModuleId) {
        if self.tables[home].is_some() {
            return;
        }
        // A placeholder, so that the recursion ends if modules extend each other.
        self.tables[home] = Some(FxHashMap::default());
        let mut table: FxHashMap<_, _> = self.extended(home).into_iter().flat_map(|m| self.exports(m)).collect();
        for unit in &self.modules[home].units {
            let entry = match unit {
                Unit::Variable(declared) | Unit::Constant(declared) => {
                    let slot = self.variables.iter().position(|variable| std::ptr::eq(*variable, declared));
                    Entry::Parameter { declared, is_variable: matches!(unit, Unit::Variable(_)), slot }
                }
                Unit::Def(def) => {
                    self.definitions += 1;
                    Entry::Def { def, home, number: self.definitions - 1 }
                }
                Unit::Instance(instance) if instance.name.is_some() => Entry::Instance { instance, home },
                Unit::Instance(instance) => {
                    let exports = self.module_named(&instance.module).map(|module| self.exports(module));
                    for (name, entry) in exports.into_iter().flatten() {
                        if !matches!(entry, Entry::Parameter { .. }) {
                            table.entry(name).or_insert(Entry::Imported { instance, home });
                        }
                    }
                    continue;
                }
                Unit::Recursive(_) | Unit::Assume(_) | Unit::Module(_) => continue,
            };
            table.extend(unit.name().map(|name| (name, entry)));
        }
        self.tables[home] = Some(table);
    }

    /// The units of the root and of all that it extends, each with its module. Those of libraries are left out.
    pub fn units_of_root(&self) -> Vec<(&'a Unit, ModuleId)> {
        self.units_of(0)
    }

    /// The units of a module and of those that it extends, libraries aside.
    pub(crate) fn units_of(&self, module: ModuleId) -> Vec<(&'a Unit, ModuleId)> {
        let mut modules = vec![module];
        let mut next = 0;
        while let Some(&module) = modules.get(next) {
            let parents: Vec<_> = self.extended(module).into_iter().filter(|m| !modules.contains(m)).collect();
            modules.extend(parents);
            next += 1;
        }
        modules.retain(|module| *module < self.first_library);
        modules.into_iter().rev().flat_map(|m| self.modules[m].units.iter().map(move |unit| (unit, m))).collect()
    }
}
