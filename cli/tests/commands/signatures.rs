use tlafuzz_testkit::faults;
use tlafuzz_testkit::findings::with_value;

use crate::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("M.tla", with_value("Naturals", "(1 - 3) \\div 5"));
    desk.write("empty.toml", "");
    desk
}

#[test]
fn a_shipped_signature_excuses_a_real_defect_of_tlc() {
    assert_eq!(desk().run("check --json M.tla").is(0, &["tlc-naturals-division-rounds-up"]).json()["outcome"], "known");
    desk().run("shrink M.tla").is(2, &["TLAFUZZ_SIGNATURES=none"]);
    let desk = desk();
    desk.write("M.cfg", "INIT Init NEXT Next");
    desk.run("shrink M.tla -o M.cfg").is(2, &["the output would replace the input M.cfg"]);
}

#[test]
fn the_environment_or_the_configuration_names_other_files() {
    desk()
        .with("TLAFUZZ_SIGNATURES", "none")
        .run("check M.tla")
        .is(1, &["at fault: (1 - 3) \\div 5 is 0 but should be -1"]);
    desk().with("TLAFUZZ_SIGNATURES", "empty.toml:gone.toml").run("check M.tla").is(2, &["gone.toml: No such file"]);
    let desk = desk();
    desk.write("c/config.toml", "[workflow.inputs]\nknown_defects = ['../empty.toml']");
    desk.run("check --corpus c M.tla").is(1, &[]);
    let misnamed = "[[signature]]\nid = 'a'\nchecker = 'TLC'\ndescription = 'd'\nsymptom = 'crash'\npattern = 'a = b'\n\
        reproducer = '---- MODULE M ---- ASSUME 1 = 1 ===='";
    desk.write("c/signatures.toml", misnamed);
    desk.run("check --corpus c M.tla").is(2, &["signature `a`: there is no checker `TLC`: choose from tlc,"]);
    desk.write("c/signatures.toml", "[[signatures]]");
    desk.run("check --corpus c M.tla").is(2, &["c/signatures.toml: line 1: unknown key `signatures`"]);
}

#[test]
fn a_defect_that_is_back_after_its_fix_fails_a_run_before_any_input() {
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::TAIL.jar());
    let signature = |fixed_in: &str| {
        format!(
            "[[signature]]\nid = 'tail'\nchecker = 'tlc'\ndescription = 'd'\nfixed_in = '{fixed_in}'\nsymptom = 'wrong value'\n\
             pattern = 'Tail(s)'\nrewrite = 'SubSeq(s, 2, Len(s))'\nreproducer = '''{}'''",
            with_value("Sequences", "Tail(<<1, 2>>)")
        )
    };
    desk.write("M.tla", with_value("Sequences", "Tail(<<3, 4>>)"));
    desk.write("c/signatures.toml", signature("99999"));
    desk.run("check --corpus c M.tla").is(0, &["by the known defect tail"]);
    desk.write("c/signatures.toml", signature("2.1"));
    desk.run("run --how=ill_formed --corpus c --runs 1").is(1, &["the defect tail is back, though 2.1 fixed it"]);
}

#[test]
fn a_known_defect_has_its_hits_and_time_in_the_summary_and_the_report() {
    let desk = Desk::new();
    desk.write("c/corpus/a", with_value("Naturals", "(1 - 3) \\div 5"));
    let summary = desk.run("run --how=temporal --corpus c --runs 2 --json").is(0, &[]).json();
    let known = &summary["checkers"][0]["known_defects"]["tlc-naturals-division-rounds-up"];
    assert!(known["hits"] == 1 && known["seconds"].as_f64() > Some(0.0), "{summary}");
    desk.run("report --corpus c").is(0, &[]);
    assert!(desk.read("c/report.md").contains("## Known defects"));
}

/// Passes any module that has one state, but crashes on two operators.
const CRASHING: &str = "for word in Tail Head; do\n\
    if grep -q $word \"$1\"; then echo \"thread 'main' panicked at src/$word.rs:7:1: no case for $1\"; exit 101; fi\ndone";

fn with_crashing_command() -> Desk {
    let desk = Desk::new().with("TLAFUZZ_CHECKERS", "mine").with("TLAFUZZ_CORPUS", "c");
    let verdicts = "verdicts = [{ verdict = 'pass', exit = 0 }]";
    desk.write(
        "c/config.toml",
        format!("[workflow.commands.mine]\nprogram = './mine'\nargs = ['{{module}}']\n{verdicts}"),
    );
    desk.write_script("c/mine", CRASHING);
    desk.write("c/.technique", "pbt");
    for (name, term) in [("A", "Tail(<<1>>)"), ("B", "Len(Tail(<<4, 5>>))"), ("C", "Head(<<1>>)")] {
        desk.write(&format!("{name}/M.tla"), with_value("Sequences", term));
    }
    desk
}

#[test]
fn an_accepted_crash_of_a_command_hides_no_other() {
    let desk = with_crashing_command();
    desk.run("shrink A/M.tla").is(0, &["finding: "]);
    desk.run("accept").is(0, &["1 new"]);
    assert!(desk.read("c/signatures.toml").contains("src/Tail.rs:7:1"), "{}", desk.read("c/signatures.toml"));
    desk.run("check B/M.tla").is(0, &["by the known defect"]);
    desk.run("check C/M.tla").is(1, &["src/Head.rs"]);

    // What format 1 drafted for a crash.
    let catch_all = "format = 1\n[[signature]]\nid = 'a'\nchecker = 'mine'\ndescription = 'd'\nsymptom = 'crash'\n\
        message = 'no rule fits exit status'\npattern = 'anything'";
    desk.write("c/signatures.toml", format!("{catch_all}\nreproducer = '''{}'''", desk.read("A/M.tla")));
    desk.run("check B/M.tla").is(0, &["by the known defect a"]);
    desk.run("check C/M.tla").is(1, &[]);
}

#[test]
fn the_baseline_of_a_command_has_the_last_word_on_a_known_defect() {
    let desk = with_crashing_command();
    desk.run("shrink A/M.tla").is(0, &[]);
    desk.run("accept").is(0, &["1 new"]);
    desk.write_script("old", "exit 0");
    let [against_old, against_itself] =
        ["old", "c/mine"].map(|baseline| desk.run(&format!("run --runs 1 --baseline {baseline}")));
    against_old.is(1, &["but the baseline is free of it", "against the baseline: a regression"]);
    assert!(!against_itself.err.contains("a regression"), "{against_itself:?}");
}
