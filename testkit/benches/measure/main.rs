//! The measurements of `scripts/bench`. With no argument it makes them all; otherwise those that are named.

mod apalache;
mod campaigns;
mod defects;
mod detection;
mod first_finding;
mod fuzzing;
mod guidance;
mod lab;
mod localising;
mod reach;
mod reading;
mod real_bugs;
mod repair;
mod shrinking;
mod speed;

use std::time::{Duration, Instant};

use tlafuzz_core::{Case, Prediction, Settings, Technique};
use tlafuzz_oracles::{Checker, Ending, Failure, Judgement, TlcSettings, judge};
use tlafuzz_testkit::sample::{self, median};
use tlafuzz_testkit::{are_identical, start_tlc, steadiness, temporal, tlc, tlc_class_path};

/// Inputs after which the JIT has mostly settled.
const WARM_UP: u64 = 1_500;

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let measurements: &[(&str, fn())] = &[
        ("real-bugs", real_bugs::alone),
        ("real-bugs-baseline", real_bugs::against_baseline),
        ("workarounds", defects::beside_workarounds),
        ("modes", defects::in_modes),
        ("generator", generator),
        ("warm", warm),
        ("steady", steady),
        ("speed", speed::on_tlc),
        ("batches", speed::of_batches),
        ("start", speed::start),
        ("faults", defects::planted),
        ("detection", detection::sampled_faults),
        ("localise", localising::planted),
        ("coverage", reach::coverage),
        ("feedback", guidance::feedback),
        ("race-real", guidance::race_to_real_bugs),
        ("race-planted", guidance::race_to_planted_faults),
        ("lassos", lassos),
        ("explain", repair::explain),
        ("repair", repair::repair),
        ("reader", reading::round_trips),
        ("examples", reading::examples),
        ("shrink", shrinking::crashers),
        ("ids", shrinking::ids),
        ("defects", defects::real),
        ("kills", campaigns::kills),
        ("soak", campaigns::soak),
        ("apalache-types", apalache::types),
        ("apalache-speed", speed::on_apalache),
        ("pace", speed::pace),
    ];
    for name in &named {
        assert!(measurements.iter().any(|(known, _)| known == name), "there is no measurement `{name}`");
    }
    println!("{}, {} cores", tlc().build(), std::thread::available_parallelism().map_or(1, usize::from));
    for (name, measure) in measurements {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            measure();
        }
    }
}

fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole as f64)
}

fn print_size(cases: &[(Case, Prediction)]) {
    let states = median(cases.iter().map(|(_, prediction)| prediction.states().len()));
    let bytes = median(cases.iter().map(|(case, _)| case.files()[0].1.len()));
    println!("  median case: {states} states, {bytes} bytes of TLA+");
}

/// Measures how often TLC accepts and agrees on the cases of random bytes, and how rich those cases are.
fn generator() {
    let (mut tlc, cases): (_, Vec<_>) = (tlc(), (0..1_000).map(sample::case).collect());
    let (mut unparsed, mut failed, mut agreed) = (0, 0, 0);
    for (case, prediction) in &cases {
        let report = tlc.run(case).expect("TLC runs");
        unparsed += usize::from(matches!(report.ending, Ending::Failed(Failure::FrontEnd, _)));
        failed += usize::from(!matches!(report.ending, Ending::Verdict(_)));
        agreed += usize::from(matches!(judge(case, Ok(prediction), &report), Judgement::Agree));
    }
    let reads: Vec<bool> = cases.iter().flat_map(|(case, _)| sample::node_actions_read(case)).collect();
    println!("  {} random inputs: SANY refuses {unparsed}, TLC fails on {failed}, and agrees on {agreed}", cases.len());
    println!(
        "  node actions that read a variable: {}",
        percent(reads.iter().filter(|reads| **reads).count(), reads.len())
    );
    println!(
        "  median distinct data valuations: {}",
        median(cases.iter().map(|(_, prediction)| sample::data_valuations(prediction)))
    );
    print_size(&cases);
}

/// Compares warm and fresh runs on the same cases: their speed, and whether they say the same.
fn warm() {
    let mut settings = TlcSettings::default();
    settings.is_long_lived = true;
    let (mut tlc, mut cases): (_, Vec<_>) =
        (start_tlc(tlc_class_path(), &settings), (0..300).map(sample::case).collect());
    (0..WARM_UP).for_each(|seed| drop(tlc.run(&sample::case(10_000 + seed).0)));
    fastrand::Rng::with_seed(1).shuffle(&mut cases);
    let (mut warm_time, mut fresh_time, mut identical) = (Duration::ZERO, Duration::ZERO, 0);
    // Alternate in turns of ten, so that the machine's load affects both alike.
    for turn in cases.chunks(10) {
        let started = Instant::now();
        let warm: Vec<_> = turn.iter().map(|(case, _)| tlc.run(case).expect("TLC runs")).collect();
        warm_time += started.elapsed();
        for ((case, _), warm) in turn.iter().zip(warm) {
            let started = Instant::now();
            let fresh = tlc.run_fresh(case).expect("TLC runs");
            fresh_time += started.elapsed();
            identical += usize::from(are_identical(&warm, &fresh));
        }
    }
    let rate = |time: Duration| cases.len() as f64 / time.as_secs_f64();
    println!("  identical verdict, states and output: {identical} of {} shuffled cases", cases.len());
    println!(
        "  warm: {:.1} inputs/s; fresh: {:.2} inputs/s; ratio {:.1}",
        rate(warm_time),
        rate(fresh_time),
        rate(warm_time) / rate(fresh_time)
    );
    print_size(&cases);
}

/// Lists the edges whose counts depend on the clock or the scheduler. They show best on a busy machine.
fn steady() {
    const CASES: usize = 200;
    let settings = Settings::default();
    for technique in Technique::ALL.iter().copied().filter(|technique| lab::is_wanted(&format!("/{technique}"))) {
        let cases: Vec<_> =
            sample::cases(technique, &settings).take(CASES).map(|decoded| decoded.0.without_variant()).collect();
        let unsteady = steadiness::unsteady_edges(&cases);
        println!("  {technique}: {} edges differ between two workers on any of {CASES} cases", unsteady.len());
        unsteady.iter().for_each(|((class, edge), count)| println!("    {class}, edge {edge}: {count} cases"));
    }
}

/// Cross-checks the decision procedure for properties with the naive evaluator.
fn lassos() {
    const PAIRS: usize = 100_000;
    let counts = temporal::cross_check(PAIRS);
    counts.contradictions.iter().for_each(|case| println!("{case}"));
    println!(
        "  {PAIRS} pairs: {} contradictions; {} hold, {} are violated, and fairness decides {}",
        counts.contradictions.len(),
        percent(counts.holding, PAIRS),
        percent(counts.violated, PAIRS),
        percent(counts.hanging_on_fairness, PAIRS)
    );
}
