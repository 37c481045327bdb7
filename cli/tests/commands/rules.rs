use crate::Desk;

const RUN: &str = "run --how=gbt --corpus c --runs 5 --seed 1";

fn with_rule(rule: &str) -> Desk {
    let desk = Desk::new();
    desk.write("c/config.toml", "[graph]\nrules = { module = 'Mine', classpath = ['../rules'] }");
    desk.write("rules/Mine.tla", format!("---- MODULE Mine ----\nEXTENDS Integers\nHelper == 1\n{rule}\n===="));
    desk
}

#[test]
fn a_users_rules_guard_the_graph_and_are_fixed_for_the_campaign() {
    let desk = with_rule("Shift(n) == n - 4321 + 4321 = n");
    desk.write("input", "");
    desk.run("print --corpus c input").is(0, &["4321"]);
    desk.run(RUN).is(0, &["5 inputs", "0 findings", "left out of the guards: Helper is no equation"]);
    desk.write("rules/Mine.tla", "---- MODULE Mine ----\nSame(x) == x = x\n====");
    desk.run(RUN).is(2, &["made with other rules"]);
}

#[test]
fn an_unsound_rule_is_the_rules_fault() {
    let desk = with_rule("Halves(n) == 2 * (n \\div 2) = n");
    desk.run(RUN).is(2, &["Mine is unsound, which is no checker's fault: in Halves(", "the left side is "]);
    assert!(desk.files("c/findings").is_empty());
}

#[test]
fn only_the_built_in_module_may_be_missing() {
    let desk = Desk::new();
    desk.write("c/config.toml", "[graph]\nrules = { module = 'Mine', classpath = ['nowhere'] }");
    desk.run(RUN).is(2, &["Mine.tla is in none of the folders"]);
    desk.write("c/config.toml", "[graph]\nrules = { module = 'Rewrites', classpath = ['nowhere'] }");
    desk.run(RUN).is(0, &["the built-in one is used"]);
}
