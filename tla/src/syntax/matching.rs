//! The one pattern matcher. A pattern is a term whose free names are holes.
//!
//! The names that a pattern binds, and its field names, stand for any. A hole may use the names that are bound
//! around it, and `P(x)` is a hole that takes them as parameters.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{AT, Expr, Fresh, Kind, Name, Op, Selector, Unit, Update};

#[derive(Default)]
pub struct Bindings {
    /// Each hole's parameters and term.
    holes: FxHashMap<Name, (Vec<Name>, Expr)>,
    binders: FxHashMap<Name, Name>,
    fields: FxHashMap<Name, Name>,
}

/// An equal term that does one thing fewer at its top, and which child does the rest.
pub fn split(expr: &Expr) -> Option<(Expr, usize)> {
    match &expr.kind {
        Kind::Op(op @ (Op::And | Op::Or), items)
            if let [earlier @ .., last] = &items[..]
                && earlier.len() > 1 =>
        {
            Some((op.of([op.of(earlier.to_vec()), last.clone()]), 0))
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
    pub fn of(pattern: &Expr, expr: &Expr) -> Option<Bindings> {
        let mut bindings = Bindings::default();
        bindings.bind(pattern, expr).then_some(bindings)
    }

    /// Whether no plain hole uses a name that the pattern binds, as a parameter of a rule cannot, and no two fields
    /// of the pattern stand for one.
    pub fn is_exact(&self) -> bool {
        let is_bound = |name: &Name| name == AT || self.binders.values().any(|own| own == name);
        let is_apart = |(params, term): &(Vec<Name>, Expr)| {
            term.free_names().into_iter().all(|name| params.contains(name) || !is_bound(name))
        };
        self.holes.values().all(is_apart) && self.fields.values().all_unique()
    }

    fn bind(&mut self, pattern: &Expr, expr: &Expr) -> bool {
        match &pattern.kind {
            Kind::Call(name, _) if name == AT => pattern == expr,
            Kind::Call(name, _) if let Some(actual) = self.binders.get(name) => *expr == Expr::name(actual.clone()),
            Kind::Call(name, args) => {
                let params = args
                    .iter()
                    .flat_map(Expr::free_names)
                    .filter_map(|own| if own == AT { Some(own.clone()) } else { self.binders.get(own).cloned() });
                let found = (params.collect(), expr.clone());
                *self.holes.entry(name.clone()).or_insert_with(|| found.clone()) == found
            }
            _ if pattern.row() != expr.row() => false,
            _ if self.bind_names(pattern, expr) => {
                pattern.children().into_iter().zip(expr.children()).all(|(pattern, expr)| self.bind(pattern, expr))
            }
            _ => split(expr).is_some_and(|(simpler, _)| self.bind(pattern, &simpler)),
        }
    }

    /// Whether two nodes are alike but for their children and their names.
    fn bind_names(&mut self, pattern: &Expr, expr: &Expr) -> bool {
        fn take_over(own: Vec<&mut Name>, actual: Vec<&mut Name>) -> Vec<(Name, Name)> {
            own.into_iter()
                .zip(actual)
                .map(|(own, actual)| (std::mem::replace(own, actual.clone()), actual.clone()))
                .collect()
        }
        let (mut own, mut actual) = (skeleton(pattern), skeleton(expr));
        let binders = take_over(own.binders_mut(), actual.binders_mut());
        let fields = take_over(fields_mut(&mut own), fields_mut(&mut actual));
        if own != actual {
            return false;
        }
        self.binders.extend(binders);
        fields.into_iter().all(|(own, actual)| *self.fields.entry(own).or_insert(actual.clone()) == actual)
    }

    /// A term with the same holes, filled in.
    pub fn fill(&self, template: &Expr, fresh: &mut Fresh) -> Expr {
        self.fill_within(template, &FxHashMap::default(), fresh)
    }

    fn fill_within(&self, template: &Expr, scope: &FxHashMap<Name, Name>, fresh: &mut Fresh) -> Expr {
        let (mut filled, mut scope) = (template.clone(), scope.clone());
        for name in filled.binders_mut() {
            // A plain hole may use a name that the pattern binds, so that name stays.
            let is_used = |actual: &&Name| {
                self.holes.values().any(|(own, term)| own.is_empty() && term.free_names().contains(actual))
            };
            let new = self.binders.get(name).filter(is_used).cloned().unwrap_or_else(|| fresh.name("k"));
            scope.insert(std::mem::replace(name, new.clone()), new);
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
