use std::fs;
use std::process::Command;

use tlafuzz_testkit::findings::with_value;
use tlafuzz_testkit::{faults, java, tlc_class_path, wait_until};

use crate::{Desk, SMALL_GRAPHS};

fn names(desk: &Desk, folder: &str) -> Vec<String> {
    desk.files(folder).iter().map(|file| file.file_name().unwrap().to_string_lossy().into_owned()).collect()
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_seeded_run_repeats_exactly_and_the_next_resumes() {
    let desk = Desk::new();
    let run = |name: &str| {
        let mut summary =
            desk.run(&format!("run --how=gbt --corpus {name} --runs 32 --seed 1 --json")).is(0, &[]).json();
        summary["seconds"].take();
        summary["checkers"][0]["seconds"].take();
        (summary, names(&desk, &format!("{name}/corpus")))
    };
    let (first, second) = (run("a"), run("b"));
    // A stalled machine can hold up one search for three seconds, after which TLC reports its progress.
    assert!(first == second || [&first, &second].contains(&&run("c")), "{first:?}\n{second:?}");
    assert_eq!([&first.0["inputs"], &first.0["compared"], &first.0["findings"]], [32, 32, 0]);
    let edges = |summary: &serde_json::Value| summary["checkers"][0]["edges"].as_u64().unwrap();
    assert!(edges(&first.0) > 3_000 && first.1.len() > 10);

    let entries: Vec<_> = desk.entries("a/04quality-pass").iter().map(|entry| desk.envelope(entry)).collect();
    let mutant = entries.iter().find(|entry| entry["made"]["parent"].is_string()).unwrap();
    assert!(desk.path(&format!("a/04quality-pass/{}.cbor", mutant["made"]["parent"].as_str().unwrap())).is_file());
    let metrics = |entry: &serde_json::Value, name: &str| entry["checkers"][0]["metrics"][name].as_u64();
    assert!(entries.iter().all(|entry| metrics(entry, "projectedStates") <= metrics(entry, "distinctStates")));
    assert!(entries.iter().any(|entry| metrics(entry, "dataActions") > Some(5)));

    // Running the corpus again would take more inputs than these.
    let resumed = desk.run("run --corpus a --runs 8 --json").is(0, &[]).json();
    assert!(edges(&resumed) >= edges(&first.0), "{resumed}");
    desk.run("report --corpus a").is(0, &[]);
    assert!(desk.read("a/report.md").contains("40 inputs (gbt: 40)"));
}

#[test]
fn the_record_of_a_run_has_the_edges_that_a_reproducer_took() {
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::TAIL.jar());
    let head =
        "[[signature]]\nid = 'tail'\nchecker = 'tlc'\ndescription = 'd'\nfixed_in = '2.1'\nsymptom = 'wrong value'";
    let reproducer = with_value("Sequences", "Tail(<<1, 2>>)");
    desk.write("c/signatures.toml", format!("{head}\npattern = 'Tail(s)'\nreproducer = '''{reproducer}'''"));
    let summary = desk.run("run --how=temporal --corpus c --runs 2 --json").is(1, &[]).json();
    desk.run("export-db --corpus c").is(0, &[]);
    let database = rusqlite::Connection::open(desk.path("c/corpus.sqlite")).unwrap();
    let recorded: u64 = database.query_row("SELECT sum(covered) FROM classes", [], |row| row.get(0)).unwrap();
    assert_eq!(summary["checkers"][0]["edges"], recorded);
}

#[test]
fn all_shares_the_inputs_among_the_techniques() {
    let desk = Desk::new();
    desk.run("run --how=all --runs 20 --seed 1").is(0, &["20 inputs"]);
    assert_eq!(
        names(&desk, "corpus-all/corpus"),
        ["gbt", "guarded_gbt", "ill_formed", "library", "modes", "mt", "pbt", "silly", "syntax", "temporal"]
    );
    desk.run("report").is(0, &[]);
    assert!(desk.read("corpus-all/report.md").contains(
        "(gbt: 2, guarded\\_gbt: 2, ill\\_formed: 2, library: 2, modes: 2, mt: 2, pbt: 2, silly: 2, syntax: 2, temporal: 2)"
    ));
}

#[test]
fn a_killed_job_is_replaced_and_ctrl_c_ends_with_a_summary() {
    let desk = Desk::new();
    let mut run = desk.start("run --how=gbt --corpus c --jobs 2 --time 1h --seed 1 --json");
    let supervisor = run.0.id().to_string();
    wait_until("mutants are made", || !desk.files("c/corpus").is_empty());
    assert!(
        Command::new("pkill").args(["-KILL", "-n", "-P", &supervisor, "-f", "tlafuzz job"]).status().unwrap().success()
    );
    wait_until("the job is replaced", || desk.read("err").contains("starting anew"));
    assert!(Command::new("kill").args(["-INT", &supervisor]).status().unwrap().success());
    // The job may have been killed in the middle of proving a known defect.
    let status = run.0.wait().unwrap().code().unwrap();
    assert_eq!(
        status,
        if desk.read("err").contains("while it was being looked into") { 3 } else { 0 },
        "{}",
        desk.read("err")
    );
    assert!(serde_json::from_str::<serde_json::Value>(&desk.read("out")).unwrap()["compared"].as_u64() > Some(10));
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_cache_that_is_deleted_during_a_run_is_rebuilt() {
    let desk = Desk::new().with("TLAFUZZ_TLC", "").with("TLAFUZZ_CACHE", "cache").with("JAVA_HOME", java().home());
    desk.write("cache/tlc/tla2tools.jar", fs::read(faults::plant(&tlc_class_path(), &[]).unwrap()).unwrap());
    let run = desk.start("run --how=gbt --corpus c --time 1h --seed 1 --json");
    wait_until("mutants are made", || !desk.files("c/corpus").is_empty());
    fs::remove_dir_all(desk.path("cache")).unwrap();
    wait_until("it is rebuilt", || names(&desk, "cache").iter().any(|name| name.starts_with("rewritten-")));
    let kept = desk.files("c/corpus").len();
    wait_until("the run goes on", || desk.files("c/corpus").len() > kept + 1);
    let summary = run.stopped_once_it_says(&desk, "").is(0, &[]).json();
    assert!(desk.path("cache/tlc/tla2tools.jar").is_file() && desk.files("c/02tlc-crash").is_empty());
    assert_eq!(summary["flaky"], 0);
}

#[test]
fn goes_on_past_findings_files_each_defect_once_and_accept_sets_them_aside() {
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::UNION.jar());
    desk.write("c/config.toml", SMALL_GRAPHS);
    desk.write("c/corpus/a", with_value("Naturals", r"{1} \cup {2}"));
    desk.write("c/corpus/b", with_value("Naturals", r"<<{3, 4} \cup {5}>>"));
    let run = "run --how=gbt --corpus c --runs 3 --seed 1 --json";
    let summary = desk.run(run).is(1, &["is wrong: ", "findings/tlc-wrong-value-union: "]).json();
    let cases = desk.files("c/03aggregator-fail").into_iter().filter(|file| file.extension().unwrap() == "tla");
    let cases: Vec<String> = cases.map(|file| fs::read_to_string(file).unwrap()).collect();
    assert!(summary["findings"].as_u64().unwrap() > 1 && cases.len() > 1, "{summary}");
    assert!(cases.iter().all(|case| case.starts_with("\\* tlafuzz case, format 1\n")));
    assert_eq!(desk.files("c/findings"), [desk.path("c/findings/tlc-wrong-value-union")]);

    desk.write("c/signatures.toml", "# mine");
    desk.run("accept --corpus c").is(0, &["accepted tlc-wrong-value-union\n1 new in c/signatures.toml"]);
    desk.run("accept --corpus c").is(0, &["0 new"]);
    let accepted = fs::read_to_string(desk.path("c/signatures.toml")).unwrap();
    assert!(accepted.starts_with("# mine\n") && accepted.contains("rewrite = "), "{accepted}");
    let summary = desk.run(run).is(0, &[]).json();
    assert!(summary["known"].as_u64().unwrap() > 1, "{summary}");
    assert!(desk.entries("c/00-known-defects/tlc-wrong-value-union").len() > 1);
}
