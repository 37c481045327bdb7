//! Helpers for the tests and benchmarks, which all run the real TLC that `tlafuzz doctor` shows.

pub mod breakdowns;
pub mod faults;
pub mod findings;
pub mod modes;
pub mod sample;
pub mod specs;
pub mod steadiness;
pub mod temporal;
pub mod workarounds;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tlafuzz_oracles::{Apalache, ApalacheSettings, Cache, ClassPath, Java, Report, Tlc, TlcSettings};
use tlafuzz_triage::{Signature, Triager};

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace")
}

fn cache() -> Cache {
    Cache::from_env().expect("a cache")
}

/// The JDK.
pub fn java() -> Java {
    Java::find(&cache()).expect("scripts/test installs a JDK")
}

/// The unmodified TLC.
pub fn tlc_class_path() -> ClassPath {
    Tlc::locate(&cache(), None).expect("scripts/test installs TLC")
}

/// The unmodified TLC, started.
pub fn tlc() -> Tlc {
    start_tlc(tlc_class_path(), &TlcSettings::default())
}

/// Starts a build of TLC.
pub fn start_tlc(class_path: ClassPath, settings: &TlcSettings) -> Tlc {
    Tlc::start(&java(), &cache(), class_path, settings).expect("TLC starts")
}

/// Starts a build of TLC in a triager with these signatures.
pub fn triager(class_path: ClassPath, signatures: &[Signature]) -> Triager {
    Triager::new(Box::new(start_tlc(class_path, &TlcSettings::default())), signatures)
}

/// Reports a skipped test directly on stderr, where the test harness cannot capture it.
pub fn say_skipped(since: &str, what: &str) {
    writeln!(std::io::stderr(), "*** SKIPPED, since {since}: {what} ***").ok();
}

/// The unmodified Apalache, if there is one. If not, reports `for_what` as skipped.
pub fn apalache_class_path(for_what: &str) -> Option<ClassPath> {
    let found = Apalache::locate(&cache(), None).expect("TLAFUZZ_APALACHE names an Apalache");
    if found.is_none() {
        say_skipped("there is no Apalache", for_what);
    }
    found
}

/// Starts a build of Apalache.
pub fn start_apalache(class_path: ClassPath, settings: &ApalacheSettings) -> Apalache {
    Apalache::start(&java(), &cache(), class_path, settings).expect("Apalache starts")
}

/// `cargo fuzz`, run from the checkout as a user would run it.
pub fn cargo_fuzz(args: &[&str]) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(root()).env("RUST_BACKTRACE", "0").env("TLAFUZZ_CHECKERS", "tlc").arg("fuzz").args(args);
    command
}

/// Builds the fuzz targets, and returns the binary of one.
pub fn fuzz_target(name: &str) -> PathBuf {
    assert!(cargo_fuzz(&["build"]).status().expect("scripts/test installs cargo-fuzz").success());
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output().expect("rustc runs").stdout;
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from);
    target.join(String::from_utf8_lossy(&host).trim()).join("release").join(name)
}

/// Polls until a condition holds. The limit only keeps a broken test from hanging.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// TLC's output as raw text, less what depends on the clock or the process.
pub fn steady_output(report: &Report) -> String {
    // The banners, the start and end times, progress, and statistics that are printed only after some time.
    const UNSTEADY: [&str; 9] = ["2262", "2187", "2185", "2186", "2190", "2192", "2200", "2267", "2269"];
    let is_unsteady = |block: &&str| UNSTEADY.iter().any(|code| block.starts_with(&format!("{code}:")));
    let blocks = report.output.split("@!@!@STARTMSG ").filter(|block| !is_unsteady(block));
    blocks.flat_map(str::lines).filter(|line| !line.starts_with("Parsing file")).collect::<Vec<_>>().join("\n")
}

/// Whether two reports on one case say the same, down to the text.
pub fn are_identical(left: &Report, right: &Report) -> bool {
    (&left.ending, &left.states, steady_output(left)) == (&right.ending, &right.states, steady_output(right))
}
