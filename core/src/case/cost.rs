//! Whether a case is so small that no method of checking it could be slow, or run out of stack or memory.

use tlafuzz_interpreter::{Budget, Prediction};

use super::Case;

const MAX_NODES: usize = 80;

/// A tableau may double with each temporal operator.
const MAX_TEMPORAL_OPERATORS: usize = 10;

impl Case {
    /// Whether it has few nodes, states and temporal operators, narrow sets, and only shallow recursion.
    pub fn is_small(&self) -> bool {
        let has_few_states =
            || Prediction::of(&self.spec, Budget::SMALL).is_ok_and(|it| it.distinct_states().is_some());
        self.is_silly() || (self.size() <= MAX_NODES && has_few_states() && !self.has_large_formula())
    }

    /// Whether its properties and fairness, with their quantifiers written out, may have a large tableau.
    pub fn has_large_formula(&self) -> bool {
        !self.spec.config.properties.is_empty()
            && !self
                .model()
                .is_ok_and(|model| model.temporal_operators().is_ok_and(|count| count <= MAX_TEMPORAL_OPERATORS))
    }
}

#[cfg(test)]
mod tests {
    use crate::case::Case;

    #[test]
    fn a_short_text_can_hide_a_cost() {
        for (definitions, config, is_small) in [
            ("Init == x = Tail(<<1, 2>>)", "", true),
            ("f[n \\in 0..3] == IF n < 2 THEN 0 ELSE f[n - 1] + f[n - 2]  Init == x = f[3]", "", true),
            ("f[n \\in 0..30] == IF n < 2 THEN 0 ELSE f[n - 1] + f[n - 2]  Init == x = f[30]", "", false),
            ("RECURSIVE F(_) F(n) == IF n = 0 THEN 0 ELSE F(n - 1)  Init == x = F(100)", "", false),
            ("Init == x = ({1} \\cap (1..2000000000))", "", false),
            ("Init == x \\in 1..1000", "", false),
            ("Init == x = 0  P == \\A k \\in 1..2 : []<>(x /= k)", "PROPERTY P", true),
            ("Init == x = 0  P == \\E k \\in 1..20 : <>(x /= k)", "PROPERTY P", false),
        ] {
            let text = format!(
                "---- MODULE M ---- EXTENDS Naturals, Sequences VARIABLE x Next == UNCHANGED x {definitions} ===="
            );
            let config = format!("INIT Init NEXT Next {config}");
            let case = Case::read(text.as_bytes(), Some(config.as_bytes()), &|_| None).unwrap();
            assert!(case.predict().is_ok() && case.is_small() == is_small, "{definitions}");
        }
    }
}
