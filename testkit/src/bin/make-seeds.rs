//! Writes `corpus-seeds/` anew: the inputs that add the most edges of TLC, of those on which no checker is wrong.
//!
//! The candidates are random inputs, and the raw corpus of a campaign of all techniques if one is named.
//! `TLAFUZZ_ONLY` may name one technique.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tlafuzz_core::{Case, Settings, Technique};
use tlafuzz_oracles::{ApalacheSettings, Checker, Dice, Judgement, Pace, judge, sha256};
use tlafuzz_testkit::{apalache_class_path, root, start_apalache, tlc};

const CANDIDATES: u64 = 100;
const SEEDS: usize = 16;

/// The edges that an input takes, unless the checker is wrong on it or gives no answer.
fn edges(checker: &mut dyn Checker, technique: Technique, input: &[u8]) -> Result<Option<HashSet<usize>>> {
    let (mut case, expected) = technique.decode(input, &Settings::default());
    let (dice, expected) = (Dice::of(input), expected.as_ref());
    dice.choose_options(&mut case, expected, &Pace::default());
    if !dice.asks(&checker.capabilities(), false, &case, expected) {
        return Ok(Some(HashSet::new()));
    }
    let report = checker.run(&case)?;
    let taken = report.coverage.iter().enumerate().filter(|(_, count)| **count > 0).map(|(edge, _)| edge);
    Ok(matches!(judge(&case, expected, &report), Judgement::Agree).then(|| taken.collect()))
}

fn main() -> Result<()> {
    let (mut tlc, campaign) = (tlc(), std::env::args_os().nth(1).map(PathBuf::from));
    let mut apalache = apalache_class_path("the seeds").map(|jars| start_apalache(jars, &ApalacheSettings::default()));
    let is_wanted = |technique: &Technique| std::env::var("TLAFUZZ_ONLY").map_or(true, |only| only == technique.name());
    for technique in Technique::ALL.iter().copied().filter(is_wanted) {
        let mut candidates = Vec::new();
        // The seed is inverted to avoid the small seeds that the tests and the benchmark use.
        let random = (0..CANDIDATES).map(|seed| technique.random_input(!seed, &Settings::default()));
        let corpus =
            campaign.as_ref().map(|folder| fs::read_dir(folder.join("corpus").join(technique.name()))).transpose()?;
        let stored = corpus.into_iter().flatten().flatten().flat_map(|file| fs::read(file.path()));
        for input in random.chain(stored.filter(|input| !Case::is_text(input))) {
            candidates.extend(edges(&mut tlc, technique, &input)?.map(|edges| (input, edges)));
        }
        let (mut seeds, mut covered) = (Vec::new(), HashSet::new());
        while seeds.len() < SEEDS {
            candidates.sort_by_cached_key(|(_, edges)| edges.difference(&covered).count());
            let Some((input, taken)) = candidates.pop() else { break };
            if apalache.as_mut().map(|apalache| edges(apalache, technique, &input)).transpose()? != Some(None) {
                covered.extend(taken);
                seeds.push(input);
            }
        }
        let folder = root().join("corpus-seeds").join(technique.name());
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&folder)?;
        seeds.iter().try_for_each(|seed| fs::write(folder.join(&sha256(seed)[..16]), seed))?;
        println!("{technique}: {} seeds, {} edges", seeds.len(), covered.len());
    }
    Ok(())
}
