//! Other configurations with the same meaning. Each sends every state of any model through one more part of TLC.

use itertools::Itertools;
use tlafuzz_core::{Case, Need};
use tlafuzz_tla::syntax::Behaviour;

use super::definition::{Definition, LEVEL};
use super::features::Features;
use super::plan::Plan;
use super::simulation;
use crate::options::keys::{
    ALIAS, ASSERT, CONTINUE, Configuration, DFID, DIFFTRACE, DOT, DUMP_TRACE, GENERATE, POSTCONDITION, REFLECT, REPLAY,
    Reflection,
};

impl Configuration {
    /// Whether the build takes it, and the model and the run have room for it.
    pub(super) fn suits(self, plan: &Plan, case: &Case, features: &Features) -> bool {
        let config = &case.spec().config;
        // A further property would make TLC evaluate a fairness condition that the model leaves unused.
        let may_be_live = matches!(config.behaviour, Behaviour::InitNext(..)) || case.needs(Need::Properties, None);
        // A run that ends at a violation may not have come to the predicate.
        let passes = || plan.passing(case).is_some_and(|found| found.states().len() > 0);
        // Two other options take the place of the next-state action too.
        let is_taken = plan.has(ASSERT) || REFLECT.get(&plan.options) == Some(Reflection::Next);
        let has_free_next = matches!(config.behaviour, Behaviour::InitNext(..)) && !is_taken;
        config.behaviour != Behaviour::None
            && !case.variables().is_empty()
            && match self {
                Configuration::View | Configuration::Symmetry | Configuration::SingleSymmetry => !case.is_reduced(),
                // Those two options print a state in their own ways.
                Configuration::PrintedView => !case.is_reduced() && !plan.has(ALIAS) && !plan.has(DIFFTRACE),
                Configuration::CreatedSymmetry => features.has("created-model-values") && !case.is_reduced(),
                Configuration::Constraint | Configuration::ActionConstraint | Configuration::ActionProperty => true,
                Configuration::LevelProperty if !features.has("level-in-property") => false,
                Configuration::Liveness | Configuration::Tableau | Configuration::LevelProperty => {
                    may_be_live && !plan.has(DFID) && !plan.has(ASSERT) && !case.is_reduced()
                }
                // A graph names the action.
                Configuration::Composed => features.has("composition") && has_free_next && !plan.has(DOT),
                Configuration::Specification => has_free_next,
                Configuration::Table | Configuration::Register | Configuration::Namesake => true,
                Configuration::NamedRegister => features.has("named-registers"),
                Configuration::Picking => features.has("picking"),
                // A state whose steps are all dropped looks like a deadlock.
                Configuration::Random => plan.is_simulated() && !case.checks_deadlock(),
                Configuration::RandomNext => {
                    let is_plain = !plan.is_simulated() && !plan.has(DFID) && !plan.has(CONTINUE) && !plan.has(DOT);
                    let is_safety = !case.checks_deadlock() && !case.needs(Need::Properties, None);
                    let copies_trace = plan.has(DUMP_TRACE) || plan.has(POSTCONDITION);
                    has_free_next && is_plain && is_safety && !copies_trace && !case.is_reduced()
                }
                // TLC goes through all picks where it checks a property, or looks for a step within a constraint.
                Configuration::Choosing => {
                    let is_plain = !config.has_constraints() && !case.needs(Need::Properties, None);
                    plan.has(GENERATE) && has_free_next && is_plain && !plan.has(REPLAY)
                }
                // Reading `Trace` drops the stuttering steps of a behaviour, which `tlc.reflect` itself reports.
                Configuration::Counting if plan.has(REFLECT) => false,
                // A second run may be a search.
                Configuration::Counting | Configuration::Deferring => {
                    plan.is_simulated() && features.has("behaviour-statistics") && !plan.has(REPLAY)
                }
                Configuration::Possible => features.has("possible") && !config.has_constraints() && passes(),
                Configuration::InvariantFlag => {
                    features.has("invariant-flag") && !config.invariants.is_empty() && !plan.has(ASSERT)
                }
                Configuration::LevelFlag => features.has("level-flag"),
            }
    }

    /// The definitions that it needs.
    pub(super) fn definitions(self, case: &Case) -> Vec<Definition> {
        let state = format!("<<{}>>", case.variables().iter().rev().join(", "));
        // These read the variables, and compare none of their values.
        let [of_state, of_step] = ["", "'"].map(|prime| format!("<<TRUE, {state}{prime}>>[1]"));
        let (keyword, body) = match self {
            Configuration::View | Configuration::PrintedView => ("VIEW", state),
            Configuration::SingleSymmetry => {
                let symmetry = ("CONSTANT One_ = One_ SYMMETRY", "Same_", "TLC_!Permutations({One_})".into());
                return vec![("", "One_", "1".into()), symmetry];
            }
            Configuration::Symmetry => {
                return vec![
                    ("", "One_", "1".into()),
                    ("", "Other_", "2".into()),
                    (
                        "CONSTANTS One_ = One_ Other_ = Other_ SYMMETRY",
                        "Same_",
                        "TLC_!Permutations({One_, Other_})".into(),
                    ),
                ];
            }
            Configuration::CreatedSymmetry => {
                let created = |name| format!("TLCExt_!TLCModelValue(\"{name}_\")");
                let [one, other, third] = ["one", "other", "third"].map(created);
                // TLC must have made them before it comes to the symmetry.
                let (pair, single) = (format!("{{{one}, {other}}}"), format!("{{{third}}}"));
                let both = "TLC_!Permutations(Pair_) \\cup TLC_!Permutations(Single_)".into();
                return vec![("", "Pair_", pair), ("", "Single_", single), ("SYMMETRY", "Same_", both)];
            }
            Configuration::LevelProperty => {
                ("PROPERTY", format!("[]<>(Naturals_!>(Naturals_!+({LEVEL}, TLC_!TLCGet(\"diameter\")), 0))"))
            }
            Configuration::Composed => ("NEXT", format!("(UNCHANGED {state})")),
            Configuration::Constraint => ("CONSTRAINT", of_state),
            Configuration::ActionConstraint => ("ACTION_CONSTRAINT", of_step),
            // TLC compares the subscript's values in the two states only if the action is false.
            Configuration::ActionProperty => ("PROPERTY", format!("[][{of_step}]_{state}")),
            Configuration::Liveness => ("PROPERTY", format!("[]<>{of_state}")),
            Configuration::Tableau => ("PROPERTY", format!("{of_state} ~> {of_state}")),
            Configuration::Specification => {
                let Behaviour::InitNext(init, next) = &case.spec().config.behaviour else { return Vec::new() };
                let whole = format!("Started_ /\\ {init} /\\ Assigned_ /\\ [][{next}]_{state}");
                // TLC can read the variables only if it takes the conjuncts in their order.
                let assigned = ("", "Assigned_", format!("\\A i_ \\in {{1, 2}} : {of_state} /\\ {of_state}"));
                // Without `ENABLED`, TLC would take it for a constant.
                return vec![
                    ("", "Started_", "<<TRUE, ENABLED TRUE>>[1]".into()),
                    assigned,
                    ("SPECIFICATION", "Same_", whole),
                ];
            }
            Configuration::Table => {
                let entries = "CONSTANTS Table_(0, TRUE) = 1 Table_(1, TRUE) = {\"a\"} Table_(0, FALSE) = 2 CONSTRAINT";
                let values = "<<Table_(0, FALSE), Table_(1, TRUE), Table_(0, TRUE)>> = <<2, {\"a\"}, 1>>";
                return vec![
                    ("", "Table_(_, _)", String::new()),
                    (entries, "Same_", format!("{of_state} /\\ {values}")),
                ];
            }
            Configuration::Register => {
                let is_kept = format!("{of_state} /\\ TLC_!TLCGet(47) = <<5>>");
                return vec![("", "", "TLC_!TLCSet(47, <<5>>)".into()), ("CONSTRAINT", "Same_", is_kept)];
            }
            Configuration::NamedRegister => {
                let set = "TLC_!TLCSet(\"s:kept\", 5) /\\ TLC_!TLCSet(\"s:other\", 6) /\\ TLC_!TLCSet(47, 7)";
                let read = [r#""s:kept")"#, r#""all:named")["s:other"][1]"#, r#""all")[47][1]"#];
                let read = read.map(|rest| format!("TLC_!TLCGet({rest}")).join(", ");
                let are_kept = format!("{of_state} /\\ <<{read}>> = <<5, 6, 7>>");
                return vec![("", "", set.into()), ("CONSTRAINT", "Same_", are_kept)];
            }
            Configuration::Namesake => {
                let instance = format!("INSTANCE Namesake_ WITH given_ <- {state}");
                return vec![("", "Other_", instance), ("CONSTRAINT", "Same_", "Other_!Holds_".into())];
            }
            Configuration::Picking => ("ACTION_CONSTRAINT", format!("TLCExt_!PickSuccessor({of_step})")),
            Configuration::Random | Configuration::RandomNext => {
                let keyword = if self == Configuration::Random { "ACTION_CONSTRAINT" } else { "NEXT" };
                (keyword, format!("{of_step} /\\ TLC_!RandomElement({{1, 2, 3}}) /= 1"))
            }
            Configuration::Choosing => return simulation::choosing(),
            Configuration::Counting => ("CONSTRAINT", format!("{of_state} /\\ {}", simulation::counting())),
            Configuration::Deferring => ("CONSTRAINT", format!("{of_state} /\\ {}", simulation::deferring())),
            Configuration::Possible => ("_POSSIBLE", of_state),
            Configuration::InvariantFlag | Configuration::LevelFlag => return Vec::new(),
        };
        vec![(keyword, "Same_", body)]
    }

    /// The file of a further module that its definitions need.
    pub(super) fn module(self, case: &Case) -> Option<(String, Vec<u8>)> {
        let name = case.variables().into_iter().next().filter(|_| self == Configuration::Namesake)?;
        // The text is compared, since the variable may have a value of any kind.
        let holds = format!("Assert(ToString({name}) = \"4747\", \"tlafuzz: a definition has another value\")");
        let units = format!("EXTENDS TLC\nVARIABLE given_\n{name} == <<4747, given_>>[1]\nHolds_ == {holds}");
        Some(("Namesake_.tla".into(), format!("---- MODULE Namesake_ ----\n{units}\n====\n").into()))
    }

    pub(super) fn flags(self, case: &Case) -> Option<String> {
        match self {
            Configuration::InvariantFlag => {
                Some(case.spec().config.invariants.iter().map(|name| format!("-inv {name}")).join(" "))
            }
            Configuration::LevelFlag => Some("-invlevel 1000000".into()),
            Configuration::PrintedView => Some("-view".into()),
            _ => None,
        }
    }
}
