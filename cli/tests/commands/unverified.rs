//! Nothing that looked wrong is dropped. The checker here is a script, since TLC cannot be made to misbehave on cue.

use std::fs;
use std::process::Command;

use tlafuzz_testkit::findings::with_value;
use tlafuzz_testkit::wait_until;

use crate::Desk;

const COMMAND: &str = r#"
[workflow.commands.mine]
program = "./mine.sh"
args = ["{module}"]
ignore_deadlock_args = []
trace = "trace.json"
timeout_sec = 1
verdicts = [{ verdict = "pass", exit = 0 }, { verdict = "counterexample", exit = 12 }, { verdict = "inconclusive", exit = 9 }]
"#;

/// A checker that gives up on generated modules, and passes any other that does not hold the number 77. `$n` counts its
/// runs on the rest, from 1.
fn desk(on_marked: &str) -> Desk {
    let desk = Desk::new().with("TLAFUZZ_CHECKERS", "mine").with("TLAFUZZ_CORPUS", "c");
    desk.write("c/config.toml", COMMAND);
    desk.write("M.tla", with_value("Naturals", "77"));
    behave(&desk, on_marked);
    desk
}

fn behave(desk: &Desk, on_marked: &str) {
    // A run first makes sure that the checker answers, and only then starts its record.
    let [log, started] = ["runs", "c/runs"].map(|name| desk.path(name).display().to_string());
    let script = format!(
        "[ \"$1\" != FuzzInput.tla ] || [ ! -e '{started}' ] || exit 9\ngrep -q -w 77 \"$1\" || exit 0\necho >>'{log}'\nn=$(wc -l <'{log}')\n{on_marked}"
    );
    desk.write_script("c/mine.sh", &script);
    desk.write("runs", "");
    fs::remove_dir_all(started).ok();
}

const RUN: &str = "run --how=gbt --seed 1 --json";

#[test]
fn a_garbled_or_missing_trace_is_a_wrong_trace() {
    let desk = desk("");
    desk.write("M.tla", with_value("Naturals", "77").replace("====", "Inv == x = 0\n===="));
    for (trace, status) in
        [(r#"echo '{"states": [{"x": 77}]}'"#, 0), ("echo garbage", 1), (r#"echo '{"states": [{}]}'"#, 1)]
    {
        behave(&desk, &format!("{trace} >trace.json; exit 12"));
        desk.run("check M.tla").is(status, &[if status == 0 { "agrees" } else { "is wrong: wrong trace" }]);
    }
    behave(&desk, "exit 12");
    desk.run("check M.tla").is(1, &["it writes no trace.json"]);
}

#[test]
fn a_timeout_kills_all_that_a_command_started() {
    let desk = desk("");
    behave(&desk, &format!("sleep 600 &\necho $! >>'{}'\nwait", desk.path("children").display()));
    desk.run("check M.tla").is(1, &["is wrong: hang"]);
    let is_alive = |child: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", child]).output().unwrap().stdout;
        !state.is_empty() && !state.contains(&b'Z')
    };
    let children = desk.read("children");
    wait_until("the children are gone", || !children.lines().any(is_alive));
    assert!(children.lines().count() > 1);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_confirmation_that_times_out_is_stored_listed_and_tried_again() {
    let desk = desk("[ \"$n\" -gt 1 ] || exit 3\nexec sleep 600");
    desk.write("c/00-inputs/case.tla", format!("\\* tlafuzz case, format 1\n{}", desk.read("M.tla")));
    desk.write("c/corpus/a", with_value("Naturals", "1"));
    desk.run(&format!("{RUN} --runs 2")).is(3, &["03aggregator-unverified/", "a new process gives no answer"]);
    fs::remove_file(desk.path("c/00-inputs/case.tla")).unwrap();
    desk.run("report").is(0, &[]);
    assert!(desk.read("c/report.md").contains("## Unverified"));

    behave(&desk, "exit 3");
    desk.run(&format!("{RUN} --runs 2")).is(1, &["is wrong: crash"]);
    assert!(desk.files("c/03aggregator-unverified").is_empty());
    let is_finding = |entry: &&std::path::PathBuf| desk.envelope(entry)["checkers"][0]["outcome"] == "disagree";
    assert_eq!(desk.entries("c/02mine-crash").iter().filter(is_finding).count(), 1);

    // Nor does a checker that has come to hang clear the finding.
    behave(&desk, "exec sleep 600");
    let answer = desk.run(&format!("{RUN} --runs 2"));
    assert!(answer.status != 0 && !answer.err.contains("is no finding now"), "{answer:?}");
}

#[test]
fn what_is_being_looked_into_when_a_run_ends_is_unverified() {
    let desk = desk("[ \"$n\" -gt 1 ] || exit 3\nexec sleep 600");
    desk.write("c/corpus/a", desk.read("M.tla"));
    desk.write("c/config.toml", COMMAND.replace("timeout_sec = 1", "timeout_sec = 300"));
    let run = desk.start(&format!("{RUN} --time 1h"));
    wait_until("the second run has begun", || desk.read("runs").len() > 1);
    let summary = run.stopped_once_it_says(&desk, "").is(3, &["the run ended while it was being looked into"]).json();
    assert_eq!(summary["checkers"][0]["outcomes"]["unverified"], 1);

    behave(&desk, "exit 0");
    desk.run(&format!("{RUN} --runs 2")).is(0, &[]);
    assert!(desk.files("c/03aggregator-unverified").is_empty());
}

#[test]
fn a_finding_that_never_shows_again_keeps_a_folder() {
    let desk = desk("[ \"$n\" -gt 1 ] || exit 3");
    desk.write("c/00-inputs/M.tla", desk.read("M.tla"));
    desk.write("c/corpus/a", with_value("Naturals", "1"));
    desk.run(&format!("{RUN} --runs 2")).is(1, &["findings/mine-crash-unshrunk: "]);
    assert!(desk.path("c/findings/mine-crash-unshrunk/run.sh").is_file());

    // One time in three is enough to take it up again.
    fs::remove_file(desk.path("c/00-inputs/M.tla")).unwrap();
    behave(&desk, "[ $((n % 3)) -ne 0 ] || exit 3");
    desk.run(&format!("{RUN} --runs 2")).is(1, &["is wrong: crash"]);
}

#[test]
fn a_new_process_that_is_wrong_in_another_way_gives_its_own_symptom() {
    let desk = desk("[ \"$n\" -gt 1 ] || exit 3\nexit 12");
    desk.write("case.tla", format!("\\* tlafuzz case, format 1\n{}", desk.read("M.tla")));
    let answer = desk.run("check --json case.tla").is(1, &["is wrong: false violation"]);
    assert_eq!(answer.json()["checkers"][0]["id"], "mine-false-violation");
}
