use super::*;

fn error(text: &str) -> String {
    Config::parse(text).unwrap_err()
}

#[test]
fn every_key_takes_effect() {
    let config = Config::parse(
        "\u{feff}[generator]\r\nkind = 'graph'\nmax_variables = 2\nmax_states = 99\n[workflow.tlc]\ntimeout_sec = 7\n\
             [graph]\nmin_graph_nodes = 4\nmax_graph_nodes = 5\nmax_extra_successors = 1\nmax_steps = 3",
    )
    .unwrap();
    let Settings {
        max_variables, max_states, min_graph_nodes, max_graph_nodes, max_extra_successors, max_steps, ..
    } = config.settings();
    assert_eq!((max_variables, max_states, min_graph_nodes, max_graph_nodes, max_extra_successors), (2, 99, 4, 5, 1));
    assert_eq!((max_steps, config.workflow.tlc_settings(false, None).timeout), (Some(3), Duration::from_secs(7)));
}

#[test]
fn the_language_and_the_guards_have_keys() {
    let text = "[generator]\nkind = 'expr'\nignore = ['bags']\nweights = { select-seq = 9 }\n\
                    [graph]\nmax_guards = 3\nweights = { Mine = 2 }";
    let settings = Config::parse(text).unwrap().settings();
    assert!(settings.kind == Some(CaseKind::Expr) && settings.ignore == ["bags"]);
    assert_eq!((settings.weights["select-seq"], settings.rule_weights["Mine"], settings.max_guards), (9, 2, 3));
    assert!(error("generator.ignore = ['bag']").starts_with("`bag` is no category: choose from logic, "));
    assert!(error("generator.weights.tlc-get = 1").starts_with("`tlc-get` is no operator that is generated"));
}

#[test]
fn each_checker_has_its_own_keys() {
    let config = Config::parse(
        "[workflow]\nschedule = 'every'\ntlc.args = ['a']\ntlcn = { workers = 3, jvm_args = ['b'] }\n\
             apalache = { input = 'ir', encodings = ['funArrays'], timeout_sec = 5, args = ['c'] }",
    )
    .unwrap();
    let [one, several] = [false, true].map(|has_workers| config.workflow.tlc_settings(has_workers, None));
    assert!(one.args == ["a"] && several.args.is_empty() && several.jvm_args == ["b"] && several.workers == 3);
    let apalache = config.workflow.apalache.settings(Some(Duration::MAX));
    assert!(apalache.takes_ir && apalache.timeout.as_secs() == 5 && apalache.args == ["c"]);
    assert!(config.pace().is_every && config.pace().encodings == ["funArrays"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    assert_eq!(
        error("\n[graph]\nmax_step = 3"),
        "line 3: unknown key `max_step`; the nearest known key is `max_steps`"
    );
    assert_eq!(error("[graph]\nmax_graph_nodes = 3"), "max_graph_nodes is 3, but must be from 20 to 128");
    assert!(error("[workflow.tlc]\ntimeout_sec = 0").starts_with("line 2: invalid value"));
    assert!(error("[generator]\nkind = 'tree'").starts_with("line 2: unknown variant `tree`"));
}

#[test]
fn the_template_changes_nothing_and_each_of_its_keys_is_real() {
    assert_eq!(format!("{:?}", Config::parse(TEMPLATE).unwrap()), format!("{:?}", Config::default()));
    let lines =
        TEMPLATE.lines().map(|line| line.strip_prefix("# ").filter(|rest| rest.contains(" = ")).unwrap_or(line));
    let config = Config::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
    assert!(config.pace().max_length == Some(3) && config.graph.rules.is_some());
    assert_eq!(error("mutator.feedback_ratio = nan"), "feedback_ratio is NaN, but must be from 0 to 1");
}
