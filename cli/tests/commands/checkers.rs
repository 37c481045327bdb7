//! Checkers other than single-worker TLC. The command checker here is the real TLC too, behind a shell script.

use std::fs;

use tlafuzz_testkit::findings::with_value;
use tlafuzz_testkit::{faults, java, tlc_class_path};

use crate::Desk;

const COMMAND: &str = r#"
[workflow.commands.mine]
program = "./tlc.sh"
args = ["-config", "{config}", "{module}"]
ignore_deadlock_args = ["-deadlock"]
states = "{n} distinct states found"
lacks = ["wide-integers"]
ignores = ["constraints"]
timeout_sec = 60
verdicts = [
  { verdict = "pass", exit = 0 },
  { verdict = "counterexample", exit = 12 },
  { verdict = "fail", output = "Error: " },
]
"#;

fn with_command(class_path: &str) -> Desk {
    let desk = Desk::new().with("TLAFUZZ_CHECKERS", "mine").with("TLAFUZZ_CORPUS", "c");
    let java = format!("'{}' -XX:TieredStopAtLevel=1 -Duser.home=\"$HOME\"", java().tool("java").display());
    desk.write("c/config.toml", COMMAND);
    desk.write_script("c/tlc.sh", &format!("exec {java} -cp '{class_path}' tlc2.TLC \"$@\""));
    desk
}

const QUEUE: &str = "---- MODULE M ----\nEXTENDS Sequences\nVARIABLE s\nInit == s = <<1, 2>>\n\
    Next == s' = Append(Tail(s), Head(s))\nShort == Len(s) = 2\n====";

#[test]
fn a_command_is_judged_by_its_verdict_and_count_and_within_its_capabilities() {
    let desk = with_command(&tlc_class_path().to_string());
    desk.write("M.tla", QUEUE);
    let json = desk.run("check --json M.tla").is(0, &[]).json();
    assert_eq!(json["checkers"][0]["metrics"]["distinctStates"], 2);
    desk.write("M.cfg", "INIT Init NEXT Next CONSTRAINT Short");
    desk.run("check M.tla").is(3, &["it ignores constraints"]);
    desk.write("W.tla", with_value("Naturals", "65536 * 65536"));
    desk.write("W.cfg", "INIT Init NEXT Next");
    desk.run("check W.tla").is(3, &["lacks the capability wide-integers"]);
    desk.write("c/config.toml", COMMAND.replace("./tlc.sh", "./gone"));
    desk.run("check W.tla").is(2, &["`./gone` was not found"]);
}

#[test]
fn a_command_may_meet_an_undefined_term_before_a_violation_at_the_same_depth() {
    let desk = with_command("unused");
    desk.write("c/tlc.sh", "#!/bin/sh\necho 'Error: outside the domain'\nexit 1\n");
    let module = "---- MODULE M ----\nVARIABLE x\nInit == x \\in {0, 1}\nNext == x' = <<>>[1]\nInv == x = 0\n====";
    desk.write("M.tla", module);
    desk.run("check M.tla").is(3, &["perhaps from past the verdict"]);
    desk.write("M.tla", module.replace("<<>>[1]", "x"));
    desk.run("check M.tla").is(1, &["is wrong: refusal"]);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_faulty_command_gets_a_witness() {
    let desk = with_command(&faults::TAIL.class_path().to_string());
    desk.write("M.tla", QUEUE.replace("Short == Len(s) = 2", "Inv == Head(s) = 1"));
    desk.run("witness --as-is M.tla -o w").is(0, &["mine-missed-violation-tail"]);
    assert!(fs::read_to_string(desk.path("w/report.md")).unwrap().contains("The defect is there.\n(exit status 1)"));
    let good = with_command(&tlc_class_path().to_string());
    let script = std::process::Command::new(desk.path("w/run.sh")).arg(good.path("c/tlc.sh")).output().unwrap();
    assert!(script.status.success(), "{}", String::from_utf8_lossy(&script.stdout));
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn checkers_are_compared_where_nothing_is_predicted() {
    let open = "---- MODULE M ----\nEXTENDS Sequences\nVARIABLE s\nInit == s \\in {<<1, 2>>, CHOOSE t \\in {<<3>>, <<4>>} : TRUE}\n\
        Next == s' = s\n====";
    let desk = Desk::new().with("TLAFUZZ_CHECKERS", "tlc,tlcn");
    desk.write("M.tla", open);
    desk.run("check M.tla").is(3, &["unspecified", "tlcn ", " says the same as tlc "]);

    // The interpreter stops at the undefined successor, but can follow the trace that the right TLC finds first.
    let missed = "---- MODULE M ----\nEXTENDS Sequences\nVARIABLE s\nInit == s \\in {<<1, 2>>, <<5, 5>>}\n\
        Next == s' = IF s = <<5, 5>> THEN (CHOOSE t \\in {<<3>>, <<4>>} : TRUE) ELSE IF Len(s) = 2 THEN Tail(s) ELSE s\n\
        Inv == s /= <<2>>\n====";
    let desk = with_command(&faults::TAIL.class_path().to_string()).with("TLAFUZZ_CHECKERS", "tlc,mine");
    desk.write("M.tla", missed);
    desk.run("check M.tla").is(1, &["no prediction", "is wrong: missed violation", "expected: as tlc "]);
}

#[test]
fn several_workers_agree_with_the_interpreter() {
    let desk = Desk::new().with("TLAFUZZ_CHECKERS", "tlcn");
    let summary = desk.run("run --how=gbt --corpus c --runs 30 --seed 1 --json").is(0, &[]).json();
    // An input may meet a limit or a known defect.
    let count = |key: &str| summary["checkers"][0][key].as_u64().unwrap();
    assert!(
        count("runs") == 30 && count("compared") >= 27 && summary["checkers"][0]["outcomes"]["not_judged"] == 0,
        "{summary}"
    );
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn only_a_regression_fails_a_run_with_a_baseline() {
    let (faulty, good) = (faults::TAIL.jar(), tlc_class_path().to_string());
    let desk = Desk::new().with_stored_campaign().with("TLAFUZZ_TLC", &faulty);
    let run = |baseline: &str| format!("run --corpus c --runs 1 --seed 1 --baseline {baseline}");
    desk.run(&run(&good))
        .is(1, &["against the baseline: a regression", "changed since the baseline: tlc2.module.Sequences.Tail: "]);
    desk.run(&run(faulty.to_str().unwrap())).is(0, &["against the baseline: already there", "of them already there"]);
    desk.run(&run("c/.technique")).is(2, &["the baseline is neither Apalache nor TLC"]);
}

#[test]
fn a_jar_that_is_not_apalache_is_named() {
    let desk = Desk::new().with("TLAFUZZ_APALACHE", tlc_class_path().to_string());
    desk.write("M.tla", QUEUE);
    desk.with("TLAFUZZ_CHECKERS", "apalache").run("check M.tla").is(2, &["TLAFUZZ_APALACHE is not Apalache"]);
}

fn speaking_as_tlc(class_path: &str) -> Desk {
    let desk = with_command(class_path);
    desk.write("c/config.toml", "[workflow.commands.mine]\nprogram = './tlc.sh'\nformat = 'tlc'\ntimeout_sec = 60");
    desk
}

#[test]
fn a_command_that_speaks_as_tlc_is_judged_by_its_states() {
    let [sound, faulty] =
        [tlc_class_path(), faults::TAIL.class_path()].map(|build| speaking_as_tlc(&build.to_string()));
    for desk in [&sound, &faulty] {
        desk.write("M.tla", with_value("Sequences", "Tail(<<1, 2>>)"));
    }
    sound.run("check M.tla").is(0, &[]);
    faulty.run("check M.tla").is(1, &["wrong value", "x is <<1>> but should be <<2>>"]);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_change_that_no_input_reaches_is_named() {
    let changed = faults::plant(&tlc_class_path(), &["tlc2.TLC", "printUsage", "THROW", "0"]).unwrap();
    let desk = Desk::new().with("TLAFUZZ_TLC", changed);
    let line = format!("run --how=temporal --corpus c --runs 1 --seed 1 --baseline {}", tlc_class_path());
    desk.run(&line).is(0, &["changed since the baseline: tlc2.TLC.printUsage: never entered"]);
}
