//! How well the suspects of a finding point at the code of a planted fault.

use std::time::Instant;

use tlafuzz_core::Case;
use tlafuzz_oracles::{Judgement, Location, judge};
use tlafuzz_testkit::findings::shrunk;
use tlafuzz_triage::{Signature, Triager};

use crate::detection::{Control, SAMPLE, Sample};
use crate::lab::is_wanted;
use crate::percent;

const FAULTS: usize = 40;

/// The cases of the corpus that are used, and the most that one fault is tried on.
const CASES: usize = 1_000;
const MAX_TRIES: usize = 40;

/// The place of the first suspect, from 1, that is in a faulty class, and of the first that is a faulty method.
#[derive(Clone, Copy)]
pub(crate) struct Ranks([Option<usize>; 2]);

impl Ranks {
    /// Each faulty method has its class and package. An inner class counts as its outer one, which is the same file.
    pub(crate) fn of(suspects: &[&Location], faulty: &[String]) -> Ranks {
        let file = |place: &str| Some(place.rsplit_once('.')?.0.split('$').next()?.to_owned());
        let rank = |is_like: &dyn Fn(&str, &str) -> bool| {
            let is_faulty = |suspect: &&Location| faulty.iter().any(|place| is_like(place, &suspect.place()));
            suspects.iter().take(5).position(is_faulty).map(|index| index + 1)
        };
        Ranks([rank(&|left, right| file(left) == file(right)), rank(&|left, right| left == right)])
    }

    pub(crate) fn describe(self) -> String {
        let [class, method] = self.0.map(|rank| rank.map_or("none".into(), |rank| rank.to_string()));
        format!("rank of the faulty class {class}, of the method {method}")
    }

    pub(crate) fn print_totals(all: &[Ranks]) {
        for (index, kind) in ["class", "method"].into_iter().enumerate() {
            let [first, listed] = [1, 5].map(|most| {
                percent(all.iter().filter(|ranks| ranks.0[index].is_some_and(|rank| rank <= most)).count(), all.len())
            });
            println!("  of {}, the faulty {kind} is first for {first}, and among the five for {listed}", all.len());
        }
    }
}

/// The smallest case that shows the fault which is on. A fault is given up once it hangs, which takes minutes to shrink.
fn smallest_hit<'c>(triager: &mut Triager, controls: &[&'c Control]) -> Option<&'c Case> {
    let mut controls = controls[..controls.len().min(MAX_TRIES)].to_vec();
    controls.sort_by_key(|control| control.case.size());
    for Control { case, prediction, .. } in controls {
        let report =
            Some(triager.checker_mut().run(case).expect("TLC runs")).filter(|report| report.ending.is_answer())?;
        if matches!(judge(case, Ok(prediction), &report), Judgement::Disagree(_)) {
            return Some(case);
        }
    }
    None
}

/// The first faults of each sample that some case shows. The ranking was tuned on the first sample alone.
pub(crate) fn planted() {
    let (mut sample, signatures) = (Sample::plant(CASES), Signature::shipped());
    for (name, first) in [("first", 0), ("second", SAMPLE)].into_iter().filter(|row| is_wanted(row.0)) {
        let (mut all, mut slowest) = (Vec::new(), 0.0);
        println!("  {name} sample");
        for fault in first..first + SAMPLE {
            let found = sample.with_fault(fault, &signatures, |triager, controls| {
                let case = smallest_hit(triager, controls)?;
                let (defect, started) = (shrunk(triager, case)?, Instant::now());
                triager.localise(&defect).expect("TLC runs");
                Some((defect, started.elapsed().as_secs_f64()))
            });
            let Some((defect, seconds)) = found else { continue };
            // The switch of a planted fault would give it away.
            let suspects: Vec<_> = defect.place.suspects.iter().filter(|at| !at.is_in("tlc2.planted")).collect();
            let ranks = Ranks::of(&suspects, &[sample.place_of(fault)]);
            println!("    {}: {}, {}", sample.faults[fault], defect.id(), ranks.describe());
            slowest = seconds.max(slowest);
            all.push(ranks);
            if all.len() == FAULTS {
                break;
            }
        }
        Ranks::print_totals(&all);
        println!("  localising takes at most {slowest:.1} s");
    }
}
