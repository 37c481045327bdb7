//! The names in scope during inference.

use std::rc::Rc;

use crate::syntax::{ModuleId, Name, Type, Unit};

#[derive(Clone)]
pub(super) enum Local<'a> {
    Typed(Type),
    /// A unit of a `LET`, and the scope inside that `LET`.
    Unit(&'a Unit, Scope<'a>),
}

#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    pub(super) module: ModuleId,
    /// Index of the instantiation through which the module is seen.
    pub(super) instantiation: Option<usize>,
    locals: Option<Rc<Frame<'a>>>,
}

struct Frame<'a> {
    names: Bound<'a>,
    outer: Option<Rc<Frame<'a>>>,
}

enum Bound<'a> {
    One(&'a str, Type),
    Let(&'a [Unit]),
}

impl<'a> Scope<'a> {
    pub(super) fn bind(&self, name: &'a str, bound: Type) -> Scope<'a> {
        self.with(Bound::One(name, bound))
    }

    /// Binds each name to the type at its position.
    pub(super) fn bind_all(self, names: impl IntoIterator<Item = &'a Name>, types: &[Type]) -> Scope<'a> {
        names.into_iter().zip(types).fold(self, |scope, (name, ty)| scope.bind(name, ty.clone()))
    }

    pub(super) fn define(&self, units: &'a [Unit]) -> Scope<'a> {
        self.with(Bound::Let(units))
    }

    fn with(&self, names: Bound<'a>) -> Scope<'a> {
        Scope { locals: Some(Rc::new(Frame { names, outer: self.locals.clone() })), ..self.clone() }
    }

    pub(super) fn new(module: ModuleId, instantiation: Option<usize>) -> Scope<'a> {
        Scope { module, instantiation, locals: None }
    }

    pub(super) fn is_top(&self) -> bool {
        self.locals.is_none()
    }

    /// The top level of a module, seen through the same instantiation.
    pub(super) fn top(&self, module: ModuleId) -> Scope<'a> {
        Scope { module, instantiation: self.instantiation, locals: None }
    }

    fn frames(&self) -> impl Iterator<Item = &Rc<Frame<'a>>> {
        std::iter::successors(self.locals.as_ref(), |frame| frame.outer.as_ref())
    }

    pub(super) fn bound_types(&self) -> impl Iterator<Item = &Type> {
        self.frames().filter_map(|frame| match &frame.names {
            Bound::One(_, bound) => Some(bound),
            Bound::Let(_) => None,
        })
    }

    pub(super) fn local(&self, name: &str) -> Option<Local<'a>> {
        self.frames().find_map(|frame| match &frame.names {
            Bound::One(bound, found) => (*bound == name).then(|| Local::Typed(found.clone())),
            Bound::Let(units) => (units.iter().find(|unit| unit.name().is_some_and(|bound| bound == name)))
                .map(|unit| Local::Unit(unit, Scope { locals: Some(frame.clone()), ..self.clone() })),
        })
    }
}
