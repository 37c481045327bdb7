//! Type inference for declarations and definitions, each done when it is first used.

use rustc_hash::FxHashMap;

use super::NodeTypes;
use super::overload::Overload;
use super::scope::{Local, Scope};
use super::unify::Solution;
use crate::syntax::{
    Constant, Declaration, Def, Entry, Expr, Instance, ModuleId, Name, Names, NodeId, Origin, Param, Replacement, Spec,
    Type, Unit,
};

/// Why a module has no types.
pub struct Untyped {
    pub origin: Origin,
    pub reason: String,
}

pub(super) type Typed<T> = Result<T, Untyped>;

/// A type, and those of its variables that each use may choose anew.
#[derive(Clone)]
struct Scheme {
    body: Type,
    generic: Vec<u32>,
}

struct Instantiation<'a> {
    instance: &'a Instance,
    site: Scope<'a>,
    params: Vec<Type>,
}

/// The address of a declaration, definition or instance, and the instantiation in which it is seen.
type Key = (usize, Option<usize>);

pub(super) struct Inference<'a> {
    spec: &'a Spec,
    names: Names<'a>,
    pub(super) solution: Solution,
    pub(super) waiting: Vec<(&'a Expr, Overload<'a>)>,
    /// The node whose type is wanted, and its type once met.
    pub(super) watched: Option<(NodeId, Option<Type>)>,
    /// If the types of all nodes are wanted.
    pub(super) all: Option<NodeTypes>,
    schemes: FxHashMap<Key, Scheme>,
    instantiations: Vec<Instantiation<'a>>,
    entered: FxHashMap<Key, usize>,
    /// The types of declarations, which no definition may generalise.
    fixed: Vec<Type>,
    /// The same for definitions that are being inferred.
    in_progress: Vec<Type>,
}

/// What a name is found to be.
pub(super) enum Found<'a> {
    Type(Type),
    /// The types of an instance's parameters, and the scope inside it.
    Instance(Vec<Type>, Scope<'a>),
}

impl<'a> Inference<'a> {
    fn new(spec: &'a Spec) -> Inference<'a> {
        Inference {
            spec,
            names: Names::new(spec),
            solution: Solution::default(),
            waiting: Vec::new(),
            watched: None,
            all: None,
            schemes: FxHashMap::default(),
            instantiations: Vec::new(),
            entered: FxHashMap::default(),
            fixed: Vec::new(),
            in_progress: Vec::new(),
        }
    }

    pub(super) fn find(&mut self, name: &Name, scope: &Scope<'a>, at: Origin) -> Typed<Found<'a>> {
        let scheme = match (scope.local(name), self.names.get(scope.module, name).copied()) {
            (Some(Local::Typed(bound)), _) => return Ok(Found::Type(bound)),
            (Some(Local::Unit(Unit::Instance(instance), inside)), _) => return self.enter(instance, inside),
            (Some(Local::Unit(Unit::Def(def), inside)), _) => self.definition(def, &inside)?,
            (_, Some(Entry::Def { def, home, .. })) => self.definition(def, &scope.top(home))?,
            (_, Some(Entry::Instance { instance, home })) => return self.enter(instance, scope.top(home)),
            (_, Some(Entry::Imported { instance, home })) => match self.enter(instance, scope.top(home))? {
                Found::Instance(_, inside) => return self.find(name, &inside, at),
                found => return Ok(found),
            },
            (_, Some(Entry::Parameter { declared, .. })) => self.declaration(declared, scope, at)?,
            (_, None) => match scope.instantiation {
                Some(index) => return self.find(name, &self.instantiations[index].site.clone(), at),
                None => return Err(Untyped { origin: at, reason: format!("the name {name} is unknown") }),
            },
        };
        Ok(Found::Type(self.solution.instantiate(&scheme.body, |variable| scheme.generic.contains(&variable))))
    }

    pub(super) fn name(&mut self, name: &Name, scope: &Scope<'a>, at: Origin) -> Typed<Type> {
        match self.find(name, scope, at)? {
            Found::Type(found) => Ok(found),
            Found::Instance(..) => {
                Err(Untyped { origin: at, reason: format!("the instance {name} is used as a value") })
            }
        }
    }

    pub(super) fn is_plain_definition(&self, name: &Name, scope: &Scope<'a>) -> bool {
        match (scope.local(name), self.names.get(scope.module, name)) {
            (Some(Local::Unit(Unit::Def(def), _)), _) | (None, Some(&Entry::Def { def, .. })) => def.params.is_empty(),
            _ => false,
        }
    }

    pub(super) fn require(&mut self, expected: &Type, actual: &Type, at: Origin) -> Typed<()> {
        if self.solution.unify(expected, actual) {
            return Ok(());
        }
        let both = Type::Tuple([self.solution.resolve(expected), self.solution.resolve(actual)].into()).normalised();
        Err(Untyped { origin: at, reason: format!("{} is used where {} is needed", both.parts()[1], both.parts()[0]) })
    }

    fn enter(&mut self, instance: &'a Instance, site: Scope<'a>) -> Typed<Found<'a>> {
        let standard = || Untyped { origin: instance.origin, reason: "a named instance of a standard module".into() };
        let module = self.names.module_named(&instance.module).ok_or_else(standard)?;
        let key = (std::ptr::from_ref(instance).addr(), site.instantiation);
        if !self.entered.contains_key(&key) {
            let (params, site) = self.parameters(&instance.params, site);
            self.fixed.extend(params.iter().cloned());
            self.entered.insert(key, self.instantiations.len());
            self.instantiations.push(Instantiation { instance, site, params });
        }
        let index = self.entered[&key];
        Ok(Found::Instance(self.instantiations[index].params.clone(), Scope::new(module, Some(index))))
    }

    fn parameters(&mut self, params: &'a [Param], scope: Scope<'a>) -> (Vec<Type>, Scope<'a>) {
        let types: Vec<Type> = params.iter().map(|param| self.of_arity(param.arity)).collect();
        let scope = params.iter().zip(&types).fold(scope, |scope, (param, own)| scope.bind(&param.name, own.clone()));
        (types, scope)
    }

    fn of_arity(&mut self, arity: usize) -> Type {
        let operands: Vec<Type> = (0..arity).map(|_| self.solution.fresh()).collect();
        if arity == 0 { self.solution.fresh() } else { Type::operator(operands, self.solution.fresh()) }
    }

    fn annotated(&mut self, own: &Type, annotation: Option<&Type>, at: Origin) -> Typed<()> {
        match annotation.map(|annotation| self.solution.instantiate(annotation, |_| true)) {
            Some(Type::Operator(operands, result)) if operands.is_empty() => self.require(&result, own, at),
            Some(annotation) => self.require(&annotation, own, at),
            None => Ok(()),
        }
    }

    fn declaration(&mut self, declared: &'a Declaration, scope: &Scope<'a>, at: Origin) -> Typed<Scheme> {
        let key = (std::ptr::from_ref(declared).addr(), scope.instantiation);
        if let Some(known) = self.schemes.get(&key) {
            return Ok(known.clone());
        }
        let (name, own) = (&declared.param.name, self.of_arity(declared.param.arity));
        self.fixed.push(own.clone());
        self.schemes.insert(key, Scheme { body: own.clone(), generic: Vec::new() });
        self.annotated(&own, declared.annotation.as_ref(), at)?;
        let given = match scope.instantiation.map(|index| &self.instantiations[index]) {
            Some(&Instantiation { instance, ref site, .. }) => {
                match instance.with.iter().find(|(own, _)| own == name) {
                    Some((_, value)) => Some(self.expr(value, &site.clone())?),
                    None => Some(self.name(name, &site.clone(), at)?),
                }
            }
            None => self.configured(name, declared.annotation.is_some(), at)?,
        };
        given.map(|given| self.require(&own, &given, at)).transpose()?;
        Ok(self.schemes[&key].clone())
    }

    /// The type of what the configuration gives a name. A model value is a string, unless an annotation says otherwise.
    fn configured(&mut self, name: &Name, is_annotated: bool, at: Origin) -> Typed<Option<Type>> {
        match self.spec.config.overrides.iter().find(|entry| entry.name == *name).map(|entry| &entry.by) {
            Some(Replacement::Definition(other)) if other != name && self.names.get(0, other).is_some() => {
                self.name(other, &Scope::default(), at).map(Some)
            }
            Some(Replacement::Value(value)) => self.constant(value, is_annotated, at).map(Some),
            _ => Ok(None),
        }
    }

    fn constant(&mut self, value: &Constant, is_annotated: bool, at: Origin) -> Typed<Type> {
        Ok(match value {
            Constant::Bool(_) => Type::Bool,
            Constant::Int(_) => Type::Int,
            Constant::Str(text) => Type::of_string(text),
            Constant::Model(_) if is_annotated => self.solution.fresh(),
            Constant::Model(_) => Type::Str,
            Constant::Set(members) => {
                let element = self.solution.fresh();
                for member in members {
                    let own = self.constant(member, is_annotated, at)?;
                    self.require(&element, &own, at)?;
                }
                Type::set(element)
            }
        })
    }

    fn definition(&mut self, def: &'a Def, scope: &Scope<'a>) -> Typed<Scheme> {
        let (key, at) = ((std::ptr::from_ref(def).addr(), scope.instantiation), def.body.origin);
        if let Some(known) = self.schemes.get(&key) {
            return Ok(known.clone());
        }
        let (params, inside) = self.parameters(&def.params, scope.clone());
        let result = self.solution.fresh();
        let own = if params.is_empty() { result.clone() } else { Type::operator(params, result.clone()) };
        self.annotated(&own, def.annotation.as_ref(), at)?;
        self.schemes.insert(key, Scheme { body: own.clone(), generic: Vec::new() });
        self.in_progress.push(own.clone());
        self.all.as_mut().map(|all| all.of_definition.insert(def.body.id(), own.clone()));
        let configured = if scope.is_top() { self.configured(&def.name, def.annotation.is_some(), at)? } else { None };
        match configured {
            Some(configured) => self.require(&own, &configured, at)?,
            None => {
                let body = stacker::maybe_grow(1 << 20, 8 << 20, || self.expr(&def.body, &inside))?;
                if !def.is_cast {
                    self.require(&result, &body, at)?;
                }
            }
        }
        self.in_progress.pop();
        self.solve()?;
        // Apalache settles each definition before it looks at the next.
        if let Some(all) = self.all.as_mut().filter(|_| self.in_progress.is_empty()) {
            all.guessed.extend(self.waiting.iter().map(|(expr, _)| expr.id()));
        }
        let scheme = self.generalise(&own, scope);
        self.check_size(at)?;
        self.schemes.insert(key, scheme.clone());
        Ok(scheme)
    }

    fn check_size(&self, at: Origin) -> Typed<()> {
        match self.solution.has_given_up() {
            true => Err(Untyped { origin: at, reason: "the types are too large to infer".into() }),
            false => Ok(()),
        }
    }

    /// What is still waiting on a type keeps it fixed, so that a later use can decide it.
    fn generalise(&self, own: &Type, scope: &Scope<'a>) -> Scheme {
        let body = self.solution.resolve(own);
        let mut generic = body.variables();
        let is_watched =
            (self.watched.is_some() || (self.all.is_some() && !matches!(body, Type::Operator(..)))) && !scope.is_top();
        if !generic.is_empty() {
            let bound = scope.bound_types();
            let waiting = self.waiting.iter().flat_map(|(_, overload)| overload.types());
            let fixed = self.fixed.iter().chain(&self.in_progress).chain(bound).chain(waiting);
            let fixed: Vec<u32> = fixed.flat_map(|fixed| self.solution.resolve(fixed).variables()).collect();
            // The type of a watched node inside a LET is that of the definition's use.
            generic.retain(|variable| !fixed.contains(variable) && !is_watched);
        }
        Scheme { body, generic }
    }

    /// Settles each waiting form whose subject's type has become known.
    fn solve(&mut self) -> Typed<()> {
        loop {
            let before = self.waiting.len();
            for (expr, overload) in std::mem::take(&mut self.waiting) {
                match overload.solve(&mut self.solution) {
                    None => self.waiting.push((expr, overload)),
                    Some(true) => {}
                    Some(false) => {
                        let subject = self.solution.resolve(overload.subject()).normalised();
                        let form = expr.row().map_or("this", |op| op.spelling());
                        return Err(Untyped {
                            origin: expr.origin,
                            reason: format!("{form} does not fit the type {subject}"),
                        });
                    }
                }
            }
            if self.waiting.len() == before {
                return Ok(());
            }
        }
    }

    /// Settles the rest by guessing, literals first since they say the most.
    fn settle(&mut self) -> Typed<()> {
        loop {
            self.solve()?;
            self.check_size(Origin::default())?;
            let literal = self.waiting.iter().find(|(_, overload)| matches!(overload, Overload::Tuple { .. }));
            let Some((guessed, chosen)) = literal.or(self.waiting.first()) else { return Ok(()) };
            self.all.as_mut().map(|all| all.guessed.insert(guessed.id()));
            let subject = self.solution.resolve(chosen.subject());
            let all = self.waiting.iter().map(|(_, overload)| overload);
            let siblings: Vec<_> = all.filter(|other| self.solution.resolve(other.subject()) == subject).collect();
            let guess = chosen.guess(&siblings, &mut self.solution);
            if !self.solution.unify(&subject, &guess) {
                return Err(Untyped {
                    origin: self.waiting[0].0.origin,
                    reason: "a value would contain its own type".into(),
                });
            }
        }
    }

    fn unit(&mut self, unit: &'a Unit, module: ModuleId) -> Typed<()> {
        let scope = Scope::new(module, None);
        match unit {
            Unit::Def(def) => self.definition(def, &scope).map(drop),
            Unit::Assume(assumption) => {
                let own = self.expr(assumption, &scope)?;
                self.require(&Type::Bool, &own, assumption.origin)
            }
            _ => Ok(()),
        }
    }
}

/// The type of one node, as far as its definition and what that uses decide it. What they leave open is `Int`.
pub fn type_at(spec: &Spec, path: &[usize]) -> Option<Type> {
    let root = spec.at(&path[..1]).id();
    let mut inference = Inference::new(spec);
    inference.watched = Some((spec.at(path).id(), None));
    let units = inference.names.units_of_root();
    let holds_it = |unit: &Unit| matches!(unit, Unit::Def(def) if def.body.id() == root);
    // A part of an instance has a type only where it is used.
    let own = units.iter().find(|(unit, _)| holds_it(unit)).map_or(&units[..], std::slice::from_ref);
    own.iter().try_for_each(|(unit, module)| inference.unit(unit, *module)).and_then(|()| inference.settle()).ok()?;
    let found = inference.solution.resolve(&inference.watched?.1?).substitute(&mut |_| Type::Int);
    (!inference.solution.has_given_up()).then_some(found)
}

/// The type of each constant, variable and definition of the root and what it extends.
pub fn infer(spec: &Spec) -> Typed<Vec<(Name, Type)>> {
    infer_with(&mut Inference::new(spec))
}

/// The same, and the type of every node.
pub fn infer_all(spec: &Spec) -> Typed<(Vec<(Name, Type)>, NodeTypes)> {
    let mut inference = Inference { all: Some(NodeTypes::default()), ..Inference::new(spec) };
    let (declared, mut all) = (infer_with(&mut inference)?, inference.all.take().unwrap_or_default());
    all.of_node
        .values_mut()
        .chain(all.of_definition.values_mut())
        .for_each(|own| *own = inference.solution.resolve(own));
    inference.check_size(Origin::default()).map(|()| (declared, all))
}

fn infer_with(inference: &mut Inference<'_>) -> Typed<Vec<(Name, Type)>> {
    let types = infer_units(inference);
    inference.check_size(types.as_ref().map_or_else(|untyped| untyped.origin, |_| Origin::default()))?;
    types
}

fn infer_units(inference: &mut Inference<'_>) -> Typed<Vec<(Name, Type)>> {
    let units = inference.names.units_of_root();
    units.iter().try_for_each(|(unit, module)| inference.unit(unit, *module))?;
    let mut types = Vec::new();
    for (unit, module) in units.into_iter().filter(|(unit, _)| !matches!(unit, Unit::Instance(_))) {
        if let Some(name) = unit.name() {
            types.push((name.clone(), inference.name(name, &Scope::new(module, None), Origin::default())?));
        }
    }
    inference.settle()?;
    Ok(types.into_iter().map(|(name, own)| (name, inference.solution.resolve(&own).normalised())).collect())
}
