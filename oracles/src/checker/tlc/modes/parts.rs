//! Compares what a `POSTCONDITION` has printed of `TLCGet("spec")` and `TLCGet("config")` with the model and the flags.

use tlafuzz_core::{Case, Value};
use tlafuzz_tla::syntax::{Behaviour, Name};

use super::copies::field;
use super::counts::printed_after;
use super::plan::Plan;
use super::wrapper::{CONFIGURATION_MARK, PARTS_MARK, VARIABLES_MARK};
use crate::answer::output::{Output, Statement};
use crate::options::keys::{CONFIGURATION, Configuration, GENERATE, SIMULATE};

const SPEC: &str = "its TLCGet(\"spec\")";

/// The objections to what has been printed.
pub(super) fn read(plan: &Plan, case: &Case, output: &str) -> impl Iterator<Item = Output> {
    [variables(case, output), configuration(plan, case, output), formulas(plan, case, output)].into_iter().flatten()
}

fn variables(case: &Case, output: &str) -> Option<Output> {
    let (printed, text) = printed_after(VARIABLES_MARK, output)?;
    let right = Value::set(case.variables().into_iter().map(|name| Value::Str(name.into())));
    let what = Statement::Contradiction(format!("has other variables than {right}"));
    (printed != Ok(right)).then(|| Output::printed(SPEC, what, text))
}

fn configuration(plan: &Plan, case: &Case, output: &str) -> Option<Output> {
    let (printed, text) = printed_after(CONFIGURATION_MARK, output)?;
    let mode = match () {
        () if plan.has(GENERATE) => "generate",
        () if plan.has(SIMULATE) => "simulate",
        () => "bfs",
    };
    let right = [Value::Str(mode.into()), Value::Bool(case.checks_deadlock()), Value::Int(plan.workers.into())];
    let right = Value::tuple(right);
    let what = Statement::Contradiction(format!("has another mode, deadlock or worker than {right}"));
    (printed != Ok(right)).then(|| Output::printed("its TLCGet(\"config\")", what, text))
}

/// Each kind of formula has a field, which is not empty if the run has such a formula. TLC takes the formulas apart and
/// names the parts as it likes, and drops an invariant that is constant.
fn formulas(plan: &Plan, case: &Case, output: &str) -> Option<Output> {
    let (Ok(record), text) = printed_after(PARTS_MARK, output)? else { return None };
    let (config, other) = (&case.spec().config, CONFIGURATION.get(&plan.options));
    let has_any = |names: &[Name], own| !names.is_empty() || other == Some(own);
    let kinds = [
        ("inits", config.behaviour != Behaviour::None),
        ("actions", false),
        ("temporals", false),
        ("invariants", false),
        ("impliedinits", false),
        ("impliedactions", other == Some(Configuration::ActionProperty)),
        ("impliedtemporals", other.is_some_and(Configuration::is_live)),
        ("constraints", has_any(&config.constraints, Configuration::Constraint)),
        ("actionconstraints", has_any(&config.action_constraints, Configuration::ActionConstraint)),
    ];
    let is_lacking = |(name, has_one): &(&str, bool)| match field(&record, name) {
        Some(Value::Set(names)) => *has_one && names.is_empty(),
        _ => true,
    };
    let (name, _) = kinds.into_iter().find(is_lacking)?;
    Some(Output::printed(SPEC, Statement::Contradiction(format!("lacks the {name}")), text))
}
