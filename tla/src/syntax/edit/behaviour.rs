//! Writes the behaviour of a model as one formula, in which no action has a name.

use crate::syntax::{Behaviour, Def, Expr, Name, Names, Op, Spec, Unit};

impl Spec {
    /// The model with `SPECIFICATION` in the place of `INIT` and `NEXT`, and the bodies of those two in that formula.
    /// `None` unless the root module defines both, and the configuration replaces neither.
    pub fn with_unnamed_behaviour(&self) -> Option<Spec> {
        let Behaviour::InitNext(init, next) = &self.config.behaviour else { return None };
        let body = |name: &Name| match self.root().units.iter().find(|unit| unit.name() == Some(name))? {
            Unit::Def(def) if self.config.overrides.iter().all(|entry| entry.name != *name) => Some(def.body.clone()),
            _ => None,
        };
        let variables: Vec<_> =
            Names::new(self).variables().iter().map(|variable| Expr::name(variable.param.name.clone())).collect();
        let steps = Op::Always.of([Op::OrStutter.of([body(next)?, Op::Tuple.of(variables)])]);
        let (name, mut spec) = (self.fresh_name("Unnamed"), self.clone());
        spec.modules[0].units.push(Unit::Def(Def::new(name.clone(), Op::And.of([body(init)?, steps]))));
        spec.config.behaviour = Behaviour::Specification(name);
        Some(spec)
    }
}
