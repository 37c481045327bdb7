//! Counts the wrong and the right runs that take each edge of a checker, and ranks its methods by that.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use tlafuzz_oracles::{EdgeMap, Location};

/// The suspects that are kept.
const MAX_SUSPECTS: usize = 10;

/// More methods of one class would push out other classes, and whoever opens the file sees them anyway.
const MAX_OF_CLASS: usize = 2;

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

    /// The likeliest methods first, each with its likeliest line.
    pub(super) fn rank(&self, map: &EdgeMap, clues: &Clues<'_>) -> Vec<Location> {
        if let Some(folder) = std::env::var_os("TLAFUZZ_DUMP") {
            let edges = map
                .taken(&self.first)
                .map(|(edge, at)| (edge, at, self.wrong.through(edge), self.right.through(edge), self.first[edge]))
                .collect_vec();
            let json = serde_json::json!({"edges": edges, "wrong": self.wrong.count, "right": self.right.count, "stack": clues.stack, "changed": clues.changed, "unparsed": clues.is_unparsed});
            let n = std::fs::read_dir(&folder).unwrap().count();
            std::fs::write(std::path::Path::new(&folder).join(format!("{n}.json")), json.to_string()).unwrap();
        }
        let mut methods: BTreeMap<String, (f64, &Location)> = BTreeMap::new();
        for (edge, at) in map.taken(&self.first) {
            let (score, best) = (self.ochiai(edge), methods.entry(at.place()).or_insert((0.0, at)));
            if score > best.0 {
                *best = (score, at);
            }
        }
        for (depth, frame) in clues.stack.iter().unique_by(|frame| frame.place()).enumerate() {
            let best = methods.entry(frame.place()).or_insert((0.0, frame));
            *best = (best.0 + 0.5 / (1 + depth) as f64, frame);
        }
        for (place, (score, at)) in &mut methods {
            *score *= if at.is_in_front_end() && !clues.is_unparsed { 0.5 } else { 1.0 };
            *score += f64::from(clues.changed.contains(place));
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
