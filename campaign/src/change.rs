//! How much of the difference between a build and its baseline a run has reached.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tlafuzz_oracles::Location;

/// The most methods to follow. Builds that differ in more are releases apart, and there is no one change to aim at.
const MAX_METHODS: usize = 200;

/// The methods that differ from the baseline's, by class and name.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Change(BTreeMap<String, ChangedMethod>);

/// The lines of a method at which an edge starts: its first, and those of the arms of its branches.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
struct ChangedMethod {
    lines: BTreeSet<u32>,
    reached: BTreeSet<u32>,
}

impl Change {
    /// The change that has these edges, none of them reached. It is empty if it is too large to follow.
    pub(crate) fn of(edges: &[(usize, Location)]) -> Change {
        let mut methods: BTreeMap<String, ChangedMethod> = BTreeMap::new();
        edges.iter().for_each(|(_, at)| _ = methods.entry(at.place()).or_default().lines.insert(at.line));
        Change(if methods.len() > MAX_METHODS { BTreeMap::new() } else { methods })
    }

    /// Whether there is no change to follow.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn reach(&mut self, at: &Location) {
        self.0.get_mut(&at.place()).into_iter().for_each(|method| _ = method.reached.insert(at.line));
    }

    pub(crate) fn merge(&mut self, other: &Change) {
        for (place, theirs) in &other.0 {
            let ours = self.0.entry(place.clone()).or_default();
            ours.lines.extend(&theirs.lines);
            ours.reached.extend(&theirs.reached);
        }
    }

    /// How many lines have been reached.
    pub fn reached(&self) -> usize {
        self.0.values().map(|method| method.reached.len()).sum()
    }

    /// Each method, with what has been reached of it in words.
    pub fn accounts(&self) -> impl Iterator<Item = [String; 2]> {
        self.0.iter().map(|(place, ChangedMethod { lines, reached })| {
            let account = match lines.difference(reached).join(", ") {
                _ if reached.is_empty() => "never entered".into(),
                missed if missed.is_empty() => "every line was reached".into(),
                missed => format!("{} of {} lines were reached, but never {missed}", reached.len(), lines.len()),
            };
            [place.clone(), account]
        })
    }
}
