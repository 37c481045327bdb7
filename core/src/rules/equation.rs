//! The rules of a rule module as rewrites. Unlike a guard, a rewrite may be temporal, be an action or take operators.

use tlafuzz_tla::syntax::{Bindings, Category, Def, Expr, Fresh, Kind, Name, Op, Spec};

/// One direction of a rule.
#[derive(Debug, PartialEq)]
pub(crate) struct Equation {
    pub(crate) name: Name,
    pub(crate) from: Expr,
    pub(crate) to: Expr,
    is_temporal: bool,
}

impl Equation {
    /// The usable directions of a rule: `from` must be more than a bare hole, and have every hole of `to`.
    pub(super) fn of(def: &Def) -> Vec<Equation> {
        let sides = def.body.operands_of(Op::Eq).or(def.body.operands_of(Op::Equiv));
        let is_closed = def.body.free_names().iter().all(|name| def.params.iter().any(|param| param.name == **name));
        let Some([left, right]) = sides.filter(|_| is_closed) else { return Vec::new() };
        let is_temporal = def.body.any(&|expr| expr.operator().is_some_and(|op| op.category() == Category::Temporal));
        let works = |(from, to): &(&Expr, &Expr)| {
            from.operator().is_some() && to.free_names().iter().all(|hole| from.free_names().contains(hole))
        };
        let name = &def.name;
        let directed = |(from, to): (&Expr, &Expr)| Equation {
            name: name.clone(),
            from: from.clone(),
            to: to.clone(),
            is_temporal,
        };
        [(left, right), (right, left)].into_iter().filter(works).map(directed).collect()
    }

    /// Whether the equation applies to a term. Few operators take a temporal formula, so that fits only temporal rules.
    pub(crate) fn fits(&self, expr: &Expr, spec: &Spec) -> bool {
        expr.operator() == self.from.operator()
            && self.bindings(expr).is_some()
            && self.is_temporal == spec.is_temporal(expr)
            && !self.may_turn_string_into_function(spec)
    }

    /// A string is a sequence, but a checker tells the empty one from the empty function, and so does the interpreter.
    fn may_turn_string_into_function(&self, spec: &Spec) -> bool {
        self.from.operator().is_some_and(|op| op.category() == Category::Sequences)
            && self.to.operator() == Some(Op::Function)
            && spec.roots().into_iter().any(|root| root.any(&|expr| matches!(expr.kind, Kind::Str(_))))
    }

    pub(crate) fn applied(&self, expr: &Expr, fresh: &mut Fresh) -> Option<Expr> {
        Some(self.bindings(expr)?.fill(&self.to, fresh))
    }

    fn bindings(&self, expr: &Expr) -> Option<Bindings> {
        Bindings::of(&self.from, expr).filter(Bindings::is_exact)
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_tla::parse;

    use crate::Settings;

    #[test]
    fn a_slice_of_a_string_is_not_made_a_function() {
        let settings = Settings::default();
        let fits = |sequence: &str| {
            let text =
                format!("---- MODULE M ---- EXTENDS Sequences VARIABLE x Next == x' = x Init == x = {sequence} ====");
            let (spec, slice) =
                (parse::module(&text).unwrap(), parse::term(&format!("SubSeq({sequence}, 1, 0)")).unwrap());
            settings
                .guard_rules()
                .equations()
                .iter()
                .any(|rule| rule.name == "SliceByIndex" && rule.fits(&slice, &spec))
        };
        assert_eq!([fits("<<1>>"), fits("\"ok\"")], [true, false]);
    }
}
