//! Equal forms of a temporal formula, in which a checker that takes it apart cannot see some of its structure.

use super::{Expr, Name, Op, Spec};

impl Spec {
    /// With each predicate that has connectives of its own in a tuple, so that it is evaluated as a whole.
    pub fn with_opaque_atoms(&self, formula: &Expr) -> Expr {
        use Op::*;
        let mut copy = formula.clone();
        if self.is_temporal(formula) && !matches!(formula.row(), Some(WeakFair | StrongFair)) {
            for part in copy.children_mut() {
                *part = match part.row() {
                    Some(If | And | Or | Implies | Not | Forall | Exists | Let) if !self.is_temporal(part) => {
                        Apply.of([Tuple.of([part.clone()]), Expr::int(1)])
                    }
                    _ => self.with_opaque_atoms(part),
                };
            }
        }
        copy
    }

    /// With `variable = variable` between the two operators of each outermost `[]<>F` or `<>[]F` whose `F` is temporal.
    pub fn with_opaque_recurrences(&self, formula: &Expr, variable: &Name) -> Expr {
        use Op::*;
        let is_deep = |inner: &Expr| match inner.row() {
            Some(Always | Eventually) => self.is_temporal(inner.children()[0]),
            Some(LeadsTo | Not) | None => self.is_temporal(inner),
            _ => false,
        };
        let (mut copy, is_modal) = (formula.clone(), matches!(formula.row(), Some(Always | Eventually)));
        for part in copy.children_mut().into_iter().filter(|part| self.is_temporal(part)) {
            if !is_modal {
                *part = self.with_opaque_recurrences(part, variable);
            } else if is_deep(part) {
                *part = And.of([part.clone(), Eq.of([0, 1].map(|_| Expr::name(variable.clone())))]);
            }
        }
        copy
    }
}
