//! The places at which one term may stand for another.

use super::{Behaviour, Expr, Op, Spec, Unit};

impl Spec {
    /// The paths of the terms that an edit may replace. The frame of a specification, subscripts, and the actions right
    /// under `[]` and `<>` must keep their form.
    pub fn sites(&self) -> Vec<Vec<usize>> {
        let is_frame = |expr: &Expr| {
            let is_specification = |unit: &&Unit| {
                self.config.behaviour == Behaviour::Specification(unit.name().cloned().unwrap_or_default())
            };
            self.units()
                .into_iter()
                .filter(is_specification)
                .any(|unit| unit.roots().iter().any(|own| own.id() == expr.id()))
        };
        let mut kept: Vec<Vec<usize>> = Vec::new();
        let is_free = |(path, expr): &(Vec<usize>, &Expr)| {
            match expr.row() {
                _ if path.len() == 1 && is_frame(expr) => kept.push(path.clone()),
                Some(Op::OrStutter | Op::NoStutter) => kept.push([path, &[1][..]].concat()),
                Some(Op::WeakFair | Op::StrongFair) => kept.push([path, &[0][..]].concat()),
                _ => {}
            }
            !matches!(expr.row(), Some(Op::OrStutter | Op::NoStutter)) && !kept.iter().any(|own| path.starts_with(own))
        };
        self.nodes().into_iter().filter(is_free).map(|(path, _)| path).collect()
    }
}
