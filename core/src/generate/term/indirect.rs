//! Moves a term or an action away from where it is used: into a definition, or into an instance of a module.

use tlafuzz_tla::syntax::{
    Category, Declaration, Def, Expr, Instance, Kind, Module, Name, Op, Origin, Param, Type, Unit,
};

use super::{Known, Terms, Want};

/// Names for the formula of an instantiated module. They clash with the root's on purpose, to test name resolution.
const CLASHING: [&str; 3] = ["Next", "Inv", "Init"];

/// The top-level definitions and the modules that generated terms refer to.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Definitions {
    /// The units that go before the terms, in the same module.
    pub(crate) units: Vec<Unit>,
    pub(crate) modules: Vec<Module>,
    /// A number in each generated name, which keeps the names of different sections apart.
    section: usize,
}

impl Terms<'_> {
    /// Runs `make` with top-level definitions allowed, and appends the ones that it makes to `all`.
    pub(crate) fn defining<T>(mut self, section: usize, all: &mut Definitions, make: impl FnOnce(&mut Self) -> T) -> T {
        self.top = Some(Definitions { section, ..Definitions::default() });
        let made = make(&mut self);
        let top = self.top.unwrap_or_default();
        all.units.extend(top.units);
        all.modules.extend(top.modules);
        made
    }

    pub(super) fn may_define_elsewhere(&self) -> bool {
        self.top.is_some() && (self.swarm.has(Category::Operators) || self.swarm.has(Category::Instances))
    }

    /// Puts what `make` makes in an operator or an instance. `make` is given what stands for each of `passed` there.
    pub(super) fn elsewhere(
        &mut self,
        ty: &Type,
        passed: &[Known],
        make: impl FnOnce(&mut Self, &[Known]) -> Expr,
    ) -> Expr {
        let is_instance = !self.swarm.has(Category::Operators) || self.choices.chance(1, 2);
        match self.swarm.has(Category::Instances) && is_instance && passed.iter().all(|known| known.is_global) {
            true => self.in_instance(ty, passed, make),
            false => self.in_operator(ty, passed, make),
        }
    }

    /// Names `body` by a top-level definition. It has no parameters, so that a checker expands it under `UNCHANGED`.
    pub(super) fn named(&mut self, ty: &Type, body: Expr) -> Expr {
        let name = self.top_name("Op");
        self.add(Unit::Def(Def::typed(name.clone(), &[], ty, body)));
        Expr::name(name)
    }

    /// Puts what `make` makes in an operator, defined in a `LET` or at the top of the module, and returns the call.
    pub(super) fn in_operator(
        &mut self,
        ty: &Type,
        passed: &[Known],
        make: impl FnOnce(&mut Self, &[Known]) -> Expr,
    ) -> Expr {
        let is_at_top = self.top.is_some() && !self.choices.chance(1, 4);
        let (mut params, mut args, mut inside) = (Vec::new(), Vec::new(), Vec::new());
        let mut scope = self.known_that(|known| known.is_global || !is_at_top);
        for known in passed {
            if (known.is_global || !is_at_top) && self.choices.chance(1, 3) {
                inside.push(known.clone());
                continue;
            }
            let name = self.fresh("p");
            params.push((name.clone(), known.ty.clone()));
            args.push(known.term.clone());
            inside.push(Known { is_action: known.is_action, ..Known::local(Expr::name(name), known.ty.clone()) });
            scope.extend(inside.last().filter(|_| self.scope.contains(known)).cloned());
        }
        // A symbolic checker evaluates a LET that has no parameters where it stands.
        if self.choices.chance(1, 2) || (!is_at_top && params.is_empty() && self.swarm.is_portable()) {
            let (name, param_type) = self.parameter(&Type::Int);
            args.push(self.term(Want { ty: &param_type, depth: 1, is_anchored: true }));
            scope.push(self.derived(Expr::name(name.clone()), &param_type));
            params.push((name, param_type));
        }
        let body = self.only_knowing(scope, |terms| make(terms, &inside));
        let name = if is_at_top { self.top_name("Op") } else { self.fresh("F") };
        let (def, call) = (Def::typed(name.clone(), &params, ty, body), Expr::call(name, args));
        if !is_at_top {
            return Expr::define(def, call);
        }
        self.add(Unit::Def(def));
        call
    }

    /// Puts what `make` makes in a new module, instantiated with `passed` for its variables, and returns the reference.
    pub(super) fn in_instance(
        &mut self,
        ty: &Type,
        passed: &[Known],
        make: impl FnOnce(&mut Self, &[Known]) -> Expr,
    ) -> Expr {
        let (is_nested, is_named) = *self.choices.pick(&[(false, true), (true, true), (false, true), (false, false)]);
        let (mut units, mut with, mut inside, mut scope) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, known) in passed.iter().enumerate() {
            // A module in a separate file can reuse the root's names, for other variables.
            let name =
                if is_nested { self.top_name("cell") } else { format!("var{}", passed.len() - 1 - index).into() };
            units.push(Unit::Variable(Declaration::typed(name.clone(), known.ty.clone())));
            with.push((name.clone(), known.term.clone()));
            inside.push(Known::global(name, known.ty.clone()));
            scope.extend(inside.last().filter(|_| self.scope.contains(known)).cloned());
        }
        let (given, given_type) = (self.top_name("given"), self.parameter(&Type::Int).1);
        let is_constant = self.choices.chance(1, 2);
        let readable = self.known_that(|known| known.is_global && !known.is_action && !is_constant);
        // SANY gives state level to whatever reads an instance's variable, so a constant's value gets no instance.
        let top = self.top.take_if(|_| is_constant);
        with.push((given.clone(), self.only_reading(readable, |terms| terms.argument(&given_type, 1))));
        self.top = self.top.take().or(top);
        let declared = Declaration::typed(given.clone(), given_type.clone());
        units.push(if is_constant { Unit::Constant(declared) } else { Unit::Variable(declared) });
        if self.swarm.has(Category::Operators) && self.choices.chance(1, 2) {
            let (declared, operator) = self.constant_operator(&given_type);
            let name = declared.param.name.clone();
            let call = Expr::call(name.clone(), [Expr::name(given.clone())]);
            scope.push(Known { term: call, ..Known::global(name.clone(), given_type.clone()) });
            units.push(Unit::Constant(declared));
            with.push((name, operator));
        }
        scope.insert(0, Known::global(given, given_type));

        // Keep the order in which the parser lists modules: each before those that it instantiates.
        let place = self.top.as_ref().map_or(0, |top| top.modules.len());
        let outer = self.top.as_mut().map(|top| std::mem::replace(&mut top.units, units)).unwrap_or_default();
        let body = self.only_reading(scope, |terms| make(terms, &inside));
        let formula = if is_named && !is_nested { (*self.choices.pick(&CLASHING)).into() } else { self.top_name("Op") };
        self.add(Unit::Def(Def::typed(formula.clone(), &[], ty, body)));
        let fixed = self.choices.chance(1, 3).then(|| self.fixed_definition());
        let units = self.top.as_mut().map(|top| std::mem::replace(&mut top.units, outer)).unwrap_or_default();

        let (module, name) = (Module::new(self.top_name("Part"), units), is_named.then(|| self.top_name("I")));
        let (params, origin) = (Vec::new(), Origin::default());
        let instance =
            Instance { name: name.clone(), params, module: module.name.clone(), with, is_local: false, origin };
        match &mut self.top {
            Some(top) if !is_nested => top.modules.insert(place, module),
            _ => self.add(Unit::Module(module)),
        }
        self.add(Unit::Instance(instance));
        let imported = |inner: Name| match name.clone() {
            Some(name) => Kind::Member(name, Vec::new(), Expr::name(inner).into()).into(),
            None => Expr::name(inner),
        };
        if let Some([hidden, shown]) = fixed {
            self.add(Unit::Def(Def::new(hidden.clone(), Expr::int(2))));
            self.add(Unit::Assume(Op::Less.of([imported(shown), Expr::name(hidden)])));
        }
        imported(formula)
    }

    /// Adds a `LOCAL` number and a definition that shows it, and returns their names. The first is free for another use
    /// outside the module, and the second is a constant there, whatever the module's parameters stand for.
    fn fixed_definition(&mut self) -> [Name; 2] {
        let [hidden, shown] = ["Hidden", "Shown"].map(|stem| self.top_name(stem));
        self.add(Unit::Def(Def { is_local: true, ..Def::new(hidden.clone(), Expr::int(1)) }));
        self.add(Unit::Def(Def::new(shown.clone(), Expr::name(hidden.clone()))));
        [hidden, shown]
    }

    /// The declaration of a constant operator from a type to itself, and the operator that an instance puts for it.
    fn constant_operator(&mut self, ty: &Type) -> (Declaration, Expr) {
        let (param, top) = ((self.fresh("p"), ty.clone()), self.top.take());
        let make = |terms: &mut Self| terms.expression(ty, 1);
        let body = self.only_reading(Vec::new(), |terms| terms.within(std::slice::from_ref(&param), make));
        self.top = top;
        // A type checker needs the annotation of a definition.
        let operator = if self.swarm.is_portable() || self.choices.chance(2, 3) {
            let name = self.top_name("Op");
            self.add(Unit::Def(Def::typed(name.clone(), &[param], ty, body)));
            Expr::name(name)
        } else {
            Kind::Lambda(vec![param.0], body.into()).into()
        };
        let param = Param { name: self.top_name("Given"), arity: 1 };
        (Declaration { param, annotation: Some(Type::operator([ty.clone()], ty.clone())) }, operator)
    }

    pub(super) fn top_name(&mut self, stem: &str) -> Name {
        self.fresh(&format!("{stem}{}_", self.top.as_ref().map_or(0, |top| top.section)))
    }

    pub(super) fn add(&mut self, unit: Unit) {
        if let Some(top) = &mut self.top {
            top.units.push(unit);
        }
    }
}
