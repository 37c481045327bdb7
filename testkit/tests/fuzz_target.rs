//! The fuzz target as cargo-fuzz builds it: coverage, findings, broken set-ups, and being killed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::LazyLock;

use tempfile::TempDir;
use tlafuzz_core::Technique;
use tlafuzz_testkit::{cargo_fuzz, faults, findings, fuzz_target, java, root, sample, triager, wait_until};

static GBT: LazyLock<PathBuf> = LazyLock::new(|| fuzz_target("gbt"));

/// A folder that holds all that one run writes, its temporary files too.
struct Run(TempDir);

impl Run {
    fn new() -> Run {
        let run = Run(tempfile::tempdir().unwrap());
        ["tmp", "artifacts", "corpus"].iter().for_each(|name| fs::create_dir(run.path(name)).unwrap());
        run
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn files(&self, name: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(name)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&*GBT);
        command
            .current_dir(self.0.path())
            .env("TMPDIR", self.path("tmp"))
            .env("TLAFUZZ_CORPUS", "campaign")
            .env("TLAFUZZ_CHECKERS", "tlc");
        command
            .args(["-seed=1", "-artifact_prefix=artifacts/"])
            .args(args)
            .stderr(File::create(self.path("log")).unwrap());
        command
    }

    fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    /// The JVMs that work in this run's temporary folder.
    fn jvms(&self, main_class: &str) -> Vec<String> {
        let listing = Command::new("ps").args(["-Aww", "-o", "pid=,args="]).output().unwrap().stdout;
        let flag = format!("-Djava.io.tmpdir={}", self.path("tmp").display());
        let listing = String::from_utf8_lossy(&listing);
        listing
            .lines()
            .filter(|line| line.contains(&flag) && line.contains(main_class))
            .filter_map(|line| line.split_whitespace().next())
            .map(String::from)
            .collect()
    }

    fn start_fuzzing(&self, runs: &str) -> Child {
        let child = self.command(&[runs, "corpus"]).spawn().unwrap();
        wait_until("the seeds are done", || self.log().contains("INITED"));
        child
    }
}

fn signal(name: &str, process: &str) {
    assert!(Command::new("kill").args([name, process]).status().unwrap().success());
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn coverage_is_tlcs_and_grows_even_after_the_worker_is_killed() {
    let run = Run::new();
    let mut fuzzer = run.start_fuzzing("-runs=150");
    let workers = run.jvms("");
    assert_eq!(workers.len(), 1);
    signal("-KILL", &workers[0]);
    assert!(fuzzer.wait().unwrap().success(), "{}", run.log());

    let log = run.log();
    let coverage: Vec<usize> =
        log.lines().filter_map(|line| line.split_once(" cov: ")?.1.split(' ').next()?.parse().ok()).collect();
    assert!(coverage[0] < coverage[coverage.len() - 1], "{log}");
    let summary = log.lines().last().unwrap();
    let edges: usize = summary.split_once("tlc: ").unwrap().1.split(' ').take(3).flat_map(str::parse::<usize>).sum();
    // libFuzzer discards the coverage of its first, empty input.
    assert!(summary.contains("100.0% compared") && edges.abs_diff(coverage[coverage.len() - 1]) < 50, "{log}");
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn nothing_is_left_after_the_fuzzer_is_killed_or_interrupted() {
    for name in ["-KILL", "-INT"] {
        let run = Run::new();
        let mut fuzzer = run.start_fuzzing("-runs=100000");
        assert_eq!((run.jvms("").len(), run.files("tmp").len()), (1, 1));
        signal(name, &fuzzer.id().to_string());
        fuzzer.wait().unwrap();
        wait_until("the JVM and its folder are gone", || run.jvms("").is_empty() && run.files("tmp").is_empty());
    }
}

#[test]
fn a_finding_panics_with_an_account_and_its_artifact_replays() {
    let (run, jar) = (Run::new(), faults::TAIL.jar());
    assert!(!run.command(&["-runs=3000", "corpus"]).env("TLAFUZZ_TLC", &jar).status().unwrap().success());
    let log = run.log();
    for part in [
        "\nthread 'gbt' panicked at 'FuzzerHash=tlc-wrong-value-tail'\ntlc ",
        "is wrong: wrong value",
        "\n  expected: ",
        "\n  reported: ",
        "\n  first difference: at step ",
    ] {
        assert!(log.contains(part), "{log}");
    }
    let case_file = log.lines().find_map(|line| line.strip_prefix("  case file: ")).unwrap();
    assert!(fs::read_to_string(run.path(case_file)).unwrap().contains("Tail("));

    let artifact = run.files("artifacts").remove(0);
    assert!(!run.command(&[]).arg(&artifact).env("TLAFUZZ_TLC", &jar).status().unwrap().success());
    assert!(run.command(&[]).arg(&artifact).status().unwrap().success(), "{}", run.log());
}

#[test]
fn tmin_leaves_a_few_lines_that_replay_and_files_the_finding() {
    let (run, jar) = (Run::new(), faults::EXCEPT.jar());
    let (seed, _) = findings::hits(&mut triager(faults::EXCEPT.class_path(), &[])).next().unwrap();
    fs::write(run.path("crash-1"), sample::input(seed)).unwrap();
    let tmin = |tlc: Option<&PathBuf>| {
        let mut command = cargo_fuzz(&["tmin", "gbt"]);
        command
            .arg(run.path("crash-1"))
            .arg("--")
            .arg(format!("-artifact_prefix={}/", run.path("artifacts").display()));
        command.env("TLAFUZZ_CORPUS", run.path("campaign")).envs(tlc.map(|jar| ("TLAFUZZ_TLC", jar))).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&tmin(None).stderr).contains("there is nothing to shrink: tlc "));
    assert!(run.files("artifacts").is_empty() && tmin(Some(&jar)).status.success());

    let shrunk = run.path("artifacts/minimized-from-1");
    let text = fs::read_to_string(&shrunk).unwrap();
    assert!(findings::module_lines(&text) <= 10 && text.contains("EXCEPT"), "{text}");
    assert!(run.path("campaign/findings/tlc-wrong-value-except-record/run.sh").is_file());
    assert!(!run.command(&[]).arg(&shrunk).env("TLAFUZZ_TLC", &jar).status().unwrap().success());
    assert!(run.command(&[]).arg(&shrunk).status().unwrap().success(), "{}", run.log());
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn parallel_jobs_keep_their_jvms_and_cmin_keeps_what_adds_coverage() {
    let run = Run::new();
    let mut fuzzer = run.command(&["-fork=2", "-runs=80", "corpus"]).spawn().unwrap();
    let mut jvms = BTreeSet::new();
    wait_until("the jobs are done", || {
        jvms.extend(run.jvms("tlafuzz.worker.Worker"));
        fuzzer.try_wait().unwrap().is_some()
    });
    assert!(fuzzer.wait().unwrap().success() && jvms.len() == 2, "{jvms:?}\n{}", run.log());
    assert_eq!(run.log().matches("Done ").count(), 2);

    let inputs = run.files("corpus");
    // Of a module that is there twice, one copy adds nothing.
    ["", " "].iter().for_each(|end| {
        fs::write(run.path(&format!("corpus/m{}", end.len())), findings::with_value("Naturals", "1") + end).unwrap()
    });
    let mut cmin = cargo_fuzz(&["cmin", "gbt"]);
    assert!(
        cmin.arg(run.path("corpus")).env("TLAFUZZ_CORPUS", run.path("campaign")).output().unwrap().status.success()
    );
    assert!((inputs.len() / 2..=inputs.len() + 1).contains(&run.files("corpus").len()));
}

#[test]
fn the_default_campaign_is_set_aside_when_its_rules_change_and_a_dropped_finding_panics() {
    let (run, campaign) = (Run::new(), "fuzz/campaigns/gbt");
    for (name, text) in [
        (".rewrite-library", "Mine 0123"),
        ("03aggregator-fail/old.cbor", ""),
        ("00-inputs/M.tla", &findings::with_value("Sequences", "Tail(<<1, 2>>)")),
    ] {
        let file = run.path(campaign).join(name);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap();
    }
    let fuzz =
        |named| run.command(&["-runs=1"]).env("TLAFUZZ_CORPUS", named).env("TLAFUZZ_TLC", faults::TAIL.jar()).status();
    assert_eq!(fuzz(campaign).unwrap().code(), Some(2));
    assert!(!fuzz("").unwrap().success() && run.log().contains("FuzzerHash=tlc-wrong-value-tail"), "{}", run.log());
    assert!(run.path("fuzz/campaigns/gbt.old-1/03aggregator-fail/old.cbor").is_file());
}

#[test]
fn what_is_built_for_oss_fuzz_runs_elsewhere_without_java_or_a_cache() {
    let run = Run::new();
    let mut build = Command::new(root().join("scripts/oss-fuzz-build"));
    build.env("OUT", run.path("built")).env("JAVA_HOME", java().home()).env("TLAFUZZ_CHECKERS", "tlc");
    let built =
        build.env("TLAFUZZ_TLC", faults::TAIL.jar()).env("TLAFUZZ_BINARIES", GBT.parent().unwrap()).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    fs::rename(run.path("built"), run.path("out")).unwrap();
    fs::write(run.path("crasher"), findings::with_value("Sequences", "Tail(<<1, 2>>)")).unwrap();
    let before = (run.files("out").len(), run.files("out/tlafuzz-cache").len());
    let on_bot = |name: &str, arg: &str| {
        let mut target = Command::new(run.path("out").join(name));
        target.arg(arg).env_clear().env("TMPDIR", run.path("tmp")).env("HOME", "/nowhere").current_dir(run.path("out"));
        String::from_utf8_lossy(&target.output().unwrap().stderr).into_owned()
    };
    let log = on_bot("pbt_tlc", "-runs=0");
    assert!(log.contains("out/tlafuzz-cache/tlc/") && log.contains("100.0% compared"), "{log}");
    let log = on_bot("gbt_tlc", "../crasher");
    assert!(log.contains("FuzzerHash=tlc-wrong-value-tail") && log.contains("---- MODULE M ----"), "{log}");
    assert_eq!(before, (run.files("out").len(), run.files("out/tlafuzz-cache").len()));
    wait_until("the temporary folders are gone", || run.files("tmp").is_empty());
}

#[test]
fn a_broken_set_up_is_one_line_and_no_artifact() {
    let elsewhere = Run::new();
    fs::write(elsewhere.path("text.jar"), "not a jar").unwrap();
    for (variable, value, expected) in [
        ("TLAFUZZ_TLC", elsewhere.path("missing.jar"), "missing.jar does not exist"),
        ("TLAFUZZ_TLC", elsewhere.path("text.jar"), "text.jar is not a jar"),
        ("TLAFUZZ_TLC", elsewhere.path("corpus"), "has no class tlc2.TLC"),
        ("TLAFUZZ_TLC", faults::REFUSES_ALL.jar(), "refuses nearly every input"),
        ("TLAFUZZ_CHECKERS", "spin".into(), "there is no checker `spin`"),
    ] {
        let run = Run::new();
        assert_eq!(run.command(&["-runs=100", "corpus"]).env(variable, value).status().unwrap().code(), Some(2));
        let log = run.log();
        assert!(log.lines().count() == 1 && log.contains(expected), "{log}");
        assert!(run.files("artifacts").is_empty());
    }
}

#[test]
fn fmt_shows_the_case_without_a_checker() {
    let run = Run::new();
    fs::write(run.path("input"), sample::input(1)).unwrap();
    let output = cargo_fuzz(&["fmt", "gbt"]).arg(run.path("input")).env("TLAFUZZ_TLC", "/missing").output().unwrap();
    let (text, (case, prediction)) = (String::from_utf8_lossy(&output.stderr), sample::paced_case(1));
    assert!(text.contains(&case.describe(Ok(&prediction))), "{text}");
}

#[test]
fn text_is_an_input_and_unreadable_text_is_an_error_only_when_replayed() {
    let run = Run::new();
    fs::write(run.path("corpus/case.tla"), sample::case(1).0.to_string()).unwrap();
    fs::write(run.path("corpus/bad.tla"), "---- MODULE M ----\nA == (\n====").unwrap();
    assert!(run.command(&["-runs=30", "corpus"]).status().unwrap().success(), "{}", run.log());
    assert!(run.command(&["corpus/case.tla"]).status().unwrap().success());
    assert!(run.log().contains("100.0% compared"), "{}", run.log());
    assert_eq!(run.command(&["corpus/bad.tla"]).status().unwrap().code(), Some(2));
    assert!(run.log().contains("bad.tla: line 3 of module M: syntax error") && run.files("artifacts").is_empty());
}

#[test]
fn the_script_names_the_targets() {
    let output = Command::new(root().join("scripts/fuzz")).arg("none").output().unwrap();
    let usage = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && Technique::ALL.iter().all(|technique| usage.contains(technique.name())),
        "{usage}"
    );
}
