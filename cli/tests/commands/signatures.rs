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
