//! Modules and what they declare and define.

use super::{Config, Expr, Name, Origin, Type};

/// Everything that a checker is given: the modules, root first, and the configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub modules: Vec<Module>,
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

/// `x`, or `F(_, _)`.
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
    /// Written `f[x \in S] == e`, so that `e` can use `f`. The body is then `[x \in S |-> e]`.
    pub is_function: bool,
    pub is_local: bool,
    pub annotation: Option<Type>,
    /// Whether the annotation overrules the body's type, as for a function that is used as a sequence. Only a case in the
    /// making has such a definition.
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
    pub fn typed(name: impl Into<Name>, own: Type) -> Declaration {
        Declaration { param: Param::plain(name), annotation: Some(own) }
    }
}

impl Module {
    pub fn new(name: impl Into<Name>, units: Vec<Unit>) -> Module {
        Module { name: name.into(), extends: Vec::new(), units }
    }
}

impl Def {
    /// Annotated with the types of its parameters and its result.
    pub fn typed(name: impl Into<Name>, params: &[(Name, Type)], result: &Type, body: Expr) -> Def {
        let arity = |own: &Type| if let Type::Operator(operands, _) = own { operands.len() } else { 0 };
        Def {
            params: params.iter().map(|(name, own)| Param { name: name.clone(), arity: arity(own) }).collect(),
            annotation: Some(Type::operator(params.iter().map(|(_, own)| own.clone()), result.clone())),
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
}

impl Spec {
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

    /// "line 7 of module M", if the node was read from text.
    pub fn place(&self, origin: Origin) -> Option<String> {
        let module = self.modules.get(origin.module as usize).filter(|_| origin.line > 0)?;
        Some(format!("line {} of module {}", origin.line, module.name))
    }
}
