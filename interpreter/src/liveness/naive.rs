//! The meaning of a formula on one lasso, straight from the definitions. It shares nothing with the search.

use super::{Formula, Graph, Lasso, Letter};

/// Whether a formula holds on the lasso that repeats from the position `back` after its last letter.
pub(crate) fn holds_on(formula: &Formula, letters: &[&Letter], back: usize) -> bool {
    truths(formula, letters, back)[0]
}

/// The truth of a formula at each position of a lasso.
fn truths(formula: &Formula, letters: &[&Letter], back: usize) -> Vec<bool> {
    let (positions, of) = (0..letters.len(), |part: &Formula| truths(part, letters, back));
    match formula {
        Formula::Atom(atom) => letters.iter().map(|letter| letter[*atom]).collect(),
        Formula::Not(operand) => of(operand).into_iter().map(|truth| !truth).collect(),
        Formula::And(parts) => {
            let parts: Vec<_> = parts.iter().map(of).collect();
            positions.map(|at| parts.iter().all(|part| part[at])).collect()
        }
        Formula::Or(parts) => {
            let parts: Vec<_> = parts.iter().map(of).collect();
            positions.map(|at| parts.iter().any(|part| part[at])).collect()
        }
        Formula::Always(operand) => {
            let operand = of(operand);
            positions.map(|at| !operand[at.min(back)..].contains(&false)).collect()
        }
        Formula::Eventually(operand) => {
            let operand = of(operand);
            positions.map(|at| operand[at.min(back)..].contains(&true)).collect()
        }
    }
}

/// The lassos of up to `longest` steps, shortest first. Stops at the first length that has more than `most` paths.
pub(crate) fn short_lassos(graph: &Graph, longest: usize, most: usize) -> impl Iterator<Item = Lasso> {
    let leaving = move |state: usize| (0..graph.steps.len()).filter(move |step| graph.steps[*step].from == state);
    let end = move |path: &[usize]| graph.steps[path[path.len() - 1]].to;
    let first: Vec<Vec<usize>> = graph.starts.iter().flat_map(|start| leaving(*start)).map(|step| vec![step]).collect();
    let levels = std::iter::successors(Some(first), move |paths| {
        let longer = paths.iter().flat_map(|path| leaving(end(path)).map(move |step| [path, &[step][..]].concat()));
        Some(longer.take(most + 1).collect::<Vec<_>>()).filter(|paths| paths.len() <= most)
    });
    levels.take(longest).flatten().flat_map(move |steps| {
        let backs: Vec<usize> = (0..steps.len()).filter(|at| graph.steps[steps[*at]].from == end(&steps)).collect();
        backs.into_iter().map(move |back| Lasso { steps: steps.clone(), back })
    })
}
