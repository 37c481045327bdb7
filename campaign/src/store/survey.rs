//! Adds up the records of a campaign's runs.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use itertools::Itertools;

use super::layout::RUNS;
use crate::tally::add_counts;
use crate::{Campaign, CheckerTally, Tally};

/// All that has been fuzzed in a directory.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The sum of all runs. Its seconds count only the time in which some process ran.
    pub total: Tally,
    /// Inputs by technique.
    pub techniques: BTreeMap<String, u64>,
    /// Occurrences by operator.
    pub operators: BTreeMap<String, u64>,
    /// The checker builds, in the order in which they were first run.
    pub builds: Vec<BuildSurvey>,
    /// The start of each process in seconds since 1970, with the campaign's time by then.
    starts: Vec<(f64, f64)>,
}

impl Survey {
    /// The seconds for which the campaign had run at a time, which is in seconds since 1970.
    pub fn clock(&self, time: u64) -> u64 {
        let latest = self.starts.iter().rfind(|(started, _)| *started <= time as f64);
        latest.map_or(0.0, |(started, clock)| clock + time as f64 - started).min(self.total.seconds) as u64
    }
}

/// All that has been fuzzed on one build of one checker.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct BuildSurvey {
    /// The checker's name and counts.
    pub tally: CheckerTally,
    /// The version that the checker reports.
    pub version: String,
    /// The hash of the build.
    pub sha256: String,
    /// Each second of the campaign that found new edges, with the number of edges taken by then.
    pub curve: Vec<(u64, usize)>,
    /// Coverage by class name. An inner class counts towards its outer one.
    pub classes: BTreeMap<String, ClassCoverage>,
    classes_file: String,
    first_hits: HashMap<u32, u64>,
}

/// The coverage of one Java class.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ClassCoverage {
    /// All edges of the class.
    pub edges: usize,
    /// The edges that some input took.
    pub covered: usize,
}

impl Campaign {
    /// Reads the record of every run.
    pub fn survey(&self) -> Survey {
        let mut survey = Survey::default();
        // The campaign's clock stands still while no process runs.
        let (mut idle, mut last_end) = (0.0, 0.0);
        for record in self.records() {
            idle += f64::max(record.started - last_end, 0.0);
            last_end = f64::max(last_end, record.started + record.tally.seconds);
            survey.starts.push((record.started, record.started - idle));
            survey.total.merge(&Tally { checkers: Vec::new(), ..record.tally.clone() });
            survey.total.seconds = last_end - idle;
            add_counts(&mut survey.techniques, &record.techniques);
            // The rest are of the process's one technique, or under `all` the reproducers that it ran first.
            if let rest @ 1.. = record.tally.inputs.saturating_sub(record.techniques.values().sum()) {
                *survey.techniques.entry(record.technique).or_default() += rest;
            }
            add_counts(&mut survey.operators, &record.operators);
            for (tally, run) in record.tally.checkers.iter().zip(record.builds) {
                let key = (&tally.name, &run.sha256, &run.classes);
                let is_same = |build: &BuildSurvey| (&build.tally.name, &build.sha256, &build.classes_file) == key;
                let index = survey.builds.iter().position(is_same).unwrap_or_else(|| {
                    let (version, sha256, classes_file) = (run.version, run.sha256, run.classes);
                    survey.builds.push(BuildSurvey { version, sha256, classes_file, ..BuildSurvey::default() });
                    survey.builds.len() - 1
                });
                let build = &mut survey.builds[index];
                build.tally.merge(tally);
                for (edge, second) in run.first_hits {
                    let second = (record.started - idle) as u64 + u64::from(second);
                    build.first_hits.entry(edge).and_modify(|first| *first = second.min(*first)).or_insert(second);
                }
            }
        }
        for build in &mut survey.builds {
            build.finish(&fs::read_to_string(self.directory.join(RUNS).join(&build.classes_file)).unwrap_or_default());
        }
        survey
    }
}

impl BuildSurvey {
    /// Computes the curve and the coverage by class. Each line of `classes` has a number of edges and a class name.
    fn finish(&mut self, classes: &str) {
        self.tally.edges = 0;
        for (new, second) in self.first_hits.values().copied().sorted().dedup_with_count() {
            self.tally.edges += new;
            self.curve.push((second, self.tally.edges));
        }
        let mut first: u32 = 0;
        for (count, name) in classes.lines().filter_map(|line| line.split_once(' ')) {
            let edges = first..first.saturating_add(count.parse::<u16>().unwrap_or_default().into());
            let class = self.classes.entry(name.split('$').next().unwrap_or(name).to_owned()).or_default();
            first = edges.end;
            class.edges += edges.len();
            class.covered += edges.filter(|edge| self.first_hits.contains_key(edge)).count();
        }
    }
}
