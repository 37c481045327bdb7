//! Finds the level of a term, following the definitions that it uses.
//!
//! Names are matched across all modules, so the level found may be too high.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::syntax::{Category, Expr, Kind, Name, Op, Replacement, Spec, Unit};

/// What a term's value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Constant,
    State,
    Action,
    Temporal,
}

impl Expr {
    /// Whether this node itself, ignoring its children, refers to the next state.
    pub fn is_primed(&self) -> bool {
        matches!(self.operator(), Some(Op::Prime | Op::Unchanged | Op::OrStutter | Op::NoStutter | Op::Compose))
    }
}

impl Spec {
    /// The level of a term. Unlike in TLA+, `ENABLED A` has the level of `A`.
    pub fn level(&self, expr: &Expr) -> Level {
        match expr {
            _ if self.is_temporal(expr) => Level::Temporal,
            _ if self.reaches(expr, &Expr::is_primed) => Level::Action,
            _ if self.mentions_variable(expr) => Level::State,
            _ => Level::Constant,
        }
    }

    pub fn mentions_variable(&self, expr: &Expr) -> bool {
        let variables: Vec<&Name> =
            self.units().into_iter().filter(|unit| matches!(unit, Unit::Variable(_))).filter_map(Unit::name).collect();
        self.reaches(expr, &|expr| matches!(&expr.kind, Kind::Call(name, _) if variables.contains(&name)))
    }

    /// Whether the term has a temporal operator, other than in a definition that its `LET` does not use.
    pub fn is_temporal(&self, expr: &Expr) -> bool {
        let test = |expr: &Expr| expr.operator().is_some_and(|op| op.category() == Category::Temporal);
        self.reaches_in(expr, &test, without_unused)
    }

    /// Whether the term, or a definition that it uses, has a node that passes a test.
    pub fn reaches(&self, start: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
        self.reaches_in(start, test, |expr| Cow::Borrowed(expr))
    }

    /// Like [`Spec::reaches`], in what `view` leaves of each term.
    fn reaches_in(&self, start: &Expr, test: &impl Fn(&Expr) -> bool, view: fn(&Expr) -> Cow<'_, Expr>) -> bool {
        let units = self.units();
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(expr) = pending.pop().map(view) {
            if expr.any(test) {
                return true;
            }
            let mut names = expr.free_names();
            expr.for_each(&mut |inner| names.extend(member_name(inner)));
            while let Some(name) = names.pop() {
                if seen.insert(name.clone()) {
                    pending.extend(units.iter().filter(|unit| unit.name() == Some(name)).flat_map(|unit| unit.roots()));
                    for entry in &self.config.overrides {
                        if let Replacement::Definition(other) = &entry.by
                            && (entry.name == *name || entry.name.rsplit('!').next() == Some(name))
                        {
                            names.push(other);
                        }
                    }
                }
            }
        }
        false
    }
}

/// The place of a definition in a `LET` that neither its body nor another of its units names.
fn unused_in(expr: &Expr) -> Option<usize> {
    let Kind::Let(units, body) = &expr.kind else { return None };
    let is_used = |index: usize, name: &Name| {
        let others = units.iter().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, unit)| unit.roots());
        [&**body].into_iter().chain(others).any(|term| term.free_names().contains(&name))
    };
    (0..units.len()).find(|index| matches!(&units[*index], Unit::Def(def) if !is_used(*index, &def.name)))
}

fn without_unused(expr: &Expr) -> Cow<'_, Expr> {
    let mut used = Cow::Borrowed(expr);
    while used.any(&|term| unused_in(term).is_some()) {
        used.to_mut().for_each_mut(&mut |term| {
            if let (Some(index), Kind::Let(units, _)) = (unused_in(term), &mut term.kind) {
                units.remove(index);
            }
        });
    }
    used
}

/// The `Op` of `I!J!Op`.
fn member_name(expr: &Expr) -> Option<&Name> {
    let Kind::Member(_, _, member) = &expr.kind else { return None };
    match &member.kind {
        Kind::Call(name, _) => Some(name),
        _ => member_name(member),
    }
}
