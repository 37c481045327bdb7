//! The campaign directory: making it, what it stores, and opening it again.

use std::fs;
use std::process::Command;

use tlafuzz_core::{CaseKind, Settings, Technique};
use tlafuzz_testkit::faults::{self, Fault};
use tlafuzz_testkit::findings::with_value;
use tlafuzz_testkit::{root, sample, tlc_class_path};

use crate::{Desk, SMALL_GRAPHS};

#[test]
fn init_never_overwrites_and_the_technique_is_fixed() {
    let desk = Desk::new();
    desk.run("init").is(2, &["--corpus"]);
    desk.run("init --corpus c --how=pbt").is(0, &["wrote c/config.toml"]);
    assert!(desk.path("c/00-inputs").is_dir() && desk.read("c/config.toml").contains("# feedback_ratio = "));
    desk.write("c/config.toml", "# mine");
    desk.run("init --corpus c").is(0, &["kept c/config.toml"]);
    assert_eq!([desk.read("c/config.toml"), desk.read("c/.technique")], ["# mine", "pbt\n"]);
    desk.run("init --corpus c --how=gbt").is(2, &["c is a campaign of pbt"]);
    desk.run("run --corpus c --how=all").is(2, &["c is a campaign of pbt"]);
    desk.run("run --corpus new").is(2, &["name a technique with --how"]);
}

#[test]
fn a_configuration_for_fuzztla_loads_and_dropped_files_are_judged() {
    let desk = Desk::new();
    desk.write("signatures/all-defects.toml", fs::read(root().join("signatures/all-defects.toml")).unwrap());
    desk.run("init --corpus c").is(0, &[]);
    desk.write(
        "c/config.toml",
        "keep = 'all'\nmutator.feedback_ratio = 0\ngenerator = { kind = 'graph', max_variables = 3 }\n\
         [workflow]\ncheckers = ['tlc', 'apalache']\napalache.timeout_sec = 60\n\
         inputs.known_defects = ['../signatures/all-defects.toml']\n\
         [graph]\nrules = { module = 'Rewrites', classpath = ['../libraries/rewrites'] }\nmax_guards = 2",
    );
    desk.write("c/00-inputs/M.tla", with_value("Lib", "Two"));
    desk.write("c/00-inputs/Lib.tla", "---- MODULE Lib ----\nTwo == 2\n====");
    desk.write("c/00-inputs/known.tla", with_value("Naturals", "(0 - 1) \\div 2"));
    desk.write("c/00-inputs/bad.tla", "---- MODULE bad ----\nA == (\n====");
    desk.write("c/00-inputs/README.md", "");
    let said = [
        "skipping c/00-inputs/README.md",
        "M.tla: tlc ",
        " agrees",
        "known.tla: tlc ",
        "skipping c/00-inputs/bad.tla: line 3",
    ];
    let summary = desk.run("run --how=gbt --corpus c --runs 25 --json").is(0, &said).json();
    assert_eq!([&summary["inputs"], &summary["replayed"]], [25, 2]);
    assert_eq!((desk.files("c/00-inputs").len(), desk.read("c/.rewrite-library")), (5, "Rewrites built-in\n".into()));

    let entries = [desk.entries("c/04quality-pass"), desk.entries("c/04quality-fail")].concat();
    let mut sources: Vec<String> =
        entries.iter().map(|entry| desk.envelope(entry)["made"]["source"].to_string()).collect();
    sources.sort();
    sources.dedup();
    assert_eq!(sources, [r#""corpus""#, r#""file""#, r#""fresh""#]);
}

#[test]
fn a_campaign_of_format_1_opens_whole() {
    let desk = Desk::new().with_stored_campaign().with("TLAFUZZ_TLC", faults::TAIL.jar());
    let failing = desk.envelope(&desk.entries("c/03aggregator-fail")[0]);
    assert_eq!(
        [&failing["checkers"][0]["outcome"], &failing["checkers"][0]["id"]],
        ["disagree", "tlc-wrong-value-tail"]
    );
    let answer = desk.run("export-db --corpus c").is(0, &["c/corpus.sqlite"]);
    assert_eq!(answer.err, "");
    let database = rusqlite::Connection::open(desk.path("c/corpus.sqlite")).unwrap();
    let count =
        |table: &str| database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap();
    let counts: [u64; 5] = ["entries", "answers", "findings", "runs", "classes WHERE class = 'tlc2.TLC'"].map(count);
    assert_eq!(counts, [4, 4, 1, 1, 1]);
    let manual = fs::read_to_string(root().join("docs/reports.md")).unwrap();
    let queries: Vec<&str> = manual.split("```sql\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!queries.is_empty() && queries.iter().all(|query| database.prepare(query).unwrap().exists([]).unwrap()));

    let summary = desk.run("run --corpus c --runs 1 --json").is(1, &["at fault: Tail("]).json();
    assert_eq!([&summary["findings"], &summary["replayed"]], [1, 1]);
    let mended = desk.with("TLAFUZZ_TLC", "");
    mended.run("run --corpus c --runs 1").is(0, &["findings/tlc-wrong-value-tail is no finding now: tlc ", " agrees"]);
    mended.run("report --corpus c").is(0, &[]);
    assert!(mended.read("c/report.md").contains("Other disagreements: 1 confirmed"));
}

#[test]
fn a_campaign_of_format_1_goes_on_with_the_signatures_that_it_has_accepted() {
    let desk = Desk::new().with_stored_campaign().with("TLAFUZZ_TLC", faults::TAIL.jar());
    let accepted = fs::read_to_string(root().join("cli/tests/signatures-1.toml")).unwrap();
    desk.write("c/signatures.toml", &accepted);
    desk.run("run --corpus c --runs 4").is(0, &["by the known defect tlc-wrong-value-tail", "4 inputs"]);
    assert_eq!(desk.read("c/signatures.toml"), accepted);
}

#[test]
fn a_damaged_entry_is_named_and_kept_and_its_finding_is_filed_again() {
    let desk = Desk::new().with_stored_campaign().with("TLAFUZZ_TLC", faults::TAIL.jar());
    fs::remove_dir_all(desk.path("c/findings")).unwrap();
    let whole = fs::read(&desk.entries("c/03aggregator-fail")[0]).unwrap();
    let at = whole.windows(4).rposition(|bytes| bytes == b"Init").unwrap();
    let damaged =
        [whole[..50].to_vec(), [&whole[..at], b"X", &whole[at + 1..]].concat(), b"\xa1\x66format\x09".to_vec()];
    for (index, bytes) in damaged.iter().enumerate() {
        desk.write(&format!("c/03aggregator-fail/0{index}.cbor"), bytes);
    }
    let said = ["/00.cbor: it is damaged", "/01.cbor: it is damaged", "/02.cbor: it has format 9"];
    desk.run("report --corpus c").is(0, &said);
    desk.run("run --corpus c --runs 1").is(1, &said).is(1, &["filed as c/findings/tlc-wrong-value-tail"]);
    assert_eq!(fs::read(desk.path("c/03aggregator-fail/01.cbor")).unwrap(), damaged[1]);
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn crashes_and_refusals_go_to_their_folders() {
    let sites = [faults::APPEND_THROWS, faults::EXCEPT_BREAKS_SANY].map(Fault::sites).concat();
    let jar = faults::plant(&tlc_class_path(), &sites).unwrap();
    let desk =
        Desk::new().with("TLAFUZZ_TLC", jar).with("TLAFUZZ_CHECKERS", "tlc,tlcn").with("TLAFUZZ_SIGNATURES", "none");
    desk.write("c/config.toml", SMALL_GRAPHS);
    desk.write("c/00-inputs/A.tla", with_value("Sequences", "Append(<<>>, 1)"));
    desk.write("c/00-inputs/B.tla", with_value("Sequences", "[<<1>> EXCEPT ![1] = 2]"));
    desk.run("run --how=gbt --corpus c --runs 1").is(1, &["is wrong: crash"]);
    for folder in ["01parser-crash", "02tlc-crash", "02tlcn-crash"] {
        let entry = &desk.entries(&format!("c/{folder}"))[0];
        assert!(entry.with_extension("stacktrace").is_file());
        assert_eq!(desk.envelope(entry)["checkers"][0]["verdict"], "crash");
    }
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn a_refusal_of_the_front_end_goes_to_its_folder() {
    let mut settings = Settings::default();
    settings.kind = Some(CaseKind::Module);
    let texts = sample::cases(Technique::PBT, &settings).map(|(case, _)| case.to_string());
    let generated = texts.filter(|text| text.contains("LAMBDA")).take(10).min_by_key(String::len).unwrap();
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::LAMBDA_REFUSED.jar());
    desk.write("c/00-inputs/A.tla", generated);
    desk.run("run --how=ill_formed --corpus c --runs 1").is(1, &["is wrong: refusal"]);
    assert_eq!(desk.envelope(&desk.entries("c/01parser-fail")[0])["checkers"][0]["failure"], "front-end");
}

#[test]
#[ignore = "needs Apalache"]
fn a_crash_of_apalache_goes_to_its_folder() {
    let desk = Desk::new().with("TLAFUZZ_CHECKERS", "apalache").with("TLAFUZZ_SIGNATURES", "none");
    desk.write("c/00-inputs/A.tla", with_value("Naturals", "CHOOSE <<i, j>> \\in {1} \\X {2} : TRUE"));
    desk.run("run --how=temporal --corpus c --runs 1").is(1, &["is wrong: crash"]);
    assert!(desk.entries("c/02apa-crash")[0].with_extension("stacktrace").is_file());
}

#[test]
fn a_full_disk_stops_the_run_and_tears_nothing() {
    let desk = Desk::new();
    let in_own_mounts = |script: &str| {
        let mut shell = Command::new("unshare");
        shell.args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_tlafuzz")]).current_dir(desk.path(""));
        shell.envs(desk.variables.iter().cloned()).output().ok().filter(|output| output.status.success())
    };
    if in_own_mounts("mkdir c && mount -t tmpfs none c").is_none() {
        return tlafuzz_testkit::say_skipped("no file system can be mounted", "the test of a full disk");
    }
    let script =
        r#"mount -t tmpfs -o size=300k none c; "$0" run --how=gbt --corpus c --runs 200; echo "exit $?"; cp -a c kept"#;
    let output = in_own_mounts(script).unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("exit 2\n") && said.contains(": the disk is full. What was stored is intact"), "{said}");
    assert!(!desk.entries("kept/04quality-pass").is_empty());
    assert_eq!(desk.run("report --corpus kept").is(0, &[]).err, "");
}
