use tlafuzz_testkit::faults;

use crate::Desk;

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn compares_an_entry_tlcs_output_and_the_right_trace() {
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::TAIL.jar());
    let module = "---- MODULE M ----\nEXTENDS Sequences\nVARIABLE s\nInit == s = <<1, 2>>\nNext == s' = Tail(s)\nInv == Len(s) = 2\n====";
    desk.write("c/corpus/seed", module);
    desk.run("run --how=gbt --corpus c --runs 3").is(1, &[]);
    let stem = format!("c/03aggregator-fail/{}", tlafuzz_oracles::sha256(module));

    assert_eq!(desk.run(&format!("diff {stem}.cbor {stem}.txt")).is(0, &[]).out, "");
    desk.run(&format!("diff {stem}.txt {stem}.tla")).is(1, &["at step 1, s is <<1>> in c/", " but <<2>> in c/"]);
    desk.run(&format!("check {stem}.cbor")).is(1, &["is wrong: wrong value"]);
    desk.write("cut.cbor", &std::fs::read(desk.path(&format!("{stem}.cbor"))).unwrap()[..40]);
    desk.run("diff cut.cbor c/.technique").is(2, &["cut.cbor: it is damaged"]);
    desk.run("diff c/.technique gone").is(2, &["it holds no trace"]);
}
