//! Evaluates one closed term that calls a library, apart from any case.

use std::sync::Arc;

use tlafuzz_interpreter::{Budget, Model, Need, Value};
use tlafuzz_tla::syntax::{Config, Def, Expr, Module, Name, Spec, Unit, pruned};

const TERM: Name = Name::new_inline("Term_");

/// A definition may search a large set for a small result.
const BUDGET: Budget = Budget { steps_per_state: 120_000, width: 4_000, call_depth: 300, ..Budget::GENERAL };

/// The most values inside a result, and the most results that a call may have.
const MAX_SIZE: usize = 150;
const MAX_RESULTS: usize = 24;

/// The capabilities that a call must not need, since one such call would stop a checker short of the others.
const AVOIDED: [Need; 3] = [Need::WideIntegers, Need::LastInterval, Need::MixedKinds];

pub(crate) struct Trial {
    spec: Spec,
    /// The evaluation steps of all terms that had a value.
    pub(crate) steps: u64,
}

impl Trial {
    /// A trial of terms that use the `wanted` definitions of a library. `modules` ends with that library.
    pub(crate) fn new(modules: &[Arc<Module>], wanted: Vec<&Name>) -> Trial {
        let extends = modules.last().map(|library| library.name.clone()).into_iter().collect();
        let root = Module { extends, ..Module::new("Trial_", Vec::new()) };
        Trial {
            spec: Spec { libraries: pruned(modules, wanted), ..Spec::new(vec![root], Config::default()) },
            steps: 0,
        }
    }

    /// The specification that has just this definition.
    pub(crate) fn with(&mut self, def: Def) -> &Spec {
        self.spec.modules[0].units = vec![Unit::Def(def)];
        &self.spec
    }

    /// Every legal value of a term, if it has some and all are small. Only an override can do without listing an
    /// infinite set that its definition lists.
    pub(crate) fn values(&mut self, term: &Expr, is_overridden: bool) -> Option<Vec<Value>> {
        let model = Model::new(self.with(Def::new(TERM, term.clone())), BUDGET).ok()?;
        let ((values, steps), needs) = (model.possible_values(&TERM).ok()?, model.take_needs());
        drop(model);
        self.steps += steps;
        let is_avoided = |need: &Need| AVOIDED.contains(need) || (*need == Need::InfiniteSets && !is_overridden);
        let is_small = values.len() <= MAX_RESULTS && values.iter().all(|value| value.measure().0 <= MAX_SIZE);
        (is_small && !needs.iter().any(is_avoided)).then_some(values)
    }
}
