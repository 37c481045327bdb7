//! Measures of a case: what it is made of, and how much its data changes.

use rustc_hash::FxHashSet;
use tlafuzz_interpreter::State;
use tlafuzz_tla::syntax::Op;

use crate::case::Case;

/// The length of [`operator_pairs`].
pub const OPERATOR_PAIRS: usize = Op::ALL.len() * Op::ALL.len();

/// How often each operator is an operand of each other. It stands in for coverage where no checker has any.
pub fn operator_pairs(case: &Case) -> Vec<u8> {
    let mut counts = vec![0_u8; OPERATOR_PAIRS];
    for root in case.spec.roots() {
        root.for_each(&mut |expr| {
            for (outer, inner) in expr.children().into_iter().filter_map(|child| expr.operator().zip(child.operator()))
            {
                let count = &mut counts[outer as usize * Op::ALL.len() + inner as usize];
                *count = count.saturating_add(1);
            }
        });
    }
    counts
}

/// How often each operator has occurred in some cases.
#[derive(Clone, Debug)]
pub struct OperatorCounts(Vec<u64>);

impl Default for OperatorCounts {
    fn default() -> OperatorCounts {
        OperatorCounts(vec![0; Op::ALL.len()])
    }
}

impl OperatorCounts {
    /// Counts the operators of one more case.
    pub fn add(&mut self, case: &Case) {
        for root in case.spec.roots() {
            root.for_each(&mut |expr| expr.operator().into_iter().for_each(|op| self.0[op as usize] += 1));
        }
    }

    /// The count of each operator, by name. One that never occurred is listed only if the generator can choose it.
    pub fn named(&self) -> impl Iterator<Item = (String, u64)> {
        let counts = Op::ALL.iter().map(|op| (op, self.0[*op as usize]));
        counts.filter(|(op, count)| *count > 0 || op.weight() > 0).map(|(op, count)| (op.word(), count))
    }
}

/// Counts the distinct values of a graph case's data variables in `states`, and the edges that first lead to each.
/// The states must be in breadth-first order. `None` if the case is no graph.
pub fn data_measures(case: &Case, states: &[State]) -> Option<(usize, usize)> {
    let control = case.claim.as_ref().map(|claim| claim.control_variables()).filter(|count| *count > 0)?;
    let (model, node) = (case.model().ok()?, case.variables().len().checked_sub(control)?);
    let mut unseen: FxHashSet<_> = states.iter().map(|state| state.get(..node)).collect::<Option<_>>()?;
    let (distinct, mut edges) = (unseen.len(), FxHashSet::default());
    unseen.remove(&states.first()?[..node]);
    for state in states {
        if unseen.is_empty() {
            break;
        }
        // A faulty checker may report a state that has no meaning.
        for (next, _) in model.reached(Some(state)).into_iter().flatten() {
            if unseen.remove(&next[..node]) {
                edges.insert((state[node].clone(), next[node].clone()));
            }
        }
    }
    Some((distinct, edges.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;
    use crate::technique::Technique;

    #[test]
    fn each_step_of_a_counter_is_an_edge_to_new_data() {
        let (case, _) = Technique::GBT.decode(&[], &Settings::default());
        let text = case.to_string();
        let measures = |text: &str| {
            let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
            let states: Vec<State> = case.predict().unwrap().states().map(|(state, _)| state.clone()).collect();
            (states.len(), data_measures(&case, &states))
        };
        let (count, counting) = measures(&text);
        assert_eq!(counting, Some((count, count - 1)), "{text}");
        assert_eq!(measures(&text[text.find("---- MODULE").unwrap()..]), (count, None));
    }
}
