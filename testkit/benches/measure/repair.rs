//! `tlafuzz explain` on planted faults, and `tlafuzz repair` on mistakes in small specifications.

use std::collections::HashSet;
use std::fs;
use std::process::Stdio;
use std::time::Instant;

use tlafuzz_core::State;
use tlafuzz_testkit::findings::{hits, read};
use tlafuzz_testkit::specs::{self, MISTAKES};
use tlafuzz_testkit::{faults, triager};

use crate::lab::Lab;

/// Runs `tlafuzz explain` for each planted fault, on the first random graph case that shows it, unshrunk.
pub(crate) fn explain() {
    let (lab, mut right) = (Lab::new("tlc", ""), 0);
    for fault in faults::IN_OPERATORS {
        let (_, case) = hits(&mut triager(fault.class_path(), &[])).next().expect("some case shows the fault");
        lab.write("case.tla", &case.to_string());
        let output = lab.command("explain case.tla").env("TLAFUZZ_TLC", fault.jar()).stdout(Stdio::piped()).output();
        let said = String::from_utf8_lossy(&output.expect("tlafuzz runs").stdout).into_owned();
        let operator = said.lines().find_map(|line| line.strip_prefix("operator: "));
        right += usize::from(operator == Some(fault.name));
        println!("  {}: {}", fault.name, operator.unwrap_or("none"));
    }
    println!("  the faulty operator is named for {right} of {}", faults::IN_OPERATORS.len());
}

fn states(module: &str) -> HashSet<State> {
    read(module).predict().expect("a prediction").states().map(|(state, _)| state.clone()).collect()
}

pub(crate) fn repair() {
    let (mut repaired, mut restored, mut longest) = (0, 0, 0.0);
    for mistake in MISTAKES {
        let (lab, name, started) = (Lab::new("tlc", ""), mistake[0], Instant::now());
        lab.write("M.tla", &specs::mistaken(mistake));
        lab.command("repair M.tla -o fixed.tla").status().expect("tlafuzz runs");
        longest = started.elapsed().as_secs_f64().max(longest);
        let fixed = fs::read_to_string(lab.path("fixed.tla")).ok();
        repaired += usize::from(fixed.is_some());
        match fixed {
            Some(fixed) if states(&fixed) == states(&specs::text(name)) => restored += 1,
            fixed => println!("  {mistake:?}:\n{}{}", lab.log(), fixed.unwrap_or_default()),
        }
    }
    println!(
        "  of {} mistakes, {repaired} are repaired, {restored} with the original's states; the slowest takes {longest:.1} s",
        MISTAKES.len()
    );
}
