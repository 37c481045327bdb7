//! The steps of a model, and the paths along them.

use std::collections::VecDeque;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The truth of each atom at one step.
pub(crate) type Letter = Box<[bool]>;

/// An edge between two states, which are given by their numbers.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub from: usize,
    pub to: usize,
    pub letter: Letter,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// The initial states, sorted.
    pub starts: Vec<usize>,
    pub steps: Vec<Step>,
}

/// An infinite behaviour, as numbers of steps. After the last step, it repeats from the position `back`.
#[derive(Clone, Debug)]
pub(crate) struct Lasso {
    pub steps: Vec<usize>,
    pub back: usize,
}

impl Graph {
    /// Groups the given steps by strongly connected component, and drops those that lie on no cycle.
    pub(super) fn components(&self, steps: &[usize]) -> Vec<Vec<usize>> {
        let ends = |step: &usize| (self.steps[*step].from, self.steps[*step].to);
        let groups = kosaraju_scc(&DiGraphMap::<usize, (), FxBuildHasher>::from_edges(steps.iter().map(ends)));
        let numbered =
            groups.iter().enumerate().flat_map(|(group, states)| states.iter().map(move |state| (*state, group)));
        let (group_of, mut components): (FxHashMap<_, _>, _) = (numbered.collect(), vec![Vec::new(); groups.len()]);
        for (step, (from, to)) in steps.iter().map(|step| (*step, ends(step))) {
            components[group_of[&from]].extend((group_of[&from] == group_of[&to]).then_some(step));
        }
        components.retain(|steps| !steps.is_empty());
        components
    }

    /// A shortest path within a component from `start` through a wanted step. The component must have such a step.
    pub(super) fn path(&self, component: &[usize], start: usize, is_wanted: impl Fn(&Step) -> bool) -> Vec<usize> {
        let leaving = component.iter().copied().into_group_map_by(|step| self.steps[*step].from);
        let (mut came_by, mut pending) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(state) = pending.pop_front() {
            for &step in &leaving[&state] {
                let to = self.steps[step].to;
                if is_wanted(&self.steps[step]) {
                    let before = |step: &usize| came_by.get(&self.steps[*step].from).copied();
                    return std::iter::successors(Some(step), before).collect_vec().into_iter().rev().collect();
                } else if to != start && !came_by.contains_key(&to) {
                    came_by.insert(to, step);
                    pending.push_back(to);
                }
            }
        }
        unreachable!("each step of a component can be reached within it")
    }

    /// Whether a lasso begins at an initial state, and each of its steps begins where the one before ends.
    pub(crate) fn has_behaviour(&self, lasso: &Lasso) -> bool {
        let Some(again) = lasso.steps.get(lasso.back) else { return false };
        let steps = lasso.steps.iter().chain([again]).map(|step| &self.steps[*step]);
        self.starts.contains(&self.steps[lasso.steps[0]].from)
            && steps.tuple_windows().all(|(step, next)| step.to == next.from)
    }

    pub(crate) fn letters(&self, lasso: &Lasso) -> Vec<&Letter> {
        lasso.steps.iter().map(|step| &self.steps[*step].letter).collect()
    }
}
