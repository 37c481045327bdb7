//! Rewrites a temporal formula into equal forms, which a checker may handle differently.

use crate::syntax::{Binder, Entry, Expr, Fresh, Inlining, Kind, Level, ModuleId, Name, Names, Op, Spec};

/// The deepest nesting of operators and definitions through which negations are moved.
const MAX_DEPTH: usize = 60;

/// Moves negations inwards, past the temporal operators.
struct Mover<'m> {
    spec: &'m Spec,
    names: &'m Names<'m>,
    home: ModuleId,
    fresh: &'m mut Fresh,
}

impl Names<'_> {
    /// An equal formula with no `~`, `=>`, `<=>`, `~>` or `IF` around a temporal part, except `~` before `WF` or `SF`.
    /// `None` if the formula is not temporal, or is too deep or too large.
    pub fn in_positive_form(&self, spec: &Spec, expr: &Expr, home: ModuleId, fresh: &mut Fresh) -> Option<Expr> {
        spec.is_temporal(expr).then_some(())?;
        let inlined = self.inlined(expr, home, Inlining::Operators, fresh)?;
        Mover { spec, names: self, home, fresh }.moved(&inlined, false, 0)
    }
}

impl Mover<'_> {
    fn moved(&mut self, expr: &Expr, is_negated: bool, depth: usize) -> Option<Expr> {
        (depth < MAX_DEPTH).then_some(())?;
        let not = |term: &Expr| Op::Not.of([term.clone()]);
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
                let op = match op {
                    _ if !is_negated => *op,
                    Op::And => Op::Or,
                    Op::Or => Op::And,
                    Op::Always => Op::Eventually,
                    _ => Op::Always,
                };
                let parts: Option<Vec<_>> = parts.iter().map(|part| self.moved(part, is_negated, depth + 1)).collect();
                let moved = op.of(parts?);
                // TLC would check a bare `[]P` outside the constraints too, where `~<>~P` need not hold.
                let is_invariant = op == Op::Always && self.spec.level(moved.children()[0]) < Level::Action;
                let is_doubled = is_negated && self.spec.config.has_constraints() && is_invariant;
                return Some(if is_doubled { Op::Or.of([moved.clone(), moved]) } else { moved });
            }
            Kind::Bind(binder @ (Binder::Forall | Binder::Exists), bounds, body) => {
                let binder = if (*binder == Binder::Forall) != is_negated { Binder::Forall } else { Binder::Exists };
                let body = self.moved(body, is_negated, depth + 1)?;
                return Some(Kind::Bind(binder, bounds.clone(), body.into()).into());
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
            Kind::Let(..) => {
                let inlined = self.names.inlined(expr, self.home, Inlining::Lets, self.fresh);
                inlined.filter(|inlined| !matches!(inlined.kind, Kind::Let(..)))
            }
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
    /// Pads a formula so that all operands of a temporal `/\` or `\/` nest those connectives equally deep.
    /// Returns the equal formula and its depth.
    pub fn padded_to_one_depth(&self, mut formula: Expr) -> (Expr, usize) {
        let (is_temporal, row) = (self.is_temporal(&formula), formula.operator());
        let is_connective = matches!(row, Some(Op::And | Op::Or));
        if !is_temporal || !(is_connective || matches!(row, Some(Op::Always | Op::Eventually))) {
            return (formula, 0);
        }
        let parts: Vec<_> = formula.children().into_iter().map(|part| self.padded_to_one_depth(part.clone())).collect();
        let deepest = parts.iter().map(|(_, depth)| *depth).max().unwrap_or_default();
        for (place, (part, depth)) in formula.children_mut().into_iter().zip(parts) {
            let padded = |term: Expr| match self.is_temporal(&term) {
                true => Op::Or.of([term.clone(), term]),
                false => Op::Or.of([term.clone(), Op::Always.of([term])]),
            };
            *place = (depth..deepest).fold(part, |term, _| padded(term));
        }
        (formula, deepest + usize::from(is_connective))
    }

    /// Wraps each compound predicate `P` of a formula as `<<P>>[1]`, so that a checker evaluates it as a whole.
    pub fn with_opaque_atoms(&self, formula: &Expr) -> Expr {
        use Op::*;
        let mut copy = formula.clone();
        if self.is_temporal(formula) && !matches!(formula.operator(), Some(WeakFair | StrongFair)) {
            for part in copy.children_mut() {
                *part = match part.operator() {
                    Some(If | And | Or | Implies | Not | Forall | Exists | Let) if !self.is_temporal(part) => {
                        Apply.of([Tuple.of([part.clone()]), Expr::int(1)])
                    }
                    _ => self.with_opaque_atoms(part),
                };
            }
        }
        copy
    }

    /// Conjoins `variable = variable` to the operand of each outermost `[]` or `<>` that nests further temporal
    /// operators, as in `[]<>F` with a temporal `F`. A checker then cannot recognise the pair.
    pub fn with_opaque_recurrences(&self, formula: &Expr, variable: &Name) -> Expr {
        use Op::*;
        let is_deep = |inner: &Expr| match inner.operator() {
            Some(Always | Eventually) => self.is_temporal(inner.children()[0]),
            Some(LeadsTo | Not) | None => self.is_temporal(inner),
            _ => false,
        };
        let (mut copy, is_modal) = (formula.clone(), matches!(formula.operator(), Some(Always | Eventually)));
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
