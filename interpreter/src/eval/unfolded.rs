//! Inspects a term with its names unfolded, including the parts that no evaluation would reach.

use std::collections::VecDeque;

use tlafuzz_tla::syntax::{Entry, Expr, Kind, Name, Op};

use super::Machine;
use super::env::{Env, Meaning};

/// The most nodes to visit, since a recursive definition unfolds without end.
const MAX_NODES: usize = 5_000;

/// The most parameters and `LET` definitions to look through, one inside the other.
const MAX_LOCALS: usize = 100;

impl<'a> Machine<'a> {
    /// Whether a term is temporal, looking through parameters and `LET` definitions too.
    pub(crate) fn is_temporal(&self, expr: &'a Expr, env: &Env<'a>) -> bool {
        self.is_temporal_within(expr, env, MAX_LOCALS)
    }

    fn is_temporal_within(&self, expr: &'a Expr, env: &Env<'a>, depth: usize) -> bool {
        let through = |(expr, env): (&'a Expr, Env<'a>)| depth > 0 && self.is_temporal_within(expr, &env, depth - 1);
        self.spec.is_temporal(expr) || expr.free_names().into_iter().filter_map(|name| env.local(name)).any(through)
    }

    /// Whether a term refers to the next state, outside `ENABLED`.
    pub(crate) fn is_action(&self, expr: &'a Expr, env: &Env<'a>) -> bool {
        let mut is_action = false;
        self.visit([expr], env, |node, _| {
            is_action |= node.is_primed();
            node.operator() != Some(Op::Enabled)
        });
        is_action
    }

    /// Whether each variable that the terms name stands for a variable of the root, and no two for the same one.
    /// Only then does instantiation commute with an `ENABLED` around them.
    pub(crate) fn only_renames(&self, terms: impl IntoIterator<Item = &'a Expr>, env: &Env<'a>) -> bool {
        let (mut names, mut only_renames) = (vec![None; self.names.variables().len()], true);
        self.visit(terms, env, |node, scope| match &node.kind {
            // The substitutions of an instance that is entered under the ENABLED come first.
            Kind::Call(name, _) if self.is_variable_within(env.depth(), name, scope) => {
                let slot = self.variable(node, scope, false).ok().flatten();
                only_renames &=
                    slot.and_then(|slot| names.get_mut(slot)).is_some_and(|first| *first.get_or_insert(name) == name);
                false
            }
            _ => true,
        });
        only_renames
    }

    /// Whether a name is a variable of a scope of at most this depth, or is left by its instances to stand for one.
    fn is_variable_within(&self, depth: usize, name: &Name, scope: &Env<'a>) -> bool {
        let Some((instance, site)) = scope.instance().filter(|_| scope.depth() > depth) else {
            return self.is_declared_variable(name, scope);
        };
        matches!(self.names.get(scope.module(), name), None | Some(Entry::Parameter { .. }))
            && scope.local(name).is_none()
            && instance.with.iter().all(|(given, _)| given != name)
            && self.is_variable_within(depth, name, site)
    }

    /// Visits the unfolded terms breadth first. Skips what is below a node for which `enters` is false.
    fn visit(
        &self,
        terms: impl IntoIterator<Item = &'a Expr>,
        env: &Env<'a>,
        mut enters: impl FnMut(&'a Expr, &Env<'a>) -> bool,
    ) {
        let mut pending: VecDeque<_> = terms.into_iter().map(|term| (term, env.clone())).collect();
        for _ in 0..MAX_NODES {
            let Some((node, env)) = pending.pop_front() else { return };
            if !enters(node, &env) {
                continue;
            }
            match self.unfold(node, &env) {
                Ok(Some(Meaning::Term(term))) => pending.push_back((term.expr, term.env)),
                _ => pending.extend(node.children().into_iter().map(|child| (child, env.clone()))),
            }
        }
    }
}
