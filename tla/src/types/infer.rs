//! Infers the type of each declaration and definition when it is first used.

use rustc_hash::{FxHashMap, FxHashSet};

use super::overload::Overload;
use super::scope::{Local, Scope};
use super::unify::Solution;
use crate::syntax::{
    Constant, Declaration, Def, Entry, Expr, Instance, ModuleId, Name, Names, NodeId, Origin, Param, Replacement, Spec,
    Type, Unit,
};

/// The inferred types of all nodes of a specification.
#[derive(Default)]
pub struct NodeTypes {
    pub of_node: FxHashMap<NodeId, Type>,
    /// The type of each definition, keyed by the node of its body.
    pub of_definition: FxHashMap<NodeId, Type>,
    /// The names without arguments that stand for a definition, and so are applications.
    pub calls: FxHashSet<NodeId>,
    /// The overloaded nodes for which the enclosing definition does not decide between tuple, sequence and function.
    pub(super) guessed: FxHashSet<NodeId>,
}

/// Why a module has no types.
pub struct Untyped {
    pub origin: Origin,
    pub reason: String,
}

pub(super) type Typed<T> = Result<T, Untyped>;

pub(super) fn untyped<T>(origin: Origin, reason: impl Into<String>) -> Typed<T> {
    Err(Untyped { origin, reason: reason.into() })
}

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
    /// The overloaded forms whose subject's type is not known yet.
    pub(super) waiting: Vec<(&'a Expr, Overload<'a>)>,
    /// The node whose type is wanted, and its type once met.
    pub(super) watched: Option<(NodeId, Option<Type>)>,
    /// The types of all nodes so far, if the caller wants them.
    pub(super) all: Option<NodeTypes>,
    schemes: FxHashMap<Key, Scheme>,
    instantiations: Vec<Instantiation<'a>>,
    entered: FxHashMap<Key, usize>,
    /// The types of declarations, which no definition may generalise.
    fixed: Vec<Type>,
    /// The types of the definitions that are being inferred, which may not be generalised either.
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
                None => return untyped(at, format!("the name {name} is unknown")),
            },
        };
        Ok(Found::Type(self.solution.instantiate(&scheme.body, |variable| scheme.generic.contains(&variable))))
    }

    pub(super) fn name(&mut self, name: &Name, scope: &Scope<'a>, at: Origin) -> Typed<Type> {
        match self.find(name, scope, at)? {
            Found::Type(found) => Ok(found),
            Found::Instance(..) => untyped(at, format!("the instance {name} is used as a value")),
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
        untyped(at, format!("{} is used where {} is needed", both.parts()[1], both.parts()[0]))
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
        let scope = scope.bind_all(params.iter().map(|param| &param.name), &types);
        (types, scope)
    }

    fn of_arity(&mut self, arity: usize) -> Type {
        let operands: Vec<Type> = (0..arity).map(|_| self.solution.fresh()).collect();
        if arity == 0 { self.solution.fresh() } else { Type::operator(operands, self.solution.fresh()) }
    }

    fn annotated(&mut self, ty: &Type, annotation: Option<&Type>, at: Origin) -> Typed<()> {
        match annotation.map(|annotation| self.solution.instantiate(annotation, |_| true)) {
            Some(Type::Operator(operands, result)) if operands.is_empty() => self.require(&result, ty, at),
            Some(annotation) => self.require(&annotation, ty, at),
            None => Ok(()),
        }
    }

    fn declaration(&mut self, declared: &'a Declaration, scope: &Scope<'a>, at: Origin) -> Typed<Scheme> {
        let key = (std::ptr::from_ref(declared).addr(), scope.instantiation);
        if let Some(known) = self.schemes.get(&key) {
            return Ok(known.clone());
        }
        let (name, ty) = (&declared.param.name, self.of_arity(declared.param.arity));
        self.fixed.push(ty.clone());
        self.schemes.insert(key, Scheme { body: ty.clone(), generic: Vec::new() });
        self.annotated(&ty, declared.annotation.as_ref(), at)?;
        let given = match scope.instantiation.map(|index| &self.instantiations[index]) {
            Some(&Instantiation { instance, ref site, .. }) => {
                match instance.with.iter().find(|(target, _)| target == name) {
                    Some((_, value)) => Some(self.expr(value, &site.clone())?),
                    None => Some(self.name(name, &site.clone(), at)?),
                }
            }
            None => self.configured(name, declared.annotation.is_some(), at)?,
        };
        given.map(|given| self.require(&ty, &given, at)).transpose()?;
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
                    let ty = self.constant(member, is_annotated, at)?;
                    self.require(&element, &ty, at)?;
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
        let ty = if params.is_empty() { result.clone() } else { Type::operator(params, result.clone()) };
        self.annotated(&ty, def.annotation.as_ref(), at)?;
        self.schemes.insert(key, Scheme { body: ty.clone(), generic: Vec::new() });
        self.in_progress.push(ty.clone());
        self.all.as_mut().map(|all| all.of_definition.insert(def.body.id(), ty.clone()));
        let configured = if scope.is_top() { self.configured(&def.name, def.annotation.is_some(), at)? } else { None };
        match configured {
            Some(configured) => self.require(&ty, &configured, at)?,
            // The checker need not use a library's definition, so its annotation is all that counts.
            None if def.annotation.is_some() && at.is_of_library() => {}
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
        let scheme = self.generalise(&ty, scope);
        self.check_size(at)?;
        self.schemes.insert(key, scheme.clone());
        Ok(scheme)
    }

    fn check_size(&self, at: Origin) -> Typed<()> {
        match self.solution.has_given_up() {
            true => untyped(at, "the types are too large to infer"),
            false => Ok(()),
        }
    }

    /// Makes a type's free variables generic. A waiting form's variables stay fixed, for a later use to decide.
    fn generalise(&self, ty: &Type, scope: &Scope<'a>) -> Scheme {
        let body = self.solution.resolve(ty);
        let mut generic = body.variables();
        let records_nodes =
            (self.watched.is_some() || (self.all.is_some() && !matches!(body, Type::Operator(..)))) && !scope.is_top();
        if !generic.is_empty() {
            let bound = scope.bound_types();
            let waiting = self.waiting.iter().flat_map(|(_, overload)| overload.types());
            let fixed = self.fixed.iter().chain(&self.in_progress).chain(bound).chain(waiting);
            let fixed: Vec<u32> = fixed.flat_map(|fixed| self.solution.resolve(fixed).variables()).collect();
            // While node types are recorded, a LET definition stays monomorphic, so that its use decides them.
            generic.retain(|variable| !fixed.contains(variable) && !records_nodes);
        }
        Scheme { body, generic }
    }

    /// Resolves each waiting form whose subject's type has become known.
    fn solve(&mut self) -> Typed<()> {
        loop {
            let before = self.waiting.len();
            for (expr, overload) in std::mem::take(&mut self.waiting) {
                match overload.solve(&mut self.solution) {
                    None => self.waiting.push((expr, overload)),
                    Some(true) => {}
                    Some(false) => {
                        let subject = self.solution.resolve(overload.subject()).normalised();
                        let form = expr.operator().map_or("this", |op| op.spelling());
                        return untyped(expr.origin, format!("{form} does not fit the type {subject}"));
                    }
                }
            }
            if self.waiting.len() == before {
                return Ok(());
            }
        }
    }

    /// Resolves all waiting forms, by guessing where it must. Tuple literals go first, since they say the most.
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
                return untyped(self.waiting[0].0.origin, "a value would contain its own type");
            }
        }
    }

    fn unit(&mut self, unit: &'a Unit, module: ModuleId) -> Typed<()> {
        let scope = Scope::new(module, None);
        match unit {
            Unit::Def(def) => self.definition(def, &scope).map(drop),
            Unit::Assume(assumption) => {
                let ty = self.expr(assumption, &scope)?;
                self.require(&Type::Bool, &ty, assumption.origin)
            }
            _ => Ok(()),
        }
    }

    /// Infers the definitions of an instance that no use has typed, since another type checker looks at those too.
    /// `seen` are the modules that have had their turn.
    fn rest_of_instance(&mut self, instance: &'a Instance, site: Scope<'a>, seen: &mut Vec<ModuleId>) -> Typed<()> {
        let module = self.names.module_named(&instance.module).filter(|module| !seen.contains(module));
        let Some(module) = module else { return Ok(()) };
        seen.push(module);
        let Found::Instance(_, inside) = self.enter(instance, site)? else { return Ok(()) };
        self.names.units_of(module).into_iter().try_for_each(|(unit, home)| match unit {
            Unit::Def(def) if self.all.as_ref().is_some_and(|all| !all.of_definition.contains_key(&def.body.id())) => {
                self.definition(def, &inside.top(home)).map(drop)
            }
            Unit::Instance(inner) => self.rest_of_instance(inner, inside.top(home), seen),
            _ => Ok(()),
        })
    }
}

/// The type of one node, inferred from its definition and what that uses. Type variables become `Int`.
pub fn type_at(spec: &Spec, path: &[usize]) -> Option<Type> {
    let root = spec.at(&path[..1]).id();
    let mut inference = Inference::new(spec);
    inference.watched = Some((spec.at(path).id(), None));
    let units = inference.names.units_of_root();
    let holds_it = |unit: &Unit| matches!(unit, Unit::Def(def) if def.body.id() == root);
    // A part of an instance has a type only where it is used.
    let needed = units.iter().find(|(unit, _)| holds_it(unit)).map_or(&units[..], std::slice::from_ref);
    needed.iter().try_for_each(|(unit, module)| inference.unit(unit, *module)).ok()?;
    inference.settle().ok()?;
    let found = inference.solution.resolve(&inference.watched?.1?).defaulted();
    (!inference.solution.has_given_up()).then_some(found)
}

/// The type of each constant, variable and definition of the root and what it extends.
pub fn infer(spec: &Spec) -> Typed<Vec<(Name, Type)>> {
    infer_with(&mut Inference::new(spec))
}

/// The types that [`infer`] gives, and the type of every node.
pub fn infer_all(spec: &Spec) -> Typed<(Vec<(Name, Type)>, NodeTypes)> {
    let mut inference = Inference { all: Some(NodeTypes::default()), ..Inference::new(spec) };
    let (declared, mut all) = (infer_with(&mut inference)?, inference.all.take().unwrap_or_default());
    for ty in all.of_node.values_mut().chain(all.of_definition.values_mut()) {
        *ty = inference.solution.resolve(ty);
    }
    inference.check_size(Origin::default()).map(|()| (declared, all))
}

fn infer_with(inference: &mut Inference<'_>) -> Typed<Vec<(Name, Type)>> {
    let types = infer_units(inference);
    inference.check_size(types.as_ref().map_or_else(|error| error.origin, |_| Origin::default()))?;
    types
}

fn infer_units(inference: &mut Inference<'_>) -> Typed<Vec<(Name, Type)>> {
    let units = inference.names.units_of_root();
    units.iter().try_for_each(|(unit, module)| inference.unit(unit, *module))?;
    let mut seen = Vec::new();
    for (unit, module) in &units {
        if let (Unit::Instance(instance), Some(_)) = (unit, &inference.all) {
            inference.rest_of_instance(instance, Scope::new(*module, None), &mut seen)?;
        }
    }
    let mut types = Vec::new();
    for (unit, module) in units.into_iter().filter(|(unit, _)| !matches!(unit, Unit::Instance(_))) {
        if let Some(name) = unit.name() {
            types.push((name.clone(), inference.name(name, &Scope::new(module, None), Origin::default())?));
        }
    }
    inference.settle()?;
    Ok(types.into_iter().map(|(name, ty)| (name, inference.solution.resolve(&ty).normalised())).collect())
}
