//! The syntax tree, from a specification down to its modules and what they declare and define.

mod config;
mod expr;
mod walk;

use std::sync::Arc;

pub use config::{Behaviour, CONFIG_SPELLINGS, Config, Constant, Override, Replacement};
pub use expr::{AT, Binder, Bound, Expr, Kind, Origin, Pattern, Selector, Update};
pub use walk::{NodeId, Path};

use super::{Name, Type};

/// Everything that a checker is given: the modules, root first, and the configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub modules: Vec<Module>,
    /// The modules that the checker has itself. It may override their definitions, so no walk or edit enters them.
    pub libraries: Vec<Arc<Module>>,
    pub config: Config,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub name: Name,
    pub extends: Vec<Name>,
    pub units: Vec<Unit>,
}

/// One item of a module or of a `LET`.
#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    Variable(Declaration),
    Constant(Declaration),
    Recursive(Param),
    Def(Def),
    Instance(Instance),
    Assume(Expr),
    Module(Module),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub param: Param,
    pub annotation: Option<Type>,
}

/// A declared name with its arity: `x`, or `F(_, _)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: Name,
    pub arity: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Def {
    pub name: Name,
    pub params: Vec<Param>,
    pub body: Expr,
    /// Whether it is written `f[x \in S] == e`, so that `e` can use `f`. The body is then `[x \in S |-> e]`.
    pub is_function: bool,
    pub is_local: bool,
    pub annotation: Option<Type>,
    /// Whether the annotation overrules the body's type, as for a function that is used as a sequence.
    /// Only a case that is still being generated has such a definition.
    pub is_cast: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub name: Option<Name>,
    pub params: Vec<Param>,
    pub module: Name,
    pub with: Vec<(Name, Expr)>,
    pub is_local: bool,
    pub origin: Origin,
}

impl Param {
    pub fn plain(name: impl Into<Name>) -> Param {
        Param { name: name.into(), arity: 0 }
    }
}

impl Declaration {
    pub fn typed(name: impl Into<Name>, ty: Type) -> Declaration {
        Declaration { param: Param::plain(name), annotation: Some(ty) }
    }
}

impl Module {
    pub fn new(name: impl Into<Name>, units: Vec<Unit>) -> Module {
        Module { name: name.into(), extends: Vec::new(), units }
    }
}

impl Def {
    /// A definition that is annotated with the types of its parameters and its result.
    pub fn typed(name: impl Into<Name>, params: &[(Name, Type)], result: &Type, body: Expr) -> Def {
        Def {
            params: params.iter().map(|(name, ty)| Param { name: name.clone(), arity: ty.arity() }).collect(),
            annotation: Some(Type::operator(params.iter().map(|(_, ty)| ty.clone()), result.clone())),
            ..Def::new(name, body)
        }
    }

    pub fn new(name: impl Into<Name>, body: Expr) -> Def {
        Def {
            name: name.into(),
            params: Vec::new(),
            body,
            is_function: false,
            is_local: false,
            annotation: None,
            is_cast: false,
        }
    }
}

impl Unit {
    /// The name that this unit brings into scope.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Unit::Variable(declared) | Unit::Constant(declared) => Some(&declared.param.name),
            Unit::Def(def) => Some(&def.name),
            Unit::Instance(instance) => instance.name.as_ref(),
            Unit::Recursive(_) | Unit::Assume(_) | Unit::Module(_) => None,
        }
    }

    fn params(&self) -> &[Param] {
        match self {
            Unit::Def(def) => &def.params,
            Unit::Instance(instance) => &instance.params,
            _ => &[],
        }
    }
}

impl Spec {
    /// A specification that uses no library.
    pub fn new(modules: Vec<Module>, config: Config) -> Spec {
        Spec { modules, libraries: Vec::new(), config }
    }

    pub fn root(&self) -> &Module {
        &self.modules[0]
    }

    /// Every unit of every module, nested modules' too.
    pub fn units(&self) -> Vec<&Unit> {
        let mut units: Vec<&Unit> = self.modules.iter().flat_map(|module| &module.units).collect();
        let mut next = 0;
        while let Some(&unit) = units.get(next) {
            if let Unit::Module(nested) = unit {
                units.extend(&nested.units);
            }
            next += 1;
        }
        units
    }

    /// Describes an origin as "line 7 of module M". `None` if the node was not read from text.
    pub fn place(&self, origin: Origin) -> Option<String> {
        let module = self.modules.get(origin.module as usize).filter(|_| origin.line > 0)?;
        Some(format!("line {} of module {}", origin.line, module.name))
    }
}
