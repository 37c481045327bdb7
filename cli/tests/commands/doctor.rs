use tlafuzz_testkit::{faults, tlc_class_path};
use tlafuzz_triage::Signature;

use crate::Desk;

#[test]
fn shows_the_build_and_passes_the_self_test() {
    let (hash, id) = (tlc_class_path().sha256().unwrap(), "tlc-naturals-division-rounds-up");
    // The reproducers of all signatures would take a minute.
    let desk = Desk::new().with("TLAFUZZ_SIGNATURES", "one.toml");
    desk.write("one.toml", Signature::shipped().iter().find(|signature| signature.id() == id).unwrap().to_string());
    desk.run("doctor").is(0, &["java ", "\ntlc ", &hash, "self-test: passed", &format!("signature {id}: active")]);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_wrong_or_useless_checker_fails_the_self_test() {
    Desk::new().with("TLAFUZZ_TLC", faults::PLUS.jar()).run("doctor").is(2, &["fails the self-test"]);
    Desk::new().with("TLAFUZZ_TLC", faults::REFUSES_ALL.jar()).run("doctor").is(2, &["refuses nearly every input"]);
}

#[test]
fn without_tlc_one_line_says_what_to_run() {
    let desk = Desk::new().with("TLAFUZZ_CACHE", "cache").with("TLAFUZZ_TLC", "");
    let desk = desk.with("JAVA_HOME", tlafuzz_testkit::java().home());
    for command in ["doctor", "run --how=gbt --runs 5"] {
        assert_eq!(desk.run(command).is(2, &["TLC was not found: run `tlafuzz install`"]).err.lines().count(), 1);
    }
}
