//! Adds the standard modules and model values that an edited specification lacks.

use itertools::Itertools;

use crate::syntax::{
    Constant, Declaration, Expr, Module, Name, Names, Op, Override, Param, Replacement, Spec, Standard, Unit,
};

impl Module {
    fn used_modules(&self) -> Vec<Standard> {
        let mut used = Vec::new();
        for root in self.units.iter().flat_map(Unit::roots) {
            root.for_each(&mut |expr| used.extend(expr.operator().and_then(|op| op.module())));
        }
        let is_needed = |module: &Standard| {
            used.contains(module) && !used.iter().any(|other| other != module && other.provides(*module))
        };
        Standard::ALL.iter().copied().filter(is_needed).collect()
    }

    /// Extends the standard modules that are used but missing. It drops none, because the modules that are loaded
    /// can change how a checker computes.
    fn extend_what_is_missing(&mut self) {
        self.used_modules().into_iter().for_each(|used| self.extend(used));
    }

    fn extend(&mut self, used: Standard) {
        if !self.extends.iter().any(|name| Standard::named(name).is_some_and(|parent| parent.provides(used))) {
            self.extends.push(used.name().into());
        }
    }
}

impl Spec {
    /// Extends the standard modules that the modules and the configuration use, and no others: SANY parses each one
    /// anew for every run.
    pub fn extend_what_is_used(&mut self) {
        for module in &mut self.modules {
            module.extends.retain(|name| Standard::named(name).is_none());
            module.extend_what_is_missing();
        }
        for entry in &self.config.overrides {
            if let Replacement::Definition(name) = &entry.by {
                Op::spelled(name).filter_map(Op::module).for_each(|used| self.modules[0].extend(used));
            }
        }
    }

    /// Whether some module extends or instantiates the one with this name.
    pub fn uses_module(&self, name: &str) -> bool {
        self.modules.iter().any(|module| module.extends.iter().any(|parent| parent == name))
            || self.units().iter().any(|unit| match unit {
                Unit::Instance(instance) => instance.module == name,
                Unit::Module(nested) => nested.extends.iter().any(|parent| parent == name),
                _ => false,
            })
    }

    /// Makes each module extend the standard modules that it uses. Without Integers, `-n` is rewritten to `0 - n`.
    pub fn complete(&mut self, may_use_integers: bool) {
        self.for_each_mut(&mut |expr| {
            if let Some([operand]) = expr.operands_of(Op::Negate).filter(|_| !may_use_integers) {
                *expr = Op::Minus.of([Expr::int(0), operand.clone()]);
            }
        });
        self.modules.iter_mut().for_each(Module::extend_what_is_missing);
    }

    /// Declares each name as a model value of the root module, unless it already has a meaning there.
    pub fn declare_model_values(&mut self, names: impl IntoIterator<Item = Name>) {
        let known = Names::new(self);
        for name in names.into_iter().unique().filter(|name| known.get(0, name).is_none()).collect_vec() {
            let declared = Declaration { param: Param::plain(name.clone()), annotation: None };
            self.modules[0].units.insert(0, Unit::Constant(declared));
            let by = Replacement::Value(Constant::Model(name.clone()));
            self.config.overrides.push(Override { name, module: None, by });
        }
    }
}
