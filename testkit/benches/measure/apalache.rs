//! Apalache's type checker on random cases.

use tlafuzz_oracles::{ApalacheSettings, Checker};
use tlafuzz_testkit::{apalache_class_path, sample, start_apalache};

/// Counts the random cases within Apalache's capabilities that pass its type checker.
pub(crate) fn types() {
    const CASES: usize = 500;
    let Some(class_path) = apalache_class_path("this measurement") else { return };
    let (mut apalache, mut typed) = (start_apalache(class_path, &ApalacheSettings::default()), 0);
    for (seed, mut case, _) in sample::cases_for(&apalache).take(CASES) {
        tlafuzz_oracles::LENGTH.set(case.options_mut(), 0);
        let report = apalache.run(&case).expect("Apalache runs");
        match report.output.contains("All expressions are typed") && !report.output.contains("non-polymorphic") {
            true => typed += 1,
            false => println!("  seed {seed}: {}", report.ending),
        }
    }
    println!("  {CASES} random cases: {typed} type-check");
}
