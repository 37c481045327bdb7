//! The GitHub Action's script, with a release in a local folder.

use std::process::Command;

use tlafuzz_oracles::sha256;
use tlafuzz_testkit::findings::with_value;
use tlafuzz_testkit::{faults, root, tlc_class_path};

use crate::Desk;

#[test]
fn the_action_checks_the_release_and_puts_a_regression_in_the_summary() {
    let desk = Desk::new();
    let tuple = Command::new("rustc").args(["--print", "host-tuple"]).output().unwrap().stdout;
    let archive = format!("tlafuzz-{}.tar.gz", String::from_utf8_lossy(&tuple).trim());
    // A run by count ends as soon as the dropped file is judged and shrunk.
    let binary = env!("CARGO_BIN_EXE_tlafuzz");
    desk.write_script("tlafuzz", &format!("[ $1 != run ] || set -- \"$@\" --runs 1\nexec {binary} \"$@\""));
    assert!(
        Command::new("tar").args(["-czf", &archive, "tlafuzz"]).current_dir(desk.path("")).status().unwrap().success()
    );
    desk.write("tlafuzz-campaign/00-inputs/M.tla", with_value("Sequences", "Tail(<<1, 2>>)"));
    let act = |hash: String| {
        desk.write(&format!("{archive}.sha256"), format!("{hash}  {archive}\n"));
        let mut action = Command::new(root().join("scripts/action"));
        action.arg(faults::TAIL.jar()).args([&tlc_class_path().to_string(), "10m"]).current_dir(desk.path(""));
        action
            .env("TLAFUZZ_RELEASE", format!("file://{}", desk.path("").display()))
            .env("GITHUB_STEP_SUMMARY", "summary")
            // Their reproducers would take minutes on two builds.
            .env("TLAFUZZ_SIGNATURES", "none");
        action.output().unwrap()
    };
    let forged = act(sha256("another"));
    assert!(
        String::from_utf8_lossy(&forged.stderr).contains("does not have its SHA-256")
            && forged.status.code() == Some(2)
    );
    let output = act(sha256(std::fs::read(desk.path(&archive)).unwrap()));
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(desk.read("summary").contains("tlc-wrong-value-tail"), "{}", desk.read("summary"));
}
