//! Whether a term mentions a variable, a prime or a temporal operator, through the definitions that it uses.
//!
//! Names are matched across all modules, so the answer errs towards "yes".

use rustc_hash::FxHashSet;

use super::{Category, Expr, Kind, Name, Op, Replacement, Spec, Unit};

/// What a term's value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Constant,
    State,
    Action,
    Temporal,
}

impl Expr {
    /// Whether this node itself speaks of the next state.
    pub fn is_primed(&self) -> bool {
        matches!(self.row(), Some(Op::Prime | Op::Unchanged | Op::OrStutter | Op::NoStutter))
    }
}

impl Spec {
    /// `ENABLED A` counts as an action.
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
        self.reaches(expr, &|expr| expr.row().is_some_and(|op| op.category() == Category::Temporal))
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
                    names.extend(self.config.overrides.iter().filter_map(|entry| match &entry.by {
                        Replacement::Definition(other)
                            if entry.name == *name || entry.name.rsplit('!').next() == Some(name) =>
                        {
                            Some(other)
                        }
                        _ => None,
                    }));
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
