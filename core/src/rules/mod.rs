//! Reads a rule module: equations `F(x, y) == A = B` that hold in every state, for use as guards and as rewrites.

mod equation;

use std::sync::{Arc, LazyLock};

pub(crate) use equation::Equation;
use itertools::Itertools;
use tlafuzz_interpreter::Need;
use tlafuzz_tla::parse::{Beside, ReadError};
use tlafuzz_tla::syntax::{Category, Def, Expr, Fresh, Kind, Module, Name, Op, Spec, Type, Unit, annotated};
use tlafuzz_tla::types::infer_all;

use crate::case::Case;

pub(crate) const BUILT_IN: &str = include_str!("../../rules/Rewrites.tla");

/// The rules of one module that can guard an edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules(Arc<Library>);

#[derive(Debug, PartialEq)]
struct Library {
    module: Name,
    rules: Vec<GuardRule>,
    left_out: Vec<String>,
    equations: Vec<Equation>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct GuardRule {
    pub(crate) name: Name,
    pub(crate) params: Vec<Name>,
    /// The types of the parameters. They share their type variables with the annotations in the body.
    pub(crate) types: Vec<Type>,
    pub(crate) body: Expr,
    pub(crate) operators: Vec<Op>,
    pub(crate) is_portable: bool,
}

impl Rules {
    /// Reads a rule module. It must have a rule that can guard.
    pub fn read(text: &[u8], beside: Beside<'_>) -> Result<Rules, ReadError> {
        let case = Case::read(text, Some(b""), beside)?;
        let (mut rules, mut equations, mut left_out) = (Vec::new(), Vec::new(), case.remarks.clone());
        for unit in case.spec.modules.iter().flat_map(|module| &module.units) {
            if let Unit::Def(def) = unit {
                equations.extend(Equation::of(def));
                match GuardRule::new(def) {
                    Ok(rule) => rules.push(rule),
                    Err(reason) => left_out.push(format!("{} {reason}", def.name)),
                }
            }
        }
        if rules.is_empty() {
            let reasons = left_out.iter().map(|reason| format!("; {reason}")).join("");
            return Err(ReadError::Invalid(format!("it has no rule `F(x, y) == A = B` that can guard{reasons}")));
        }
        Ok(Rules(Arc::new(Library { module: case.name().into(), rules, left_out, equations })))
    }

    /// The rules of `Rewrites.tla`.
    pub fn built_in() -> &'static Rules {
        static RULES: LazyLock<Rules> =
            LazyLock::new(|| Rules::read(BUILT_IN.as_bytes(), &|_| None).expect("a test reads the library"));
        &RULES
    }

    /// The module's name.
    pub fn module(&self) -> &str {
        &self.0.module
    }

    /// The names of the rules that can guard.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all().iter().map(|rule| rule.name.as_str())
    }

    /// The name of each definition that cannot guard, with the reason.
    pub fn left_out(&self) -> &[String] {
        &self.0.left_out
    }

    /// The rules as text, however the module was laid out.
    pub fn canonical_text(&self) -> String {
        self.all().iter().map(|rule| format!("{}({}) == {}\n", rule.name, rule.params.join(", "), rule.body)).collect()
    }

    pub(crate) fn all(&self) -> &[GuardRule] {
        &self.0.rules
    }

    pub(crate) fn equations(&self) -> &[Equation] {
        &self.0.equations
    }

    pub(crate) fn blame(&self, counterexample: &str) -> String {
        format!("a rule of the module {} is unsound, which is no checker's fault: {counterexample}", self.module())
    }
}

impl GuardRule {
    /// The error says why the definition cannot guard, in words that follow its name.
    fn new(def: &Def) -> Result<GuardRule, String> {
        let params = def.params.iter().map(|param| param.name.clone()).collect_vec();
        let mut operators = Vec::new();
        def.body.for_each(&mut |expr| operators.extend(expr.operator()));
        if !matches!(def.body.operator(), Some(Op::Eq | Op::Equiv)) {
            return Err("is no equation".into());
        } else if def.params.iter().any(|param| param.arity > 0) {
            return Err("takes an operator".into());
        } else if operators.iter().any(|op| matches!(op.category(), Category::Actions | Category::Temporal)) {
            return Err("is about steps".into());
        } else if let Some(helper) = def.body.free_names().into_iter().find(|name| !params.contains(name)) {
            return Err(format!("uses {helper}"));
        }
        let alone = Spec::new(vec![Module::new("Rule", vec![Unit::Def(def.clone())])], Default::default());
        let (_, all) = infer_all(&alone).map_err(|untyped| format!("has no type: {}", untyped.reason))?;
        let signature = all.of_definition.get(&alone.roots()[0].id()).ok_or("has no type")?;
        let (mut explicit, mut fresh) = (alone.clone(), Fresh::new(&alone));
        for (path, ty) in all.needing_annotation(&alone).into_iter().filter(|(_, ty)| !matches!(ty, Type::Operator(..)))
        {
            *explicit.at_mut(&path) = annotated(fresh.name("t"), &ty, explicit.at(&path).clone());
        }
        let (body, case) = (explicit.roots()[0].clone(), Case::plain(alone.clone()));
        let limits = [Need::VariableRange, Need::GuardedArithmetic, Need::LazySets, Need::Recursion];
        let has_lambda = body.any(&|expr| matches!(expr.kind, Kind::Lambda(..)));
        Ok(GuardRule {
            name: def.name.clone(),
            types: signature.parts().into_iter().take(params.len()).cloned().collect(),
            is_portable: !has_lambda && !limits.into_iter().any(|need| case.needs(need, None)),
            operators: operators.into_iter().unique().collect(),
            params,
            body,
        })
    }
}
