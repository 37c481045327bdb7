//! The type of every node, and the annotations that let another type checker find the same.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::infer::{infer, infer_all};
use crate::syntax::{Def, Expr, Fresh, Kind, Name, NodeId, Op, Spec, Type, Unit, annotated, name_lambda};

#[derive(Default)]
pub struct NodeTypes {
    pub of_node: FxHashMap<NodeId, Type>,
    /// By the node of its body.
    pub of_definition: FxHashMap<NodeId, Type>,
    /// Names without arguments that stand for a definition, and so are applications.
    pub calls: FxHashSet<NodeId>,
    /// Those whose definition does not say whether they are a tuple, a sequence or a function.
    pub(super) guessed: FxHashSet<NodeId>,
}

impl NodeTypes {
    fn needs_annotation(&self, expr: &Expr) -> bool {
        let is_open = || self.of_node.get(&expr.id()).is_some_and(|own| !own.variables().is_empty());
        match &expr.kind {
            Kind::Op(Op::Tuple | Op::Enumerate, items) if items.is_empty() && is_open() => true,
            Kind::Op(Op::Variant | Op::EmptyBag, _) => is_open(),
            Kind::Lambda(..) => true,
            _ => expr.row() == Some(Op::Tuple) && self.guessed.contains(&expr.id()),
        }
    }

    /// Innermost first. A tuple of variables has to stay as it is for `UNCHANGED`.
    pub fn unanchored(&self, spec: &Spec) -> Vec<(Vec<usize>, Type)> {
        let is_kept = |path: &[usize]| path.len() > 1 && spec.at(&path[..path.len() - 1]).row() == Some(Op::Unchanged);
        // These serve several types too, and a checker may not be able to settle one form by another.
        let is_overloaded = |path: &[usize], expr: &Expr| {
            expr.row() == Some(Op::Tuple)
                && matches!(path, [above @ .., 0] if !above.is_empty() && matches!(spec.at(above).row(), Some(Op::Except | Op::Apply | Op::Domain)))
        };
        let nodes = spec
            .nodes()
            .into_iter()
            .rev()
            .filter(|(path, expr)| (self.needs_annotation(expr) || is_overloaded(path, expr)) && !is_kept(path));
        nodes.filter_map(|(path, expr)| Some((path, self.of_node.get(&expr.id())?.clone()))).collect()
    }
}

fn closed(own: &Type) -> Type {
    own.substitute(&mut |_| Type::Int)
}

fn lacks_annotation(unit: &Unit) -> bool {
    matches!(unit, Unit::Variable(declared) | Unit::Constant(declared) if declared.annotation.is_none())
}

/// A checker types an operator on its own, and these forms do not say what kind of value they take apart.
fn leaves_parameter_open(unit: &Unit) -> bool {
    let is_overloaded = |expr: &Expr| matches!(expr.row(), Some(Op::Field | Op::Apply | Op::Domain | Op::Except));
    matches!(unit, Unit::Def(def) if def.annotation.is_none() && !def.params.is_empty() && def.body.any(&is_overloaded))
}

/// The definition without parameters whose body is this root.
fn plain_definition(spec: &mut Spec, root: usize) -> Option<&mut Def> {
    let body = spec.at(&[root]).id();
    spec.modules.iter_mut().flat_map(|module| &mut module.units).find_map(|unit| match unit {
        Unit::Def(def) if def.body.id() == body && def.params.is_empty() => Some(def),
        _ => None,
    })
}

/// The first term whose type a specification leaves open, or why it has no types.
pub fn open_type(spec: &Spec) -> Option<String> {
    let all = match infer_all(spec) {
        Ok((_, all)) => all,
        Err(untyped) => return Some(untyped.reason),
    };
    let is_open = |expr: &&Expr| all.of_node.get(&expr.id()).is_some_and(|own| !own.variables().is_empty());
    spec.nodes().into_iter().map(|(_, expr)| expr).find(is_open).map(Expr::to_string)
}

/// Whether there are types, and nothing is left to guess.
pub fn are_explicit(spec: &Spec) -> bool {
    !spec.units().into_iter().any(|unit| lacks_annotation(unit) || leaves_parameter_open(unit))
        && infer_all(spec).is_ok_and(|(_, all)| all.unanchored(spec).is_empty())
}

/// The specification with its declarations annotated, and the literals that need it. `None` if it has no types.
pub fn made_explicit(spec: &Spec) -> Option<Spec> {
    let ((declared_types, all), mut explicit, mut fresh) = (infer_all(spec).ok()?, spec.clone(), Fresh::new(spec));
    // An operator with parameters may be used at several types.
    let roots = spec.roots();
    let is_general = |root: usize| matches!(all.of_definition.get(&roots[root].id()), Some(own @ Type::Operator(..)) if !own.variables().is_empty());
    let mut open: Vec<_> = all.unanchored(spec).into_iter().filter(|(path, _)| !is_general(path[0])).collect();
    // A LAMBDA is named at its call, which has to wait for the call's other operands.
    let is_lambda = |path: &[usize]| matches!(spec.at(path).kind, Kind::Lambda(..));
    open.sort_by_key(|(path, _)| Reverse(path[..path.len() - usize::from(is_lambda(path))].to_vec()));
    for (path, own) in open.into_iter().map(|(path, own)| (path, closed(&own))) {
        match path.split_last() {
            // Another LAMBDA of the same call may have moved it, and then it stays as it is.
            Some((child, call)) if is_lambda(&path) && !call.is_empty() => {
                if explicit.at(call).row() != Some(Op::Let) {
                    name_lambda(explicit.at_mut(call), *child, fresh.name("t"), own);
                }
            }
            _ if is_lambda(&path) => {}
            // `UNCHANGED vars` sees through a definition, and not through a `LET`.
            Some((root, [])) if let Some(def) = plain_definition(&mut explicit, *root) => {
                def.annotation = Some(Type::operator([], own));
            }
            _ => *explicit.at_mut(&path) = annotated(fresh.name("t"), &own, explicit.at(&path).clone()),
        }
    }
    for unit in explicit.modules.iter_mut().flat_map(|module| &mut module.units).filter(|unit| lacks_annotation(unit)) {
        if let Unit::Variable(declared) | Unit::Constant(declared) = unit {
            declared.annotation =
                declared_types.iter().find(|(name, _)| *name == declared.param.name).map(|own| closed(&own.1));
        }
    }
    Some(explicit)
}

impl Spec {
    /// Gives the root's variables the types that their uses imply, or none if there are none.
    pub fn annotate(&mut self) {
        self.set_annotations(&[]);
        self.set_annotations(&infer(self).unwrap_or_default());
    }

    fn set_annotations(&mut self, types: &[(Name, Type)]) {
        for unit in &mut self.modules[0].units {
            if let Unit::Variable(declared) = unit {
                let found = types.iter().find(|(name, _)| *name == declared.param.name);
                declared.annotation = found.map(|(_, own)| own.substitute(&mut |_| Type::Int));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_a_parameter_needs_an_annotation() {
        let is_explicit = |annotation: &str| {
            let text = format!("---- MODULE M ----\n{annotation}\nF(r) == r.a\nA == F([a |-> 1])\n====");
            are_explicit(&crate::parse::module(&text).unwrap())
        };
        assert_eq!([is_explicit(""), is_explicit("\\* @type: ({ a: Int }) => Int;")], [false, true]);
    }
}
