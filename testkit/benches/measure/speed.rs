//! Inputs a second while fuzzing, against a new process for each input.

use std::time::Instant;

use tlafuzz_core::{Case, Settings, Technique};
use tlafuzz_oracles::{ApalacheSettings, Checker, Dice, Pace};
use tlafuzz_testkit::sample::{self, median};
use tlafuzz_testkit::{apalache_class_path, fuzz_target, start_apalache, tlc};

use crate::WARM_UP;
use crate::fuzzing::Fuzzed;
use crate::lab::{Lab, files, is_wanted, number};

/// Inputs a second, where an equivalent variant is part of its input.
fn fresh_rate(checker: &mut dyn Checker, cases: &[Case]) -> f64 {
    let started = Instant::now();
    for case in cases.iter().flat_map(|case| [Some(case.without_variant()), case.variant()]).flatten() {
        checker.run_fresh(&case).expect("the checker runs");
    }
    cases.len() as f64 / started.elapsed().as_secs_f64()
}

/// Compares the speed of a warm `cargo fuzz run` on TLC with fresh runs on cases from its corpus.
pub(crate) fn on_tlc() {
    for technique in Technique::ALL.iter().copied().filter(|technique| is_wanted(&format!("/{technique}"))) {
        // An input of `mt` is two runs.
        let [warm_up, runs] = if technique == Technique::MT { [1_000, 2_000] } else { [WARM_UP, 4_000] };
        let run = Fuzzed::run(technique, "tlc", &[&format!("-runs={runs}")], &[]);
        let [start, end] = run.counts_from(warm_up);
        let cases: Vec<_> = files(&run.corpus()).iter().take(25).map(|file| sample::stored(technique, file)).collect();
        let seconds = end.seconds - start.seconds;
        let (rate, fresh) = ((end.inputs - start.inputs) as f64 / seconds, fresh_rate(&mut tlc(), &cases));
        println!(
            "  {technique}: {rate:.1} inputs/s, {:.0} expressions/s; fresh: {fresh:.2} inputs/s; ratio {:.1}; outside the checker: {:.0}%; median case: {} states, {} bytes",
            (end.expressions - start.expressions) / seconds,
            rate / fresh,
            100.0 * (1.0 - (end.waited - start.waited) / seconds),
            median(cases.iter().flat_map(Case::predict).map(|prediction| prediction.states().len())),
            median(cases.iter().map(|case| case.files()[0].1.len())),
        );
    }
}

/// Measures expressions a second for `pbt` when it makes only batches.
pub(crate) fn of_batches() {
    let run = Fuzzed::configured("generator.kind = 'expr'", Technique::PBT, "tlc", &["-runs=2000"], &[]);
    let [start, end] = run.counts_from(1_000);
    println!("  {:.0} expressions/s", (end.expressions - start.expressions) / (end.seconds - start.seconds));
}

/// Compares a minute of each technique on Apalache, from a cold JVM, with fresh runs on random cases.
pub(crate) fn on_apalache() {
    let Some(class_path) = apalache_class_path("its speed") else { return };
    let (mut apalache, settings) = (start_apalache(class_path, &ApalacheSettings::default()), Settings::default());
    for technique in Technique::ALL.iter().filter(|technique| is_wanted(&format!("/{technique}"))) {
        let summary = Lab::new("apalache", "").run(&format!("--how={technique} --time 1m --seed 1"));
        let asked = (0..).filter_map(|seed| {
            let input = technique.random_input(seed, &settings);
            let ((mut case, expected), dice) = (technique.decode(&input, &settings), Dice::of(&input));
            dice.choose_options(&mut case, expected.as_ref(), &Pace::default());
            dice.asks(&apalache.capabilities(), false, &case, expected.as_ref()).then_some(case)
        });
        let (cases, rate) =
            (asked.take(5).collect::<Vec<_>>(), number(&summary["inputs"]) / number(&summary["seconds"]));
        let fresh = fresh_rate(&mut apalache, &cases);
        println!("  {technique}: {rate:.2} inputs/s; fresh: {fresh:.2} inputs/s; ratio {:.1}", rate / fresh);
    }
}

/// Measures how much Apalache slows TLC down: ten minutes of `gbt` on both checkers, and five on TLC alone.
pub(crate) fn pace() {
    if apalache_class_path("the pace").is_some() {
        let [both, alone] = [("tlc,apalache", 10), ("tlc", 5)]
            .map(|(checkers, minutes)| Lab::new(checkers, "").run(&format!("--how=gbt --time {minutes}m --seed 1")));
        let [shared, solo] =
            [&both, &alone].map(|summary| number(&summary["checkers"][0]["runs"]) / number(&summary["seconds"]));
        let apalache = &both["checkers"][1];
        println!("  TLC: {shared:.1} inputs/s, alone {solo:.1}, ratio {:.2}", shared / solo);
        println!("  Apalache: {} inputs compared, to a depth of {}", apalache["compared"], apalache["deepest"]);
    }
}

/// Times a built target on one input from start to exit, with an empty cache and with a full one.
pub(crate) fn start() {
    let (target, lab) = (fuzz_target("gbt"), Lab::new("tlc", ""));
    lab.write("input", "");
    for cache in ["empty", "full"] {
        let (mut command, started) = (std::process::Command::new(&target), Instant::now());
        command.arg(lab.path("input")).envs([("TLAFUZZ_CACHE", lab.path("cache")), ("TLAFUZZ_CORPUS", lab.path("c"))]);
        command.env("TLAFUZZ_TLC", tlafuzz_testkit::tlc_class_path().joined()).env("TLAFUZZ_CHECKERS", "tlc");
        assert!(command.env("JAVA_HOME", tlafuzz_testkit::java().home()).output().expect("it runs").status.success());
        println!("  cache {cache}: {:.1?}", started.elapsed());
    }
}
