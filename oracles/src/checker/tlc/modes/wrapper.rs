//! A module that extends a case with the definitions that some options need, and the checks of its alias and its picks.

use itertools::Itertools;
use tlafuzz_core::{Case, Need, State, Value};

use super::super::message::{messages, with_code};
use super::super::output::TRACE_STATE;
use super::plan::Plan;
use crate::Report;
use crate::answer::output::{Output, Statement};
use crate::job::Job;
use crate::options::keys::{ALIAS, ASSERT, Alias, PICK, POSTCONDITION, REFLECT, SCHEDULE};

/// The words with which the `POSTCONDITION` starts each value that it prints.
pub(super) const STATISTICS_MARK: &str = "\"tlafuzz: statistics\"";
pub(super) const VARIABLES_MARK: &str = "\"tlafuzz: variables\"";
pub(super) const CONFIGURATION_MARK: &str = "\"tlafuzz: configuration\"";
pub(super) const COUNTEREXAMPLE_MARK: &str = "\"tlafuzz: counterexample\"";
const PICKS_MARK: &str = "\"tlafuzz: picks\"";

/// Workers pause only until they have found this many states, so that a large model takes no longer.
const PAUSED_STATES: usize = 12;

/// The names under which a trace shows the variables.
pub(super) fn shown_names(plan: &Plan, case: &Case) -> Vec<String> {
    let suffix = if ALIAS.get(&plan.options) == Some(Alias::Renamed) { "_shown" } else { "" };
    case.variables().into_iter().map(|name| format!("{name}{suffix}")).collect()
}

/// The fields that the alias has besides the variables.
pub(super) fn alias_fields(plan: &Plan) -> &'static [&'static str] {
    match ALIAS.get(&plan.options) {
        None => &[],
        Some(Alias::Level | Alias::Renamed) => &["level_"],
        Some(Alias::Next) => &["level_", "next_"],
        Some(Alias::Trace) => &["level_", "trace_"],
    }
}

/// Each definition of the wrapper, with the keyword under which the configuration names it, if it does.
fn definitions(plan: &Plan, case: &Case) -> Vec<(&'static str, &'static str, String)> {
    let variables = case.variables();
    let alias = ALIAS.get(&plan.options).map(|alias| {
        let last = match alias {
            Alias::Level | Alias::Renamed => String::new(),
            Alias::Next => format!(", next_ |-> <<{}>>'", variables.join(", ")),
            Alias::Trace => ", trace_ |-> Sequences_!Len(Trace)".into(),
        };
        let same = shown_names(plan, case)
            .iter()
            .zip(&variables)
            .map(|(shown, name)| format!("{shown} |-> {name}"))
            .join(", ");
        ("ALIAS", "Alias_", format!("[{same}, level_ |-> TLC_!TLCGet(\"level\"){last}]"))
    });
    let postcondition = plan.has(POSTCONDITION).then(|| {
        let statistics = format!("TLC_!PrintT(<<{STATISTICS_MARK}, TLC_!TLCGet(\"stats\")>>)");
        let names = format!("TLC_!PrintT(<<{VARIABLES_MARK}, {{v_.name : v_ \\in TLC_!TLCGet(\"spec\").variables}}>>)");
        let settings =
            ["mode", "deadlock", "worker"].map(|field| format!("TLC_!TLCGet(\"config\").{field}")).join(", ");
        let settings = format!("TLC_!PrintT(<<{CONFIGURATION_MARK}, <<{settings}>>>>)");
        let trace = format!("TLC_!PrintT(<<{COUNTEREXAMPLE_MARK}, TLCExt_!CounterExample>>)");
        ("POSTCONDITION", "Postcondition_", [statistics, names, settings, trace].join(" /\\ "))
    });
    let pauses = SCHEDULE.get(&plan.options).map(|seed| pauses(case, seed));
    // TLC takes no checkpoint in its first three seconds.
    let wait = plan.takes_checkpoint().then(|| {
        // Some builds list the elements of a quantifier's set first.
        let is_late = "\\E i_, j_ \\in Naturals_!..(1, 50000) : Naturals_!>(TLC_!TLCGet(\"duration\"), 4)";
        ("CONSTRAINT", "Waits_", format!("IF TLC_!TLCGet(\"level\") = 3 THEN {is_late} ELSE TRUE"))
    });
    let reflection = REFLECT.get(&plan.options).map(|place| place.definition(plan, case));
    let reflection = reflection.map(|(keyword, body)| (keyword, "Reflects_", body));
    let picks = plan.has(PICK).then(picks).into_iter().flatten();
    [alias, postcondition, pauses, wait, reflection].into_iter().flatten().chain(picks).collect()
}

/// Constants that are picked at random, and an invariant that prints them. TLC gives each worker its own copy of a set.
fn picks() -> [(&'static str, &'static str, String); 3] {
    let set = "{TLC_!RandomElement(Naturals_!..(1, 1000000)), 0}";
    let shown = format!("<<TLC_!PrintT(<<{PICKS_MARK}, Picked_, Evaluated_>>), ENABLED TRUE>>[1]");
    [("", "Picked_", set.into()), ("", "Evaluated_", format!("TLC_!TLCEval({set})")), ("INVARIANT", "Picks_", shown)]
}

/// The objection to a run in which a constant has had two values.
pub(super) fn read_picks(output: &str) -> Option<Output> {
    let printed = output.lines().filter_map(|line| Some((line, line.split_once(PICKS_MARK)?.1)));
    // A set may be printed in any order.
    let numbers =
        |text: &str| text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>).sorted().collect_vec();
    let (_, (second, _)) = printed.unique_by(|(_, values)| numbers(values)).next_tuple()?;
    Some(Output::printed(
        "its constant that is picked at random",
        Statement::Contradiction("has two values".into()),
        second,
    ))
}

/// A formula that is always true, and in some states takes long enough for another worker to get ahead, even on one core.
/// It is part of the model, so that the unmodified checker repeats a race. TLC seeds each pick by the state.
fn pauses(case: &Case, seed: u16) -> (&'static str, &'static str, String) {
    let sides = 2 + seed % 3;
    let is_paused = format!("TLC_!RandomElement(Naturals_!..(1, {sides})) = {}", 1 + seed / 3 % sides);
    let is_early = format!("Naturals_!<(TLC_!TLCGet(\"distinct\"), {PAUSED_STATES})");
    let spin = format!("\\A i_ \\in Naturals_!..(1, {}) : TRUE", 100_000 + 200 * u32::from(seed));
    // Without `ENABLED`, TLC would take it for a constant.
    let pause = format!("<<IF {is_paused} /\\ {is_early} THEN {spin} ELSE TRUE, ENABLED TRUE>>[1]");
    match case.needs(Need::Properties, None) && !seed.is_multiple_of(4) {
        // A worker evaluates this once it has queued a state's successors, and before it adds them to the liveness graph.
        true => ("PROPERTY", "Pauses_", format!("[]<>({pause})")),
        false => ("ACTION_CONSTRAINT", "Pauses_", pause),
    }
}

impl Plan {
    /// Whether the run is on a module that extends the case.
    pub(crate) fn has_wrapper(&self) -> bool {
        let keys = [ALIAS.name(), ASSERT.name(), PICK.name(), POSTCONDITION.name(), REFLECT.name(), SCHEDULE.name()];
        keys.iter().any(|key| self.options.contains_key(*key)) || self.takes_checkpoint()
    }

    /// The name of the module that TLC is run on.
    pub(crate) fn root(&self, case: &Case) -> String {
        format!("{}{}", case.name(), if self.has_wrapper() { "_Run" } else { "" })
    }

    /// The run, with the user's further `args`.
    pub(crate) fn job(&self, case: &Case, args: &[String]) -> Job {
        let (name, mut definitions, mut config) = (self.root(case), definitions(self, case), None);
        if let Some((keyword, body, rest)) = ASSERT.get(&self.options).map(|place| place.definition(case)) {
            definitions.push((keyword, "Asserts_", body));
            config = Some(rest.into_bytes());
        }
        let wrapper = self.has_wrapper().then(|| {
            let bodies = definitions.iter().map(|(_, name, body)| format!("{name} == {body}\n")).join("");
            // Named instances bring in no name that the case might have too.
            let used = ["Naturals", "Sequences", "TLC", "TLCExt"]
                .into_iter()
                .filter(|module| bodies.contains(&format!("{module}_!")));
            let instances = used.map(|module| format!("{module}_ == INSTANCE {module}\n")).join("");
            // TLC gives `Trace` its value in an alias only under that very name.
            let extended =
                if ALIAS.get(&self.options) == Some(Alias::Trace) || self.has(REFLECT) { ", TLCExt" } else { "" };
            let module =
                format!("---- MODULE {name} ----\nEXTENDS {}{extended}\n{instances}{bodies}====\n", case.name());
            // These come first, since TLC evaluates properties in their order.
            let named = definitions.iter().filter(|(keyword, ..)| !keyword.is_empty());
            let entries = named.map(|(keyword, name, _)| format!("{keyword} {name}\n")).join("");
            let config = config.or_else(|| case.file_bytes().pop().map(|(_, config)| config)).unwrap_or_default();
            let config = [entries.into(), config].concat();
            (name.clone(), vec![(format!("{name}.tla"), module.into()), (format!("{name}.cfg"), config)])
        });
        self.job_on(case, args, wrapper)
    }
}

/// Takes the alias's own fields out of each trace, and checks them against the variables.
pub(super) fn take_alias(plan: &Plan, report: &mut Report) {
    let Some(alias) = ALIAS.get(&plan.options) else { return };
    report.further.iter_mut().for_each(|further| take_alias(plan, further));
    let Some(shown) = report.trace.take() else { return };
    let trace: Vec<State> = shown.iter().map(|state| state[alias_fields(plan).len()..].into()).collect();
    let objection = shown.iter().enumerate().find_map(|(index, state)| {
        // After the last state of a finite trace, TLC takes it to stutter.
        let next = trace.get(index + 1).unwrap_or(&trace[report.back.unwrap_or(index).min(index)]);
        let level = Value::Int(index as i64 + 1);
        let last = if alias == Alias::Next { Value::tuple(next.iter().cloned()) } else { level.clone() };
        let mut fields = alias_fields(plan).iter().zip(state.iter()).zip([level, last]);
        let ((name, value), right) = fields.find(|((_, value), right)| *value != right)?;
        Some((index, format!("has a wrong {name}: {value} in the place of {right} at step {index}")))
    });
    if let Some((index, what)) = objection {
        let messages = messages(&report.output, &report.output);
        let text = with_code(&messages, TRACE_STATE).nth(index).unwrap_or_default();
        report.outputs.push(Output::printed("its ALIAS", Statement::Contradiction(what), text));
    }
    report.trace = Some(trace);
}
