//! Adds the annotations that another type checker needs to find the types that were inferred here.

use std::cmp::Reverse;

use super::infer::{NodeTypes, infer, infer_all};
use crate::syntax::{
    Binder, Declaration, Def, Expr, Fresh, Kind, Name, Op, Path, Pattern, Spec, Type, Unit, annotated, name_lambda,
};

impl NodeTypes {
    /// Whether the type of a node still has a variable in it.
    fn is_open(&self, expr: &Expr) -> bool {
        self.of_node.get(&expr.id()).is_some_and(|ty| !ty.variables().is_empty())
    }

    /// Whether a node is the body of an operator that may be used at several types.
    fn is_generic(&self, body: &Expr) -> bool {
        self.of_definition
            .get(&body.id())
            .is_some_and(|ty| matches!(ty, Type::Operator(..)) && !ty.variables().is_empty())
    }

    fn needs_annotation(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Op(Op::Tuple | Op::Enumerate, items) if items.is_empty() && self.is_open(expr) => true,
            Kind::Op(Op::Variant | Op::EmptyBag, _) => self.is_open(expr),
            Kind::Lambda(..) => true,
            _ => expr.operator() == Some(Op::Tuple) && self.guessed.contains(&expr.id()),
        }
    }

    /// The path and type of each node that needs an annotation, innermost first.
    /// The operand of `UNCHANGED` is left out, because it must stay a plain tuple of variables.
    pub fn needing_annotation(&self, spec: &Spec) -> Vec<(Path, Type)> {
        let parent_row =
            |path: &[usize]| if path.len() > 1 { spec.at(&path[..path.len() - 1]).operator() } else { None };
        // `EXCEPT`, `f[x]` and `DOMAIN` are overloaded like `<<..>>`, and a checker may not resolve one by the other.
        let is_overloaded = |path: &[usize], expr: &Expr| {
            expr.operator() == Some(Op::Tuple)
                && path.last() == Some(&0)
                && matches!(parent_row(path), Some(Op::Except | Op::Apply | Op::Domain))
        };
        // Nor may it find the type of an argument by a function that has a tuple pattern among several.
        let is_open_argument = |path: &[usize], expr: &Expr| match path.split_last() {
            Some((1, parent)) if expr.operator() == Some(Op::Tuple) && parent_row(path) == Some(Op::Apply) => {
                spec.at(parent).children()[0].any(&has_nested_pattern)
            }
            _ => false,
        };
        let mut nodes = spec.nodes();
        nodes.retain(|(path, expr)| {
            (self.needs_annotation(expr) || is_overloaded(path, expr) || is_open_argument(path, expr))
                && parent_row(path) != Some(Op::Unchanged)
        });
        nodes.into_iter().rev().filter_map(|(path, expr)| Some((path, self.of_node.get(&expr.id())?.clone()))).collect()
    }
}

fn has_nested_pattern(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Bind(Binder::Function, bounds, _)
        if bounds.len() > 1 && bounds.iter().any(|bound| matches!(bound.pattern, Pattern::Tuple(_))))
}

/// Annotates a declaration with the type that `types` has for its name, or removes the annotation if there is none.
fn set_annotation(declared: &mut Declaration, types: &[(Name, Type)]) {
    declared.annotation = types.iter().find(|(name, _)| *name == declared.param.name).map(|(_, ty)| ty.defaulted());
}

fn lacks_annotation(unit: &Unit) -> bool {
    matches!(unit, Unit::Variable(declared) | Unit::Constant(declared) if declared.annotation.is_none())
}

/// Whether a unit is an unannotated operator that uses an overloaded form, such as `r.f`. A checker types each
/// operator in isolation, and such a form does not tell it the type of a parameter.
fn leaves_parameter_open(unit: &Unit) -> bool {
    let is_overloaded = |expr: &Expr| matches!(expr.operator(), Some(Op::Field | Op::Apply | Op::Domain | Op::Except));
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

/// The first term outside the generic operators whose type a specification leaves open, or why it has no types.
pub fn open_type(spec: &Spec) -> Option<String> {
    let all = match infer_all(spec) {
        Ok((_, all)) => all,
        Err(untyped) => return Some(untyped.reason),
    };
    let is_in_generic = |path: &[usize]| (1..=path.len()).any(|end| all.is_generic(spec.at(&path[..end])));
    spec.nodes()
        .into_iter()
        .find(|(path, expr)| all.is_open(expr) && !is_in_generic(path))
        .map(|(_, expr)| expr.to_string())
}

/// Whether a specification is well typed, and has all the annotations that another type checker needs.
pub fn are_explicit(spec: &Spec) -> bool {
    // Inference follows the configuration, but another type checker also looks at the definitions that it replaces.
    let is_replaced = |unit: &Unit| matches!(unit, Unit::Def(def) if spec.config.overrides.iter().any(|entry| entry.name == def.name));
    !spec.units().into_iter().any(|unit| lacks_annotation(unit) || leaves_parameter_open(unit) || is_replaced(unit))
        && infer_all(spec).is_ok_and(|(_, all)| all.needing_annotation(spec).is_empty())
}

/// A copy with annotations on its declarations, and on the terms that need one. `None` if it is ill typed.
pub fn made_explicit(spec: &Spec) -> Option<Spec> {
    let ((declared_types, all), mut explicit, mut fresh) = (infer_all(spec).ok()?, spec.clone(), Fresh::new(spec));
    let mut open = all.needing_annotation(spec);
    open.retain(|(path, _)| !all.is_generic(spec.at(&path[..1])));
    // Naming a LAMBDA wraps its call, so that must come after the call's other operands are annotated.
    let is_lambda = |path: &[usize]| matches!(spec.at(path).kind, Kind::Lambda(..));
    open.sort_by_key(|(path, _)| Reverse(path[..path.len() - usize::from(is_lambda(path))].to_vec()));
    for (path, ty) in open.into_iter().map(|(path, ty)| (path, ty.defaulted())) {
        match path.split_last() {
            // If the call is wrapped already, for another LAMBDA, this path is stale and the LAMBDA stays unnamed.
            Some((child, call)) if is_lambda(&path) && !call.is_empty() => {
                if explicit.at(call).operator() != Some(Op::Let) {
                    name_lambda(explicit.at_mut(call), *child, fresh.name("t"), ty);
                }
            }
            _ if is_lambda(&path) => {}
            // `UNCHANGED vars` sees through a definition, and not through a `LET`.
            Some((root, [])) if let Some(def) = plain_definition(&mut explicit, *root) => {
                def.annotation = Some(Type::operator([], ty));
            }
            _ => *explicit.at_mut(&path) = annotated(fresh.name("t"), &ty, explicit.at(&path).clone()),
        }
    }
    for unit in explicit.modules.iter_mut().flat_map(|module| &mut module.units).filter(|unit| lacks_annotation(unit)) {
        if let Unit::Variable(declared) | Unit::Constant(declared) = unit {
            set_annotation(declared, &declared_types);
        }
    }
    Some(explicit)
}

impl Spec {
    /// Annotates the root's variables with the types that their uses imply, or with none if inference fails.
    pub fn annotate(&mut self) {
        self.set_annotations(&[]);
        self.set_annotations(&infer(self).unwrap_or_default());
    }

    fn set_annotations(&mut self, types: &[(Name, Type)]) {
        for unit in &mut self.modules[0].units {
            if let Unit::Variable(declared) = unit {
                set_annotation(declared, types);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Override, Replacement};

    #[test]
    fn a_definition_that_is_replaced_may_have_any_type() {
        let mut spec = crate::parse::module("---- MODULE M ----\nRight == FALSE\nWrong == 0\n====").unwrap();
        assert!(are_explicit(&spec));
        let by = Replacement::Definition("Right".into());
        spec.config.overrides.push(Override { name: "Wrong".into(), module: None, by });
        assert!(!are_explicit(&spec));
    }

    #[test]
    fn a_definition_of_an_instance_needs_its_annotations_even_if_it_is_not_used() {
        let inner = "---- MODULE Inner ----\nUnused == <<TRUE>>[1]\n====";
        let spec = crate::parse::module(&format!("---- MODULE M ----\n{inner}\nI == INSTANCE Inner\n====")).unwrap();
        assert!(!are_explicit(&spec) && made_explicit(&spec).is_some_and(|explicit| are_explicit(&explicit)));
    }

    #[test]
    fn an_unused_instance_leaves_the_types_of_a_used_one() {
        let inner = "---- MODULE Inner ----\nCONSTANT C\nT == <<C, C>>[1]\n====";
        let instances = "A == INSTANCE Inner WITH C <- 1\nB == INSTANCE Inner WITH C <- \"a\"\nUsed == A!T";
        let spec = crate::parse::module(&format!("---- MODULE M ----\n{inner}\n{instances}\n====")).unwrap();
        assert!(made_explicit(&spec).is_some_and(|explicit| infer(&explicit).is_ok()));
    }

    #[test]
    fn the_argument_of_a_function_with_a_nested_pattern_needs_an_annotation() {
        let text = r"---- MODULE M ---- A == [k \in {0}, <<i, j>> \in {<<0, 0>>} |-> 0][<<0, <<0, 0>>>>] ====";
        let spec = crate::parse::module(text).unwrap();
        assert!(!are_explicit(&spec) && made_explicit(&spec).is_some_and(|explicit| are_explicit(&explicit)));
    }

    #[test]
    fn a_field_of_a_parameter_needs_an_annotation() {
        let is_explicit = |annotation: &str| {
            let text = format!("---- MODULE M ----\n{annotation}\nF(r) == r.a\nA == F([a |-> 1])\n====");
            are_explicit(&crate::parse::module(&text).unwrap())
        };
        assert_eq!([is_explicit(""), is_explicit("\\* @type: ({ a: Int }) => Int;")], [false, true]);
    }
}
