//! What feedback adds: features and edges in a given time, and the time to a finding.

use std::{env, thread};

use tlafuzz_oracles::ClassPath;
use tlafuzz_testkit::apalache_class_path;
use tlafuzz_testkit::sample::median;

use crate::detection::{SAMPLE, Sample};
use crate::first_finding::{Until, fuzz};
use crate::lab::{Lab, is_wanted, number, side_by_side};
use crate::real_bugs;

/// The settings of a guided and of an unguided campaign.
pub(crate) const ARMS: [&str; 2] = ["", "mutator.feedback_ratio = 0"];

/// A planted fault is raced if at most one case in so many reaches it. The others show in the first seconds of any run.
const RARITY: usize = 50;

const MAX_PLANTED: usize = 8;

/// Compares guided and unguided runs of equal time: their edges and features, and when the guided one draws level.
pub(crate) fn feedback() {
    let [how, time] =
        [("TLAFUZZ_HOW", "all"), ("TLAFUZZ_TIME", "10m")].map(|(name, usual)| env::var(name).unwrap_or(usual.into()));
    let seeds = env::var("TLAFUZZ_SEED").map_or(1..=5, |seed| seed.parse().map(|seed| seed..=seed).expect("a number"));
    for checker in ["tlc", "apalache"].into_iter().filter(|checker| is_wanted(checker)) {
        if checker == "apalache" && apalache_class_path("its feedback").is_none() {
            continue;
        }
        for seed in seeds.clone() {
            let labs = ARMS.map(|config| Lab::new(checker, config));
            let summaries = side_by_side(&labs, &format!("--how={how} --time {time} --seed {seed}"));
            let [edges, features] =
                ["edges", "features"].map(|key| summaries.each_ref().map(|all| number(&all["checkers"][0][key])));
            // A line of progress reads "tlafuzz: 20 inputs in 1.7 s, ...; tlc: 7817 edges, 732 features, ...".
            let before = |line: &str, word: &str| line.split_once(word)?.0.rsplit(' ').next()?.parse::<f64>().ok();
            let log = labs[0].log();
            let level = log
                .lines()
                .find(|line| before(line, " features,") >= Some(features[1]))
                .and_then(|line| before(line, " s,"));
            let level = level.map_or("never".into(), |seconds| format!("after {seconds:.0} s"));
            let inputs = summaries.each_ref().map(|summary| number(&summary["inputs"]));
            println!(
                "  {checker}, seed {seed}, guided and not: inputs {inputs:?}, edges {edges:?}, features {features:?}, level {level}"
            );
        }
    }
}

/// Races guided and unguided runs to the real bugs of `TLAFUZZ_FAULTY`.
pub(crate) fn race_to_real_bugs() {
    let builds = real_bugs::builds().into_iter();
    race(&builds.map(|(name, build)| (name, build, String::new())).collect::<Vec<_>>());
}

/// Races them to the planted faults of a sample of its own that a corpus catches, but seldom reaches.
pub(crate) fn race_to_planted_faults() {
    let (mut sample, switches) = (Sample::plant(usize::MAX), Lab::new("tlc", ""));
    let rare = (2 * SAMPLE..3 * SAMPLE).filter(|fault| sample.is_rare_and_caught(*fault, RARITY)).take(MAX_PLANTED);
    let subjects = rare.collect::<Vec<_>>().into_iter().map(|fault| {
        switches.write(&fault.to_string(), &fault.to_string());
        let args = format!("jvm_args = ['-Dplanted.switch={}']", switches.path(&fault.to_string()).display());
        (sample.faults[fault].clone(), sample.build.clone(), format!("workflow.tlc.{args}\nworkflow.tlcn.{args}"))
    });
    race(&subjects.collect::<Vec<_>>());
}

/// Each subject has a name, a build and settings. Each arm goes through all of them, at its own pace.
fn race(subjects: &[(String, ClassPath, String)]) {
    if subjects.is_empty() {
        return;
    }
    let times_of = |arm: &str| {
        let time = |(name, build, settings): &(String, ClassPath, String)| {
            let lab = Lab::new("tlc", &format!("{arm}\n{settings}"));
            let seconds = fuzz(&lab, build, &[], Until::Filed).map_or(usize::MAX, |found| found.cpu_seconds as usize);
            println!("  {name}, {}: {}", if arm.is_empty() { "guided" } else { "unguided" }, describe(seconds));
            seconds
        };
        subjects.iter().map(time).collect::<Vec<_>>()
    };
    let times = thread::scope(|scope| {
        ARMS.map(|arm| scope.spawn(move || times_of(arm))).map(|arm| arm.join().expect("it ends"))
    });
    println!("  median, guided and not: {:?}", times.map(|times| describe(median(times))));
}

fn describe(seconds: usize) -> String {
    if seconds == usize::MAX { "not found".into() } else { format!("{seconds} s of CPU") }
}
