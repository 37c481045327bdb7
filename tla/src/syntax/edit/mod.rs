//! Edits the tree. All edits build on substitution, and on the renaming that keeps it from capturing a name.

mod behaviour;
mod complete;
mod inline;
mod libraries;
mod matching;
mod temporal;
mod typed;

pub use inline::Inlining;
use itertools::Itertools;
pub use libraries::{as_identifier, copy_name, pruned};
pub use matching::{Bindings, fields_mut, split};
use rustc_hash::{FxHashMap, FxHashSet};
pub use typed::{annotated, name_lambda, simplest};

use super::{Constant, Expr, Kind, Name, Pattern, Replacement, Spec, Unit};

/// Maps a free name and its arguments to the term that replaces them, or to `None` to keep them.
pub(crate) type Substitution<'s> = &'s mut dyn FnMut(&Name, &[Expr]) -> Option<Expr>;

/// A supply of names that a specification does not use.
#[derive(Default)]
pub struct Fresh {
    taken: FxHashSet<Name>,
    /// For each stem, how many of its names are known to be taken.
    tried: FxHashMap<Name, usize>,
}

impl Fresh {
    pub fn new(spec: &Spec) -> Fresh {
        let mut taken: FxHashSet<Name> = spec.bound_names().into_iter().collect();
        taken.extend(spec.model_values());
        Fresh { taken, ..Fresh::default() }
    }

    /// A supply for a new specification that shares only its model values with `spec`.
    pub fn apart_from(spec: &Spec) -> Fresh {
        Fresh::avoiding(spec.model_values())
    }

    pub(crate) fn avoiding(taken: impl IntoIterator<Item = Name>) -> Fresh {
        Fresh { taken: taken.into_iter().collect(), ..Fresh::default() }
    }

    /// Takes an unused name: `stem` itself if it is free, or else `stem` and a number.
    pub fn name(&mut self, stem: &str) -> Name {
        let tried = self.tried.entry(stem.into()).or_default();
        loop {
            let name = if *tried == 0 { stem.into() } else { smol_str::format_smolstr!("{stem}{tried}") };
            *tried += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

impl Spec {
    pub fn model_values(&self) -> Vec<Name> {
        fn within(constant: &Constant) -> Vec<Name> {
            match constant {
                Constant::Model(name) => vec![name.clone()],
                Constant::Set(members) => members.iter().flat_map(within).collect(),
                _ => Vec::new(),
            }
        }
        let of_entry = |by: &Replacement| if let Replacement::Value(value) = by { within(value) } else { Vec::new() };
        self.config.overrides.iter().flat_map(|entry| of_entry(&entry.by)).collect()
    }

    /// Edits every node, innermost first.
    pub fn for_each_mut(&mut self, edit: &mut impl FnMut(&mut Expr)) {
        self.roots_mut().into_iter().for_each(|root| root.for_each_mut(edit));
    }
}

impl Expr {
    pub fn for_each_mut(&mut self, edit: &mut impl FnMut(&mut Expr)) {
        self.children_mut().into_iter().for_each(|child| child.for_each_mut(edit));
        edit(self);
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        let mut count = 0;
        self.for_each(&mut |_| count += 1);
        count
    }

    /// Replaces free names. No binder here may have a name that a replacement uses: see [`Expr::freshened`].
    pub fn substitute(&mut self, replace: Substitution<'_>) {
        self.substitute_outside(&mut Vec::new(), replace);
    }

    fn substitute_outside(&mut self, bound: &mut Vec<Name>, replace: Substitution<'_>) {
        let (scopes, outer) = (self.scopes(), bound.len());
        for (child, names) in self.children_mut().into_iter().zip(scopes) {
            bound.extend(names);
            child.substitute_outside(bound, replace);
            bound.truncate(outer);
        }
        if let Kind::Call(name, args) = &self.kind
            && !bound.contains(name)
            && let Some(replacement) = replace(name, args)
        {
            *self = replacement;
        }
    }

    /// Takes this term as the body of an operator, and substitutes `args` for its `params`.
    pub fn applied(&self, params: &[Name], args: &[Expr], fresh: &mut Fresh) -> Expr {
        let mut body = self.freshened(fresh);
        body.substitute(&mut |name, operands| {
            let arg = args.get(params.iter().position(|param| param == name)?)?;
            if operands.is_empty() { Some(arg.freshened(fresh)) } else { arg.called_with(operands, fresh) }
        });
        body
    }

    /// The application of this operator argument to operands. `None` if it is no operator.
    fn called_with(&self, operands: &[Expr], fresh: &mut Fresh) -> Option<Expr> {
        Some(match &self.kind {
            Kind::Lambda(params, body) => body.applied(params, operands, fresh),
            Kind::Call(operator, _) => Kind::Call(operator.clone(), operands.to_vec()).into(),
            Kind::Member(instance, args, member) => {
                Kind::Member(instance.clone(), args.clone(), member.called_with(operands, fresh)?.into()).into()
            }
            _ => return None,
        })
    }

    /// A copy that can stand anywhere: it binds only new names, and has no labels, which list the names around them.
    pub fn freshened(&self, fresh: &mut Fresh) -> Expr {
        let mut copy = self.clone();
        copy.for_each_mut(&mut |expr| {
            if let Kind::Label(_, _, body) = &expr.kind {
                *expr = (**body).clone();
            } else {
                let names = expr.binders_mut().into_iter().map(|name| name.clone()).unique();
                let new = names.map(|name| (name, fresh.name("k"))).collect();
                expr.rename(&new);
            }
        });
        copy
    }

    /// Renames the names that this node itself binds, and their uses. `new` maps old names to new ones.
    pub fn rename(&mut self, new: &FxHashMap<Name, Name>) {
        if new.is_empty() {
            return;
        }
        let scopes = self.scopes();
        for (child, names) in self.children_mut().into_iter().zip(scopes) {
            child.substitute(&mut |name, args| {
                Some(Kind::Call(new.get(name).filter(|_| names.contains(name))?.clone(), args.to_vec()).into())
            });
        }
        for name in self.binders_mut() {
            *name = new.get(name).unwrap_or(name).clone();
        }
    }

    fn scopes(&self) -> Vec<Vec<Name>> {
        self.scoped_children().into_iter().map(|(_, names)| names).collect()
    }

    /// The names that this node itself binds, except those of instances.
    pub fn binders_mut(&mut self) -> Vec<&mut Name> {
        match &mut self.kind {
            Kind::Lambda(params, _) => params.iter_mut().collect(),
            Kind::Bind(_, bounds, _) => (bounds.iter_mut())
                .flat_map(|bound| match &mut bound.pattern {
                    Pattern::Name(name) => std::slice::from_mut(name),
                    Pattern::Tuple(names) => names,
                })
                .collect(),
            Kind::Let(units, _) => (units.iter_mut())
                .flat_map(|unit| match unit {
                    Unit::Def(def) => {
                        def.params.iter_mut().map(|param| &mut param.name).chain([&mut def.name]).collect()
                    }
                    Unit::Recursive(declared) => vec![&mut declared.name],
                    _ => Vec::new(),
                })
                .collect(),
            _ => Vec::new(),
        }
    }
}
