//! Counts the wrong and the right runs that take each edge of a checker, and ranks its methods by that.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use tlafuzz_oracles::{EdgeMap, Location};

/// The suspects that are kept.
const MAX_SUSPECTS: usize = 10;

/// More methods of one class would push out other classes, and whoever opens the file sees them anyway.
const MAX_OF_CLASS: usize = 2;

// A method's score is that of its best edge, from 0 to 1, changed by these.
/// Breaks a tie in favour of a method that has several such edges.
const FOR_EACH_BEST_EDGE: f64 = 0.01;
/// Added for the method that raised the error. Its caller gets a half, the next a third, and so on.
const FOR_RAISING: f64 = 0.25;
/// Added for a method that differs from the baseline's.
const FOR_CHANGE: f64 = 0.5;
/// The factor for the front end if it has accepted the module: it sees each construct that only the wrong cases have.
const OF_FRONT_END: f64 = 0.5;
/// The factor for code that reports an error, or serves all other code.
const OF_SUPPORT: f64 = 0.75;

/// The edges of a set of runs.
#[derive(Default)]
pub(super) struct Spectrum {
    /// The edge counts of the first wrong run. The defect is somewhere on its path.
    first: Vec<u8>,
    wrong: Runs,
    right: Runs,
}

#[derive(Default)]
struct Runs {
    count: u32,
    /// How many of the runs took each edge.
    by_edge: Vec<u32>,
}

/// What is known of a defect besides coverage.
#[derive(Default)]
pub(super) struct Clues<'c> {
    /// The checker's own frames at the point where its error was raised, innermost first.
    pub(super) stack: Vec<&'c Location>,
    /// The methods that a run was in when its time ran out.
    pub(super) stuck_in: Vec<&'c str>,
    /// The methods that differ from the baseline's.
    pub(super) changed: HashSet<String>,
    /// Whether the mistake is one of the front end.
    pub(super) is_unparsed: bool,
}

impl Runs {
    fn add(&mut self, coverage: &[u8]) {
        self.count += u32::from(!coverage.is_empty());
        self.by_edge.resize(self.by_edge.len().max(coverage.len()), 0);
        self.by_edge.iter_mut().zip(coverage).for_each(|(runs, count)| *runs += u32::from(*count > 0));
    }

    fn through(&self, edge: usize) -> f64 {
        self.by_edge.get(edge).copied().unwrap_or_default().into()
    }
}

impl Spectrum {
    pub(super) fn add_wrong(&mut self, coverage: &[u8]) {
        if self.first.is_empty() {
            self.first = coverage.to_vec();
        }
        self.wrong.add(coverage);
    }

    pub(super) fn add_right(&mut self, coverage: &[u8]) {
        self.right.add(coverage);
    }

    /// Ochiai's coefficient, which is 1 for an edge that all wrong runs take and no right one.
    fn ochiai(&self, edge: usize) -> f64 {
        let wrong = self.wrong.through(edge);
        wrong / (f64::from(self.wrong.count) * (wrong + self.right.through(edge))).sqrt()
    }

    /// Each method on the path of the first wrong run, with the score and the line of its best edge.
    fn methods<'m>(&'m self, map: &'m EdgeMap) -> BTreeMap<String, (f64, &'m Location)> {
        let scored = map.taken(&self.first).map(|(edge, at)| (at.place(), (self.ochiai(edge), at)));
        let best = |(place, edges): (String, Vec<(f64, &'m Location)>)| {
            let best = edges.into_iter().max_set_by(|left, right| left.0.total_cmp(&right.0));
            (place, (best[0].0 + FOR_EACH_BEST_EDGE * best.len().min(5) as f64, best[0].1))
        };
        scored.into_group_map().into_iter().map(best).collect()
    }

    /// The likeliest methods first, each with its likeliest line.
    pub(super) fn rank(&self, map: &EdgeMap, clues: &Clues<'_>) -> Vec<Location> {
        let mut methods = self.methods(map);
        for (depth, frame) in clues.stack.iter().unique_by(|frame| frame.place()).enumerate() {
            let best = methods.entry(frame.place()).or_insert((0.0, frame));
            *best = (best.0 + FOR_RAISING / (1 + depth) as f64, frame);
        }
        for (place, (score, at)) in &mut methods {
            *score += if clues.stuck_in.contains(&place.as_str()) { FOR_RAISING } else { 0.0 };
            *score *= match () {
                () if at.is_in_front_end() && !clues.is_unparsed => OF_FRONT_END,
                () if at.is_in_support() => OF_SUPPORT,
                () => 1.0,
            };
            *score += if clues.changed.contains(place) { FOR_CHANGE } else { 0.0 };
        }
        let ranked = methods.into_values().sorted_by(|left, right| right.0.total_cmp(&left.0));
        let mut suspects: Vec<Location> = Vec::new();
        for (_, at) in ranked {
            let of_class = suspects.iter().filter(|earlier| earlier.class == at.class).count();
            if suspects.len() < MAX_SUSPECTS && of_class < MAX_OF_CLASS {
                suspects.push(at.clone());
            }
        }
        suspects
    }
}
