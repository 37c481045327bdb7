//! Finds the warnings of TLC that are garbled, or that say something false of the model.
//!
//! A warning that is not listed here is taken to be right, so a build may add any.

use tlafuzz_core::{Case, Need};
use tlafuzz_tla::syntax::{Behaviour, Expr, Kind, Op, Spec};

use super::super::failure::PLACEHOLDERS;
use super::super::message::{Message, messages};
use super::plan::Plan;
use crate::answer::output::{Output, Statement};
use crate::quoted::blank_strings;

const SUBSCRIPT_LACKS_VARIABLE: u32 = 2140;
const STATE_LEVEL_PROPERTY: u32 = 2255;
const NO_SPECIFICATION: u32 = 2257;
const PROPERTY_IS_FAIRNESS: u32 = 2258;
const NO_FAIRNESS: u32 = 2259;
const LIVENESS_WITH_SYMMETRY: u32 = 2279;
const LIVENESS_WITH_CONSTRAINT: u32 = 2284;
const OVERRIDE_MISMATCHES: [u32; 3] = [2400, 2402, 2403];

const WARNING: u32 = 3;

/// The first warning that is wrong. Only a generated model is plain enough for its warnings to be judged.
pub(super) fn read(plan: &Plan, case: &Case, output: &str) -> Option<Output> {
    let has_warning = output.contains(&format!(":{WARNING} @!@!@"));
    let words = (has_warning && case.is_generated()).then(|| blank_strings(output))?;
    messages(output, &words).iter().filter(|message| message.severity == WARNING).find_map(|warning| {
        let what = objection(warning, plan, case)?;
        Some(Output::printed("its warning", Statement::Contradiction(what.into()), warning.text))
    })
}

/// What is wrong with a warning, as the rest of a sentence.
fn objection(warning: &Message<'_>, plan: &Plan, case: &Case) -> Option<&'static str> {
    let (spec, config) = (case.spec(), &case.spec().config);
    let formula = match &config.behaviour {
        Behaviour::Specification(name) => Some(Expr::name(name.clone())),
        _ => None,
    };
    let has = |test: &dyn Fn(&Expr) -> bool| formula.as_ref().is_some_and(|formula| spec.reaches(formula, &test));
    // A name may be reached by mistake if another module has it too, and a wrapper adds formulas of its own.
    let (is_flat, is_bare) = (case.has_one_module(), !plan.has_wrapper());
    let mut properties = config.properties.iter().map(|name| Expr::name(name.clone()));
    let (is_false, what) = match warning.code {
        _ if PLACEHOLDERS.iter().any(|sign| warning.words.contains(sign)) => {
            (true, "has a placeholder that is not filled in")
        }
        _ if warning.words.contains("CostModel lookup failed") => (true, "says that it cannot count a term"),
        SUBSCRIPT_LACKS_VARIABLE => (
            is_flat && formula.is_some() && !has(&|step| may_lack_variable(step, spec, &case.variables())),
            "misses a variable that the subscript has",
        ),
        STATE_LEVEL_PROPERTY => (
            is_flat && is_bare && properties.all(|property| spec.is_temporal(&property)),
            "takes a temporal property for a predicate",
        ),
        NO_SPECIFICATION => (formula.is_some(), "says that there is no SPECIFICATION"),
        PROPERTY_IS_FAIRNESS => (
            !properties.any(|property| has(&|term| *term == property)),
            "takes the property for a part of the specification",
        ),
        NO_FAIRNESS => (
            is_flat && has(&|term| matches!(term.operator(), Some(Op::WeakFair | Op::StrongFair))),
            "says that a fair specification has no fairness",
        ),
        LIVENESS_WITH_SYMMETRY => (is_bare && config.symmetry.is_none(), "says that there is a SYMMETRY"),
        LIVENESS_WITH_CONSTRAINT => {
            (is_bare && !case.needs(Need::Constraints, None), "says that there is a constraint")
        }
        code => (
            OVERRIDE_MISMATCHES.contains(&code) && warning.words.contains("tlc2.module."),
            "says that one of its own overrides fits no operator",
        ),
    };
    is_false.then_some(what)
}

/// Whether a term is some `[A]_v` other than one whose `v` is defined as a tuple of all variables.
fn may_lack_variable(step: &Expr, spec: &Spec, variables: &[&str]) -> bool {
    let Some([_, subscript]) = step.operands_of(Op::OrStutter) else { return false };
    let Kind::Call(name, _) = &subscript.kind else { return true };
    let items =
        spec.definitions().into_iter().find(|def| def.name == *name).and_then(|def| def.body.operands_of(Op::Tuple));
    !items.is_some_and(|items| variables.iter().all(|variable| items.contains(&Expr::name(*variable))))
}

#[cfg(test)]
mod tests {
    use super::super::Features;
    use super::*;

    /// Whether a warning is objected to, for a model whose specification has these conjuncts besides `Init`.
    fn is_false(code: u32, text: &str, conjuncts: &str) -> bool {
        let module = format!(
            "---- MODULE M ---- VARIABLES x, y vars == <<x, y>> Init == x = 0 /\\ y = 0 Next == UNCHANGED vars\n\
             Prop == <>(x = 0) Spec == Init /\\ {conjuncts}\n===="
        );
        let case = Case::read(module.as_bytes(), Some(b"SPECIFICATION Spec PROPERTY Prop"), &|_| None).unwrap();
        let warning = Message { code, severity: WARNING, text, words: text };
        objection(&warning, &Plan::new(&case, &Default::default(), &Features::default()), &case).is_some()
    }

    #[test]
    fn a_warning_is_wrong_only_for_a_model_of_which_it_is_false() {
        for (code, false_for, true_for) in [
            (SUBSCRIPT_LACKS_VARIABLE, "[][Next]_vars", "[][Next]_x"),
            (PROPERTY_IS_FAIRNESS, "[][Next]_vars", r"[][Next]_vars /\ Prop"),
            (NO_FAIRNESS, r"[][Next]_vars /\ WF_x(Next)", "[][Next]_vars"),
        ] {
            assert_eq!([false_for, true_for].map(|conjuncts| is_false(code, "", conjuncts)), [true, false], "{code}");
        }
    }

    #[test]
    fn an_unknown_warning_is_wrong_only_if_it_is_garbled() {
        assert_eq!(["5 % 2 is odd", "%1% is odd"].map(|text| is_false(9999, text, "[][Next]_vars")), [false, true]);
    }
}
