//! Asserts the invariants in some part of the model, so that a violation takes TLC's path for errors of evaluation.

use itertools::Itertools;
use tlafuzz_core::{Case, Need, Verdict};
use tlafuzz_tla::syntax::{Behaviour, Expr, Op};

use super::super::message::{messages, with_code};
use super::super::output::{Layout, TRACE_STATE};
use super::features::Features;
use super::plan::Plan;
use crate::answer::output::{Output, Statement};
use crate::options::keys::Asserted;
use crate::{Ending, Failure, Report};

const MARK: &str = "\"tlafuzz: asserted\"";
const NESTED_EXPRESSIONS: u32 = 2103;

impl Asserted {
    /// Whether a build must fail here on just the states that violate an invariant, and print the trace to one.
    pub(super) fn suits(self, plan: &Plan, case: &Case, features: &Features) -> bool {
        let config = &case.spec().config;
        let has = |need| case.needs(need, None);
        let has_place = match self {
            Asserted::Next => matches!(config.behaviour, Behaviour::InitNext(..)),
            Asserted::ActionConstraint | Asserted::ActionProperty => {
                let is_enabled = |expr: &Expr| expr.operator() == Some(Op::Enabled);
                !config.invariants.iter().any(|name| case.spec().reaches(&Expr::name(name.clone()), &is_enabled))
            }
            // After a deadlock, TLC would report the failure as well.
            Asserted::Liveness => !case.checks_deadlock(),
            _ => true,
        };
        // The releases print no trace for most of these errors, and no build does for one in an initial state.
        let has_trace = || {
            (matches!(self, Asserted::Invariant | Asserted::ActionProperty) || features.has("counterexample"))
                && plan
                    .prediction(case)
                    .is_some_and(|prediction| prediction.steps_to(Verdict::Counterexample) != Some(0))
        };
        has_place
            && !config.invariants.is_empty()
            && !case.is_reduced()
            && ![Need::Constraints, Need::Properties, Need::ConstantFormula].into_iter().any(has)
            && has_trace()
    }

    /// The keyword for the configuration, and the formula that it names. A next-state action needs the model's too.
    pub(super) fn definition(self, case: &Case) -> (&'static str, String) {
        let holds = format!("TLC_!Assert({}, {MARK})", case.spec().config.invariants.iter().join(" /\\ "));
        match self {
            Asserted::Invariant => ("INVARIANT", holds),
            Asserted::Constraint => ("CONSTRAINT", holds),
            Asserted::ActionConstraint => ("ACTION_CONSTRAINT", format!("{holds}'")),
            Asserted::ActionProperty => ("PROPERTY", format!("[][{holds}']_<<{}>>", case.variables().join(", "))),
            Asserted::Liveness => ("PROPERTY", format!("[]<>{holds}")),
            Asserted::Next => ("NEXT", holds),
        }
    }

    /// Takes a failure of the assertion for the counterexample that it stands for. `module` holds the assertion.
    pub(super) fn read(self, report: &mut Report, layout: Layout<'_>, module: &str) {
        if !matches!(report.ending, Ending::Failed(Failure::Evaluation, _)) || !report.output.contains(MARK) {
            return;
        }
        report.ending = Ending::Verdict(Verdict::Counterexample);
        let messages = messages(&report.output, &report.output);
        match layout.states(with_code(&messages, TRACE_STATE)).collect() {
            Ok(trace) => report.trace = Some(trace),
            Err(unreadable) => (report.trace, report.unreadable) = (None, Some(unreadable)),
        }
        let positions = with_code(&messages, NESTED_EXPRESSIONS).next().unwrap_or_default();
        if self != Asserted::Invariant && !positions.trim_end().ends_with(&format!(" in {module}")) {
            let what = Statement::Contradiction("does not end at the assertion that has failed".into());
            report.outputs.push(Output::printed("its list of nested expressions", what, positions));
        }
    }
}
