//! Finds the terms that an edit may replace by equal ones.

use crate::syntax::{Behaviour, Def, Expr, Kind, NodeId, Op, Path, Spec, Unit};

impl Spec {
    /// The paths of the terms that an edit may replace. Checkers need the rest to keep its form: the whole formula
    /// that `SPECIFICATION` names, every subscript, and the nodes `[A]_v` and `<<A>>_v` themselves. So does the
    /// constructor that a function definition stands for.
    pub fn sites(&self) -> Vec<Path> {
        let is_specification =
            |unit: &&Unit| self.config.behaviour == Behaviour::Specification(unit.name().cloned().unwrap_or_default());
        let formulas: Vec<_> =
            self.units().into_iter().filter(is_specification).flat_map(Unit::roots).map(Expr::id).collect();
        let (mut kept, constructors): (Vec<Path>, _) = (Vec::new(), self.function_constructors());
        let is_free = |(path, expr): &(Path, &Expr)| {
            match expr.operator() {
                _ if path.len() == 1 && formulas.contains(&expr.id()) => kept.push(path.clone()),
                Some(Op::OrStutter | Op::NoStutter) => kept.push([path, &[1][..]].concat()),
                Some(Op::WeakFair | Op::StrongFair) => kept.push([path, &[0][..]].concat()),
                _ => {}
            }
            !matches!(expr.operator(), Some(Op::OrStutter | Op::NoStutter))
                && !constructors.contains(&expr.id())
                && !kept.iter().any(|top| path.starts_with(top))
        };
        self.nodes().into_iter().filter(is_free).map(|(path, _)| path).collect()
    }

    /// The body of each `f[x \in S] == e`. Only as long as it is a constructor can `e` use `f`.
    pub fn function_constructors(&self) -> Vec<NodeId> {
        let functions = self.definitions().into_iter().filter(|def| def.is_function);
        functions.map(|def| def.body.id()).collect()
    }

    /// Every definition, those in a `LET` too.
    pub fn definitions(&self) -> Vec<&Def> {
        let mut units = self.units();
        for root in self.roots() {
            root.for_each(&mut |expr| {
                units.extend(if let Kind::Let(inner, _) = &expr.kind { &inner[..] } else { &[] })
            });
        }
        units.into_iter().filter_map(|unit| if let Unit::Def(def) = unit { Some(def) } else { None }).collect()
    }
}
