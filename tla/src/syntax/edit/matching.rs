//! Matches terms against patterns. A pattern is a term whose free names are holes.
//!
//! The bound names and field names of a pattern match any name. A hole may use the names that are bound
//! around it, and `P(x)` is a hole that takes them as parameters. A call with other arguments, such as `Reverse(s)` or
//! `a & b`, is no hole: it stands for that operator of a library.

use std::iter::zip;
use std::mem::replace;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::syntax::{AT, Binder, Expr, Fresh, Kind, Name, Op, Selector, Unit, Update};

/// What the holes, bound names and field names of a pattern matched.
#[derive(Default)]
pub struct Bindings {
    /// Each hole's parameters and term.
    holes: FxHashMap<Name, (Vec<Name>, Expr)>,
    binders: FxHashMap<Name, Name>,
    fields: FxHashMap<Name, Name>,
}

/// Splits a long junction, a quantifier with several bounds or a compound `EXCEPT` into two nested ones that mean the same.
/// Returns the outer one, and the index of its child that is the inner one.
pub fn split(expr: &Expr) -> Option<(Expr, usize)> {
    match &expr.kind {
        Kind::Op(op @ (Op::And | Op::Or), items)
            if let [earlier @ .., last] = &items[..]
                && earlier.len() > 1 =>
        {
            Some((op.of([op.of(earlier.to_vec()), last.clone()]), 0))
        }
        Kind::Bind(binder @ (Binder::Forall | Binder::Exists), bounds, body)
            if let [first, rest @ ..] = &bounds[..]
                && !rest.is_empty() =>
        {
            let inner = Expr::from(Kind::Bind(*binder, rest.to_vec(), body.clone()));
            Some((Kind::Bind(*binder, vec![first.clone()], inner.into()).into(), usize::from(first.set.is_some())))
        }
        Kind::Except(base, updates) => match &updates[..] {
            [Update { path, value }]
                if let [first, rest @ ..] = &path[..]
                    && !rest.is_empty() =>
            {
                let inner =
                    Kind::Except(Expr::name(AT).into(), vec![Update { path: rest.to_vec(), value: value.clone() }]);
                let outer = Update { path: vec![first.clone()], value: inner.into() };
                let place = if matches!(first, Selector::Index(_)) { 2 } else { 1 };
                Some((Kind::Except(base.clone(), vec![outer]).into(), place))
            }
            [earlier @ .., last] if !earlier.is_empty() => {
                let inner = Expr::from(Kind::Except(base.clone(), earlier.to_vec()));
                Some((Kind::Except(inner.into(), vec![last.clone()]).into(), 0))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The node with its children and annotations blanked.
fn skeleton(expr: &Expr) -> Expr {
    let mut skeleton = expr.clone();
    skeleton.children_mut().into_iter().for_each(|child| *child = Expr::bool(true));
    if let Kind::Let(units, _) = &mut skeleton.kind {
        for unit in units {
            if let Unit::Def(def) = unit {
                def.annotation = None;
            }
        }
    }
    skeleton
}

/// The field names that this node itself mentions.
pub fn fields_mut(expr: &mut Expr) -> Vec<&mut Name> {
    match &mut expr.kind {
        Kind::Record(fields) | Kind::RecordSet(fields) => fields.iter_mut().map(|(name, _)| name).collect(),
        Kind::Field(_, name) => vec![name],
        Kind::Except(_, updates) => (updates.iter_mut().flat_map(|update| &mut update.path))
            .filter_map(|selector| if let Selector::Field(name) = selector { Some(name) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}

impl Bindings {
    /// Matches a term against a pattern.
    pub fn of(pattern: &Expr, expr: &Expr) -> Option<Bindings> {
        let mut bindings = Bindings::default();
        bindings.bind(pattern, expr).then_some(bindings)
    }

    /// Whether the match is also an instance of the pattern as a rule: no hole uses a name that the pattern binds
    /// unless it takes that name as a parameter, and different fields of the pattern matched different fields.
    pub fn is_exact(&self) -> bool {
        let is_bound = |name: &Name| name == AT || self.binders.values().any(|binder| binder == name);
        let is_apart = |(params, term): &(Vec<Name>, Expr)| {
            term.free_names().into_iter().all(|name| params.contains(name) || !is_bound(name))
        };
        self.holes.values().all(is_apart) && self.fields.values().all_unique()
    }

    fn bind(&mut self, pattern: &Expr, expr: &Expr) -> bool {
        match &pattern.kind {
            Kind::Call(name, _) if name == AT => pattern == expr,
            Kind::Call(name, _) if let Some(actual) = self.binders.get(name) => *expr == Expr::name(actual.clone()),
            Kind::Call(name, args) if !args.iter().all(|arg| self.is_bound(arg)) => {
                matches!(&expr.kind, Kind::Call(called, given) if called == name && given.len() == args.len())
                    && zip(args, expr.children()).all(|(pattern, expr)| self.bind(pattern, expr))
            }
            Kind::Call(name, args) => {
                let actual =
                    |param: &Name| if param == AT { Some(param.clone()) } else { self.binders.get(param).cloned() };
                let params = args.iter().flat_map(Expr::free_names).filter_map(actual);
                let params = params.collect_vec();
                let (first_params, first) =
                    self.holes.entry(name.clone()).or_insert_with(|| (params.clone(), expr.clone()));
                *first_params == params && first == expr
            }
            _ if pattern.operator() != expr.operator() => false,
            _ if self.bind_names(pattern, expr) => {
                pattern.children().into_iter().zip(expr.children()).all(|(pattern, expr)| self.bind(pattern, expr))
            }
            _ => split(expr).is_some_and(|(simpler, _)| self.bind(pattern, &simpler)),
        }
    }

    fn is_bound(&self, arg: &Expr) -> bool {
        matches!(&arg.kind, Kind::Call(name, _) if name == AT || self.binders.contains_key(name))
    }

    /// Whether two nodes of one operator are equal but for their children and names. Records how the names pair.
    fn bind_names(&mut self, pattern: &Expr, expr: &Expr) -> bool {
        /// Overwrites the pattern's names with the actual ones, and returns the pairs.
        fn take_over(names: Vec<&mut Name>, actual: Vec<&mut Name>) -> Vec<(Name, Name)> {
            zip(names, actual).map(|(name, actual)| (replace(name, actual.clone()), actual.clone())).collect()
        }
        // Most nodes have no names, and a skeleton costs a copy of the whole term.
        if let (Kind::Op(_, expected), Kind::Op(_, actual)) = (&pattern.kind, &expr.kind) {
            return expected.len() == actual.len();
        }
        let (mut expected, mut actual) = (skeleton(pattern), skeleton(expr));
        let binders = take_over(expected.binders_mut(), actual.binders_mut());
        let fields = take_over(fields_mut(&mut expected), fields_mut(&mut actual));
        if expected != actual {
            return false;
        }
        self.binders.extend(binders);
        fields.into_iter().all(|(field, actual)| *self.fields.entry(field).or_insert(actual.clone()) == actual)
    }

    /// Fills the holes of a template with the terms that they matched.
    pub fn fill(&self, template: &Expr, fresh: &mut Fresh) -> Expr {
        self.fill_within(template, &FxHashMap::default(), fresh)
    }

    fn fill_within(&self, template: &Expr, scope: &FxHashMap<Name, Name>, fresh: &mut Fresh) -> Expr {
        let (mut filled, mut scope) = (template.clone(), scope.clone());
        for name in filled.binders_mut() {
            // A hole without parameters may use a name that the pattern binds. Such a name must not be renamed.
            let is_used = |actual: &&Name| {
                self.holes.values().any(|(params, term)| params.is_empty() && term.free_names().contains(actual))
            };
            let new = self.binders.get(name).filter(is_used).cloned().unwrap_or_else(|| fresh.name("k"));
            scope.insert(replace(name, new.clone()), new);
        }
        fields_mut(&mut filled).into_iter().for_each(|name| *name = self.fields.get(name).unwrap_or(name).clone());
        filled.children_mut().into_iter().for_each(|child| *child = self.fill_within(child, &scope, fresh));
        match &mut filled.kind {
            Kind::Call(name, _) if let Some(new) = scope.get(name) => *name = new.clone(),
            Kind::Call(name, args) if let Some((params, term)) = self.holes.get(name) => {
                return match &term.kind {
                    // The hole is an operator, as in `SelectSeq(s, Test)`.
                    Kind::Lambda(params, body) if !args.is_empty() => body.applied(params, args, fresh),
                    Kind::Call(operator, _) if params.is_empty() && !args.is_empty() => {
                        Kind::Call(operator.clone(), args.clone()).into()
                    }
                    _ => term.applied(params, args, fresh),
                };
            }
            _ => {}
        }
        filled
    }
}
