//! Finds the level of a term, following the definitions that it uses.
//!
//! Names are matched across all modules, so the level found may be too high.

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

    pub fn is_temporal(&self, expr: &Expr) -> bool {
        self.reaches(expr, &|expr| expr.operator().is_some_and(|op| op.category() == Category::Temporal))
    }

    /// Whether the term, or a definition that it uses, has a node that passes a test.
    pub fn reaches(&self, start: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
        let units = self.units();
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if expr.any(test) {
                return true;
            }
            let mut names = expr.free_names();
            expr.for_each(&mut |inner| names.extend(member_name(inner)));
            while let Some(name) = names.pop() {
                if seen.insert(name) {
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

/// The `Op` of `I!J!Op`.
fn member_name(expr: &Expr) -> Option<&Name> {
    let Kind::Member(_, _, member) = &expr.kind else { return None };
    match &member.kind {
        Kind::Call(name, _) => Some(name),
        _ => member_name(member),
    }
}
