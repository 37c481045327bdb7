//! Takes turns among the techniques of `--how=all` in one process, so that they share their warm JVMs.
//!
//! libFuzzer has one corpus and cannot tell their inputs apart, so each technique's folder is read and written here.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tlafuzz_core::{Dialect, Technique};
use tlafuzz_oracles::sha256;

use super::parents::Yield;
use crate::store::files::{cannot_write, files_in};

/// The seconds of a technique's own time after which what it has found counts half.
const HALF_LIFE: f64 = 15.0;

/// The most by which recent findings raise or lower a technique's share. Defects also lie where coverage has stopped.
const MAX_FACTOR: f64 = 2.0;

/// How many times its share the technique gets that comes closest to a change.
const AIMED: f64 = 8.0;

/// The most seconds that one input is charged. A timeout and its triage would else cost a technique its turn for minutes.
const MAX_CHARGE: f64 = 10.0;

/// The inputs of a technique between two looks at its folder, to which other processes add.
const RELOAD_EVERY: u64 = 200;

struct Turn {
    technique: Technique,
    folder: PathBuf,
    /// The seeds and corpus files that are still to be run.
    queue: VecDeque<PathBuf>,
    listed: HashSet<PathBuf>,
    inputs: u64,
    /// The time that it has had, divided by the weight that it had then.
    used: f64,
    /// Its seconds, inputs, novelty and closeness, in which the past fades.
    lately: [f64; 4],
}

pub(crate) struct Rotation {
    turns: Vec<Turn>,
    /// Whether all get the same number of inputs, so that a run repeats exactly.
    is_by_count: bool,
    /// The widest dialect that a checker takes.
    dialect: Dialect,
}

impl Turn {
    fn reload(&mut self) {
        self.queue.extend(files_in(&self.folder).into_iter().filter(|file| self.listed.insert(file.clone())));
    }

    fn novelty(&self) -> f64 {
        self.lately[2] / self.lately[0].max(0.1)
    }

    fn closeness(&self) -> f64 {
        self.lately[3] / self.lately[1].max(1.0)
    }
}

impl Rotation {
    /// Each technique comes with the folder of its corpus, which is created, and that of its seeds.
    pub(crate) fn new(
        techniques: Vec<(Technique, [PathBuf; 2])>,
        is_by_count: bool,
        dialect: Dialect,
    ) -> Result<Rotation> {
        let turn = |(technique, [folder, seeds]): (Technique, [PathBuf; 2])| {
            fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, error))?;
            let (queue, listed) = (files_in(&seeds).into(), HashSet::new());
            let mut turn = Turn { technique, folder, queue, listed, inputs: 0, used: 0.0, lately: [0.0; 4] };
            turn.reload();
            Ok(turn)
        };
        Ok(Rotation { turns: techniques.into_iter().map(turn).collect::<Result<_>>()?, is_by_count, dialect })
    }

    /// The technique whose turn it is, and its next stored input if it has one left.
    pub(crate) fn next(&mut self) -> (Technique, Option<Vec<u8>>) {
        let turn = self.turns.iter_mut().min_by(|left, right| left.used.total_cmp(&right.used));
        let turn = turn.expect("a run has a technique");
        let mut stored = std::iter::from_fn(|| turn.queue.pop_front()).flat_map(fs::read);
        let stored = stored.find(|bytes| !bytes.is_empty());
        (turn.technique, stored)
    }

    /// Charges a technique for one input. One that was not run, or that no checker took, counts only as time.
    pub(crate) fn charge(&mut self, technique: Technique, seconds: f64, is_counted: bool, added: &Yield) {
        let (weight, seconds) = (self.weight_of(technique), seconds.min(MAX_CHARGE));
        for turn in self.turns.iter_mut().filter(|turn| turn.technique == technique) {
            // A technique whose inputs no checker takes must not keep the turn for ever.
            turn.used += if !self.is_by_count {
                seconds / weight
            } else if is_counted {
                1.0
            } else {
                1.0 / 64.0
            };
            let (fading, new) = (0.5_f64.powf(seconds / HALF_LIFE), [seconds, 1.0, added.novelty, added.closeness]);
            turn.lately = std::array::from_fn(|index| turn.lately[index] * fading + new[index]);
            turn.inputs += 1;
            if turn.inputs.is_multiple_of(RELOAD_EVERY) {
                turn.reload();
            }
        }
    }

    /// A technique's usual share, by what it has lately found and by how close it comes to a change.
    fn weight_of(&self, technique: Technique) -> f64 {
        let Some(turn) = self.turns.iter().find(|turn| turn.technique == technique) else { return 1.0 };
        let mean = self.turns.iter().map(Turn::novelty).sum::<f64>() / self.turns.len() as f64;
        let factor = ((turn.novelty() + 1.0) / (mean + 1.0)).sqrt().clamp(1.0 / MAX_FACTOR, MAX_FACTOR);
        let closest = self.turns.iter().map(Turn::closeness).fold(0.01, f64::max);
        f64::from(technique.share(self.dialect)) * factor * (1.0 + (AIMED - 1.0) * (turn.closeness() / closest).powi(2))
    }

    /// Adds an input to its technique's corpus. Even a part of such a file is an input, so it is written in place.
    pub(crate) fn keep(&mut self, technique: Technique, bytes: &[u8]) -> Result<()> {
        self.turns.iter_mut().filter(|turn| turn.technique == technique).try_for_each(|turn| {
            let file = turn.folder.join(sha256(bytes));
            turn.listed.insert(file.clone());
            fs::write(&file, bytes).map_err(|error| cannot_write(&file, error))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_gbt_and_mt() -> (tempfile::TempDir, Rotation) {
        let folder = tempfile::tempdir().unwrap();
        let with_folders = |technique: Technique| (technique, ["corpus", "seeds"].map(|name| folder.path().join(name)));
        let rotation = Rotation::new([Technique::GBT, Technique::MT].map(with_folders).into(), false, Dialect::Full);
        (folder, rotation.unwrap())
    }

    /// The inputs of `mt`, of 1,000 that it shares with `gbt`, if each of its runs adds this much.
    fn turns_of_mt(novelty: f64, closeness: f64) -> usize {
        let (_folder, mut rotation) = of_gbt_and_mt();
        let mut is_mt = || {
            let (technique, _) = rotation.next();
            let added = if technique == Technique::MT {
                Yield { novelty, closeness, ..Yield::default() }
            } else {
                Yield::default()
            };
            rotation.charge(technique, 0.05, true, &added);
            technique == Technique::MT
        };
        (0..1_000).filter(|_| is_mt()).count()
    }

    #[test]
    fn one_very_slow_input_does_not_starve_its_technique() {
        let (_folder, mut rotation) = of_gbt_and_mt();
        rotation.charge(Technique::MT, 160.0, true, &Yield::default());
        (0..12).for_each(|_| rotation.charge(Technique::GBT, 1.0, true, &Yield::default()));
        assert_eq!(rotation.next().0, Technique::MT);
    }

    #[test]
    fn a_technique_gets_more_time_for_what_it_finds_and_most_for_a_change() {
        let [idle, finding, aimed] = [turns_of_mt(0.0, 0.0), turns_of_mt(8.0, 0.0), turns_of_mt(0.0, 0.5)];
        assert!(idle == 500 && (700..800).contains(&finding) && aimed > 850, "{idle} {finding} {aimed}");
    }
}
