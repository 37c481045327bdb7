//! Whether the text alone shows that every branch of `Init` and `Next` assigns each variable exactly once.
//!
//! A symbolic checker finds its assignments that way, and so accepts fewer specifications than the interpreter.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, NodeId, Op, Unit};

use super::Model;
use crate::eval::Machine;
use crate::eval::env::{Env, Meaning};

/// How deeply definitions may nest.
const MAX_DEPTH: usize = 50;

/// The most nodes to visit, with definitions unfolded.
const MAX_VISITS: usize = 200_000;

type Slots = BTreeSet<usize>;

impl Model<'_> {
    /// The sets from which an assignment, or a `\E` around one, picks an element, and which no test goes through.
    /// `None` unless the text shows that every branch of `Init` and `Next` assigns each variable exactly once.
    pub fn sets_picked_from(&self) -> Option<FxHashSet<NodeId>> {
        let mut walk = Walk {
            machine: &self.machine,
            is_next: false,
            picked: FxHashSet::default(),
            tested: FxHashSet::default(),
            functions: Vec::new(),
            depth: 0,
            visits: 0,
        };
        for (terms, is_next) in [(&self.init[..], false), (self.next.as_slice(), true)] {
            walk.is_next = is_next;
            let done = terms.iter().try_fold(Slots::new(), |done, term| walk.formula(term.expr, &term.env, done))?;
            (done.len() == self.machine.names.variables().len()).then_some(())?;
        }
        Some(&walk.picked - &walk.tested)
    }
}

/// The bodies of a `LET`'s definitions without parameters, which count whether or not they are used.
fn evaluated_in_place(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let units = if let Kind::Let(units, _) = &expr.kind { &units[..] } else { &[] };
    units.iter().filter_map(|unit| match unit {
        Unit::Def(def) if def.params.is_empty() => Some(&def.body),
        _ => None,
    })
}

struct Walk<'m, 'a> {
    machine: &'m Machine<'a>,
    is_next: bool,
    picked: FxHashSet<NodeId>,
    /// The sets of the quantifiers that assign nothing.
    tested: FxHashSet<NodeId>,
    /// The function definitions that are being read, each with whether that is for new values.
    functions: Vec<(NodeId, bool)>,
    depth: usize,
    visits: usize,
}

impl<'a> Walk<'_, 'a> {
    /// The variables that are assigned after a formula, given those `done` before it. `None` if the text is unclear.
    fn formula(&mut self, expr: &'a Expr, env: &Env<'a>, mut done: Slots) -> Option<Slots> {
        match &expr.kind {
            Kind::Op(Op::And, items) => items.iter().try_fold(done, |done, item| self.formula(item, env, done)),
            Kind::Op(Op::Or, branches) => self.agreed(branches.iter(), env, &done),
            Kind::Op(Op::If, parts) => self.test(&parts[0], env, &done).and(self.agreed(parts[1..].iter(), env, &done)),
            Kind::Case(arms, other) => {
                arms.iter().try_for_each(|(guard, _)| self.test(guard, env, &done))?;
                self.agreed(arms.iter().map(|(_, branch)| branch).chain(other.as_deref()), env, &done)
            }
            Kind::Op(op @ (Op::Eq | Op::In), sides)
                if let Ok(Some(slot)) = self.machine.variable(&sides[0], env, self.is_next)
                    && !done.contains(&slot) =>
            {
                self.test(&sides[1], env, &done)?;
                self.picked.extend((*op == Op::In).then(|| sides[1].id()));
                done.insert(slot);
                Some(done)
            }
            Kind::Op(Op::Unchanged, kept) if self.is_next => self.keep(&kept[0], env, done),
            Kind::Bind(Binder::Exists, bounds, body) => {
                let sets = bounds.iter().flat_map(|bound| &bound.set);
                sets.clone().try_for_each(|set| self.test(set, env, &done))?;
                let after = self.formula(body, env, done.clone())?;
                if after == done { &mut self.tested } else { &mut self.picked }.extend(sets.map(Expr::id));
                Some(after)
            }
            _ if let Ok(Some(Meaning::Term(term))) = self.machine.unfold(expr, env) => {
                evaluated_in_place(expr).try_for_each(|body| self.test(body, &term.env, &done))?;
                self.deeper(|walk| walk.formula(term.expr, &term.env, done))
            }
            _ => self.test(expr, env, &done).map(|()| done),
        }
    }

    /// The variables that are assigned after a choice of branches, provided that all assign the same ones.
    fn agreed(&mut self, mut branches: impl Iterator<Item = &'a Expr>, env: &Env<'a>, done: &Slots) -> Option<Slots> {
        let first = self.formula(branches.next()?, env, done.clone())?;
        branches.all(|branch| self.formula(branch, env, done.clone()).as_ref() == Some(&first)).then_some(first)
    }

    fn keep(&mut self, kept: &'a Expr, env: &Env<'a>, mut done: Slots) -> Option<Slots> {
        match (kept.operands_of(Op::Tuple), self.machine.unfold(kept, env).ok()?) {
            (Some(items), _) => items.iter().try_fold(done, |done, item| self.keep(item, env, done)),
            (_, Some(Meaning::Variable(slot))) => done.insert(slot).then_some(done),
            (_, Some(Meaning::Term(term))) => self.deeper(|walk| walk.keep(term.expr, &term.env, done)),
            _ => None,
        }
    }

    /// Succeeds if a term reads the new value of no variable outside `done`.
    fn test(&mut self, expr: &'a Expr, env: &Env<'a>, done: &Slots) -> Option<()> {
        self.reads(expr, env, !self.is_next, done)
    }

    fn reads(&mut self, expr: &'a Expr, env: &Env<'a>, is_new: bool, done: &Slots) -> Option<()> {
        self.visits = Some(self.visits + 1).filter(|visits| *visits < MAX_VISITS)?;
        if let Kind::Bind(_, bounds, _) = &expr.kind {
            self.tested.extend(bounds.iter().flat_map(|bound| &bound.set).map(Expr::id));
        }
        match (expr.operator(), self.machine.unfold(expr, env)) {
            (Some(Op::Prime), _) => self.reads(expr.children()[0], env, true, done),
            (Some(op), _) if op.category() == Category::Actions => None,
            (_, Ok(Some(Meaning::Variable(slot)))) => (!is_new || done.contains(&slot)).then_some(()),
            // A function that calls itself reads nothing more by that.
            (_, Ok(Some(Meaning::Term(term)))) if term.is_function => {
                if self.functions.contains(&(term.expr.id(), is_new)) {
                    return Some(());
                }
                self.functions.push((term.expr.id(), is_new));
                let result = self.deeper(|walk| walk.reads(term.expr, &term.env, is_new, done));
                self.functions.pop();
                result
            }
            (_, Ok(Some(Meaning::Term(term)))) => self.deeper(|walk| {
                evaluated_in_place(expr)
                    .chain([term.expr])
                    .try_for_each(|body| walk.reads(body, &term.env, is_new, done))
            }),
            // An operator that is passed on, or a name that a binder gives, does not unfold.
            _ => expr.children().into_iter().try_for_each(|child| self.reads(child, env, is_new, done)),
        }
    }

    fn deeper<T>(&mut self, walk: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.visits = Some(self.visits + 1).filter(|visits| *visits < MAX_VISITS && self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let result = stacker::maybe_grow(1 << 20, 8 << 20, || walk(self));
        self.depth -= 1;
        result
    }
}
