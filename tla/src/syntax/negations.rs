//! Normal forms of a temporal formula: with no negation before a temporal operator, and with connectives of even depth.

use super::{Binder, Entry, Expr, Fresh, Inlining, Kind, ModuleId, Names, Op, Spec};

/// Of operators and definitions within each other.
const MAX_DEPTH: usize = 60;

struct Mover<'m> {
    spec: &'m Spec,
    names: &'m Names<'m>,
    home: ModuleId,
    fresh: &'m mut Fresh,
}

impl Names<'_> {
    /// An equal formula without `=>`, `<=>`, `~>` or `IF` around a temporal one. `WF` and `SF` keep their negation.
    pub fn in_positive_form(&self, spec: &Spec, expr: &Expr, home: ModuleId, fresh: &mut Fresh) -> Option<Expr> {
        spec.is_temporal(expr).then_some(())?;
        let inlined = self.inlined(expr, home, Inlining::Operators, fresh)?;
        Mover { spec, names: self, home, fresh }.moved(&inlined, false, 0)
    }
}

impl Mover<'_> {
    fn moved(&mut self, expr: &Expr, is_negated: bool, depth: usize) -> Option<Expr> {
        (depth < MAX_DEPTH).then_some(())?;
        let not = |own: &Expr| Op::Not.of([own.clone()]);
        let pick = |own: Op, dual: Op| if is_negated { dual } else { own };
        let is_temporal = self.spec.is_temporal(expr);
        let equal = match &expr.kind {
            Kind::Op(Op::OrStutter, parts) if is_negated => {
                return Some(Op::NoStutter.of([not(&parts[0]), parts[1].clone()]));
            }
            Kind::Op(Op::NoStutter, parts) if is_negated => {
                return Some(Op::OrStutter.of([not(&parts[0]), parts[1].clone()]));
            }
            _ if !is_temporal => None,
            Kind::Op(Op::Not, parts) => return self.moved(&parts[0], !is_negated, depth + 1),
            Kind::Op(op @ (Op::And | Op::Or | Op::Always | Op::Eventually), parts) => {
                let dual = [(Op::And, Op::Or), (Op::Or, Op::And), (Op::Always, Op::Eventually)]
                    .into_iter()
                    .find(|own| own.0 == *op);
                let parts =
                    parts.iter().map(|own| self.moved(own, is_negated, depth + 1)).collect::<Option<Vec<_>>>()?;
                return Some(pick(*op, dual.map_or(Op::Always, |own| own.1)).of(parts));
            }
            Kind::Bind(binder @ (Binder::Forall | Binder::Exists), bounds, body) => {
                let binder = if (*binder == Binder::Forall) != is_negated { Binder::Forall } else { Binder::Exists };
                return Some(
                    Kind::Bind(binder, bounds.clone(), self.moved(body, is_negated, depth + 1)?.into()).into(),
                );
            }
            Kind::Op(Op::Implies, parts) => Some(Op::Or.of([not(&parts[0]), parts[1].clone()])),
            Kind::Op(Op::Equiv, parts) => {
                Some(Op::Or.of([Op::And.of(parts.to_vec()), Op::And.of(parts.iter().map(not))]))
            }
            Kind::Op(Op::LeadsTo, parts) => {
                Some(Op::Always.of([Op::Or.of([not(&parts[0]), Op::Eventually.of([parts[1].clone()])])]))
            }
            Kind::Op(Op::If, parts) => {
                Some(Op::Or.of([Op::And.of(parts[..2].to_vec()), Op::And.of([not(&parts[0]), parts[2].clone()])]))
            }
            Kind::Label(_, _, body) => Some((**body).clone()),
            Kind::Call(name, args)
                if let (Some(Entry::Def { def, .. }), []) = (self.names.get(self.home, name), &args[..]) =>
            {
                self.names.inlined(&def.body.freshened(self.fresh), self.home, Inlining::Operators, self.fresh)
            }
            _ => None,
        };
        match equal {
            Some(equal) => self.moved(&equal, is_negated, depth + 1),
            None => Some(if is_negated { not(expr) } else { expr.clone() }),
        }
    }
}

impl Spec {
    /// An equal formula in which the operands of each temporal connective have as many connectives below them, and
    /// that number for the whole.
    pub fn levelled(&self, mut formula: Expr) -> (Expr, usize) {
        let (is_temporal, row) = (self.is_temporal(&formula), formula.row());
        let is_connective = matches!(row, Some(Op::And | Op::Or));
        if !is_temporal || !(is_connective || matches!(row, Some(Op::Always | Op::Eventually))) {
            return (formula, 0);
        }
        let parts: Vec<_> = formula.children().into_iter().map(|own| self.levelled(own.clone())).collect();
        let deepest = parts.iter().map(|own| own.1).max().unwrap_or_default();
        for (place, (part, depth)) in formula.children_mut().into_iter().zip(parts) {
            let padded = |own: Expr| match self.is_temporal(&own) {
                true => Op::Or.of([own.clone(), own]),
                false => Op::Or.of([own.clone(), Op::Always.of([own])]),
            };
            *place = (depth..deepest).fold(part, |own, _| padded(own));
        }
        (formula, deepest + usize::from(is_connective))
    }
}
