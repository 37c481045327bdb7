//! How soon fuzzing finds a real defect once its signature is off, or a planted fault.

use tlafuzz_core::Technique;
use tlafuzz_testkit::{apalache_class_path, faults, modes, tlc_class_path, workarounds};
use tlafuzz_triage::{Outcome, Signature};

use crate::fuzzing::Fuzzed;
use crate::lab::{Lab, is_wanted};

const LIMIT: &str = "-max_total_time=1200";

const MODULES: &str = "generator.kind = 'module'";
const BATCHES: &str = "generator.kind = 'expr'";
const ARRAYS: &str = "generator.kind = 'expr'\nworkflow.apalache.encodings = ['funArrays']";

/// The defects that were known before tlafuzz: the signature's id, the fuzz target, and its configuration.
const DEFECTS: [(&str, Technique, &str); 17] = [
    ("tlc-function-sets-on-empty-domain", Technique::PBT, BATCHES),
    ("tlc-lazy-function-as-sequence", Technique::PBT, ""),
    ("tlc-function-on-negative-interval", Technique::PBT, ""),
    ("tlc-stale-argument", Technique::PBT, MODULES),
    ("tlc-next-without-actions", Technique::PBT, MODULES),
    ("tlc-unchanged-through-instance", Technique::PBT, MODULES),
    ("tlc-unchanged-expression-under-enabled", Technique::PBT, MODULES),
    ("tlc-negated-temporal-formula", Technique::TEMPORAL, ""),
    ("tlc-constant-temporal-operand", Technique::TEMPORAL, ""),
    ("tlc-error-in-property-exits-zero", Technique::TEMPORAL, ""),
    ("apalache-constant-division-truncates", Technique::PBT, ""),
    ("apalache-lazy-powerset", Technique::PBT, ""),
    ("apalache-variant-filter-default-payload", Technique::PBT, ""),
    ("apalache-arrays-except-outside-domain", Technique::PBT, ARRAYS),
    ("apalache-empty-interval-stops-all-actions", Technique::PBT, MODULES),
    ("apalache-primed-membership-as-test", Technique::PBT, MODULES),
    ("apalache-eventually-in-conjunction", Technique::TEMPORAL, ""),
];

pub(crate) fn real() {
    for (id, target, config) in DEFECTS.into_iter().filter(|row| is_wanted(row.0)) {
        if id.starts_with("tlc") || apalache_class_path(id).is_some() {
            let (checker, lab) = (id.split('-').next().unwrap_or_default(), Lab::new("", ""));
            let others = Signature::shipped()
                .into_iter()
                .filter(|signature| signature.id() != id)
                .map(|signature| signature.to_string());
            lab.write("others.toml", &others.collect::<Vec<_>>().join("\n"));
            let others = lab.path("others.toml");
            let run = Fuzzed::configured(config, target, checker, &[LIMIT], &[("TLAFUZZ_SIGNATURES", others.as_ref())]);
            println!("  {id}: {}", run.account());
        }
    }
}

/// Fuzzes for five wrong-answer faults with `gbt`, and for three that `gbt` should miss with their techniques too.
pub(crate) fn planted() {
    let of_gbt = faults::WRONG_ANSWERS.map(|fault| (fault, vec![Technique::GBT]));
    let of_others = faults::BEYOND_GRAPHS.map(|(technique, fault)| (fault, vec![technique, Technique::GBT]));
    for (fault, targets) in of_gbt.into_iter().chain(of_others).filter(|row| is_wanted(row.0.name)) {
        for target in targets {
            let run = Fuzzed::run(target, "tlc", &["-runs=3000"], &[("TLAFUZZ_TLC", fault.jar().as_ref())]);
            println!("  {} by {target}: {}", fault.name, run.account());
        }
    }
}

/// Checks that no workaround hides a planted fault in its operator that shows on other operands.
pub(crate) fn beside_workarounds() {
    let (mut planted, mut found) = (0, 0);
    for neighbour in workarounds::ALL.iter().filter(|neighbour| is_wanted(neighbour.id)) {
        let id = neighbour.id;
        let Some(build) = (if id.starts_with("tlc") { Some(tlc_class_path()) } else { apalache_class_path(id) }) else {
            continue;
        };
        planted += 1;
        match neighbour.outcome(&build) {
            Ok(Outcome::Disagree(_)) => found += 1,
            Ok(other) => println!("  {id}: NO FINDING: it {other}"),
            Err(cause) => println!("  {id}: NOT PLANTED: {cause:#}"),
        }
    }
    println!("  {found} of {planted} are findings");
}

/// Plants a fault that only one group of modes shows, and counts the cases of that group until it is found.
pub(crate) fn in_modes() {
    for fault in modes::ALL.iter().filter(|fault| is_wanted(fault.option)) {
        let build = if fault.is_in_apalache() { apalache_class_path(fault.option) } else { Some(tlc_class_path()) };
        match build.map(|build| fault.first_finding(&build, 100)) {
            Some(Ok(Some((cases, _)))) => println!("  {}: found by case {cases}", fault.option),
            Some(Ok(None)) => println!("  {}: NOT FOUND", fault.option),
            Some(Err(cause)) => println!("  {}: NOT PLANTED: {cause:#}", fault.option),
            None => {}
        }
    }
}
