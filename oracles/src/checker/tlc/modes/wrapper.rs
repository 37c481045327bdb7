//! A module that extends a case with the definitions that some options need.

use itertools::Itertools;
use tlafuzz_core::{Case, Need};
use tlafuzz_tla::syntax::{Behaviour, Config};

use super::definition::{Definition, LEVEL};
use super::plan::Plan;
use super::{alias, picks};
use crate::job::Job;
use crate::options::keys::{
    ALIAS, ASSERT, Alias, CONFIGURATION, COUNTED, Configuration, MONOLITH, PICK, POSTCONDITION, REFLECT, SCHEDULE,
};

/// The words with which the `POSTCONDITION` starts each value that it prints.
pub(super) const STATISTICS_MARK: &str = "\"tlafuzz: statistics\"";
pub(super) const VARIABLES_MARK: &str = "\"tlafuzz: variables\"";
pub(super) const PARTS_MARK: &str = "\"tlafuzz: parts\"";
pub(super) const CONFIGURATION_MARK: &str = "\"tlafuzz: configuration\"";
pub(super) const COUNTEREXAMPLE_MARK: &str = "\"tlafuzz: counterexample\"";

/// Workers pause only until one of these counts is reached, so that a model with many states or steps ends in time.
const PAUSED_UNTIL: [(&str, usize); 2] = [("distinct", 12), ("duration", 3)];

fn definitions(plan: &Plan, case: &Case) -> Vec<Definition> {
    let alias = alias::definition(plan, case).map(|body| ("ALIAS", "Alias_", body));
    let postcondition = plan.has(POSTCONDITION).then(|| {
        let statistics = format!("TLC_!PrintT(<<{STATISTICS_MARK}, TLC_!TLCGet(\"stats\")>>)");
        let names = format!("TLC_!PrintT(<<{VARIABLES_MARK}, {{v_.name : v_ \\in TLC_!TLCGet(\"spec\").variables}}>>)");
        let settings =
            ["mode", "deadlock", "worker"].map(|field| format!("TLC_!TLCGet(\"config\").{field}")).join(", ");
        let settings = format!("TLC_!PrintT(<<{CONFIGURATION_MARK}, <<{settings}>>>>)");
        let trace = format!("TLC_!PrintT(<<{COUNTEREXAMPLE_MARK}, TLCExt_!CounterExample>>)");
        let parts = "[f_ \\in DOMAIN TLC_!TLCGet(\"spec\") |-> {e_.name : e_ \\in TLC_!TLCGet(\"spec\")[f_]}]";
        let parts = plan.lists_parts.then(|| format!("TLC_!PrintT(<<{PARTS_MARK}, {parts}>>)"));
        // A run that has passed has nothing left to stop.
        let exit = plan.passing(case).map(|_| "TLC_!TLCSet(\"exit\", TRUE)".to_owned());
        let all = [statistics, names, settings].into_iter().chain(parts).chain([trace]).chain(exit).join(" /\\ ");
        ("POSTCONDITION", "Postcondition_", all)
    });
    let pauses = SCHEDULE.get(&plan.options).map(|seed| pauses(case, seed));
    let waits = plan.takes_checkpoint().then(|| waits(case)).into_iter().flatten();
    let reflection = REFLECT.get(&plan.options).map(|place| place.definition(plan, case));
    let reflection = reflection.map(|(keyword, body)| (keyword, "Reflects_", body));
    let assertion = ASSERT.get(&plan.options).map(|place| place.definition(case));
    let assertion = assertion.map(|(keyword, body)| (keyword, "Asserts_", body));
    let counted = COUNTED.get(&plan.options).map(|place| ("INVARIANT", "Counted_", place.invariant(case)));
    let picks = plan.has(PICK).then(picks::definitions).into_iter().flatten();
    let same = CONFIGURATION.get(&plan.options).into_iter().flat_map(|other| other.definitions(case));
    let single = [alias, postcondition, pauses, reflection, counted].into_iter().flatten();
    single.chain(waits).chain(picks).chain(same).chain(assertion).collect()
}

/// An action constraint that always holds. It makes the first state on the second level last until a checkpoint is due,
/// which is after three seconds. The steps of the next state wait another second, since most builds let a worker go on
/// before they have saved the liveness graph.
fn waits(case: &Case) -> [Definition; 2] {
    // Some builds list the elements of a quantifier's set first.
    let until = |seconds| {
        format!("(\\E i_, j_ \\in Naturals_!..(1, 50000) : Naturals_!>(TLC_!TLCGet(\"duration\"), {seconds}))")
    };
    let state = format!("TLC_!ToString(<<{}>>)", case.variables().join(", "));
    let first = format!("TLC_!TLCSet(49, {state}) /\\ {}", until(4));
    let waits = format!("IF TLC_!TLCGet(49) \\in {{\"\", {state}}} THEN {first} ELSE {}", until(5));
    let waits = format!("{LEVEL} = 1 \\/ {waits}");
    [("", "", "TLC_!TLCSet(49, \"\")".into()), ("ACTION_CONSTRAINT", "Waits_", waits)]
}

/// A formula that is always true, and in some states takes long enough for another worker to get ahead, even on one core.
/// It is part of the model, so that the unmodified checker repeats a race. TLC seeds each pick by the state.
fn pauses(case: &Case, seed: u16) -> Definition {
    let sides = 2 + seed % 3;
    let is_paused = format!("TLC_!RandomElement(Naturals_!..(1, {sides})) = {}", 1 + seed / 3 % sides);
    let is_early =
        PAUSED_UNTIL.map(|(count, end)| format!("Naturals_!<(TLC_!TLCGet(\"{count}\"), {end})")).join(" /\\ ");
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
        let keys = [ALIAS.name(), ASSERT.name(), CONFIGURATION.name(), COUNTED.name(), REFLECT.name(), SCHEDULE.name()];
        keys.iter().any(|key| self.options.contains_key(*key))
            || [MONOLITH, PICK, POSTCONDITION].into_iter().any(|switch| self.has(switch))
            || self.takes_checkpoint()
    }

    /// The name of the module that TLC is run on.
    pub(crate) fn root(&self, case: &Case) -> String {
        format!("{}{}", case.name(), if self.has_wrapper() { "_Run" } else { "" })
    }

    /// The case's configuration without what the wrapper takes the place of, if it takes the place of anything. A
    /// definition for `NEXT` is joined with the model's own action.
    fn changed_config(&self, case: &Case, definitions: &mut [Definition]) -> Option<String> {
        if CONFIGURATION.get(&self.options) == Some(Configuration::Specification) {
            return Some(Config { behaviour: Behaviour::None, ..case.spec().config.clone() }.to_string());
        }
        let own_next = definitions.iter_mut().find(|(keyword, ..)| *keyword == "NEXT");
        let has_moved_invariants = self.has(ASSERT) || self.has_invariants_in_flags();
        let mut config = (own_next.is_some() || has_moved_invariants).then(|| case.spec().config.clone())?;
        config.invariants.retain(|_| !has_moved_invariants);
        let (Some((.., body)), Behaviour::InitNext(init, next)) = (own_next, config.behaviour.clone()) else {
            return Some(config.to_string());
        };
        // An assertion is about the present state, and TLC picks at random only while a variable has no value, so those
        // come first. The level of the next state needs that state.
        *body = match () {
            () if self.is_composed() => format!("{body} \\cdot {next} \\cdot {body}"),
            () if self.has(ASSERT) || CONFIGURATION.get(&self.options) == Some(Configuration::Choosing) => {
                format!("{body} /\\ {next}")
            }
            () => format!("{next} /\\ {body}"),
        };
        config.behaviour = Behaviour::None;
        Some(format!("INIT {init}\n{config}"))
    }

    /// The first run.
    pub(crate) fn job(&self, case: &Case) -> Job {
        let (name, mut definitions) = (self.root(case), definitions(self, case));
        let config = self.changed_config(case, &mut definitions).map(String::into_bytes);
        let wrapper = self.has_wrapper().then(|| {
            let unit = |(_, name, body): &Definition| match (*name, body.as_str()) {
                (_, "") => format!("CONSTANT {name}\n"),
                ("", _) => format!("ASSUME {body}\n"),
                _ => format!("{name} == {body}\n"),
            };
            let bodies = definitions.iter().map(unit).join("");
            // Named instances bring in no name that the case might have too.
            let used = ["FiniteSets", "Naturals", "Sequences", "TLC", "TLCExt"]
                .into_iter()
                .filter(|module| bodies.contains(&format!("{module}_!")));
            let instances = used.map(|module| format!("{module}_ == INSTANCE {module}\n")).join("");
            // TLC gives `Trace` its value in an alias only under that very name.
            let extended = if ALIAS.get(&self.options).is_some_and(Alias::has_trace) || self.has(REFLECT) {
                ", TLCExt"
            } else {
                ""
            };
            let module =
                format!("---- MODULE {name} ----\nEXTENDS {}{extended}\n{instances}{bodies}====\n", case.name());
            // These come first, since TLC evaluates properties in their order.
            let named = definitions.iter().filter(|(keyword, ..)| !keyword.is_empty());
            let entries = named.map(|(keyword, name, _)| format!("{keyword} {name}\n")).join("");
            let config = config.or_else(|| case.file_bytes().pop().map(|(_, config)| config)).unwrap_or_default();
            let config = [entries.into(), config].concat();
            let own = [(format!("{name}.tla"), module.into()), (format!("{name}.cfg"), config)];
            let further = CONFIGURATION.get(&self.options).and_then(|other| other.module(case));
            (name.clone(), further.into_iter().chain(own).collect())
        });
        self.job_on(case, wrapper)
    }
}
