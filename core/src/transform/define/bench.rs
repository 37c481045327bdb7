//! Tries one term at a time in given states, apart from the module that it is meant for.

use std::collections::BTreeSet;

use tlafuzz_interpreter::{Budget, Fault, Model, Need, State, Value};
use tlafuzz_tla::syntax::{Config, Declaration, Def, Expr, Module, Name, Spec, Type, Unit};

use super::repair::repair;
use crate::case::ROOT_MODULE;
use crate::generate::{Known, Swarm};

const TERM: Name = Name::new_inline("Term");

/// The most repairs of one term, and how many of them may add a guard.
const MAX_REPAIRS: usize = 24;
const MAX_GUARDS: usize = 8;

const BUDGET: Budget = Budget { steps_per_state: 1_000, ..Budget::generated(1) };

/// The budget for the terms of a [wide](Swarm::is_wide) swarm.
const WIDE: Budget = Budget { steps_per_state: 8_000, width: 130, size: 700, ..BUDGET };

pub(crate) struct Bench {
    spec: Spec,
    budget: Budget,
}

impl Bench {
    /// A bench for states that start with the values of these variables.
    pub(crate) fn new(variables: &[Known]) -> Bench {
        let declared = variables.iter().map(|known| Unit::Variable(Declaration::typed(known.name(), known.ty.clone())));
        let units = declared.chain([Unit::Def(Def::new(TERM, Expr::bool(true)))]).collect();
        Bench { spec: Spec::new(vec![Module::new(ROOT_MODULE, units)], Config::default()), budget: BUDGET }
    }

    /// A bench for terms that may call the library of a swarm.
    pub(crate) fn with_library(variables: &[Known], swarm: &Swarm) -> Bench {
        Bench {
            spec: swarm.with_its_library(Bench::new(variables).spec),
            budget: if swarm.is_wide { WIDE } else { BUDGET },
        }
    }

    /// The term, repaired until it has a small value in each state, and those values.
    pub(crate) fn made_defined(&mut self, term: Expr, ty: &Type, states: &[State]) -> Option<(Expr, Vec<Value>)> {
        *self.def() = Def::typed(TERM, &[], ty, term);
        for repairs in 0..MAX_REPAIRS {
            match self.evaluate(states) {
                // One term that may hang a checker would keep hundreds of others from being run.
                Ok((_, needs)) if needs.contains(&Need::LastInterval) => return None,
                Ok((values, _)) if values.iter().any(|value| value.measure().0 > self.budget.size) => return None,
                Ok((values, _)) => return Some((std::mem::replace(&mut self.def().body, Expr::bool(true)), values)),
                Err(fault) => _ = repair(&mut self.spec, &fault, self.budget, repairs < MAX_GUARDS)?,
            }
        }
        None
    }

    /// The term's value in each state, if it has one in all.
    pub(crate) fn values(&mut self, term: &Expr, states: &[State]) -> Option<Vec<Value>> {
        *self.def() = Def::new(TERM, term.clone());
        self.evaluate(states).ok().map(|(values, _)| values)
    }

    fn evaluate(&self, states: &[State]) -> Result<(Vec<Value>, BTreeSet<Need>), Box<Fault>> {
        let model = Model::new(&self.spec, self.budget)?;
        let values = states.iter().map(|state| model.value_in(&TERM, state)).collect::<Result<_, _>>()?;
        Ok((values, model.take_needs()))
    }

    fn def(&mut self) -> &mut Def {
        match self.spec.modules[0].units.last_mut() {
            Some(Unit::Def(def)) => def,
            _ => unreachable!("the term is the last unit"),
        }
    }
}
