//! Puts a term or an action somewhere else than where it is used: in a definition, or in an instance of a module.

use tlafuzz_tla::syntax::{Category, Declaration, Def, Expr, Instance, Kind, Module, Name, Origin, Param, Type, Unit};

use super::term::Want;
use super::{Known, Terms};

/// The names that a module in a file of its own gives its one formula. The root has them too.
const CLASHING: [&str; 3] = ["Next", "Inv", "Init"];

/// What some terms need outside themselves.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Definitions {
    /// For the module that has the terms, before them.
    pub(crate) units: Vec<Unit>,
    pub(crate) modules: Vec<Module>,
    /// Keeps these names apart from those of the other sections.
    section: usize,
}

impl Definitions {
    pub(crate) fn extend(&mut self, other: Definitions) {
        self.units.extend(other.units);
        self.modules.extend(other.modules);
    }
}

impl<'g> Terms<'g> {
    /// Makes something that may need definitions, and adds those to a list.
    pub(crate) fn defining<T>(mut self, section: usize, all: &mut Definitions, make: impl FnOnce(&mut Self) -> T) -> T {
        self.top = Some(Definitions { section, ..Definitions::default() });
        let made = make(&mut self);
        all.extend(self.top.unwrap_or_default());
        made
    }

    pub(super) fn may_define_elsewhere(&self) -> bool {
        self.top.is_some() && (self.swarm.has(Category::Operators) || self.swarm.has(Category::Instances))
    }

    /// `make` is given what stands for each of `passed` in the other place.
    pub(super) fn elsewhere(
        &mut self,
        own: &Type,
        passed: &[Known],
        make: impl FnOnce(&mut Self, &[Known]) -> Expr,
    ) -> Expr {
        let is_instance = !self.swarm.has(Category::Operators) || self.choices.chance(1, 2);
        match self.swarm.has(Category::Instances) && is_instance && passed.iter().all(|known| known.is_global) {
            true => self.in_instance(own, passed, make),
            false => self.in_operator(own, passed, make),
        }
    }

    /// A definition with no parameters, which is what `UNCHANGED` sees through.
    pub(super) fn named(&mut self, own: &Type, body: Expr) -> Expr {
        let name = self.top_name("Op");
        self.add(Unit::Def(Def::typed(name.clone(), &[], own, body)));
        Expr::name(name)
    }

    /// In a `LET`, or at the top of the module.
    pub(super) fn in_operator(
        &mut self,
        own: &Type,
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
            params.push((self.fresh("p"), known.own.clone()));
            args.push(known.term.clone());
            inside.push(Known::local(Expr::name(params[params.len() - 1].0.clone()), known.own.clone()));
            scope.extend(inside.last().filter(|_| self.scope.contains(known)).cloned());
        }
        // A symbolic checker evaluates a LET that has no parameters where it stands.
        if self.choices.chance(1, 2) || (!is_at_top && params.is_empty() && self.swarm.is_portable()) {
            let (name, own) = self.parameter(&Type::Int);
            args.push(self.term(Want { of: &own, depth: 1, is_anchored: true }));
            scope.push(self.derived(Expr::name(name.clone()), &own));
            params.push((name, own));
        }
        let body = self.only_knowing(scope, |terms| make(terms, &inside));
        let name = if is_at_top { self.top_name("Op") } else { self.fresh("F") };
        let (def, call) = (Def::typed(name.clone(), &params, own, body), Expr::call(name, args));
        if !is_at_top {
            return Expr::define(def, call);
        }
        self.add(Unit::Def(def));
        call
    }

    pub(super) fn in_instance(
        &mut self,
        own: &Type,
        passed: &[Known],
        make: impl FnOnce(&mut Self, &[Known]) -> Expr,
    ) -> Expr {
        let (is_nested, is_named) = *self.choices.pick(&[(false, true), (true, true), (false, true), (false, false)]);
        let (mut units, mut with, mut inside, mut scope) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, known) in passed.iter().enumerate() {
            // A file of its own can reuse the root's names, for other variables.
            let name =
                if is_nested { self.top_name("cell") } else { format!("var{}", passed.len() - 1 - index).into() };
            units.push(Unit::Variable(Declaration::typed(name.clone(), known.own.clone())));
            with.push((name.clone(), known.term.clone()));
            inside.push(Known::global(name, known.own.clone()));
            scope.extend(inside.last().filter(|_| self.scope.contains(known)).cloned());
        }
        let (given, given_type) = (self.top_name("given"), self.parameter(&Type::Int).1);
        let is_constant = self.choices.chance(1, 2);
        let readable = self.known_that(|known| known.is_global && !known.is_action && !is_constant);
        // To SANY, whatever reads an instance's variable is no constant.
        let top = self.top.take_if(|_| is_constant);
        with.push((given.clone(), self.only_reading(readable, |terms| terms.argument(&given_type, 1))));
        self.top = self.top.take().or(top);
        let declared = Declaration::typed(given.clone(), given_type.clone());
        units.push(if is_constant { Unit::Constant(declared) } else { Unit::Variable(declared) });
        scope.insert(0, Known::global(given, given_type));

        // The reader lists a module before those that it instantiates.
        let place = self.top.as_ref().map_or(0, |top| top.modules.len());
        let outer = self.top.as_mut().map(|top| std::mem::replace(&mut top.units, units)).unwrap_or_default();
        let body = self.only_reading(scope, |terms| make(terms, &inside));
        let formula = if is_named && !is_nested { (*self.choices.pick(&CLASHING)).into() } else { self.top_name("Op") };
        self.add(Unit::Def(Def::typed(formula.clone(), &[], own, body)));
        let units = self.top.as_mut().map(|top| std::mem::replace(&mut top.units, outer)).unwrap_or_default();

        let (module, name) = (Module::new(self.top_name("Part"), units), is_named.then(|| self.top_name("I")));
        let (params, origin): (Vec<Param>, _) = (Vec::new(), Origin::default());
        let instance =
            Instance { name: name.clone(), params, module: module.name.clone(), with, is_local: false, origin };
        match &mut self.top {
            Some(top) if !is_nested => top.modules.insert(place, module),
            _ => self.add(Unit::Module(module)),
        }
        self.add(Unit::Instance(instance));
        name.into_iter()
            .fold(Expr::name(formula), |formula, name| Kind::Member(name, Vec::new(), formula.into()).into())
    }

    fn top_name(&mut self, stem: &str) -> Name {
        self.fresh(&format!("{stem}{}_", self.top.as_ref().map_or(0, |top| top.section)))
    }

    fn add(&mut self, unit: Unit) {
        if let Some(top) = &mut self.top {
            top.units.push(unit);
        }
    }
}
