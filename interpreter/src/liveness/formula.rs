//! Formulas of `[]`, `<>` and the connectives.

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    /// The number of a state predicate or an action, which is evaluated at the current step.
    Atom(usize),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
}

/// `WF_v(A)` or `SF_v(A)`, given by the atoms for `ENABLED <<A>>_v` and `<<A>>_v`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fairness {
    pub is_strong: bool,
    pub enabled: usize,
    pub taken: usize,
}

impl Formula {
    pub(crate) fn negated(self) -> Formula {
        Formula::Not(self.into())
    }

    pub(crate) fn always(self) -> Formula {
        Formula::Always(self.into())
    }

    pub(crate) fn eventually(self) -> Formula {
        Formula::Eventually(self.into())
    }

    pub(crate) fn implies(self, conclusion: Formula) -> Formula {
        Formula::Or(vec![self.negated(), conclusion])
    }

    pub(crate) fn is_temporal(&self) -> bool {
        self.temporal_operators() > 0
    }

    /// How many `[]` and `<>` it has.
    pub(crate) fn temporal_operators(&self) -> usize {
        match self {
            Formula::Atom(_) => 0,
            Formula::Not(inner) => inner.temporal_operators(),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().map(Formula::temporal_operators).sum(),
            Formula::Always(inner) | Formula::Eventually(inner) => 1 + inner.temporal_operators(),
        }
    }

    /// Whether it is only connectives over formulas of the forms `[]<>P` and `<>[]P`, for `P` that are not temporal.
    pub(crate) fn is_about_recurrence(&self) -> bool {
        match self {
            Formula::Atom(_) => false,
            Formula::Not(inner) => inner.is_about_recurrence(),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().all(Formula::is_about_recurrence),
            Formula::Always(inner) => matches!(&**inner, Formula::Eventually(last) if !last.is_temporal()),
            Formula::Eventually(inner) => matches!(&**inner, Formula::Always(last) if !last.is_temporal()),
        }
    }

    /// The conjuncts of this formula, with nested conjunctions flattened.
    pub(crate) fn conjuncts(self) -> Vec<Formula> {
        match self {
            Formula::And(parts) if !parts.is_empty() => parts.into_iter().flat_map(Formula::conjuncts).collect(),
            other => vec![other],
        }
    }
}

impl Fairness {
    /// This condition as a temporal formula, as *Specifying Systems* defines it.
    pub(crate) fn formula(self) -> Formula {
        let [enabled, taken] = [self.enabled, self.taken].map(Formula::Atom);
        let premise = if self.is_strong { enabled.eventually().always() } else { enabled.always().eventually() };
        premise.implies(taken.eventually().always())
    }
}
