//! Finds the terms that an edit may replace by equal ones.

use crate::syntax::{Behaviour, Expr, Op, Path, Spec, Unit};

impl Spec {
    /// The paths of the terms that an edit may replace. Checkers need the rest to keep its form: the whole formula
    /// that `SPECIFICATION` names, every subscript, and the nodes `[A]_v` and `<<A>>_v` themselves.
    pub fn sites(&self) -> Vec<Path> {
        let is_specification =
            |unit: &&Unit| self.config.behaviour == Behaviour::Specification(unit.name().cloned().unwrap_or_default());
        let formulas: Vec<_> =
            self.units().into_iter().filter(is_specification).flat_map(Unit::roots).map(Expr::id).collect();
        let mut kept: Vec<Path> = Vec::new();
        let is_free = |(path, expr): &(Path, &Expr)| {
            match expr.operator() {
                _ if path.len() == 1 && formulas.contains(&expr.id()) => kept.push(path.clone()),
                Some(Op::OrStutter | Op::NoStutter) => kept.push([path, &[1][..]].concat()),
                Some(Op::WeakFair | Op::StrongFair) => kept.push([path, &[0][..]].concat()),
                _ => {}
            }
            !matches!(expr.operator(), Some(Op::OrStutter | Op::NoStutter))
                && !kept.iter().any(|top| path.starts_with(top))
        };
        self.nodes().into_iter().filter(is_free).map(|(path, _)| path).collect()
    }
}
