use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tlafuzz_testkit::findings::{hits, read, run_witness, with_value};
use tlafuzz_testkit::{faults, tlc_class_path, triager};

use crate::Desk;

#[test]
fn shrinks_a_users_module_and_writes_its_witness() {
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::TAIL.jar());
    desk.write("M.tla", with_value("Sequences", "Tail(<<\"it's\", \"$(x)\">>)"));
    desk.run("shrink M.tla -o small.tla").is(0, &["id: tlc-wrong-value-tail"]);
    assert!(desk.read("small.tla").contains("Init == x = Tail(<<"));
    desk.run("shrink M.tla -o M.tla").is(2, &["would replace the input"]);
    desk.run("witness M.tla -o .").is(2, &["nothing is overwritten"]);
    desk.run("witness --as-is M.tla -o w").is(0, &["w/report.md"]);
    let report = fs::read_to_string(desk.path("w/report.md")).unwrap();
    assert!(report.contains("cannot be reached: x=<<\"it's\">>\nThe defect is there.\n(exit status 1"), "{report}");
    assert!(desk.path("w/junit/test/tlc2/tool/TlcWrongValueTailTest.java").is_file());
    assert_eq!(desk.files("."), ["./M.tla", "./small.tla", "./w"].map(|name| desk.path(name)));

    desk.write("M.tla", with_value("Sequences", "1"));
    desk.run("shrink M.tla").is(2, &["M.tla is no finding: tlc ", " agrees"]);
}

#[test]
fn writes_the_witness_of_a_known_defect() {
    let desk = Desk::new();
    desk.run("witness --defect tlc-naturals-division-rounds-up -o w").is(0, &["w/report.md"]);
    assert_eq!(run_witness(&desk.path("w"), &tlc_class_path()).0, 1);
    desk.run("witness --defect tlc-nothing -o v").is(2, &["there is no signature `tlc-nothing`"]);

    let harmless = with_value("Naturals", "1 + 1");
    let keys = "id = 'mine'\nchecker = 'tlc'\ndescription = 'None.'\nsymptom = 'wrong value'\npattern = 'a + b'";
    desk.write("c/signatures.toml", format!("[[signature]]\n{keys}\nreproducer = '''\n{harmless}'''\n"));
    desk.run("witness --corpus c --defect mine -o v").is(2, &["does not have mine"]);
}

#[test]
fn an_interrupted_shrink_leaves_the_best_so_far() {
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::UNION.jar());
    let original = hits(&mut triager(faults::UNION.class_path(), &[])).next().unwrap().1.to_string();
    desk.write("case.tla", &original);
    let mut shrink = desk.command("shrink case.tla").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(shrink.stderr.take().unwrap()).lines();
    progress.nth(2);
    assert!(Command::new("kill").args(["-INT", &shrink.id().to_string()]).status().unwrap().success());
    let best = String::from_utf8(shrink.wait_with_output().unwrap().stdout).unwrap();
    assert!(best.len() < original.len() / 2 && read(&best).is_generated(), "{best}");
}

#[test]
#[ignore = "slow: `scripts/bench tests` runs it"]
fn one_exception_in_two_shapes_gets_one_folder_and_another_defect_its_own() {
    let sites = [vec!["tlc2.value.impl.SetEnumValue", "member", "THROW", "0"], faults::TAIL.sites()].concat();
    let desk = Desk::new().with("TLAFUZZ_TLC", faults::plant(&tlc_class_path(), &sites).unwrap());
    desk.write("c/config.toml", "");
    for term in [r"1 \in {1}", r"{1} \ {1}", "Tail(<<1, 2>>)"] {
        desk.write("M.tla", format!("\\* tlafuzz case, format 1\n{}", with_value("Sequences", term)));
        desk.run("shrink --corpus c M.tla").is(0, &["finding: c/findings/"]);
    }
    let [crash, wrong] = &desk.files("c/findings")[..] else { panic!("{:?}", desk.files("c/findings")) };
    assert_eq!(fs::read_dir(crash.join("examples")).unwrap().count(), 1);
    for (folder, method) in [(crash, "member"), (wrong, "Tail")] {
        let suspects: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("suspects.json")).unwrap()).unwrap();
        assert!(suspects[0]["method"] == method && suspects[0]["line"].as_u64() > Some(0), "{suspects}");
    }
    let report = fs::read_to_string(crash.join("report.md")).unwrap();
    assert!(
        report.contains("## Where to look") && report.contains("\tat tlc2.value.impl.SetEnumValue.member("),
        "{report}"
    );
}
