//! The inputs that are worth mutating: those that first reached something that is still rare, and the parts that did.

use std::collections::HashMap;
use std::rc::Rc;

use fastrand::Rng;
use tlafuzz_core::{Options, Technique};

use super::payoff::Payoff;

/// A counter that this many runs have hit earns its first input no more children.
const COMMON: u32 = 32;

/// The share of its turns that a parent takes if it has earned something in a changed method.
const AIMED_SHARE: f64 = 0.95;

/// The most novelty that one run counts for. The first of a kind takes thousands of edges.
const MAX_NOVELTY: f64 = 64.0;

/// One edge or feature that a run has hit.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    /// Its place among the counters of all checkers.
    pub(crate) counter: usize,
    pub(crate) is_edge: bool,
    /// Whether it lies in a method that differs from the baseline's.
    pub(crate) is_changed: bool,
    /// The lines of the module that it is due to. 0 is none.
    pub(crate) lines: [u32; 2],
}

/// What one run has added.
#[derive(Default)]
pub(crate) struct Yield {
    /// The sightings that the input has earned the credit for.
    pub(crate) earned: Vec<Sighting>,
    /// The worth of what no run had hit before, up to a cap.
    pub(crate) novelty: f64,
    /// For each changed edge that it hit, the share of all runs that do not.
    pub(crate) closeness: f64,
}

struct Parent {
    bytes: Rc<[u8]>,
    technique: Technique,
    is_batch: bool,
    options: Options,
    /// What it has earned, and with which parts.
    credits: Vec<(Sighting, [Option<usize>; 2])>,
    children: u32,
    /// What its run cost, which its children's runs will cost too.
    cost: f64,
}

/// What a child is made from.
#[derive(Debug, PartialEq)]
pub(crate) struct Model {
    pub(crate) bytes: Rc<[u8]>,
    /// The parts that have earned what is rarest.
    pub(crate) credited: Vec<usize>,
    pub(crate) options: Options,
}

#[derive(Default)]
pub(crate) struct Parents {
    runs: u32,
    /// For each counter, how many runs have hit it.
    hits: Vec<u32>,
    members: Vec<Parent>,
    /// By the name of the technique.
    payoffs: HashMap<&'static str, Payoff>,
}

impl Sighting {
    /// Edges are scarcer than features, and a change matters more than both.
    fn worth(&self) -> f64 {
        (if self.is_edge { 8.0 } else { 1.0 }) * if self.is_changed { 64.0 } else { 1.0 }
    }
}

impl Parents {
    /// Counts a run. It earns what it is the first to hit, and now and then a changed edge that few runs hit.
    pub(crate) fn observe(&mut self, sightings: impl Iterator<Item = Sighting>) -> Yield {
        self.runs += 1;
        let mut added = Yield::default();
        for sighting in sightings {
            self.hits.resize(self.hits.len().max(sighting.counter + 1), 0);
            let hits = self.hits[sighting.counter].saturating_add(1);
            self.hits[sighting.counter] = hits;
            let is_aim = sighting.is_changed && sighting.is_edge;
            added.novelty += if hits == 1 { sighting.worth() } else { 0.0 };
            added.closeness += if is_aim { 1.0 - f64::from(hits) / f64::from(self.runs) } else { 0.0 };
            if hits == 1 || (is_aim && hits.is_power_of_two() && hits < self.runs / 2) {
                added.earned.push(sighting);
            }
        }
        Yield { novelty: added.novelty.min(MAX_NOVELTY), ..added }
    }

    /// Adds an input with what it has earned. `parts` gives the part that each line of its module comes from.
    pub(crate) fn add(
        &mut self,
        bytes: &[u8],
        (technique, is_batch, options, cost): (Technique, bool, Options, f64),
        earned: &[Sighting],
        parts: &[Option<usize>],
    ) {
        let credit = |sighting: &Sighting| (*sighting, sighting.lines.map(|line| *parts.get(line as usize)?));
        let credits = earned.iter().map(credit).collect();
        for member in &mut self.members {
            member.credits.retain(|(sighting, _)| self.hits[sighting.counter] < COMMON || sighting.is_changed);
        }
        self.members.retain(|member| !member.credits.is_empty());
        self.members.push(Parent { bytes: bytes.into(), technique, is_batch, options, credits, children: 0, cost });
    }

    /// Notes what a child or a fresh input has added, and at what cost. A usual input costs 1.
    pub(crate) fn count(&mut self, technique: Technique, is_child: bool, added: &Yield, cost: f64) {
        self.payoffs.entry(technique.name()).or_default().count(is_child, added.novelty, cost);
    }

    pub(crate) fn has(&self, technique: Technique) -> bool {
        self.members.iter().any(|member| member.technique == technique)
    }

    fn rarity(&self, sighting: &Sighting) -> f64 {
        let hits = f64::from(self.hits[sighting.counter]);
        // A changed edge is worth hitting again and again, unless most runs do.
        sighting.worth() / hits * if sighting.is_changed { 1.0 - hits / f64::from(self.runs + 1) } else { 1.0 / hits }
    }

    /// Draws a parent by the rarity of what it has earned. `None` if a fresh input promises more.
    pub(crate) fn draw(&mut self, technique: Technique, rng: &mut Rng) -> Option<Model> {
        let own = || self.members.iter().enumerate().filter(|(_, member)| member.technique == technique);
        // A batch earns far more than a module, but takes six times as long and has none of a module's defects.
        let wants_batch = rng.u8(..3) == 0;
        let is_batch = if own().any(|(_, member)| member.is_batch == wants_batch) { wants_batch } else { !wants_batch };
        let energy = |member: &Parent| {
            member.credits.iter().map(|(sighting, _)| self.rarity(sighting)).sum::<f64>()
                / (f64::from(member.children + 1) * member.cost.max(1.0))
        };
        let candidates = own().filter(|(_, member)| member.is_batch == is_batch);
        let index = by_weight(candidates.map(|(index, member)| (index, energy(member).powi(2))), rng)?;
        let member = &self.members[index];
        let is_aimed = member.credits.iter().any(|(sighting, _)| sighting.is_changed && self.rarity(sighting) > 1.0);
        let share = if is_aimed {
            AIMED_SHARE
        } else {
            self.payoffs.get(technique.name()).map_or(1.0, Payoff::share_of_children)
        };
        if rng.f64() >= share {
            return None;
        }
        let mut parts: Vec<(usize, f64)> = Vec::new();
        for (sighting, credited) in &member.credits {
            parts.extend(credited.iter().flatten().map(|part| (*part, self.rarity(sighting))));
        }
        let best = parts.iter().map(|(_, rarity)| *rarity).fold(0.0, f64::max);
        let mut parts: Vec<usize> =
            parts.into_iter().filter(|(_, rarity)| rng.f64() * best <= 4.0 * rarity).map(|(part, _)| part).collect();
        parts.sort_unstable();
        parts.dedup();
        let member = &mut self.members[index];
        member.children += 1;
        Some(Model { bytes: member.bytes.clone(), credited: parts, options: member.options.clone() })
    }
}

/// Draws an option in proportion to its weight, in one pass.
fn by_weight<T>(options: impl Iterator<Item = (T, f64)>, rng: &mut Rng) -> Option<T> {
    let mut total = 0.0;
    options.fold(None, |chosen, (option, weight)| {
        total += weight;
        if rng.f64() * total < weight { Some(option) } else { chosen }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sighting(counter: usize) -> Sighting {
        Sighting { counter, is_edge: true, is_changed: false, lines: [counter as u32, 0] }
    }

    fn run(parents: &mut Parents, name: &[u8], sightings: &[Sighting]) {
        let earned = parents.observe(sightings.iter().copied()).earned;
        if !earned.is_empty() {
            parents.add(
                name,
                (Technique::GBT, false, Options::new(), 1.0),
                &earned,
                &[None, Some(10), Some(20), Some(30)],
            );
        }
    }

    #[test]
    fn the_part_that_earned_what_is_still_rare_is_drawn() {
        let (mut parents, mut rng) = (Parents::default(), Rng::with_seed(1));
        run(&mut parents, b"common", &[sighting(1)]);
        (0..40).for_each(|_| run(&mut parents, b"again", &[sighting(1)]));
        run(&mut parents, b"rare", &[sighting(1), sighting(2)]);
        assert_eq!(
            parents.draw(Technique::GBT, &mut rng),
            Some(Model { bytes: Rc::from(*b"rare"), credited: vec![20], options: Options::new() })
        );
        assert_eq!(parents.members.len(), 1);
        assert_eq!(parents.draw(Technique::PBT, &mut rng), None);
    }

    #[test]
    fn a_changed_edge_draws_most_children() {
        let (mut parents, mut rng) = (Parents::default(), Rng::with_seed(1));
        (0..10).for_each(|_| run(&mut parents, b"other", &[sighting(1)]));
        run(&mut parents, b"changed", &[Sighting { is_changed: true, ..sighting(2) }]);
        run(&mut parents, b"rare", &[sighting(3)]);
        (0..40).for_each(|_| parents.count(Technique::GBT, false, &Yield { novelty: 8.0, ..Yield::default() }, 1.0));
        let drawn = (0..50).filter_map(|_| parents.draw(Technique::GBT, &mut rng));
        let changed = drawn.filter(|model| *model.bytes == *b"changed").count();
        assert!(changed > 35, "{changed}");
    }

    #[test]
    fn a_parent_gives_way_to_fresh_inputs_once_they_promise_more() {
        let (mut parents, mut rng) = (Parents::default(), Rng::with_seed(1));
        run(&mut parents, b"rare", &[sighting(1)]);
        let mut children =
            |parents: &mut Parents| (0..50).filter_map(|_| parents.draw(Technique::GBT, &mut rng)).count();
        assert_eq!(children(&mut parents), 50);
        (0..40).for_each(|_| parents.count(Technique::GBT, false, &Yield { novelty: 8.0, ..Yield::default() }, 1.0));
        assert!(children(&mut parents) < 15);
    }
}
