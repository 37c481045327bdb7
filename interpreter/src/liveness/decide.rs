//! Decides whether some fair behaviour of a graph satisfies a formula.
//!
//! A behaviour ends in a cycle, on which each `[]` and `<>` has one truth value throughout. So the search first
//! finds the components whose cycles can have each choice of those values. Before the cycle, the values at a step
//! follow from those at the next step, so the search then goes backwards to an initial state.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Fairness, Formula, Graph, Lasso, Letter, Step};

/// The most steps that one search looks at.
const MAX_WORK: usize = 20_000_000;

pub(crate) struct TooLarge;

/// A `[]` or `<>` of the formula.
struct Modal<'f> {
    whole: &'f Formula,
    is_always: bool,
    operand: &'f Formula,
}

/// The truth of each modal, or of the first few while the rest are still to be chosen.
type Values = Vec<bool>;

/// How a behaviour continues from a state with some values: around an ending, or by a step to another entry.
#[derive(Clone, Copy)]
enum Onward {
    Round { ending: usize },
    By { step: usize, to: usize },
}

struct Decision<'d> {
    graph: &'d Graph,
    fairness: &'d [Fairness],
    /// The modals of the formula, each after those inside it.
    modals: Vec<Modal<'d>>,
    /// Components that a fair behaviour can go round, with the values that it then has.
    endings: Vec<(Vec<usize>, Values)>,
    work: usize,
}

/// A fair lasso that satisfies `goal`, if there is one.
pub(crate) fn find_behaviour(graph: &Graph, goal: &Formula, fairness: &[Fairness]) -> Result<Option<Lasso>, TooLarge> {
    let mut decision = Decision { graph, fairness, modals: Vec::new(), endings: Vec::new(), work: 0 };
    decision.collect(goal);
    decision.find_endings(&(0..graph.steps.len()).collect_vec(), &[])?;
    decision.go_back(goal)
}

impl<'d> Decision<'d> {
    fn collect(&mut self, whole: &'d Formula) {
        match whole {
            Formula::Atom(_) => {}
            Formula::Not(operand) => self.collect(operand),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().for_each(|part| self.collect(part)),
            Formula::Always(operand) | Formula::Eventually(operand) => {
                self.collect(operand);
                self.modals.push(Modal { whole, is_always: matches!(whole, Formula::Always(_)), operand });
            }
        }
    }

    fn holds(&self, formula: &Formula, letter: &Letter, values: &[bool]) -> bool {
        match formula {
            Formula::Atom(atom) => letter[*atom],
            Formula::Not(operand) => !self.holds(operand, letter, values),
            Formula::And(parts) => parts.iter().all(|part| self.holds(part, letter, values)),
            Formula::Or(parts) => parts.iter().any(|part| self.holds(part, letter, values)),
            _ => values[self.modals.iter().take_while(|modal| !std::ptr::eq(modal.whole, formula)).count()],
        }
    }

    fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.work += work;
        if self.work > MAX_WORK { Err(TooLarge) } else { Ok(()) }
    }

    /// Whether a modal's operand has, at a step, the truth value that is assumed for the modal.
    fn confirms(&self, modal: usize, step: &Step, values: &[bool]) -> bool {
        self.holds(self.modals[modal].operand, &step.letter, values) == values[modal]
    }

    /// The false `[]` and true `<>` modals, which one step must confirm. The others must be confirmed by every step.
    fn promises(&self, values: &[bool]) -> Vec<usize> {
        values.iter().zip(&self.modals).positions(|(value, modal)| *value != modal.is_always).collect()
    }

    fn find_endings(&mut self, steps: &[usize], values: &[bool]) -> Result<(), TooLarge> {
        self.spend(steps.len())?;
        let graph = self.graph;
        for component in graph.components(steps) {
            let has = |test: &dyn Fn(&Step) -> bool| component.iter().any(|step| test(&graph.steps[*step]));
            let only = |test: &dyn Fn(&Step) -> bool| {
                component.iter().copied().filter(|step| test(&graph.steps[*step])).collect_vec()
            };
            let starved =
                self.fairness.iter().filter(|condition| !has(&|step| step.letter[condition.taken])).collect_vec();
            if starved.iter().any(|condition| !has(&|step| !step.letter[condition.enabled]))
                || self.promises(values).into_iter().any(|modal| !has(&|step| self.confirms(modal, step, values)))
            {
                continue;
            }
            let fair =
                only(&|step| starved.iter().all(|condition| !condition.is_strong || !step.letter[condition.enabled]));
            if fair.len() < component.len() {
                self.find_endings(&fair, values)?;
            } else if let Some(is_always) = self.modals.get(values.len()).map(|modal| modal.is_always) {
                let [everywhere, somewhere] = [is_always, !is_always].map(|value| [values, &[value]].concat());
                let confirming = only(&|step| self.confirms(values.len(), step, &everywhere));
                self.find_endings(&confirming, &everywhere)?;
                self.find_endings(&component, &somewhere)?;
            } else {
                self.endings.push((component, values.to_vec()));
            }
        }
        Ok(())
    }

    /// The modals' values at a step, given their values at the next step.
    fn before(&self, letter: &Letter, after: &[bool]) -> Values {
        let mut now = Values::new();
        for (modal, later) in self.modals.iter().zip(after) {
            let here = self.holds(modal.operand, letter, &now);
            now.push(if modal.is_always { here && *later } else { here || *later });
        }
        now
    }

    fn go_back(&mut self, goal: &Formula) -> Result<Option<Lasso>, TooLarge> {
        let graph = self.graph;
        let entering = (0..graph.steps.len()).into_group_map_by(|step| graph.steps[*step].to);
        let mut found: IndexMap<(usize, Values), Onward, FxBuildHasher> = IndexMap::default();
        for (ending, (steps, values)) in self.endings.iter().enumerate() {
            found
                .extend(steps.iter().map(|step| ((graph.steps[*step].from, values.clone()), Onward::Round { ending })));
        }
        let mut to = 0;
        while let Some((state, after)) = found.get_index(to).map(|(key, _)| key.clone()) {
            for &step in entering.get(&state).into_iter().flatten() {
                self.spend(1)?;
                let Step { from, letter, .. } = &graph.steps[step];
                let now = self.before(letter, &after);
                if graph.starts.binary_search(from).is_ok() && self.holds(goal, letter, &now) {
                    return Ok(Some(self.lasso(Onward::By { step, to }, |node| found[node])));
                }
                found.entry((*from, now)).or_insert(Onward::By { step, to });
            }
            to += 1;
        }
        Ok(None)
    }

    fn lasso(&self, mut onward: Onward, onward_of: impl Fn(usize) -> Onward) -> Lasso {
        let mut steps = Vec::new();
        loop {
            match onward {
                Onward::By { step, to } => {
                    steps.push(step);
                    onward = onward_of(to);
                }
                Onward::Round { ending } => {
                    let back = steps.len();
                    steps.extend(self.cycle(self.graph.steps[steps[back - 1]].to, &self.endings[ending]));
                    return Lasso { steps, back };
                }
            }
        }
    }

    /// A fair cycle from `start`, within a component, that confirms every promise.
    fn cycle(&self, start: usize, (component, values): &(Vec<usize>, Values)) -> Vec<usize> {
        let (all, mut cycle) = (&self.graph.steps, Vec::<usize>::new());
        let end = |cycle: &[usize]| cycle.last().map_or(start, |step| all[*step].to);
        let mut visit = |is_wanted: &dyn Fn(&Step) -> bool| {
            let has = |steps: &[usize]| steps.iter().any(|step| is_wanted(&all[*step]));
            if has(component) && !has(&cycle) {
                cycle.extend(self.graph.path(component, end(&cycle), is_wanted));
            }
        };
        self.promises(values).into_iter().for_each(|modal| visit(&|step| self.confirms(modal, step, values)));
        for condition in self.fairness {
            visit(&|step| step.letter[condition.taken] || (!condition.is_strong && !step.letter[condition.enabled]));
        }
        if cycle.is_empty() || end(&cycle) != start {
            cycle.extend(self.graph.path(component, end(&cycle), |step| step.to == start));
        }
        cycle
    }
}
